//! Stochastic block models as values: sample one, or ask what theory says can be recovered.
//!
//! ```
//! use sbm_gen::Planted;
//!
//! let sample = Planted::default().nodes(10_000).degree(4.0).snr(1.6).seed(7).sample()?;
//! assert_eq!(sample.truth.sizes(), [5_000, 5_000]);
//! assert!(sample.graph.edge_count().abs_diff(20_000) < 700);
//! # Ok::<(), sbm_gen::Error>(())
//! ```

mod affiliation;
mod bayes;
mod block;
mod degrees;
mod error;
mod heterogeneous;
mod lfr;
mod marks;
mod planted;
mod regime;
mod regular;
mod sample;
mod stream;
mod wiring;

pub use affiliation::Affiliation;
pub use bayes::bayes_overlap;
pub use block::BlockModel;
pub use degrees::Degrees;
pub use error::Error;
pub use heterogeneous::Heterogeneous;
pub use lfr::Lfr;
pub use marks::{MarkedEdge, Marks};
pub use planted::Planted;
pub use regime::{Analysis, Condition, Regime};
pub use regular::Regular;
pub use sample::{CoverSample, Sample};
pub use stream::EdgeStream;
