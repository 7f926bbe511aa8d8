//! Tables of coordinates: points to cluster, or an embedding written earlier.

mod layout;

use std::fmt;
use std::path::Path;

use ndarray::{Array2, Axis, ShapeBuilder};
use rayon::prelude::*;
use sbm_core::{Coordinates, Embedding};

use crate::content::{Choices, Content};
use crate::error::{Error, ErrorKind, Result, malformed, quoted};
use crate::graph::{Format, sparse};
use crate::names::Texts;
use crate::npy::Array;
use crate::text::{Row, Sample, Tally, Text, counts_from, is_integer, is_total, listed, parse};
use crate::{Column, Labels, Names, TableOptions, row_names_path};
use layout::{Layout, truth};

/// Points as read from a file. It prints as one line that says which columns were used.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NamedPoints {
    /// A row of finite coordinates for each name.
    pub points: Coordinates,
    /// The ids in rising order or, without an id column, the row numbers from 0.
    pub names: Names,
    /// For each row of the file, its place among those.
    pub order: Vec<u32>,
    /// What each coordinate is called in messages: its name in quotes, or `column 3`.
    pub columns: Vec<String>,
    /// Likewise the id column, if there is one.
    pub id: Option<String>,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
}

/// Reads points from a text table, Parquet, a workbook, a `.npy` array, or a sparse matrix in
/// SciPy's `.npz` or Matrix Market.
#[derive(Debug, Clone, Default)]
pub struct PointReader {
    table: TableOptions,
    sheet: Option<String>,
    columns: Vec<Column>,
    id: Option<Column>,
    square: bool,
}

impl PointReader {
    /// Sets how a text table is split into rows and fields.
    pub fn table(self, table: TableOptions) -> Self {
        Self { table, ..self }
    }

    /// Sets the sheet of a workbook, by its name in any letter case or else by its position from 1.
    pub fn sheet(self, sheet: impl Into<Option<String>>) -> Self {
        Self { sheet: sheet.into(), ..self }
    }

    /// Sets the coordinates. By default they are all columns of numbers but ids and labels.
    pub fn columns(self, columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), ..self }
    }

    /// Sets the column that names the points. By default it is one called `id` or the like, or a
    /// first column that holds distinct words or counts the rows.
    pub fn id(self, column: impl Into<Option<Column>>) -> Self {
        Self { id: column.into(), ..self }
    }

    /// Says that the columns stand for the same points as the rows, as in a matrix of distances. They then
    /// follow the rows' order: by their titles if those are the ids, and else by position.
    pub fn square(self, square: bool) -> Self {
        Self { square, ..self }
    }

    /// Reads the points at `path`.
    ///
    /// Fails on a missing or non-numeric cell, with its line and column, and on a repeated id.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<NamedPoints> {
        let positions = self.columns.iter().chain(&self.id).any(Column::is_position);
        let content =
            Content::open(path.as_ref(), Choices { sheet: self.sheet.as_deref(), positions });
        let read = content.and_then(|content| match content {
            Content::Text(text) if !is_matrix_market(&text) => self.read_text(text),
            Content::Array(array) => self.read_array(array),
            content => self.read_sparse(content),
        });
        read.map_err(|error| error.in_file(path.as_ref()))
    }

    fn asked_columns(&self, header: &[Vec<u8>], width: usize) -> Result<Vec<usize>, ErrorKind> {
        let found = self.columns.iter().map(|column| column.find_all(header, width));
        Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn read_array(&self, array: Array) -> Result<NamedPoints> {
        let (rows, width) = match array.shape[..] {
            _ if array.len() == 0 => return Err(ErrorKind::Empty("points").into()),
            [rows] => (rows, 1),
            [rows, width] => (rows, width),
            _ => {
                return Err(
                    malformed("the array must have a row for each point, and two axes").into()
                );
            }
        };
        let id = self.id.as_ref().map(|id| id.find(&[], width)).transpose()?;
        let mut columns = self.asked_columns(&[], width)?;
        if columns.is_empty() {
            columns.extend((0..width).filter(|&column| Some(column) != id));
        }
        let value = |row: usize, column: usize| array.number(array.place(row, column));
        let fault = |row| {
            columns.iter().find(|&&at| !value(row, at).is_finite()).map(|at| (row + 1, at + 1))
        };
        if let Some((row, column)) =
            (0..rows).into_par_iter().with_min_len(1024).find_map_first(fault)
        {
            return Err(
                malformed(format!("row {row}, column {column} is not a finite number")).into()
            );
        }
        let ids = id.map(|id| (0..rows).map(|row| value(row, id).to_string()).collect());
        let shape = (rows, width).set_f(array.fortran_order);
        let points = match array.fits_single() {
            true => Array2::from_shape_vec(shape, array.into_values(|value| value as f32))
                .map(Coordinates::Single),
            false => Array2::from_shape_vec(shape, array.into_values(|value| value))
                .map(Coordinates::Double),
        };
        let points = selected(points.map_err(malformed)?, Axis(1), &columns);
        Layout::plain(width, id, columns).finish(points, ids, self.square)
    }

    fn read_sparse(&self, content: Content) -> Result<NamedPoints> {
        if self.id.is_some() || !self.columns.is_empty() {
            return Err(malformed("a sparse matrix has no columns to choose from").into());
        }
        let points = sparse::read(content)?;
        let width = points.cols();
        Layout::plain(width, None, (0..width).collect()).finish(
            Coordinates::Sparse(points),
            None,
            false,
        )
    }

    fn read_text(&self, mut text: Text) -> Result<NamedPoints> {
        let sample = Sample::take(&mut text, self.table)?;
        let mut named = self.columns.iter().chain(&self.id).filter(|column| !column.is_position());
        let asked = named.next();
        let preamble = sample.preamble(|row| {
            asked.is_some_and(|column| row.iter().any(|name| column.is_called(name)))
                || numbers_the_columns(row, &sample.rows)
                || lists_years(row, &sample.rows)
                || names_truths(row, &sample.rows)
        });
        let rows = &sample.rows[preamble.first_row..];
        let guarded = sample.is_guarded(&preamble.header, &text);
        let dialect = sample.skip_preamble(&preamble, &mut text);
        let layout =
            Layout { guarded, ..self.layout(dialect, preamble.header, sample.schema.index, rows)? };
        text.want(layout.columns.iter().copied().chain(layout.id));

        let (mut values, mut ids, mut comments) = (Vec::new(), Texts::default(), 0);
        text.map_blocks(
            dialect,
            |block| layout.parse(block),
            |(more_values, more_ids, more_comments)| {
                comments += more_comments;
                values.extend(more_values);
                more_ids.iter().for_each(|id| ids.push(id));
            },
        )?;
        let total = take_total(&mut values, &mut ids, layout.columns.len());
        let shape = (values.len() / layout.columns.len(), layout.columns.len());
        let points = Array2::from_shape_vec(shape, values).map_err(malformed)?;
        let mut read =
            layout.finish(Coordinates::Double(points), layout.id.map(|_| ids), self.square)?;
        read.notes.extend(total);
        text.skipped.comments += comments;
        read.notes.extend(text.skipped.notes());
        Ok(read)
    }
}

