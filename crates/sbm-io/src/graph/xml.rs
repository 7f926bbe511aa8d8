//! Walks an XML document within the limits, for GraphML and GEXF. Entities that a document
//! defines are never expanded.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::input::Stream;
use crate::limits;
use crate::text::{Text, count_lines};

const BUFFER_BYTES: u64 = 1 << 16;

pub(super) trait Handler {
    const ROOT: &str;

    /// Returns whether the elements inside this one matter.
    fn open(&mut self, tag: &Tag) -> Result<bool, ErrorKind>;

    /// `text` is what stood directly inside an element whose inner elements do not matter.
    fn close(&mut self, name: &[u8], text: &[u8]) -> Result<(), ErrorKind>;
}

pub(super) struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    pub fn name(&self) -> &[u8] {
        self.0.local_name().into_inner()
    }

    /// The values of these attributes.
    pub fn get<const N: usize>(
        &self,
        keys: [&str; N],
    ) -> Result<[Option<Cow<'_, [u8]>>; N], ErrorKind> {
        let mut values = [const { None }; N];
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            if let Some(at) = keys.iter().position(|key| key.as_bytes() == attribute.key.0) {
                let escaped = attribute.value.contains(&b'&');
                values[at] = Some(if escaped {
                    resolved(&attribute.value)?.into()
                } else {
                    attribute.value
                });
            }
        }
        Ok(values)
    }
}

fn resolved(text: &[u8]) -> Result<Vec<u8>, ErrorKind> {
    let mut bytes = Vec::new();
    for chunk in text.utf8_chunks() {
        bytes.extend(
            unescape(chunk.valid())
                .map_err(malformed)?
                .bytes()
                .chain(chunk.invalid().iter().copied()),
        );
    }
    Ok(bytes)
}

pub(super) fn walk(text: Text, handler: &mut impl Handler) -> Result<()> {
    let (buffer, at, lines_before, in_event) = Default::default();
    let stream = text.into_stream();
    let mut reader = Reader::from_reader(Metered { stream, buffer, at, lines_before, in_event });
    reader.config_mut().expand_empty_elements = true;
    walk_events(&mut reader, handler).map_err(|kind| kind.at(reader.get_ref().line()))
}

fn walk_events<H: Handler>(reader: &mut Reader<Metered>, handler: &mut H) -> Result<(), ErrorKind> {
    let (mut buffer, mut text) = (Vec::new(), Vec::new());
    // Elements deeper than `heeded` are skipped.
    let (mut depth, mut heeded) = (0, usize::MAX);
    loop {
        buffer.clear();
        reader.get_mut().in_event = 0;
        match reader.read_event_into(&mut buffer).map_err(malformed)? {
            Event::Start(start) => {
                let tag = Tag(start);
                if depth == 0 && tag.name() != H::ROOT.as_bytes() {
                    return Err(malformed(format!(
                        "expected <{}>, found {}",
                        H::ROOT,
                        quoted(tag.name())
                    )));
                }
                depth += 1;
                limits::check(depth, limits::NESTING, "levels of nesting")?;
                if depth <= heeded && !handler.open(&tag)? {
                    heeded = depth;
                }
            }
            Event::End(end) => {
                if depth <= heeded {
                    handler.close(end.local_name().into_inner(), &text)?;
                    heeded = usize::MAX;
                    text.clear();
                }
                depth -= 1;
            }
            Event::Text(more) if depth == heeded => text.extend_from_slice(&more),
            Event::CData(more) if depth == heeded => text.extend_from_slice(&more),
            Event::GeneralRef(name) if depth == heeded => {
                text.extend(resolved(&[b"&", &*name, b";"].concat())?)
            }
            Event::Eof if depth > 0 => return Err(malformed("the file ends inside an element")),
            Event::Eof => return Ok(()),
            _ => {}
        }
        limits::check(text.len(), limits::LINE_BYTES, "bytes of text in an element")?;
    }
}

/// Counts lines a buffer at a time, and cuts off a tag or text that never ends.
struct Metered {
    stream: Stream,
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    at: usize,
    lines_before: u64,
    in_event: usize,
}

impl Metered {
    fn line(&self) -> u64 {
        1 + self.lines_before + count_lines(&self.buffer[..self.at])
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        limits::check(self.in_event, limits::LINE_BYTES, "bytes in a tag or text")
            .map_err(io::Error::other)?;
        // A final CR stays, as it may be half of a CRLF.
        let counted = self.at - usize::from(self.buffer.ends_with(b"\r"));
        self.lines_before += count_lines(&self.buffer[..counted]);
        self.buffer.drain(..counted);
        self.at -= counted;
        self.stream.by_ref().take(BUFFER_BYTES).read_to_end(&mut self.buffer).map(drop)
    }
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for Metered {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.buffer.len() {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..])
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.at += len;
        self.in_event += len;
    }
}
