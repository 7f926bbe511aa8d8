//! GraphML. Nested graphs are flattened, and their group nodes count as nodes.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::declared::Declared;
use super::sink::Item;
use super::weight::read_attribute;
use super::xml::{self, Handler, Tag};
use super::{Direction, GraphReader, NodeNames, Nodes, Sink, edge_list};
use crate::annotations::{self, Kind};
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::limits;
use crate::text::Text;

struct Key {
    name: Vec<u8>,
    for_edges: bool,
    for_nodes: bool,
    kind: Kind,
    default: Option<Vec<u8>>,
    role: Role,
}

/// NetworkX writes a key for each type that an attribute has, so several may share a role.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Weight,
    Label,
    /// yEd's own elements, of which those of a node hold its label and place.
    Drawing,
    Other,
}

#[derive(Clone, Copy)]
enum Element {
    Graph { directed: bool },
    Node(u32),
    Edge((u32, u32), Option<f64>),
    Drawing { node: u32, labelled: bool },
}

#[derive(Default)]
struct State {
    nodes: Declared,
    keys: Vec<Key>,
    places: HashMap<Vec<u8>, usize, RandomState>,
    open: Vec<Element>,
    graphs: usize,
    /// The key of the `data` element that is open.
    data: Option<usize>,
    /// The key whose default is the weight of an edge that has none.
    default_weight: Option<usize>,
}

struct Document<'a, 'b, 'c> {
    options: &'a GraphReader,
    sink: &'a mut Sink<'b, 'c>,
    state: State,
}

pub(super) fn read(options: &GraphReader, text: Text, sink: &mut Sink) -> Result<Nodes> {
    sink.reading.direction = Direction::Undirected;
    let mut document = Document { options, sink, state: State::default() };
    xml::walk(text, &mut document)?;
    let State { nodes, keys, graphs, .. } = document.state;
    if graphs > 1 {
        sink.note("only the first graph is read");
    }
    // igraph and Cytoscape make up ids, and keep the user's own under `name`.
    let named = keys.iter().any(|key| key.role == Role::Label && key.name == b"name");
    let usual = if named { NodeNames::Labels } else { NodeNames::Ids };
    Ok(nodes.finish(options.node_names, usual, sink)?)
}

impl Key {
    fn weigh(&self, text: &[u8], sink: &mut Sink) -> Result<f64, ErrorKind> {
        sink.reading.weights.get_or_insert_with(|| quoted(&self.name));
        read_attribute(text.trim_ascii())
    }

    fn annotate(&self, item: Item, text: &[u8], sink: &mut Sink) {
        if self.role != Role::Drawing {
            sink.annotate(item, annotations::Key::new(&self.name, Some(self.kind)), text);
        }
    }
}

impl Document<'_, '_, '_> {
    fn declare_key(&mut self, tag: &Tag) -> Result<(), ErrorKind> {
        let [id, name, domain, kind, drawing] =
            tag.get(["id", "attr.name", "for", "attr.type", "yfiles.type"])?;
        let id = id.unwrap_or_default().into_owned();
        let is_for =
            |item: &[u8]| domain.as_deref().is_none_or(|domain| domain == item || domain == b"all");
        let State { keys, places, .. } = &mut self.state;
        places.insert(id.clone(), keys.len());
        keys.push(Key {
            name: name.map_or(id, Into::into),
            for_edges: is_for(b"edge"),
            for_nodes: is_for(b"node"),
            kind: Kind::called(kind.as_deref()),
            default: None,
            role: if drawing.is_some() { Role::Drawing } else { Role::Other },
        });
        limits::check(keys.len(), limits::COLUMNS, "attributes")
    }

    fn choose_roles(&mut self) {
        let keys = &mut self.state.keys;
        let may_weigh = |key: &&Key| {
            key.for_edges
                && !self.sink.is_mark(&key.name)
                && (key.kind.is_numeric() || key.name.eq_ignore_ascii_case(b"weight"))
        };
        let names: Vec<_> = keys.iter().filter(may_weigh).map(|key| key.name.clone()).collect();
        let usual = edge_list::named_weight(&names).map(|at| &names[at]);
        let is_label =
            |key: &Key, name: &str| key.for_nodes && key.name.eq_ignore_ascii_case(name.as_bytes());
        let label =
            ["name", "label"].into_iter().find(|name| keys.iter().any(|key| is_label(key, name)));
        for key in keys.iter_mut() {
            let asked = self.options.weight.as_ref().map(|asked| asked.is_called(&key.name));
            let may_weigh = !self.options.unweighted && !self.sink.is_mark(&key.name);
            if key.for_edges && may_weigh && asked.unwrap_or(usual == Some(&key.name)) {
                key.role = Role::Weight;
            } else if label.is_some_and(|name| is_label(key, name)) {
                key.role = Role::Label;
            }
            for (applies, item) in [(key.for_nodes, Item::AnyNode), (key.for_edges, Item::AnyEdge)]
            {
                if let Some(default) =
                    key.default.as_ref().filter(|_| applies && key.role != Role::Weight)
                {
                    key.annotate(item, default, self.sink);
                }
            }
        }
        self.state.default_weight =
            keys.iter().position(|key| key.role == Role::Weight && key.default.is_some());
    }
}

