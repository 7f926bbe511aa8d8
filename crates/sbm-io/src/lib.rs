//! Reads graphs, labels and points from the files that people have, and writes results that other
//! tools can open.
//!
//! Nodes are numbered in the order of their [`Names`], so the order of a file's rows never
//! matters. The path `-` is standard input, and gzip and zstd are undone on the way.
//!
//! ```
//! use sbm_io::{GraphReader, Output, ResultTable};
//!
//! let folder = tempfile::tempdir()?;
//! let (edges, result) = (folder.path().join("edges.csv"), folder.path().join("groups.tsv"));
//! std::fs::write(&edges, "from,to\nbob,ann\ncy,bob\ndi,ed\n")?;
//!
//! let read = GraphReader::default().read(&edges)?;
//! let groups = read.graph.components();
//! ResultTable::new(&read.names, &groups).write(Output::create(&result)?)?;
//! assert!(std::fs::read_to_string(&result)?.contains("ann\t0\t\nbob\t0\t\ncy\t0\t\ndi\t1\t\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annotations;
mod content;
mod disk;
mod error;
mod graph;
mod input;
mod json;
mod labels;
mod names;
mod npy;
mod points;
mod survey;
mod text;
mod typed;
mod write;

pub mod limits;

pub use annotations::Annotations;
pub use disk::{DiskGraph, StreamedGraph};
pub use error::{Error, ErrorKind};
pub use graph::{
    Direction, Format, GraphReader, NamedGraph, NodeNames, Reading, SharedIds, Visited,
};
pub use labels::{Labels, Matched};
pub use names::{Names, Numbering, Sides};
pub use points::{NamedPoints, PointReader, read_embedding};
pub use survey::{AnswerLog, Answered, Items, Reply, read_reply};
pub use text::{Column, TableOptions, split_rows};
pub use write::{
    Mark, Output, ResultTable, Table, Values, check_edges_format, check_embedding_format, joined,
    name_new_classes, row_names_path, write_edge_table, write_edges, write_embedding,
    write_embedding_in_order, write_labels, write_memberships, write_row_names,
};
