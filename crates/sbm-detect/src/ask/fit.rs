//! The parameters that fit the beliefs, and how much the groups explain.

use rayon::prelude::*;
use sbm_core::UNASSIGNED;

use super::answers::Answers;
use super::beliefs::{Belief, Beliefs, LANES, probability};
use super::options::{Options, Place};

/// Answers are first taken to be mostly right, as if so many had been seen: the count and the share of yes, inside and across.
const PRIOR: [(f64, f64); 2] = [(10.0, 0.9), (20.0, 0.08)];
/// Where groups are as small as the hint's neighbourhoods, some items have no mate. They are the last to show it.
const FEWEST_ALONE: f32 = 0.05;
/// The mean change of a probability at which sweeps end.
const AT_REST: f32 = 0.003;
/// No answer is ever taken to be surer than this.
const LEAST_ERROR: f64 = 1e-4;

impl Beliefs {
    /// Sweeps all items and fits again, up to so many times, or until they come to rest.
    pub fn settle(&mut self, answers: &Answers, sweeps: usize) {
        let is_informed = |&item: &u32| {
            !(answers.of(item as usize).is_empty() && answers.hinted(item as usize).is_empty())
        };
        let informed: Vec<u32> = (0..self.items.len() as u32).filter(is_informed).collect();
        for _ in 0..sweeps {
            self.tidy(answers);
            let moved = self.propagate(answers, informed.clone(), 1);
            self.refit(answers);
            if moved < AT_REST * self.total as f32 {
                break;
            }
        }
    }

    /// Gives each group a member as its anchor, dissolves those of fewer than two, and founds those of two items that
    /// are probably together. Returns the items concerned.
    pub fn tidy(&mut self, answers: &Answers) -> Vec<u32> {
        let (mut members, mut touched) = (self.homes().members(), Vec::new());
        members.resize(self.groups.len(), Vec::new());
        for (group, members) in (0..).zip(&members) {
            let anchor = self.groups[group as usize].anchor;
            let share = |item: u32| self.items[item as usize].share(group);
            let is_free = |&item: &u32| [UNASSIGNED, group].contains(&self.anchored[item as usize]);
            let best = members
                .iter()
                .copied()
                .filter(is_free)
                .max_by(|&a, &b| share(a).total_cmp(&share(b)));
            let best = best.filter(|_| members.len() > 1);
            if anchor != UNASSIGNED && best.is_none_or(|best| share(anchor) < 0.9 * share(best)) {
                self.set_anchor(group, best.unwrap_or(UNASSIGNED));
                touched.extend([anchor].into_iter().chain(best).chain(members.first().copied()));
            }
        }
        let mut options = Options::default();
        for item in 0..self.items.len() as u32 {
            let is_free = |beliefs: &Self, item: u32| {
                beliefs.items[item as usize].home().is_none()
                    && beliefs.anchored[item as usize] == UNASSIGNED
            };
            if self.is_open
                && is_free(self, item)
                && answers
                    .of(item as usize)
                    .iter()
                    .any(|link| link.is_yes && is_free(self, link.other))
            {
                options.weigh(self, answers, item as usize);
                let is_told = |mate: u32| {
                    answers.of(item as usize).iter().any(|link| link.other == mate && link.is_yes)
                };
                let with_one = options
                    .ranked()
                    .iter()
                    .filter(|option| matches!(option.0, Place::With(_)))
                    .map(|option| option.1)
                    .sum::<f32>();
                if let Place::With(mate) = options.ranked()[0].0
                    && with_one > 0.5
                    && is_free(self, mate)
                    && is_told(mate)
                {
                    self.found(answers, &[mate, item]);
                    touched.extend([item, mate]);
                }
            }
        }
        self.largest =
            (0..self.groups.len() as u32).filter(|&group| self.is_alive(group)).collect();
        self.largest.sort_by(|&a, &b| {
            self.groups[b as usize].mass.total_cmp(&self.groups[a as usize].mass)
        });
        self.largest.truncate(2 * LANES);
        touched
    }

