use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::value_parser;
use sbm_core::{Embedding, random};
use sbm_io::{
    Names, check_embedding_format, read_embedding, row_names_path, write_embedding, write_row_names,
};
use triplet_embed::{Trainer, Triplet};

use crate::failure::Usage;
use crate::graph_args::GraphArgs;
use crate::outputs::Outputs;
use crate::stream_args::{Input, StreamArgs};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm embed edges.csv -o vectors.tsv
  sbm embed edges.csv --dim 64 -o vectors.npy
  sbm embed grown.csv --init vectors.npy -o newer.npy
  zcat huge.txt.gz | sbm embed - --stream -o vectors.npy

Vectors have length 1, so compare them by their inner product. An isolated node gets zeros.")]
pub struct Args {
    /// Where to write: .tsv, .csv, or .npy with its nodes in FILE.nodes.tsv [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The length of each vector, from 2 to 256 [default: that of --init, else 32, or more for a
    /// larger -k]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..=256))]
    dim: Option<u16>,

    /// How the loss is minimised
    #[arg(long, value_enum, default_value_t = TrainerName::Pooled)]
    trainer: TrainerName,

    /// The number of communities that the vectors should tell apart, if you know it
    #[arg(short = 'k', long, value_name = "K", value_parser = value_parser!(u32).range(2..))]
    communities: Option<u32>,

    /// Continue from vectors that this command wrote; nodes may have come and gone since
    #[arg(long, value_name = "VECTORS")]
    init: Option<PathBuf>,

    /// The seed of the random start
    #[arg(long, value_name = "N", default_value_t = random::DEFAULT_SEED)]
    seed: u64,

    #[command(flatten)]
    stream: StreamArgs,

    #[command(flatten)]
    graph: GraphArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TrainerName {
    /// Averages over all negatives: faster and more accurate
    Pooled,
    /// The paper's stochastic gradient descent, on one thread
    Sgd,
}

impl From<TrainerName> for Trainer {
    fn from(name: TrainerName) -> Self {
        match name {
            TrainerName::Pooled => Self::Pooled,
            TrainerName::Sgd => Self::Sgd,
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    // The output may replace --init, which is read whole first.
    let mut outputs = Outputs::new([&args.graph.path])?;
    let output = outputs.main(args.output.as_deref())?;
    check_embedding_format(&output)?;
    let is_array = output.extension() == "npy" && output.target().is_some();
    let nodes_output =
        outputs.optional(is_array.then(|| row_names_path(output.path())).as_deref())?;

    let earlier = args.init.as_deref().map(read_embedding).transpose()?;
    let mut triplet = Triplet::default().seed(args.seed).trainer(args.trainer.into());
    let (asked, inherited) = (args.dim.map(usize::from), earlier.as_ref().map(|e| e.1.dimension()));
    if let Some((asked, inherited)) = asked.zip(inherited).filter(|(a, b)| a != b) {
        bail!(Usage(format!(
            "--dim is {asked}, but the vectors of --init have length {inherited}"
        )));
    }
    if let Some(dimension) = asked.or(inherited) {
        triplet = triplet.dimension(dimension);
    }
    if let Some(groups) = args.communities {
        triplet = triplet.groups(groups as usize);
    }

    let Input { edges, names, .. } =
        args.stream.read(&args.graph.undirected(), |size| triplet.memory(size.nodes))?;
    let start = earlier.map(|earlier| carry_over(earlier, &names)).transpose()?;
    let trained =
        start.as_ref().map_or(triplet, |start| triplet.start(start)).embed(edges.source())?;
    let (dimension, epochs) = (trained.embedding.dimension(), trained.epochs);
    tracing::info!("embedded in {dimension} dimensions, in {epochs} epochs");
    if !trained.converged {
        tracing::warn!("the vectors were still moving; pass them to --init to go on");
    }

    write_embedding(output, &names, &trained.embedding)?;
    if let Some(output) = nodes_output {
        tracing::info!("the node of each row is in {}", output.path().display());
        write_row_names(output, &names)?;
    }
    Ok(())
}

/// The earlier vectors in the order of `names`, with zeros for new nodes.
fn carry_over((old_names, old): (Names, Embedding), names: &Names) -> Result<Embedding> {
    let rows = names.positions_in(&old_names);
    let kept = rows.iter().flatten().count();
    if kept == 0 {
        bail!("none of the nodes of --init is in the graph");
    }
    let (new, gone) = (names.len() - kept, old_names.len() - kept);
    tracing::info!(
        "continuing from {kept} vectors; new nodes: {new}, nodes no longer there: {gone}"
    );
    Ok(old.select(&rows))
}
