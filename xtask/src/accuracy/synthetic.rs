//! Tables on generated graphs.

use anyhow::Result;
use sbm_core::{KnownLabels, Partition, Scores};
use sbm_detect::{Detector, Method, Refinement};
use sbm_gen::{Degrees, Lfr, Planted, bayes_overlap};

use super::{calibration_error, heading};
use crate::figures::mean;

const GRAPHS: u64 = 5;

pub fn planted(seed: u64) -> Result<()> {
    heading(
        "Planted, 100,000 nodes, no flags, five graphs each",
        &["k", "degree", "SNR", "k right", "mean overlap", "least", "worst calibration error"],
    );
    let models = [
        (2, 4.0, 1.6, true),
        (2, 4.0, 1.2, true),
        (2, 4.0, 2.0, false),
        (4, 10.0, 2.0, true),
        (8, 16.0, 3.0, true),
    ];
    for (k, degree, snr, assortative) in models {
        let model = Planted::default()
            .nodes(100_000)
            .communities(k)
            .degree(degree)
            .snr(snr)
            .assortative(assortative);
        let (mut right, mut sum, mut least, mut error) = (0, 0.0, 1.0_f64, 0.0_f64);
        for seed in seed..seed + GRAPHS {
            let sample = model.clone().seed(seed).sample()?;
            let found = Detector::default().detect(&sample.graph)?;
            let overlap = Scores::new(found.partition(), &sample.truth)?.overlap;
            right += usize::from(found.communities() - found.fragments() == k);
            (sum, least) = (sum + overlap, least.min(overlap));
            error = error.max(calibration_error(&found, &sample.truth)?);
        }
        let (kind, overlap) =
            (if assortative { "" } else { ", disassortative" }, sum / GRAPHS as f64);
        println!(
            "| {k} | {degree} | {snr}{kind} | {right} of {GRAPHS} | {overlap:.3} | {least:.3} | {error:.3} |"
        );
    }
    Ok(())
}

pub fn limit(seed: u64) -> Result<()> {
    const NODES: usize = 1_000_000;
    heading(
        "Two blocks, a million nodes, degree 4, -k 2: overlap on the nodes that are not known",
        &["SNR", "known", "triplet alone", "Bethe Hessian alone", "default", "Bayes limit"],
    );
    for (snr, one_in) in [(1.2, None), (1.6, None), (2.0, None), (0.8, Some(10)), (1.6, Some(10))] {
        let sample = Planted::default().nodes(NODES).degree(4.0).snr(snr).seed(seed).sample()?;
        let is_known = |node: usize| one_in.is_some_and(|one_in| node.is_multiple_of(one_in));
        let part =
            |keep: bool| (0..NODES).map(move |node| (is_known(node) == keep).then_some(node));
        let known = KnownLabels::new(part(true).map(|node| sample.truth.get(node?)));
        let rest = Partition::from_keys(part(false).map(|node| sample.truth.get(node?)));
        let detector = Detector::default().communities(2).known(one_in.map(|_| &known));
        let overlap = |detector: Detector| -> Result<f64> {
            Ok(Scores::new(detector.detect(&sample.graph)?.partition(), &rest)?.overlap)
        };
        let alone = |method| overlap(detector.clone().method(method).refinement(Refinement::None));
        let (triplet, bethe, default) =
            (alone(Method::Triplet)?, alone(Method::Bethe)?, overlap(detector)?);
        let share = one_in.map_or(0.0, |one_in| 1.0 / one_in as f64);
        let limit = bayes_overlap(4.0, snr, share)?;
        println!(
            "| {snr} | {:.0}% | {triplet:.3} | {bethe:.3} | {default:.3} | {limit:.3} |",
            100.0 * share
        );
    }
    Ok(())
}

pub fn noise(seed: u64) -> Result<()> {
    heading(
        "False alarms on random graphs, no flags",
        &[
            "nodes",
            "graphs a cell",
            "Poisson, degree 3",
            "Poisson, degree 10",
            "power law, degree 4",
            "power law, degree 10",
        ],
    );
    let kinds = [
        (3.0, Degrees::Even),
        (10.0, Degrees::Even),
        (4.0, Degrees::PowerLaw(2.5)),
        (10.0, Degrees::PowerLaw(2.2)),
    ];
    for (nodes, graphs) in [
        (30, 400),
        (100, 400),
        (300, 400),
        (1_000, 400),
        (10_000, 100),
        (100_000, 20),
        (1_000_000, 2),
    ] {
        print!("| {nodes} | {graphs} |");
        for (degree, degrees) in &kinds {
            let model = Planted::default()
                .nodes(nodes)
                .communities(1)
                .snr(0.0)
                .degree(*degree)
                .degrees(degrees.clone());
            let [share] = mean(graphs, |index| {
                let graph = model.clone().seed(seed + index).sample()?.graph;
                Ok([f64::from(Detector::default().detect(&graph)?.has_structure())])
            })?;
            print!(" {:.1}% |", 100.0 * share);
        }
        println!();
    }
    Ok(())
}

pub fn lfr(seed: u64) -> Result<()> {
    heading(
        "LFR, 20,000 nodes, mean degree 20, sizes 20 to 200, no flags, five graphs each",
        &["mixing", "AMI", "communities found", "true", "AMI at --resolution 1"],
    );
    for mixing in [0.5, 0.7, 0.75] {
        let [ami, found, planted, modular] = mean(GRAPHS, |index| {
            let model = Lfr::default().nodes(20_000).degree(20.0).sizes(20, 200).mixing(mixing);
            let sample = model.seed(seed + index).sample()?;
            let found = Detector::default().detect(&sample.graph)?;
            let modular = Detector::default().resolution(1.0).detect(&sample.graph)?;
            let ami = |partition| Scores::new(partition, &sample.truth).map(|scores| scores.ami);
            Ok([
                ami(found.partition())?,
                found.communities() as f64,
                sample.truth.community_count() as f64,
                ami(modular.partition())?,
            ])
        })?;
        println!("| {mixing} | {ami:.3} | {found:.0} | {planted:.0} | {modular:.3} |");
    }
    Ok(())
}
