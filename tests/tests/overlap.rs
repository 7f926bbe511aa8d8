//! Communities that overlap: planted ones are found, and none is invented.

use rand::prelude::*;
use rand_distr::StandardNormal;
use sbm_core::{CoverScores, Graph, Memberships, Partition, random};
use sbm_detect::{Detection, Detector, Error, OptionsError};
use sbm_gen::{Affiliation, CoverSample, Lfr, Planted};

fn detector() -> Detector {
    Detector::default().overlapping(true)
}

fn cover(found: &Detection) -> &Memberships {
    found.memberships().unwrap()
}

fn onmi(found: &Detection, truth: &Memberships) -> f64 {
    CoverScores::new(cover(found), truth).unwrap().onmi
}

fn cliques(groups: &[Vec<u32>]) -> Graph {
    let pairs = |group: &Vec<u32>| {
        group.iter().flat_map(|&u| group.iter().map(move |&v| (u, v))).collect::<Vec<_>>()
    };
    let nodes = groups.iter().flatten().max().unwrap() + 1;
    Graph::from_edges(nodes as usize, &groups.iter().flat_map(pairs).collect::<Vec<_>>()).unwrap()
}

#[test]
fn overlapping_lfr_graphs_are_recovered() {
    for (share, memberships, least) in
        [(0.1, 2, 0.99), (0.3, 2, 0.99), (0.5, 2, 0.985), (0.2, 4, 0.92)]
    {
        let CoverSample { graph, truth } =
            Lfr::default().nodes(5_000).overlap(share, memberships).sample_cover().unwrap();
        let found = detector().detect(&graph).unwrap();
        assert!(onmi(&found, &truth) > least, "{share}: {}", onmi(&found, &truth));
        assert!(found.communities().abs_diff(truth.occupied()) <= 1);
    }
}

#[test]
fn probabilities_rank_the_memberships_and_the_high_ones_hold() {
    let CoverSample { graph, truth } =
        Affiliation::default().nodes(10_000).communities(30).degree(6.0).sample().unwrap();
    let found = detector().detect(&graph).unwrap();
    let matches = cover(&found).intersections(&truth);
    let [low, middle, high] = [0.5..0.7, 0.7..0.9, 0.9..1.1].map(|range| {
        let listed: Vec<_> = cover(&found).iter().filter(|own| range.contains(&own.2)).collect();
        let right = listed
            .iter()
            .filter(|own| truth.get(own.0 as usize, matches[own.1 as usize][0].0).is_some());
        [right.count() as f32, listed.iter().map(|own| own.2).sum()]
            .map(|sum| sum / listed.len() as f32)
    });
    assert!(
        low[0] < middle[0] && middle[0] < high[0] && (high[0] - high[1]).abs() < 0.02,
        "{low:?} {middle:?} {high:?}"
    );
}

#[test]
fn affiliation_graphs_are_recovered_with_and_without_their_number() {
    for (nodes, groups, share, least) in [
        (400, 2, 0.3, 0.88),
        (2_000, 10, 0.3, 0.95),
        (5_000, 150, 0.3, 0.97),
        (3_000, 150, 0.8, 0.95),
    ] {
        let model = Affiliation::default().nodes(nodes).communities(groups).overlap(share, 2);
        let CoverSample { graph, truth } =
            model.degree(if groups == 2 { 30.0 } else { 12.0 }).sample().unwrap();
        for asked in [None, Some(groups)] {
            let found = detector().communities(asked).detect(&graph).unwrap();
            assert!(onmi(&found, &truth) > least, "{groups} {asked:?}: {}", onmi(&found, &truth));
            assert_eq!(found.communities(), groups);
        }
    }
}

#[test]
fn groups_are_created_split_and_merged() {
    let CoverSample { graph, truth } =
        Affiliation::default().nodes(2_000).communities(40).overlap(0.6, 2).sample().unwrap();
    // Groups 0 and 1 are one, 2 is cut in two, and the members of 3 are scattered.
    let label = |node: usize| match truth.of(node)[0] {
        1 => 0,
        2 if node.is_multiple_of(2) => 1,
        3 => truth.of(node).get(1).copied().unwrap_or(4 + node as u32 % 36),
        other => other,
    };
    let start = Partition::new((0..2_000).map(label).collect());
    let found = refine::Overlap::default().refine(&graph, &start).unwrap().memberships;
    assert!(found.occupied() == 40 && CoverScores::new(&found, &truth).unwrap().onmi > 0.98);
}

#[test]
fn disjoint_communities_stay_so_and_noise_has_none() {
    let planted = |groups, degree, snr| {
        Planted::default()
            .nodes(6_000)
            .communities(groups)
            .degree(degree)
            .snr(snr)
            .sample()
            .unwrap()
            .graph
    };
    let lfr = |mixing| Lfr::default().nodes(3_000).mixing(mixing).sample().unwrap().graph;
    let nested = sbm_tests::nested(&[4, 4], 60, &[1.0, 8.0, 14.0], 1).0;
    for graph in [
        planted(2, 4.0, 1.6),
        planted(2, 10.0, 4.0),
        planted(8, 16.0, 3.0),
        lfr(0.3),
        lfr(0.6),
        nested,
    ] {
        let (found, plain) =
            (detector().detect(&graph).unwrap(), Detector::default().detect(&graph).unwrap());
        assert!(
            200 * cover(&found).overlapping() <= graph.node_count(),
            "{}",
            cover(&found).overlapping()
        );
        assert!(cover(&found).overlapping() > 0 || found.partition() == plain.partition());
    }
    let noise = detector().detect(&planted(2, 10.0, 0.0)).unwrap();
    assert!(!noise.has_structure() && cover(&noise).overlapping() == 0);
}

