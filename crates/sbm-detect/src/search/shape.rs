//! The promises about a result's shape: as many groups as were asked for, and each in one piece.

use refine::Refined;
use rustc_hash::FxHashMap;
use sbm_core::{Partition, UNASSIGNED};
use sbm_model::{Blocks, Cell, Pattern, partition_cost};

use super::Search;
use super::candidate::Candidate;
use crate::Error;
use crate::policy::SPARSE_INSIDE;

impl Search<'_> {
    /// The first `classes` groups are known classes, which need not be connected or have a node here.
    pub(super) fn shape(&self, mut found: Candidate, classes: usize) -> Result<Candidate, Error> {
        if found.proof.is_some() {
            return Ok(found);
        }
        let before = std::mem::take(&mut found.refined.partition);
        let mut after = self.filled(&before, &found.refined.confidence, classes);
        // Camps that hold together by their enemies alone would have to take some in to be connected.
        let rates = found.refined.fit.blocks().pooled();
        if self.observed.law().is_signed() && rates.inside < SPARSE_INSIDE * rates.between {
            found.pattern = Pattern::Roles;
        }
        if found.pattern == Pattern::Communities && self.known.is_none() {
            after = self.connected(&after)?;
        }
        // A node that has been moved is at most as sure of its new group as it doubted the old.
        let groups = before.community_count().max(self.groups.unwrap_or(0)) as u32;
        let Refined { confidence, runner_up, .. } = &mut found.refined;
        for (node, _) in after.assigned().filter(|&(node, new)| new != before[node] && new < groups)
        {
            runner_up[node] = (before[node], confidence[node]);
            confidence[node] = confidence[node].min(1.0 - confidence[node]).max(0.0);
        }
        found.refined.partition = after;
        Ok(found)
    }

    /// Gives each group that is asked for and empty the least certain node that can be spared.
    fn filled(&self, partition: &Partition, confidence: &[f32], classes: usize) -> Partition {
        let linked = |node: usize| self.edges().degree(node) > 0;
        let mut labels = partition.labels().to_vec();
        let mut sizes = vec![0; partition.community_count().max(self.groups.unwrap_or(0))];
        for (node, label) in labels.iter_mut().enumerate() {
            *label = if linked(node) { *label } else { UNASSIGNED };
            sizes.get_mut(*label as usize).into_iter().for_each(|size| *size += 1);
        }
        let empty: Vec<usize> =
            (classes..self.groups.unwrap_or(0)).filter(|&group| sizes[group] == 0).collect();
        let spare = (0..labels.len())
            .filter(|&node| !empty.is_empty() && linked(node) && !self.is_known(node));
        let mut spare: Vec<usize> = spare.collect();
        spare.sort_by(|&a, &b| confidence[a].total_cmp(&confidence[b]));
        let mut empty = empty.into_iter();
        for node in spare {
            if let Some(size) = sizes.get_mut(labels[node] as usize).filter(|size| **size > 1) {
                let Some(group) = empty.next() else { break };
                (*size, labels[node]) = (*size - 1, group as u32);
            }
        }
        Partition::new(labels)
    }

    /// The largest piece of each community keeps its number. Another piece becomes a community if
    /// it pays for that, and else joins its neighbours. So does a lone node, unless the count needs it
    /// or its neighbours may be its enemies.
    fn connected(&self, partition: &Partition) -> Result<Partition, Error> {
        let pieces = self.edges().pieces(partition)?;
        let has_loners = self.groups.is_none() && pieces.sizes().last() == Some(&1);
        if pieces.community_count() == partition.occupied() && !has_loners {
            return Ok(partition.clone());
        }
        let mut numbers = vec![UNASSIGNED; pieces.community_count()];
        pieces.assigned().for_each(|(node, piece)| numbers[piece as usize] = partition[node]);
        let blocks = Blocks::count(self.edges(), 0, pieces.labels(), numbers.len())?;
        let (nodes, volume) = (blocks.sizes.iter().sum::<f64>(), blocks.volume());
        let (mut taken, mut fresh) =
            (vec![false; partition.community_count()], partition.community_count() as u32..);
        for (piece, number) in numbers.iter_mut().enumerate() {
            let (cell, size): (Cell, _) = (blocks.cell(piece, piece, volume), blocks.sizes[piece]);
            let pays = cell.surprise() > partition_cost(&[size, nodes - size]);
            *number = match (std::mem::replace(&mut taken[*number as usize], true), self.groups) {
                (false, _)
                    if self.observed.law().is_signed() && !self.observed.null().is_bipartite() =>
                {
                    *number
                }
                (_, None) if cell.edges == 0.0 => UNASSIGNED,
                (false, _) => *number,
                (true, None) if pays => fresh.next().unwrap_or(UNASSIGNED),
                (true, _) => UNASSIGNED,
            };
        }
        let mut joined = refine::spread(self.edges(), &pieces.relabelled(&numbers))?;
        // A component may have kept no piece. It is then one community, or with a given count a part
        // of the one that it leant to.
        if joined.assigned().count() < partition.assigned().count() {
            let (components, mut homes) = (self.edges().components()?, FxHashMap::default());
            let mut labels = joined.into_labels();
            for (node, old) in partition
                .assigned()
                .filter(|&(node, _)| labels[node] == UNASSIGNED)
                .collect::<Vec<_>>()
            {
                let home = || self.groups.map_or_else(|| fresh.next(), |_| None).unwrap_or(old);
                labels[node] = *homes.entry(components[node]).or_insert_with(home);
            }
            joined = Partition::new(labels);
        }
        Ok(joined)
    }
}
