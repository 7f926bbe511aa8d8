//! Which questions to ask once there are groups.
//!
//! The least sure items are asked about their likeliest group. Their partners there are the least sure that lean to
//! it, since an answer tells about both of its items, and belief propagation draws its full value once either is sure.

use sbm_core::random::{fraction, mix};

use super::answers::Answers;
use super::beliefs::Beliefs;
use super::kin::Kin;
use super::options::{Options, Place};
use super::sampling::Round;

/// A round does this share of the work that seems left, and adds at least that share to the questions so far. It never more than doubles them.
const PACE: (f32, f32) = (0.05, 0.04);
/// Questions are spread over this many times the items that are so sure. Unsure partners alone would lose the thread.
const REACH: usize = 4;
const SURE: f32 = 0.9;
/// A partner is at least this sure, if the group has such members.
const LEANING: f32 = 0.7;
/// A place is worth a question if it holds this share of the item's doubt.
const WORTH: f32 = 0.02;
/// A search among strangers takes many questions, and needs this probability that it will find something.
const SEARCHED: f32 = 0.2;
/// A group is large if it has this many times an item's hinted neighbours.
const LARGE: usize = 4;
/// The partners that are tried for one question.
const TRIES: usize = 64;

pub(super) struct Policy<'a> {
    beliefs: &'a Beliefs,
    answers: &'a Answers,
    /// The nats that a question adds to an item's certainty.
    drift: f32,
    /// Each item with the questions that it seems to need, the most first. Those of the sure ones are negative.
    needs: Vec<(u32, f32)>,
    /// For each group its members, those that are best as partners first, and the number of partners given out.
    partners: Vec<(Vec<u32>, usize)>,
    /// The questions that all items seem to need, those that wait for their turn included.
    left: f32,
    /// The items outside all groups.
    outside: Vec<u32>,
}

impl<'a> Policy<'a> {
    /// `error` is the share of misplaced items to stop at.
    pub fn new(beliefs: &'a Beliefs, answers: &'a Answers, error: f64, seed: u64) -> Self {
        let (rates, homes) = (beliefs.rates, beliefs.homes());
        let drift = ((rates.yes[0] - rates.yes[1]) as f32
            * (rates.odds(true) / rates.odds(false)).ln()
            / 2.0)
            .clamp(1e-4, 3.0);
        let (goal, groups) = (logit(1.0 - error as f32), beliefs.group_count() as f32);
        let need = |item: usize| {
            let belief = &beliefs.items[item];
            let best = belief.entries().map(|own| own.1).fold(belief.alone.max(1e-9), f32::max);
            // Where no place stands out, several must be tried.
            let search = (0.5 / best)
                .min(groups / 2.0)
                .min(answers.hint.as_ref().map_or(f32::MAX, |_| LARGE as f32));
            let jitter = fraction(seed ^ answers.asked as u64, item as u64);
            (
                item as u32,
                (goal - logit(belief.confidence().max(0.1))) / drift + search - 0.5 + 0.1 * jitter,
            )
        };
        let mut needs: Vec<_> =
            (0..homes.node_count()).filter(|&item| !answers.is_given_up(item)).map(need).collect();
        let left = needs.iter().map(|need| need.1.max(0.0)).sum();
        let has_answer = |item: u32| !answers.of(item as usize).is_empty();
        let sure = needs
            .iter()
            .filter(|need| has_answer(need.0) && beliefs.items[need.0 as usize].confidence() > SURE)
            .count();
        let answered = needs.iter().filter(|need| has_answer(need.0)).count();
        let room = (REACH * sure).saturating_sub(answered).max(answered / 10 + 1);
        let mut fresh: Vec<_> = needs.extract_if(.., |need| !has_answer(need.0)).collect();
        fresh.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        needs.extend(fresh.into_iter().take(room));
        needs.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let (mut partners, mut outside) = (vec![(Vec::new(), 0); beliefs.groups.len()], Vec::new());
        let leans =
            |item: u32| has_answer(item) && beliefs.items[item as usize].confidence() >= LEANING;
        let items = needs.iter().map(|need| need.0);
        for item in items
            .clone()
            .filter(|&item| leans(item))
            .chain(items.rev().filter(|&item| !leans(item)))
        {
            homes
                .get(item as usize)
                .map_or(&mut outside, |home| &mut partners[home as usize].0)
                .push(item);
        }
        Self { beliefs, answers, drift, needs, partners, left, outside }
    }

    /// The number of questions that suits the next round.
    pub fn round_size(&self) -> usize {
        let (at_hand, asked) =
            (self.needs.iter().map(|need| need.1.max(0.0)).sum::<f32>(), self.answers.asked as f32);
        let steady = (PACE.1 * asked + 4.0).min(self.left / 2.0);
        (PACE.0 * self.left).min(at_hand / 4.0).max(steady).min(asked).ceil() as usize
    }

