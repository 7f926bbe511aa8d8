use std::cmp::Reverse;
use std::iter::repeat_n;

use rand::Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use sbm_core::random::{self, DEFAULT_SEED, Stream};
use sbm_core::{Graph, Memberships};

use crate::error::{require, require_edges, require_nodes, require_probability};
use crate::sample::membership_counts;
use crate::wiring::{Wiring, paired};
use crate::{CoverSample, Error, Sample};

/// The benchmark of Lancichinetti, Fortunato and Radicchi (2008): degrees and community sizes follow
/// power laws, and every node sends the share `mixing` of its edges out of its community.
///
/// The default is 1,000 nodes, mean degree 20, degrees up to 50 with exponent 2, communities of
/// 20 to 100 nodes with exponent 1, and mixing 0.3.
///
/// ```
/// let sample = sbm_gen::Lfr::default().nodes(5_000).mixing(0.6).sample()?;
/// assert!(sample.truth.sizes().iter().all(|size| (20..=100).contains(size)));
/// # Ok::<(), sbm_gen::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Lfr {
    nodes: usize,
    degree: f64,
    max_degree: usize,
    degree_exponent: f64,
    min_size: usize,
    max_size: usize,
    size_exponent: f64,
    mixing: f64,
    overlap: (f64, usize),
    seed: u64,
}

impl Default for Lfr {
    fn default() -> Self {
        Self {
            nodes: 1_000,
            degree: 20.0,
            max_degree: 50,
            degree_exponent: 2.0,
            min_size: 20,
            max_size: 100,
            size_exponent: 1.0,
            mixing: 0.3,
            overlap: (0.0, 2),
            seed: DEFAULT_SEED,
        }
    }
}

impl Lfr {
    /// The number of nodes.
    pub fn nodes(self, nodes: usize) -> Self {
        Self { nodes, ..self }
    }

    /// The mean degree. The least degree follows from it.
    pub fn degree(self, degree: f64) -> Self {
        Self { degree, ..self }
    }

    /// The largest degree.
    pub fn max_degree(self, max_degree: usize) -> Self {
        Self { max_degree, ..self }
    }

    /// Degree `d` has a probability ∝ d^−exponent.
    pub fn degree_exponent(self, degree_exponent: f64) -> Self {
        Self { degree_exponent, ..self }
    }

    /// The least and the largest size of a community.
    pub fn sizes(self, min_size: usize, max_size: usize) -> Self {
        Self { min_size, max_size, ..self }
    }

    /// Community size `s` has a probability ∝ s^−exponent.
    pub fn size_exponent(self, size_exponent: f64) -> Self {
        Self { size_exponent, ..self }
    }

    /// The share of each node's edges that leave its community.
    pub fn mixing(self, mixing: f64) -> Self {
        Self { mixing, ..self }
    }

    /// The `share` of the nodes that are in so many communities, and divide their edges evenly among them
    /// (Lancichinetti and Fortunato, 2009). By default there are none.
    pub fn overlap(self, share: f64, memberships: usize) -> Self {
        Self { overlap: (share, memberships), ..self }
    }

    /// The seed of the sample.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws a graph, in time and space about linear in the edges.
    ///
    /// Edges that fit nowhere are left out, which lowers some degrees where communities are
    /// barely larger than their hubs. It fails where the parameters contradict each other.
    ///
    /// Of a node with several communities the truth has one; [`Lfr::sample_cover`] gives all.
    pub fn sample(&self) -> Result<Sample, Error> {
        self.sample_cover()
            .map(|CoverSample { graph, truth }| Sample { graph, truth: truth.likeliest() })
    }

    /// The same graph, with all communities of each node.
    pub fn sample_cover(&self) -> Result<CoverSample, Error> {
        self.check()?;
        let rng = &mut random::stream(self.seed, "lfr", 0);
        let law = PowerLaw::with_mean(self.degree, self.max_degree as f64, self.degree_exponent)?;
        let degrees: Vec<usize> = (0..self.nodes).map(|_| law.draw(rng)).collect();
        let kept = |&degree: &usize| rounded(degree as f64 * (1.0 - self.mixing), rng);
        let inside: Vec<usize> = degrees.iter().map(kept).collect();
        let counts = (0..).zip(membership_counts(self.seed, self.nodes, self.overlap)).zip(&inside);
        let shares = counts.flat_map(|((node, count), inside)| {
            (0..count).map(move |part| (node, (inside + part) / count))
        });
        let members = assign(shares.collect(), self.draw_sizes(rng), rng);
        let entries = (0..).zip(&members).flat_map(|(community, members)| {
            members.iter().map(move |own| (own.0, community, 1.0))
        });
        let truth = Memberships::new(self.nodes, entries)?;

        let wire_community = |(community, members): (usize, &Vec<Share>)| {
            let rng = &mut random::stream(self.seed, "lfr community", community as u64);
            let stubs = |&(node, edges): &Share| repeat_n(node, edges.min(members.len() - 1));
            Wiring::new(paired(members.iter().flat_map(stubs).collect(), rng), |_, _| true, rng)
                .edges
        };
        let wire_across = || {
            let stubs = (0..self.nodes).flat_map(|v| repeat_n(v as u32, degrees[v] - inside[v]));
            let apart = |u: u32, v: u32| {
                !truth.of(u as usize).iter().any(|own| truth.of(v as usize).contains(own))
            };
            Wiring::new(paired(stubs.collect(), rng), apart, rng).edges
        };
        let (mut edges, within): (_, Vec<_>) = rayon::join(wire_across, || {
            members.par_iter().enumerate().map(wire_community).collect()
        });
        edges.extend(within.into_iter().flatten());
        Ok(CoverSample { graph: Graph::from_edges(self.nodes, &edges)?, truth })
    }

