//! Where every reader puts its edges: counts them, drops those that are none, hands on the rest.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::batch::{Batch, Tag, UNDIRECTED, extend_from, renumbered};
use super::blocks::Parsed;
use super::layers::LayerNames;
use super::modes::Modes;
use super::weight::{SIGN, is_negative, read_sign, signed};
use super::{Direction, GraphReader, Nodes, Reading, Visited, edge_list};
use crate::annotations::{Key, ListedEdge};
use crate::error::{ErrorKind, quoted};
use crate::text::unused_note;
use crate::{Annotations, limits};

pub(crate) type Visitor<'a> = dyn FnMut(Batch) -> io::Result<()> + Send + 'a;

/// The attribute in which NetworkX keeps a node's side.
pub(super) const SIDE: &[u8] = b"bipartite";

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

/// The value of an attribute for the next edge, and for those that have none.
#[derive(Default)]
struct Pending {
    next: Option<Vec<u8>>,
    default: Option<Vec<u8>>,
}

impl Pending {
    fn set(&mut self, item: Item, value: &[u8]) {
        let slot = if matches!(item, Item::AnyEdge) { &mut self.default } else { &mut self.next };
        *slot = Some(value.trim_ascii().into());
    }

    #[inline]
    fn take(&mut self) -> Option<Vec<u8>> {
        self.next.take().or_else(|| self.default.clone())
    }
}

pub(super) struct Sink<'a, 'b> {
    visit: &'a mut Visitor<'b>,
    pub options: &'a GraphReader,
    pub reading: Reading,
    pub modes: Modes,
    /// Some weight or sign that is ignored is negative.
    pub drops_signs: bool,
    edges: Vec<(u32, u32)>,
    weights: Vec<f64>,
    tags: Vec<Tag>,
    annotations: Option<Annotations>,
    next_is_undirected: bool,
    sign: Pending,
    layer: Pending,
    layers: LayerNames,
    /// The names of the edges' attributes.
    attributes: BTreeSet<Vec<u8>>,
}

impl<'a, 'b> Sink<'a, 'b> {
    pub fn new(visit: &'a mut Visitor<'b>, options: &'a GraphReader) -> Self {
        let (reading, modes, edges, weights, tags, sign, layer, layers, attributes) =
            Default::default();
        let annotations = options.annotated.then(Annotations::default);
        let (drops_signs, next_is_undirected) = (false, false);
        Self {
            visit,
            options,
            reading,
            modes,
            drops_signs,
            edges,
            weights,
            tags,
            annotations,
            next_is_undirected,
            sign,
            layer,
            layers,
            attributes,
        }
    }

    /// Whether an attribute of the edges holds their layers or signs, and so not their weights.
    pub fn is_mark(&self, name: &[u8]) -> bool {
        self.is_layer(name) || name.eq_ignore_ascii_case(SIGN.as_bytes())
    }

    fn is_layer(&self, name: &[u8]) -> bool {
        self.options.layer.as_ref().is_some_and(|layer| layer.is_called(name))
    }

    pub fn is_annotated(&self) -> bool {
        self.annotations.is_some()
    }

