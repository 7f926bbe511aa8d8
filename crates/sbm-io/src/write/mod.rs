//! Writers. Each takes an [`Output`], picks the format from its extension, and completes it.

mod cells;
mod columns;
mod edges;
mod embedding;
mod format;
mod json;
mod memberships;
mod output;
mod parquet;
mod table;
mod xml;

pub use cells::joined;
pub(crate) use cells::{GUARDED_START, push_quoted, push_text, separator, unguarded};
pub use columns::{Table, Values};
pub use edges::{check_edges_format, write_edge_table, write_edges};
pub use embedding::{
    check_embedding_format, row_names_path, write_embedding, write_embedding_in_order,
    write_row_names,
};
pub use output::Output;
pub use table::{Mark, ResultTable, name_new_classes, write_labels, write_memberships};
pub(crate) use table::{SIDE, level_column};
