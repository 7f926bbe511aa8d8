use rand::seq::index;
use rayon::prelude::*;
use sbm_core::random::{self, DEFAULT_SEED, mix};
use sbm_core::{Graph, Memberships};

use crate::error::{require, require_edges, require_nodes, require_probability};
use crate::sample::membership_counts;
use crate::{BlockModel, CoverSample, Error};

/// The affiliation model of Yang and Leskovec (2012): each community joins each two of its members by itself, so a
/// node in several has more edges. Every node draws its communities evenly.
///
/// The default is 1,000 nodes in 10 communities, of which 30% are in two. Each community gives a member 12 edges, and
/// the background gives it 2.
///
/// ```
/// let sample = sbm_gen::Affiliation::default().overlap(0.5, 3).sample()?;
/// assert_eq!(sample.truth.overlapping(), 500);
/// # Ok::<(), sbm_gen::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Affiliation {
    nodes: usize,
    communities: usize,
    overlap: (f64, usize),
    degree: f64,
    background: f64,
    seed: u64,
}

impl Default for Affiliation {
    fn default() -> Self {
        Self {
            nodes: 1_000,
            communities: 10,
            overlap: (0.3, 2),
            degree: 12.0,
            background: 2.0,
            seed: DEFAULT_SEED,
        }
    }
}

impl Affiliation {
    /// The number of nodes.
    pub fn nodes(self, nodes: usize) -> Self {
        Self { nodes, ..self }
    }

    /// The number of communities.
    pub fn communities(self, communities: usize) -> Self {
        Self { communities, ..self }
    }

    /// The `share` of the nodes that are in so many communities. The others are in one.
    pub fn overlap(self, share: f64, memberships: usize) -> Self {
        Self { overlap: (share, memberships), ..self }
    }

    /// The mean number of edges that a community gives each member. One that is too small for them is a clique.
    pub fn degree(self, degree: f64) -> Self {
        Self { degree, ..self }
    }

    /// The mean number of edges that each node has to any others.
    pub fn background(self, background: f64) -> Self {
        Self { background, ..self }
    }

    /// The seed of the sample.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws a graph, in time and space linear in the edges and memberships.
    ///
    /// # Errors
    ///
    /// If a parameter is outside its range.
    pub fn sample(&self) -> Result<CoverSample, Error> {
        self.check()?;
        let (rng, mut entries) = (&mut random::stream(self.seed, "affiliation", 0), Vec::new());
        for (node, count) in (0..).zip(membership_counts(self.seed, self.nodes, self.overlap)) {
            entries.extend(
                index::sample(rng, self.communities, count)
                    .iter()
                    .map(|community| (node, community as u32, 1.0)),
            );
        }
        let truth = Memberships::new(self.nodes, entries)?;
        let mut groups: Vec<_> =
            truth.members().into_iter().map(|members| (members, self.degree)).collect();
        groups.push(((0..self.nodes as u32).collect(), self.background));
        let wire = |(number, (members, degree)): (usize, (Vec<u32>, f64))| {
            let density = (degree / (members.len() - 1) as f64).min(1.0);
            let model = BlockModel::new(&[members.len()], &[[density]])?
                .seed(mix(self.seed, number as u64));
            let graph = model.sample()?.graph;
            Ok(graph.edges().map(|(u, v, _)| (members[u as usize], members[v as usize])).collect())
        };
        let groups = groups.into_par_iter().enumerate().filter(|group| group.1.0.len() > 1);
        let edges = groups.map(wire).collect::<Result<Vec<Vec<_>>, Error>>()?.concat();
        Ok(CoverSample { graph: Graph::from_edges(self.nodes, &edges)?, truth })
    }

    fn check(&self) -> Result<(), Error> {
        let Self { nodes, communities, overlap: (share, memberships), degree, background, .. } =
            *self;
        require_nodes(nodes)?;
        require_probability("the share of overlapping nodes", share)?;
        require(
            (1..=nodes).contains(&communities),
            "the number of communities",
            communities as f64,
            format_args!("between 1 and the {nodes} nodes"),
        )?;
        let allowed = format_args!("between 1 and the {communities} communities");
        require(
            share == 0.0 || (1..=communities).contains(&memberships),
            "the number of memberships",
            memberships as f64,
            allowed,
        )?;
        for (name, degree) in [("the degree", degree), ("the degree of the background", background)]
        {
            require(
                (0.0..=nodes as f64).contains(&degree),
                name,
                degree,
                format_args!("between 0 and the {nodes} nodes"),
            )?;
        }
        require_edges(
            nodes as f64
                * ((1.0 + share * (memberships as f64 - 1.0)) * degree.max(2.0) + background)
                / 2.0,
        )
    }
}

#[test]
fn overlap_adds_edges() {
    let CoverSample { graph, truth } =
        Affiliation::default().nodes(20_000).overlap(0.25, 3).sample().unwrap();
    for (count, nodes, expected) in [(1, 15_000, 14.0), (3, 5_000, 38.0)] {
        let degrees: Vec<_> = (0..20_000)
            .filter(|&node| truth.of(node).len() == count)
            .map(|node| graph.degree(node))
            .collect();
        assert_eq!(degrees.len(), nodes);
        assert!((degrees.iter().sum::<usize>() as f64 / nodes as f64 - expected).abs() < 0.3);
    }
    assert!(Affiliation::default().overlap(0.5, 11).sample().is_err());
}
