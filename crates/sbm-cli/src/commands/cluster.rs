use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use sbm_core::random;
use sbm_detect::points::{self, Clusterer, Method, Metric};
use sbm_io::{
    Column, ErrorKind, NamedPoints, PointReader, ResultTable, check_embedding_format,
    write_embedding_in_order,
};
use sbm_report::{Clusters, Named};

use crate::failure::{Usage, with_hint};
use crate::graph_args::{HEADING, TableArgs};
use crate::guides::{self, LabelFile};
use crate::level_args::{LevelArgs, SHAPING};
use crate::outputs::{Outputs, Plot, page_title};

const OUTPUT: &str = "Output";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm cluster points.csv -o clusters.csv --plot clusters.png
  sbm cluster flowers.csv --columns length,width --standardize -k 3
  sbm cluster texts.npy --metric cosine --levels --describe topics.csv --plot map.html
  sbm cluster distances.csv --metric precomputed --outliers
  sbm cluster cells.npy --known labels.csv --map places.csv
  sbm cluster points.npy --sample-pairs 10")]
pub struct Args {
    /// The points: a CSV, TSV, Parquet or .xlsx table, a .npy array or a sparse .npz or .mtx, one row each; - for standard input
    #[arg(value_name = "POINTS")]
    path: PathBuf,

    /// The number of clusters [default: found from the data]
    #[arg(short = 'k', long, value_name = "K", conflicts_with_all = SHAPING, value_parser = value_parser!(u32).range(1..))]
    clusters: Option<u32>,

    /// How to cluster the graph of nearest neighbours
    #[arg(long, value_enum, default_value_t = MethodName::Density)]
    method: MethodName,

    /// Compare each point only with N random others, and find no neighbours
    #[arg(long, value_name = "N", conflicts_with = "method", conflicts_with_all = SHAPING, value_parser = value_parser!(u32).range(1..))]
    sample_pairs: Option<u32>,

    /// The distance between points
    #[arg(long, value_enum, default_value_t = MetricName::Euclidean)]
    metric: MetricName,

    /// Bring each column to mean 0 and standard deviation 1
    #[arg(long, alias = "standardise")]
    standardize: bool,

    /// A table of points and their labels, which are kept and spread to the other points
    #[arg(long, value_name = "LABELS", conflicts_with_all = SHAPING)]
    known: Option<PathBuf>,

    /// The neighbours that each point is linked to [default: 15]
    #[arg(long, alias = "neighbours", value_name = "N", value_parser = value_parser!(u32).range(5..=1000), conflicts_with = "sample_pairs")]
    neighbors: Option<u32>,

    /// Leave points whose outlier score is above 0.5 without a cluster
    #[arg(long, conflicts_with = "sample_pairs")]
    outliers: bool,

    /// The seed of the map, the limits on size, --method triplet and --sample-pairs
    #[arg(long, value_name = "N", default_value_t = random::DEFAULT_SEED)]
    seed: u64,

    #[command(flatten)]
    levels: LevelArgs,

    /// Where to write the result: .tsv, .csv, .json or .parquet [default: standard output]
    #[arg(short, long, value_name = "FILE", help_heading = OUTPUT)]
    output: Option<PathBuf>,

    /// Write a row for each cluster, with its size, parent, most typical points and closest clusters: .tsv, .csv, .json or .parquet
    #[arg(long, value_name = "TABLE", conflicts_with = "sample_pairs", help_heading = OUTPUT)]
    describe: Option<PathBuf>,

    /// Write two coordinates for each point, which keep alike points together: .tsv, .csv or .npy
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    map: Option<PathBuf>,

    /// Write a summary as JSON
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    report: Option<PathBuf>,

