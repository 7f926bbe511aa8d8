//! Where every reader puts its edges: counts them, drops those that are none, hands on the rest.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::{Direction, Reading};
use crate::annotations::{Key, ListedEdge};
use crate::error::{ErrorKind, quoted};
use crate::text::{Decimal, unused_note};
use crate::{Annotations, Numbering, limits};

pub(super) type Visitor<'a> =
    dyn FnMut(&[(u32, u32)], Option<&[f64]>) -> io::Result<()> + Send + 'a;

const BATCH: usize = 1 << 14;

/// What an attribute belongs to.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Node(u32),
    /// The edge that will be taken next.
    NextEdge,
    AnyNode,
    AnyEdge,
}

pub(super) struct Sink<'a, 'b> {
    visit: &'a mut Visitor<'b>,
    pub reading: Reading,
    pub unweighted: bool,
    edges: Vec<(u32, u32)>,
    /// Empty, or one for each of `edges`.
    weights: Vec<f64>,
    annotations: Option<Annotations>,
    next_is_directed: bool,
    /// The names of the edges' attributes.
    attributes: BTreeSet<Vec<u8>>,
}

impl<'a, 'b> Sink<'a, 'b> {
    pub fn new(visit: &'a mut Visitor<'b>, unweighted: bool, annotated: bool) -> Self {
        let (reading, edges, weights, next_is_directed, attributes) = Default::default();
        let annotations = annotated.then(Annotations::default);
        Self {
            visit,
            reading,
            unweighted,
            edges,
            weights,
            annotations,
            next_is_directed,
            attributes,
        }
    }

    pub fn is_annotated(&self) -> bool {
        self.annotations.is_some()
    }

    /// Takes the value of an attribute, or for any node or edge its default.
    #[inline]
    pub fn annotate(&mut self, item: Item, key: Key, value: &[u8]) {
        if matches!(item, Item::NextEdge | Item::AnyEdge) && !key.drawn {
            // The edges carry their weights, which are written under this name.
            let weighs = |used: &String| used.eq_ignore_ascii_case("\"weight\"");
            if key.name.eq_ignore_ascii_case(b"weight")
                && self.reading.weights.as_ref().is_some_and(weighs)
            {
                return;
            }
            if !self.attributes.contains(key.name) && self.attributes.len() < limits::COLUMNS {
                self.attributes.insert(key.name.into());
            }
        }
        self.keep(item, key, value);
    }

    /// Like [`Sink::annotate`], for readers that say themselves what they left unused.
    #[inline]
    pub fn keep(&mut self, item: Item, key: Key, value: &[u8]) {
        let Some(kept) = &mut self.annotations else { return };
        match item {
            Item::Node(node) => kept.of_nodes.set(Some(node as usize), key, value),
            Item::NextEdge => kept.of_edges.set(Some(kept.edges.len()), key, value),
            Item::AnyNode => kept.of_nodes.set(None, key, value),
            Item::AnyEdge => kept.of_edges.set(None, key, value),
        }
    }

    /// Says that the next edge has a direction, in a format where others may have none.
    pub fn direct_next(&mut self) {
        (self.reading.direction, self.next_is_directed) = (Direction::Directed, true);
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.reading.notes.push(note.into());
    }

    /// Takes an edge whose weight has been checked.
    #[inline]
    pub fn edge(&mut self, source: u32, target: u32, weight: Option<f64>) -> io::Result<()> {
        self.reading.entries += 1;
        if let Some(kept) = &mut self.annotations {
            let weight = weight.filter(|_| !self.unweighted);
            let directed = std::mem::take(&mut self.next_is_directed);
            kept.edges.push(ListedEdge { ends: (source, target), weight, directed });
        }
        if source == target {
            self.reading.loops += 1;
        } else if weight == Some(0.0) {
            self.reading.zero_weights += 1;
        } else {
            if !self.unweighted && (weight.is_some() || !self.weights.is_empty()) {
                self.weights.resize(self.edges.len(), 1.0);
                self.weights.push(weight.unwrap_or(1.0));
            }
            self.edges.push((source, target));
        }
        if self.edges.len() >= BATCH { self.flush() } else { Ok(()) }
    }

    /// Takes many edges, with a weight for each of the first few.
    pub fn edges(&mut self, edges: &[(u32, u32)], weights: &[f64]) -> io::Result<()> {
        let has_loop = edges.iter().fold(false, |found, edge| found | (edge.0 == edge.1));
        let all_weigh = weights.len() == edges.len() && !self.unweighted && !weights.contains(&0.0);
        if has_loop || !(weights.is_empty() || all_weigh) || self.is_annotated() {
            let mut edges = edges.iter().enumerate();
            return edges
                .try_for_each(|(at, edge)| self.edge(edge.0, edge.1, weights.get(at).copied()));
        }
        self.flush()?;
        self.reading.entries += edges.len() as u64;
        if edges.is_empty() { Ok(()) } else { (self.visit)(edges, all_weigh.then_some(weights)) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.edges.is_empty() {
            (self.visit)(&self.edges, (!self.weights.is_empty()).then_some(&self.weights))?;
        }
        self.edges.clear();
        self.weights.clear();
        Ok(())
    }

    pub fn finish(mut self, numbering: &Numbering) -> io::Result<Reading> {
        self.flush()?;
        if self.unweighted {
            self.reading.weights = None;
        }
        let names = self.attributes.iter().map(|name| quoted(name));
        let is_weight = |name: &String| {
            self.reading.weights.as_ref().is_some_and(|used| used.eq_ignore_ascii_case(name))
        };
        let unused = unused_note(names.filter(|name| !is_weight(name)));
        self.reading.notes.extend(unused);
        if let Some(mut kept) = self.annotations {
            kept.finish(numbering, self.reading.direction == Direction::Directed);
            self.reading.annotations = Some(Arc::new(kept));
        }
        Ok(self.reading)
    }
}

pub(super) fn checked_weight(weight: f64) -> Result<f64, ErrorKind> {
    if weight.is_finite() && weight >= 0.0 {
        return Ok(weight);
    }
    Err(ErrorKind::BadWeight(weight.to_string()))
}

#[inline]
pub(super) fn read_weight(text: &[u8], decimal: Decimal) -> Result<f64, ErrorKind> {
    match decimal.read(text)? {
        Some(weight) => checked_weight(weight),
        None if text.is_empty() => Err(ErrorKind::BadWeight("missing".into())),
        None => Err(ErrorKind::BadWeight(quoted(text))),
    }
}
