//! From an edge list to sorted rows, on all threads.
//!
//! Arcs are first dealt into buckets of consecutive nodes, and each bucket is then sorted within
//! the cache. Scattering them straight to their rows would miss the cache once per arc.

use bytemuck::cast;
use rayon::prelude::*;

use super::{Graph, Weights};
use crate::memory::{prefetch, reserved, split_by, zeroed};
use crate::{Error, LIGHTEST};

const MOST_NODES: usize = u32::MAX as usize - 1;
const MOST_EDGES: usize = u32::MAX as usize / 2;
const ARCS_PER_BUCKET: usize = 1 << 15;
const MOST_DIGIT_BITS: u32 = 11;

impl Graph {
    /// Builds a graph on the nodes `0..nodes`. Direction is ignored, loops are dropped and a
    /// repeated edge counts once. The order of the edges does not matter.
    pub fn from_edges(nodes: usize, edges: &[(u32, u32)]) -> Result<Self, Error> {
        let (offsets, targets, _) = rows(nodes, edges, |_, target| Some(target))?;
        Ok(Self::plain(offsets, targets))
    }

    /// As [`Graph::from_edges`], but an edge weighs the number of times that it is listed, in
    /// either direction. If all are listed equally often, the graph has no weights.
    pub fn from_repeated_edges(nodes: usize, edges: &[(u32, u32)]) -> Result<Self, Error> {
        let (offsets, targets, repeats) = rows(nodes, edges, |_, target| Some(target))?;
        if repeats.contains(&u16::MAX) {
            return Self::weighted_by(nodes, edges, |_| 1.0);
        }
        let weights =
            (!repeats.is_empty()).then(|| Weights::new(gathered(&repeats, |&count| count.into())));
        Ok(Self { weights, ..Self::plain(offsets, targets) })
    }

    /// As [`Graph::from_edges`], with a weight per edge. The weights of repeated edges add up,
    /// whatever their direction and sign. A row of weight 0 is no edge, but rows that cancel out are one.
    pub fn from_weighted_edges(
        nodes: usize,
        edges: &[(u32, u32)],
        weights: &[f64],
    ) -> Result<Self, Error> {
        Error::check_weights(edges.len(), weights)?;
        Self::weighted_by(nodes, edges, |edge| weights[edge])
    }

    fn weighted_by(
        nodes: usize,
        edges: &[(u32, u32)],
        weight: impl Fn(usize) -> f64 + Sync,
    ) -> Result<Self, Error> {
        let (offsets, arcs, _) = rows(nodes, edges, |edge, target| {
            (weight(edge) != 0.0).then(|| (target, cast::<_, [u32; 2]>(weight(edge))))
        })?;
        let (targets, given) = (gathered(&arcs, |arc| arc.0), gathered(&arcs, |arc| cast(arc.1)));
        drop(arcs);
        Ok(Self { weights: Some(Weights::new(given)), ..Self::plain(offsets, targets) })
    }

    pub(super) fn plain(offsets: Vec<u32>, targets: Vec<u32>) -> Self {
        Self { offsets, targets, weights: None, headings: None, layers: None }
    }
}

pub(super) fn gathered<A: Sync, T: Send>(
    arcs: &[A],
    part: impl Fn(&A) -> T + Send + Sync,
) -> Vec<T> {
    let mut parts = reserved(arcs.len());
    parts.par_extend(arcs.par_iter().with_min_len(ARCS_PER_BUCKET).map(part));
    parts
}

impl Weights {
    pub(super) fn new(given: Vec<f64>) -> Self {
        let relative = given.iter().any(|&weight| weight != given[0] || weight <= 0.0).then(|| {
            let chunks = || given.par_chunks(ARCS_PER_BUCKET);
            let largest = chunks().map(|chunk| chunk.iter().fold(0.0, |most, w| w.abs().max(most)));
            let largest = largest.reduce(|| f64::MIN_POSITIVE, f64::max);
            // Rounding the ratios first hides the last-bit noise that a change of unit brings.
            let ratio = |weight: &f64| (weight / largest) as f32;
            let add = |sums: [f64; 2], parts: [f64; 2]| [sums[0] + parts[0], sums[1] + parts[1]];
            let moments = |chunk: &[f64]| {
                chunk
                    .iter()
                    .map(|w| f64::from(ratio(w).abs()))
                    .map(|x| [x, x * x])
                    .fold([0.0; 2], add)
            };
            let [sum, squares] =
                chunks().map(moments).collect::<Vec<_>>().into_iter().fold([0.0; 2], add);
            let scale = (sum / squares).max(1.0) as f32;
            gathered(&given, |weight| {
                ratio(weight).abs().max(LIGHTEST).copysign(ratio(weight)) * scale
            })
        });
        Self { given, relative }
    }
}

