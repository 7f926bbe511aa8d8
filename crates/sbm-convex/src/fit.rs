//! How well the heterogeneous block model explains a graph with a given partition.

use sbm_core::{Graph, Partition};
use sbm_model::Cell;

use crate::Error;
use crate::tally::{self, Cluster};

/// The heterogeneous model fitted to a partition: each cluster has a density of its own, and all
/// other pairs share one. Unassigned nodes belong to no cluster.
#[derive(Debug, Clone)]
pub struct Fit<'a> {
    graph: &'a Graph,
    partition: Partition,
    clusters: Vec<Cluster>,
    /// The edges and the pairs in no cluster.
    background: (f64, f64),
    /// The nodes in no cluster.
    loose: f64,
}

impl<'a> Fit<'a> {
    /// Fits the densities, in time linear in the edges. Weights are ignored.
    pub fn new(graph: &'a Graph, partition: &Partition) -> Result<Self, Error> {
        sbm_core::Error::check_length("labels", graph.node_count(), partition.node_count())?;
        Ok(Self::of(graph, partition))
    }

    pub(crate) fn of(graph: &'a Graph, partition: &Partition) -> Self {
        let partition = tally::without_singletons(&partition.canonical());
        let clusters = tally::clusters(graph, &partition);
        let all = (graph.edge_count() as f64, tally::pair_count(graph));
        let background =
            clusters.iter().fold(all, |left, c| (left.0 - f64::from(c.edges), left.1 - c.pairs()));
        let loose = (graph.node_count() - partition.assigned().count()) as f64;
        Self { graph, partition, clusters, background, loose }
    }

    /// The partition by falling size, with clusters of one unassigned.
    pub fn clusters(&self) -> &Partition {
        &self.partition
    }

    /// The nats saved against a random graph, after paying for the labels and the densities.
    /// It is positive where the partition explains more than it costs.
    pub fn evidence(&self) -> f64 {
        let nodes = self.graph.node_count() as f64;
        let labels = self.clusters.iter().map(|cluster| label_cost(cluster.nodes.into(), nodes));
        // A random graph is one group, and pays for that.
        self.likelihood() - labels.sum::<f64>() - label_cost(self.loose, nodes)
            + label_cost(nodes, nodes)
    }

    /// The evidence before the labels are paid for.
    pub(crate) fn likelihood(&self) -> f64 {
        let inside =
            self.clusters.iter().map(|c| bernoulli(c.edges.into(), c.pairs())).sum::<f64>();
        let random = bernoulli(self.graph.edge_count() as f64, tally::pair_count(self.graph));
        inside + bernoulli(self.background.0, self.background.1) - random
    }

    /// The variance of the nodes' edge counts, inside and outside their clusters, over what the model
    /// predicts. It is near 1 if the model is right, and higher with hubs or with further structure.
    pub fn dispersion(&self) -> f64 {
        let (nodes, q) = (self.graph.node_count(), self.background_density());
        let (mut squares, mut variance) = ([0.0; 2], [0.0; 2]);
        for node in 0..nodes {
            let links = tally::links(self.graph, &self.partition, node);
            for (label, (&cluster, links)) in (0..).zip(self.clusters.iter().zip(links)) {
                let own = self.partition[node] == label;
                let p = if own { f64::from(cluster.edges) / cluster.pairs() } else { q };
                let mean = p * f64::from(cluster.nodes - u32::from(own));
                squares[usize::from(own)] += (links - mean).powi(2);
                variance[usize::from(own)] += mean * (1.0 - p);
            }
        }
        // A few stray edges among almost none are no sign of anything.
        let ratio = |side: usize| (squares[side] + 10.0) / (variance[side] + 10.0);
        ratio(0).max(ratio(1))
    }

    /// For each node, the probability of its label given all other labels, or 0 if it has none.
    pub fn confidence(&self) -> Vec<f32> {
        let q = self.background_density();
        let confidence = |node: usize| {
            let own = self.partition.get(node)?;
            let links = tally::links(self.graph, &self.partition, node);
            let log_odds = |(label, (cluster, links)): (u32, (&Cluster, f64))| {
                let p = smoothed(cluster.edges.into(), cluster.pairs());
                let gaps = f64::from(cluster.nodes - u32::from(label == own)) - links;
                f64::from(cluster.nodes).ln()
                    + links * (p / q).ln()
                    + gaps * ((1.0 - p) / (1.0 - q)).ln()
            };
            let odds: Vec<f64> = (0..).zip(self.clusters.iter().zip(links)).map(log_odds).collect();
            let relative = odds
                .iter()
                .chain([&self.loose.ln()])
                .map(|x| (x - odds[own as usize]).exp())
                .sum::<f64>();
            Some(relative.recip() as f32)
        };
        (0..self.graph.node_count()).map(|node| confidence(node).unwrap_or(0.0)).collect()
    }

    /// The λ at which `⟨A − λJ, Y⟩` is the likelihood, if all clusters were as sparse as `p`,
    /// the density of the median node's cluster.
    pub(crate) fn lambda(&self) -> f64 {
        let q = self.background_density();
        let members = self.partition.assigned().map(|(_, label)| self.clusters[label as usize]);
        let mut densities: Vec<f64> =
            members.map(|c| smoothed(c.edges.into(), c.pairs())).collect();
        densities.sort_by(f64::total_cmp);
        match densities.get(densities.len() / 2) {
            Some(&p) if p > q * 1.001 => {
                ((1.0 - q) / (1.0 - p)).ln() / (p * (1.0 - q) / (q * (1.0 - p))).ln()
            }
            _ => q,
        }
    }

    /// One cluster's share of the evidence, or of the likelihood, while the background stays.
    pub(crate) fn value(&self, pay_for_labels: bool) -> impl Fn(Cluster) -> f64 + use<> {
        let (nodes, q) = (self.graph.node_count() as f64, self.background_density());
        let cost = |size: u32| {
            let labels = match size {
                _ if !pay_for_labels => 0.0,
                1 => label_cost(self.loose.max(1.0), nodes) / self.loose.max(1.0),
                _ => label_cost(size.into(), nodes),
            };
            labels - bernoulli(0.0, Cluster { nodes: size, edges: 0 }.pairs())
        };
        let costs: Vec<f64> = (0..=nodes as u32).map(cost).collect();
        move |cluster| {
            let (size, pairs) = (cluster.nodes as usize, cluster.pairs());
            let edges = f64::from(cluster.edges);
            // A cluster that is no denser than the background gains nothing.
            if edges <= q * pairs {
                return -costs[size];
            }
            Cell { edges, expected: q * pairs, pairs }.surprise() - costs[size]
        }
    }

    fn background_density(&self) -> f64 {
        smoothed(self.background.0, self.background.1)
    }
}

fn smoothed(edges: f64, pairs: f64) -> f64 {
    (edges + 0.5) / (pairs + 1.0)
}

/// The log-likelihood at the best density, less the cost of stating that density.
fn bernoulli(edges: f64, pairs: f64) -> f64 {
    let term = |count: f64| if count > 0.0 { count * (count / pairs).ln() } else { 0.0 };
    term(edges) + term(pairs - edges) - pairs.max(1.0).ln() / 2.0
}

fn label_cost(size: f64, nodes: f64) -> f64 {
    if size > 0.0 { size * (nodes / size).ln() + nodes.ln() / 2.0 } else { 0.0 }
}
