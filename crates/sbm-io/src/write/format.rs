//! The extensions that each writer takes.

use super::Output;
use crate::error::{Result, malformed};

/// Names that promise no more than text, which then has tabs.
const PLAIN: [&str; 8] = ["tsv", "tab", "txt", "dat", "out", "edges", "edgelist", "labels"];

/// Fails unless `output` is to be text or one of `formats`. `what` is what it is to hold.
pub(super) fn check(output: &Output, what: &str, formats: &[&str]) -> Result<()> {
    let extension = output.extension();
    // What follows the dot in `run-0.5`, or in a name from `mktemp`, is no extension.
    let names_format = extension.len() <= 8
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !extension.bytes().all(|byte| byte.is_ascii_digit());
    if !names_format || PLAIN.iter().chain(formats).any(|known| *known == extension) {
        return Ok(());
    }
    let known = formats.join(", .");
    Err(output.error(malformed(format!(
        "{what} can be written as .tsv, .{known}, but not as .{extension}"
    ))))
}
