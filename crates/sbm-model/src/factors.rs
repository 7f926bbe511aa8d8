//! The factor by which an edge favours each two groups for its ends.

/// Tables with a row for a node's own group and a column for its neighbour's, one after another.
///
/// There is one for each [turn](sbm_core::Rows::turn) and mark. Then come the rates
/// [either way](Factors::either_way) and [pointing](Factors::pointing), unless they are the same table.
#[derive(Debug, Clone, PartialEq)]
pub struct Factors {
    /// All entries. A mixture of two sets of factors is one too.
    pub values: Vec<f64>,
    pub(crate) groups: usize,
    pub(crate) tables: usize,
}

impl Factors {
    /// The number of tables for edges.
    pub fn tables(&self) -> usize {
        self.tables
    }

    /// The number of the table [`Factors::either_way`].
    pub fn unmarked(&self) -> usize {
        if self.tables > 1 { self.tables } else { 0 }
    }

    /// The rates between groups, whatever an edge's mark and direction.
    pub fn either_way(&self) -> &[f64] {
        &self.values[self.unmarked() * self.groups.pow(2)..][..self.groups.pow(2)]
    }

    /// The rate from each group to each, whatever an edge's mark.
    pub fn pointing(&self) -> &[f64] {
        &self.values[self.values.len() - self.groups.pow(2)..]
    }

    /// The tables for edges, with a row for the neighbour's group.
    pub fn transposed(&self) -> Vec<f64> {
        let groups = self.groups;
        let tables = self.values.chunks(groups * groups).take(self.tables);
        let cells = (0..groups * groups).map(|cell| cell % groups * groups + cell / groups);
        tables.flat_map(|table| cells.clone().map(|cell| table[cell])).collect()
    }
}
