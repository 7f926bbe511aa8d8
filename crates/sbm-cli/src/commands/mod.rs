//! One module per subcommand, each with its `Args` and `run`.

mod ask;
mod cluster;
mod compare;
mod completions;
mod detect;
mod embed;
mod generate;
mod info;
mod regime;
mod score;
mod verify;

// Only the flags of the command that is run are built.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find the communities of a graph, their number, and whether there are any
    Detect(Box<detect::Args>),
    /// Find clusters among points: shapes in a table, vectors of texts, images or cells, or distances
    Cluster(cluster::Args),
    /// Find groups of items by asking as few pairs as it can whether they belong together
    Ask(Box<ask::Args>),
    /// Give each node a vector, such that nodes of one community lie close together
    Embed(embed::Args),
    /// Say which communities were kept, split, merged, born or lost between two results, and which nodes moved
    Compare(compare::Args),
    /// Compare found communities with the true ones
    ///
    /// Every node that TRUTH labels is scored. One that FOUND lacks, or leaves without a community,
    /// counts as a random guess would. Each score is 1 for the same groups under any names; overlap,
    /// ami, ari and onmi are near 0 for a guess.
    ///
    /// Where a node has several labels, the scores are onmi (overlapping mutual information) and f1. If TRUTH
    /// has such a node, the nodes that it lacks count too, as members of none of its communities.
    Score(score::Args),
    /// Draw a random graph with known communities
    Generate(generate::Args),
    /// Say what theory allows to be recovered from a model
    Regime(regime::Args),
    /// Check that a partition fits the regular model, or that none scores higher
    Verify(verify::Args),
    /// Show how a graph file is read, and what it holds
    Info(info::Args),
    /// Print the script that completes sbm's commands and flags in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Detect(args) => detect::run(&args),
            Self::Cluster(args) => cluster::run(&args),
            Self::Ask(args) => ask::run(&args),
            Self::Embed(args) => embed::run(&args),
            Self::Compare(args) => compare::run(&args),
            Self::Score(args) => score::run(&args),
            Self::Generate(args) => generate::run(&args),
            Self::Regime(args) => regime::run(&args),
            Self::Verify(args) => verify::run(&args),
            Self::Info(args) => info::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
