//! Finds and opens the files of a Parquet table.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use percent_encoding::percent_decode_str;

use crate::error::{ErrorKind, malformed};
use crate::input::Input;
use crate::limits;
use crate::typed::guarded;

/// The names and values of columns that a path holds, as in `year=2020/part-0.parquet`.
pub(super) type Keys = Vec<(String, Vec<u8>)>;

pub(super) struct Part {
    pub file: Box<dyn FileReader>,
    pub keys: Keys,
}

impl Part {
    pub fn of_input(mut input: Input, keys: Keys) -> Result<Self, ErrorKind> {
        let file = guarded(|| -> Result<Box<dyn FileReader>, ParquetError> {
            if let Some(file) = input.plain {
                return Ok(Box::new(SerializedFileReader::new(Shared::new(file)?)?));
            }
            let mut bytes = Vec::new();
            input.stream.read_to_end(&mut bytes)?;
            Ok(Box::new(SerializedFileReader::new(Bytes::from(bytes))?))
        })?;
        Ok(Self { file, keys })
    }

    pub fn at(path: &Path, keys: Keys) -> Result<Self, ErrorKind> {
        Input::open(path).and_then(|input| Self::of_input(input, keys)).map_err(|cause| {
            malformed(format!("the part {} cannot be read as Parquet: {cause}", path.display()))
        })
    }

    /// What must be the same in every part of a table.
    pub fn column_names(&self) -> Vec<String> {
        let leaves = self.file.metadata().file_metadata().schema_descr().columns().iter();
        let keys = self.keys.iter().map(|key| key.0.clone());
        leaves.map(|leaf| leaf.path().string()).chain(keys).collect()
    }
}

/// The files below `folder` in the order of their names, without `_SUCCESS` and checksums.
pub(super) fn parts_in(folder: &Path, keys: &Keys) -> Result<Vec<(PathBuf, Keys)>, ErrorKind> {
    limits::check(folder.components().count(), limits::NESTING, "levels of nesting")?;
    let entries = folder.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<_> = entries.collect::<io::Result<_>>()?;
    paths.sort();
    let mut parts = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let key = name.split_once('=').filter(|_| path.is_dir()).map(|(key, value)| {
            let value = if value == "__HIVE_DEFAULT_PARTITION__" { "" } else { value };
            (key.to_owned(), percent_decode_str(value).collect())
        });
        if ["_delta_log", ".hoodie"].contains(&&*name) {
            return Err(malformed(format!(
                "{name} marks a Delta Lake or Hudi table, whose folder also keeps rows that were \
                 removed; export the table as plain Parquet"
            )));
        }
        if key.is_none() && name.starts_with(['.', '_']) {
            continue;
        }
        let keys = keys.iter().cloned().chain(key).collect();
        if path.is_dir() {
            parts.extend(parts_in(&path, &keys)?);
        } else {
            parts.push((path, keys));
        }
    }
    Ok(parts)
}

/// A file that threads read at once. The `parquet` crate's own handles share one position.
#[derive(Clone)]
struct Shared {
    file: Arc<Mutex<File>>,
    len: u64,
    at: u64,
}

impl Shared {
    fn new(file: File) -> io::Result<Self> {
        Ok(Self { len: file.metadata()?.len(), file: Arc::new(Mutex::new(file)), at: 0 })
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.at))?;
        file.read(buffer).inspect(|&read| self.at += read as u64)
    }
}

impl Length for Shared {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for Shared {
    type T = BufReader<Self>;

    fn get_read(&self, at: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(Self { at, ..self.clone() }))
    }

    fn get_bytes(&self, at: u64, len: usize) -> Result<Bytes, ParquetError> {
        if at.saturating_add(len as u64) > self.len {
            return Err(ParquetError::EOF("the file is shorter than it says".into()));
        }
        let mut bytes = vec![0; len];
        Self { at, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
