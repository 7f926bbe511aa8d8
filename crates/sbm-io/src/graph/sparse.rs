//! A sparse matrix as it stands, for readers that want its cells and no graph.

use sprs::{CsMat, TriMat};

use super::{Batch, GraphReader, Sink, matrix_market, npz};
use crate::content::Content;
use crate::error::{Result, malformed};
use crate::text::lines;

/// Reads SciPy's `.npz`, or Matrix Market. Of a symmetric matrix the diagonal is left out.
pub(crate) fn read(content: Content) -> Result<CsMat<f64>> {
    let is_triangle = |text: &[u8]| {
        lines(text)
            .next()
            .is_some_and(|line| !line.1.to_ascii_lowercase().trim_ascii().ends_with(b"general"))
    };
    let is_whole = !matches!(&content, Content::Text(text) if is_triangle(text.head()));
    let (reader, mut cells) = (GraphReader::default().two_mode(is_whole), Vec::new());
    let mut visit = |Batch { edges, weights, .. }: Batch| {
        cells.extend(
            edges.iter().copied().zip(weights.iter().copied().chain(std::iter::repeat(1.0))),
        );
        Ok(())
    };
    let mut sink = Sink::new(&mut visit, &reader);
    sink.modes.ignore_ends();
    let (first, nodes) = match content {
        Content::Sparse(archive) => (0, npz::read(&archive, &mut sink)?),
        Content::Text(text) => (1, matrix_market::read(text, &mut sink)?),
        Content::Array(_) => return Err(malformed("the array is not sparse").into()),
    };
    let visited = sink.finish(nodes)?;
    let [rows, columns] = visited.reading.two_mode.unwrap_or([visited.names.len(); 2]);
    let mut matrix = TriMat::with_capacity((rows, columns), cells.len());
    for ((row, column), value) in cells {
        // With two modes, the keys of the rows come after those of the columns.
        let (row, column) =
            (row as usize - first - columns * usize::from(is_whole), column as usize - first);
        if is_whole || row != column {
            matrix.add_triplet(row, column, value);
        }
        if !is_whole && row != column {
            matrix.add_triplet(column, row, value);
        }
    }
    Ok(matrix.to_csr())
}