    /// Takes the value of an attribute, or for any node or edge its default.
    #[inline]
    pub fn annotate(&mut self, item: Item, key: Key, value: &[u8]) {
        match item {
            Item::Node(node) if key.name == SIDE => match value.trim_ascii() {
                b"0" | b"false" | b"False" => self.modes.state(node, false),
                b"1" | b"true" | b"True" => self.modes.state(node, true),
                _ => {}
            },
            Item::Node(_) | Item::AnyNode => {}
            _ if self.is_layer(key.name) => self.layer.set(item, value),
            _ if key.drawn => {}
            _ if self.is_mark(key.name) && !self.options.unweighted => {
                self.reading.signs.get_or_insert_with(|| quoted(key.name));
                self.sign.set(item, value);
            }
            _ => {
                self.drops_signs |= self.options.unweighted
                    && is_negative(value.trim_ascii())
                    && (self.is_mark(key.name)
                        || edge_list::named_weight(&[key.name.into()]).is_some());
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

    /// Says whether the next edge has a direction, in a format where each may differ.
    pub fn direct_next(&mut self, directed: bool) {
        self.next_is_undirected = !directed;
        if directed {
            self.reading.direction = Direction::Directed;
        }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.reading.notes.push(note.into());
    }

    /// Takes an edge whose weight has been checked, with what has been said of the next edge.
    #[inline]
    pub fn edge(
        &mut self,
        source: u32,
        target: u32,
        mut weight: Option<f64>,
    ) -> Result<(), ErrorKind> {
        if let Some(sign) = self.sign.take() {
            weight = Some(signed(weight.unwrap_or(1.0), read_sign(&sign)?));
        }
        let mut tag = UNDIRECTED * Tag::from(std::mem::take(&mut self.next_is_undirected));
        if self.options.layer.is_some() {
            tag |= self.layers.number(&self.layer.take().unwrap_or_default())?;
        }
        Ok(self.tagged((source, target), weight, tag)?)
    }

    #[inline]
    fn tagged(&mut self, ends: (u32, u32), weight: Option<f64>, tag: Tag) -> io::Result<()> {
        self.reading.entries += 1;
        self.modes.watch(&[ends]);
        let used = weight.filter(|_| !self.options.unweighted);
        if let Some(kept) = &mut self.annotations {
            kept.edges.push(ListedEdge { ends, weight: used, directed: tag < UNDIRECTED });
        }
        if ends.0 == ends.1 && !self.modes.separate {
            self.reading.loops += 1;
        } else if weight == Some(0.0) {
            self.reading.zero_weights += 1;
        } else {
            extend_from(&mut self.weights, self.edges.len(), 1.0, used.as_slice());
            extend_from(&mut self.tags, self.edges.len(), 0, (tag > 0).then_some(tag).as_slice());
            self.edges.push(ends);
            self.drops_signs |= used.is_none() && weight.is_some_and(|weight| weight < 0.0);
        }
        if self.edges.len() >= BATCH { self.flush() } else { Ok(()) }
    }

    /// Takes many edges, with `weights` in place of their own. `annotate` is called before each
    /// where attributes are kept.
    pub fn edges(
        &mut self,
        parsed: &Parsed,
        weights: &[f64],
        mut annotate: impl FnMut(&mut Self),
    ) -> Result<(), ErrorKind> {
        let (edges, numbers) = (&parsed.pairs.keys[..], self.layers.merge(&parsed.layers)?);
        let tags: Vec<_> = parsed.tags.iter().map(|&tag| renumbered(tag, &numbers)).collect();
        self.drops_signs |= parsed.drops_signs;
        let has_loop = edges.iter().fold(false, |found, edge| found | (edge.0 == edge.1));
        let all_count = weights.is_empty() || !(self.options.unweighted || weights.contains(&0.0));
        if (has_loop && !self.modes.separate) || !all_count || self.is_annotated() {
            for (at, &ends) in edges.iter().enumerate() {
                annotate(self);
                self.tagged(ends, weights.get(at).copied(), tags.get(at).copied().unwrap_or(0))?;
            }
            return Ok(());
        }
        self.flush()?;
        self.reading.entries += edges.len() as u64;
        self.modes.watch(edges);
        Ok(hand_on(Batch { edges, weights, tags: &tags }, self.visit, &mut self.reading)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        let batch = Batch { edges: &self.edges, weights: &self.weights, tags: &self.tags };
        hand_on(batch, self.visit, &mut self.reading)?;
        self.edges.clear();
        self.weights.clear();
        self.tags.clear();
        Ok(())
    }

    pub fn finish(mut self, mut nodes: Nodes) -> Result<Visited, ErrorKind> {
        self.flush()?;
        let Self { options, mut reading, .. } = self;
        if reading.entries == reading.loops + reading.zero_weights {
            return Err(ErrorKind::Empty("edges"));
        }
        if let Some(asked) = options.layer.as_ref().filter(|_| !self.layers.has_name()) {
            return Err(ErrorKind::Columns(format!("no edge has a layer in {:?}", asked.name())));
        }
        if options.unweighted {
            reading.weights = None;
        }
        let names = self.attributes.iter().map(|name| quoted(name));
        let is_weight = |name: &String| {
            reading.weights.as_ref().is_some_and(|used| used.eq_ignore_ascii_case(name))
        };
        let unused: Vec<_> = names.filter(|name| !is_weight(name)).collect();
        reading.notes.extend(unused_note(unused.iter().cloned()));
        reading.unused.extend(unused);
        if reading.signs.is_some() && reading.negative == 0 && reading.zero_weights > 0 {
            reading.notes.push("no sign is negative, and 0 is no edge; enmity is -1".into());
        }
        let dropped = "signs are dropped with the weights, so negative edges count as positive";
        reading.notes.extend(self.drops_signs.then(|| dropped.into()));
        let layers;
        (reading.layers, layers) = self.layers.sorted();
        let claim = match options.two_mode {
            Some(false) if reading.two_mode.is_some() => return Err(ErrorKind::TwoModes),
            Some(false) => None,
            _ => self.modes.finish(&mut nodes, &mut reading),
        };
        reading.directed = options.uses_direction(&reading)?;
        let (names, numbering) = nodes;
        if let Some(mut kept) = self.annotations {
            kept.finish(&numbering, reading.directed || reading.direction == Direction::Directed);
            reading.annotations = Some(Arc::new(kept));
        }
        Ok(Visited { names, numbering, reading, layers, claim })
    }
}

fn hand_on(batch: Batch, visit: &mut Visitor, reading: &mut Reading) -> io::Result<()> {
    reading.negative += batch.weights.iter().filter(|&&weight| weight < 0.0).count() as u64;
    if batch.edges.is_empty() { Ok(()) } else { visit(batch) }
}
