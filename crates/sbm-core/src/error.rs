/// Why a graph, a partition or an embedding could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An edge names a node outside `0..nodes`.
    #[error("an edge names node {node}, but the graph has {nodes} nodes")]
    NodeOutOfRange {
        /// The offending node.
        node: u32,
        /// The graph's node count.
        nodes: usize,
    },
    /// A weight is NaN or infinite.
    #[error("edge {edge} has weight {weight}; weights must be finite")]
    BadWeight {
        /// The edge's position in the input.
        edge: usize,
        /// Its weight.
        weight: f64,
    },
    /// A count does not fit the 32-bit indices.
    #[error("{count} {what} are more than the limit of {limit}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        count: usize,
        /// How many fit.
        limit: usize,
    },
    /// Two inputs that describe the same things differ in length.
    #[error("expected {expected} {what}, found {found}")]
    LengthMismatch {
        /// What was counted.
        what: &'static str,
        /// The length that fits the other input.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// The number of groups is zero or above the number of nodes to place.
    #[error("cannot make {groups} groups from {nodes} nodes")]
    GroupCount {
        /// The number asked for.
        groups: usize,
        /// The number of nodes that can be placed.
        nodes: usize,
    },
    /// A coordinate is NaN or infinite.
    #[error("row {row} holds a value that is not finite")]
    NotFinite {
        /// The first such row.
        row: usize,
    },
    /// A level of a hierarchy does not lie within the one before.
    #[error("level {level} does not lie within the one before")]
    NotNested {
        /// Its place, from 0.
        level: usize,
    },
    /// There is nothing to score against.
    #[error("the true partition labels none of the nodes")]
    NoTruth,
    /// Edges that are kept outside memory could not be written or read.
    #[error("{0}")]
    Storage(String),
    /// The work needs the whole graph in memory.
    #[error("this needs the graph in memory")]
    NotInMemory,
    /// An array of points has no rows or no columns.
    #[error("there are no points, or they have no coordinates")]
    NoPoints,
    /// A numerical library gave up.
    #[error("numerical failure: {0}")]
    Numerical(String),
}

impl Error {
    /// `Ok` where the lengths agree, else [`Error::LengthMismatch`].
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::LengthMismatch { what, expected, found }) }
    }

    /// `Ok` where there is a finite weight for each of `edges` edges.
    pub fn check_weights(edges: usize, weights: &[f64]) -> Result<(), Self> {
        Self::check_length("weights", edges, weights.len())?;
        let bad = weights.iter().position(|weight| !weight.is_finite());
        bad.map_or(Ok(()), |edge| Err(Self::BadWeight { edge, weight: weights[edge] }))
    }

    /// `Ok` where `nodes` nodes can fill `groups` groups, else [`Error::GroupCount`].
    pub fn check_groups(groups: usize, nodes: usize) -> Result<(), Self> {
        if (1..=nodes).contains(&groups) { Ok(()) } else { Err(Self::GroupCount { groups, nodes }) }
    }
}
