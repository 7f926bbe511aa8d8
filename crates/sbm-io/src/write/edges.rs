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
                count = write_pairs(&mut entries, b' ', lower)?;
                writeln!(out, "%%MatrixMarket matrix coordinate pattern symmetric")?;
                writeln!(out, "{nodes} {nodes} {count}")?;
                io::Seek::rewind(&mut entries)?;
                io::copy(&mut entries, out)?;
            }
            extension => {
                if extension == "csv" {
                    writeln!(out, "source,target")?;
                }
                count = write_pairs(out, separator(extension), edges)?;
            }
        }
        Ok(())
    })?;
    Ok(count)
}

/// Fails if [`write_edges`] has no format for the name of `output`.
pub fn check_edges_format(output: &Output) -> Result<()> {
    format::check(output, "edges", &["csv", "mtx"])
}

fn write_pairs(
    out: &mut impl Write,
    separator: u8,
    edges: impl Iterator<Item = (u32, u32)>,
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
            push_number(batch[row].0, text);
            text.push(separator);
            push_number(batch[row].1, text);
            text.push(b'\n');
        })?;
    }
}
