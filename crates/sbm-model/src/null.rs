//! What the degrees alone predict.

use std::sync::OnceLock;

use sbm_core::{EdgeSource, Error, Partition, Tally, UNASSIGNED};

use crate::NEWTON_STEPS;
use crate::degrees::twins;
use crate::sides::sides;

/// Degrees are binned four to an octave, by the leading bits of their floats.
const BIN_SHIFT: u32 = 21;

/// The random graph that a partition is compared with. It has the same degrees on average, at most
/// one edge a pair, and the same two sides if the graph is bipartite.
///
/// Nodes i and j are joined with probability xᵢxⱼ / (1 + xᵢxⱼ) (Park and Newman, 2004). Under the
/// simpler dᵢdⱼ / 2m hubs would share several edges, and their shortfall would pass for structure.
/// The x are fitted to classes of similar degree, in time and space linear in the nodes.
#[derive(Debug, Clone)]
pub struct Null {
    degrees: Vec<u32>,
    /// Empty without direction.
    flows: Vec<f32>,
    classes: Vec<u8>,
    /// The side of each class. All are `false` unless the graph is bipartite.
    sides: Vec<bool>,
    /// For each two classes, the probability of an edge over the product of their mean degrees.
    affinity: Vec<f64>,
    twins: OnceLock<Vec<[u32; 2]>>,
}

/// A group of nodes, as the null model sees it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Profile {
    /// The degree sum in each class that it has.
    masses: Vec<(u32, f64)>,
    /// The members on each side.
    sizes: [f64; 2],
    /// The arcs that its members would have to themselves.
    loops: f64,
}

impl Null {
    pub(crate) fn fit(edges: &dyn EdgeSource) -> Result<Self, Error> {
        let degrees = edges.per_node(|rows, node| rows.arcs(node).len() as u32)?;
        let mut flows = Vec::new();
        edges.scan(&mut |rows| {
            let flow = |headings: &[i8], node| {
                headings[rows.arcs(node)].iter().map(|&h| i32::from(h)).sum::<i32>() as f32
            };
            rows.headings
                .inspect(|headings| flows.extend(rows.nodes().map(|node| flow(headings, node))));
        })?;
        let node_sides = sides(edges)?.unwrap_or_default();
        let (mut numbers, mut sides, mut sums) = ([None; 256], Vec::new(), Vec::new());
        let class = |(node, &degree): (usize, &u32)| {
            let side = node_sides.get(node) == Some(&true);
            let bin = ((degree.max(1) as f32).to_bits() - 1_f32.to_bits()) >> BIN_SHIFT;
            let number = *numbers[2 * bin.min(127) as usize + usize::from(side)]
                .get_or_insert_with(|| {
                    sides.push(side);
                    sums.push((0.0, 0.0));
                    sums.len() - 1
                });
            sums[number].0 += f64::from(degree.min(1));
            sums[number].1 += f64::from(degree);
            number as u8
        };
        let classes = degrees.iter().enumerate().map(class).collect();
        let mut null =
            Self { degrees, flows, classes, sides, affinity: Vec::new(), twins: OnceLock::new() };
        null.affinity = null.solve(&sums);
        Ok(null)
    }

    /// Newton's method on one class at a time, given each class's nodes and degree sum.
    fn solve(&self, sums: &[(f64, f64)]) -> Vec<f64> {
        let (classes, two_sided) = (0..sums.len(), self.is_bipartite());
        let volume: f64 = sums.iter().map(|sum| sum.1).sum();
        let means: Vec<f64> = sums.iter().map(|sum| (sum.1 / sum.0).max(1.0)).collect();
        let mut x: Vec<f64> = means.iter().map(|mean| mean / volume.max(1.0).sqrt()).collect();
        let chance = |x: &[f64], a: usize, b: usize| {
            f64::from(!two_sided || self.sides[a] != self.sides[b]) / (1.0 + (x[a] * x[b]).recip())
        };
        for a in classes.clone().cycle().take(NEWTON_STEPS * sums.len()) {
            let (mut degree, mut slope) = (0.0, f64::EPSILON);
            for b in classes.clone() {
                let (p, own) = (chance(&x, a, b), f64::from(a == b));
                degree += (sums[b].0 - own).max(0.0) * p;
                slope += (sums[b].0 - own).max(0.0) * p * (1.0 - p) * (1.0 + own);
            }
            x[a] *= ((means[a] - degree) / slope).clamp(-1.0, 1.0).exp();
        }
        let pairs = classes.clone().flat_map(|a| classes.clone().map(move |b| (a, b)));
        pairs.map(|(a, b)| chance(&x, a, b) / (means[a] * means[b])).collect()
    }

    /// The number of nodes with an edge.
    pub fn nodes(&self) -> usize {
        self.degrees.iter().filter(|&&degree| degree > 0).count()
    }

    pub(crate) fn degrees(&self) -> &[u32] {
        &self.degrees
    }

    /// Each node's out-degree less its in-degree; none without direction.
    pub fn flows(&self) -> &[f32] {
        &self.flows
    }

