//! From the spool to sorted rows, holding one bucket of arcs at a time.

use std::ops::Range;
use std::path::Path;

use bytemuck::cast_slice;
use rayon::prelude::*;
use sbm_core::memory::filled;
use sbm_core::{Error, LIGHTEST, progress};

use super::arc::{Arc, Marked, Merged};
use super::{Block, DiskGraph, Scratch, Spool};
use crate::graph::renumbered;
use crate::{Numbering, Visited};

struct Bucket {
    nodes: Range<usize>,
    /// Positions in the file, counted in arcs.
    arcs: Range<u64>,
}

pub(super) fn into_rows(
    spool: Spool,
    visited: &Visited,
    folder: &Path,
) -> Result<DiskGraph, Error> {
    if visited.reading.directed || !visited.layers.is_empty() {
        rows_of::<Marked>(spool, visited, folder)
    } else if spool.is_weighted() {
        rows_of::<[u64; 2]>(spool, visited, folder)
    } else {
        rows_of::<u64>(spool, visited, folder)
    }
}

fn rows_of<A: Arc>(spool: Spool, visited: &Visited, folder: &Path) -> Result<DiskGraph, Error> {
    let (nodes, largest) = (visited.names.len(), spool.largest_weight());
    // The buffers follow the nodes alone, and even a sparse graph fills them.
    let room = (nodes * 16 / size_of::<A::Merged>()).clamp(1 << 16, 1 << 22);
    let (buckets, file) = (plan(&spool, &visited.numbering, nodes, room)?, Scratch::new(folder)?);
    deal::<A>(spool, visited, &buckets, room, &file)?;
    sort::<A>(&buckets, room, file, largest, visited)
}

/// Buckets of at most `room` arcs, or of one node.
fn plan(
    spool: &Spool,
    numbering: &Numbering,
    nodes: usize,
    room: usize,
) -> Result<Vec<Bucket>, Error> {
    let mut degrees = filled(0_u64, nodes);
    spool.replay("counting edges", numbering, room / 2, |edges, _, _| {
        edges.as_flattened().iter().for_each(|&node| degrees[node as usize] += 1);
        Ok(())
    })?;
    let (mut buckets, mut end) = (Vec::<Bucket>::new(), 0);
    for (node, degree) in degrees.into_iter().enumerate() {
        end += degree;
        match buckets.last_mut().filter(|last| end - last.arcs.start <= room as u64) {
            Some(last) => (last.nodes.end, last.arcs.end) = (node + 1, end),
            None => buckets.push(Bucket { nodes: node..node + 1, arcs: end - degree..end }),
        }
    }
    Ok(buckets)
}

/// Writes both arcs of each edge to their sources' buckets, and gives the spool's space back.
fn deal<A: Arc>(
    spool: Spool,
    Visited { numbering, layers, .. }: &Visited,
    buckets: &[Bucket],
    room: usize,
    file: &Scratch,
) -> Result<(), Error> {
    let homes =
        (0..).zip(buckets).flat_map(|(home, bucket)| bucket.nodes.clone().map(move |_| home));
    let homes: Vec<u32> = homes.collect();
    let mut cursors: Vec<u64> = buckets.iter().map(|bucket| bucket.arcs.start).collect();
    let (mut arcs, mut arc_homes) = (vec![A::zeroed(); room], Vec::new());
    spool.replay("dealing edges", numbering, room / 2, |edges, weights, tags| {
        let sources = edges.as_flattened().par_iter().with_min_len(1 << 14);
        sources.map(|&node| homes[node as usize]).collect_into_vec(&mut arc_homes);
        let mut next = vec![0; buckets.len() + 1];
        arc_homes.iter().for_each(|&home| next[home as usize + 1] += 1);
        (0..buckets.len()).for_each(|home| next[home + 1] += next[home]);
        for (arc, &home) in arc_homes.iter().enumerate() {
            let (edge, end) = (edges[arc / 2], arc % 2);
            let key = u64::from(edge[end]) << 32 | u64::from(edge[1 - end]);
            let weight = weights.get(arc / 2).copied().unwrap_or(1.0);
            let tag = renumbered(tags.get(arc / 2).copied().unwrap_or(0), layers);
            arcs[next[home as usize]] = A::new(key, weight, tag, end == 0);
            next[home as usize] += 1;
        }
        let mut start = 0;
        for (cursor, end) in cursors.iter_mut().zip(next) {
            if start < end {
                file.write(*cursor * size_of::<A>() as u64, &arcs[start..end])?;
            }
            (*cursor, start) = (*cursor + (end - start) as u64, end);
        }
        Ok(())
    })
}

