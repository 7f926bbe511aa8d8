/// Why no communities could be found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The graph has no edges.
    #[error("the graph has no edges")]
    NoEdges,
    /// Fewer communities were asked for than there are known classes.
    #[error(
        "the known labels have {classes} classes, more than the {communities} communities asked for"
    )]
    TooFewCommunities {
        /// The number asked for.
        communities: usize,
        /// The number of classes.
        classes: usize,
    },
    /// No node with an edge has a known label.
    #[error("no node with an edge has a known label")]
    NothingKnown,
    /// A level was asked for that the graph does not have.
    #[error("there is no level {level}: the finest is level {levels}")]
    NoSuchLevel {
        /// The level asked for.
        level: usize,
        /// The number of levels.
        levels: usize,
    },
    /// The options do not go together.
    #[error(transparent)]
    Options(#[from] crate::OptionsError),
    /// The input does not fit the graph.
    #[error(transparent)]
    Input(#[from] sbm_core::Error),
    /// The spectral method failed.
    #[error(transparent)]
    Spectral(#[from] spectral_bh::Error),
    /// The method cannot use the graph's weights.
    #[error("the {0} method takes no edge weights")]
    Weighted(crate::Method),
    /// The convex method refused its input.
    #[error(transparent)]
    Convex(#[from] sbm_convex::Error),
    /// The regular method was given another graph.
    #[error(transparent)]
    Regular(#[from] spectral_bh::regular::Violation),
    /// The embedding failed.
    #[error(transparent)]
    Triplet(#[from] triplet_embed::Error),
    /// A refinement failed.
    #[error(transparent)]
    Refine(#[from] refine::Error),
}
