//! The table of generated graphs with signs, layers or direction.

use anyhow::Result;
use sbm_core::Scores;
use sbm_detect::Detector;
use sbm_gen::{Marks, Planted};

use super::heading;
use crate::figures::mean;

const GRAPHS: u64 = 5;

pub fn planted(seed: u64) -> Result<()> {
    heading(
        "Signs, layers and direction, 24,000 nodes, no flags, five graphs each",
        &["k", "degree", "SNR of the edges", "the edges also have", "k right", "overlap"],
    );
    let none = Marks::default();
    let rows = [
        (2, 10.0, 0.0, "signs, 75% right", Marks { signs: Some(0.75), ..none }),
        (2, 10.0, 0.0, "two layers, 75% right", Marks { layers: Some(0.75), ..none }),
        (3, 12.0, 0.0, "directions, 90% round a cycle", Marks { cycle: Some(0.9), ..none }),
        (4, 10.0, 3.0, "nothing", none),
        (4, 10.0, 3.0, "random signs", Marks { signs: Some(0.5), ..none }),
        (4, 10.0, 3.0, "random layers", Marks { layers: Some(0.5), ..none }),
        (4, 10.0, 3.0, "random directions", Marks { cycle: Some(0.5), ..none }),
    ];
    for (k, degree, snr, name, marks) in rows {
        let [right, overlap] = mean(GRAPHS, |index| {
            let model = Planted::default().nodes(24_000).communities(k).degree(degree).snr(snr);
            let sample = model.seed(seed + index).sample()?;
            let found = Detector::default()
                .detect(&sample.marked(&Marks { seed: seed + index, ..marks })?)?;
            let right = found.communities() - found.fragments() == k;
            Ok([f64::from(right), Scores::new(found.partition(), &sample.truth)?.overlap])
        })?;
        let right = right * GRAPHS as f64;
        println!("| {k} | {degree} | {snr} | {name} | {right:.0} of {GRAPHS} | {overlap:.3} |");
    }
    Ok(())
}
