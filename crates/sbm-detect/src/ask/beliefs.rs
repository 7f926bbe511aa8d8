//! Belief propagation on the answers, for any number of groups.
//!
//! Which pairs were asked is the survey's own choice and no evidence, so only the marks count, and not the edges.
//! Each item keeps its few likeliest groups. One member of each group is its anchor, which tells the others that it is
//! surely in it: a group of two or three could not hold together otherwise.

use std::borrow::Cow;

use sbm_core::{Partition, UNASSIGNED};

use super::answers::Answers;
use super::options::{Options, Place};

/// The groups that an item keeps.
pub(super) const LANES: usize = 6;
/// A less likely group is forgotten.
const NEGLIGIBLE: f32 = 1e-4;
/// An item's partners are updated if one of its probabilities has changed by this much.
const NOTICEABLE: f32 = 0.02;
/// An item with less doubt than this waits for the next sweep.
const FIRM: f32 = 0.002;

/// For each of the sender's groups, its probability without this answer, in 65,535ths.
pub(super) type Message = [u16; LANES];

#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Belief {
    count: u8,
    /// The likeliest first.
    groups: [u32; LANES],
    shares: [f32; LANES],
    /// The probability that it is in none of the groups so far, and that it has no mate at all.
    pub outside: f32,
    pub alone: f32,
    /// The probability that the hint is right about it.
    pub by_hint: f32,
    /// Whether it is in the groups' masses.
    is_counted: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Group {
    /// The expected number of its members that have answers.
    pub mass: f64,
    /// [`UNASSIGNED`] once it is dissolved.
    pub anchor: u32,
}

/// The parameters of the model.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rates {
    /// The probability of a yes inside a group, and across.
    pub yes: [f64; 2],
    /// The share of the items that have no mate.
    pub alone: f32,
    /// The probability that an item is in the group of a random one of its hinted neighbours.
    pub trust: f32,
    /// The share of the hinted pairs that are together.
    pub precision: f32,
    /// The share of an item's mates that are hinted, on average.
    pub recall: f32,
    /// The mates that an item has at least, by the [sample](Answers::sample).
    pub mates: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Beliefs {
    pub items: Vec<Belief>,
    pub messages: Vec<Message>,
    pub groups: Vec<Group>,
    /// The heaviest groups, which every item considers.
    pub largest: Vec<u32>,
    /// The mass outside all groups, and that of everything.
    pub outside: f64,
    pub total: f64,
    pub rates: Rates,
    /// For each item, the group whose anchor it is.
    pub anchored: Vec<u32>,
    /// Whether there may be more groups.
    pub is_open: bool,
}

impl Belief {
    const OUTSIDE: Self = Self {
        count: 0,
        groups: [UNASSIGNED; LANES],
        shares: [0.0; LANES],
        outside: 1.0,
        alone: 0.0,
        by_hint: 0.0,
        is_counted: false,
    };

    fn sure(group: u32) -> Self {
        let mut belief = Self { count: 1, outside: 0.0, ..Self::OUTSIDE };
        (belief.groups[0], belief.shares[0]) = (group, 1.0);
        belief
    }

    #[inline]
    pub fn groups(&self) -> &[u32] {
        &self.groups[..self.count.into()]
    }

    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (u32, f32)> {
        self.groups().iter().copied().zip(self.shares)
    }

    #[inline]
    pub fn share(&self, group: u32) -> f32 {
        self.entries().find(|own| own.0 == group).map_or(0.0, |own| own.1)
    }

    /// Its likeliest group, unless it is likelier in none.
    pub fn home(&self) -> Option<u32> {
        (self.shares[0] > self.outside).then_some(self.groups[0])
    }

    /// The probability of its home or, without one, of being alone.
    pub fn confidence(&self) -> f32 {
        self.home().map_or(self.alone, |_| self.shares[0]).min(1.0)
    }
}

impl Rates {
    /// From 0 to 1, how well it fits that only so many of these `pairs` are `hinted`, were they all together. Where the
    /// hint has most of an item's mates, it speaks against a group of which it has few.
    #[inline]
    pub fn coverage(&self, hinted: f32, pairs: f32) -> f32 {
        (hinted / (pairs * self.recall).max(1e-9)).min(1.0).powi(2)
    }

