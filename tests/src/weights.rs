//! Weights that say nothing about communities.

use rand::Rng;
use rand_distr::{Exp1, StandardNormal};
use sbm_core::random::{self, Stream};
use sbm_core::{Graph, Partition};

use crate::Kind;

/// A law of weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Law {
    /// No weights.
    None,
    /// Uniform between 0 and 1.
    Uniform,
    /// Counts from 1 with mean 3, so that many are equal.
    Geometric,
    /// Log-normal with σ = 2.
    LogNormal,
    /// Pareto with exponent 1, which has no mean.
    Pareto,
    /// All 1, but for one of 10⁹.
    Outlier,
    /// The product of the ends' log-normal masses, times noise.
    Gravity,
    /// Counts from 1 whose mean rises with the ends' degrees, as repeated rows give them.
    Repeats,
    /// Signs at random.
    Signs,
    /// Layers at random.
    Layers,
    /// Directions at random.
    Directions,
}

impl Law {
    /// Every law.
    pub const ALL: [Self; 11] = {
        use Law::*;
        [
            None, Uniform, Geometric, LogNormal, Pareto, Outlier, Gravity, Repeats, Signs, Layers,
            Directions,
        ]
    };

    /// `graph` with weights drawn from this law.
    pub fn apply(self, graph: &Graph, seed: u64) -> Graph {
        let normal = |rng: &mut Stream| rng.sample::<f64, _>(StandardNormal);
        let geometric = |rng: &mut Stream, mean: f64| {
            1.0 + (rng.sample::<f64, _>(Exp1) / mean.recip().ln_1p()).floor()
        };
        let mass = |node: u32| normal(&mut random::stream(seed, "mass", node.into())).exp();
        let share = |node: u32| {
            graph.degree(node as usize) as f64 * graph.node_count() as f64
                / graph.targets().len() as f64
        };
        let outlier = graph.edges().nth(seed as usize % graph.edge_count().max(1));
        let weighted = weighted(graph, seed, |rng, u, v| match self {
            Self::None | Self::Signs | Self::Layers | Self::Directions => 1.0,
            Self::Uniform => 1.0 - rng.r#gen::<f64>(),
            Self::Geometric => geometric(rng, 2.0),
            Self::LogNormal => (2.0 * normal(rng)).exp(),
            Self::Pareto => rng.sample::<f64, _>(Exp1).exp(),
            Self::Outlier if outlier.is_some_and(|edge| (edge.0, edge.1) == (u, v)) => 1e9,
            Self::Outlier => 1.0,
            Self::Gravity => mass(u) * mass(v) * (0.5 * normal(rng)).exp(),
            Self::Repeats => geometric(rng, 0.2 * share(u) * share(v)),
        });
        let kind = match self {
            Self::Signs => Kind::Signs(0.5),
            Self::Layers => Kind::Layers(0.5),
            Self::Directions => Kind::Directed,
            _ => Kind::Plain,
        };
        let mut rng = random::stream(seed, "directions", 0);
        let listed: Vec<_> =
            graph.edges().map(|(u, v, _)| if rng.r#gen() { (u, v) } else { (v, u) }).collect();
        kind.apply(weighted, &listed, &Partition::default(), seed)
    }
}

/// The edges of `graph`, each with the weight that `weight` draws for its two ends.
pub fn weighted(
    graph: &Graph,
    seed: u64,
    mut weight: impl FnMut(&mut Stream, u32, u32) -> f64,
) -> Graph {
    let mut rng = random::stream(seed, "weights", 0);
    let (edges, weights): (Vec<_>, Vec<_>) =
        graph.edges().map(|(u, v, _)| ((u, v), weight(&mut rng, u, v))).unzip();
    Graph::from_weighted_edges(graph.node_count(), &edges, &weights)
        .expect("the weights are finite")
}