impl Handler for Document<'_, '_, '_> {
    const ROOT: &'static str = "graphml";

    fn open(&mut self, tag: &Tag) -> Result<bool, ErrorKind> {
        let state = &mut self.state;
        let element = match (tag.name(), state.open.last().copied()) {
            (b"Geometry", Some(Element::Drawing { node, .. })) => {
                for (axis, value) in ["x", "y"].into_iter().zip(tag.get(["x", "y"])?) {
                    let key = annotations::Key::drawn(axis);
                    self.sink.annotate(Item::Node(node), key, &value.unwrap_or_default());
                }
                return Ok(false);
            }
            (name, Some(Element::Drawing { .. })) => return Ok(name != b"NodeLabel"),
            (b"graphml", _) => return Ok(true),
            (b"key", None) => return self.declare_key(tag).map(|()| true),
            (b"data", parent) => {
                state.data =
                    tag.get(["key"])?[0].as_ref().and_then(|id| state.places.get(&**id).copied());
                match (parent, state.data.map(|key| state.keys[key].role)) {
                    (Some(Element::Node(node)), Some(Role::Drawing)) => {
                        Element::Drawing { node, labelled: false }
                    }
                    _ => return Ok(false),
                }
            }
            (b"graph", parent) => {
                if parent.is_none() {
                    state.graphs += 1;
                    if state.graphs > 1 {
                        return Ok(false);
                    }
                    self.choose_roles();
                }
                Element::Graph {
                    directed: tag.get(["edgedefault"])?[0].as_deref() == Some(b"directed"),
                }
            }
            (b"node", Some(Element::Graph { .. })) => {
                Element::Node(state.nodes.node(tag.get(["id"])?[0].as_deref())?)
            }
            (b"edge", Some(Element::Graph { directed })) => {
                let [source, target, own] = tag.get(["source", "target", "directed"])?;
                self.sink.direct_next(own.map_or(directed, |own| matches!(&*own, b"true" | b"1")));
                Element::Edge(state.nodes.ends(source.as_deref(), target.as_deref())?, None)
            }
            (b"node" | b"edge", _) => {
                return Err(malformed("a node or edge stands outside a graph"));
            }
            (b"hyperedge", _) => return Err(malformed("hyperedges cannot be read")),
            _ => return Ok(false),
        };
        self.state.open.push(element);
        Ok(true)
    }

    fn close(&mut self, name: &[u8], text: &[u8]) -> Result<(), ErrorKind> {
        let (State { nodes, keys, open, data, default_weight, .. }, sink) =
            (&mut self.state, &mut *self.sink);
        match (name, open.last_mut(), data.map(|key| &keys[key])) {
            (b"NodeLabel", Some(Element::Drawing { node, labelled: labelled @ false }), _)
                if !text.trim_ascii().is_empty() =>
            {
                *labelled = true;
                sink.annotate(Item::Node(*node), annotations::Key::LABEL, text.trim_ascii());
                if keys.iter().all(|key| key.role != Role::Label) {
                    nodes.label(*node, text.trim_ascii().to_vec());
                }
            }
            (b"data", Some(Element::Drawing { .. }), _) => drop(open.pop()),
            (_, Some(Element::Drawing { .. }), _) => {}
            (b"default", None, _) => {
                keys.last_mut().into_iter().for_each(|key| key.default = Some(text.to_vec()))
            }
            (b"data", Some(&mut Element::Node(node)), Some(key)) => {
                if key.role == Role::Label {
                    nodes.label(node, text.to_vec());
                }
                key.annotate(Item::Node(node), text, sink);
            }
            (b"data", Some(Element::Edge(_, weight)), Some(key)) => {
                if key.role == Role::Weight {
                    *weight = Some(key.weigh(text, sink)?);
                }
                key.annotate(Item::NextEdge, text, sink);
            }
            (b"edge", Some(&mut Element::Edge((source, target), mut weight)), _) => {
                if let (None, Some(key)) = (weight, default_weight.map(|key| &keys[key])) {
                    weight = key.default.as_ref().map(|text| key.weigh(text, sink)).transpose()?;
                }
                sink.edge(source, target, weight)?;
                open.pop();
            }
            (b"graph" | b"node", ..) => drop(open.pop()),
            _ => {}
        }
        Ok(())
    }
}
