//! Splits text into rows of fields. `benches/splitter.rs` measures this against `csv-core`.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

use super::{Decimal, after_line_end, line_end};
use crate::error::{ErrorKind, malformed};
use crate::limits;

pub(crate) type Field<'a> = Cow<'a, [u8]>;

/// A row's field, which is empty past the row's end.
#[inline(always)]
pub(crate) fn cell<'a>(fields: &'a [Field], column: usize) -> &'a [u8] {
    fields.get(column).map_or(&[], |field| field)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    pub comments: Comments,
    pub decimal: Decimal,
    /// The table is drawn with rules and perhaps a frame, as in Markdown.
    pub ruled: bool,
}

/// Which of the lines that start with `#` or `%` are comments.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Comments {
    All,
    /// Those that would not pass as a row.
    Prose,
    None,
}

impl Dialect {
    pub const BLANKS: Self =
        Self { separator: b' ', comments: Comments::All, decimal: Decimal::Point, ruled: false };

    pub fn separator_name(self) -> &'static str {
        match self.separator {
            b' ' => "spaces",
            b'\t' => "tabs",
            b',' => "commas",
            b';' => "semicolons",
            b'|' => "bars",
            _ => "the given separator",
        }
    }

    pub fn wrong_width(self, expected: usize, found: usize) -> ErrorKind {
        ErrorKind::Width { expected, found, separator: self.separator_name() }
    }

    /// How many bytes of these whole lines are whole rows: a quoted field may span lines.
    pub(super) fn whole_rows(self, lines: &[u8]) -> usize {
        if self.separator == b' ' || memchr_iter(b'"', lines).count().is_multiple_of(2) {
            return lines.len();
        }
        let mut rows = Rows::new(lines, self);
        rows.try_for_each(|_| Ok(())).map_or(rows.start, |()| lines.len())
    }

    /// Whether a line has no cells.
    pub(super) fn is_empty(self, line: &[u8]) -> bool {
        line.iter().all(|&byte| byte == self.separator || byte.is_ascii_whitespace())
    }

    /// Whether a line that starts with a comment mark would also pass as a row.
    fn could_be_row(self, line: &[u8]) -> bool {
        // Programs put no space after a separator, and prose always does.
        let splits = |pair: &[u8]| pair[0] == self.separator && pair[1] != b' ';
        (self.separator != b' ' && line.windows(2).skip(2).any(splits))
            || (starts_with_marked_name(line)
                && line.iter().any(|&byte| byte == self.separator || byte == b'\t'))
    }
}

pub(super) fn starts_with_marked_name(text: &[u8]) -> bool {
    matches!(text, [b'#' | b'%', next, ..] if next.is_ascii_alphanumeric() || *next == b'_' || *next > 127)
}

/// Whether a line is drawn across several columns, as `|:-|:-|`, `---+---` and `==== ====` are.
pub(super) fn is_rule(line: &[u8]) -> bool {
    let is_stroke = |byte: &u8| b"-=".contains(byte);
    let strokes = || line.split(|byte| !is_stroke(byte)).filter(|run| !run.is_empty());
    line.iter().all(|byte| b"-=+:|,; \t".contains(byte))
        && strokes().count() > 1
        // A single dash may be an entry of a matrix.
        && (line.starts_with(b"|") || strokes().all(|run| run.len() > 1))
}

pub(crate) fn is_dictionary(cell: &[u8]) -> bool {
    matches!(cell, b"{}" | [b'{', b'\'' | b'"', .., b'}'])
}

/// Visits the rows of a text with commas, for the benchmark. Returns whether all could be split.
#[doc(hidden)]
pub fn split_rows(text: &[u8], mut visit: impl FnMut(&[Cow<[u8]>])) -> bool {
    let mut rows = Rows::new(text, Dialect { separator: b',', ..Dialect::BLANKS });
    rows.try_for_each(|fields| {
        visit(fields);
        Ok(())
    })
    .is_ok()
}

