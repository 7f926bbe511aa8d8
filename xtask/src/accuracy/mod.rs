//! `cargo xtask accuracy`: how right `sbm detect` is, wins and losses alike.

mod kinds;
mod levels;
mod public;
mod synthetic;
mod weighted;

use std::path::PathBuf;

use anyhow::Result;
use sbm_core::Partition;
use sbm_detect::Detection;

use public::Setting;

/// Measure the accuracy of detection on generated graphs, and on public ones with --data
#[derive(clap::Args)]
pub struct Args {
    /// A folder whose subfolders graphs and challenge hold NAME.edges, NAME.labels and, if there
    /// are other tools' scores, peers.tsv; whose networks/weighted, directed, signed and two-mode hold
    /// NAME.tsv.gz and NAME.labels;
    /// and whose unlabelled holds NAME.tsv.gz
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Run only these tables
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Table>,

    /// The first seed of the generated graphs
    #[arg(long, default_value_t = 1000)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Table {
    Planted,
    Limit,
    Noise,
    Lfr,
    Marks,
    WeightedNoise,
    Kinds,
    Levels,
    Challenge,
    Graphs,
    Weighted,
    Unlabelled,
    TwoMode,
    Signed,
    Directed,
    Roles,
}

pub fn run(args: &Args) -> Result<()> {
    let wanted = |table| args.only.is_empty() || args.only.contains(&table);
    let generated = [
        (Table::Planted, synthetic::planted as fn(u64) -> Result<()>),
        (Table::Limit, synthetic::limit),
        (Table::Noise, synthetic::noise),
        (Table::Lfr, synthetic::lfr),
        (Table::Marks, weighted::marks),
        (Table::WeightedNoise, weighted::noise),
        (Table::Kinds, kinds::planted),
        (Table::Levels, levels::planted),
    ];
    for (_, print) in generated.into_iter().filter(|(table, _)| wanted(*table)) {
        print(args.seed)?;
    }
    let all = Setting::default();
    let (held_out, directed) =
        (Setting { hold_out: true, ..all }, Setting { directed: true, ..all });
    let public = [
        (Table::Challenge, "challenge", Some(all)),
        (Table::Graphs, "graphs", Some(held_out)),
        (Table::Weighted, "networks/weighted", Some(all)),
        (Table::Unlabelled, "unlabelled", None),
        (Table::TwoMode, "networks/two-mode", Some(held_out)),
        (Table::Signed, "networks/signed", Some(held_out)),
        (Table::Directed, "networks/directed", Some(Setting { hold_out: true, ..directed })),
        (
            Table::Roles,
            "networks/directed",
            Some(Setting { roles: &["mushroom-body", "serengeti"], ..directed }),
        ),
    ];
    for (_, folder, setting) in public.into_iter().filter(|(table, ..)| wanted(*table)) {
        match (&args.data, setting) {
            (Some(data), Some(setting)) => public::labelled(&data.join(folder), setting)?,
            (Some(data), None) => public::unlabelled(&data.join(folder))?,
            (None, _) => println!("\nThe table of {folder} needs --data."),
        }
    }
    Ok(())
}

/// Starts a Markdown table.
fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// The expected calibration error: the gap between confidence and accuracy in ten bins of
/// confidence, weighted by their sizes. A node is right if its community is matched to its class.
fn calibration_error(found: &Detection, truth: &Partition) -> Result<f64> {
    let matches = found.partition().matching(truth)?;
    let (mut gaps, mut nodes) = ([0.0; 10], 0.0);
    for (node, community) in found.partition().assigned() {
        let Some(class) = truth.get(node) else { continue };
        let confidence = f64::from(found.confidence()[node].max(0.0));
        let right = matches[community as usize] == Some(class);
        gaps[((confidence * 10.0) as usize).min(9)] += confidence - f64::from(right);
        nodes += 1.0;
    }
    Ok(gaps.iter().map(|gap| gap.abs()).sum::<f64>() / nodes)
}
