//! Block models whose blocks form a tree.

use sbm_core::{Graph, Partition};
use sbm_gen::BlockModel;

/// A graph and its levels, coarsest first. The whole has `branches[0]` parts, each of those
/// `branches[1]`, and so on down to blocks of `size` nodes. A node has `degrees[0]` edges that lead
/// anywhere, `degrees[1]` more within its first level, and so on.
pub fn nested(
    branches: &[usize],
    size: usize,
    degrees: &[f64],
    seed: u64,
) -> (Graph, Vec<Partition>) {
    let widths: Vec<usize> =
        (0..=branches.len()).map(|depth| branches[depth..].iter().product()).collect();
    let rate = |r: usize, s: usize| {
        let shared = widths.iter().zip(degrees).filter(|(width, _)| r / *width == s / *width);
        shared.map(|(width, degree)| degree / (width * size) as f64).sum::<f64>().min(1.0)
    };
    let rates: Vec<Vec<f64>> =
        (0..widths[0]).map(|r| (0..widths[0]).map(|s| rate(r, s)).collect()).collect();
    let model =
        BlockModel::new(&vec![size; widths[0]], &rates).expect("the rates are probabilities");
    let sample = model.seed(seed).sample().expect("the model is small");
    let level = |width: &usize| {
        Partition::new(sample.truth.labels().iter().map(|block| block / *width as u32).collect())
    };
    let levels = widths[1..].iter().map(level).collect();
    (sample.graph, levels)
}
