use std::path::Path;

use sbm_core::Partition;

use crate::content::{Choices, Content};
use crate::error::{Error, ErrorKind, Result, malformed, quoted};
use crate::labels::NODE_COLUMNS;
use crate::names::Texts;
use crate::text::{Decimal, Sample, cell, column_name, find_named};
use crate::{Column, Names, Output, Table, TableOptions, Values};

/// Titles of ids, beside those that nodes have.
const ID_COLUMNS: [&str; 5] = ["item", "itemid", "items", "ids", "key"];

/// The things that questions are asked about.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Items {
    /// Their ids, in rising order.
    pub names: Names,
    /// For each row of the file, its place among those.
    pub order: Vec<u32>,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
    /// The title of each other column, and its cells by row.
    details: Vec<(String, Vec<String>)>,
}

impl Items {
    /// Reads an id from each row: from the column `id`, or one that is called so, or the first. A list without a
    /// separator has an id on each line, spaces and all.
    ///
    /// # Errors
    ///
    /// If the file is malformed, or an id is empty or repeated.
    pub fn read(
        path: impl AsRef<Path>,
        id: Option<&Column>,
        table: TableOptions,
        sheet: Option<&str>,
    ) -> Result<Self> {
        Self::parse(path.as_ref(), id, table, sheet).map_err(|error| error.in_file(path.as_ref()))
    }

    fn parse(
        path: &Path,
        id: Option<&Column>,
        mut options: TableOptions,
        sheet: Option<&str>,
    ) -> Result<Self> {
        let Content::Text(mut text) =
            Content::open(path, Choices { sheet, positions: id.is_some_and(Column::is_position) })?
        else {
            return Err(malformed(
                "items come from a table with an id on each row, not from an array",
            )
            .into());
        };
        // A list has no header to tell #1 from a comment by, and no item may be lost.
        options.comments = options.comments.or(Some(false));
        let mut sample = Sample::take(&mut text, options)?;
        let is_list = sample.dialect.separator == b' '
            || sample.rows.first().is_some_and(|row| row.fields.len() < 2)
                && sample.rows.iter().filter(|row| row.fields.len() < 2).count() * 2
                    > sample.rows.len();
        if options.separator.is_none() && is_list {
            sample = Sample::take(&mut text, TableOptions { separator: Some(b'\t'), ..options })?;
        }
        let named =
            |row: &[Vec<u8>]| find_named(row, &ID_COLUMNS).or(find_named(row, &NODE_COLUMNS));
        let is_header = |row: &[Vec<u8>]| {
            let are_words = row.len() > 1 && !row.iter().any(|cell| Decimal::is_number(cell));
            named(row).is_some()
                || are_words
                || id.is_some_and(|id| {
                    !id.is_position() && row.iter().any(|title| id.is_called(title))
                })
        };
        let preamble = sample.preamble(is_header);
        let (header, width) = (
            &preamble.header,
            Sample::width(&sample.rows[preamble.first_row..]).max(preamble.header.len()),
        );
        let is_index = header.len() > 1
            && header[0].is_empty()
            && sample.rows.last().is_some_and(|row| Decimal::is_number(row.cell(0)));
        let column =
            id.map_or(Ok(named(header).unwrap_or(is_index.into())), |id| id.find(header, width))?;
        let others: Vec<usize> =
            (0..width).filter(|&at| at != column && !(is_index && at == 0)).collect();
        let (dialect, mut ids, mut cells) = (
            sample.skip_preamble(&preamble, &mut text),
            Texts::default(),
            vec![Vec::new(); others.len()],
        );
        text.for_each_row(dialect, |fields| {
            if fields.len() > width {
                return Err(dialect.wrong_width(width, fields.len()));
            } else if cell(fields, column).is_empty() {
                return Err(malformed("the id is empty"));
            }
            ids.push(cell(fields, column));
            cells.iter_mut().zip(&others).for_each(|(cells, &at)| {
                cells.push(String::from_utf8_lossy(cell(fields, at)).into_owned())
            });
            Ok(())
        })?;
        if ids.is_empty() {
            return Err(ErrorKind::Empty("items").into());
        }
        let repeated = |name: Vec<u8>| {
            ErrorKind::Columns(format!(
                "the id {} is in two rows of {}",
                quoted(&name),
                column_name(header, column)
            ))
        };
        let (names, order) = Names::sorted(&ids).map_err(repeated)?;
        let title = |at: usize| {
            header.get(at).filter(|title| !title.is_empty()).map_or_else(
                || (at + 1).to_string(),
                |title| String::from_utf8_lossy(title).into_owned(),
            )
        };
        let source = (width > 1 || !header.is_empty())
            .then(|| format!("ids from {}", column_name(header, column)));
        let notes = source.into_iter().chain(text.skipped.notes()).collect();
        Ok(Self {
            names,
            order,
            notes,
            details: others.into_iter().map(title).zip(cells).collect(),
        })
    }

    /// Fails if no questions can be written to `output`.
    pub fn check_questions(output: &Output) -> Result<()> {
        match &*output.extension() {
            "csv" | "tsv" | "txt" => Ok(()),
            _ => Err(Error::from(malformed("questions are written as .csv or .tsv"))
                .in_file(output.path())),
        }
    }

    /// The number of columns in a table of questions.
    pub fn question_width(&self) -> usize {
        3 + 2 * self.details.len()
    }

    /// Writes the columns `a`, `b` and an empty `same`, and then for whoever answers each other column of both items.
    ///
    /// # Errors
    ///
    /// If the table cannot be written. Panics if there is no such item, as slices do.
    pub fn write_questions(&self, pairs: &[(u32, u32)], output: Output) -> Result<()> {
        Self::check_questions(&output)?;
        let mut rows = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(row, &item)| rows[item as usize] = row);
        let (a, b): (Vec<u32>, Vec<u32>) = pairs.iter().copied().unzip();
        let (ends, same) = (
            [("a", Partition::new(a)), ("b", Partition::new(b))],
            vec![String::new(); pairs.len()],
        );
        let mut details = Vec::new();
        for ((title, cells), (end, items)) in
            self.details.iter().flat_map(|column| ends.iter().map(move |end| (column, end)))
        {
            let cells: Vec<String> =
                items.labels().iter().map(|&item| cells[rows[item as usize]].clone()).collect();
            details.push((format!("{end}_{title}"), cells));
        }
        let table = ends.iter().fold(Table::default(), |table, (end, items)| {
            table.column(*end, Values::Groups(items, Some(&self.names)))
        });
        let table = table.column("same", Values::Texts(&same));
        details
            .iter()
            .fold(table, |table, (title, cells)| table.column(title, Values::Texts(cells)))
            .write(output)
    }
}
