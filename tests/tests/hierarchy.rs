//! Levels, limits on size, runners-up, and updates of an earlier result.

use rand::Rng;
use sbm_core::{Changes, EdgeSource, Graph, KnownLabels, Partition, Scores, UNASSIGNED, random};
use sbm_detect::{Detection, Detector, Error, Note, OptionsError};
use sbm_gen::{BlockModel, Lfr, Planted};
use sbm_model::Pooled;
use sbm_tests::{Streamed, nested};

fn all_levels() -> Detector {
    Detector::default().all_levels(true)
}

fn counts(found: &Detection) -> Vec<usize> {
    found.levels().iter().map(Partition::occupied).collect()
}

fn ami(found: &Partition, truth: &Partition) -> f64 {
    Scores::new(found, truth).unwrap().ami
}

fn is_connected(graph: &dyn EdgeSource, level: &Partition) -> bool {
    graph.pieces(level).unwrap().community_count() == level.occupied()
}

fn graph_of(nodes: usize, edges: impl Iterator<Item = (u32, u32)>) -> Graph {
    Graph::from_edges(nodes, &edges.collect::<Vec<_>>()).unwrap()
}

/// Each point is joined to those near it, so there are patches at every scale and no units.
fn geometric(nodes: usize, seed: u64) -> Graph {
    let (mut rng, side) = (random::stream(seed, "test", 0), (nodes as f64).sqrt() as u32);
    let near = |node: u32| {
        let mut step = |at: u32| (at + side + rng.gen_range(0..7) - 3) % side;
        (node, step(node / side) * side + step(node % side))
    };
    graph_of((side * side) as usize, (0..side * side).flat_map(|node| [node; 4]).map(near))
}

/// With one edge in a hundred moved to a random pair.
fn changed(graph: &Graph) -> Graph {
    let (mut rng, nodes) = (random::stream(3, "test", 1), graph.node_count() as u32);
    let moved = |(u, v, _)| {
        if rng.gen_bool(0.01) { (rng.gen_range(0..nodes), rng.gen_range(0..nodes)) } else { (u, v) }
    };
    graph_of(graph.node_count(), graph.edges().map(moved))
}

fn kept(old: &Partition, new: &Partition) -> f64 {
    old.labels().iter().zip(new.labels()).filter(|(old, new)| old == new).count() as f64
        / old.node_count() as f64
}

#[test]
fn every_level_of_a_planted_hierarchy_is_found() {
    let models: [(&[usize], usize, &[f64]); 5] = [
        (&[3, 3, 3], 12, &[1.0, 3.0, 6.0, 9.0]),
        (&[2, 2, 2, 2], 100, &[1.0, 2.0, 4.0, 6.0, 14.0]),
        (&[2, 5, 3], 80, &[1.0, 2.0, 4.0, 12.0]),
        (&[4, 4, 4, 4], 30, &[0.5, 1.0, 2.0, 4.0, 10.0]),
        (&[6, 6, 6], 40, &[1.0, 2.0, 3.0, 11.0]),
    ];
    for (branches, size, degrees) in models {
        let (graph, levels) = nested(branches, size, degrees, 1);
        for edges in [&graph as &dyn EdgeSource, &Streamed(&graph)] {
            let found = all_levels().detect_streamed(edges).unwrap();
            assert_eq!(found.levels().len(), levels.len(), "{branches:?}: {:?}", counts(&found));
            for (level, truth) in found.levels().iter().zip(&levels) {
                assert!(ami(level, truth) > 0.97 && is_connected(&graph, level), "{branches:?}");
            }
        }
    }
}

