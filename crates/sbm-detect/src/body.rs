//! The part of the graph that is searched, and the way back to the whole.

use rayon::prelude::*;
use sbm_core::{EdgeSource, Graph, KnownLabels, Partition, UNASSIGNED};

use crate::masked::Masked;
use crate::policy::{FRAGMENT_RATIO, TOO_SMALL};
use crate::{Error, Options};

/// Nodes are sorted by degree within windows of this many. Equal degrees in a row make the inner
/// loops predictable, and the windows keep whatever locality the numbering had.
const WINDOW: usize = 1 << 12;
/// At this mean degree, sorting gains too little to pay for a copy of the graph.
const LONG_ROWS: usize = 12;

/// The graph without isolated nodes, fragments and what no known label reaches.
pub(crate) struct Body<'g> {
    whole: &'g dyn EdgeSource,
    /// The number in the whole graph of each node here.
    nodes: Vec<u32>,
    part: Part<'g>,
    /// The small detached pieces of the whole graph, largest first.
    pub fragments: Partition,
    /// Whether they are left out.
    pub apart: bool,
    /// The nodes with edges that are left out.
    pub left_out: usize,
}

enum Part<'g> {
    Whole,
    Copy(Graph),
    /// A streamed graph keeps its numbering, and what is left out looks isolated.
    Masked(Masked<'g>),
}

impl<'g> Body<'g> {
    pub fn new(
        whole: &'g dyn EdgeSource,
        options: &Options,
        known: Option<&KnownLabels>,
    ) -> Result<Self, Error> {
        let (components, all) = (whole.components()?, 0..whole.node_count() as u32);
        let degrees = whole.per_node(|rows, node| rows.arcs(node).len() as u32)?;
        let linked = degrees.iter().filter(|&&degree| degree > 0).count();
        // Labels and proofs speak of every component alike.
        let fragments = match known.is_some() || options.is_exact() {
            true => Partition::default(),
            false => fragments(&components, &degrees, linked),
        };
        // Modularity has no trouble with fragments, and where they are most of the graph or are
        // needed for the count, they are what there is to find.
        let rest = linked - fragments.assigned().count();
        let needed =
            options.communities.map_or(options.resolution.is_some(), |groups| groups > rest);
        let apart = 2 * rest > linked && !needed;
        // Given sizes may count the isolated nodes, and a regular graph has none to leave out.
        let keeps_all = options.method == crate::Method::Regular
            || options.convex_solver().size_total() == Some(whole.node_count());
        let reach = known.map(|known| known.reach_among(&components)).unwrap_or_default();
        let is_kept = |node: usize| {
            let left_out =
                apart && fragments.get(node).is_some() || reach.get(node) == Some(&false);
            keeps_all || degrees[node] > 0 && !left_out
        };
        let mut nodes: Vec<u32> = all.clone().filter(|&node| is_kept(node as usize)).collect();
        let left_out = linked.saturating_sub(nodes.len());
        let is_short = 2 * whole.edge_count() < LONG_ROWS * nodes.len() && !options.is_exact();
        let part = match whole.in_memory() {
            _ if nodes.len() == all.len() && !is_short => Part::Whole,
            Some(graph) => {
                nodes.par_chunks_mut(WINDOW).filter(|_| is_short).for_each(|window| {
                    window.sort_by_key(|&node| degrees[node as usize]);
                });
                Part::Copy(graph.subgraph(&nodes)?)
            }
            None => {
                nodes = all.collect();
                Part::Masked(Masked::new(whole, &(0..nodes.len()).map(is_kept).collect::<Vec<_>>()))
            }
        };
        Ok(Self { whole, nodes, part, fragments, apart, left_out })
    }

    pub fn edges(&self) -> &dyn EdgeSource {
        match &self.part {
            Part::Whole => self.whole,
            Part::Copy(graph) => graph,
            Part::Masked(edges) => edges,
        }
    }

    /// The labels of the whole graph, on the body's nodes.
    pub fn restrict(&self, whole: &Partition) -> Partition {
        Partition::new(self.nodes.iter().map(|&node| whole[node as usize]).collect())
    }

    /// One value per node of the whole graph: `values` on the body, and `other` elsewhere.
    pub fn expand<T: Copy>(&self, values: &[T], other: T) -> Vec<T> {
        let mut all = vec![other; self.whole.node_count()];
        self.nodes.iter().zip(values).for_each(|(&node, &value)| all[node as usize] = value);
        all
    }

    /// The partition of the whole graph in which the largest `own` fragments are each a community.
    pub fn complete(&self, part: &Partition, own: usize) -> Partition {
        let mut labels = self.expand(part.labels(), UNASSIGNED);
        for (node, fragment) in self.fragments.assigned().filter(|node| (node.1 as usize) < own) {
            labels[node] = part.community_count() as u32 + fragment;
        }
        Partition::new(labels)
    }
}

/// The components that are too small to search, and small beside the `linked` nodes.
fn fragments(components: &Partition, degrees: &[u32], linked: usize) -> Partition {
    let mut arcs = vec![0; components.community_count()];
    components.assigned().for_each(|(node, piece)| arcs[piece as usize] += degrees[node] as usize);
    let mut next = 0..;
    let number = |(size, arcs): (usize, usize)| {
        let is_small = (1..=2 * TOO_SMALL).contains(&arcs) && size * FRAGMENT_RATIO <= linked;
        is_small.then(|| next.next()).flatten().unwrap_or(UNASSIGNED)
    };
    components.relabelled(&components.sizes().into_iter().zip(arcs).map(number).collect::<Vec<_>>())
}
