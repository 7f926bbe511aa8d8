//! Families of graphs, each at any size.

use rand::Rng;
use rand::seq::SliceRandom;
use sbm_core::random::{self, Stream};
use sbm_core::{Graph, Partition};
use sbm_gen::Lfr;

use crate::{Kind, Law};

/// What the right answer is.
#[derive(Debug, Clone)]
pub enum Truth {
    /// These communities.
    Planted(Partition),
    /// No structure.
    Noise,
    /// Any connected regions.
    Open,
}

/// The edges of a graph, and its answer.
pub type Drawn = (Vec<(u32, u32)>, Truth);

/// A way to make a graph of about so many edges from a seed.
#[derive(Debug, Clone, Copy)]
pub struct Family {
    /// Its name.
    pub name: &'static str,
    /// What its edges carry.
    kind: Kind,
    /// Whether roles must be asked for.
    pub roles: bool,
    /// Takes the edges and a random stream.
    make: fn(u32, &mut Stream) -> Drawn,
}

impl Family {
    const fn new(name: &'static str, make: fn(u32, &mut Stream) -> Drawn) -> Self {
        Self { name, kind: Kind::Plain, roles: false, make }
    }

    const fn of(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// A graph of about `edges` edges under a `law` that says nothing, and its answer.
    pub fn sample(&self, edges: u32, law: Law, seed: u64) -> (Graph, Truth) {
        let (edges, truth) = (self.make)(edges, &mut random::stream(seed, self.name, 0));
        let groups = match &truth {
            Truth::Planted(truth) => truth,
            _ => &Partition::new(vec![0; node_count(&edges)]),
        };
        let plain = Graph::from_edges(groups.node_count(), &edges).expect("the ends are in range");
        (self.kind.apply(law.apply(&plain, seed), &edges, groups, seed), truth.clone())
    }
}

/// Every family.
pub const FAMILIES: [Family; 22] = [
    Family::new("planted", |m, rng| blocks(&[(m / 28).max(3); 4], 10, 4, rng)),
    Family::new("unequal", |m, rng| {
        blocks(&[10, 40, 160].map(|part| (m / part).max(3)), 12, 3, rng)
    }),
    Family::new("lfr", lfr),
    Family::new("bipartite", |m, rng| {
        users_and_items((m / 1_000).max(2), (m / 20).clamp(3, 100), 0.85, rng)
    }),
    Family::new("mesh", |m, _| (grid((m / 2).isqrt(), 0), Truth::Open)),
    Family::new("tree", |m, rng| {
        ((1..m).map(|node| (rng.gen_range(0..node), node)).collect(), Truth::Open)
    }),
    Family::new("hubs", |m, _| ring_of_hubs(12, (m / 12).max(1))),
    Family::new("dense", |m, rng| dense((5 * m).isqrt(), [0.7, 0.25], rng)),
    Family::new("fragmented", fragmented),
    Family::new("noise", |m, rng| (scattered((m / 5).max(10), m, rng), Truth::Noise)),
    Family::new("sparse noise", |m, rng| (scattered(2 * m / 3, m, rng), Truth::Noise)),
    Family::new("critical noise", |m, rng| (scattered(4 * m / 3, m, rng), Truth::Noise)),
    Family::new("zipf noise", |m, rng| {
        (zipf((m / 2).max(10), (m / 6).clamp(4, 3_000), rng), Truth::Noise)
    }),
    Family::new("dense noise", |m, rng| (dense((4 * m).isqrt(), [0.5; 2], rng).0, Truth::Noise)),
    Family::new("bipartite noise", |m, rng| (lopsided((m / 4).max(6), rng), Truth::Noise)),
    Family::new("factions", |m, rng| unseen((m / 8).max(6), 2, m, rng)).of(Kind::Signs(0.9)),
    Family::new("layered", |m, rng| unseen((m / 10).max(6), 3, m, rng)).of(Kind::Layers(0.9)),
    Family::new("cycle", cycle).of(Kind::Directed),
    Family::new("citations", citations).of(Kind::Directed),
    Family::new("votes", votes),
    Family { roles: true, ..Family::new("core", core_and_periphery) },
    Family::new("directed noise", |m, rng| (fans((m / 4).max(10), m, rng), Truth::Noise))
        .of(Kind::Directed),
];

/// The graph with these edges, on as many nodes as they name.
pub fn graph(edges: &[(u32, u32)]) -> Graph {
    Graph::from_edges(node_count(edges), edges).expect("the ends are in range")
}

fn node_count(edges: &[(u32, u32)]) -> usize {
    edges.iter().map(|&(u, v)| u.max(v) as usize + 1).max().unwrap_or(0)
}

/// The pairs of `0..nodes` that are `joined`.
pub fn pairs_where(nodes: u32, mut joined: impl FnMut(u32, u32) -> bool) -> Vec<(u32, u32)> {
    (0..nodes).flat_map(|u| (0..u).map(move |v| (u, v))).filter(|&(u, v)| joined(u, v)).collect()
}

fn planted(nodes: u32, group: impl Fn(u32) -> u32) -> Truth {
    Truth::Planted(Partition::new((0..nodes).map(group).collect()))
}

/// So many `edges` between random nodes.
pub fn scattered(nodes: u32, edges: u32, rng: &mut Stream) -> Vec<(u32, u32)> {
    (0..edges).map(|_| (rng.gen_range(0..nodes), rng.gen_range(0..nodes))).collect()
}

/// Blocks whose nodes have about `inside` edges within and `anywhere` more at random.
pub fn blocks(sizes: &[u32], inside: u32, anywhere: u32, rng: &mut Stream) -> Drawn {
    let (mut edges, mut labels) = (Vec::new(), Vec::new());
    for (label, &size) in (0..).zip(sizes) {
        let first = labels.len() as u32;
        edges.extend(
            scattered(size, size * inside / 2, rng).iter().map(|(u, v)| (first + u, first + v)),
        );
        labels.resize((first + size) as usize, label);
    }
    edges.extend(scattered(labels.len() as u32, labels.len() as u32 * anywhere / 2, rng));
    (edges, Truth::Planted(Partition::new(labels)))
}

fn lfr(edges: u32, rng: &mut Stream) -> Drawn {
    let model = Lfr::default().nodes((edges as usize / 10).max(300)).degree(20.0).max_degree(50);
    let sample =
        model.sizes(20, 100).mixing(0.4).seed(rng.r#gen()).sample().expect("the model is sound");
    (sample.graph.edges().map(|(u, v, _)| (u, v)).collect(), Truth::Planted(sample.truth))
}

/// `groups` of `each` users and as many items. A user has ten edges, of which a share stays `inside`.
pub fn users_and_items(groups: u32, each: u32, inside: f64, rng: &mut Stream) -> Drawn {
    let users = groups * each;
    let edge = |draw: u32| {
        let group = if rng.gen_bool(inside) { draw / 10 / each } else { rng.gen_range(0..groups) };
        (draw / 10, users + group * each + rng.gen_range(0..each))
    };
    ((0..10 * users).map(edge).collect(), planted(2 * users, |node| node % users / each))
}

/// Each user takes four of a fifth as many items, of which a few are popular.
fn lopsided(users: u32, rng: &mut Stream) -> Vec<(u32, u32)> {
    let items = f64::from((users / 5).max(4));
    (0..4 * users)
        .map(|draw| (draw / 4, users + (items * rng.r#gen::<f64>().powi(2)) as u32))
        .collect()
}

/// A square grid whose nodes are numbered from `first`, row by row.
pub fn grid(side: u32, first: u32) -> Vec<(u32, u32)> {
    let steps = (0..side).flat_map(|line| (1..side).map(move |step| (line, step)));
    let both = |(line, step)| {
        [
            (line * side + step - 1, line * side + step),
            ((step - 1) * side + line, step * side + line),
        ]
    };
    steps.flat_map(both).map(|(u, v)| (first + u, first + v)).collect()
}

/// A ring of stars.
pub fn ring_of_hubs(hubs: u32, leaves: u32) -> Drawn {
    let nodes = hubs * (leaves + 1);
    let edge = |node| (node, if node < hubs { (node + 1) % hubs } else { node % hubs });
    ((0..nodes).map(edge).collect(), planted(nodes, |node| node % hubs))
}

fn dense(nodes: u32, [inside, across]: [f64; 2], rng: &mut Stream) -> Drawn {
    let edges =
        pairs_where(nodes, |u, v| rng.gen_bool(if u % 3 == v % 3 { inside } else { across }));
    (edges, planted(nodes, |node| node % 3))
}

/// Two blocks, and half as many nodes again in cliques of two to five.
fn fragmented(edges: u32, rng: &mut Stream) -> Drawn {
    let size = (edges / 14).max(3);
    let (mut edges, _) = blocks(&[size; 2], 10, 2, rng);
    let mut labels: Vec<u32> = (0..2 * size).map(|node| node / size).collect();
    while labels.len() < 3 * size as usize {
        let (first, members) = (labels.len() as u32, rng.gen_range(2..6));
        edges.extend(pairs_where(members, |_, _| true).iter().map(|(u, v)| (first + u, first + v)));
        labels.resize((first + members) as usize, first);
    }
    (edges, Truth::Planted(Partition::new(labels).canonical()))
}

/// The configuration model on degrees that fall as d⁻² up to `most`. Loops and repeats are left in.
pub fn zipf(nodes: u32, most: u32, rng: &mut Stream) -> Vec<(u32, u32)> {
    let law = rand_distr::Zipf::new(most.into(), 2.0).expect("the law is sound");
    let mut ends: Vec<u32> =
        (0..nodes).flat_map(|node| vec![node; rng.sample::<f64, _>(law) as usize]).collect();
    ends.shuffle(rng);
    ends.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
}

/// Random edges that do not show the `groups`.
fn unseen(nodes: u32, groups: u32, edges: u32, rng: &mut Stream) -> Drawn {
    (scattered(nodes, edges, rng), planted(nodes, |node| node % groups))
}

/// Random edges, of which nine in ten between the three groups point round a cycle.
fn cycle(edges: u32, rng: &mut Stream) -> Drawn {
    let (edges, truth) = unseen((edges / 8).max(6), 3, edges, rng);
    let turn = |(u, v): (u32, u32)| {
        if ((u + 1) % 3 == v % 3) == rng.gen_bool(0.9) { (u, v) } else { (v, u) }
    };
    (edges.into_iter().map(turn).collect(), truth)
}

/// Four fields, in which every edge points from a later node to an earlier.
fn citations(edges: u32, rng: &mut Stream) -> Drawn {
    let (edges, truth) = blocks(&[(edges / 28).max(3); 4], 10, 4, rng);
    let (seed, date) = (rng.r#gen(), |seed, node: u32| random::mix(seed, node.into()));
    (
        edges
            .into_iter()
            .map(|(u, v)| if date(seed, u) > date(seed, v) { (u, v) } else { (v, u) })
            .collect(),
        truth,
    )
}

/// A dense table of two parties' members and three times as many bills.
fn votes(edges: u32, rng: &mut Stream) -> Drawn {
    let members = (edges * 2 / 3).isqrt().max(2);
    let is_yes = |u: u32, v: u32| {
        v < members && u >= members && rng.gen_bool(if u % 2 == v % 2 { 0.85 } else { 0.25 })
    };
    (pairs_where(4 * members, is_yes), planted(4 * members, |node| node % 2))
}

/// A fifth of the nodes have six times the others' degree, and the degrees explain every edge.
fn core_and_periphery(edges: u32, rng: &mut Stream) -> Drawn {
    let core = (edges / 40).max(2);
    let mut end =
        || if rng.gen_bool(0.6) { rng.gen_range(0..core) } else { rng.gen_range(core..5 * core) };
    (
        (0..edges).map(|_| (end(), end())).collect(),
        planted(5 * core, |node| u32::from(node >= core)),
    )
}

/// Random arcs, whose senders and receivers each have heavy-tailed degrees of their own.
fn fans(nodes: u32, edges: u32, rng: &mut Stream) -> Vec<(u32, u32)> {
    let mut order: Vec<u32> = (0..nodes).collect();
    order.shuffle(rng);
    let mut end = || (f64::from(nodes) * rng.r#gen::<f64>().powi(3)) as u32;
    (0..edges).map(|_| (end(), order[end() as usize])).collect()
}
