//! Agglomeration in rounds, under any rule for which regions may merge and how soon.

use std::sync::Arc;

use rayon::prelude::*;
use sbm_core::{Partition, UNASSIGNED};

use super::level::Level;
use super::moves::mend;
use super::region::{Bundle, Link, Past, Region, attraction, may_join};
use crate::points::affinity::Affinity;

/// The share of the offers that a round of growth looks at.
const GROWTH: f32 = 0.5;
/// Borders are mended whenever the regions have fallen to this share of their number.
const MENDING: f32 = 0.6;

/// The border between two regions, the smaller first.
pub(super) struct Border<'a> {
    pub numbers: [u32; 2],
    pub regions: [&'a Region; 2],
    pub pasts: [Past; 2],
    pub cut: Bundle,
}

impl Border<'_> {
    #[inline]
    pub fn attraction(&self) -> f32 {
        attraction(self.cut.weight, self.regions[0].size, self.regions[1].size)
    }
}

/// How much a round may merge.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The share of the offers that are looked at, from the best.
    pub share: f32,
    /// The regions that must remain.
    pub fewest: usize,
}

/// Points, in small parts, in regions.
#[derive(Clone)]
pub(super) struct Merging {
    dimension: f32,
    /// The first part of each point, and the present part of each of those.
    first_parts: Arc<Partition>,
    fused: Partition,
    parts: Arc<Level>,
    /// The region of each part.
    labels: Partition,
    level: Arc<Level>,
    pasts: Vec<Past>,
    /// The number of regions when the borders were last mended.
    mended_at: usize,
}

impl Merging {
    /// Each point starts with the neighbour that it weighs most, unless that leaves fewer regions than `fewest`.
    /// Known points join only their own class, so no region holds two `classes`.
    pub fn new(affinity: &Affinity, classes: &[u32], fewest: usize) -> Self {
        let count = affinity.cloud.len();
        let choice = |point: usize| {
            let own = classes.get(point).filter(|&&class| class != UNASSIGNED);
            let arcs = affinity.targets(point).iter().zip(affinity.weights(point));
            let arcs = arcs.filter(|arc| own.is_none_or(|&own| classes[*arc.0 as usize] == own));
            (
                point as u32,
                arcs.max_by_key(|arc| arc.1.to_bits()).map_or(point as u32, |arc| *arc.0),
            )
        };
        let choices: Vec<_> = (0..count).into_par_iter().with_min_len(4096).map(choice).collect();
        let mut part_of = Partition::joining(count, choices);
        if part_of.community_count() < fewest {
            part_of = Partition::new((0..count as u32).collect());
        }
        let parts = Arc::new(Level::of_points(affinity, &part_of, classes));
        let dimension = affinity.dimension;
        let pasts = parts.regions.iter().map(|part| Past::NONE.with(part, dimension)).collect();
        let labels = Partition::new((0..parts.len() as u32).collect());
        Self {
            dimension,
            first_parts: Arc::new(part_of),
            fused: labels.clone(),
            level: parts.clone(),
            mended_at: parts.len(),
            parts,
            labels,
            pasts,
        }
    }

    pub fn count(&self) -> usize {
        self.level.len()
    }

    /// The region of each point.
    pub fn partition(&self) -> Partition {
        self.first_parts.relabelled(self.by_first_part().labels())
    }

    pub fn regions(&self) -> &[Region] {
        &self.level.regions
    }

    /// For each region, the one of `other` that has most of it. Both must come from one start.
    pub fn homes(&self, other: &Self) -> Vec<u32> {
        self.by_first_part().homes(&other.by_first_part()).into_iter().map(|home| home.0).collect()
    }

    fn by_first_part(&self) -> Partition {
        self.fused.relabelled(self.labels.labels())
    }

    pub fn forget_classes(&mut self) {
        let has_class = self.regions().iter().any(|region| region.class != UNASSIGNED);
        for level in [&mut self.parts, &mut self.level].into_iter().filter(|_| has_class) {
            Arc::make_mut(level).regions.iter_mut().for_each(|region| region.class = UNASSIGNED);
        }
    }

