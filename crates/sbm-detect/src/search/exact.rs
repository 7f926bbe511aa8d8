//! What the methods for exact recovery propose, each with a proof.

use sbm_convex::Fit;
use sbm_core::{Graph, Partition};
use sbm_model::Pattern;
use spectral_bh::BetheHessian;
use spectral_bh::regular::{Degrees, Outcome, common_degree, verify};

use super::Search;
use super::candidate::Candidate;
use crate::policy::{CONVEX_DISPERSION, CONVINCING, QUICK_REGULAR};
use crate::{Caveat, Error, Method, Note, OptionsError, Proof, Refinement};

impl<'a> Search<'a> {
    pub(super) fn by_convex(&mut self) -> Result<Candidate, Error> {
        let graph = self.plain_graph()?;
        let solution =
            self.timed("convex", |search| search.options.convex_solver().solve(graph))?;
        let fit = Fit::new(graph, &solution.partition)?;
        // A cluster of one node is no community, unless the count needs it.
        let partition = self.groups.map_or(fit.clusters(), |_| &solution.partition);
        let mut found =
            self.refined(Refinement::None, (Method::Convex, Pattern::Communities), partition)?;
        (found.refined.confidence, found.refined.converged) =
            (fit.confidence(), solution.converged);
        // Where its model is wrong, its own evidence may only reflect uneven degrees.
        let fits = fit.dispersion() <= CONVEX_DISPERSION;
        found.is_proved = fits && fit.evidence() > CONVINCING;
        let evident = found.is_proved || found.is_convincing();
        let caveat = match partition.community_count() {
            0 => Some(Caveat::NoClusters),
            _ if evident && fits => None,
            _ => (evident || self.shows_modes()?).then_some(Caveat::NotForConvex),
        };
        self.log.notes.extend(caveat.map(Note::Exact));
        Ok(Candidate { proof: Some(Proof::Convex(solution)), ..found })
    }

    pub(super) fn by_regular(&mut self) -> Result<Candidate, Error> {
        let (graph, search) = (self.plain_graph()?, self.options.regular_search());
        let mut outcome =
            self.timed("regular", |_| search.clone().limit_at_most(QUICK_REGULAR).run(graph))?;
        let visible = !matches!(outcome, Outcome::Found(..)) && self.shows_modes()?;
        if outcome == Outcome::TooLarge && !visible {
            outcome = self.timed("regular", |_| search.run(graph))?;
        }
        let caveat = match outcome {
            Outcome::Found(sides, degrees) => return self.certified(graph, &sides, degrees),
            Outcome::Absent => Caveat::NoSides,
            Outcome::TooLarge if !visible => Caveat::OutOfReach,
            Outcome::Undecided | Outcome::TooLarge => Caveat::Undecided,
        };
        let groups = 1 + usize::from(visible);
        let start = BetheHessian::new(graph).seed(self.options.seed).partition(groups)?;
        let mut found =
            self.refined(Refinement::Majority, (Method::Regular, Pattern::Communities), &start)?;
        if let Ok(degrees) = verify(graph, &found.refined.partition) {
            return self.certified(graph, &found.refined.partition, degrees);
        }
        found.refined.converged &= visible || caveat == Caveat::NoSides;
        self.log.notes.push(Note::Exact(caveat));
        Ok(Candidate { proof: Some(Proof::Regular(None)), ..found })
    }

    /// The sides of a regular graph can hide from every other method. They are the answer unless
    /// `found` has structure of another kind, or they are merely those of a bipartite graph.
    pub(super) fn or_regular_sides(&mut self, found: Candidate) -> Result<Candidate, Error> {
        let is_open =
            self.groups.unwrap_or(2) == 2 && found.communities() <= 2 && self.known.is_none();
        let is_regular =
            |graph: &&Graph| common_degree(graph).is_ok_and(|d| has_few_partitions(graph, d));
        let graph = self
            .plain_graph()
            .ok()
            .filter(|_| is_open && self.options.refinement == Refinement::Auto);
        let Some(graph) = graph.filter(is_regular) else { return Ok(found) };
        let outcome = match verify(graph, &found.refined.partition) {
            Ok(degrees) => Outcome::Found(found.refined.partition.clone(), degrees),
            Err(_) if found.is_convincing() && self.loopy => Outcome::Absent,
            Err(_) => self.timed("regular", |search| {
                search.options.regular_search().limit(QUICK_REGULAR).run(graph)
            })?,
        };
        let unsought = outcome == Outcome::TooLarge && self.shown < 2;
        self.log.notes.extend(unsought.then_some(Note::Exact(Caveat::NotSought)));
        match outcome {
            Outcome::Found(sides, degrees) if degrees.d1 > 0 => {
                self.certified(graph, &sides, degrees)
            }
            _ => Ok(found),
        }
    }

    fn certified(
        &mut self,
        graph: &Graph,
        sides: &Partition,
        degrees: Degrees,
    ) -> Result<Candidate, Error> {
        let pattern = if degrees.d1 > degrees.d2 { Pattern::Communities } else { Pattern::Roles };
        let mut found = self.refined(Refinement::None, (Method::Regular, pattern), sides)?;
        found.is_proved = degrees.d2 == 0 && graph.components().community_count() == 2
            || has_few_partitions(graph, degrees.d1 + degrees.d2);
        found.refined.confidence.fill(if found.is_proved { 1.0 } else { 0.5 });
        self.log.notes.extend((!found.is_proved).then_some(Note::Exact(Caveat::ManySides)));
        Ok(Candidate { proof: Some(Proof::Regular(Some(degrees))), ..found })
    }

    fn plain_graph(&self) -> Result<&'a Graph, Error> {
        let method = self.options.method;
        let graph = self.observed.given().in_memory().ok_or(OptionsError::NeedsMemory(method))?;
        graph.weights().map_or(Ok(graph), |_| Err(Error::Weighted(method)))
    }
}

/// Cycles, matchings and their complements can be split evenly in many ways.
fn has_few_partitions(graph: &Graph, degree: usize) -> bool {
    degree.min(graph.node_count() - 1 - degree) > 2
}
