use rayon::prelude::*;

use super::build::gathered;
use super::{Graph, Weights};
use crate::memory::{filled, split_by, zeroed};
use crate::{EdgeSource, Error, UNASSIGNED};

const NODES_PER_TASK: usize = 4096;

impl Graph {
    /// The graph among `nodes`, in which `nodes[i]` becomes node `i`. Given every node, this
    /// reorders the graph. Fails if a node is repeated or out of range.
    pub fn subgraph(&self, nodes: &[u32]) -> Result<Self, Error> {
        let mut numbers = filled(UNASSIGNED, self.node_count());
        let mut distinct = 0;
        for (number, &node) in (0..).zip(nodes) {
            let outside = Error::NodeOutOfRange { node, nodes: self.node_count() };
            let slot = numbers.get_mut(node as usize).ok_or(outside)?;
            distinct += usize::from(std::mem::replace(slot, number) == UNASSIGNED);
        }
        Error::check_length("distinct nodes", nodes.len(), distinct)?;
        let renumbered =
            |node: u32| self.neighbors(node as usize).iter().map(|&v| numbers[v as usize]);

        let mut offsets = filled(0, nodes.len() + 1);
        let arcs: usize = nodes.iter().map(|&node| self.degree(node as usize)).sum();
        offsets[1..].par_iter_mut().zip(nodes).with_min_len(NODES_PER_TASK).for_each(
            |(degree, &node)| {
                *degree = if arcs == self.targets.len() {
                    self.degree(node as usize) as u32
                } else {
                    renumbered(node).filter(|&v| v != UNASSIGNED).count() as u32
                };
            },
        );
        for node in 0..nodes.len() {
            offsets[node + 1] += offsets[node];
        }

        if self.weights.is_none() && self.headings.is_none() && self.layers.is_none() {
            let targets = self.sorted_rows(nodes, &numbers, &offsets, |target, _| target);
            return Ok(Self::plain(offsets, targets));
        }
        // Each arc takes its old position along.
        let arcs = self.sorted_rows(nodes, &numbers, &offsets, |target, arc| {
            u64::from(target) << 32 | arc as u64
        });
        let old = |arc: &u64| *arc as u32 as usize;
        Ok(Self {
            targets: gathered(&arcs, |arc| (arc >> 32) as u32),
            weights: self
                .weights
                .as_ref()
                .map(|weights| Weights::new(gathered(&arcs, |arc| weights.given[old(arc)]))),
            headings: self.headings().map(|headings| gathered(&arcs, |arc| headings[old(arc)])),
            layers: self.layers().map(|layers| gathered(&arcs, |arc| layers[old(arc)])),
            offsets,
        })
    }

    /// The `entry` of each arc among `nodes`, from its target's new number and its old position.
    fn sorted_rows<T: Copy + Default + Ord + Send>(
        &self,
        nodes: &[u32],
        numbers: &[u32],
        offsets: &[u32],
        entry: impl Fn(u32, usize) -> T + Sync,
    ) -> Vec<T> {
        let mut entries = zeroed(offsets[nodes.len()] as usize);
        let lengths = (0..nodes.len()).step_by(NODES_PER_TASK).map(|first| {
            (offsets[(first + NODES_PER_TASK).min(nodes.len())] - offsets[first]) as usize
        });
        let pieces = split_by(&mut entries, lengths).into_par_iter();
        pieces.zip(nodes.par_chunks(NODES_PER_TASK)).for_each(|(piece, nodes)| {
            // Sorting in a second pass lets the random reads of the first overlap.
            let mut ends = Vec::with_capacity(nodes.len());
            let mut end = 0;
            for &node in nodes {
                for (arc, &old) in self.arcs(node as usize).zip(self.neighbors(node as usize)) {
                    if numbers[old as usize] != UNASSIGNED {
                        piece[end] = entry(numbers[old as usize], arc);
                        end += 1;
                    }
                }
                ends.push(end);
            }
            ends.into_iter().fold(0, |start, end| {
                piece[start..end].sort_unstable();
                end
            });
        });
        entries
    }
}

impl dyn EdgeSource + '_ {
    /// The graph among the nodes that are `kept`, in memory and in the same order.
    pub fn load(&self, kept: impl Fn(usize) -> bool + Sync) -> Result<Graph, Error> {
        let mut fresh = 0..;
        let numbers: Vec<_> =
            (0..self.node_count()).map(|node| kept(node).then(|| fresh.next()).flatten()).collect();
        let (mut graph, mut weights) = (Graph::plain(vec![0], Vec::new()), None::<Vec<f64>>);
        self.scan(&mut |rows| {
            for node in rows.nodes().filter(|&node| kept(node)) {
                for arc in rows.arcs(node) {
                    let Some(target) = numbers[rows.targets[arc] as usize] else { continue };
                    graph.targets.push(target);
                    push(&mut weights, rows.weights.map(|weights| weights[arc].into()));
                    push(&mut graph.headings, rows.headings.map(|headings| headings[arc]));
                    push(&mut graph.layers, rows.layers.map(|layers| layers[arc]));
                }
                graph.offsets.push(graph.targets.len() as u32);
            }
        })?;
        Ok(Graph { weights: weights.map(Weights::new), ..graph })
    }
}

fn push<T>(column: &mut Option<Vec<T>>, value: Option<T>) {
    value.into_iter().for_each(|value| column.get_or_insert_default().push(value));
}

#[cfg(test)]
mod tests {
    use crate::Graph;

    #[test]
    fn a_subgraph_is_renumbered_and_keeps_its_weights() {
        let edges = [(0, 1), (1, 2), (2, 3), (1, 3)];
        let graph = Graph::from_weighted_edges(4, &edges, &[1.0, 2.0, 3.0, 4.0]).unwrap();
        let part = graph.subgraph(&[3, 2, 1]).unwrap();
        assert_eq!(part.edges().collect::<Vec<_>>(), [(0, 1, 3.0), (0, 2, 4.0), (1, 2, 2.0)]);
        assert!(graph.subgraph(&[1, 1]).is_err() && graph.subgraph(&[4]).is_err());
    }
}
