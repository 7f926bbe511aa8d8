//! `cargo xtask gauntlet`: looks for the graph on which `sbm detect` breaks a promise.

use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use sbm_tests::Law;
use sbm_tests::families::FAMILIES;
use sbm_tests::gauntlet::{self, Findings};

/// Run detection on every family of graphs, law of weight, size and flag, and list what breaks
#[derive(clap::Args)]
pub struct Args {
    /// The sizes, in edges
    #[arg(long, value_delimiter = ',', default_value = "20,200,2000,20000,200000,1000000")]
    sizes: Vec<u32>,

    /// Run only these families
    #[arg(long, value_delimiter = ',', value_parser = FAMILIES.map(|family| family.name))]
    only: Vec<String>,

    /// Above this many edges, each family takes two of the laws of weight and not all
    #[arg(long, default_value_t = 20_000)]
    all_laws_up_to: u32,

    /// The seed of the graphs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let mut all = Findings::default();
    let families = FAMILIES.iter().enumerate();
    for (index, family) in families.filter(|(_, family)| {
        args.only.is_empty() || args.only.iter().any(|name| name == family.name)
    }) {
        let (began, turn) =
            (Instant::now(), 1 + (index + args.seed as usize) % (Law::ALL.len() - 1));
        let under = |law: Law| {
            let is_chosen = law == Law::None || law == Law::ALL[turn];
            let sizes =
                args.sizes.iter().copied().filter(|&size| is_chosen || size <= args.all_laws_up_to);
            gauntlet::run(family, law, &sizes.collect::<Vec<_>>(), args.seed)
        };
        let found = Law::ALL.into_par_iter().map(under).reduce(Findings::default, Findings::and);
        println!(
            "{:16}{:5} runs in {:.0} s",
            family.name,
            found.runs,
            began.elapsed().as_secs_f64()
        );
        found.faults.iter().for_each(|fault| println!("  FAULT {fault}"));
        found.false_alarms.iter().for_each(|alarm| println!("  false alarm: {alarm}"));
        all = all.and(found);
    }
    let (faults, alarms) = (all.faults.len(), all.false_alarms.len());
    println!(
        "{} runs, {faults} faults, {alarms} false alarms on {} random graphs",
        all.runs, all.noise
    );
    ensure!(all.pass(), "the gauntlet has failed");
    Ok(())
}
