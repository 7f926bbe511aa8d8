//! Fits the judge that tells real borders between clusters from chance ones.

mod fit;
mod sets;

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use rand::prelude::*;
use rayon::prelude::*;
use sbm_core::random::{self, DEFAULT_SEED};
use sbm_detect::points::Clusterer;
use sbm_detect::points::judge::{Example, Judge};

const WEIGHTS: &str = "crates/sbm-detect/src/points/density/judge_weights.in";
/// The borders taken from one set, at most.
const BORDERS_PER_SET: usize = 150;

/// Fit the judge of borders between clusters on generated points, and write its weights into the source
#[derive(clap::Args)]
pub struct Args {
    /// The point sets of each round. The first is merged by the truth, and the others by the judge so far
    #[arg(long, default_value_t = 9_000)]
    sets: usize,

    /// The rounds
    #[arg(long, default_value_t = 2)]
    rounds: usize,

    /// The passes over all borders in each fit
    #[arg(long, default_value_t = 16)]
    epochs: usize,

    /// The judges that are fitted apart, and whose mean the last one learns
    #[arg(long, default_value_t = 4)]
    panel: usize,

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
        // The judges of earlier rounds only have to lead to the borders that the last will meet.
        let panel = if round + 1 == args.rounds { args.panel } else { 1 };
        judge = Some(fit::judge(&examples, panel, args.epochs, args.seed));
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