fn is_matrix_market(text: &Text) -> bool {
    matches!(Format::of_text(text.start(), ""), Ok(Some(Format::MatrixMarket)))
}

/// These rows or columns of dense `points`, in this order.
fn selected(points: Coordinates, axis: Axis, picks: &[usize]) -> Coordinates {
    let all = 0..<[usize; 2]>::from(points.dim())[axis.0];
    match points {
        _ if all.eq(picks.iter().copied()) => points,
        Coordinates::Single(rows) => Coordinates::Single(rows.select(axis, picks)),
        Coordinates::Double(rows) => Coordinates::Double(rows.select(axis, picks)),
        sparse => sparse,
    }
}

/// Removes a last row that is called a total and is one, and returns the note that says so.
fn take_total(values: &mut Vec<f64>, ids: &mut Texts, width: usize) -> Option<String> {
    let rows = ids.len().checked_sub(1).filter(|&rows| rows > 1)?;
    let (name, (others, last)) = (ids.get(rows), values.split_at(rows * width));
    let is_sum = |(column, &total): (usize, &f64)| {
        Tally::of(others.iter().skip(column).step_by(width).copied()).sums_to(total)
    };
    if !is_total(name) || !last.iter().enumerate().all(is_sum) {
        return None;
    }
    let note = format!("the last row, {}, sums the others and is no point", quoted(name));
    values.truncate(rows * width);
    *ids = ids.iter().take(rows).collect();
    Some(note)
}

/// Whether a first row has another word above a true or a false.
fn names_truths(row: &[Vec<u8>], rows: &[Row]) -> bool {
    let is_title =
        |(above, cell): (&Vec<u8>, &Vec<u8>)| truth(above).is_none() && truth(cell).is_some();
    matches!(rows, [first, second, ..] if first.fields == row && row.iter().zip(&second.fields).any(is_title))
}

/// Whether a first row ends in three or more years in turn, and the next does not.
fn lists_years(row: &[Vec<u8>], rows: &[Row]) -> bool {
    let are_years = |row: &[Vec<u8>]| {
        row.last_chunk::<3>().is_some_and(|last| {
            parse(&last[0])
                .is_some_and(|first| (1800..2200).contains(&first) && counts_from(last, first))
        })
    };
    matches!(rows, [first, second, ..] if first.fields == row && are_years(row) && !are_years(&second.fields))
}

/// Whether a first row of 0, 1, 2 is a header and no point.
fn numbers_the_columns(row: &[Vec<u8>], rows: &[Row]) -> bool {
    let has_fraction = |row: &Row| !row.fields.iter().all(|cell| is_integer(cell));
    counts_from(row, 0)
        && rows.first().is_some_and(|first| first.fields == row)
        && (row.len() > 4 || (row.len() > 1 && rows[1..].iter().all(has_fraction)))
}

impl fmt::Display for NamedPoints {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids = self.id.as_deref().unwrap_or("the row numbers");
        write!(out, "coordinates from {}; ids from {ids}", listed(&self.columns))
    }
}

/// Reads what [`write_embedding`](crate::write_embedding) wrote. The rows of a `.npy` file are
/// named by the file at [`row_names_path`] or, without one, by their numbers.
pub fn read_embedding(path: impl AsRef<Path>) -> Result<(Names, Embedding)> {
    let mut read = PointReader::default().read(&path)?;
    let names_path = row_names_path(path.as_ref());
    let mut rows = None::<Vec<_>>;
    if read.id.is_none() && names_path.exists() {
        let listed = Labels::read(&names_path)?;
        let names = listed.names().clone();
        let fits = sbm_core::Error::check_length("nodes", read.names.len(), names.len());
        fits.map_err(|error| Error::from(error).in_file(&names_path))?;
        rows = Some((0..names.len()).map(|node| listed.partition().get(node)).collect());
        read.names = names;
    }
    let embedding = Embedding::new(match read.points {
        Coordinates::Single(rows) => rows,
        other => other.to_dense().mapv(|value| value as f32),
    });
    let embedding = embedding.map_err(|error| Error::from(error).in_file(path.as_ref()))?;
    Ok((read.names, rows.iter().fold(embedding, |stored, rows| stored.select(rows))))
}
