//! Tables whose cells have types: Parquet, workbooks and arrays. Each is spelled as tab-separated
//! text while it is read, so that one set of rules finds the edges, labels or points in any table.

pub(crate) mod array;
pub(crate) mod parquet;
pub(crate) mod workbook;

use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{ErrorKind, malformed};
use crate::input::Stream;

/// The text that `more` appends, call by call, until it appends nothing.
fn stream(more: impl FnMut(&mut Vec<u8>) -> Result<(), ErrorKind> + Send + 'static) -> Stream {
    struct Spelled<F>(F, Cursor<Vec<u8>>);

    impl<F: FnMut(&mut Vec<u8>) -> Result<(), ErrorKind>> Read for Spelled<F> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let Self(more, text) = self;
            if text.position() == text.get_ref().len() as u64 {
                text.get_mut().clear();
                text.set_position(0);
                more(text.get_mut()).map_err(io::Error::other)?;
            }
            text.read(buffer)
        }
    }
    Box::new(Spelled(more, Cursor::default()))
}

#[inline]
fn push_integer(value: impl itoa::Integer, text: &mut Vec<u8>) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// A whole number has no point, so that it names the same node as the integer does.
#[inline]
fn push_float(value: f64, text: &mut Vec<u8>) {
    if value.abs() < 1e18 && value as i64 as f64 == value {
        push_integer(value as i64, text);
    } else {
        text.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    }
}

#[inline(always)]
fn push_bytes(cell: &[u8], text: &mut Vec<u8>) {
    let special = |found, byte: &u8| found | (*byte < b' ') | (*byte == b'"');
    // Whole words, of which the last may overlap, are checked without a loop over their bytes.
    let in_word = |word: &[u8; 8]| word.iter().fold(false, special);
    let has_special = match cell.last_chunk() {
        Some(last) => in_word(last) || cell.as_chunks().0.iter().any(in_word),
        None => cell.iter().fold(false, special),
    };
    if has_special || matches!(cell, [b' ' | b'{', ..] | [.., b' ']) {
        crate::write::push_quoted(&[], cell, text);
    } else {
        text.extend_from_slice(cell);
    }
}

/// The libraries for these formats panic on some damaged files.
fn guarded<T, E: ToString>(call: impl FnOnce() -> Result<T, E>) -> Result<T, ErrorKind> {
    let outcome = catch_unwind(AssertUnwindSafe(call));
    outcome.map_err(|_| malformed("the file is damaged"))?.map_err(malformed)
}
