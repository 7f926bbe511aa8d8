//! From groups of nodes to the nodes of the next level.

use std::ops::Range;

use rayon::prelude::*;
use sbm_core::memory::{prefetch, reserved};
use sbm_core::{Error, Rows, Tallies, Tally, UNASSIGNED};
use sbm_model::Community;

use crate::level::{Built, Level, Link};

/// Rows are gathered in waves of this many tasks, so that they are never all held twice.
const TASKS_PER_WAVE: usize = 64;
const WORK_PER_TASK: usize = 1 << 15;
/// Above a streamed graph, a group keeps only its heaviest links: this many for each member, or its
/// share of a fixed number.
const STREAMED_LINKS: (usize, usize) = (4, 1 << 20);

impl Level<'_> {
    /// The graph of the groups `0..groups`. Every node must be in one.
    pub fn aggregate(&self, labels: &[u32], groups: usize) -> Result<Level<'static>, Error> {
        let mut totals = vec![Community::default(); groups];
        for (node, &label) in labels.iter().enumerate() {
            totals[label as usize] =
                totals[label as usize].with(1.0, self.totals(node), (0.0, 0.0));
        }
        let mut upper =
            self.above(Built { offsets: vec![0; groups + 1], ..Built::default() }, totals);
        let tallies = Tallies::new(groups);
        self.edges().scan(&mut |rows| upper.absorb(self, &rows, labels, &tallies))?;
        Ok(upper)
    }

    /// The edges that may be kept for so many `nodes`, where so many `sharers` keep some at once.
    pub fn room_for(&self, nodes: usize, sharers: usize) -> usize {
        let streamed = (STREAMED_LINKS.0 * nodes).max(STREAMED_LINKS.1 / sharers);
        if self.streamed { streamed } else { u32::MAX as usize }
    }

    /// Adds the arcs of `rows`, which are some of those of the level below.
    fn absorb(&mut self, lower: &Level, rows: &Rows, labels: &[u32], tallies: &Tallies<Link>) {
        let (starts, members, work) = sorted_by_label(rows, labels, self.len());
        let most_arcs = (self.merged.targets.len() + rows.targets.len()).min(self.len().pow(2));
        // Memory that is reserved but never written costs nothing.
        let (targets, weights) = (reserved(most_arcs), reserved(most_arcs));
        let mut all = Built { offsets: vec![0], targets, weights, ..Built::default() };
        let rows_of = |upper: &Self, groups: &Range<usize>| {
            let (mut part, mut inside) = (Built::default(), Vec::new());
            tallies.with(|tally| {
                for group in groups.clone() {
                    upper.tally(&upper.merged.rows(), group, |other| other as u32, tally);
                    for position in starts[group] as usize..starts[group + 1] as usize {
                        let ahead =
                            |by: usize| members[(position + by).min(members.len() - 1)] as usize;
                        prefetch(rows.offsets, ahead(8) - rows.first);
                        prefetch(rows.targets, rows.arcs(ahead(4)).start);
                        lower.tally(rows, ahead(0), |other| labels[other], tally);
                    }
                    inside.push(tally.get(group as u32));
                    upper.push_row(group, tally, &mut part);
                }
            });
            (part, inside)
        };
        for wave in sbm_core::chunks(&work, WORK_PER_TASK).chunks(TASKS_PER_WAVE) {
            let parts: Vec<_> = wave.par_iter().map(|groups| rows_of(self, groups)).collect();
            for (groups, (part, inside)) in wave.iter().zip(parts) {
                for (totals, arcs) in self.members[groups.clone()].iter_mut().zip(inside) {
                    totals.edges += arcs.edges / 2.0;
                    totals.score += arcs.score / 2.0;
                }
                all.offsets.extend(part.offsets.iter().map(|end| end + all.targets.len() as u32));
                all.targets.extend(part.targets);
                all.weights.extend(part.weights);
                all.scores.extend(part.scores);
            }
        }
        self.merged = all;
    }

    fn push_row(&self, group: usize, tally: &mut Tally<Link>, part: &mut Built) {
        let links = tally.drain().filter(|&(other, _)| other as usize != group);
        let mut push = |(other, link): (u32, Link)| {
            part.targets.push(other);
            part.weights.push(link.edges as f32);
            part.scores.extend(self.scored.then_some(link.score as f32));
        };
        let room = self.room_for(self.sizes[group] as usize, self.len());
        if self.streamed {
            let mut links: Vec<_> = links.collect();
            if links.len() > room {
                links.sort_by(|a, b| b.1.edges.abs().total_cmp(&a.1.edges.abs()));
            }
            links.into_iter().take(room).for_each(&mut push);
        } else {
            links.for_each(push);
        }
        part.offsets.push(part.targets.len() as u32);
    }
}

/// Where each label's nodes start, the nodes of `rows` by label, and where each label's arcs start.
fn sorted_by_label(rows: &Rows, labels: &[u32], groups: usize) -> (Vec<u32>, Vec<u32>, Vec<u32>) {
    let (mut starts, mut work) = (vec![0; groups + 2], vec![0; groups + 1]);
    for node in rows.nodes() {
        starts[labels[node] as usize + 2] += 1;
        work[labels[node] as usize + 1] += rows.arcs(node).len() as u32;
    }
    for group in 0..groups {
        starts[group + 2] += starts[group + 1];
        work[group + 1] += work[group];
    }
    let mut members = vec![0; rows.nodes().len()];
    for node in rows.nodes() {
        let next = &mut starts[labels[node] as usize + 1];
        members[*next as usize] = node as u32;
        *next += 1;
    }
    (starts, members, work)
}

/// Renumbers labels, all below `labels.len()`, from 0 in order of appearance. Returns their count.
pub(crate) fn compact(labels: &mut [u32]) -> usize {
    let mut numbers = vec![UNASSIGNED; labels.len()];
    let mut count = 0;
    for label in labels {
        let number = &mut numbers[*label as usize];
        if *number == UNASSIGNED {
            (*number, count) = (count, count + 1);
        }
        *label = *number;
    }
    count as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_between_groups_are_counted_past_single_precision() {
        // A path whose first edge stands for 2²⁴ edges, and whose nodes alternate between two groups.
        let arcs = |node: u32| [node.checked_sub(1), (node < 8).then_some(node + 1)];
        let targets: Vec<u32> = (0..9).flat_map(arcs).flatten().collect();
        let weights = (0..16).map(|arc| if arc < 2 { 16_777_216.0 } else { 1.0 }).collect();
        let offsets = (0..=9_u32).map(|node| (2 * node).saturating_sub(1).min(16)).collect();
        let path = Built { offsets, targets, weights, ..Built::default() };
        let labels = [0, 1, 0, 1, 0, 1, 0, 1, 1];
        let upper = Level::new(&path).unwrap().aggregate(&labels, 2).unwrap();
        assert_eq!(upper.links(0).collect::<Vec<_>>(), [(1, 16_777_222.0)]);
    }
}
