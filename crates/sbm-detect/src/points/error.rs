/// Why points could not be clustered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No clusters were asked for.
    #[error("the number of clusters must be at least 1")]
    NoClusters,
    /// More clusters were asked for than there are distinct points.
    #[error("cannot make {clusters} clusters from {distinct} distinct points")]
    TooManyClusters {
        /// The number asked for.
        clusters: usize,
        /// The number of points that differ from each other.
        distinct: usize,
    },
    /// Fewer clusters were asked for than the known labels name.
    #[error("cannot make {clusters} clusters when the known labels name {classes}")]
    TooManyClasses {
        /// The number asked for.
        clusters: usize,
        /// The number of known classes.
        classes: usize,
    },
    /// Known labels were given, but name no point.
    #[error("the known labels name none of the points")]
    NothingKnown,
    /// The budget of comparisons is zero.
    #[error("each item needs at least one comparison")]
    NoComparisons,
    /// A similarity function returned NaN or infinity.
    #[error("the similarity of items {0} and {1} is not finite")]
    BadSimilarity(usize, usize),
    /// Two settings do not fit each other, or one is out of range.
    #[error("{0}")]
    Settings(&'static str),
    /// There is no such level, or the limits on size could not be applied.
    #[error(transparent)]
    Levels(#[from] crate::Error),
    /// A matrix of distances is not square.
    #[error("a matrix of distances must be square, but this has {rows} rows and {columns} columns")]
    NotSquare {
        /// Its rows.
        rows: usize,
        /// Its columns.
        columns: usize,
    },
    /// A distance is negative, or that of a point to itself is not zero.
    #[error("row {}, column {} holds {value}, but distances are not negative, and are 0 on the diagonal; for similarities, pass their greatest less each", .row + 1, .column + 1)]
    NotADistance {
        /// Its row, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// What it holds.
        value: f64,
    },
    /// Two points are far apart, although distances of zero lead from one to the other.
    #[error("distances of 0 lead from point {} to point {}, which are far apart; if 0 means unknown, save the matrix as a sparse one", .row + 1, .column + 1)]
    FalseZeros {
        /// The row of one, from 0.
        row: usize,
        /// That of the other.
        column: usize,
    },
    /// The principal components could not be found.
    #[error(transparent)]
    Components(#[from] linfa_linalg::LinalgError),
    /// The points or the known labels are malformed.
    #[error(transparent)]
    Input(#[from] sbm_core::Error),
    /// The triplet embedding failed.
    #[error(transparent)]
    Triplet(#[from] triplet_embed::Error),
    /// The Bethe Hessian's solver failed.
    #[error(transparent)]
    Spectral(#[from] spectral_bh::Error),
    /// Belief propagation failed.
    #[error(transparent)]
    Refine(#[from] refine::Error),
    /// Required by linfa's `Fit`.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}