    /// Draw the points by cluster: .html for a page to zoom and search, or .svg or .png
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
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
    /// The length of the straight line
    Euclidean,
    /// The angle, as is usual for texts
    Cosine,
    /// POINTS is a square matrix of the distances
    Precomputed,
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
            MetricName::Precomputed => Metric::Precomputed,
        }
    }

    fn clusterer(&self) -> Clusterer {
        let count = |flag: Option<u32>| flag.map(|count| count as usize);
        let clusterer = Clusterer::default()
            .method(self.method())
            .metric(self.metric())
            .standardize(self.standardize)
            .neighbors(count(self.neighbors))
            .outliers(self.outliers)
            .all_levels(self.levels.all)
            .level(self.levels.level)
            .min_size(self.levels.min_size)
            .max_size(self.levels.max_size)
            .seed(self.seed);
        count(self.clusters).into_iter().fold(clusterer, Clusterer::clusters)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let clusterer = args.clusterer();
    clusterer.check_settings().map_err(|fault| Usage(fault.to_string()))?;
    let mut outputs = Outputs::new([&args.path].into_iter().chain(&args.known))?;
    let output = outputs.table(args.output.as_deref())?;
    let report = outputs.optional(args.report.as_deref())?;
    let described = outputs.optional_table(args.describe.as_deref())?;
    let plot = outputs.plot(args.plot.as_deref())?;
    let map = outputs.optional(args.map.as_deref())?;
    map.as_ref().map(check_embedding_format).transpose()?;

    let known = LabelFile::read(args.known.as_deref(), false)?;
    let read = read(args)?;
    ResultTable::check(&output, &read.names)?;
    let sbm_report::Guides { known, class_names: classes, .. } =
        guides::join(known, None, &read.names)?;
    if known.as_ref().is_some_and(|known| known.partition().assigned().count() == read.names.len())
    {
        tracing::warn!(
            "every point has a known label; if one such as -1 means unknown, leave its cells empty"
        );
    }
    let needs_map = map.is_some() || plot.is_some() && Clusters::needs_map(&read, args.metric());
    let clusterer = known.into_iter().fold(clusterer.map(needs_map), Clusterer::known);
    let found = clusterer.cluster_any(&read.points)?;
    let clusters = Clusters {
        read: &read,
        found: &found,
        method: args.method(),
        metric: args.metric(),
        standardize: args.standardize,
        seed: args.seed,
    };
    summarise(args, &clusters);

    let mut table = ResultTable::new(&read.names, found.partition())
        .confidence(found.confidence())
        .class_names(classes.as_ref())
        .order(&read.order);
    if args.sample_pairs.is_none() {
        table = table.shares("outlier", found.outlier_scores());
    }
    table.levels(if args.levels.all { found.levels() } else { &[] }).write(output)?;
    if let Some(report) = report {
        report.save(format!("{:#}\n", clusters.report()).as_bytes())?;
    }
    if let Some((output, places)) = map.zip(found.map()) {
        write_embedding_in_order(output, &read.names, places, &read.order)?;
    }
    let page = match plot {
        Some((output, Plot::Picture(format))) => {
            output.save(&clusters.picture(classes.as_ref())?.render(format)?).map(|()| None)?
        }
        page => page.map(|page| page.0),
    };
    if described.is_some() || page.is_some() {
        let graph = found.graph()?;
        let named = Named::new(&clusters, &graph, &read.names, classes.as_ref())?;
        described.map(|output| named.describe(args.levels.all, output)).transpose()?;
        if let Some(output) = page {
            output.save(named.page(&page_title(&args.path))?.as_bytes())?;
        }
    }
    Ok(())
}

fn read(args: &Args) -> Result<NamedPoints> {
    let reader = PointReader::default().table(args.table.options()).sheet(args.table.sheet.clone());
    let reader = reader.square(args.metric() == Metric::Precomputed);
    let read = reader.columns(args.columns.clone()).id(args.id.clone()).read(&args.path);
    let read = read.map_err(|error| {
        with_hint(error, |kind| {
            matches!(kind, ErrorKind::Columns(_)).then_some("choose with --columns and --id")
        })
    })?;
    tracing::info!("read {} points ({read})", read.names.len());
    read.notes.iter().for_each(|note| tracing::info!("note: {note}"));
    if !args.standardize
        && args.metric() == Metric::Euclidean
        && let Some([(narrow, least), (wide, most)]) = points::uneven_scales(&read.points)
    {
        let (narrow, wide, ratio) = (&read.columns[narrow], &read.columns[wide], most / least);
        tracing::info!(
            "note: {wide} varies {ratio:.0} times as much as {narrow}; if their units differ, pass --standardize"
        );
    }
    Ok(read)
}

fn summarise(args: &Args, clusters: &Clusters) {
    let (found, supported) = (clusters.found, clusters.found.supported_clusters());
    clusters.summary().iter().for_each(|line| tracing::info!("{line}"));
    if args.known.is_none() && args.clusters.is_some_and(|asked| asked as usize != supported) {
        tracing::info!("note: without -k the number of clusters would be {supported}");
    }
    let unplaced = found.outlier_scores().iter().filter(|score| score.is_nan()).count();
    match if args.sample_pairs.is_some() { clusters.unassigned() } else { unplaced } {
        0 => {}
        count if args.known.is_some() => tracing::info!(
            "note: no known label reaches {count} points; a larger -k gives them clusters of their own"
        ),
        count => tracing::info!("note: {count} points are zero vectors, which have no direction"),
    }
    if !found.converged() {
        tracing::warn!("the method was cut off before it came to rest");
    }
}
