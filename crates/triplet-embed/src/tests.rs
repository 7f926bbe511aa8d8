use rand::Rng;
use sbm_core::{Graph, KnownLabels, Partition, Scores, UNASSIGNED, random};
use sbm_gen::{Planted, Sample};

use crate::{Error, Trainer, Triplet};

const TRAINERS: [Trainer; 2] = [Trainer::Pooled, Trainer::Sgd];

pub(crate) fn planted(nodes: usize, groups: usize, degree: f64, snr: f64) -> Sample {
    Planted::default().nodes(nodes).communities(groups).degree(degree).snr(snr).sample().unwrap()
}

pub(crate) fn overlap(found: &Partition, truth: &Partition) -> f64 {
    Scores::new(found, truth).unwrap().overlap
}

/// `count` five-cliques in a ring, then `isolated` nodes.
fn ring_of_cliques(count: u32, isolated: usize) -> Graph {
    let within = (0..5 * count).flat_map(|u| (u / 5 * 5..u).map(move |v| (u, v)));
    let between = (0..count).map(|clique| (5 * clique, (5 * clique + 6) % (5 * count)));
    let edges: Vec<_> = within.chain(between).collect();
    Graph::from_edges(5 * count as usize + isolated, &edges).unwrap()
}

#[test]
fn sparse_blocks_are_found_near_the_bayes_limit() {
    // The limit is 0.776.
    let sample = planted(5_000, 2, 4.0, 2.0);
    for (trainer, least) in TRAINERS.into_iter().zip([0.73, 0.70]) {
        let found = Triplet::default().trainer(trainer).partition(&sample.graph, 2).unwrap();
        assert!(overlap(&found, &sample.truth) > least, "{trainer:?}");
    }
}

#[test]
fn several_blocks_are_found_at_any_dimension() {
    let sample = planted(1_500, 5, 16.0, 6.0);
    for (trainer, dimension) in TRAINERS.into_iter().flat_map(|t| [7, 32, 50].map(|d| (t, d))) {
        let triplet = Triplet::default().trainer(trainer).dimension(dimension);
        let found = triplet.partition(&sample.graph, 5).unwrap();
        assert!(overlap(&found, &sample.truth) > 0.97, "{trainer:?} {dimension}");
    }
}

#[test]
fn a_dense_graph_fills_its_dimensions_and_keeps_its_blocks() {
    let sample = planted(2_000, 4, 50.0, 12.0);
    let embedding = Triplet::default().embed(&sample.graph).unwrap().embedding;
    // The participation ratio counts the directions that share the variance. Four blocks alone have three.
    let second = embedding.view().t().dot(&embedding.view());
    let used = second.diag().sum().powi(2) / second.mapv(|value| value * value).sum();
    assert!(used > 20.0, "{used}");
    assert!(overlap(&embedding.round(4, 0).unwrap(), &sample.truth) > 0.99);
}

#[test]
fn many_small_groups_are_found_and_isolated_nodes_left_out() {
    for count in [2, 30, 70] {
        let found = Triplet::default().partition(&ring_of_cliques(count, 3), count as usize);
        let expected = (0..5 * count).map(|node| node / 5).chain([UNASSIGNED; 3]);
        assert_eq!(found.unwrap(), Partition::new(expected.collect()));
    }
}

#[test]
fn weights_decide_where_the_edges_do_not() {
    let edges: Vec<_> = (0..20).flat_map(|u| (0..u).map(move |v| (u, v))).collect();
    let weights: Vec<_> =
        edges.iter().map(|(u, v)| if u % 2 == v % 2 { 10.0 } else { 0.1 }).collect();
    let graph = Graph::from_weighted_edges(20, &edges, &weights).unwrap();
    for trainer in TRAINERS {
        let found = Triplet::default().trainer(trainer).partition(&graph, 2).unwrap();
        assert_eq!(found.labels(), [0, 1].repeat(10));
    }
}

#[test]
fn known_nodes_name_the_groups_and_help_below_the_threshold() {
    for (groups, degree, trainer) in
        [(2, 4.0, Trainer::Pooled), (2, 4.0, Trainer::Sgd), (3, 8.0, Trainer::Pooled)]
    {
        let Sample { graph, truth, .. } = planted(4_000, groups, degree, 0.8);
        let known = KnownLabels::new((0..4_000).map(|i| truth.get(i).filter(|_| i % 10 == 0)));
        let triplet = Triplet::default().trainer(trainer).known(&known);
        let found = triplet.partition(&graph, groups).unwrap();
        assert!(known.partition().assigned().all(|(node, class)| found[node] == class));
        let right = truth.assigned().filter(|&(node, class)| found[node] == class).count();
        assert!(
            right as f64 / 4_000.0 > 1.0 / groups as f64 + 0.14,
            "{groups} {trainer:?}: {right}"
        );
    }
}

#[test]
fn vectors_repeat_at_any_thread_count() {
    let graph = planted(70_000, 3, 6.0, 3.0).graph;
    let embed = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Triplet::default().embed(&graph).unwrap())
    };
    assert!(embed(1) == embed(3));
}

#[test]
fn any_tiny_graph_gets_unit_vectors() {
    let mut rng = random::stream(0, "test", 0);
    for case in 0..300 {
        let nodes = rng.gen_range(1..12);
        let count = rng.gen_range(0..3 * nodes);
        let edges: Vec<_> =
            (0..count).map(|_| (rng.gen_range(0..nodes), rng.gen_range(0..nodes))).collect();
        let graph = Graph::from_edges(nodes as usize, &edges).unwrap();
        let triplet = Triplet::default().trainer(TRAINERS[case % 2]).groups(2 + case % 3);
        let trained = triplet.embed(&graph).unwrap();
        assert!(trained.converged, "{case}: {edges:?}");
        for (node, row) in trained.embedding.view().outer_iter().enumerate() {
            let expected = graph.degree(node).min(1) as f32;
            assert!((row.dot(&row) - expected).abs() < 1e-3, "{case}: {edges:?}");
        }
    }
}

#[test]
fn settings_that_do_not_fit_are_errors() {
    let (graph, triplet) = (ring_of_cliques(2, 0), Triplet::default());
    assert_eq!(triplet.dimension(0).embed(&graph), Err(Error::Dimension(0)));
    assert!(triplet.partition(&graph, 0).is_err() && triplet.partition(&graph, 11).is_err());
    assert!(triplet.known(&KnownLabels::new([Some(0)])).embed(&graph).is_err());
    let known = KnownLabels::new((0..10).map(|node| Some(node % 3)));
    let too_few = Error::FewerGroupsThanClasses { groups: 2, classes: 3 };
    assert_eq!(triplet.known(&known).partition(&graph, 2), Err(too_few));
}
