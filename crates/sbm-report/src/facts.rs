//! What a graph holds, and how it was read.

use sbm_core::EdgeSource;
use sbm_io::Reading;
use serde_json::{Value, json};

use crate::Error;

/// The counts of `graph` and of its `reading`, as `sbm info --json` prints them.
///
/// # Errors
///
/// If the edges cannot be read.
pub fn facts(graph: &dyn EdgeSource, reading: &Reading) -> Result<Value, Error> {
    let nodes = graph.node_count();
    let components = graph.components()?.sizes();
    let end = |end: usize| reading.columns.as_ref().map(|columns| &columns[end]);
    Ok(json!({
        "nodes": nodes,
        "edges": graph.edge_count(),
        "format": reading.format.to_string(),
        "separator": reading.separator,
        "header": reading.header,
        "source": end(0),
        "target": end(1),
        "weights": reading.weights,
        "signs": reading.signs,
        "signed": reading.negative > 0,
        "negative_edges": (reading.negative > 0).then_some(reading.negative),
        "directed": reading.directed,
        "direction": reading.direction_in_words(),
        "layers": reading.layers,
        "two_mode": reading.two_mode.map(|[first, second]| format!("{first} and {second} nodes")),
        "entries": reading.entries,
        "loops": reading.loops,
        "zero_weights": reading.zero_weights,
        "repeats": reading.repeats,
        "isolated": reading.isolated,
        "components": components.len(),
        "largest_component": components.first(),
        "mean_degree": (2e3 * graph.edge_count() as f64 / nodes as f64).round() / 1e3,
        "largest_degree": (0..nodes).map(|node| graph.degree(node)).max(),
        "notes": reading.notes,
    }))
}
