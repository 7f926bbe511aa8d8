use sbm_io::NamedGraph;
use serde_json::Value;

use crate::graph_args::GraphArgs;
use crate::outputs::{print, print_json};
use crate::terminal::printable;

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
    let NamedGraph { graph, reading, .. } =
        args.graph.reader().read(&args.graph.path).map_err(GraphArgs::explain)?;
    let facts = sbm_report::facts(&graph, &reading)?;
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
    GraphArgs::advise(&reading);
    Ok(())
}
