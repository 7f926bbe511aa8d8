//! The flags for levels and sizes, which graphs and points share.

use clap::builder::RangedU64ValueParser;

/// The flags that choose a level or a size. Those that leave no such choice conflict with them.
pub const SHAPING: [&str; 3] = ["level", "min_size", "max_size"];

const HEADING: &str = "Levels and sizes";

#[derive(clap::Args)]
pub struct LevelArgs {
    /// Add a column for each level of structure, coarsest first, each nested in the one before
    #[arg(long = "levels", id = "levels", help_heading = HEADING)]
    pub all: bool,

    /// Give this level in place of the default one; 1 is the coarsest
    #[arg(long, value_name = "N", value_parser = from_one(), conflicts_with = "max_size", help_heading = HEADING)]
    pub level: Option<usize>,

    /// Merge smaller groups into their likeliest neighbour; those with none are left out
    #[arg(long, value_name = "N", value_parser = from_one(), help_heading = HEADING)]
    pub min_size: Option<usize>,

    /// Split larger groups, along the levels and further where it must
    #[arg(long, value_name = "N", value_parser = from_one(), help_heading = HEADING)]
    pub max_size: Option<usize>,
}

fn from_one() -> RangedU64ValueParser<usize> {
    (1..=u64::from(u32::MAX)).into()
}
