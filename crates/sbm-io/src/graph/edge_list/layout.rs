//! Decides from an edge list's first rows where its edges start and which columns hold them.

use memchr::memmem;

use super::columns::Columns;
use super::first_row::{DoubtfulRow, Guess, find_header};
use super::guess::{Cells, Suspect};
use super::kinds::Kinds;
use crate::error::{ErrorKind, Result};
use crate::graph::weight::{is_negative, read_sign, read_weight, sign_word};
use crate::graph::{Direction, GraphReader, SharedIds, Sink};
use crate::text::{
    Decimal, Dialect, Origin, Row, Sample, Text, counts_up, find_named, is_dictionary, is_integer,
    is_missing, parse,
};

pub(super) struct Layout {
    pub dialect: Dialect,
    pub columns: Columns,
    pub width: usize,
    pub header: Vec<Vec<u8>>,
    pub doubtful_row: Option<DoubtfulRow>,
    /// The end that a data frame has turned into floats, so that its `7.0` is the other's `7`.
    pub float_end: Option<usize>,
    /// The columns that are kept as attributes of the edges.
    pub kept: Vec<usize>,
    /// Pairs between blanks, any of which may be followed by a weight, as igraph and Infomap allow.
    pub open_ended: bool,
    pub unweighted: bool,
    /// The columns of the weights and signs, where those are ignored.
    pub ignored: Vec<usize>,
    /// The column in which Gephi says whether each edge is directed.
    pub direction: Option<usize>,
    /// The file itself is text, in which rows can be split wrongly.
    pub splits_text: bool,
    pub in_workbook: bool,
    /// The weights and signs are inside the dictionaries that NetworkX writes.
    pub dictionaries: bool,
}

impl Layout {
    /// Leaves `text` at the first edge.
    pub fn choose(
        options: &GraphReader,
        sample: &Sample,
        text: &mut Text,
        sink: &mut Sink,
    ) -> Result<(Self, Option<Suspect>)> {
        let (mut preamble, guess) = find_header(options, sample);
        let (header, rows) = (&preamble.header, &sample.rows[preamble.first_row..]);
        let width = if header.is_empty() { Sample::width(rows) } else { header.len() }.max(2);
        let cells = Cells { header, rows, schema: &sample.schema };
        let mut columns = Columns::choose(options, cells, width)?;
        let dictionaries = header.is_empty() && rows.iter().any(|row| is_dictionary(row.cell(2)));
        let konect = read_konect_banner(sample, sink);
        if options.two_mode.is_none() && !sink.modes.separate {
            sink.modes.by_names = shared_ids(cells, columns);
        }
        let is_apart = sink.modes.by_names == Some(SharedIds::Separated);
        sink.modes.separate = options.two_mode.unwrap_or(sink.modes.separate || is_apart);
        // Two nouns above numbers are a header, even if one is also among the words below.
        let guess = guess.filter(|_| !is_apart);
        let blanks = sample.dialect.separator == b' ';
        // Only a row that is known to be a header says what the columns hold.
        let headless = header.is_empty() || guess.is_some_and(|guess| guess != Guess::Header);
        let unchosen = options.source.is_none() && options.target.is_none();
        let is_sign_word = |cell: &[u8]| sign_word(cell).is_some();
        if headless
            && width == 3
            && columns.others(header, width).any(|column| column == 2)
            && rows.iter().all(|row| is_sign_word(row.cell(2)))
            && !rows.is_empty()
        {
            columns.sign = Some(2);
        }
        if headless && unchosen && !konect && columns.layer.or(columns.sign).is_none() {
            check_headless(options, rows, blanks)
                .map_err(|(row, kind)| kind.at(text.line_at(row.start)))?;
        }
        if columns.weight.is_none() && !rows.is_empty() {
            let third_is_free = columns.others(header, width).any(|column| column == 2);
            // As KONECT's are, and SNAP's ratings.
            let is_timed =
                header.is_empty() && width == 4 && holds_times(rows, 3) && !holds_times(rows, 2);
            columns.weight = match columns.unnamed_third(header, width) {
                _ if dictionaries => {
                    let weighs = rows.iter().any(|row| dictionary_weight(row.cell(2)).is_some());
                    (weighs && third_is_free).then_some(2)
                }
                _ if konect || (is_timed && Sample::is_numeric(rows, 2)) => {
                    third_is_free.then_some(2)
                }
                Some(third) if options.unweighted => {
                    Sample::is_numeric(rows, third).then_some(third)
                }
                Some(third) => holds_weights(rows, third)
                    .map_err(|kind| kind.at(text.line_at(rows[0].start)))?
                    .then_some(third),
                None => None,
            };
        }
        if dictionaries && rows.iter().any(|row| dictionary_sign(row.cell(2)).is_some()) {
            columns.sign = Some(2).filter(|column| !columns.ends.contains(column));
        }
        let is_open = columns.guessed && !konect && !dictionaries;
        let suspect = if is_open { cells.check(columns, width)? } else { None };
        let ignored = [&mut columns.weight, &mut columns.sign].into_iter();
        let ignored: Vec<_> =
            ignored.filter_map(|column| column.take_if(|_| options.unweighted)).collect();
        let direction = find_named(header, &["type"])
            .filter(|&column| rows.iter().any(|row| is_directed(row.cell(column)).is_some()));
        if direction.is_some() {
            sink.reading.direction = Direction::Undirected;
        }
        let doubtful_row = guess
            .filter(|_| {
                columns.weight.is_none()
                    && (columns.sign.is_none()
                        || is_sign_word(sample.rows[preamble.first_row - 1].cell(2)))
            })
            .map(|guess| DoubtfulRow {
                ends: columns.ends.map(|column| header.get(column).cloned().unwrap_or_default()),
                fields: header.clone(),
                line: text.line_at(sample.rows[preamble.first_row - 1].start),
                guess,
            });
        let float_end = float_end(rows, columns.ends);
        let keeps = sink.is_annotated() && !header.is_empty();
        let marks = columns.sign.into_iter().chain(columns.layer);
        let kept: Vec<_> =
            columns.others(header, width).chain(marks.clone()).filter(|_| keeps).collect();
        let read = columns.ends.into_iter().chain(columns.weight).chain(marks).chain(direction);
        text.want(read.chain(kept.iter().chain(&ignored).copied()));
        let mut dialect = sample.skip_preamble(&preamble, text);
        if matches!(guess, Some(Guess::Edge | Guess::Sizes(_))) {
            preamble.header.clear();
            dialect.comments = sample.dialect.comments;
        }
        let (header, open_ended) = (preamble.header, headless && blanks && width == 2 && unchosen);
        let kept = if header.is_empty() { Vec::new() } else { kept };
        let layout = Self {
            dialect,
            columns,
            width,
            header,
            doubtful_row,
            float_end,
            kept,
            open_ended,
            unweighted: options.unweighted,
            ignored,
            direction,
            splits_text: text.is_plain(),
            in_workbook: matches!(text.origin, Origin::Workbook),
            dictionaries,
        };
        Ok((layout, suspect))
    }

