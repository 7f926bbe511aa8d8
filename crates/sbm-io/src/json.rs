//! JSON as graphs and labels need it. Values stay as they are spelled, so that no long id is rounded.

use std::borrow::Cow;
use std::io::Read;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::{ErrorKind, malformed};
use crate::text::Text;

pub(crate) fn whole(text: Text) -> Result<String, ErrorKind> {
    let mut whole = String::new();
    text.into_stream().read_to_string(&mut whole)?;
    Ok(whole)
}

/// `what` says what was expected.
pub(crate) fn parse<'a, T: Deserialize<'a>>(text: &'a str, what: &str) -> Result<T, ErrorKind> {
    serde_json::from_str(text).map_err(|cause| malformed(format!("expected {what}: {cause}")))
}

/// The content of a string, nothing for null, and any other value as it is spelled.
pub(crate) fn spelled(value: &RawValue) -> Result<Cow<'_, str>, ErrorKind> {
    match value.get() {
        "null" => Ok("".into()),
        text if text.starts_with('"') => parse::<String>(text, "a string").map(Into::into),
        text => Ok(text.into()),
    }
}
