use sbm_core::{EdgeSource, Error, Graph, Rows};

/// A graph that shows its edges as a file on disk does: in blocks, and with no random access.
#[derive(Debug)]
pub struct Streamed<'g>(pub &'g Graph);

impl EdgeSource for Streamed<'_> {
    fn node_count(&self) -> usize {
        self.0.node_count()
    }

    fn edge_count(&self) -> usize {
        self.0.edge_count()
    }

    fn degree(&self, node: usize) -> usize {
        self.0.degree(node)
    }

    fn scan(&self, visit: &mut (dyn FnMut(Rows<'_>) + Send)) -> Result<(), Error> {
        self.0.scan(&mut |all| {
            for rows in all.pieces(all.targets.len() / 3 + 1) {
                let (start, end) = (rows.offsets[0], rows.offsets[rows.nodes().len()]);
                let offsets: Vec<u32> = rows.offsets.iter().map(|offset| offset - start).collect();
                let arcs = start as usize..end as usize;
                let weights = rows.weights.map(|weights| &weights[arcs.clone()]);
                let headings = rows.headings.map(|headings| &headings[arcs.clone()]);
                let layers = rows.layers.map(|layers| &layers[arcs.clone()]);
                let targets = &rows.targets[arcs];
                visit(Rows { offsets: &offsets, targets, weights, headings, layers, ..rows });
            }
        })
    }
}
