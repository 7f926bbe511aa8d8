//! Finds a node and its label in each row of a file.

use std::borrow::Cow;
use std::collections::BTreeMap;

use sbm_core::UNASSIGNED;
use serde_json::value::RawValue;

use super::covers;
use crate::TableOptions;
use crate::content::{Choices, Content};
use crate::error::{ErrorKind, Result, malformed};
use crate::json::{self, spelled};
use crate::limits::LARGEST_KEPT_NUMBER;
use crate::names::{Ids, Seen};
use crate::text::{
    Decimal, Row, Sample, Text, cell, column_name, find_named, is_distinct, listed, parse,
    plain_name, unused_note,
};
use crate::write::{SIDE, level_column, unguarded};

pub(crate) const NODE_COLUMNS: [&str; 8] =
    ["node", "nodeid", "id", "vertex", "vertexid", "name", "row", "point"];
pub(super) const LABEL_COLUMNS: [&str; 9] = [
    "community",
    "label",
    "class",
    "cluster",
    "group",
    "block",
    "modularityclass",
    "membership",
    "category",
];
/// Fewer rows than this can all have different labels.
const FEWEST_TELLING_ROWS: usize = 10;

#[derive(Default)]
pub(super) struct Collected {
    pub node_ids: Ids,
    pub nodes: Seen,
    pub class_ids: Ids,
    pub classes: Seen,
    /// A node and its class, if the cell is not empty.
    pub keys: Vec<(u32, Option<u32>)>,
    /// The values of a column called `side`, unless there are more than two.
    pub sides: Vec<Vec<u8>>,
    /// The side of each of `keys`, if all have one.
    pub on: Vec<usize>,
    /// For each column `level_1`, `level_2`, … of one of our results, the number in each row.
    pub levels: Vec<Vec<u32>>,
    /// The first row could also be a header.
    pub doubtful: bool,
    /// The file is one of our results, in which every label is meant as it stands.
    pub is_result: bool,
    pub notes: Vec<String>,
    /// Whether a node may have several labels.
    is_cover: bool,
}

impl Collected {
    pub fn read(path: &std::path::Path, is_cover: bool) -> Result<Self> {
        let Content::Text(text) = Content::open(path, Choices::default())? else {
            return Err(
                malformed("labels come from a table of node and label, not from an array").into()
            );
        };
        let mut rows = Self { is_cover, ..Self::default() };
        let lists_members = covers::titles_of_lists(path).filter(|_| is_cover);
        match text.start().trim_ascii_start() {
            _ if let Some(titles) = lists_members => {
                covers::members(&json::whole(text)?, titles)
                    .try_for_each(|(node, label)| rows.push(node.as_bytes(), label.as_bytes()))?
            }
            [b'{', ..] | [b'[', b'[', ..] if text.is_plain() => {
                return Err(malformed(
                    "labels in JSON must be a list of objects with a node and a community",
                )
                .into());
            }
            [b'[', rest @ ..] if text.is_plain() && rest.trim_ascii_start().starts_with(b"{") => {
                rows.read_json(text)?
            }
            [b'<', b'?', ..] => {
                return Err(malformed("labels come from a table, not from XML").into());
            }
            _ => rows.read_table(text)?,
        }
        Ok(rows)
    }

    fn push(&mut self, node: &[u8], label: &[u8]) -> Result<(), ErrorKind> {
        if node.is_empty() {
            return Err(malformed("the node is empty"));
        }
        let node = self.node_ids.key(node)?;
        let class = (!label.is_empty()).then(|| self.class_ids.key(label)).transpose()?;
        self.nodes.insert(node);
        class.inspect(|&class| self.classes.insert(class));
        self.keys.push((node, class));
        Ok(())
    }

    fn push_side(&mut self, side: &[u8]) {
        let known = self.sides.iter().position(|known| known == side);
        if known.is_none() && self.sides.len() < 2 && !side.is_empty() {
            self.on.push(self.sides.len());
            self.sides.push(side.into());
        }
        self.on.extend(known);
    }

