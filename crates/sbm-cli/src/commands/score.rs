use std::path::PathBuf;

use anyhow::ensure;
use sbm_core::{CoverScores, Scores};
use tracing::{info, warn};

use crate::label_file;
use crate::outputs::{Outputs, print, print_json};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm score groups.tsv truth.tsv
  sbm detect edges.txt | sbm score - truth.tsv --json")]
pub struct Args {
    /// A result, or any table of node and label, with a row for each label of a node or a list such as A;B. A .cmty, .circles or .gmt file has a community on each line; - for standard input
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
        rayon::join(|| label_file::read(&args.found, true), || label_file::read(&args.truth, true));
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
    if let Some(first) = matched.first_unknown.filter(|_| !truth.overlaps()) {
        warn!("nodes that only FOUND has are not scored: {}, such as {first:?}", matched.unknown);
    }
    let (found_cover, true_cover) = truth.paired_covers(&found);
    let CoverScores { onmi, f1, .. } = CoverScores::new(&found_cover, &true_cover)?;
    let nodes = true_cover.node_count();
    info!(
        "nodes: {nodes}, of them without a community: {}; communities found: {}, true: {}",
        (0..nodes).filter(|&node| found_cover.of(node).is_empty()).count(),
        found_cover.occupied(),
        true_cover.occupied(),
    );
    let mut named = Vec::new();
    if found.overlaps() || truth.overlaps() {
        let [found, truth] = [found_cover, true_cover].map(|cover| cover.overlapping());
        info!(
            "nodes in several communities, found: {found}, true: {truth}; only onmi and f1 can score those"
        );
    } else {
        let (found, truth) = truth.paired(&found);
        let Scores { overlap, accuracy, ami, nmi, ari, .. } = Scores::new(&found, &truth)?;
        named.extend([
            ("overlap", overlap),
            ("accuracy", accuracy),
            ("ami", ami),
            ("nmi", nmi),
            ("ari", ari),
        ]);
    }
    named.extend([("onmi", onmi), ("f1", f1)]);
    if args.json {
        return print_json(&named.into_iter().collect::<serde_json::Value>());
    }
    named.into_iter().try_for_each(|(name, score)| print(format_args!("{name:<10}{score:.4}")))
}
