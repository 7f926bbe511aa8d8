//! The arguments that describe a block model.

use anyhow::bail;
use sbm_gen::{Degrees, Heterogeneous, Planted, Regular};

use crate::failure::Usage;

const MOST_CLUSTERS: usize = 10_000_000;

#[derive(clap::Args)]
pub struct PlantedArgs {
    /// The number of nodes
    #[arg(long, short, value_name = "N", default_value_t = 1000)]
    pub nodes: usize,

    /// The mean degree
    #[arg(long, value_name = "D")]
    degree: f64,

    /// The signal-to-noise ratio: 0 is a random graph, and detection starts above 1
    #[arg(long, value_name = "S")]
    snr: f64,

    /// The number of blocks
    #[arg(short = 'k', long, value_name = "K", default_value_t = 2)]
    communities: usize,

    /// Make edges avoid the inside of blocks
    #[arg(long)]
    disassortative: bool,

    /// Give the degrees a power law with this exponent, such as 2.5
    #[arg(long, value_name = "EXPONENT")]
    degree_exponent: Option<f64>,
}

#[derive(clap::Args)]
pub struct HeterogeneousArgs {
    /// The clusters' sizes; 4x5 is four clusters of five
    #[arg(long, required = true, value_delimiter = ',', value_parser = repeated_size)]
    sizes: Vec<RepeatedSize>,

    /// The density inside clusters: one for each entry of --sizes, or one for all
    #[arg(long, required = true, value_delimiter = ',')]
    p: Vec<f64>,

    /// The probability of all other pairs
    #[arg(long)]
    q: f64,

    /// Further nodes that belong to no cluster
    #[arg(long, value_name = "N", default_value_t = 0)]
    outliers: usize,
}

#[derive(clap::Args)]
pub struct RegularArgs {
    /// The number of nodes on both sides together
    #[arg(long, short, value_name = "N", default_value_t = 1000)]
    pub nodes: usize,

    /// Each node's neighbours on its own side
    #[arg(long)]
    pub d1: usize,

    /// Each node's neighbours on the other side
    #[arg(long)]
    pub d2: usize,
}

impl PlantedArgs {
    pub fn model(&self) -> Planted {
        Planted::default()
            .nodes(self.nodes)
            .degree(self.degree)
            .snr(self.snr)
            .communities(self.communities)
            .assortative(!self.disassortative)
            .degrees(self.degree_exponent.map_or(Degrees::Even, Degrees::PowerLaw))
    }
}

impl HeterogeneousArgs {
    pub fn nodes(&self) -> usize {
        let sizes = self.sizes.iter().map(|entry| entry.count.saturating_mul(entry.size));
        sizes.fold(self.outliers, usize::saturating_add)
    }

    pub fn model(&self) -> anyhow::Result<Heterogeneous> {
        let sizes = expand(&self.sizes);
        let p = match self.p.len() {
            1 => vec![self.p[0]; sizes.len()],
            given if given == sizes.len() => self.p.clone(),
            given if given == self.sizes.len() => {
                self.sizes.iter().zip(&self.p).flat_map(|(size, &p)| vec![p; size.count]).collect()
            }
            given => bail!(Usage(format!(
                "--p has {given} entries, but --sizes has {}",
                self.sizes.len()
            ))),
        };
        Ok(Heterogeneous::new(&sizes, &p, self.q).outliers(self.outliers))
    }
}

impl RegularArgs {
    pub fn model(&self) -> Regular {
        Regular::new(self.nodes, self.d1, self.d2)
    }
}

/// An entry of `--sizes`.
#[derive(Debug, Clone)]
pub struct RepeatedSize {
    count: usize,
    size: usize,
}

pub fn repeated_size(text: &str) -> Result<RepeatedSize, &'static str> {
    let (count, size) = text.split_once('x').unwrap_or(("1", text));
    match (count.trim().parse(), size.trim().parse()) {
        (Ok(count @ 1..=MOST_CLUSTERS), Ok(size)) => Ok(RepeatedSize { count, size }),
        _ => Err("expected a size such as 50, or a count and a size such as 4x50"),
    }
}

/// One size per cluster.
pub fn expand(sizes: &[RepeatedSize]) -> Vec<usize> {
    sizes.iter().flat_map(|entry| vec![entry.size; entry.count]).collect()
}
