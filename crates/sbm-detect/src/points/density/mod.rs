//! The default method: merge regions of the neighbour graph, but not across valleys and necks.

mod bridges;
mod examples;
pub mod judge;
mod ladder;
mod level;
mod lumps;
mod merging;
mod moves;
mod region;

use rayon::prelude::*;
use sbm_core::{Partition, UNASSIGNED};

use super::Error;
use super::affinity::Affinity;
use super::cloud::Places;
use super::smoothing::smooth;
use crate::search::Levels;
pub(super) use examples::examples;
use judge::Judge;
use ladder::Ladder;
use merging::{Border, Merging, Pace};
use region::Region;

/// A smaller group is a clump of outliers, unless it is a fair share of all the points.
const SMALLEST_CLUSTER: u32 = 5;
/// So many copies of a point can be a cluster.
const SMALLEST_PILE: u32 = 4;

/// A border stands if its log-odds are above this. It is below 0 because a merge is final, whereas a
/// border that stands is judged again.
const BAR: f32 = -0.8;
const MOST_LENIENCY: f32 = 8.0;
const LOWEST_BAR: f32 = -25.0;
/// A cut with less than this share of the weight inside a region is a gulf.
const GULF: f32 = 1e-3;
const CERTAIN: f32 = 20.0;
/// What the bar rises by, for each nat of places where chance could have made the only border.
const DOUBT: f32 = 0.8;
/// The share of a region's volume that leaves it, above which it is loose, and above which it touches others.
const LOOSE: f32 = 0.4;
const TOUCH: f32 = 0.002;

/// What is asked for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Wanted {
    Default,
    AllLevels,
    Count(usize),
}

/// The clusters, and the number of them that the data supports.
pub(super) fn cluster(
    affinity: &Affinity,
    places: &Places,
    wanted: Wanted,
) -> Result<(Levels, usize), Error> {
    let piles = piles(affinity);
    let pieces = pieces(affinity, places, &piles)?;
    let mut ladder = Ladder::new(affinity, places, pieces.clone());
    if let Wanted::AllLevels = wanted {
        let levels = ladder.levels()?;
        let supported = levels.all[levels.answer].community_count();
        return Ok((levels, supported));
    }
    let mut supported = ladder.merge_weak(1);
    if let Wanted::Count(count) = wanted {
        let are_too_few = supported < count;
        supported =
            without_remnants(affinity, &smooth(affinity, &ladder.partition(), &[])).occupied();
        if are_too_few {
            ladder = Ladder::new(affinity, places, at_least(affinity, pieces, &piles, count));
            ladder.merge_weak(count);
        }
        ladder.merge_any(count);
    }
    Ok((ladder.partition().into(), supported))
}

/// The log-odds that a border is real. Only a pile has a class.
fn odds(affinity: &Affinity, border: &Border) -> f32 {
    let ([small, large], cut) = (border.regions, border.cut);
    let is_gulf = || {
        border.regions.iter().all(|region| {
            cut.mean_log_length() - region.inside.mean_log_length() > wide_gulf(affinity)
        })
    };
    if small.class != UNASSIGNED {
        CERTAIN
    } else if small.tied < smallest(affinity) || are_strays(border) {
        f32::NEG_INFINITY
    } else if large.class != UNASSIGNED || is_gulf() {
        CERTAIN
    } else {
        Judge::FITTED.log_odds(&judge::signs(border, affinity))
    }
}

/// Whether the smaller region is a thin scatter beside the larger, whose points are hardly nearer to each
/// other than to the border.
fn are_strays(border: &Border) -> bool {
    let [own, other] = border.regions.map(|region| region.inside.mean_log_length());
    10 * u64::from(border.regions[0].size) < u64::from(border.regions[1].size)
        && own - other > 1.0
        && border.cut.mean_log_length() - own < 1.0
}

/// A border is beyond doubt if its arcs are so many nats longer than those on either side. Chance leaves
/// wider gaps in fewer dimensions.
fn wide_gulf(affinity: &Affinity) -> f32 {
    (3.2 / affinity.dimension).max(0.9)
}

fn smallest(affinity: &Affinity) -> u32 {
    SMALLEST_CLUSTER.min(affinity.cloud.len() as u32 / 4).max(3)
}

/// Whether the smaller region sends too much of its weight to others to be anything by itself.
fn is_loose(affinity: &Affinity, border: &Border) -> bool {
    leniency(affinity) > 0.0 && border.regions[0].outside > LOOSE * border.regions[0].volume()
}

/// How far below the bar a border may be among lumps. In many dimensions a valley is hard to see, and
/// most of the classes that people care about have none.
fn leniency(affinity: &Affinity) -> f32 {
    (3.0 * (affinity.dimension - 2.5)).clamp(0.0, MOST_LENIENCY)
}

/// The regions whose borders are real. Those that are lumpy are then built again, with leniency.
fn pieces(affinity: &Affinity, places: &Places, piles: &[u32]) -> Result<Merging, Error> {
    let (mut merging, lower) = (Merging::new(affinity, piles, 1), BAR - leniency(affinity));
    let start = (lower < BAR).then(|| merging.clone());
    merging.grow(1, |border| odds(affinity, border) < BAR);
    dispel_chance(affinity, &mut merging);

    let Some(start) = start else { return Ok(merging) };
    let is_plain = |(members, region): (&Vec<u32>, &Region)| match places {
        Some(places) => Ok(!lumps::is_lumpy(places, members)?),
        // Clusters that touch are the only sign then.
        None => Ok(is_apart(region)),
    };
    let members = merging.partition().members();
    let are_plain: Vec<bool> =
        members.par_iter().zip(merging.regions()).map(is_plain).collect::<Result<_, Error>>()?;
    if are_plain.contains(&false) {
        merging = start.with_regions(&merging, &are_plain);
        merging.grow(1, |border| {
            odds(affinity, border) < if is_loose(affinity, border) { BAR } else { lower }
        });
    }
    Ok(merging)
}