/// An entry of a row.
pub(super) trait Arc: Copy + Default + Send + Sync {
    fn target(self) -> u32;

    /// The one arc that stands for these, which have the same source and target.
    fn merged(repeats: &mut [(u16, Self)]) -> Self;
}

impl Arc for u32 {
    fn target(self) -> u32 {
        self
    }

    fn merged(repeats: &mut [(u16, Self)]) -> Self {
        repeats[0].1
    }
}

/// A target and the bits of its weight, in halves so that the pair needs no padding.
impl Arc for (u32, [u32; 2]) {
    fn target(self) -> u32 {
        self.0
    }

    fn merged(repeats: &mut [(u16, Self)]) -> Self {
        // Sorting makes the rounding of the sum independent of the order of the edges.
        repeats.sort_unstable();
        let sum: f64 = repeats.iter().map(|repeat| cast::<_, f64>(repeat.1.1)).sum();
        (repeats[0].1.0, cast(sum.clamp(f64::MIN, f64::MAX)))
    }
}

/// The offsets, the entries, and how often each was listed, up to `u16::MAX`; or no counts if they are
/// all the same.
type Merged<A> = (Vec<u32>, Vec<A>, Vec<u16>);

/// `arc(edge, target)` makes the entry for one direction of an edge, or drops the edge.
pub(super) fn rows<A: Arc>(
    nodes: usize,
    edges: &[(u32, u32)],
    arc: impl Fn(usize, u32) -> Option<A> + Sync,
) -> Result<Merged<A>, Error> {
    check(nodes, edges)?;
    let bucket_nodes = nodes as u64 * ARCS_PER_BUCKET as u64 / (2 * edges.len() as u64 + 1);
    let shift = bucket_nodes.max(nodes as u64 >> 12).clamp(1, 1 << 16).ilog2();
    let Buckets { mut arcs, mut sources, lengths } = deal(nodes, edges, shift, arc);

    let mut offsets = zeroed(nodes + 1);
    let (kept, most_repeats): (Vec<usize>, Vec<usize>) = (
        split_by(&mut arcs, lengths.iter().copied()),
        split_by(&mut sources, lengths.iter().copied()),
    )
        .into_par_iter()
        .zip(offsets[1..].par_chunks_mut(1 << shift))
        .map_init(Default::default, |scratch, ((arcs, sources), degrees)| {
            sort_bucket(arcs, sources, degrees, nodes, scratch)
        })
        .unzip();

    let is_even =
        arcs.len() == kept.iter().sum::<usize>() * most_repeats.into_iter().max().unwrap_or(0);
    let (mut from, mut to, mut repeats) = (0, 0, Vec::new());
    for (len, kept) in lengths.into_iter().zip(kept) {
        if from != to {
            arcs.copy_within(from..from + kept, to);
        }
        repeats.extend_from_slice(if is_even { &[] } else { &sources[from..from + kept] });
        (from, to) = (from + len, to + kept);
    }
    arcs.truncate(to);
    arcs.shrink_to_fit();
    for node in 0..nodes {
        offsets[node + 1] += offsets[node];
    }
    Ok((offsets, arcs, repeats))
}

fn check(nodes: usize, edges: &[(u32, u32)]) -> Result<(), Error> {
    for (what, count, limit) in [("nodes", nodes, MOST_NODES), ("edges", edges.len(), MOST_EDGES)] {
        if count > limit {
            return Err(Error::TooLarge { what, count, limit });
        }
    }
    let largest = |edges: &[(u32, u32)]| edges.iter().fold(0, |most, &(u, v)| u.max(v).max(most));
    match edges.par_chunks(1 << 18).map(largest).max() {
        Some(node) if node as usize >= nodes => Err(Error::NodeOutOfRange { node, nodes }),
        _ => Ok(()),
    }
}

struct Buckets<A> {
    arcs: Vec<A>,
    /// Each arc's source, counted from its bucket's first node.
    sources: Vec<u16>,
    lengths: Vec<usize>,
}