    /// One step of expectation–maximisation.
    pub fn refit(&mut self, answers: &Answers) {
        let mut counts = PRIOR.map(|(count, share)| [count * (1.0 - share), count * share]);
        for (is_yes, same) in self.predictions(answers) {
            let odds = f64::from(self.rates.odds(is_yes));
            let inside = same * odds / (1.0 + same * (odds - 1.0));
            counts[0][usize::from(is_yes)] += inside;
            counts[1][usize::from(is_yes)] += 1.0 - inside;
        }
        let [inside, across] =
            counts.map(|[no, yes]| (yes / (no + yes)).clamp(LEAST_ERROR, 1.0 - LEAST_ERROR));
        // Hinted pairs that said yes could be put down to errors across ever smaller groups. Random pairs bound those.
        let (sampled, most) = self.sampled(answers);
        let across = across.min(most);
        (self.rates.yes, self.rates.mates) = ([inside.max(across), across], sampled);
        let hinted = answers.seen().iter().filter(|([a, b], _)| answers.is_hinted(*a, *b));
        let (pairs, yes) = hinted.fold((2.0, inside + across), |sums, answer| {
            (sums.0 + 1.0, sums.1 + f64::from(answer.1))
        });
        self.rates.precision =
            ((yes / pairs - across) / (inside - across).max(1e-9)).clamp(0.0, 1.0) as f32;
        let answered = self
            .items
            .iter()
            .enumerate()
            .filter(|own| !answers.of(own.0).is_empty())
            .map(|own| own.1);
        let (items, alone) =
            answered.clone().fold((0.0, 0.0), |sums, own| (sums.0 + 1.0, sums.1 + own.alone));
        // One without a home cannot tell whether the hint has missed its mates, or it has none.
        let homed = answered.filter(|own| own.home().is_some());
        let (placed, by_hint) =
            homed.fold((0.0, 0.0), |sums, own| (sums.0 + 1.0 - own.alone, sums.1 + own.by_hint));
        let recall = |(item, belief): (usize, &Belief)| {
            let home = belief.home().filter(|_| answers.hint.is_some() && answers.has_yes(item))?;
            let hinted = answers
                .hinted(item)
                .iter()
                .map(|&other| self.items[other as usize].share(home))
                .sum::<f32>();
            Some(
                (hinted / self.mass_without(item, Some(home)).max(self.rates.mates).max(1.0))
                    .min(1.0),
            )
        };
        let (sum, count) = self
            .items
            .iter()
            .enumerate()
            .filter_map(recall)
            .fold((0.0, 1.0), |sums, own| (sums.0 + own, sums.1 + 1.0));
        self.rates.recall = sum / count;
        self.rates.alone = ((alone + 0.5) / (items + 1.0)).max(FEWEST_ALONE * self.rates.recall);
        self.rates.trust = f32::from(answers.hint.is_some()) * (by_hint + 1.0) / (placed + 2.0);
    }

    /// From the sample, if there is one: the mates that an item has, at least, and the share of yes, at most.
    fn sampled(&self, answers: &Answers) -> (f32, f64) {
        let links = answers
            .sample
            .iter()
            .flat_map(|&item| answers.of(item as usize).iter().map(move |link| (item, link)));
        let (mut pairs, mut yes, mut together) = (0.0, 0.0, 0.0);
        for (item, link) in
            links.filter(|own| own.0 < own.1.other && answers.sample.contains(&own.1.other))
        {
            let [one, other] = [item, link.other].map(|end| self.items[end as usize].home());
            (pairs, yes, together) = (
                pairs + 1.0,
                yes + f64::from(link.is_yes),
                together + f32::from(one.is_some() && one == other),
            );
        }
        // A few may be there by chance or by mistake.
        (
            (together - 3.0).max(0.0) / (pairs as f32).max(1.0) * self.items.len() as f32,
            (yes + 2.0) / (pairs + 2.0),
        )
    }

    /// The log Bayes factor against answers that are all alike, in the Bethe approximation.
    pub fn evidence(&self, answers: &Answers) -> f64 {
        let (mut sum, mut counts) = (0.0, [0.0; 2]);
        for (is_yes, same) in self.predictions(answers) {
            sum -= (same * (f64::from(self.rates.odds(is_yes)) - 1.0)).ln_1p();
            counts[usize::from(is_yes)] += 1.0;
        }
        let (all, across) = (counts[0] + counts[1], self.rates.yes[1]);
        let gained = counts
            .iter()
            .zip([1.0 - across, across])
            .map(|(&count, share): (&f64, f64)| count * (share * all / count.max(1.0)).ln());
        // Weighed afresh: the estimate is only as good as its terms are of one moment.
        let answered = (0..self.items.len())
            .into_par_iter()
            .with_min_len(1024)
            .filter(|&item| !answers.of(item).is_empty());
        let terms: Vec<f32> = answered
            .map_init(Options::default, |options, item| options.weigh(self, answers, item).0)
            .collect();
        let alive = self.groups.iter().filter(|group| group.anchor != UNASSIGNED);
        let naming =
            0.5 * (all.ln_1p() + alive.map(|group| (group.mass / 4.0).max(1.0).ln()).sum::<f64>());
        sum + gained.sum::<f64>() + terms.into_iter().map(f64::from).sum::<f64>() - naming
    }

    /// Each answer, with the probability that all others give its items of being together.
    fn predictions(&self, answers: &Answers) -> impl Iterator<Item = (bool, f64)> {
        answers.seen().iter().zip(self.messages.as_chunks::<2>().0).map(
            |(&(ends, is_yes), [sent, received])| {
                let [one, other] = ends.map(|item| self.items[item as usize].groups());
                let term = |(group, &lane): (&u32, &u16)| {
                    other
                        .iter()
                        .position(|own| own == group)
                        .map_or(0.0, |at| probability(lane) * probability(received[at]))
                };
                (is_yes, f64::from(one.iter().zip(sent).map(term).sum::<f32>().min(1.0)))
            },
        )
    }
}
