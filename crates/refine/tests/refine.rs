//! Each refinement against enumeration, planted truth or theory.

use rand::Rng;
use refine::{BeliefPropagation, BlockFit, BlockMoves, Multilevel, Stop, majority_rule};
use sbm_core::{Graph, KnownLabels, Partition, Scores, UNASSIGNED, random};
use sbm_gen::{BlockModel, Degrees, Lfr, Planted};

fn graph_where(nodes: u32, mut joined: impl FnMut(u32, u32) -> bool) -> Graph {
    let pairs = (0..nodes).flat_map(|u| (0..u).map(move |v| (u, v)));
    Graph::from_edges(nodes as usize, &pairs.filter(|&(u, v)| joined(u, v)).collect::<Vec<_>>())
        .unwrap()
}

/// `truth` with a share of its labels drawn afresh.
fn blurred(truth: &Partition, share: f64) -> Partition {
    let (mut rng, groups) = (random::stream(3, "test", 0), truth.community_count() as u32);
    let blur = |&label: &u32| if rng.gen_bool(share) { rng.gen_range(0..groups) } else { label };
    Partition::new(truth.labels().iter().map(blur).collect())
}

fn scores(found: &Partition, truth: &Partition) -> Scores {
    Scores::new(found, truth).unwrap()
}

#[test]
fn majority_rule_stops_and_says_why() {
    let stop = |graph: &Graph, labels: Vec<u32>| {
        majority_rule(graph, &Partition::new(labels), None, 50).unwrap().stop
    };
    assert_eq!(stop(&graph_where(2, |_, _| true), vec![0, 1]), Stop::TwoCycle);
    assert_eq!(stop(&graph_where(4, |_, v| v == 0), vec![0, 1, 1, 1]), Stop::TwoCycle);
    let sides: Vec<u32> = (0..10).map(|node| node / 5).collect();
    assert_eq!(stop(&graph_where(10, |u, v| u / 5 != v / 5), sides), Stop::TwoCycle);
    // The two middle nodes of this path are tied, and keep their labels.
    let (path, halves) = (graph_where(4, |u, v| u == v + 1), Partition::new(vec![0, 0, 1, 1]));
    let outcome = majority_rule(&path, &halves, None, 50).unwrap();
    assert_eq!((outcome.partition, outcome.stop, outcome.rounds), (halves, Stop::FixedPoint, 0));
}

#[test]
fn majority_rule_and_block_moves_repair_a_blurred_partition() {
    let sample =
        Planted::default().nodes(900).communities(3).degree(40.0).snr(22.0).sample().unwrap();
    let start = blurred(&sample.truth, 0.4);
    assert_eq!(majority_rule(&sample.graph, &start, None, 50).unwrap().partition, sample.truth);
    assert_eq!(
        BlockMoves::default().refine(&sample.graph, &start).unwrap().partition,
        sample.truth
    );
}

#[test]
fn belief_propagation_reaches_the_bayes_limit_and_is_calibrated() {
    // Density evolution gives 0.776 at degree 4 and SNR 2, with or against the edges.
    for assortative in [true, false] {
        let model = Planted::default().nodes(40_000).degree(4.0).snr(2.0).assortative(assortative);
        let sample = model.sample().unwrap();
        let refined = BeliefPropagation::default()
            .refine(&sample.graph, &blurred(&sample.truth, 0.5))
            .unwrap();
        let overlap = scores(&refined.partition, &sample.truth).overlap;
        assert!(refined.converged && (overlap - 0.776).abs() < 0.02, "{overlap}");
        let gaps = refined.partition.assigned().map(|(node, label)| {
            f64::from(refined.confidence[node]) - f64::from(label == sample.truth[node])
        });
        assert!(gaps.sum::<f64>().abs() / 40_000.0 < 0.01);
    }
}

#[test]
fn belief_propagation_learns_uneven_blocks_at_every_row_width() {
    for groups in [3, 7, 12, 20, 40] {
        let sizes: Vec<usize> = (0..groups).map(|r| 60 + 30 * (r % 3)).collect();
        let rate =
            |r: usize, s: usize| if r == s { 16.0 / sizes[r] as f64 } else { 0.03 / groups as f64 };
        let rates: Vec<Vec<f64>> =
            (0..groups).map(|r| (0..groups).map(|s| rate(r, s)).collect()).collect();
        let sample = BlockModel::new(&sizes, &rates)
            .unwrap()
            .degrees(Degrees::PowerLaw(3.0))
            .sample()
            .unwrap();
        let refined = BeliefPropagation::default()
            .refine(&sample.graph, &blurred(&sample.truth, 0.4))
            .unwrap();
        assert!(scores(&refined.partition, &sample.truth).accuracy > 0.98, "{groups} groups");
    }
}

