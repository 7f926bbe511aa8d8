//! Sees from a table's first rows whether it is a matrix, and where its entries start.

use std::collections::BTreeSet;

use crate::graph::edge_list::{FEWEST_TELLING_IDS, names_an_edge};
use crate::graph::matrix::ROUNDING;
use crate::text::{
    Decimal, Preamble, Row, Sample, counts_from, counts_up, is_distinct, is_integer, is_missing,
    is_time, is_total, parse,
};

/// Edge lists without a header are no wider than this.
const WIDEST_EDGE_LIST: usize = 8;
/// Fewer numbers than this can rise by chance.
const FEWEST_TELLING_COLUMNS: usize = 5;

pub(in crate::graph) struct Shape {
    pub(super) preamble: Preamble,
    pub(super) row_names: bool,
    pub(super) columns: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::graph) enum Likeness {
    Edges,
    /// A matrix if it turns out to be square, and otherwise unclear.
    Square,
    /// As likely a matrix as edges.
    Unclear,
    Matrix,
    /// The user says that it is a matrix.
    Asked,
}

impl Shape {
    pub fn of(sample: &Sample) -> Self {
        let below = |row: &[Vec<u8>]| {
            let at = sample.rows.iter().position(|other| other.fields == row);
            at.map_or(&[][..], |at| &sample.rows[at + 1..])
        };
        let numbers_columns = |row: &[Vec<u8>]| {
            row.len() > 2
                && (counts_from(row, 0) || counts_from(row, 1))
                && (below(row).len() == row.len()
                    || !sample.complete
                    || row.len() > WIDEST_EDGE_LIST)
        };
        // Words above truth values, or a word and a run of years.
        let heads_values = |row: &[Vec<u8>]| {
            row.len() > 2
                && (row[1..].iter().all(|name| !is_value(name))
                    || (has_run(row) && !is_value(&row[0])))
                && below(row).iter().all(|row| row.fields[1..].iter().all(|cell| is_value(cell)))
                && Sample::width(below(row)) == row.len()
        };
        let is_first = |row: &[Vec<u8>]| {
            let mut full = sample.rows.iter().filter(|other| other.fields.len() >= row.len());
            full.next().is_some_and(|first| first.fields == row)
        };
        let preamble = sample.preamble(|row| {
            names_rows(row, below(row))
                || numbers_columns(row)
                || heads_values(row)
                || (is_first(row) && heads_crosstab(row, below(row)))
        });
        let (header, rows) = (&preamble.header, &sample.rows[preamble.first_row..]);
        let width = if header.is_empty() { Sample::width(rows) } else { header.len() };
        let numbered = || {
            if header.is_empty() {
                return (rows.len() + 1 == width || !sample.complete)
                    && counts_up(rows, 0)
                    && width > WIDEST_EDGE_LIST;
            }
            rows.len() > 3
                && !(sample.complete && rows.len() == width)
                && rows.iter().all(|row| is_integer(row.cell(0)))
                && is_distinct(rows, 0)
                && !is_hollow(rows, 0)
        };
        let row_names = header.first().is_some_and(Vec::is_empty)
            || names_rows(header, rows)
            || heads_crosstab(header, rows)
            || sample.schema.index == 1
            || rows.iter().any(|row| !is_value(row.cell(0)))
            || numbered();
        Self { columns: width.saturating_sub(row_names.into()), preamble, row_names }
    }

