//! Edges on their way from a reader to a graph.

use sbm_core::MOST_LAYERS;

/// Consecutive edges of a file.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub edges: &'a [(u32, u32)],
    /// One for each of the first few edges. The others weigh 1.
    pub weights: &'a [f64],
    /// One for each of the first few edges. The others have 0.
    pub tags: &'a [Tag],
}

/// The number of an edge's layer, and [`UNDIRECTED`].
pub(crate) type Tag = u8;

/// The edge has no direction, though others in its file may.
pub(crate) const UNDIRECTED: Tag = MOST_LAYERS as Tag;

/// The tag with another number for its layer.
#[inline]
pub(crate) fn renumbered(tag: Tag, numbers: &[u8]) -> Tag {
    tag & UNDIRECTED | numbers.get(usize::from(tag % UNDIRECTED)).copied().unwrap_or(0)
}

/// Appends `values` from the place `start` on. The places before it that have none get `usual`.
#[inline]
pub(super) fn extend_from<T: Copy>(column: &mut Vec<T>, start: usize, usual: T, values: &[T]) {
    if !values.is_empty() {
        column.resize(start, usual);
        column.extend_from_slice(values);
    }
}
