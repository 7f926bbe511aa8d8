//! The search for roles: split every group, merge the likest, and keep what raises the evidence.

use rayon::prelude::*;
use sbm_core::random::{DEFAULT_SEED, mix};
use sbm_core::{EdgeSource, Partition, Rows, UNASSIGNED, progress};
use sbm_model::{BlockFit, Blocks, MOST_DENSE_GROUPS, Observed, Pattern};

use crate::error::checked_start;
use crate::level::Level;
use crate::{BlockMoves, Error};

/// Each step brings out the strongest pattern that the groups leave unexplained.
const POWER_STEPS: u64 = 3;
/// A step down merges one pair for every so many groups.
const GROUPS_PER_MERGER: usize = 8;
/// The way down ends after this many steps without a gain.
const PATIENCE: usize = 2;
/// A round must add this share of the evidence, or it has failed.
const WORTHWHILE: f64 = 0.002;

/// What a group is split by.
#[derive(Clone, Copy)]
enum Cut {
    Neighbors,
    Degree,
    Flow,
}

type Fitted = (Partition, BlockFit);

/// Finds the groups of the general block model, whose members link to the same kinds of node, and their
/// number, up to 128.
///
/// A round takes O(m·k) time for each of about ln k steps, and O(n) space. The result is a local
/// optimum of the [evidence](BlockFit::evidence), the same at any thread count.
///
/// ```
/// use sbm_core::{Graph, Partition};
///
/// let feeds = |&(u, v): &(u32, u32)| (u + 1) % 3 == v % 3;
/// let pairs = (0..30).flat_map(|u| (0..30).map(move |v| (u, v)));
/// let cycle = Graph::from_directed_edges(30, &pairs.filter(feeds).collect::<Vec<_>>())?;
/// assert_eq!(refine::Roles::default().partition(&cycle)?.sizes(), [10, 10, 10]);
/// # Ok::<(), refine::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Roles {
    groups: Option<usize>,
    tries: usize,
    seed: u64,
}

impl Default for Roles {
    fn default() -> Self {
        Self { groups: None, tries: 6, seed: DEFAULT_SEED }
    }
}

impl Roles {
    /// The most roles.
    pub const MOST: usize = MOST_DENSE_GROUPS;

    /// Asks for this many roles. There are fewer only if no group can be split.
    #[must_use]
    pub fn groups(self, groups: Option<usize>) -> Self {
        Self { groups, ..self }
    }

    /// The rounds in a row that must fail before the search ends; 6 by default.
    #[must_use]
    pub fn tries(self, tries: usize) -> Self {
        Self { tries, ..self }
    }

    /// Seeds the splits.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Starts from one group. Isolated nodes stay unassigned.
    ///
    /// # Errors
    ///
    /// If more than [`Roles::MOST`] are asked for, or the edges cannot be read.
    pub fn partition(&self, graph: &dyn EdgeSource) -> Result<Partition, Error> {
        let start = Partition::new(vec![0; graph.node_count()]);
        Ok(self.search(&Observed::new(graph)?.with_tiers(true), &start)?.0.canonical())
    }

    /// The best roles that are found from `start`, and their fit.
    ///
    /// # Errors
    ///
    /// As [`Roles::partition`], and if `start` does not fit the graph or has more groups than that.
    pub fn search(&self, observed: &Observed, start: &Partition) -> Result<Fitted, Error> {
        let start = checked_start(observed.edges(), start, None)?;
        let groups = start.occupied().max(self.groups.unwrap_or(0));
        if groups > Self::MOST {
            return Err(Error::TooManyRoles { groups });
        }
        let mut climb = Climb { observed, level: Level::counted(observed)?, groups: None };
        let linked =
            |node| (observed.edges().degree(node) > 0).then(|| start.get(node).unwrap_or(0));
        let free = self.climb(&climb, Partition::from_keys((0..start.node_count()).map(linked)))?;
        // Groups that are forced on a graph too early stand in the way of its own.
        climb.groups = self.groups.filter(|&groups| groups != free.1.blocks().occupied());
        if climb.groups.is_some() { self.climb(&climb, free.0) } else { Ok(free) }
    }

