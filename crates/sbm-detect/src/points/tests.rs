use std::f64::consts::TAU;
use std::sync::atomic::{AtomicUsize, Ordering};

use linfa::prelude::{DatasetBase, Fit, Predict, Transformer};
use ndarray::{Array2, Axis, array, concatenate};
use rand::prelude::*;
use rand_distr::StandardNormal;
use sbm_core::{Coordinates, KnownLabels, Partition, Scores, UNASSIGNED, random};

use super::*;

/// Point `i` belongs to group `i % groups`.
fn groups_of(points: usize, groups: usize) -> Partition {
    Partition::new((0..points).map(|point| (point % groups) as u32).collect())
}

fn noise(points: usize, dimension: usize, seed: u64) -> Array2<f64> {
    let mut rng = random::stream(seed, "test", 0);
    Array2::from_shape_simple_fn((points, dimension), || rng.sample(StandardNormal))
}

/// Unit Gaussians in a row, `gap` apart.
fn blobs(points: usize, groups: usize, dimension: usize, gap: f64) -> Array2<f64> {
    let mut blobs = noise(points, dimension, 1);
    (0..points).for_each(|point| blobs[(point, 0)] += gap * (point % groups) as f64);
    blobs
}

fn rings(points: usize, width: f64) -> Array2<f64> {
    let exact = Array2::from_shape_fn((points, 2), |(point, axis)| {
        (1 + point % 2) as f64 * (TAU * (point as f64 / points as f64 + axis as f64 / 4.0)).sin()
    });
    exact + noise(points, 2, 2) * width
}

fn scores(found: &Clustering, groups: usize) -> Scores {
    let truth = groups_of(found.partition().node_count(), groups);
    Scores::new(found.partition(), &truth).unwrap()
}

fn cluster(points: &Array2<f64>) -> Clustering {
    Clusterer::default().cluster(points).unwrap()
}

#[test]
fn shapes_are_found_with_and_without_their_number() {
    let curves = Array2::from_shape_fn((300, 2), |(point, axis)| {
        let along = (point / 3) as f64;
        if axis == 0 { along } else { 3.5 * (point % 3) as f64 + 2.0 * (along / 9.0).sin() }
    });
    let sets = [
        (blobs(6, 2, 2, 30.0), 2),
        (blobs(900, 3, 1, 12.0), 3),
        (blobs(30_000, 12, 2, 7.0), 12),
        (blobs(20_000, 400, 2, 15.0), 400),
        (blobs(8_000, 4, 40, 12.0), 4),
        (blobs(9_000, 3, 2, 14.0).mapv(f64::round), 3),
        (rings(2_000, 0.1), 2),
        (curves, 3),
    ];
    for (number, (points, groups)) in sets.iter().enumerate() {
        for clusterer in [Clusterer::default(), Clusterer::default().clusters(*groups)] {
            let found = clusterer.cluster(points).unwrap();
            assert_eq!(found.supported_clusters(), *groups, "set {number}");
            assert!(scores(&found, *groups).ari > 0.99, "set {number}");
        }
    }
}

