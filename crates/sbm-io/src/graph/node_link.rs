//! Node-link JSON, as NetworkX, D3 and graphology write it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::declared::Declared;
use super::sink::Item;
use super::weight::read_attribute;
use super::{Direction, GraphReader, NodeNames, Nodes, Sink, edge_list};
use crate::annotations::{Key, Kind};
use crate::error::{ErrorKind, malformed, quoted};
use crate::json::{self, spelled};
use crate::text::{Decimal, Text};

type Object<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Deserialize)]
struct Document<'a> {
    directed: Option<bool>,
    #[serde(default)]
    options: serde_json::Value,
    #[serde(borrow, default)]
    nodes: Vec<Object<'a>>,
    #[serde(borrow, alias = "edges")]
    links: Vec<&'a RawValue>,
}

/// What the links may call the nodes by: a field, or else the place in the list.
const REFERENCES: [Option<&str>; 5] = [Some("id"), Some("name"), Some("key"), None, Some("label")];
/// Where graphology and Cytoscape keep the fields of a node or link.
const WRAPPERS: [&str; 2] = ["attributes", "data"];

pub(super) fn read(options: &GraphReader, text: Text, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
    let text = json::whole(text)?;
    let Document { directed, options: stated, nodes, links } =
        json::parse(&text, "node-link JSON, an object with \"nodes\" and \"links\" or \"edges\"")?;
    sink.reading.direction = match (directed, stated["type"].as_str()) {
        (Some(true), _) | (_, Some("directed")) => Direction::Directed,
        (Some(false), _) | (_, Some("undirected")) => Direction::Undirected,
        _ => Direction::Unstated,
    };
    let nodes: Vec<_> = nodes.into_iter().map(unwrapped).collect::<Result<_, _>>()?;
    let links = || links.iter().map(|link| unwrapped(json::parse(link.get(), "a link")?));
    let (mut mentioned, mut fields) = (HashSet::new(), BTreeSet::new());
    for link in links() {
        let mut link = link?;
        mentioned.extend(take_ends(&mut link)?.into_iter().flatten());
        let may_weigh = |(name, value): &(String, &RawValue)| {
            name == "weight"
                || options.weight.is_some()
                || Decimal::is_number(value.get().as_bytes())
        };
        fields.extend(link.into_iter().filter(may_weigh).map(|field| field.0.into_bytes()));
    }
    let fields: Vec<_> = fields.into_iter().filter(|name| !sink.is_mark(name)).collect();
    let weight = match &options.weight {
        _ if sink.options.unweighted => None,
        Some(asked) => fields.iter().position(|name| asked.is_called(name)),
        None => edge_list::named_weight(&fields),
    };
    let weight = weight.map(|at| &fields[at][..]);
    sink.reading.weights = weight.map(quoted);

    let mut declared = Declared::default();
    let usual = declare(&nodes, &mentioned, &mut declared, sink)?;
    for link in links() {
        let mut link = link?;
        let [source, target] = take_ends(&mut link)?;
        let (source, target) = declared
            .ends(source.as_ref().map(String::as_bytes), target.as_ref().map(String::as_bytes))?;
        let mut value = None;
        for (name, field) in &link {
            if weight == Some(name.as_bytes()) {
                value = Some(read_attribute(spelled(field)?.as_bytes())?);
            }
            annotate(Item::NextEdge, name, field, sink)?;
        }
        sink.edge(source, target, value)?;
    }
    declared.finish(options.node_names, usual, sink)
}

/// The object with the fields of its wrappers beside its own.
fn unwrapped(mut object: Object) -> Result<Object, ErrorKind> {
    for wrapper in WRAPPERS {
        if let Some(inner) =
            object.get(wrapper).copied().filter(|inner| inner.get().starts_with('{'))
        {
            object.remove(wrapper);
            for (name, field) in json::parse::<Object>(inner.get(), "an object")? {
                object.entry(name).or_insert(field);
            }
        }
    }
    Ok(object)
}

/// Declares the nodes by the first reference that the links bear out.
fn declare(
    nodes: &[Object],
    mentioned: &HashSet<String>,
    declared: &mut Declared,
    sink: &mut Sink,
) -> Result<NodeNames, ErrorKind> {
    let ids = |reference: Option<&str>| -> Option<Vec<String>> {
        let id = |(at, node): (usize, &Object)| match reference {
            Some(field) => Some(spelled(node.get(field)?).ok()?.into_owned()),
            None => Some(at.to_string()),
        };
        nodes.iter().enumerate().map(id).collect()
    };
    let choices = REFERENCES.into_iter().filter_map(|reference| Some((reference, ids(reference)?)));
    let lacking = |ids: &[String]| {
        let ids: HashSet<_> = ids.iter().collect();
        mentioned.iter().filter(|id| !ids.contains(id)).count()
    };
    let choices = choices.map(|(reference, ids)| (lacking(&ids), reference, ids));
    let (lacking, reference, ids) = choices.min_by_key(|choice| choice.0).unwrap_or_default();
    // Some nodes may be undeclared, but not all, and none where they have no ids.
    let allowed = if reference.is_some() { mentioned.len().saturating_sub(1) } else { 0 };
    if !nodes.is_empty() && lacking > allowed {
        return Err(malformed(
            "the links do not call the nodes by their \"id\", \"name\", \"key\", \"label\" or place",
        ));
    }
    let labels: &[_] =
        if reference.is_some() { &["name", "label"] } else { &["id", "name", "label"] };
    for (node, id) in nodes.iter().zip(ids) {
        let key = declared.node(Some(id.as_bytes()))?;
        if let Some(label) = labels.iter().find_map(|&field| node.get(field)) {
            declared.label(key, spelled(label)?.as_bytes().into());
        }
        for (name, field) in node.iter().filter(|field| Some(&**field.0) != reference) {
            annotate(Item::Node(key), name, field, sink)?;
        }
    }
    Ok(if reference.is_some() { NodeNames::Ids } else { NodeNames::Labels })
}

/// Once a layout has run, D3 puts the node itself in place of its id.
fn take_ends(link: &mut Object) -> Result<[Option<String>; 2], ErrorKind> {
    let mut end = |names: [&str; 2]| {
        let mut end = names.iter().find_map(|&name| link.remove(name));
        if let Some(node) = end.filter(|end| end.get().starts_with('{')) {
            let node: Object = json::parse(node.get(), "a node")?;
            end = ["id", "name", "index"].iter().find_map(|&field| node.get(field).copied());
        }
        end.map(|end| spelled(end).map(String::from)).transpose()
    };
    Ok([end(["source", "from"])?, end(["target", "to"])?])
}

fn annotate(item: Item, name: &str, value: &RawValue, sink: &mut Sink) -> Result<(), ErrorKind> {
    let kind = value.get().starts_with('"').then_some(Kind::Text);
    sink.annotate(item, Key::new(name.as_bytes(), kind), spelled(value)?.as_bytes());
    Ok(())
}
