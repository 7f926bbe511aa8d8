//! The search for the partition with the most evidence.

use std::borrow::Cow;
use std::f64::consts::LN_2;

use rayon::prelude::*;
use sbm_core::{Partition, Rows, UNASSIGNED};
use sbm_model::{BlockFit, Blocks, MergePrices, Observed, Pattern};

use super::exact_count::merge_down;
use super::modularity::Modularity;
use super::own_rates::OwnRates;
use crate::aggregate::compact;
use crate::level::{Built, Level};
use crate::sweep::{FEW_SWEEPS, MOST_SWEEPS, SETTLED, Sweeper};
use crate::{BlockMoves, Error};

/// From this share of the pairs on, a graph is dense.
const DENSE: f32 = 0.02;
/// Among many communities, those that are searched again hold this share of the edges.
const SEARCHED: f64 = 0.1;
/// Communities that save fewer nats an edge than this are faint.
const FAINT: f64 = 0.25;
/// The rise of the evidence that is worth another round.
const WORTHWHILE: f64 = 1.02;

/// More fragments than this merge over several levels, and sort themselves on the way.
const FEW_FRAGMENTS: usize = 32;

/// What is being searched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Whole,
    OneCommunity,
}

/// Labels for every node, isolated ones included, and their fit.
pub(super) type Fitted = (Partition, BlockFit);

pub(super) struct Fitter<'a> {
    observed: &'a Observed<'a>,
    pub level: Level<'a>,
    seed: u64,
}

impl<'a> Fitter<'a> {
    pub fn new(observed: &'a Observed, seed: u64) -> Result<Self, Error> {
        Ok(Self { observed, level: Level::counted(observed)?, seed })
    }

    /// Grows fragments from single nodes and consolidates them, in each way that suits the graph,
    /// and keeps the best. One way follows the heavy edges. Another ignores the degrees, since in an
    /// evenly dense graph the members of a small cluster have few edges, and would attract everyone.
    pub fn agglomerate(&self, depth: Depth) -> Result<Fitted, Error> {
        let sweeps = if depth == Depth::Whole { MOST_SWEEPS } else { FEW_SWEEPS };
        let grown = |level: &Level| -> Result<Fitted, Error> {
            let mut labels = level.singletons();
            let rule = Modularity::adaptive(level, &labels);
            Sweeper::new(level, rule, self.seed).settle(&mut labels, sweeps)?;
            let found = self.ripen(self.consolidate(labels.clone())?)?;
            if depth == Depth::Whole || found.1.evidence() > 0.0 {
                return Ok(found);
            }
            Ok(self.halve(labels)?.unwrap_or(found))
        };
        let is_dense = depth == Depth::Whole && self.is_evenly_dense();
        let weighted = self
            .observed
            .law()
            .is_weighted()
            .then(|| Level::weighted(self.observed))
            .transpose()?;
        let mut best = grown(&self.level)?;
        for level in weighted.into_iter().chain(is_dense.then(|| self.level.evened())) {
            best = better(grown(&level)?, best);
        }
        Ok(best)
    }

    /// Two groups from the fragments in `labels`. Mixed fragments do not pay for their names, and
    /// so all merge, even where a few moves would have sorted them. None unless they earn half their cost.
    fn halve(&self, mut labels: Vec<u32>) -> Result<Option<Fitted>, Error> {
        let count = compact(&mut labels);
        if count > FEW_FRAGMENTS {
            return Ok(None);
        }
        let blocks = self.level.aggregate(&labels, count)?;
        let homes = merge_down(&blocks, 2, |weight, chance| weight - chance);
        labels.iter_mut().for_each(|label| *label = homes[*label as usize]);
        let groups = compact(&mut labels);
        // Halves of modularity Q save Q² nats for each end of an edge, and cost ln 2 a node.
        let modularity = self.observed.count(&labels, groups)?.pooled().modularity(1.0);
        let promises = modularity.powi(2) * self.level.volume > LN_2 / 2.0 * labels.len() as f64;
        promises.then(|| self.settle(BlockMoves::default().rounds(2), labels, groups)).transpose()
    }

    /// Near the limit of detection, the communities that have formed help others to form. So faint
    /// ones are consolidated again for as long as that pays.
    fn ripen(&self, mut found: Fitted) -> Result<Fitted, Error> {
        let mut needed = 0.0;
        while needed < found.1.evidence() && found.1.evidence() < FAINT * self.level.volume / 2.0 {
            needed = WORTHWHILE * found.1.evidence();
            let next = self.consolidate(found.0.labels().to_vec())?;
            found = better(next, found);
        }
        Ok(found)
    }

    /// Whether the graph is dense, and most nodes have the mean degree as nearly as chance allows.
    fn is_evenly_dense(&self) -> bool {
        let (nodes, mean) =
            (self.level.len(), (self.level.volume / self.level.len() as f64) as f32);
        let is_even = |degree: &&f32| (*degree - mean).powi(2) < 2.0 * mean;
        mean > DENSE * nodes as f32
            && 2 * self.level.strengths.iter().filter(is_even).count() > nodes
    }

