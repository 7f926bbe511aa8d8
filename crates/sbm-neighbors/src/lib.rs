//! The nearest neighbours of every point of a set, by Euclidean distance.
//!
//! Points are searched sixteen at a time, one to a SIMD lane. Nearby points have nearly the same
//! candidates, so they share one walk through the index.
//!
//! ```
//! use ndarray::array;
//! use sbm_neighbors::Neighbors;
//!
//! let points = array![[0.0, 0.0], [5.0, 0.0], [0.0, 1.0]];
//! let neighbors = Neighbors::search(points.view())?;
//! let rows = neighbors.rows();
//! let first = rows.iter().position(|&row| row == 0).unwrap();
//! assert_eq!(rows[neighbors.targets(first)[0] as usize], 2);
//! assert_eq!(neighbors.squared_distances(first)[..2], [1.0, 25.0]);
//! # Ok::<(), sbm_core::Error>(())
//! ```

mod cells;
mod neighbors;
mod shortlist;
mod tiles;
mod tree;

pub use neighbors::{NEIGHBORS, Neighbors, nearest};
