//! The whole spectrum of a graph too small for a block of vectors to pay.

use ndarray::Array2;

use super::{Eigenpairs, Order, Ritz, eigenpairs};
use crate::Error;
use crate::operator::Operator;

pub(super) fn solve(operator: &Operator, order: Order, count: usize) -> Result<Eigenpairs, Error> {
    let scales: Vec<f64> = operator.diagonal.iter().map(|&d| f64::from(d).sqrt().recip()).collect();
    let nodes = scales.len();
    if nodes == 0 {
        return Ok(Eigenpairs { ritz: Vec::new(), vectors: Vec::new(), steps: 0, converged: true });
    }
    let mut matrix = Array2::zeros((nodes, nodes));
    operator.scan(|chunks| {
        for (rows, node) in
            chunks.iter().flat_map(|rows| rows.nodes().map(move |node| (rows, node)))
        {
            for arc in rows.arcs(node) {
                let (other, coupling) =
                    (rows.targets[arc] as usize, operator.scale * rows.weight(arc));
                matrix[(node, other)] = f64::from(coupling) * scales[node] * scales[other];
            }
        }
    });
    let (values, vectors) = eigenpairs(&matrix, operator.skew)?;
    let mut columns: Vec<usize> = (0..nodes).collect();
    columns.sort_by(|&a, &b| order.compare(values[a], values[b]));
    columns.truncate(count);
    let ritz = columns.iter().map(|&column| {
        let product = matrix.dot(&vectors.column(column));
        Ritz::new(values[column], product.dot(&product))
    });
    let rows = vectors.outer_iter().zip(&scales);
    let rows = rows.flat_map(|(row, scale)| columns.iter().map(move |&c| (row[c] * scale) as f32));
    Ok(Eigenpairs { ritz: ritz.collect(), vectors: rows.collect(), steps: 0, converged: true })
}
