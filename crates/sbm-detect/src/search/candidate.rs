//! From a first partition to a candidate: refined, with probabilities and evidence.

use refine::{BeliefPropagation, BlockMoves, Refined, Stop, majority_rule};
use sbm_core::{Partition, UNASSIGNED};
use sbm_model::Pattern;

use super::Search;
use crate::policy::{CONVINCING, DECISIVE, KEPT, MAJORITY_ROUNDS, NEGLIGIBLE, SETTLED_DOUBT};
use crate::{Attempt, Error, Method, Proof, Refinement};

/// Where a partition came from, and what its groups may be.
pub(super) type Origin = (Method, Pattern);

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub refined: Refined,
    pub method: Method,
    pub pattern: Pattern,
    pub refinement: Refinement,
    /// Present where the partition was chosen for its modularity, at this resolution.
    pub resolution: Option<f64>,
    /// Whether those communities were then merged for as long as the evidence rose.
    pub is_pruned: bool,
    pub proof: Option<Proof>,
    /// Whether an exact method has shown that the graph is not random.
    pub is_proved: bool,
}

impl Candidate {
    pub fn attempt(&self) -> Attempt {
        let Self { method, pattern, refinement, .. } = *self;
        let (communities, evidence) = (self.communities(), self.refined.evidence());
        Attempt {
            method,
            refinement,
            pattern,
            communities,
            evidence,
            converged: self.refined.converged,
        }
    }

    pub(super) fn communities(&self) -> usize {
        self.refined.fit.blocks().occupied()
    }

    pub(super) fn bound(&self) -> f64 {
        self.refined.fit.evidence()
    }

    /// Moves follow the edges, so they can miss groups that only the marks hold together.
    pub(super) fn is_dense_inside(&self) -> bool {
        self.refined.fit.blocks().pooled().modularity(1.0) > 0.0
    }

    pub(super) fn is_convincing(&self) -> bool {
        self.bound() > CONVINCING
    }
}

/// The one with the most evidence. Within a nat the bounds decide, and then the order.
pub(super) fn best(candidates: Vec<Candidate>) -> Option<Candidate> {
    candidates.into_iter().reduce(|best, next| {
        let (old, new) = best.refined.evidence().beside(&next.refined.evidence());
        let gain = if (new - old).abs() > 1.0 { new - old } else { next.bound() - best.bound() };
        if gain > 1.0 { next } else { best }
    })
}

impl Search<'_> {
    /// Names `start` after the known classes, if there are any, and refines it as the options say.
    pub(super) fn polish(&mut self, origin: Origin, start: &Partition) -> Result<Candidate, Error> {
        let start = &self.named(start)?;
        let refinement = match self.options.refinement {
            Refinement::Auto if start.community_count() > BeliefPropagation::MOST_GROUPS => {
                Refinement::Moves
            }
            Refinement::Auto => Refinement::BeliefPropagation,
            asked => asked,
        };
        self.refined(refinement, origin, start)
    }

    /// As [`Self::polish`], for what moves have refined already.
    pub(super) fn polish_moved(&mut self, moved: Candidate) -> Result<Candidate, Error> {
        let sure = moved.refined.confidence.iter().filter(|confidence| !confidence.is_nan());
        let doubt =
            sure.clone().map(|confidence| 1.0 - confidence).sum::<f32>() / sure.count() as f32;
        let settled = doubt < SETTLED_DOUBT || moved.communities() > BeliefPropagation::MOST_GROUPS;
        let is_auto = self.options.refinement == Refinement::Auto;
        if is_auto && settled && self.known.is_none() {
            return Ok(moved);
        }
        let polished = self.polish((moved.method, moved.pattern), &moved.refined.partition)?;
        // Belief propagation assumes a tree. Among many short cycles it can drift to a worse fit.
        let is_firm = self.is_decisive(&moved) || !polished.refined.converged;
        let least = if is_firm { KEPT } else { NEGLIGIBLE * f64::from(self.loopy) };
        let is_judged = self.known.is_none() && moved.is_convincing() && least > 0.0;
        let has_drifted = is_judged && polished.bound() < least * moved.bound();
        Ok(if is_auto && has_drifted { moved } else { polished })
    }

    /// Whether `found` explains so much that no subtler method is needed.
    pub(super) fn is_decisive(&self, found: &Candidate) -> bool {
        found.is_convincing() && found.bound() > DECISIVE * self.edges().edge_count() as f64
    }

    /// The groups that match no class give way, and the classes spread into their nodes.
    pub(super) fn named(&self, start: &Partition) -> Result<Partition, Error> {
        let Some((known, groups)) = self.known.zip(self.groups) else { return Ok(start.clone()) };
        let aligned = start.aligned_with(known.partition())?;
        let label =
            |node| known.get(node).or(aligned.get(node).filter(|&label| (label as usize) < groups));
        let labels = (0..start.node_count()).map(|node| label(node).unwrap_or(UNASSIGNED));
        Ok(refine::spread(self.edges(), &Partition::new(labels.collect()))?)
    }

    pub(super) fn refined(
        &mut self,
        refinement: Refinement,
        origin: Origin,
        start: &Partition,
    ) -> Result<Candidate, Error> {
        let refined = self.timed("refine", |&Self { observed, known, .. }| {
            let moves = BlockMoves::default().known(known).pattern(origin.1);
            match refinement {
                Refinement::Auto | Refinement::Moves => moves.refine_observed(observed, start),
                Refinement::None => moves.rounds(0).refine_observed(observed, start),
                Refinement::BeliefPropagation => {
                    let beliefs = BeliefPropagation::default().known(known).pattern(origin.1);
                    beliefs.refine_observed(observed, start)
                }
                Refinement::Majority => {
                    let voted = majority_rule(observed.given(), start, known, MAJORITY_ROUNDS)?;
                    let mut refined =
                        moves.rounds(0).refine_observed(observed, &voted.partition)?;
                    refined.converged = voted.stop == Stop::FixedPoint;
                    Ok(refined)
                }
            }
        })?;
        Ok(self.logged(refined, origin, refinement))
    }

    pub(super) fn logged(
        &mut self,
        refined: Refined,
        origin: Origin,
        refinement: Refinement,
    ) -> Candidate {
        let (method, pattern) = origin;
        let found = Candidate {
            refined,
            method,
            pattern,
            refinement,
            resolution: None,
            is_pruned: false,
            proof: None,
            is_proved: false,
        };
        tracing::debug!("{:?}", found.attempt());
        self.log.attempts.push(found.attempt());
        let tilt = Some(found.refined.fit.tilt()).filter(|_| found.is_convincing());
        self.weights_tell =
            self.weights_tell.max(tilt.filter(|tilt| tilt.slope > 0.0).map(|_| true));
        self.layers_tell = tilt.filter(|tilt| tilt.by_layer).or(self.layers_tell);
        found
    }
}
