//! The eigen-solver against Jacobi's dense method, and the count against planted models.

use rand::Rng;
use sbm_core::{Graph, Scores, random};
use sbm_gen::Planted;
use spectral_bh::{BetheHessian, Side};

/// Eigenvalues of H(r) scaled to a unit diagonal, from the textbook formula, by plane rotations.
fn dense_eigenvalues(graph: &Graph) -> Vec<f64> {
    let n = graph.node_count();
    let degrees: Vec<f64> = (0..n).map(|node| graph.degree(node) as f64).collect();
    let squares: f64 = degrees.iter().map(|d| d * d).sum();
    let r2 = (squares / degrees.iter().sum::<f64>() - 1.0).max(1.1);
    let mut h = ndarray::Array2::<f64>::eye(n);
    for (u, v, _) in graph.edges() {
        let (u, v) = (u as usize, v as usize);
        h[(u, v)] = -(r2 / (degrees[u] + r2 - 1.0) / (degrees[v] + r2 - 1.0)).sqrt();
        h[(v, u)] = h[(u, v)];
    }
    for (p, q) in (0..10).flat_map(|_| pairs(n as u32)).map(|(p, q)| (p as usize, q as usize)) {
        let (sin, cos) = (0.5 * (2.0 * h[(p, q)] / (h[(q, q)] - h[(p, p)])).atan()).sin_cos();
        if h[(p, q)].abs() > 1e-14 {
            for _ in 0..2 {
                for mut row in h.rows_mut() {
                    (row[p], row[q]) = (cos * row[p] - sin * row[q], sin * row[p] + cos * row[q]);
                }
                h.swap_axes(0, 1);
            }
        }
    }
    let mut values = h.diag().to_vec();
    values.sort_by(f64::total_cmp);
    values
}

fn pairs(nodes: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..nodes).flat_map(|u| (0..u).map(move |v| (u, v)))
}

fn graph_where(nodes: u32, mut joined: impl FnMut(u32, u32) -> bool) -> Graph {
    let edges: Vec<_> = pairs(nodes).filter(|&(u, v)| joined(u, v)).collect();
    Graph::from_edges(nodes as usize, &edges).unwrap()
}

#[test]
fn lowest_eigenvalues_match_a_dense_solver() {
    let mut rng = random::stream(5, "test", 0);
    let mut graphs = Vec::new();
    // Twenty nodes take the dense path and ninety the iterative one.
    for (n, random_graphs) in [(20, 30), (90, 6)] {
        graphs.push(graph_where(n, |_, v| v == 0));
        graphs.push(graph_where(n, |u, v| u == v + 1));
        graphs.push(graph_where(n, |u, v| u == v + 1 || u - v == n - 1));
        graphs.push(graph_where(n, |_, _| true));
        graphs.push(graph_where(n, |u, v| u % 5 == v % 5));
        graphs.push(graph_where(n, |u, v| u % 2 != v % 2));
        for degree in (0..random_graphs).map(|i| 1.5 + f64::from(i % 6)) {
            graphs.push(graph_where(n, |_, _| rng.gen_bool(degree / f64::from(n))));
        }
    }
    for (index, graph) in graphs.iter().enumerate() {
        let spectrum = BetheHessian::new(graph).lowest(6, 0.002).unwrap();
        assert!(spectrum.converged(), "graph {index}: {:?}", spectrum.modes());
        for (mode, expected) in spectrum.modes().iter().zip(dense_eigenvalues(graph)) {
            let error = (mode.eigenvalue - expected).abs();
            assert!(error < 2e-4, "graph {index}: {mode:?} against {expected}");
            assert!(error <= mode.residual + 1e-5 && mode.residual < 0.003, "{index}: {mode:?}");
        }
    }
}

#[test]
fn the_count_is_the_number_of_planted_groups() {
    for (groups, degree, snr) in [(1, 4.0, 0.0), (2, 4.0, 1.6), (5, 12.0, 2.5), (20, 40.0, 6.0)] {
        let model = Planted::default().nodes(8_000).communities(groups).degree(degree).snr(snr);
        let graph = model.sample().unwrap().graph;
        assert_eq!(BetheHessian::new(&graph).count(32).unwrap().communities(), groups);
    }
    let cliques = graph_where(120, |u, v| u % 6 == v % 6);
    assert_eq!(BetheHessian::new(&cliques).count(32).unwrap().communities(), 6);
    assert_eq!(BetheHessian::new(&cliques).count(4).unwrap().communities(), 5);
}

#[test]
fn both_kinds_of_structure_are_recovered() {
    for (assortative, side) in [(true, Side::Assortative), (false, Side::Disassortative)] {
        let model = Planted::default().nodes(20_000).degree(4.0).snr(2.0).assortative(assortative);
        let sample = model.sample().unwrap();
        let hessian = BetheHessian::new(&sample.graph);
        assert_eq!(hessian.count(8).unwrap().modes()[1].side, side);
        let overlap = Scores::new(&hessian.partition(2).unwrap(), &sample.truth).unwrap().overlap;
        assert!(overlap > 0.71, "{overlap}");
    }
}

#[test]
fn a_stray_clique_does_not_take_a_group() {
    let sample = Planted::default().nodes(10_000).degree(4.0).snr(2.5).sample().unwrap();
    let mut edges: Vec<_> = sample.graph.edges().map(|(u, v, _)| (u, v)).collect();
    edges.extend(pairs(8).map(|(u, v)| (u + 10_000, v + 10_000)));
    let graph = Graph::from_edges(10_008, &edges).unwrap();
    assert!(BetheHessian::new(&graph).partition(2).unwrap().sizes()[1] > 4_000);
}

#[test]
fn weights_alone_can_carry_the_structure() {
    let edges: Vec<_> = pairs(20).collect();
    let weights: Vec<_> =
        edges.iter().map(|(u, v)| if u / 10 == v / 10 { 10. } else { 0.1 }).collect();
    let graph = Graph::from_weighted_edges(20, &edges, &weights).unwrap();
    let hessian = BetheHessian::new(&graph);
    assert_eq!(hessian.count(8).unwrap().communities(), 2);
    assert_eq!(hessian.partition(2).unwrap().members()[0], (0..10).collect::<Vec<_>>());
}

/// Three groups of m nodes that each point at the next have the eigenvalues ±i√3·m, and no others.
#[test]
fn a_cycle_of_groups_gives_one_pair_of_skew_modes() {
    // Thirty nodes take the dense path, and ninety the iterative one.
    for members in [10, 30] {
        let graph = graph_where(3 * members, |u, v| u % 3 != v % 3);
        let heading = |rows: &sbm_core::Rows, node: usize, arc: usize| {
            if (node + 1) % 3 == rows.targets[arc] as usize % 3 { 1.0 } else { -1.0 }
        };
        let pointed = sbm_core::Annotated::weights(&graph, heading).unwrap();
        let spectrum = BetheHessian::skew(&pointed).count(9).unwrap();
        let members = f64::from(members);
        let expected = 1.0 - 3_f64.sqrt() * members / (2.0 * (2.0 * members - 1.0).sqrt());
        assert_eq!(spectrum.modes().len(), 2);
        assert!(spectrum.modes().iter().all(|mode| (mode.eigenvalue - expected).abs() < 0.01));
        assert_eq!(spectrum.partition(&[0, 1], 3, 0).unwrap().sizes(), [members as usize; 3]);
    }
}
