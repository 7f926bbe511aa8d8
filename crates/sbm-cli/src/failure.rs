//! From an error to one line, the flag to try, and the exit status.

use std::io;
use std::process::ExitCode;

use sbm_io::ErrorKind;

/// Flags that cannot work together or with this input. It ends the program with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub fn report(error: &anyhow::Error) -> ExitCode {
    if error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    tracing::error!("{error:#}");
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// Adds the flag that gets past `error`, where `hint` knows one.
pub fn with_hint(
    error: sbm_io::Error,
    hint: fn(&ErrorKind) -> Option<&'static str>,
) -> anyhow::Error {
    let for_any_table = match error.kind() {
        ErrorKind::AmbiguousHeader(_) => Some("pass --header or --no-header"),
        ErrorKind::AmbiguousComment(_) => Some("pass --comments or --no-comments"),
        ErrorKind::AmbiguousSheet(_) => Some("pass --sheet with its name or number"),
        ErrorKind::Width { .. } => {
            Some("quote fields that hold the separator, or pass --separator")
        }
        _ => None,
    };
    match hint(error.kind()).or(for_any_table) {
        Some(hint) => anyhow::anyhow!("{error}; {hint}"),
        None => error.into(),
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref().is_some_and(sbm_io::Error::is_closed_pipe)
        || error
            .downcast_ref::<io::Error>()
            .is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
