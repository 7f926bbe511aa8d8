//! Sees whether a graph has two modes: by what its file says, or by the ends of its edges.

use sbm_core::EdgeSource;

use super::Nodes;
use crate::error::quoted;
use crate::names::{KeySet, Presence};
use crate::{Names, Numbering, Reading, SharedIds};

/// What a file shows of its sides while it is read.
pub(super) struct Modes {
    /// The sources and the targets, while they may be the two sides.
    ends: Option<[KeySet; 2]>,
    /// A source and a target of the same id are two nodes.
    pub separate: bool,
    /// What the names of the ends make of an id at both, unless that is beyond doubt.
    pub by_names: Option<SharedIds>,
    /// The nodes that the file itself puts on either side.
    stated: [KeySet; 2],
    /// What the sources and the targets are called.
    pub called: [Vec<u8>; 2],
}

/// Sides that the graph has yet to bear out.
#[derive(Debug, Clone)]
pub(crate) struct Claim {
    on: Vec<Presence>,
    called: [Vec<u8>; 2],
    stated: bool,
    /// No node is both a source and a target.
    one_way: bool,
}

impl Default for Modes {
    fn default() -> Self {
        let (stated, called) = (Default::default(), ["source", "target"].map(Vec::from));
        Self { ends: Some(Default::default()), separate: false, by_names: None, stated, called }
    }
}

impl Modes {
    #[inline]
    pub fn watch(&mut self, edges: &[(u32, u32)]) {
        let Some([sources, targets]) = &mut self.ends else { return };
        let mut is_apart = |&(source, target): &(u32, u32)| {
            sources.insert(source);
            targets.insert(target);
            self.separate || !(sources.contains(target) || targets.contains(source))
        };
        if !edges.iter().all(&mut is_apart) {
            self.ends = None;
        }
    }

    /// For formats in which the nodes' places, and not their kinds, make them sources or targets.
    pub fn ignore_ends(&mut self) {
        self.ends = None;
    }

    pub fn state(&mut self, node: u32, is_second: bool) {
        self.stated[usize::from(is_second)].insert(node);
    }

    /// Splits the nodes that are to be separate, or else says what sides there may be.
    pub fn finish(self, (names, numbering): &mut Nodes, reading: &mut Reading) -> Option<Claim> {
        let presence = |sides: &[KeySet; 2], numbering: &Numbering| {
            let mut on = vec![[false; 2]; names.len()];
            for (side, keys) in sides.iter().enumerate() {
                keys.iter().for_each(|key| on[numbering.node(key) as usize][side] = true);
            }
            on
        };
        let one_way = self.ends.is_some();
        let shares =
            |[sources, targets]: &[KeySet; 2]| sources.iter().any(|key| targets.contains(key));
        reading.shared_ids = self.by_names.filter(|_| self.ends.as_ref().is_none_or(shares));
        if let Some(shared) = reading.shared_ids {
            let [source, target] = self.called.each_ref().map(|name| quoted(name));
            let nodes = if shared == SharedIds::Merged { "one node" } else { "two nodes" };
            reading.notes.push(format!("an id in both {source} and {target} is taken as {nodes}"));
        }
        if self.stated.iter().all(|side| side.iter().next().is_some()) {
            let (on, called) =
                (presence(&self.stated, numbering), ["first", "second"].map(Vec::from));
            return Some(Claim { on, called, stated: true, one_way });
        }
        let on = presence(&self.ends?, numbering);
        let claim = Claim { on, called: self.called, stated: false, one_way };
        // Where names alone would part the ends and no id is shared, there is nothing to split.
        if !self.separate || self.by_names != reading.shared_ids {
            return Some(claim);
        }
        numbering.split(claim.accept(names, reading));
        None
    }
}

impl Claim {
    /// Gives the names their sides if `graph` bears the claim out. Sources and targets that are
    /// disjoint mean nothing in a forest, such as a star or a list of pairs.
    pub fn settle(
        &self,
        graph: &dyn EdgeSource,
        names: &mut Names,
        reading: &mut Reading,
    ) -> Result<(), sbm_core::Error> {
        let (nodes, edges) = (graph.node_count(), graph.edge_count());
        let holds = if self.stated {
            self.is_crossed_by_all(graph)?
        } else {
            edges >= nodes || edges + graph.components()?.community_count() > nodes
        };
        if holds {
            self.accept(names, reading);
        } else if self.stated {
            reading.notes.push("the file's two sides are ignored, as they are not apart".into());
        }
        Ok(())
    }

    fn is_crossed_by_all(&self, graph: &dyn EdgeSource) -> Result<bool, sbm_core::Error> {
        let mut all = !self.on.contains(&[true; 2]);
        let crosses = |node: usize, other: &u32| self.on[node] != self.on[*other as usize];
        graph.fold(
            |rows| rows.nodes().all(|node| rows.neighbors(node).iter().all(|to| crosses(node, to))),
            |part| all &= part,
        )?;
        Ok(all)
    }

    fn accept(&self, names: &mut Names, reading: &mut Reading) -> Vec<[u32; 2]> {
        reading.two_mode = Some([0, 1].map(|side| self.on.iter().filter(|on| on[side]).count()));
        // Edges that all point from one side to the other say no more than the sides do.
        reading.directed &= !self.one_way;
        let (sided, nodes) = names.sided(&self.on, self.called.each_ref().map(Vec::as_slice));
        *names = sided;
        nodes
    }
}
