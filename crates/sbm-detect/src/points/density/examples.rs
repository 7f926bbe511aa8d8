//! What `cargo xtask judge` learns from.

use std::sync::{Mutex, PoisonError};

use sbm_core::Partition;

use super::judge::{self, Example, Judge};
use super::merging::{Border, Merging};
use super::smallest;
use crate::points::affinity::Affinity;

/// Each border that merging meets between regions that lie mostly in one class of the `truth`. The
/// `judge` decides which are merged, or else the truth.
pub fn examples(affinity: &Affinity, truth: &Partition, judge: Option<&Judge>) -> Vec<Example> {
    let (examples, mut merging) = (Mutex::new(Vec::new()), Merging::new(affinity, &[], 1));
    loop {
        let homes = merging.partition().homes(truth);
        let may_merge = |border: &Border| {
            let [a, b] = border.numbers.map(|number| homes[number as usize]);
            let is_clear = 2 * a.1 > border.regions[0].size && 2 * b.1 > border.regions[1].size;
            let signs = judge::signs(border, affinity);
            if is_clear {
                examples.lock().unwrap_or_else(PoisonError::into_inner).push((signs, a.0 != b.0));
            }
            judge.map_or(a.0 == b.0 || !is_clear, |judge| judge.log_odds(&signs) < 0.0)
        };
        if !merging
            .grow_once(1, |border| border.regions[0].size < smallest(affinity) || may_merge(border))
        {
            break;
        }
    }
    let mut examples = examples.into_inner().unwrap_or_else(PoisonError::into_inner);
    examples.sort_by_key(|example| (example.0.map(f32::to_bits), example.1));
    examples.dedup();
    examples
}
