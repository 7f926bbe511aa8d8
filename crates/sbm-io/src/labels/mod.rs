//! Files that give nodes a label: known classes, a truth, or an earlier result.

mod covers;
mod rows;

use std::path::{Path, PathBuf};

use sbm_core::{Memberships, Partition, UNASSIGNED};

use crate::error::{Error, ErrorKind, Result, quoted};
use crate::text::is_no_name;
use crate::{Names, Numbering};
use rows::Collected;
pub(crate) use rows::NODE_COLUMNS;

/// A table of nodes and their labels, with or without a header.
#[derive(Debug, Clone)]
pub struct Labels {
    path: PathBuf,
    names: Names,
    classes: Names,
    partition: Partition,
    /// The nodes' labels after their first.
    further: Vec<(u32, u32)>,
    levels: Vec<Partition>,
    /// The first row, if it may be a header in the user's own words.
    doubtful: Option<usize>,
    notes: Vec<String>,
}

/// [`Labels`] carried over to the nodes of a graph.
#[derive(Debug, Clone)]
pub struct Matched {
    /// The class of each node. Nodes without a label are unassigned.
    pub partition: Partition,
    /// Every class of each node, if some node has several. The partition then has the first.
    pub memberships: Option<Memberships>,
    /// The label that each class stands for. Only labels of the graph's nodes are kept.
    pub classes: Names,
    /// The columns `level_1`, `level_2`, … if the file has them, with their numbers.
    pub levels: Vec<Partition>,
    /// How many of the graph's nodes have no row in the file.
    pub missing: usize,
    /// How many of the file's nodes are not in the graph.
    pub unknown: usize,
    /// The first of those.
    pub first_unknown: Option<String>,
}

