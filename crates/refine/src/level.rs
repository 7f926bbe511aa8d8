//! A graph whose nodes may each stand for a group of the original nodes.

use std::ops::AddAssign;

use rayon::prelude::*;
use sbm_core::{EdgeSource, Error, LIGHTEST, Rows, Tally};
use sbm_model::{Community, MOST_MARKS, Observed};

/// Where marks steer moves by modularity, an edge weighs e^(this · score): from a quarter to four
/// times the median for all but a twentieth of the edges.
const STEEPNESS: f64 = 0.7;

/// What is summed over the arcs to a community.
pub(crate) trait Sum: Copy + Default + PartialEq + AddAssign + Send {
    fn of(weight: f32, score: f32) -> Self;
}

impl Sum for f32 {
    #[inline(always)]
    fn of(weight: f32, _: f32) -> Self {
        weight
    }
}

/// Edges, and the scores of their marks. Single precision would stop counting at 2²⁴.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Link {
    pub edges: f64,
    pub score: f64,
}

impl Sum for Link {
    #[inline(always)]
    fn of(weight: f32, score: f32) -> Self {
        Self { edges: weight.into(), score: score.into() }
    }
}

impl PartialEq for Link {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.edges == other.edges
    }
}

impl AddAssign for Link {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        (self.edges, self.score) = (self.edges + other.edges, self.score + other.score);
    }
}

/// Rows that this crate has built. Each column is empty, or has an entry for every arc.
#[derive(Debug, Clone, Default)]
pub(crate) struct Built {
    pub offsets: Vec<u32>,
    pub targets: Vec<u32>,
    pub weights: Vec<f32>,
    pub scores: Vec<f32>,
    pub marks: Vec<u8>,
    pub headings: Vec<i8>,
}

impl Built {
    pub fn rows(&self) -> Rows<'_> {
        Rows {
            first: 0,
            offsets: &self.offsets,
            targets: &self.targets,
            weights: (!self.weights.is_empty()).then_some(&self.weights),
            headings: (!self.headings.is_empty()).then_some(&self.headings),
            layers: None,
            marks: (!self.marks.is_empty()).then_some(&self.marks),
        }
    }
}

impl EdgeSource for Built {
    fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    fn edge_count(&self) -> usize {
        self.targets.len() / 2
    }

    fn degree(&self, node: usize) -> usize {
        self.rows().arcs(node).len()
    }

