//! Limits on the size of a community, kept along the hierarchy.

use refine::{CommunityGraph, Multilevel};
use sbm_core::random::mix;
use sbm_core::{Annotated, EdgeSource, Partition, UNASSIGNED};

use crate::policy::{EARLIER_PARTS, MOST_DIVISIONS, SPARE_WORK};
use crate::search::{Levels, by_region};
use crate::{Error, Options};

/// The moves that make communities as modular as they can be within the `max_size` of `options`.
pub(crate) fn capped_moves(options: &Options) -> Multilevel {
    let moves = Multilevel::default().resolution(options.resolution.unwrap_or(1.0));
    moves.max_size(options.max_size.unwrap_or(usize::MAX)).seed(options.seed)
}

/// Whether the limit on size has shaped `partition`.
pub(crate) fn is_at_limit(options: &Options, partition: &Partition) -> bool {
    options.max_size.is_some_and(|most| partition.sizes().into_iter().max() == Some(most))
}

/// Replaces each community of the answer that is too large by its parts in the next level, and so on,
/// and divides those of the last level by modularity. The answer is then the last level.
pub(crate) fn split_large(
    edges: &dyn EdgeSource,
    options: &Options,
    Levels { mut all, answer }: Levels,
    start: Option<&Partition>,
) -> Result<Levels, Error> {
    if too_large(options, &all[answer]).community_count() == 0 {
        return Ok(Levels { all, answer });
    }
    for parts in all.split_off(answer + 1) {
        let last = &all[all.len() - 1];
        all.push(last.cut_by(&too_large(options, last).cut_by(&parts)));
    }
    let last = &all[all.len() - 1];
    let fresh = last.cut_by(&divided(edges, options, &too_large(options, last))?);
    let start = start.filter(|start| start.sizes().into_iter().max() <= options.max_size);
    match start.map(|start| resumed(edges, options, start, last, &fresh)).transpose()?.flatten() {
        Some(kept) => all = Levels::above(edges, kept, &all)?,
        None => all.push(fresh),
    }
    Ok(Levels { answer: all.len() - 1, all }.distinct())
}

fn too_large(options: &Options, level: &Partition) -> Partition {
    let number =
        |(own, size)| if size > options.max_size.unwrap_or(usize::MAX) { own } else { UNASSIGNED };
    level.relabelled(&(0..).zip(level.sizes()).map(number).collect::<Vec<_>>())
}

/// The edges within `parents`; the others weigh nothing.
fn within<'e>(
    edges: &'e dyn EdgeSource,
    parents: &'e Partition,
) -> Result<Annotated<'e, f32>, Error> {
    Ok(Annotated::weights(edges, |rows, node, arc| {
        let is_inside =
            parents[node] != UNASSIGNED && parents[node] == parents[rows.targets[arc] as usize];
        f32::from(is_inside) * rows.weight(arc)
    })?)
}

/// The earlier parts in each of the `parents` where they are nearly as modular as the `fresh` ones, and
/// else those. New nodes start in their fresh parts. None if the earlier ones serve nowhere.
fn resumed(
    edges: &dyn EdgeSource,
    options: &Options,
    start: &Partition,
    parents: &Partition,
    fresh: &Partition,
) -> Result<Option<Partition>, Error> {
    let first = start.community_count() as u32;
    let label = |node| {
        parents.get(node).map_or(UNASSIGNED, |_| start.get(node).unwrap_or(first + fresh[node]))
    };
    let start = Partition::new((0..parents.node_count()).map(label).collect());
    // A part that lies across a border goes with most of its nodes.
    let homes = start.following(parents);
    let large = too_large(options, &homes);
    let moved = large.cut_by(&capped_moves(options).adjust(&within(edges, &large)?, &start)?);
    let kept = edges.pieces(&homes.cut_by(&moved))?;
    let resolution = options.resolution.unwrap_or(1.0);
    let (old, new) = (
        by_region(edges, &kept, &homes, resolution)?,
        by_region(edges, fresh, parents, resolution)?,
    );
    let fits: Vec<bool> =
        old.iter().zip(new).map(|(&old, new)| old >= EARLIER_PARTS * new).collect();
    let is_kept = |node| homes.get(node).is_some_and(|home| fits[home as usize]);
    let first = kept.community_count() as u32;
    let label = |node| {
        if is_kept(node) {
            kept[node]
        } else {
            fresh.get(node).map_or(UNASSIGNED, |own| first + own)
        }
    };
    let mixed = Partition::new((0..parents.node_count()).map(label).collect());
    Ok(fits.contains(&true).then(|| edges.pieces(&mixed)).transpose()?)
}