impl Labels {
    /// Reads the columns called `node` and `community` or `label`, or else the first two.
    /// An empty label is none, and so are `NA`, `NaN`, `NULL` and the like. A further column called
    /// `side` tells the nodes of a two-mode graph apart.
    ///
    /// Fails if the file is malformed or empty, or gives one node two labels.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(path.as_ref(), false).map_err(|error| error.in_file(path.as_ref()))
    }

    /// As [`Labels::read`], but a node may have several labels: in a row each, in numbered columns such as `community1`,
    /// or as a list in one cell. A row whose `probability` is below ½ gives none. A file with `.cmty`, `.circles` or `.gmt`
    /// in its name has a community on each line.
    pub fn read_cover(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(path.as_ref(), true).map_err(|error| error.in_file(path.as_ref()))
    }

    fn parse(path: &Path, is_cover: bool) -> Result<Self> {
        let mut rows = Collected::read(path, is_cover)?;
        let (names, numbering) = Numbering::new(rows.node_ids, rows.nodes);
        let keys = rows.keys.iter().map(|row| row.0);
        let (names, nodes) = match rows.sides.first().filter(|_| rows.on.len() == keys.len()) {
            Some(first) => {
                let called = [&first[..], rows.sides.get(1).map_or(&[], Vec::as_slice)];
                names.with_keys_on_sides(&numbering, &keys.zip(rows.on).collect::<Vec<_>>(), called)
            }
            None => (names, keys.map(|key| numbering.node(key)).collect()),
        };
        let (classes, numbers) = Numbering::new(rows.class_ids, rows.classes);
        let (mut labels, mut further) = (vec![UNASSIGNED; names.len()], Vec::new());
        let (absent, mut unlabelled) = (absences(&classes), 0);
        for (&node, &(_, class)) in nodes.iter().zip(&rows.keys) {
            let class = class.map(|class| numbers.node(class));
            let Some(class) = class.filter(|&class| rows.is_result || !absent[class as usize])
            else {
                unlabelled += 1;
                continue;
            };
            match labels[node as usize] {
                UNASSIGNED => labels[node as usize] = class,
                first if first == class => {}
                _ if is_cover => further.push((node, class)),
                first => {
                    let labels = [first, class].map(|class| quoted(&classes.bytes(class as usize)));
                    return Err(ErrorKind::TwoLabels {
                        node: quoted(&names.bytes(node as usize)),
                        labels,
                    }
                    .into());
                }
            }
        }
        let first = rows.keys.first().ok_or(ErrorKind::Empty("labels"))?;
        let unique = || rows.keys[1..].iter().all(|row| row.1 != first.1);
        let doubtful = (rows.doubtful && unique()).then(|| nodes[0] as usize);
        rows.notes.extend((unlabelled > 0).then(|| format!("rows without a label: {unlabelled}")));
        let level = |numbers: &Vec<u32>| {
            let mut labels = vec![UNASSIGNED; names.len()];
            nodes.iter().zip(numbers).for_each(|(&node, &number)| labels[node as usize] = number);
            Partition::new(labels)
        };
        Ok(Self {
            levels: rows.levels.iter().map(level).collect(),
            path: path.into(),
            names,
            classes,
            partition: Partition::new(labels),
            further,
            doubtful,
            notes: rows.notes,
        })
    }

    /// What was skipped or assumed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The nodes that the file lists.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Fails if a row could mean either of two nodes in `names`, which have its id on both sides.
    pub fn check_sides(&self, names: &Names) -> Result<()> {
        self.names.check_sides(names).map_err(|kind| Error::from(kind).in_file(&self.path))
    }

    /// The label of each of the file's nodes, as its place among the labels in rising order.
    pub(crate) fn partition(&self) -> &Partition {
        &self.partition
    }

    /// Finds the label of each of `names`. A row that [could mean two](Labels::check_sides) labels
    /// neither.
    pub fn matched(&self, names: &Names) -> Matched {
        let mut rows = vec![usize::MAX; names.len()];
        let (mut found, mut unknown, mut first_unknown) = (0, 0, None);
        for (row, node) in self.names.positions_in(names).into_iter().enumerate() {
            if let Some(node) = node {
                rows[node as usize] = row;
                found += 1;
            } else if self.doubtful != Some(row) {
                first_unknown.get_or_insert_with(|| self.names.text(row));
                unknown += 1;
            }
        }
        let carried = |labels: &Partition| {
            Partition::new(rows.iter().map(|&row| labels.get(row).unwrap_or(UNASSIGNED)).collect())
        };
        let cover = self
            .overlaps()
            .then(|| self.cover().select(&rows.iter().map(|&row| row as u32).collect::<Vec<_>>()));
        let partition = carried(&self.partition);
        let (classes, numbers) = self
            .used_classes(&cover.as_ref().map_or_else(|| partition.sizes(), Memberships::sizes));
        Matched {
            levels: self.levels.iter().map(carried).collect(),
            partition: partition.relabelled(&numbers),
            memberships: cover.map(|cover| cover.relabelled(&numbers)),
            classes,
            missing: names.len().saturating_sub(found),
            unknown,
            first_unknown,
        }
    }

    /// Takes these labels as the truth, and returns `found` and the truth over the nodes that the
    /// truth labels. A node that `found` lacks is unassigned there.
    pub fn paired(&self, found: &Labels) -> (Partition, Partition) {
        let (own, other) = self.paired_nodes(found);
        let labels = |file: &Self, nodes: Vec<u32>| {
            Partition::new(nodes).relabelled(file.partition.labels()).canonical()
        };
        (labels(found, other), labels(self, own))
    }

    /// The same with all labels of each node. If the truth [overlaps](Labels::overlaps) it is taken to be complete, so
    /// the other nodes of `found` count too, as members of none of its communities.
    pub fn paired_covers(&self, found: &Labels) -> (Memberships, Memberships) {
        let (mut own, mut other) = self.paired_nodes(found);
        if self.overlaps() {
            let mut is_left: Vec<bool> =
                (0..found.names.len()).map(|node| found.doubtful != Some(node)).collect();
            other
                .iter()
                .filter(|&&node| node != UNASSIGNED)
                .for_each(|&node| is_left[node as usize] = false);
            other.extend((0..).zip(is_left).filter(|node| node.1).map(|node| node.0));
            own.resize(other.len(), UNASSIGNED);
        }
        (found.cover().select(&other), self.cover().select(&own))
    }

    /// Whether some node has several labels.
    pub fn overlaps(&self) -> bool {
        !self.further.is_empty()
    }

    /// The nodes that have a label here, and their numbers in `found`.
    fn paired_nodes(&self, found: &Labels) -> (Vec<u32>, Vec<u32>) {
        let rows = self.names.positions_in(&found.names);
        let is_header = |node: usize| {
            self.doubtful == Some(node)
                && (rows[node].is_none() || rows[node].map(|row| row as usize) == found.doubtful)
        };
        let nodes = self.partition.assigned().filter(|&(node, _)| !is_header(node));
        nodes.map(|(node, _)| (node as u32, rows[node].unwrap_or(UNASSIGNED))).unzip()
    }

    fn cover(&self) -> Memberships {
        let first = self.partition.assigned().map(|(node, class)| (node as u32, class));
        let all =
            first.chain(self.further.iter().copied()).map(|(node, class)| (node, class, f32::NAN));
        Memberships::new(self.names.len(), all)
            .unwrap_or_else(|_| unreachable!("the nodes are the file's own"))
    }

    /// The classes whose `sizes` are not zero, and the number of each class among them.
    fn used_classes(&self, sizes: &[usize]) -> (Names, Vec<u32>) {
        let used: Vec<_> = (0..sizes.len()).filter(|&class| sizes[class] > 0).collect();
        match Names::sorted(&used.iter().map(|&class| self.classes.bytes(class)).collect()) {
            Ok((classes, places)) if used.len() < self.classes.len() => {
                let mut numbers = vec![UNASSIGNED; sizes.len()];
                used.iter().zip(places).for_each(|(&class, place)| numbers[class] = place);
                (classes, numbers)
            }
            _ => (self.classes.clone(), (0..sizes.len() as u32).collect()),
        }
    }
}

/// Which of these labels stand for none. Among codes such as EU and AS, `NA` is North America.
fn absences(classes: &Names) -> Vec<bool> {
    let is_code = |label: &[u8]| matches!(label, [b'A'..=b'Z', b'A'..=b'Z']);
    let labels = || (0..classes.len()).map(|class| classes.bytes(class));
    let mut present = labels().filter(|label| !is_no_name(label)).peekable();
    let codes = present.peek().is_some() && present.all(|label| is_code(&label));
    labels().map(|label| is_no_name(&label) && !(codes && is_code(&label))).collect()
}
