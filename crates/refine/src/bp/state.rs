//! The beliefs and messages, and one sweep over them.

use rayon::prelude::*;
use sbm_core::memory::{AlignedFloats, split_by};
use sbm_core::{EdgeSource, KnownLabels, Partition, Rows, UNASSIGNED};
use sbm_model::{Blocks, MarkLaw, Observed, Pattern, Rates, sizes_cost};

use super::degrees::{self, DegreeOdds};
use super::kernel::{self, Shared, Task};
use super::model::{Model, Scale, Sums, Totals};
use crate::Error;
use crate::refined::{Likeliest, NO_RUNNER_UP};

/// Nodes are updated in this many batches, each of which sees the ones before it.
/// Edges within a batch slow the settling, which costs more than fewer batches would save.
const BATCHES: usize = 96;
const LARGEST_BATCH: usize = 1 << 20;
/// Per lane of a row. Small tasks share out evenly, but each has a matrix of sums to hand in.
const WORK_PER_TASK: usize = 384;
/// The weight that the start's label gets; the rest is spread evenly.
const TRUST: f32 = 0.8;
/// The root-mean-square change of a belief, and the mean change of a rate's logarithm, at which
/// the iteration has settled.
const BELIEF_TOLERANCE: f64 = 0.015;
const RATE_TOLERANCE: f64 = 0.003;
const SHARPNESS_SAMPLE: usize = 1000;
/// Stands for zero, which no division could undo. Its square must not be subnormal, which is slow.
const IMPOSSIBLE: f32 = 2e-16;

pub(super) struct Sweep {
    /// Against a random graph with the same degrees, in the Bethe approximation.
    pub log_likelihood: f64,
    /// The same, net of naming the parameters.
    pub evidence: f64,
    pub settled: bool,
}

pub(super) struct State<'a> {
    graph: &'a dyn EdgeSource,
    law: &'a MarkLaw,
    /// Each node's flow; none without direction.
    flows: &'a [f32],
    pattern: Pattern,
    known: Option<&'a KnownLabels>,
    pub model: Model,
    old_scale: Scale,
    groups: usize,
    beliefs: AlignedFloats,
    /// Empty where nothing is kept per arc.
    pub sent: Vec<u8>,
    /// Each node's bin of degrees, which is 0 without an edge.
    bins: Vec<u8>,
    odds: DegreeOdds,
    /// The targets of evenly spaced arcs.
    sample: Vec<u32>,
}

impl<'a> State<'a> {
    pub fn new(
        observed: &'a Observed,
        start: &Partition,
        blocks: &Blocks,
        pattern: Pattern,
        known: Option<&'a KnownLabels>,
    ) -> Result<Self, Error> {
        let (graph, law, groups) = (observed.edges(), observed.law(), blocks.groups());
        let width = kernel::width_for(groups);
        let mut beliefs = AlignedFloats::zeros(graph.node_count() * width);
        let (flows, [mut strengths, mut net]) =
            (observed.null().flows(), [(); 2].map(|()| vec![0.0; groups]));
        let (mut bins, mut sample, mut arcs) = (Vec::new(), Vec::new(), 0_usize);
        let stride = 2 * graph.edge_count() / SHARPNESS_SAMPLE + 1;
        graph.scan(&mut |rows| {
            sample.extend(
                rows.targets.iter().skip(arcs.next_multiple_of(stride) - arcs).step_by(stride),
            );
            arcs += rows.targets.len();
            bins.extend(rows.nodes().map(|node| degrees::bin(rows.arcs(node).len()) as u8));
            for (node, belief) in
                rows.nodes().zip(beliefs[rows.first * width..].chunks_exact_mut(width))
            {
                let is_known = known.is_some_and(|known| known.get(node).is_some());
                let trust = start.get(node).map_or(0.0, |_| if is_known { 1.0 } else { TRUST });
                belief[..groups].fill(((1.0 - trust) / groups as f32).max(IMPOSSIBLE));
                belief[start.get(node).unwrap_or(0) as usize] += trust;
                let (degree, flow) =
                    (rows.arcs(node).len() as f32, flows.get(node).unwrap_or(&0.0));
                for ((strength, net), p) in strengths.iter_mut().zip(&mut net).zip(&*belief) {
                    (*strength, *net) =
                        (*strength + f64::from(p * degree), *net + f64::from(p * flow));
                }
            }
        })?;
        let odds = DegreeOdds::fit(start, &bins);
        let model = Model::new(
            (Rates::fit(blocks, law, pattern).factors(blocks, law).0, law.marks()),
            [blocks.sizes.clone(), strengths, net],
            &odds,
        );
        let (old_scale, sent) = (model.scale, Vec::new());
        Ok(Self {
            graph,
            law,
            flows,
            pattern,
            known,
            old_scale,
            model,
            groups,
            beliefs,
            sent,
            bins,
            odds,
            sample,
        })
    }

