//! Bounds far above real use. A file that passes one is refused before its claim costs memory.

use crate::ErrorKind;

/// Nodes in a graph.
pub const NODES: usize = 1_000_000_000;
/// Nodes that a header may declare beyond two for each edge that the file lists.
pub const UNLISTED_NODES: usize = 10_000_000;
/// Bytes in a line, a quoted field or an XML tag.
pub const LINE_BYTES: usize = 64 << 20;
/// Fields in a row of a table.
pub const COLUMNS: usize = 1_000_000;
/// Levels of nesting in GML and XML.
pub const NESTING: usize = 256;

pub(crate) fn check(count: usize, limit: usize, what: &'static str) -> Result<(), ErrorKind> {
    if count > limit { Err(ErrorKind::Limit { what, limit }) } else { Ok(()) }
}

/// Larger numbers of communities in an earlier result are not kept as numbers, since tables grow with them.
pub const LARGEST_KEPT_NUMBER: u32 = 1 << 24;
