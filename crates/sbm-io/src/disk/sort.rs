//! From the spool to sorted rows, holding one bucket of arcs at a time.

use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use rayon::prelude::*;
use sbm_core::memory::filled;
use sbm_core::{Error, progress};

use super::{Block, DiskGraph, Scratch, Spool};
use crate::Numbering;

/// A source and a target in one key that sorts by both, with or without a weight.
trait Arc: Pod + Ord + Send {
    fn new(key: u64, weight: f64) -> Self;
    fn key(self) -> u64;
    fn weight(self) -> f64;
}

impl Arc for u64 {
    fn new(key: u64, _: f64) -> Self {
        key
    }

    fn key(self) -> u64 {
        self
    }

    fn weight(self) -> f64 {
        1.0
    }
}

impl Arc for [u64; 2] {
    fn new(key: u64, weight: f64) -> Self {
        [key, weight.to_bits()]
    }

    fn key(self) -> u64 {
        self[0]
    }

    fn weight(self) -> f64 {
        f64::from_bits(self[1])
    }
}

struct Bucket {
    nodes: Range<usize>,
    /// Positions in the file, counted in arcs.
    arcs: Range<u64>,
}

pub(super) fn into_rows(
    spool: Spool,
    numbering: &Numbering,
    nodes: usize,
    folder: &Path,
) -> Result<DiskGraph, Error> {
    // The buffers follow the nodes alone, and even a sparse graph fills them.
    let room = nodes.clamp(1 << 16, 1 << 22);
    let (buckets, file) = (plan(&spool, numbering, nodes, room)?, Scratch::new(folder)?);
    if spool.is_weighted() {
        deal::<[u64; 2]>(spool, numbering, &buckets, room, &file)?;
        sort::<[u64; 2]>(&buckets, room, file)
    } else {
        deal::<u64>(spool, numbering, &buckets, room, &file)?;
        sort::<u64>(&buckets, room, file)
    }
}

/// Buckets of at most `room` arcs, or of one node.
fn plan(
    spool: &Spool,
    numbering: &Numbering,
    nodes: usize,
    room: usize,
) -> Result<Vec<Bucket>, Error> {
    let mut degrees = filled(0_u64, nodes);
    spool.replay("counting edges", numbering, room / 2, |edges, _| {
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
    numbering: &Numbering,
    buckets: &[Bucket],
    room: usize,
    file: &Scratch,
) -> Result<(), Error> {
    let homes =
        (0..).zip(buckets).flat_map(|(home, bucket)| bucket.nodes.clone().map(move |_| home));
    let homes: Vec<u32> = homes.collect();
    let mut cursors: Vec<u64> = buckets.iter().map(|bucket| bucket.arcs.start).collect();
    let (mut arcs, mut arc_homes) = (vec![A::zeroed(); room], Vec::new());
    spool.replay("dealing edges", numbering, room / 2, |edges, weights| {
        let sources = edges.as_flattened().par_iter().with_min_len(1 << 14);
        sources.map(|&node| homes[node as usize]).collect_into_vec(&mut arc_homes);
        let mut next = vec![0; buckets.len() + 1];
        arc_homes.iter().for_each(|&home| next[home as usize + 1] += 1);
        (0..buckets.len()).for_each(|home| next[home + 1] += next[home]);
        for (arc, &home) in arc_homes.iter().enumerate() {
            let (edge, end) = (edges[arc / 2], arc % 2);
            let key = u64::from(edge[end]) << 32 | u64::from(edge[1 - end]);
            arcs[next[home as usize]] = A::new(key, weights.get(arc / 2).copied().unwrap_or(1.0));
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
fn sort<A: Arc>(buckets: &[Bucket], room: usize, file: Scratch) -> Result<DiskGraph, Error> {
    let (mut blocks, mut position) = (Vec::new(), 0);
    let (mut read, mut arcs) = (Vec::<A>::new(), Vec::<(u64, f64)>::new());
    let (mut sum, mut squares, mut least, mut most) = (0.0, 0.0, f32::INFINITY, 0.0_f32);
    for bucket in buckets {
        arcs.clear();
        // Only one node's arcs can exceed the room, and merged they are fewer than the nodes.
        for first in bucket.arcs.clone().step_by(room) {
            read.resize((bucket.arcs.end - first).min(room as u64) as usize, A::zeroed());
            file.read(first * size_of::<A>() as u64, &mut read)?;
            read.par_sort_unstable();
            arcs.extend(read.iter().map(|arc| (arc.key(), arc.weight())));
            arcs.sort_by_key(|arc| arc.0);
            arcs.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
                next.0 == kept.0
            });
        }
        let mut offsets = vec![0; bucket.nodes.len() + 1];
        arcs.iter().for_each(|arc| offsets[(arc.0 >> 32) as usize - bucket.nodes.start + 1] += 1);
        (0..bucket.nodes.len()).for_each(|row| offsets[row + 1] += offsets[row]);

        let targets: Vec<u32> = arcs.iter().map(|arc| arc.0 as u32).collect();
        let mut weights: Vec<f32> = arcs.iter().map(|arc| (arc.1 as f32).max(1e-20)).collect();
        let common_weight = weights.first().copied().filter(|w| weights.iter().all(|v| v == w));
        weights.truncate(if common_weight.is_some() { 1 } else { arcs.len() });
        let each = (arcs.len() / weights.len().max(1)) as f64;
        for &weight in &weights {
            sum += each * f64::from(weight);
            squares += each * f64::from(weight).powi(2);
            (least, most) = (least.min(weight), most.max(weight));
        }
        blocks.push(Block { first: bucket.nodes.start, offsets, position, common_weight });
        let stored = if common_weight.is_some() { &[][..] } else { &weights };
        file.write(position, &targets)?;
        file.write(position + 4 * targets.len() as u64, stored)?;
        position += 4 * (targets.len() + stored.len()) as u64;
        progress::step("sorting edges", blocks.len(), Some(buckets.len()));
    }
    file.truncate(position)?;
    Ok(DiskGraph { file, blocks, weight_scale: (least < most).then(|| (sum / squares) as f32) })
}
