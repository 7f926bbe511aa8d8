use std::path::PathBuf;

use anyhow::ensure;
use sbm_core::Scores;
use tracing::{info, warn};

use crate::label_file;
use crate::outputs::{Outputs, print, print_json};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm score groups.tsv truth.tsv
  sbm detect edges.txt | sbm score - truth.tsv --json")]
pub struct Args {
    /// A result, or any table of node and label; - for standard input
    found: PathBuf,

    /// The true labels, likewise
    truth: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    Outputs::new([&args.found, &args.truth])?;
    let (found, truth) =
        rayon::join(|| label_file::read(&args.found), || label_file::read(&args.truth));
    let (found, truth) = (found?, truth?);
    found.check_sides(truth.names())?;
    truth.check_sides(found.names())?;
    let matched = found.matched(truth.names());
    ensure!(
        matched.missing < truth.names().len(),
        "the files share no node: {} has {:?} and {} has {:?}",
        args.found.display(),
        found.names().text(0),
        args.truth.display(),
        truth.names().text(0),
    );
    if let Some(first) = matched.first_unknown {
        warn!("nodes that only FOUND has are not scored: {}, such as {first:?}", matched.unknown);
    }
    let (found, truth) = truth.paired(&found);
    let scores = Scores::new(&found, &truth)?;
    info!(
        "nodes: {}, of them without a community: {}; communities found: {}, true: {}",
        truth.node_count(),
        truth.node_count() - found.assigned().count(),
        found.community_count(),
        truth.community_count(),
    );
    let Scores { overlap, accuracy, ami, nmi, ari, .. } = scores;
    let named =
        [("overlap", overlap), ("accuracy", accuracy), ("ami", ami), ("nmi", nmi), ("ari", ari)];
    if args.json {
        return print_json(&named.into_iter().collect::<serde_json::Value>());
    }
    named.into_iter().try_for_each(|(name, score)| print(format_args!("{name:<10}{score:.4}")))
}