    fn check(&self) -> Result<(), Error> {
        let Self { nodes, max_degree, min_size, max_size, mixing, .. } = *self;
        require_nodes(nodes)?;
        require_probability("the mixing", mixing)?;
        require_probability("the share of overlapping nodes", self.overlap.0)?;
        let allowed = format_args!("between 1 and the largest degree, {max_degree}");
        require(
            self.overlap.0 == 0.0 || (1..=max_degree).contains(&self.overlap.1),
            "the number of memberships",
            self.overlap.1 as f64,
            allowed,
        )?;
        for exponent in [self.degree_exponent, self.size_exponent] {
            require((0.0..=10.0).contains(&exponent), "an exponent", exponent, "between 0 and 10")?;
        }
        let allowed = format_args!("at least 1 and below the {nodes} nodes");
        require(
            (1..nodes).contains(&max_degree),
            "the largest degree",
            max_degree as f64,
            allowed,
        )?;
        let allowed = format_args!("between 1 and the largest size, {max_size}");
        require((1..=max_size).contains(&min_size), "the least size", min_size as f64, allowed)?;
        let inside = (max_degree as f64 * (1.0 - mixing)).round() as usize;
        let allowed = format_args!("above the {inside} neighbours that a hub has in its community");
        require(max_size > inside, "the largest size", max_size as f64, allowed)?;
        let allowed = format_args!("below the {nodes} nodes");
        require(max_size < nodes, "the largest size", max_size as f64, allowed)?;
        let places = self.places();
        let divisible = places.div_ceil(max_size) <= places / min_size;
        let allowed = format_args!("a sum of sizes between {min_size} and {max_size}");
        require(
            divisible,
            if places == nodes { "the number of nodes" } else { "the number of all memberships" },
            places as f64,
            allowed,
        )?;
        require_edges(nodes as f64 * self.degree.clamp(0.0, max_degree as f64).max(0.0) / 2.0)
    }

    /// The number of all memberships.
    fn places(&self) -> usize {
        self.nodes
            + (self.overlap.0 * self.nodes as f64).round() as usize
                * self.overlap.1.saturating_sub(1)
    }

    fn draw_sizes(&self, rng: &mut Stream) -> Vec<usize> {
        let (low, high) = (self.min_size as f64, self.max_size as f64);
        let law = PowerLaw { low, high, exponent: self.size_exponent };
        let (mut sizes, mut total, places) = (Vec::new(), 0, self.places());
        while total < places && sizes.len() < places / self.min_size {
            sizes.push(law.draw(rng));
            total += sizes[sizes.len() - 1];
        }
        // `check` has made sure that this many communities can hold exactly the places.
        for community in (0..sizes.len()).cycle() {
            if total == places {
                break;
            }
            let wanted = if total < places { sizes[community] + 1 } else { sizes[community] - 1 };
            let size = wanted.clamp(self.min_size, self.max_size);
            total = total + size - sizes[community];
            sizes[community] = size;
        }
        sizes
    }
}

/// A node, and its edges in one of its communities.
type Share = (u32, usize);

/// Gives each share, the largest first, a random free place in a community larger than it, or else in the largest
/// that has room. Returns each community's shares, by node. The last few may find no community that is new to their
/// node, and are left out.
fn assign(mut shares: Vec<Share>, mut sizes: Vec<usize>, rng: &mut Stream) -> Vec<Vec<Share>> {
    const TRIES: usize = 100;
    sizes.sort_unstable_by_key(|&size| Reverse(size));
    shares.sort_by_key(|share| Reverse(share.1));
    let (mut members, mut taken) = (vec![Vec::new(); sizes.len()], FxHashSet::default());
    let (mut closed, mut places) = ((0..).zip(sizes).peekable(), Vec::new());
    for (node, edges) in shares {
        for attempt in 0..TRIES {
            while let Some((community, size)) =
                closed.next_if(|&(_, size)| size > edges || places.is_empty())
            {
                places.extend(repeat_n(community, size));
            }
            let place = rng.gen_range(0..places.len() as u32) as usize;
            if taken.insert((node, places[place])) {
                members[places.swap_remove(place) as usize].push((node, edges));
                break;
            }
            places.extend(
                closed
                    .next_if(|_| attempt % 10 == 9)
                    .into_iter()
                    .flat_map(|(community, size): (u32, usize)| repeat_n(community, size)),
            );
        }
    }
    members.iter_mut().for_each(|members| members.sort_unstable());
    members
}

