//! A table of numbers, with or without names for its rows and columns. Where the rows are not the
//! columns, both are nodes.
//!
//! Which of the two holds is known only after the last row. So rows have keys of their own, after
//! those of the columns, and the entries that may be loops wait until the end.

mod margins;
mod shape;

use super::matrix::{self, Balance, repeated_name};
use super::{Nodes, Sink};
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::names::Texts;
use crate::text::{
    Decimal, Field, Sample, Tally, Text, counts_from, is_integer, is_total, letters,
};
use crate::{Names, Numbering};
pub(super) use shape::{Likeness, Shape};

struct Matrix<'a> {
    columns: usize,
    /// Empty where there are none, as `row_names` is.
    column_names: &'a [Vec<u8>],
    sorted_names: Names,
    /// The column of each of `sorted_names`.
    positions: Vec<usize>,
    row_names: Texts,
    /// For each row, the column that may be the same node, and the entry where the two cross.
    twins: Vec<Option<(u32, f64)>>,
    balance: Balance,
    /// Of each column.
    tallies: Vec<Tally>,
}

pub(super) fn read(
    shape: Shape,
    likeness: Likeness,
    sample: &Sample,
    mut text: Text,
    sink: &mut Sink,
) -> Result<Nodes> {
    let dialect = sample.skip_preamble(&shape.preamble, &mut text);
    let total = margins::total_column(&shape, sample)?;
    let (columns, skip) =
        (shape.columns - usize::from(total.is_some()), usize::from(shape.row_names));
    let names = shape.preamble.header.get(skip..skip + columns).unwrap_or_default();
    let mut matrix = Matrix::new(columns, names)?;
    // A row that is called a total waits, until another shows that it is not the last.
    let (mut waiting, mut values) = (None::<(Vec<u8>, Vec<f64>)>, Vec::new());
    text.for_each_row(dialect, |fields| {
        let width = shape.columns + skip;
        if fields.len() > width || (dialect.separator == b' ' && fields.len() < width) {
            return Err(dialect.wrong_width(width, fields.len()));
        }
        read_values(fields, skip, dialect.decimal, &mut values)?;
        if let Some(name) = total {
            values.resize(shape.columns, 0.0);
            let sum = values.pop().unwrap_or_default();
            if !Tally::of(values.iter().copied()).sums_to(sum) {
                let name = quoted(name);
                return Err(malformed(format!("{name} sums the rows above, but not this one")));
            }
        }
        if let Some((name, values)) = waiting.take() {
            matrix.add_row(Some(&name), &values, sink)?;
        }
        match fields[..skip].first() {
            Some(name) if matrix.twins.len() > 1 && is_total(name) => {
                waiting = Some((name.to_vec(), values.clone()));
                Ok(())
            }
            name => matrix.add_row(name.map(|name| &**name), &values, sink),
        }
    })?;
    if let Some((name, mut values)) = waiting {
        values.resize(columns, 0.0);
        let lines = matrix.tallies.iter().copied().zip(values.iter().copied());
        if margins::is_margin("row", &name, lines)? {
            sink.note(margins::note("row", &name));
        } else {
            matrix.add_row(Some(&name), &values, sink)?;
        }
    }
    sink.reading.notes.extend(total.map(|name| margins::note("column", name)));
    sink.reading.separator = text.is_plain().then_some(dialect.separator_name());
    sink.reading.header = Some(!matrix.column_names.is_empty());
    sink.reading.notes.extend(text.skipped.notes());
    let rows = matrix.twins.len();
    let twins: Option<Vec<_>> = matrix.twins.iter().map(|twin| twin.map(|twin| twin.0)).collect();
    Ok(match twins.filter(|twins| is_permutation(twins, columns)) {
        _ if rows == 0 => Err(ErrorKind::Empty("edges")),
        _ if likeness == Likeness::Unclear => Err(ErrorKind::AmbiguousMatrix(rows, columns)),
        _ if sink.options.asks_two_modes() => matrix.two_mode(sink),
        Some(twins) => matrix.one_mode(twins, sink),
        None if likeness == Likeness::Square => Err(ErrorKind::AmbiguousMatrix(rows, columns)),
        None if likeness == Likeness::Asked => matrix.two_mode(sink),
        None => matrix.check_sides().and_then(|()| matrix.two_mode(sink)),
    }?)
}

impl<'a> Matrix<'a> {
    fn new(columns: usize, column_names: &'a [Vec<u8>]) -> Result<Self, ErrorKind> {
        let (sorted_names, places) =
            Names::sorted(&column_names.iter().collect()).map_err(repeated_name)?;
        let mut positions = vec![0; places.len()];
        places.iter().enumerate().for_each(|(at, &place)| positions[place as usize] = at);
        let (row_names, twins, balance) = Default::default();
        let tallies = vec![Tally::default(); columns];
        Ok(Self {
            columns,
            column_names,
            sorted_names,
            positions,
            row_names,
            twins,
            balance,
            tallies,
        })
    }

