use sbm_core::{Graph, Partition, UNASSIGNED};

use super::answers::{Answer, Answers};
use super::beliefs::Beliefs;
use super::kin::Kin;
use super::policy::Policy;
use super::proposals::cliques;
use super::review::{merge_kin, review};
use super::sampling::Round;
use super::{Error, Settings};

/// The questions of the first round. Each later one adds half as many as there are, until groups show.
const FIRST_ROUND: usize = 60;
/// If all answers among so many items show nothing, an item would need many hundreds of questions. Fewer will do where
/// nearly all answers are yes.
const MOST_SAMPLED: [usize; 2] = [450, 60];
const NEARLY_ALL: f64 = 0.8;
/// With a hint, all pairs of so many items are asked, or about one for each item if that is fewer.
const CHECKED: usize = 25;
/// Before it stops, so are those of the second number of members, in each group that has one item in the first.
const AUDITED: (usize, usize) = (10, 7);
/// Other groups are sought whenever the answers have grown by the first share, and all items are updated after the second.
const GROWTH: (f64, f64) = (0.25, 0.1);
/// So few answers may fail any test, and get their best groups all the same.
const TOO_FEW: usize = 200;
/// Answers are taken in by this share of those before them at a time.
const STEP: f32 = 0.15;
const PASSES: usize = 4;

/// Proposes rounds of pairs, takes their answers, and says at any time which items belong together.
///
/// It is belief propagation with the answers as marks. A round takes time about linear in the answers so far, and space
/// is linear in the answers and the items. The same calls give the same results at any thread count.
#[derive(Debug, Clone)]
pub struct Survey {
    settings: Settings,
    answers: Answers,
    /// Absent unless the answers show groups.
    beliefs: Option<Beliefs>,
    kin: Vec<Kin>,
    /// The answers at the last review, and at the last sweep of all items.
    reviewed: usize,
    swept: usize,
}

/// How far a survey has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has more questions.
    Asking,
    /// The expected error is as low as was asked for.
    Done,
    /// The budget is spent.
    OutOfBudget,
    /// No question that is left would help: among few items all have been asked, and among many the answers are noise.
    Exhausted,
}

/// What the answers so far say.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Findings {
    /// Each item's group, numbered by falling size. One that seems to have no mate is a group of its own. One about
    /// which nothing is known has none.
    ///
    /// Where the answers show no groups, those that have one are all together if most were yes, and else each alone.
    pub partition: Partition,
    /// The probability that each item is placed right; NaN if it has no group, or the answers show none.
    pub confidence: Vec<f32>,
    /// The share of the items that are expected to be misplaced, if the answers show groups.
    pub expected_error: Option<f64>,
    /// The probability of a yes inside a group and across, if they show groups.
    pub rates: Option<[f64; 2]>,
    /// The share of yes among the answers.
    pub yes_share: f64,
}

impl Survey {
    /// A survey of the items `0..items`.
    ///
    /// # Errors
    ///
    /// If there are fewer than two or too many, or the settings are outside their ranges.
    pub fn new(items: usize, settings: Settings) -> Result<Self, Error> {
        let limit = (u32::MAX / 4) as usize;
        settings.check()?;
        if items < 2 {
            return Err(Error::TooFewItems);
        } else if items > limit {
            return Err(sbm_core::Error::TooLarge { what: "items", count: items, limit }.into());
        }
        Ok(Self {
            settings,
            answers: Answers::new(items),
            beliefs: None,
            kin: Vec::new(),
            reviewed: 0,
            swept: 0,
        })
    }

    /// Takes a graph whose edges join items that are likely to be together, such as the
    /// [nearest neighbours](crate::points::Clustering::graph) of their vectors. The answers decide how far it is trusted.
    /// Only the positive edges count, and not their weights.
    ///
    /// # Errors
    ///
    /// If it has another number of nodes than there are items.
    pub fn hint(mut self, graph: &Graph) -> Result<Self, Error> {
        sbm_core::Error::check_length(
            "nodes in the hint",
            self.answers.items(),
            graph.node_count(),
        )?;
        let edges: Vec<_> =
            graph.edges().filter(|edge| edge.2 > 0.0).map(|(a, b, _)| (a, b)).collect();
        self.answers.hint = Some(Graph::from_edges(graph.node_count(), &edges)?);
        self.answers.sample =
            Round::shuffled(self.settings.seed, (0..graph.node_count() as u32).collect());
        self.answers.sample.truncate(CHECKED.min((2 * graph.node_count()).isqrt()));
        Ok(Self { beliefs: None, reviewed: 0, ..self })
    }

