//! Graphs with signs, layers, direction or two modes, and roles.

use ndarray::Array2;
use rand::Rng;
use rand_distr::StandardNormal;
use sbm_core::random::{self, Stream};
use sbm_core::{Graph, KnownLabels, Partition, Scores, UNASSIGNED};
use sbm_detect::{Detection, Detector, Pattern, Verdict};
use sbm_model::{KindFit, Pooled};
use sbm_tests::families::{self, FAMILIES, Truth, graph, pairs_where};
use sbm_tests::gauntlet::ami;
use sbm_tests::{Kind, Law, Streamed, weighted};

fn rng(seed: u64) -> Stream {
    random::stream(seed, "kinds", 1)
}

fn by(nodes: u32, group: impl Fn(u32) -> u32) -> Partition {
    Partition::new((0..nodes).map(group).collect())
}

fn detect(graph: &Graph) -> Detection {
    Detector::default().detect(graph).unwrap()
}

fn family(name: &str, edges: u32) -> (Graph, Partition) {
    let family = FAMILIES.iter().find(|family| family.name == name).unwrap();
    let (graph, Truth::Planted(truth)) = family.sample(edges, Law::None, 5) else {
        panic!("{name}")
    };
    (graph, truth)
}

fn overlap(found: &Detection, truth: &Partition) -> f64 {
    Scores::new(found.partition(), truth).unwrap().overlap
}

/// Belief propagation with the true parameters reaches 0.85 here.
#[test]
fn signs_or_layers_alone_show_two_groups() {
    let (edges, truth) =
        (families::scattered(12_000, 60_000, &mut rng(1)), by(12_000, |node| node % 2));
    for kind in [Kind::Signs(0.75), Kind::Layers(0.75), Kind::Layers(0.25)] {
        let found = detect(&kind.apply(graph(&edges), &edges, &truth, 1));
        assert_eq!(
            (found.communities() - found.fragments(), found.pattern()),
            (2, Pattern::Communities)
        );
        assert!(overlap(&found, &truth) > 0.82, "{kind:?}: {}", overlap(&found, &truth));
    }
}

#[test]
fn direction_alone_shows_the_stages_of_a_cycle() {
    for (stages, degree, least) in [(3, 12, 0.92), (4, 18, 0.85), (5, 30, 0.85)] {
        let (rng, truth) = (&mut rng(2), by(6_000, |node| node % stages));
        let edges = families::scattered(6_000, 3_000 * degree, rng);
        let turn = |(u, v): (u32, u32)| {
            let is_turned = (v + 1) % stages == u % stages && rng.gen_bool(0.8);
            if is_turned { (v, u) } else { (u, v) }
        };
        let graph =
            Graph::from_directed_edges(6_000, &edges.into_iter().map(turn).collect::<Vec<_>>())
                .unwrap();
        let found = detect(&graph);
        assert_eq!((found.communities(), found.pattern()), (stages as usize, Pattern::Roles));
        assert!(overlap(&found, &truth) > least && found.model().by_direction > 1_000.0);
        assert_eq!(detect(&graph.undirected()).verdict(), Verdict::Random);
    }
}

#[test]
fn each_kind_works_with_each_guide_and_streamed() {
    for name in ["factions", "layered", "cycle", "citations", "votes", "core"] {
        let (graph, truth) = family(name, 12_000);
        let plain = Detector::default().roles(name == "core");
        let every = |step: usize| {
            (0..truth.node_count())
                .map(|node| truth.get(node).filter(|_| node % step == 0))
                .collect::<Vec<_>>()
        };
        let known = KnownLabels::new(every(23));
        let detectors = [
            plain.clone(),
            plain.clone().communities(truth.occupied()),
            plain.clone().known(&known),
            plain.clone().start(&truth),
            plain
                .clone()
                .roles(true)
                .communities(truth.occupied() * if name == "votes" { 2 } else { 1 }),
        ];
        for (flag, detector) in detectors.iter().enumerate() {
            for found in [detector.detect(&graph), detector.detect_streamed(&Streamed(&graph))] {
                let quality = ami(found.unwrap().partition(), &truth);
                assert!(
                    quality > if (name, flag) == ("votes", 4) { 0.7 } else { 0.85 },
                    "{name} {flag}: {quality}"
                );
            }
        }
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool.install(|| plain.detect(&graph).unwrap());
            (
                found.partition().clone(),
                found.confidence().iter().map(|p| p.to_bits()).collect::<Vec<_>>(),
            )
        };
        assert_eq!(on(1), on(3), "{name}");
    }
}

/// Correlations over 100 days, to so many `decimals`. Each series follows the factor of its group, if it has one.
fn correlations(groups: &Partition, strength: f64, decimals: i32) -> Graph {
    let rng = &mut rng(3);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let factors = Array2::from_shape_simple_fn((groups.community_count(), 100), &mut normal);
    let value = |(row, day)| {
        groups.get(row).map_or(0.0, |group| strength * factors[(group as usize, day)]) + normal()
    };
    let mut table = Array2::from_shape_fn((groups.node_count(), 100), value);
    for mut row in table.rows_mut() {
        row -= row.mean().unwrap();
        row /= row.dot(&row).sqrt();
    }
    let (products, unit) = (table.dot(&table.t()), 10_f64.powi(decimals));
    Graph::try_from(&(&products + &products.t()).mapv(|twice| (twice / 2.0 * unit).round()))
        .unwrap()
}

