//! GEXF. Nested nodes are flattened, and times are ignored.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::declared::Declared;
use super::sink::{Item, SIDE};
use super::weight::read_attribute;
use super::xml::{self, Handler, Tag};
use super::{Direction, GraphReader, NodeNames, Nodes, Sink};
use crate::Column;
use crate::annotations::{Key, Kind};
use crate::error::{ErrorKind, Result, quoted};
use crate::text::Text;

#[derive(Clone)]
struct Attribute {
    title: Vec<u8>,
    kind: Kind,
    weighs: bool,
}

#[derive(Default)]
struct State {
    nodes: Declared,
    directed: bool,
    /// The attributes of nodes and of edges, by their ids.
    attributes: [HashMap<Vec<u8>, Attribute, RandomState>; 2],
    declares_edges: bool,
    has_sides: bool,
    last_declared: Option<Attribute>,
    default_weight: Option<f64>,
    open_nodes: Vec<u32>,
    edge: Option<(u32, u32)>,
    weight: Option<f64>,
    /// The sum of the open edge's values of the attribute, of which a dynamic graph has several.
    values: Option<f64>,
}

struct Document<'a, 'b, 'c> {
    sink: &'a mut Sink<'b, 'c>,
    /// The attribute that holds the weights.
    wanted: Column,
    /// Whether that is GEXF's own.
    wants_weight: bool,
    state: State,
}

pub(super) fn read(options: &GraphReader, text: Text, sink: &mut Sink) -> Result<Nodes> {
    sink.reading.direction = Direction::Undirected;
    let wanted = options.weight.clone().unwrap_or_else(|| "weight".into());
    let wants_weight = wanted.is_called(b"weight");
    let mut document = Document { sink, wanted, wants_weight, state: State::default() };
    xml::walk(text, &mut document)?;
    Ok(document.state.nodes.finish(options.node_names, NodeNames::Ids, document.sink)?)
}

impl Document<'_, '_, '_> {
    fn weigh(sink: &mut Sink, wanted: &Column, text: &[u8]) -> Result<Option<f64>, ErrorKind> {
        if sink.options.unweighted || sink.is_mark(wanted.name().as_bytes()) {
            return Ok(None);
        }
        sink.reading.weights.get_or_insert_with(|| quoted(wanted.name().as_bytes()));
        read_attribute(text.trim_ascii()).map(Some)
    }

    fn open_item(&self) -> Option<Item> {
        let node = self.state.open_nodes.last().map(|&node| Item::Node(node));
        self.state.edge.map(|_| Item::NextEdge).or(node)
    }

    fn open_edge(&mut self, tag: &Tag) -> Result<(), ErrorKind> {
        let Self { sink, wanted, state, .. } = self;
        let [source, target, direction, weight, label, kind] =
            tag.get(["source", "target", "type", "weight", "label", "kind"])?;
        sink.direct_next(direction.map_or(state.directed, |own| *own == *b"directed"));
        state.edge = Some(state.nodes.ends(source.as_deref(), target.as_deref())?);
        state.weight = None;
        if let Some(weight) = weight {
            if self.wants_weight {
                state.weight = Self::weigh(sink, wanted, &weight)?;
            }
            sink.annotate(Item::NextEdge, Key::new(b"weight", None), &weight);
        }
        kind.inspect(|kind| sink.annotate(Item::NextEdge, Key::new(b"kind", None), kind));
        label.inspect(|label| sink.annotate(Item::NextEdge, Key::LABEL, label));
        Ok(())
    }

    fn read_value(&mut self, item: Item, tag: &Tag) -> Result<(), ErrorKind> {
        let Self { sink, wanted, state, .. } = self;
        // Version 1.0 says `id` where later ones say `for`.
        let [id, old_id, value] = tag.get(["for", "id", "value"])?;
        let declared = &state.attributes[usize::from(state.edge.is_some())];
        let attribute = id.or(old_id).and_then(|id| declared.get(&*id));
        let Some((attribute, value)) = attribute.zip(value) else { return Ok(()) };
        if attribute.weighs
            && let Some(value) = Self::weigh(sink, wanted, &value)?
        {
            state.values = Some((state.values.unwrap_or(0.0) + value).min(f64::MAX));
        }
        sink.annotate(item, Key::new(&attribute.title, Some(attribute.kind)), &value);
        Ok(())
    }

    /// Keeps these attributes of the tag under these names.
    fn draw<const N: usize>(
        &mut self,
        tag: &Tag,
        fields: [&str; N],
        names: [&str; N],
    ) -> Result<(), ErrorKind> {
        let Some(item) = self.open_item().filter(|_| self.sink.is_annotated()) else {
            return Ok(());
        };
        for (name, value) in names.into_iter().zip(tag.get(fields)?) {
            self.sink.annotate(item, Key::drawn(name), &value.unwrap_or_default());
        }
        Ok(())
    }
}

