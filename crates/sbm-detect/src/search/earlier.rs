//! What an earlier result proposes.

use sbm_core::{Partition, UNASSIGNED};
use sbm_model::Pattern;

use super::Search;
use super::candidate::Candidate;
use super::moves::modularity;
use crate::policy::START_TOLERANCE;
use crate::{Error, Method, Note};

impl Search<'_> {
    /// `start`, spread to the nodes that it lacks and refined.
    pub(super) fn by_spreading(&mut self, start: &Partition) -> Result<Candidate, Error> {
        let start = self.completed(start, &self.edges().components()?)?;
        let start = match self
            .groups
            .filter(|&groups| self.known.is_none() && groups != start.occupied())
        {
            Some(groups) => {
                self.multilevel().with_count(self.edges(), &start, groups)?.swap_remove(0)
            }
            None => start,
        };
        self.polish((Method::Spread, self.pattern()), &start)
    }

    /// Refines `start` by the criterion that chose `fresh`, and keeps it if it is about as good.
    pub(super) fn prefer_earlier(
        &mut self,
        start: &Partition,
        fresh: Candidate,
        is_usable: bool,
    ) -> Result<Candidate, Error> {
        let start = self.completed(start, &fresh.refined.partition)?;
        if !is_usable || self.groups.is_some_and(|groups| groups != start.occupied()) {
            self.log.notes.push(Note::StartReplaced);
            return Ok(fresh);
        }
        let (earlier, (old, new)) = match fresh.resolution {
            Some(resolution) => {
                let (moved, scores) = self.timed("multilevel", |search| {
                    search.with_weights(|edges| {
                        let multilevel = search.multilevel().resolution(resolution).cycles(1);
                        let score = |found: &Partition| modularity(edges, found, resolution);
                        let new = score(&fresh.refined.partition)?;
                        // Groups of nodes move only if moving single ones is not enough.
                        let is_free = search.groups.is_none();
                        let mut moved =
                            if is_free { multilevel.adjust(edges, &start)? } else { start.clone() };
                        if is_free && falls_short(score(&moved)?, new) {
                            moved = multilevel.refine(edges, &moved)?;
                            if fresh.is_pruned {
                                moved = multilevel.prune(search.observed, &moved)?;
                            }
                        }
                        let scores = (score(&moved)?, new);
                        Ok((moved, scores))
                    })
                })?;
                (self.modular(&moved, resolution)?, scores)
            }
            None => {
                let earlier = self.polish((Method::Spread, fresh.pattern), &start)?;
                let scores = earlier.refined.evidence().beside(&fresh.refined.evidence());
                (earlier, scores)
            }
        };
        if falls_short(old, new) {
            self.log.notes.push(Note::StartReplaced);
            return Ok(fresh);
        }
        self.log.notes.push(Note::StartKept);
        let (kept, new) = (&earlier.refined.partition, &fresh.refined.partition);
        if together(&start, new) >= together(&start, kept) {
            return Ok(fresh);
        } else if self.groups.is_some() || fresh.pattern == Pattern::Roles {
            return Ok(earlier);
        }
        let implied = fresh.refined.fit.blocks().pooled().resolution();
        match (self.with_events(kept, new, fresh.resolution.unwrap_or(implied))?, fresh.resolution)
        {
            (None, _) => Ok(earlier),
            (Some(changed), Some(resolution)) => self.modular(&changed, resolution),
            (Some(changed), None) => self.polish((Method::Spread, fresh.pattern), &changed),
        }
    }

    /// New nodes form communities or follow their neighbours, and those in wholly new components follow `fresh`.
    pub(super) fn completed(
        &self,
        start: &Partition,
        fresh: &Partition,
    ) -> Result<Partition, Error> {
        let (born, first) = (self.newborn(start)?, start.community_count() as u32);
        let label = |node| born.get(node).map_or(start[node], |born| first + born);
        let start = &Partition::new((0..start.node_count()).map(label).collect());
        let spread = refine::spread(self.edges(), &self.without_isolated(start))?;
        let first_new = spread.community_count() as u32;
        let label = |node| spread.get(node).or(fresh.get(node).map(|label| first_new + label));
        let labels = (0..start.node_count()).map(|node| label(node).unwrap_or(UNASSIGNED));
        Ok(self.without_isolated(&Partition::new(labels.collect())))
    }
}

/// Whether an earlier result's score is clearly below a fresh one's.
pub(super) fn falls_short(old: f64, new: f64) -> bool {
    old < new - START_TOLERANCE * new.abs()
}

/// The share of the nodes of `old` that stay with most of their community in `new`, or the reverse if
/// that is less.
pub(super) fn together(old: &Partition, new: &Partition) -> f64 {
    let kept = |one: &Partition, other| one.homes(other).iter().map(|home| f64::from(home.1)).sum();
    f64::min(kept(old, new), kept(new, old)) / old.assigned().count() as f64
}
