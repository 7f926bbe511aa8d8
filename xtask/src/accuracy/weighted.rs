//! Tables on generated graphs with weights.

use anyhow::Result;
use rand::Rng;
use rand_distr::StandardNormal;
use sbm_core::{Scores, random};
use sbm_detect::Detector;
use sbm_gen::Planted;
use sbm_tests::{Law, families, weighted};

use super::heading;
use crate::figures::mean;

const GRAPHS: u64 = 5;

pub fn marks(seed: u64) -> Result<()> {
    heading(
        "Weights, 24,000 nodes of degree 10, no flags, five graphs each",
        &["k", "SNR of the edges", "ln w inside", "ln w across", "k right", "overlap"],
    );
    for (k, snr, shift, spread) in [(4, 3.0, 0.0, 2.0), (2, 0.0, 1.0, 1.0), (2, 0.0, 1.5, 1.0)] {
        let [right, overlap] = mean(GRAPHS, |index| {
            let model = Planted::default().nodes(24_000).communities(k).degree(10.0).snr(snr);
            let sample = model.seed(seed + index).sample()?;
            let graph = weighted(&sample.graph, seed + index, |rng, u, v| {
                let inside = sample.truth[u as usize] == sample.truth[v as usize];
                (f64::from(inside) * shift + spread * rng.sample::<f64, _>(StandardNormal)).exp()
            });
            let found = Detector::default().detect(&graph)?;
            let right = found.communities() - found.fragments() == k;
            Ok([f64::from(right), Scores::new(found.partition(), &sample.truth)?.overlap])
        })?;
        let right = right * GRAPHS as f64;
        println!(
            "| {k} | {snr} | N({shift}, {spread}²) | N(0, {spread}²) | {right:.0} of {GRAPHS} | {overlap:.3} |"
        );
    }
    Ok(())
}

pub fn noise(seed: u64) -> Result<()> {
    let laws = Law::ALL.map(|law| format!("{law:?}"));
    let columns =
        ["degrees", "nodes", "graphs a cell"].into_iter().chain(laws.iter().map(String::as_str));
    heading("False alarms by law of weight, no flags", &columns.collect::<Vec<_>>());
    let sizes = [(100, 400), (1_000, 200), (10_000, 20), (100_000, 4)];
    for (zipf, (nodes, graphs)) in
        [false, true].into_iter().flat_map(|zipf| sizes.map(|size| (zipf, size)))
    {
        print!("| {} | {nodes} | {graphs} |", if zipf { "Zipf" } else { "Poisson, 3 to 16" });
        for law in Law::ALL {
            let [share] = mean(graphs, |index| {
                let rng = &mut random::stream(seed, "noise", (law as u64) << 32 | index);
                let edges = match zipf {
                    true => families::zipf(nodes, (nodes / 3).min(3_000), rng),
                    false => families::scattered(nodes, nodes * rng.gen_range(3..=16) / 2, rng),
                };
                let graph = law.apply(&families::graph(&edges), rng.r#gen());
                Ok([f64::from(Detector::default().detect(&graph)?.has_structure())])
            })?;
            print!(" {:.1}% |", 100.0 * share);
        }
        println!();
    }
    Ok(())
}
