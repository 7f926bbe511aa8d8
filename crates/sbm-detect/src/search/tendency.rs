//! The test for marks that only tell nodes apart: bills that all vote for, raters who like everything,
//! and the hubs of one layer. Such nodes share their marks with everyone, and make no community.

use sbm_model::partition_cost;

use super::Search;
use super::candidate::Candidate;
use crate::Error;
use crate::policy::{KEPT, NEGLIGIBLE, TOO_SMALL};

/// Half steps towards each node's mean residual. Whole ones would swing in a bipartite graph.
const STEPS: usize = 5;

impl Search<'_> {
    /// Whether the marks inside `found` stand out only by what their two ends have anyway.
    pub(super) fn rests_on_tendencies(&self, found: &Candidate) -> Result<bool, Error> {
        let (edges, fit, groups) = (self.edges(), &found.refined.fit, &found.refined.partition);
        let (tilt, coverage) = (fit.tilt(), fit.blocks().pooled().coverage);
        if tilt.evidence <= 0.0 || edges.edge_count() <= TOO_SMALL {
            return Ok(false);
        }
        let scores = self.observed.law().standardised(&tilt.odds);
        let (mut own, mut saved) = (vec![0.0_f32; edges.node_count()], Vec::new());
        // Each half step takes more out, until the tendencies are gone.
        while saved.len() <= STEPS
            && saved.last_chunk().is_none_or(|[before, last]| *last < KEPT * before)
        {
            let sums = edges.per_node(|rows, node| {
                rows.arcs(node).zip(rows.neighbors(node)).fold(
                    (0.0, 0.0),
                    |(all, inside), (arc, &other)| {
                        let residual =
                            scores[rows.mark(arc)] as f32 - own[node] - own[other as usize];
                        let share = residual / rows.arcs(node).len() as f32;
                        (
                            all + share,
                            inside + f32::from(groups[other as usize] == groups[node]) * residual,
                        )
                    },
                )
            })?;
            own.iter_mut().zip(&sums).for_each(|(own, sums)| *own += sums.0 / 2.0);
            // The nats of a shift in normal scores.
            let inside = sums.iter().map(|sums| f64::from(sums.1)).sum::<f64>() / 2.0;
            saved.push(
                inside * inside / (2.0 * edges.edge_count() as f64 * coverage * (1.0 - coverage)),
            );
        }
        Ok(saved[saved.len() - 1]
            < (NEGLIGIBLE * saved[0]).min(partition_cost(&fit.blocks().sizes)))
    }
}
