//! Changes of whole groups that are worth weighing.

use rayon::prelude::*;
use sbm_core::random::mix;
use sbm_core::{EdgeSource, Graph, Tally};
use sbm_model::{Change, Cover};

use crate::{Error, Multilevel};

const POWER_STEPS: usize = 16;
/// A node belongs to a proposed group if its links there are this share as dense as is usual.
const SHARED: f32 = 0.5;
/// A new group should rather be too small than hold two, since it can grow.
const RESOLUTION: f64 = 2.0;
const SMALLEST: usize = 3;

/// With the group that has the most links from `group`, for its size.
pub(super) fn merger(
    cover: &Cover,
    group: u32,
    members: &[Vec<u32>],
    links: &mut Tally<f32>,
) -> Option<Change> {
    let graph = cover.graph();
    for &node in &members[group as usize] {
        for (arc, &other) in graph.arcs(node as usize).zip(graph.neighbors(node as usize)) {
            let (groups, odds) = (cover.groups(other as usize), cover.mark_odds(arc).min(1.0));
            links.add_all(groups.len(), groups.iter().map(|&group| (group, odds)));
        }
    }
    let closeness = |&(other, links): &(u32, f32)| links / (cover.size(other) as f32).sqrt();
    let other = links
        .drain()
        .filter(|link| link.0 != group)
        .max_by(|a, b| closeness(a).total_cmp(&closeness(b)))?
        .0;
    let mut change = Change::new(
        [group, other].map(|gone| (gone, members[gone as usize].clone())).into(),
        Default::default(),
    );
    change.born[0] = change.nodes();
    Some(change)
}

/// In two, by the leading eigenvector of the modularity inside the group: once with the members that are tied to
/// both parts in both, and once without. Either part may also be a group within the whole.
pub(super) fn splits(
    cover: &Cover,
    group: u32,
    members: &[u32],
    places: &mut Tally<u32>,
    seed: u64,
) -> Vec<Change> {
    let graph = cover.graph();
    if members.len() < 2 * SMALLEST {
        return Vec::new();
    }
    places.add_all(members.len(), members.iter().copied().zip(1..));
    let (mut starts, mut arcs) = (vec![0], Vec::new());
    for &node in members {
        let ends = graph.arcs(node as usize).zip(graph.neighbors(node as usize));
        arcs.extend(ends.filter_map(|(arc, &other)| {
            Some((places.get(other).checked_sub(1)?, cover.mark_odds(arc).min(1.0)))
        }));
        starts.push(arcs.len());
    }
    places.clear();
    let spread = |values: &[f32]| -> Vec<f32> {
        let row = |ends: &[usize]| {
            arcs[ends[0]..ends[1]]
                .iter()
                .map(|&(other, weight)| weight * values[other as usize])
                .sum()
        };
        starts.windows(2).map(row).collect()
    };
    let degrees = spread(&vec![1.0; members.len()]);
    let volume = degrees.iter().sum::<f32>().max(1e-9);
    let mean = volume / members.len() as f32;
    let mut values: Vec<f32> =
        members.iter().map(|&node| mix(seed, node.into()) as i32 as f32 / 1e9).collect();
    for _ in 0..POWER_STEPS {
        let centre =
            values.iter().zip(&degrees).map(|(value, degree)| value * degree).sum::<f32>() / volume;
        let top = values.iter().fold(1e-20_f32, |top, value| top.max((value - centre).abs()));
        values.iter_mut().for_each(|value| *value = (*value - centre) / top);
        // A member's own value keeps the eigenvalues positive, and the mean degree keeps leaves from leading.
        let steps = spread(&values).into_iter().zip(&degrees);
        values
            .iter_mut()
            .zip(steps)
            .for_each(|(value, (sum, degree))| *value = 0.3 * *value + sum / (degree + 0.3 * mean));
    }
    let firsts: Vec<f32> = values.iter().map(|&value| f32::from(value > 0.0)).collect();
    let (links, size) = (spread(&firsts), firsts.iter().sum::<f32>());
    let split = |shared: f32| {
        let part = |is_first: bool| {
            let is_in = |&at: &usize| {
                let (first, second) =
                    (links[at] / size, (degrees[at] - links[at]) / (members.len() as f32 - size));
                let (here, there) = if is_first { (first, second) } else { (second, first) };
                (firsts[at] > 0.0) == is_first || here > shared * there
            };
            (0..members.len()).filter(is_in).map(|at| members[at]).collect::<Vec<u32>>()
        };
        Change::new(vec![(group, members.into())], [true, false].map(part))
    };
    let is_proper =
        |change: &Change| change.born.iter().all(|part| (1..members.len()).contains(&part.len()));
    let mut splits: Vec<Change> =
        [f32::INFINITY, SHARED].map(split).into_iter().filter(is_proper).collect();
    splits.dedup_by(|a, b| a.born == b.born);
    let parts = splits.first().map(|split| split.born.clone()).into_iter().flatten();
    splits.extend(
        parts.map(|part| Change::new(vec![(group, members.into())], [part, members.into()])),
    );
    splits
}

/// The communities among the edges that no group accounts for, and that close a triangle with two more such.
pub(super) fn births(cover: &Cover, seed: u64) -> Result<Vec<Change>, Error> {
    let graph = cover.graph();
    let loose = edges_where(graph, |node, arc| {
        cover.mark_odds(arc) > 0.5 && cover.unexplained(node, arc) > 0.5
    })?;
    let closes = |node: usize, arc: usize| {
        let mut ends = [node, loose.targets()[arc] as usize].map(|end| loose.neighbors(end));
        ends.sort_by_key(|neighbors| neighbors.len());
        ends[0].iter().any(|third| ends[1].binary_search(third).is_ok())
    };
    let closed = edges_where(&loose, closes)?;
    if closed.edge_count() == 0 {
        return Ok(Vec::new());
    }
    let found =
        Multilevel::default().resolution(RESOLUTION).cycles(1).seed(seed).partition(&closed)?;
    let inside = (&closed as &dyn EdgeSource).weight_inside(&found)?;
    let cores = found.members().into_iter().map(|mut members| {
        let mean =
            members.iter().map(|&node| inside[node as usize]).sum::<f32>() / members.len() as f32;
        members.retain(|&node| inside[node as usize] >= SHARED * mean);
        members
    });
    Ok(cores
        .filter(|core| core.len() >= SMALLEST)
        .map(|core| Change::new(Vec::new(), [core, Vec::new()]))
        .collect())
}

/// The graph of the edges that pass a `test`, which gets a node and the position of its arc.
fn edges_where(graph: &Graph, test: impl Fn(usize, usize) -> bool + Sync) -> Result<Graph, Error> {
    let edges = (0..graph.node_count()).into_par_iter().with_min_len(256).flat_map_iter(|node| {
        let (lower, test) = (
            graph
                .arcs(node)
                .zip(graph.neighbors(node))
                .take_while(move |end| (*end.1 as usize) < node),
            &test,
        );
        lower.filter(move |end| test(node, end.0)).map(move |end| (node as u32, *end.1))
    });
    Ok(Graph::from_edges(graph.node_count(), &edges.collect::<Vec<_>>())?)
}
