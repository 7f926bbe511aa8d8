//! A table of numbers, with or without names for its rows and columns. Where the rows are not the
//! columns, both are nodes.
//!
//! Which of the two holds is known only after the last row. So rows have keys of their own, after
//! those of the columns, and the entries that may be loops wait until the end.

mod shape;

use super::matrix::{self, Balance, repeated_name};
use super::{Nodes, Sink};
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::names::Texts;
use crate::text::{Decimal, Field, Sample, Text, is_integer, letters};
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
}

pub(super) fn read(
    shape: Shape,
    likeness: Likeness,
    sample: &Sample,
    mut text: Text,
    sink: &mut Sink,
) -> Result<Nodes> {
    let dialect = sample.skip_preamble(&shape.preamble, &mut text);
    let (columns, skip) = (shape.columns, usize::from(shape.row_names));
    let mut matrix = Matrix::new(columns, shape.preamble.header.get(skip..).unwrap_or_default())?;
    text.for_each_row(dialect, |fields| {
        let width = columns + skip;
        if fields.len() > width || (dialect.separator == b' ' && fields.len() < width) {
            return Err(dialect.wrong_width(width, fields.len()));
        }
        matrix.read_row(fields, skip, dialect.decimal, sink)
    })?;
    sink.reading.separator = text.is_plain().then_some(dialect.separator_name());
    sink.reading.header = Some(!matrix.column_names.is_empty());
    sink.reading.notes.extend(text.skipped.notes());
    let rows = matrix.twins.len();
    let twins: Option<Vec<_>> = matrix.twins.iter().map(|twin| twin.map(|twin| twin.0)).collect();
    Ok(match twins.filter(|twins| is_permutation(twins, columns)) {
        _ if rows == 0 => Err(ErrorKind::Empty("edges")),
        Some(twins) => matrix.one_mode(twins, sink),
        None if likeness == Likeness::Square => Err(ErrorKind::AmbiguousMatrix(rows, columns)),
        None => matrix.two_mode(sink),
    }?)
}

impl<'a> Matrix<'a> {
    fn new(columns: usize, column_names: &'a [Vec<u8>]) -> Result<Self, ErrorKind> {
        let (sorted_names, places) =
            Names::sorted(&column_names.iter().collect()).map_err(repeated_name)?;
        let mut positions = vec![0; places.len()];
        places.iter().enumerate().for_each(|(at, &place)| positions[place as usize] = at);
        let (row_names, twins, balance) = Default::default();
        Ok(Self { columns, column_names, sorted_names, positions, row_names, twins, balance })
    }

    fn read_row(
        &mut self,
        fields: &[Field],
        skip: usize,
        decimal: Decimal,
        sink: &mut Sink,
    ) -> Result<(), ErrorKind> {
        let row = self.twins.len();
        let key = matrix::node_count(self.columns + row)? as u32;
        let mut twin = (row < self.columns).then_some(row);
        if let [name] = &fields[..skip] {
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
        for (column, cell) in fields[skip..].iter().enumerate() {
            let value =
                decimal.read(cell)?.or_else(|| shape::spelled_value(cell)).ok_or_else(|| {
                    malformed(format!(
                        "column {} holds {}, not a number",
                        column + skip + 1,
                        quoted(cell)
                    ))
                })?;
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
        let mut numbering = Numbering::with_twins(self.columns, twins);
        if names.is_empty() {
            return Ok((Names::numbered(self.columns), numbering));
        }
        Ok((numbering.rename(&names.iter().collect()).map_err(repeated_name)?, numbering))
    }

    fn two_mode(self, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
        let (rows, is_column) =
            (self.twins.len(), |name: &&[u8]| self.sorted_names.position(name).is_some());
        // Two sides may well be numbered alike, but a word on both is a matrix that has gone wrong.
        if let Some(shared) = self.row_names.iter().filter(is_column).find(|name| !is_integer(name))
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