#[test]
fn flat_models_and_noise_have_one_level() {
    for seed in 0..4 {
        let mut rng = random::stream(seed, "test", 0);
        let uneven: Vec<f64> = (0..400).map(|_| rng.gen_range(0.0..0.006)).collect();
        let rate =
            |r: usize, s: usize| if r == s { 0.15 } else { uneven[20 * r.max(s) + r.min(s)] };
        let rates: Vec<Vec<f64>> = (0..20).map(|r| (0..20).map(|s| rate(r, s)).collect()).collect();
        let sizes: Vec<usize> = (0..20).map(|_| rng.gen_range(100..300)).collect();
        let planted = Planted::default().nodes(3_000).degree(14.0).seed(seed);
        let graphs = [
            BlockModel::new(&sizes, &rates).unwrap().seed(seed).sample().unwrap().graph,
            nested(&[4], 300, &[4.0, 12.0], seed).0,
            nested(&[150], 30, &[3.0, 10.0], seed).0,
            planted.clone().communities(6).snr(3.0).sample().unwrap().graph,
            planted.snr(0.0).sample().unwrap().graph,
            Lfr::default().nodes(4_000).seed(seed).sample().unwrap().graph,
        ];
        for (model, graph) in graphs.iter().enumerate() {
            let found = all_levels().detect(graph).unwrap();
            assert_eq!(found.levels().len(), 1, "model {model}, seed {seed}: {:?}", counts(&found));
        }
    }
}

#[test]
fn a_level_can_be_picked_and_the_default_is_the_same_for_every_seed() {
    let (graph, levels) = nested(&[3, 3, 3], 60, &[1.0, 2.0, 4.0, 10.0], 2);
    for seed in 0..5 {
        assert_eq!(Detector::default().seed(seed).detect(&graph).unwrap().communities(), 27);
    }
    let found = Detector::default().level(2).detect(&graph).unwrap();
    assert_eq!((found.level(), found.model().blocks.groups()), (1, 9));
    assert!(ami(found.partition(), &levels[1]) > 0.99);
    assert!(found.confidence().iter().sum::<f32>() > 0.99 * graph.node_count() as f32);
    assert!(matches!(
        Detector::default().level(4).detect(&graph),
        Err(Error::NoSuchLevel { level: 4, levels: 3 })
    ));
}

#[test]
fn a_greatest_size_follows_the_levels_and_goes_further_where_it_must() {
    let (graph, levels) = nested(&[4, 4, 4, 4], 30, &[0.5, 1.0, 2.0, 4.0, 10.0], 1);
    let found = Detector::default().max_size(50).detect(&graph).unwrap();
    assert!(ami(found.partition(), &levels[3]) > 0.97);
    let noise = Planted::default().nodes(500).degree(6.0).snr(0.0).sample().unwrap().graph;
    let sides = Planted::default()
        .nodes(500)
        .degree(12.0)
        .snr(9.0)
        .assortative(false)
        .sample()
        .unwrap()
        .graph;
    let star = graph_of(60, (1..60).map(|leaf| (0, leaf)));
    let with_fragment = graph_of(
        420,
        geometric(400, 1).edges().map(|(u, v, _)| (u, v)).chain((400..419).map(|u| (u, u + 1))),
    );
    for graph in [&graph, &noise, &sides, &star, &with_fragment] {
        for (most, edges) in [(1, graph as &dyn EdgeSource), (7, graph), (20, &Streamed(graph))] {
            let found = Detector::default().max_size(most).detect_streamed(edges).unwrap();
            assert!(found.partition().sizes().into_iter().max() <= Some(most));
            assert!(found.levels().iter().all(|level| is_connected(graph, level)));
            assert!(
                (0..graph.node_count())
                    .all(|node| found.partition().get(node).is_some() == (graph.degree(node) > 0))
            );
        }
    }
}

/// The best partition of a path into runs of at most 10 is known.
#[test]
fn divided_communities_are_nearly_as_modular_as_they_can_be() {
    let weights: Vec<f64> = (0..299).map(|edge| if edge % 10 == 9 { 1.0 } else { 5.0 }).collect();
    let edges: Vec<_> = (0..299).map(|u| (u, u + 1)).collect();
    let path = Graph::from_weighted_edges(300, &edges, &weights).unwrap();
    let runs = Partition::new((0..300).map(|node| node / 10).collect());
    let found = Detector::default().max_size(10).detect(&path).unwrap();
    let [own, best] =
        [found.partition(), &runs].map(|runs| Pooled::of(&path, runs).unwrap().modularity(1.0));
    assert!(own > 0.97 * best, "{own} against {best}");
}

