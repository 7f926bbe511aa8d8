//! The edges within and between groups.

use rayon::prelude::*;
use sbm_core::{EdgeSource, Error, Partition, Rows, UNASSIGNED};

use crate::Cell;

/// Above this many groups the pairs between them are pooled, so that memory stays linear.
pub const MOST_DENSE_GROUPS: usize = 128;

/// An arc is mutual, or points out, or in.
const TURNS: usize = 3;

/// The counts of a partition, from which everything else about it follows. An edge counts by its
/// [pull](Rows::pull) if the source has weights, which those of an [`Observed`](crate::Observed) never do.
#[derive(Debug, Clone, PartialEq)]
pub struct Blocks {
    /// The members of each group that have an edge.
    pub sizes: Vec<f64>,
    /// The arcs that leave each group's members.
    pub strengths: Vec<f64>,
    /// Those that point outward less those that point inward.
    pub flows: Vec<f64>,
    /// The edges inside each group.
    pub inside: Vec<f64>,
    /// The edges of each mark inside any group.
    pub inside_by_mark: Vec<f64>,
    /// The edges by group, group and mark. Empty where there are too many groups.
    edges: Vec<f64>,
    /// The flow from each group to each. Empty then too, and without direction.
    net: Vec<f64>,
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
    /// From the groups' degree sums and flows, and the `edges` inside them.
    pub fn new(groups: impl Iterator<Item = (f64, f64)>, edges: f64) -> Self {
        let none = (f64::MIN_POSITIVE, 0.0);
        let (volume, squares) =
            groups.fold(none, |sums, (d, x)| (sums.0 + d, sums.1 + d * d - x * x));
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
        Ok(Blocks::count(edges, 0, partition.labels(), partition.community_count())?.pooled())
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
    /// Counts the groups `0..groups` in one pass that keeps nothing per edge. `marks` is their
    /// number, or 0 to ignore them. Nodes with other labels are left out, and so are their edges.
    ///
    /// # Errors
    ///
    /// If `labels` do not fit the graph, or the edges cannot be read.
    pub fn count(
        edges: &dyn EdgeSource,
        marks: usize,
        labels: &[u32],
        groups: usize,
    ) -> Result<Self, Error> {
        Error::check_length("labels", edges.node_count(), labels.len())?;
        let mut blocks = Self::empty(vec![0.0; groups], marks.max(1));
        let mut arcs = Vec::new();
        let cells = if groups > MOST_DENSE_GROUPS { 0 } else { marks.max(1) * groups * groups };
        edges.scan(&mut |rows| {
            let rows = Rows { marks: rows.marks.filter(|_| marks > 1), ..rows };
            arcs.resize(cells * rows.headings.map_or(1, |_| TURNS), 0.0);
            for node in rows.nodes().filter(|&node| (labels[node] as usize) < groups) {
                blocks.sizes[labels[node] as usize] += f64::from(!rows.arcs(node).is_empty());
            }
            // Each task hands in a table, which must be small beside its work.
            for tasks in rows.pieces((8 * arcs.len()).max(1 << 15)).chunks(64) {
                match cells {
                    0 => blocks.add_totals(tasks, labels),
                    _ => blocks.add_pairs(tasks, labels, &mut arcs),
                }
            }
        })?;
        Ok(if cells == 0 { blocks } else { Self::from_arcs(blocks.sizes, &arcs, marks.max(1)) })
    }

    fn empty(sizes: Vec<f64>, marks: usize) -> Self {
        let [strengths, flows, inside] = [(); 3].map(|()| vec![0.0; sizes.len()]);
        let (inside_by_mark, edges, net) = (vec![0.0; marks], Vec::new(), Vec::new());
        Self { sizes, strengths, flows, inside, inside_by_mark, edges, net }
    }

    fn add_pairs(&self, tasks: &[Rows], labels: &[u32], totals: &mut [f64]) {
        let (groups, marks) = (self.groups(), self.inside_by_mark.len());
        let count = |rows: &Rows| {
            let mut arcs = vec![0.0; totals.len()];
            for node in rows.nodes().filter(|&node| (labels[node] as usize) < groups) {
                let row = &mut arcs[labels[node] as usize * groups..];
                for arc in rows.arcs(node) {
                    let other = labels[rows.targets[arc] as usize] as usize;
                    let table = rows.turn(arc) * marks + rows.mark(arc);
                    if other < groups {
                        row[table * groups * groups + other] += f64::from(rows.pull(arc));
                    }
                }
            }
            arcs
        };
        for part in tasks.par_iter().map(count).collect::<Vec<_>>() {
            add(totals, &part);
        }
    }

    fn add_totals(&mut self, tasks: &[Rows], labels: &[u32]) {
        let (groups, marks) = (self.groups(), self.inside_by_mark.len());
        let count = |rows: &Rows| {
            let mut by_mark = vec![0.0; marks];
            let of_node = |node: usize| {
                let others = rows.neighbors(node).iter().map(|&other| labels[other as usize]);
                let kinds =
                    others.map(|label| [label == labels[node], label != UNASSIGNED].map(u32::from));
                let mut sums = [0.0; 3];
                // Whole numbers add up in SIMD registers.
                if let (None, None, None) = (rows.weights, rows.marks, rows.headings) {
                    let [own, any] =
                        kinds.fold([0; 2], |sum, kind| [sum[0] + kind[0], sum[1] + kind[1]]);
                    sums = [own.into(), any.into(), 0.0];
                    by_mark[0] += sums[0] / 2.0;
                } else {
                    for (kind, arc) in kinds.zip(rows.arcs(node)) {
                        let [own, any] =
                            kind.map(|counts| f64::from(counts) * f64::from(rows.pull(arc)));
                        sums = [
                            sums[0] + own,
                            sums[1] + any,
                            sums[2] + any * f64::from(rows.heading(arc)),
                        ];
                        by_mark[rows.mark(arc)] += own / 2.0;
                    }
                }
                (labels[node] as usize, sums)
            };
            let counted = rows.nodes().filter(|&node| (labels[node] as usize) < groups);
            (counted.map(of_node).collect::<Vec<_>>(), by_mark)
        };
        for (nodes, by_mark) in tasks.par_iter().map(count).collect::<Vec<_>>() {
            add(&mut self.inside_by_mark, &by_mark);
            for (group, [own, any, flow]) in nodes {
                self.inside[group] += own / 2.0;
                self.strengths[group] += any;
                self.flows[group] += flow;
            }
        }
    }

    /// From the arcs by [turn](Rows::turn), mark, group and group, which may be fractions and need not
    /// agree from both ends. Panics unless there are one or three turns of `marks` full tables.
    pub fn from_arcs(sizes: Vec<f64>, arcs: &[f64], marks: usize) -> Self {
        let (groups, cells) = (sizes.len(), sizes.len().pow(2));
        let mut blocks = Self { edges: vec![0.0; cells * marks], ..Self::empty(sizes, marks) };
        blocks.net.resize(if arcs.len() > cells * marks { cells } else { 0 }, 0.0);
        for (at, &count) in arcs.iter().enumerate().filter(|cell| *cell.1 != 0.0) {
            let (turn, mark, r, s) =
                (at / cells / marks, at / cells % marks, at % cells / groups, at % groups);
            // Each arc is half of an edge, and tells both ends.
            for (from, to, heading) in
                [(r, s, [0.0, 1.0, -1.0][turn]), (s, r, [0.0, -1.0, 1.0][turn])]
            {
                let (cell, half) = (from * groups + to, count / 2.0);
                let inside = f64::from(r == s) * half / 2.0;
                blocks.edges[cell * marks + mark] += half - inside;
                blocks.inside[from] += inside;
                blocks.inside_by_mark[mark] += inside;
                blocks.strengths[from] += half;
                blocks.flows[from] += heading * half;
                blocks.net.get_mut(cell).into_iter().for_each(|net| *net += heading * half);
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
        !self.edges.is_empty()
    }

    /// Whether they are known for each direction.
    pub fn is_directed(&self) -> bool {
        !self.net.is_empty()
    }

    /// The pairs of groups r > s, or none unless the blocks are [dense](Blocks::is_dense).
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + Clone + use<> {
        let groups = if self.is_dense() { self.groups() } else { 0 };
        (0..groups).flat_map(|r| (0..r).map(move |s| (r, s)))
    }

    /// The edges of each mark between two groups, or inside one; none unless the blocks are dense.
    pub fn by_mark(&self, r: usize, s: usize) -> impl Iterator<Item = f64> {
        let marks = self.inside_by_mark.len();
        let first = (r * self.groups() + s) * marks;
        self.edges.get(first..first + marks).unwrap_or_default().iter().copied()
    }

    /// The edges that point from `r` to `s`, of dense blocks. One without direction counts half each way.
    pub fn pointing(&self, r: usize, s: usize) -> f64 {
        let edges = self.by_mark(r, s).sum::<f64>() * f64::from(1 + u8::from(r == s));
        ((edges + self.net.get(r * self.groups() + s).unwrap_or(&0.0)) / 2.0).max(0.0)
    }

    /// Those that the out-degrees of `r` and the in-degrees of `s` predict, times the volume.
    pub fn chance(&self, r: usize, s: usize) -> f64 {
        ((self.strengths[r] + self.flows[r]) * (self.strengths[s] - self.flows[s]) / 2.0).max(0.0)
    }

    /// The cell of two groups, or of one, against what their degrees predict, given the `volume`.
    pub fn cell(&self, r: usize, s: usize, volume: f64) -> Cell {
        let expected = (self.chance(r, s) + self.chance(s, r)) / volume;
        match r == s {
            true => Cell::sparse(self.inside[r], expected / 2.0),
            false => Cell::sparse(self.by_mark(r, s).sum(), expected),
        }
    }

    /// The mean degree times the mean squared eigenvalue of the rates, summed over the marks: about
    /// the signal-to-noise ratio of the model that dense blocks suggest.
    pub fn signal(&self) -> f64 {
        let (groups, volume) = (self.groups(), self.volume());
        let cells = || (0..groups).flat_map(|r| (0..groups).map(move |s| (r, s)));
        let arcs = |(r, s): (usize, usize)| {
            self.by_mark(r, s).map(move |edges| edges * (1.0 + f64::from(r == s)))
        };
        let mut by_mark = vec![0.0; self.inside_by_mark.len()];
        cells().for_each(|cell| {
            by_mark.iter_mut().zip(arcs(cell)).for_each(|(sum, arcs)| *sum += arcs)
        });
        let moment = |(r, s): (usize, usize)| {
            let filled = arcs((r, s)).zip(&by_mark).filter(|cell| cell.0 > 0.0);
            filled
                .map(|(arcs, all)| {
                    (arcs * volume).powi(2) / (all * self.strengths[r] * self.strengths[s])
                })
                .sum::<f64>()
        };
        let moments: f64 = cells().map(moment).sum();
        let lean = |(r, s)| {
            let [forward, back] =
                [(r, s), (s, r)].map(|(r, s)| self.pointing(r, s) - self.chance(r, s) / volume);
            2.0 * (forward - back).powi(2) / self.cell(r, s, volume).expected.max(1.0)
        };
        (moments + self.pairs().map(lean).sum::<f64>() - volume)
            / self.sizes.iter().sum::<f64>()
            / (self.occupied() as f64 - 1.0).max(1.0)
    }

    /// Twice the edges.
    pub fn volume(&self) -> f64 {
        self.strengths.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// The two rates that sum these counts up.
    pub fn pooled(&self) -> Pooled {
        Pooled::new(
            self.strengths.iter().copied().zip(self.flows.iter().copied()),
            self.inside.iter().sum(),
        )
    }
}

fn add(totals: &mut [f64], parts: &[f64]) {
    totals.iter_mut().zip(parts).for_each(|(total, part)| *total += part);
}
