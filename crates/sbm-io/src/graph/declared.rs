//! What the formats that declare their nodes share: an id for each, and perhaps a label.

use std::collections::HashSet;

use foldhash::fast::RandomState;

use super::{NodeNames, Nodes, Sink};
use crate::Numbering;
use crate::error::{ErrorKind, malformed, quoted};
use crate::names::{Ids, Seen, Texts};

#[derive(Default)]
pub(super) struct Declared {
    ids: Ids,
    seen: Seen,
    declared: HashSet<u32, RandomState>,
    labels: Vec<(u32, Vec<u8>)>,
}

impl Declared {
    /// Returns the node's key.
    pub fn node(&mut self, id: Option<&[u8]>) -> Result<u32, ErrorKind> {
        let key = self.key(id, "a node has no id")?;
        if !self.declared.insert(key) {
            return Err(malformed(format!(
                "two nodes have the id {}",
                quoted(id.unwrap_or_default())
            )));
        }
        Ok(key)
    }

    pub fn label(&mut self, key: u32, label: Vec<u8>) {
        self.labels.push((key, label));
    }

    /// The keys of an edge's ends, which may be declared later.
    pub fn ends(
        &mut self,
        source: Option<&[u8]>,
        target: Option<&[u8]>,
    ) -> Result<(u32, u32), ErrorKind> {
        Ok((self.key(source, "an edge has no source")?, self.key(target, "an edge has no target")?))
    }

    fn key(&mut self, id: Option<&[u8]>, absent: &str) -> Result<u32, ErrorKind> {
        let key = self.ids.key(id.filter(|id| !id.is_empty()).ok_or_else(|| malformed(absent))?)?;
        self.seen.insert(key);
        Ok(key)
    }

    pub fn finish(
        self,
        asked: Option<NodeNames>,
        usual: NodeNames,
        sink: &mut Sink,
    ) -> Result<Nodes, ErrorKind> {
        let nodes = Numbering::new(self.ids, self.seen);
        if nodes.0.len() > self.declared.len() {
            sink.note(format!(
                "nodes that only edges mention: {}",
                nodes.0.len() - self.declared.len()
            ));
        }
        apply_labels(nodes, self.labels, asked, usual, sink)
    }
}

/// Names the nodes by their labels, if that is wanted. A node without one keeps its id.
pub(super) fn apply_labels(
    (ids, mut numbering): Nodes,
    labels: Vec<(u32, Vec<u8>)>,
    asked: Option<NodeNames>,
    usual: NodeNames,
    sink: &mut Sink,
) -> Result<Nodes, ErrorKind> {
    if labels.is_empty() && asked == Some(NodeNames::Labels) {
        sink.note("nodes are named by their ids, as none has a label");
    }
    if labels.is_empty() || asked.unwrap_or(usual) == NodeNames::Ids {
        return Ok((ids, numbering));
    }
    let mut by_node = vec![None; ids.len()];
    for (key, label) in labels.iter().filter(|(_, label)| !label.is_empty()) {
        by_node[numbering.node(*key) as usize] = Some(label);
    }
    let name = |(node, label): (usize, &Option<&Vec<u8>>)| {
        label.cloned().unwrap_or_else(|| ids.bytes(node).into())
    };
    match numbering.rename(&by_node.iter().enumerate().map(name).collect::<Texts>()) {
        Ok(names) => {
            sink.note("nodes are named by their labels");
            Ok((names, numbering))
        }
        Err(label) if asked.is_some() => {
            Err(malformed(format!("two nodes have the label {}", quoted(&label))))
        }
        Err(label) => {
            sink.note(format!(
                "nodes are named by their ids, as the label {} repeats",
                quoted(&label)
            ));
            Ok((ids, numbering))
        }
    }
}

/// GML and Pajek borrow entities from HTML, but many files also hold a bare `&`.
pub(super) fn unescaped(text: &[u8]) -> Vec<u8> {
    let unescaped =
        std::str::from_utf8(text).ok().and_then(|text| quick_xml::escape::unescape(text).ok());
    unescaped.map_or_else(|| text.to_vec(), |text| text.into_owned().into_bytes())
}