#[test]
fn known_nodes_stay_and_inform_below_the_threshold() {
    let sample = Planted::default().nodes(40_000).degree(4.0).snr(0.8).sample().unwrap();
    let known =
        KnownLabels::new((0..40_000).map(|node| sample.truth.get(node).filter(|_| node % 10 == 0)));
    let start = majority_rule(&sample.graph, known.partition(), Some(&known), 3).unwrap().partition;
    let refined =
        BeliefPropagation::default().known(Some(&known)).refine(&sample.graph, &start).unwrap();
    assert!(known.partition().assigned().all(|(node, class)| refined.partition[node] == class));
    // The limit is 0.344 on the other nodes, so 0.41 on all.
    assert!(scores(&refined.partition, &sample.truth).overlap > 0.38);
}

#[test]
fn modularity_matches_enumeration_on_a_small_graph() {
    let mut rng = random::stream(9, "test", 0);
    let graph = graph_where(9, |u, v| rng.gen_bool(if u % 3 == v % 3 { 0.95 } else { 0.15 }));
    let arcs = graph.targets().len() as f64;
    let modularity = |labels: &[u32]| -> f64 {
        let pairs = (0..9).flat_map(|u| (0..9).map(move |v| (u, v)));
        let excess = |(u, v): (usize, usize)| {
            let chance = (graph.degree(u) * graph.degree(v)) as f64 / arcs;
            f64::from(graph.neighbors(u).contains(&(v as u32))) - chance
        };
        pairs.filter(|&(u, v)| labels[u] == labels[v]).map(excess).sum::<f64>() / arcs
    };
    let all = (0..1_u32 << 16)
        .map(|code| modularity(&[0, 2, 4, 6, 8, 10, 12, 14, 16].map(|s| code >> s & 3)));
    let found = Multilevel::default().resolution(1.0).partition(&graph).unwrap();
    assert!((modularity(found.labels()) - all.fold(0.0, f64::max)).abs() < 1e-9);
    let counted = sbm_model::Pooled::of(&graph, &found).unwrap().modularity(1.0);
    assert!((counted - modularity(found.labels())).abs() < 1e-6);
}

#[test]
fn the_fitted_resolution_has_no_resolution_limit() {
    let ring = graph_where(150, |u, v| u / 5 == v / 5 || u == v + 1 || u - v == 149);
    assert_eq!(Multilevel::default().partition(&ring).unwrap().sizes(), [5; 30]);
    assert!(Multilevel::default().resolution(1.0).partition(&ring).unwrap().community_count() < 30);
    let sample =
        Lfr::default().nodes(5_000).degree(20.0).sizes(20, 100).mixing(0.6).sample().unwrap();
    assert!(
        scores(&Multilevel::default().partition(&sample.graph).unwrap(), &sample.truth).ami > 0.99
    );
}

#[test]
fn noise_has_no_evidence_and_any_count_can_be_asked_for() {
    let graph = Planted::default().nodes(2_000).degree(5.0).snr(0.0).sample().unwrap().graph;
    let found = Multilevel::default().partition(&graph).unwrap();
    assert!(BlockFit::new(&graph, &found).unwrap().evidence() <= 0.0);
    assert!((0..2_000).all(|node| (graph.degree(node) == 0) == (found[node] == UNASSIGNED)));
    for groups in [1, 2, 17, 1_500] {
        for counted in Multilevel::default().with_count(&graph, &found, groups).unwrap() {
            assert_eq!(counted.community_count(), groups);
        }
    }
    assert!(Multilevel::default().with_count(&graph, &found, 2_001).is_err());
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let sample =
        Planted::default().nodes(60_000).communities(5).degree(14.0).snr(7.0).sample().unwrap();
    let run = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let start = Multilevel::default().partition(&sample.graph).unwrap();
            let refined = BeliefPropagation::default().refine(&sample.graph, &start).unwrap();
            let bits: Vec<u32> = refined.confidence.iter().map(|p| p.to_bits()).collect();
            (start, refined.partition, bits)
        })
    };
    assert!(run(1) == run(5));
}
