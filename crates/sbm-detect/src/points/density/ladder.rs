//! From the pieces up: to the default level, to a given number of clusters, or through every level.

use std::cmp::Reverse;

use rayon::prelude::*;
use sbm_core::Partition;

use super::lumps::is_lumpy;
use super::merging::{Border, Merging, Pace};
use super::region::Bundle;
use super::{bridges, odds};
use crate::points::Error;
use crate::points::affinity::Affinity;
use crate::points::cloud::{Places, squared_distance};
use crate::search::Levels;

/// A border is weak if merging across it raises modularity at this resolution, and it carries more than
/// a thread's share of the smaller region's volume, and its log-odds are not clear.
const RESOLUTION: f32 = 0.4;
const THREAD: f32 = 0.02;
const CLEAR: f32 = 1.0;
/// The contact that any two regions are granted. It makes small ones merge first, as they should where
/// the number of clusters is given.
const BACKGROUND: f32 = 0.3;
/// The share of the offers that a round looks at.
const PACE: f32 = 0.1;
/// A finer level stands on its borders alone if they are real with this mean probability.
const LIKELY: f32 = 0.3;
const MOST_TESTED: usize = 7;
/// A coarser level needs regions with this contact, or else gaps that are longer than those within it by
/// so many nats.
const TOUCH: f32 = 0.005;
const GAP: f32 = 0.6;

/// Whether a level of `fewer` regions differs enough from one of `more`.
fn is_step(more: usize, fewer: usize) -> bool {
    10 * fewer <= 7 * more
}

pub(super) struct Ladder<'a> {
    affinity: &'a Affinity,
    places: &'a Places,
    merging: Merging,
    /// The sum of all degrees.
    volume: f32,
}

impl<'a> Ladder<'a> {
    pub fn new(affinity: &'a Affinity, places: &'a Places, pieces: Merging) -> Self {
        let volume = pieces.regions().iter().map(|region| region.volume()).sum();
        Self { affinity, places, merging: pieces, volume }
    }

    pub fn partition(&self) -> Partition {
        self.merging.partition()
    }

    /// Merges across weak borders while more than `fewest` regions remain, and returns their number.
    pub fn merge_weak(&mut self, fewest: usize) -> usize {
        while self.step(true, fewest).is_some() {}
        self.merging.mend();
        self.merging.count()
    }

    pub fn merge_any(&mut self, fewest: usize) {
        if self.merging.count() > fewest {
            self.connect();
        }
        while self.step(false, fewest).is_some() {}
        self.merging.mend();
    }

    /// The default level, with those below that the evidence supports, and those above that join regions
    /// which touch, or which are much closer than the rest.
    pub fn levels(&mut self) -> Result<Levels, Error> {
        let mut finer = vec![(self.partition(), Vec::new())];
        while let Some(merges) = self.step(true, 1) {
            let last = finer.len() - 1;
            finer[last].1.extend(merges);
            if is_step(finer[last].0.community_count(), self.merging.count()) {
                finer.push((self.partition(), Vec::new()));
            }
        }
        self.merging.mend();
        let mut below = vec![self.partition()];
        // One cluster means that there is no structure.
        for (level, merges) in
            finer.into_iter().rev().filter(|own| !own.1.is_empty() && self.merging.count() > 1)
        {
            let belief = merges.iter().map(|merge| merge.belief).sum::<f32>() / merges.len() as f32;
            if belief < LIKELY && !self.divides_lumps(&below[below.len() - 1], &level)? {
                break;
            }
            below.push(level);
        }

        self.connect();
        let (mut above, mut kept, mut longest) = (Vec::new(), self.merging.count(), f32::MIN);
        let mut last = self.partition();
        while let Some(merges) = self.step(false, 1) {
            let (lengths, count) =
                (merges.iter().map(|merge| merge.log_length), last.community_count());
            let touch = merges.iter().all(|merge| merge.contact > TOUCH);
            if count < kept
                && (touch && is_step(kept, count)
                    || lengths.clone().all(|length| length > longest + GAP))
            {
                above.insert(0, last);
                kept = count;
            }
            (last, longest) = (self.partition(), lengths.fold(longest, f32::max));
        }
        Ok(Levels { answer: above.len(), all: [above, below].concat() })
    }