    /// The connected parts of the graph.
    pub fn components(&self) -> Partition {
        let links = (0..self.count()).flat_map(|region| {
            self.level.links(region).iter().map(move |link| (region as u32, link.0))
        });
        self.partition().relabelled(Partition::joining(self.count(), links).labels())
    }

    /// This start, in which those regions of what has `grown` from it that are `kept` are already merged.
    pub fn with_regions(mut self, grown: &Self, kept: &[bool]) -> Self {
        let homes = grown.by_first_part();
        let kept = |home: u32| kept[home as usize];
        let keys = (0..)
            .zip(homes.labels())
            .map(|(part, &home)| Some((home, if kept(home) { UNASSIGNED } else { part })));
        let labels = Partition::from_keys(keys);
        let past = |(home, _): (u32, u32)| {
            if kept(home) { grown.pasts[home as usize] } else { Past::NONE }
        };
        self.pasts = labels.homes(&homes).into_iter().map(past).collect();
        self.settle(labels);
        self.remember();
        self
    }

    /// Links the regions of pairs of points.
    pub fn bridge(&mut self, bridges: &[([u32; 2], Bundle)]) {
        let arcs = bridges.iter().flat_map(|&(ends, bundle)| {
            let [a, b] = ends.map(|point| self.fused[self.first_parts[point as usize] as usize]);
            [(a, (b, bundle)), (b, (a, bundle))]
        });
        self.parts = Arc::new(self.parts.with_arcs(arcs));
        self.level = Arc::new(self.parts.contract(&self.labels));
    }

