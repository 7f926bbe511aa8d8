//! The result: a row for every node.

use sbm_core::{Error, Graph, Memberships, Partition};

use super::columns::{Table, Values, check_names};
use super::memberships::{self, Rows};
use super::{Output, format, xml};
use crate::error::Result;
use crate::{Annotations, Names};

pub(crate) const SIDE: &str = "side";

/// The title of the column of a level, counted from 1.
pub(crate) fn level_column(level: usize) -> String {
    format!("level_{level}")
}

/// A table with the columns `node`, `community` and `confidence`, then `side` if the names have
/// [sides](Names::sides), and any further ones.
/// A node without a community has empty cells.
#[derive(Debug, Clone)]
pub struct ResultTable<'a> {
    pub(super) names: &'a Names,
    partition: &'a Partition,
    classes: Option<&'a Names>,
    /// Absent where the table has no such column.
    confidence: Option<&'a [f32]>,
    runner_up: Option<(&'a Partition, &'a [f32])>,
    memberships: Option<&'a Memberships>,
    further: Vec<(String, Values<'a>)>,
    order: &'a [u32],
    pub(super) graph: Option<&'a Graph>,
    pub(super) annotations: Option<&'a Annotations>,
    pub(super) marks: Option<&'a [Mark]>,
}

/// How a node is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mark {
    /// Its centre.
    pub place: [f32; 2],
    /// Its radius.
    pub size: f32,
    /// Red, green and blue.
    pub color: [u8; 3],
}

impl<'a> ResultTable<'a> {
    /// A table whose confidence is empty.
    pub fn new(names: &'a Names, partition: &'a Partition) -> Self {
        Self {
            names,
            partition,
            classes: None,
            confidence: Some(&[]),
            runner_up: None,
            memberships: None,
            further: Vec::new(),
            order: &[],
            graph: None,
            annotations: None,
            marks: None,
        }
    }

    /// Sets a probability for each node, written to four decimals. NaN gives an empty cell.
    pub fn confidence(self, confidence: &'a [f32]) -> Self {
        Self { confidence: Some(confidence), ..self }
    }

    /// Writes community `c` as the name `classes[c]`. Communities past the last name are called
    /// `new_0`, `new_1` and so on.
    pub fn class_names(self, classes: impl Into<Option<&'a Names>>) -> Self {
        Self { classes: classes.into(), ..self }
    }

    /// Adds the columns `runner_up`, which is named as the communities are, and `runner_up_confidence`.
    pub fn runner_up(self, communities: &'a Partition, confidence: &'a [f32]) -> Self {
        Self { runner_up: Some((communities, confidence)), ..self }
    }

    /// Writes a row for each membership, with its probability as the confidence. A node's first row is that of the
    /// partition, and the others follow by falling probability. The table can then have no further column and no order.
    ///
    /// GraphML and GEXF keep a row for each node, and add `memberships`, its number of communities, with the lists
    /// `communities` and `confidences`.
    pub fn memberships(self, memberships: impl Into<Option<&'a Memberships>>) -> Self {
        Self { memberships: memberships.into(), ..self }
    }

    /// Adds a column with another partition of the same nodes.
    pub fn column(mut self, name: impl Into<String>, partition: &'a Partition) -> Self {
        self.further.push((name.into(), Values::Groups(partition, None)));
        self
    }

    /// Adds a column with a number from 0 to 1 for each node. NaN gives an empty cell.
    pub fn shares(mut self, name: impl Into<String>, shares: &'a [f32]) -> Self {
        self.further.push((name.into(), Values::Shares(shares)));
        self
    }

    /// Sets the node of each row. By default they are in the order of their names.
    pub fn order(self, order: &'a [u32]) -> Self {
        Self { order, ..self }
    }

    /// Adds the columns `level_1`, `level_2` and so on.
    pub fn levels(self, levels: &'a [Partition]) -> Self {
        (1..)
            .zip(levels)
            .fold(self, |table, (number, level)| table.column(level_column(number), level))
    }

