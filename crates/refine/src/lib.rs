//! From a partition to a better one.
//!
//! | tool | for |
//! |---|---|
//! | [`BeliefPropagation`] | up to 64 groups; the best accuracy on sparse graphs, and probabilities |
//! | [`Multilevel`] | any number of groups, which it finds; needs no start |
//! | [`Overlap`] | from a partition to communities that overlap |
//! | [`Roles`] | groups that link to the same kinds of node, and their number |
//! | [`BlockMoves`] | any number of groups that differ in size and density |
//! | [`majority_rule`] | repairing a nearly exact partition |
//! | [`diffuse`], [`spread`] | labelling the rest from a few nodes, or from most |
//! | [`CommunityGraph`] | the links between communities, and merging the small ones |
//! | [`BlockFit`] | the fitted model, and how much a partition explains |
//!
//! ```
//! use sbm_core::Graph;
//!
//! let same_clique = |&(u, v): &(u32, u32)| u / 6 == v / 6;
//! let pairs = (0..18).flat_map(|u| (0..u).map(move |v| (u, v)));
//! let graph = Graph::from_edges(18, &pairs.filter(same_clique).collect::<Vec<_>>())?;
//!
//! let start = refine::Multilevel::default().partition(&graph)?;
//! let refined = refine::BeliefPropagation::default().refine(&graph, &start)?;
//! assert_eq!(refined.partition.sizes(), [6, 6, 6]);
//! assert!(refined.confidence[0] > 0.99);
//! # Ok::<(), refine::Error>(())
//! ```

mod aggregate;
mod block_moves;
mod bp;
mod communities;
mod diffusion;
mod error;
mod level;
mod majority;
mod multilevel;
mod odds;
mod overlap;
mod refined;
mod roles;
mod spread;
mod sweep;

pub use block_moves::BlockMoves;
pub use bp::BeliefPropagation;
pub use communities::CommunityGraph;
pub use diffusion::diffuse;
pub use error::Error;
pub use majority::{Majority, Stop, majority_rule};
pub use multilevel::{Multilevel, bunching};
pub use overlap::{Overlap, Overlapped};
pub use refined::Refined;
pub use roles::Roles;
pub use sbm_core::{Graph, KnownLabels, Memberships, Partition};
pub use sbm_model::{BlockFit, Observed, Pattern};
pub use spread::spread;
