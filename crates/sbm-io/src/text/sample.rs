//! What a table's first rows say about it: its separator, and where its header and data start.

use memchr::memchr2_iter;

use super::levels::stacked_header;
use super::rows::{is_rule, starts_with_marked_name};
use super::{
    Comments, Decimal, Dialect, Origin, Rows, Schema, Skipped, Text, is_distinct, is_missing, lines,
};
use crate::error::Result;
use crate::limits;
use crate::write::GUARDED_START;

const SAMPLED_ROWS: usize = 200;
/// A header is looked for this far down.
const PREAMBLE_ROWS: usize = 12;

/// Overrides for what is otherwise seen from a table's first rows.
#[derive(Debug, Clone, Copy, Default)]
pub struct TableOptions {
    /// The byte between fields. A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// Whether lines that start with `#` or `%` are comments.
    pub comments: Option<bool>,
}

pub(crate) struct Row {
    /// Its offset in the text's head.
    pub start: usize,
    pub fields: Vec<Vec<u8>>,
    separated: bool,
    /// A separator follows its last field.
    open: bool,
}

impl Row {
    pub fn cell(&self, column: usize) -> &[u8] {
        self.fields.get(column).map_or(&[], Vec::as_slice)
    }
}

pub(crate) struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<Row>,
    /// The comments above the first row, without their marks.
    pub comments: Vec<Vec<u8>>,
    /// Whether `rows` are all the rows.
    pub complete: bool,
    /// The user's, and those that the origin of the text settles.
    pub options: TableOptions,
    /// Empty unless the table is Parquet.
    pub schema: Schema,
    /// Whether the first row is the header, whatever it looks like.
    has_schema: bool,
    /// Where the last of `rows` ends.
    end: usize,
}

/// What stands above a table's data.
pub(crate) struct Preamble {
    /// Empty where there is none.
    pub header: Vec<Vec<u8>>,
    /// The first of the sample's rows that is data.
    pub first_row: usize,
    /// How many rows were a title.
    pub titles: usize,
}

impl Sample {
    pub fn take(text: &mut Text, options: TableOptions) -> Result<Self> {
        let spelled =
            |header| TableOptions { separator: Some(b'\t'), comments: Some(false), header };
        let mut options = match text.origin {
            Origin::Text => options,
            Origin::Workbook => spelled(options.header),
            Origin::Array => spelled(Some(false)),
            Origin::Parquet(_) => spelled(Some(true)),
        };
        let (schema, has_schema) = match &text.origin {
            Origin::Parquet(schema) => (schema.clone(), true),
            _ => Default::default(),
        };
        let comments = match options.comments {
            Some(false) => Comments::None,
            _ => Comments::All,
        };
        let spaced = Dialect { comments: Comments::Prose, ..Dialect::BLANKS };
        while !text.ended
            && (text.head().is_empty() || text.pending.len() < limits::LINE_BYTES / 8)
            && first_rows(text.head(), spaced).0.len() < 2 * PREAMBLE_ROWS
        {
            text.read_more()?;
        }
        let head = text.head();
        let rule = lines(head).take(PREAMBLE_ROWS).find(|line| is_rule(line.1));
        let rule = rule.filter(|_| comments != Comments::None).map(|line| line.0);
        let known = Dialect { comments, ruled: rule.is_some(), ..Dialect::BLANKS };
        let mut dialect = choose_dialect(head, known, options.separator);
        let is_inside_line = |at: usize| at > 0 && !b"\r\n".contains(&head[at - 1]);
        if options.comments.is_none() && memchr2_iter(b'#', b'%', head).any(is_inside_line) {
            let prose = Dialect { comments: Comments::Prose, ..known };
            let other = choose_dialect(head, prose, options.separator);
            let marked = |row: &Row| match row.cell(1) {
                id @ [b'#' | b'%', _, ..] if !is_missing(id) => {
                    other.separator != b' ' || starts_with_marked_name(id)
                }
                _ => false,
            };
            if first_rows(head, other).0.iter().any(marked) {
                dialect = other;
            }
        }
        let (rows, end) = first_rows(head, dialect);
        // A table's first rule underlines its header.
        let is_underlined = |row: &&Row| row.separated && rule.is_some_and(|at| row.start < at);
        if rows.iter().filter(is_underlined).count() == 1 {
            options.header.get_or_insert(true);
        }
        let cells = rows.iter().flat_map(|row| row.fields.iter().take(100)).map(Vec::as_slice);
        if text.is_plain() {
            dialect.decimal = Decimal::of(cells, dialect.separator == b';');
        }
        let above = &head[..rows.first().map_or(end, |row| row.start)];
        let comments = lines(above).filter_map(|(_, line)| match line.trim_ascii_start() {
            [b'#' | b'%', comment @ ..] => Some(comment.trim_ascii().to_vec()),
            _ => None,
        });
        let complete = text.ended && end == head.len();
        let comments = comments.take(1000).collect();
        Ok(Self { dialect, rows, complete, comments, options, schema, has_schema, end })
    }

