//! Pajek, also as Infomap has it: sections that start with `*`. All relations of the first network
//! are merged.

use super::declared::{apply_labels, unescaped};
use super::matrix::{self, Balance, count};
use super::sink::Item;
use super::weight::{is_negative, read_weight};
use super::{Direction, GraphReader, NodeNames, Nodes, Sink};
use crate::Numbering;
use crate::annotations::Key;
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::names::{Ids, Seen};
use crate::text::{Decimal, Text, is_integer, parse, small_number, words};

#[derive(Clone, Copy, PartialEq, Default)]
enum Section {
    #[default]
    Start,
    Vertices,
    Pairs,
    Lists,
    /// With the number of cells read.
    Matrix(usize),
    /// A project's partition or vector, which has a `*Vertices` line of its own.
    Other,
    /// Everything from the second network on.
    Rest,
}

#[derive(Default)]
struct Network {
    section: Section,
    nodes: Option<usize>,
    /// The nodes have Infomap's ids, which are any numbers, and not Pajek's from 1 to their count.
    own_ids: bool,
    ids: Ids,
    seen: Seen,
    /// Infomap's first id on the second side.
    second_side: Option<usize>,
    /// The nodes on the first side of a two-mode network.
    first_mode: Option<usize>,
    directed: Option<bool>,
    labels: Vec<(u32, Vec<u8>)>,
    balance: Balance,
}

pub(super) fn read(options: &GraphReader, mut text: Text, sink: &mut Sink) -> Result<Nodes> {
    let mut network = Network::default();
    sink.reading.direction = Direction::Undirected;
    text.for_each_line(|line| match line.trim_ascii() {
        [] | [b'%' | b'#', ..] => Ok(()),
        [b'*', heading @ ..] => network.start_section(heading, sink),
        line => network.read_line(line, sink),
    })?;
    network.end_section(sink)?;
    let labels = std::mem::take(&mut network.labels);
    Ok(apply_labels(
        network.into_nodes(sink)?,
        labels,
        options.node_names,
        NodeNames::Labels,
        sink,
    )?)
}

impl Network {
    fn start_section(&mut self, heading: &[u8], sink: &mut Sink) -> Result<(), ErrorKind> {
        self.end_section(sink)?;
        let mut words = words(heading);
        let word = words.next().unwrap_or_default();
        let name = word.split(|&byte| byte == b':').next().unwrap_or(word).to_ascii_lowercase();
        // Infomap's links are directed or not as its user says.
        self.directed =
            (!matches!(&name[..], b"links" | b"bipartite")).then(|| name.starts_with(b"arcs"));
        self.section = match (&name[..], self.section, self.nodes) {
            (_, Section::Rest, _) => Section::Rest,
            (b"network", Section::Start, None) => Section::Start,
            (b"network", ..) => {
                sink.note("only the first network is read");
                Section::Rest
            }
            (b"partition" | b"vector" | b"permutation" | b"cluster" | b"hierarchy", ..)
            | (_, Section::Other, _) => Section::Other,
            (b"vertices", Section::Start, None) => {
                self.nodes =
                    words.next().map(|word| matrix::node_count(count(word)?)).transpose()?;
                let sides = 1..self.nodes.unwrap_or(0);
                self.first_mode = words.next().and_then(parse).filter(|side| sides.contains(side));
                Section::Vertices
            }
            (b"edges" | b"arcs" | b"links", ..) => Section::Pairs,
            (b"bipartite", ..) => {
                self.second_side = Some(count(words.next().unwrap_or_default())?);
                Section::Pairs
            }
            (b"states" | b"multilayer" | b"intra" | b"inter", ..) => {
                return Err(malformed("Infomap's networks of states and layers cannot be read"));
            }
            (b"edgeslist" | b"arcslist", _, Some(_)) => Section::Lists,
            (b"matrix", _, Some(_)) if !self.own_ids => {
                if self.first_mode.is_none() {
                    sink.modes.ignore_ends();
                }
                Section::Matrix(0)
            }
            (b"description", Section::Start, _) => Section::Start,
            _ => {
                return Err(malformed(format!(
                    "the section {} is unknown or out of place",
                    quoted(word)
                )));
            }
        };
        self.own_ids |=
            self.nodes.is_none() && matches!(self.section, Section::Vertices | Section::Pairs);
        Ok(())
    }

    /// The key of a node. Only the list of vertices can show that the ids are Infomap's.
    #[inline]
    fn node(&mut self, word: &[u8]) -> Result<u32, ErrorKind> {
        let listed = self.section == Section::Vertices;
        let key = match matrix::node(word, self.nodes.unwrap_or(0)) {
            Ok(key) if !self.own_ids && !listed => return Ok(key),
            Ok(key) => key,
            Err(_) if (self.own_ids || listed) && is_integer(word) => {
                self.own_ids = true;
                self.ids.key(word)?
            }
            Err(_) if self.own_ids => {
                return Err(malformed(format!("expected a node's number, found {}", quoted(word))));
            }
            Err(cause) => return Err(cause),
        };
        self.seen.insert(key);
        Ok(key)
    }

