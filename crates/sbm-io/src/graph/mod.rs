//! From a file in any format to a graph and the names of its nodes.

mod adjacency;
mod batch;
mod blocks;
mod build;
mod declared;
mod edge_list;
mod format;
mod gexf;
mod gml;
mod graphml;
mod layers;
mod lists;
mod matrix;
mod matrix_market;
mod metis;
mod modes;
mod node_link;
mod npz;
mod pajek;
mod reading;
mod sink;
pub(crate) mod sparse;
mod weight;
mod xml;

use std::io;
use std::path::Path;

use sbm_core::Graph;

use adjacency::Likeness;
pub(crate) use batch::{Batch, Tag, UNDIRECTED, renumbered};
pub use format::Format;
use modes::Claim;
pub use reading::{Direction, Reading, SharedIds};
use sink::{Sink, Visitor};
pub(crate) use weight::SIGN;

use crate::content::{Choices, Content};
use crate::error::{Error, ErrorKind, Result, malformed};
use crate::input::extension;
use crate::text::{Origin, Sample, Text};
use crate::typed::array;
use crate::{Column, Names, Numbering, TableOptions};

/// A graph as read from a file.
#[derive(Debug, Clone)]
pub struct NamedGraph {
    /// The graph. Loops are dropped and repeated edges are merged.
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
    /// The final number of each layer in the tags.
    pub(crate) layers: Vec<u8>,
    claim: Option<Claim>,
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
    sheet: Option<String>,
    source: Option<Column>,
    target: Option<Column>,
    weight: Option<Column>,
    unweighted: bool,
    layer: Option<Column>,
    directed: Option<bool>,
    two_mode: Option<bool>,
    node_names: Option<NodeNames>,
    annotated: bool,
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

    /// Sets the sheet of a workbook, by its name in any letter case or else by its position from 1.
    pub fn sheet(self, sheet: impl Into<Option<String>>) -> Self {
        Self { sheet: sheet.into(), ..self }
    }

    /// Sets the column that holds one end of each edge.
    pub fn source(self, column: impl Into<Option<Column>>) -> Self {
        Self { source: column.into(), ..self }
    }

    /// Sets the column that holds the other end.
    pub fn target(self, column: impl Into<Option<Column>>) -> Self {
        Self { target: column.into(), ..self }
    }

    /// Sets the column or edge attribute that holds the weights, or words such as `inhibition`.
    pub fn weight(self, column: impl Into<Option<Column>>) -> Self {
        Self { weight: column.into(), ..self }
    }

    /// Ignores the file's weights and signs. A zero in a matrix is still no edge.
    pub fn unweighted(self, unweighted: bool) -> Self {
        Self { unweighted, ..self }
    }

    /// Sets the column or edge attribute that puts each edge in a layer.
    pub fn layer(self, column: impl Into<Option<Column>>) -> Self {
        Self { layer: column.into(), ..self }
    }

    /// Sets whether edges point from source to target. Unless this is set, they do where the file
    /// says so. A file that says the opposite cannot be read as directed.
    pub fn directed(self, directed: impl Into<Option<bool>>) -> Self {
        Self { directed: directed.into(), ..self }
    }

    /// Sets whether sources and targets, or rows and columns, are different nodes even where their
    /// ids agree. Unless this is set, the file and the names of its columns decide. With `false`
    /// the graph has no sides, and a two-mode table is refused.
    pub fn two_mode(self, two_mode: impl Into<Option<bool>>) -> Self {
        Self { two_mode: two_mode.into(), ..self }
    }

    fn asks_two_modes(&self) -> bool {
        self.two_mode == Some(true)
    }

    /// Sets what names the nodes of a GML, GraphML, GEXF, Pajek or JSON file.
    pub fn node_names(self, names: impl Into<Option<NodeNames>>) -> Self {
        Self { node_names: names.into(), ..self }
    }

