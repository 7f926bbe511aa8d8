//! The table of nodes to label.

use sbm_core::{KnownLabels, Partition};
use sbm_io::{Output, Table, Values};

use crate::{Error, Named};

/// More would be better suggested afresh, once these are known.
const MOST_ROWS: usize = 1_000;

impl Named<'_> {
    /// Writes the [nodes whose labels would help most](sbm_detect::Detection::suggestions), the best first: `node`, an
    /// empty `label` to fill in, any `side`, and the `guess` so far with its `confidence`.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read, or the table cannot be written.
    pub fn suggest(&self, known: Option<&KnownLabels>, output: Output) -> Result<(), Error> {
        let found = self.found;
        let nodes = Partition::new(found.suggestions(self.edges, known, MOST_ROWS)?);
        let each = || nodes.labels().iter().map(|&node| node as usize);
        let guess = |node| {
            found
                .partition()
                .get(node)
                .map_or_else(String::new, |group| self.community(found.level(), group))
        };
        let (guesses, confidence): (Vec<String>, Vec<f32>) =
            each().map(|node| (guess(node), found.confidence()[node])).unzip();
        let (labels, sides) = (vec![String::new(); guesses.len()], self.names.sides());
        let on = sides.map(|sides| nodes.relabelled(sides.partition.labels()));
        let mut table = Table::default()
            .column("node", Values::Groups(&nodes, Some(self.names)))
            .column("label", Values::Texts(&labels));
        if let Some((on, sides)) = on.as_ref().zip(sides) {
            table = table.column("side", Values::Groups(on, Some(&sides.names)));
        }
        Ok(table
            .column("guess", Values::Texts(&guesses))
            .column("confidence", Values::Shares(&confidence))
            .write(output)?)
    }
}
