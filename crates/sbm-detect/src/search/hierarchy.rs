//! The levels above and below the answer.

use refine::{CommunityGraph, Multilevel};
use sbm_core::{EdgeSource, Partition};
use sbm_model::Pattern;

use super::Search;
use super::candidate::Candidate;
use crate::policy::{CONVINCING, NOTICEABLE};
use crate::{Error, Verdict};

/// Nested levels, coarsest first, and which of them is the answer.
#[derive(Debug, Clone)]
pub(crate) struct Levels {
    pub all: Vec<Partition>,
    pub answer: usize,
}

impl From<Partition> for Levels {
    fn from(only: Partition) -> Self {
        Self { all: vec![only], answer: 0 }
    }
}

impl Levels {
    /// Drops each level that the next one towards the answer repeats.
    pub fn distinct(mut self) -> Self {
        let key = |level: &Partition| (level.occupied(), level.assigned().count());
        let mut below = self.all.split_off(self.answer);
        below.dedup_by_key(|level| key(level));
        self.all.dedup_by_key(|level| key(level));
        self.all.retain(|level| key(level) != key(&below[0]) && level.occupied() > 1);
        self.answer = self.all.len();
        self.all.extend(below);
        self
    }
}

impl Search<'_> {
    /// The levels of a result: those of an `earlier` one that was kept, or else all that have evidence.
    pub(super) fn levels(
        &mut self,
        chosen: &Candidate,
        verdict: Verdict,
        fine: Option<&Partition>,
        earlier: Option<(&[Partition], usize)>,
    ) -> Result<Levels, Error> {
        let answer = &chosen.refined.partition;
        let has_levels = verdict == Verdict::Structure
            && chosen.pattern == Pattern::Communities
            && (self.known.is_none() && !self.options.is_exact());
        self.timed("hierarchy", |search| match earlier {
            _ if !has_levels => Ok(answer.clone().into()),
            Some(earlier) => search.levels_like(answer, earlier),
            None => search.levels_around(answer, fine),
        })
    }

    /// The `answer`, the levels above it, and the `fine` one under it. Where all levels are wanted, the
    /// last is the finest that has evidence, and those between are sought too.
    fn levels_around(&self, answer: &Partition, fine: Option<&Partition>) -> Result<Levels, Error> {
        let is_deep = self.options.seeks_all_levels();
        let finest = || self.multilevel().finest(self.observed, fine.unwrap_or(answer));
        let finest = is_deep.then(finest).transpose()?;
        self.with_weights(|edges| {
            let between = |groups: &Partition, parents: Vec<u32>| -> Result<Vec<_>, Error> {
                if groups.occupied() < Multilevel::FEWEST_KIN {
                    return Ok(Vec::new());
                }
                let (links, parents) =
                    (CommunityGraph::new(edges, groups)?, Partition::new(parents));
                let levels = self.multilevel().families(&links, &parents, CONVINCING)?;
                Ok(levels.iter().map(|level| groups.relabelled(level.labels())).collect())
            };
            let above = between(answer, vec![0; answer.community_count()])?;
            let mut all = telling(answer, above.into_iter().rev());
            all.reverse();
            let (place, mut below) = (all.len(), Vec::new());
            if let Some(fine) =
                finest.as_ref().or(fine).filter(|fine| fine.occupied() > answer.occupied())
            {
                let fine = under(edges, answer, fine)?;
                if is_deep {
                    below = between(&fine, fine.homes(answer).iter().map(|home| home.0).collect())?;
                }
                below.push(fine);
            }
            all.push(answer.clone());
            all.extend(telling(answer, below.into_iter()));
            Ok(Levels { all, answer: place }.distinct())
        })
    }

    /// The `earlier` levels, coarsest first, fitted around the `answer`, which takes the place of one.
    fn levels_like(
        &self,
        answer: &Partition,
        (earlier, place): (&[Partition], usize),
    ) -> Result<Levels, Error> {
        let mut all = vec![answer.clone()];
        for level in earlier[..place].iter().rev() {
            let (last, completed) = (&all[all.len() - 1], self.completed(level, answer)?);
            all.push(last.following(&self.edges().pieces(&last.following(&completed))?));
        }
        all.reverse();
        for level in &earlier[place + 1..] {
            all.push(under(self.edges(), &all[all.len() - 1], &self.completed(level, answer)?)?);
        }
        Ok(Levels { all, answer: place }.distinct())
    }
}

/// Those of the `levels`, which lead away from the `answer`, that each put enough nodes in another
/// community than the last.
fn telling(answer: &Partition, levels: impl Iterator<Item = Partition>) -> Vec<Partition> {
    let mut kept: Vec<Partition> = Vec::new();
    for level in levels {
        let last = kept.last().unwrap_or(answer);
        let (old, new) = (last.sizes(), level.sizes());
        let changed = level
            .assigned()
            .filter(|&(node, own)| old.get(last[node] as usize) != Some(&new[own as usize]));
        if changed.count() as f64 >= NOTICEABLE * old.iter().sum::<usize>() as f64 {
            kept.push(level);
        }
    }
    kept
}

/// `fine`, cut along the borders of `parents`. Each community keeps its largest piece, and the others
/// join their likeliest neighbours within the same parent.
fn under(
    edges: &dyn EdgeSource,
    parents: &Partition,
    fine: &Partition,
) -> Result<Partition, Error> {
    let pieces = edges.pieces(&parents.cut_by(fine))?;
    let mut is_largest = vec![0; pieces.community_count()];
    for (piece, _) in fine.homes(&pieces) {
        is_largest.get_mut(piece as usize).into_iter().for_each(|largest| *largest = 1);
    }
    let homes: Vec<u32> = pieces.homes(parents).iter().map(|home| home.0).collect();
    let merged = CommunityGraph::new(edges, &pieces)?.merge_light(&is_largest, &homes, (1, 1));
    // A parent that holds no largest piece stays whole.
    Ok(parents.cut_by(&pieces.relabelled(&merged)))
}
