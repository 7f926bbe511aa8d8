//! The detector on graphs whose answer is known by construction or by theory.

use rand::Rng;
use sbm_core::{Graph, KnownLabels, Partition, Scores, UNASSIGNED, random};
use sbm_detect::{
    Detection, Detector, Error, Method, Note, Options, OptionsError, Pattern, Refinement, Verdict,
};
use sbm_gen::{Degrees, Lfr, Planted, Sample, bayes_overlap};

const METHODS: [Method; 4] = [Method::Auto, Method::Bethe, Method::Triplet, Method::Multilevel];

fn pairs(nodes: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..nodes).flat_map(|u| (0..u).map(move |v| (u, v)))
}

fn graph_where(nodes: u32, mut joined: impl FnMut(u32, u32) -> bool) -> Graph {
    let edges: Vec<_> = pairs(nodes).filter(|&(u, v)| joined(u, v)).collect();
    Graph::from_edges(nodes as usize, &edges).unwrap()
}

fn planted(nodes: usize, groups: usize, degree: f64, snr: f64) -> Planted {
    Planted::default().nodes(nodes).communities(groups).degree(degree).snr(snr).seed(11)
}

fn detect(graph: &Graph) -> Detection {
    Detector::default().detect(graph).unwrap()
}

fn scores(found: &Detection, truth: &Partition) -> Scores {
    Scores::new(found.partition(), truth).unwrap()
}

#[test]
fn sparse_blocks_are_counted_and_recovered_to_the_bayes_limit() {
    for assortative in [true, false] {
        let Sample { graph, truth } =
            planted(50_000, 2, 4.0, 1.8).assortative(assortative).sample().unwrap();
        let found = detect(&graph);
        assert_eq!((found.communities() - found.fragments(), found.has_structure()), (2, true));
        assert_eq!(found.pattern() == Pattern::Communities, assortative);
        assert!(
            (scores(&found, &truth).overlap - bayes_overlap(4.0, 1.8, 0.0).unwrap()).abs() < 0.02
        );
    }
    let Sample { graph, truth } =
        planted(20_000, 6, 14.0, 2.5).degrees(Degrees::PowerLaw(2.8)).sample().unwrap();
    let found = detect(&graph);
    assert_eq!(found.communities() - found.fragments(), 6);
    assert!(scores(&found, &truth).overlap > 0.8);
}

#[test]
fn random_graphs_rarely_show_structure() {
    // At degree 1 a random graph is a forest of trees of every size.
    for (nodes, degree, degrees) in
        [(500, 5.0, Degrees::Even), (500, 5.0, Degrees::PowerLaw(2.3)), (3_000, 1.0, Degrees::Even)]
    {
        let alarms = (0..100).filter(|&seed| {
            let model = planted(nodes, 1, degree, 0.0).degrees(degrees.clone()).seed(seed);
            let graph = model.sample().unwrap().graph;
            let found = detect(&graph);
            let pieces = graph.components().sizes().iter().filter(|&&size| size > 1).count();
            assert_eq!(found.has_structure(), found.communities() > pieces);
            found.has_structure()
        });
        assert!(alarms.count() <= 3, "{degrees:?}");
    }
}

#[test]
fn cliques_are_counted_whether_apart_or_in_a_ring() {
    let with_isolated = detect(&graph_where(13, |u, v| u < 10 && u / 5 == v / 5));
    assert_eq!(with_isolated.partition().labels()[8..], [1, 1, UNASSIGNED, UNASSIGNED, UNASSIGNED]);
    assert!(with_isolated.communities() == 2 && with_isolated.confidence()[12].is_nan());
    assert_eq!(detect(&graph_where(6, |u, v| u / 3 == v / 3)).partition().sizes(), [3, 3]);
    for size in [3, 4, 5, 12] {
        assert_eq!(
            detect(&graph_where(6 * size, |u, v| u % 6 == v % 6)).communities(),
            6,
            "{size}"
        );
    }
    let ring = graph_where(150, |u, v| u / 5 == v / 5 || u == v + 1 || u - v == 149);
    assert_eq!(detect(&ring).partition().sizes(), [5; 30]);
}

#[test]
fn many_small_communities_are_all_found() {
    let Sample { graph, truth } =
        Lfr::default().nodes(8_000).sizes(20, 60).mixing(0.6).sample().unwrap();
    let found = detect(&graph);
    assert_eq!((found.communities(), found.levels().len()), (truth.community_count(), 1));
    assert!(scores(&found, &truth).ami > 0.995);
}

#[test]
fn a_given_count_is_met_exactly_or_refused() {
    let graph = planted(600, 3, 30.0, 14.0).sample().unwrap().graph;
    for method in METHODS {
        for groups in [1, 2, 5, 70] {
            let found =
                Detector::default().method(method).communities(groups).detect(&graph).unwrap();
            assert_eq!(found.communities(), groups, "{method}");
        }
        assert!(Detector::default().method(method).communities(601).detect(&graph).is_err());
    }
    let five = Detector::default().communities(5).detect(&graph).unwrap();
    assert!(five.notes().contains(&Note::FewerSupported { supported: 3 }));
}

