//! The numbers of communities, which an earlier result keeps stable.

use sbm_core::{Partition, UNASSIGNED};

use crate::Error;

/// The place of the one of `levels` that is nearest to `partition` in its number of communities.
pub(crate) fn likest(levels: &[Partition], partition: &Partition) -> Option<usize> {
    let count = partition.occupied() as f64;
    let gaps = levels.iter().map(|level| (level.occupied() as f64 / count).ln().abs());
    gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|nearest| nearest.0)
}

/// By falling size, or as in `earlier`. A community without a match there takes a number that it
/// never used.
pub(crate) fn numbered(
    partition: &Partition,
    earlier: Option<&Partition>,
) -> Result<Partition, Error> {
    let partition = partition.canonical();
    let Some(earlier) = earlier else { return Ok(partition) };
    let mut fresh = earlier.community_count() as u32..;
    let numbers = partition.matching(earlier)?.into_iter();
    let numbers: Vec<u32> =
        numbers.map(|old| old.or_else(|| fresh.next()).unwrap_or(UNASSIGNED)).collect();
    Ok(partition.relabelled(&numbers))
}