    /// Merges communities, then moves nodes under the fitted rates.
    pub fn consolidate(&self, mut labels: Vec<u32>) -> Result<Fitted, Error> {
        let groups = self.merge(&mut labels)?;
        self.settle(BlockMoves::default(), labels, groups)
    }

    fn settle(
        &self,
        moves: BlockMoves,
        mut labels: Vec<u32>,
        groups: usize,
    ) -> Result<Fitted, Error> {
        let mut moves = moves.pattern(Pattern::Communities);
        moves.keeps_count = false;
        let blocks = moves.settle(self.observed, &self.level, &mut labels, groups)?.0;
        let partition = Partition::new(labels);
        let fit = BlockFit::of(self.observed, &partition, blocks, Pattern::Communities);
        Ok((partition, fit))
    }

    /// Merges communities level by level, for as long as that raises the evidence. Returns how many
    /// are left. Isolated nodes are put in the first.
    pub fn merge(&self, labels: &mut [u32]) -> Result<usize, Error> {
        let linked = || self.level.sizes.iter().map(|&size| size > 0);
        let first = linked().position(|linked| linked).map_or(0, |node| labels[node]);
        labels.iter_mut().zip(linked()).filter(|node| !node.1).for_each(|node| *node.0 = first);
        let count = compact(labels);
        let level = self.scored_for(labels, count)?;
        let mut blocks = level.aggregate(labels, count)?;
        loop {
            let mut merged = blocks.singletons();
            let rule = OwnRates::new(
                &blocks,
                MergePrices::new(&blocks.members, self.observed.law(), &level.scores()),
            );
            Sweeper::new(&blocks, rule, self.seed).settle(&mut merged, MOST_SWEEPS)?;
            let count = compact(&mut merged);
            labels.iter_mut().for_each(|label| *label = merged[*label as usize]);
            if count * SETTLED >= blocks.len() * (SETTLED - 1) {
                return Ok(count);
            }
            // Two levels that are each nearly as large as the graph would double the peak of
            // memory, and the levels of a streamed graph lack their lightest links.
            blocks = if blocks.streamed || blocks.work() > self.level.work() / 4 {
                drop(blocks);
                level.aggregate(labels, count)?
            } else {
                blocks.aggregate(&merged, count)?
            };
        }
    }

    /// Heavier edges are taken to be inside. Which layers are, only the groups so far can say.
    fn scored_for(&self, labels: &[u32], groups: usize) -> Result<Cow<'_, Level<'a>>, Error> {
        let law = self.observed.law();
        let blocks =
            law.layers().next().map(|_| self.observed.count(labels, groups)).transpose()?;
        let tilt =
            blocks.map(|blocks| law.tilt(&blocks.inside_by_mark)).filter(|tilt| tilt.by_layer);
        Ok(tilt.map_or(Cow::Borrowed(&self.level), |tilt| {
            Cow::Owned(self.level.rescored(&law.standardised(&tilt.odds)))
        }))
    }

    /// Looks for communities inside the communities under most `suspicion`. Merging judges by one rate between all
    /// groups, so it joins distinct ones that are merely closer than the rest.
    pub fn split(
        &self,
        (mut partition, mut fit): Fitted,
        suspicion: &[f64],
    ) -> Result<Fitted, Error> {
        let mut suspects = suspects(fit.blocks(), suspicion);
        // A single group has just been searched as a whole.
        let mut is_open = fit.blocks().occupied() > 1;
        let mut passed_over: Vec<bool> = suspects.iter().map(|suspect| !suspect).collect();
        while is_open {
            let searched = suspects.iter().filter(|&&suspect| suspect).count();
            let (trial, divided) =
                self.divide(&partition, fit.blocks(), &mut suspects, &passed_over)?;
            // Among many communities, a few splits are not worth moving every node again, and the
            // others are searched only if most of the first have parts.
            let is_dense = fit.blocks().is_dense();
            let moves =
                if is_dense { BlockMoves::default() } else { BlockMoves::default().rounds(0) };
            let next = (divided > 0).then(|| self.settle(moves, trial, suspects.len()));
            match next.transpose()?.filter(|next| next.1.evidence() > fit.evidence()) {
                Some(next) => (partition, fit) = next,
                None => break,
            }
            (is_open, passed_over) = (is_dense || 2 * divided > searched, Vec::new());
        }
        Ok((partition, fit))
    }

    /// Divides every community that has parts with evidence of their own, and those again.
    pub fn finest(&self, mut partition: Partition) -> Result<Partition, Error> {
        let (first, mut suspects) =
            (partition.community_count(), vec![true; partition.community_count()]);
        while suspects.contains(&true) {
            let blocks = self.observed.count(partition.labels(), suspects.len())?;
            partition = Partition::new(self.divide(&partition, &blocks, &mut suspects, &[])?.0);
        }
        match suspects.len() {
            groups if groups == first => Ok(partition),
            groups => Ok(self.settle(BlockMoves::default(), partition.into_labels(), groups)?.0),
        }
    }

