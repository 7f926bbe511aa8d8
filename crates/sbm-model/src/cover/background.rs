//! The edges that no group accounts for.
//!
//! Two communities can be close without sharing a member. With one background rate for all pairs, the edges between
//! them would pass for overlap. So two that are clearly close in the first partition get a rate of their own.

use std::sync::Arc;

use rayon::prelude::*;
use sbm_core::memory::{split_by, zeroed};
use sbm_core::{Graph, Partition, Tallies};

use crate::Cell;

/// Edges at fewer nodes than this, on either side, are those nodes' own affair.
const FEWEST_NODES: usize = 4;

/// Kinds of pairs, each with a rate per unit of dᵢdⱼ. Kind 0 has all that are in no other.
#[derive(Debug, Clone)]
pub(super) struct Background {
    /// The kind of each arc; empty if there is only one.
    kinds: Arc<[u32]>,
    /// The sum of dᵢdⱼ over the pairs of each kind.
    pairs: Vec<f64>,
    rates: Vec<f32>,
}

impl Background {
    /// `pairs` gives the sum of dᵢdⱼ within a set of nodes, from its sums of degrees on the two sides.
    pub(super) fn new(
        graph: &Graph,
        homes: &Partition,
        side: impl Fn(usize) -> usize,
        pairs: impl Fn([f64; 2]) -> f64 + Sync,
    ) -> Self {
        let (members, mut degrees) = (homes.members(), vec![[0.0; 2]; homes.community_count()]);
        homes.assigned().for_each(|(node, home)| {
            degrees[home as usize][side(node)] += graph.degree(node) as f64
        });
        let sum = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        let all = pairs(degrees.iter().copied().fold([0.0; 2], sum));
        let between = |a: usize, b: usize| {
            pairs(sum(degrees[a], degrees[b])) - pairs(degrees[a]) - pairs(degrees[b])
        };

        let (of_nodes, of_groups) =
            (Tallies::<u32>::new(members.len()), Tallies::<Links>::new(members.len()));
        let links = |(home, members): (usize, &Vec<u32>)| {
            of_groups.with(|all| {
                for &node in members {
                    let neighbors = graph.neighbors(node as usize);
                    of_nodes.with(|own| {
                        own.add_all(
                            neighbors.len(),
                            neighbors.iter().map(|&other| (homes[other as usize], 1)),
                        );
                        all.add_all(
                            neighbors.len(),
                            own.drain().map(|(other, edges)| (other, Links { edges, nodes: 1 })),
                        );
                    });
                }
                let outside = all
                    .iter()
                    .filter(|link| link.0 as usize != home)
                    .map(|link| f64::from(link.1.edges))
                    .sum::<f64>();
                let mut spread: Vec<_> = all
                    .drain()
                    .filter(|link| link.0 as usize != home && link.1.nodes as usize >= FEWEST_NODES)
                    .collect();
                spread.sort_unstable_by_key(|link| link.0);
                (spread, outside / 2.0)
            })
        };
        let (links, outside): (Vec<_>, Vec<f64>) =
            members.par_iter().enumerate().map(links).unzip();
        let apart = all - degrees.iter().map(|&own| pairs(own)).sum::<f64>();
        let usual = (1.0 + outside.iter().sum::<f64>()) / apart.max(1.0);

        let mut background =
            Self { kinds: Arc::new([]), pairs: vec![all], rates: vec![usual as f32] };
        let mut close = vec![Vec::new(); members.len()];
        for (a, own) in links.iter().enumerate() {
            for &(b, Links { edges, .. }) in own.iter().take_while(|link| (link.0 as usize) < a) {
                let (edges, pairs) = (f64::from(edges), between(a, b as usize));
                // Among many pairs of communities, some stand out by chance.
                let stands_out = Cell::sparse(edges, usual * pairs).surprise()
                    > 2.0 * (members.len() as f64).ln() + 1.0;
                let is_spread =
                    links[b as usize].binary_search_by_key(&(a as u32), |link| link.0).is_ok();
                if edges > usual * pairs && stands_out && is_spread {
                    close[a].push((b, background.rates.len() as u32));
                    close[b as usize].push((a as u32, background.rates.len() as u32));
                    background.pairs[0] -= pairs;
                    background.pairs.push(pairs);
                    background.rates.push((edges / pairs) as f32);
                }
            }
        }
        if background.rates.len() > 1 {
            let mut kinds: Vec<u32> = zeroed(graph.targets().len());
            let rows = split_by(&mut kinds, (0..graph.node_count()).map(|node| graph.degree(node)));
            rows.into_par_iter().enumerate().with_min_len(1024).for_each(|(node, kinds)| {
                let close = homes.get(node).map_or(&[][..], |home| &close[home as usize]);
                for (kind, &other) in
                    kinds.iter_mut().zip(graph.neighbors(node)).filter(|_| !close.is_empty())
                {
                    *kind = close
                        .binary_search_by_key(&homes[other as usize], |own| own.0)
                        .map_or(0, |at| close[at].1);
                }
            });
            background.kinds = kinds.into();
        }
        background
    }

    pub(super) fn kinds(&self) -> usize {
        self.rates.len()
    }

    #[inline]
    pub(super) fn kind(&self, arc: usize) -> u32 {
        self.kinds.get(arc).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn rate(&self, arc: usize) -> f32 {
        self.rates[self.kind(arc) as usize]
    }

    /// No kind falls below the usual rate.
    pub(super) fn refit(&mut self, events: &[f64]) {
        let usual = (events[0] + 1.0) / self.pairs[0].max(1.0);
        self.rates = events
            .iter()
            .zip(&self.pairs)
            .map(|(events, pairs)| (events / pairs.max(1.0)).max(usual) as f32)
            .collect();
    }

    /// The edges that it expects.
    pub(super) fn expected(&self) -> f64 {
        self.rates.iter().zip(&self.pairs).map(|(&rate, pairs)| f64::from(rate) * pairs).sum()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Links {
    edges: u32,
    nodes: u32,
}

impl std::ops::AddAssign for Links {
    fn add_assign(&mut self, other: Self) {
        (self.edges, self.nodes) = (self.edges + other.edges, self.nodes + other.nodes);
    }
}
