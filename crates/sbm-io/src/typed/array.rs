//! A NumPy array with an edge in each row or, as PyTorch Geometric has it, in each column.

use super::{push_float, push_integer, stream};
use crate::error::{Result, malformed};
use crate::npy::Array;
use crate::text::{Origin, Text};

const BATCH: usize = 1 << 14;

/// Whether an array of this shape is too narrow to be a matrix.
pub(crate) fn lists_edges(rows: usize, columns: usize) -> bool {
    rows != columns && (matches!(columns, 2 | 3) || rows == 2)
}

pub(crate) fn open(array: Array) -> Result<Text> {
    let [rows, columns] = array.axes()?;
    let upright = rows != 2 || columns <= 3;
    let (count, width) = if upright { (rows, columns) } else { (columns, rows) };
    let mut edges = 0..if width == 0 { 0 } else { count };
    let more = move |text: &mut Vec<u8>| {
        for edge in edges.by_ref().take(BATCH) {
            for part in 0..width {
                let at = if upright { array.place(edge, part) } else { array.place(part, edge) };
                match array.integer(at) {
                    Some(value) => push_integer(value, text),
                    None if part < 2 && array.number(at).fract() != 0.0 => {
                        return Err(malformed(format!(
                            "an end of edge {} is {}, but nodes are whole numbers",
                            edge + 1,
                            array.number(at)
                        )));
                    }
                    None => push_float(array.number(at), text),
                }
                text.push(if part + 1 < width { b'\t' } else { b'\n' });
            }
        }
        Ok(())
    };
    Text::new(stream(more), None, Origin::Array)
}