    pub fn border(&self, region: usize, (other, cut): (u32, Bundle)) -> Border<'_> {
        let numbers = [region as u32, other];
        let regions = numbers.map(|number| &self.level.regions[number as usize]);
        Border { numbers, regions, pasts: numbers.map(|number| self.pasts[number as usize]), cut }
    }

    /// The borders of a region with larger ones.
    fn borders(&self, region: usize) -> impl Iterator<Item = Border<'_>> {
        let rank = |number: usize| (self.level.regions[number].size, number);
        let larger = self
            .level
            .links(region)
            .iter()
            .filter(move |link| rank(link.0 as usize) > rank(region));
        larger.map(move |&link| self.border(region, link))
    }

    /// Merges by attraction, and mends the borders, until `fewest` regions are left or no two `may_merge`.
    pub fn grow(&mut self, fewest: usize, may_merge: impl Fn(&Border) -> bool + Sync) {
        while self.grow_once(fewest, &may_merge) {}
    }

    pub fn grow_once(&mut self, fewest: usize, may_merge: impl Fn(&Border) -> bool + Sync) -> bool {
        self.step(|border| border.attraction(), may_merge, Pace { share: GROWTH, fewest })
    }

    /// One round. Says whether it merged anything.
    pub fn step(
        &mut self,
        priority: impl Fn(&Border) -> f32 + Sync,
        may_merge: impl Fn(&Border) -> bool + Sync,
        pace: Pace,
    ) -> bool {
        let offers = self.offers(priority, may_merge, pace);
        self.merge(&offers);
        !offers.is_empty()
    }

    /// Merges that can be made at once. Each region offers to join the larger neighbour with the greatest
    /// `priority` among those that `may_merge`, and the best offers are taken.
    pub fn offers(
        &self,
        priority: impl Fn(&Border) -> f32 + Sync,
        may_merge: impl Fn(&Border) -> bool + Sync,
        Pace { share, fewest }: Pace,
    ) -> Vec<(usize, Link)> {
        let offer = |borders: &mut Vec<(f32, Link)>, region| {
            borders.clear();
            borders.extend(
                self.borders(region).map(|own| (priority(&own), (own.numbers[1], own.cut))),
            );
            loop {
                let best =
                    (0..borders.len()).max_by(|&a, &b| borders[a].0.total_cmp(&borders[b].0))?;
                let (priority, link) = borders.swap_remove(best);
                let border = self.border(region, link);
                if may_join(border.regions[0].class, border.regions[1].class) && may_merge(&border)
                {
                    return Some((priority, region, link));
                }
            }
        };
        let offers = (0..self.count()).into_par_iter().with_min_len(256).map_init(Vec::new, offer);
        let mut offers: Vec<_> = offers.flatten_iter().collect();
        let kept = (offers.len() as f32 * share).ceil() as usize;
        let order = |a: &(f32, usize, Link), b: &(f32, usize, Link)| {
            b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
        };
        if kept < offers.len() {
            offers.select_nth_unstable_by(kept, order);
            offers.truncate(kept);
        }
        offers.sort_unstable_by(order);

        // A region takes in no more than its own size at a time, so that it is judged afresh as it grows.
        let regions = self.regions();
        let mut rooms: Vec<(u32, u32)> =
            regions.iter().map(|region| (region.size, region.class)).collect();
        let fits = |&(_, small, (large, _)): &(f32, usize, Link)| {
            let (Region { size, class, .. }, (room, other)) =
                (regions[small], rooms[large as usize]);
            let fits = rooms[small].0 == size && size <= room && may_join(class, other);
            if fits {
                (rooms[small].0, rooms[large as usize]) = (0, (room - size, class.min(other)));
            }
            fits
        };
        let taken = offers.into_iter().filter(fits).take(self.count().saturating_sub(fewest));
        taken.map(|(_, region, link)| (region, link)).collect()
    }

    /// Makes the merges of [`Merging::offers`]. Parts may then move across the borders.
    pub fn merge(&mut self, offers: &[(usize, Link)]) {
        if offers.is_empty() {
            return;
        }
        let merged = Partition::joining(
            self.count(),
            offers.iter().map(|&(small, link)| (small as u32, link.0)),
        );
        self.join(&merged, offers);
    }

    /// Makes a region of each group of regions in `merged`, which have these `offers` between them.
    pub fn join(&mut self, merged: &Partition, offers: &[(usize, Link)]) {
        let mut pasts = vec![Past::NONE; merged.community_count()];
        let cuts = offers.iter().map(|&(small, link)| (small, link.1));
        for (region, cut) in (0..self.count()).map(|region| (region, Bundle::default())).chain(cuts)
        {
            let whole = &mut pasts[merged[region] as usize];
            *whole = whole.joined(self.pasts[region], cut);
        }
        (self.pasts, self.labels) = (pasts, self.labels.relabelled(merged.labels()));
        self.level = Arc::new(self.level.contract(merged));
        if self.count() as f32 <= MENDING * self.mended_at as f32 {
            self.mend();
        }
        self.remember();
    }

    /// Lets the parts move across the borders. Those deep inside a region have no more to do, and fuse.
    pub fn mend(&mut self) {
        let (mut labels, is_deep) =
            mend(&self.parts, std::mem::take(&mut self.labels), &self.level.regions);
        if is_deep.iter().filter(|&&is_deep| is_deep).count() > self.count() + is_deep.len() / 4 {
            let mut cores = vec![UNASSIGNED; self.count()];
            let fusions = (0..).zip(labels.labels()).filter(|own| is_deep[own.0 as usize]).map(
                |(part, &label)| {
                    cores[label as usize] = cores[label as usize].min(part);
                    (part, cores[label as usize])
                },
            );
            let fused = Partition::joining(is_deep.len(), fusions);
            let mut homes = vec![0; fused.community_count()];
            fused.assigned().for_each(|(part, whole)| homes[whole as usize] = labels[part]);
            (self.parts, labels) = (Arc::new(self.parts.contract(&fused)), Partition::new(homes));
            self.fused = self.fused.relabelled(fused.labels());
        }
        self.settle(labels);
    }

    fn settle(&mut self, labels: Partition) {
        (self.level, self.labels) = (Arc::new(self.parts.contract(&labels)), labels);
        self.mended_at = self.count();
    }

    fn remember(&mut self) {
        for (past, region) in self.pasts.iter_mut().zip(&self.level.regions) {
            *past = past.with(region, self.dimension);
        }
    }
}
