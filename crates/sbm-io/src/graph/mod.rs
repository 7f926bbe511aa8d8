//! From a file in any format to a graph and the names of its nodes.

mod adjacency;
mod blocks;
mod build;
mod declared;
mod edge_list;
mod format;
mod gexf;
mod gml;
mod graphml;
mod matrix;
mod matrix_market;
mod metis;
mod npz;
mod pajek;
mod parquet;
mod reading;
mod sink;
mod xml;

use std::io;
use std::path::Path;

use sbm_core::Graph;

pub use format::Format;
pub use reading::{Direction, Reading};
use sink::{Sink, Visitor};

use crate::error::{Error, ErrorKind, Result, malformed};
use crate::input::{Input, extension};
use crate::text::{Sample, Text};
use crate::{Column, Names, Numbering, TableOptions, npy};

/// A graph as read from a file.
#[derive(Debug, Clone)]
pub struct NamedGraph {
    /// The graph. Direction is ignored, loops are dropped and repeated edges are merged.
    pub graph: Graph,
    /// The name of each node.
    pub names: Names,
    /// How the file was understood.
    pub reading: Reading,
}

/// What is known after [`GraphReader::visit`] has seen the last edge.
#[derive(Debug, Clone)]
pub struct Visited {
    /// The name of each node.
    pub names: Names,
    /// The node of each key that was visited.
    pub numbering: Numbering,
    /// How the file was understood.
    pub reading: Reading,
}

/// What names the nodes in formats that give them both an id and a label.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeNames {
    /// The ids that the edges refer to.
    Ids,
    /// The labels, which must all differ.
    Labels,
}

/// Reads graphs. Whatever is not set is seen from the file's name and content.
#[derive(Debug, Clone, Default)]
pub struct GraphReader {
    format: Option<Format>,
    table: TableOptions,
    source: Option<Column>,
    target: Option<Column>,
    weight: Option<Column>,
    unweighted: bool,
    node_names: Option<NodeNames>,
    memory: Option<usize>,
}

type Nodes = (Names, Numbering);

impl GraphReader {
    /// Sets the format.
    pub fn format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Sets how an edge list or adjacency matrix is split into rows and fields.
    pub fn table(self, table: TableOptions) -> Self {
        Self { table, ..self }
    }

    /// Sets the column that holds one end of each edge.
    pub fn source(self, column: impl Into<Option<Column>>) -> Self {
        Self { source: column.into(), ..self }
    }

    /// Sets the column that holds the other end.
    pub fn target(self, column: impl Into<Option<Column>>) -> Self {
        Self { target: column.into(), ..self }
    }

    /// Sets the column or edge attribute that holds the weights.
    pub fn weight(self, column: impl Into<Option<Column>>) -> Self {
        Self { weight: column.into(), ..self }
    }

    /// Ignores the file's weights. A zero in a matrix is still no edge.
    pub fn unweighted(self, unweighted: bool) -> Self {
        Self { unweighted, ..self }
    }

    /// Sets what names the nodes of a GML, GraphML, GEXF or Pajek file.
    pub fn node_names(self, names: impl Into<Option<NodeNames>>) -> Self {
        Self { node_names: names.into(), ..self }
    }

    /// Makes [`GraphReader::read`] fail with [`ErrorKind::Memory`] before it would take more bytes.
    pub fn memory(self, bytes: impl Into<Option<usize>>) -> Self {
        Self { memory: bytes.into(), ..self }
    }

    /// Reads the graph at `path`, in linear time and, without weights, 20 bytes an edge at the peak.
    ///
    /// Fails if the file is malformed, ambiguous, past a [limit](crate::limits), or has no edges.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<NamedGraph> {
        self.build(path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Hands the edges at `path` to `visit` in batches, in the file's order, and keeps none.
    /// Memory depends on the nodes alone, except for `.npz` files and Parquet that cannot seek.
    ///
    /// An edge is a pair of keys, which [`Visited::numbering`] turns into nodes afterwards. Loops
    /// and edges of weight 0 are left out; repeats are not. The edges of a batch without weights
    /// weigh 1. Fails as [`GraphReader::read`] does, or with the first error of `visit`.
    pub fn visit<E: From<Error> + Send>(
        &self,
        path: impl AsRef<Path>,
        mut visit: impl FnMut(&[(u32, u32)], Option<&[f64]>) -> Result<(), E> + Send,
    ) -> Result<Visited, E> {
        let mut failure = None;
        let visited = self.scan(path.as_ref(), &mut |edges, weights| {
            visit(edges, weights).map_err(|error| {
                failure = Some(error);
                io::ErrorKind::Other.into()
            })
        });
        visited.map_err(|error| failure.unwrap_or_else(|| error.in_file(path.as_ref()).into()))
    }

    fn scan(&self, path: &Path, visit: &mut Visitor) -> Result<Visited> {
        let mut sink = Sink::new(visit, self.unweighted);
        let (names, numbering) = self.read_any(path, &mut sink)?;
        let reading = sink.finish()?;
        if reading.entries == reading.loops + reading.zero_weights {
            return Err(ErrorKind::Empty("edges").into());
        }
        if let Some(asked) =
            self.weight.as_ref().filter(|_| reading.weights.is_none() && !self.unweighted)
        {
            return Err(ErrorKind::Columns(format!(
                "no edge has a weight called {:?}",
                asked.name()
            ))
            .into());
        }
        if (self.source.is_some() || self.target.is_some()) && reading.columns.is_none() {
            return Err(
                malformed(format!("{} has no columns to choose from", reading.format)).into()
            );
        }
        Ok(Visited { names, numbering, reading })
    }

    fn read_any(&self, path: &Path, sink: &mut Sink) -> Result<Nodes> {
        let input = Input::open(path)?;
        if let Some(format @ (Format::Npz | Format::Parquet)) =
            self.format.or(Format::of_magic(&input.magic))
        {
            sink.reading.format = format;
            let read = if format == Format::Npz {
                npz::read(input, sink)
            } else {
                parquet::read(self, input, sink)
            };
            return Ok(read?);
        }
        if input.magic.starts_with(npy::MAGIC) {
            sink.reading.format = Format::AdjacencyMatrix;
            return Ok(npz::read_dense(input, sink)?);
        }
        let text = input.into_text()?;
        let format = match self.format {
            None => Format::of_text(text.start(), &extension(path))?,
            given => given,
        };
        sink.reading.format = format.unwrap_or_default();
        match format {
            Some(Format::MatrixMarket) => matrix_market::read(text, sink),
            Some(Format::Metis) => metis::read(text, sink),
            Some(Format::Pajek) => pajek::read(self, text, sink),
            Some(Format::Gml) => gml::read(self, text, sink),
            Some(Format::GraphMl) => graphml::read(self, text, sink),
            Some(Format::Gexf) => gexf::read(self, text, sink),
            _ => self.read_table(text, sink),
        }
    }

    fn read_table(&self, mut text: Text, sink: &mut Sink) -> Result<Nodes> {
        let sample = Sample::take(&mut text, self.table)?;
        let shape = adjacency::Shape::of(&sample);
        let has_columns = self.source.is_some() || self.target.is_some() || self.weight.is_some();
        let seems_matrix = || !has_columns && shape.is_plausible(&sample);
        if self.format.map_or_else(seems_matrix, |format| format == Format::AdjacencyMatrix) {
            sink.reading.format = Format::AdjacencyMatrix;
            return adjacency::read(shape, &sample, text, sink);
        }
        edge_list::read(self, &sample, text, sink)
    }
}