#[test]
fn a_blob_or_uniform_noise_is_one_cluster() {
    for (points, dimension) in [(200, 2), (3_000, 1), (1_500, 2), (30_000, 2), (6_000, 20)] {
        let mut rng = random::stream(3, "test", 0);
        let uniform = Array2::from_shape_simple_fn((points, dimension), || rng.r#gen::<f64>());
        for set in [uniform, noise(points, dimension, 4)] {
            assert_eq!(cluster(&set).partition().sizes(), [points]);
        }
    }
}

#[test]
fn outliers_are_no_clusters() {
    let (strays, clump) = (noise(6, 2, 5) * 1e4, noise(4, 2, 6) / 10.0 + 60.0);
    let points = concatenate![Axis(0), blobs(600, 2, 2, 6.0), strays, clump];
    for clusterer in [Clusterer::default(), Clusterer::default().clusters(2)] {
        let sizes = clusterer.cluster(&points).unwrap().partition().sizes();
        assert!(sizes.len() == 2 && sizes[1] > 290, "{sizes:?}");
    }
}

#[test]
fn copies_share_a_cluster() {
    let points = concatenate![Axis(0), blobs(400, 2, 2, 10.0), Array2::from_elem((30, 2), 0.5)];
    let found = cluster(&points);
    assert_eq!(found.partition().sizes(), [230, 200]);
    let mut shares = found.confidence().iter().zip(found.outlier_scores());
    assert!(shares.all(|(share, &score)| score > 0.5 || (0.5..=1.0).contains(share)));

    let piles = Array2::from_shape_fn((300, 2), |(point, _)| (point % 3) as f64);
    assert_eq!(cluster(&piles).partition(), &groups_of(300, 3));
    assert_eq!(cluster(&Array2::ones((50, 3))).partition().sizes(), [50]);
}

#[test]
fn any_number_of_clusters_can_be_asked_for() {
    for (points, step) in [(1, 1), (2, 1), (3, 1), (5, 1), (17, 1), (70, 1), (5_000, 1_249)] {
        let set = blobs(points, 3, 2, 20.0);
        for wanted in (1..=points).step_by(step) {
            let found = Clusterer::default().clusters(wanted).cluster(&set).unwrap();
            assert_eq!(found.partition().community_count(), wanted);
            assert_eq!(found.partition().assigned().count(), points);
        }
    }
}

#[test]
fn threads_row_order_and_units_change_nothing() {
    let points = blobs(12_000, 3, 12, 5.0);
    let found = cluster(&points);
    let reversed = cluster(&points.slice(ndarray::s![..;-1, ..]).to_owned());
    assert!(found.confidence().iter().eq(reversed.confidence().iter().rev()));
    for method in [Method::Density, Method::SampledPairs(5)] {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Clusterer::default().method(method).cluster(&points).unwrap())
        };
        assert_eq!(on(1), on(8));
    }
    let apart = blobs(600, 3, 2, 12.0);
    for moved in [&apart * 1e-200, &apart * 1e250, &apart + 1e12] {
        assert_eq!(cluster(&moved).partition(), &groups_of(600, 3));
    }
}

#[test]
fn standardising_and_the_cosine_change_what_is_near() {
    let stretched = blobs(600, 2, 2, 12.0) * array![1.0, 1e4];
    assert_eq!(
        uneven_scales(&Coordinates::Double(stretched.clone())).map(|pair| pair.map(|(at, _)| at)),
        Some([0, 1])
    );
    assert!(scores(&cluster(&stretched), 2).ari < 0.1);
    let standardised = Clusterer::default().standardize(true).cluster(&stretched).unwrap();
    assert_eq!(scores(&standardised, 2).ari, 1.0);

    let mut rays = (blobs(601, 2, 4, 20.0) - 10.0) * (noise(601, 1, 7) * 5.0).mapv(f64::exp);
    rays.row_mut(600).fill(0.0);
    for method in [Method::Density, Method::SampledPairs(10)] {
        let found = Clusterer::default().method(method).metric(Metric::Cosine).cluster(&rays);
        let labels = found.unwrap().partition().labels().to_vec();
        assert_eq!((&labels[..600], labels[600]), (groups_of(600, 2).labels(), UNASSIGNED));
    }
}

#[test]
fn known_labels_spread_as_far_as_the_graph_reaches() {
    let points = blobs(9_000, 3, 2, 40.0);
    let known = KnownLabels::new((0..9_000).map(|point| [1, 0].get(point).copied()));
    let clusterer = Clusterer::default().known(known);
    let labels =
        |clusterer: Clusterer| clusterer.cluster(&points).unwrap().partition().labels().to_vec();
    assert!(labels(clusterer.clone()) == [1, 0, UNASSIGNED].repeat(3_000));
    assert!(labels(clusterer.clone().method(Method::Triplet)) == [1, 0, UNASSIGNED].repeat(3_000));
    assert!(labels(clusterer.clone().clusters(3)) == [1, 0, 2].repeat(3_000));
    // About 9,000 · (2/3)¹⁶ = 14 points draw no partner from their own blob.
    let sampled = labels(clusterer.clusters(3).method(Method::SampledPairs(8)));
    let wrong = sampled.iter().zip([1, 0, 2].iter().cycle()).filter(|(a, b)| a != b).count();
    assert!(wrong <= 14, "{wrong}");

    // Labels split even what has no valley.
    let blob = noise(5_000, 2, 8);
    let side = |point: usize| u32::from(blob[(point, 0)] > 0.0);
    let known = KnownLabels::new((0..5_000).map(|point| (point % 20 == 0).then(|| side(point))));
    let found = Clusterer::default().known(known).cluster(&blob).unwrap();
    assert!((0..5_000).filter(|&point| found.partition()[point] == side(point)).count() > 4_700);
}