pub(crate) struct Rows<'a> {
    text: &'a [u8],
    dialect: Dialect,
    /// Where the next row starts.
    pub at: usize,
    /// Where the current row starts.
    pub start: usize,
    /// The current row, without empty fields at its end.
    pub fields: Vec<Field<'a>>,
    /// Whether the current row holds a separator.
    pub separated: bool,
    /// Where the last comment that could have been a row starts.
    pub doubtful_comment: Option<usize>,
    /// How many lines were comments.
    pub comments: usize,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        let (at, start, fields, separated, doubtful_comment, comments) = Default::default();
        Self { text, dialect, at, start, fields, separated, doubtful_comment, comments }
    }

    pub fn try_for_each(
        &mut self,
        mut visit: impl FnMut(&[Field]) -> Result<(), ErrorKind>,
    ) -> Result<(), ErrorKind> {
        while self.advance()? {
            visit(&self.fields)?;
        }
        Ok(())
    }

    /// Moves to the next row that is neither empty nor a comment, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool, ErrorKind> {
        while self.at < self.text.len() {
            self.start = self.at;
            self.fields.clear();
            if self.dialect.ruled {
                self.skip_drawing();
            }
            self.skip_blanks();
            if self.skip_comment() {
                self.comments += 1;
            } else {
                self.split()?;
            }
            self.at = after_line_end(self.text, self.at);
            self.separated = self.fields.len() > 1;
            while self.fields.pop_if(|field| field.is_empty()).is_some() {}
            if !self.fields.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes the next row if it is just two unquoted fields, without the cost of storing them.
    #[inline(always)]
    pub fn plain_pair(&mut self) -> Option<[Field<'a>; 2]> {
        self.start = self.at;
        // Quotes, comment marks and blanks all come before `&`.
        let separator = self.dialect.separator;
        let starts_plain = |byte: u8| byte >= b'&' && byte != separator;
        if starts_plain(self.peek()) {
            let first = self.plain_field();
            if !matches!(self.peek(), b'\n' | b'\r') {
                self.at += 1;
                if starts_plain(self.peek()) {
                    let second = self.plain_field();
                    if matches!(self.peek(), b'\n' | b'\r') {
                        self.at = after_line_end(self.text, self.at);
                        return Some([first, second]);
                    }
                }
            }
        }
        self.at = self.start;
        None
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        while self.peek() == b' ' || (self.peek() == b'\t' && self.dialect.separator != b'\t') {
            self.at += 1;
        }
    }

    /// Skips a rule, which counts as a comment, or the bar that frames a row.
    #[cold]
    fn skip_drawing(&mut self) {
        let end = line_end(self.text, self.at);
        match &self.text[self.at..end] {
            line if is_rule(line) => (self.at, self.comments) = (end, self.comments + 1),
            line => self.at += usize::from(line.starts_with(b"|")),
        }
    }

    #[inline(always)]
    fn skip_comment(&mut self) -> bool {
        if !matches!(self.peek(), b'#' | b'%') || self.dialect.comments == Comments::None {
            return false;
        }
        let end = line_end(self.text, self.at);
        if self.dialect.could_be_row(&self.text[self.at..end]) {
            if self.dialect.comments == Comments::Prose {
                return false;
            }
            self.doubtful_comment = Some(self.at);
        }
        self.at = end;
        true
    }

    #[inline(always)]
    fn split(&mut self) -> Result<(), ErrorKind> {
        let blanks = self.dialect.separator == b' ';
        loop {
            let field = match self.peek() {
                b'"' => self.quoted_field()?,
                b'#' | b'%' if blanks && self.fields.len() >= 2 && self.skip_comment() => break,
                b'{' if self.ends_in_dictionary() => self.take(line_end(self.text, self.at)),
                _ => self.plain_field(),
            };
            self.fields.push(field);
            if matches!(self.peek(), b'\n' | b'\r') {
                break;
            }
            limits::check(self.fields.len(), limits::COLUMNS, "fields in a row")?;
            self.at += 1;
            self.skip_blanks();
        }
        Ok(())
    }

    /// NetworkX ends a row with a Python dictionary, which it does not quote.
    fn ends_in_dictionary(&self) -> bool {
        // Checked first, so that a long row of braces is not searched again for each.
        (1..16).contains(&self.fields.len())
            && is_dictionary(self.text[self.at..line_end(self.text, self.at)].trim_ascii_end())
    }

    #[inline(always)]
    fn take(&mut self, end: usize) -> Field<'a> {
        let field = &self.text[self.at..end];
        self.at = end;
        Cow::Borrowed(field.trim_ascii_end())
    }

    #[inline(always)]
    fn ends_field(&self, byte: u8) -> bool {
        let separator = self.dialect.separator;
        byte == separator || matches!(byte, b'\n' | b'\r') || (byte == b'\t' && separator == b' ')
    }

    #[inline(always)]
    fn plain_field(&mut self) -> Field<'a> {
        const ONES: u64 = 0x0101_0101_0101_0101;
        let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7);
        let separators = ONES * u64::from(self.dialect.separator);
        let mut end = self.at;
        // Eight bytes at a time, up to the first separator or control code.
        while let Some(&word) = self.text[end..].first_chunk() {
            let word = u64::from_le_bytes(word);
            let stops = below(word, 0x20) | below(word ^ separators, 1);
            if stops != 0 {
                end += stops.trailing_zeros() as usize / 8;
                break;
            }
            end += 8;
        }
        while self.text.get(end).is_some_and(|&byte| !self.ends_field(byte)) {
            end += 1;
        }
        self.take(end)
    }

    /// A quote that does not enclose the whole field, as in `"Duke" Ellington`, is plain text.
    fn quoted_field(&mut self) -> Result<Field<'a>, ErrorKind> {
        let blanks = self.dialect.separator == b' ';
        let open = self.at;
        let (mut close, mut doubled) = (open + 1, false);
        loop {
            match memchr(b'"', &self.text[close..]) {
                Some(len) => close += len,
                None if blanks => return Ok(self.plain_field()),
                None => return Err(malformed("a quote is opened and never closed")),
            }
            if self.text.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, doubled) = (close + 2, true);
        }
        let inner = &self.text[open + 1..close];
        self.at = close + 1;
        if !blanks {
            self.skip_blanks();
        }
        if !self.ends_field(self.peek()) || (blanks && line_end(inner, 0) < inner.len()) {
            self.at = open;
            return Ok(self.plain_field());
        }
        if !doubled {
            return Ok(Cow::Borrowed(inner));
        }
        let mut second = true;
        let first_of_pair = |&byte: &u8| {
            second ^= byte == b'"';
            byte != b'"' || !second
        };
        Ok(inner.iter().copied().filter(first_of_pair).collect())
    }
}
