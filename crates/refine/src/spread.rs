use sbm_core::{EdgeSource, Partition, Rows, Tally, UNASSIGNED};

use crate::Error;
use crate::error::checked_start;

/// Gives each unassigned node the label with the most weight among its neighbours, moving outwards
/// from the assigned ones. Components without an assigned node stay as they are.
///
/// Takes O(n + m) time in memory, and on a streamed graph a pass each time that the way outwards
/// leads back to an earlier block.
///
/// # Errors
///
/// If `start` does not fit the graph, or the edges cannot be read.
pub fn spread(graph: &dyn EdgeSource, start: &Partition) -> Result<Partition, Error> {
    let start = checked_start(graph, start, None)?;
    let mut links = Tally::new(start.community_count());
    let (mut labels, mut reached) = (start.into_labels(), 1);
    while reached > 0 {
        reached = 0;
        graph.scan(&mut |rows| reached += spread_within(&rows, &mut labels, &mut links))?;
    }
    Ok(Partition::new(labels))
}

/// Returns the number of nodes that it reached.
fn spread_within(rows: &Rows, labels: &mut [u32], links: &mut Tally<f32>) -> usize {
    let mut waiting: Vec<usize> = rows.nodes().filter(|&node| labels[node] == UNASSIGNED).collect();
    let mut reached = 0;
    while !waiting.is_empty() {
        let winner = |&node: &usize| {
            let link = |arc: usize| (labels[rows.targets[arc] as usize], rows.pull(arc));
            links.add_all(rows.arcs(node).len(), rows.arcs(node).map(link));
            let best = links.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            links.clear();
            Some((node, best?.0))
        };
        let decided: Vec<(usize, u32)> = waiting.iter().filter_map(winner).collect();
        decided.iter().for_each(|&(node, label)| labels[node] = label);
        reached += decided.len();
        let next = decided.iter().flat_map(|&(node, _)| rows.neighbors(node)).map(|&v| v as usize);
        waiting = next
            .filter(|node| labels[*node] == UNASSIGNED && rows.nodes().contains(node))
            .collect();
        waiting.sort_unstable();
        waiting.dedup();
    }
    reached
}
