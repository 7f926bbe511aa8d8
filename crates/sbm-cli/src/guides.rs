//! The label files that guide a search: `--known` and `--init`.

use std::path::Path;

use anyhow::{Result, anyhow};
use sbm_io::{Labels, Names};
use sbm_report::{Guides, Join};

use crate::label_file;

/// A label file that has been read, and where from.
pub struct LabelFile<'p>(&'p Path, Labels);

impl<'p> LabelFile<'p> {
    pub fn read(path: Option<&'p Path>, is_cover: bool) -> Result<Option<Self>> {
        path.map(|path| Ok(Self(path, label_file::read(path, is_cover)?))).transpose()
    }
}

/// Joins the files to the nodes, and logs how well they fit.
pub fn join(known: Option<LabelFile>, init: Option<LabelFile>, names: &Names) -> Result<Guides> {
    let mut guides = Guides::default();
    known.iter().chain(&init).try_for_each(|file| file.1.check_sides(names))?;
    let in_file = |path: &Path, error| anyhow!("{}: {error}", path.display());
    if let Some(LabelFile(path, labels)) = init {
        let Join { labelled, missing, unknown, .. } =
            guides.start_from(&labels, names).map_err(|error| in_file(path, error))?;
        tracing::info!(
            "starting from {labelled} labels; new nodes: {missing}, nodes no longer there: {unknown}"
        );
    }
    if let Some(LabelFile(path, labels)) = known {
        let Join { labelled, classes, unknown, first_unknown, .. } =
            guides.know(&labels, names).map_err(|error| in_file(path, error))?;
        tracing::info!("{labelled} nodes are known, in {classes} classes");
        if let Some(first) = first_unknown {
            tracing::warn!("known nodes that are not in the input: {unknown}, such as `{first}`");
        }
    }
    Ok(guides)
}