/// One of the two nearest integers, with mean `value`.
fn rounded(value: f64, rng: &mut Stream) -> usize {
    value as usize + usize::from(rng.r#gen::<f64>() < value.fract())
}

/// A density ∝ x^−exponent between `low` and `high`.
struct PowerLaw {
    low: f64,
    high: f64,
    exponent: f64,
}

impl PowerLaw {
    fn with_mean(mean: f64, high: f64, exponent: f64) -> Result<Self, Error> {
        let mean_from = |low: f64| {
            let law = Self { low, high, exponent };
            if low < high {
                low * law.integral(2.0 - exponent) / law.integral(1.0 - exponent)
            } else {
                high
            }
        };
        let least = mean_from(1.0);
        let allowed = format_args!("between {least:.2} and the largest degree, {high}");
        require((least..=high).contains(&mean), "the mean degree", mean, allowed)?;
        let (mut below, mut above) = (1.0, high);
        for _ in 0..50 {
            let middle = f64::midpoint(below, above);
            *(if mean_from(middle) < mean { &mut below } else { &mut above }) = middle;
        }
        Ok(Self { low: above, high, exponent })
    }

    /// The integral of x^(power − 1) from 1 to `high / low`.
    fn integral(&self, power: f64) -> f64 {
        let span = (self.high / self.low).ln();
        if power == 0.0 { span } else { (power * span).exp_m1() / power }
    }

    fn draw(&self, rng: &mut Stream) -> usize {
        let power = 1.0 - self.exponent;
        let mass = rng.r#gen::<f64>() * self.integral(power);
        let log = if power == 0.0 { mass } else { (power * mass).ln_1p() / power };
        rounded((self.low * log.exp()).min(self.high), rng)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn degrees_sizes_and_mixing_are_as_asked() {
        for mixing in [0.0, 0.1, 0.5, 0.8] {
            let Sample { graph, truth } =
                Lfr::default().nodes(20_000).mixing(mixing).sample().unwrap();
            let edges = graph.edge_count() as f64;
            assert!((edges / 200_000.0 - 1.0).abs() < 0.015, "{mixing}: {edges}");
            let across =
                graph.edges().filter(|e| truth[e.0 as usize] != truth[e.1 as usize]).count();
            assert!((across as f64 / edges - mixing).abs() < 0.005);
            assert!(truth.sizes().iter().all(|size| (20..=100).contains(size)));
            // Exponent 2 between 9.9 and 50 leaves 15.8% of the nodes above 30.5.
            let hubs = (0..20_000).filter(|&node| graph.degree(node) > 30).count();
            assert!(hubs.abs_diff(3_160) < 200, "{hubs}");
            assert!((0..20_000).all(|node| graph.degree(node) <= 50));
        }
    }

    #[test]
    fn overlapping_nodes_divide_their_edges_evenly() {
        let CoverSample { graph, truth } =
            Lfr::default().nodes(10_000).overlap(0.2, 3).sample_cover().unwrap();
        assert!((graph.edge_count() as f64 / 100_000.0 - 1.0).abs() < 0.02);
        assert!(truth.overlapping() == 2_000 && truth.sizes().iter().sum::<usize>() > 13_995);
        let off = |&(node, community, _): &(u32, u32, f32)| {
            let neighbors = graph.neighbors(node as usize);
            let inside = neighbors
                .iter()
                .filter(|&&other| truth.of(other as usize).contains(&community))
                .count();
            (inside as f64 - 0.7 * neighbors.len() as f64 / truth.of(node as usize).len() as f64)
                .abs()
                > 2.0
        };
        assert!(truth.iter().filter(off).count() < 140);
    }

    #[test]
    fn tight_sizes_are_met_and_contradictions_are_errors() {
        let model = Lfr::default().nodes(128).degree(16.0).max_degree(16);
        assert_eq!(model.clone().sizes(32, 32).sample().unwrap().truth.sizes(), [32; 4]);
        assert!(model.clone().sizes(50, 60).sample().is_err());
        assert!(model.clone().sizes(5, 10).sample().is_err());
        assert!(model.clone().degree(f64::NAN).sample().is_err());
        assert!(model.degree(17.0).sample().is_err());
    }
}