    /// The rows that are surely data.
    fn body(&self) -> &[Row] {
        &self.rows[PREAMBLE_ROWS.min(self.rows.len().div_ceil(2)).min(self.rows.len().max(1) - 1)..]
    }

    /// The most fields in any of these rows.
    pub fn width(rows: &[Row]) -> usize {
        rows.iter().map(|row| row.fields.len()).max().unwrap_or(0)
    }

    /// Whether a column has numbers, and nothing else but missing values.
    pub fn is_numeric(rows: &[Row], column: usize) -> bool {
        let mut cells = rows.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell));
        cells.next().is_some_and(Decimal::is_number) && cells.all(Decimal::is_number)
    }

    /// Finds the header: a row or last comment that `is_header` knows, or else a row of words
    /// above columns of numbers.
    pub fn preamble(&self, is_header: impl Fn(&[Vec<u8>]) -> bool) -> Preamble {
        let top = &self.rows[..self.rows.len().min(PREAMBLE_ROWS)];
        let width = Self::width(self.body());
        let is_title =
            |row: &Row| (row.fields.len() < 2 && width >= 2) && !Decimal::is_number(row.cell(0));
        let titles = top.iter().take_while(|row| is_title(row)).count();
        let headless = |titles| Preamble { header: Vec::new(), first_row: titles, titles };
        if self.options.header == Some(false) {
            return headless(0);
        }
        if let Some(names) = top.first().filter(|_| self.has_schema) {
            return Preamble { header: names.fields.clone(), first_row: 1, titles: 0 };
        }
        if let Some((header, rows)) = stacked_header(&top[titles..]) {
            return Preamble { header, first_row: titles + rows, titles: titles + rows - 1 };
        }
        // Below other rows, a header must not look like one more of them.
        let stands_out = |at: usize| {
            let like_data = |above: usize| {
                top[above].fields.len() == top[at].fields.len() && self.recurs(above)
            };
            let numbered = top[at]
                .fields
                .iter()
                .take(2)
                .all(|name| name.last().is_some_and(u8::is_ascii_digit));
            let alike = top[titles..at].iter().all(|row| row.fields.len() == top[at].fields.len());
            !(self.recurs(at) || (titles..at).any(like_data) || (numbered && alike))
        };
        let known = |&at: &usize| is_header(&top[at].fields) && (at == titles || stands_out(at));
        let found = (titles..top.len()).find(known).or_else(|| self.words_above_numbers(top));
        let found = found.or((self.options.header == Some(true)).then_some(titles));
        if let Some(at) = found.filter(|&at| at < top.len()) {
            let mut header = top[at].fields.clone();
            let below = &self.rows[at + 1..];
            if header.len() + 1 < Self::width(below) && self.options.header.is_none() {
                return headless(at + 1);
            }
            // R leaves the column of row names, which all differ, out of the header.
            if !below.is_empty() && below.iter().all(|row| row.fields.len() == header.len() + 1) {
                let unnamed = if is_distinct(below, 0) && !top[at].open { 0 } else { header.len() };
                header.insert(unnamed, Vec::new());
            }
            return Preamble { header, first_row: at + 1, titles: at };
        }
        let comment = self.comments.last().map_or(&[][..], Vec::as_slice);
        let uncommented = Dialect { comments: Comments::None, ..self.dialect };
        match first_rows(comment, uncommented).0.pop() {
            Some(row) if row.fields.len() == width && is_header(&row.fields) => {
                Preamble { header: row.fields, first_row: titles, titles }
            }
            _ => headless(titles),
        }
    }

    /// Whether one of a row's first two cells is also in a different row.
    pub fn recurs(&self, at: usize) -> bool {
        let own = &self.rows[at].fields;
        let others = self.rows.iter().filter(|row| row.fields != *own);
        let mut cells = others.flat_map(|row| row.fields.iter().take(2));
        cells.any(|cell| !cell.is_empty() && own.iter().take(2).any(|name| name == cell))
    }

    fn words_above_numbers(&self, top: &[Row]) -> Option<usize> {
        let body = self.body();
        let numeric: Vec<_> =
            (0..Self::width(body)).filter(|&c| Self::is_numeric(body, c)).collect();
        let is_word = |cell: &[u8]| !is_missing(cell) && !Decimal::is_number(cell);
        let has_word = |row: &Row| numeric.iter().any(|&column| is_word(row.cell(column)));
        let has_number = |row: &Row| numeric.iter().any(|&c| Decimal::is_number(row.cell(c)));
        // pandas leaves the corner empty, and may number the columns.
        let has_corner = |row: &Row| {
            row.cell(0).is_empty()
                && row.fields.len() > 1
                && body.iter().all(|row| !row.cell(0).is_empty())
                && row.fields[1..].iter().all(|cell| super::is_integer(cell) || is_word(cell))
        };
        let leading = top.iter().take_while(|row| has_word(row) || !has_number(row));
        let above_data = leading.count().min(top.len() - usize::from(!top.is_empty()));
        let corner = top.iter().take(above_data + 1).position(has_corner);
        let corner = corner.filter(|&at| top[..at].iter().all(|row| row.fields.len() < 2));
        let words = |&at: &usize| has_word(&top[at]) && !has_number(&top[at]) && !self.recurs(at);
        corner.or_else(|| (0..above_data).rfind(words))
    }

    /// Whether the table is one of ours in which formulas have a guard. Ask before the preamble
    /// is skipped.
    pub fn is_guarded(&self, header: &[Vec<u8>], text: &Text) -> bool {
        let is_ours = matches!(header, [first, second, ..]
            if first == b"node" && matches!(&second[..], b"community" | b"label" | b"x0" | b"row"));
        is_ours && (self.dialect.separator == b',' || text.head().starts_with(GUARDED_START))
    }

    /// Leaves `text` at the first row of data, and returns the dialect of the rest.
    pub fn skip_preamble(&self, preamble: &Preamble, text: &mut Text) -> Dialect {
        let mut dialect = self.dialect;
        if preamble.first_row == 0 {
            return dialect;
        }
        let mut rows = Rows::new(text.head(), dialect);
        let end = (0..preamble.first_row).try_for_each(|_| rows.advance().map(drop));
        let end = end.map_or(self.end, |()| rows.at);
        text.skipped = Skipped { titles: preamble.titles, comments: rows.comments, ..text.skipped };
        text.skip(end);
        // Spreadsheets and data frames write a header, and neither comment nor quote `#rust`.
        if !preamble.header.is_empty()
            && dialect.separator != b' '
            && self.options.comments.is_none()
        {
            dialect.comments = Comments::Prose;
        }
        dialect
    }
}

