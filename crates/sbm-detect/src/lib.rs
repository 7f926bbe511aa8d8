//! Communities in graphs and clusters in points, with the method and their number chosen for you.
//!
//! ```
//! use sbm_core::Graph;
//! use sbm_detect::Detector;
//!
//! let same_clique = |&(u, v): &(u32, u32)| u / 6 == v / 6;
//! let pairs = (0..18).flat_map(|u| (0..u).map(move |v| (u, v)));
//! let graph = Graph::from_edges(18, &pairs.filter(same_clique).collect::<Vec<_>>())?;
//!
//! let found = Detector::default().detect(&graph)?;
//! assert!(found.has_structure());
//! assert_eq!(found.communities(), 3);
//! println!("node 7 is in {} with p = {}", found.partition()[7], found.confidence()[7]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod body;
mod detection;
mod detector;
mod error;
mod masked;
mod method;
mod numbering;
mod options;
mod overlap;
mod policy;
mod proof;
mod search;
mod sizes;
mod suggest;

pub mod ask;
pub mod points;

pub use detection::{Attempt, Detection, Model, Note, Verdict};
pub use detector::Detector;
pub use error::Error;
pub use method::{Method, Refinement};
pub use options::{ConvexOptions, Options, OptionsError, RegularOptions};
pub use proof::{Caveat, Proof};
pub use sbm_core::{Graph, Hierarchy, KnownLabels, Memberships, Partition};
pub use sbm_model::{BlockFit, Evidence, Pattern};
pub use spectral_bh::{Mode, Side};
pub use triplet_embed::Trainer;
