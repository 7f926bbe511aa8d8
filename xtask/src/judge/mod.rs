//! Fits the judge that tells real borders between clusters from chance ones.

mod sets;

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use rand::prelude::*;
use rayon::prelude::*;
use sbm_core::random::{self, DEFAULT_SEED, mix};
use sbm_detect::points::Clusterer;
use sbm_detect::points::judge::{Example, Judge, SIGNS, UNITS};

const WEIGHTS: &str = "crates/sbm-detect/src/points/density/judge_weights.in";
/// The borders taken from one set, at most.
const BORDERS_PER_SET: usize = 150;
const BATCH: usize = 256;

/// Fit the judge of borders between clusters on generated points, and write its weights into the source
#[derive(clap::Args)]
pub struct Args {
    /// The point sets of each round. The first is merged by the truth, and the others by the judge so far
    #[arg(long, default_value_t = 6_000)]
    sets: usize,

    /// The rounds
    #[arg(long, default_value_t = 2)]
    rounds: usize,

    /// The passes over all borders in each fit
    #[arg(long, default_value_t = 16)]
    epochs: usize,

    /// The seed of the sets and of the fit
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let (mut examples, mut judge) = (Vec::new(), None);
    for round in 0..args.rounds {
        let numbers = (round * args.sets..(round + 1) * args.sets).into_par_iter();
        let fresh = numbers.map(|number| borders(args.seed, number, judge.as_ref()));
        let fresh = fresh.collect::<Result<Vec<_>>>()?.concat();
        let real = fresh.iter().filter(|example| example.1).count();
        print!("round {round}: {} borders, {real} of them real", fresh.len());
        if let Some(judge) = &judge {
            let wrong =
                fresh.iter().filter(|(signs, is_real)| (judge.log_odds(signs) > 0.0) != *is_real);
            print!("; the judge so far gets {} wrong", wrong.count());
        }
        println!();
        examples.extend(fresh);
        judge = Some(fit(&examples, args));
    }
    let mut text = String::from("// Written by `cargo xtask judge`.\n[\n");
    for row in judge.iter().flat_map(|judge| &judge.weights) {
        writeln!(text, "    {row:.4?},")?;
    }
    Ok(std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(WEIGHTS), text + "]\n")?)
}

/// A sample that favours large regions, which are few and decide the most.
fn borders(seed: u64, number: usize, judge: Option<&Judge>) -> Result<Vec<Example>> {
    let set = sets::draw(seed, number);
    let mut rng = random::stream(seed, "borders", number as u64);
    let neighbors = rng
        .gen_bool(0.2)
        .then(|| rng.gen_range(5.0_f32.ln()..60.0_f32.ln()).exp().round() as usize);
    let mut borders =
        Clusterer::default().neighbors(neighbors).borders(set.points.view(), &set.truth, judge)?;
    let log_size = |example: &Example| example.0[1];
    borders.sort_by_cached_key(|example| {
        (rng.r#gen::<f32>() * (-1.3 * log_size(example)).exp()).to_bits()
    });
    borders.truncate(BORDERS_PER_SET + set.points.nrows() / 20);
    Ok(borders)
}

/// Minimises the logistic loss with Adam, on standardised measurements.
fn fit(examples: &[Example], args: &Args) -> Judge {
    let moment = |sign: usize, power| {
        examples.iter().map(|e| f64::from(e.0[sign]).powi(power)).sum::<f64>()
            / examples.len() as f64
    };
    // The first measurement is the constant 1.
    let means: [f32; SIGNS] =
        std::array::from_fn(|sign| if sign == 0 { 0.0 } else { moment(sign, 1) as f32 });
    let scales: [f32; SIGNS] =
        std::array::from_fn(|sign| (moment(sign, 2) as f32 - means[sign].powi(2)).sqrt());
    let standard = |&(signs, is_real): &Example| {
        (std::array::from_fn(|at| (signs[at] - means[at]) / scales[at]), is_real)
    };
    let mut examples: Vec<Example> = examples.iter().map(standard).collect();

    let mut rng = random::stream(mix(args.seed, 1), "fit", 0);
    let mut judge = Judge {
        weights: [[0.0; UNITS]; SIGNS + 1].map(|row| row.map(|_| rng.gen_range(-0.3..0.3))),
    };
    let mut moments = [[[0.0_f32; 2]; UNITS]; SIGNS + 1];
    for epoch in 0..args.epochs {
        examples.shuffle(&mut rng);
        let rate = 0.01 * (1.0 - epoch as f32 / args.epochs as f32).powi(2);
        for batch in examples.chunks(BATCH) {
            let slopes = gradient(&judge, batch);
            let all = judge.weights.as_flattened_mut().iter_mut().zip(moments.as_flattened_mut());
            for ((weight, [mean, square]), slope) in all.zip(slopes.as_flattened()) {
                let slope = slope / BATCH as f32 + 1e-5 * *weight;
                (*mean, *square) =
                    (0.9 * *mean + 0.1 * slope, 0.99 * *square + 0.01 * slope * slope);
                *weight -= rate * *mean / (square.sqrt() + 1e-8);
            }
        }
    }
    for (sign, unit) in (1..SIGNS).flat_map(|sign| (0..UNITS).map(move |unit| (sign, unit))) {
        judge.weights[sign][unit] /= scales[sign];
        judge.weights[0][unit] -= judge.weights[sign][unit] * means[sign];
    }
    judge
}

fn gradient(judge: &Judge, batch: &[Example]) -> [[f32; UNITS]; SIGNS + 1] {
    let mut slopes = [[0.0; UNITS]; SIGNS + 1];
    for (signs, is_real) in batch {
        let units = judge.sums(signs).map(Judge::bend);
        let miss = (1.0 + (-judge.log_odds(signs)).exp()).recip() - f32::from(*is_real);
        let by_unit: [f32; UNITS] = std::array::from_fn(|at| {
            let flat = 1.0 - units[at] * units[at];
            miss * judge.weights[SIGNS][at] * flat * flat.abs().sqrt()
        });
        for (slopes, sign) in slopes.iter_mut().zip(signs) {
            slopes.iter_mut().zip(by_unit).for_each(|(slope, unit)| *slope += sign * unit);
        }
        slopes[SIGNS].iter_mut().zip(units).for_each(|(slope, unit)| *slope += miss * unit);
    }
    slopes
}