/// Connected parts of the `large` communities, each within the limit.
fn divided(
    edges: &dyn EdgeSource,
    options: &Options,
    large: &Partition,
) -> Result<Partition, Error> {
    if large.community_count() == 0 {
        return Ok(large.clone());
    }
    let (inside, moves) = (within(edges, large)?, capped_moves(options).cycles(1));
    let (least, most) = (options.min_size.unwrap_or(1), options.max_size.unwrap_or(usize::MAX));
    // The nodes that a least size would leave in communities count first, and then modularity.
    let scored = |parts: Partition| -> Result<_, Error> {
        let parts = edges.pieces(&large.cut_by(&parts))?;
        let merged =
            if least > 1 { merged(edges, &parts, large, (least, most))? } else { parts.clone() };
        let mut placed = vec![0; large.community_count()];
        merged.assigned().for_each(|(node, _)| placed[large[node] as usize] += 1);
        let scores = by_region(&inside, &merged, large, options.resolution.unwrap_or(1.0))?;
        Ok((parts, placed.into_iter().zip(scores).collect::<Vec<(usize, f64)>>()))
    };
    let rounds =
        (4 * SPARE_WORK / edges.edge_count()).clamp(4 * usize::from(least > 1), MOST_DIVISIONS);
    let mut best = large.cut_by(&moves.partition(&inside)?);
    // Full communities take no one, however well it would fit. So they may grow for a while, and then
    // shed their loosest members. Each large community keeps the best of its divisions.
    for round in 0..rounds {
        let moves = moves.clone().seed(mix(options.seed, round as u64));
        let loose =
            moves.clone().max_size(most + 1 + most * (round % 4) / 4).refine(&inside, &best)?;
        // Room to spare lets the smallest parts join a neighbour.
        let spare = ((least - 1) * (round % 5)).div_ceil(4).min(most - least);
        let (old, before) = scored(best)?;
        let (new, after) = scored(moves.max_size(most - spare).refine(&inside, &loose)?)?;
        let gains =
            |node| large.get(node).is_some_and(|own| after[own as usize] > before[own as usize]);
        let label = |node| if gains(node) { new[node] } else { old[node] };
        best = large.cut_by(&Partition::new((0..edges.node_count()).map(label).collect()));
    }
    Ok(edges.pieces(&best)?)
}

/// From the coarsest level down, merges each community that is too small into its likeliest neighbour
/// with the same parent. One that has none, or none with room, is left without a community.
pub(crate) fn merge_small(
    edges: &dyn EdgeSource,
    options: &Options,
    Levels { mut all, answer }: Levels,
) -> Result<Levels, Error> {
    let Some(least) = options.min_size else { return Ok(Levels { all, answer }) };
    let mut parents = Partition::new(vec![0; edges.node_count()]);
    for (place, level) in all.iter_mut().enumerate() {
        let most = options.max_size.filter(|_| place >= answer).unwrap_or(usize::MAX);
        *level = merged(edges, level, &parents, (least, most))?;
        parents = level.clone();
    }
    Ok(Levels { all, answer }.distinct())
}

fn merged(
    edges: &dyn EdgeSource,
    level: &Partition,
    parents: &Partition,
    sizes: (usize, usize),
) -> Result<Partition, Error> {
    let homes: Vec<u32> = level.homes(parents).iter().map(|home| home.0).collect();
    Ok(level.relabelled(&CommunityGraph::new(edges, level)?.merge_light(
        &level.sizes(),
        &homes,
        sizes,
    )))
}
