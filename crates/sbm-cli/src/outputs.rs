//! Checks a command's outputs before its work starts.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use same_file::Handle;
use sbm_io::{Output, ResultTable, Table};
use sbm_plot::Format;

use crate::failure::Usage;

/// What `--plot` writes.
#[derive(Clone, Copy)]
pub enum Plot {
    Page,
    Picture(Format),
}

/// Opens outputs, and refuses one that is also an input or another output.
pub struct Outputs {
    inputs: Vec<Handle>,
    taken: Vec<PathBuf>,
}

impl Outputs {
    /// Takes every path that the command reads.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let (standard, files): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|path| path.as_ref() == "-");
        if standard.len() > 1 {
            bail!(Usage("only one input can be standard input".into()));
        }
        // Opening a pipe here would steal it from its reader, who also reports a missing file.
        let files = files.iter().map(AsRef::as_ref).filter(|path| path.is_file() || path.is_dir());
        let files = files.map(Handle::from_path);
        let inputs = files.chain(standard.iter().map(|_| Handle::stdin())).flatten().collect();
        Ok(Self { inputs, taken: Vec::new() })
    }

    /// The file at `path`, or standard output.
    pub fn main(&mut self, path: Option<&Path>) -> Result<Output> {
        let output = path.map_or_else(|| Ok(Output::stdout()), Output::create)?;
        let (target, shown) = (output.target().unwrap_or(output.path()), output.path().display());
        // Every file in a folder that is read is a part of its table.
        let places = output.target().into_iter().flat_map(Path::ancestors);
        if places.flat_map(Handle::from_path).any(|place| self.inputs.contains(&place)) {
            bail!(Usage(format!("{shown} is also an input; choose another name for the output")));
        }
        if self.taken.iter().any(|taken| taken == target) && target != "/dev/null" {
            let shown = if target == "-" { "standard output".into() } else { shown.to_string() };
            bail!(Usage(format!("two outputs would go to {shown}")));
        }
        self.taken.push(target.into());
        Ok(output)
    }

    /// Like [`Outputs::main`], for a table of nodes and their communities.
    pub fn table(&mut self, path: Option<&Path>) -> Result<Output> {
        let output = self.main(path)?;
        ResultTable::check_format(&output)?;
        Ok(output)
    }

    /// The file at `path` for any other table, if one was asked for.
    pub fn optional_table(&mut self, path: Option<&Path>) -> Result<Option<Output>> {
        let output = self.optional(path)?;
        output.as_ref().map(Table::check_format).transpose()?;
        Ok(output)
    }

    /// The file at `path` for a picture or a page, if one was asked for.
    pub fn plot(&mut self, path: Option<&Path>) -> Result<Option<(Output, Plot)>> {
        let kind = |path: &Path| match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("html" | "htm") => Ok(Plot::Page),
            _ => Format::from_path(path).map(Plot::Picture),
        };
        let kind = path.map(kind).transpose();
        let kind = kind
            .map_err(|_| Usage("the name after --plot must end in .html, .svg or .png".into()))?;
        Ok(self.optional(path)?.zip(kind))
    }

    /// The file at `path`, if one was asked for.
    pub fn optional(&mut self, path: Option<&Path>) -> Result<Option<Output>> {
        path.map(|path| self.main(Some(path))).transpose()
    }
}

/// The title of the page for the input at `path`.
pub fn page_title(path: &Path) -> String {
    path.file_name()
        .filter(|&name| name != "-")
        .map_or("sbm".into(), |name| name.to_string_lossy().into())
}

/// Prints a line of the result. Unlike `println!` it returns a closed pipe as an error.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    crate::terminal::clear_progress();
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// Prints `value` as indented JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)?)
}
