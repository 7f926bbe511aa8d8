//! The arguments that say which graph to read, and how.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sbm_io::{
    Column, ErrorKind, Format, GraphReader, NamedGraph, NodeNames, Output, Reading, ResultTable,
    SharedIds, TableOptions,
};

use crate::failure::with_hint;

pub const HEADING: &str = "Reading the input";

#[derive(Debug, Clone, clap::Args)]
pub struct GraphArgs {
    /// The graph: an edge list or matrix as text, Parquet, .xlsx or NumPy, or an adjacency list,
    /// Matrix Market, METIS, Pajek, GML, GraphML, GEXF, SIF or JSON; - for standard input
    #[arg(value_name = "GRAPH")]
    pub path: PathBuf,

    /// The graph's format [default: by its first bytes and extension]
    #[arg(long, value_parser = formats(), help_heading = HEADING)]
    format: Option<Format>,

    /// The column with one end of each edge, by name or by position from 1
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    source: Option<Column>,

    /// The column with the other end
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    target: Option<Column>,

    /// The column or edge attribute with the weights, or with signs such as activation and inhibition
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    weight: Option<Column>,

    /// Ignore the weights and signs
    #[arg(long, conflicts_with = "weight", help_heading = HEADING)]
    unweighted: bool,

    /// Edges point from source to target [default: where the file says so]
    #[arg(long, conflicts_with_all = ["undirected", "two_mode"], help_heading = HEADING)]
    directed: bool,

    /// Ignore the direction that the file gives
    #[arg(long, help_heading = HEADING)]
    undirected: bool,

    /// Sources and targets, or rows and columns, are different nodes even where their ids agree
    #[arg(long, help_heading = HEADING)]
    two_mode: bool,

    /// A source and a target of the same id are one node, whatever their columns are called
    #[arg(long, conflicts_with = "two_mode", help_heading = HEADING)]
    one_mode: bool,

    /// The column or edge attribute with each edge's layer, such as a kind of tie or a year
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    layer: Option<Column>,

    /// What names the nodes in GML, GraphML, GEXF, Pajek and JSON
    #[arg(long, value_parser = ["id", "label"], value_name = "FROM", help_heading = HEADING)]
    node_names: Option<String>,

    #[command(flatten)]
    table: TableArgs,

    #[arg(skip)]
    annotated: bool,
}

#[derive(Debug, Clone, clap::Args)]
pub struct TableArgs {
    /// What separates the fields: space, tab, comma, semicolon or one character
    #[arg(long, value_parser = separator, value_name = "SEP", help_heading = HEADING)]
    separator: Option<u8>,

    /// The first row names the columns
    #[arg(long, overrides_with = "no_header", help_heading = HEADING)]
    header: bool,

    /// The first row is data
    #[arg(long, help_heading = HEADING)]
    no_header: bool,

    /// Lines that start with # or % are comments
    #[arg(long, overrides_with = "no_comments", help_heading = HEADING)]
    comments: bool,

    /// Lines that start with # or % are data
    #[arg(long, help_heading = HEADING)]
    no_comments: bool,

    /// The sheet of a workbook that has several, by name or by position from 1
    #[arg(long, help_heading = HEADING)]
    pub sheet: Option<String>,
}

impl GraphArgs {
    /// Reads the graph and logs how.
    pub fn read(&self) -> anyhow::Result<NamedGraph> {
        let read = self.reader().read(&self.path).map_err(Self::explain)?;
        Self::log(read.names.len(), read.graph.edge_count() as u64, &read.reading);
        Ok(read)
    }

    /// The same arguments, set to keep all that `output` can hold of the input.
    pub fn for_output(&self, output: &Output) -> Self {
        Self { annotated: ResultTable::holds_graph(output), ..self.clone() }
    }

    /// The same arguments, for work that has no use for direction.
    pub fn undirected(&self) -> Self {
        Self { directed: false, undirected: true, ..self.clone() }
    }

    pub fn reader(&self) -> GraphReader {
        let node_names = |from| if from == "id" { NodeNames::Ids } else { NodeNames::Labels };
        GraphReader::default()
            .format(self.format)
            .table(self.table.options())
            .sheet(self.table.sheet.clone())
            .source(self.source.clone())
            .target(self.target.clone())
            .weight(self.weight.clone())
            .unweighted(self.unweighted)
            .directed(chosen(self.directed, self.undirected))
            .two_mode(chosen(self.two_mode, self.one_mode))
            .layer(self.layer.clone())
            .annotated(self.annotated)
            .node_names(self.node_names.as_deref().map(node_names))
    }

    /// Adds the flag to try to an error of [`GraphArgs::reader`].
    pub fn explain(error: sbm_io::Error) -> anyhow::Error {
        with_hint(error, |kind| match kind {
            ErrorKind::BadWeight(_) => Some("pass --unweighted to ignore weights"),
            ErrorKind::BadSign(_) => Some(
                "mend it, rename a column that holds no signs, or pass --unweighted to ignore signs and weights",
            ),
            ErrorKind::NoDirection(_) => Some("leave out --directed"),
            ErrorKind::OneMode(_) => Some("leave out --two-mode"),
            ErrorKind::TwoModes => Some("leave out --one-mode"),
            ErrorKind::Columns(_) => {
                Some("choose with --source, --target and --weight or --unweighted")
            }
            ErrorKind::AmbiguousMatrix(..) => Some("pass --format matrix or --format edges"),
            ErrorKind::AmbiguousSides(_) => {
                Some("if so, save a square table or an edge list, and if not, pass --two-mode")
            }
            ErrorKind::Ragged => Some(
                "pass --format adjlist or --format metis if they list neighbours, or else quote the names or pass --source and --target",
            ),
            ErrorKind::Width { separator: "spaces", .. } => Some(
                "quote names that hold spaces, or pass --separator, --format adjlist or --format metis",
            ),
            _ => None,
        })
    }

    /// The summary's lines on the input.
    pub fn log(nodes: usize, edges: u64, reading: &Reading) {
        tracing::info!("read {nodes} nodes and {edges} edges ({reading})");
        reading.notes.iter().for_each(|note| tracing::info!("note: {note}"));
        Self::advise(reading);
    }

    /// Names the flag that undoes what the reader assumed.
    pub fn advise(reading: &Reading) {
        match reading.shared_ids {
            Some(SharedIds::Merged) => tracing::info!(
                "if sources and targets are different kinds of thing, --two-mode separates them"
            ),
            Some(SharedIds::Separated) => tracing::info!(
                "if sources and targets are the same kind of thing, --one-mode merges them"
            ),
            None => {}
        }
    }
}

impl TableArgs {
    pub fn options(&self) -> TableOptions {
        TableOptions {
            separator: self.separator,
            header: chosen(self.header, self.no_header),
            comments: chosen(self.comments, self.no_comments),
        }
    }
}

fn chosen(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let find = |key: String| Format::ALL.into_iter().find(|format| format.key() == key);
    PossibleValuesParser::new(Format::ALL.map(Format::key))
        .map(move |key| find(key).unwrap_or_default())
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"space" => Ok(b' '),
        b"tab" | b"\\t" => Ok(b'\t'),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected space, tab, comma, semicolon or one punctuation mark"),
    }
}
