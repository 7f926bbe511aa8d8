//! The sbm command: finds communities in graphs and clusters in points.

mod commands;
mod failure;
mod graph_args;
mod guides;
mod label_file;
mod level_args;
mod memory;
mod model_args;
mod outputs;
mod stream_args;
mod terminal;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{ArgAction, Parser};

/// Finds communities in graphs and clusters in points
#[derive(Parser)]
#[command(name = "sbm", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    /// Threads to use; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "General options")]
    threads: Option<NonZeroUsize>,

    /// Say more about each step; twice for everything
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "General options")]
    verbose: u8,

    /// Print no summary and no progress, only warnings and errors
    #[arg(
        short,
        long,
        global = true,
        conflicts_with = "verbose",
        help_heading = "General options"
    )]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  sbm info edges.csv                      see how a file is read
  sbm detect edges.csv -o groups.csv      find its communities
  sbm cluster points.csv -k 3             cluster points
  sbm help detect                         options and examples of one command

Results go to standard output or -o, and the summary to standard error.
Exit status: 0 done, 1 bad input or a failed check, 2 bad usage.";

fn main() -> ExitCode {
    let cli = Cli::parse();
    terminal::start(cli.verbose, cli.quiet);
    let outcome = run(cli);
    terminal::clear_progress();
    outcome.map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}

fn run(cli: Cli) -> anyhow::Result<()> {
    start_threads(cli.threads)?;
    cli.command.run()
}

fn start_threads(asked: Option<NonZeroUsize>) -> anyhow::Result<()> {
    // Counting the cores reads several files, and rayon does it too.
    let wanted =
        || asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let fewer = memory::enter_cap().filter(|&fitting| fitting < wanted());
    fewer.inspect(|threads| {
        let wanted = wanted();
        tracing::info!("note: the cap on memory leaves room for {threads} of {wanted} threads")
    });
    // With the main thread in the pool, small jobs never wait for another thread to wake.
    let threads = fewer.or(asked.map(NonZeroUsize::get)).unwrap_or(0);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    Ok(())
}
