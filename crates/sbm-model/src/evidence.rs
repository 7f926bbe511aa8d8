//! How much a partition explains.

use sbm_core::{EdgeSource, Error, Partition};

use crate::degrees::{DegreeLaws, tiers};
use crate::direction::{self, leanings};
use crate::prior::RatePrior;
use crate::rates::free_marks;
use crate::{Blocks, Cell, Observed, Pattern, Rates, Tilt, partition_cost};

/// The log Bayes factor of a block model against the [null](crate::Null), in nats.
///
/// It has two measures, which are never compared with each other, and so it has no order.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Evidence {
    /// What one partition saves, net of naming it. This is a lower bound, and it is negative near
    /// the detection threshold, where labels cost more than they save.
    pub bound: f64,
    /// The sum over all partitions in the Bethe approximation, where belief propagation gave one.
    pub estimate: Option<f64>,
}

impl Evidence {
    /// The estimate if there is one, and else the bound.
    pub fn nats(&self) -> f64 {
        self.estimate.unwrap_or(self.bound)
    }

    /// This and `other` by the better measure that both have.
    pub fn beside(&self, other: &Self) -> (f64, f64) {
        self.estimate.zip(other.estimate).unwrap_or((self.bound, other.bound))
    }
}

/// The model fitted to a partition.
#[derive(Debug, Clone)]
pub struct BlockFit {
    blocks: Blocks,
    tilt: Tilt,
    evidence: f64,
    /// The naming that the degrees give away, which belief propagation counts by itself.
    by_degree: f64,
    by_tiers: f64,
    by_direction: f64,
}

impl BlockFit {
    /// Fits the model of communities, in O(n + m) time and O(n) space. Unassigned nodes and their
    /// edges are left out.
    ///
    /// # Errors
    ///
    /// If `partition` does not fit the graph, or the edges cannot be read.
    pub fn new(graph: &dyn EdgeSource, partition: &Partition) -> Result<Self, Error> {
        Observed::new(graph)?.fit(partition, Pattern::Communities)
    }

    /// The fit of a `partition` whose `blocks` have been [counted](Observed::count) already.
    pub fn of(
        observed: &Observed,
        partition: &Partition,
        blocks: Blocks,
        pattern: Pattern,
    ) -> Self {
        let (null, law) = (observed.null(), observed.law());
        let (profiles, whole) = null.profiles(partition, blocks.groups());
        let cell = |edges, (expected, pairs)| Cell { edges, expected, pairs };
        // The sides of a bipartite graph say all that its flows could.
        let directed = |groups, chance| match null.is_bipartite() {
            true => chance,
            false => direction::expected(&blocks, groups, chance),
        };
        let within = profiles.iter().zip(&blocks.inside).enumerate();
        let within: Vec<Cell> =
            within.map(|(r, (group, &e))| cell(e, directed((r, r), null.within(group)))).collect();
        let across: Vec<Cell> = if blocks.is_dense() {
            let chances =
                (0..profiles.len()).flat_map(|r| null.between(&profiles[r], &profiles[..r]));
            let across = blocks.pairs().zip(chances);
            across
                .map(|((r, s), chance)| cell(blocks.by_mark(r, s).sum(), directed((r, s), chance)))
                .collect()
        } else {
            let less = |all: Cell, part: &Cell| {
                cell(all.edges - part.edges, (all.expected - part.expected, all.pairs - part.pairs))
            };
            vec![within.iter().fold(cell(blocks.volume() / 2.0, null.within(&whole)), less)]
        };
        let tilt = law.tilt(&blocks.inside_by_mark);
        let edges = RatePrior::fit(&within).1 + RatePrior::fit(&across).1;
        let edges = edges - degrees_given(&blocks, &within, null.within(&whole).1);
        let by_direction = leanings(&blocks).1;
        let marks = tilt.evidence + free_marks(&blocks, law, &tilt, pattern).1 + by_direction;
        let (labels, groups) = (partition.labels(), blocks.groups());
        let is_open = pattern == Pattern::Roles && blocks.is_dense();
        let by_tiers = if is_open && observed.tiers { tiers(null, labels, groups) } else { 0.0 };
        let by_degree = if is_open { DegreeLaws::fit(null, labels, groups).saved } else { 0.0 };
        // Tiers need no rates of their own, and it takes a nat to say so.
        let edges = if by_tiers > 0.0 { edges.max(-1.0) } else { edges };
        let evidence = edges + marks + by_degree.max(by_tiers) - partition_cost(&blocks.sizes);
        // One group is the null model itself.
        Self {
            evidence: if blocks.occupied() > 1 { evidence } else { 0.0 },
            blocks,
            tilt,
            by_degree,
            by_tiers,
            by_direction,
        }
    }

    /// The [bound](Evidence::bound) on the evidence: the nats by which the groups shorten the
    /// description of the edges and their marks, net of naming the groups and the rates.
    pub fn evidence(&self) -> f64 {
        self.evidence
    }

    /// What the evidence of these dense blocks gains or loses because a pair has at most one edge.
    /// Belief propagation allows any number, so this puts its estimate on the same footing.
    pub fn for_simple_graph(&self, observed: &Observed, pattern: Pattern) -> f64 {
        let (blocks, law) = (&self.blocks, observed.law());
        let sparse =
            Rates::fit(blocks, law, pattern).factors(blocks, law).1 - partition_cost(&blocks.sizes);
        if blocks.occupied() > 1 { self.evidence - self.by_degree - sparse } else { 0.0 }
    }

    /// The part of the evidence that the direction of the edges between groups gives.
    pub fn by_direction(&self) -> f64 {
        self.by_direction
    }

    /// The evidence that the groups' degrees give by themselves, where [tiers](Observed::with_tiers) count.
    pub fn by_tiers(&self) -> f64 {
        self.by_tiers - partition_cost(&self.blocks.sizes)
    }

    /// The counts of the partition.
    pub fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// How the marks inside differ from the others.
    pub fn tilt(&self) -> Tilt {
        self.tilt
    }
}

/// The nats that the model saves only by predicting the degrees more sharply than the null does.
/// The degrees are given, so these do not count: a star would otherwise gain a nat for each leaf.
fn degrees_given(blocks: &Blocks, within: &[Cell], all_pairs: f64) -> f64 {
    let nodes: f64 = blocks.sizes.iter().sum();
    let of_group = |((&size, &strength), cell): ((&f64, &f64), &Cell)| {
        let pairs_out = 2.0 * (all_pairs * size / nodes - cell.pairs);
        let spread = |edges: f64, pairs: f64| edges * (1.0 - edges / pairs.max(1.0)).max(0.0);
        // A count of variance v takes ½ ln(1 + 2πv) nats to name.
        let naming = |inside: f64| {
            let variance =
                2.0 * spread(inside, cell.pairs) + spread(strength - 2.0 * inside, pairs_out);
            0.5 * size * (std::f64::consts::TAU * variance.max(0.0) / size.max(1.0)).ln_1p()
        };
        (naming(cell.expected) - naming(cell.edges)).max(0.0)
    };
    blocks.sizes.iter().zip(&blocks.strengths).zip(within).map(of_group).sum()
}
