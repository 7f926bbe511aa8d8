//! Tables of `a`, `b` and `same`.

use std::path::Path;

use crate::content::{Choices, Content};
use crate::error::{Result, malformed, quoted};
use crate::text::{Preamble, Sample, cell, find_named};
use crate::write::unguarded;
use crate::{Names, TableOptions};

/// Whether two items are in the same group; `None` where the question was skipped.
pub type Reply = Option<bool>;

/// The reply that a word stands for, in any letter case: `yes`, `y`, `true` or `1`; `no`, `n`, `false` or `0`; `skip` or `?`.
pub fn read_reply(word: &[u8]) -> Option<Reply> {
    match &word.trim_ascii().to_ascii_lowercase()[..] {
        b"yes" | b"y" | b"true" | b"1" | b"1.0" => Some(Some(true)),
        b"no" | b"n" | b"false" | b"0" | b"0.0" => Some(Some(false)),
        b"skip" | b"?" => Some(None),
        _ => None,
    }
}

/// The rows of a table of answers. Those whose `same` is empty have not been asked, and are left out.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Answered {
    /// Two items and their reply, in the order of the file.
    pub replies: Vec<(u32, u32, Reply)>,
    /// The rows that name something that is no item, or one item twice.
    pub strays: usize,
    /// What the first of those names.
    pub first_stray: Option<String>,
    /// Absent if the table has no row and no header.
    pub(super) layout: Option<Layout>,
}

/// How a further row must look.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub separator: u8,
    /// Those of `a`, `b` and `same`.
    pub columns: [usize; 3],
    pub width: usize,
}

impl Answered {
    /// Reads the columns called `a`, `b` and `same`, or the three of a table without a header.
    ///
    /// # Errors
    ///
    /// If the file is malformed, or an answer is no [reply](read_reply).
    pub fn read(path: impl AsRef<Path>, items: &Names) -> Result<Self> {
        Self::parse(path.as_ref(), items).map_err(|error| error.in_file(path.as_ref()))
    }

    /// The number of columns in the table.
    pub fn width(&self) -> usize {
        self.layout.map_or(0, |layout| layout.width)
    }

    fn parse(path: &Path, items: &Names) -> Result<Self> {
        const EXPECTED: &str = "a table of answers needs the columns a, b and same";
        let Content::Text(mut text) = Content::open(path, Choices::default())? else {
            return Err(malformed(EXPECTED).into());
        };
        let find = |row: &[Vec<u8>]| {
            Some([find_named(row, &["a"])?, find_named(row, &["b"])?, find_named(row, &["same"])?])
        };
        let sample = Sample::take(&mut text, TableOptions::default())?;
        let Some(first) = sample.rows.first() else { return Ok(Self::default()) };
        let header_at = sample
            .rows
            .iter()
            .take(3)
            .position(|row| find(&row.fields).is_some() && read_reply(first.cell(2)).is_none());
        let header = header_at.map_or(Vec::new(), |at| sample.rows[at].fields.clone());
        if header.is_empty() && (first.fields.len() != 3 || read_reply(first.cell(2)).is_none()) {
            return Err(malformed(EXPECTED).into());
        }
        let (columns, width) = (find(&header).unwrap_or([0, 1, 2]), header.len().max(3));
        let preamble = Preamble {
            first_row: header_at.map_or(0, |at| at + 1),
            titles: header_at.unwrap_or(0),
            header,
        };
        let dialect = sample.skip_preamble(&preamble, &mut text);
        let mut answered = Self {
            layout: Some(Layout { separator: dialect.separator, columns, width }),
            ..Self::default()
        };
        text.for_each_row(dialect, |fields| {
            let [a, b, same] = columns.map(|column| cell(fields, column));
            // Logs that are pooled bring their headers along.
            if same.is_empty() || same.eq_ignore_ascii_case(b"same") && a.eq_ignore_ascii_case(b"a")
            {
                return Ok(());
            }
            let reply = read_reply(same).ok_or_else(|| {
                malformed(format!("the answer is {}, but must be yes, no or skip", quoted(same)))
            })?;
            match [a, b]
                .map(|name| items.position(unguarded(name)).or_else(|| items.position(name)))
            {
                [Some(a), Some(b)] if a != b => answered.replies.push((a as u32, b as u32, reply)),
                [known, _] => {
                    answered.strays += 1;
                    answered
                        .first_stray
                        .get_or_insert_with(|| quoted(if known.is_some() { b } else { a }));
                }
            }
            Ok(())
        })?;
        Ok(answered)
    }
}
