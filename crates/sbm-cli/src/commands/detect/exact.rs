//! The flags and the summary of the methods for exact recovery.

use anyhow::anyhow;
use sbm_convex::Solution;
use sbm_detect::{Caveat, ConvexOptions, Error, Note, Proof, RegularOptions};
use sbm_io::Names;
use spectral_bh::regular::Degrees;
use tracing::{info, warn};

use crate::commands::verify;
use crate::failure::Usage;
use crate::model_args::{RepeatedSize, expand, repeated_size};

const CONVEX: &str = "For --method convex";
const REGULAR: &str = "For --method regular";

#[derive(clap::Args)]
pub struct ExactArgs {
    /// The price of a pair within a cluster, between 0 and 1 [default: chosen from the graph]
    #[arg(long, conflicts_with_all = ["sizes", "communities"], help_heading = CONVEX)]
    lambda: Option<f64>,

    /// The clusters' sizes, if they are known; 4x5 is four clusters of five
    #[arg(long, value_delimiter = ',', value_parser = repeated_size, help_heading = CONVEX)]
    sizes: Option<Vec<RepeatedSize>>,

    /// Leave out nodes that gain less than this from their cluster; try 5
    #[arg(long, value_name = "ALPHA", conflicts_with_all = ["sizes", "communities"], help_heading = CONVEX)]
    outlier_penalty: Option<f64>,

    /// The most iterations [default: 2000, or about a minute's worth]
    #[arg(long, value_name = "N", help_heading = CONVEX)]
    max_iterations: Option<usize>,

    /// Each node's neighbours on its own side [default: inferred]
    #[arg(long, requires = "d2", help_heading = REGULAR)]
    d1: Option<usize>,

    /// Each node's neighbours on the other side [default: inferred]
    #[arg(long, requires = "d1", help_heading = REGULAR)]
    d2: Option<usize>,

    /// Search below the spectral bound even where nodes² × degree exceeds 10¹¹
    #[arg(long, help_heading = REGULAR)]
    no_limit: bool,
}

impl ExactArgs {
    pub fn options(&self) -> (ConvexOptions, RegularOptions) {
        let Self { lambda, outlier_penalty, max_iterations, no_limit, .. } = *self;
        let sizes = self.sizes.as_deref().map(expand);
        let regular = RegularOptions { degrees: self.d1.zip(self.d2), no_limit };
        (ConvexOptions { lambda, sizes, outlier_penalty, max_iterations }, regular)
    }
}

/// Adds the node's name or the flag to try to an error of these methods, and gives back any other.
pub fn explain(error: Error, names: &Names) -> Result<anyhow::Error, Error> {
    match error {
        Error::Regular(violation) => {
            Ok(anyhow!("{}; use --method auto", verify::explain(&violation, names)))
        }
        Error::Weighted(_) => Ok(anyhow!("{error}; pass --unweighted, or use --method auto")),
        Error::Convex(sbm_convex::Error::TooManyNodes { .. }) => {
            Ok(anyhow!("{error}; use --method auto"))
        }
        Error::Convex(sbm_convex::Error::Parameter { .. }) => Ok(Usage(error.to_string()).into()),
        other => Err(other),
    }
}

pub fn log(proof: &Proof, notes: &[Note]) {
    match *proof {
        Proof::Regular(Some(Degrees { d1, d2 })) => {
            info!(
                "certified: every node has d1 = {d1} neighbours on its side and d2 = {d2} across"
            );
        }
        Proof::Convex(Solution { lambda, objective, certified: true, .. }) => {
            info!(
                "certified: at λ = {lambda}, no partition scores more than this one's {objective:.2}"
            );
        }
        Proof::Convex(Solution { converged: false, iterations, objective, bound, .. }) => warn!(
            "not certified: the relaxation has not converged in {iterations} iterations (see \
             --max-iterations); the partition scores {objective:.2}, and the bound is {bound:.2}"
        ),
        Proof::Convex(Solution { lambda, objective, bound, iterations: 1.., .. }) => info!(
            "not certified: at λ = {lambda} the partition scores {objective:.2}, and the \
             relaxation allows {bound:.2}"
        ),
        _ if notes.contains(&Note::Exact(Caveat::OutOfReach)) => {
            warn!("not certified: --no-limit searches on, in time that grows as nodes² × degree");
        }
        _ => info!("not certified"),
    }
}
