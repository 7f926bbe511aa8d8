//! Straightens the borders between clusters by letting labels diffuse along the graph.

use rayon::prelude::*;
use sbm_core::{Partition, Tallies, Tally, UNASSIGNED};

use super::affinity::Affinity;

/// More rounds let hubs take over in many dimensions.
const ROUNDS: usize = 2;
/// A smaller change in a point's share does not make its neighbours vote again.
const SETTLED: f32 = 0.005;
const POINTS_PER_TASK: usize = 4096;

/// A point's two likeliest clusters, and the share of the first.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Lean {
    labels: [u32; 2],
    share: f32,
}

impl Lean {
    fn sure(label: u32) -> Self {
        Self { labels: [label; 2], share: 1.0 }
    }
}

/// The `fine` clusters, made to lie within their `parents`, whose borders have moved. A point that has
/// changed parents goes with its nearest neighbour there, or else with the parent's largest part.
pub(super) fn within(affinity: &Affinity, fine: &Partition, parents: &Partition) -> Partition {
    let (homes, largest) = (fine.homes(parents), parents.homes(fine));
    let label = |point: usize| {
        let near = std::iter::once(point)
            .chain(affinity.targets(point).iter().map(|&target| target as usize));
        let is_inside = |&label: &u32| homes[label as usize].0 == parents[point];
        near.filter_map(|point| fine.get(point))
            .find(is_inside)
            .or(parents.get(point).map(|parent| largest[parent as usize].0))
    };
    let labels = (0..fine.node_count()).map(|point| label(point).unwrap_or(UNASSIGNED));
    parents.cut_by(&Partition::new(labels.collect()))
}

/// The share of the weight of each point's arcs that stays in its cluster. The point itself counts as one more.
pub(super) fn shares(affinity: &Affinity, labels: &[u32]) -> Vec<f32> {
    let share = |point: usize| {
        let (weights, own) = (affinity.weights(point), labels[point]);
        let add = |[inside, all]: [f32; 2], (&target, &weight): (&u32, &f32)| {
            let label = labels[target as usize];
            [
                inside + f32::from(label == own) * weight,
                all + f32::from(label != UNASSIGNED) * weight,
            ]
        };
        let [inside, all] =
            affinity.targets(point).iter().zip(weights).fold([weights[0].max(1e-30); 2], add);
        inside / all
    };
    (0..labels.len()).into_par_iter().with_min_len(POINTS_PER_TASK).map(share).collect()
}

/// Points with one of `classes` stay as they are, and no cluster is emptied.
pub(super) fn smooth(affinity: &Affinity, start: &Partition, classes: &[u32]) -> Partition {
    let labels = start.labels();
    let mut leans: Vec<Lean> = labels.iter().map(|&label| Lean::sure(label)).collect();
    let mut unsettled = vec![false; leans.len()];
    let (mut sizes, tallies) = (start.sizes(), Tallies::new(start.community_count()));
    for round in 0..ROUNDS {
        let moves = |&point: &usize| {
            let free = labels[point] != UNASSIGNED
                && classes.get(point).is_none_or(|&class| class == UNASSIGNED);
            let targets = affinity.targets(point).iter().map(|&target| target as usize);
            free && if round == 0 {
                targets.fold(false, |any, target| any | (labels[target] != labels[point]))
            } else {
                targets.fold(unsettled[point], |any, target| any | unsettled[target])
            }
        };
        let points = (0..leans.len()).into_par_iter().with_min_len(POINTS_PER_TASK).filter(moves);
        let changes: Vec<_> = points
            .map(|point| (point, tallies.with(|votes| vote(affinity, &leans, point, votes))))
            .collect();
        if changes.is_empty() {
            break;
        }
        for (point, lean) in changes {
            let (old, new) = (leans[point].labels[0] as usize, lean.labels[0] as usize);
            if old == new || sizes[old] > 1 {
                sizes[old] -= 1;
                sizes[new] += 1;
                unsettled[point] = old != new || (lean.share - leans[point].share).abs() > SETTLED;
                leans[point] = lean;
            }
        }
    }
    Partition::new(leans.iter().map(|lean| lean.labels[0]).collect())
}

fn vote(affinity: &Affinity, leans: &[Lean], point: usize, votes: &mut Tally<f32>) -> Lean {
    let weights = affinity.weights(point);
    // A point's own vote damps the swaps that simultaneous updates cause.
    let voters = affinity.targets(point).iter().copied().zip(weights);
    let cast = voters.chain([(point as u32, &weights[0])]).flat_map(|(voter, weight)| {
        let Lean { labels, share } = leans[voter as usize];
        [(labels[0], weight * share), (labels[1], weight * (1.0 - share))]
    });
    votes.add_all(2 * weights.len() + 2, cast);
    let (mut best, mut total) = ([(leans[point].labels[0], 0.0); 2], 0.0);
    for vote in votes.drain() {
        total += vote.1;
        if vote.1 > best[1].1 {
            best = if vote.1 > best[0].1 { [vote, best[0]] } else { [best[0], vote] };
        }
    }
    if total > 0.0 {
        Lean { labels: best.map(|vote| vote.0), share: best[0].1 / total }
    } else {
        leans[point]
    }
}
