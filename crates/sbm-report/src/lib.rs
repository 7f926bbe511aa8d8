//! A result with its names: what every front end needs between the search and its user.
//!
//! | item | its job |
//! |---|---|
//! | [`Guides`] | joins known or earlier labels to the nodes, by name |
//! | [`Named`] | a result in sentences, as a table of communities, a picture or a web page |
//! | [`report`] | the result and its model as JSON |
//! | [`marks`] | a place and a colour for each node |
//! | [`Comparison`] | what has changed between two results |
//! | [`facts`] | what a graph holds, and how it was read |
//! | [`Surveyed`] | the summary and the report of a survey |
//! | [`Clusters`] | the summary, the report and the picture of clustered points |

mod clusters;
mod comparison;
mod describe;
mod facts;
mod found;
mod guides;
mod map;
mod matrix;
mod named;
mod page;
mod picture;
mod profile;
mod report;
mod sketch;
mod suggest;
mod summary;
mod survey;

pub use clusters::Clusters;
pub use comparison::Comparison;
pub use facts::facts;
pub use found::Found;
pub use guides::{Guides, Join};
pub use map::marks;
pub use named::Named;
pub use profile::Profile;
pub use report::report;
pub use survey::Surveyed;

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
    /// Two results have no labelled node in common.
    #[error("the files share no labelled node: one has {:?} and the other {:?}", .examples[0], .examples[1])]
    NothingShared {
        /// A node of each.
        examples: [String; 2],
    },
    /// A result lacks the level that is to be compared.
    #[error("both files need the column level_{level}")]
    NoSuchColumn {
        /// Its number, from 1.
        level: usize,
    },
    /// The result does not fit the graph, or its edges cannot be read.
    #[error(transparent)]
    Input(#[from] sbm_core::Error),
    /// A picture was asked of a graph whose edges are on disk.
    #[error("a picture needs the graph in memory")]
    Streamed,
    /// A picture was asked of points in many dimensions that have no map.
    #[error("a picture of these points needs their map")]
    NoMap,
    /// The communities could not be summed up.
    #[error(transparent)]
    Communities(#[from] refine::Error),
    /// A level could not be assessed.
    #[error(transparent)]
    Detection(#[from] sbm_detect::Error),
    /// A table could not be read or written.
    #[error(transparent)]
    File(#[from] sbm_io::Error),
    /// The page's data could not be packed.
    #[error(transparent)]
    Packing(#[from] std::io::Error),
    /// The graph of the points could not be built.
    #[error(transparent)]
    Points(#[from] sbm_detect::points::Error),
    /// The spectrum could not be found.
    #[error(transparent)]
    Spectral(#[from] spectral_bh::Error),
}
