//! Multilevel moves.

mod cycle;
mod exact_count;
mod families;
mod fitted;
mod looseness;
mod modularity;
mod own_rates;

use rayon::prelude::*;
use sbm_core::random::{DEFAULT_SEED, mix};
use sbm_core::{Annotated, EdgeSource, Partition, UNASSIGNED, progress};
use sbm_model::{BlockFit, MergePrices, Observed, Pattern};

use crate::aggregate::compact;
use crate::error::checked_start;
use crate::level::Level;
use crate::{CommunityGraph, Error};
use cycle::Cycle;
use exact_count::{Linkage, merge_down};
use families::{Nesting, among};
use fitted::{Depth, Fitted, Fitter};

/// Where little is to change, a node leaves its community only for one with this many times its links.
const INERTIA: f32 = 1.25;

/// Finds communities by moving nodes, then groups of nodes, then groups of groups.
///
/// By default it seeks the greatest [evidence](BlockFit::evidence). Nodes move by modularity at a
/// resolution that is fitted after every sweep; the fragments merge while that raises the evidence;
/// nodes move again under the fitted rates; and the largest communities are each searched
/// for smaller ones. On a random graph the result is one community, or has no evidence.
///
/// Each pass takes O(n + m) time whatever the number of communities, and O(n) space on a streamed
/// graph. The result is a local optimum, the same at any thread count.
#[derive(Debug, Clone)]
pub struct Multilevel {
    resolution: Option<f64>,
    cycles: usize,
    max_size: usize,
    seed: u64,
}

impl Default for Multilevel {
    fn default() -> Self {
        Self { resolution: None, cycles: 3, max_size: usize::MAX, seed: DEFAULT_SEED }
    }
}

impl Multilevel {
    /// The fewest communities that can show [families](Multilevel::families).
    pub const FEWEST_KIN: usize = 4;

    /// Maximises Σ (wᵢⱼ − γ sᵢsⱼ / 2w) over the pairs inside communities instead, as Leiden does:
    /// modularity at the resolution γ, with the weights as given. The communities are connected.
    #[must_use]
    pub fn resolution(self, resolution: f64) -> Self {
        Self { resolution: Some(resolution), ..self }
    }

    /// With a resolution, the passes up and down the levels; 3 by default. Each after the first can
    /// take communities apart.
    #[must_use]
    pub fn cycles(self, cycles: usize) -> Self {
        Self { cycles, ..self }
    }

    /// With a resolution, no community is larger than this. Those of a start shed their loosest members.
    #[must_use]
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// Seeds the order of the moves.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Starts with every node alone. Isolated nodes stay unassigned.
    ///
    /// # Errors
    ///
    /// If the resolution is not positive, or the edges cannot be read.
    pub fn partition(&self, graph: &dyn EdgeSource) -> Result<Partition, Error> {
        match self.resolution {
            Some(_) => self.refine(graph, &Partition::new(vec![UNASSIGNED; graph.node_count()])),
            None => Ok(placed(graph, self.search(&Observed::new(graph)?)?.0.into_labels())),
        }
    }

    /// Starts from `start`, in which an unassigned node is alone.
    ///
    /// # Errors
    ///
    /// As [`Multilevel::partition`], and if `start` does not fit the graph.
    pub fn refine(&self, graph: &dyn EdgeSource, start: &Partition) -> Result<Partition, Error> {
        let Some(resolution) = self.resolution else {
            return Ok(placed(graph, self.resume(&Observed::new(graph)?, start)?.0.into_labels()));
        };
        let mut labels = alone_if_unassigned(graph, start)?;
        if !(resolution.is_finite() && resolution > 0.0) {
            return Err(Error::Resolution(resolution));
        }
        let level = Level::new(graph)?;
        trim(graph, &mut labels, self.max_size)?;
        // From a start, the cycle that only merges has nothing to do.
        let first = u64::from(start.community_count() > 0);
        for index in (first..).take(self.cycles.max(1)) {
            progress::step("multilevel moves", index as usize, None);
            let cycle = Cycle { by_pieces: index > 0, seed: mix(self.seed, index), ..self.cycle() };
            cycle.run(&level, &mut labels)?;
        }
        // Parting what is not connected can only raise modularity.
        Ok(graph.pieces(&placed(graph, labels))?)
    }

    /// A start for [`Multilevel::refine`] that depends less on the seed: the partition of the edges on
    /// which `runs` quick searches agree (Poulin and Théberge, 2019). It takes 4 bytes a node for each.
    ///
    /// # Errors
    ///
    /// As [`Multilevel::partition`].
    pub fn consensus(&self, graph: &dyn EdgeSource, runs: usize) -> Result<Partition, Error> {
        let run =
            |run: usize| self.clone().cycles(1).seed(mix(!self.seed, run as u64)).partition(graph);
        let found = (0..runs).into_par_iter().map(run).collect::<Result<Vec<_>, _>>()?;
        let agreed = Annotated::weights(graph, |rows, node, arc| {
            let votes =
                found.iter().filter(|found| found[node] == found[rows.targets[arc] as usize]);
            rows.weight(arc) * (0.5 + votes.count() as f32)
        })?;
        self.clone().cycles(1).partition(&agreed)
    }

