//! The types that every `sbm` crate shares: [`Graph`], [`Partition`], [`Hierarchy`], [`Memberships`],
//! [`KnownLabels`] and [`Embedding`].
//!
//! ```
//! use sbm_core::Graph;
//!
//! let graph = Graph::from_edges(5, &[(0, 1), (1, 2), (3, 4)])?;
//! assert_eq!(graph.components().sizes(), [3, 2]);
//! # Ok::<(), sbm_core::Error>(())
//! ```

mod annotated;
mod changes;
mod coordinates;
mod embedding;
mod error;
mod graph;
mod hierarchy;
mod known;
mod logarithm;
mod memberships;
mod partition;
mod rounding;
mod scores;
mod source;
mod tally;

pub mod memory;
pub mod progress;
pub mod random;

pub use annotated::Annotated;
pub use changes::Changes;
pub use coordinates::Coordinates;
pub use embedding::Embedding;
pub use error::Error;
pub use graph::{Graph, MOST_LAYERS, chunks, heading};
pub use hierarchy::Hierarchy;
pub use known::KnownLabels;
pub use logarithm::rough_ln;
pub use memberships::Memberships;
pub use partition::{Partition, UNASSIGNED};
pub use scores::{CoverScores, Scores};
pub use source::{EdgeSource, LIGHTEST, Rows};
pub use tally::{Tallies, Tally};