#[test]
fn a_correlation_matrix_gives_its_groups() {
    for (groups, series) in [(3, 90), (40, 600), (80, 800)] {
        let truth = by(series, |node| node % groups);
        assert_eq!(detect(&correlations(&truth, 1.2, 6)).partition(), &truth, "{groups}");
    }
}

#[test]
fn unrelated_series_make_no_groups() {
    for decimals in [6, 1] {
        let found = detect(&correlations(&by(200, |_| UNASSIGNED), 0.0, decimals));
        assert_eq!((found.verdict(), found.communities()), (Verdict::Random, 1));
    }
    for modules in [1, 4] {
        let truth = by(300, |node| if node < 20 * modules { node / 20 } else { UNASSIGNED });
        assert_eq!(detect(&correlations(&truth, 1.2, 6)).partition(), &truth);
    }
}

#[test]
fn popular_bills_are_no_party() {
    let table = graph(&pairs_where(400, |bill, member| member < 100 && bill >= 100));
    let sign = |yes: bool| if yes { 1.0 } else { -1.0 };
    let popular = weighted(&table, 1, |rng, _, bill| sign(rng.gen_bool(f64::from(bill) / 420.0)));
    assert_eq!(detect(&popular).verdict(), Verdict::Random);
    // Half of the bills divide the parties, and on the rest they agree.
    let voted = weighted(&table, 1, |rng, member, bill| {
        sign((bill >> u32::from(member < 55) & 1 == 1) == rng.gen_bool(0.9))
    });
    let found = detect(&voted);
    let members = Partition::new(found.partition().labels()[..100].to_vec()).canonical();
    assert_eq!(
        (members, found.pattern()),
        (by(100, |member| u32::from(member >= 55)), Pattern::Communities)
    );
}

#[test]
fn known_labels_do_no_harm_where_only_weights_tell() {
    let (rng, truth) = (&mut rng(9), by(600, |node| node % 3));
    let dense = graph(&pairs_where(600, |_, _| rng.gen_bool(0.05)));
    let graph = weighted(&dense, 2, |rng, u, v| {
        rng.gen_range(1.0..5.0) + if u % 3 == v % 3 { 3.0 } else { 0.0 }
    });
    let known =
        KnownLabels::new((0..600).map(|node| (node < 18).then_some(node % 3)).collect::<Vec<_>>());
    assert!(overlap(&Detector::default().known(&known).detect(&graph).unwrap(), &truth) > 0.98);
}

/// Each mode of a two-mode graph has a mirror image, which must not cancel it.
#[test]
fn many_equal_groups_are_found_in_two_modes() {
    for seed in 0..6 {
        let model =
            sbm_gen::Planted::default().nodes(20_000).communities(4 + seed % 3).degree(10.0);
        let sample = model.snr(3.0).two_mode(true).seed(seed as u64).sample().unwrap();
        assert!(overlap(&detect(&sample.graph), &sample.truth) > 0.85, "{seed}");
    }
}

#[test]
fn a_small_core_is_cut_off_whole() {
    let (rng, truth) = (&mut rng(10), by(500, |node| u32::from(node < 50)));
    let edges = pairs_where(500, |u, v| {
        rng.gen_bool([0.005, 0.06, 0.5][usize::from(u < 50) + usize::from(v < 50)])
    });
    let found =
        Detector::default().roles(true).detect(&Graph::from_edges(500, &edges).unwrap()).unwrap();
    assert!(found.communities() == 2 && overlap(&found, &truth) > 0.97);
}

#[test]
fn enemies_are_not_taken_for_friends() {
    // Each of three camps fights the others, and has few ties of its own.
    let (rng, truth) = (&mut rng(4), by(300, |node| node % 3));
    for inside in [0.0, 0.03] {
        let wars = graph(&pairs_where(300, |u, v| {
            rng.gen_bool(if u % 3 == v % 3 { inside } else { 0.15 })
        }));
        let wars = weighted(&wars, 0, |_, u, v| if u % 3 == v % 3 { 1.0 } else { -1.0 });
        assert!(ami(detect(&wars).partition(), &truth) > 0.97, "{inside}");
    }
    // A node that everyone shuns stays alone.
    let outcast =
        weighted(
            &graph(&pairs_where(9, |_, _| true)),
            0,
            |_, u, v| if u / 4 == v / 4 { 1.0 } else { -1.0 },
        );
    for detector in [Detector::default(), Detector::default().resolution(1.0)] {
        assert_eq!(detector.detect(&outcast).unwrap().partition(), &by(9, |node| node / 4));
    }
}

