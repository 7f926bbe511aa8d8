use std::path::PathBuf;

use sbm_core::random::DEFAULT_SEED;
use sbm_core::{Memberships, Partition, progress};
use sbm_gen::{Affiliation, Analysis, BlockModel, CoverSample, Lfr, MarkedEdge, Marks, Sample};
use sbm_io::{
    Names, Output, check_edges_format, limits, write_edge_table, write_edges, write_labels,
    write_memberships,
};

use crate::failure::Usage;
use crate::memory;
use crate::model_args::{HeterogeneousArgs, PlantedArgs, RegularArgs};
use crate::outputs::Outputs;

const MARKS: &str = "Signs, layers and direction";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm generate planted --nodes 100000 --degree 4 --snr 1.6 -o g.tsv --truth truth.tsv
  sbm generate planted --degree 10 --snr 0 --signs 0.8 -o g.tsv --truth truth.tsv
  sbm generate heterogeneous --sizes 290,10 --p 0.6,1 --q 0.08 | sbm detect - --method convex
  sbm generate regular --nodes 4000 --d1 6 --d2 3 -o g.tsv
  sbm generate lfr --nodes 50000 --mixing 0.5 -o g.csv.gz --truth truth.csv
  sbm generate lfr --overlap 0.3 -o g.tsv --truth truth.tsv
  sbm generate affiliation --nodes 5000 -k 150 -o g.tsv --truth truth.tsv")]
pub struct Args {
    #[command(subcommand)]
    model: Model,

    /// Where the edges go: .tsv, .csv or .mtx, also with .gz or .zst [default: standard output]
    #[arg(short, long, global = true, value_name = "GRAPH", help_heading = "Output")]
    output: Option<PathBuf>,

    /// Where each node's community goes
    #[arg(long, global = true, value_name = "LABELS", help_heading = "Output")]
    truth: Option<PathBuf>,

    /// The same seed gives the same graph
    #[arg(long, global = true, value_name = "N", default_value_t = DEFAULT_SEED, help_heading = "Output")]
    seed: u64,

    /// Add signs that agree with the communities with this probability; 0.5 is random
    #[arg(long, global = true, value_name = "P", help_heading = MARKS)]
    signs: Option<f64>,

    /// Add two layers, of which 0 has an edge within a community, and 1 an edge between two, with
    /// this probability
    #[arg(long, global = true, value_name = "P", help_heading = MARKS)]
    layers: Option<f64>,

    /// Add direction, with this share of the edges between communities pointing round a cycle
    #[arg(long, global = true, value_name = "P", help_heading = MARKS)]
    cycle: Option<f64>,
}

#[derive(clap::Subcommand)]
enum Model {
    /// Equal blocks, by mean degree and signal-to-noise ratio
    Planted {
        #[command(flatten)]
        model: PlantedArgs,

        /// Put half of each block on either of two sides, and every edge between the sides
        #[arg(long)]
        two_mode: bool,
    },
    /// Clusters of their own sizes and densities, over one background
    Heterogeneous(HeterogeneousArgs),
    /// Two sides, where every node has d1 neighbours on its own and d2 on the other
    Regular(RegularArgs),
    /// The Lancichinetti-Fortunato-Radicchi benchmark: power-law degrees and community sizes
    Lfr(LfrArgs),
    /// Overlapping communities that each give their members edges, so that a node in several has more
    Affiliation(AffiliationArgs),
}

#[derive(clap::Args)]
struct AffiliationArgs {
    /// The number of nodes
    #[arg(long, short, value_name = "N", default_value_t = 1000)]
    nodes: usize,

    /// The number of communities
    #[arg(short = 'k', long, value_name = "K", default_value_t = 10)]
    communities: usize,

    /// The share of the nodes that are in several communities
    #[arg(long, value_name = "SHARE", default_value_t = 0.3)]
    overlap: f64,

    /// The communities of each of those nodes
    #[arg(long, value_name = "N", default_value_t = 2)]
    memberships: usize,