    /// Whether most of the largest `parents` that `level` divides are lumpy.
    fn divides_lumps(&self, parents: &Partition, level: &Partition) -> Result<bool, Error> {
        let Some(places) = self.places else { return Ok(true) };
        let groups = parents.members().into_iter().zip(parents.homes(level));
        let divided = groups.filter(|(members, home)| 5 * (home.1 as usize) < 4 * members.len());
        let mut divided: Vec<_> = divided.map(|group| group.0).collect();
        divided.sort_by_key(|members| Reverse(members.len()));
        let tested = divided.par_iter().take(MOST_TESTED).map(|members| is_lumpy(places, members));
        let tested: Vec<bool> = tested.collect::<Result<_, _>>()?;
        Ok(2 * tested.iter().filter(|&&is_lumpy| is_lumpy).count() > tested.len())
    }

    /// One round, of the merges that cost least by a rule like Ward's.
    fn step(&mut self, weak_only: bool, fewest: usize) -> Option<Vec<Merge>> {
        let (affinity, volume) = (self.affinity, self.volume);
        let contact = |border: &Border| {
            border.cut.weight * volume / (border.regions[0].volume() * border.regions[1].volume())
        };
        let nearness = |border: &Border| {
            let mut inside = border.regions[0].inside;
            inside += border.regions[1].inside;
            let within = if inside.arcs > 0.0 { inside.mean_log_length() } else { 0.0 };
            let gulf = (border.cut.mean_log_length() - within - 1.0).max(0.0);
            contact(border) + BACKGROUND * (-gulf).exp()
        };
        let priority = |border: &Border| {
            nearness(border)
                * border.regions.iter().map(|region| (region.size as f32).recip()).sum::<f32>()
        };
        // It would raise modularity, and the cut is no mere thread.
        let is_weak = |border: &Border| {
            let [small, _] = border.regions;
            contact(border) > RESOLUTION
                && border.cut.weight > THREAD * small.volume()
                && odds(affinity, border) < CLEAR
        };
        let record = |border: &Border| Merge {
            contact: contact(border),
            log_length: border.cut.mean_log_length(),
            belief: (1.0 + (-odds(affinity, border)).exp()).recip(),
        };
        let pace = Pace { share: PACE, fewest };
        if !weak_only {
            self.merging.forget_classes();
        }
        let offers = self.merging.offers(priority, |border| !weak_only || is_weak(border), pace);
        let merged: Vec<Merge> = offers
            .iter()
            .map(|&(region, link)| record(&self.merging.border(region, link)))
            .collect();
        self.merging.merge(&offers);
        (!merged.is_empty()).then_some(merged)
    }

    /// Links the components of the graph where they are closest.
    fn connect(&mut self) {
        let Self { affinity, places, .. } = *self;
        let ruler = &|a: u32, b: u32| {
            places.as_ref().map_or(f32::INFINITY, |places| {
                squared_distance(places.view(), a as usize, b as usize)
            })
        };
        let bridges =
            bridges::find(affinity, ruler, &self.merging.components()).into_iter().map(|ends| {
                let log_length = affinity.log_length(ends[0] as usize, ruler(ends[0], ends[1]));
                (ends, Bundle { arcs: 1.0, weight: 1e-12, log_length, log_spacing: 0.0 })
            });
        self.merging.bridge(&bridges.collect::<Vec<_>>());
    }
}

struct Merge {
    /// The weight of its cut, over what chance would give.
    contact: f32,
    log_length: f32,
    /// The probability that its border was real.
    belief: f32,
}
