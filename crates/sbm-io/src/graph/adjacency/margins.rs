//! The last row and the last column of a crosstab, which may total the others.

use super::shape::{Shape, value};
use crate::error::{ErrorKind, malformed, quoted};
use crate::text::{Sample, Tally, is_total};

/// The name of the last column, if it sums the others in the first rows.
pub(super) fn total_column<'a>(
    shape: &'a Shape,
    sample: &Sample,
) -> Result<Option<&'a [u8]>, ErrorKind> {
    let name = shape.preamble.header.last().filter(|name| shape.columns > 2 && is_total(name));
    let Some(name) = name else { return Ok(None) };
    let skip = usize::from(shape.row_names);
    let lines = sample.rows[shape.preamble.first_row..].iter().map(|row| {
        let entry = |column| value(row.cell(skip + column)).unwrap_or_default();
        (Tally::of((0..shape.columns - 1).map(entry)), entry(shape.columns - 1))
    });
    Ok(is_margin("column", name, lines)?.then_some(name))
}

/// Whether a row or column that is called a total is one. Each line is its cell and those that it
/// would sum. Averages are refused, as a node's entries could look the same.
pub(super) fn is_margin(
    side: &str,
    name: &[u8],
    mut lines: impl Iterator<Item = (Tally, f64)> + Clone,
) -> Result<bool, ErrorKind> {
    if lines.clone().all(|(cells, total)| cells.sums_to(total)) {
        return Ok(true);
    }
    if lines.all(|(cells, total)| cells.may_average(total)) {
        return Err(malformed(format!(
            "the last {side}, {}, seems to average the others; save the table without margins or, \
             if it is a node, rename it",
            quoted(name)
        )));
    }
    Ok(false)
}

pub(super) fn note(side: &str, name: &[u8]) -> String {
    format!("the last {side}, {}, sums the others and is no node", quoted(name))
}
