//! Merges communities down to a given number.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::level::Level;

/// How good a merger is, from the weight between two communities and what chance would put there.
pub(super) type Linkage = fn(f64, f64) -> f64;

/// For each node of `blocks`, the node that it ends up in, after the best mergers one by one.
/// Communities without a link are merged last, smallest first. Nodes without members do not count.
pub(super) fn merge_down(blocks: &Level, groups: usize, linkage: Linkage) -> Vec<u32> {
    let mut links = vec![BTreeMap::<u32, f32>::new(); blocks.len()];
    for (r, (s, weight)) in
        (0..blocks.len()).flat_map(|r| blocks.links(r).map(move |link| (r, link)))
    {
        links[r].insert(s, weight);
        links[s as usize].insert(r as u32, weight);
    }
    let mut strengths = blocks.strengths.clone();
    let alive = (0..blocks.len()).filter(|&r| blocks.sizes[r] > 0);
    let mut by_strength: BTreeSet<(i64, u32)> =
        alive.map(|r| (ordered(strengths[r].into()), r as u32)).collect();
    let mut queue: BinaryHeap<_> =
        by_strength.iter().map(|&(_, r)| (i64::MAX, Reverse(r))).collect();
    let mut merges = Vec::new();

    while let Some((promised, Reverse(r))) = queue.pop().filter(|_| by_strength.len() > groups) {
        let own = f64::from(strengths[r as usize]);
        let chance = |s: u32| own * f64::from(strengths[s as usize]) / blocks.volume;
        let gains =
            links[r as usize].iter().map(|(&s, &weight)| (linkage(weight.into(), chance(s)), s));
        let stranger = by_strength.iter().find(|&&(_, s)| s != r);
        let stranger = stranger.map(|&(_, s)| (-blocks.volume * (1.0 + chance(s)), s));
        let best = gains.chain(stranger).map(|(gain, s)| (ordered(gain), s)).max();
        let (gain, s) = best.unwrap_or((promised, r));
        if gain < promised {
            queue.push((gain, Reverse(r)));
            continue;
        }
        for (other, weight) in std::mem::take(&mut links[r as usize]) {
            links[other as usize].remove(&r);
            for (one, other) in [(s, other), (other, s)].into_iter().filter(|_| other != s) {
                *links[one as usize].entry(other).or_default() += weight;
            }
        }
        by_strength.remove(&(ordered(own), r));
        by_strength.remove(&(ordered(strengths[s as usize].into()), s));
        strengths[s as usize] += own as f32;
        by_strength.insert((ordered(strengths[s as usize].into()), s));
        merges.push((r, s));
    }
    let mut homes = blocks.singletons();
    merges.into_iter().rev().for_each(|(r, s)| homes[r as usize] = homes[s as usize]);
    homes
}

/// An integer that sorts as `value` does.
fn ordered(value: f64) -> i64 {
    value.abs().to_bits() as i64 * value.signum() as i64
}
