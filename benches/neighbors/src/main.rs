//! Times the 15 nearest neighbours of every row of each `.npy` file of 32-bit floats that is named.
//!
//! `cargo run --release --manifest-path benches/neighbors/Cargo.toml -- FILE...`

use std::error::Error;
use std::num::NonZero;
use std::time::Instant;

use ann_search_rs::prelude::Verbosity::Quiet;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use ndarray::Array2;
use rayon::prelude::*;
use sbm_neighbors::{NEIGHBORS, Neighbors};

/// The neighbours of each row, among which the row itself may be.
type Lists = Result<Vec<Vec<usize>>, Box<dyn Error>>;

const CHECKED_ROWS: usize = 300;

fn main() -> Result<(), Box<dyn Error>> {
    println!("| points | index | s | recall |\n|---|---|---|---|");
    for file in std::env::args().skip(1) {
        let points: Array2<f32> = ndarray_npy::read_npy(file)?;
        let peers: &[(&str, fn(&Array2<f32>) -> Lists)] = match points.ncols() {
            2 => &[("kiddo", by_kiddo::<2>)],
            3 => &[("kiddo", by_kiddo::<3>)],
            8 => &[("kiddo", by_kiddo::<8>)],
            _ => &[("IVF", by_ivf), ("NN-Descent", by_descent), ("HNSW", by_hnsw)],
        };
        for (name, search) in [&[("sbm-neighbors", by_sbm as _)], peers].concat() {
            let began = Instant::now();
            let lists = search(&points)?;
            let (seconds, (rows, columns)) = (began.elapsed().as_secs_f64(), points.dim());
            println!(
                "| {rows} × {columns} | {name} | {seconds:.3} | {:.3} |",
                recall(&points, &lists)
            );
        }
    }
    Ok(())
}

fn recall(points: &Array2<f32>, lists: &[Vec<usize>]) -> f64 {
    let hits = |check: usize| {
        let row = check * points.nrows() / CHECKED_ROWS;
        let square = |other: usize| {
            points
                .row(other)
                .iter()
                .zip(points.row(row))
                .map(|(a, b)| (a - b) * (a - b))
                .sum::<f32>()
        };
        let mut squares: Vec<f32> = (0..points.nrows()).map(square).collect();
        let radius = *squares.select_nth_unstable_by(NEIGHBORS, f32::total_cmp).1;
        lists[row].iter().filter(|&&other| other != row && square(other) <= radius).count()
    };
    (0..CHECKED_ROWS).into_par_iter().map(hits).sum::<usize>() as f64
        / (CHECKED_ROWS * NEIGHBORS) as f64
}

fn by_sbm(points: &Array2<f32>) -> Lists {
    let found = Neighbors::search(points.view())?;
    let (rows, mut lists) = (found.rows(), vec![Vec::new(); points.nrows()]);
    for (position, &row) in rows.iter().enumerate() {
        lists[row as usize] =
            found.targets(position).iter().map(|&other| rows[other as usize] as usize).collect();
    }
    Ok(lists)
}

fn by_kiddo<const K: usize>(points: &Array2<f32>) -> Lists {
    let rows = flat(points).0.as_chunks::<K>().0;
    let tree = ImmutableKdTree::<f32, K>::new_from_slice_parallel(rows)?;
    let count = NonZero::<usize>::MIN.saturating_add(NEIGHBORS);
    let nearest = |row| tree.query(row).nearest_n::<SquaredEuclidean<f32>>(count).execute();
    Ok(rows
        .par_iter()
        .map(|row| nearest(row).iter().map(|found| found.item as usize).collect())
        .collect())
}

fn flat(points: &Array2<f32>) -> (&[f32], usize, usize) {
    (points.as_slice().unwrap_or_default(), points.nrows(), points.ncols())
}

fn by_ivf(points: &Array2<f32>) -> Lists {
    let index = ann_search_rs::build_ivf_index(flat(points), None, None, "euclidean", 0, Quiet)?;
    Ok(ann_search_rs::query_ivf_self(&index, NEIGHBORS + 1, None, false, Quiet)?.0)
}

fn by_descent(points: &Array2<f32>) -> Lists {
    let index = ann_search_rs::build_nndescent_index(
        flat(points),
        "euclidean",
        0.001,
        0.0,
        Some(NEIGHBORS),
        None,
        None,
        None,
        0,
        Quiet,
    )?;
    Ok(ann_search_rs::extract_nndescent_knn(&index, Some(NEIGHBORS), false, false)?.0)
}

fn by_hnsw(points: &Array2<f32>) -> Lists {
    let index = ann_search_rs::build_hnsw_index(flat(points), 16, 50, "euclidean", 0, Quiet)?;
    Ok(ann_search_rs::query_hnsw_self(&index, NEIGHBORS + 1, 30, false, Quiet)?.0)
}