fn deal<A: Arc>(
    nodes: usize,
    edges: &[(u32, u32)],
    shift: u32,
    arc: impl Fn(usize, u32) -> Option<A> + Sync,
) -> Buckets<A> {
    let buckets = nodes.div_ceil(1 << shift);
    let share = edges.len().div_ceil(rayon::current_num_threads()).max(ARCS_PER_BUCKET);
    let kept_edges = |part: usize| {
        let numbered = (part * share..).zip(edges[part * share..].iter().take(share));
        numbered.filter(|(_, (u, v))| u != v).filter_map(|(edge, &(u, v))| {
            Some([(u as usize, arc(edge, v)?), (v as usize, arc(edge, u)?)])
        })
    };
    let parts = edges.len().div_ceil(share);
    let count = |part| {
        let mut counts = vec![0_usize; buckets];
        kept_edges(part).for_each(|both| both.iter().for_each(|arc| counts[arc.0 >> shift] += 1));
        counts
    };
    let counts: Vec<_> = (0..parts).into_par_iter().map(count).collect();
    let lengths: Vec<usize> = (0..buckets).map(|b| counts.iter().map(|c| c[b]).sum()).collect();

    let total = lengths.iter().sum();
    let (mut arcs, mut sources) = (zeroed(total), zeroed(total));
    let cells = (0..buckets).flat_map(|bucket| counts.iter().map(move |counts| counts[bucket]));
    let cells = split_by(&mut arcs, cells.clone()).into_iter().zip(split_by(&mut sources, cells));
    let mut slots: Vec<Vec<_>> = (0..parts).map(|_| Vec::with_capacity(buckets)).collect();
    for (cell, (arcs, sources)) in cells.enumerate() {
        slots[cell % parts].push((arcs, sources));
    }
    slots.into_par_iter().enumerate().for_each(|(part, mut slots)| {
        kept_edges(part).for_each(|both| {
            for (source, arc) in both {
                let (arcs, sources) = &mut slots[source >> shift];
                // There are more streams here than the processor's own prefetcher follows.
                prefetch(&arcs[..], 64 / size_of::<A>());
                prefetch(&sources[..], 32);
                if let (Some(arc_slot), Some(source_slot)) =
                    (arcs.split_off_first_mut(), sources.split_off_first_mut())
                {
                    (*arc_slot, *source_slot) = (arc, (source & ((1 << shift) - 1)) as u16);
                }
            }
        });
    });
    Buckets { arcs, sources, lengths }
}

/// Sorts a bucket by source and target, merges repeats, and returns how many arcs are left and
/// the most that were merged into one. Each arc's count takes the place of its source.
/// It is a radix sort: comparing within short rows mispredicts a branch or two per arc.
fn sort_bucket<A: Arc>(
    arcs: &mut [A],
    sources: &mut [u16],
    degrees: &mut [u32],
    nodes: usize,
    [sorted, spare]: &mut [Vec<(u16, A)>; 2],
) -> (usize, usize) {
    let bits = nodes.ilog2() + u32::from(!nodes.is_power_of_two() || nodes == 1);
    let digit_bits = bits.div_ceil(bits.div_ceil(MOST_DIGIT_BITS));
    let digit =
        |shift: u32| move |(_, arc): (u16, A)| (arc.target() >> shift) as usize % (1 << digit_bits);
    sorted.resize(arcs.len(), Default::default());
    spare.resize(arcs.len(), Default::default());
    let (mut sorted, mut spare) = (&mut sorted[..], &mut spare[..]);
    let mut ends = [0; 1 << MOST_DIGIT_BITS];
    let ends = &mut ends[..1 << digit_bits];
    scatter(sources.iter().copied().zip(arcs.iter().copied()), digit(0), ends, spare);
    for shift in (digit_bits..bits).step_by(digit_bits as usize) {
        scatter(spare.iter().copied(), digit(shift), ends, sorted);
        std::mem::swap(&mut sorted, &mut spare);
    }
    scatter(spare.iter().copied(), |(source, _)| source.into(), degrees, sorted);
    for node in (1..degrees.len()).rev() {
        degrees[node] -= degrees[node - 1];
    }
    let key = |(source, arc): (u16, A)| u64::from(source) << 32 | u64::from(arc.target());
    let (mut kept, mut most_repeats) = (0, 1);
    sources.fill(1);
    for repeats in sorted.chunk_by_mut(|&a, &b| key(a) == key(b)) {
        arcs[kept] = if let [(_, arc)] = repeats {
            *arc
        } else {
            degrees[repeats[0].0 as usize] -= repeats.len() as u32 - 1;
            most_repeats = most_repeats.max(repeats.len());
            sources[kept] = repeats.len().try_into().unwrap_or(u16::MAX);
            A::merged(repeats)
        };
        kept += 1;
    }
    (kept, most_repeats)
}

