//! Regions with the links between them, and how groups of them become the regions of a coarser level.

use rayon::prelude::*;
use sbm_core::{Partition, Tallies, UNASSIGNED};

use super::region::{Bundle, Link, Region};
use crate::points::affinity::Affinity;

/// An arc that is lighter than this ties nothing.
const SLACK: f32 = 1e-4;
const REGIONS_PER_CHUNK: usize = 256;

/// Each link holds the arcs of both directions, and is listed at both ends.
#[derive(Clone)]
pub(super) struct Level {
    pub regions: Vec<Region>,
    /// For each run of [`REGIONS_PER_CHUNK`] regions, its links and where each region's start.
    chunks: Vec<(Vec<Link>, Vec<u32>)>,
}

impl Level {
    /// The `groups` of points, of which some may have known `classes`.
    pub fn of_points(affinity: &Affinity, groups: &Partition, classes: &[u32]) -> Self {
        let last = (super::smallest(affinity) as usize - 1).min(affinity.degree) - 1;
        let region = |point| Region {
            tied: u32::from(affinity.weights(point)[last] > SLACK),
            ..Region::new(1, classes.get(point).copied().unwrap_or(UNASSIGNED))
        };
        let links = |point: usize| {
            let squares = affinity.cloud.neighbors.squared_distances(point);
            let log_spacing = affinity.log_spacing(point);
            let arcs = affinity.targets(point).iter().zip(affinity.weights(point)).zip(squares);
            arcs.filter(|arc| *arc.0.1 > 0.0).map(move |((&target, &weight), &square)| {
                let log_length = affinity.log_length(point, square);
                (target, Bundle { arcs: 1.0, weight, log_length, log_spacing })
            })
        };
        let outward = Self::gather(groups, region, links, 1.0);
        let arcs = (0..outward.len()).flat_map(|region| {
            outward
                .links(region)
                .iter()
                .map(move |&(target, bundle)| (target, (region as u32, bundle)))
        });
        outward.with_arcs(arcs)
    }

    /// The same regions with more links, each given with the region that lists it.
    pub fn with_arcs(&self, more: impl Iterator<Item = (u32, Link)> + Clone) -> Self {
        let mut starts = vec![0_u32; self.len() + 2];
        more.clone().for_each(|(region, _)| starts[region as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut added = vec![Link::default(); starts[self.len() + 1] as usize];
        more.for_each(|(region, link)| {
            added[starts[region as usize + 1] as usize] = link;
            starts[region as usize + 1] += 1;
        });
        let links = |region: usize| {
            let added = &added[starts[region] as usize..starts[region + 1] as usize];
            self.links(region).iter().chain(added).copied()
        };
        let each = Partition::new((0..self.len() as u32).collect());
        Self::gather(&each, |region| self.regions[region], links, 0.5)
    }

    /// Every group must have a member.
    pub fn contract(&self, groups: &Partition) -> Self {
        Self::gather(
            groups,
            |region| self.regions[region],
            |region| self.links(region).iter().copied(),
            0.5,
        )
    }

    /// A link within a group counts for this `share` at each end that lists it.
    fn gather<L: Iterator<Item = Link>>(
        groups: &Partition,
        region: impl Fn(usize) -> Region + Sync,
        links: impl Fn(usize) -> L + Sync,
        share: f32,
    ) -> Self {
        const END: u32 = u32::MAX;
        let (count, labels) = (groups.community_count(), groups.labels());
        let (mut firsts, mut next) = (vec![END; count], vec![END; labels.len()]);
        for (member, &group) in labels.iter().enumerate().rev() {
            next[member] = std::mem::replace(&mut firsts[group as usize], member as u32);
        }
        let (mut regions, tallies) = (vec![Region::new(0, UNASSIGNED); count], Tallies::new(count));
        let chunk = |(chunk, regions): (usize, &mut [Region])| {
            let (mut kept, mut starts) = (Vec::new(), vec![0]);
            tallies.with(|tally| {
                for (group, whole) in (chunk * REGIONS_PER_CHUNK..).zip(regions) {
                    let mut member = firsts[group] as usize;
                    while member != END as usize {
                        let (part, links) = (region(member), links(member));
                        (whole.size, whole.class) =
                            (whole.size + part.size, whole.class.min(part.class));
                        whole.tied += part.tied;
                        whole.inside += part.inside;
                        let most = links.size_hint().1.unwrap_or(0);
                        tally.add_all(most, links.map(|link| (labels[link.0 as usize], link.1)));
                        member = next[member] as usize;
                    }
                    for (target, bundle) in tally.drain() {
                        if target as usize == group {
                            whole.inside += bundle.times(share);
                        } else {
                            whole.outside += bundle.weight;
                            kept.push((target, bundle));
                        }
                    }
                    starts.push(kept.len() as u32);
                }
            });
            kept.shrink_to_fit();
            (kept, starts)
        };
        let chunks = regions.par_chunks_mut(REGIONS_PER_CHUNK).enumerate().map(chunk).collect();
        Self { regions, chunks }
    }

    pub fn len(&self) -> usize {
        self.regions.len()
    }

    #[inline]
    pub fn links(&self, region: usize) -> &[Link] {
        let (links, starts) = &self.chunks[region / REGIONS_PER_CHUNK];
        let at = region % REGIONS_PER_CHUNK;
        &links[starts[at] as usize..starts[at + 1] as usize]
    }
}