    fn read_json(&mut self, text: Text) -> Result<(), ErrorKind> {
        #[derive(serde::Deserialize)]
        struct Record<'a> {
            #[serde(borrow)]
            node: &'a RawValue,
            #[serde(borrow, alias = "label")]
            community: &'a RawValue,
            #[serde(borrow)]
            side: Option<&'a RawValue>,
        }
        self.is_result = true;
        let text = json::whole(text)?;
        let records: Vec<Record> = json::parse(&text, "objects with a node and a community")?;
        if text.contains(&level_column(1)) {
            self.levels = json_levels(&text)?;
        }
        records.into_iter().try_for_each(|Record { node, community, side }| {
            self.push_side(side.map(spelled).transpose()?.unwrap_or_default().as_bytes());
            self.push(spelled(node)?.as_bytes(), spelled(community)?.as_bytes())
        })
    }

    fn read_table(&mut self, mut text: Text) -> Result<()> {
        let sample = Sample::take(&mut text, TableOptions::default())?;
        let preamble = sample.preamble(|row| {
            find_named(row, &NODE_COLUMNS).is_some() && find_named(row, &LABEL_COLUMNS).is_some()
        });
        let (header, rows) = (&preamble.header, &sample.rows[preamble.first_row..]);
        let width = if header.is_empty() { Sample::width(rows) } else { header.len() };
        let guarded = sample.is_guarded(header, &text);
        let dialect = sample.skip_preamble(&preamble, &mut text);
        if width < 2 && !rows.is_empty() {
            return Err(malformed("a file of labels needs two columns, node and label").into());
        }
        let columns = columns(header, rows, width)?;
        self.is_result = header.starts_with(&["node", "community", "confidence"].map(Vec::from));
        let may_list = self.is_cover && !self.is_result;
        let layout = may_list
            .then(|| covers::Layout::of(header, rows, columns))
            .transpose()?
            .unwrap_or_default();
        let side = find_named(header, &[SIDE]).filter(|side| !columns.contains(side));
        let level = |level| find_named(header, &[&plain_name(level_column(level).as_bytes())]);
        let levels: Vec<usize> =
            (1..).map_while(level).filter(|at| !columns.contains(at)).collect();
        self.levels = vec![Vec::new(); levels.len()];
        text.want(
            columns.into_iter().chain(side).chain(levels.iter().copied()).chain(layout.columns()),
        );
        let mut repeated_headers = 0;
        text.for_each_row(dialect, |fields| {
            if fields.len() > width {
                return Err(dialect.wrong_width(width, fields.len()));
            }
            if fields.iter().map(|field| &**field).eq(header.iter().map(Vec::as_slice))
                && !self.is_result
            {
                repeated_headers += 1;
                return Ok(());
            }
            let [node, label] = columns.map(|column| cell(fields, column));
            let [node, label] = if guarded { [node, label].map(unguarded) } else { [node, label] };
            let labels = may_list.then(|| layout.labels(label, fields, dialect)).flatten();
            labels.as_deref().unwrap_or(&[label]).iter().try_for_each(|label| {
                side.inspect(|&column| self.push_side(cell(fields, column)));
                for (numbers, &column) in self.levels.iter_mut().zip(&levels) {
                    numbers.push(level_number(cell(fields, column)));
                }
                self.push(node, label)
            })
        })?;
        text.skipped.repeated_headers = repeated_headers;
        let is_number = |row: &Row| row.fields.iter().any(|cell| Decimal::is_number(cell));
        self.doubtful = header.is_empty() && rows.first().is_some_and(|row| !is_number(row));
        if !self.is_result && width > 2 {
            let [node, label] = columns.map(|column| column_name(header, column));
            self.notes.push(format!("nodes from {node}, labels from {label}"));
            let unused = (0..width).filter(|&column| {
                !columns.contains(&column)
                    && Some(column) != side
                    && !levels.contains(&column)
                    && layout.columns().all(|used| used != column)
            });
            self.notes.extend(unused_note(unused.map(|column| column_name(header, column))));
        }
        self.notes.extend(text.skipped.notes());
        Ok(())
    }
}

/// The numbers of each object under the keys `level_1`, `level_2`, … that the first one has.
fn json_levels(text: &str) -> Result<Vec<Vec<u32>>, ErrorKind> {
    let records: Vec<BTreeMap<Cow<str>, &RawValue>> = json::parse(text, "objects")?;
    let keys = (1..)
        .map(level_column)
        .take_while(|key| records.first().is_some_and(|first| first.contains_key(&**key)));
    let column = |key: String| {
        let cells = records.iter().map(|record| record.get(&*key).map_or("", |cell| cell.get()));
        cells.map(|cell| level_number(cell.trim_matches('"').as_bytes())).collect()
    };
    Ok(keys.map(column).collect())
}

/// A number that a spreadsheet or a data frame may have written as `7.0`. Anything else is none.
fn level_number(cell: &[u8]) -> u32 {
    let number = parse::<u32>(cell.strip_suffix(b".0").unwrap_or(cell));
    number.filter(|&number| number <= LARGEST_KEPT_NUMBER).unwrap_or(UNASSIGNED)
}

/// The columns of the node and of its label.
fn columns(header: &[Vec<u8>], rows: &[Row], width: usize) -> Result<[usize; 2], ErrorKind> {
    let named = find_named(header, &LABEL_COLUMNS);
    let counts = rows.iter().all(|row| Decimal::is_number(row.cell(0)));
    let row_numbers = header.len() > 2 && header[0].is_empty() && counts;
    let mut free = usize::from(row_numbers)..;
    let node = find_named(header, &NODE_COLUMNS)
        .or_else(|| free.find(|&at| Some(at) != named))
        .unwrap_or(0);
    let label = named.or_else(|| free.find(|&at| at != node)).unwrap_or(1);
    // Gephi's `Label` and Cytoscape's `SUID` are keys, in which no two rows agree.
    let may_be_key = named.is_none_or(|at| plain_name(&header[at]) == "label");
    if !may_be_key || !is_distinct(rows, label) {
        return Ok([node, label]);
    }
    let others = (0..width).filter(|at| ![node, label].contains(at));
    let is_called_so = |&at: &usize| {
        let name = header.get(at).map(|name| plain_name(name)).unwrap_or_default();
        LABEL_COLUMNS.iter().any(|word| name.ends_with(word))
    };
    let groups =
        |&at: &usize| !is_distinct(rows, at) && rows.iter().any(|row| !row.cell(at).is_empty());
    let rivals = others.clone().filter(|at| is_called_so(at) || groups(at));
    let rivals: Vec<_> = rivals.map(|at| column_name(header, at)).collect();
    match others.filter(is_called_so).collect::<Vec<_>>()[..] {
        [only] => Ok([node, only]),
        [] if rivals.is_empty() || rows.len() < FEWEST_TELLING_ROWS => Ok([node, label]),
        _ => Err(malformed(format!(
            "{} may not hold the labels, as it differs in every row (the table also has {}); call \
             the right column community, or keep only it and the nodes",
            column_name(header, label),
            listed(&rivals)
        ))),
    }
}
