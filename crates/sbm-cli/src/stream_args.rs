//! The arguments that say where a graph's edges are kept.

use std::path::PathBuf;

use anyhow::{Result, bail};
use sbm_core::{EdgeSource, Graph};
use sbm_io::{DiskGraph, ErrorKind, NamedGraph, Names, Reading, StreamedGraph};

use crate::graph_args::GraphArgs;
use crate::memory;

const HEADING: &str = "Large graphs";
const HINT: &str = "pass --stream to keep its edges on disk";

#[derive(Debug, clap::Args)]
pub struct StreamArgs {
    /// Keep the edges in a temporary file, so that memory depends on the nodes alone
    #[arg(long, help_heading = HEADING)]
    pub stream: bool,

    /// The folder for that file, which needs 24 bytes an edge, 48 with weights, or 65 with direction
    /// or layers [default: the system's, as TMPDIR sets it]
    #[arg(long, value_name = "FOLDER", requires = "stream", help_heading = HEADING)]
    temp_dir: Option<PathBuf>,
}

/// What the memory of a command's work depends on.
#[derive(Clone, Copy)]
pub struct Size {
    pub nodes: usize,
    /// The edges in memory: none where they are streamed.
    pub edges: usize,
    /// The bytes that they take.
    pub graph_bytes: usize,
}

pub enum Edges {
    Memory(Graph),
    Disk(DiskGraph),
}

/// A graph file that has been read.
pub struct Input {
    pub edges: Edges,
    pub names: Names,
    pub reading: Reading,
}

impl Edges {
    pub fn in_memory(&self) -> Option<&Graph> {
        match self {
            Self::Memory(graph) => Some(graph),
            Self::Disk(_) => None,
        }
    }

    pub fn source(&self) -> &dyn EdgeSource {
        match self {
            Self::Memory(graph) => graph,
            Self::Disk(graph) => graph,
        }
    }
}

impl StreamArgs {
    /// Reads the graph and logs how. `needs` gives the bytes that the work will take beside the
    /// graph; where they are lacking, this fails instead of leaving the system to end the program.
    pub fn read(&self, input: &GraphArgs, needs: impl Fn(Size) -> usize) -> Result<Input> {
        let (edges, names, reading) = if self.stream {
            let folder = self.temp_dir.clone().unwrap_or_else(std::env::temp_dir);
            let read = input.reader().stream(&input.path, folder);
            let StreamedGraph { graph, names, reading } = read.map_err(explain)?;
            (Edges::Disk(graph), names, reading)
        } else {
            let read = input.reader().memory(memory::available()).read(&input.path);
            let NamedGraph { graph, names, reading } = read.map_err(explain)?;
            (Edges::Memory(graph), names, reading)
        };
        GraphArgs::log(names.len(), edges.source().edge_count() as u64, &reading);
        let held = edges.in_memory().map_or(0, Graph::edge_count);
        let each = if edges.in_memory().is_some_and(Graph::is_weighted) { 32 } else { 8 };
        let each =
            each + 2 * usize::from(reading.directed) + 16 * usize::from(!reading.layers.is_empty());
        let size = Size { nodes: names.len(), edges: held, graph_bytes: each * held };
        let (needed, streamed) = (needs(size), needs(Size { edges: 0, graph_bytes: 0, ..size }));
        if let Some(available) = memory::available().filter(|&available| available < needed) {
            let hint = if streamed <= available + size.graph_bytes {
                HINT
            } else {
                "its nodes are too many even for --stream"
            };
            let [needed, available] = [needed, available].map(|bytes| bytes / 1_000_000);
            bail!(
                "the graph needs about {needed} MB more memory, but {available} MB are available; {hint}"
            );
        }
        Ok(Input { edges, names, reading })
    }
}

fn explain(error: sbm_io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::Memory(_) | ErrorKind::Core(sbm_core::Error::TooLarge { what: "edges", .. }) => {
            anyhow::anyhow!("{error}; {HINT}")
        }
        ErrorKind::Core(sbm_core::Error::Storage(_)) => {
            anyhow::anyhow!("{error}; choose another folder with --temp-dir")
        }
        _ => GraphArgs::explain(error),
    }
}
