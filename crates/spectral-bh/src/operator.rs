//! The Bethe Hessian as a diagonal Δ and couplings W, so that H(±r) = Δ ∓ W.
//!
//! The solver works on M = Δ⁻¹W, which is symmetric under the inner product weighted by Δ. An
//! eigenvalue θ of M is the eigenvalue 1 ∓ θ of Δ^-½ H(±r) Δ^-½, so the bulk of a random graph
//! fills [−1, 1] and structure of either kind lies outside it.

use std::sync::OnceLock;

use rayon::prelude::*;
use sbm_core::{EdgeSource, Rows};

/// No edge may bind its ends completely, or each heavy edge would look like a community.
const STRONGEST_CORRELATION: f32 = 0.9;
/// The most that the root-mean-square weight may be scaled to. Beyond it the heavy edges would all
/// be alike, and the lightest would take over.
const STRONGEST_GAIN: f64 = 1.5;
const GAIN_STEPS: usize = 5;
/// Paths and cycles do not branch. They get an r just above 1, at which H is positive.
const LEAST_BRANCHING: f64 = 1.1;
const WORK_PER_CHUNK: usize = 1 << 14;

#[derive(Debug, Clone)]
pub(crate) struct Operator<'g> {
    graph: &'g dyn EdgeSource,
    pub diagonal: Vec<f32>,
    /// Whether each node has an edge.
    pub linked: Vec<bool>,
    /// W is `scale` times the weights that [`Operator::scan`] shows.
    pub scale: f32,
    /// A value for each arc of a graph in memory, shown in place of its weight.
    kept: Option<Vec<f32>>,
    /// Present where each pass turns the weights into couplings anew.
    gain: Option<f32>,
    /// Whether W changes its sign with the direction. Its eigenvalues are then ±iθ, and each θ has two
    /// real vectors.
    pub skew: bool,
    /// The first pass that failed. It spoils every later result.
    failure: OnceLock<sbm_core::Error>,
}

impl<'g> Operator<'g> {
    /// `weights`, one per arc, stand in for those of a graph in memory. Nothing is kept per edge
    /// of a streamed one.
    pub fn new(graph: &'g dyn EdgeSource, weights: Option<&[f32]>) -> Self {
        let mut operator = Self {
            graph,
            diagonal: Vec::new(),
            linked: Vec::new(),
            scale: 1.0,
            kept: weights.map(<[_]>::to_vec),
            gain: None,
            skew: false,
            failure: OnceLock::new(),
        };
        operator.linked = operator.per_node(|rows, node| !rows.arcs(node).is_empty());
        if operator.total(|rows| [f64::from(rows.weights.is_some())]) == [0.0] {
            let branching = operator.branching(|_| 1.0).max(LEAST_BRANCHING) as f32;
            operator.diagonal =
                operator.per_node(|rows, node| rows.strength(node) + branching - 1.0);
            operator.scale = branching.sqrt();
            return operator;
        }
        // With a correlation t on each edge, W = t/(1 − t²) and Δ = 1 + Σ t²/(1 − t²).
        // Equal weights give t = 1/r, and H(r) up to a factor.
        let gain = operator.critical_gain();
        operator.diagonal = operator.per_node(|rows, node| {
            let weights = rows.arcs(node).map(|arc| gain * rows.weight(arc));
            1.0 + weights.map(|weight| correlation(weight) * coupling(weight)).sum::<f32>()
        });
        operator.gain = Some(gain);
        if graph.in_memory().is_some() {
            let mut kept = None;
            operator.scan(|chunks| {
                kept = chunks.first().and_then(|rows| rows.weights.map(<[_]>::to_vec))
            });
            (operator.kept, operator.gain) = (kept, None);
        }
        operator
    }

    /// One pass over the graph, in runs of consecutive chunks that threads can share.
    pub fn scan(&self, mut visit: impl FnMut(&[Rows]) + Send) {
        let mut couplings = Vec::new();
        let pass = self.graph.scan(&mut |rows| {
            let mut weights = self.kept.as_deref().or(rows.weights);
            if let (Some(gain), Some(given)) = (self.gain, weights) {
                let fresh =
                    given.par_iter().with_min_len(WORK_PER_CHUNK).map(|w| coupling(gain * w));
                fresh.collect_into_vec(&mut couplings);
                weights = Some(&couplings);
            }
            visit(&Rows { weights, ..rows }.pieces(WORK_PER_CHUNK));
        });
        if let Err(error) = pass {
            self.failure.get_or_init(|| error);
        }
    }

    /// Fails if any pass so far has.
    pub fn check(&self) -> Result<(), sbm_core::Error> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Gershgorin's bound on |θ|.
    pub fn radius(&self) -> f64 {
        let rows = self.per_node(|rows, node| {
            rows.arcs(node).map(|arc| rows.weight(arc).abs()).sum::<f32>() / self.diagonal[node]
        });
        f64::from(self.scale * rows.into_iter().fold(0.0, f32::max))
    }

    fn per_node<T: Clone + Default + Send>(
        &self,
        value: impl Fn(&Rows, usize) -> T + Sync,
    ) -> Vec<T> {
        let mut values = vec![T::default(); self.graph.node_count()];
        self.scan(|chunks| {
            Rows::share(chunks, &mut values, 1).into_par_iter().zip(chunks).for_each(
                |(values, rows)| {
                    values
                        .iter_mut()
                        .zip(rows.nodes())
                        .for_each(|(slot, node)| *slot = value(rows, node));
                },
            );
        });
        values
    }

    fn total<const N: usize>(&self, sums: impl Fn(&Rows) -> [f64; N] + Sync) -> [f64; N] {
        let mut total = [0.0; N];
        self.scan(|chunks| {
            for sums in chunks.par_iter().map(&sums).collect::<Vec<_>>() {
                total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            }
        });
        total
    }

    /// The factor by which non-backtracking walks multiply at each step, where an arc counts the
    /// `value` of its weight.
    fn branching(&self, value: impl Fn(f32) -> f64 + Sync) -> f64 {
        let [pairs, arcs] = self.total(|rows| {
            rows.nodes().fold([0.0; 2], |[pairs, arcs], node| {
                let values = rows.arcs(node).map(|arc| value(rows.weight(arc)));
                let (sum, squares) = values.fold((0.0, 0.0), |(s, q), v| (s + v, q + v * v));
                [pairs + sum * sum - squares, arcs + sum]
            })
        });
        if arcs > 0.0 { pairs / arcs } else { 0.0 }
    }

    /// The factor on the weights at which noise neither grows nor fades along walks.
    fn critical_gain(&self) -> f32 {
        let [squares] = self.total(|rows| {
            let arcs = rows.nodes().flat_map(|node| rows.arcs(node));
            [arcs.map(|arc| f64::from(rows.weight(arc)).powi(2)).sum()]
        });
        let typical = (squares / (2 * self.graph.edge_count()) as f64).sqrt();
        let most = STRONGEST_GAIN / if typical > 1e-20 { typical } else { 1.0 };
        // Noise grows about as the square of the gain.
        let mut gain = 1e-3 * most;
        for _ in 0..GAIN_STEPS {
            let noise = |weight: f32| f64::from(correlation(gain as f32 * weight).powi(2));
            gain = (gain / self.branching(noise).sqrt()).min(most);
        }
        gain as f32
    }
}

fn correlation(weight: f32) -> f32 {
    weight / (1.0 + (weight / STRONGEST_CORRELATION).powi(2)).sqrt()
}

fn coupling(weight: f32) -> f32 {
    let t = correlation(weight);
    t / (1.0 - t * t)
}