#[test]
fn cliques_that_share_nodes_are_the_communities() {
    let chain = |count: u32, size: u32, shared: u32| {
        (0..count).map(|at| (0..size).map(|node| at * (size - shared) + node).collect()).collect()
    };
    let flower =
        (0..8).map(|petal| (1..8).map(|node| 7 * petal + node).chain([0]).collect()).collect();
    let cases: [Vec<Vec<u32>>; 5] =
        [chain(2, 6, 1), chain(2, 12, 3), chain(2, 30, 12), chain(20, 8, 2), flower];
    for groups in cases {
        let mut found = cover(&detector().detect(&cliques(&groups)).unwrap()).members();
        let mut groups = groups;
        groups.iter_mut().for_each(|group| group.sort_unstable());
        found.sort();
        assert_eq!(found, groups);
    }
    let bowtie = detector().communities(2).detect(&cliques(&chain(2, 3, 1))).unwrap();
    assert!(cover(&bowtie).overlapping() <= 1);
}

#[test]
fn weights_show_overlap_that_the_edges_hide() {
    let truth = Affiliation::default().nodes(400).communities(5).sample().unwrap().truth;
    let mut rng = random::stream(1, "weights", 0);
    let edges: Vec<(u32, u32)> =
        (0..400).flat_map(|u| (0..u).map(move |v| (u, v))).filter(|_| rng.gen_bool(0.4)).collect();
    let weight = |&(u, v): &(u32, u32)| {
        let is_inside = truth.of(u as usize).iter().any(|own| truth.of(v as usize).contains(own));
        (2.0 * f64::from(is_inside) + rng.sample::<f64, _>(StandardNormal)).exp()
    };
    let graph =
        Graph::from_weighted_edges(400, &edges, &edges.iter().map(weight).collect::<Vec<_>>())
            .unwrap();
    let found = detector().detect(&graph).unwrap();
    assert!(onmi(&found, &truth) > 0.85, "{}", onmi(&found, &truth));
}

#[test]
fn known_memberships_are_kept_and_name_the_communities() {
    let CoverSample { graph, truth } = Affiliation::default().sample().unwrap();
    // The last one is false.
    let stranger = (0..10).find(|&group| truth.get(999, group).is_none()).unwrap();
    let known = Memberships::new(
        1_000,
        truth.iter().filter(|own| own.0 < 100).chain([(999, stranger, 1.0)]),
    )
    .unwrap();
    let found = detector().known_memberships(&known).detect(&graph).unwrap();
    assert!(
        known.iter().all(|(node, class, _)| cover(&found).get(node as usize, class) == Some(1.0))
    );
    assert!((0..1_000).filter(|&node| cover(&found).of(node) == truth.of(node)).count() > 970);
    let shared = Memberships::new(
        1_000,
        truth.iter().filter(|own| truth.of(own.0 as usize).len() > 1 && own.0 < 200),
    )
    .unwrap();
    let found = detector().known_memberships(&shared).detect(&graph).unwrap();
    assert!((0..1_000).filter(|&node| cover(&found).of(node) == truth.of(node)).count() > 970);
    let refused = Detector::default().known_memberships(&known).detect(&graph);
    assert!(matches!(refused, Err(Error::Options(OptionsError::SeveralClasses))));
}

#[test]
fn the_result_is_the_same_at_any_thread_count() {
    let graph = Lfr::default().nodes(8_000).overlap(0.3, 3).sample().unwrap().graph;
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cover(&detector().detect(&graph).unwrap()).clone())
    };
    assert!(on(1) == on(5));
}

#[test]
fn any_small_graph_gets_the_communities_asked_for() {
    let mut rng = random::stream(2, "small", 0);
    for nodes in (2..60_u32).cycle().take(300) {
        let edges: Vec<_> = (0..rng.gen_range(0..4 * nodes))
            .map(|_| (rng.gen_range(0..nodes), rng.gen_range(0..nodes)))
            .chain([(0, 1)])
            .collect();
        let graph = Graph::from_edges(nodes as usize, &edges).unwrap();
        let linked = (0..nodes as usize).filter(|&node| graph.degree(node) > 0).count();
        let asked = rng.gen_bool(0.5).then(|| rng.gen_range(1..=linked.min(6)));
        let found = detector().communities(asked).detect(&graph).unwrap();
        assert!(asked.is_none_or(|asked| found.communities() == asked), "{nodes}");
        assert!(
            found
                .partition()
                .assigned()
                .all(|(node, home)| cover(&found).get(node, home).is_some())
        );
        assert!(
            cover(&found)
                .iter()
                .all(|own| graph.degree(own.0 as usize) > 0 && (own.2.is_nan() || own.2 <= 1.0))
        );
    }
}
