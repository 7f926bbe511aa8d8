//! Tables on labelled graphs from a folder, beside other tools' scores.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sbm_core::Scores;
use sbm_detect::Detector;
use sbm_io::{GraphReader, Labels};
use sbm_model::Pooled;

use super::levels::best_level;
use super::{calibration_error, heading};

/// The columns of peers.tsv that are shown, if it has them.
const PEERS: [&str; 5] =
    ["leiden", "infomap", "graph_tool", "graph_tool_sbm", "regularised_spectral_k"];
const SEEDS: u64 = 5;

/// How a table's graphs are run.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// Every third name in sorted order is averaged apart. No setting was chosen on those graphs.
    pub hold_out: bool,
    pub directed: bool,
    /// If there are any, only these graphs are run, and for roles.
    pub roles: &'static [&'static str],
}

pub fn labelled(folder: &Path, Setting { hold_out, directed, roles }: Setting) -> Result<()> {
    let peers = peers(folder);
    let own = [
        "graph",
        "classes",
        "found",
        "AMI",
        "AMI with -k",
        "AMI of the best level",
        "ARI between seeds",
        "calibration error",
    ];
    let mut shown = PEERS.to_vec();
    shown.retain(|peer| peers.keys().any(|key| key.1 == *peer));
    heading(&folder.display().to_string(), &[&own[..], &shown].concat());

    let mut parts = [Vec::new(), Vec::new()];
    let mut graphs = graphs(folder)?;
    graphs.retain(|graph| roles.is_empty() || roles.contains(&&*graph.0));
    let detector = Detector::default().roles(!roles.is_empty());
    for (index, (name, path)) in graphs.iter().enumerate() {
        let input = GraphReader::default().directed(directed.then_some(true)).read(path)?;
        let truth =
            Labels::read(folder.join(format!("{name}.labels")))?.matched(&input.names).partition;
        let runs = |detector: Detector| {
            let run = |seed| detector.clone().seed(seed).detect(&input.graph);
            (0..SEEDS).map(run).collect::<Result<Vec<_>, _>>()
        };
        let free = runs(detector.clone().all_levels(true))?;
        let fixed = runs(detector.clone().communities(truth.community_count()))?;
        let mut row = vec![0.0; 5];
        for (seed, found) in free.iter().enumerate() {
            let next = free[(seed + 1) % free.len()].partition();
            let scores = [
                Scores::new(found.partition(), &truth)?.ami,
                Scores::new(fixed[seed].partition(), &truth)?.ami,
                best_level(found.levels(), &truth)?,
                Scores::new(found.partition(), next)?.ari,
                calibration_error(found, &truth)?,
            ];
            row.iter_mut().zip(scores).for_each(|(mean, score)| *mean += score / SEEDS as f64);
        }
        row.extend(
            shown.iter().map(|&peer| *peers.get(&(name.clone(), peer.into())).unwrap_or(&f64::NAN)),
        );
        let held_out = hold_out && index % 3 == 2;
        let mark = if held_out { " (held out)" } else { "" };
        println!(
            "| {name}{mark} | {} | {} |{}",
            truth.community_count(),
            free[0].communities() - free[0].fragments(),
            cells(row.iter().copied())
        );
        parts[usize::from(held_out)].push(row);
    }
    let all = parts.concat();
    let means = [("mean, tuned on", &parts[0]), ("mean, held out", &parts[1]), ("mean", &all)];
    for (title, rows) in means.into_iter().skip(if hold_out { 0 } else { 2 }) {
        let mean =
            |column: usize| rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64;
        println!("| **{title}** | | |{}", cells((0..5 + shown.len()).map(mean)));
    }
    Ok(())
}

pub fn unlabelled(folder: &Path) -> Result<()> {
    let peers = peers(folder);
    heading(
        &folder.display().to_string(),
        &["graph", "found", "modularity", "Leiden's", "least ratio of five seeds"],
    );
    for (name, path) in graphs(folder)? {
        let graph = GraphReader::default().read(path)?.graph;
        let run = |seed| -> Result<_> {
            let found = Detector::default().seed(seed).detect(&graph)?;
            Ok((found.communities(), Pooled::of(&graph, found.partition())?.modularity(1.0)))
        };
        let runs = (0..SEEDS).map(run).collect::<Result<Vec<_>>>()?;
        let leiden = *peers.get(&(name.clone(), "leiden_modularity".into())).unwrap_or(&f64::NAN);
        let least = runs.iter().map(|run| run.1).fold(1.0, f64::min);
        println!(
            "| {name} | {} |{}",
            runs[0].0,
            cells([runs[0].1, leiden, least / leiden].into_iter())
        );
    }
    Ok(())
}

/// The name and the file of each graph in `folder`, by name.
fn graphs(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let named = |entry: fs::DirEntry| {
        let file = entry.file_name().to_string_lossy().into_owned();
        Some((
            file.strip_suffix(".edges").or(file.strip_suffix(".tsv.gz"))?.to_owned(),
            entry.path(),
        ))
    };
    let mut graphs: Vec<_> = entries.flatten().filter_map(named).collect();
    graphs.sort();
    Ok(graphs)
}

fn cells(values: impl Iterator<Item = f64>) -> String {
    values
        .map(|value| if value.is_nan() { " |".into() } else { format!(" {value:.3} |") })
        .collect()
}

/// Scores by graph and tool, from the peers.tsv in `folder` or beside it.
fn peers(folder: &Path) -> HashMap<(String, String), f64> {
    let files = [folder.join("peers.tsv"), folder.with_file_name("peers.tsv")];
    let table = files.iter().find_map(|file| fs::read_to_string(file).ok()).unwrap_or_default();
    let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let (mut scores, name) =
        (HashMap::new(), header.iter().position(|&title| title == "name").unwrap_or(0));
    for row in rows {
        let numbers =
            header.iter().zip(&row).filter_map(|(tool, cell)| Some((tool, cell.parse().ok()?)));
        scores.extend(numbers.map(|(tool, score)| ((row[name].into(), tool.to_string()), score)));
    }
    scores
}