    pub fn likeness(&self, sample: &Sample) -> Likeness {
        let (header, rows) = (&self.preamble.header, &sample.rows[self.preamble.first_row..]);
        let (columns, skip) = (self.columns, usize::from(self.row_names));
        let mut cells = rows.iter().flat_map(|row| row.fields.iter().skip(skip));
        if rows.is_empty() || columns < 2 || !cells.clone().all(|cell| is_value(cell)) {
            return Likeness::Edges;
        }
        if names_rows(header, rows) {
            return Likeness::Matrix;
        }
        let wide = columns > WIDEST_EDGE_LIST;
        let square = if sample.complete { rows.len() == columns } else { rows.len() < columns };
        let entry = |row: usize, column: usize| value(rows[row].cell(column + skip)).unwrap_or(0.0);
        let mirrors = |row: usize, column: usize| {
            (entry(row, column) - entry(column, row)).abs() <= ROUNDING * entry(row, column).abs()
        };
        let symmetric =
            square && (0..rows.len()).all(|row| (0..row).all(|column| mirrors(row, column)));
        // Correlations are no ids, however few they are and whatever their variables are called.
        let has_fractions =
            rows.iter().any(|row| value(row.cell(skip)).is_some_and(|value| value.fract() != 0.0));
        if symmetric && has_fractions && columns > 2 {
            return Likeness::Matrix;
        }
        if names_an_edge(header) && !(wide && square) || (self.row_names && !is_distinct(rows, 0)) {
            return Likeness::Edges;
        }
        let even = rows.iter().all(|row| row.fields.len() == columns + skip);
        let binary = columns > 3 && cells.all(|cell| matches!(value(cell), Some(0.0 | 1.0)));
        let is_id =
            |row: &&Row| value(row.cell(1 + skip)).is_some_and(|id| id != 0.0 && id.fract() == 0.0);
        let lacks_ids = 4 * rows.iter().filter(is_id).count() < 3 * rows.len();
        let named = rows.iter().any(|row| !is_value(row.cell(0)))
            && header.first().is_some_and(|corner| columns > 2 || corner.is_empty());
        if heads_crosstab(header, rows) {
            let is_header = header[0].is_empty() || sample.options.header == Some(true);
            let is_sure = columns >= FEWEST_TELLING_COLUMNS
                || has_run(header)
                || binary
                || (named && is_header);
            return if is_sure { Likeness::Matrix } else { Likeness::Unclear };
        }
        if named && !binary && !wide && may_list_events(rows) {
            return Likeness::Unclear;
        }
        if binary || named || (wide && lacks_ids && (even || sample.dialect.separator != b' ')) {
            return Likeness::Matrix;
        }
        if (square && columns > 2 && (wide || is_hollow(rows, skip) || (columns > 3 && symmetric)))
            || (wide && even && (header.is_empty() || self.row_names))
        {
            return Likeness::Square;
        }
        Likeness::Edges
    }
}

/// The entry that a cell stands for, if it is spelled as a word or left out.
pub(super) fn spelled_value(cell: &[u8]) -> Option<f64> {
    let is = |word: &[u8]| cell.eq_ignore_ascii_case(word);
    (is(b"true") || is(b"false") || is(b"-") || is_missing(cell)).then(|| is(b"true").into())
}

pub(super) fn value(cell: &[u8]) -> Option<f64> {
    spelled_value(cell).or_else(|| Decimal::Either.read(cell).ok()?)
}

fn is_value(cell: &[u8]) -> bool {
    value(cell).is_some()
}

fn is_hollow(rows: &[Row], skip: usize) -> bool {
    (skip..).zip(rows).all(|(column, row)| value(row.cell(column)) == Some(0.0))
}

/// Whether each row may be the time or the key of an event, and then its two numbered ends.
fn may_list_events(rows: &[Row]) -> bool {
    let [first, second] =
        [1, 2].map(|at| rows.iter().map(|row| row.cell(at)).collect::<BTreeSet<_>>());
    first.union(&second).all(|cell| is_integer(cell))
        && (rows.iter().all(|row| is_time(row.cell(0)))
            || first.intersection(&second).count() >= FEWEST_TELLING_IDS)
}

/// Whether four or more consecutive integers follow a row's first cell.
fn has_run(row: &[Vec<u8>]) -> bool {
    let first = row.get(1).and_then(|name| parse(name)).filter(|_| row.len() > 4);
    first.is_some_and(|first: u32| counts_from(&row[1..], first as usize))
}

/// Whether `header` is a word and rising integers, as a crosstab of ids or years starts.
fn heads_crosstab(header: &[Vec<u8>], rows: &[Row]) -> bool {
    let [corner, names @ ..] = header else { return false };
    let names =
        &names[..names.len() - usize::from(names.last().is_some_and(|name| is_total(name)))];
    let ids: Option<Vec<i64>> = names.iter().map(|name| parse(name)).collect();
    let ids = ids.unwrap_or_default();
    // A word and two numbers are mostly a weighted edge.
    let is_telling = ids.len() > 2
        || ids.len() == 2
            && (ids.iter().all(|id| (1800..2200).contains(id))
                || rows.iter().all(|row| is_integer(row.cell(0))));
    is_telling
        // pandas numbers the columns of any table from 0.
        && if corner.is_empty() { !counts_from(names, 0) } else { !is_value(corner) }
        && ids.is_sorted_by(|a, b| a < b)
        && rows.len() > 1
        && Sample::width(rows) <= header.len()
        && is_distinct(rows, 0)
        && rows.iter().all(|row| row.fields[1..].iter().all(|cell| is_value(cell)))
}

/// Whether `header` ends in the names with which the rows start, one for each.
fn names_rows(header: &[Vec<u8>], rows: &[Row]) -> bool {
    let width = Sample::width(rows);
    let names = &header[usize::from(header.len() >= width).min(header.len())..];
    let cornered =
        header.len() < width || header.first().is_some_and(|corner| !Decimal::is_number(corner));
    cornered
        && rows.len() > 1
        && rows.iter().take(20).all(|row| names.iter().any(|name| name == row.cell(0)))
        && is_distinct(rows, 0)
        && rows.iter().all(|row| row.fields[1..].iter().all(|cell| is_value(cell)))
}
