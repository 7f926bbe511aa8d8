//! Figures, benchmarks and chores: `cargo xtask --help`.

mod accuracy;
mod bench;
mod figure1;
mod figure2;
mod figures;
mod gauntlet;
mod heterogeneous;
mod judge;
mod packaging;
mod points;
mod programs;
mod queries;
mod regular;
mod scaling;
mod thresholds;

use clap::Parser;

/// Figures, benchmarks and chores. Pictures and their CSV go to target/figures.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Accuracy(accuracy::Args),
    Gauntlet(gauntlet::Args),
    Bench(bench::Args),
    Figure2(figure2::Args),
    Scaling(scaling::Args),
    Packaging(packaging::Args),
    Thresholds(thresholds::Args),
    Heterogeneous(heterogeneous::Args),
    Figure1(figure1::Args),
    Points(points::Args),
    Judge(judge::Args),
    Regular(regular::Args),
    Queries(queries::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Accuracy(args) => accuracy::run(&args),
        Task::Gauntlet(args) => gauntlet::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Figure2(args) => figure2::run(&args),
        Task::Scaling(args) => scaling::run(&args),
        Task::Packaging(args) => packaging::run(&args),
        Task::Thresholds(args) => thresholds::run(&args),
        Task::Heterogeneous(args) => heterogeneous::run(&args),
        Task::Figure1(args) => figure1::run(&args),
        Task::Points(args) => points::run(&args),
        Task::Judge(args) => judge::run(&args),
        Task::Queries(args) => queries::run(&args),
        Task::Regular(args) => regular::run(&args),
    }
}
