//! The one model behind every method: a degree-corrected block model whose edges carry marks
//! (Karrer and Newman, 2011; Heimlicher, Lelarge and Massoulié, 2012).
//!
//! Two nodes in groups r and s are joined ω_rs times as readily as their degrees predict, and their
//! edge has the mark ℓ with a probability that depends on r and s. A mark is a class of weight, with
//! its sign and its layers. With direction, in- and out-degrees predict apart and ω need not be symmetric.
//!
//! | type | what it is |
//! |---|---|
//! | [`Observed`] | a graph as the model sees it: edges, marks, and what chance would give |
//! | [`Blocks`] | the counts of a partition |
//! | [`Rates`] | the parameters fitted to those counts, for moves and belief propagation |
//! | [`Factors`], [`DegreeLaws`] | what an edge, and a degree, say about a node's group |
//! | [`MergePrices`] | what merging two communities changes |
//! | [`BlockFit`], [`Evidence`] | how much a partition explains |
//! | [`KindFit`] | how much it explains of one layer or sign |
//! | [`Cover`] | the model for groups that overlap, with its state |
//! | [`Kinship`] | whether groups form families, and so a coarser level |
//!
//! ```
//! use sbm_core::{Graph, Partition};
//! use sbm_model::BlockFit;
//!
//! let same_clique = |&(u, v): &(u32, u32)| u / 6 == v / 6;
//! let pairs = (0..18).flat_map(|u| (0..u).map(move |v| (u, v)));
//! let graph = Graph::from_edges(18, &pairs.filter(same_clique).collect::<Vec<_>>())?;
//!
//! let cliques = Partition::new((0..18).map(|node| node / 6).collect());
//! assert!(BlockFit::new(&graph, &cliques)?.evidence() > 30.0);
//! # Ok::<(), sbm_core::Error>(())
//! ```

mod blocks;
mod cover;
mod degrees;
mod direction;
mod evidence;
mod factors;
mod families;
mod kind;
mod layers;
mod marks;
mod merging;
mod naming;
mod null;
mod observed;
mod prior;
mod rates;
mod sample;
mod sides;
mod tilt;
mod weights;

/// Each fit has converged, or reached a bound, well within this many steps.
const NEWTON_STEPS: usize = 30;

pub use blocks::{Blocks, MOST_DENSE_GROUPS, Pooled};
pub use cover::{Change, Choices, Cover, Groups, Neighborhood};
pub use degrees::DegreeLaws;
pub use evidence::{BlockFit, Evidence};
pub use factors::Factors;
pub use families::Kinship;
pub use kind::KindFit;
pub use marks::{MOST_MARKS, MarkLaw};
pub use merging::{Community, MergePrices};
pub use naming::{partition_cost, sizes_cost};
pub use null::Null;
pub use observed::Observed;
pub use prior::Cell;
pub use rates::{Pattern, Rates};
pub use tilt::{Slope, Tilt};