    /// Takes the answer about a pair, which need not have been proposed. If the pair has had the same answer before,
    /// this only counts against the budget.
    ///
    /// # Errors
    ///
    /// If `a` and `b` are not two different items.
    pub fn tell(&mut self, a: u32, b: u32, answer: Answer) -> Result<(), Error> {
        if a == b || a.max(b) as usize >= self.answers.items() {
            return Err(Error::NoPair(a, b));
        }
        self.answers.push(a, b, answer);
        Ok(())
    }

    /// The number of answers that it has been told, skipped ones included.
    pub fn asked(&self) -> usize {
        self.answers.asked
    }

    /// The next round: pairs that have had no answer, the most useful first. It is empty once the survey has ended.
    ///
    /// # Errors
    ///
    /// If the spectral method fails.
    pub fn questions(&mut self) -> Result<Vec<(u32, u32)>, Error> {
        Ok(self.next_round()?.1)
    }

    /// The same with the reason, if there are none.
    ///
    /// # Errors
    ///
    /// If the spectral method fails.
    pub fn next_round(&mut self) -> Result<(Status, Vec<(u32, u32)>), Error> {
        self.update(false)?;
        let (status, questions) = self.propose();
        if status == Status::Asking || self.reviewed == self.answers.seen().len() {
            return Ok((status, questions));
        }
        // The end must not rest on stale beliefs.
        self.update(true)?;
        Ok(self.propose())
    }

    /// The groups as they seem now.
    ///
    /// # Errors
    ///
    /// If the spectral method fails.
    pub fn findings(&mut self) -> Result<Findings, Error> {
        self.update(false)?;
        let (answers, seen) = (&self.answers, self.answers.seen());
        let yes_share = self.yes_share();
        let (beliefs, mut tentative) = (self.beliefs.as_ref(), vec![None; answers.items()]);
        if beliefs.is_none() && seen.len() <= TOO_FEW {
            let all: Vec<u32> = (0..answers.items() as u32).collect();
            for (group, members) in (0..).zip(cliques(answers, &all)) {
                members.into_iter().for_each(|item| tentative[item as usize] = Some(group));
            }
        }
        let home = |item: usize| beliefs.map_or(tentative[item], |beliefs| beliefs.placed(item).0);
        let key = |item: usize| match home(item) {
            // With nothing but the groups' sizes to go by, it takes one that has nearly all items.
            _ if answers.of(item).is_empty()
                && self.confidence(item)
                    < if answers.hinted(item).is_empty() { 0.9 } else { 0.5 } =>
            {
                None
            }
            Some(home) => Some(Ok(home)),
            _ if beliefs.is_none() && seen.len() > TOO_FEW && yes_share > 0.5 => Some(Ok(0)),
            _ => Some(Err(item)),
        };
        let partition = Partition::from_keys((0..answers.items()).map(key)).canonical();
        let confidence = |item| {
            if self.beliefs.is_some() && partition[item] != UNASSIGNED {
                self.confidence(item)
            } else {
                f32::NAN
            }
        };
        Ok(Findings {
            confidence: (0..answers.items()).map(confidence).collect(),
            expected_error: self.expected_error(),
            rates: self.beliefs.as_ref().map(|beliefs| beliefs.rates.yes),
            partition,
            yes_share,
        })
    }

    fn yes_share(&self) -> f64 {
        let seen = self.answers.seen();
        seen.iter().filter(|answer| answer.1).count() as f64 / seen.len().max(1) as f64
    }

    fn confidence(&self, item: usize) -> f32 {
        self.beliefs.as_ref().map_or(0.0, |beliefs| beliefs.placed(item).1)
    }

    fn expected_error(&self) -> Option<f64> {
        let items = (0..self.answers.items()).filter(|&item| !self.answers.is_given_up(item));
        let doubt: f64 = items.clone().map(|item| f64::from(1.0 - self.confidence(item))).sum();
        let by_kin: f64 = self.kin.iter().map(|kin| f64::from(kin.misplaced)).sum();
        self.beliefs.is_some().then(|| ((doubt + by_kin) / items.count().max(1) as f64).min(1.0))
    }

