use std::path::PathBuf;

use sbm_core::random;
use sbm_detect::ask::Settings;
use sbm_io::Column;

use crate::graph_args::{HEADING, TableArgs};

const ASKING: &str = "Asking";
const HINTS: &str = "Hints";
const OUTPUT: &str = "Output";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm ask items.csv --answers log.csv --questions round.csv     fill in round.csv, and run it again
  sbm ask items.csv --answers log.csv --oracle 'python judge.py' --budget 20000 -o groups.csv
  sbm ask items.csv --answers log.csv --oracle ./judge --vectors texts.npy --cosine
  sbm ask items.csv --answers log.csv                           the groups so far

Some answers may be wrong. Their error rates and the number of groups are learned from them.")]
pub struct Args {
    /// The items: a table or list with an id on each row
    #[arg(value_name = "ITEMS")]
    pub items: PathBuf,

    /// The table of a, b and same (yes, no or skip) that holds all answers; it is created and added to, and is the only state
    #[arg(long, value_name = "LOG", help_heading = ASKING)]
    pub answers: PathBuf,

    /// Write the next round here, as .csv or .tsv, for someone to fill in. Answers that it already has are first added to LOG
    #[arg(long, value_name = "TABLE", conflicts_with = "oracle", help_heading = ASKING)]
    pub questions: Option<PathBuf>,

    /// Run this shell command once a round. It reads a line of two ids and a tab between them for each question, and prints yes, no or skip for each, in order
    #[arg(long, value_name = "COMMAND", help_heading = ASKING)]
    pub oracle: Option<String>,

    /// The most questions in all, those in LOG included [default: no limit]
    #[arg(long, value_name = "N", help_heading = ASKING)]
    pub budget: Option<usize>,

    /// Stop once this share of the items is expected to be misplaced
    #[arg(long, value_name = "E", default_value_t = Settings::default().error, help_heading = ASKING)]
    error: f64,

    /// The most questions in a round [default: a few percent of all]
    #[arg(long, value_name = "N", help_heading = ASKING)]
    round: Option<usize>,

    /// There are at most this many groups [default: as many as the answers show]
    #[arg(short = 'k', long, value_name = "K", help_heading = ASKING)]
    pub groups: Option<usize>,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = random::DEFAULT_SEED, help_heading = ASKING)]
    seed: u64,

    /// A graph whose edges join items that are likely to be together
    #[arg(long, visible_alias = "graph", value_name = "GRAPH", conflicts_with = "vectors", help_heading = HINTS)]
    pub hint: Option<PathBuf>,

    /// Vectors of the items, near ones being likely together: by id, or else in the order of ITEMS
    #[arg(long, value_name = "POINTS", help_heading = HINTS)]
    pub vectors: Option<PathBuf>,

    /// Compare the vectors by their angle, as is usual for texts
    #[arg(long, requires = "vectors", help_heading = HINTS)]
    pub cosine: bool,

    /// Where to write the groups: .tsv, .csv, .json or .parquet [default: standard output, unless questions are waiting]
    #[arg(short, long, value_name = "FILE", help_heading = OUTPUT)]
    pub output: Option<PathBuf>,

    /// Write a summary as JSON
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub report: Option<PathBuf>,

    /// The column of ITEMS that has the ids [default: one that is called so, else the first]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    pub id: Option<Column>,

    #[command(flatten)]
    pub table: TableArgs,
}

impl Args {
    pub fn settings(&self) -> Settings {
        let Self { error, budget, round, groups, seed, .. } = *self;
        Settings { error, budget, round, groups, seed }
    }
}
