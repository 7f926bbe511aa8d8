//! The same edges under other weights or marks.

use std::fmt;

use rayon::prelude::*;

use crate::memory::{split_by, zeroed};
use crate::{EdgeSource, Error, Graph, Rows};

type Rule<'a, T> = Box<dyn Fn(&Rows, usize, usize) -> T + Sync + 'a>;

/// A source whose arcs carry one value each, in place of their own weights, layers and marks.
/// They keep their headings.
///
/// The values of a graph in memory are worked out once. Those of a streamed one are worked out in
/// each pass, so that nothing is kept per edge.
pub struct Annotated<'a, T> {
    source: &'a dyn EdgeSource,
    rule: Rule<'a, T>,
    attach: for<'r> fn(Rows<'r>, &'r [T]) -> Rows<'r>,
    kept: Option<Vec<T>>,
}

impl<'a> Annotated<'a, f32> {
    /// The arcs weigh `rule(rows, node, arc)`, which must be the same from both ends.
    pub fn weights(
        source: &'a dyn EdgeSource,
        rule: impl Fn(&Rows, usize, usize) -> f32 + Sync + 'a,
    ) -> Result<Self, Error> {
        Self::new(source, Box::new(rule), |rows, values| Rows {
            weights: Some(values),
            marks: None,
            layers: None,
            ..rows
        })
    }
}

impl<'a> Annotated<'a, u8> {
    /// The arcs are all alike.
    pub fn unmarked(source: &'a dyn EdgeSource) -> Self {
        let attach: for<'r> fn(Rows<'r>, &'r [u8]) -> Rows<'r> =
            |rows, _| Rows { weights: None, marks: None, layers: None, ..rows };
        Self { source, rule: Box::new(|_, _, _| 0), attach, kept: Some(Vec::new()) }
    }

    /// The arcs have the marks `rule(rows, node, arc)`, which must be the same from both ends.
    pub fn marks(
        source: &'a dyn EdgeSource,
        rule: impl Fn(&Rows, usize, usize) -> u8 + Sync + 'a,
    ) -> Result<Self, Error> {
        Self::new(source, Box::new(rule), |rows, values| Rows {
            weights: None,
            marks: Some(values),
            layers: None,
            ..rows
        })
    }
}

impl<'a, T: Copy + Default + Send + Sync> Annotated<'a, T> {
    fn new(
        source: &'a dyn EdgeSource,
        rule: Rule<'a, T>,
        attach: for<'r> fn(Rows<'r>, &'r [T]) -> Rows<'r>,
    ) -> Result<Self, Error> {
        let mut kept = None;
        if source.in_memory().is_some() {
            source.scan(&mut |rows| kept = Some(values(&rows, &rule)))?;
        }
        Ok(Self { source, rule, attach, kept })
    }
}

fn values<T: Copy + Default + Send>(rows: &Rows, rule: &Rule<T>) -> Vec<T> {
    let (mut values, pieces) = (zeroed(rows.targets.len()), rows.pieces(1 << 14));
    let arcs =
        pieces.iter().map(|rows| (rows.offsets[rows.nodes().len()] - rows.offsets[0]) as usize);
    let slots = split_by(&mut values[rows.offsets[0] as usize..], arcs);
    slots.into_par_iter().zip(&pieces).for_each(|(slots, rows)| {
        for node in rows.nodes() {
            for arc in rows.arcs(node) {
                slots[arc - rows.offsets[0] as usize] = rule(rows, node, arc);
            }
        }
    });
    values
}

impl<T> fmt::Debug for Annotated<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Annotated").field(&self.source).finish()
    }
}

impl<T: Copy + Default + Send + Sync> EdgeSource for Annotated<'_, T> {
    fn node_count(&self) -> usize {
        self.source.node_count()
    }

    fn edge_count(&self) -> usize {
        self.source.edge_count()
    }

    fn degree(&self, node: usize) -> usize {
        self.source.degree(node)
    }

    fn in_memory(&self) -> Option<&Graph> {
        self.source.in_memory()
    }

    fn scan(&self, visit: &mut (dyn FnMut(Rows<'_>) + Send)) -> Result<(), Error> {
        self.source.scan(&mut |rows| match &self.kept {
            Some(kept) => visit((self.attach)(rows, kept)),
            None => visit((self.attach)(rows, &values(&rows, &self.rule))),
        })
    }
}
