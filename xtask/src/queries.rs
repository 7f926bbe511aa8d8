//! The error against the number of questions, for adaptive and for random ones.

use std::time::Instant;

use anyhow::Result;
use rand::Rng;
use rayon::prelude::*;
use sbm_core::random;
use sbm_detect::ask::{Settings, Survey};
use sbm_plot::{Axis, Color, Figure, Panel, Series};
use sbm_tests::surveys::{Oracle, Outcome};

use crate::figures;

/// The groups, the probability of a yes inside and across, and the questions an item at which a panel ends.
const ROWS: [(usize, [f64; 2], f64); 3] =
    [(2, [0.7, 0.3], 20.0), (5, [0.7, 0.3], 70.0), (2, [0.1, 0.05], 350.0)];
const STEPS: u32 = 10;

/// Draw the error against the questions asked, for adaptive and random pairs, beside the floor
#[derive(clap::Args)]
pub struct Args {
    /// The items
    #[arg(long, default_value_t = 4_000)]
    items: usize,

    /// The surveys of each kind
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,

    /// The first seed
    #[arg(long, default_value_t = 100)]
    seed: u64,
}

/// Questions an item, and the share of the items that are misplaced.
type Curve = Vec<(f64, f64)>;

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| groups | p, q | questions an item | true error | the worst | rounds at most | floor |\n|{}",
        "---|".repeat(7)
    );
    let (mut panels, mut rows) = (Vec::new(), Vec::new());
    for (groups, rates, end) in ROWS {
        let oracle = |seed| Oracle::even(args.items, groups, rates, seed);
        let runs =
            (args.seed..args.seed + args.seeds).into_par_iter().map(|seed| adaptive(&oracle(seed)));
        let mut runs = runs.collect::<Result<Vec<_>>>()?;
        runs.sort_by_key(|run| run.1.log.len());
        let mut errors: Vec<f64> = runs.iter().map(|run| run.0[run.0.len() - 1].1).collect();
        errors.sort_by(f64::total_cmp);
        let (median, rounds) =
            (&runs[runs.len() / 2].0, runs.iter().map(|run| run.1.rounds).max().unwrap_or(0));
        let (asked, [p, q], floor) =
            (median[median.len() - 1].0, rates, |error| floor(groups, rates, error));
        println!(
            "| {groups} | {p}, {q} | {asked:.1} | {:.4} | {:.4} | {rounds} | {:.1} |",
            errors[errors.len() / 2],
            errors[errors.len() - 1],
            floor(0.01)
        );

        let blind = (1..=STEPS)
            .into_par_iter()
            .map(|step| at_random(&oracle(args.seed), end * f64::from(step) / f64::from(STEPS)));
        let blind = blind.collect::<Result<Curve>>()?;
        for (kind, curve) in [("adaptive", median), ("random", &blind)] {
            rows.extend(
                curve
                    .iter()
                    .map(|(asked, error)| format!("{groups},{p},{q},{kind},{asked},{error}")),
            );
        }
        let least =
            (0..=60).map(|step| 0.002 * 1.09_f64.powi(step)).map(|error| (floor(error), error));
        let line = |curve: &Curve, color| {
            Series::line(curve.iter().map(|&(asked, error)| (asked, error.max(0.002))))
                .color(Color::group(color))
        };
        panels.push(
            Panel::new(
                Axis::new("questions an item").range(0.0, end),
                Axis::new("share misplaced").log().range(0.002, 1.0),
            )
            .title(format!("{groups} groups, yes for {p} inside and {q} across"))
            .series(line(median, 0).label("adaptive"))
            .series(line(&blind, 1).markers().label("random pairs"))
            .series(Series::line(least).color(Color::INK).dashed().label("floor")),
        );
    }
    figures::write_csv("queries", "groups,p,q,questions,per_item,error", rows)?;
    let caption = format!(
        "{} items. The groups' number and the rates are not given. The adaptive curve is the median survey of {}, which stops at an \
         expected error of 1%. The floor is Wald's bound, for a method that knows all but the item at hand.",
        args.items, args.seeds
    );
    figures::save(
        "queries",
        &Figure::new(panels).title("Finding groups with few questions").caption(caption),
    )?;
    duplicates(args)?;
    slowest_round(args.seed)
}

fn adaptive(oracle: &Oracle) -> Result<(Curve, Outcome)> {
    let (items, mut curve) = (oracle.truth.node_count(), Vec::new());
    let watch = |survey: &mut Survey| {
        curve.push((survey.asked() as f64 / items as f64, oracle.error(&survey.findings()?)));
        Ok(())
    };
    let outcome = oracle
        .run(Survey::new(items, Settings { seed: oracle.seed, ..Settings::default() })?, watch)?;
    Ok((curve, outcome))
}

fn at_random(oracle: &Oracle, per_item: f64) -> Result<(f64, f64)> {
    let (items, mut rng) = (oracle.truth.node_count(), random::stream(oracle.seed, "pairs", 0));
    let mut survey = Survey::new(items, Settings::default())?;
    while (survey.asked() as f64) < per_item * items as f64 {
        let [a, b] = [0; 2].map(|_| rng.gen_range(0..items as u32));
        if a != b {
            survey.tell(a, b, oracle.answer(a, b))?;
        }
    }
    let (guess, found) = (1.0 - 1.0 / oracle.truth.community_count() as f64, survey.findings()?);
    Ok((per_item, oracle.error(&found).min(guess)))
}

/// The questions an item that any method needs for this `error`. Each tells about two items.
fn floor(groups: usize, [p, q]: [f64; 2], error: f64) -> f64 {
    let divergence = |a: f64, b: f64| a * (a / b).ln() + (1.0 - a) * ((1.0 - a) / (1.0 - b)).ln();
    divergence(1.0 - error, error / (groups - 1) as f64) / (2.0 * divergence(p, q))
}

fn duplicates(args: &Args) -> Result<()> {
    println!("\nDuplicates among 2,000 items, with a hint: questions an item, and ARI");
    for seed in args.seed..args.seed + args.seeds {
        let (oracle, hint) = Oracle::duplicates(2_000, seed);
        let outcome =
            oracle.run(Survey::new(2_000, Settings::default())?.hint(&hint)?, |_| Ok(()))?;
        println!("{:.2}, {:.3}", outcome.log.len() as f64 / 2e3, oracle.scores(&outcome.found).ari);
    }
    Ok(())
}

fn slowest_round(seed: u64) -> Result<()> {
    let (mut last, mut slowest) = (Instant::now(), 0.0_f64);
    let watch = |_: &mut Survey| {
        slowest = slowest.max(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64());
        Ok(())
    };
    let outcome = Oracle::even(100_000, 2, [0.7, 0.3], seed)
        .run(Survey::new(100_000, Settings::default())?, watch)?;
    println!(
        "\nAt 100,000 items in 2 groups, the slowest of {} rounds took {slowest:.2} s",
        outcome.rounds
    );
    Ok(())
}
