//! Which level of structure is the answer, when no number of communities is asked for.

use sbm_core::{Graph, Partition, Scores};
use sbm_model::{Pattern, Pooled};

use super::Search;
use super::candidate::Candidate;
use super::moves::modularity;
use crate::policy::{
    COARSE_RESOLUTION, KEPT, LEAST_BUNCHING, NESTED, REPRODUCED, SPARE_WORK, TOO_SMALL,
};
use crate::{Error, Method, Note};

impl Search<'_> {
    /// The answer, and the finer level if that is not it, given the `fine` level with the most evidence.
    pub(super) fn choose_level(
        &mut self,
        fine: Candidate,
    ) -> Result<(Candidate, Option<Partition>), Error> {
        let may_change = matches!(self.options.method, Method::Auto | Method::Multilevel)
            && self.pattern() == Pattern::Communities;
        if may_change && let Some(found) = self.beyond_evidence(&fine)? {
            return Ok((found, None));
        }
        let bunching = |search: &Self| refine::bunching(search.observed, &fine.refined.partition);
        let has_parts = may_change
            && self.shown > 1
            && fine.communities() > 1
            && fine.pattern == Pattern::Communities;
        // Where the graph is locally a tree, the spectrum has counted true blocks.
        if !(has_parts && (self.loopy || fine.method == Method::Multilevel)) {
            return Ok((fine, None));
        }
        let bunching = self.timed("levels", bunching)?;
        let bunched = bunching > LEAST_BUNCHING;
        if !(self.examine_weights()? || bunched) {
            return Ok((fine, None));
        }
        let (modular, resolution) = self.modular_level(&fine, COARSE_RESOLUTION)?;
        let coarse =
            self.timed("levels", |search| search.multilevel().prune(search.observed, &modular))?;
        let homes = fine.refined.partition.homes(&coarse);
        let nested = homes.iter().map(|home| f64::from(home.1)).sum::<f64>()
            / coarse.assigned().count() as f64;
        let families = fine.refined.partition.following(&coarse);
        let is_open = (2..fine.communities()).contains(&coarse.occupied());
        // Groups that each border on only a few others are like tiles, and must be found more exactly.
        let needed = REPRODUCED.max(1.0 - bunching.max(1.0).recip());
        let again =
            |search: &Self| search.is_reproduced(&fine.refined.partition, &families, needed);
        if is_open && (bunched && nested < NESTED || !self.timed("levels", again)?) {
            return Ok((
                Candidate { is_pruned: true, ..self.modular(&coarse, resolution)? },
                Some(fine.refined.partition),
            ));
        }
        Ok((fine, None))
    }

    /// Where cycles are too few for the evidence to judge, modularity may show communities that
    /// `fine` lacks. They count if rewiring within its groups gives less, or nothing could be told.
    fn beyond_evidence(&mut self, fine: &Candidate) -> Result<Option<Candidate>, Error> {
        let (edges, found_nothing) = (self.edges().edge_count(), self.shown < 2 && !fine.is_proved);
        let is_open = match found_nothing {
            true => edges <= TOO_SMALL || self.beats_rewiring(None)?,
            false => edges < 2 * self.observed.null().nodes() && self.has_few_cycles(),
        };
        if !is_open {
            return Ok(None);
        }
        let (modular, resolution) = self.modular_level(fine, 1.0)?;
        let [old, new] =
            [&fine.refined.partition, &modular].map(|found| modularity(self.edges(), found, 1.0));
        let beats = old? < KEPT * new?
            && (!found_nothing || edges > TOO_SMALL || self.beats_rewiring(None)?)
            && self.beats_rewiring(Some(&fine.refined.partition))?;
        self.log.notes.extend(beats.then_some(Note::BeatsRewiring));
        if !(beats || found_nothing && edges <= TOO_SMALL) {
            return Ok(None);
        }
        let (coarse, lower) = self.modular_level(fine, COARSE_RESOLUTION)?;
        let both = [self.modular(&modular, resolution)?, self.modular(&coarse, lower)?];
        Ok(both.into_iter().max_by(|a, b| a.bound().total_cmp(&b.bound())))
    }

    /// Whether a second search agrees with `fine` as well as `needed`. Groups are easier to find in a
    /// part of the graph, so all but a clear success is tried again on a larger part.
    fn is_reproduced(
        &self,
        fine: &Partition,
        families: &Partition,
        needed: f64,
    ) -> Result<bool, Error> {
        let first = self.agreement(fine, families, SPARE_WORK)?;
        let is_narrow = (needed..needed + KEPT * (1.0 - needed)).contains(&first)
            && 2 * self.edges().edge_count() > SPARE_WORK;
        Ok(needed
            <= if is_narrow { self.agreement(fine, families, 4 * SPARE_WORK)? } else { first })
    }

    /// How nearly a search with another seed finds the groups of `fine` again, among the first of their
    /// `families` whose edges' ends fit in `room`. Groups too large for that are no patches.
    fn agreement(&self, fine: &Partition, families: &Partition, room: usize) -> Result<f64, Error> {
        let mut groups = fine.members();
        groups.sort_by_key(|members| members.first().map(|&node| families[node as usize]));
        let (graph, first) = self.part(fine, groups, room)?;
        let again = self.multilevel().seed(!self.options.seed).partition(&graph)?;
        // Where moves find no hold, they say nothing about patches.
        let scores = Scores::new(&first, &again).ok().filter(|_| again.occupied() > 1);
        let agreement = scores.map_or(1.0, |scores| scores.ari);
        tracing::debug!("a second search agrees to {agreement:.3}");
        Ok(agreement)
    }

    /// The graph among the first `groups` whose edges' ends fit in `room`, and `partition` on it.
    pub(super) fn part(
        &self,
        partition: &Partition,
        mut groups: Vec<Vec<u32>>,
        mut room: usize,
    ) -> Result<(Graph, Partition), Error> {
        let ends = |members: &Vec<u32>| {
            members.iter().map(|&node| self.edges().degree(node as usize)).sum::<usize>()
        };
        groups.retain(|members| room.checked_sub(ends(members)).map(|left| room = left).is_some());
        let mut is_kept = vec![false; partition.node_count()];
        groups.iter().flatten().for_each(|&node| is_kept[node as usize] = true);
        let labels = partition.assigned().filter(|node| is_kept[node.0]).map(|node| node.1);
        Ok((self.observed.given().load(|node| is_kept[node])?, Partition::new(labels.collect())))
    }

    /// The greatest modularity, from a consensus or else from `fine`, and its resolution. That is
    /// `resolution` unless it loses too much of the usual modularity, with the weights as given.
    fn modular_level(
        &mut self,
        fine: &Candidate,
        resolution: f64,
    ) -> Result<(Partition, f64), Error> {
        self.timed("levels", |search| {
            let runs = (32 * SPARE_WORK / search.edges().edge_count()).max(2).ilog2() as usize;
            let at = |resolution| search.multilevel().resolution(resolution).cycles(runs.min(2));
            search.with_weights(|edges| {
                let agreed =
                    (runs > 1).then(|| at(resolution).consensus(edges, runs)).transpose()?;
                let found = at(resolution)
                    .refine(edges, agreed.as_ref().unwrap_or(&fine.refined.partition))?;
                let given = search.observed.given();
                let pooled = Pooled::of(given, &found)?;
                let enough = pooled.modularity(1.0) / KEPT;
                // The best modularity at a lower resolution caps that at 1, and `found` is near it.
                let usual =
                    (pooled.modularity(resolution) > enough).then(|| at(1.0).refine(edges, &found));
                Ok(match usual.transpose()? {
                    Some(usual) if modularity(given, &usual, 1.0)? > enough => (usual, 1.0),
                    _ => (found, resolution),
                })
            })
        })
    }
}