    /// How many times as likely an answer is inside a group as across.
    #[inline]
    pub fn odds(&self, is_yes: bool) -> f32 {
        let [inside, across] = self.yes.map(|yes| if is_yes { yes } else { 1.0 - yes });
        (inside / across) as f32
    }
}

#[inline]
pub(super) fn probability(lane: u16) -> f32 {
    f32::from(lane) / f32::from(u16::MAX)
}

impl Beliefs {
    /// No groups yet.
    pub fn new(answers: &Answers) -> Self {
        let trust = if answers.hint.is_some() { 0.5 } else { 0.0 };
        Self {
            items: vec![Belief::OUTSIDE; answers.items()],
            messages: vec![[0; LANES]; 2 * answers.seen().len()],
            groups: Vec::new(),
            largest: Vec::new(),
            outside: 0.0,
            total: 0.0,
            rates: Rates {
                yes: [0.9, 0.1],
                alone: 0.01,
                trust,
                precision: 0.5,
                recall: 0.0,
                mates: 0.0,
            },
            anchored: vec![UNASSIGNED; answers.items()],
            is_open: true,
        }
    }

    #[inline]
    pub fn is_alive(&self, group: u32) -> bool {
        self.groups[group as usize].anchor != UNASSIGNED
    }

    /// What others take `item` to believe.
    #[inline]
    pub fn shown(&self, item: u32) -> Cow<'_, Belief> {
        match self.anchored[item as usize] {
            UNASSIGNED => Cow::Borrowed(&self.items[item as usize]),
            group => Cow::Owned(Belief::sure(group)),
        }
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().filter(|group| group.anchor != UNASSIGNED).count()
    }

    /// The group to report for `item`, unless it is likelier alone, and the probability of that.
    pub fn placed(&self, item: usize) -> (Option<u32>, f32) {
        let belief = &self.items[item];
        let best = belief.entries().next().filter(|&(group, share)| {
            self.is_alive(group) && share > belief.alone.max(belief.outside / 2.0)
        });
        best.map_or((None, belief.alone), |(group, share)| (Some(group), share.min(1.0)))
    }

    pub fn homes(&self) -> Partition {
        let home = |belief: &Belief| {
            belief.home().filter(|&group| self.is_alive(group)).unwrap_or(UNASSIGNED)
        };
        Partition::new(self.items.iter().map(home).collect())
    }

    /// Makes a group of `members`, whose first is the anchor.
    pub fn found(&mut self, answers: &Answers, members: &[u32]) {
        let group = self.groups.len() as u32;
        self.groups.push(Group { mass: 0.0, anchor: UNASSIGNED });
        self.put(answers, members, group);
        self.set_anchor(group, members[0]);
    }

    /// Makes `members` sure of `group`, until they are updated.
    pub fn put(&mut self, answers: &Answers, members: &[u32], group: u32) {
        for &item in members {
            if self.anchored[item as usize] != UNASSIGNED {
                self.set_anchor(self.anchored[item as usize], UNASSIGNED);
            }
            self.replace(answers, item as usize, Belief::sure(group));
            answers
                .of(item as usize)
                .iter()
                .for_each(|link| self.messages[link.arc as usize] = pinned(0));
        }
    }

    /// Without one the group is dissolved.
    pub fn set_anchor(&mut self, group: u32, item: u32) {
        let old = std::mem::replace(&mut self.groups[group as usize].anchor, item);
        for (item, group) in [(old, UNASSIGNED), (item, group)] {
            self.anchored.get_mut(item as usize).into_iter().for_each(|own| *own = group);
        }
    }

    /// Updates these `items`, and then the partners of those that have changed, for up to so many `passes`. Returns the
    /// summed change of the first.
    pub fn propagate(&mut self, answers: &Answers, mut items: Vec<u32>, passes: usize) -> f32 {
        self.messages.resize(2 * answers.seen().len(), [0; LANES]);
        let (mut options, mut is_due, mut first) =
            (Options::default(), vec![false; self.items.len()], None);
        items.retain(|&item| !std::mem::replace(&mut is_due[item as usize], true));
        for pass in 1..=passes {
            let mut moved = 0.0;
            for item in std::mem::take(&mut items).into_iter().map(|item| item as usize) {
                is_due[item] = false;
                let change = self.update(answers, item, &mut options);
                moved += change;
                let partners = answers
                    .of(item)
                    .iter()
                    .map(|link| link.other)
                    .chain(answers.hinted(item).iter().copied());
                if change > NOTICEABLE && pass < passes {
                    let is_open =
                        |&other: &u32| self.items[other as usize].confidence() < 1.0 - FIRM;
                    items.extend(
                        partners
                            .filter(is_open)
                            .filter(|&other| !std::mem::replace(&mut is_due[other as usize], true)),
                    );
                }
            }
            first.get_or_insert(moved);
        }
        first.unwrap_or(0.0)
    }

    /// Returns the largest change of a probability.
    fn update(&mut self, answers: &Answers, item: usize, options: &mut Options) -> f32 {
        let (old, anchored) = (self.items[item], self.anchored[item]);
        let mut new = Belief { outside: 0.0, ..Belief::OUTSIDE };
        new.by_hint = options.weigh(self, answers, item).1;
        for &(place, share) in options.ranked() {
            match place {
                Place::Group(group)
                    if new.groups().len() < LANES && (share > NEGLIGIBLE || group == anchored) =>
                {
                    let lane = new.groups().len();
                    (new.groups[lane], new.shares[lane]) = (group, share);
                    new.count += 1;
                }
                Place::Group(_) | Place::OtherGroup => {}
                Place::Alone => (new.alone, new.outside) = (share, new.outside + share),
                Place::With(_) | Place::WithOther => new.outside += share,
            }
        }
        self.replace(answers, item, new);
        let pin = new.groups().iter().position(|&group| group == anchored);
        let rest = (1.0 - new.shares.iter().sum::<f32>()).max(1e-9);
        let odds = [false, true].map(|is_yes| self.rates.odds(is_yes) - 1.0);
        for link in answers.of(item) {
            let (other, heard) =
                (&self.items[link.other as usize], self.messages[link.arc as usize ^ 1]);
            let mut shares = new.shares;
            for (&group, lane) in other.groups().iter().zip(heard) {
                let factor = (1.0 + odds[usize::from(link.is_yes)] * probability(lane)).recip();
                shares
                    .iter_mut()
                    .zip(new.groups)
                    .for_each(|(share, own)| *share *= if own == group { factor } else { 1.0 });
            }
            let unit = f32::from(u16::MAX) / (rest + shares.iter().sum::<f32>());
            self.messages[link.arc as usize] =
                pin.map_or_else(|| shares.map(|share| (share * unit) as u16), pinned);
        }
        let changes = new.entries().map(|(group, share)| (share - old.share(group)).abs());
        changes.fold((new.outside - old.outside).abs(), f32::max)
    }

    fn replace(&mut self, answers: &Answers, item: usize, new: Belief) {
        let new = Belief { is_counted: !answers.of(item).is_empty(), ..new };
        let old = std::mem::replace(&mut self.items[item], new);
        for (belief, sign) in [(old, -1.0), (new, 1.0)].into_iter().filter(|own| own.0.is_counted) {
            self.outside += sign * f64::from(belief.outside);
            self.total += sign * f64::from(belief.outside + belief.shares.iter().sum::<f32>());
            belief.entries().for_each(|(group, share)| {
                self.groups[group as usize].mass += sign * f64::from(share)
            });
        }
    }

    /// The mass of a group, or of the outside, without `item`.
    #[inline]
    pub fn mass_without(&self, item: usize, group: Option<u32>) -> f32 {
        let own = &self.items[item];
        let (mass, share) = group.map_or((self.outside, own.outside), |group| {
            (self.groups[group as usize].mass, own.share(group))
        });
        (mass as f32 - f32::from(own.is_counted) * share).max(0.0)
    }
}

fn pinned(lane: usize) -> Message {
    std::array::from_fn(|at| if at == lane { u16::MAX } else { 0 })
}