    /// The partition with the most evidence that the moves find, and its fit. The resolution is not
    /// used, and isolated nodes are put in the first community.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    pub fn search(&self, observed: &Observed) -> Result<(Partition, BlockFit), Error> {
        progress::step("multilevel moves", 0, None);
        let fitter = Fitter::new(observed, self.seed)?;
        let found = fitter.agglomerate(Depth::Whole)?;
        // A merger of distinct communities is likeliest among the largest.
        let sizes = found.1.blocks().sizes.clone();
        without_gaps(observed, fitter.split(found, &sizes)?)
    }

    /// As [`Multilevel::search`], from `start`, in which an unassigned node is alone.
    ///
    /// # Errors
    ///
    /// If `start` does not fit the graph, or the edges cannot be read.
    pub fn resume(
        &self,
        observed: &Observed,
        start: &Partition,
    ) -> Result<(Partition, BlockFit), Error> {
        let (labels, fitter) =
            (alone_if_unassigned(observed.edges(), start)?, Fitter::new(observed, self.seed)?);
        let found = without_gaps(observed, fitter.consolidate(labels)?)?;
        let looseness = looseness::looseness(observed.edges(), &found.0)?;
        without_gaps(observed, fitter.split(found, &looseness)?)
    }

    /// Divides each community of `start` whose parts have evidence of their own, and those again. This
    /// can find smaller communities than [`Multilevel::search`], which judges by the whole graph.
    ///
    /// # Errors
    ///
    /// If `start` does not fit the graph, or the edges cannot be read.
    pub fn finest(&self, observed: &Observed, start: &Partition) -> Result<Partition, Error> {
        let start = Partition::new(alone_if_unassigned(observed.edges(), start)?);
        let found = Fitter::new(observed, self.seed)?.finest(start)?;
        Ok(placed(observed.edges(), found.into_labels()))
    }

    /// Merges the communities of `start` for as long as that raises the evidence.
    ///
    /// # Errors
    ///
    /// If `start` does not fit the graph, or the edges cannot be read.
    pub fn prune(&self, observed: &Observed, start: &Partition) -> Result<Partition, Error> {
        let mut labels = alone_if_unassigned(observed.edges(), start)?;
        Fitter::new(observed, self.seed)?.merge(&mut labels)?;
        Ok(placed(observed.edges(), labels))
    }

    /// Ways to make exactly `groups` communities from `start`, which is first cut finer if it has
    /// too few. One merges where that loses the least modularity, which keeps sizes even. The other
    /// merges the closest first, which keeps bottlenecks. Each comes after moves by modularity that
    /// keep the count, and then as it was.
    ///
    /// # Errors
    ///
    /// As [`Multilevel::refine`], and if `groups` is 0 or exceeds the nodes with edges.
    pub fn with_count(
        &self,
        graph: &dyn EdgeSource,
        start: &Partition,
        groups: usize,
    ) -> Result<Vec<Partition>, Error> {
        let (level, mut labels) = (Level::new(graph)?, alone_if_unassigned(graph, start)?);
        sbm_core::Error::check_groups(groups, level.sizes.iter().sum::<u32>() as usize)?;
        let mut cycle = self.cycle();
        let blocks = loop {
            let count = compact(&mut labels);
            let blocks = level.aggregate(&labels, count)?;
            if blocks.sizes.iter().filter(|&&size| size > 0).count() >= groups {
                break blocks;
            }
            labels = level.singletons();
            // Weights many orders apart could keep two nodes together at any finite resolution.
            if cycle.resolution < 1e12 {
                cycle.run(&level, &mut labels)?;
            }
            cycle.resolution *= 2.0;
        };
        let linkages: [Linkage; 2] =
            [|weight, chance| weight - chance, |weight, chance| weight / chance];
        let mut found = Vec::new();
        for homes in linkages.map(|linkage| merge_down(&blocks, groups, linkage)) {
            let mut labels: Vec<u32> = labels.iter().map(|&label| homes[label as usize]).collect();
            let merged = placed(graph, labels.clone());
            if found.contains(&merged) {
                break;
            }
            Cycle { by_pieces: true, keeps_count: true, ..self.cycle() }
                .run(&level, &mut labels)?;
            found.extend([placed(graph, labels), merged]);
        }
        found.dedup();
        Ok(found)
    }

    /// Moves single nodes of `start` by modularity, and no groups of them, so that little changes. An
    /// unassigned node starts alone.
    ///
    /// # Errors
    ///
    /// If `start` does not fit the graph, or the edges cannot be read.
    pub fn adjust(&self, graph: &dyn EdgeSource, start: &Partition) -> Result<Partition, Error> {
        let mut labels = alone_if_unassigned(graph, start)?;
        Cycle { inertia: INERTIA, ..self.cycle() }.settle(&Level::new(graph)?, &mut labels)?;
        Ok(graph.pieces(&placed(graph, labels))?)
    }

    /// The opposite of [`Multilevel::adjust`]: only pieces of the communities of `start` move, and
    /// need not stay connected. It is a quick way to see how much a partition could gain.
    ///
    /// # Errors
    ///
    /// If `start` does not fit the graph, or the edges cannot be read.
    pub fn regroup(&self, graph: &dyn EdgeSource, start: &Partition) -> Result<Partition, Error> {
        let mut labels = alone_if_unassigned(graph, start)?;
        Cycle { by_pieces: true, ..self.cycle() }.regroup(&Level::new(graph)?, &mut labels)?;
        Ok(placed(graph, labels))
    }

    /// The levels between some `communities` and their `parents`, coarsest first, each as a label for
    /// every community. Each set of families in them has more than the `least` nats of
    /// [evidence](sbm_model::Kinship), and is connected. Those of the `earlier` levels, given
    /// likewise, are kept unless others are clearly better. It takes time about linear in the links for each level.
    ///
    /// # Errors
    ///
    /// If `parents` does not have a label for every community.
    pub fn families(
        &self,
        communities: &CommunityGraph,
        parents: &Partition,
        earlier: &[Partition],
        least: f64,
    ) -> Result<Vec<Partition>, Error> {
        let all: Vec<u32> = (0..communities.count() as u32).collect();
        let links = among(&communities.level.merged, &all);
        Ok(Nesting { cycle: self.cycle(), least }.within(&links, parents, earlier)?)
    }

    fn cycle(&self) -> Cycle {
        let resolution = self.resolution.unwrap_or(1.0);
        let max_size = self.max_size.try_into().unwrap_or(u32::MAX);
        Cycle {
            resolution,
            by_pieces: false,
            keeps_count: false,
            max_size,
            inertia: 1.0,
            seed: self.seed,
        }
    }
}

