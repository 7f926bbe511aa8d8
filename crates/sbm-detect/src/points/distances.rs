//! A [`Cloud`] from a matrix of distances.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use sbm_core::{Graph, Partition};
use sbm_neighbors::Neighbors;

use super::Error;
use super::cloud::{Cloud, Places};
use super::components::inverse_root;
use super::matrix::Matrix;

/// What rounding may leave of a zero, as a share of the greatest distance.
const ROUNDING: f64 = 1e-3;
const LANDMARKS: usize = 96;

/// A cell that is left out or is an exact zero stands for its mirror image, so one triangle will do.
pub(super) fn cloud<M: Matrix>(matrix: &M, neighbors: usize) -> Result<(Cloud, Places), Error> {
    let (rows, columns) = matrix.dim();
    if rows != columns {
        return Err(Error::NotSquare { rows, columns });
    }
    let each = || (0..rows).into_par_iter();
    let largest = |row| matrix.cells(row).map(|cell| cell.1.abs()).fold(0.0, f64::max);
    let unit = each().map(largest).reduce(|| 0.0, f64::max).max(f64::MIN_POSITIVE);
    let is_odd = |row: usize, (column, value): (usize, f64)| {
        value < -ROUNDING * unit || column == row && value > ROUNDING * unit
    };
    let odd = |row| matrix.cells(row).find(|&cell| is_odd(row, cell)).map(|cell| (row, cell));
    if let Some((row, (column, value))) = each().find_map_first(odd) {
        return Err(Error::NotADistance { row, column, value });
    }
    let distance = move |a: usize, b: usize| match matrix.cell(a, b) {
        Some(value) if value > 0.0 => (value / unit) as f32,
        given => matrix
            .cell(b, a)
            .or(given)
            .map_or(f32::INFINITY, |value| (value.max(0.0) / unit) as f32),
    };
    let listed = |test: &(dyn Fn(usize, (usize, f64)) -> bool + Sync)| {
        let pairs = each().flat_map_iter(|row| {
            let cells = matrix.cells(row).filter(move |&cell| test(row, cell));
            cells.map(move |cell| (row as u32, cell.0 as u32))
        });
        Graph::from_edges(rows, &pairs.collect::<Vec<_>>())
    };
    let same = listed(&|row, (column, value)| value <= 0.0 && distance(row, column) == 0.0)?;
    let same = same.components();
    let points = Partition::from_keys((0..rows).map(|row| Some(same.get(row).ok_or(row))));
    let (members, mirrored) =
        (points.members(), M::IS_SPARSE.then(|| listed(&|_, _| true)).transpose()?);
    let is_torn = |row: usize, (column, value): (usize, f64)| {
        points[row] == points[column] && value > unit / 10.0
    };
    if let Some((row, (column, _))) = each()
        .find_map_first(|row| Some((row, matrix.cells(row).find(|&cell| is_torn(row, cell))?)))
    {
        return Err(Error::FalseZeros { row, column });
    }
    let firsts: Vec<usize> = members.iter().map(|rows| rows[0] as usize).collect();
    let others = |point: usize| {
        let Some(mirrored) = &mirrored else {
            let others = firsts.iter().map(|&row| distance(firsts[point], row));
            return Vec::from_iter((0..).zip(others)).into_iter();
        };
        let pairs = members[point].iter().flat_map(|&row| {
            mirrored
                .neighbors(row as usize)
                .iter()
                .map(move |&other| (row as usize, other as usize))
        });
        let mut others: Vec<_> =
            pairs.map(|(row, other)| (points[other], distance(row, other))).collect();
        others.sort_by_key(|other| other.0);
        others.dedup_by_key(|other| other.0);
        others.into_iter()
    };
    let neighbors = Neighbors::among(firsts.len(), neighbors, others);
    let copies = members.iter().map(|rows| rows.len() as u32).collect();
    let cloud =
        Cloud { copies, neighbors, columns: usize::MAX, point_of_row: points.into_labels() };
    let square = |a: usize, b: usize| {
        if a == b { 0.0 } else { f64::from(distance(firsts[a], firsts[b])).powi(2) }
    };
    Ok((cloud, (!M::IS_SPARSE).then(|| scaled(firsts.len(), square)).transpose()?))
}

/// Coordinates by classical scaling, from the distances to a few landmarks (de Silva and Tenenbaum, 2004).
fn scaled(points: usize, square: impl Fn(usize, usize) -> f64) -> Result<Array2<f32>, Error> {
    let count = points.min(LANDMARKS);
    let landmarks: Vec<usize> = (0..count).map(|at| at * points / count).collect();
    let squares =
        Array2::from_shape_fn((points, count), |(point, at)| square(point, landmarks[at]));
    let among = squares.select(Axis(0), &landmarks);
    let among = (&among + &among.t()) / 2.0;
    let means: Array1<f64> = among.sum_axis(Axis(0)) / count as f64;
    let products =
        (&means + &means.view().insert_axis(Axis(1)) - among - means.sum() / count as f64) / 2.0;
    let (values, axes) = inverse_root(products)?;
    // Distances that are not Euclidean fill the weak directions with noise.
    let strong = values.iter().filter(|&&value| value > 0.01 * values[0]).count().max(1);
    Ok((means - squares)
        .dot(&axes.slice(ndarray::s![.., ..strong]))
        .mapv(|value| value as f32 / 2.0))
}
