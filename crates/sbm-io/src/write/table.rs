//! The result: a row for every node.

use std::io::{self, Write};

use sbm_core::{Error, Graph, Partition};

use super::cells::{push_name, push_number, push_text, separator, start, write_rows};
use super::{Output, format, json, parquet, xml};
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::{Annotations, Names};

pub(crate) const SIDE: &str = "side";

/// A table with the columns `node`, `community` and `confidence`, then `side` if the names have
/// [sides](Names::sides), and any further ones.
/// A node without a community has empty cells.
#[derive(Debug, Clone)]
pub struct ResultTable<'a> {
    pub(super) names: &'a Names,
    /// Every column after the node's.
    pub(super) columns: Vec<(String, Values<'a>)>,
    pub(super) graph: Option<&'a Graph>,
    pub(super) annotations: Option<&'a Annotations>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Values<'a> {
    /// Communities, and their names if they have any.
    Groups(&'a Partition, Option<&'a Names>),
    /// Probabilities, shown for the nodes that the partition assigns.
    Shares(&'a Partition, Option<&'a [f32]>),
}

pub(super) enum Cell<'a> {
    Empty,
    Number(u32),
    Name(&'a Names, usize),
    /// In ten-thousandths.
    Share(u16),
}

impl<'a> ResultTable<'a> {
    /// A table whose confidence is empty.
    pub fn new(names: &'a Names, partition: &'a Partition) -> Self {
        let mut columns = vec![
            ("community".into(), Values::Groups(partition, None)),
            ("confidence".into(), Values::Shares(partition, None)),
        ];
        let sides = names.sides().map(|sides| Values::Groups(&sides.partition, Some(&sides.names)));
        columns.extend(sides.map(|sides| (SIDE.into(), sides)));
        Self { names, columns, graph: None, annotations: None }
    }

    /// Sets a probability for each node, written to four decimals. NaN gives an empty cell.
    pub fn confidence(mut self, confidence: &'a [f32]) -> Self {
        if let Values::Shares(_, shares) = &mut self.columns[1].1 {
            *shares = Some(confidence);
        }
        self
    }

    /// Writes community `c` as the name `classes[c]`. Communities past the last name are called
    /// `new_0`, `new_1` and so on.
    pub fn class_names(mut self, classes: impl Into<Option<&'a Names>>) -> Self {
        if let Values::Groups(_, names) = &mut self.columns[0].1 {
            *names = classes.into();
        }
        self
    }

    /// Adds a column with another partition of the same nodes.
    pub fn column(mut self, name: impl Into<String>, partition: &'a Partition) -> Self {
        self.columns.push((name.into(), Values::Groups(partition, None)));
        self
    }

    /// Sets the edges that GraphML and GEXF files carry beside the nodes.
    pub fn graph(self, graph: &'a Graph) -> Self {
        Self { graph: Some(graph), ..self }
    }

    /// Sets what GraphML and GEXF files keep of the input. It must come from the reading that gave
    /// the names.
    pub fn annotations(self, annotations: impl Into<Option<&'a Annotations>>) -> Self {
        Self { annotations: annotations.into(), ..self }
    }

    /// Writes `.tsv`, `.csv`, `.json`, `.parquet`, `.graphml` or `.gexf` by the extension of
    /// `output`, and tab-separated text without one.
    ///
    /// Fails for another format, if the format cannot hold one of the names, or if the columns
    /// differ in length.
    pub fn write(&self, output: Output) -> Result<()> {
        Self::check_format(&output)?;
        output.complete(|out| {
            self.check_lengths()?;
            let Values::Groups(partition, Some(classes)) = self.columns[0].1 else {
                return self.write_format(out);
            };
            let (classes, partition) = name_new_classes(classes, partition);
            let mut table = self.clone();
            table.columns[0].1 = Values::Groups(&partition, Some(&classes));
            table.write_format(out)
        })
    }

    /// Fails if a table of these nodes could not be written to `output`: before the work, not after.
    pub fn check(output: &Output, names: &Names) -> Result<()> {
        Self::check_format(output)?;
        check_names(&output.extension(), names).map_err(|kind| output.error(kind))
    }

    /// Fails if no table can be written to `output`.
    pub fn check_format(output: &Output) -> Result<()> {
        format::check(output, "a result", &["csv", "json", "parquet", "graphml", "gexf"])
    }

    /// Whether `output` is to hold the graph as well.
    pub fn holds_graph(output: &Output) -> bool {
        matches!(&*output.extension(), "graphml" | "gexf")
    }

    fn write_format(&self, out: &mut Output) -> Result<()> {
        let extension = out.extension();
        check_names(&extension, self.names)?;
        if let Values::Groups(_, Some(classes)) = self.columns[0].1 {
            check_names(&extension, classes)?;
        }
        match &*extension {
            "json" => Ok(json::write(self, out)?),
            "graphml" => Ok(xml::graphml::write(
                &ResultTable { names: &self.names.ids(), ..self.clone() },
                out,
            )?),
            "gexf" => Ok(xml::gexf::write(
                &ResultTable { names: &self.names.ids(), ..self.clone() },
                out,
            )?),
            "parquet" => Ok(parquet::write(self, out).map_err(io::Error::other)?),
            _ => self.write_text(out, separator(&extension)),
        }
    }

    fn check_lengths(&self) -> Result<(), Error> {
        let check = |what, found| Error::check_length(what, self.names.len(), found);
        self.graph.map_or(Ok(()), |graph| check("nodes", graph.node_count()))?;
        self.columns.iter().try_for_each(|(_, values)| match values {
            Values::Shares(_, Some(shares)) => check("confidences", shares.len()),
            Values::Groups(partition, _) | Values::Shares(partition, _) => {
                check("labels", partition.node_count())
            }
        })
    }

    fn write_text(&self, out: &mut Output, separator: u8) -> Result<()> {
        let classes = self.columns.iter().filter_map(|(_, values)| match values {
            Values::Groups(_, classes) => *classes,
            Values::Shares(..) => None,
        });
        let mut header = start(separator, classes.chain([self.names]));
        for (name, _) in &self.columns {
            push_text(name.as_bytes(), separator, &mut header);
            header.push(separator);
        }
        header.pop();
        header.push(b'\n');
        out.write_all(&header)?;
        Ok(write_rows(out, self.names.len(), 16, |node, text| {
            push_name(self.names, node, separator, text);
            for (_, values) in &self.columns {
                text.push(separator);
                match values.cell(node) {
                    Cell::Name(names, class) => push_name(names, class, separator, text),
                    other => other.push_number(text),
                }
            }
            text.push(b'\n');
        })?)
    }
}

/// Writes the columns `node`, `community` and any `side`, in the formats of [`ResultTable::write`].
pub fn write_labels(output: Output, names: &Names, partition: &Partition) -> Result<()> {
    let mut table = ResultTable::new(names, partition);
    table.columns.remove(1);
    table.write(output)
}

fn check_names(extension: &str, names: &Names) -> Result<(), ErrorKind> {
    let can_hold: fn(char) -> bool = match extension {
        "json" => |_| true,
        "graphml" | "gexf" => xml::can_hold,
        _ => return Ok(()),
    };
    match names
        .find_text(|name| !std::str::from_utf8(name).is_ok_and(|name| name.chars().all(can_hold)))
    {
        Some(name) => Err(malformed(format!(
            "this format cannot hold the name {}; write .tsv, .csv or .parquet, or save the input as UTF-8",
            quoted(name)
        ))),
        None => Ok(()),
    }
}

/// A name for every community, and the partition numbered by those names.
pub fn name_new_classes(classes: &Names, partition: &Partition) -> (Names, Partition) {
    let unused =
        (0..).map(|new| format!("new_{new}")).filter(|name| classes.position(name).is_none());
    let given = (0..classes.len()).map(|class| classes.bytes(class));
    let all = given.chain(unused.map(|name| name.into_bytes().into()));
    match Names::sorted(&all.take(partition.community_count()).collect()) {
        Ok((names, places)) => (names, partition.relabelled(&places)),
        Err(_) => unreachable!("the names are distinct"),
    }
}

impl Values<'_> {
    #[inline]
    pub fn cell(&self, node: usize) -> Cell<'_> {
        match *self {
            Self::Groups(partition, names) => match (partition.get(node), names) {
                (Some(class), Some(names)) => Cell::Name(names, class as usize),
                (Some(number), None) => Cell::Number(number),
                (None, _) => Cell::Empty,
            },
            Self::Shares(partition, shares) => {
                match partition.get(node).and(shares).map(|all| all[node]) {
                    Some(share) if !share.is_nan() => {
                        Cell::Share((share.clamp(0.0, 1.0) * 1e4 + 0.5) as u16)
                    }
                    _ => Cell::Empty,
                }
            }
        }
    }
}

impl Cell<'_> {
    /// Appends a number or share, which every text format spells alike.
    #[inline]
    pub fn push_number(&self, text: &mut Vec<u8>) {
        match *self {
            Self::Number(number) => push_number(number, text),
            Self::Share(share) => {
                let digit = |unit: u16| b'0' + (share / unit % 10) as u8;
                text.extend([digit(10_000), b'.', digit(1000), digit(100), digit(10), digit(1)]);
            }
            Self::Empty | Self::Name(..) => {}
        }
    }
}
