//! Reads and writes small files through the public API.

mod annotations;
mod crosstabs;
mod drawn_tables;
mod edge_lists;
mod formats;
mod guessed_ends;
mod kinds;
mod other_tools;
mod properties;
mod tables;
mod typed;
mod writing;

use std::path::PathBuf;

use sbm_io::{Error, GraphReader, NamedGraph, Names};
use tempfile::TempDir;

/// A file that is removed with its folder when dropped.
struct Saved {
    path: PathBuf,
    folder: TempDir,
}

fn save(name: &str, content: impl AsRef<[u8]>) -> Saved {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    Saved { path, folder }
}

fn read_with(
    reader: GraphReader,
    name: &str,
    content: impl AsRef<[u8]>,
) -> Result<NamedGraph, Error> {
    reader.read(&save(name, content).path)
}

#[track_caller]
fn read(name: &str, content: impl AsRef<[u8]>) -> NamedGraph {
    read_with(GraphReader::default(), name, content).unwrap()
}

#[track_caller]
fn refusal(name: &str, content: impl AsRef<[u8]>) -> Error {
    read_with(GraphReader::default(), name, content).unwrap_err()
}

fn texts(names: &Names) -> Vec<String> {
    (0..names.len()).map(|node| names.text(node)).collect()
}

/// The edges as `a-b c-d:2.5`, with the weights that are not 1.
fn edges(read: &NamedGraph) -> String {
    let id = |node: u32| String::from_utf8_lossy(&read.names.id(node as usize)).into_owned();
    let spelled = read.graph.edges().map(|(u, v, weight)| {
        let weight = if weight == 1.0 { String::new() } else { format!(":{weight}") };
        format!("{}-{}{weight}", id(u), id(v))
    });
    spelled.collect::<Vec<_>>().join(" ")
}

/// A NumPy file with this type, shape and content.
fn npy(kind: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}\n");
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()];
    start.concat().into_iter().chain(data).collect()
}
