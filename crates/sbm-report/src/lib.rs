//! A result with its names: what every front end needs between the search and its user.
//!
//! | item | its job |
//! |---|---|
//! | [`Guides`] | joins known or earlier labels to the nodes, by name |
//! | [`summary`] | the result in a few sentences |
//! | [`report`] | the result and its model as JSON |
//! | [`picture`] | the adjacency matrix and the spectrum |
//! | [`facts`] | what a graph holds, and how it was read |
//! | [`Clusters`] | the report and the picture of clustered points |

mod clusters;
mod facts;
mod guides;
mod picture;
mod report;
mod summary;

pub use clusters::Clusters;
pub use facts::facts;
pub use guides::{Guides, Join};
pub use picture::picture;
pub use report::report;
pub use summary::summary;

/// Why a result could not be put together.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table of labels names no node of the input.
    #[error("none of its labelled nodes{} is in the input", .example.as_ref().map_or_else(String::new, |name| format!(", such as `{name}`,")))]
    NothingJoined {
        /// One of its nodes.
        example: Option<String>,
    },
    /// The result does not fit the graph, or its edges cannot be read.
    #[error(transparent)]
    Input(#[from] sbm_core::Error),
    /// The points could not be projected.
    #[error(transparent)]
    Points(#[from] sbm_detect::points::Error),
    /// The spectrum could not be found.
    #[error(transparent)]
    Spectral(#[from] spectral_bh::Error),
}
