//! Signs, layers and direction for a graph that has none.

use rand::Rng;
use sbm_core::{Graph, Partition, random};

use crate::weighted;

/// What the edges of a family carry, beside any weights.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// Nothing.
    Plain,
    /// This share of the signs is positive inside groups, and negative between them.
    Signs(f64),
    /// The same with two layers. A third holds a fifth of the edges too, at random.
    Layers(f64),
    /// They point as they were drawn.
    Directed,
}

impl Kind {
    /// `graph`, whose edges were drawn as `listed`, with this kind of edge. Its weights keep their sizes.
    pub fn apply(
        self,
        graph: Graph,
        listed: &[(u32, u32)],
        groups: &Partition,
        seed: u64,
    ) -> Graph {
        let mut rng = random::stream(seed, "kinds", 0);
        let (ends, sizes): (Vec<_>, Vec<_>) =
            graph.edges().map(|(u, v, w)| ((u, v), w.abs())).unzip();
        let mut agrees = |share, (u, v): (u32, u32)| {
            rng.gen_bool(share) == (groups.get(u as usize) == groups.get(v as usize))
        };
        match self {
            Self::Plain => graph,
            Self::Signs(share) => {
                let mut sizes = sizes.into_iter();
                let sign = |positive| if positive { 1.0 } else { -1.0 };
                weighted(&graph, seed, |_, u, v| {
                    sizes.next().unwrap_or(1.0) * sign(agrees(share, (u, v)))
                })
            }
            Self::Layers(share) => {
                let first = ends.iter().map(|&edge| (edge, u8::from(agrees(share, edge))));
                let is_extra = |&&(u, v): &&(u32, u32)| {
                    random::mix(seed ^ u64::from(u), v.into()).is_multiple_of(5)
                };
                let (rows, layers): (Vec<_>, Vec<_>) =
                    first.chain(ends.iter().filter(is_extra).map(|&edge| (edge, 2))).unzip();
                graph.layered(&rows, &layers).expect("the rows are its edges")
            }
            Self::Directed => graph.directed(listed, None).expect("the rows are its edges"),
        }
    }
}