/// A stable counting sort, which leaves in `ends` where each key's items end.
#[inline]
fn scatter<T: Copy>(
    items: impl Iterator<Item = T> + Clone,
    key: impl Fn(T) -> usize,
    ends: &mut [u32],
    sorted: &mut [T],
) {
    ends.fill(0);
    items.clone().for_each(|item| ends[key(item)] += 1);
    let mut total = 0;
    for end in ends.iter_mut() {
        (*end, total) = (total, total + *end);
    }
    items.for_each(|item| {
        let end = &mut ends[key(item)];
        sorted[*end as usize] = item;
        *end += 1;
    });
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::Rng;

    use crate::{Error, Graph, random};

    #[test]
    fn rows_agree_with_a_map_of_the_edges() {
        for (nodes, count) in
            [(1, 3), (7, 40), (3_000, 200_000), (200_000, 1_000), (5_000_000, 9_000)]
        {
            let mut rng = random::stream(1, "test", 0);
            let mut node = || rng.gen_range(0..nodes);
            let edges: Vec<(u32, u32)> = (0..count).map(|_| (node(), node())).collect();
            let weights: Vec<f64> = (0..count).map(|edge| f64::from(edge % 4)).collect();
            let mut sums = BTreeMap::new();
            for (&(u, v), weight) in edges.iter().zip(&weights).filter(|((u, v), _)| u != v) {
                *sums.entry((u.min(v), u.max(v))).or_insert(0.0) += weight;
            }
            let plain = Graph::from_edges(nodes as usize, &edges).unwrap();
            assert!(plain.edges().map(|(u, v, _)| (u, v)).eq(sums.keys().copied()));
            assert_eq!(plain.edge_count(), sums.len());
            let weighted = Graph::from_weighted_edges(nodes as usize, &edges, &weights).unwrap();
            sums.retain(|_, sum| *sum > 0.0);
            assert!(weighted.edges().map(|(u, v, weight)| ((u, v), weight)).eq(sums));
        }
    }

    #[test]
    fn repeats_are_weights_unless_all_edges_have_as_many() {
        let both_ways = Graph::from_repeated_edges(3, &[(0, 1), (1, 0), (2, 1), (1, 2), (2, 2)]);
        assert_eq!(both_ways, Graph::from_edges(3, &[(0, 1), (1, 2)]));
        let uneven = Graph::from_repeated_edges(3, &[(0, 1), (1, 0), (0, 1), (1, 2)]).unwrap();
        assert!(uneven.edges().eq([(0, 1, 3.0), (1, 2, 1.0)]));
        let often = Graph::from_repeated_edges(3, &[vec![(0, 1); 70_000], vec![(1, 2)]].concat());
        assert!(often.unwrap().edges().eq([(0, 1, 70_000.0), (1, 2, 1.0)]));
    }

    #[test]
    fn relative_weights_ignore_the_unit() {
        let edges = [(0, 1), (1, 2), (2, 3)];
        let build = |unit: f64| {
            Graph::from_weighted_edges(4, &edges, &[0.3 * unit, 1.7 * unit, 9.1 * unit]).unwrap()
        };
        assert_eq!(build(1.0).weights(), build(3.7e-200).weights());
    }

    #[test]
    fn bad_input_is_an_error() {
        assert_eq!(
            Graph::from_edges(2, &[(0, 2)]),
            Err(Error::NodeOutOfRange { node: 2, nodes: 2 })
        );
        for weight in [f64::NAN, f64::INFINITY] {
            let built = Graph::from_weighted_edges(2, &[(0, 1)], &[weight]);
            assert!(matches!(built, Err(Error::BadWeight { edge: 0, .. })));
        }
        assert_eq!(Graph::from_edges(0, &[]).unwrap().node_count(), 0);
    }
}