#[test]
fn weights_count_in_every_method_and_their_unit_does_not() {
    let edges: Vec<_> = pairs(20).collect();
    let weighted = |unit: f64| {
        let weight = |&(u, v): &(u32, u32)| unit * if u / 10 == v / 10 { 10.0 } else { 0.1 };
        Graph::from_weighted_edges(20, &edges, &edges.iter().map(weight).collect::<Vec<_>>())
            .unwrap()
    };
    for method in METHODS {
        let run = |unit| Detector::default().method(method).detect(&weighted(unit)).unwrap();
        assert_eq!(run(1.0).partition().labels(), [[0; 10], [1; 10]].concat(), "{method}");
        assert_eq!(run(1.0).confidence(), run(3.7e-9).confidence());
    }
}

#[test]
fn a_few_heavy_edges_at_every_node_are_structure() {
    let edges: Vec<_> = pairs(1_000).collect();
    let weights: Vec<_> =
        edges.iter().map(|(u, v)| if u / 5 == v / 5 { 10.0 } else { 0.01 }).collect();
    let graph = Graph::from_weighted_edges(1_000, &edges, &weights).unwrap();
    assert_eq!(detect(&graph).partition().sizes(), [5; 200]);
}

#[test]
fn random_weights_are_no_structure() {
    let alarms = (0..40).filter(|&seed| {
        let graph = planted(1_000, 1, 8.0, 0.0).seed(seed).sample().unwrap().graph;
        let (mut rng, edges) =
            (random::stream(seed, "test", 0), graph.edges().map(|(u, v, _)| (u, v)));
        let edges: Vec<_> = edges.collect();
        let weights: Vec<f64> =
            edges.iter().map(|_| rng.gen_range(1e-9_f64..1.0).powf(-0.6)).collect();
        detect(&Graph::from_weighted_edges(1_000, &edges, &weights).unwrap()).has_structure()
    });
    assert!(alarms.count() <= 3);
}

#[test]
fn known_labels_number_the_communities_and_reach_only_their_components() {
    let graph = graph_where(18, |u, v| u / 6 == v / 6);
    let known = KnownLabels::new(
        (0..18).map(|node| [(0, 1), (7, 0)].iter().find(|k| k.0 == node).map(|k| k.1)),
    );
    for method in METHODS {
        let found = Detector::default().method(method).known(&known).detect(&graph).unwrap();
        assert_eq!(
            found.partition().labels(),
            [[1; 6], [0; 6], [UNASSIGNED; 6]].concat(),
            "{method}"
        );
    }
    let too_few = Detector::default().known(&known).communities(1).detect(&graph);
    assert!(matches!(too_few, Err(Error::TooFewCommunities { .. })));
}

#[test]
fn known_labels_are_kept_and_reach_the_bayes_limit() {
    for (snr, one_in) in [(0.8, 10), (1.6, 10)] {
        let Sample { graph, truth } = planted(50_000, 2, 4.0, snr).sample().unwrap();
        let part = |known| {
            KnownLabels::new(
                (0..50_000).map(|i| truth.get(i).filter(|_| (i % one_in == 0) == known)),
            )
        };
        let (known, rest) = (part(true), part(false));
        let found = Detector::default().known(&known).detect(&graph).unwrap();
        assert!(known.partition().assigned().all(|(node, class)| found.partition()[node] == class));
        let limit = bayes_overlap(4.0, snr, 0.1).unwrap();
        assert!((scores(&found, rest.partition()).overlap - limit).abs() < 0.025, "{snr}");
    }
}

#[test]
fn an_earlier_result_keeps_its_numbers() {
    let Sample { graph, truth } = planted(3_000, 4, 20.0, 8.0).sample().unwrap();
    let renumbered = truth.relabelled(&[7, 2, 40, 3]);
    let earlier = renumbered.labels().iter().enumerate();
    let earlier = Partition::new(
        earlier.map(|(node, &l)| if node % 5 == 0 { UNASSIGNED } else { l }).collect(),
    );
    let found = Detector::default().start(&earlier).detect(&graph).unwrap();
    let same = found.partition().labels().iter().zip(renumbered.labels()).filter(|(a, b)| a == b);
    assert!(same.count() > 2_990 && found.notes().contains(&Note::StartKept));
}

#[test]
fn an_earlier_result_with_many_communities_is_refined() {
    let graph = graph_where(800, |u, v| u / 8 == v / 8 || u == v + 1);
    let truth: Vec<u32> = (0..800).map(|node| node / 8).collect();
    let mut earlier = truth.clone();
    earlier[3] = 50;
    let earlier = Partition::new(earlier);
    let found = Detector::default().start(&earlier).detect(&graph).unwrap();
    assert!(found.notes().contains(&Note::StartKept));
    assert_eq!(found.partition().labels(), truth);
}

