//! Clusters in points, through a sparse graph of their similarities.
//!
//! ```
//! use ndarray::Array2;
//! use sbm_detect::points::Clusterer;
//!
//! // Two rings around one centre.
//! let points = Array2::from_shape_fn((600, 2), |(point, axis)| {
//!     let (angle, radius) = (point as f64, 1.0 + 2.0 * (point % 2) as f64);
//!     radius * if axis == 0 { angle.cos() } else { angle.sin() }
//! });
//! let found = Clusterer::default().cluster(&points)?;
//! assert_eq!(found.partition().sizes(), [300, 300]);
//!
//! // Or as with linfa's k-means.
//! use linfa::prelude::*;
//! let model = Clusterer::default().clusters(2).fit(&DatasetBase::from(points))?;
//! assert_eq!(model.predict(&ndarray::array![[0.0, 1.1], [2.8, 0.0]]).to_vec(), [0, 1]);
//! # Ok::<(), sbm_detect::points::Error>(())
//! ```

mod affinity;
mod cloud;
mod clusterer;
mod clustering;
mod columns;
mod components;
mod density;
mod distances;
mod error;
mod goal;
mod map;
mod matrix;
mod model;
mod outliers;
mod pair_places;
mod pairs;
mod search;
mod smoothing;
mod space;
mod triplet;

pub use clusterer::{CheckedClusterer, Clusterer, Method};
pub use clustering::Clustering;
#[doc(hidden)]
pub use density::judge;
pub use error::Error;
pub use model::Model;
pub use outliers::OUTLIER;
pub use pairs::PairSampler;
pub use space::{Metric, uneven_scales};

#[cfg(test)]
mod tests;
