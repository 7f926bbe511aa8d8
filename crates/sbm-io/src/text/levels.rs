//! Headers of several rows. pandas writes one for each level of the columns, and below them a row
//! with the names of the index, if it has any.

use super::{Decimal, Row, Sample, is_missing};

/// If `rows` start with such a header, the lowest name of each column and the rows that it takes.
pub(super) fn stacked_header(rows: &[Row]) -> Option<(Vec<Vec<u8>>, usize)> {
    let width = Sample::width(rows);
    with_index_names(rows, width).or_else(|| {
        let groups_columns = |row: &&Row| {
            let names = row.fields.chunk_by(|name, next| name == next || next.is_empty()).count();
            row.cell(0).is_empty() && !row.cell(1).is_empty() && 2 * (names - 1) < width
        };
        let outer = rows.iter().take_while(groups_columns).count();
        let inner = rows.get(outer).filter(|row| outer > 0 && row.fields.len() == width)?;
        let has_entries = (1..width).any(|column| Sample::is_numeric(&rows[outer + 1..], column));
        has_entries.then(|| (inner.fields.clone(), outer + 1))
    })
}

fn with_index_names(rows: &[Row], width: usize) -> Option<(Vec<Vec<u8>>, usize)> {
    let at = (2..rows.len()).find(|&at| rows[at].fields.len() < rows[at - 1].fields.len())?;
    let (outer, inner, index, body) = (&rows[..at - 1], &rows[at - 1], &rows[at], &rows[at + 1..]);
    let corner = index.fields.len();
    let is_word = |cell: &Vec<u8>| {
        !is_missing(cell) && !Decimal::is_number(cell) && !cell.iter().all(u8::is_ascii_punctuation)
    };
    let is_level = |row: &Row| {
        (1..corner).all(|at| row.cell(at - 1).is_empty()) && !row.cell(corner).is_empty()
    };
    // An outer name is repeated over its columns, or else in a merged cell.
    let spans = |row: &Row| {
        (corner + 1..width).any(|at| [row.cell(at - 1), b""].contains(&row.cell(at)))
            && (row.cell(0).is_empty() || row.fields.len() + 1 != width)
    };
    // Otherwise this is the first row of a matrix, and has no entries.
    let is_index = index.fields.iter().all(|name| is_word(name) && !inner.fields.contains(name));
    let is_header = is_index
        && inner.fields.len() == width
        && rows[..at].iter().all(is_level)
        && (outer.iter().all(spans) || inner.fields[corner..].iter().all(is_word))
        && (corner..width).any(|column| Sample::is_numeric(body, column));
    is_header.then(|| ([&index.fields, &inner.fields[corner..]].concat(), at + 1))
}
