//! A vector for every node.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ndarray_npy::{WriteNpyError, WriteNpyExt};
use sbm_core::Embedding;

use super::Values;
use super::cells::{push_name, push_number, separator, start, write_rows};
use super::columns::{check_order, place};
use super::{Output, format};
use crate::Names;
use crate::error::Result;

/// Writes `.npy`, as 32-bit rows in the order of `names`, or else a table with the columns `node`,
/// `x0`, `x1` and so on: with commas for `.csv`, with tabs for `.tsv`. No digit is lost.
pub fn write_embedding(output: Output, names: &Names, embedding: &Embedding) -> Result<()> {
    write_embedding_in_order(output, names, embedding, &[])
}

/// As [`write_embedding`], with the node of each row given by `order`, unless that is empty.
pub fn write_embedding_in_order(
    output: Output,
    names: &Names,
    embedding: &Embedding,
    order: &[u32],
) -> Result<()> {
    check_embedding_format(&output)?;
    let names = &*names.ids();
    output.complete(|out| {
        sbm_core::Error::check_length("rows", names.len(), embedding.node_count())?;
        let (rows, extension) = (embedding.view(), out.extension());
        check_order(order, names.len())?;
        if extension == "npy" {
            let sorted = (!order.is_empty())
                .then(|| embedding.select(&order.iter().copied().map(Some).collect::<Vec<_>>()));
            let rows = sorted.as_ref().map_or(rows, Embedding::view);
            return Ok(rows.write_npy(out).map_err(|error| match error {
                WriteNpyError::Io(error) => error,
                other => io::Error::other(other),
            })?);
        }
        let separator = separator(&extension);
        let columns: Vec<_> = (0..rows.ncols()).map(|at| format!("x{at}")).collect();
        out.write_all(&start("node", separator, || Values::Names(names).has_formula()))?;
        writeln!(out, "{}", columns.join(&char::from(separator).to_string()))?;
        Ok(write_rows(out, names.len(), 12 * rows.ncols(), |row, text| {
            let node = place(order, row);
            push_name(names, node, separator, text);
            for &value in rows.row(node) {
                text.push(separator);
                text.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes());
            }
            text.push(b'\n');
        })?)
    })
}

/// Fails if [`write_embedding`] has no format for the name of `output`.
pub fn check_embedding_format(output: &Output) -> Result<()> {
    format::check(output, "vectors", &["csv", "npy"])
}

/// Where the names of the rows of the `.npy` file at `array` are kept.
pub fn row_names_path(array: &Path) -> PathBuf {
    array.with_added_extension("nodes.tsv")
}

/// Writes the columns `node` and `row`, since a `.npy` file has no place for names.
pub fn write_row_names(output: Output, names: &Names) -> Result<()> {
    let names = &*names.ids();
    output.complete(|out| {
        out.write_all(&start("node", b'\t', || Values::Names(names).has_formula()))?;
        writeln!(out, "row")?;
        Ok(write_rows(out, names.len(), 16, |node, text| {
            push_name(names, node, b'\t', text);
            text.push(b'\t');
            push_number(node as u32, text);
            text.push(b'\n');
        })?)
    })
}