/// Among many borders chance makes a few look real. So regions that touch no others but each other
/// become one, unless one of their borders is convincing.
fn dispel_chance(affinity: &Affinity, merging: &mut Merging) {
    let (mut doubted, mean_size) =
        (merging.clone(), affinity.cloud.len() as f32 / merging.count() as f32);
    doubted.grow(1, |border| {
        let trials = mean_size / border.regions[0].size as f32;
        odds(affinity, border) < BAR + DOUBT * trials.ln().max(0.0)
    });
    let group = |(region, home): (usize, u32)| {
        Some(if is_apart(&doubted.regions()[home as usize]) { Ok(home) } else { Err(region) })
    };
    merging.join(
        &Partition::from_keys(merging.homes(&doubted).into_iter().enumerate().map(group)),
        &[],
    );
}

fn is_apart(region: &Region) -> bool {
    region.outside <= TOUCH * region.volume()
}

/// The `pieces` if there are `count` of them. Otherwise fainter and fainter borders stand until there are
/// enough, and the likeliest of those are kept.
fn at_least(affinity: &Affinity, mut pieces: Merging, piles: &[u32], count: usize) -> Merging {
    if pieces.count() >= count {
        return pieces;
    }
    let (fair, mut bar) = (affinity.cloud.len() as f32 / count as f32, BAR);
    let merit = |border: &Border| match border.regions[0] {
        // A few points that lie far off together come before a guess.
        small if small.size > 2 && border.cut.weight < GULF * small.inside.weight => {
            odds(affinity, border).max(BAR)
        }
        // Other crumbs must not take the places of clusters.
        small => odds(affinity, border).max(LOWEST_BAR) - (fair / small.size as f32).ln().max(0.0),
    };
    let start = Merging::new(affinity, piles, count);
    while pieces.count() < count {
        bar = (bar - 1.0).min(1.3 * bar);
        pieces = start.clone();
        pieces.grow(1, |border| {
            bar > LOWEST_BAR && is_loose(affinity, border) || merit(border) < bar
        });
    }
    while pieces.step(|border| -merit(border), |_| true, Pace { share: 0.1, fewest: count }) {}
    pieces
}

/// A class of its own for each pile of copies that lies far from its neighbours, and for all piles where
/// they are too few to fill their space. Empty if there is none.
fn piles(affinity: &Affinity) -> Vec<u32> {
    let cloud = &affinity.cloud;
    let is_heap = |point: usize| cloud.copies[point] >= SMALLEST_PILE;
    let heaps = (0..cloud.len()).filter(|&point| is_heap(point)).count();
    let are_few = cloud.len() <= cloud.columns.clamp(sbm_neighbors::NEIGHBORS, 1000)
        && 2 * heaps > cloud.len();
    let gap = |point: usize, rank: usize| cloud.neighbors.squared_distances(point)[rank].ln() / 2.0;
    let is_far = |point: usize| {
        gap(point, 0) - gap(affinity.targets(point)[0] as usize, affinity.degree - 1)
            > wide_gulf(affinity)
    };
    let piles = (0..cloud.len())
        .map(|point| (is_heap(point) && (are_few || is_far(point))).then_some(point));
    if heaps == 0 { Vec::new() } else { Partition::from_keys(piles).into_labels() }
}

/// Spreads the known `classes` over the graph. Components without one stay unassigned.
pub(super) fn spread(affinity: &Affinity, classes: &[u32]) -> Partition {
    let mut merging = Merging::new(affinity, classes, 1);
    merging.grow(1, |_| true);
    let numbers: Vec<u32> = merging.regions().iter().map(|region| region.class).collect();
    merging.partition().relabelled(&numbers)
}

/// The `clusters`, without those whose points have nearly all moved to others.
pub(super) fn without_remnants(affinity: &Affinity, clusters: &Partition) -> Partition {
    let mut rows = vec![0; clusters.community_count()];
    clusters
        .assigned()
        .for_each(|(point, cluster)| rows[cluster as usize] += affinity.cloud.copies[point]);
    let least = smallest(affinity).min(SMALLEST_PILE);
    if rows.iter().all(|&rows| rows >= least) {
        return clusters.clone();
    }
    let numbers =
        (0..).zip(rows).map(|(cluster, rows)| if rows < least { UNASSIGNED } else { cluster });
    let kept = clusters.relabelled(&numbers.collect::<Vec<_>>());
    let reached = spread(affinity, kept.labels());
    let label = |point: usize| kept.get(point).or(reached.get(point)).unwrap_or(clusters[point]);
    Partition::new((0..clusters.node_count()).map(label).collect()).canonical()
}

/// The regions at the moment when merging has left `count` of them, or else the components.
pub(super) fn regions(affinity: &Affinity, count: usize, classes: &[u32]) -> Partition {
    let mut merging = Merging::new(affinity, classes, count);
    merging.grow(count, |_| true);
    merging.partition().canonical()
}
