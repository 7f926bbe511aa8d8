use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sbm_core::{Partition, Scores, UNASSIGNED};
use sbm_detect::points::{Clusterer, Method, Metric};
use sbm_io::{Labels, PointReader};

/// The adjusted Rand index of point clustering on labelled sets, as a Markdown table
#[derive(clap::Args)]
pub struct Args {
    /// A folder with the folders points and vectors, or one of those. Each set is NAME.csv or NAME.npy with
    /// NAME.labels. In a table, label 0 is noise and is not scored. Vectors of length 1 are compared by the
    /// cosine. The scores in peers.tsv, if any, are shown too
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
}

/// A name, and the rest of a row.
type Row = (String, Vec<f64>);

pub fn run(args: &Args) -> Result<()> {
    let inner = ["points", "vectors"].map(|name| args.data.join(name));
    let inner: Vec<_> = inner.into_iter().filter(|folder| folder.is_dir()).collect();
    if inner.is_empty() {
        table(&args.data)
    } else {
        inner.iter().try_for_each(|folder| table(folder))
    }
}

fn table(folder: &Path) -> Result<()> {
    let files =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension == "csv" || extension == "npy")
    });
    files.sort();
    ensure!(!files.is_empty(), "{} holds no .csv or .npy file", folder.display());

    let (peers, peer_rows) = peers(&folder.join("peers.tsv"))?;
    let ours = ["sbm -k", "sbm", "best level", "triplet -k"].map(String::from);
    println!("\n| set | k | found | {} |", [&ours[..], &peers].concat().join(" | "));
    println!("|---|{}", "---:|".repeat(2 + ours.len() + peers.len()));
    let print = |name: &str, counts: &str, scores: &[f64]| {
        let cells: String = scores.iter().map(|score| format!(" {score:.3} |")).collect();
        println!("| {name} | {counts} |{cells}");
    };

    // Every third set in sorted order is held out.
    let (mut tuned, mut held_out) = (Vec::new(), Vec::new());
    for (number, file) in files.iter().enumerate() {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let ([classes, found], mut scores) = score(file)?;
        let theirs = peer_rows.iter().find(|row| row.0 == name);
        scores.extend(theirs.map_or(vec![f64::NAN; peers.len()], |row| row.1.clone()));
        let (part, mark) = if number % 3 == 2 { (&mut held_out, " †") } else { (&mut tuned, "") };
        print(&format!("{name}{mark}"), &format!("{classes} | {found}"), &scores);
        part.push(scores);
    }
    let all = [&tuned[..], &held_out].concat();
    for (name, part) in [("tuned on", tuned), ("held out †", held_out), ("all", all)] {
        let mean = |at: usize| part.iter().map(|row| row[at]).sum::<f64>() / part.len() as f64;
        let means: Vec<f64> = (0..ours.len() + peers.len()).map(mean).collect();
        print(&format!("**mean, {name} ({})**", part.len()), "|", &means);
    }
    Ok(())
}

/// The true and the found number of clusters, and our four scores.
fn score(file: &Path) -> Result<([usize; 2], Vec<f64>)> {
    let read = PointReader::default().read(file)?;
    let labels = Labels::read(file.with_extension("labels"))?.matched(&read.names);
    let is_table = file.extension().is_some_and(|extension| extension == "csv");
    let noise =
        labels.classes.position("0").filter(|_| is_table).map_or(UNASSIGNED, |class| class as u32);
    let classes = (0..read.names.len()).map(|point| labels.partition.get(point));
    let truth = Partition::from_keys(classes.map(|class| class.filter(|&class| class != noise)));

    let is_unit = read.points.to_dense().outer_iter().all(|row| (row.dot(&row) - 1.0).abs() < 0.01);
    let plain =
        Clusterer::default().metric(if is_unit { Metric::Cosine } else { Metric::Euclidean });
    let given = plain.clone().clusters(truth.community_count());
    let ari = |found: &Partition| Ok(Scores::new(found, &truth)?.ari);
    let of = |clusterer: Clusterer| ari(clusterer.cluster_any(&read.points)?.partition());
    let found = plain.clone().all_levels(true).cluster_any(&read.points)?;
    let best =
        found.levels().iter().map(ari).collect::<Result<Vec<_>>>()?.into_iter().fold(0.0, f64::max);
    let scores = vec![of(given.clone())?, of(plain)?, best, of(given.method(Method::Triplet))?];
    Ok(([truth.community_count(), found.supported_clusters()], scores))
}

/// The peers' names and their scores by set: the columns that end in `_ari`, or else those that follow a
/// set's name, size and classes.
fn peers(file: &Path) -> Result<(Vec<String>, Vec<Row>)> {
    if !file.exists() {
        return Ok(Default::default());
    }
    let text = fs::read_to_string(file)?;
    let mut lines = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let titles = lines.next().unwrap_or_default();
    let suffix = if titles.iter().any(|title| title.ends_with("_ari")) { "_ari" } else { "" };
    let titled = titles.iter().enumerate().skip(if suffix.is_empty() { 3 } else { 1 });
    let titled =
        titled.filter_map(|(at, title)| Some((at, title.strip_suffix(suffix)?.to_owned())));
    let (columns, names): (Vec<_>, _) = titled.filter(|own| !own.1.starts_with("released")).unzip();
    let row = |cells: Vec<&str>| {
        let score =
            |&at: &usize| cells.get(at).and_then(|cell| cell.parse().ok()).unwrap_or(f64::NAN);
        (cells[0].to_owned(), columns.iter().map(score).collect())
    };
    Ok((names, lines.map(row).collect()))
}
