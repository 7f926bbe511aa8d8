//! The marks of a graph's edges: what each stands for, and how often it occurs.

use sbm_core::{EdgeSource, Error, MOST_LAYERS};

use crate::Tilt;

/// Marks run from 0 to this, exclusive.
pub const MOST_MARKS: usize = 64;
/// The logistic quantiles are close to this many times the normal ones.
const LOGIT_PER_DEVIATION: f64 = 1.7;

/// What the edges of one mark have in common.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Meaning {
    /// A higher class is a heavier edge, or a less hostile one.
    pub class: usize,
    pub is_negative: bool,
    /// A bit for each layer.
    pub layers: u64,
}

/// A number that the marks differ in.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Trait {
    /// One for each mark, with mean 0 over the edges.
    pub scores: Vec<f64>,
    pub is_layer: bool,
}

/// How often each mark occurs.
#[derive(Debug, Clone, PartialEq)]
pub struct MarkLaw {
    meanings: Vec<Meaning>,
    counts: Vec<f64>,
    ranks: Vec<f64>,
    scores: Vec<f64>,
    traits: Vec<Trait>,
}

impl MarkLaw {
    /// Without `meanings`, each mark is a class of weight.
    pub(crate) fn count(edges: &dyn EdgeSource, meanings: &[Meaning]) -> Result<Self, Error> {
        let mut counts = vec![0.0; 1 << u8::BITS];
        let part = |rows: &sbm_core::Rows| {
            let mut counts = [0_u32; 1 << u8::BITS];
            let arcs = rows.offsets[0] as usize..rows.offsets[rows.nodes().len()] as usize;
            let marks = rows.marks.map_or(&[][..], |marks| &marks[arcs]);
            marks.iter().for_each(|&mark| counts[usize::from(mark)] += 1);
            counts
        };
        edges.fold(part, |part| {
            counts.iter_mut().zip(part).for_each(|(sum, arcs)| *sum += f64::from(arcs) / 2.0);
        })?;
        counts.truncate(counts.iter().rposition(|&count| count > 0.0).map_or(1, |last| last + 1));
        if counts.len() > MOST_MARKS {
            return Err(Error::TooLarge { what: "marks", count: counts.len(), limit: MOST_MARKS });
        }
        let plain = |class| Meaning { class, is_negative: false, layers: 0 };
        let meanings =
            (0..counts.len()).map(|mark| meanings.get(mark).copied().unwrap_or(plain(mark)));
        let (ranks, scores, traits) = Default::default();
        Ok(Self { meanings: meanings.collect(), counts, ranks, scores, traits }.described())
    }

    fn described(mut self) -> Self {
        let rank = |own: &Meaning| {
            let lighter =
                |other: &Meaning| f64::from(other.class.cmp(&own.class).reverse() as i8 + 1) / 2.0;
            let below: f64 =
                self.meanings.iter().zip(&self.counts).map(|(m, n)| lighter(m) * n).sum();
            (below + 0.5) / (self.total() + 1.0)
        };
        self.ranks = self.meanings.iter().map(rank).collect();
        let logits = self.ranks.iter().map(|rank| (rank / (1.0 - rank)).ln() / LOGIT_PER_DEVIATION);
        self.scores = self.centred(logits.collect());
        let indicator = |holds: &dyn Fn(&Meaning) -> bool| {
            self.centred(
                self.meanings.iter().map(|meaning| 2.0 * f64::from(holds(meaning))).collect(),
            )
        };
        let ordered = [self.scores.clone(), indicator(&|meaning| !meaning.is_negative)];
        let ordered = ordered.map(|scores| Trait { scores, is_layer: false });
        let layers = (0..MOST_LAYERS)
            .filter(|layer| self.meanings.iter().any(|m| m.layers >> layer & 1 == 1));
        let layers = layers.map(|layer| Trait {
            scores: indicator(&|meaning| meaning.layers >> layer & 1 == 1),
            is_layer: true,
        });
        self.traits = ordered
            .into_iter()
            .chain(layers)
            .filter(|each| self.deviation(&each.scores) > 1e-6)
            .collect();
        self
    }

    fn centred(&self, values: Vec<f64>) -> Vec<f64> {
        let sum: f64 = values.iter().zip(&self.counts).map(|(x, n)| x * n).sum();
        values.iter().map(|value| value - sum / self.total().max(1.0)).collect()
    }

    fn deviation(&self, scores: &[f64]) -> f64 {
        let squares: f64 = scores.iter().zip(&self.counts).map(|(x, n)| x * x * n).sum();
        (squares / self.total().max(1.0)).sqrt()
    }

    /// The number of marks: 1 where all edges are alike.
    pub fn marks(&self) -> usize {
        self.counts.len()
    }

    /// Whether some edges are heavier than others, or less hostile.
    pub fn is_weighted(&self) -> bool {
        self.traits.iter().any(|each| !each.is_layer)
    }

    /// Whether some edges are between enemies.
    pub fn is_signed(&self) -> bool {
        self.is_negative(0)
    }

    /// Whether those with this `mark` are.
    pub fn is_negative(&self, mark: usize) -> bool {
        self.meanings.get(mark).is_some_and(|meaning| meaning.is_negative)
    }

    /// Whether all are.
    pub fn is_hostile(&self) -> bool {
        self.meanings.iter().all(|meaning| meaning.is_negative)
    }

    /// For each mark, the share of the edges that are lighter, with half of those as heavy.
    pub fn ranks(&self) -> &[f64] {
        &self.ranks
    }

    /// For each mark, about how many standard deviations its weight is above the mean on a normal scale.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// For each layer that some edges are in and others are not, a score of the marks that has mean 0
    /// and is higher in it.
    pub fn layers(&self) -> impl Iterator<Item = &[f64]> {
        self.traits.iter().filter(|each| each.is_layer).map(|each| &each.scores[..])
    }

    /// `values`, one for each mark, with mean 0 and deviation 1 over the edges.
    pub fn standardised(&self, values: &[f64]) -> Vec<f64> {
        let centred = self.centred(values[..self.marks()].to_vec());
        let deviation = self.deviation(&centred).max(f64::MIN_POSITIVE);
        centred.iter().map(|value| value / deviation).collect()
    }

    pub(crate) fn meanings(&self) -> &[Meaning] {
        &self.meanings
    }

    pub(crate) fn traits(&self) -> &[Trait] {
        &self.traits
    }

    pub(crate) fn counts(&self) -> &[f64] {
        &self.counts
    }

    pub(crate) fn total(&self) -> f64 {
        self.counts.iter().sum()
    }

    /// The share of each mark among the edges between groups, and among those inside one.
    pub(crate) fn shares(&self, tilt: &Tilt) -> [Vec<f64>; 2] {
        [0, 1].map(|inside| {
            let weighted = self
                .counts
                .iter()
                .enumerate()
                .map(|(mark, n)| (n + 1.0) * tilt.ratios(mark)[inside]);
            let total: f64 = weighted.clone().sum();
            weighted.map(|weight| weight / total).collect()
        })
    }
}
