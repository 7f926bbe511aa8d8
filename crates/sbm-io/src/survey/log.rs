use std::fs::{File, TryLockError};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::answers::{Answered, Layout, Reply};
use crate::Names;
use crate::error::{Error, Result, malformed};
use crate::input::extension;
use crate::write::{push_text, separator};

/// A table of answers that only grows. Each is handed to the system by itself, so none is lost when the program is killed.
#[derive(Debug)]
pub struct AnswerLog {
    path: PathBuf,
    file: File,
    layout: Layout,
    /// The next row, after the end of the last line if that is missing.
    pending: Vec<u8>,
}

impl AnswerLog {
    /// Opens or creates the log, locks it against other runs, and returns what it holds. New rows take the layout of the
    /// old ones.
    ///
    /// # Errors
    ///
    /// If it cannot be read or written, is no plain text, or another run has it.
    pub fn open(path: impl AsRef<Path>, items: &Names) -> Result<(Self, Answered)> {
        Self::open_at(path.as_ref(), items).map_err(|error| error.in_file(path.as_ref()))
    }

    fn open_at(path: &Path, items: &Names) -> Result<(Self, Answered)> {
        let not_plain = || {
            Err(malformed(
                "answers can only be added to plain text; save the log as .csv or .tsv, in UTF-8",
            )
            .into())
        };
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if ["gz", "zst", "xlsx", "parquet", "json"].contains(&&*ending) || path == Path::new("-") {
            return not_plain();
        }
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(malformed("another run is adding answers to it").into());
        }
        let (mut start, mut last) = (Vec::new(), [b'\n']);
        (&file).take(64).read_to_end(&mut start)?;
        if start.iter().any(|&byte| byte < b'\t') || start.starts_with(&[0xff, 0xfe]) {
            return not_plain();
        } else if !start.is_empty() {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        let answered =
            if start.is_empty() { Answered::default() } else { Answered::read(path, items)? };
        let layout = answered.layout.unwrap_or(Layout {
            separator: separator(&extension(path)),
            columns: [0, 1, 2],
            width: 3,
        });
        let mut log = Self {
            path: path.into(),
            file,
            layout,
            pending: Vec::from_iter((last != *b"\n").then_some(b'\n')),
        };
        if answered.layout.is_none() {
            log.push_row([b"a", b"b", b"same"]);
            log.file.write_all(&std::mem::take(&mut log.pending))?;
        }
        Ok((log, answered))
    }

    /// Adds a row.
    ///
    /// # Errors
    ///
    /// If it cannot be written. Panics if there is no such item, as slices do.
    pub fn append(&mut self, items: &Names, (a, b, reply): (u32, u32, Reply)) -> Result<()> {
        let word = reply.map_or("skip", |is_same| if is_same { "yes" } else { "no" });
        self.push_row([&items.bytes(a as usize), &items.bytes(b as usize), word.as_bytes()]);
        let written = self.file.write_all(&self.pending);
        self.pending.clear();
        written.map_err(|error| Error::from(error).in_file(&self.path))
    }

    /// Waits until the rows are on the disk.
    ///
    /// # Errors
    ///
    /// If they cannot be written there.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(|error| Error::from(error).in_file(&self.path))
    }

    fn push_row(&mut self, cells: [&[u8]; 3]) {
        let Layout { separator, columns, width } = self.layout;
        for column in 0..width {
            let cell =
                columns.iter().position(|&own| own == column).map_or(&b""[..], |at| cells[at]);
            push_text(cell, separator, &mut self.pending);
            self.pending.push(if column + 1 == width { b'\n' } else { separator });
        }
    }
}