    fn climb(&self, climb: &Climb, start: Partition) -> Result<Fitted, Error> {
        let (mut best, mut failures) = (climb.descend(start)?, 0);
        let flows = climb.observed.null().is_directed().then_some([Cut::Flow, Cut::Neighbors]);
        let cuts = [Cut::Neighbors, Cut::Degree].into_iter().chain(flows.into_iter().flatten());
        for (round, cut) in (0..).zip(cuts.cycle()) {
            if failures >= self.tries {
                break;
            }
            progress::step("roles", round as usize, None);
            let next = climb.descend(climb.split(&best.0, cut, mix(self.seed, round))?)?;
            let (old, new) = (climb.merit(&best), climb.merit(&next));
            let pays = new > (old.0, old.1 + 1.0 + WORTHWHILE * old.1.abs());
            failures = if pays { 0 } else { failures + 1 };
            best = if new > old { next } else { best };
        }
        Ok(best)
    }
}

struct Climb<'a> {
    observed: &'a Observed<'a>,
    level: Level<'a>,
    groups: Option<usize>,
}

impl Climb<'_> {
    /// A count that is asked for comes before the evidence.
    fn merit(&self, (_, fit): &Fitted) -> (isize, f64) {
        let missed = self.groups.map_or(0, |groups| groups.abs_diff(fit.blocks().occupied()));
        (-(missed as isize), fit.evidence())
    }

    fn settled(&self, partition: Partition, moves: BlockMoves) -> Result<Fitted, Error> {
        let groups = partition.community_count();
        let mut labels = partition.into_labels();
        let blocks = moves.settle(self.observed, &self.level, &mut labels, groups)?.0;
        let partition = Partition::new(labels);
        let fit = BlockFit::of(self.observed, &partition, blocks, Pattern::Roles);
        Ok((partition, fit))
    }

    /// The best on the way from `start` towards one group, with moves after each step.
    fn descend(&self, start: Partition) -> Result<Fitted, Error> {
        let mut last = self.settled(start, BlockMoves::default())?;
        let (mut best, mut failures, fewest) = (last.clone(), 0, self.groups.unwrap_or(1));
        while last.1.blocks().groups() > fewest && failures < PATIENCE {
            let groups = last.1.blocks().groups();
            let homes =
                likest(last.1.blocks(), groups.div_ceil(GROUPS_PER_MERGER).min(groups - fewest));
            last = self
                .settled(last.0.relabelled(&homes).canonical(), BlockMoves::default().rounds(2))?;
            (best, failures) = match self.merit(&last) > self.merit(&best) {
                true => (last.clone(), 0),
                false => (best, failures + 1),
            };
        }
        Ok(best)
    }

    /// Cuts each group in two by a number, largest first while there is room for more.
    fn split(&self, partition: &Partition, cut: Cut, seed: u64) -> Result<Partition, Error> {
        let (level, nodes) = (&self.level, 0..partition.node_count());
        let mut values: Vec<f32> = match cut {
            Cut::Degree => level.strengths.iter().map(|degree| degree.sqrt()).collect(),
            Cut::Flow => nodes
                .clone()
                .map(|node| level.flow(node) / level.strengths[node].max(1.0))
                .collect(),
            Cut::Neighbors => nodes.clone().map(|node| noise(seed, node)).collect(),
        };
        standardise(&mut values, partition);
        // Each direction and kind of mark has a say of its own, drawn afresh for each split.
        let scores = self.observed.law().scores();
        let say = |turn: usize, mark: usize| {
            let sets = self
                .observed
                .law()
                .layers()
                .zip(4..)
                .map(|(layer, i)| layer[mark] as f32 * noise(!seed, i));
            noise(!seed, turn) + noise(!seed, 3) * scores[mark] as f32 + sets.sum::<f32>()
        };
        let says: Vec<[f32; 3]> =
            (0..scores.len()).map(|mark| [0, 1, 2].map(|turn| say(turn, mark))).collect();
        for _ in 0..POWER_STEPS * u64::from(matches!(cut, Cut::Neighbors)) {
            for turns in [[0, 2, 1], [0, 1, 2]] {
                let heard = |rows: &Rows, arc| {
                    says[rows.mark(arc)][turns[rows.turn(arc)]] * values[rows.targets[arc] as usize]
                };
                values = level.edges().per_node(|rows, node| {
                    rows.arcs(node).map(|arc| heard(rows, arc)).sum::<f32>()
                        / level.strengths[node].max(1.0)
                })?;
                standardise(&mut values, partition);
            }
        }
        let borders = borders(&values, partition);
        let room = (Roles::MOST - partition.community_count()) as u32;
        let half = |node| {
            partition
                .get(node)
                .map(|group| (group, group < room && values[node] > borders[group as usize]))
        };
        Ok(Partition::from_keys(nodes.map(half)).canonical())
    }
}