    /// The mean number of edges that a community gives each member
    #[arg(long, value_name = "D", default_value_t = 12.0)]
    degree: f64,

    /// The mean number of edges that each node has to any others
    #[arg(long, value_name = "D", default_value_t = 2.0)]
    background: f64,
}

#[derive(clap::Args)]
struct LfrArgs {
    /// The number of nodes
    #[arg(long, short, value_name = "N", default_value_t = 1000)]
    nodes: usize,

    /// The share of each node's edges that leave its community
    #[arg(long, value_name = "MU", default_value_t = 0.3)]
    mixing: f64,

    /// The mean degree
    #[arg(long, value_name = "D", default_value_t = 20.0)]
    degree: f64,

    /// The largest degree
    #[arg(long, value_name = "D", default_value_t = 50)]
    max_degree: usize,

    /// The exponent of the degrees' power law
    #[arg(long, value_name = "EXPONENT", default_value_t = 2.0)]
    degree_exponent: f64,

    /// The least size of a community
    #[arg(long, value_name = "N", default_value_t = 20)]
    min_size: usize,

    /// The largest size of a community
    #[arg(long, value_name = "N", default_value_t = 100)]
    max_size: usize,

    /// The exponent of the sizes' power law
    #[arg(long, value_name = "EXPONENT", default_value_t = 1.0)]
    size_exponent: f64,

    /// The share of the nodes that are in several communities, and divide their edges among them
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    overlap: f64,

    /// The communities of each of those nodes
    #[arg(long, value_name = "N", default_value_t = 2, requires = "overlap")]
    memberships: usize,
}

impl Model {
    /// Refuses at once what could not be read back, or would surely not fit.
    fn check_size(&self) -> anyhow::Result<()> {
        // The first two hold each node's place and community. The others hold their edges as well.
        let (nodes, held_degree) = match self {
            Self::Planted { model, .. } => (model.nodes, 0.0),
            Self::Heterogeneous(model) => (model.nodes(), 0.0),
            Self::Regular(model) => (model.nodes, model.d1 as f64 + model.d2 as f64),
            Self::Lfr(model) => (model.nodes, model.degree),
            Self::Affiliation(model) => (model.nodes, model.degree + model.background),
        };
        anyhow::ensure!(
            nodes <= limits::NODES,
            "{nodes} nodes are more than the limit of {}",
            limits::NODES
        );
        // A degree beyond the nodes is the model's fault to name.
        let held_degree = if held_degree < nodes as f64 { held_degree } else { 0.0 };
        memory::require((nodes as f64 * (8.0 + 8.0 * held_degree)) as usize, "the graph")
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut outputs = Outputs::new([""; 0])?;
    let Args { signs, layers, cycle, seed, .. } = *args;
    let marks = Marks { signs, layers, cycle, seed };
    let files = Files {
        marks,
        edges: outputs.main(args.output.as_deref())?,
        truth: args.truth.as_deref().map(|path| outputs.table(Some(path))).transpose()?,
    };
    check_edges_format(&files.edges)?;
    if !marks.is_empty() && files.edges.extension() == "mtx" {
        anyhow::bail!(Usage("--signs, --layers and --cycle need .tsv or .csv".into()));
    }
    args.model.check_size()?;
    let Analysis { regime, reason, .. } = match &args.model {
        Model::Planted { model, two_mode } => {
            files.stream(model.model().two_mode(*two_mode).model()?.seed(args.seed))?;
            model.model().regime()?
        }
        Model::Heterogeneous(model) => {
            files.stream(model.model()?.model()?.seed(args.seed))?;
            model.model()?.regime()?
        }
        Model::Regular(model) => {
            files.sample(&model.model().seed(args.seed).sample()?)?;
            model.model().regime()?
        }
        Model::Lfr(model) => return files.cover(&model.model().seed(args.seed).sample_cover()?),
        Model::Affiliation(model) => return files.cover(&model.model().seed(args.seed).sample()?),
    };
    let scope = if marks.is_empty() { "" } else { " of the plain edges" };
    tracing::info!("regime{scope}: {regime} ({reason})");
    Ok(())
}

impl LfrArgs {
    fn model(&self) -> Lfr {
        Lfr::default()
            .nodes(self.nodes)
            .mixing(self.mixing)
            .degree(self.degree)
            .max_degree(self.max_degree)
            .degree_exponent(self.degree_exponent)
            .sizes(self.min_size, self.max_size)
            .size_exponent(self.size_exponent)
            .overlap(self.overlap, self.memberships)
    }
}

impl AffiliationArgs {
    fn model(&self) -> Affiliation {
        Affiliation::default()
            .nodes(self.nodes)
            .communities(self.communities)
            .overlap(self.overlap, self.memberships)
            .degree(self.degree)
            .background(self.background)
    }
}

struct Files {
    marks: Marks,
    edges: Output,
    truth: Option<Output>,
}

impl Files {
    fn stream(self, model: BlockModel) -> anyhow::Result<()> {
        let stream = model.stream()?;
        let edges = stream.batches().enumerate().flat_map(|(done, batch)| {
            progress::step("writing edges", done, Some(stream.batch_count()));
            batch
        });
        self.write(stream.truth(), None, edges)
    }

