//! Where one item may belong, and how likely each place is.
//!
//! Before its answers, an item has no mate with a fitted probability. Otherwise it is with a random other item, or, as
//! far as the hint is trusted, with a random one of its hinted neighbours. So a hint can never say more than one
//! neighbour's worth, however many agree.

use sbm_core::memory::prefetch;
use sbm_core::{Tally, UNASSIGNED};

use super::answers::{Answers, Link};
use super::beliefs::{Beliefs, probability};

/// An item that is less likely outside all groups is no mate for a new one.
const FREE: f32 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Place {
    Group(u32),
    /// A group of which it has heard nothing.
    OtherGroup,
    /// With an item that is in no group yet.
    With(u32),
    /// With such an item, of which it has heard nothing.
    WithOther,
    Alone,
}

/// Scratch space, which one item after another can use.
#[derive(Debug, Default)]
pub(super) struct Options {
    /// By item, and then by group; with its length.
    tally: Option<(Tally<Heard>, usize)>,
    ranked: Vec<(Place, f32)>,
    /// For each of those, the prior that is from the hint, and the log-odds of the answers.
    terms: Vec<[f32; 2]>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Heard {
    is_known: bool,
    log_odds: f32,
    /// The expected number of hinted neighbours there.
    hinted: f32,
}

impl std::ops::AddAssign for Heard {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            is_known: true,
            log_odds: self.log_odds + other.log_odds,
            hinted: self.hinted + other.hinted,
        };
    }
}

impl Options {
    /// The places of the item that was weighed last, with their probabilities, the likeliest first.
    pub fn ranked(&self) -> &[(Place, f32)] {
        &self.ranked
    }

    /// Returns the item's log-evidence, and the probability that the hint is right about it.
    pub fn weigh(&mut self, beliefs: &Beliefs, answers: &Answers, item: usize) -> (f32, f32) {
        let (items, slots) =
            (beliefs.items.len() as u32, beliefs.items.len() + beliefs.groups.len());
        self.tally.take_if(|tally| tally.1 < slots);
        let (tally, _) = self.tally.get_or_insert_with(|| (Tally::new(slots), slots));
        let vague = listen(tally, beliefs, answers, item);

        let (rates, anchored) = (beliefs.rates, beliefs.anchored[item]);
        let alone = if beliefs.is_open { rates.alone } else { 1e-9 };
        let by_hint = (1.0 - alone) * rates.trust / answers.hinted(item).len().max(1) as f32;
        let by_mass = ((1.0 - alone) * (1.0 - rates.trust) + by_hint * vague)
            / (beliefs.total as f32 - 1.0).max(1.0);
        let mut unheard = [
            (beliefs.total - beliefs.outside) as f32
                - beliefs.items[item].entries().map(|own| own.1).sum::<f32>()
                    * f32::from(!answers.of(item).is_empty()),
            beliefs.mass_without(item, None),
        ];
        self.ranked.clear();
        self.terms.clear();
        for (slot, heard) in tally.drain() {
            let (place, mass) = match slot.checked_sub(items) {
                Some(group) => (Place::Group(group), beliefs.mass_without(item, Some(group))),
                None => (Place::With(slot), beliefs.items[slot as usize].outside),
            };
            if slot < items || beliefs.is_alive(slot - items) {
                unheard[usize::from(slot < items)] -= mass;
                let hinted = by_hint * heard.hinted * rates.coverage(heard.hinted, mass);
                self.ranked.push((place, by_mass * mass + hinted + 1e-12));
                self.terms.push([hinted, heard.log_odds]);
            }
        }
        let [groups, outside] =
            unheard.map(|mass| by_mass * (mass - 1e-4 * beliefs.total as f32).max(0.0));
        self.ranked.extend([
            (Place::OtherGroup, groups),
            (Place::WithOther, outside),
            (Place::Alone, alone),
        ]);
        self.terms.extend([[0.0; 2]; 3]);

        let top = self.terms.iter().fold(0.0_f32, |top, term| top.max(term[1]));
        let (mut prior, mut sum, mut evidence, mut hinted, mut pinned) = (0.0, 0.0, 0.0, 0.0, None);
        for ((place, weight), &[from_hint, log_odds]) in self.ranked.iter_mut().zip(&self.terms) {
            let factor = (log_odds - top).max(-60.0).exp();
            // An answer between two items outside counts once they are a group.
            evidence += *weight
                * if matches!(place, Place::With(_)) { (-top.min(60.0)).exp() } else { factor };
            pinned = pinned.or((*place == Place::Group(anchored))
                .then(|| weight.max(alone).ln() + pinned_odds(beliefs, answers, item)));
            (prior, sum, hinted) =
                (prior + *weight, sum + *weight * factor, hinted + from_hint * factor);
            *weight *= factor;
        }
        self.ranked.iter_mut().for_each(|option| option.1 /= sum);
        self.ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        (pinned.unwrap_or(evidence.ln() + top) - prior.ln(), hinted / sum)
    }
}

