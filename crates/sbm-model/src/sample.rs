//! Edges drawn by their ends, so that the draw is the same however the graph is held.

use sbm_core::random::mix;
use sbm_core::{EdgeSource, Error, Rows};

const SAMPLE: u64 = 1 << 16;

/// The `value` of some edges.
pub(crate) fn sample<T: Send>(
    source: &dyn EdgeSource,
    value: impl Fn(&Rows, usize, usize) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let (stride, mut sample) =
        ((source.edge_count() as u64 / SAMPLE + 1).next_power_of_two(), Vec::new());
    let part = |rows: &Rows| {
        let arcs = rows.nodes().flat_map(|node| rows.arcs(node).map(move |arc| (node, arc)));
        let lower = arcs.filter(|&(node, arc)| (rows.targets[arc] as usize) < node);
        let drawn = lower.filter(|&(node, arc)| draw(node, rows.targets[arc]) & (stride - 1) == 0);
        drawn.map(|(node, arc)| value(rows, node, arc)).collect::<Vec<_>>()
    };
    source.fold(part, |part| sample.extend(part))?;
    Ok(sample)
}

/// Random bits that are the same from both ends of an edge.
#[inline]
pub(crate) fn draw(node: usize, other: u32) -> u64 {
    mix(0, (node as u64).min(other.into()) << 32 | (node as u64).max(other.into()))
}