    fn sample(self, sample: &Sample) -> anyhow::Result<()> {
        self.write(&sample.truth, None, sample.graph.edges().map(|(u, v, _)| (u, v)))
    }

    fn cover(self, CoverSample { graph, truth }: &CoverSample) -> anyhow::Result<()> {
        if !self.marks.is_empty() && truth.overlapping() > 0 {
            anyhow::bail!(Usage(
                "--signs, --layers and --cycle need communities that do not overlap".into()
            ));
        }
        self.write(&truth.likeliest(), Some(truth), graph.edges().map(|(u, v, _)| (u, v)))?;
        let is_across = |&(u, v, _): &(u32, u32, f64)| {
            !truth.of(u as usize).iter().any(|own| truth.of(v as usize).contains(own))
        };
        let (edges, across) =
            (graph.edge_count() as f64, graph.edges().filter(is_across).count() as f64);
        let (degree, mixing) = (2.0 * edges / graph.node_count() as f64, across / edges.max(1.0));
        tracing::info!("as drawn, the mean degree is {degree:.2} and the mixing {mixing:.3}");
        if truth.overlapping() > 0 {
            tracing::info!(
                "{} nodes are in several communities; find them with --overlapping",
                truth.overlapping()
            );
        }
        Ok(())
    }

    fn write(
        self,
        truth: &Partition,
        cover: Option<&Memberships>,
        edges: impl Iterator<Item = (u32, u32)>,
    ) -> anyhow::Result<()> {
        let nodes = truth.node_count();
        // Matrix Market numbers the nodes from 1.
        let names = Names::range(u32::from(self.edges.extension() == "mtx"), nodes);
        let (marks, mark) = (self.marks, self.marks.marker(truth)?);
        // The truth comes first, so that it is there when a reader of the pipe has finished.
        self.truth.map_or(Ok(()), |output| match cover {
            Some(cover) => write_memberships(output, &names, cover),
            None => write_labels(output, &names, truth),
        })?;
        let edges = if marks.is_empty() {
            write_edges(self.edges, nodes, edges)?
        } else {
            let columns = [marks.signs.and(Some("sign")), marks.layers.and(Some("layer"))];
            let cells =
                |MarkedEdge { ends, sign, layer }| (ends, [sign, layer.map(u8::cast_signed)]);
            write_edge_table(self.edges, columns, edges.map(mark).map(cells))?
        };
        tracing::info!(
            "wrote {nodes} nodes and {edges} edges in {} communities",
            cover.map_or(truth.community_count(), Memberships::occupied)
        );
        let flags =
            [marks.cycle.and(Some(" --directed")), marks.layers.and(Some(" --layer layer"))];
        let flags: String = flags.into_iter().flatten().collect();
        if !flags.is_empty() {
            tracing::info!("read it with{flags}");
        }
        Ok(())
    }
}
