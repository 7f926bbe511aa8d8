//! A place in the plane for each point.

use ndarray::{Array2, s};
use sbm_core::random::mix;
use sbm_core::{Embedding, Partition};

use super::affinity::Affinity;
use super::cloud::Places;
use super::{Error, components};

const SAMPLE: usize = 4_000;

/// The triplet loss on the neighbour graph, from the first two principal components. Without
/// coordinates each of the `clusters` starts at a place of its own.
pub(super) fn draw(
    affinity: &Affinity,
    places: &Places,
    clusters: &Partition,
    seed: u64,
) -> Result<Embedding, Error> {
    let (cloud, points) = (&affinity.cloud, affinity.cloud.len());
    let start: Vec<[f32; 2]> = match places {
        Some(places) => {
            let sample = places.slice(s![..;points.div_ceil(SAMPLE), ..]).to_owned();
            components::principal(places.view(), sample, 4)?
                .outer_iter()
                .map(|row| [row[0], row[1]])
                .collect()
        }
        None => clusters
            .labels()
            .iter()
            .map(|&own| [0, 1].map(|axis| mix(axis, own.into()) as i32 as f32))
            .collect(),
    };
    let places = triplet_embed::plane(&affinity.graph(points, |point| point, &[])?, &start, seed)?;
    Ok(Embedding::new(Array2::from(cloud.per_row(&places, [0.0; 2])))?)
}
