//! Mends the borders between regions by moving their small parts.

use rayon::prelude::*;
use sbm_core::{Partition, Tallies, Tally, UNASSIGNED};

use super::level::Level;
use super::region::{Bundle, Link, Region};

const SWEEPS: usize = 4;
/// The sweeps end once fewer than one part in this many moves.
const SETTLED: usize = 200;
/// A part is deep inside its region if no more than this share of its volume leaves that.
const DEEP: f32 = 0.05;
/// A part moves only where it has this share of the weight that it has at home. The price alone must
/// not drive it out of a large region.
const FOOTHOLD: f32 = 0.1;
/// Arcs that are so many nats longer than others cross a gap.
const GAP: f32 = 0.2;
const PARTS_PER_TASK: usize = 1024;

/// Moves each of the `parts` to the one of the `regions` where it adds most to modularity, at the resolution
/// that fits them as a planted partition (Newman, 2016). No region is emptied, and known parts stay.
///
/// Returns the new labels, and for each part whether it lies deep inside its region.
pub(super) fn mend(parts: &Level, labels: Partition, regions: &[Region]) -> (Partition, Vec<bool>) {
    let (mut members, labels) = (labels.sizes(), labels.into_labels());
    let volumes: Vec<f64> = regions.iter().map(|region| region.volume().into()).collect();
    let total: f64 = volumes.iter().sum();
    let leaving = regions.iter().map(|region| f64::from(region.outside)).sum::<f64>() / total;
    let chance: f64 = volumes.iter().map(|volume| (volume / total).powi(2)).sum();
    let (within, between) = ((1.0 - leaving) / chance, leaving / (1.0 - chance));
    let price = (within - between) / (within / between).ln() / total;
    let mut state = State { parts, labels, volumes, price: price.max(0.0) };

    let (tallies, mut tally) = (Tallies::new(regions.len()), Tally::new(regions.len()));
    let mut is_deep = vec![false; parts.len()];
    for _ in 0..SWEEPS {
        // Few parts want to move. All are asked at once, and those few again in turn.
        let tasks = is_deep.par_chunks_mut(PARTS_PER_TASK).enumerate().map(|(task, is_deep)| {
            let mut restless = Vec::new();
            tallies.with(|tally| {
                for (part, is_deep) in (task * PARTS_PER_TASK..).zip(is_deep).filter(|own| !*own.1)
                {
                    *is_deep = state.is_deep(part);
                    restless.extend(
                        (!*is_deep && state.best(part, tally) != state.labels[part])
                            .then_some(part),
                    );
                }
            });
            restless
        });
        let mut moved = 0;
        for part in tasks.collect::<Vec<_>>().concat() {
            let (old, new) = (state.labels[part] as usize, state.best(part, &mut tally) as usize);
            let is_free = members[old] > 1 && parts.regions[part].class == UNASSIGNED;
            if is_free && !state.would_cross_gap(part, new as u32) {
                let volume = f64::from(parts.regions[part].volume());
                (state.volumes[old], members[old]) =
                    (state.volumes[old] - volume, members[old] - 1);
                (state.volumes[new], members[new]) =
                    (state.volumes[new] + volume, members[new] + 1);
                (state.labels[part], moved) = (new as u32, moved + 1);
            }
        }
        if moved * SETTLED < parts.len() {
            break;
        }
    }
    (Partition::new(state.labels), is_deep)
}

struct State<'a> {
    parts: &'a Level,
    labels: Vec<u32>,
    volumes: Vec<f64>,
    /// What a unit of weight pays for each unit of volume in its region.
    price: f64,
}

impl State<'_> {
    #[inline]
    fn is_deep(&self, part: usize) -> bool {
        let across = |link: &Link| {
            f32::from(self.labels[link.0 as usize] != self.labels[part]) * link.1.weight
        };
        self.parts.links(part).iter().map(across).sum::<f32>()
            <= DEEP * self.parts.regions[part].volume()
    }

    /// Whether the arcs of `part` to a region are much longer than those to its own. Side by side, two lines
    /// have more weight between them than along them.
    fn would_cross_gap(&self, part: usize, region: u32) -> bool {
        let length = |region: u32| {
            let mut arcs = Bundle::default();
            let links = self.parts.links(part).iter();
            links
                .filter(|link| self.labels[link.0 as usize] == region)
                .for_each(|link| arcs += link.1);
            arcs.mean_log_length()
        };
        length(region) > length(self.labels[part]) + GAP
    }

    #[inline]
    fn best(&self, part: usize, tally: &mut Tally<f32>) -> u32 {
        let (own, region, links) =
            (self.labels[part], &self.parts.regions[part], self.parts.links(part));
        tally.add_all(
            links.len(),
            links.iter().map(|link| (self.labels[link.0 as usize], link.1.weight)),
        );
        let gain = |weight: f32, volume: f64| {
            f64::from(weight) - self.price * f64::from(region.outside) * volume
        };
        let home = tally.get(own);
        let mut best = (own, gain(home, self.volumes[own as usize] - f64::from(region.volume())));
        for (label, weight) in tally.drain().filter(|other| other.1 > FOOTHOLD * home) {
            let gain = gain(weight, self.volumes[label as usize]);
            best = if gain > best.1 { (label, gain) } else { best };
        }
        best.0
    }
}