    /// One sweep, and one step of expectation–maximisation.
    ///
    /// Near the detection threshold faint beliefs answer a change of rates slowly and swing past,
    /// so full steps would drive them to nothing. A step is as long as the beliefs are sharp.
    pub fn iterate(&mut self, first: bool) -> Result<Sweep, Error> {
        let (totals, pace) = (self.sweep(first)?, self.sharpness());
        let (old, groups) = (&self.model.rates.values, self.groups);
        let arcs: Vec<f64> =
            totals.pairs.iter().zip(old).map(|(pairs, rate)| pairs * rate).collect();
        let blocks = Blocks::from_arcs(totals.sizes.clone(), &arcs, self.law.marks());
        let (mut fitted, saved) =
            Rates::fit(&blocks, self.law, self.pattern).factors(&blocks, self.law);
        let (nodes, volume) = (blocks.sizes.iter().sum::<f64>(), blocks.volume());

        // The old rates cost what their likelihood on these counts has over the net saving.
        let mut cost = self.odds.cost + sizes_cost(nodes, groups as f64) - saved;
        let mut drift = 0.0;
        for ((arcs, old), fitted) in arcs.iter().zip(old).zip(&fitted.values) {
            cost += arcs * old.ln() / 2.0;
            drift += arcs * (fitted / old).ln().abs() / volume;
        }
        for (cell, rate) in self.model.rates.pointing().iter().enumerate() {
            cost -= (rate - 1.0) * blocks.chance(cell / groups, cell % groups) / volume;
        }
        let settled = (totals.change / nodes).sqrt() < BELIEF_TOLERANCE && drift < RATE_TOLERANCE;
        let step = |old: &[f64], new: &[f64]| {
            old.iter().zip(new).map(|(old, new)| old + pace * (new - old)).collect()
        };
        let sizes = step(&self.model.sizes, &totals.sizes);
        fitted.values = step(old, &fitted.values);
        let sums = [sizes, totals.strengths, self.model.flows.clone()];
        let model = Model::new((fitted, self.law.marks()), sums, &self.odds);
        self.old_scale = std::mem::replace(&mut self.model, model).scale;
        let log_likelihood = totals.log_likelihood + volume / 2.0;
        Ok(Sweep { log_likelihood, evidence: log_likelihood - cost, settled })
    }

