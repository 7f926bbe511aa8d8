//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::error::{Error, Result};
use crate::input::extension;

type Raw = Box<dyn Write + Send>;

/// Where a result goes. A file is written beside its target, on Linux without a name, and is synced
/// and put in the target's place in [`Output::finish`]. Until then the old file stays whole. A name
/// that ends in `.gz` or `.zst` is compressed.
///
/// Standard output, pipes and devices are written directly. A reader that leaves has had what it
/// wanted, which is no error.
pub struct Output {
    path: PathBuf,
    /// The regular file to replace, with links resolved.
    target: Option<PathBuf>,
    /// Made at the first write, so that a run that is stopped earlier leaves nothing behind.
    open: Option<Open>,
    reader_left: bool,
}

type Open = (BufWriter<Encoder>, Option<AtomicWriteFile>);

enum Encoder {
    Plain(Raw),
    Gzip(Box<GzEncoder<Raw>>),
    Zstd(zstd::Encoder<'static, Raw>),
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Self {
        Self { path: "-".into(), target: None, open: None, reader_left: false }
    }

    /// Checks that `path` can be written, and changes nothing yet. `-` is standard output.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let mut output = Self { path: path.as_ref().into(), ..Self::stdout() };
        if !output.is_stdout() {
            output.target = check(&output.path).map_err(|error| output.error(error))?;
        }
        Ok(output)
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The regular file that will be replaced or made, as an absolute path without links.
    pub fn target(&self) -> Option<&Path> {
        self.target.as_deref()
    }

    /// The extension in lower case, looking through `.gz` and `.zst`.
    pub fn extension(&self) -> String {
        extension(&self.path)
    }

    /// Writes all of `bytes` and finishes.
    pub fn save(self, bytes: &[u8]) -> Result<()> {
        self.complete(|out| Ok(out.write_all(bytes)?))
    }

    /// Flushes, and puts the new file in the old one's place.
    pub fn finish(self) -> Result<()> {
        self.complete(|_| Ok(()))
    }

    /// Finishes after `write`, and names the file in any error.
    pub(crate) fn complete(self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.deliver(write)
            .or_else(|error| if error.is_closed_pipe() { Ok(()) } else { Err(error) })
    }

    /// Like [`Output::complete`], but a reader that leaves is an error.
    pub(crate) fn deliver(mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outcome = write(&mut self).and_then(|()| Ok(self.close()?));
        // A library's writer may have wrapped the cause in an error of its own.
        let plain = |error| {
            if self.reader_left { io::Error::from(io::ErrorKind::BrokenPipe).into() } else { error }
        };
        outcome.map_err(|error: Error| self.error(plain(error)))
    }

    fn watch<T>(
        &mut self,
        act: impl FnOnce(&mut BufWriter<Encoder>) -> io::Result<T>,
    ) -> io::Result<T> {
        act(self.writer()?)
            .inspect_err(|error| self.reader_left |= error.kind() == io::ErrorKind::BrokenPipe)
    }

    fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    pub(super) fn error(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(if self.is_stdout() {
            Path::new("standard output")
        } else {
            &self.path
        })
    }

    fn start(&self) -> io::Result<Open> {
        let (raw, temporary): (Raw, _) = match &self.target {
            Some(target) => {
                let file = AtomicWriteFile::open(target)?;
                (Box::new(file.try_clone()?), Some(file))
            }
            None if self.is_stdout() => (Box::new(io::stdout()), None),
            None => (Box::new(File::options().append(true).open(&self.path)?), None),
        };
        let ends_in =
            |wanted| self.path.extension().is_some_and(|end| end.eq_ignore_ascii_case(wanted));
        let encoder = if ends_in("gz") {
            Encoder::Gzip(Box::new(GzEncoder::new(raw, Compression::new(3))))
        } else if ends_in("zst") {
            Encoder::Zstd(zstd::Encoder::new(raw, 0)?)
        } else {
            Encoder::Plain(raw)
        };
        Ok((BufWriter::with_capacity(1 << 16, encoder), temporary))
    }

    #[inline]
    fn writer(&mut self) -> io::Result<&mut BufWriter<Encoder>> {
        if self.open.is_none() {
            self.open = Some(self.start()?);
        }
        Ok(&mut self.open.as_mut().ok_or(io::ErrorKind::NotConnected)?.0)
    }

    fn close(&mut self) -> io::Result<()> {
        let (writer, temporary) = self.open.take().map_or_else(|| self.start(), Ok)?;
        let mut raw = match writer.into_inner()? {
            Encoder::Plain(raw) => raw,
            Encoder::Gzip(encoder) => encoder.finish()?,
            Encoder::Zstd(encoder) => encoder.finish()?,
        };
        raw.flush()?;
        drop(raw);
        temporary.map_or(Ok(()), AtomicWriteFile::commit)
    }
}

/// The regular file that `path` means, or `None` for a pipe or device.
fn check(path: &Path) -> io::Result<Option<PathBuf>> {
    // These may lead to the file that the shell has opened, which must not be replaced under it.
    if path.starts_with("/dev/fd")
        || path == Path::new("/dev/stdout")
        || path == Path::new("/dev/stderr")
    {
        return Ok(None);
    }
    let target = match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(None),
        Ok(_) => File::options().write(true).open(path).and_then(|_| path.canonicalize())?,
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        Err(error) => {
            let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
            let name = path.file_name().filter(|_| !names_folder).ok_or(error)?;
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let folder = folder.unwrap_or(Path::new("."));
            if let Ok(link) = path.read_link() {
                return check(&folder.join(link));
            }
            folder.canonicalize()?.join(name)
        }
    };
    AtomicWriteFile::open(&target)?;
    Ok(Some(target))
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(Write::flush)
    }
}

impl Encoder {
    fn inner(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(raw) => raw,
            Self::Gzip(encoder) => encoder,
            Self::Zstd(encoder) => encoder,
        }
    }
}

impl Write for Encoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner().flush()
    }
}
