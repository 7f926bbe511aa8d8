//! `cargo xtask bench`: installs the peers under target/bench and times them beside `sbm`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::programs::{build_sbm, call};

/// Time sbm beside other tools, from the text file to the labels
#[derive(clap::Args)]
pub struct Args {
    /// A folder whose subfolders timing, challenge and graphs hold public graphs
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Run only these tables: peers, public, challenge, known, scaling, kinds, features,
    /// hierarchy, overlap, read, points, vectors, convex
    #[arg(long, value_name = "TABLES")]
    only: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let (scripts, home) = (root.join("benches"), root.join("target/bench"));
    let python =
        home.join(if cfg!(windows) { "python/Scripts/python.exe" } else { "python/bin/python" });
    if !python.exists() {
        call(Command::new("python3").args(["-m", "venv"]).arg(home.join("python")))?;
    }
    let install =
        ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement"];
    call(Command::new(&python).args(install).arg(scripts.join("requirements.txt")))?;

    let mut driver = Command::new(&python);
    driver.arg(scripts.join("run.py")).arg("--sbm").arg(build_sbm()?).arg("--work").arg(&home);
    if let Some(data) = &args.data {
        driver.arg("--data").arg(data);
        if let Some(python) = graph_tool(&home.join("graph-tool")) {
            driver.arg("--graph-tool").arg(python);
        }
    }
    driver.args(args.only.iter().flat_map(|only| ["--only", only]));
    call(&mut driver)
}

/// The Python of an environment with graph-tool, which only conda-forge has.
fn graph_tool(environment: &Path) -> Option<PathBuf> {
    let python = environment.join("bin/python");
    if !python.exists() {
        let create = [
            "create",
            "--yes",
            "--quiet",
            "--channel",
            "conda-forge",
            "graph-tool-base",
            "--prefix",
        ];
        if let Err(error) = call(Command::new("micromamba").args(create).arg(environment)) {
            println!("leaving out graph-tool: {error:#}");
        }
    }
    python.exists().then_some(python)
}
