use std::path::PathBuf;

use anyhow::{anyhow, bail};
use sbm_convex::Convex;
use sbm_core::{Graph, Partition};
use sbm_io::{NamedGraph, Names};
use spectral_bh::regular::{self, Degrees, Violation};

use crate::graph_args::GraphArgs;
use crate::label_file;
use crate::outputs::{Outputs, print};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm verify g.tsv sides.tsv              has every node the same d1 and d2?
  sbm verify g.tsv groups.tsv --convex    is no partition better?

The exit status is 1 where the check fails.")]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,

    /// A table of nodes and labels, such as a result of `sbm detect`
    labels: PathBuf,

    /// Prove instead that no partition has more inner edges, less λ for each inner pair
    #[arg(long)]
    convex: bool,

    /// That λ [default: one that suits the partition]
    #[arg(long, requires = "convex")]
    lambda: Option<f64>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    Outputs::new([&args.graph.path, &args.labels])?;
    let NamedGraph { graph, names, .. } = args.graph.undirected().read()?;
    let labels = label_file::read(&args.labels, false)?;
    labels.check_sides(&names)?;
    let matched = labels.matched(&names);
    if let Some(first) = &matched.first_unknown {
        tracing::warn!("{} labelled nodes are not in the graph, such as {first}", matched.unknown);
    }
    if args.convex {
        return convex(&graph, &matched.partition, args.lambda);
    }
    let Degrees { d1, d2 } = regular::verify(&graph, &matched.partition)
        .map_err(|violation| explain(&violation, &names))?;
    print(format_args!(
        "valid: every node has d1 = {d1} neighbours on its side and d2 = {d2} across"
    ))
}

/// Names the node at fault.
pub fn explain(violation: &Violation, names: &Names) -> anyhow::Error {
    let name =
        violation.node().map_or_else(String::new, |node| format!("node {}", names.text(node)));
    anyhow!(violation.to_string().replacen("a node", &name, 1))
}

fn convex(graph: &Graph, partition: &Partition, lambda: Option<f64>) -> anyhow::Result<()> {
    let solver = lambda.map_or(Convex::default(), |lambda| Convex::default().lambda(lambda));
    let found = solver.certify(graph, partition)?;
    let (lambda, objective) = (found.lambda, found.objective);
    if found.partition != partition.canonical() {
        bail!(
            "not optimal at λ = {lambda}: `sbm detect --method convex --lambda {lambda}` looks for a better partition, and one scores {objective:.3}"
        );
    }
    if !found.certified {
        bail!(
            "not proved at λ = {lambda}: the partition scores {objective:.3}, and the bound is {:.3}",
            found.bound
        );
    }
    print(format_args!("optimal: no partition scores more than {objective:.3} at λ = {lambda}"))
}