    fn propose(&self) -> (Status, Vec<(u32, u32)>) {
        let Settings { error, budget, round, seed, .. } = self.settings;
        let (answers, left) = (
            &self.answers,
            budget.map_or(usize::MAX, |budget| budget.saturating_sub(self.asked())),
        );
        let mut round = Round::new(answers, left.clamp(1, round.unwrap_or(usize::MAX)), seed);
        let items = || {
            Round::shuffled(
                seed,
                (0..answers.items() as u32)
                    .filter(|&item| !answers.is_given_up(item as usize))
                    .collect(),
            )
        };
        // Hinted pairs cannot show how large the groups are, so nothing is believed before the sample is complete.
        round.fill_densely(&answers.sample, usize::MAX);
        let is_done = self.expected_error().is_some_and(|expected| expected <= error);
        if let Some(beliefs) = self.beliefs.as_ref().filter(|_| is_done && answers.hint.is_some()) {
            // The hint may have spread one group over many, so a few members of each large one must agree.
            for members in beliefs
                .homes()
                .members()
                .into_iter()
                .filter(|members| AUDITED.0 * members.len() > answers.items())
            {
                round.fill_densely(
                    &Vec::from_iter(Round::shuffled(!seed, members).into_iter().take(AUDITED.1)),
                    usize::MAX,
                );
            }
        }
        if is_done && round.pairs.is_empty() {
            return (Status::Done, Vec::new());
        } else if left == 0 {
            return (Status::OutOfBudget, Vec::new());
        }
        match &self.beliefs {
            _ if !round.pairs.is_empty() => {}
            Some(beliefs) => {
                let policy = Policy::new(beliefs, answers, error, seed);
                round.size = round.size.min(policy.round_size().max(1));
                policy.fill(&mut round, &self.kin, error);
            }
            None => {
                let (items, most) =
                    (items(), MOST_SAMPLED[usize::from(self.yes_share() > NEARLY_ALL)]);
                round.size = round.size.min(FIRST_ROUND.max(self.asked() / 2));
                // Hinted pairs alone would show no contrast where the hint is good.
                round.fill_hinted(&items, round.size.div_ceil(2));
                round.fill_densely(&items[..items.len().min(most)], round.size);
            }
        }
        (if round.pairs.is_empty() { Status::Exhausted } else { Status::Asking }, round.pairs)
    }

    /// Brings the beliefs up to the answers. Many at once are taken as they came, a part at a time, since the early ones
    /// are those that show the groups.
    fn update(&mut self, is_final: bool) -> Result<(), Error> {
        let mut is_due = is_final || self.reviewed == 0 && !self.answers.seen().is_empty();
        while is_due || self.answers.unseen() > 0 {
            let share = if self.beliefs.is_some() { STEP } else { 0.5 };
            let fresh = self
                .answers
                .reveal(((share * self.answers.seen().len() as f32) as usize).max(FIRST_ROUND) + 1);
            let (answers, seen) = (&self.answers, self.answers.seen().len());
            let has_grown = |since: usize, share: f64| seen as f64 >= since as f64 * (1.0 + share);
            let mut beliefs = self.beliefs.take();
            beliefs
                .iter_mut()
                .for_each(|beliefs| _ = beliefs.propagate(answers, fresh.clone(), PASSES));
            let is_stale =
                has_grown(self.reviewed, if answers.unseen() == 0 { GROWTH.0 } else { 1.0 });
            if std::mem::take(&mut is_due) || beliefs.is_none() || is_stale {
                let best = review(beliefs, answers, &self.settings)?;
                (beliefs, self.reviewed, self.swept) = (best, seen, seen);
            }
            if let Some(beliefs) = &mut beliefs {
                if has_grown(self.swept, GROWTH.1) {
                    beliefs.settle(answers, 1);
                    self.swept = seen;
                }
                let (mut moved, kin) = merge_kin(beliefs, answers, &self.settings);
                moved.extend(beliefs.tidy(answers));
                // Those of which nothing is known follow the groups' sizes.
                moved.extend(
                    (0..answers.items() as u32)
                        .filter(|&item| answers.of(item as usize).is_empty()),
                );
                beliefs.propagate(answers, moved, 2);
                self.kin = kin;
            }
            self.beliefs = beliefs;
        }
        Ok(())
    }
}