/// Rows are no larger than the arcs that they come from, so they overwrite the file behind the
/// reading. Repeated arcs add up.
fn sort<A: Arc>(
    buckets: &[Bucket],
    room: usize,
    file: Scratch,
    largest: f64,
    visited: &Visited,
) -> Result<DiskGraph, Error> {
    let (layered, mut directed) = (!visited.layers.is_empty(), false);
    let (mut blocks, mut position) = (Vec::new(), 0);
    let (mut read, mut arcs) = (Vec::<A>::new(), Vec::<A::Merged>::new());
    let (mut sum, mut squares, mut least, mut most) = (0.0, 0.0, f32::INFINITY, f32::NEG_INFINITY);
    for bucket in buckets {
        arcs.clear();
        // Only one node's arcs can exceed the room, and merged they are fewer than the nodes.
        for first in bucket.arcs.clone().step_by(room) {
            read.resize((bucket.arcs.end - first).min(room as u64) as usize, A::zeroed());
            file.read(first * size_of::<A>() as u64, &mut read)?;
            read.par_sort_unstable();
            arcs.extend(read.iter().map(|arc| arc.alone()));
            arcs.sort_by_key(|arc| arc.key());
            arcs.dedup_by(|next, kept| {
                let repeats = next.key() == kept.key();
                if repeats {
                    kept.add(next);
                }
                repeats
            });
        }
        let mut offsets = vec![0; bucket.nodes.len() + 1];
        arcs.iter()
            .for_each(|arc| offsets[(arc.key() >> 32) as usize - bucket.nodes.start + 1] += 1);
        (0..bucket.nodes.len()).for_each(|row| offsets[row + 1] += offsets[row]);

        let targets: Vec<u32> = arcs.iter().map(|arc| arc.key() as u32).collect();
        let ratios = arcs.iter().map(|arc| (arc.weight() / largest) as f32);
        let mut weights: Vec<f32> =
            ratios.map(|ratio| ratio.abs().max(LIGHTEST).copysign(ratio)).collect();
        let common_weight = weights.first().copied().filter(|w| weights.iter().all(|v| v == w));
        weights.truncate(if common_weight.is_some() { 1 } else { arcs.len() });
        let each = (arcs.len() / weights.len().max(1)) as f64;
        for &weight in &weights {
            sum += each * f64::from(weight.abs());
            squares += each * f64::from(weight).powi(2);
            (least, most) = (least.min(weight), most.max(weight));
        }
        blocks.push(Block { first: bucket.nodes.start, offsets, position, common_weight });
        let stored = if common_weight.is_some() { &[][..] } else { &weights };
        let layers: Vec<u64> =
            arcs.iter().take(if layered { arcs.len() } else { 0 }).map(Merged::layers).collect();
        let headed = if visited.reading.directed { arcs.len() } else { 0 };
        let headings: Vec<i8> = arcs.iter().take(headed).map(Merged::heading).collect();
        directed |= headings.iter().any(|&heading| heading != 0);
        let columns: [&[u8]; 4] =
            [cast_slice(&targets), cast_slice(stored), cast_slice(&layers), cast_slice(&headings)];
        for column in columns {
            file.write(position, column)?;
            position += column.len() as u64;
        }
        progress::step("sorting edges", blocks.len(), Some(buckets.len()));
    }
    file.truncate(position)?;
    let weight_scale = (least < most || least < 0.0).then(|| (sum / squares) as f32);
    Ok(DiskGraph { file, blocks, weight_scale, layered, directed })
}
