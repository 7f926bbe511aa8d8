//! The graph formats, and how one is recognised.

use std::fmt;

use memchr::memmem;

use super::lists;
use crate::error::{ErrorKind, malformed};
use crate::text::{lines, words};

const PAJEK_OPENINGS: [&[u8]; 8] = [
    b"*vertices",
    b"*network",
    b"*links",
    b"*edges",
    b"*arcs",
    b"*bipartite",
    b"*states",
    b"*multilayer",
];

/// A file format for graphs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Format {
    /// A table with an edge in each row.
    #[default]
    EdgeList,
    /// A table with a row and a column for each node, or with one kind of node in its rows and
    /// another in its columns.
    AdjacencyMatrix,
    /// Matrix Market, as coordinates or as an array.
    MatrixMarket,
    /// The adjacency lists of METIS.
    Metis,
    /// A Pajek network.
    Pajek,
    /// The Graph Modelling Language.
    Gml,
    /// GraphML.
    GraphMl,
    /// Gephi's GEXF.
    Gexf,
    /// A sparse matrix saved by `scipy.sparse.save_npz`.
    Npz,
    /// A Parquet table, in one file or in a folder of parts.
    Parquet,
    /// A sheet of an `.xlsx` workbook.
    Workbook,
    /// A node and its neighbours in each row.
    AdjacencyList,
    /// Cytoscape's simple interaction format.
    Sif,
    /// JSON with lists of nodes and links.
    NodeLink,
}

impl Format {
    /// Whether the edges are the entries of a matrix.
    pub(crate) fn is_matrix(self) -> bool {
        matches!(self, Self::AdjacencyMatrix | Self::MatrixMarket | Self::Npz)
    }

    /// Every format.
    pub const ALL: [Self; 14] = [
        Self::EdgeList,
        Self::AdjacencyMatrix,
        Self::MatrixMarket,
        Self::Metis,
        Self::Pajek,
        Self::Gml,
        Self::GraphMl,
        Self::Gexf,
        Self::Npz,
        Self::Parquet,
        Self::Workbook,
        Self::AdjacencyList,
        Self::Sif,
        Self::NodeLink,
    ];

    /// A short name in lower case, for options and reports.
    pub fn key(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::EdgeList => ("edges", "edge list"),
            Self::AdjacencyMatrix => ("matrix", "adjacency matrix"),
            Self::MatrixMarket => ("mtx", "Matrix Market"),
            Self::Metis => ("metis", "METIS"),
            Self::Pajek => ("pajek", "Pajek"),
            Self::Gml => ("gml", "GML"),
            Self::GraphMl => ("graphml", "GraphML"),
            Self::Gexf => ("gexf", "GEXF"),
            Self::Npz => ("npz", "SciPy sparse matrix"),
            Self::Parquet => ("parquet", "Parquet"),
            Self::Workbook => ("xlsx", "Excel workbook"),
            Self::AdjacencyList => ("adjlist", "adjacency list"),
            Self::Sif => ("sif", "SIF"),
            Self::NodeLink => ("json", "node-link JSON"),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.names().1)
    }
}

impl Format {
    /// `None` for a table, which may be an edge list or a matrix.
    pub(crate) fn of_text(start: &[u8], extension: &str) -> Result<Option<Self>, ErrorKind> {
        let start = start[..start.len().min(1 << 16)].trim_ascii_start().to_ascii_lowercase();
        let holds = |word: &[u8]| memmem::find(&start, word).is_some();
        let content = lines(&start)
            .map(|(_, line)| line.trim_ascii())
            .filter(|line| !matches!(line, [] | [b'%' | b'#', ..]));
        let opens_graph = |line: &[u8], next: &[u8]| {
            line.strip_prefix(b"graph").is_some_and(|rest| {
                if rest.is_empty() { next } else { rest.trim_ascii() }.starts_with(b"[")
            })
        };
        let top: Vec<_> = content.take(10).chain([&b""[..]]).collect();
        let first = top[0];
        let unreadable = |name| {
            Err(malformed(format!(
                "{name} cannot be read as a graph; export an edge list or GraphML"
            )))
        };
        Ok(Some(match extension {
            _ if start.starts_with(b"%%matrixmarket") || start.starts_with(b"%matrixmarket") => {
                Self::MatrixMarket
            }
            _ if start.starts_with(b"<") && holds(b"<graphml") => Self::GraphMl,
            _ if start.starts_with(b"<") && holds(b"<gexf") => Self::Gexf,
            _ if PAJEK_OPENINGS.contains(&words(first).next().unwrap_or_default()) => Self::Pajek,
            _ if top.windows(2).any(|pair| opens_graph(pair[0], pair[1])) => Self::Gml,
            "mtx" | "mm" => Self::MatrixMarket,
            "graph" | "metis" => Self::Metis,
            "gml" => Self::Gml,
            "graphml" => Self::GraphMl,
            "gexf" => Self::Gexf,
            "paj" => Self::Pajek,
            "sif" => Self::Sif,
            "adjlist" => Self::AdjacencyList,
            _ if lists::is_from_networkx(&start) => Self::AdjacencyList,
            _ if ["<?xml", "<!doctype", "<html", "<table"]
                .iter()
                .any(|tag| start.starts_with(tag.as_bytes())) =>
            {
                return unreadable("this XML or HTML");
            }
            _ if matches!(first, b"[" | [b'[', b'{' | b'[', ..]) => {
                return unreadable("a JSON array");
            }
            _ if start
                .strip_prefix(b"{")
                .is_some_and(|rest| rest.trim_ascii().starts_with(b"\"")) =>
            {
                Self::NodeLink
            }
            "json" => Self::NodeLink,
            "dot" | "gv" | "gdf" | "dl" | "dimacs" | "lgl" | "tgf" | "gw" | "g6" | "s6" => {
                return unreadable(&format!("a .{extension} file"));
            }
            _ if matches!(words(first).next(), Some(b"graph" | b"digraph" | b"strict"))
                && first.contains(&b'{') =>
            {
                return unreadable("DOT");
            }
            _ => return Ok(None),
        }))
    }
}
