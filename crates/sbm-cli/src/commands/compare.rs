use std::path::PathBuf;

use sbm_report::Comparison;

use crate::label_file;
use crate::outputs::{Outputs, print, print_json};
use crate::terminal::printable;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm compare march.tsv april.tsv
  sbm compare march.tsv april.tsv --moved moved.csv
  sbm detect edges.csv --init march.tsv | sbm compare march.tsv - --json

Communities are matched by their members, whatever their numbers. Sizes stand in brackets.")]
pub struct Args {
    /// The earlier result, or any table of node and label; - for standard input
    old: PathBuf,

    /// The later one, likewise
    new: PathBuf,

    /// Compare the columns level_N of results that were written with --levels
    #[arg(long, value_name = "N")]
    level: Option<usize>,

    /// Print JSON, with every change and every node that moved
    #[arg(long)]
    json: bool,

    /// Write every node that moved, with its old and new community: .tsv, .csv, .json or .parquet
    #[arg(long, value_name = "TABLE")]
    moved: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut outputs = Outputs::new([&args.old, &args.new])?;
    outputs.main(None)?;
    let moved = outputs.optional_table(args.moved.as_deref())?;
    let (old, new) =
        rayon::join(|| label_file::read(&args.old, false), || label_file::read(&args.new, false));
    let (old, new) = (old?, new?);
    let comparison = Comparison::new(&old, &new, args.level)?;
    moved.map(|output| comparison.write_moved(output)).transpose()?;
    match args.json {
        true => print_json(&comparison.report()?),
        false => comparison.summary().iter().try_for_each(|line| print(printable(line))),
    }
}
