//! Points in many dimensions: the cases that have gone wrong, levels, sizes, outliers, other inputs and the map.

use ndarray::{Array1, Array2, Axis, concatenate, s};
use rand::prelude::*;
use rand_distr::StandardNormal;
use sbm_core::{Partition, Scores, random};
use sbm_detect::points::{Clusterer, Clustering, Error, Metric};
use sprs::CsMat;

fn noise(points: usize, dimension: usize, seed: u64) -> Array2<f64> {
    let mut rng = random::stream(seed, "points", 0);
    Array2::from_shape_simple_fn((points, dimension), || rng.sample(StandardNormal))
}

fn cycle(points: usize, groups: usize) -> Partition {
    Partition::new((0..points).map(|point| (point % groups) as u32).collect())
}

/// Unit Gaussians around centres of deviation `spread`. Point `i` belongs to group `i % groups`.
fn mixture(points: usize, groups: usize, dimension: usize, spread: f64) -> Array2<f64> {
    let homes: Vec<usize> = (0..points).map(|point| point % groups).collect();
    noise(groups, dimension, groups as u64 + 100).select(Axis(0), &homes) * spread
        + noise(points, dimension, points as u64)
}

/// Eight curved sheets that touch, as the classes of images do.
fn sheets(points: usize) -> Array2<f64> {
    let (places, mut sheets) = (noise(points, 5, 1), noise(points, 40, 2) * 0.15);
    for class in 0..8 {
        let (centre, turn) = (noise(1, 40, 10 + class) * 0.35, noise(5, 40, 20 + class) * 0.4);
        let rows = s![class as usize..;8, ..];
        sheets
            .slice_mut(rows)
            .scaled_add(1.0, &(places.slice(rows).dot(&turn) + centre).mapv(f64::sin));
    }
    sheets
}

fn cluster(points: &Array2<f64>) -> Clustering {
    Clusterer::default().cluster(points).unwrap()
}

fn ari(found: &Partition, truth: &Partition) -> f64 {
    Scores::new(found, truth).unwrap().ari
}

fn distances(points: &Array2<f64>) -> Array2<f64> {
    let distance = |(a, b)| (&points.row(a) - &points.row(b)).mapv(|x: f64| x * x).sum().sqrt();
    Array2::from_shape_fn((points.nrows(), points.nrows()), distance)
}

#[test]
fn neither_one_more_point_nor_many_more_change_the_answer() {
    let all = sheets(40_000);
    for points in [2_000, 4_000, 4_001, 5_000, 5_001, 40_000] {
        let found = Clusterer::default().cluster(&all.slice(s![..points, ..])).unwrap();
        let score = ari(found.partition(), &cycle(points, 8));
        assert!(
            found.supported_clusters() == 8 && score > 0.97,
            "{points}: {:?}",
            found.partition().sizes()
        );
    }
}

#[test]
fn one_cloud_is_one_cluster_whatever_its_shape() {
    let deviations = Array1::from_iter((1..=50).map(|rank| 1.0 / f64::from(rank)));
    let grid = Array2::from_shape_fn((2_500, 2), |(point, axis)| {
        [point % 50, point / 50 * 3][axis] as f64
    });
    let stretched =
        [300, 1_000, 4_000, 20_000].map(|points| noise(points, 50, points as u64) * &deviations);
    let with_strays = concatenate![Axis(0), noise(2_000, 6, 3), noise(20, 6, 4) * 1e3];
    let mut striped = noise(3_000, 2, 5) * 3.0;
    striped.column_mut(0).mapv_inplace(f64::round);
    let others =
        [striped, with_strays, grid, noise(3_000, 384, 1), noise(3_000, 8, 2).mapv(f64::exp)];
    for set in stretched.iter().chain(&others) {
        let found = Clusterer::default().all_levels(true).cluster(set).unwrap();
        assert_eq!(
            (found.partition().sizes(), found.levels().len()),
            (vec![set.nrows()], 1),
            "{:?}",
            set.dim()
        );
    }
}

#[test]
fn small_tight_groups_are_clusters() {
    for (size, dimension) in [5, 8, 10].into_iter().flat_map(|size| [(size, 10), (size, 384)]) {
        let found = cluster(&mixture(30 * size, 30, dimension, 50.0));
        assert_eq!(found.partition(), &cycle(30 * size, 30), "{size} in {dimension}");
    }
    let copies = Array2::from_shape_fn((8, 2), |(point, axis)| f64::from(point % 2 == axis));
    assert_eq!(cluster(&copies).partition(), &cycle(8, 2));
    let copies = noise(30, 384, 1).select(Axis(0), &Vec::from_iter((0..300).map(|row| row % 30)));
    assert_eq!(cluster(&copies).partition(), &cycle(300, 30));
}