#[test]
fn a_small_community_joins_its_likeliest_neighbour_or_has_none() {
    // Cliques of 30, 30 and 8, and a detached triangle. The small one has four edges to the second.
    let group = |node: u32| [30, 60, 68].partition_point(|&end| end <= node);
    let cliques =
        (0..71).flat_map(|u| (0..u).map(move |v| (u, v))).filter(|&(u, v)| group(u) == group(v));
    let graph =
        graph_of(71, cliques.chain([(0, 30), (1, 60), (31, 61), (32, 62), (33, 63), (34, 64)]));
    assert_eq!(Detector::default().detect(&graph).unwrap().partition().sizes(), [30, 30, 8, 3]);
    let found = Detector::default().min_size(10).detect(&graph).unwrap();
    assert_eq!((found.partition().sizes(), found.fragments()), (vec![38, 30], 0));
    assert_eq!((found.partition()[60], found.partition()[70]), (found.partition()[30], UNASSIGNED));
    assert!(
        found.notes().contains(&Note::TooFewToMerge { nodes: 3 })
            && found.confidence()[70].is_nan()
    );
    let found = Detector::default().min_size(10).max_size(35).detect(&graph).unwrap();
    assert_eq!(found.partition().sizes(), [30, 30]);
    assert_eq!(Detector::default().min_size(99).detect(&graph).unwrap().communities(), 0);
    for detector in [Detector::default().min_size(5).max_size(4), Detector::default().level(0)] {
        assert!(matches!(detector.detect(&graph), Err(Error::Options(OptionsError::SizeRange))));
    }
    let graph = geometric(3_000, 1);
    let found = Detector::default().min_size(4).max_size(9).detect(&graph).unwrap();
    assert!(found.partition().sizes().iter().all(|size| (4..=9).contains(size)));
}

#[test]
fn the_runner_up_is_right_as_often_as_it_says() {
    let sample =
        Planted::default().nodes(20_000).communities(4).degree(10.0).snr(2.0).sample().unwrap();
    let found = Detector::default().detect(&sample.graph).unwrap();
    let ((next, shares), classes) =
        (found.runner_up(), found.partition().matching(&sample.truth).unwrap());
    let right = next
        .assigned()
        .filter(|&(node, own)| classes[own as usize] == sample.truth.get(node))
        .count();
    let expected: f32 = next.assigned().map(|(node, _)| shares[node]).sum();
    assert!(
        right > 1_000 && (right as f32 / expected - 1.0).abs() < 0.1,
        "{right} against {expected}"
    );
    assert!(next.assigned().all(|(node, own)| own != found.partition()[node]
        && shares[node] <= found.confidence()[node] + 1e-3));
}

#[test]
fn numbers_stay_stable_at_every_level() {
    let planted = nested(&[3, 3, 3], 60, &[1.0, 2.0, 4.0, 10.0], 2).0;
    let detectors =
        [all_levels(), all_levels().level(1), all_levels().max_size(10), all_levels().min_size(20)];
    for (case, graph) in [planted, geometric(5_000, 2)].iter().enumerate() {
        for detector in &detectors {
            let old = detector.detect(graph).unwrap();
            // Numbers that no fresh search would give.
            let renumbered = |level: &Partition| {
                level.relabelled(
                    &(0..level.community_count() as u32)
                        .map(|own| 2 * own + 5)
                        .rev()
                        .collect::<Vec<_>>(),
                )
            };
            let levels: Vec<_> = old.levels().iter().map(renumbered).collect();
            let detector =
                detector.clone().seed(9).start(&levels[old.level()]).start_levels(&levels);
            let new = detector.detect(&changed(graph)).unwrap();
            assert_eq!(
                (new.levels().len(), new.level()),
                (levels.len(), old.level()),
                "{case}: {:?}",
                detector.options()
            );
            for (old, new) in levels.iter().zip(new.levels()) {
                assert!(
                    kept(old, new) > 0.95,
                    "{case}: {} with {:?}",
                    kept(old, new),
                    detector.options()
                );
            }
        }
    }
}