#[test]
fn the_triplet_loss_separates_rings() {
    let found =
        Clusterer::default().method(Method::Triplet).clusters(2).cluster(&rings(1_500, 0.1));
    assert!(scores(&found.unwrap(), 2).ari > 0.99);
}

#[test]
fn ten_comparisons_a_point_separate_two_groups() {
    let (points, calls) = (blobs(50_000, 2, 2, 6.0), AtomicUsize::new(0));
    let similarity = |a: usize, b: usize| {
        calls.fetch_add(1, Ordering::Relaxed);
        let [x, y] = [0, 1].map(|axis| (points[(a, axis)] - points[(b, axis)]) as f32);
        -x.hypot(y)
    };
    let found = PairSampler::new(10).cluster(50_000, similarity).unwrap();
    assert!(scores(&found, 2).accuracy > 0.99);
    assert!(calls.into_inner() <= 500_000);
    let fewer = Clusterer::default().method(Method::SampledPairs(4)).cluster(&points).unwrap();
    assert!(scores(&fewer, 2).accuracy > 0.98);

    let unrelated = |a, b| random::mix(a as u64, b as u64) as f32;
    assert_eq!(PairSampler::new(10).cluster(5_000, unrelated).unwrap().supported_clusters(), 1);
    let blob = Clusterer::default().method(Method::SampledPairs(10)).cluster(&noise(5_000, 2, 9));
    assert_eq!(blob.unwrap().partition().sizes(), [5_000]);
}

#[test]
fn it_stands_in_for_linfa_algorithms() {
    let points = blobs(300, 3, 2, 15.0).mapv(|value| value as f32);
    let labels = Clusterer::default().transform(&points).unwrap();
    assert!(labels.iter().enumerate().all(|(point, &label)| label == Some(point % 3)));
    let model = Clusterer::default().clusters(3).fit(&DatasetBase::from(points)).unwrap();
    let predicted = model.predict(&array![[31.0, 0.0], [f32::NAN, 0.0], [-4.0, 1.0]]);
    assert_eq!(predicted.to_vec(), [2, usize::MAX, 0]);
}

#[test]
fn bad_input_is_an_error() {
    let run = |clusterer: Clusterer, points| clusterer.cluster(&points).unwrap_err().to_string();
    let (plain, pair) = (Clusterer::default, || array![[0.0], [1.0], [1.0]]);
    assert!(run(plain(), array![[0.0], [f64::NAN]]).contains("row 1"));
    assert!(run(plain(), Array2::zeros((0, 2))).contains("no points"));
    assert!(run(plain().clusters(0), pair()).contains("at least 1"));
    assert!(run(plain().clusters(3), pair()).contains("2 distinct points"));
    assert!(run(plain().known(KnownLabels::new([Some(0)])), pair()).contains("expected 3"));
    assert!(run(plain().method(Method::SampledPairs(0)), pair()).contains("one comparison"));
    let not_finite = PairSampler::new(1).cluster(2, |_, _| f32::NAN);
    assert!(matches!(not_finite, Err(Error::BadSimilarity(0, 1))));
}

#[test]
fn every_method_copes_with_a_few_points() {
    for method in [Method::Triplet, Method::SampledPairs(1), Method::SampledPairs(50)] {
        for (points, wanted) in [(1, 1), (2, 2), (3, 2), (3, 3), (9, 4), (40, 2)] {
            let clusterer = Clusterer::default().method(method).clusters(wanted);
            let found = clusterer.cluster(&blobs(points, 2, 2, 9.0)).unwrap();
            assert_eq!(found.partition().assigned().count(), points, "{method:?}");
        }
    }
}
