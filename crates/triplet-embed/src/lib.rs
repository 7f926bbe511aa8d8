//! Graph embedding by the triplet loss (Lelarge, *Community detection with the triplet loss*).
//!
//! Every edge (i, j) asks that node i lie nearer to j than to a random node. The vectors that
//! result gather by community, down to the detection threshold of sparse block models.
//!
//! ```
//! use sbm_core::Graph;
//! use triplet_embed::Triplet;
//!
//! let triangles = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)];
//! let graph = Graph::from_edges(6, &triangles)?;
//! assert_eq!(Triplet::default().partition(&graph, 2)?.labels(), [0, 0, 0, 1, 1, 1]);
//! assert_eq!(Triplet::default().embed(&graph)?.embedding.dimension(), 32);
//! # Ok::<(), triplet_embed::Error>(())
//! ```

mod error;
mod online;
mod plane;
mod pool;
mod pooled;
mod sgd;
mod start;
mod table;
#[cfg(test)]
mod tests;
mod triplet;
mod vector;

pub use error::Error;
pub use online::Online;
pub use plane::plane;
pub use sbm_core::{Embedding, Graph, KnownLabels, Partition};
pub use triplet::{Trained, Trainer, Triplet};