    fn add_row(
        &mut self,
        name: Option<&[u8]>,
        values: &[f64],
        sink: &mut Sink,
    ) -> Result<(), ErrorKind> {
        let row = self.twins.len();
        let key = matrix::node_count(self.columns + row)? as u32;
        let mut twin = (row < self.columns).then_some(row);
        if let Some(name) = name {
            if name.is_empty() {
                return Err(malformed("the row has no name"));
            }
            let fits = |&at: &usize| {
                self.column_names.get(at).is_none_or(|column| is_mangled(column, name))
            };
            twin =
                self.sorted_names.position(name).map(|at| self.positions[at]).or(twin.filter(fits));
            self.row_names.push(name);
        }
        let mut crossing = 0.0;
        for (column, &value) in values.iter().enumerate() {
            self.tallies[column] = self.tallies[column].with(value);
            if twin == Some(column) {
                crossing = value;
            } else if value != 0.0 {
                let weight = matrix::entry(key, column as u32, value, sink)?;
                self.balance.add(twin.unwrap_or(row) as u32, column as u32, weight);
            }
        }
        self.twins.push(twin.map(|twin| (twin as u32, crossing)));
        Ok(())
    }

    fn one_mode(self, twins: Vec<u32>, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
        for &(node, _) in
            self.twins.iter().flatten().filter(|twin| twin.1 != 0.0 && !twin.1.is_nan())
        {
            sink.edge(node, node, None)?;
        }
        sink.reading.direction = self.balance.direction();
        let mut names: Vec<_> = self.column_names.iter().map(Vec::as_slice).collect();
        // R numbers rows that have no names.
        let numbered =
            self.row_names.iter().zip(1..).all(|(name, at)| name == at.to_string().as_bytes());
        if !self.row_names.is_empty() && (names.is_empty() || !numbered) {
            names.resize(self.columns, b"");
            self.row_names.iter().zip(&twins).for_each(|(name, &twin)| names[twin as usize] = name);
        }
        let mut numbering = Numbering::listed(0, (0..self.columns as u32).chain(twins).collect());
        if names.is_empty() {
            return Ok((Names::numbered(self.columns), numbering));
        }
        Ok((numbering.rename(&names.iter().collect()).map_err(repeated_name)?, numbering))
    }

    /// A crosstab of sources and targets lacks the nodes that are only the one or the other. Its ids
    /// have gaps, unlike those of two sides that are each numbered from 0 or 1.
    fn check_sides(&self) -> Result<(), ErrorKind> {
        let rows: Vec<_> = self.row_names.iter().map(<[u8]>::to_vec).collect();
        let counts = |names: &[Vec<u8>]| counts_from(names, 0) || counts_from(names, 1);
        let shared = rows.iter().find(|name| self.sorted_names.position(name).is_some());
        match shared.filter(|name| is_integer(name)) {
            Some(name) if !counts(&rows) || !counts(self.column_names) => {
                Err(ErrorKind::AmbiguousSides(quoted(name)))
            }
            _ => Ok(()),
        }
    }

    fn two_mode(self, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
        let (rows, is_column) =
            (self.twins.len(), |name: &&[u8]| self.sorted_names.position(name).is_some());
        // Two sides may well be numbered alike, but a word on both is a matrix that has gone wrong.
        if let Some(shared) = self.row_names.iter().filter(is_column).find(|name| !is_integer(name))
            && !sink.options.asks_two_modes()
        {
            let stray = self.row_names.iter().find(|name| !is_column(name));
            return Err(malformed(match stray {
                Some(name) => format!("the row {} has no column of that name", quoted(name)),
                None => format!(
                    "{} names a row and a column, but there are {rows} rows and {} columns",
                    quoted(shared),
                    self.columns
                ),
            }));
        }
        for (key, twin) in (self.columns as u32..).zip(&self.twins) {
            if let Some((column, value)) = twin.filter(|twin| twin.1 != 0.0) {
                matrix::entry(key, column, value, sink)?;
            }
        }
        let or_numbers = |names: Texts, count: usize| {
            if names.is_empty() { (0..count).map(|at| at.to_string()).collect() } else { names }
        };
        let column_names = or_numbers(self.column_names.iter().collect(), self.columns);
        matrix::two_sides(0, &or_numbers(self.row_names, rows), &column_names, sink)
    }
}

fn read_values(
    fields: &[Field],
    skip: usize,
    decimal: Decimal,
    values: &mut Vec<f64>,
) -> Result<(), ErrorKind> {
    values.clear();
    for (column, cell) in fields.iter().enumerate().skip(skip) {
        let value = decimal.read(cell)?.or_else(|| shape::spelled_value(cell));
        values.push(value.ok_or_else(|| {
            malformed(format!("column {} holds {}, not a number", column + 1, quoted(cell)))
        })?);
    }
    Ok(())
}

fn is_permutation(columns: &[u32], count: usize) -> bool {
    let mut sorted = columns.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..count as u32)
}

/// Whether R could have made this column name of the row's, or left the row a number.
fn is_mangled(column: &[u8], row: &[u8]) -> bool {
    let (column_letters, row_letters) = (letters(column), letters(row));
    column_letters == row_letters
        || column_letters.strip_prefix('x') == Some(&row_letters)
        || (is_integer(row) && !is_integer(column))
}
