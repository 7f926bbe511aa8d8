//! The columns of a Parquet table, as a data frame would write them to CSV.

use serde_json::Value;

use super::cells::{decoder, is_readable};
use super::file::Part;
use crate::error::ErrorKind;
use crate::limits;
use crate::text::Schema;
use crate::typed::{guarded, push_bytes};

/// The longest list among this many rows sets the columns that a list takes.
const MEASURED_ROWS: usize = 200;

pub(super) struct Column {
    name: String,
    pub source: Source,
    /// A list has a cell for each item.
    pub width: usize,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain,
    List,
    Index,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Leaf(usize),
    /// One of the part's keys.
    Key(usize),
    /// An index that pandas stores as a first value and a step.
    Count(i64, i64),
    Unreadable,
}

/// pandas stores its index last. Unless `stored_order` is asked for, it comes first.
pub(super) fn of(part: &Part, stored_order: bool) -> Result<Vec<Column>, ErrorKind> {
    let mut columns = Vec::new();
    let leaves = part.file.metadata().file_metadata().schema_descr().columns();
    for (at, leaf) in leaves.iter().enumerate() {
        let (first, rest) = leaf.path().parts().split_at(1);
        let is_list = |name: &str| leaf.max_rep_level() > 0 && ["list", "array"].contains(&name);
        let name = first.iter().chain(rest.iter().take_while(|name| !is_list(name)));
        let name = name.map(String::as_str).collect::<Vec<_>>().join(".");
        let source = if is_readable(leaf) { Source::Leaf(at) } else { Source::Unreadable };
        let mut width = 1;
        if is_readable(leaf) && leaf.max_rep_level() > 0 && part.file.num_row_groups() > 0 {
            width = guarded(|| {
                let mut cells = decoder(part.file.get_row_group(0)?.get_column_reader(at)?, leaf);
                cells.load(MEASURED_ROWS).map(|_| cells.longest_list())
            })?;
        }
        let role = if leaf.max_rep_level() > 0 { Role::List } else { Role::Plain };
        columns.push(Column { name, source, width, role });
    }
    for (at, (name, _)) in part.keys.iter().enumerate() {
        if columns.iter().all(|column| column.name != *name) {
            let (name, source) = (name.clone(), Source::Key(at));
            columns.push(Column { name, source, width: 1, role: Role::Plain });
        }
    }
    let pandas = described_by_pandas(part);
    if !stored_order {
        let index = pandas["index_columns"].as_array().into_iter().flatten();
        index.rev().for_each(|index| lead_with(index, &mut columns));
    }
    if pandas["column_indexes"].get(1).is_some() {
        columns.iter_mut().for_each(|column| column.name = lowest_name(&column.name).into());
    }
    let width = columns.iter().map(|column| column.width).sum();
    limits::check(width, limits::COLUMNS, "fields in a row").map(|()| columns)
}

fn described_by_pandas(part: &Part) -> Value {
    let mut pairs = part.file.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let text = pairs.find(|pair| pair.key == "pandas").and_then(|pair| pair.value.as_deref());
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// Columns of several levels are named by Python's tuples, such as `('w', 'ann')` or `('id', '')`.
fn lowest_name(name: &str) -> &str {
    let Some(mut rest) = name.strip_prefix('(').and_then(|name| name.strip_suffix(')')) else {
        return name;
    };
    let mut lowest = "";
    while !rest.is_empty() {
        let level;
        (level, rest) = match rest.strip_prefix(['\'', '"']) {
            Some(quoted) => quoted.split_once(&rest[..1]).unwrap_or((quoted, "")),
            None => rest.split_once(',').unwrap_or((rest, "")),
        };
        rest = rest.trim_start_matches([',', ' ']);
        lowest = if level.is_empty() { lowest } else { level };
    }
    lowest
}

fn lead_with(index: &Value, columns: &mut Vec<Column>) {
    if let Some(at) = columns.iter().position(|column| index == &column.name) {
        columns[..=at].rotate_right(1);
        columns[0].role = Role::Index;
        if columns[0].name.starts_with("__index_level_") {
            columns[0].name.clear();
        }
    } else if let Some((start, step)) = index["start"].as_i64().zip(index["step"].as_i64()) {
        // Bare row numbers say nothing, except beside a single column, such as one of labels.
        let name = index["name"].as_str();
        if name.is_some() || (start, step) != (0, 1) || columns.len() == 1 {
            let (name, source) = (name.unwrap_or_default().into(), Source::Count(start, step));
            columns.insert(0, Column { name, source, width: 1, role: Role::Index });
        }
    }
}

pub(super) fn schema(columns: &[Column]) -> Schema {
    let (mut schema, mut start) = (Schema::default(), 0);
    for column in columns {
        match (column.role, column.source) {
            (Role::Index, _) => schema.index += 1,
            (Role::List, _) => schema.lists.push(start..start + column.width),
            (_, Source::Key(_)) => schema.keys.push(start),
            _ => {}
        }
        start += column.width;
    }
    schema
}

pub(super) fn push_header(columns: &[Column], text: &mut Vec<u8>) {
    for Column { name, width, .. } in columns {
        for item in 1..=*width {
            let name = if *width > 1 { &format!("{name}[{item}]") } else { name };
            push_bytes(name.as_bytes(), text);
            text.push(b'\t');
        }
    }
    text.push(b'\n');
}