#[test]
fn a_large_graph_is_updated_without_a_fresh_search_unless_the_start_is_stale() {
    let is_searched =
        |found: &Detection| found.phases().iter().any(|phase| phase.0 == "multilevel");
    let (units, patches) = (Lfr::default().nodes(40_000).sample().unwrap(), geometric(80_000, 1));
    for graph in [&units.graph, &patches] {
        let old = Detector::default().detect(graph).unwrap();
        let new = Detector::default().start(old.partition()).detect(&changed(graph)).unwrap();
        assert!(!is_searched(&new) && kept(old.partition(), new.partition()) > 0.97);
    }
    let coarse = Detector::default().resolution(1.0).detect(&units.graph).unwrap();
    assert!(2 * coarse.communities() < units.truth.community_count());
    let found = Detector::default().start(coarse.partition()).detect(&units.graph).unwrap();
    assert!(is_searched(&found) && ami(found.partition(), &units.truth) > 0.99);
}

#[test]
fn an_update_sees_a_community_that_has_split_and_one_that_is_new() {
    for (blocks, size) in [(50, 40), (40, 1_000), (1_000, 40)] {
        let (graph, levels) = nested(&[blocks], size, &[3.0, 12.0], 1);
        let earlier = |&block: &u32| if block == 39 { UNASSIGNED } else { block.max(1) };
        let start = Partition::new(levels[0].labels().iter().map(earlier).collect());
        let found = Detector::default().start(&start).detect(&graph).unwrap();
        let changes = Changes::new(&start, found.partition()).unwrap();
        assert_eq!(
            (changes.kept.len(), changes.split.len(), changes.born.len()),
            (blocks - 3, 1, 1)
        );
    }
}

#[test]
fn an_update_sees_a_new_family_and_a_community_that_has_changed_its_own() {
    let (graph, levels) = nested(&[5, 4], 40, &[1.0, 3.0, 12.0], 1);
    let last_month = graph_of(
        800,
        graph
            .edges()
            .map(|(u, v, _)| (u, v))
            .filter(|&(u, v)| levels[0][u as usize].max(levels[0][v as usize]) < 4),
    );
    for detector in [all_levels(), all_levels().max_size(15)] {
        let old = detector.detect(&last_month).unwrap();
        let mut earlier = old.levels().to_vec();
        let elsewhere = earlier[0][levels[0].members()[1][0] as usize];
        let moved = |node| if levels[1][node] == 0 { elsewhere } else { earlier[0][node] };
        earlier[0] = Partition::new((0..800).map(moved).collect());
        let new = detector.start(old.partition()).start_levels(&earlier).detect(&graph).unwrap();
        assert!(
            levels.iter().zip(new.levels()).all(|(truth, level)| ami(level, truth) > 0.98),
            "{:?}",
            counts(&new)
        );
        assert!(kept(old.partition(), new.partition()) > 0.75);
    }
}

#[test]
fn an_unchanged_graph_keeps_its_result() {
    let graph = geometric(3_000, 4);
    for detector in [
        Detector::default(),
        all_levels(),
        all_levels().max_size(10),
        Detector::default().max_size(10),
    ] {
        let old = detector.detect(&graph).unwrap();
        let new = detector
            .clone()
            .start(old.partition())
            .start_levels(old.levels())
            .detect(&graph)
            .unwrap();
        assert!(kept(old.partition(), new.partition()) > 0.995, "{:?}", detector.options());
    }
}

#[test]
fn both_limits_together_leave_no_node_out_of_a_community_that_can_be_divided_evenly() {
    let graph = nested(&[4, 4], 40, &[1.0, 3.0, 12.0], 1).0;
    let sizes =
        Detector::default().min_size(5).max_size(12).detect(&graph).unwrap().partition().sizes();
    assert!(sizes.iter().all(|size| (5..=12).contains(size)) && sizes.iter().sum::<usize>() == 640);
}

#[test]
fn known_classes_have_the_levels_above_them() {
    let (graph, levels) = nested(&[4, 4], 40, &[1.0, 3.0, 12.0], 1);
    let known = KnownLabels::new((0..640).map(|node| (node % 7 == 0).then(|| levels[1][node])));
    let found = all_levels().known(&known).detect(&graph).unwrap();
    assert!(counts(&found) == [4, 16] && ami(&found.levels()[0], &levels[0]) > 0.98);
}
