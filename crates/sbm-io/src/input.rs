//! Opens a file or standard input, and undoes its compression.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{ErrorKind, Result, malformed};
use crate::text::{Origin, Text};

pub(crate) type Stream = Box<dyn Read + Send>;

pub(crate) struct Input {
    /// The first bytes after decompression.
    pub magic: Vec<u8>,
    pub stream: Stream,
    /// The file itself, where it is uncompressed and can seek.
    pub plain: Option<File>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, ErrorKind> {
        let input = if path == Path::new("-") {
            Self::peek(Box::new(io::stdin()), None)?
        } else {
            let file = File::open(path)?;
            let plain = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            Self::peek(Box::new(file), plain)?
        };
        match input.magic[..] {
            [0x1f, 0x8b, ..] => Self::peek(Box::new(MultiGzDecoder::new(input.stream)), None),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self::peek(Box::new(zstd::Decoder::new(input.stream)?), None)
            }
            [b'B', b'Z', b'h', _, b'1', b'A', ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                Err(malformed("only gzip and zstd compression can be read; unpack it first"))
            }
            _ => Ok(input),
        }
    }

    fn peek(mut stream: Stream, plain: Option<File>) -> Result<Self, ErrorKind> {
        let mut magic = Vec::new();
        stream.by_ref().take(8).read_to_end(&mut magic)?;
        Ok(Self { stream: Box::new(Cursor::new(magic.clone()).chain(stream)), magic, plain })
    }

    pub fn into_text(self) -> Result<Text> {
        let size = self.plain.and_then(|file| file.metadata().ok()).map(|data| data.len());
        let mut decoder = DecodeReaderBytesBuilder::new();
        let decoded = decoder.utf8_passthru(true).strip_bom(true).build(self.stream);
        let text = Text::new(Box::new(decoded), size, Origin::Text)?;
        if memchr::memchr(0, text.start()).is_some() {
            let cause = "this is not text in UTF-8, or in UTF-16 with a byte-order mark";
            return Err(malformed(cause).into());
        }
        Ok(text)
    }
}

/// The extension in lower case, looking through `.gz` and `.zst`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}
