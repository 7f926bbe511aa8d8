//! Two results side by side, by the names of their nodes.

use std::cmp::Reverse;

use sbm_core::{Changes, Partition, Scores, UNASSIGNED};
use sbm_io::{Labels, Names, Output, Table, Values};
use serde_json::{Value, json};

use crate::Error;
use crate::named::shortened;

/// The most changes of one kind, or names in one change, that the summary lists.
const MOST_LISTED: usize = 10;

/// Which communities were kept, split, merged, born or lost between two results, and which nodes
/// moved. [`Changes`] defines these.
#[derive(Debug)]
pub struct Comparison<'a> {
    /// The old result's nodes, which come first among the nodes of both.
    names: &'a Names,
    old: Side,
    new: Side,
    changes: Changes,
    added: usize,
    removed: usize,
    /// The nodes with a community in both, and the others that both list.
    shared: usize,
    unplaced: usize,
}

#[derive(Debug)]
struct Side {
    partition: Partition,
    classes: Names,
    sizes: Vec<usize>,
}

impl Side {
    fn new(labels: Vec<u32>, classes: Names) -> Self {
        let partition = Partition::new(labels);
        Self { sizes: partition.sizes(), partition, classes }
    }

    fn json(&self, &community: &u32) -> Value {
        let name = self.classes.text(community as usize);
        json!({"community": name, "size": self.sizes[community as usize]})
    }

    /// The largest of these communities, each with its size.
    fn text(&self, communities: &[u32]) -> String {
        let mut all = communities.to_vec();
        all.sort_by_key(|&own| Reverse(self.sizes[own as usize]));
        let one = |&own: &u32| {
            format!(
                "{} ({})",
                shortened(&self.classes.text(own as usize), 40),
                self.sizes[own as usize]
            )
        };
        listed(all.iter().map(one), all.len()).join(", ")
    }
}

impl<'a> Comparison<'a> {
    /// Joins the two by the names of their nodes. With a `level`, from 1, it compares those columns.
    ///
    /// # Errors
    ///
    /// If one lacks that level, they share no labelled node, or a name could mean a node of either side of a two-mode graph.
    pub fn new(old: &'a Labels, new: &Labels, level: Option<usize>) -> Result<Self, Error> {
        old.check_sides(new.names())?;
        new.check_sides(old.names())?;
        let side = |labels: &Labels| -> Result<_, Error> {
            let mut own = labels.matched(labels.names());
            if let Some(level) = level {
                own.partition = own
                    .levels
                    .get(level.wrapping_sub(1))
                    .ok_or(Error::NoSuchColumn { level })?
                    .clone();
                own.classes = Names::numbered(own.partition.community_count());
            }
            Ok(own)
        };
        let (before, after) = (side(old)?, side(new)?);
        let (mut from, mut to) =
            (before.partition.into_labels(), vec![UNASSIGNED; old.names().len()]);
        for (place, &label) in
            new.names().positions_in(old.names()).into_iter().zip(after.partition.labels())
        {
            match place {
                Some(node) => to[node as usize] = label,
                None => to.push(label),
            }
        }
        from.resize(to.len(), UNASSIGNED);
        let count = |has: (bool, bool)| {
            from.iter()
                .zip(&to)
                .filter(|own| (*own.0 != UNASSIGNED, *own.1 != UNASSIGNED) == has)
                .count()
        };
        if count((true, true)) == 0 {
            return Err(Error::NothingShared {
                examples: [old, new].map(|labels| labels.names().text(0)),
            });
        }
        let added = to.len() - old.names().len();
        let removed = to.len() - new.names().len();
        let unplaced = to.len() - added - removed - count((true, true));
        let shared = count((true, true));
        let (before, after) = (Side::new(from, before.classes), Side::new(to, after.classes));
        let changes = Changes::new(&before.partition, &after.partition)?;
        Ok(Self {
            names: old.names(),
            old: before,
            new: after,
            changes,
            added,
            removed,
            shared,
            unplaced,
        })
    }