/// Leaves the members of a community alone that are past its `most` tightly bound.
fn trim(graph: &dyn EdgeSource, labels: &mut Vec<u32>, most: usize) -> Result<(), Error> {
    if most >= labels.len() {
        return Ok(());
    }
    let start = Partition::new(labels.clone());
    if start.sizes().into_iter().max() > Some(most) {
        let inside = graph.weight_inside(&start)?;
        for mut members in start.members().into_iter().filter(|members| members.len() > most) {
            members.sort_by(|&a, &b| inside[b as usize].total_cmp(&inside[a as usize]));
            members[most..].iter().for_each(|&node| labels[node as usize] = UNASSIGNED);
        }
        *labels = alone_if_unassigned(graph, &Partition::new(std::mem::take(labels)))?;
    }
    Ok(())
}

/// Drops the groups that moves have emptied.
fn without_gaps(observed: &Observed, (partition, fit): Fitted) -> Result<Fitted, Error> {
    if fit.blocks().occupied() == fit.blocks().groups() {
        return Ok((partition, fit));
    }
    let partition = partition.canonical();
    let fit = observed.fit(&partition, Pattern::Communities)?;
    Ok((partition, fit))
}

fn placed(graph: &dyn EdgeSource, labels: Vec<u32>) -> Partition {
    let label = |(node, label)| if graph.degree(node) > 0 { label } else { UNASSIGNED };
    Partition::new(labels.into_iter().enumerate().map(label).collect()).canonical()
}

fn alone_if_unassigned(graph: &dyn EdgeSource, start: &Partition) -> Result<Vec<u32>, Error> {
    let start = checked_start(graph, start, None)?.canonical();
    let mut fresh = start.community_count() as u32..;
    Ok((0..start.node_count())
        .map(|node| start.get(node).or_else(|| fresh.next()).unwrap_or(0))
        .collect())
}

/// The pairs of edges that join the same two communities of `partition`, over their number if the
/// edges between communities fell at random. Well above 1, there is a coarser level.
///
/// # Errors
///
/// If `partition` does not fit the graph, or the edges cannot be read.
pub fn bunching(observed: &Observed, partition: &Partition) -> Result<f64, Error> {
    let labels = alone_if_unassigned(observed.edges(), partition)?;
    let groups = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let blocks = Level::counted(observed)?.aggregate(&labels, groups)?;
    let pairs: f64 = blocks.merged.weights.iter().map(|&e| f64::from(e) * f64::from(e - 1.0)).sum();
    let moment = |power| blocks.members.iter().map(|group| group.strength.powi(power)).sum::<f64>();
    let background = MergePrices::new(&blocks.members, observed.law(), &blocks.scores()).background;
    Ok(pairs / ((moment(2).powi(2) - moment(4)) * background.powi(2) + 1.0))
}
