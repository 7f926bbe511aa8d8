//! GML: keys with a number, a string, or a list in brackets.

use memchr::memchr;

use super::declared::{Declared, unescaped};
use super::sink::{self, SIDE};
use super::weight::read_attribute;
use super::{Direction, GraphReader, NodeNames, Nodes, Sink};
use crate::annotations::{Key, Kind};
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::limits;
use crate::text::{Decimal, Text, is_integer};

#[derive(Clone, Copy, PartialEq)]
enum List {
    Graph,
    Node,
    Edge,
    /// How a node is drawn.
    Graphics,
    Other,
}

struct Parser<'a, 'b, 'c> {
    options: &'a GraphReader,
    sink: &'a mut Sink<'b, 'c>,
    nodes: Declared,
    open: Vec<List>,
    graphs: usize,
    /// The key that waits for its value, or nothing.
    key: Vec<u8>,
    lower_case: Vec<u8>,
    /// A string that goes on in the next line.
    string: Option<Vec<u8>>,
    item: Item,
}

/// The node or edge that is open.
#[derive(Default)]
struct Item {
    /// The id and label, or the source and target.
    parts: [Option<Vec<u8>>; 2],
    weight: Option<f64>,
    /// The other keys with their values, which may come before the id.
    attributes: Vec<(Vec<u8>, Vec<u8>, Role)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    String,
    Number,
    Drawn,
}

pub(super) fn read(options: &GraphReader, mut text: Text, sink: &mut Sink) -> Result<Nodes> {
    sink.reading.direction = Direction::Undirected;
    let (nodes, open, graphs, key, lower_case, string, item) = Default::default();
    let mut parser = Parser { options, sink, nodes, open, graphs, key, lower_case, string, item };
    text.for_each_line(|line| parser.line(line))?;
    if !parser.open.is_empty() || !parser.key.is_empty() {
        return Err(malformed("the file ends inside a list or string").into());
    }
    if parser.graphs > 1 {
        parser.sink.note("only the first graph is read");
    }
    Ok(parser.nodes.finish(options.node_names, NodeNames::Labels, parser.sink)?)
}

impl Parser<'_, '_, '_> {
    fn line(&mut self, mut rest: &[u8]) -> Result<(), ErrorKind> {
        loop {
            if let Some(mut string) = self.string.take() {
                let end = memchr(b'"', rest);
                string.extend_from_slice(&rest[..end.unwrap_or(rest.len())]);
                let Some(end) = end else {
                    string.push(b'\n');
                    limits::check(string.len(), limits::LINE_BYTES, "bytes in a string")?;
                    self.string = Some(string);
                    return Ok(());
                };
                self.value(&unescaped(&string), Role::String)?;
                rest = &rest[end + 1..];
            }
            rest = rest.trim_ascii_start();
            let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b"[]\"".contains(byte);
            let len = rest.iter().position(ends_word).unwrap_or(rest.len()).max(1);
            let Some(token) = rest.split_off(..len) else { return Ok(()) };
            match (token, self.key.is_empty()) {
                ([b'#', ..], _) => return Ok(()),
                (b"]", true) => self.close()?,
                ([b'a'..=b'z' | b'A'..=b'Z' | b'_', ..], true) => self.key.extend_from_slice(token),
                (_, true) => {
                    return Err(malformed(format!("expected a GML key, found {}", quoted(token))));
                }
                (b"]", false) => {
                    return Err(malformed(format!("the key {} has no value", quoted(&self.key))));
                }
                (b"[", false) => self.open()?,
                (b"\"", false) => self.string = Some(Vec::new()),
                (_, false) => self.value(token, Role::Number)?,
            }
        }
    }

    fn open(&mut self) -> Result<(), ErrorKind> {
        self.key.make_ascii_lowercase();
        self.graphs += usize::from(self.open.is_empty() && self.key == b"graph");
        self.open.push(match (&self.open[..], &self.key[..]) {
            ([], b"graph") if self.graphs == 1 => List::Graph,
            ([List::Graph], b"node") => List::Node,
            ([List::Graph], b"edge") => List::Edge,
            ([List::Graph, List::Node], b"graphics") => List::Graphics,
            _ => List::Other,
        });
        self.key.clear();
        limits::check(self.open.len(), limits::NESTING, "levels of nesting")
    }

    fn value(&mut self, value: &[u8], role: Role) -> Result<(), ErrorKind> {
        let mut name = std::mem::take(&mut self.key);
        let mut key = std::mem::take(&mut self.lower_case);
        key.clone_from(&name);
        key.make_ascii_lowercase();
        match (self.open.last(), &key[..]) {
            (Some(List::Graph), b"directed") if value != b"0" => {
                self.sink.reading.direction = Direction::Directed
            }
            (Some(List::Node), b"id") | (Some(List::Edge), b"source") => {
                self.item.parts[0] = Some(id(value))
            }
            (Some(List::Edge), b"target") => self.item.parts[1] = Some(id(value)),
            (Some(List::Node), b"label") => self.item.parts[1] = Some(value.to_vec()),
            // igraph writes its names here.
            (Some(List::Node), b"name") => {
                self.item.parts[1].get_or_insert_with(|| value.to_vec());
            }
            (Some(List::Edge), key) if !self.options.unweighted && !self.sink.is_mark(key) => {
                let usual = key == b"weight"
                    || (key == b"value" && self.item.weight.is_none() && Decimal::is_number(value));
                if self.options.weight.as_ref().map_or(usual, |asked| asked.is_called(key)) {
                    self.item.weight = Some(read_attribute(value)?);
                    if key == b"weight" || self.sink.reading.weights.is_none() {
                        self.sink.reading.weights = Some(quoted(key));
                    }
                }
            }
            _ => {}
        }
        match (self.open.last(), &key[..]) {
            (Some(List::Edge), b"source" | b"target") | (Some(List::Node), b"id") => {}
            (Some(List::Edge), _) => {
                self.sink.annotate(sink::Item::NextEdge, role.key(&name), value)
            }
            (_, key) if !self.sink.is_annotated() && key != SIDE => {}
            (Some(List::Node), _) => self.item.attributes.push((name.clone(), value.into(), role)),
            (Some(List::Graphics), b"x" | b"y" | b"z") => {
                self.item.attributes.push((key.clone(), value.into(), Role::Drawn))
            }
            _ => {}
        }
        name.clear();
        (self.key, self.lower_case) = (name, key);
        Ok(())
    }

    fn close(&mut self) -> Result<(), ErrorKind> {
        let list = self.open.pop().ok_or_else(|| malformed("this ] closes no list"))?;
        if matches!(list, List::Node | List::Edge) {
            let Item { parts: [first, second], weight, attributes } =
                std::mem::take(&mut self.item);
            if list == List::Edge {
                let (source, target) = self.nodes.ends(first.as_deref(), second.as_deref())?;
                self.sink.edge(source, target, weight)?;
            } else {
                let key = self.nodes.node(first.as_deref())?;
                for (name, value, role) in attributes {
                    self.sink.annotate(sink::Item::Node(key), role.key(&name), &value);
                }
                second.into_iter().for_each(|label| self.nodes.label(key, label));
            }
        }
        Ok(())
    }
}

impl Role {
    fn key(self, name: &[u8]) -> Key<'_> {
        Key { name, drawn: self == Self::Drawn, kind: (self == Self::String).then_some(Kind::Text) }
    }
}

/// An id is an integer, so a plus sign does not change it.
fn id(value: &[u8]) -> Vec<u8> {
    value.strip_prefix(b"+").filter(|digits| is_integer(digits)).unwrap_or(value).to_vec()
}
