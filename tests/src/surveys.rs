//! Surveys whose answers come from a known truth.

use rand::prelude::*;
use sbm_core::{Graph, Partition, Scores, random};
use sbm_detect::ask::{Answer, Error, Findings, Status, Survey};

/// Answers yes with one probability inside a group, and another across. Asked again, it says the same.
#[derive(Debug, Clone)]
pub struct Oracle {
    /// Each item's group.
    pub truth: Partition,
    /// The probability of a yes inside, and across.
    pub rates: [f64; 2],
    /// The seed of the answers.
    pub seed: u64,
}

/// How a survey has ended.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// Why.
    pub status: Status,
    /// After so many rounds.
    pub rounds: usize,
    /// With these answers.
    pub log: Vec<(u32, u32, Answer)>,
    /// And this result.
    pub found: Findings,
}

impl Oracle {
    /// Of groups of equal size.
    pub fn even(items: usize, groups: usize, rates: [f64; 2], seed: u64) -> Self {
        Self::shuffled((0..items).map(|item| (item % groups) as u32).collect(), rates, seed)
    }

    /// Of groups of one to five, with 5% wrong answers; and as a hint the true pairs with as many false ones.
    pub fn duplicates(items: usize, seed: u64) -> (Self, Graph) {
        let mut rng = random::stream(seed, "duplicates", 0);
        let labels =
            (0..).flat_map(|group| vec![group; rng.gen_range(1..=5)]).take(items).collect();
        let oracle = Self::shuffled(labels, [0.95, 0.05], seed);
        let mut pairs = Vec::new();
        for members in oracle.truth.members() {
            pairs.extend(
                (0..members.len())
                    .flat_map(|at| members[..at].iter().map(move |&other| (at, other)))
                    .map(|(at, other)| (members[at], other)),
            );
        }
        let mut any = || rng.gen_range(0..items as u32);
        pairs.extend(Vec::from_iter(pairs.iter().map(|_| (any(), any()))));
        (oracle, Graph::from_edges(items, &pairs).expect("the pairs are of the items"))
    }

    fn shuffled(mut labels: Vec<u32>, rates: [f64; 2], seed: u64) -> Self {
        labels.shuffle(&mut random::stream(seed, "items", 0));
        Self { truth: Partition::new(labels), rates, seed }
    }

    /// Its answer about a pair.
    pub fn answer(&self, a: u32, b: u32) -> Answer {
        let draw = random::mix(!self.seed, u64::from(a.min(b)) << 32 | u64::from(a.max(b))) as f64
            / u64::MAX as f64;
        (draw < self.rates[usize::from(self.truth[a as usize] != self.truth[b as usize])]).into()
    }

    /// The share of the items that `found` misplaces.
    pub fn error(&self, found: &Findings) -> f64 {
        1.0 - self.scores(found).accuracy
    }

    /// How well it agrees with the truth.
    pub fn scores(&self, found: &Findings) -> Scores {
        Scores::new(&found.partition, &self.truth).expect("both are of the items")
    }

    /// Answers every round, and shows `watch` the survey before each.
    pub fn run(
        &self,
        mut survey: Survey,
        mut watch: impl FnMut(&mut Survey) -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        let (mut log, mut rounds) = (Vec::new(), 0);
        loop {
            let (status, pairs) = survey.next_round()?;
            watch(&mut survey)?;
            if status != Status::Asking {
                return Ok(Outcome { status, rounds, log, found: survey.findings()? });
            }
            for (a, b) in pairs {
                log.push((a, b, self.answer(a, b)));
                survey.tell(a, b, self.answer(a, b))?;
            }
            rounds += 1;
        }
    }
}