    /// The counts, and the largest changes of each kind, in lines for a person.
    pub fn summary(&self) -> Vec<String> {
        let (
            Self { old, new, added, removed, .. },
            Changes { kept, split, merged, born, lost, moved, .. },
        ) = (self, &self.changes);
        let mut lines = vec![
            format!(
                "communities: {} before, {} now",
                old.partition.occupied(),
                new.partition.occupied()
            ),
            format!("nodes: {} in both, {added} added, {removed} removed", self.shared),
        ];
        lines.extend((self.unplaced > 0).then(|| {
            format!(
                "other nodes in both, which have no community in one or the other: {}",
                self.unplaced
            )
        }));
        let mut section = |title: String, count: usize, mut rows: Vec<(usize, String)>| {
            lines.push(title);
            rows.sort_by_key(|row| Reverse(row.0));
            lines.extend(
                listed(rows.into_iter().map(|row| row.1), count)
                    .iter()
                    .map(|row| format!("  {row}")),
            );
        };
        let event = |from: &[u32], to: &[u32]| {
            let size = |side: &Side, all: &[u32]| {
                all.iter().map(|&own| side.sizes[own as usize]).sum::<usize>()
            };
            let sides = [old.text(from), new.text(to)].into_iter().filter(|side| !side.is_empty());
            (size(old, from).max(size(new, to)), sides.collect::<Vec<_>>().join(" -> "))
        };
        let events: [(&str, Vec<_>); 5] = [
            ("split", split.iter().map(|(from, to)| event(&[*from], to)).collect()),
            ("merged", merged.iter().map(|(from, to)| event(from, &[*to])).collect()),
            ("born", born.iter().map(|&to| event(&[], &[to])).collect()),
            ("lost", lost.iter().map(|&from| event(&[from], &[])).collect()),
            ("kept", kept.iter().map(|&(from, to)| event(&[from], &[to])).collect()),
        ];
        events
            .into_iter()
            .for_each(|(kind, rows)| section(format!("{kind}: {}", rows.len()), rows.len(), rows));
        let journey = |&node: &u32| {
            let [name, from, to] = self.journey(node).map(|text| shortened(&text, 40));
            (0, format!("{name}: {from} -> {to}"))
        };
        let share = 100.0 * moved.len() as f64 / self.shared as f64;
        let title = format!("nodes that moved: {} ({share:.1}%)", moved.len());
        section(title, moved.len(), moved.iter().take(MOST_LISTED).map(journey).collect());
        lines
    }

    /// Every change and every node that moved, as JSON.
    ///
    /// # Errors
    ///
    /// Never, for results that share a node.
    pub fn report(&self) -> Result<Value, Error> {
        let (Self { old, new, .. }, Changes { kept, split, merged, born, lost, moved, .. }) =
            (self, &self.changes);
        let all = |side: &Side, communities: &[u32]| {
            communities.iter().map(|own| side.json(own)).collect::<Value>()
        };
        let both = old
            .partition
            .assigned()
            .filter_map(|(node, from)| Some((from, new.partition.get(node)?)));
        let (before, after): (Vec<u32>, Vec<u32>) = both.unzip();
        let Scores { ami, ari, .. } =
            Scores::new(&Partition::new(after).canonical(), &Partition::new(before).canonical())?;
        let journey = |[node, old, new]: [String; 3]| json!({"node": node, "old": old, "new": new});
        Ok(json!({
            "communities": {"old": old.partition.occupied(), "new": new.partition.occupied()},
            "nodes": {"shared": self.shared, "added": self.added, "removed": self.removed, "unassigned": self.unplaced, "moved": moved.len()},
            "ami": ami,
            "ari": ari,
            "kept": kept.iter().map(|(from, to)| json!({"old": old.json(from), "new": new.json(to)})).collect::<Value>(),
            "split": split.iter().map(|(from, to)| json!({"old": old.json(from), "new": all(new, to)})).collect::<Value>(),
            "merged": merged.iter().map(|(from, to)| json!({"old": all(old, from), "new": new.json(to)})).collect::<Value>(),
            "born": all(new, born),
            "lost": all(old, lost),
            "moved": moved.iter().map(|&node| journey(self.journey(node))).collect::<Value>(),
        }))
    }

    /// Writes the nodes that moved, with the columns `node`, `old` and `new`.
    ///
    /// # Errors
    ///
    /// If the table cannot be written.
    pub fn write_moved(&self, output: Output) -> Result<(), Error> {
        let rows = self.changes.moved.iter().map(|&node| self.journey(node).into());
        let (nodes, old, new): (Vec<String>, Vec<String>, Vec<String>) =
            rows.collect::<Vec<(_, _, _)>>().into_iter().collect();
        let columns = [("node", &nodes), ("old", &old), ("new", &new)];
        Ok(columns
            .iter()
            .fold(Table::default(), |table, (title, cells)| {
                table.column(*title, Values::Texts(cells))
            })
            .write(output)?)
    }

    /// A node's name, and those of its old and its new community.
    fn journey(&self, node: u32) -> [String; 3] {
        let [from, to] = [&self.old, &self.new]
            .map(|side| side.classes.text(side.partition[node as usize] as usize));
        [String::from_utf8_lossy(&self.names.id(node as usize)).into_owned(), from, to]
    }
}

/// The first of `count` items, and how many more there are.
fn listed(items: impl Iterator<Item = String>, count: usize) -> Vec<String> {
    let more = (count > MOST_LISTED).then(|| format!("and {} more", count - MOST_LISTED));
    items.take(MOST_LISTED).chain(more).collect()
}
