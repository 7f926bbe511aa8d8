//! The edges within and between groups.

use rayon::prelude::*;
use sbm_core::{EdgeSource, Error, Partition, Rows, UNASSIGNED};

use crate::Cell;

/// Above this many groups the pairs between them are pooled, so that memory stays linear.
pub const MOST_DENSE_GROUPS: usize = 128;

/// The counts of a partition, from which everything else about it follows. An edge counts by its
/// weight if the source has weights, which those of an [`Observed`](crate::Observed) never do.
#[derive(Debug, Clone, PartialEq)]
pub struct Blocks {
    /// The members of each group that have an edge.
    pub sizes: Vec<f64>,
    /// The arcs that leave each group's members.
    pub strengths: Vec<f64>,
    /// The edges inside each group.
    pub inside: Vec<f64>,
    /// The sum of the scores of the marks of those edges.
    pub inside_score: f64,
    /// The arcs by mark, group and group. Empty where there are too many groups.
    arcs: Vec<f64>,
}

/// The model with one rate inside communities and one between them, each relative to chance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pooled {
    /// The rate inside.
    pub inside: f64,
    /// The rate between.
    pub between: f64,
    /// The share of the edges that are inside.
    pub coverage: f64,
    /// The share that chance would put there.
    pub chance: f64,
}

impl Pooled {
    /// From the groups' degree sums, and the `edges` inside them.
    pub fn new(strengths: impl Iterator<Item = f64>, edges: f64) -> Self {
        let none = (f64::MIN_POSITIVE, 0.0);
        let (volume, squares) = strengths.fold(none, |sums, x| (sums.0 + x, sums.1 + x * x));
        let (arcs, expected) = ((2.0 * edges).clamp(0.0, volume), (squares / volume).min(volume));
        // One imagined arc of each kind keeps both rates finite.
        Self {
            inside: (arcs + 1.0) / (expected + 1.0),
            between: (volume - arcs + 1.0) / (volume - expected + 1.0),
            coverage: arcs / volume,
            chance: expected / volume,
        }
    }

    /// The counts of `partition` with the weights that `edges` have, in one pass.
    ///
    /// # Errors
    ///
    /// As [`Blocks::count`].
    pub fn of(edges: &dyn EdgeSource, partition: &Partition) -> Result<Self, Error> {
        Ok(Blocks::count(edges, &[], partition.labels(), partition.community_count())?.pooled())
    }

    /// Newman's modularity at this resolution.
    pub fn modularity(&self, resolution: f64) -> f64 {
        self.coverage - resolution * self.chance
    }

    /// The resolution at which modularity is this model's likelihood (Newman, 2016).
    pub fn resolution(&self) -> f64 {
        let contrast = (self.inside / self.between).ln();
        if contrast > 1e-6 { (self.inside - self.between) / contrast } else { 1.0 }
    }
}

impl Blocks {
    /// Counts the groups `0..groups` in one pass that keeps nothing per edge. `scores` has one
    /// entry for each mark, or none to ignore marks. Nodes with other labels are left out, and so are their edges.
    ///
    /// # Errors
    ///
    /// If `labels` do not fit the graph, or the edges cannot be read.
    pub fn count(
        edges: &dyn EdgeSource,
        scores: &[f64],
        labels: &[u32],
        groups: usize,
    ) -> Result<Self, Error> {
        Error::check_length("labels", edges.node_count(), labels.len())?;
        let (marked, scores) =
            (!scores.is_empty(), if scores.is_empty() { &[0.0] } else { scores });
        let cells = if groups > MOST_DENSE_GROUPS { 0 } else { scores.len() * groups * groups };
        let (zeros, arcs) = (vec![0.0; groups], vec![0.0; cells]);
        let (sizes, strengths) = (zeros.clone(), zeros.clone());
        let mut blocks = Self { sizes, strengths, inside: zeros, inside_score: 0.0, arcs };
        edges.scan(&mut |rows| {
            let rows = Rows { marks: rows.marks.filter(|_| marked), ..rows };
            for node in rows.nodes().filter(|&node| (labels[node] as usize) < groups) {
                blocks.sizes[labels[node] as usize] += f64::from(!rows.arcs(node).is_empty());
            }
            // Each task hands in a table, which must be small beside its work.
            for tasks in rows.pieces((8 * cells).max(1 << 15)).chunks(64) {
                match cells {
                    0 => blocks.add_totals(tasks, scores, labels),
                    _ => blocks.add_pairs(tasks, labels),
                }
            }
        })?;
        Ok(if cells == 0 { blocks } else { Self::from_arcs(blocks.sizes, blocks.arcs, scores) })
    }

    fn add_pairs(&mut self, tasks: &[Rows], labels: &[u32]) {
        let groups = self.groups();
        let count = |rows: &Rows| {
            let mut arcs = vec![0.0; self.arcs.len()];
            for node in rows.nodes().filter(|&node| (labels[node] as usize) < groups) {
                let row = &mut arcs[labels[node] as usize * groups..];
                for arc in rows.arcs(node) {
                    let other = labels[rows.targets[arc] as usize] as usize;
                    if other < groups {
                        row[rows.mark(arc) * groups * groups + other] +=
                            f64::from(rows.weight(arc));
                    }
                }
            }
            arcs
        };
        for part in tasks.par_iter().map(count).collect::<Vec<_>>() {
            self.arcs.iter_mut().zip(part).for_each(|(sum, arcs)| *sum += arcs);
        }
    }

