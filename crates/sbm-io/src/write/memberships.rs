//! Overlapping communities as the columns of a table.

use sbm_core::{Memberships, Partition, UNASSIGNED};

use super::cells::joined;

/// A row for each membership, and one for each node that has none.
pub(super) struct Rows {
    pub nodes: Partition,
    pub communities: Partition,
    pub confidence: Vec<f32>,
}

impl Rows {
    pub fn new(cover: &Memberships, homes: &Partition) -> Self {
        let rows = (0..cover.node_count()).flat_map(|node| {
            let none = cover.of(node).is_empty().then_some((UNASSIGNED, f32::NAN));
            ordered(cover, homes, node)
                .into_iter()
                .chain(none)
                .map(move |(community, p)| (node as u32, community, p))
        });
        let (nodes, communities, confidence): (Vec<u32>, Vec<u32>, Vec<f32>) = rows.collect();
        Self { nodes: Partition::new(nodes), communities: Partition::new(communities), confidence }
    }
}

/// For each node: the number of its communities, and then the lists of their names and of their probabilities.
pub(super) fn lists(
    cover: &Memberships,
    homes: &Partition,
    name: impl Fn(u32) -> String,
) -> (Vec<u32>, [Vec<String>; 2]) {
    let row = |node: usize| {
        let own = ordered(cover, homes, node);
        let shares = own.iter().filter(|own| !own.1.is_nan()).map(|own| format!("{:.4}", own.1));
        (
            own.len() as u32,
            joined(own.iter().map(|own| name(own.0)).collect()),
            joined(shares.collect()),
        )
    };
    let (counts, names, shares) = (0..cover.node_count()).map(row).collect();
    (counts, [names, shares])
}

/// The home first, and then by falling probability.
fn ordered(cover: &Memberships, homes: &Partition, node: usize) -> Vec<(u32, f32)> {
    let mut ranked = cover.ranked(node);
    ranked.sort_by_key(|own| own.0 != homes[node]);
    ranked
}
