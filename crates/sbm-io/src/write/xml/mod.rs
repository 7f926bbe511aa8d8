//! A result as GraphML or GEXF: the graph with what the input said of it, and with the table's
//! columns as attributes of its nodes.

pub(super) mod gexf;
pub(super) mod graphml;

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::LazyLock;

use super::columns::{Cell, Values};
use super::{Output, ResultTable};
use crate::annotations::{Attribute, Attributes, Kind, ListedEdge};
use crate::{Annotations, Names};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// An attribute as the output declares it.
struct Declared {
    name: String,
    kind: Kind,
    default: Option<String>,
}

/// What both formats write.
pub(super) struct Document<'a> {
    /// Every column after the node's.
    columns: &'a [(String, Values<'a>)],
    table: &'a ResultTable<'a>,
    kept: &'a Annotations,
}

impl<'a> Document<'a> {
    pub fn new(table: &'a ResultTable<'a>, columns: &'a [(String, Values<'a>)]) -> Self {
        static NONE: LazyLock<Annotations> = LazyLock::new(Annotations::default);
        Self { columns, table, kept: table.annotations.unwrap_or(&NONE) }
    }

    /// The table's columns.
    fn results(&self) -> Vec<Declared> {
        let declare = |(name, values): &(String, Values)| {
            let kind = match values {
                Values::Shares(..) => Kind::Real,
                Values::Groups(_, Some(names)) if !names.are_plain() => Kind::Text,
                Values::Texts(_) => Kind::Text,
                _ => Kind::Integer,
            };
            Declared { name: escaped(name.as_bytes()), kind, default: None }
        };
        self.columns.iter().map(declare).collect()
    }

    /// Hands on the number of each column in which a node has a cell, and that cell.
    fn for_each_result(&self, node: usize, mut visit: impl FnMut(usize, &[u8])) {
        let mut digits = Vec::new();
        for (column, (_, values)) in self.columns.iter().enumerate() {
            match values.cell(node) {
                Cell::Empty => {}
                Cell::Name(names, class) => visit(column, &names.bytes(class)),
                Cell::Text(text) => visit(column, text.as_bytes()),
                number => {
                    digits.clear();
                    number.push_number(&mut digits);
                    visit(column, &digits);
                }
            }
        }
    }

    fn is_directed(&self) -> bool {
        !self.kept.edges.is_empty() && self.kept.edges.iter().all(|edge| edge.directed)
    }

    /// Whether the edges have weights, and no attribute that is called so.
    fn adds_weights(&self) -> bool {
        let weighted = self.kept.edges.iter().any(|edge| edge.weight.is_some())
            || (self.kept.edges.is_empty()
                && self.table.graph.is_some_and(|graph| graph.is_weighted()));
        weighted && self.kept.of_edges.declared.iter().all(|attribute| attribute.name != b"weight")
    }

    /// Writes each edge up to its target. `finish` gets its number, the edge and any weight to add.
    fn write_edges(
        &self,
        out: &mut Output,
        finish: impl Fn(usize, ListedEdge, Option<&[u8]>, &mut Vec<u8>),
    ) -> io::Result<()> {
        let merged = self.table.graph.filter(|_| self.kept.edges.is_empty()).into_iter();
        let merged = merged.flat_map(|graph| graph.edges()).map(|(source, target, weight)| {
            ListedEdge { ends: (source, target), weight: Some(weight), directed: false }
        });
        let (mut text, mut digits, weighted) =
            (Vec::new(), zmij::Buffer::new(), self.adds_weights());
        for (number, edge) in self.kept.edges.iter().copied().chain(merged).enumerate() {
            text.clear();
            text.extend(b"<edge");
            push_name_attribute("source", self.table.names, edge.ends.0 as usize, &mut text);
            push_name_attribute("target", self.table.names, edge.ends.1 as usize, &mut text);
            let weight = weighted.then(|| digits.format(edge.weight.unwrap_or(1.0)).as_bytes());
            finish(number, edge, weight, &mut text);
            out.write_all(&text)?;
        }
        Ok(())
    }
}

/// The input's attributes. One whose name is `taken` gives way, so that an earlier `community`
/// becomes `input_community`. So does a place beside an attribute called `x`.
fn declare(attributes: &Attributes, taken: &[Declared]) -> Vec<Declared> {
    let own = attributes.declared.iter().filter(|attribute| !attribute.drawn);
    let own: HashSet<_> = own.map(|attribute| escaped(&attribute.name)).collect();
    let mut taken: HashSet<_> = taken.iter().map(|declared| declared.name.clone()).collect();
    let declare = |Attribute { name, drawn, kind, default }: &Attribute| {
        let (mut name, mut is_own) = (escaped(name), !drawn);
        while (!is_own && own.contains(&name)) || !taken.insert(name.clone()) {
            (name, is_own) = (format!("input_{name}"), false);
        }
        Declared { name, kind: *kind, default: default.as_deref().map(escaped) }
    };
    attributes.declared.iter().map(declare).collect()
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Boolean => "boolean",
        Kind::Integer => "long",
        Kind::Real => "double",
        Kind::Text => "string",
    }
}

fn push_name_attribute(key: &str, names: &Names, node: usize, text: &mut Vec<u8>) {
    push_attribute(key, names.spell(node, &mut itoa::Buffer::new()), text);
}

fn push_attribute(key: &str, value: &[u8], text: &mut Vec<u8>) {
    [" ", key, "=\""].iter().for_each(|part| text.extend(part.as_bytes()));
    push_escaped(value, text);
    text.push(b'"');
}

fn escaped(value: &[u8]) -> String {
    let mut text = Vec::new();
    push_escaped(value, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

/// `quick_xml::escape` leaves tabs and line breaks, which parsers turn into spaces in attributes.
/// What XML cannot hold becomes U+FFFD; names have been checked, so it is never part of one.
fn push_escaped(value: &[u8], text: &mut Vec<u8>) {
    for letter in String::from_utf8_lossy(value).chars() {
        match letter {
            '&' => text.extend(b"&amp;"),
            '<' | '>' | '"' | '\t' | '\n' | '\r' => {
                text.extend(format!("&#{};", letter as u8).bytes())
            }
            ' '..='~' => text.push(letter as u8),
            _ => {
                let letter = if can_hold(letter) { letter } else { char::REPLACEMENT_CHARACTER };
                text.extend(letter.encode_utf8(&mut [0; 4]).bytes());
            }
        }
    }
}

/// Whether XML has a way to write this character.
pub(super) fn can_hold(letter: char) -> bool {
    matches!(letter, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}
