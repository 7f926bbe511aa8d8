//! Graphs that people have, each with its right result.

use rand::Rng;
use rand_distr::StandardNormal;
use sbm_core::random::{self, Stream};
use sbm_core::{Graph, KnownLabels, Partition, Scores, UNASSIGNED};
use sbm_detect::{Detection, Detector, Note, Verdict};
use sbm_gen::{Heterogeneous, Lfr, Planted};
use sbm_tests::families::{self, Truth, graph, grid, pairs_where};
use sbm_tests::gauntlet::{ami, is_connected};
use sbm_tests::{Law, Streamed, weighted};

fn rng(seed: u64) -> Stream {
    random::stream(seed, "cases", 0)
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

fn planted((edges, truth): (Vec<(u32, u32)>, Truth)) -> (Graph, Partition) {
    let Truth::Planted(truth) = truth else { panic!("the family has no partition") };
    (Graph::from_edges(truth.node_count(), &edges).unwrap(), truth)
}

fn by(nodes: u32, group: impl Fn(u32) -> u32) -> Partition {
    Partition::new((0..nodes).map(group).collect()).canonical()
}

fn detect(graph: &Graph) -> Detection {
    Detector::default().detect(graph).unwrap()
}

fn streamed(graph: &Graph) -> Detection {
    Detector::default().detect_streamed(&Streamed(graph)).unwrap()
}

/// The communities that are not fragments.
fn main_count(found: &Detection) -> usize {
    found.communities() - found.fragments()
}

#[test]
fn random_weights_on_a_random_graph_are_no_structure() {
    let noise = graph(&families::scattered(10_000, 80_000, &mut rng(1)));
    for law in [Law::Geometric, Law::LogNormal, Law::Pareto] {
        let found = detect(&law.apply(&noise, 1));
        assert_eq!((found.verdict(), found.communities()), (Verdict::Random, 1), "{law:?}");
        assert!(found.confidence().iter().all(|confidence| confidence.is_nan()));
    }
}

#[test]
fn random_weights_leave_clear_blocks_as_they_are() {
    let (plain, _) = planted(families::blocks(&[1_000; 4], 12, 4, &mut rng(2)));
    let without = detect(&plain);
    for law in Law::ALL {
        let graph = law.apply(&plain, 2);
        for found in [detect(&graph), streamed(&graph)] {
            assert!(
                found.communities() == 4 && ami(found.partition(), without.partition()) > 0.99,
                "{law:?}"
            );
        }
    }
}

#[test]
fn weights_alone_are_structure_down_to_the_limit() {
    // Belief propagation with the true parameters reaches 0.781.
    let sample = Planted::default().nodes(12_000).degree(10.0).snr(0.0).sample().unwrap();
    let inside = |u: u32, v: u32| f64::from(sample.truth[u as usize] == sample.truth[v as usize]);
    let found = detect(&weighted(&sample.graph, 3, |rng, u, v| (inside(u, v) + normal(rng)).exp()));
    assert_eq!(main_count(&found), 2);
    assert!(Scores::new(found.partition(), &sample.truth).unwrap().overlap > 0.751);
}

#[test]
fn a_similarity_matrix_has_its_groups() {
    let complete = graph(&pairs_where(200, |_, _| true));
    let similar = |rng: &mut Stream, u: u32, v: u32| {
        0.4 + 0.2 * f64::from(u % 5 == v % 5) + 0.05 * normal(rng)
    };
    assert_eq!(detect(&weighted(&complete, 4, similar)).partition(), &by(200, |node| node % 5));
}

#[test]
fn flows_between_unequal_masses_are_grouped_by_their_bonus() {
    let masses: Vec<f64> = (0..120).map(|node| (1.5 * normal(&mut rng(node))).exp()).collect();
    let flows = |bonus: f64| {
        let flow = |_: &mut Stream, u: u32, v: u32| {
            masses[u as usize] * masses[v as usize] * if u % 4 == v % 4 { bonus } else { 1.0 }
        };
        detect(&weighted(&graph(&pairs_where(120, |_, _| true)), 5, flow))
    };
    assert_eq!(flows(3.0).partition(), &by(120, |node| node % 4));
    assert_eq!(flows(1.0).verdict(), Verdict::Random);
}

#[test]
fn repeated_rows_are_weights() {
    let rows = |(u, v): (u32, u32)| vec![(u, v); if u / 10 == v / 10 { 20 } else { 1 }];
    let rows: Vec<_> = pairs_where(30, |_, _| true).into_iter().flat_map(rows).collect();
    assert_eq!(
        detect(&Graph::from_repeated_edges(30, &rows).unwrap()).partition(),
        &by(30, |node| node / 10)
    );
}

#[test]
fn hubs_are_no_structure_with_their_repeats_dropped_or_counted() {
    let alarms = (0..25).flat_map(|seed| {
        let edges = families::zipf(3_000, 1_000, &mut rng(seed));
        [Graph::from_edges, Graph::from_repeated_edges]
            .map(|build| detect(&build(3_000, &edges).unwrap()).has_structure())
    });
    assert!(alarms.filter(|&alarm| alarm).count() <= 1);
}

#[test]
fn weights_that_only_follow_the_nodes_are_no_structure() {
    let rng = &mut rng(14);
    let activity: Vec<f64> = (0..400).map(|_| (1.5 * normal(rng)).exp()).collect();
    let who = rand::distributions::WeightedIndex::new(&activity).unwrap();
    let log: Vec<_> =
        (0..60_000).map(|_| (rng.sample(&who) as u32, rng.sample(&who) as u32)).collect();
    let sparse = graph(&families::scattered(400, 2_000, rng));
    let gravity = weighted(&sparse, 14, |_, u, v| activity[u as usize] * activity[v as usize]);
    for graph in [Graph::from_repeated_edges(400, &log).unwrap(), gravity] {
        assert_eq!(detect(&graph).verdict(), Verdict::Random);
    }
}

#[test]
fn blobs_of_nearest_neighbours_are_not_cut_into_patches() {
    let rng = &mut rng(15);
    let points: Vec<_> = (0..1_600)
        .map(|point| (f64::from(point / 400) * 20.0 + normal(rng), normal(rng)))
        .collect();
    let nearest = |from: u32| {
        let gap = |to: &u32| {
            let (one, other) = (points[from as usize], points[*to as usize]);
            (one.0 - other.0).hypot(one.1 - other.1).to_bits()
        };
        let mut others: Vec<u32> = (0..1_600).collect();
        others.sort_by_cached_key(gap);
        others[1..=10].iter().map(|&to| (from, to)).collect::<Vec<_>>()
    };
    let found = detect(&graph(&(0..1_600).flat_map(nearest).collect::<Vec<_>>()));
    assert!(found.communities() <= 16 && found.levels().len() == 2, "{}", found.communities());
}

#[test]
fn nested_blocks_are_told_apart_when_streamed() {
    let chance = |u: u32, v: u32| {
        [0.003, 0.06, 0.35][usize::from(u / 160 == v / 160) + usize::from(u / 40 == v / 40)]
    };
    let rng = &mut rng(16);
    let graph = graph(&pairs_where(640, |u, v| rng.gen_bool(chance(u, v))));
    assert!(ami(streamed(&graph).partition(), &by(640, |node| node / 40)) > 0.98);
}

#[test]
fn a_hub_is_no_community_by_itself() {
    let windmill = graph(&pairs_where(61, |u, v| u == 60 || u / 6 == v / 6));
    assert_eq!(detect(&windmill).partition().sizes(), [7, 6, 6, 6, 6, 6, 6, 6, 6, 6]);
}

#[test]
fn components_are_never_joined() {
    let mut edges: Vec<_> = (0..500).map(|pair| (2 * pair, 2 * pair + 1)).collect();
    assert_eq!(detect(&graph(&edges)).partition(), &by(1_000, |node| node / 2));
    edges.extend(pairs_where(30, |_, _| true).iter().map(|(u, v)| (1_000 + u, 1_000 + v)));
    for resolution in [None, Some(1.0)] {
        let found = Detector::default().resolution(resolution).detect(&graph(&edges)).unwrap();
        assert_eq!(found.partition(), &by(1_030, |node| (node / 2).min(500)));
        assert_eq!(found.fragments(), 500);
    }
}

#[test]
fn fragments_are_communities_unless_a_count_leaves_them_out() {
    let (mut edges, _) = families::blocks(&[100; 3], 14, 1, &mut rng(6));
    edges.extend([(300, 301), (302, 303), (303, 304), (302, 304)]);
    let (graph, right) =
        (graph(&edges), by(305, |node| (node / 100).min(3) + u32::from(node > 301)));
    let found = detect(&graph);
    assert_eq!((found.partition(), found.fragments()), (&right, 2));
    let three = Detector::default().communities(3).detect(&graph).unwrap();
    assert_eq!(
        (three.communities(), &three.partition().labels()[300..]),
        (3, &[UNASSIGNED; 5][..])
    );
    assert_eq!(Detector::default().communities(5).detect(&graph).unwrap().partition(), &right);
}

#[test]
fn no_detached_pair_is_split() {
    let mut edges: Vec<_> = (0..3).flat_map(|hub| (3..23).map(move |leaf| (hub, leaf))).collect();
    edges.extend((0..12).map(|pair| (23 + 2 * pair, 24 + 2 * pair)));
    let found = detect(&graph(&edges));
    assert_eq!(found.partition(), &by(47, |node| node.saturating_sub(21) / 2));
}

#[test]
fn toy_graphs_get_their_best_partition() {
    for (cliques, size) in [(2, 3), (2, 4), (4, 4)] {
        let nodes = cliques * size;
        let ring = |u: u32, v: u32| {
            u / size == v / size || u == v + 1 || cliques > 2 && u - v == nodes - 1
        };
        let found = detect(&graph(&pairs_where(nodes, ring)));
        assert_eq!(found.partition(), &by(nodes, |node| node / size));
        assert_ne!(found.verdict(), Verdict::Random);
    }
    let triangles = graph(&pairs_where(6, |u, v| u / 3 == v / 3 || u == v + 1));
    assert_eq!(detect(&triangles).verdict(), Verdict::TooSmall);
}

#[test]
fn hubs_stay_with_their_leaves() {
    let (graph, truth) = planted(families::ring_of_hubs(12, 30));
    let found = detect(&graph);
    assert_eq!((found.partition(), found.has_structure()), (&truth, true));
}

#[test]
fn users_and_items_are_grouped_together_at_any_size() {
    for groups in [80, 120] {
        let (graph, truth) = planted(families::users_and_items(groups, 100, 0.85, &mut rng(7)));
        let found = detect(&graph);
        assert!(main_count(&found) == groups as usize && ami(found.partition(), &truth) > 0.98);
    }
}

#[test]
fn a_grid_falls_into_compact_regions() {
    for side in [8, 225] {
        let graph = graph(&grid(side, 0));
        let found = detect(&graph);
        let inside = graph
            .edges()
            .filter(|&(u, v, _)| found.partition()[u as usize] == found.partition()[v as usize]);
        assert!(
            found.has_structure()
                && found.communities() > 2
                && is_connected(&graph, found.partition())
        );
        assert!(inside.count() as f64 > 0.7 * graph.edge_count() as f64);
    }
}

#[test]
fn two_communities_are_cut_at_the_bottleneck() {
    let halves = |edges: &[_]| Detector::default().communities(2).detect(&graph(edges)).unwrap();
    let grids = [grid(200, 0), grid(200, 40_000), vec![(39_999, 40_000)]].concat();
    assert_eq!(halves(&grids).partition(), &by(80_000, |node| node / 40_000));
    for nodes in [10, 100, 5_000] {
        let path: Vec<_> = (1..nodes).map(|node| (node - 1, node)).collect();
        let found = halves(&path);
        assert!(is_connected(&graph(&path), found.partition()));
        assert!(
            found.partition().sizes()[0].abs_diff(nodes as usize / 2) <= nodes as usize / 100,
            "{:?}",
            found.partition().sizes()
        );
    }
}

#[test]
fn blocks_of_very_different_sizes_are_all_found() {
    let (graph, truth) = planted(families::blocks(&[50_000, 5_000, 500, 50], 12, 3, &mut rng(8)));
    let found = detect(&graph);
    assert!(
        found.communities() == 4
            && Scores::new(found.partition(), &truth).unwrap().accuracy > 0.999
    );
    let (graph, truth) = planted(families::blocks(&[50_000, 500], 12, 3, &mut rng(8)));
    assert!(ami(streamed(&graph).partition(), &truth) > 0.98);
}

#[test]
fn tiny_clusters_in_a_dense_graph_are_recovered_exactly() {
    let kinds: [(&[_], f64); 3] = [
        (&[(1, 290, 0.6), (1, 10, 1.0)], 0.08),
        (&[(4, 5, 1.0), (8, 35, 0.8)], 0.01),
        (&[(1, 150, 0.7), (15, 10, 1.0)], 0.08),
    ];
    for (kinds, q) in kinds {
        let (sizes, p): (Vec<_>, Vec<_>) =
            kinds.iter().flat_map(|&(count, size, p)| vec![(size, p); count]).unzip();
        let sample = Heterogeneous::new(&sizes, &p, q).seed(21).sample().unwrap();
        assert_eq!(detect(&sample.graph).partition(), &sample.truth.canonical());
    }
}

#[test]
fn much_mixed_communities_are_found() {
    let sample =
        Lfr::default().nodes(20_000).degree(20.0).sizes(20, 200).mixing(0.7).sample().unwrap();
    assert!(ami(detect(&sample.graph).partition(), &sample.truth) > 0.96);
}

#[test]
fn streamed_extremes_are_as_in_memory() {
    let triangles =
        (0..20_000).flat_map(|t| [(0, 1), (1, 2), (0, 2)].map(|(u, v)| (3 * t + u, 3 * t + v)));
    let extremes = [
        (pairs_where(35, |u, v| u >= 30 && v < 30), 1),
        (pairs_where(1_500, |_, _| true), 1),
        (triangles.collect(), 20_000),
    ];
    for (edges, count) in extremes {
        let (held, streamed) = (detect(&graph(&edges)), streamed(&graph(&edges)));
        assert_eq!((held.partition(), held.verdict()), (streamed.partition(), streamed.verdict()));
        assert_eq!((held.communities(), held.has_structure()), (count, count > 1));
    }
    let (club, _) = planted(families::blocks(&[17; 2], 6, 1, &mut rng(9)));
    let alone = Detector::default().communities(34).detect_streamed(&Streamed(&club)).unwrap();
    assert_eq!(alone.partition().sizes(), [1; 34]);
}

#[test]
fn a_long_run_of_isolated_nodes_leaves_the_evidence_as_it_is() {
    let (edges, _) = families::blocks(&[2_000; 2], 10, 2, &mut rng(12));
    let evidence = |nodes| streamed(&Graph::from_edges(nodes, &edges).unwrap()).winner().evidence;
    let (plain, padded) = (evidence(4_000).nats(), evidence(20_000).nats());
    assert!((padded / plain - 1.0).abs() < 0.01, "{plain} {padded}");
}

#[test]
fn two_topics_are_not_parted_by_the_length_of_their_texts() {
    // Long texts share a word with nearly every other, and short ones with few. Topics set the weights.
    let (mut rng, mut edges, mut weights) = (rng(13), Vec::new(), Vec::new());
    for (u, v) in pairs_where(300, |_, _| true) {
        if rng.gen_bool([0.95, 0.15, 0.2][usize::from(u % 3 == 0) + usize::from(v % 3 == 0)]) {
            let boost = if u / 150 == v / 150 { 0.7 } else { 0.0 };
            edges.push((u, v));
            weights.push((normal(&mut rng) + boost).exp());
        }
    }
    let graph = Graph::from_weighted_edges(300, &edges, &weights).unwrap();
    let found = Detector::default().communities(2).detect(&graph).unwrap();
    assert!(ami(found.partition(), &by(300, |node| node / 150)) > 0.8);
}

#[test]
fn a_start_that_no_longer_fits_is_replaced() {
    let (graph, truth) = planted(families::blocks(&[100; 3], 14, 1, &mut rng(10)));
    for resolution in [None, Some(1.0)] {
        let detector = Detector::default().resolution(resolution).start(&by(300, |_| 0));
        let found = detector.detect(&graph).unwrap();
        assert_eq!(found.partition().canonical(), truth);
        assert!(resolution.is_some() || found.notes().contains(&Note::StartReplaced));
    }
}

#[test]
fn known_classes_leave_room_for_the_count() {
    for blocks in [3, 8] {
        let (graph, truth) = planted(families::blocks(&vec![100; blocks], 14, 2, &mut rng(11)));
        let known = KnownLabels::new(
            (0..100 * blocks).map(|node| truth.get(node).filter(|_| node < 300 && node % 10 == 0)),
        );
        let found = Detector::default().known(&known).communities(8).detect(&graph).unwrap();
        assert!(found.communities() == 8 && ami(found.partition(), &truth) > 0.9);
    }
}

#[test]
fn many_known_classes_take_no_table_for_each() {
    let (graph, truth) = planted(families::blocks(&[50; 1_000], 10, 4, &mut rng(12)));
    let known =
        KnownLabels::new((0..50_000).map(|node| truth.get(node).filter(|_| node % 25 == 0)));
    let found = Detector::default().known(&known).detect(&graph).unwrap();
    assert!(found.phases().iter().all(|(phase, _)| *phase != "spread"), "the labels were diffused");
    assert!(
        truth.assigned().filter(|&(node, class)| found.partition()[node] == class).count() > 49_500
    );
}

#[test]
fn names_that_may_be_swapped_have_a_low_confidence() {
    for seed in 0..4 {
        let sample =
            Planted::default().nodes(20_000).degree(4.0).snr(1.6).seed(seed).sample().unwrap();
        let free = detect(&sample.graph);
        let mut nodes: Vec<usize> = free.partition().assigned().map(|(node, _)| node).collect();
        nodes.sort_by(|&a, &b| free.confidence()[a].total_cmp(&free.confidence()[b]));
        let known = KnownLabels::new(
            (0..20_000).map(|node| sample.truth.get(node).filter(|_| nodes[..200].contains(&node))),
        );
        let found = Detector::default().known(&known).detect(&sample.graph).unwrap();
        let mean = |value: &dyn Fn(usize, u32) -> f32| {
            found.partition().assigned().map(|(node, label)| value(node, label)).sum::<f32>()
                / nodes.len() as f32
        };
        let (right, sure) = (
            mean(&|node, label| f32::from(label == sample.truth[node])),
            mean(&|node, _| found.confidence()[node]),
        );
        assert!(sure < 0.7 || right > 0.75, "{seed}: {right} are right, at confidence {sure}");
    }
}

#[test]
fn communities_are_connected_where_hubs_bridge_them() {
    let model = Lfr::default().nodes(4_000).degree(6.0).max_degree(200).sizes(20, 400).mixing(0.45);
    let graph = model.sample().unwrap().graph;
    for detector in [Detector::default(), Detector::default().resolution(1.0)] {
        assert!(is_connected(&graph, detector.detect(&graph).unwrap().partition()));
    }
}

#[test]
fn a_full_two_mode_table_is_grouped_by_its_weights() {
    let table = graph(&pairs_where(39, |u, v| u >= 15 && v < 15));
    let tonnage = |rng: &mut Stream, u: u32, v: u32| {
        normal(rng).exp() * if u % 3 == v % 3 { 55.0 } else { 1.0 }
    };
    assert_eq!(detect(&weighted(&table, 13, tonnage)).partition(), &by(39, |node| node % 3));
}
