//! Whether a set of points is more than one plain cloud.
//!
//! A Gaussian or any other ellipsoid looks the same after each point is reflected at random along the
//! principal axes. A cloud of independent columns, however skewed, looks the same after each column is
//! shuffled. Lumps survive neither, so that their points end up farther from their neighbours.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};
use rand::prelude::*;
use sbm_core::random;
use sbm_neighbors::Neighbors;

use crate::points::{Error, components};

const SAMPLE: usize = 600;
/// In median distances from the centre.
const FARTHEST: f32 = 3.0;
const FEWEST: usize = 30;
/// A few large lumps show best along a few axes, and many small ones along more.
const AXES: [usize; 2] = [6, 24];

/// The growth of a plain cloud is about 0, and that of texts, images and cells from 0.1 to 1.
const LEAST_GROWTH: f32 = 0.07;

pub(super) fn is_lumpy(places: &Array2<f32>, members: &[u32]) -> Result<bool, Error> {
    if members.len() < FEWEST {
        return Ok(false);
    }
    let mut rng = random::stream(0, "lumps", 0);
    let sample: Vec<usize> =
        members.choose_multiple(&mut rng, SAMPLE).map(|&point| point as usize).collect();
    let sample = without_outliers(places.select(Axis(0), &sample));
    let mut shuffled = sample.clone();
    for mut column in shuffled.columns_mut() {
        (1..column.len()).for_each(|row| column.swap(row, rng.gen_range(0..=row)));
    }
    let count = AXES[1].min(sample.nrows() / 4).min(sample.ncols());
    let axes = components::principal(sample.view(), sample.clone(), count)?;
    let trials = [
        axes.mapv(|value| if rng.r#gen() { value } else { -value }),
        components::principal(shuffled.view(), shuffled.clone(), count)?,
    ];
    for first in AXES.map(|first| s![.., ..first.min(count)]) {
        let [reflected, shuffled] =
            trials.each_ref().map(|trial| growth(axes.slice(first), trial.slice(first)));
        if reflected?.min(shuffled?) > LEAST_GROWTH {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A few far points would move the centre, and the reflections of the rest would fall apart.
fn without_outliers(sample: Array2<f32>) -> Array2<f32> {
    let median = |values: ArrayView1<f32>| {
        *values.to_vec().select_nth_unstable_by(values.len() / 2, f32::total_cmp).1
    };
    let offsets = &sample - &sample.map_axis(Axis(0), median);
    let squares = offsets.map_axis(Axis(1), |offset| offset.dot(&offset));
    let most = FARTHEST * FARTHEST * median(squares.view());
    offsets.select(Axis(0), &Vec::from_iter((0..squares.len()).filter(|&row| squares[row] <= most)))
}

/// That of the mean logarithm of the distance to the nearest neighbours, less two standard errors.
fn growth(before: ArrayView2<f32>, after: ArrayView2<f32>) -> Result<f32, Error> {
    let spacing = |points: ArrayView2<f32>| -> Result<_, Error> {
        let neighbors = Neighbors::search_with(points, 2, usize::MAX)?;
        let log =
            |point| neighbors.squared_distances(point).iter().sum::<f32>().max(1e-30).ln() / 2.0;
        let logs: ndarray::Array1<f32> = (0..points.nrows()).map(log).collect();
        Ok((logs.sum() / logs.len() as f32, logs.var(0.0) / logs.len() as f32))
    };
    let (before, after) = (spacing(before)?, spacing(after)?);
    Ok(after.0 - before.0 - 2.0 * before.1.min(after.1).sqrt())
}
