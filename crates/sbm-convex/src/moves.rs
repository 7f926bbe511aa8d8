//! Local search for any objective that is a sum over clusters: move nodes, merge clusters, repeat.
//!
//! A certificate needs a partition that no single move improves, so moves are made one at a time and
//! priced exactly. The parallel mover of `refine` stops short of that.

use rand::seq::SliceRandom;
use sbm_core::random::Stream;
use sbm_core::{Graph, Partition, Tally};

use crate::tally::Cluster;

/// Gains below this are rounding noise.
pub(crate) const NOISE: f64 = 1e-7;

/// Sets of nodes that move as one, and the edge counts between them.
trait Units {
    fn len(&self) -> usize;
    fn unit(&self, unit: usize) -> Cluster;
    fn links(&self, unit: usize) -> impl ExactSizeIterator<Item = (u32, u32)>;
}

impl Units for Graph {
    fn len(&self) -> usize {
        self.node_count()
    }

    fn unit(&self, _: usize) -> Cluster {
        Cluster { nodes: 1, edges: 0 }
    }

    fn links(&self, node: usize) -> impl ExactSizeIterator<Item = (u32, u32)> {
        self.neighbors(node).iter().map(|&other| (other, 1))
    }
}

type Merged = Vec<(Cluster, Vec<(u32, u32)>)>;

impl Units for Merged {
    fn len(&self) -> usize {
        self.as_slice().len()
    }

    fn unit(&self, unit: usize) -> Cluster {
        self[unit].0
    }

    fn links(&self, unit: usize) -> impl ExactSizeIterator<Item = (u32, u32)> {
        self[unit].1.iter().copied()
    }
}

/// A partition, reached from `start`, that no move of a node and no merger improves.
/// `value` must be 0 for an empty cluster.
pub(crate) fn improve(
    graph: &Graph,
    start: &Partition,
    value: &impl Fn(Cluster) -> f64,
    rng: &mut Stream,
) -> Partition {
    let mut partition = start.clone();
    loop {
        partition = sweep(graph, &partition, value, false, rng);
        let merged = merge(graph, &partition);
        let groups = sweep(&merged, &singletons(merged.len()), value, false, rng);
        if groups.community_count() == merged.len() {
            return partition;
        }
        partition = partition.relabelled(groups.labels());
    }
}

/// As [`improve`], by moves that neither start nor end a cluster.
pub(crate) fn improve_keeping_count(
    graph: &Graph,
    start: &Partition,
    value: &impl Fn(Cluster) -> f64,
    rng: &mut Stream,
) -> Partition {
    sweep(graph, start, value, true, rng)
}

pub(crate) fn singletons(nodes: usize) -> Partition {
    Partition::new((0..nodes as u32).collect())
}

fn sweep(
    units: &impl Units,
    start: &Partition,
    value: &impl Fn(Cluster) -> f64,
    keep_count: bool,
    rng: &mut Stream,
) -> Partition {
    let mut labels = start.labels().to_vec();
    let mut clusters: Vec<Cluster> = merge(units, start).into_iter().map(|unit| unit.0).collect();
    let mut free: Vec<u32> = (clusters.len() as u32..=units.len() as u32).collect();
    clusters.resize(units.len() + 1, Cluster::default());
    let mut values: Vec<f64> = clusters.iter().map(|&cluster| value(cluster)).collect();
    let mut order: Vec<u32> = (0..units.len() as u32).collect();
    order.shuffle(rng);
    let mut tally = Tally::new(clusters.len());
    let mut quiet = 0;
    for &index in order.iter().cycle() {
        if quiet == order.len() {
            break;
        }
        quiet += 1;
        let (unit, own) = (units.unit(index as usize), labels[index as usize]);
        count(&mut tally, units, &[index], &labels);
        let rest = clusters[own as usize].without(unit, tally.get(own));
        if keep_count && rest.nodes == 0 {
            continue;
        }
        let mut best = (values[own as usize] - value(rest) + NOISE, own);
        let fresh = free.last().filter(|_| !keep_count);
        let met = tally.iter().map(|(label, _)| label);
        for label in fresh.copied().into_iter().chain(met).filter(|&label| label != own) {
            let joined = clusters[label as usize].with(unit, tally.get(label));
            let gain = value(joined) - values[label as usize];
            if gain > best.0 {
                best = (gain, label);
            }
        }
        if best.1 != own {
            free.pop_if(|label| *label == best.1);
            free.extend((rest.nodes == 0).then_some(own));
            let joined = clusters[best.1 as usize].with(unit, tally.get(best.1));
            for (label, cluster) in [(own, rest), (best.1, joined)] {
                (clusters[label as usize], values[label as usize]) = (cluster, value(cluster));
            }
            (labels[index as usize], quiet) = (best.1, 0);
        }
    }
    Partition::new(labels).canonical()
}

fn merge(units: &impl Units, partition: &Partition) -> Merged {
    let mut tally = Tally::new(partition.community_count());
    let merged = |(label, members): (u32, Vec<u32>)| {
        count(&mut tally, units, &members, partition.labels());
        let inner = Cluster { nodes: 0, edges: tally.get(label) / 2 };
        let cluster =
            members.iter().fold(inner, |sum, &unit| sum.with(units.unit(unit as usize), 0));
        (cluster, tally.iter().filter(|&(other, _)| other != label).collect())
    };
    (0..).zip(partition.members()).map(merged).collect()
}

/// Fills `tally` with the links of `members`, by label.
fn count(tally: &mut Tally<u32>, units: &impl Units, members: &[u32], labels: &[u32]) {
    tally.clear();
    for &member in members {
        let links = units.links(member as usize);
        tally.add_all(links.len(), links.map(|(other, edges)| (labels[other as usize], edges)));
    }
}
