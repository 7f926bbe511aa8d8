use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::value_parser;
use sbm_core::random;
use sbm_detect::points::{self, Clusterer, Method, Metric};
use sbm_io::{Column, ErrorKind, NamedPoints, PointReader, ResultTable};
use sbm_plot::Format;
use sbm_report::Clusters;

use crate::failure::{Usage, with_hint};
use crate::graph_args::{HEADING, TableArgs};
use crate::guides::{self, LabelFile};
use crate::outputs::Outputs;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm cluster points.csv -o clusters.csv --plot clusters.png
  sbm cluster flowers.csv --columns length,width --standardize -k 3
  sbm cluster vectors.npy --metric cosine --known labels.csv
  sbm cluster points.npy --sample-pairs 10")]
pub struct Args {
    /// The points: a CSV, TSV, Parquet or .xlsx table or a .npy array, one row each; - for standard input
    #[arg(value_name = "POINTS")]
    path: PathBuf,

    /// The number of clusters [default: found from the data]
    #[arg(short = 'k', long, value_name = "K", value_parser = value_parser!(u32).range(1..))]
    clusters: Option<u32>,

    /// How to cluster the graph of nearest neighbours
    #[arg(long, value_enum, default_value_t = MethodName::Density)]
    method: MethodName,

    /// Compare each point only with N random others, and find no neighbours
    #[arg(long, value_name = "N", conflicts_with = "method", value_parser = value_parser!(u32).range(1..))]
    sample_pairs: Option<u32>,

    /// The distance between points
    #[arg(long, value_enum, default_value_t = MetricName::Euclidean)]
    metric: MetricName,

    /// Bring each column to mean 0 and standard deviation 1
    #[arg(long, alias = "standardise")]
    standardize: bool,

    /// A table of points and their labels, which are kept and spread to the other points
    #[arg(long, value_name = "LABELS")]
    known: Option<PathBuf>,

    /// The seed of --method triplet and --sample-pairs
    #[arg(long, value_name = "N", default_value_t = random::DEFAULT_SEED)]
    seed: u64,

    /// Where to write the result: .tsv, .csv, .json or .parquet [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write a summary as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Draw the points by cluster, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// The coordinates, by name or by position from 1 [default: all numbers but ids and labels]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = HEADING)]
    columns: Vec<Column>,

    /// The column that names the points [default: one that looks like it, else row numbers from 0]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    id: Option<Column>,

    #[command(flatten)]
    table: TableArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// Cut at valleys of density and at necks
    Density,
    /// k-means on the triplet-loss embedding, as in the paper
    Triplet,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MetricName {
    Euclidean,
    Cosine,
}

impl Args {
    fn method(&self) -> Method {
        match (self.sample_pairs, self.method) {
            (Some(each), _) => Method::SampledPairs(each as usize),
            (None, MethodName::Density) => Method::Density,
            (None, MethodName::Triplet) => Method::Triplet,
        }
    }

    fn metric(&self) -> Metric {
        match self.metric {
            MetricName::Euclidean => Metric::Euclidean,
            MetricName::Cosine => Metric::Cosine,
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let format = args.plot.as_ref().map(Format::from_path).transpose();
    let format = format.map_err(|error| Usage(format!("--plot: {error}")))?;
    let mut outputs = Outputs::new([&args.path].into_iter().chain(&args.known))?;
    let output = outputs.table(args.output.as_deref())?;
    let report = outputs.optional(args.report.as_deref())?;
    let plot = outputs.optional(args.plot.as_deref())?;

    let known = LabelFile::read(args.known.as_deref())?;
    let read = read(args)?;
    ResultTable::check(&output, &read.names)?;
    let clusterer = Clusterer::default().method(args.method()).metric(args.metric());
    let mut clusterer = clusterer.standardize(args.standardize).seed(args.seed);
    if let Some(clusters) = args.clusters {
        clusterer = clusterer.clusters(clusters as usize);
    }
    let sbm_report::Guides { known, class_names: classes, .. } =
        guides::join(known, None, &read.names)?;
    if let Some(known) = known {
        clusterer = clusterer.known(known);
    }

    let start = Instant::now();
    let found = clusterer.cluster(&read.points)?;
    let clusters = Clusters {
        read: &read,
        found: &found,
        method: args.method(),
        metric: args.metric(),
        standardize: args.standardize,
        seed: args.seed,
    };
    summarise(args, &clusters, start.elapsed().as_secs_f64());

    if let Some((plot, format)) = plot.zip(format) {
        plot.save(&clusters.picture(classes.as_ref())?.render(format)?)?;
    }
    if let Some(report) = report {
        report.save(format!("{:#}\n", clusters.report()).as_bytes())?;
    }
    let table = ResultTable::new(&read.names, found.partition()).confidence(found.confidence());
    Ok(table.class_names(classes.as_ref()).write(output)?)
}

fn read(args: &Args) -> Result<NamedPoints> {
    let reader = PointReader::default().table(args.table.options()).sheet(args.table.sheet.clone());
    let read = reader.columns(args.columns.clone()).id(args.id.clone()).read(&args.path);
    let read = read.map_err(|error| {
        with_hint(error, |kind| {
            matches!(kind, ErrorKind::Columns(_)).then_some("choose with --columns and --id")
        })
    })?;
    tracing::info!("read {} points ({read})", read.names.len());
    read.notes.iter().for_each(|note| tracing::info!("note: {note}"));
    if !args.standardize
        && let Some([(narrow, least), (wide, most)]) = points::uneven_scales(read.points.view())
    {
        let (narrow, wide, ratio) = (&read.columns[narrow], &read.columns[wide], most / least);
        tracing::info!(
            "note: {wide} varies {ratio:.0} times as much as {narrow}; if their units differ, pass --standardize"
        );
    }
    Ok(read)
}

fn summarise(args: &Args, clusters: &Clusters, seconds: f64) {
    let found = clusters.found;
    let (sizes, supported) = (found.partition().sizes(), found.supported_clusters());
    let listed: Vec<String> =
        sizes.iter().take(Clusters::MOST_LISTED).map(usize::to_string).collect();
    let (listed, more) =
        (listed.join(", "), if sizes.len() > Clusters::MOST_LISTED { ", ..." } else { "" });
    match sizes.len() {
        1 if supported == 1 => {
            tracing::info!("no structure: the points form one cluster ({seconds:.2} s)")
        }
        1 => tracing::info!("1 cluster of {listed} points ({seconds:.2} s)"),
        count => tracing::info!("{count} clusters of {listed}{more} points ({seconds:.2} s)"),
    }
    if args.known.is_none() && args.clusters.is_some_and(|asked| asked as usize != supported) {
        tracing::info!("note: without -k the number of clusters would be {supported}");
    }
    match clusters.unassigned() {
        0 => {}
        count if args.known.is_some() => tracing::info!(
            "note: no known label reaches {count} points; a larger -k gives them clusters of their own"
        ),
        count => {
            tracing::info!("note: {count} points have no cluster: a zero vector has no direction")
        }
    }
    if !found.converged() {
        tracing::warn!("the method was cut off before it came to rest");
    }
}
