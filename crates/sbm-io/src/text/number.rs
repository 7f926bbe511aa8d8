//! Numbers as files spell them.

use std::str::FromStr;

use crate::error::{ErrorKind, malformed, quoted};

pub(crate) fn parse<T: FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

pub(crate) fn is_integer(text: &[u8]) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

/// Whether a cell is one of the ways in which spreadsheets, R and databases write "no value".
pub(crate) fn is_missing(text: &[u8]) -> bool {
    matches!(text, b"" | b"NA" | b"N/A" | b"#N/A" | b"n/a" | b"<NA>" | b"NaN" | b"nan")
        || matches!(text, b"NULL" | b"null" | b"\\N")
}

/// Whether a cell is missing, or is what a spreadsheet shows for a formula that failed.
pub(crate) fn is_no_name(text: &[u8]) -> bool {
    is_missing(text) || matches!(text, b"#DIV/0!" | b"#REF!" | b"#VALUE!" | b"#NUM!" | b"#NAME?")
}

/// Whether a cell starts like `2020-01-31` or `1/31/2020`.
pub(crate) fn is_time(cell: &[u8]) -> bool {
    let date = cell.split(|byte| b" T".contains(byte)).next().unwrap_or_default();
    let digits = |part: &[u8]| if part.iter().all(u8::is_ascii_digit) { part.len() } else { 0 };
    let parts: Vec<_> = date.split(|byte| b"-/.".contains(byte)).map(digits).collect();
    matches!(parts[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 4])
}

/// The value of up to eight digits without a leading zero: text that its value gives back.
#[inline]
pub(crate) fn small_number(text: &[u8]) -> Option<u32> {
    if !matches!(text, [b'0'] | [b'1'..=b'9', ..]) || text.len() > 8 {
        return None;
    }
    text.iter().try_fold(0, |value, digit| {
        digit.is_ascii_digit().then(|| value * 10 + u32::from(digit - b'0'))
    })
}

/// The two [`small_number`]s that `line` starts with, and the place of the byte after each. Digits
/// are found and converted eight at a time, since a loop over them mispredicts its end.
#[inline(always)]
pub(crate) fn leading_numbers(line: &[u8; 24]) -> Option<[(u32, usize); 2]> {
    let digits = |at: usize| {
        Some(u64::from_le_bytes(*line.get(at..)?.first_chunk()?) ^ 0x3030_3030_3030_3030)
    };
    let others =
        |digits: u64| (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080;
    let marks = u128::from(others(digits(0)?)) | u128::from(others(digits(8)?)) << 64;
    let first = marks.trailing_zeros() as usize / 8;
    let second = match marks & marks.wrapping_sub(1) {
        0 => 16 + others(digits(16)?).trailing_zeros() as usize / 8,
        later => later.trailing_zeros() as usize / 8,
    };
    let number = |start: usize, end: usize| {
        let (digits, len) = (digits(start)?, end.wrapping_sub(start));
        if !(1..=8).contains(&len) || (digits as u8 == 0 && len > 1) {
            return None;
        }
        let twos =
            ((digits << (64 - 8 * len)).wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, end))
    };
    Some([number(0, first)?, number(first + 1, second)?])
}

/// What a table's first rows show about its decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Decimal {
    Point,
    Comma,
    /// Both marks are decimal, as in a file with semicolons that shows no other use of either.
    Either,
}

impl Decimal {
    pub fn of<'a>(cells: impl Iterator<Item = &'a [u8]> + Clone, semicolons: bool) -> Self {
        let shows = |mark| {
            let decimal = |cell| Self::is_number(cell) && !could_be_thousands(cell, mark);
            let last_mark = |cell: &[u8]| cell.iter().copied().rfind(|byte| b".,".contains(byte));
            cells.clone().any(|cell| last_mark(cell) == Some(mark) && decimal(cell))
        };
        match (shows(b'.'), shows(b',')) {
            (false, true) => Self::Comma,
            (false, false) if semicolons => Self::Either,
            _ => Self::Point,
        }
    }

    pub fn is_number(text: &[u8]) -> bool {
        matches!(Self::Either.read(text), Ok(Some(_)))
    }

    /// `None` for text that is no number. Fails where the other mark may group thousands.
    #[inline]
    pub fn read(self, text: &[u8]) -> Result<Option<f64>, ErrorKind> {
        // Signs fall at random, so they are taken off without a branch.
        let minus = u8::from(text.first() == Some(&b'-'));
        let (size, sign) = (&text[minus.into()..], 1.0 - 2.0 * f64::from(minus));
        if let Some(value) = small_number(size) {
            return Ok(Some(sign * f64::from(value)));
        }
        if self != Self::Comma
            && let Some(value) = short_decimal(size).map(|size| sign * size).or_else(|| parse(text))
        {
            return Ok(Some(value));
        }
        let foreign = if self == Self::Comma { b'.' } else { b',' };
        if self != Self::Either && could_be_thousands(text, foreign) {
            return Err(malformed(format!(
                "cannot tell whether {} has a decimal mark or a thousands mark; \
                 save numbers without thousands marks",
                quoted(text)
            )));
        }
        let text = std::str::from_utf8(text).unwrap_or_default();
        let text = text.replace('\u{2212}', "-");
        Ok(text.replace(',', ".").parse().ok().or_else(|| ungrouped(&text)))
    }
}

/// A number such as `12.5`, of up to 15 digits. Those and the power of ten are exact as floats, so
/// one division rounds as the full parser does.
#[inline]
fn short_decimal(text: &[u8]) -> Option<f64> {
    let point =
        text.iter().position(|&byte| byte == b'.').filter(|_| (2..=16).contains(&text.len()))?;
    let append = |value: u64, digit: &u8| {
        digit.is_ascii_digit().then(|| 10 * value + u64::from(digit - b'0'))
    };
    let (whole, fraction) = (&text[..point], &text[point + 1..]);
    let digits = fraction.iter().try_fold(whole.iter().try_fold(0, append)?, append)?;
    Some(digits as f64 / 10_u64.pow(fraction.len() as u32) as f64)
}

/// A number such as `1,250.5` or `1 250,5`, whose decimal mark shows what the other mark means.
fn ungrouped(text: &str) -> Option<f64> {
    let (whole, fraction) = text.rsplit_once(['.', ','])?;
    let decimal_mark = text[whole.len()..].chars().next()?;
    let mut groups = whole.split(['.', ',', ' ', '\'', '\u{a0}', '\u{202f}']);
    let first =
        groups.next().filter(|first| (1..=3).contains(&first.trim_start_matches('-').len()))?;
    let rest: String =
        groups.map(|group| (group.len() == 3).then_some(group)).collect::<Option<_>>()?;
    format!("{first}{rest}.{fraction}").parse().ok().filter(|_| !whole.contains(decimal_mark))
}

fn could_be_thousands(text: &[u8], mark: u8) -> bool {
    match text.strip_prefix(b"-").unwrap_or(text) {
        [whole @ .., found, a, b, c] if *found == mark => {
            matches!(small_number(whole), Some(1..1000)) && is_integer(&[b'0', *a, *b, *c])
        }
        _ => false,
    }
}
