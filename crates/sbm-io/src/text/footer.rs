//! The last few rows of a table, where an empty row sets them apart.

use super::{Dialect, lines};

/// Bytes beyond these are no remark on a table, but more of it.
const LONGEST: usize = 1 << 10;

/// Where these whole rows may end in a footer: at the empty row above it, or else at the empty rows
/// that end them, since a footer may follow.
pub(super) fn start(rows: &[u8], dialect: Dialect) -> usize {
    let filled = rows.iter().rposition(|&byte| !dialect.is_empty(&[byte])).map_or(0, |at| at + 1);
    let from = filled.saturating_sub(LONGEST);
    // The first line may have started before the window.
    let lines = lines(&rows[from..]).skip(usize::from(from > 0));
    let empty = lines.filter(|line| dialect.is_empty(line.1)).map(|line| from + line.0);
    let nearest = empty.min_by_key(|&at| (at >= filled, at.abs_diff(filled)));
    // An empty line may be part of a quoted field.
    nearest.filter(|&at| dialect.whole_rows(&rows[..at]) == at).unwrap_or(rows.len())
}
