use sbm_gen::{Analysis, Condition};
use serde_json::{Value, json};

use crate::model_args::{HeterogeneousArgs, PlantedArgs, RegularArgs};
use crate::outputs::{print, print_json};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm regime planted --nodes 100000 --degree 4 --snr 1.6
  sbm regime heterogeneous --sizes 4x5,8x35 --p 1,0.8 --q 0.01
  sbm regime regular --d1 10 --d2 3 --json

The regimes, from least to most: impossible, undetermined, detection, partial, almost exact, exact.")]
pub struct Args {
    #[command(subcommand)]
    model: Model,

    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Model {
    /// Equal blocks, by mean degree and signal-to-noise ratio
    Planted(PlantedArgs),
    /// Clusters of their own sizes and densities, over one background
    Heterogeneous(HeterogeneousArgs),
    /// Two sides, where every node has d1 neighbours on its own and d2 on the other
    Regular(RegularArgs),
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let analysis = match &args.model {
        Model::Planted(model) => model.model().regime()?,
        Model::Heterogeneous(model) => model.model()?.regime()?,
        Model::Regular(model) => model.model().regime()?,
    };
    if args.json { print_json(&as_json(&analysis)) } else { print(as_text(&analysis).join("\n")) }
}

fn as_json(analysis: &Analysis) -> Value {
    let condition = |&Condition { purpose, formula, left, right, holds, .. }: &Condition| json!({ "for": purpose, "formula": formula, "left": left, "right": right, "ratio": left / right, "holds": holds });
    json!({
        "regime": analysis.regime.to_string(),
        "reason": analysis.reason,
        "mean_degree": analysis.mean_degree,
        "snr": analysis.snr,
        "kesten_stigum_threshold": analysis.kesten_stigum,
        "chernoff_hellinger": analysis.chernoff_hellinger,
        "error_scale": analysis.error_scale,
        "bayes_overlap": analysis.bayes_overlap,
        "relative_densities": analysis.relative_densities,
        "conditions": analysis.conditions.iter().map(condition).collect::<Vec<_>>(),
    })
}

fn as_text(analysis: &Analysis) -> Vec<String> {
    let row = |name: &str, text: &str| format!("{name:<21}{text}");
    let mut lines = vec![row("regime", &analysis.regime.to_string()), row("", &analysis.reason)];
    let numbers = [
        ("mean degree", Some(analysis.mean_degree), ""),
        ("SNR", analysis.snr, ""),
        ("Kesten–Stigum", analysis.kesten_stigum, "detection is efficient above this SNR"),
        (
            "Chernoff–Hellinger",
            analysis.chernoff_hellinger,
            "exact recovery needs more than 1 if all p are small",
        ),
        ("error scale", analysis.error_scale, "roughly a node's chance to resemble another block"),
        (
            "Bayes overlap",
            analysis.bayes_overlap.map(|x| (x * 1e3).round() / 1e3),
            "the best of any method, as the graph grows",
        ),
    ];
    for (name, value, remark) in numbers {
        lines.extend(
            value.map(|value| row(name, format!("{:<12}{remark}", short(value)).trim_end())),
        );
    }
    if !analysis.relative_densities.is_empty() {
        let run = |equal: &[f64]| match equal.len() {
            1 => short(equal[0]),
            count => format!("{} ({count} times)", short(equal[0])),
        };
        let runs: Vec<_> = analysis.relative_densities.chunk_by(|a, b| a == b).map(run).collect();
        lines.push(row("relative densities ρ", &runs.join(", ")));
    }
    for Condition { purpose, formula, left, right, holds, .. } in &analysis.conditions {
        let verdict = match holds {
            Some(true) => "holds".into(),
            Some(false) => "does not hold".into(),
            None => format!("ratio {}", short(left / right)),
        };
        lines.push(row(purpose, formula));
        lines.push(row("", &format!("  {} against {}: {verdict}", short(*left), short(*right))));
    }
    if analysis.conditions.iter().any(|condition| condition.holds.is_none()) {
        lines.push("\nThe ratios are no verdicts: those conditions are only sufficient, and ≳ hides a constant.".into());
    }
    lines
}

fn short(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-3 {
        format!("{value:.2e}")
    } else {
        ((value * 1e6).round() / 1e6).to_string()
    }
}
