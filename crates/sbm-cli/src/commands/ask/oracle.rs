//! The command that answers.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use sbm_io::{Names, Reply, read_reply};

/// Fails if an id could not stand in a line of two.
pub fn check(items: &Names) -> Result<()> {
    match (0..items.len())
        .find(|&item| items.bytes(item).iter().any(|byte| b"\t\n\r".contains(byte)))
    {
        Some(item) => bail!(
            "the id {:?} has a tab or a line break, so an oracle cannot be asked about it",
            items.text(item)
        ),
        None => Ok(()),
    }
}

/// Runs `command` on one round, and hands each reply to `keep` as it arrives. The ids only go to its standard input.
pub fn ask(
    command: &str,
    items: &Names,
    pairs: &[(u32, u32)],
    mut keep: impl FnMut((u32, u32, Reply)) -> Result<()>,
) -> Result<()> {
    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    let child = Command::new(shell)
        .args([flag, command])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn();
    let mut child = child.context("cannot start the oracle")?;
    let (input, output) =
        child.stdin.take().zip(child.stdout.take()).context("the oracle has no pipes")?;
    let line = |&(a, b): &(u32, u32)| {
        [&items.bytes(a as usize)[..], b"\t", &items.bytes(b as usize), b"\n"].concat()
    };
    let lines: Vec<Vec<u8>> = pairs.iter().map(line).collect();
    // It may answer before it has read all, or never read at all, so nothing waits for this thread.
    std::thread::spawn(move || {
        let mut input = BufWriter::new(input);
        lines.iter().try_for_each(|line| input.write_all(line))
    });

    let (mut left, mut fault) = (pairs.iter(), None);
    for line in BufReader::new(output).split(b'\n') {
        let line = line?;
        fault = match read_reply(&line) {
            _ if line.trim_ascii().is_empty() => None,
            None => Some(anyhow::anyhow!(
                "the oracle printed {:?}, but must print yes, no or skip",
                String::from_utf8_lossy(&line[..line.len().min(80)])
            )),
            Some(reply) => match left.next() {
                Some(&(a, b)) => keep((a, b, reply)).err(),
                None => Some(anyhow::anyhow!(
                    "the oracle gave more answers than the {} questions, so check the last rows of the log",
                    pairs.len()
                )),
            },
        };
        if fault.is_some() {
            // Further answers would cost money, and could not be kept.
            _ = child.kill();
            break;
        }
    }
    let status = child.wait()?;
    fault.map_or(Ok(()), Err)?;
    let answered = pairs.len() - left.len();
    ensure!(
        status.success(),
        "the oracle failed ({status}) after {answered} of {} questions",
        pairs.len()
    );
    ensure!(left.len() == 0, "the oracle answered only {answered} of {} questions", pairs.len());
    Ok(())
}