    fn into_nodes(self, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
        let nodes = match self.nodes {
            Some(count) if !self.own_ids => matrix::declared_nodes(1, count, sink)?,
            _ => Numbering::new(self.ids, self.seen),
        };
        let count = nodes.0.len();
        if let Some(stated) = self.nodes.filter(|&stated| stated != count) {
            return Err(malformed(format!(
                "*Vertices promises {stated} nodes, but there are {count}"
            )));
        }
        if let Some(start) = self.first_mode.map(|side| side + 1).or(self.second_side) {
            let keys = (0..count).filter_map(|node| small_number(&nodes.0.bytes(node)));
            keys.for_each(|key| sink.modes.state(key, key as usize >= start));
        }
        Ok(nodes)
    }

    fn read_vertex(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), ErrorKind> {
        let number = words(line).next().unwrap_or_default();
        let (node, rest) = (self.node(number)?, line[number.len()..].trim_ascii_start());
        let (label, rest) = match rest {
            // A quote inside a word is part of it, and one that is never closed runs to the end.
            [b'"', rest @ ..] => {
                let closes = |&at: &usize| {
                    rest[at] == b'"' && rest.get(at + 1).is_none_or(u8::is_ascii_whitespace)
                };
                (0..rest.len())
                    .find(closes)
                    .map_or((rest, &[][..]), |at| (&rest[..at], &rest[at + 1..]))
            }
            _ => rest.split_at(words(rest).next().map_or(0, <[u8]>::len)),
        };
        let label = unescaped(label);
        sink.annotate(Item::Node(node), Key::LABEL, &label);
        self.labels.extend((!label.is_empty()).then_some((node, label)));
        // One number alone is Infomap's weight of the node.
        let place: Vec<_> =
            words(rest).take(3).take_while(|word| parse::<f64>(word).is_some()).collect();
        for (axis, value) in ["x", "y", "z"].into_iter().zip(&place).filter(|_| place.len() > 1) {
            sink.annotate(Item::Node(node), Key::drawn(axis), value);
        }
        Ok(())
    }

    /// The rows and columns of a matrix section, and the node before its first column.
    fn matrix_shape(&self) -> (usize, usize, usize) {
        let nodes = self.nodes.unwrap_or(0);
        self.first_mode.map_or((nodes, nodes, 0), |side| (side, nodes - side, side))
    }

    fn end_section(&mut self, sink: &mut Sink) -> Result<(), ErrorKind> {
        if let Section::Matrix(cells) = self.section {
            let (rows, columns, _) = self.matrix_shape();
            if Some(cells) != rows.checked_mul(columns) {
                return Err(malformed(format!(
                    "the matrix has {cells} cells, not {rows} by {columns}"
                )));
            }
            if self.first_mode.is_none() {
                sink.reading.direction = self.balance.direction();
            }
        }
        Ok(())
    }

    fn read_line(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), ErrorKind> {
        let mut words = words(line).peekable();
        match self.section {
            Section::Start => return Err(malformed("expected *Vertices")),
            Section::Other | Section::Rest => {}
            Section::Vertices => self.read_vertex(line, sink)?,
            Section::Matrix(mut cells) => {
                let (rows, columns, before) = self.matrix_shape();
                for word in words {
                    let value = parse(word).filter(|_| cells < rows.saturating_mul(columns));
                    let value = value.ok_or_else(|| {
                        malformed(format!("{} does not belong in the matrix", quoted(word)))
                    })?;
                    let (row, column) = (cells / columns + 1, before + cells % columns + 1);
                    self.balance.entry(row as u32, column as u32, value, sink)?;
                    cells += 1;
                }
                self.section = Section::Matrix(cells);
            }
            Section::Pairs | Section::Lists => {
                words.next_if(|relation| relation.ends_with(b":"));
                let source = self.node(words.next().unwrap_or_default())?;
                if sink.reading.direction == Direction::Symmetric {
                    sink.reading.direction = Direction::Directed;
                }
                if self.directed.is_none() && sink.reading.direction == Direction::Undirected {
                    sink.reading.direction = Direction::Unstated;
                }
                let directed = self.directed;
                let edge = |target, weight, sink: &mut Sink| {
                    directed.inspect(|&directed| sink.direct_next(directed));
                    sink.edge(source, target, weight)
                };
                if self.section == Section::Lists {
                    // A minus sign only changes how Pajek draws the line.
                    let mut targets =
                        words.map(|word| self.node(word.strip_prefix(b"-").unwrap_or(word)));
                    return targets.try_for_each(|target| edge(target?, None, sink));
                }
                let target = self.node(words.next().unwrap_or_default())?;
                // Drawing options and times may stand where the weight would.
                let is_weight = |word: &&[u8]| {
                    Decimal::is_number(word) || !matches!(word[0], b'[' | b'a'..=b'z' | b'A'..=b'Z')
                };
                let mut weight = words.next().filter(is_weight);
                sink.drops_signs |=
                    weight.take_if(|_| sink.options.unweighted).is_some_and(is_negative);
                let weight = weight.map(|word| read_weight(word, Decimal::Point)).transpose()?;
                if weight.is_some() {
                    sink.reading.weights.get_or_insert_with(|| "the line values".into());
                }
                edge(target, weight, sink)?;
            }
        }
        Ok(())
    }
}
