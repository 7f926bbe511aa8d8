//! The ways in which files give a node several labels.

use std::path::Path;

use crate::error::{ErrorKind, malformed};
use crate::text::{Dialect, Field, Row, cell, find_named, is_missing, plain_name};

/// If the file has a community on each line: the cells that stand before its members.
pub(super) fn titles_of_lists(path: &Path) -> Option<usize> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    [".cmty", ".circles", ".gmt"].iter().position(|mark| name.contains(mark))
}

/// Each member in such a file, with its community.
pub(super) fn members(text: &str, titles: usize) -> impl Iterator<Item = (&str, String)> {
    let lines =
        text.split(['\n', '\r']).filter(|line| !line.starts_with('#') && !line.trim().is_empty());
    lines.enumerate().flat_map(move |(number, line)| {
        let has_tabs = line.trim().contains('\t');
        let cells = line.split(
            move |letter: char| if has_tabs { letter == '\t' } else { letter.is_whitespace() },
        );
        let label = cells
            .clone()
            .next()
            .filter(|_| titles > 0)
            .map_or_else(|| number.to_string(), Into::into);
        cells
            .skip(titles)
            .map(str::trim)
            .filter(|node| !node.is_empty())
            .map(move |node| (node, label.clone()))
    })
}

/// The columns beside those of the node and its label.
#[derive(Default)]
pub(super) struct Layout {
    further: Vec<usize>,
    probability: Option<usize>,
}

impl Layout {
    pub fn of(
        header: &[Vec<u8>],
        rows: &[Row],
        [node, label]: [usize; 2],
    ) -> Result<Self, ErrorKind> {
        let filled = |row: &Row| row.fields.iter().filter(|cell| !cell.is_empty()).count();
        let mut widths = rows.iter().map(filled).filter(|&width| width > 1);
        let first = widths.next();
        let is_binary = |row: &Row| {
            (0..row.fields.len()).all(|at| {
                at == node
                    || matches!(row.cell(at), b"0" | b"1" | b"0.0" | b"1.0" | b"True" | b"False")
            })
        };
        let is_called_label = header
            .get(label)
            .is_some_and(|name| super::rows::LABEL_COLUMNS.contains(&&*plain_name(name)));
        if header.is_empty() && widths.any(|width| Some(width) != first) {
            return Err(malformed(
                "the rows differ in length, and could list a node's labels or a community's members; write a row for \
                 each node and label or, if they list members, put .cmty in the file's name",
            ));
        } else if first > Some(2) && !is_called_label && rows.iter().all(is_binary) {
            return Err(malformed(
                "the table seems to have a column for each community; write a row for each node and label",
            ));
        }
        let stem = |at: usize| {
            plain_name(&header[at])
                .trim_end_matches(|letter: char| letter.is_ascii_digit())
                .to_owned()
        };
        let is_further = |&at: &usize| {
            at != label
                && at != node
                && super::rows::LABEL_COLUMNS.contains(&&*stem(at))
                && stem(at) == stem(label)
        };
        let repeats = |at: usize| {
            rows[..at].last().is_some_and(|row| row.cell(node) == rows[at].cell(node))
                || at > 0 && rows[0].cell(node) == rows[at].cell(node)
        };
        Ok(Self {
            further: (0..header.len())
                .filter(|_| label < header.len() && !is_called_label)
                .filter(is_further)
                .collect(),
            probability: find_named(header, &["probability", "prob"])
                .filter(|_| (0..rows.len()).any(repeats)),
        })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.further.iter().copied().chain(self.probability)
    }

    /// Those of a row, unless it has just the one in `label`. An empty one stands for none.
    pub fn labels<'r>(
        &self,
        label: &'r [u8],
        fields: &'r [Field],
        dialect: Dialect,
    ) -> Option<Vec<&'r [u8]>> {
        let share =
            self.probability.and_then(|at| dialect.decimal.read(cell(fields, at)).ok().flatten());
        if share.is_some_and(|share| share < 0.5) {
            return Some(vec![b""]);
        }
        let further =
            self.further.iter().map(|&at| cell(fields, at)).filter(|label| !is_missing(label));
        // A column with gaps comes back from a data frame as 7.0.
        let whole = |label: &'r [u8]| label.strip_suffix(b".0").unwrap_or(label);
        listed(label).or_else(|| {
            (!self.further.is_empty())
                .then(|| [label].into_iter().chain(further).map(whole).collect())
        })
    }
}

/// The labels of a list: in brackets, between semicolons or bars, or whole numbers between spaces or commas.
fn listed(cell: &[u8]) -> Option<Vec<&[u8]>> {
    let (inner, gaps): (_, &[u8]) = match cell {
        [b'[', inner @ .., b']'] | [b'{', inner @ .., b'}'] | [b'(', inner @ .., b')']
            if !is_interval(cell) =>
        {
            (inner, if inner.iter().any(u8::is_ascii_alphabetic) { b",;" } else { b",; " })
        }
        _ if cell.iter().any(|byte| b";|".contains(byte)) => (cell, b";|"),
        _ if cell.iter().any(|byte| b", ".contains(byte))
            && cell.iter().all(|byte| b"0123456789, ".contains(byte)) =>
        {
            (cell, b", ")
        }
        _ => return None,
    };
    let labels = inner.split(|byte| gaps.contains(byte)).map(|label| match label.trim_ascii() {
        [b'\'', label @ .., b'\''] | [b'"', label @ .., b'"'] | label => label,
    });
    let labels: Vec<_> = labels.filter(|label| !label.is_empty()).collect();
    Some(if labels.is_empty() { vec![b""] } else { labels })
}

/// R's `cut` closes its first interval with a bracket.
fn is_interval(cell: &[u8]) -> bool {
    cell.contains(&b'.') && !cell.iter().any(u8::is_ascii_alphabetic)
}
