//! Tells from a file's first bytes what holds its content.

use std::io::{Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use crate::error::{Result, malformed};
use crate::input::Input;
use crate::npy::{self, Array};
use crate::text::Text;
use crate::typed::{parquet, workbook};

pub(crate) enum Content {
    /// Text, or a table that is spelled as text.
    Text(Text),
    Array(Array),
    /// The zip archive of one of SciPy's sparse matrices.
    Sparse(Vec<u8>),
}

/// What the user's choices mean for the opening of a table.
#[derive(Default, Clone, Copy)]
pub(crate) struct Choices<'a> {
    pub sheet: Option<&'a str>,
    /// Columns were chosen by position, so they must stay in the order of the file.
    pub positions: bool,
}

impl Content {
    pub fn open(path: &Path, choices: Choices) -> Result<Self> {
        if path.is_dir() {
            return parquet::open_folder(path, choices.positions).map(Self::Text);
        }
        let input = Input::open(path)?;
        let unreadable = |name| {
            Err(malformed(format!("{name} cannot be read; save the table as CSV or Parquet"))
                .into())
        };
        match &input.magic[..] {
            [b'P', b'K', 3, 4, ..] => Self::unzip(input, choices),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => unreadable("an .xls or encrypted workbook"),
            [0x80, 2..=5, ..] => unreadable("a Python pickle"),
            b"ARROW1\0\0" | [0xff, 0xff, 0xff, 0xff, ..] => unreadable("Arrow or Feather"),
            magic if magic.starts_with(npy::MAGIC) => Ok(Self::Array(Array::read(input.stream)?)),
            magic if parquet::is_parquet(magic) => {
                parquet::open(input, choices.positions).map(Self::Text)
            }
            _ => input.into_text().map(Self::Text),
        }
    }

    fn unzip(mut input: Input, choices: Choices) -> Result<Self> {
        let mut bytes = Vec::new();
        input.stream.read_to_end(&mut bytes)?;
        let archive = ZipArchive::new(Cursor::new(&bytes[..])).map_err(malformed)?;
        match ["format.npy", "xl/workbook.xml"].map(|name| archive.index_for_name(name).is_some()) {
            [true, _] => Ok(Self::Sparse(bytes)),
            [_, true] => workbook::open(bytes, choices.sheet).map(Self::Text),
            _ => Err(malformed(
                "this zip archive is neither an .xlsx workbook nor from scipy.sparse.save_npz; \
                 unpack it, or save the table as CSV",
            )
            .into()),
        }
    }
}
