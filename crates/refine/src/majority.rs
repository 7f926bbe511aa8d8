//! The majority rule of Brito, Dumitriu, Ganguly, Hoffman and Tran.

use rayon::prelude::*;
use sbm_core::{EdgeSource, KnownLabels, Partition, Rows, Tallies};

use crate::Error;
use crate::error::checked_start;

/// Why the majority rule stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// No node is outvoted.
    FixedPoint,
    /// Some nodes flip back and forth for ever.
    TwoCycle,
    /// The rounds ran out.
    RoundLimit,
}

/// The outcome of [`majority_rule`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Majority {
    /// The labels after the last round.
    pub partition: Partition,
    /// The rounds that changed something.
    pub rounds: usize,
    /// Why it stopped.
    pub stop: Stop,
}

/// In each round every node at once takes the label with the most weight among its neighbours.
/// A node keeps its label if that ties for the lead, and always if it is known.
///
/// A round takes O(n + m) time. Fails if `start` or `known` does not fit the graph.
pub fn majority_rule(
    graph: &dyn EdgeSource,
    start: &Partition,
    known: Option<&KnownLabels>,
    most_rounds: usize,
) -> Result<Majority, Error> {
    let start = checked_start(graph, start, known)?;
    let tallies = Tallies::new(start.community_count());
    let vote_among = |labels: &[u32], rows: &Rows, winners: &mut [u32]| {
        tallies.with(|links| {
            for (node, winner) in rows.nodes().zip(winners) {
                let link = |arc: usize| (labels[rows.targets[arc] as usize], rows.weight(arc));
                links.add_all(rows.arcs(node).len(), rows.arcs(node).map(link));
                let own = (labels[node], links.get(labels[node]));
                let best =
                    links.iter().fold(own, |best, next| if next.1 > best.1 { next } else { best });
                links.clear();
                *winner = known.and_then(|known| known.get(node)).unwrap_or(best.0);
            }
        });
    };
    let vote = |labels: &[u32]| -> Result<Vec<u32>, Error> {
        let mut winners = vec![0; labels.len()];
        graph.scan(&mut |rows| {
            let tasks = rows.pieces(1 << 14);
            let winners = Rows::share(&tasks, &mut winners, 1);
            tasks
                .par_iter()
                .zip(winners)
                .for_each(|(rows, winners)| vote_among(labels, rows, winners));
        })?;
        Ok(winners)
    };

    let (mut labels, mut earlier) = (start.into_labels(), Vec::new());
    let (mut rounds, mut stop) = (0, Stop::RoundLimit);
    while stop == Stop::RoundLimit && rounds < most_rounds {
        let next = vote(&labels)?;
        if next == labels {
            stop = Stop::FixedPoint;
        } else {
            stop = if next == earlier { Stop::TwoCycle } else { stop };
            earlier = std::mem::replace(&mut labels, next);
            rounds += 1;
        }
    }
    Ok(Majority { partition: Partition::new(labels), rounds, stop })
}