    /// Labels in which the `suspects` are replaced by their parts, and how many have some. Those parts
    /// are the next suspects, and so are the communities that were `passed_over`.
    fn divide(
        &self,
        partition: &Partition,
        blocks: &Blocks,
        suspects: &mut Vec<bool>,
        passed_over: &[bool],
    ) -> Result<(Vec<u32>, usize), Error> {
        let members = partition.members();
        let found = self.parts_of_each(partition, &members, suspects, blocks)?;
        let mut labels = vec![0; partition.node_count()];
        suspects.clear();
        for (group, (members, parts)) in members.iter().zip(&found).enumerate() {
            for (place, &node) in members.iter().enumerate() {
                labels[node as usize] = suspects.len() as u32 + parts.get(place).unwrap_or(0);
            }
            let is_next = parts.occupied() > 1 || passed_over.get(group) == Some(&true);
            suspects.extend(vec![is_next; parts.community_count().max(1)]);
        }
        Ok((labels, found.iter().filter(|parts| parts.occupied() > 1).count()))
    }

    /// The parts of each of the `suspects`; none for the other communities. Each is copied out for
    /// this, so a streamed graph takes them in waves, and passes over one that is too large.
    fn parts_of_each(
        &self,
        partition: &Partition,
        members: &[Vec<u32>],
        suspects: &[bool],
        blocks: &Blocks,
    ) -> Result<Vec<Partition>, Error> {
        let mut places = vec![UNASSIGNED; partition.node_count()];
        members
            .iter()
            .flat_map(|all| all.iter().zip(0..))
            .for_each(|(&node, i)| places[node as usize] = i);
        let room = self.level.room_for(self.level.len(), 1) as f64;
        let mut waiting: Vec<usize> =
            (0..members.len()).filter(|&r| suspects[r] && blocks.inside[r] <= room).collect();
        let mut found = vec![Partition::default(); members.len()];
        while !waiting.is_empty() {
            let mut left = room;
            let fits = |r: &mut usize| {
                left -= blocks.inside[*r];
                left >= 0.0
            };
            let empty = Built { offsets: vec![0], ..Built::default() };
            let mut wave: Vec<_> =
                waiting.extract_if(.., fits).map(|r| (r, empty.clone())).collect();
            self.level.edges().scan(&mut |rows| {
                wave.par_iter_mut().for_each(|(r, inner)| {
                    copy_inside(&rows, &members[*r], partition.labels(), &places, inner)
                });
            })?;
            let searched = wave.into_par_iter().map(|(r, inner)| Ok((r, self.parts(&inner)?)));
            for (r, parts) in searched.collect::<Result<Vec<_>, Error>>()? {
                found[r] = parts;
            }
        }
        Ok(found)
    }

    /// The communities of `inner`; none unless they have evidence of their own.
    fn parts(&self, inner: &Built) -> Result<Partition, Error> {
        let observed = self.observed.part(inner)?;
        let mut fitter = Fitter::new(&observed, self.seed)?;
        fitter.level.streamed = self.level.streamed;
        let (parts, fit) = fitter.agglomerate(Depth::OneCommunity)?;
        Ok(if fit.evidence() > 0.0 { parts.canonical() } else { Partition::default() })
    }
}

fn better(new: Fitted, old: Fitted) -> Fitted {
    std::cmp::max_by(new, old, |a, b| a.1.evidence().total_cmp(&b.1.evidence()))
}

/// The communities to search: all of a few, or the most suspicious of many.
fn suspects(blocks: &Blocks, suspicion: &[f64]) -> Vec<bool> {
    let mut order: Vec<usize> = (0..suspicion.len()).collect();
    order.sort_by(|&r, &s| suspicion[s].total_cmp(&suspicion[r]));
    let (mut suspects, mut room) = (vec![false; blocks.groups()], SEARCHED * blocks.volume());
    for r in order {
        room -= blocks.strengths[r];
        suspects[r] = blocks.is_dense() || room >= 0.0;
    }
    suspects
}

/// Adds to `inner` the rows of one community's `members`, with each node numbered by its place.
fn copy_inside(rows: &Rows, members: &[u32], labels: &[u32], places: &[u32], inner: &mut Built) {
    let here = members[inner.offsets.len() - 1..].iter().map(|&node| node as usize);
    for node in here.take_while(|node| rows.nodes().contains(node)) {
        for arc in rows.arcs(node).filter(|&arc| labels[rows.targets[arc] as usize] == labels[node])
        {
            inner.targets.push(places[rows.targets[arc] as usize]);
            inner.headings.extend(rows.headings.map(|headings| headings[arc]));
            inner.marks.extend(rows.marks.map(|marks| marks[arc]));
        }
        inner.offsets.push(inner.targets.len() as u32);
    }
}
