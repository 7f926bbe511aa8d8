//! From a partition to communities that overlap.

mod proposals;
mod regroup;
mod sampler;

use sbm_core::random::{DEFAULT_SEED, mix};
use sbm_core::{Graph, Memberships, Partition, progress};
use sbm_model::{Cover, Observed};

use crate::Error;
use regroup::Regrouping;
use sampler::Sampler;

/// At first each further group of a node is taken to be this likely, since a partition has no overlap to learn from.
const FIRST_GROWTH: f64 = 0.3;
const SWEEPS_PER_FIT: usize = 2;
const MOST_FITS: usize = 10;
const MOST_ROUNDS: usize = 8;
/// In the first rounds a new group is tried even at a small loss, which sampling often turns into a gain.
const BOLD_ROUNDS: usize = 2;
const RECORDED_SWEEPS: usize = 16;
/// The sets have settled once fewer than one node in this many gains a group between two fits.
const SETTLED: usize = 300;

/// Lets nodes join several communities, under the model of a [`Cover`].
///
/// Each node's set of communities is sampled, while the rates are fitted. Communities are created, split, merged
/// and dissolved where that raises the posterior. The last samples give the probabilities.
///
/// A sweep takes time linear in the edges times the communities at their ends, and space is linear in the
/// edges. The result is a local optimum, the same at any thread count.
///
/// ```
/// // Two cliques that share the nodes 8 and 9.
/// let is_edge = |&(u, v): &(u32, u32)| u < 10 || v > 7;
/// let pairs = (0..18).flat_map(|u| (0..u).map(move |v| (u, v)));
/// let graph = refine::Graph::from_edges(18, &pairs.filter(is_edge).collect::<Vec<_>>())?;
///
/// let start = refine::Partition::new((0..18).map(|node| node / 9).collect());
/// let found = refine::Overlap::default().refine(&graph, &start)?;
/// assert_eq!(found.memberships.sizes(), [10, 10]);
/// # Ok::<(), refine::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Overlap<'k> {
    known: Option<&'k Memberships>,
    keeps_count: bool,
    seed: u64,
}

/// Communities that overlap.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Overlapped {
    /// Each node's likeliest community and, if it probably has several, those that it is probably in. Those of
    /// the start keep their numbers, so some numbers may be unused.
    pub memberships: Memberships,
    /// The nats by which they describe the graph more briefly than the best of three partitions: the start, each
    /// node's likeliest community, and a single one.
    pub gain: f64,
}

impl Default for Overlap<'_> {
    fn default() -> Self {
        Self { known: None, keeps_count: false, seed: DEFAULT_SEED }
    }
}

impl<'k> Overlap<'k> {
    /// Keeps these memberships, and their communities. The nodes may have others too.
    #[must_use]
    pub fn known(self, known: Option<&'k Memberships>) -> Self {
        Self { known, ..self }
    }

    /// Whether there must be as many communities as the start has.
    #[must_use]
    pub fn keeps_count(self, keeps_count: bool) -> Self {
        Self { keeps_count, ..self }
    }

    /// Seeds the samples.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Refines `start`, whose unassigned nodes stay so.
    ///
    /// # Errors
    ///
    /// If `start` or the known memberships do not fit the graph.
    pub fn refine(&self, graph: &Graph, start: &Partition) -> Result<Overlapped, Error> {
        self.refine_observed(&Observed::new(graph)?, start)
    }

    /// As [`Overlap::refine`], on a graph that has been prepared already.
    ///
    /// # Errors
    ///
    /// As there, and if the graph is not in memory.
    pub fn refine_observed(
        &self,
        observed: &Observed,
        start: &Partition,
    ) -> Result<Overlapped, Error> {
        let nodes = start.node_count();
        sbm_core::Error::check_length(
            "known labels",
            nodes,
            self.known.map_or(nodes, Memberships::node_count),
        )?;
        let known =
            || self.known.iter().flat_map(|known| known.iter()).map(|own| (own.0, own.1, 1.0));
        let start = Memberships::new(nodes, known().chain(Memberships::from(start).iter()))?;
        let mut cover = Cover::new(observed, &start)?;
        let mut sampler = Sampler::new(nodes, self.known, self.keeps_count, mix(self.seed, 0));
        let before = cover.log_posterior()?;
        settle(&mut cover, &mut sampler, FIRST_GROWTH)?;
        let classes = self.known.map_or(0, Memberships::community_count);
        let mut changed: Vec<u32> = (0..nodes as u32).collect();
        for round in 0..MOST_ROUNDS {
            progress::step("overlapping communities", round, None);
            let (is_bold, seed) = (round < BOLD_ROUNDS, mix(self.seed, round as u64 + 1));
            changed = Regrouping { classes, keeps_count: self.keeps_count, is_bold, seed }
                .run(&mut cover, &changed)?;
            if changed.is_empty() {
                break;
            }
            sampler.wake(&changed);
            settle(&mut cover, &mut sampler, 0.0)?;
        }
        sampler.start_recording();
        for sweep in 0..RECORDED_SWEEPS {
            progress::step("sampling memberships", sweep, Some(RECORDED_SWEEPS));
            sampler.sweep(&mut cover);
        }
        let kept = if self.keeps_count { sampler.likeliest_members(&cover) } else { Vec::new() };
        let memberships =
            Memberships::new(nodes, known().chain(sampler.memberships()).chain(kept))?;
        let mut posterior =
            |of: &Memberships| cover.restart(of).and_then(|()| cover.log_posterior());
        let (own, homes) = (posterior(&memberships)?, memberships.likeliest());
        let undivided = homes.relabelled(&vec![0; homes.community_count()]);
        let rival = posterior(&(&homes).into())?.max(posterior(&(&undivided).into())?).max(before);
        let gain = own - rival;
        Ok(Overlapped { memberships, gain })
    }
}

/// Sweeps and fits until the number of memberships stops changing.
fn settle(cover: &mut Cover, sampler: &mut Sampler, growth: f64) -> Result<(), Error> {
    cover.refit(growth)?;
    for fit in 1..=MOST_FITS {
        let added: isize = (0..SWEEPS_PER_FIT).map(|_| sampler.sweep(cover)).sum();
        cover.refit(if fit == 1 { growth } else { 0.0 })?;
        if fit > 1 && added.unsigned_abs() * SETTLED < cover.graph().node_count() {
            break;
        }
    }
    Ok(())
}