#[test]
fn a_far_group_or_pile_is_a_cluster_at_any_size() {
    for (size, spread) in
        [5, 6, 10, 14, 15, 16, 600].into_iter().flat_map(|size| [(size, 0.0), (size, 1.0)])
    {
        let points = concatenate![Axis(0), noise(1_000, 3, 1), noise(size, 3, 2) * spread + 80.0];
        for clusterer in [Clusterer::default(), Clusterer::default().clusters(2)] {
            assert_eq!(
                clusterer.cluster(&points).unwrap().partition().sizes(),
                [1_000, size],
                "{spread}"
            );
        }
    }
}

#[test]
fn overlapping_gaussians_in_many_dimensions_are_parted_as_by_their_centres() {
    let (points, truth) = (mixture(3_000, 5, 384, 0.2), cycle(3_000, 5));
    let centres = noise(5, 384, 105) * 0.2;
    let square = |point: usize, group: u32| {
        (&points.row(point) - &centres.row(group as usize)).mapv(|x| x * x).sum()
    };
    let nearest =
        |point| (0..5).min_by(|&a, &b| square(point, a).total_cmp(&square(point, b))).unwrap();
    let best = ari(&Partition::new((0..3_000).map(nearest).collect()), &truth);
    let found = Clusterer::default().clusters(5).cluster(&points).unwrap();
    assert!(best < 1.0 && ari(found.partition(), &truth) > best - 0.03, "{best}");
}

#[test]
fn many_groups_survive_the_principal_components() {
    let mut points = mixture(6_000, 200, 384, 1.0);
    // A code for a missing value must not take them all.
    points[(0, 0)] = -99_999.0;
    let found = cluster(&points);
    assert!(ari(found.partition(), &cycle(6_000, 200)) > 0.99);
}

#[test]
fn outliers_are_doubted_and_can_be_left_out() {
    let lone = Array2::from_shape_fn((41, 1), |(point, _)| if point == 40 { 1e3 } else { 1.0 });
    let found = cluster(&lone);
    assert!(found.confidence()[40] < 0.5 && found.confidence()[0] == 1.0);

    for dimension in [2, 30] {
        let points = concatenate![
            Axis(0),
            mixture(2_000, 2, dimension, 8.0),
            noise(20, dimension, 7) * 100.0
        ];
        let found = Clusterer::default().outliers(true).cluster(&points).unwrap();
        assert!(
            (2_000..2_020).all(|stray| found.outlier_scores()[stray] > 0.5
                && found.partition().get(stray).is_none())
        );
        assert!(found.partition().occupied() == 2 && found.partition().assigned().count() > 1_900);
    }
}

#[test]
fn groups_of_groups_are_levels() {
    // Point i is in family i % 3 and in group i % 12.
    let points = mixture(2_400, 3, 20, 20.0) + mixture(2_400, 12, 20, 3.0);
    let found = Clusterer::default().all_levels(true).cluster(&points).unwrap();
    assert_eq!(found.levels(), [cycle(2_400, 3), cycle(2_400, 12)]);
    assert_eq!(found.partition(), cluster(&points).partition());
    assert_eq!(
        Clusterer::default().level(1).cluster(&points).unwrap().partition(),
        &cycle(2_400, 3)
    );
    assert_eq!(
        Clusterer::default().clusters(3).cluster(&points).unwrap().partition(),
        &cycle(2_400, 3)
    );
    assert!(matches!(Clusterer::default().level(3).cluster(&points), Err(Error::Levels(_))));
}

#[test]
fn limits_on_size_hold_among_copies_too() {
    let points = sheets(2_000);
    let points = concatenate![Axis(0), points, points.select(Axis(0), &[0; 150])];
    let found = Clusterer::default().min_size(10).max_size(60).cluster(&points).unwrap();
    assert!(found.partition().sizes().iter().all(|size| (10..=60).contains(size)));
    assert!(found.partition().assigned().count() > 2_100);
    let homes = found.partition().homes(&cycle(2_000, 8));
    assert!(homes.iter().map(|home| home.1).sum::<u32>() > 1_900);
}

