//! A source of edges with some of its components left out.

use std::ops::Range;

use sbm_core::{EdgeSource, Error, Rows};

/// The nodes that are left out keep their numbers, and look isolated.
#[derive(Debug)]
pub(crate) struct Masked<'a> {
    whole: &'a dyn EdgeSource,
    /// The nodes with edges that are left out, in rising order.
    hidden: Vec<usize>,
    edges: usize,
}

impl<'a> Masked<'a> {
    /// `shown` must be alike throughout each component.
    pub fn new(whole: &'a dyn EdgeSource, shown: &[bool]) -> Self {
        let hidden: Vec<_> =
            (0..shown.len()).filter(|&node| !shown[node] && whole.degree(node) > 0).collect();
        let hidden_arcs: usize = hidden.iter().map(|&node| whole.degree(node)).sum();
        Self { whole, hidden, edges: whole.edge_count() - hidden_arcs / 2 }
    }
}

impl EdgeSource for Masked<'_> {
    fn node_count(&self) -> usize {
        self.whole.node_count()
    }

    fn edge_count(&self) -> usize {
        self.edges
    }

    fn degree(&self, node: usize) -> usize {
        if self.hidden.binary_search(&node).is_ok() { 0 } else { self.whole.degree(node) }
    }

    fn scan(&self, visit: &mut (dyn FnMut(Rows<'_>) + Send)) -> Result<(), Error> {
        self.whole.scan(&mut |rows| {
            let below = |end| self.hidden.partition_point(|&node| node < end);
            let hidden = &self.hidden[below(rows.nodes().start)..below(rows.nodes().end)];
            if hidden.is_empty() {
                return visit(rows);
            }
            let (mut offsets, mut runs, mut from) = (Vec::new(), Vec::new(), 0);
            // Each run of shown rows is copied, with one offset more for the empty row after it.
            for to in hidden.iter().map(|node| node - rows.first).chain([rows.nodes().len()]) {
                let gap = rows.offsets[from] - offsets.last().unwrap_or(&0);
                offsets.extend(rows.offsets[from..=to].iter().map(|offset| offset - gap));
                runs.push(rows.offsets[from] as usize..rows.offsets[to] as usize);
                from = to + 1;
            }
            visit(Rows {
                first: rows.first,
                offsets: &offsets,
                targets: &joined(rows.targets, &runs),
                weights: rows.weights.map(|all| joined(all, &runs)).as_deref(),
                headings: rows.headings.map(|all| joined(all, &runs)).as_deref(),
                layers: rows.layers.map(|all| joined(all, &runs)).as_deref(),
                marks: rows.marks.map(|all| joined(all, &runs)).as_deref(),
            });
        })
    }
}

fn joined<T: Copy>(column: &[T], runs: &[Range<usize>]) -> Vec<T> {
    runs.iter().map(|run| &column[run.clone()]).collect::<Vec<_>>().concat()
}

#[cfg(test)]
mod tests {
    use sbm_core::Graph;

    use super::*;

    #[test]
    fn hidden_components_lose_their_arcs() {
        let whole = Graph::from_edges(7, &[(0, 6), (1, 4), (4, 5), (2, 3)]).unwrap();
        let shown = Graph::from_edges(7, &[(1, 4), (4, 5)]).unwrap();
        let masked = Masked::new(&whole, &[false, true, false, false, true, true, false]);
        let mut seen = Vec::new();
        masked
            .scan(&mut |rows| seen.extend([rows.offsets.to_vec(), rows.targets.to_vec()]))
            .unwrap();
        assert_eq!(seen, [shown.offsets(), shown.targets()]);
        assert_eq!((masked.edge_count(), masked.degree(0), masked.degree(4)), (2, 0, 2));
    }
}