    /// Whether edges have a direction.
    pub fn is_directed(&self) -> bool {
        !self.flows.is_empty()
    }

    /// Whether the graph has two sides, with every edge between them.
    pub fn is_bipartite(&self) -> bool {
        self.sides.contains(&true)
    }

    /// The side of `node`: always `false` unless the graph is bipartite.
    pub fn side(&self, node: usize) -> bool {
        self.sides[self.classes[node] as usize]
    }

    /// The share of the variance of `values`, one for each node, that the nodes' degrees and sides
    /// account for, and the share of the rest that their flows do. Nodes count by their degree.
    pub fn explained(&self, values: &[f32]) -> (f64, f64) {
        let (mut sums, mut squares) = (vec![(f64::MIN_POSITIVE, 0.0); self.sides.len()], 0.0);
        for ((&value, &degree), &class) in values.iter().zip(&self.degrees).zip(&self.classes) {
            let (value, degree) = (f64::from(value), f64::from(degree));
            sums[class as usize].0 += degree;
            sums[class as usize].1 += degree * value;
            squares += degree * value * value;
        }
        let (mut alike, mut rest) = (0.0, f64::MIN_POSITIVE);
        for pair in if self.is_directed() { self.twins() } else { &[] } {
            let [a, b] = pair.map(|node| {
                let (mass, sum) = sums[self.classes[node as usize] as usize];
                let value = values.get(node as usize).map_or(0.0, |&value| f64::from(value));
                (value - sum / mass) * f64::from(self.degrees[node as usize]).sqrt()
            });
            (alike, rest) = (alike + 2.0 * a * b, rest + a * a + b * b);
        }
        (sums.iter().map(|(mass, sum)| sum * sum / mass).sum::<f64>() / squares, alike / rest)
    }

    /// `partition` after each node has traded its group with one of much the same in- and out-degree.
    /// Groups that the degrees explain keep their evidence under this, and others lose it.
    pub fn traded(&self, partition: &Partition) -> Partition {
        let mut labels = partition.labels().to_vec();
        labels.resize(self.degrees.len(), UNASSIGNED);
        self.twins().iter().for_each(|&[a, b]| labels.swap(a as usize, b as usize));
        Partition::new(labels)
    }

    fn twins(&self) -> &[[u32; 2]] {
        self.twins.get_or_init(|| twins(self))
    }

    /// The profile of each of the `groups` groups, and then that of all together.
    pub(crate) fn profiles(&self, partition: &Partition, groups: usize) -> (Vec<Profile>, Profile) {
        let (width, mut members) = (self.sides.len(), partition.members());
        members.resize(groups, Vec::new());
        let (mut own, mut all) = (Tally::new(width), Tally::new(width));
        let mut whole = Profile::default();
        let profile = |members: Vec<u32>| {
            let mut profile = Profile::default();
            let linked = members.iter().filter(|&&node| self.degrees[node as usize] > 0);
            let mass = |&node: &u32| {
                let class = self.classes[node as usize] as usize;
                let degree = f64::from(self.degrees[node as usize]);
                profile.sizes[usize::from(self.sides[class])] += 1.0;
                profile.loops += degree * degree * self.affinity[class * (width + 1)];
                (class as u32, degree)
            };
            own.add_all(members.len(), linked.map(mass));
            profile.masses.extend(own.iter());
            all.add_all(width, own.iter());
            own.clear();
            whole.loops += profile.loops;
            whole.sizes = [0, 1].map(|side| whole.sizes[side] + profile.sizes[side]);
            profile
        };
        let profiles = members.into_iter().map(profile).collect();
        (profiles, Profile { masses: all.iter().collect(), ..whole })
    }

    /// The edges that chance puts inside a group, and the pairs that could hold one.
    pub(crate) fn within(&self, group: &Profile) -> (f64, f64) {
        let arcs = group.masses.iter().map(|&(class, mass)| mass * self.reach(group, class));
        let [one, other] = group.sizes;
        let pairs = if self.is_bipartite() { one * other } else { one * (one - 1.0) / 2.0 };
        ((arcs.sum::<f64>() - group.loops) / 2.0, pairs)
    }

    /// The same between `group` and each of `others`.
    pub(crate) fn between(&self, group: &Profile, others: &[Profile]) -> Vec<(f64, f64)> {
        let reach: Vec<f64> = (0..self.sides.len() as u32).map(|a| self.reach(group, a)).collect();
        let across = usize::from(self.is_bipartite());
        let cell = |other: &Profile| {
            let edges = other.masses.iter().map(|&(class, mass)| mass * reach[class as usize]);
            (edges.sum(), group.sizes[0] * other.sizes[across] + group.sizes[1] * other.sizes[0])
        };
        others.iter().map(cell).collect()
    }

    /// The edges to `group` of a node in `class`, per unit of its degree.
    fn reach(&self, group: &Profile, class: u32) -> f64 {
        let row = &self.affinity[class as usize * self.sides.len()..];
        group.masses.iter().map(|&(other, mass)| mass * row[other as usize]).sum()
    }
}
