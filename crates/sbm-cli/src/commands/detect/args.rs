use std::path::PathBuf;

use clap::value_parser;
use sbm_core::random;
use sbm_detect::{Method, Options, Refinement};

use crate::commands::embed::TrainerName;
use crate::graph_args::GraphArgs;
use crate::level_args::{LevelArgs, SHAPING};
use crate::stream_args::StreamArgs;

const GUIDE: &str = "Guiding the search";
const OUTPUT: &str = "Output";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm detect edges.csv                          find everything, print a table
  sbm detect edges.csv -k 2 -o sides.csv        exactly two communities
  sbm detect edges.csv --known some.tsv         label the rest from a few known nodes
  sbm detect edges.csv --init last-month.tsv    keep the earlier community numbers
  sbm detect edges.csv --plot map.html          a page to explore in a browser
  sbm detect edges.csv --overlapping            a node may be in several communities
  sbm detect edges.csv --levels --describe communities.csv
  sbm detect edges.csv --max-size 10            small communities, as for retrieval
  sbm detect huge.txt.gz --stream -k 8          keep the edges on disk

The result has the columns node, community and confidence. A node about which the data says
nothing, such as an isolated one, has no community.")]
pub struct Args {
    /// Find exactly this many communities [default: as many as the graph shows, or as --known has]
    #[arg(short = 'k', long, value_name = "K", conflicts_with_all = SHAPING, value_parser = value_parser!(u32).range(1..), help_heading = GUIDE)]
    pub communities: Option<u32>,

    /// Find roles in place of communities: groups that link to the same kinds of node, such as cell types, the levels of a food web, or a core and its periphery
    #[arg(long, conflicts_with = "resolution", conflicts_with_all = SHAPING, help_heading = GUIDE)]
    pub roles: bool,

    /// Let a node be in several communities, and write a row for each of them; not with roles, levels, limits on size or --stream
    #[arg(long, conflicts_with_all = ["roles", "resolution", "levels", "runner_up", "stream"], conflicts_with_all = SHAPING, help_heading = GUIDE)]
    pub overlapping: bool,

    /// Nodes whose labels are known; the communities take these names
    #[arg(long, value_name = "LABELS", conflicts_with_all = SHAPING, help_heading = GUIDE)]
    pub known: Option<PathBuf>,

    /// Start from an earlier result and keep its numbers; nodes may have come and gone since
    #[arg(long, value_name = "LABELS", help_heading = GUIDE)]
    pub init: Option<PathBuf>,

    /// Where the first partition comes from
    #[arg(long, value_enum, default_value_t = MethodName::Auto, help_heading = GUIDE)]
    method: MethodName,

    /// What improves it
    #[arg(long, value_enum, default_value_t = RefinementName::Auto, help_heading = GUIDE)]
    refine: RefinementName,

    /// Maximise modularity at this resolution, as Leiden does; higher gives smaller communities
    #[arg(long, value_name = "R", value_parser = positive, conflicts_with = "known", help_heading = GUIDE)]
    pub resolution: Option<f64>,

    /// How the triplet loss is minimised
    #[arg(long, value_enum, default_value_t = TrainerName::Pooled, help_heading = GUIDE)]
    trainer: TrainerName,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = random::DEFAULT_SEED, help_heading = GUIDE)]
    pub seed: u64,

    #[command(flatten)]
    pub levels: LevelArgs,

    /// Where to write: .tsv, .csv, .json, .parquet, .graphml or .gexf [default: standard output]
    #[arg(short, long, value_name = "FILE", help_heading = OUTPUT)]
    pub output: Option<PathBuf>,

    /// Add the columns runner_up and runner_up_confidence: each node's likeliest other community
    #[arg(long, help_heading = OUTPUT)]
    pub runner_up: bool,

    /// Write a row for each community, with its size, parent, central members and closest communities: .tsv, .csv, .json or .parquet
    #[arg(long, value_name = "TABLE", help_heading = OUTPUT)]
    pub describe: Option<PathBuf>,

    /// Write the nodes whose labels would help most, the best first; fill in some, and pass the table as --known
    #[arg(long, value_name = "TABLE", help_heading = OUTPUT)]
    pub suggest: Option<PathBuf>,

    /// Write the summary, the fitted model and the timings as JSON
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub report: Option<PathBuf>,

    /// Draw a map of the communities: .html for a page to zoom and search, or .svg or .png
    #[arg(long, value_name = "FILE", conflicts_with = "stream", help_heading = OUTPUT)]
    pub plot: Option<PathBuf>,

    #[command(flatten)]
    pub exact: super::exact::ExactArgs,

    #[command(flatten)]
    pub stream: StreamArgs,

    #[command(flatten)]
    pub graph: GraphArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// Runs those that suit the graph, and keeps the result with the most evidence
    Auto,
    /// The triplet-loss embedding
    Triplet,
    /// The eigenvectors of the Bethe Hessian
    Bethe,
    /// Multilevel moves, for any number of communities
    Multilevel,
    /// The convex relaxation, with a proof of optimality; up to 4,000 nodes
    Convex,
    /// The two sides of a regular block model, with a proof
    Regular,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RefinementName {
    /// Belief propagation where it can help, else moves
    Auto,
    /// Nothing
    None,
    /// Each node follows most of its neighbours
    Majority,
    /// Belief propagation, for up to 64 communities
    Bp,
    /// Moves under the fitted rates
    Moves,
}

impl Args {
    fn method(&self) -> Method {
        match self.method {
            MethodName::Auto => Method::Auto,
            MethodName::Triplet => Method::Triplet,
            MethodName::Bethe => Method::Bethe,
            MethodName::Multilevel => Method::Multilevel,
            MethodName::Convex => Method::Convex,
            MethodName::Regular => Method::Regular,
        }
    }

    pub fn options(&self) -> Options {
        let (convex, regular) = self.exact.options();
        Options {
            communities: self.communities.map(|k| k as usize),
            roles: self.roles,
            overlapping: self.overlapping,
            method: self.method(),
            refinement: match self.refine {
                RefinementName::Auto => Refinement::Auto,
                RefinementName::None => Refinement::None,
                RefinementName::Majority => Refinement::Majority,
                RefinementName::Bp => Refinement::BeliefPropagation,
                RefinementName::Moves => Refinement::Moves,
            },
            trainer: self.trainer.into(),
            resolution: self.resolution,
            level: self.levels.level,
            all_levels: self.levels.all || self.plot.is_some() && !self.overlapping,
            min_size: self.levels.min_size,
            max_size: self.levels.max_size,
            seed: self.seed,
            convex,
            regular,
        }
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite() && *number > 0.0);
    number.ok_or("expected a positive number")
}