/// The first rows that can be split, and where they end.
fn first_rows(head: &[u8], dialect: Dialect) -> (Vec<Row>, usize) {
    let (mut rows, mut sample, mut end, mut cells) = (Rows::new(head, dialect), Vec::new(), 0, 0);
    while sample.len() < SAMPLED_ROWS && cells < 2 * limits::COLUMNS {
        match rows.advance() {
            Ok(true) => {}
            Ok(false) => return (sample, head.len()),
            Err(_) => break,
        }
        let fields = rows.fields.iter().map(|field| field.to_vec()).collect();
        let last = head[..rows.at.min(head.len())].iter().rfind(|byte| !b" \r\n".contains(byte));
        let open = last == Some(&dialect.separator);
        sample.push(Row { start: rows.start, fields, separated: rows.separated, open });
        (end, cells) = (rows.at, cells + rows.fields.len());
    }
    (sample, end)
}

fn choose_dialect(head: &[u8], known: Dialect, separator: Option<u8>) -> Dialect {
    let with = |separator| Dialect { separator, ..known };
    if let Some(separator) = separator {
        return with(separator);
    }
    let (by_blanks, end) = first_rows(head, with(b' '));
    // Of equal candidates the last wins: a comma may be part of a number or a name, a tab hardly.
    let candidates = b"|,;\t".iter().filter(|separator| head[..end].contains(separator));
    let split = candidates.map(|&separator| (separator, first_rows(head, with(separator)).0));
    let separated = |rows: &[Row]| rows.iter().filter(|row| row.separated).count();
    let Some((separator, rows)) =
        split.max_by_key(|(_, rows)| 1000 * separated(rows) / rows.len().max(1))
    else {
        return with(b' ');
    };
    let body = &rows[rows.iter().take_while(|row| !row.separated).count()..];
    let spaced_numbers = |cell: &Vec<u8>| {
        cell.contains(&b' ') && cell.split(|&byte| byte == b' ').all(super::is_integer)
    };
    // Rows such as `a b 0,5` and `a b {'x': 1, 'y': 2}`.
    let blanks_come_first = |row: &Row| {
        row.fields.iter().take(2).all(|cell| !cell.contains(&separator))
            && row.fields.last().is_some_and(|last| !last.contains(&b'"'))
            && (Decimal::is_number(row.cell(2)) || row.cell(2).starts_with(b"{"))
    };
    let blanks = if separator == b'\t' {
        let unsplit = |row: &Row| !row.separated && row.cell(0).contains(&b' ');
        let mixed = body.iter().any(unsplit) && Sample::width(&by_blanks) <= Sample::width(&rows);
        mixed || body.iter().all(|row| row.fields.iter().take(1).any(spaced_numbers))
    } else if body.len() == rows.len() && by_blanks.first().is_some_and(|row| row.fields.len() == 1)
    {
        // Only the separator splits the first row, whatever the names below it look like.
        false
    } else {
        (rows.len() == by_blanks.len()
            && by_blanks[by_blanks.len() / 2..].iter().all(blanks_come_first))
            || by_blanks.iter().flat_map(|row| &row.fields).all(|cell| Decimal::is_number(cell))
                && by_blanks.iter().all(|row| row.fields.len() > 1 && !row.cell(0).ends_with(b","))
    };
    let rare = 2 * separated(body) <= body.len() || rows.len() - body.len() >= PREAMBLE_ROWS;
    with(if blanks || rare { b' ' } else { separator })
}
