//! The two sides of a two-mode graph, which may both have a node of the same name.

use std::borrow::Cow;
use std::sync::Arc;

use sbm_core::{Partition, UNASSIGNED};

use super::{Ids, Names, Numbering, Seen, Store};
use crate::ErrorKind;
use crate::error::quoted;
use crate::text::listed;

/// The side of each node of a two-mode graph.
#[derive(Debug, Clone, PartialEq)]
pub struct Sides {
    /// What the two sides are called.
    pub names: Names,
    /// Each node's side, as its place in `names`. A node that the file puts on neither has none.
    pub partition: Partition,
    /// Whether some name is on both sides.
    shared: bool,
}

/// Whether a name is on the first side, and whether it is on the second.
pub(crate) type Presence = [bool; 2];

impl Names {
    /// The sides of the nodes, if these are the names of a two-mode graph.
    pub fn sides(&self) -> Option<&Sides> {
        self.1.as_deref()
    }

    /// A name that no other node has. Where the sides share names, all get their side's before
    /// them, as in `row_7`.
    pub fn id(&self, node: usize) -> Cow<'_, [u8]> {
        match self.side(node).filter(|_| self.are_shared()) {
            Some(side) => [&side, &b"_"[..], &self.bytes(node)].concat().into(),
            None => self.bytes(node),
        }
    }

    /// The [ids](Names::id) in the order of the nodes, to be written but not searched.
    pub(crate) fn ids(&self) -> Cow<'_, Self> {
        if !self.are_shared() {
            return Cow::Borrowed(self);
        }
        let texts = (0..self.len()).map(|node| self.id(node)).collect();
        Cow::Owned(Self(Store::Texts { texts, integers: false }, None))
    }

    fn are_shared(&self) -> bool {
        self.sides().is_some_and(|sides| sides.shared)
    }

    pub(super) fn side(&self, node: usize) -> Option<Cow<'_, [u8]>> {
        let sides = self.sides()?;
        Some(sides.names.bytes(sides.partition.get(node)? as usize))
    }

    /// The nodes that may be meant by a name or [id](Names::id), and perhaps a side. A side that
    /// these names do not know says nothing.
    pub(super) fn meant(&self, name: &[u8], side: Option<&[u8]>) -> [Option<usize>; 2] {
        let Some(sides) = self.sides() else { return [self.position(name), None] };
        let called = |at: usize| sides.names.bytes(at);
        let on = |name: &[u8], side: Option<usize>| {
            let first = self.position(name);
            let second = first
                .map(|node| node + 1)
                .filter(|&next| sides.shared && next < self.len() && *self.bytes(next) == *name);
            let fits = |&node: &usize| side.is_none_or(|at| sides.partition[node] == at as u32);
            [first.filter(fits), second.filter(fits)]
        };
        let side = side.and_then(|side| (0..2).find(|&at| called(at).eq_ignore_ascii_case(side)));
        let as_id = |at| Some(on(name.strip_prefix(&*called(at))?.strip_prefix(b"_")?, Some(at)));
        match on(name, side) {
            [None, None] if sides.shared => (0..2).find_map(as_id).unwrap_or_default(),
            found => found,
        }
    }

    /// Fails if one of these names could be either of two nodes of `other`.
    pub(crate) fn check_sides(&self, other: &Names) -> Result<(), ErrorKind> {
        let Some(sides) = other.sides().filter(|sides| sides.shared) else { return Ok(()) };
        let is_open = |&node: &usize| {
            matches!(other.meant(&self.bytes(node), self.side(node).as_deref()), [Some(_), Some(_)])
        };
        (0..self.len()).find(is_open).map_or(Ok(()), |node| {
            let sides = listed(&[0, 1].map(|side| quoted(&sides.names.bytes(side))));
            Err(ErrorKind::AmbiguousNode { name: quoted(&self.bytes(node)), sides })
        })
    }

    /// Puts each name on its sides, which are `called` differently. A name on both becomes two
    /// nodes. Returns the nodes of each name on the first side and on the second.
    pub(crate) fn sided(&self, on: &[Presence], called: [&[u8]; 2]) -> (Self, Vec<[u32; 2]>) {
        let mut in_order = called;
        in_order.sort_unstable();
        let names = Self(Store::Texts { texts: in_order.iter().collect(), integers: false }, None);
        let numbers = if in_order == called { [0, 1] } else { [1, 0] };
        let (mut olds, mut labels, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
        for (old, on) in on.iter().enumerate() {
            let first = labels.len() as u32;
            labels.extend((0..2).filter(|&side| on[side]).map(|side| numbers[side]));
            labels.extend((*on == [false; 2]).then_some(UNASSIGNED));
            olds.resize(labels.len(), old);
            nodes.push([first, labels.len() as u32 - 1]);
        }
        let (shared, olds) = (olds.len() > self.len(), olds.into_iter());
        let store = match &self.0 {
            store if !shared => store.clone(),
            Store::Range { first, .. } => {
                Store::Numbers(olds.map(|old| first + old as u32).collect())
            }
            Store::Numbers(numbers) => Store::Numbers(olds.map(|old| numbers[old]).collect()),
            &Store::Texts { ref texts, integers } => {
                Store::Texts { texts: olds.map(|old| texts.get(old)).collect(), integers }
            }
        };
        let sides = Sides { names, partition: Partition::new(labels), shared };
        (Self(store, Some(Arc::new(sides))), nodes)
    }

    /// The nodes that these names on these sides make, and the node of each.
    pub(crate) fn of_sides<'a>(
        listed: impl Iterator<Item = (&'a [u8], usize)>,
        called: [&[u8]; 2],
    ) -> Result<(Self, Vec<u32>), ErrorKind> {
        let (mut ids, mut seen) = (Ids::default(), Seen::default());
        let keys = listed.map(|(name, side)| Ok((ids.key(name)?, side)));
        let keys = keys.collect::<Result<Vec<_>, ErrorKind>>()?;
        keys.iter().for_each(|&(key, _)| seen.insert(key));
        let (names, numbering) = Numbering::new(ids, seen);
        Ok(names.with_keys_on_sides(&numbering, &keys, called))
    }

    /// As [`Names::of_sides`], for names that have been given keys.
    pub(crate) fn with_keys_on_sides(
        &self,
        numbering: &Numbering,
        keys: &[(u32, usize)],
        called: [&[u8]; 2],
    ) -> (Self, Vec<u32>) {
        let mut on = vec![[false; 2]; self.len()];
        keys.iter().for_each(|&(key, side)| on[numbering.node(key) as usize][side] = true);
        let (names, nodes) = self.sided(&on, called);
        (names, keys.iter().map(|&(key, side)| nodes[numbering.node(key) as usize][side]).collect())
    }
}
