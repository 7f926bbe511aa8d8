//! SciPy's sparse matrices: a zip archive of NumPy arrays.

use std::io::Cursor;

use zip::ZipArchive;

use super::matrix::{Balance, Size};
use super::{Nodes, Sink};
use crate::error::{ErrorKind, malformed};
use crate::npy::Array;

pub(super) fn read(bytes: &[u8], sink: &mut Sink) -> Result<Nodes, ErrorKind> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(malformed)?;
    let array = |name: &str| {
        let mut archive = archive.clone();
        let member = archive.by_name(&format!("{name}.npy"));
        Array::read(member.map_err(|cause| malformed(format!("{name}.npy: {cause}")))?)
    };
    let (format, shape) = (array("format")?.text(), array("shape")?);
    let size = Size::new(index(&shape, 0)?, index(&shape, 1)?, sink)?;
    let pair = |first, second| rayon::join(|| array(first), || array(second));
    let mut balance = Balance::default();
    let mut entry = |row: usize, column: usize, data: &Array, at: usize| {
        if row >= size.rows || column >= size.columns || at >= data.len() {
            return Err(inconsistent());
        }
        balance.entry(row as u32 + size.row_offset(), column as u32, data.number(at), sink)
    };
    match &*format {
        "csr" | "csc" | "bsr" => {
            let (indices, data) = pair("indices", "data");
            let (indices, data, starts) = (indices?, data?, array("indptr")?);
            // CSC is the CSR of the transpose.
            let by_column = format == "csc";
            let [major, minor] =
                if by_column { [size.columns, size.rows] } else { [size.rows, size.columns] };
            let (height, width) = match data.shape[..] {
                [_] => (1, 1),
                [_, height @ (1..), width @ (1..)]
                    if !data.fortran_order && height <= major && width <= minor =>
                {
                    (height, width)
                }
                _ => return Err(inconsistent()),
            };
            for row in 0..major / height {
                let blocks = index(&starts, row)?..index(&starts, row + 1)?;
                if blocks.start > blocks.end {
                    return Err(inconsistent());
                }
                for block in blocks {
                    let column = index(&indices, block)?.min(minor);
                    for cell in 0..height * width {
                        let at = block * height * width + cell;
                        let (u, v) = (row * height + cell / width, column * width + cell % width);
                        if by_column { entry(v, u, &data, at) } else { entry(u, v, &data, at) }?;
                    }
                }
            }
        }
        "coo" => {
            let (rows, columns) = pair("row", "col");
            let (rows, columns, data) = (rows?, columns?, array("data")?);
            (0..rows.len())
                .try_for_each(|at| entry(index(&rows, at)?, index(&columns, at)?, &data, at))?;
        }
        "dia" => {
            let (offsets, data) = (array("offsets")?, array("data")?);
            let [diagonals, width] = data.shape[..] else { return Err(inconsistent()) };
            if diagonals != offsets.len() {
                return Err(inconsistent());
            }
            for at in 0..data.len() {
                let (diagonal, column) = if data.fortran_order {
                    (at % diagonals, at / diagonals)
                } else {
                    (at / width, at % width)
                };
                let row = column as f64 - offsets.number(diagonal);
                if (0.0..size.rows as f64).contains(&row) && column < size.columns {
                    entry(row as usize, column, &data, at)?;
                }
            }
        }
        other => return Err(malformed(format!("the sparse format {other:?} is unknown"))),
    }
    sink.reading.direction = balance.direction();
    size.nodes(0, sink)
}

/// A dense adjacency matrix in a `.npy` file.
pub(super) fn read_dense(array: &Array, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
    let [rows, columns] = array.axes()?;
    let (size, mut balance) = (Size::new(rows, columns, sink)?, Balance::default());
    for at in 0..array.len() {
        let (row, column) =
            if array.fortran_order { (at % rows, at / rows) } else { (at / columns, at % columns) };
        balance.entry(row as u32 + size.row_offset(), column as u32, array.number(at), sink)?;
    }
    sink.reading.direction = balance.direction();
    size.nodes(0, sink)
}

#[inline]
fn index(array: &Array, at: usize) -> Result<usize, ErrorKind> {
    let value = (at < array.len()).then(|| array.number(at)).filter(|&value| value >= 0.0);
    value.map(|value| value as usize).ok_or_else(inconsistent)
}

fn inconsistent() -> ErrorKind {
    malformed("the arrays of the sparse matrix do not fit together")
}
