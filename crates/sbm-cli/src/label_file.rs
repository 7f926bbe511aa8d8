//! Reads a file of labels, and says what was skipped in it.

use std::path::Path;

use sbm_io::{ErrorKind, Labels};

use crate::failure::with_hint;

/// No flag applies to such a file, so a hint names a change to the file.
pub fn read(path: &Path) -> anyhow::Result<Labels> {
    let labels = Labels::read(path).map_err(|error| {
        with_hint(error, |kind| match kind {
            ErrorKind::AmbiguousSheet(_) => Some("save the labels in a file of their own"),
            ErrorKind::Width { .. } => Some("quote fields that hold the separator"),
            _ => None,
        })
    })?;
    labels.notes().iter().for_each(|note| tracing::info!("note: {}: {note}", path.display()));
    Ok(labels)
}