#[test]
fn no_small_graph_breaks_any_setting() {
    let mut rng = random::stream(4, "test", 0);
    let refinements = [
        Refinement::Auto,
        Refinement::None,
        Refinement::Majority,
        Refinement::BeliefPropagation,
        Refinement::Moves,
    ];
    for case in 0..1_500 {
        let nodes = rng.gen_range(2..if case % 10 == 0 { 90 } else { 14 });
        let density = rng.gen_range(0.0_f64..1.0).powi(3);
        let edges: Vec<_> =
            pairs(nodes).filter(|&(u, _)| u == 1 || rng.gen_bool(density)).collect();
        let spread = [0.0, 1.0, 40.0][case % 3];
        let weights: Vec<f64> =
            edges.iter().map(|_| (spread * rng.gen_range(-1.0_f64..1.0)).exp()).collect();
        let graph = Graph::from_weighted_edges(nodes as usize, &edges, &weights).unwrap();
        let linked = (0..nodes as usize).filter(|&node| graph.degree(node) > 0).count();
        let mut some = || {
            KnownLabels::new(
                (0..nodes).map(|node| (node < 2 || rng.gen_bool(0.2)).then_some(node % 2)),
            )
        };
        let (known, start) = (some(), some());
        let known = rng.gen_bool(0.25).then_some(&known);
        let groups =
            (known.is_none() && rng.gen_bool(0.5)).then(|| rng.gen_range(1..=linked.min(64)));
        let detector = Detector::default()
            .method(METHODS[rng.gen_range(0..4)])
            .refinement(refinements[rng.gen_range(0..5)])
            .communities(groups)
            .known(known)
            .start(rng.gen_bool(0.25).then(|| start.partition()));
        let found =
            detector.detect(&graph).unwrap_or_else(|error| panic!("{case}: {error}: {detector:?}"));
        assert!(groups.is_none_or(|groups| groups == found.communities()), "{case}: {detector:?}");
        for (node, confidence) in found.confidence().iter().enumerate() {
            let placed = found.partition().get(node).is_some();
            let undivided =
                found.verdict() == Verdict::Random && groups.is_none() && known.is_none();
            let is_probability = (0.0..=1.0001).contains(confidence);
            assert!(
                placed == is_probability || undivided && confidence.is_nan(),
                "{case}: {confidence}: {detector:?}"
            );
            let may_lack = known.is_some()
                || found.notes().iter().any(|note| matches!(note, Note::FragmentsLeftOut { .. }));
            assert!(may_lack || placed == (graph.degree(node) > 0), "{case}: {detector:?}");
        }
        assert!(found.winner().evidence.nats().is_finite(), "{case}: {detector:?}");
    }
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let lfr = Lfr::default().nodes(30_000).mixing(0.5).sample().unwrap().graph;
    for graph in [planted(60_000, 3, 8.0, 2.5).sample().unwrap().graph, lfr] {
        let run = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool.install(|| detect(&graph));
            let bits: Vec<u32> = found.confidence().iter().map(|p| p.to_bits()).collect();
            (found.partition().clone(), bits)
        };
        assert!(run(1) == run(2) && run(1) == run(8));
    }
}

#[test]
fn options_are_checked_once_and_can_be_stored() {
    let options =
        Options { communities: Some(3), method: Method::Triplet, seed: 7, ..Options::default() };
    let stored = serde_json::to_string(&options).unwrap();
    assert_eq!(serde_json::from_str::<Options>(&stored).unwrap(), options);
    let refused = |options, streamed| Detector::new(options, streamed).unwrap_err();
    assert_eq!(
        refused(Options { resolution: Some(1.0), ..options.clone() }, false),
        OptionsError::ResolutionUnused
    );
    assert_eq!(
        refused(Options { method: Method::Convex, ..options }, true),
        OptionsError::NeedsMemory(Method::Convex)
    );
    let spread = Detector::default().method(Method::Spread).detect(&graph_where(4, |_, _| true));
    assert!(matches!(spread, Err(Error::Options(OptionsError::NothingToSpread))));
}

#[test]
fn the_spread_method_spreads() {
    let graph = graph_where(18, |u, v| u / 6 == v / 6 || u == v + 1);
    let seeds = Partition::new(
        (0..18).map(|node| if node % 6 == 2 { node / 6 } else { UNASSIGNED }).collect(),
    );
    let found = Detector::default().method(Method::Spread).start(&seeds).detect(&graph).unwrap();
    assert!(found.attempts().iter().all(|attempt| attempt.method == Method::Spread));
    assert_eq!(found.partition().labels(), [[0; 6], [1; 6], [2; 6]].concat());
}

#[test]
fn the_regular_method_gives_every_node_a_probability() {
    // Three rings of triangles are regular, and have no two sides.
    let graph = graph_where(63, |u, v| u / 21 == v / 21 && (u - v <= 2 || u - v >= 19));
    let found = Detector::default().method(Method::Regular).detect(&graph).unwrap();
    assert!(!found.proof().unwrap().is_certified());
    assert!(found.confidence().iter().all(|confidence| (0.0..=1.0).contains(confidence)));
}
