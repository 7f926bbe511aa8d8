//! Names and numbers as cells of a text table.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::Names;
use crate::text::Decimal;

/// How a table with tabs starts if any of its cells has a guard. In one that starts otherwise, an
/// apostrophe is part of the name.
pub(crate) const GUARDED_START: &[u8] = b"\"node\"\t";

/// The first cell of the header and the separator after it. With tabs, quotes say that some cell of
/// the table `has_formula`.
pub(super) fn start(title: &str, separator: u8, has_formula: impl FnOnce() -> bool) -> Vec<u8> {
    let mut text = Vec::new();
    match separator == b'\t' && has_formula() {
        true => push_quoted(b"", title.as_bytes(), &mut text),
        false => push_text(title.as_bytes(), separator, &mut text),
    }
    text.push(separator);
    text
}

/// The separator that an extension asks for.
pub(crate) fn separator(extension: &str) -> u8 {
    if extension == "csv" { b',' } else { b'\t' }
}

/// Names as one cell, with `; ` between them. Among several, one that holds this separator is quoted as in CSV.
pub fn joined(names: Vec<String>) -> String {
    const AND: &str = "; ";
    let is_alone = names.len() == 1;
    let quoted = |name: String| match !is_alone && (name.contains(AND) || name.starts_with('"')) {
        true => format!("\"{}\"", name.replace('"', "\"\"")),
        false => name,
    };
    names.into_iter().map(quoted).collect::<Vec<_>>().join(AND)
}

/// Writes rows `0..count` in order, having formatted them on all threads.
pub(super) fn write_rows(
    out: &mut impl Write,
    count: usize,
    row_bytes: usize,
    format: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let share = ((1 << 18) / row_bytes.max(1)).max(1);
    let mut texts = vec![Vec::new(); count.div_ceil(share).clamp(1, 8)];
    for start in (0..count).step_by(share * texts.len()) {
        texts.par_iter_mut().enumerate().for_each(|(part, slot)| {
            // A local vector keeps the threads off each other's cache lines.
            let mut text = std::mem::take(slot);
            text.clear();
            let first = start + part * share;
            (first..count.min(first + share)).for_each(|row| format(row, &mut text));
            *slot = text;
        });
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

#[inline]
pub(super) fn push_number(number: u32, text: &mut Vec<u8>) {
    if number < 10 {
        text.push(b'0' + number as u8);
    } else {
        text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
}

#[inline]
pub(super) fn push_name(names: &Names, node: usize, separator: u8, text: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    let name = names.spell(node, &mut digits);
    if names.are_plain() { text.extend_from_slice(name) } else { push_text(name, separator, text) }
}

/// Quotes what a reader would otherwise split, trim or skip, and guards a formula.
pub(crate) fn push_text(name: &[u8], separator: u8, text: &mut Vec<u8>) {
    let guard = if is_formula(name) { &b"'"[..] } else { b"" };
    let special =
        |byte: u8| matches!(byte, b'"' | b'\n' | b'\r' | b'\t' | b';') | (byte == separator);
    let quote = name.iter().fold(false, |found, &byte| found | special(byte))
        || matches!(name.first(), Some(b'#' | b'%'))
        || name.trim_ascii().len() < name.len();
    if quote {
        push_quoted(guard, name, text);
    } else {
        text.extend_from_slice(guard);
        text.extend_from_slice(name);
    }
}

pub(crate) fn push_quoted(guard: &[u8], cell: &[u8], text: &mut Vec<u8>) {
    text.push(b'"');
    for &byte in guard.iter().chain(cell) {
        text.extend((byte == b'"').then_some(b'"'));
        text.push(byte);
    }
    text.push(b'"');
}

/// Whether a spreadsheet would evaluate `name`. Apostrophes before a formula count as part of it,
/// so that removing one guard always gives the name back.
pub(super) fn is_formula(name: &[u8]) -> bool {
    let name = &name[name.iter().take_while(|&&byte| byte == b'\'').count()..];
    let in_handle =
        |&byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte) || byte > 127;
    match name.trim_ascii_start() {
        [b'=', ..] => true,
        [b'@', handle @ ..] => !handle.iter().all(in_handle),
        number @ [b'+' | b'-', next, ..] => {
            next.is_ascii_alphabetic() || !Decimal::is_number(number)
        }
        _ => false,
    }
}

/// The name that a cell of one of our own tables stands for.
pub(crate) fn unguarded(cell: &[u8]) -> &[u8] {
    cell.strip_prefix(b"'").filter(|name| is_formula(name)).unwrap_or(cell)
}