#[test]
fn senders_and_receivers_are_roles_only_on_request() {
    let rng = &mut rng(5);
    let mut end = |sends: bool| rng.gen_range(0..1_000) * 2 + u32::from(rng.gen_bool(0.9) == sends);
    let edges: Vec<_> = (0..30_000).map(|_| (end(true), end(false))).collect();
    let graph = Graph::from_directed_edges(2_000, &edges).unwrap();
    assert_eq!(detect(&graph).verdict(), Verdict::Random);
    let roles = Detector::default().roles(true).communities(2).detect(&graph).unwrap();
    assert!(ami(roles.partition(), &by(2_000, |node| node % 2)) > 0.95);
}

#[test]
fn heavy_tails_of_in_and_out_degrees_are_no_structure() {
    let rng = &mut rng(8);
    let mut ends = || {
        let law = rand_distr::Zipf::new(1_000, 2.0).unwrap();
        let sizes: Vec<f64> = (0..8_000).map(|_| rng.sample(law)).collect();
        let nodes = rand::distributions::WeightedIndex::new(sizes).unwrap();
        (0..80_000).map(|_| rng.sample(&nodes) as u32).collect::<Vec<_>>()
    };
    let edges: Vec<_> = ends().into_iter().zip(ends()).collect();
    let counted = Graph::from_directed_edges(8_000, &edges).unwrap();
    for graph in [counted.clone().without_weights(), counted] {
        assert_eq!(detect(&graph).verdict(), Verdict::Random);
    }
}

#[test]
fn directed_modularity_is_that_of_leicht_and_newman() {
    let (graph, _) = family("citations", 3_000);
    let found = Detector::default().resolution(1.0).detect(&graph).unwrap();
    let (labels, mut inside) = (found.partition(), 0.0);
    let (mut sent, mut received) = (vec![0.0; found.communities()], vec![0.0; found.communities()]);
    for (node, arc) in (0..graph.node_count()).flat_map(|u| graph.arcs(u).map(move |arc| (u, arc)))
    {
        let (from, to) = (labels[node] as usize, labels[graph.targets()[arc] as usize] as usize);
        let share = f64::from(graph.headings().unwrap()[arc] == 1) / graph.edge_count() as f64;
        (sent[from], received[to]) = (sent[from] + share, received[to] + share);
        inside += f64::from(from == to) * share;
    }
    let expected = inside - sent.iter().zip(&received).map(|(a, b)| a * b).sum::<f64>();
    assert!(
        (Pooled::of(&graph, labels).unwrap().modularity(1.0) - expected).abs() < 1e-9
            && expected > 0.4
    );
}

/// Where every node is certain, the sum over all partitions has one term.
#[test]
fn the_estimate_meets_the_bound_where_direction_decides() {
    let rng = &mut rng(6);
    let edges = pairs_where(900, |u, v| u % 3 != v % 3 && rng.gen_bool(0.06));
    let round = |(u, v): (u32, u32)| {
        if ((u + 1) % 3 == v % 3) == rng.gen_bool(0.9) { (u, v) } else { (v, u) }
    };
    let graph =
        Graph::from_directed_edges(900, &edges.into_iter().map(round).collect::<Vec<_>>()).unwrap();
    let refined =
        refine::BeliefPropagation::default().refine(&graph, &by(900, |node| node % 3)).unwrap();
    let evidence = refined.evidence();
    assert!((evidence.estimate.unwrap() / evidence.bound - 1.0).abs() < 0.005, "{evidence:?}");
    // A coin of 0.9 takes 0.325 nats to name, and a fair one ln 2.
    let by_direction = graph.edge_count() as f64 * (2_f64.ln() - 0.325);
    assert!((refined.fit.by_direction() / by_direction - 1.0).abs() < 0.05);
}

#[test]
fn only_the_layers_that_tell_give_evidence() {
    let (graph, truth) = family("layered", 20_000);
    let [across, within, noise] = [0, 1, 2].map(|layer| {
        KindFit::new(&graph, &truth, |rows, arc| rows.layers.unwrap()[arc] >> layer & 1 == 1)
            .unwrap()
    });
    assert!(
        across.inside < 0.1 && within.inside > 0.75 && (noise.inside - noise.chance).abs() < 0.03
    );
    assert!(across.evidence > 1_000.0 && within.evidence > 1_000.0 && noise.evidence < 3.0);
    assert_eq!(across.edges + within.edges, graph.edge_count() as f64);
}

#[test]
fn a_tie_that_lasts_for_many_periods_counts_once() {
    let (rng, mut rows) = (&mut rng(7), Vec::new());
    for edge in families::scattered(2_000, 8_000, rng) {
        let first: u8 = rng.gen_range(0..40);
        rows.extend((first..first + rng.gen_range(1..20)).map(|period| (edge, period)));
    }
    let (edges, periods): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let graph =
        Graph::from_repeated_edges(2_000, &edges).unwrap().layered(&edges, &periods).unwrap();
    assert_eq!(detect(&graph).verdict(), Verdict::Random);
}