    fn sweep(&mut self, first: bool) -> Result<Totals, Error> {
        let (graph, width) = (self.graph, self.model.width);
        let kept = if self.sent.is_empty() { 0 } else { width };
        let per_batch =
            ((graph.node_count() + 2 * graph.edge_count()) / BATCHES).min(LARGEST_BATCH);
        let tables = self.model.rates.tables();
        let mut totals = Totals::new(self.groups, tables);
        let (mut sums, mut fresh) = (Vec::new(), Vec::new());
        let mut earlier_arcs = 0;
        graph.scan(&mut |rows| {
            for batch in rows.pieces(per_batch) {
                let (nodes, tasks) =
                    (batch.nodes(), batch.pieces(WORK_PER_TASK * width * tables.isqrt()));
                let first_arc = |rows: &Rows| rows.offsets[0] as usize * kept;
                let arcs = tasks
                    .iter()
                    .map(|rows| rows.offsets[rows.nodes().len()] as usize * kept - first_arc(rows));
                let sent =
                    split_by(&mut self.sent[earlier_arcs * kept + first_arc(&batch)..], arcs);
                fresh.resize(nodes.len() * width, 0.0);
                sums.resize_with(tasks.len(), || Sums::new(width, tables));
                let beliefs =
                    split_by(&mut fresh, tasks.iter().map(|rows| rows.nodes().len() * width));
                let (known, model, old_scale) = (self.known, &self.model, self.old_scale);
                let started_below = first.then_some(nodes.start);
                let shared = Shared {
                    known,
                    model,
                    flows: self.flows,
                    beliefs: &self.beliefs,
                    old_scale,
                    started_below,
                };
                (tasks, sent, beliefs, &mut sums).into_par_iter().for_each(
                    |(rows, sent, beliefs, sums)| {
                        kernel::update(&shared, Task { rows, sent, beliefs, sums });
                    },
                );
                self.beliefs[nodes.start * width..nodes.end * width].copy_from_slice(&fresh);
                self.model.shift_field(&sums);
                sums.iter_mut().for_each(|sums| totals.absorb(sums));
            }
            earlier_arcs += rows.targets.len();
        })?;
        Ok(totals)
    }

    /// From 0 where all beliefs are alike to 1 where they are certain, along the contrast between
    /// groups that they draw most sharply. Found by power iteration on a sample of the arcs.
    pub fn sharpness(&self) -> f64 {
        let rows: Vec<&[f32]> = self
            .sample
            .iter()
            .map(|&node| &self.beliefs[node as usize * self.model.width..][..self.groups])
            .collect();
        let shares: Vec<f32> =
            (0..self.groups).map(|r| rows.iter().map(|row| row[r]).sum()).collect();
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let mut contrast: Vec<f32> = (0..self.groups).map(|r| (r as f32).sin()).collect();
        let mut sharpness = 1.0;
        for _ in 0..4 {
            let mean = dot(&contrast, &shares) / rows.len() as f32;
            let spread: f32 =
                contrast.iter().zip(&shares).map(|(c, s)| s * (c - mean).powi(2)).sum();
            let mut next = vec![0.0; self.groups];
            let mut explained = 0.0;
            for row in &rows {
                let expected = (dot(row, &contrast) - mean) / spread.sqrt().max(1e-15);
                next.iter_mut().zip(*row).for_each(|(sum, p)| *sum += p * expected);
                explained += expected * expected;
            }
            contrast = next.iter().zip(&shares).map(|(sum, share)| sum / share).collect();
            sharpness = explained;
        }
        f64::from(sharpness.min(1.0))
    }

    /// Each node's most probable group, or its group in `kept`, and the probability.
    pub fn decide(&self, kept: Option<&Partition>) -> (Vec<u32>, Likeliest) {
        let guess = (self.groups as f32).recip();
        let rows = self.beliefs.par_chunks_exact(self.model.width).enumerate().with_min_len(4096);
        rows.map(|(node, belief)| {
            let best_but = |taken: u32| {
                let groups = (0..).zip(belief[..self.groups].iter().copied());
                let others = groups.filter(|group| group.0 != taken);
                others.fold(NO_RUNNER_UP, |best, next| if next.1 > best.1 { next } else { best })
            };
            let best = Some(best_but(UNASSIGNED).0).filter(|&best| best != UNASSIGNED);
            let label = kept.and_then(|kept| kept.get(node)).or(best).unwrap_or(0);
            match self.known.and_then(|known| known.get(node)) {
                Some(class) => (class, (1.0, NO_RUNNER_UP)),
                None if self.bins[node] == 0 => (UNASSIGNED, (f32::NAN, NO_RUNNER_UP)),
                None => (label, (belief[label as usize].max(guess), best_but(label))),
            }
        })
        .unzip()
    }
}
