use std::path::Path;
use std::{fmt, io};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written. It prints as `file, line 7: cause`.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    file: String,
    line: Option<u64>,
    kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused, or a compressed stream is damaged.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The content breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
    /// The file holds none of what was asked for: edges, labels or points.
    #[error("there are no {0}")]
    Empty(&'static str),
    /// A weight is missing or not a finite number.
    #[error("the weight is {0}, but weights must be finite numbers")]
    BadWeight(String),
    /// A sign is missing or unknown.
    #[error(
        "the sign is {0}, but signs must be numbers (0 for no edge), + and -, true and false, or \
         words such as positive and negative"
    )]
    BadSign(String),
    /// The edges are in more layers than a graph can have.
    #[error(
        "there are more than {} layers; merge rare kinds, or group times into longer periods",
        sbm_core::MOST_LAYERS
    )]
    TooManyLayers,
    /// Direction was asked for, but the file has none, for this reason.
    #[error("the edges have no direction, as {0}")]
    NoDirection(&'static str),
    /// Two modes were asked for, but the file does not have them, for this reason.
    #[error("the nodes are not of two modes, as {0}")]
    OneMode(&'static str),
    /// One mode was asked for, but the file is a two-mode table.
    #[error("the nodes are of two modes, as the matrix's rows are not its columns")]
    TwoModes,
    /// A table of labels does not say which of two nodes of the same name it means.
    #[error("both sides have a node {name}; say which is meant in a column called side ({sides})")]
    AmbiguousNode {
        /// The name, in quotes.
        name: String,
        /// What the sides are called.
        sides: String,
    },
    /// A table of labels gives a node several, where it can have only one.
    #[error("node {node} has two labels, {} and {}", .labels[0], .labels[1])]
    TwoLabels {
        /// Its name, in quotes.
        node: String,
        /// Two of them, likewise.
        labels: [String; 2],
    },
    /// A row could be a header or data.
    #[error("cannot tell whether {0} is a header or an edge: neither name appears again")]
    AmbiguousHeader(String),
    /// A line could be a comment or data.
    #[error(
        "cannot tell whether this line is a comment, or an edge whose first id starts with {0:?}"
    )]
    AmbiguousComment(char),
    /// A workbook has cells in these sheets.
    #[error("the workbook has several sheets: {0}")]
    AmbiguousSheet(String),
    /// A table of numbers could be a two-mode matrix, or edges with further columns.
    #[error("cannot tell whether these {0} rows of {1} numbers are a matrix or edges")]
    AmbiguousMatrix(usize, usize),
    /// A matrix has this id among its rows and its columns, but not all ids.
    #[error(
        "cannot tell whether the row {0} and the column {0} are one node, as the rows are not the \
         columns"
    )]
    AmbiguousSides(String),
    /// Rows that should each be an edge have many lengths.
    #[error(
        "the rows differ in length, as in an adjacency list or where names hold unquoted blanks"
    )]
    Ragged,
    /// The columns cannot be told apart, or one that was asked for is absent.
    #[error("{0}")]
    Columns(String),
    /// A row does not have as many fields as the others.
    #[error("expected {expected} fields separated by {separator}, found {found}")]
    Width {
        /// The table's width.
        expected: usize,
        /// The row's width.
        found: usize,
        /// What the fields were split at.
        separator: &'static str,
    },
    /// The file passes one of the [limits](crate::limits).
    #[error("more than the limit of {limit} {what}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// The graph does not fit in this many bytes.
    #[error("the graph does not fit in the {} MB of memory that are available", .0 / 1_000_000)]
    Memory(usize),
    /// The content is not a valid graph or embedding.
    #[error(transparent)]
    Core(#[from] sbm_core::Error),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// Whether the reader of a pipe has left.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(&self.kind, ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        let standard = path == Path::new("-");
        self.file = if standard { "standard input".into() } else { path.display().to_string() };
        self
    }
}

impl ErrorKind {
    pub(crate) fn at(self, line: u64) -> Error {
        Error { file: String::new(), line: Some(line), kind: self }
    }
}

impl<K: Into<ErrorKind>> From<K> for Error {
    fn from(kind: K) -> Self {
        Self { file: String::new(), line: None, kind: kind.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", self.file, self.kind),
            None => write!(out, "{}: {}", self.file, self.kind),
        }
    }
}

pub(crate) fn malformed(cause: impl ToString) -> ErrorKind {
    ErrorKind::Malformed(cause.to_string())
}

/// The start of a user's text, in quotes, for a message.
pub(crate) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 60;
    let more = if text.len() > SHOWN { "..." } else { "" };
    format!("{:?}{more}", String::from_utf8_lossy(&text[..text.len().min(SHOWN)]))
}