#[test]
fn any_number_of_neighbours_finds_the_groups() {
    let points = mixture(1_500, 6, 20, 2.0);
    for neighbors in [5, 8, 30, 100, 5_000] {
        let found = Clusterer::default().neighbors(neighbors).clusters(6).cluster(&points).unwrap();
        assert!(ari(found.partition(), &cycle(1_500, 6)) > 0.98, "{neighbors}");
    }
}

#[test]
fn distances_give_the_clusters_of_their_points() {
    let (points, truth) = (sheets(1_200), cycle(1_200, 8));
    let (whole, clusterer) = (distances(&points), Clusterer::default().metric(Metric::Precomputed));
    let triangle = Array2::from_shape_fn(whole.dim(), |(a, b)| f64::from(a < b) * whole[(a, b)]);
    let mut near = whole.clone();
    for mut row in near.outer_iter_mut() {
        let radius = *row.to_vec().select_nth_unstable_by(15, f64::total_cmp).1;
        row.mapv_inplace(|distance| f64::from(distance <= radius) * distance);
    }
    let direct = ari(cluster(&points).partition(), &truth);
    let sparse = clusterer.cluster_sparse(CsMat::csr_from_dense(near.view(), 0.0).view());
    for found in [clusterer.cluster(&whole), clusterer.cluster(&triangle), sparse] {
        assert!(ari(found.unwrap().partition(), &truth) > direct.min(0.95) - 0.03);
    }
    assert!(matches!(clusterer.cluster(&near), Err(Error::FalseZeros { .. })));
    assert!(matches!(clusterer.cluster(&points), Err(Error::NotSquare { .. })));
    assert!(matches!(clusterer.cluster(&(9.0 - whole)), Err(Error::NotADistance { .. })));
}

#[test]
fn sparse_counts_give_their_topics() {
    let mut rng = random::stream(1, "words", 0);
    let mut counts = Array2::<f32>::zeros((1_200, 3_000));
    for (text, mut row) in counts.outer_iter_mut().enumerate() {
        (0..15).for_each(|_| row[text % 6 * 100 + rng.gen_range(0..100)] += 1.0);
        (0..25).for_each(|_| row[rng.gen_range(0..3_000)] += 1.0);
    }
    let clusterer = Clusterer::default().metric(Metric::Cosine);
    let by_columns = CsMat::csc_from_dense(counts.view(), 0.0);
    for found in [clusterer.cluster_sparse(by_columns.view()), clusterer.cluster(&counts)] {
        assert!(ari(found.unwrap().partition(), &cycle(1_200, 6)) > 0.99);
    }
}

#[test]
fn the_map_keeps_classes_together_at_any_thread_count() {
    let points = sheets(3_000);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Clusterer::default().map(true).all_levels(true).cluster(&points).unwrap())
    };
    let found = on(1);
    assert!(found == on(5));
    let places = found.map().unwrap().view();
    let square = |a: usize, b: usize| {
        (0..2).map(|axis| (places[(a, axis)] - places[(b, axis)]).powi(2)).sum::<f32>()
    };
    let nearest =
        |a| (0..3_000).filter(|&b| b != a).min_by_key(|&b| square(a, b).to_bits()).unwrap();
    assert!((0..3_000).filter(|&point| nearest(point) % 8 == point % 8).count() > 2_940);
}

#[test]
fn every_setting_copes_with_a_few_points() {
    let plain = || Clusterer::default().map(true).all_levels(true);
    for (points, dimension) in
        [1, 2, 3, 5, 9, 35].into_iter().flat_map(|points| [(points, 1), (points, 6), (points, 200)])
    {
        let set = mixture(points, 2, dimension, 9.0);
        let clusterers = [
            plain(),
            plain().outliers(true),
            plain().max_size(2),
            plain().min_size(2),
            plain().metric(Metric::Cosine),
            plain().standardize(true),
        ];
        let results = clusterers.map(|clusterer| clusterer.cluster(&set)).into_iter();
        for found in results.chain([plain().metric(Metric::Precomputed).cluster(&distances(&set))])
        {
            let found = found.unwrap();
            assert!(found.confidence().iter().all(|share| (0.0..=1.0).contains(share)));
            assert_eq!(
                (found.map().unwrap().node_count(), found.graph().unwrap().node_count()),
                (points, points)
            );
        }
    }
}
