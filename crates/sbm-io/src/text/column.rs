//! Finding and naming the columns of a table.

use std::convert::Infallible;
use std::str::FromStr;

use super::{Row, parse};
use crate::error::{ErrorKind, quoted};

/// Fewer rows than this can count up by chance.
const ROWS_OF_A_COUNTER: usize = 10;

/// A column, by its name in any letter case or else by its position from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column(String);

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl FromStr for Column {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(name.into())
    }
}

impl Column {
    pub(crate) fn is_called(&self, name: &[u8]) -> bool {
        String::from_utf8_lossy(name).to_lowercase() == self.0.to_lowercase()
    }

    pub(crate) fn name(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_position(&self) -> bool {
        self.0.parse::<usize>().is_ok()
    }

    /// The column of this name or, for a list, all its items.
    pub(crate) fn find_all(
        &self,
        header: &[Vec<u8>],
        width: usize,
    ) -> Result<Vec<usize>, ErrorKind> {
        self.find(header, width).map(|column| vec![column]).or_else(|absent| {
            let list = |name: &[u8]| name.iter().rposition(|&byte| byte == b'[');
            let is_item = |&at: &usize| {
                list(&header[at]).is_some_and(|end| self.is_called(&header[at][..end]))
            };
            Some((0..header.len()).filter(is_item).collect::<Vec<_>>())
                .filter(|items| !items.is_empty())
                .ok_or(absent)
        })
    }

    pub(crate) fn find(&self, header: &[Vec<u8>], width: usize) -> Result<usize, ErrorKind> {
        let exact = header.iter().position(|name| name == self.0.as_bytes());
        let named = exact.or_else(|| header.iter().position(|name| self.is_called(name)));
        let numbered =
            || self.0.parse().ok().filter(|at| (1..=width).contains(at)).map(|at| at - 1);
        named.or_else(numbered).ok_or_else(|| {
            let names: Vec<_> = header.iter().take(30).map(|name| quoted(name)).collect();
            let known = if names.is_empty() { format!("1 to {width}") } else { names.join(", ") };
            ErrorKind::Columns(format!("there is no column {:?}; the columns are {known}", self.0))
        })
    }
}

/// A column's name in lower case, without spaces or punctuation, and without the type in Neo4j's
/// `weight:float` or the remark in `weight (kg)`.
pub(crate) fn plain_name(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name).to_lowercase();
    let name = name
        .strip_suffix(')')
        .and_then(|name| name.rsplit_once('('))
        .map_or(&*name, |parts| parts.0);
    let types = [":int", ":long", ":float", ":double", ":string"];
    let name = types.iter().find_map(|kind| name.strip_suffix(kind)).unwrap_or(name);
    letters(name.as_bytes())
}

/// The letters and digits of a name, in lower case.
pub(crate) fn letters(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name).to_lowercase();
    name.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The column with the earliest of these plain names.
pub(crate) fn find_named(header: &[Vec<u8>], names: &[&str]) -> Option<usize> {
    let header: Vec<_> = header.iter().map(|name| plain_name(name)).collect();
    names.iter().find_map(|name| header.iter().position(|column| column == name))
}

/// What a column is called in messages.
pub(crate) fn column_name(header: &[Vec<u8>], column: usize) -> String {
    match header.get(column) {
        Some(name) if !name.is_empty() => quoted(name),
        _ => format!("column {}", column + 1),
    }
}

/// The first few names, and a count of the rest.
pub(crate) fn listed(names: &[String]) -> String {
    const SHOWN: usize = 8;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest)) if rest.len() > 1 => {
            format!("{} and {} more", shown.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// The summary's line on what was left unused, if anything was.
pub(crate) fn unused_note(names: impl Iterator<Item = String>) -> Option<String> {
    let names: Vec<_> = names.collect();
    (!names.is_empty()).then(|| format!("not used: {}", listed(&names)))
}

/// Whether no two rows have the same cell in a column.
pub(crate) fn is_distinct(rows: &[Row], column: usize) -> bool {
    let mut cells: Vec<_> = rows.iter().map(|row| row.cell(column)).collect();
    cells.sort_unstable();
    cells.is_sorted_by(|a, b| a < b)
}

/// Whether a column holds a run of consecutive integers, each once.
pub(crate) fn counts_up(rows: &[Row], column: usize) -> bool {
    let values: Option<Vec<u64>> = rows.iter().map(|row| parse(row.cell(column))).collect();
    let mut values = values.unwrap_or_default();
    values.sort_unstable();
    values.len() >= ROWS_OF_A_COUNTER && values.windows(2).all(|pair| pair[1] - pair[0] == 1)
}

/// Whether a row is `first`, `first + 1` and so on, as pandas calls columns that have no names.
pub(crate) fn counts_from(row: &[Vec<u8>], first: usize) -> bool {
    row.iter().zip(first..).all(|(name, at)| *name == at.to_string().as_bytes())
}