    /// Without a header, a row may leave out its weight, as igraph and NetworkX allow.
    #[inline]
    pub fn weight(&self, cell: &[u8]) -> Result<f64, ErrorKind> {
        if self.dictionaries || (self.open_ended && is_dictionary(cell)) {
            if !cell.is_empty() && !is_dictionary(cell) {
                return Err(blanks_in_names());
            }
            dictionary_weight(cell).map_or(Ok(1.0), |weight| read_weight(weight, Decimal::Point))
        } else if cell.is_empty() && self.header.is_empty() && self.dialect.separator == b' ' {
            Ok(1.0)
        } else {
            read_weight(cell, self.dialect.decimal)
        }
    }

    #[inline]
    pub fn sign(&self, cell: &[u8]) -> Result<f64, ErrorKind> {
        if self.dictionaries {
            dictionary_sign(cell).map_or(Ok(1.0), read_sign)
        } else {
            read_sign(cell)
        }
    }

    /// Whether a cell that is ignored makes its edge negative.
    #[inline]
    pub fn is_negative(&self, cell: &[u8]) -> bool {
        if self.dictionaries {
            return dictionary_weight(cell)
                .into_iter()
                .chain(dictionary_sign(cell))
                .any(is_negative);
        }
        is_negative(cell)
    }
}

/// What an id at both ends would be, where the names of the ends raise the question. Two tables
/// each number their rows from 1, but a word at both ends is seldom chance.
fn shared_ids(cells: Cells, columns: Columns) -> Option<SharedIds> {
    let [source, target] = columns.words_for_ends(cells.header)?;
    let is_numbered = columns.ends.into_iter().any(|end| cells.holds_numbers(end));
    match (Kinds::of(source, target), is_numbered) {
        (Kinds::Two, true) => Some(SharedIds::Separated),
        (Kinds::Two, false) | (Kinds::Unknown, true) => Some(SharedIds::Merged),
        (Kinds::One, _) | (Kinds::Unknown, false) => None,
    }
}

/// What a cell of Gephi's `Type` column says, if anything.
pub(super) fn is_directed(cell: &[u8]) -> Option<bool> {
    let is = |word: &[u8]| cell.eq_ignore_ascii_case(word);
    (is(b"directed") || is(b"undirected") || is(b"mutual")).then(|| is(b"directed"))
}

