use sbm_core::{EdgeSource, KnownLabels, Partition};

/// Why a partition could not be refined.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input does not fit the graph.
    #[error(transparent)]
    Input(#[from] sbm_core::Error),
    /// Roles have a rate for each two.
    #[error("at most {limit} roles can be fitted, not {groups}", limit = crate::Roles::MOST)]
    TooManyRoles {
        /// The number asked for, or in the start.
        groups: usize,
    },
    /// Belief propagation keeps a number per group on every edge.
    #[error("belief propagation takes at most {limit} groups, not {groups}")]
    TooManyGroups {
        /// The number of groups in the start.
        groups: usize,
        /// The most that it takes.
        limit: usize,
    },
    /// The resolution is not a positive number.
    #[error("the resolution must be positive and finite, not {0}")]
    Resolution(f64),
}

/// `start` with the known nodes put where they belong, once both are seen to fit `graph`.
pub(crate) fn checked_start(
    graph: &dyn EdgeSource,
    start: &Partition,
    known: Option<&KnownLabels>,
) -> Result<Partition, Error> {
    sbm_core::Error::check_length("labels", graph.node_count(), start.node_count())?;
    let mut labels = start.labels().to_vec();
    if let Some(known) = known.map(KnownLabels::partition) {
        sbm_core::Error::check_length("known labels", graph.node_count(), known.node_count())?;
        known.assigned().for_each(|(node, class)| labels[node] = class);
    }
    Ok(Partition::new(labels))
}