    fn scan(&self, visit: &mut (dyn FnMut(Rows<'_>) + Send)) -> Result<(), Error> {
        visit(self.rows());
        Ok(())
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Level<'g> {
    /// The edges of the first level. The others have `merged` ones.
    source: Option<&'g dyn EdgeSource>,
    pub merged: Built,
    /// The weight and the score of each mark.
    by_mark: [(f32, f32); MOST_MARKS],
    /// How far each turn and each mark shift the label under which an arc is tallied; mostly not at all.
    strides: (u32, u32),
    /// Whether the arcs have scores.
    pub scored: bool,
    /// Whether the original edges are on disk, so that nothing may be kept per edge.
    pub streamed: bool,
    /// The degree sum of each node's members.
    pub strengths: Vec<f32>,
    /// Their out-degrees less their in-degrees; empty without direction.
    pub flows: Vec<f32>,
    /// How many original nodes with edges each node holds.
    pub sizes: Vec<u32>,
    /// All totals of each node's members; empty at the first level.
    pub members: Vec<Community>,
    /// The degree sum of the whole graph: 2m.
    pub volume: f64,
}

impl<'g> Level<'g> {
    /// The edges with their own weights.
    pub fn new(source: &'g dyn EdgeSource) -> Result<Self, Error> {
        Self::first(source, [(1.0, 0.0); MOST_MARKS])
    }

    /// The edges as the model counts them: each once, with the score of its mark.
    pub fn counted(observed: &'g Observed) -> Result<Self, Error> {
        Self::by_score(observed, |_, score| (1.0, score))
    }

    /// The edges with weights that rise with their marks, and are −1 between enemies.
    pub fn weighted(observed: &'g Observed) -> Result<Self, Error> {
        let weight = |mark, score: f64| {
            if observed.law().is_negative(mark) { -1.0 } else { (STEEPNESS * score).exp() }
        };
        Self::by_score(observed, |mark, score| (weight(mark, score), 0.0))
    }

    fn by_score(
        observed: &'g Observed,
        value: impl Fn(usize, f64) -> (f64, f64),
    ) -> Result<Self, Error> {
        let mut by_mark = [(1.0, 0.0); MOST_MARKS];
        for (mark, &score) in observed.law().scores().iter().enumerate() {
            let (weight, score) = value(mark, score);
            by_mark[mark] = (weight as f32, score as f32);
        }
        Self::first(observed.edges(), by_mark)
    }

    fn first(source: &'g dyn EdgeSource, by_mark: [(f32, f32); MOST_MARKS]) -> Result<Self, Error> {
        let pulls = by_mark.map(|mark| mark.0.max(LIGHTEST));
        let strengths = source.per_node(|rows, node| match rows.marks {
            Some(marks) => {
                marks[rows.arcs(node)].iter().map(|&m| pulls[m as usize % MOST_MARKS]).sum()
            }
            None => rows.strength(node),
        })?;
        let mut flows = Vec::new();
        source.scan(&mut |rows| {
            let weight = |arc| rows.pull(arc) * pulls[rows.mark(arc) % MOST_MARKS];
            let flow = |node| {
                rows.arcs(node).map(|arc| f32::from(rows.heading(arc)) * weight(arc)).sum::<f32>()
            };
            rows.headings.inspect(|_| flows.par_extend(rows.nodes().into_par_iter().map(flow)));
        })?;
        Ok(Self {
            flows,
            strides: (0, 0),
            source: Some(source),
            merged: Built::default(),
            by_mark,
            scored: by_mark.iter().any(|mark| mark.1 != 0.0),
            streamed: source.in_memory().is_none(),
            sizes: strengths.iter().map(|&strength| u32::from(strength > 0.0)).collect(),
            members: Vec::new(),
            volume: strengths.iter().map(|&strength| f64::from(strength)).sum(),
            strengths,
        })
    }

    /// The same edges, with every node as strong as the mean. Modularity then counts pairs.
    pub fn evened(&self) -> Self {
        let mean = self.volume as f32 / self.sizes.iter().sum::<u32>() as f32;
        Self {
            strengths: self.sizes.iter().map(|&size| size as f32 * mean).collect(),
            flows: Vec::new(),
            ..self.clone()
        }
    }

    /// The same first level, with these `scores` for its marks.
    pub fn rescored(&self, scores: &[f64]) -> Self {
        let by_mark = std::array::from_fn(|mark| (1.0, *scores.get(mark).unwrap_or(&0.0) as f32));
        Self { by_mark, scored: true, ..self.clone() }
    }

    /// The same first level, on which an arc is tallied by turn, then mark, then group.
    pub fn by_table(&self, marks: usize, groups: usize) -> Self {
        Self { strides: ((marks * groups) as u32, groups as u32), ..self.clone() }
    }

    /// The score of each mark.
    pub fn scores(&self) -> [f64; MOST_MARKS] {
        self.by_mark.map(|mark| mark.1.into())
    }

    /// The out-degree of `node` less its in-degree.
    #[inline(always)]
    pub fn flow(&self, node: usize) -> f32 {
        *self.flows.get(node).unwrap_or(&0.0)
    }

    /// A level above this one.
    pub fn above(&self, merged: Built, members: Vec<Community>) -> Level<'static> {
        Level {
            source: None,
            merged,
            by_mark: self.by_mark,
            strides: (0, 0),
            flows: members
                .iter()
                .take(self.flows.len())
                .map(|members| members.flow as f32)
                .collect(),
            scored: self.scored,
            streamed: self.streamed,
            strengths: members.iter().map(|members| members.strength as f32).collect(),
            sizes: members.iter().map(|members| members.size as u32).collect(),
            volume: members.iter().map(|members| members.strength).sum(),
            members,
        }
    }

    pub fn edges(&self) -> &dyn EdgeSource {
        self.source.unwrap_or(&self.merged)
    }

    pub fn len(&self) -> usize {
        self.strengths.len()
    }

    /// Nodes and arcs together.
    pub fn work(&self) -> usize {
        self.len() + 2 * self.edges().edge_count()
    }

    /// The totals of the original nodes in `node`.
    #[inline]
    pub fn totals(&self, node: usize) -> Community {
        let (size, strength) = (self.sizes[node].into(), f64::from(self.strengths[node]));
        let flow = f64::from(self.flow(node));
        let single = Community {
            size,
            strength,
            flow,
            squares: strength * strength - flow * flow,
            ..Community::default()
        };
        self.members.get(node).copied().unwrap_or(single)
    }

    /// The neighbours of a node of a merged level, each with the weight of its links.
    pub fn links(&self, node: usize) -> impl Iterator<Item = (u32, f32)> {
        let arcs = self.merged.rows().arcs(node);
        arcs.map(|arc| (self.merged.targets[arc], self.merged.weights[arc]))
    }

    /// Adds the arcs of `node`, one of `rows`, to `tally` under the label of each neighbour.
    #[inline(always)]
    pub fn tally<T: Sum>(
        &self,
        rows: &Rows,
        node: usize,
        label: impl Fn(usize) -> u32,
        tally: &mut Tally<T>,
    ) {
        let (arcs, count) = (rows.arcs(node), rows.arcs(node).len());
        let labels = rows.neighbors(node).iter().map(|&target| label(target as usize));
        match (rows.weights, rows.marks) {
            _ if self.strides.0 > 0 => {
                let shift = |arc| {
                    rows.turn(arc) as u32 * self.strides.0 + rows.mark(arc) as u32 * self.strides.1
                };
                let labels = labels.zip(arcs).map(|(label, arc)| label.saturating_add(shift(arc)));
                tally.add_all(count, labels.map(|label| (label, T::of(1.0, 0.0))));
            }
            (Some(weights), _) => {
                let scores = self.merged.scores.get(arcs.clone()).unwrap_or_default();
                let sum = |(i, &weight)| T::of(weight, *scores.get(i).unwrap_or(&0.0));
                tally.add_all(count, labels.zip(weights[arcs].iter().enumerate().map(sum)));
            }
            (None, Some(marks)) => {
                let values =
                    marks[arcs].iter().map(|&mark| self.by_mark[mark as usize % MOST_MARKS]);
                tally
                    .add_all(count, labels.zip(values.map(|(weight, score)| T::of(weight, score))));
            }
            (None, None) => tally.add_all(count, labels.map(|label| (label, T::of(1.0, 0.0)))),
        }
    }

    /// Every node alone.
    pub fn singletons(&self) -> Vec<u32> {
        (0..self.len() as u32).collect()
    }
}
