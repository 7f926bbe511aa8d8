//! The table of planted hierarchies.

use anyhow::Result;
use sbm_core::{Partition, Scores};
use sbm_detect::Detector;

use super::heading;

const GRAPHS: u64 = 10;

pub fn planted(seed: u64) -> Result<()> {
    heading(
        "Planted hierarchies, --levels, ten graphs each",
        &[
            "branches",
            "block size",
            "degrees, from the top",
            "depth right",
            "least AMI of each level",
        ],
    );
    let rows: [(&[usize], usize, &[f64]); 9] = [
        (&[3, 3, 3], 12, &[1.0, 3.0, 6.0, 9.0]),
        (&[4, 4, 4], 50, &[1.0, 2.0, 4.0, 12.0]),
        (&[10, 10, 10], 50, &[1.0, 2.0, 3.0, 12.0]),
        (&[2, 2, 2, 2], 200, &[1.0, 2.0, 4.0, 6.0, 14.0]),
        (&[3, 3, 3, 3], 40, &[1.0, 2.0, 3.0, 5.0, 12.0]),
        (&[4, 4, 4, 4], 30, &[0.5, 1.0, 2.0, 4.0, 10.0]),
        (&[4], 500, &[4.0, 12.0]),
        (&[30], 100, &[5.0, 12.0]),
        (&[500], 20, &[2.0, 10.0]),
    ];
    for (branches, size, degrees) in rows {
        let (mut right, mut least) = (0, vec![1.0_f64; branches.len()]);
        for index in 0..GRAPHS {
            let (graph, levels) = sbm_tests::nested(branches, size, degrees, seed + index);
            let found = Detector::default().all_levels(true).detect(&graph)?;
            right += usize::from(found.levels().len() == levels.len());
            for (least, truth) in least.iter_mut().zip(&levels) {
                *least = least.min(best_level(found.levels(), truth)?);
            }
        }
        println!("| {branches:?} | {size} | {degrees:?} | {right} of {GRAPHS} | {least:.3?} |");
    }
    Ok(())
}

/// The greatest AMI among the `levels`.
pub fn best_level(levels: &[Partition], truth: &Partition) -> Result<f64> {
    levels.iter().try_fold(0.0_f64, |best, level| Ok(best.max(Scores::new(level, truth)?.ami)))
}
