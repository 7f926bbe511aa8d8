//! The hint, as a graph of the items.

use anyhow::{Result, ensure};
use sbm_core::Graph;
use sbm_detect::points::{Clusterer, Metric};
use sbm_io::{GraphReader, Items, Names, PointReader};

use super::Args;

/// Each of an item's nearest may cost a question.
const NEIGHBORS: usize = 5;

pub fn read(args: &Args, items: &Items) -> Result<Option<Graph>> {
    let by_name = |names: &Names| names.positions_in(&items.names);
    let (path, graph, places) = if let Some(path) = &args.hint {
        let read = GraphReader::default().two_mode(Some(false)).read(path)?;
        (path, read.graph, by_name(&read.names))
    } else if let Some(path) = &args.vectors {
        let (read, count) = (PointReader::default().read(path)?, items.names.len());
        let rows = read.names.len();
        ensure!(
            read.id.is_some() || rows == count,
            "{} has no ids, and {rows} rows for {count} items",
            path.display()
        );
        let places = if read.id.is_some() {
            by_name(&read.names)
        } else {
            items.order.iter().copied().map(Some).collect()
        };
        let clusterer = Clusterer::default().neighbors(NEIGHBORS).metric(if args.cosine {
            Metric::Cosine
        } else {
            Metric::Euclidean
        });
        (path, clusterer.cluster_any(&read.points)?.graph()?, places)
    } else {
        return Ok(None);
    };
    let edges = graph
        .edges()
        .filter(|edge| edge.2 > 0.0)
        .filter_map(|(a, b, _)| places[a as usize].zip(places[b as usize]));
    let hint = Graph::from_edges(items.names.len(), &edges.collect::<Vec<_>>())?;
    ensure!(
        hint.edge_count() > 0,
        "{} links no two of the items; its ids must be theirs",
        path.display()
    );
    tracing::info!("the hint has {} pairs", hint.edge_count());
    let strangers = places.iter().filter(|place| place.is_none()).count();
    if strangers > 0 {
        tracing::warn!("ids of the hint that are no items: {strangers}");
    }
    Ok(Some(hint))
}