/// Uniform between −1 and 1.
fn noise(seed: u64, draw: usize) -> f32 {
    mix(seed, draw as u64) as i64 as f32 / i64::MAX as f32
}

/// Gives the values of each group mean 0 and deviation 1, so that each group has a pattern of its own.
fn standardise(values: &mut [f32], partition: &Partition) {
    let mut moments = vec![[0.0; 3]; partition.community_count()];
    for (node, group) in partition.assigned() {
        let (value, [n, sum, squares]) = (f64::from(values[node]), moments[group as usize]);
        moments[group as usize] = [n + 1.0, sum + value, squares + value * value];
    }
    for (node, group) in partition.assigned() {
        let [n, sum, squares] = moments[group as usize];
        let deviation = (squares / n - (sum / n).powi(2)).max(f64::EPSILON).sqrt();
        values[node] = ((f64::from(values[node]) - sum / n) / deviation) as f32;
    }
}

/// For each group, the value halfway between the means on its two sides, so that a small tier is cut off whole.
fn borders(values: &[f32], partition: &Partition) -> Vec<f32> {
    let mut borders = vec![0.0; partition.community_count()];
    for _ in 0..2 * POWER_STEPS {
        let mut sides = vec![[(0.0, f32::MIN_POSITIVE); 2]; borders.len()];
        for (value, group) in
            partition.assigned().map(|(node, group)| (values[node], group as usize))
        {
            let side = &mut sides[group][usize::from(value > borders[group])];
            *side = (side.0 + value, side.1 + 1.0);
        }
        borders =
            sides.iter().map(|[low, high]| (low.0 / low.1).midpoint(high.0 / high.1)).collect();
    }
    borders
}

/// The group that each ends up in, after the `mergers` of distinct pairs that lose the least evidence, roughly.
fn likest(blocks: &Blocks, mergers: usize) -> Vec<u32> {
    let groups = blocks.groups();
    let profile = |r: usize| {
        let marks = (0..groups).flat_map(move |s| {
            blocks.by_mark(r, s).map(move |edges| edges * (1.0 + f64::from(r == s)))
        });
        let edges = (0..groups).flat_map(move |s| [blocks.pointing(r, s), blocks.pointing(s, r)]);
        marks.chain(edges).collect::<Vec<f64>>()
    };
    let profiles: Vec<_> = (0..groups).map(profile).collect();
    let lost = |a: f64, b: f64| a * (a / (a + b)).ln() + b * (b / (a + b)).ln();
    let loss = |(r, s): (usize, usize)| {
        let cells = profiles[r].iter().zip(&profiles[s]).filter(|(a, b)| *a * *b > 0.0);
        // A merger saves the naming of the two, unless their degrees gave that away.
        let naming = lost(blocks.sizes[r], blocks.sizes[s]);
        let by_degree = |sign: f64| {
            let [(a, m), (b, n)] = [r, s].map(|g| {
                (
                    1e-9 + (blocks.strengths[g] + sign * blocks.flows[g]).max(0.0) / 2.0,
                    blocks.sizes[g],
                )
            });
            lost(a, b) - a * (m / (m + n)).ln() - b * (n / (m + n)).ln()
        };
        // Each edge is counted by its mark and by its direction.
        (naming + by_degree(1.0) + by_degree(-1.0)).min(0.0)
            + cells.map(|(&a, &b)| lost(a, b)).sum::<f64>()
            - 2.0 * lost(blocks.strengths[r], blocks.strengths[s])
    };
    let pairs: Vec<_> = blocks.pairs().collect();
    let mut pairs: Vec<_> = pairs.into_par_iter().map(|pair| (loss(pair), pair)).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut homes, mut left) = (vec![UNASSIGNED; groups], mergers);
    for (_, (r, s)) in pairs {
        if left > 0 && homes[r] == UNASSIGNED && homes[s] == UNASSIGNED {
            (homes[r], homes[s], left) = (s as u32, s as u32, left - 1);
        }
    }
    (0..).zip(homes).map(|(own, home)| home.min(own)).collect()
}