fn float_end(rows: &[Row], ends: [usize; 2]) -> Option<usize> {
    let all = |end: usize, suffix: &[u8]| {
        rows.iter().all(|row| row.cell(ends[end]).strip_suffix(suffix).is_some_and(is_integer))
    };
    (0..2).find(|&end| !rows.is_empty() && all(end, b".0") && all(1 - end, b""))
}

/// Whether the file comes from KONECT, whose third column is a weight and whose fourth is a time.
fn read_konect_banner(sample: &Sample, sink: &mut Sink) -> bool {
    let banner = sample.comments.first().map(|line| String::from_utf8_lossy(line).to_lowercase());
    let mut words = banner.as_deref().unwrap_or_default().split([' ', ',']);
    let first = words.next().unwrap_or_default();
    match first {
        "sym" | "undirected" => sink.reading.direction = Direction::Undirected,
        "asym" | "directed" => sink.reading.direction = Direction::Directed,
        // Each side is numbered from 1.
        "bip" => sink.modes.separate = true,
        _ => {}
    }
    matches!(first, "sym" | "asym" | "bip")
}

/// Refuses a table without a header whose first two columns may not be the edges, at some row.
fn check_headless<'a>(
    options: &GraphReader,
    rows: &'a [Row],
    blanks: bool,
) -> Result<(), (&'a Row, ErrorKind)> {
    let refuse = |faulty: &dyn Fn(&Row) -> bool, kind: fn() -> ErrorKind| {
        rows.iter().find(|row| faulty(row)).map_or(Ok(()), |row| Err((row, kind())))
    };
    let misplaced =
        |row: &Row| row.fields.len() != 3 && row.fields.iter().any(|cell| is_dictionary(cell));
    refuse(&misplaced, blanks_in_names)?;
    let width = Sample::width(rows);
    // Between other separators, the last cell of a row may be empty.
    refuse(&|row| width > 3 && row.fields.len() + usize::from(!blanks) < width, || {
        ErrorKind::Ragged
    })?;
    let is_value =
        |cell: &[u8]| Decimal::is_number(cell) || is_dictionary(cell) || is_missing(cell);
    let runs_on = |row: &Row| !is_value(row.cell(2)) && !is_value(row.cell(1));
    refuse(&|row| blanks && options.weight.is_none() && runs_on(row), blanks_in_names)?;
    let like_ids = rows.iter().all(|row| is_integer(row.cell(2)) == is_integer(row.cell(1)))
        && !rows.iter().all(|row| row.cell(2) == rows[0].cell(2));
    let counts = width > 2 && counts_up(rows, 0) && !counts_up(rows, 1) && like_ids;
    refuse(&|_| counts && options.weight.is_none(), || {
        ErrorKind::Columns("the first column counts the rows, so it may not be a node".into())
    })
}

fn blanks_in_names() -> ErrorKind {
    let cause = "the row is not two names and a weight; names that hold blanks need quotes or tabs";
    ErrorKind::Columns(cause.into())
}

/// Seconds since 1970, from 1989 on.
fn holds_times(rows: &[Row], column: usize) -> bool {
    let whole = |cell: &[u8]| parse::<u64>(cell.split(|&byte| byte == b'.').next()?);
    rows.iter().all(|row| whole(row.cell(column)).is_some_and(|value| value >= 600_000_000))
}

fn holds_weights(rows: &[Row], column: usize) -> Result<bool, ErrorKind> {
    let is_whole = rows.iter().all(|row| is_integer(row.cell(column)));
    if counts_up(rows, column) || (is_whole && holds_times(rows, column)) {
        let cause = "the third column looks like an id or a time, so it may not be a weight";
        return Err(ErrorKind::Columns(cause.into()));
    }
    // One bad cell among numbers is a fault to report, not a column of text.
    let numbers = rows.iter().filter(|row| Decimal::is_number(row.cell(column))).count();
    Ok(numbers > 0 && 2 * numbers >= rows.iter().filter(|row| row.fields.len() > column).count())
}

fn dictionary_weight(dictionary: &[u8]) -> Option<&[u8]> {
    dictionary_value(dictionary, b"'weight':")
}

fn dictionary_sign(dictionary: &[u8]) -> Option<&[u8]> {
    dictionary_value(dictionary, b"'sign':")?
        .split(|&byte| byte == b'\'')
        .find(|word| !word.is_empty())
}

fn dictionary_value<'a>(dictionary: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let rest = &dictionary[memmem::find(dictionary, key)? + key.len()..];
    let value = rest.split(|byte| b",})".contains(byte)).next()?;
    // NumPy prints its numbers as `np.float64(0.5)`.
    Some(value.rsplit(|&byte| byte == b'(').next()?.trim_ascii())
}