    fn add_totals(&mut self, tasks: &[Rows], scores: &[f64], labels: &[u32]) {
        let of_node = |rows: &Rows, node: usize| {
            let others = rows.neighbors(node).iter().map(|&other| labels[other as usize]);
            let kinds =
                others.map(|label| [label == labels[node], label != UNASSIGNED].map(u32::from));
            // Whole numbers add up in SIMD registers.
            let [own, any] = match (rows.weights, rows.marks) {
                (None, None) => {
                    kinds.fold([0; 2], |sum, kind| [sum[0] + kind[0], sum[1] + kind[1]])
                }
                _ => {
                    let sums = kinds.zip(rows.arcs(node)).fold([0.0; 3], |sums, (kind, arc)| {
                        let ([own, any], weight) =
                            (kind.map(f64::from), f64::from(rows.weight(arc)));
                        [
                            sums[0] + own * weight,
                            sums[1] + any * weight,
                            sums[2] + own * scores[rows.mark(arc)],
                        ]
                    });
                    return (labels[node] as usize, sums);
                }
            };
            (labels[node] as usize, [own.into(), any.into(), 0.0])
        };
        let count = |rows: &Rows| rows.nodes().map(|node| of_node(rows, node)).collect();
        let (parts, groups): (Vec<Vec<_>>, _) =
            (tasks.par_iter().map(count).collect(), self.groups());
        for (group, sums) in parts.into_iter().flatten().filter(|part| part.0 < groups) {
            self.inside[group] += sums[0] / 2.0;
            self.strengths[group] += sums[1];
            self.inside_score += sums[2] / 2.0;
        }
    }

    /// From the arcs by mark, group and group, which may be fractions and need not be symmetric.
    /// Panics unless there is one for each of `scores` and each two `sizes`.
    pub fn from_arcs(sizes: Vec<f64>, arcs: Vec<f64>, scores: &[f64]) -> Self {
        let (groups, zeros) = (sizes.len(), vec![0.0; sizes.len()]);
        let mut blocks =
            Self { sizes, strengths: zeros.clone(), inside: zeros, inside_score: 0.0, arcs };
        for (mark, score) in scores.iter().enumerate() {
            for (r, s) in (0..groups).flat_map(|r| (0..=r).map(move |s| (r, s))) {
                let edges = blocks.marked(mark, r, s);
                blocks.strengths[r] += edges;
                blocks.strengths[s] += edges;
                blocks.inside[r] += f64::from(r == s) * edges;
                blocks.inside_score += f64::from(r == s) * edges * score;
            }
        }
        blocks
    }

    /// The number of groups, empty ones included.
    pub fn groups(&self) -> usize {
        self.sizes.len()
    }

    /// The number of groups that hold an edge's end.
    pub fn occupied(&self) -> usize {
        self.sizes.iter().filter(|&&size| size > 0.0).count()
    }

    /// Whether the edges between each two groups are known.
    pub fn is_dense(&self) -> bool {
        !self.arcs.is_empty()
    }

    /// The pairs of groups r > s, or none unless the blocks are [dense](Blocks::is_dense).
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + Clone + use<> {
        let groups = if self.is_dense() { self.groups() } else { 0 };
        (0..groups).flat_map(|r| (0..r).map(move |s| (r, s)))
    }

    /// The edges with one mark between two groups, or inside one, of dense blocks.
    pub fn marked(&self, mark: usize, r: usize, s: usize) -> f64 {
        let (groups, table) = (self.groups(), &self.arcs[mark * self.groups().pow(2)..]);
        (table[r * groups + s] + table[s * groups + r]) / f64::from(2 + 2 * u8::from(r == s))
    }

    /// The edges of each mark between two groups, or inside one; none unless the blocks are dense.
    pub fn by_mark(&self, r: usize, s: usize) -> impl Iterator<Item = f64> {
        (0..self.arcs.len() / self.groups().pow(2)).map(move |mark| self.marked(mark, r, s))
    }

    /// The cell of two groups, or of one, against the expectation dᵢdⱼ / `volume`.
    pub fn cell(&self, r: usize, s: usize, volume: f64) -> Cell {
        let expected = self.strengths[r] * self.strengths[s] / volume;
        match r == s {
            true => Cell::sparse(self.inside[r], expected / 2.0),
            false => Cell::sparse(self.by_mark(r, s).sum(), expected),
        }
    }

    /// The mean degree times the mean squared eigenvalue of the rates, summed over the marks: about
    /// the signal-to-noise ratio of the model that dense blocks suggest.
    pub fn signal(&self) -> f64 {
        let (groups, volume) = (self.groups(), self.volume());
        let moment = |table: &[f64]| {
            let rate = |cell: usize| {
                volume / (self.strengths[cell / groups] * self.strengths[cell % groups])
            };
            let filled = table.iter().enumerate().filter(|cell| *cell.1 > 0.0);
            let share = table.iter().sum::<f64>() / volume;
            filled.map(|(cell, arcs)| arcs * arcs * rate(cell) / share).sum::<f64>()
        };
        let moments: f64 = self.arcs.chunks((groups * groups).max(1)).map(moment).sum();
        (moments - volume)
            / self.sizes.iter().sum::<f64>()
            / (self.occupied() as f64 - 1.0).max(1.0)
    }

    /// Twice the edges.
    pub fn volume(&self) -> f64 {
        self.strengths.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// The two rates that sum these counts up.
    pub fn pooled(&self) -> Pooled {
        Pooled::new(self.strengths.iter().copied(), self.inside.iter().sum())
    }
}
