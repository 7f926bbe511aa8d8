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
    /// `last`, after those of the `coarser` levels that it follows: each of its communities goes where
    /// most of its nodes are.
    pub fn above(
        edges: &dyn EdgeSource,
        last: Partition,
        coarser: &[Partition],
    ) -> Result<Vec<Partition>, Error> {
        let mut all = vec![last];
        for level in coarser.iter().rev() {
            let last = &all[all.len() - 1];
            all.push(last.following(&edges.pieces(&last.following(level))?));
        }
        all.reverse();
        Ok(all)
    }

    /// With this `level`, from 1, as the answer, if one is given.
    pub fn at(self, level: Option<usize>) -> Result<Self, Error> {
        match level {
            Some(level) if level > self.all.len() => {
                Err(Error::NoSuchLevel { level, levels: self.all.len() })
            }
            _ => Ok(Self { answer: level.map_or(self.answer, |level| level - 1), ..self }),
        }
    }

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
    /// The levels around the `chosen` answer. It takes the given place among any `earlier` ones, which are kept
    /// as far as they still fit. `fine` is a level under it that was found on the way.
    pub(super) fn levels(
        &mut self,
        chosen: &Candidate,
        verdict: Verdict,
        fine: Option<&Partition>,
        earlier: Option<(&[Partition], usize)>,
    ) -> Result<Levels, Error> {
        let answer = &chosen.refined.partition;
        if verdict != Verdict::Structure
            || chosen.pattern == Pattern::Roles
            || self.options.is_exact()
        {
            return Ok(answer.clone().into());
        }
        self.timed("hierarchy", |search| {
            let (coarser, finer) = earlier
                .map_or((&[][..], None), |(all, place)| (&all[..place], Some(&all[place + 1..])));
            let coarser = search.each_completed(coarser, answer)?;
            let above =
                search.between(answer, &Partition::new(vec![0; answer.node_count()]), &coarser)?;
            let mut all = telling(answer, above.into_iter().rev());
            all.reverse();
            let place = all.len();
            all.push(answer.clone());
            match finer {
                Some(finer) => {
                    for level in search.each_completed(finer, answer)? {
                        all.push(under(search.edges(), &all[all.len() - 1], &level)?);
                    }
                }
                None => all.extend(telling(answer, search.below(answer, fine)?.into_iter())),
            }
            Ok(Levels { all, answer: place }.distinct())
        })
    }

    pub(super) fn each_completed(
        &self,
        levels: &[Partition],
        answer: &Partition,
    ) -> Result<Vec<Partition>, Error> {
        levels.iter().map(|level| self.completed(level, answer)).collect()
    }

    /// The `fine` level under the `answer`. Where all levels are wanted, it is the finest that has
    /// evidence, and those between come first.
    fn below(&self, answer: &Partition, fine: Option<&Partition>) -> Result<Vec<Partition>, Error> {
        let is_deep = self.options.seeks_all_levels();
        let finest = is_deep
            .then(|| self.multilevel().finest(self.observed, fine.unwrap_or(answer)))
            .transpose()?;
        let Some(fine) =
            finest.as_ref().or(fine).filter(|fine| fine.occupied() > answer.occupied())
        else {
            return Ok(Vec::new());
        };
        let fine = self.with_weights(|edges| under(edges, answer, fine))?;
        let between = if is_deep { self.between(&fine, answer, &[])? } else { Vec::new() };
        Ok(between.into_iter().chain([fine]).collect())
    }

    /// The levels that the links between some `groups` support within their `parents`, coarsest first.
    fn between(
        &self,
        groups: &Partition,
        parents: &Partition,
        earlier: &[Partition],
    ) -> Result<Vec<Partition>, Error> {
        if groups.occupied() < Multilevel::FEWEST_KIN {
            return Ok(Vec::new());
        }
        let homes = |level| Partition::new(groups.homes(level).iter().map(|home| home.0).collect());
        let links = self.with_weights(|edges| Ok(CommunityGraph::new(edges, groups)?))?;
        let earlier: Vec<_> = earlier.iter().map(homes).collect();
        let levels = self.multilevel().families(&links, &homes(parents), &earlier, CONVINCING)?;
        Ok(levels.iter().map(|level| groups.relabelled(level.labels())).collect())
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
