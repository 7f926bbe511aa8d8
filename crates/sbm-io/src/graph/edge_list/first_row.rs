//! Tells an edge list's header from its first edge.

use super::columns::{named_ends, named_weight};
use super::kinds::Kinds;
use crate::graph::GraphReader;
use crate::graph::weight::SIGN;
use crate::text::{Decimal, Preamble, Row, Sample, counts_from, is_dictionary, is_integer, parse};

/// Below this, a first edge can equal the count of the others by chance.
const FEWEST_STATED_EDGES: u64 = 20;

/// A first row that is an edge if one of its ends appears again, anywhere in the file.
pub(super) struct DoubtfulRow {
    pub ends: [Vec<u8>; 2],
    pub fields: Vec<Vec<u8>>,
    pub line: u64,
    /// What it is otherwise.
    pub guess: Guess,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guess {
    Header,
    Edge,
    Unknown,
    /// The counts of nodes and edges, if the edges bear that out.
    Sizes(u64),
}

/// With a guess, the header stands until the whole file has been read.
pub(super) fn find_header(options: &GraphReader, sample: &Sample) -> (Preamble, Option<Guess>) {
    let mut preamble = sample.preamble(|row| is_header(options, sample, row));
    let guess = guess_first_row(sample, &preamble);
    let rows = &sample.rows[preamble.first_row..];
    if guess.is_some() && preamble.header.is_empty() {
        preamble.header = sample.rows[preamble.first_row].fields.clone();
        preamble.first_row += 1;
    } else if sample.options.header.is_none()
        && (starts_with_matrix_size(rows)
            || (!preamble.header.is_empty() && starts_with_units(rows)))
    {
        (preamble.first_row, preamble.titles) = (preamble.first_row + 1, preamble.titles + 1);
    }
    (preamble, guess)
}

fn is_header(options: &GraphReader, sample: &Sample, row: &[Vec<u8>]) -> bool {
    let is_word = |cell: &[u8]| !Decimal::is_number(cell);
    match row {
        // pandas calls a count of groups 0, and an edge of that weight would be none.
        [source, target, count] if count == b"0" && is_word(source) && is_word(target) => {
            let is_first = sample.rows.first().is_some_and(|first| first.fields == row);
            is_first && !sample.recurs(0)
        }
        // pandas numbers the columns of a table that was made without names.
        _ if counts_from(row, 0) => {
            let numbered = sample.rows.iter().filter(|other| is_integer(other.cell(0)));
            numbered.count() == 1 && sample.rows.len() > 1
        }
        // As in `node1 node2 0.5`, whose ids only look like a header.
        [_, _, third, ..] if !is_word(third) || is_dictionary(third) => false,
        _ => {
            let mut asked = options.columns().filter(|column| !column.is_position());
            asked.any(|column| row.iter().any(|name| column.is_called(name)))
                || named_ends(row).is_some()
                || matches!(row, [first, second, ..] if Kinds::of(first, second) == Kinds::Two)
                || row.iter().skip(2).any(|name| name.eq_ignore_ascii_case(SIGN.as_bytes()))
                || (row.len() > 2
                    && named_weight(row).is_some_and(|at| row[at].len() > 2 && at != 1))
        }
    }
}

/// `None` where the first row is settled: by the user, its numbers, or its place.
fn guess_first_row(sample: &Sample, preamble: &Preamble) -> Option<Guess> {
    if sample.options.header.is_some() {
        return None;
    }
    if !preamble.header.is_empty() {
        let row = &sample.rows[preamble.first_row.checked_sub(1)?];
        if row.cell(0).is_empty() {
            return None;
        }
        // `node1 node2` above `node7 node3`.
        let stem = |id: &[u8]| {
            id.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect::<Vec<_>>()
        };
        let mut below =
            sample.rows[preamble.first_row..].iter().filter(|other| other.fields != row.fields);
        let alike = !stem(row.cell(0)).is_empty()
            && below.any(|other| stem(other.cell(0)) == stem(row.cell(0)));
        return (row.fields == preamble.header).then_some(if alike {
            Guess::Unknown
        } else {
            Guess::Header
        });
    }
    let (first, rest) = sample.rows[preamble.first_row..].split_first()?;
    let numbers: Option<Vec<u64>> = first.fields.iter().map(|cell| parse(cell)).collect();
    if let Some(&[nodes, edges]) = numbers.as_deref()
        && edges > nodes.max(FEWEST_STATED_EDGES)
        && Sample::width(rest) == 2
    {
        return Some(Guess::Sizes(edges));
    }
    let is_data = |cell: &Vec<u8>| Decimal::is_number(cell) || is_dictionary(cell);
    let narrow = first.fields.len() < Sample::width(rest).max(2);
    if narrow || first.fields.iter().any(is_data) || sample.recurs(preamble.first_row) {
        return None;
    }
    let has_digit = |cell: &[u8]| cell.iter().any(u8::is_ascii_digit);
    let with_digits = rest.iter().filter(|row| has_digit(row.cell(0))).count();
    let third_recurs =
        first.fields.len() > 2 && rest.iter().any(|row| row.cell(2) == first.cell(2));
    let like_the_rest = with_digits > 0 && has_digit(first.cell(0)) && has_digit(first.cell(1));
    Some(if like_the_rest || third_recurs { Guess::Edge } else { Guess::Unknown })
}

/// `nodes nodes edges` above pairs: Matrix Market that has lost its banner.
fn starts_with_matrix_size(rows: &[Row]) -> bool {
    rows.split_first().is_some_and(|(first, rest)| {
        matches!(&first.fields[..], [rows, columns, _] if rows == columns && is_integer(rows))
            && Sample::width(rest) == 2
    })
}

/// A second row of words, such as units, above many rows of nothing but numbers.
fn starts_with_units(rows: &[Row]) -> bool {
    let numbers = |row: &Row| row.fields.iter().filter(|cell| Decimal::is_number(cell)).count();
    rows.split_first().is_some_and(|(first, rest)| {
        numbers(first) == 0
            && rest.len() >= 10
            && rest.iter().all(|row| numbers(row) == row.fields.len())
    })
}
