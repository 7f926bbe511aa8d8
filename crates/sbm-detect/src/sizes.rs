//! Limits on the size of a community, kept along the hierarchy.

use refine::{CommunityGraph, Multilevel};
use sbm_core::random::mix;
use sbm_core::{Annotated, EdgeSource, Partition, UNASSIGNED};
use sbm_model::Blocks;

use crate::policy::{MOST_DIVISIONS, SPARE_WORK};
use crate::search::Levels;
use crate::{Error, Options};

/// The moves that make communities as modular as they can be within the `max_size` of `options`.
pub(crate) fn capped_moves(options: &Options) -> Multilevel {
    let moves = Multilevel::default().resolution(options.resolution.unwrap_or(1.0));
    moves.max_size(options.max_size.unwrap_or(usize::MAX)).seed(options.seed)
}

/// Replaces each community of the answer that is too large by its parts in the next level, and so on,
/// and divides those of the last level by modularity. The answer is then the last level.
pub(crate) fn split_large(
    edges: &dyn EdgeSource,
    options: &Options,
    Levels { mut all, answer }: Levels,
) -> Result<Levels, Error> {
    let large = |level: &Partition| {
        let number = |(own, size)| if Some(size) > options.max_size { own } else { UNASSIGNED };
        level.relabelled(&(0..).zip(level.sizes()).map(number).collect::<Vec<_>>())
    };
    if options.max_size.is_none() || large(&all[answer]).community_count() == 0 {
        return Ok(Levels { all, answer });
    }
    let mut finer = all.split_off(answer + 1).into_iter();
    loop {
        let (last, next) = (&all[all.len() - 1], finer.next());
        let (large, is_last) = (large(last), next.is_none());
        if large.community_count() == 0 {
            break;
        }
        let parts = next.map_or_else(|| divided(edges, options, &large), Ok)?;
        all.push(last.cut_by(&large.cut_by(&parts)));
        if is_last {
            break;
        }
    }
    Ok(Levels { answer: all.len() - 1, all }.distinct())
}

/// Connected parts of the `large` communities, each within the limit.
fn divided(
    edges: &dyn EdgeSource,
    options: &Options,
    large: &Partition,
) -> Result<Partition, Error> {
    let inside = Annotated::weights(edges, |rows, node, arc| {
        let is_inside =
            large[node] != UNASSIGNED && large[node] == large[rows.targets[arc] as usize];
        f32::from(is_inside) * rows.weight(arc)
    })?;
    let (moves, most) = (capped_moves(options).cycles(1), options.max_size.unwrap_or(0));
    let scored = |parts: Partition| -> Result<_, Error> {
        let parts = large.cut_by(&parts);
        let blocks = Blocks::count(&inside, 0, parts.labels(), parts.community_count())?;
        let (mut scores, volume) = (vec![0.0; large.community_count()], blocks.volume());
        for (part, (home, _)) in parts.homes(large).into_iter().enumerate() {
            let cell = blocks.cell(part, part, volume);
            scores[home as usize] += cell.edges - options.resolution.unwrap_or(1.0) * cell.expected;
        }
        Ok((parts, scores))
    };
    let mut best = large.cut_by(&moves.partition(&inside)?);
    // Full communities take no one, however well it would fit. So they may grow for a while, and then
    // shed their loosest members. Each large community keeps the best of its divisions.
    for round in 0..(4 * SPARE_WORK / edges.edge_count()).min(MOST_DIVISIONS) {
        let moves = moves.clone().seed(mix(options.seed, round as u64));
        let loose =
            moves.clone().max_size(most + 1 + most * (round % 4) / 4).refine(&inside, &best)?;
        let ((old, before), (new, after)) =
            (scored(best)?, scored(moves.refine(&inside, &loose)?)?);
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
        let homes: Vec<u32> = level.homes(&parents).iter().map(|home| home.0).collect();
        let most = options.max_size.filter(|_| place >= answer).unwrap_or(usize::MAX);
        let links = CommunityGraph::new(edges, level)?;
        *level = level.relabelled(&links.merge_light(&level.sizes(), &homes, (least, most)));
        parents = level.clone();
    }
    Ok(Levels { all, answer }.distinct())
}
