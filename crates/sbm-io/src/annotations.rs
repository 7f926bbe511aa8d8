//! What a graph file says beyond who is linked, kept so that GraphML and GEXF can say it again.

use std::collections::HashMap;

use crate::names::Texts;
use crate::text::parse;
use crate::{Numbering, limits};

/// The labels, attributes and positions in a graph file, and its edges as it lists them.
/// [`GraphReader::annotated`](crate::GraphReader::annotated) keeps them, and
/// [`ResultTable::annotations`](crate::ResultTable::annotations) writes them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Annotations {
    pub(crate) of_nodes: Attributes,
    pub(crate) of_edges: Attributes,
    /// Empty where the merged graph says as much.
    pub(crate) edges: Vec<ListedEdge>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ListedEdge {
    pub ends: (u32, u32),
    pub weight: Option<f64>,
    pub directed: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Attributes {
    pub declared: Vec<Attribute>,
    places: HashMap<(Vec<u8>, bool), usize>,
    /// A node or edge, an attribute, and the place of its value in `texts`.
    values: Vec<(usize, usize, usize)>,
    texts: Texts,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Attribute {
    pub name: Vec<u8>,
    pub drawn: bool,
    pub kind: Kind,
    pub default: Option<Vec<u8>>,
}

/// An attribute as a reader meets it.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub name: &'a [u8],
    /// It says how to draw: `label`, `x`, `y`, `z`, `size`, `r`, `g` or `b`.
    pub drawn: bool,
    /// `None` where only the values show it.
    pub kind: Option<Kind>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Boolean,
    Integer,
    Real,
    Text,
}

impl<'a> Key<'a> {
    pub const LABEL: Self = Self { name: b"label", drawn: true, kind: Some(Kind::Text) };

    pub fn new(name: &'a [u8], kind: Option<Kind>) -> Self {
        Self { name, drawn: false, kind }
    }

    pub fn drawn(name: &'a str) -> Self {
        Self { name: name.as_bytes(), drawn: true, kind: None }
    }
}

impl Kind {
    /// The kind that GraphML or GEXF calls so.
    pub fn called(name: Option<&[u8]>) -> Self {
        match name.unwrap_or_default() {
            b"boolean" => Self::Boolean,
            b"int" | b"integer" | b"long" | b"short" | b"byte" => Self::Integer,
            b"float" | b"double" => Self::Real,
            _ => Self::Text,
        }
    }

    /// `007` and a 21-digit id are text, as a number would not give them back.
    fn of(value: &[u8]) -> Self {
        match parse::<i64>(value) {
            Some(number) if number.to_string().as_bytes() == value => Self::Integer,
            _ if value.iter().any(|byte| b".eE".contains(byte))
                && parse::<f64>(value).is_some() =>
            {
                Self::Real
            }
            _ if [&b"true"[..], b"false"].iter().any(|word| value.eq_ignore_ascii_case(word)) => {
                Self::Boolean
            }
            _ => Self::Text,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Real)
    }

    fn holding(self, other: Self) -> Self {
        match self == other {
            true => self,
            false if self.is_numeric() && other.is_numeric() => Self::Real,
            false => Self::Text,
        }
    }
}

impl Attributes {
    /// Gives a node or edge a value or, without one, sets the default.
    pub fn set(&mut self, item: Option<usize>, key: Key, value: &[u8]) {
        let value = if key.kind == Some(Kind::Text) { value } else { value.trim_ascii() };
        if value.is_empty() || self.declared.len() == limits::COLUMNS {
            return;
        }
        let kind = key.kind.unwrap_or_else(|| Kind::of(value));
        let at = *self.places.entry((key.name.into(), key.drawn)).or_insert_with(|| {
            let (name, drawn) = (key.name.into(), key.drawn);
            self.declared.push(Attribute { name, drawn, kind, default: None });
            self.declared.len() - 1
        });
        self.declared[at].kind = self.declared[at].kind.holding(kind);
        match item {
            Some(item) => {
                self.values.push((item, at, self.texts.len()));
                self.texts.push(value);
            }
            None => self.declared[at].default = Some(value.into()),
        }
    }

    /// The attributes of a node or edge that have a value, in the order of `declared`.
    pub fn of(&self, item: usize) -> impl Iterator<Item = (usize, &[u8])> {
        let rest = &self.values[self.values.partition_point(|value| value.0 < item)..];
        let own = rest.iter().take_while(move |value| value.0 == item);
        own.map(|&(_, attribute, text)| (attribute, self.texts.get(text)))
    }

    /// Of an attribute's values over time, the first stays.
    fn sort(&mut self) {
        self.values.sort_unstable();
        self.values.dedup_by_key(|value| (value.0, value.1));
    }
}

impl Annotations {
    /// Turns keys into nodes. `directed` is what the file as a whole says.
    pub(crate) fn finish(&mut self, numbering: &Numbering, directed: bool) {
        if !directed && self.of_edges.declared.is_empty() {
            self.edges = Vec::new();
        }
        for edge in &mut self.edges {
            (edge.ends, edge.directed) = (numbering.edge(edge.ends), edge.directed && directed);
        }
        for (item, ..) in &mut self.of_nodes.values {
            *item = numbering.node(*item as u32) as usize;
        }
        self.of_nodes.sort();
        self.of_edges.sort();
    }
}