impl Handler for Document<'_, '_, '_> {
    const ROOT: &'static str = "gexf";

    fn open(&mut self, tag: &Tag) -> Result<bool, ErrorKind> {
        let (item, state) = (self.open_item(), &mut self.state);
        match (tag.name(), item) {
            (b"gexf" | b"nodes" | b"edges", _) => {}
            (b"graph", _) => {
                state.directed = tag.get(["defaultedgetype"])?[0].as_deref() == Some(b"directed")
            }
            (b"attributes", _) => {
                state.declares_edges = tag.get(["class"])?[0].as_deref() == Some(b"edge")
            }
            (b"attribute", _) => {
                let [id, title, kind] = tag.get(["id", "title", "type"])?;
                let id = id.unwrap_or_default().into_owned();
                let title = title.map_or_else(|| id.clone(), Into::into);
                state.has_sides |= title == SIDE;
                let weighs = state.declares_edges && self.wanted.is_called(&title);
                let attribute = Attribute { title, kind: Kind::called(kind.as_deref()), weighs };
                state.attributes[usize::from(state.declares_edges)].insert(id, attribute.clone());
                state.last_declared = Some(attribute);
            }
            (b"node", _) => {
                let [id, label] = tag.get(["id", "label"])?;
                let key = state.nodes.node(id.as_deref())?;
                state.open_nodes.push(key);
                if let Some(label) = label {
                    self.sink.annotate(Item::Node(key), Key::LABEL, &label);
                    state.nodes.label(key, label.into());
                }
            }
            (b"edge", _) => self.open_edge(tag)?,
            (b"attvalues", _) => {
                return Ok(state.edge.is_some() || state.has_sides || self.sink.is_annotated());
            }
            (b"attvalue", Some(item)) => self.read_value(item, tag)?,
            (b"position", _) => self.draw(tag, ["x", "y", "z"], ["x", "y", "z"])?,
            (b"color", _) => self.draw(tag, ["r", "g", "b"], ["r", "g", "b"])?,
            (b"size", _) => self.draw(tag, ["value"], ["size"])?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn close(&mut self, name: &[u8], text: &[u8]) -> Result<(), ErrorKind> {
        let Self { sink, wanted, state, .. } = self;
        match (name, &state.last_declared, state.edge) {
            (b"default", Some(Attribute { title, kind, weighs }), _) => {
                if *weighs {
                    state.default_weight = Self::weigh(sink, wanted, text)?;
                }
                let item = if state.declares_edges { Item::AnyEdge } else { Item::AnyNode };
                sink.annotate(item, Key::new(title, Some(*kind)), text);
            }
            (b"node", ..) => drop(state.open_nodes.pop()),
            (b"edge", _, Some((source, target))) => {
                state.edge = None;
                sink.edge(
                    source,
                    target,
                    state.values.take().or(state.weight).or(state.default_weight),
                )?;
            }
            _ => {}
        }
        Ok(())
    }
}