    /// Sets how a GEXF file draws each node. Where the input has places and sizes, those are kept.
    pub fn marks(self, marks: impl Into<Option<&'a [Mark]>>) -> Self {
        Self { marks: marks.into(), ..self }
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
        for nodes in self
            .memberships
            .iter()
            .flat_map(|cover| [cover.node_count(), self.partition.node_count()])
        {
            Error::check_length("nodes", self.names.len(), nodes)
                .map_err(|fault| output.error(fault))?;
        }
        let rows = self
            .memberships
            .filter(|_| !Self::holds_graph(&output))
            .map(|cover| Rows::new(cover, self.partition));
        let partition = rows.as_ref().map_or(self.partition, |rows| &rows.communities);
        let shown = |(row, &share): (usize, &f32)| partition.get(row).map_or(f32::NAN, |_| share);
        let confidence: Option<Vec<f32>> = self.confidence.map(|given| {
            match rows.as_ref().map_or(given, |rows| &rows.confidence) {
                [] => vec![f32::NAN; self.names.len()],
                given => given.iter().enumerate().map(shown).collect(),
            }
        });
        let counts = [
            self.runner_up.map(|next| next.0.community_count()),
            self.memberships.map(Memberships::community_count),
        ];
        let count = counts.into_iter().flatten().fold(partition.community_count(), usize::max);
        let named = self
            .classes
            .map(|classes| name_new_classes(classes, &Partition::new((0..count as u32).collect())));
        let groups = [Some(partition), self.runner_up.map(|next| next.0)];
        let renamed = groups.map(|groups| {
            groups.zip(named.as_ref()).map(|(groups, named)| groups.relabelled(named.1.labels()))
        });
        let groups = |at: usize| {
            let groups = renamed[at].as_ref().or(groups[at])?;
            Some(Values::Groups(groups, named.as_ref().map(|named| &named.0)))
        };
        let row_sides = self
            .names
            .sides()
            .zip(rows.as_ref())
            .map(|(sides, rows)| rows.nodes.relabelled(sides.partition.labels()));
        let sides = self.names.sides().map(|sides| {
            Values::Groups(row_sides.as_ref().unwrap_or(&sides.partition), Some(&sides.names))
        });
        let name = |community: u32| {
            named.as_ref().map_or_else(
                || community.to_string(),
                |named| named.0.text(named.1[community as usize] as usize),
            )
        };
        let lists = self
            .memberships
            .filter(|_| rows.is_none())
            .map(|cover| memberships::lists(cover, self.partition, name));
        let usual = [
            (
                "node",
                Some(rows.as_ref().map_or(Values::Names(self.names), |rows| {
                    Values::Groups(&rows.nodes, Some(self.names))
                })),
            ),
            ("community", groups(0)),
            ("confidence", confidence.as_deref().map(Values::Shares)),
            (SIDE, sides),
            ("memberships", lists.as_ref().map(|lists| Values::Counts(&lists.0))),
            ("communities", lists.as_ref().map(|lists| Values::Texts(&lists.1[0]))),
            ("confidences", lists.as_ref().map(|lists| Values::Texts(&lists.1[1]))),
            ("runner_up", groups(1)),
            ("runner_up_confidence", self.runner_up.map(|next| Values::Shares(next.1))),
        ];
        let usual = usual.into_iter().filter_map(|(name, values)| Some((name.into(), values?)));
        // The level that is the result has its names.
        let further = |(name, values): &(String, Values<'a>)| match values {
            Values::Groups(level, _) if named.is_some() && *level == self.partition => {
                (name.clone(), groups(0).unwrap_or(*values))
            }
            _ => (name.clone(), *values),
        };
        let table = Table {
            columns: usual.chain(self.further.iter().map(further)).collect(),
            order: self.order,
        };
        output.complete(|out| match Self::holds_graph(out) {
            true => self.write_graph(&table, out),
            false => table.write_to(out),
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

    fn write_graph(&self, table: &Table, out: &mut Output) -> Result<()> {
        table.check(&out.extension())?;
        let lengths = [self.graph.map(Graph::node_count), self.marks.map(<[Mark]>::len)];
        for nodes in lengths.into_iter().flatten() {
            Error::check_length("nodes", self.names.len(), nodes)?;
        }
        let with_ids = ResultTable { names: &self.names.ids(), ..self.clone() };
        let write = if out.extension() == "gexf" { xml::gexf::write } else { xml::graphml::write };
        Ok(write(&xml::Document::new(&with_ids, &table.columns[1..]), out)?)
    }
}

/// Writes the columns `node`, `community` and any `side`, in the formats of [`ResultTable::write`].
pub fn write_labels(output: Output, names: &Names, partition: &Partition) -> Result<()> {
    ResultTable { confidence: None, ..ResultTable::new(names, partition) }.write(output)
}

/// The same with a row for each membership.
pub fn write_memberships(output: Output, names: &Names, memberships: &Memberships) -> Result<()> {
    let homes = memberships.likeliest();
    ResultTable { confidence: None, ..ResultTable::new(names, &homes) }
        .memberships(memberships)
        .write(output)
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
