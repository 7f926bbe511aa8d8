//! Any table, as text, JSON or Parquet.

use std::io::{self, Write};

use sbm_core::{Error, Partition, UNASSIGNED};

use super::cells::{is_formula, push_name, push_number, push_text, separator, start, write_rows};
use super::{Output, format, json, parquet, xml};
use crate::Names;
use crate::error::{ErrorKind, Result, malformed, quoted};

/// Named columns of equal length.
#[derive(Debug, Clone, Default)]
pub struct Table<'a> {
    pub(super) columns: Vec<(String, Values<'a>)>,
    /// The cells of each row, or empty if they are in order.
    pub(super) order: &'a [u32],
}

/// The cells of a column.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Values<'a> {
    /// Each of these names in turn.
    Names(&'a Names),
    /// Each node's community, by its name if there are names.
    Groups(&'a Partition, Option<&'a Names>),
    /// Probabilities, to four decimals. NaN gives an empty cell.
    Shares(&'a [f32]),
    /// Whole numbers. `u32::MAX` gives an empty cell.
    Counts(&'a [u32]),
    /// Text, which may be empty.
    Texts(&'a [String]),
}

pub(super) enum Cell<'a> {
    Empty,
    Number(u32),
    Name(&'a Names, usize),
    Text(&'a str),
    /// In ten-thousandths.
    Share(u16),
}

impl<'a> Table<'a> {
    /// Adds a column.
    #[must_use]
    pub fn column(mut self, name: impl Into<String>, values: Values<'a>) -> Self {
        self.columns.push((name.into(), values));
        self
    }

    /// Fails if no table can be written to `output`.
    pub fn check_format(output: &Output) -> Result<()> {
        format::check(output, "a table", &["csv", "json", "parquet"])
    }

    /// Writes `.tsv`, `.csv`, `.json` or `.parquet` by the extension of `output`, and tab-separated
    /// text without one.
    ///
    /// Fails for another format, if the format cannot hold one of the names, or if the columns
    /// differ in length.
    pub fn write(&self, output: Output) -> Result<()> {
        Self::check_format(&output)?;
        output.complete(|out| self.write_to(out))
    }

    pub(super) fn write_to(&self, out: &mut Output) -> Result<()> {
        let extension = out.extension();
        self.check(&extension)?;
        match &*extension {
            "json" => Ok(json::write(self, out)?),
            "parquet" => Ok(parquet::write(self, out).map_err(io::Error::other)?),
            _ => self.write_text(out, separator(&extension)),
        }
    }

    #[inline]
    pub(super) fn place(&self, row: usize) -> usize {
        place(self.order, row)
    }

    pub(super) fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.1.len())
    }

    pub(super) fn check(&self, extension: &str) -> Result<()> {
        check_order(self.order, self.rows())?;
        for (_, values) in &self.columns {
            Error::check_length("cells", self.rows(), values.len())?;
            values.names().map_or(Ok(()), |names| check_names(extension, names))?;
            if let Values::Groups(partition, Some(names)) = values {
                Error::check_length(
                    "names",
                    partition.community_count().max(names.len()),
                    names.len(),
                )?;
            }
        }
        Ok(())
    }

    fn write_text(&self, out: &mut Output, separator: u8) -> Result<()> {
        let Some((first, others)) = self.columns.split_first() else { return Ok(()) };
        let mut header =
            start(&first.0, separator, || self.columns.iter().any(|column| column.1.has_formula()));
        for (name, _) in others {
            push_text(name.as_bytes(), separator, &mut header);
            header.push(separator);
        }
        header.pop();
        header.push(b'\n');
        out.write_all(&header)?;
        Ok(write_rows(out, self.rows(), 16, |row, text| {
            for (_, values) in &self.columns {
                match values.cell(self.place(row)) {
                    Cell::Name(names, at) => push_name(names, at, separator, text),
                    Cell::Text(cell) => push_text(cell.as_bytes(), separator, text),
                    other => other.push_number(text),
                }
                text.push(separator);
            }
            text.pop();
            text.push(b'\n');
        })?)
    }
}

#[inline]
pub(super) fn place(order: &[u32], row: usize) -> usize {
    order.get(row).map_or(row, |&place| place as usize)
}

pub(super) fn check_order(order: &[u32], rows: usize) -> Result<(), Error> {
    let valid = order.iter().filter(|&&place| (place as usize) < rows).count();
    if order.is_empty() { Ok(()) } else { Error::check_length("places of rows", rows, valid) }
}

pub(super) fn check_names(extension: &str, names: &Names) -> Result<(), ErrorKind> {
    let can_hold: fn(char) -> bool = match extension {
        "json" => |_| true,
        "graphml" | "gexf" => xml::can_hold,
        _ => return Ok(()),
    };
    match names
        .find_text(|name| !std::str::from_utf8(name).is_ok_and(|name| name.chars().all(can_hold)))
    {
        Some(name) => Err(malformed(format!(
            "this format cannot hold the name {}; write .tsv, .csv or .parquet, or save the input as UTF-8",
            quoted(name)
        ))),
        None => Ok(()),
    }
}

impl<'a> Values<'a> {
    fn len(&self) -> usize {
        match self {
            Self::Names(names) => names.len(),
            Self::Groups(partition, _) => partition.node_count(),
            Self::Shares(shares) => shares.len(),
            Self::Counts(counts) => counts.len(),
            Self::Texts(texts) => texts.len(),
        }
    }

    pub(super) fn names(&self) -> Option<&'a Names> {
        match *self {
            Self::Names(names) | Self::Groups(_, Some(names)) => Some(names),
            _ => None,
        }
    }

    pub(super) fn has_formula(&self) -> bool {
        match self {
            Self::Texts(texts) => texts.iter().any(|text| is_formula(text.as_bytes())),
            _ => self.names().is_some_and(|names| names.find_text(is_formula).is_some()),
        }
    }

    #[inline]
    pub(super) fn cell(&self, row: usize) -> Cell<'a> {
        match *self {
            Self::Names(names) => Cell::Name(names, row),
            Self::Groups(partition, names) => match (partition.get(row), names) {
                (Some(class), Some(names)) => Cell::Name(names, class as usize),
                (Some(number), None) => Cell::Number(number),
                (None, _) => Cell::Empty,
            },
            Self::Shares(shares) if !shares[row].is_nan() => {
                Cell::Share((shares[row].clamp(0.0, 1.0) * 1e4 + 0.5) as u16)
            }
            Self::Counts(counts) if counts[row] != UNASSIGNED => Cell::Number(counts[row]),
            Self::Texts(texts) if !texts[row].is_empty() => Cell::Text(&texts[row]),
            _ => Cell::Empty,
        }
    }
}

impl Cell<'_> {
    /// Appends a number or share, which every text format spells alike.
    #[inline]
    pub fn push_number(&self, text: &mut Vec<u8>) {
        match *self {
            Self::Number(number) => push_number(number, text),
            Self::Share(share) => {
                let digit = |unit: u16| b'0' + (share / unit % 10) as u8;
                text.extend([digit(10_000), b'.', digit(1000), digit(100), digit(10), digit(1)]);
            }
            Self::Empty | Self::Name(..) | Self::Text(_) => {}
        }
    }
}
