//! The two sides of a bipartite graph.

use sbm_core::{EdgeSource, Error};

/// Each node's side, if every edge joins the two. A component's first node is on the side `false`.
pub(crate) fn sides(edges: &dyn EdgeSource) -> Result<Option<Vec<bool>>, Error> {
    // A union-find forest in which each node knows whether it is across from its parent.
    let (mut forest, mut bipartite) = (Vec::<(u32, bool)>::new(), true);
    edges.scan(&mut |rows| {
        bipartite = bipartite
            && rows.nodes().all(|node| {
                forest.push((node as u32, false));
                let earlier = rows.neighbors(node).iter().take_while(|&&v| (v as usize) < node);
                earlier.copied().all(|other| {
                    let (one, other) = (root(&mut forest, node as u32), root(&mut forest, other));
                    let across = one.1 == other.1;
                    forest[one.0.max(other.0) as usize] = (one.0.min(other.0), across);
                    one.0 != other.0 || !across
                })
            });
    })?;
    let side = |node| root(&mut forest, node).1;
    Ok(bipartite.then(|| (0..edges.node_count() as u32).map(side).collect()))
}

/// The root of `node`, and whether it is across from it.
fn root(forest: &mut [(u32, bool)], mut node: u32) -> (u32, bool) {
    let mut across = false;
    while forest[node as usize].0 != node {
        let (parent, step) = forest[node as usize];
        let (grandparent, next) = forest[parent as usize];
        forest[node as usize] = (grandparent, step ^ next);
        (node, across) = (grandparent, across ^ step ^ next);
    }
    (node, across)
}
