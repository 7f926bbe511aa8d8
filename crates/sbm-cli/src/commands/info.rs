use sbm_core::EdgeSource;
use sbm_io::{ErrorKind, NamedGraph, Reading};
use serde_json::{Value, json};

use crate::graph_args::GraphArgs;
use crate::outputs::{print, print_json};
use crate::terminal::printable;

/// Show how a graph file is read, and what it holds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm info edges.csv
  sbm info calls.csv --source caller --target callee --weight minutes
  zcat web.txt.gz | sbm info - --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    graph: GraphArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let NamedGraph { graph, reading, .. } = read(&args.graph)?;
    let facts = facts(&graph, &reading)?;
    if args.json {
        return print_json(&facts);
    }
    for (key, value) in facts.as_object().into_iter().flatten() {
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let text = match value {
                Value::Null if key == "weights" => "none".into(),
                Value::Null => continue,
                Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
                Value::String(text) => printable(text),
                other => other.to_string(),
            };
            print(format_args!("{:<19}{text}", key.replace('_', " ")))?;
        }
    }
    Ok(())
}

/// Matrices from numerical work often have negative entries, and their pattern is still a graph.
fn read(args: &GraphArgs) -> anyhow::Result<NamedGraph> {
    let read = match args.reader().read(&args.path) {
        Err(error)
            if matches!(error.kind(), ErrorKind::NegativeEntry(_)) && args.path.is_file() =>
        {
            tracing::warn!(
                "{error}; this is its pattern, which other commands read with --unweighted"
            );
            args.reader().unweighted(true).read(&args.path)
        }
        read => read,
    };
    read.map_err(GraphArgs::explain)
}

pub fn facts(graph: &dyn EdgeSource, reading: &Reading) -> anyhow::Result<Value> {
    let nodes = graph.node_count();
    let components = graph.components()?.sizes();
    let end = |end: usize| reading.columns.as_ref().map(|columns| &columns[end]);
    Ok(json!({
        "nodes": nodes,
        "edges": graph.edge_count(),
        "format": reading.format.to_string(),
        "separator": reading.separator,
        "header": reading.header,
        "source": end(0),
        "target": end(1),
        "weights": reading.weights,
        "direction": reading.direction.to_string(),
        "two_mode": reading.two_mode.map(|[first, second]| format!("{first} and {second} nodes")),
        "entries": reading.entries,
        "loops": reading.loops,
        "zero_weights": reading.zero_weights,
        "repeats": reading.repeats,
        "isolated": reading.isolated,
        "components": components.len(),
        "largest_component": components.first(),
        "mean_degree": (2e3 * graph.edge_count() as f64 / nodes as f64).round() / 1e3,
        "largest_degree": (0..nodes).map(|node| graph.degree(node)).max(),
        "notes": reading.notes,
    }))
}