    /// Keeps labels, attributes, positions and direction in [`Reading::annotations`], at 32 bytes
    /// an edge and as many for each value, beside its text.
    pub fn annotated(self, annotated: bool) -> Self {
        Self { annotated, ..self }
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
    /// Memory depends on the nodes alone, except for JSON, NumPy files, workbooks, and Parquet that
    /// cannot seek.
    ///
    /// An edge is a pair of keys, which [`Visited::numbering`] turns into nodes afterwards. Loops
    /// and edges of weight 0 are left out; repeats are not. The edges of a batch without weights
    /// weigh 1. Layers are not handed on. Fails as [`GraphReader::read`] does, or with the first error of `visit`.
    pub fn visit<E: From<Error> + Send>(
        &self,
        path: impl AsRef<Path>,
        mut visit: impl FnMut(&[(u32, u32)], Option<&[f64]>) -> Result<(), E> + Send,
    ) -> Result<Visited, E> {
        self.visit_batches(path.as_ref(), |Batch { edges, weights, .. }| {
            let mut all = weights.to_vec();
            all.resize(if all.is_empty() { 0 } else { edges.len() }, 1.0);
            visit(edges, (!all.is_empty()).then_some(&all))
        })
    }

    pub(crate) fn visit_batches<E: From<Error> + Send>(
        &self,
        path: &Path,
        mut visit: impl FnMut(Batch) -> Result<(), E> + Send,
    ) -> Result<Visited, E> {
        let mut failure = None;
        let visited = self.scan(path, &mut |batch| {
            visit(batch).map_err(|error| {
                failure = Some(error);
                io::ErrorKind::Other.into()
            })
        });
        visited.map_err(|error| failure.unwrap_or_else(|| error.in_file(path).into()))
    }

    fn scan(&self, path: &Path, visit: &mut Visitor) -> Result<Visited> {
        let mut sink = Sink::new(visit, self);
        let nodes = self.read_any(path, &mut sink)?;
        let visited = sink.finish(nodes)?;
        let reading = &visited.reading;
        let is_missing = |asked: &&Column| {
            let is_sign = reading.signs.is_some()
                && (reading.columns.is_some() || asked.is_called(SIGN.as_bytes()));
            reading.weights.is_none() && !self.unweighted && !is_sign
        };
        if let Some(asked) = self.weight.as_ref().filter(is_missing) {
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
        Ok(visited)
    }

    /// Whether the edges are to point from source to target.
    fn uses_direction(&self, reading: &Reading) -> Result<bool, ErrorKind> {
        let cause = match (self.directed, reading.direction) {
            (Some(true), _) if reading.two_mode.is_some() => {
                "they join the sides of a two-mode table"
            }
            (Some(true), Direction::Undirected) if reading.format.is_matrix() => {
                "the file stores one triangle of a symmetric matrix"
            }
            (Some(true), Direction::Undirected) => "the file says that they are undirected",
            (_, Direction::Symmetric) => return Ok(false),
            (asked, stated) => {
                return Ok(
                    reading.two_mode.is_none() && asked.unwrap_or(stated == Direction::Directed)
                );
            }
        };
        Err(ErrorKind::NoDirection(cause))
    }

    fn read_any(&self, path: &Path, sink: &mut Sink) -> Result<Nodes> {
        let positions = self.columns().any(Column::is_position);
        let text = match Content::open(path, Choices { sheet: self.sheet.as_deref(), positions })? {
            Content::Text(text) => text,
            Content::Sparse(archive) => {
                self.settle_format(Format::Npz, sink)?;
                return Ok(npz::read(&archive, sink)?);
            }
            Content::Array(array) => {
                let [rows, columns] = array.axes()?;
                let seems_edges =
                    self.columns().next().is_some() || array::lists_edges(rows, columns);
                if self.format.map_or(seems_edges, |format| format == Format::EdgeList) {
                    array::open(array)?
                } else {
                    self.settle_format(Format::AdjacencyMatrix, sink)?;
                    return Ok(npz::read_dense(&array, sink)?);
                }
            }
        };
        let format = match text.origin {
            Origin::Text if self.format.is_some() => self.format,
            Origin::Text => Format::of_text(text.start(), &extension(path))?.or_else(|| {
                (self.columns().next().is_none() && metis::is_metis(&text)).then_some(Format::Metis)
            }),
            Origin::Array => Some(Format::EdgeList),
            Origin::Parquet(_) => Some(Format::Parquet),
            Origin::Workbook => Some(Format::Workbook),
        };
        format.map_or(Ok(()), |format| self.settle_format(format, sink))?;
        match format {
            Some(Format::MatrixMarket) => matrix_market::read(text, sink),
            Some(Format::Metis) => metis::read(text, sink),
            Some(Format::Pajek) => pajek::read(self, text, sink),
            Some(Format::Gml) => gml::read(self, text, sink),
            Some(Format::GraphMl) => graphml::read(self, text, sink),
            Some(Format::Gexf) => gexf::read(self, text, sink),
            Some(Format::AdjacencyList | Format::Sif) => lists::read(self, text, sink),
            Some(Format::NodeLink) => Ok(node_link::read(self, text, sink)?),
            Some(format @ (Format::Npz | Format::Parquet | Format::Workbook))
                if text.is_plain() =>
            {
                Err(malformed(format!("this is text, not {format}")).into())
            }
            _ => self.read_table(text, sink),
        }
    }

    /// The columns that were asked for.
    fn columns(&self) -> impl Iterator<Item = &Column> {
        [&self.source, &self.target, &self.weight, &self.layer].into_iter().flatten()
    }

    /// Any table may be said to hold edges or a matrix. No other format can stand for another.
    fn settle_format(&self, found: Format, sink: &mut Sink) -> Result<(), ErrorKind> {
        sink.reading.format = found;
        if found.is_matrix() || found == Format::Metis {
            sink.modes.ignore_ends();
        }
        match (self.format.unwrap_or(found), found) {
            (Format::EdgeList | Format::AdjacencyMatrix, Format::Parquet | Format::Workbook) => {
                Ok(())
            }
            (asked, _) if asked != found => Err(malformed(format!("this is {found}, not {asked}"))),
            _ => Ok(()),
        }
    }

    fn read_table(&self, mut text: Text, sink: &mut Sink) -> Result<Nodes> {
        let sample = Sample::take(&mut text, self.table)?;
        let shape = adjacency::Shape::of(&sample);
        let likeness = match (self.format, &text.origin) {
            (Some(Format::AdjacencyMatrix), _) => Likeness::Asked,
            (Some(Format::EdgeList), _) | (_, Origin::Array) => Likeness::Edges,
            _ if self.columns().next().is_some() => Likeness::Edges,
            _ => shape.likeness(&sample),
        };
        if likeness == Likeness::Edges {
            return edge_list::read(self, &sample, text, sink);
        }
        if let Some(list) = sample.schema.lists.first().filter(|_| likeness != Likeness::Asked) {
            let header = sample.rows.first().map_or(&[][..], |row| &row.fields);
            return Err(edge_list::in_a_list(header, list.start).into());
        }
        sink.reading.format = Format::AdjacencyMatrix;
        sink.modes.ignore_ends();
        adjacency::read(shape, likeness, &sample, text, sink)
    }
}