    pub fn fill(mut self, round: &mut Round, kin: &[Kin], error: f64) {
        // They come first and whole, since a clique that is half known can be tied to another by one wrong answer.
        for &(item, _) in &self.needs {
            if round.is_full() {
                break;
            }
            self.ask_neighbors(round, item);
        }
        self.compare(round, kin, error);
        let (level, mut options) = (self.level(round.size), Options::default());
        let (mut given, mut among_outside) = (vec![0.0; self.beliefs.items.len()], 0);
        let (needs, outside) = (
            std::mem::take(&mut self.needs),
            Round::shuffled(round.seed, std::mem::take(&mut self.outside)),
        );
        for &(item, need) in &needs {
            let doubt = 1.0 - self.beliefs.items[item as usize].confidence();
            if round.pairs.len() + among_outside >= round.size || f64::from(doubt) < error / 2.0 {
                break;
            }
            let mut quota =
                ((need - level).round().max(1.0) - given[item as usize]).max(0.0) as usize;
            if quota > 0 {
                options.weigh(self.beliefs, self.answers, item as usize);
            }
            for (rank, &(place, share)) in options.ranked().iter().enumerate() {
                // Enough for a place to be confirmed or dropped, before the next gets any.
                let enough =
                    if share > 0.5 { quota } else { quota.min(self.drift.recip().ceil() as usize) };
                let (tries, least) = match place {
                    Place::OtherGroup | Place::WithOther => (quota, SEARCHED),
                    _ => (enough, WORTH * doubt),
                };
                for _ in 0..if rank == 0 || share >= least { tries } else { 0 } {
                    let partner = match place {
                        Place::Group(group) => self.partner(round, item, group),
                        Place::With(other) => round.add(item, other).then_some(other),
                        Place::OtherGroup => self.stranger(round, item, &options, &needs),
                        Place::WithOther => {
                            among_outside += 1;
                            Some(item)
                        }
                        Place::Alone => None,
                    };
                    let Some(partner) = partner else { break };
                    (quota, given[partner as usize]) = (quota - 1, given[partner as usize] + 1.0);
                }
            }
        }
        round.fill_densely(&outside, among_outside);
    }

    /// Asks `item` about its hinted neighbours, unless they point to a group that is much larger than they are many.
    fn ask_neighbors(&self, round: &mut Round, item: u32) {
        let (hinted, belief) =
            (self.answers.hinted(item as usize), &self.beliefs.items[item as usize]);
        let mass = belief
            .groups()
            .iter()
            .chain(&self.beliefs.largest)
            .next()
            .map_or(0.0, |&group| self.beliefs.groups[group as usize].mass);
        let is_local = self.beliefs.rates.mates.max(mass as f32) <= (LARGE * hinted.len()) as f32;
        hinted
            .iter()
            .take(usize::from(is_local) * LARGE * LARGE)
            .for_each(|&other| _ = round.add(item, other));
    }

    /// The need above which the items' questions fill a round of this size.
    fn level(&self, size: usize) -> f32 {
        let mut sum = 0.0;
        let levels = self.needs.iter().enumerate().map(|(at, need)| {
            sum += need.1;
            (need.1, (sum - size as f32) / (at + 1) as f32)
        });
        levels.take_while(|(need, level)| need > level).last().map_or(0.0, |last| last.1)
    }

    /// Asks `item` about a member of `group`.
    fn partner(&mut self, round: &mut Round, item: u32, group: u32) -> Option<u32> {
        let (members, next) = &mut self.partners[group as usize];
        // So many share this group's part of the round, each taking about half a nat.
        let part = round.size as f32
            * (self.beliefs.groups[group as usize].mass / self.beliefs.total) as f32;
        let window = ((part * (2.0 * self.drift).min(1.0)) as usize)
            .max((1.0 / self.drift) as usize)
            .clamp(1, members.len().max(1));
        *next += 1;
        let places = (0..TRIES.min(members.len()))
            .map(|step| if step < window.min(TRIES / 2) { (*next + step) % window } else { step });
        let anywhere = (0..TRIES as u64)
            .filter(|_| members.len() > TRIES)
            .map(|step| mix(*next as u64, step ^ u64::from(item) << 8) as usize % members.len());
        places.chain(anywhere).map(|place| members[place]).find(|&other| round.add(item, other))
    }

    /// Asks `item` about a random item in a group of which it has heard nothing.
    fn stranger(
        &self,
        round: &mut Round,
        item: u32,
        heard: &Options,
        all: &[(u32, f32)],
    ) -> Option<u32> {
        let key = mix(
            round.seed ^ self.answers.asked as u64,
            u64::from(item) << 32 | round.pairs.len() as u64,
        );
        let is_unheard =
            |group| heard.ranked().iter().all(|option| option.0 != Place::Group(group));
        let drawn = (0..TRIES as u64).map(|step| all[mix(key, step) as usize % all.len()].0);
        let homes = drawn
            .filter_map(|other| self.beliefs.items[other as usize].home())
            .filter(|&home| is_unheard(home));
        // Always its anchor, so that no group is asked about twice in a round.
        let anchors = homes.map(|home| self.beliefs.groups[home as usize].anchor);
        anchors
            .filter(|&anchor| anchor != sbm_core::UNASSIGNED)
            .find(|&anchor| round.add(item, anchor))
    }

    /// Asks across groups that may be one, between their surest members.
    fn compare(&self, round: &mut Round, kin: &[Kin], error: f64) {
        let end = round.size.div_ceil(2);
        for kin in kin.iter().filter(|kin| f64::from(kin.misplaced) > error) {
            let surest = |group: u32| {
                let members = self.partners[group as usize].0.iter().rev();
                members
                    .filter(|&&item| self.beliefs.items[item as usize].confidence() >= LEANING)
                    .take(TRIES)
                    .copied()
                    .collect::<Vec<u32>>()
            };
            let [one, other] = kin.groups.map(surest);
            let pairs =
                (0..other.len()).flat_map(|shift| (0..one.len()).map(move |at| (at, at + shift)));
            let asked = pairs.filter(|&(a, b)| {
                round.pairs.len() < end && round.add(one[a], other[b % other.len()])
            });
            asked.take((2.0 / self.drift).ceil() as usize).for_each(drop);
        }
    }
}

fn logit(share: f32) -> f32 {
    (share.max(1e-7) / (1.0 - share).max(1e-7)).ln()
}
