//! Edges written as they arrive.

use std::io::{self, Write};

use super::cells::{push_number, separator, write_rows};
use super::{Output, format};
use crate::error::Result;

const BATCH: usize = 1 << 17;

/// Writes the undirected `edges` of a graph on the nodes `0..nodes`, holding only a batch of them.
///
/// `.mtx` gives Matrix Market, which numbers the nodes from 1 and keeps those without edges; its
/// entries wait in a temporary file until their count is known. `.csv` gives an edge list with
/// commas and a header, and `.tsv` one with tabs. Returns the number of edges.
///
/// Fails with a broken pipe if the reader leaves, as the edges are then not all counted.
pub fn write_edges(
    output: Output,
    nodes: usize,
    edges: impl IntoIterator<Item = (u32, u32)>,
) -> Result<u64> {
    check_edges_format(&output)?;
    let mut count = 0;
    output.deliver(|out| {
        let edges = edges.into_iter();
        match &*out.extension() {
            "mtx" => {
                let folder = out.target().and_then(|target| target.parent());
                let mut entries = folder.map_or_else(tempfile::tempfile, tempfile::tempfile_in)?;
                let lower =
                    edges.map(|(u, v)| (u.max(v).saturating_add(1), u.min(v).saturating_add(1)));
                count = write_lines(&mut entries, b' ', lower.map(bare))?;
                writeln!(out, "%%MatrixMarket matrix coordinate pattern symmetric")?;
                writeln!(out, "{nodes} {nodes} {count}")?;
                io::Seek::rewind(&mut entries)?;
                io::copy(&mut entries, out)?;
            }
            extension => {
                if extension == "csv" {
                    writeln!(out, "source,target")?;
                }
                count = write_lines(out, separator(extension), edges.map(bare))?;
            }
        }
        Ok(())
    })?;
    Ok(count)
}

/// Writes `edges` under the header `source`, `target` and the names of further `columns`, for each
/// of which an edge has a small number. A column without a name has none, and is left out.
/// Otherwise as [`write_edges`], without `.mtx`.
pub fn write_edge_table<const N: usize>(
    output: Output,
    columns: [Option<&str>; N],
    edges: impl IntoIterator<Item = ((u32, u32), [Option<i8>; N])>,
) -> Result<u64> {
    format::check(&output, "edges with signs, layers or direction", &["csv"])?;
    let mut count = 0;
    output.deliver(|out| {
        let separator = separator(&out.extension());
        let header: Vec<_> =
            ["source", "target"].into_iter().chain(columns.into_iter().flatten()).collect();
        writeln!(out, "{}", header.join(&char::from(separator).to_string()))?;
        count = write_lines(out, separator, edges.into_iter())?;
        Ok(())
    })?;
    Ok(count)
}

/// Fails if [`write_edges`] has no format for the name of `output`.
pub fn check_edges_format(output: &Output) -> Result<()> {
    format::check(output, "edges", &["csv", "mtx"])
}

fn bare(ends: (u32, u32)) -> ((u32, u32), [Option<i8>; 0]) {
    (ends, [])
}

fn write_lines<const N: usize>(
    out: &mut impl Write,
    separator: u8,
    edges: impl Iterator<Item = ((u32, u32), [Option<i8>; N])>,
) -> io::Result<u64> {
    let (mut edges, mut batch, mut count) = (edges.fuse(), Vec::new(), 0);
    loop {
        batch.clear();
        batch.extend(edges.by_ref().take(BATCH));
        if batch.is_empty() {
            return Ok(count);
        }
        count += batch.len() as u64;
        write_rows(out, batch.len(), 16, |row, text| {
            let ((source, target), cells) = batch[row];
            push_number(source, text);
            text.push(separator);
            push_number(target, text);
            for cell in cells.into_iter().flatten() {
                text.push(separator);
                text.extend((cell < 0).then_some(b'-'));
                push_number(cell.unsigned_abs().into(), text);
            }
            text.push(b'\n');
        })?;
    }
}
