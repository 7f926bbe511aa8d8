use rayon::prelude::*;

use super::Graph;
use crate::memory::reserved;
use crate::{EdgeSource, Error, Partition, Rows, UNASSIGNED};

impl Graph {
    /// The connected components, largest first. An isolated node is a component of its own.
    pub fn components(&self) -> Partition {
        // A graph in memory can always be read.
        pieces(self, 1, |_| 0).unwrap_or_default()
    }
}

impl Partition {
    /// The groups that `pairs` make of so many `items`, numbered by their first members. Panics if a
    /// pair names no item, as slices do.
    pub fn joining(items: usize, pairs: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut parents: Vec<u32> = (0..items as u32).collect();
        pairs.into_iter().for_each(|(one, other)| join(&mut parents, one, other));
        // A parent precedes its children, so it has its number by the time they ask.
        let mut groups = 0;
        for item in 0..items {
            let is_root = parents[item] as usize == item;
            parents[item] = if is_root { groups } else { parents[parents[item] as usize] };
            groups += u32::from(is_root);
        }
        Self::new(parents)
    }
}

/// The components that are left when only edges between equal labels, of `count`, remain.
///
/// Two edges of each node join most of a label's largest piece, whose other edges are then never
/// visited (Afforest: Sutton, Ben-Nun and Barak, 2018).
pub(crate) fn pieces(
    edges: &(impl EdgeSource + ?Sized),
    count: usize,
    label: impl Fn(usize) -> u32 + Sync,
) -> Result<Partition, Error> {
    let (mut parents, mut partners) = (reserved(edges.node_count()), reserved(edges.node_count()));
    let alike = |node: usize, other: &u32| label(*other as usize) == label(node);
    edges.scan(&mut |rows: Rows| {
        let nodes = rows.nodes().into_par_iter().with_min_len(1 << 14);
        let within = |node| rows.neighbors(node).iter().copied().filter(move |v| alike(node, v));
        let lowest = |node| within(node).next().map_or(node as u32, |v| v.min(node as u32));
        parents.par_extend(nodes.clone().map(lowest));
        partners.par_extend(nodes.map(|node| within(node).next_back().unwrap_or(node as u32)));
    })?;
    flatten(&mut parents);
    for (node, partner) in partners.into_iter().enumerate() {
        let (own, other) = (parents[node], parents[partner as usize]);
        join(&mut parents, own, other);
    }
    flatten(&mut parents);
    // Boyer and Moore's vote finds the piece that holds most of a label, if one does.
    let mut giants = vec![(UNASSIGNED, 0_u32); count];
    for (node, &root) in parents.iter().enumerate() {
        if let Some(giant) = giants.get_mut(label(node) as usize) {
            let lead = if giant.0 == root { giant.1 + 1 } else { giant.1.saturating_sub(1) };
            *giant = if lead == 0 { (root, 1) } else { (giant.0, lead) };
        }
    }
    edges.scan(&mut |rows| {
        for node in rows.nodes() {
            if giants.get(label(node) as usize).is_some_and(|giant| giant.0 != parents[node]) {
                let within = rows.neighbors(node).iter().filter(|other| alike(node, other));
                within.for_each(|&other| join(&mut parents, node as u32, other));
            }
        }
    })?;
    flatten(&mut parents);
    let placed = |(node, root)| if label(node) == UNASSIGNED { UNASSIGNED } else { root };
    Ok(Partition::new(parents.into_iter().enumerate().map(placed).collect()).canonical())
}

/// A parent precedes its children, so one pass in order reaches every root.
fn flatten(parents: &mut [u32]) {
    for node in 0..parents.len() {
        parents[node] = parents[parents[node] as usize];
    }
}

#[inline]
fn join(parents: &mut [u32], one: u32, other: u32) {
    let (one, other) = (root(parents, one), root(parents, other));
    parents[one.max(other) as usize] = one.min(other);
}

#[inline]
fn root(parents: &mut [u32], mut node: u32) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}

#[cfg(test)]
mod tests {
    use petgraph::unionfind::UnionFind;
    use rand::Rng;

    use crate::{Graph, Partition, random};

    #[test]
    fn components_agree_with_petgraph() {
        let mut rng = random::stream(1, "test", 0);
        for (nodes, count) in (1..300).map(|nodes| (nodes, nodes * (nodes % 7) / 3)) {
            let edges: Vec<(u32, u32)> =
                (0..count).map(|_| (rng.gen_range(0..nodes), rng.gen_range(0..nodes))).collect();
            let mut sets = UnionFind::new(nodes as usize);
            for &(u, v) in &edges {
                sets.union(u, v);
            }
            let expected = Partition::new(sets.into_labeling()).canonical();
            let graph = Graph::from_edges(nodes as usize, &edges).unwrap();
            assert_eq!(graph.components(), expected);
            assert_eq!(Partition::joining(nodes as usize, edges.clone()).canonical(), expected);

            let labels: Vec<u32> = (0..nodes).map(|_| rng.gen_range(0..2)).collect();
            let mut sets = UnionFind::new(nodes as usize);
            for &(u, v) in edges.iter().filter(|(u, v)| labels[*u as usize] == labels[*v as usize])
            {
                sets.union(u, v);
            }
            let expected = Partition::new(sets.into_labeling()).canonical();
            assert_eq!(super::pieces(&graph, 2, |node| labels[node]).unwrap(), expected);
        }
    }
}
