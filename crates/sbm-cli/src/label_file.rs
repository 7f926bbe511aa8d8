//! Reads a file of labels, and says what was skipped in it.

use std::path::Path;

use sbm_io::{ErrorKind, Labels};

use crate::failure::with_hint;

/// No flag applies to such a file, so a hint names a change to the file. In a cover a node may have several labels.
pub fn read(path: &Path, is_cover: bool) -> anyhow::Result<Labels> {
    let labels = if is_cover { Labels::read_cover(path) } else { Labels::read(path) };
    let labels = labels.map_err(|error| {
        with_hint(error, |kind| match kind {
            ErrorKind::AmbiguousSheet(_) => Some("save the labels in a file of their own"),
            ErrorKind::Width { .. } => Some("quote fields that hold the separator"),
            ErrorKind::TwoLabels { .. } => {
                Some("only `sbm detect --overlapping` and `sbm score` take several")
            }
            _ => None,
        })
    })?;
    labels.notes().iter().for_each(|note| tracing::info!("note: {}: {note}", path.display()));
    Ok(labels)
}
