//! The direct test for graphs with few cycles: is modularity higher than after random rewiring?

use rand::Rng;
use rustc_hash::FxHashSet;
use sbm_core::{Annotated, EdgeSource, Graph, Partition, random};
use sbm_model::Observed;

use super::Search;
use super::moves::modularity;
use crate::Error;
use crate::policy::{FEW_CYCLES, MOST_REWIRINGS, SIGNIFICANT};

const SWITCHES_PER_END: usize = 2;

impl Search<'_> {
    pub(super) fn has_few_cycles(&self) -> bool {
        let (edges, nodes) = (self.edges().edge_count(), self.observed.null().nodes());
        edges < nodes + FEW_CYCLES.0 + nodes / FEW_CYCLES.1
    }

    /// Rewires the searched graph `within` groups, so that the edges between any two stay as many.
    /// Without groups it rewires the whole graph, whose fragments are part of what chance gives.
    /// Degrees and sides are kept either way, and weights play no part.
    pub(super) fn beats_rewiring(&mut self, within: Option<&Partition>) -> Result<bool, Error> {
        if !self.has_few_cycles() {
            return Ok(false);
        }
        self.timed("rewiring", |search| {
            let source = Annotated::unmarked(within.map_or(search.whole, |_| search.edges()));
            let observed = Observed::new(&source)?;
            let class = |node| (within.map(|groups| groups[node]), observed.null().side(node));
            let mut graph = Switchable::new(&source, class)?;
            let multilevel = search.multilevel().resolution(1.0).cycles(1);
            let score = |graph: &Graph| modularity(graph, &multilevel.partition(graph)?, 1.0);
            let (actual, mut sums) = (score(&graph.graph()?)?, [0.0; 2]);
            let mut rng = random::stream(search.options.seed, "rewiring", 0);
            for draws in (1..=MOST_REWIRINGS).map(|draws| draws as f64) {
                graph.switch(&mut rng);
                let gap = actual - score(&graph.graph()?)?;
                sums = [sums[0] + gap, sums[1] + gap * gap];
                let deviation = ((sums[1] - sums[0] * sums[0] / draws) / (draws - 1.0)).sqrt();
                let significant =
                    sums[0] / draws > (SIGNIFICANT.0 + SIGNIFICANT.1 / draws) * deviation;
                if gap <= f64::EPSILON || significant && draws > 4.0 {
                    return Ok(gap > f64::EPSILON);
                }
            }
            Ok(false)
        })
    }
}

/// A simple graph whose edges can trade ends of the same class.
struct Switchable {
    nodes: usize,
    /// The two ends of each edge, side by side.
    ends: Vec<u32>,
    /// The positions in `ends` of each class.
    by_class: Vec<Vec<u32>>,
    present: FxHashSet<(u32, u32)>,
}

impl Switchable {
    fn new<C: std::hash::Hash + Eq>(
        source: &dyn EdgeSource,
        class: impl Fn(usize) -> C,
    ) -> Result<Self, Error> {
        let present: Vec<_> = source.load(|_| true)?.edges().map(|(u, v, _)| (u, v)).collect();
        let ends: Vec<u32> = present.iter().flat_map(|&edge| <[u32; 2]>::from(edge)).collect();
        let by_class =
            Partition::from_keys(ends.iter().map(|&end| Some(class(end as usize)))).members();
        Ok(Self {
            nodes: source.node_count(),
            ends,
            by_class,
            present: present.into_iter().collect(),
        })
    }

    /// Steps of a chain whose limit is uniform. A trade that would make a loop or a repeat is skipped.
    fn switch(&mut self, rng: &mut impl Rng) {
        let edge = |one: u32, other: u32| (one.min(other), one.max(other));
        for class in &self.by_class {
            for _ in 0..SWITCHES_PER_END * class.len() {
                let [i, j] = [(); 2].map(|()| class[rng.gen_range(0..class.len())] as usize);
                let [a, b, c, d] = [i ^ 1, i, j ^ 1, j].map(|position| self.ends[position]);
                let new = [edge(a, d), edge(c, b)];
                if new.iter().all(|new| new.0 != new.1 && !self.present.contains(new)) {
                    self.present.remove(&edge(a, b));
                    self.present.remove(&edge(c, d));
                    self.present.extend(new);
                    self.ends.swap(i, j);
                }
            }
        }
    }

    fn graph(&self) -> Result<Graph, Error> {
        let edges: Vec<_> = self.ends.chunks(2).map(|ends| (ends[0], ends[1])).collect();
        Ok(Graph::from_edges(self.nodes, &edges)?)
    }
}