/// Tallies what the answers and the hint say of each place. Returns the hinted neighbours that could be in any group.
fn listen(tally: &mut Tally<Heard>, beliefs: &Beliefs, answers: &Answers, item: usize) -> f32 {
    let (items, is_anchor) = (beliefs.items.len() as u32, beliefs.anchored[item] != UNASSIGNED);
    let (nothing, odds) =
        (Heard::default(), [false, true].map(|is_yes| beliefs.rates.odds(is_yes)));
    let known = beliefs.largest.iter().copied().chain(is_anchor.then_some(beliefs.anchored[item]));
    tally.add_all(beliefs.largest.len() + 1, known.map(|group| (items + group, nothing)));
    let is_free = |other: u32| {
        beliefs.is_open
            && beliefs.items[other as usize].outside > FREE
            && beliefs.anchored[other as usize] == UNASSIGNED
    };
    for link in answers.of(item) {
        prefetch(&beliefs.items, link.other as usize);
        prefetch(&beliefs.messages, link.arc as usize);
    }
    for link in answers.of(item) {
        let (other, odds) = (&beliefs.items[link.other as usize], odds[usize::from(link.is_yes)]);
        let lanes = other.entries().zip(beliefs.messages[link.arc as usize ^ 1]);
        let heard = lanes.map(|((group, share), lane)| {
            // A member may be in the group only through its anchor, to whom that must count.
            let share = if is_anchor && group == beliefs.anchored[item] {
                share
            } else {
                probability(lane)
            };
            (items + group, Heard { log_odds: (1.0 + (odds - 1.0) * share).ln(), ..nothing })
        });
        let mate =
            is_free(link.other).then(|| (link.other, Heard { log_odds: odds.ln(), ..nothing }));
        tally.add_all(other.groups().len() + 1, heard.chain(mate));
    }
    // Where groups are far larger than the hint's neighbourhoods, an item that has not been placed is in one that is known.
    let (novelty, mut vague) = ((2.0 * beliefs.rates.recall).min(1.0).powi(2), 0.0);
    for &other in answers.hinted(item) {
        let belief = beliefs.shown(other);
        // What is known only from the hint must fade along it, or a few groups would flood all items.
        let kept = if answers.has_yes(other as usize) { 1.0 } else { beliefs.rates.precision };
        let outside = 1.0 - kept * (1.0 - belief.outside);
        let novel = f32::from(beliefs.is_open)
            * if answers.has_yes(other as usize) { outside } else { novelty * outside };
        vague += outside - novel;
        let mate = (novel > FREE).then_some((other, novel));
        let places =
            belief.entries().map(|(group, share)| (items + group, kept * share)).chain(mate);
        tally.add_all(
            belief.groups().len() + 1,
            places.map(|(slot, hinted)| (slot, Heard { hinted, ..nothing })),
        );
    }
    vague
}

/// What the answers of an anchor say of its group, each partner without the anchor's own word.
fn pinned_odds(beliefs: &Beliefs, answers: &Answers, anchor: usize) -> f32 {
    let term = |link: &Link| {
        let mut lanes = beliefs.items[link.other as usize]
            .groups()
            .iter()
            .zip(beliefs.messages[link.arc as usize ^ 1]);
        let share = lanes
            .find(|lane| *lane.0 == beliefs.anchored[anchor])
            .map_or(0.0, |lane| probability(lane.1));
        ((beliefs.rates.odds(link.is_yes) - 1.0) * share).ln_1p()
    };
    answers.of(anchor).iter().map(term).sum()
}
