//! What has become of the communities of one partition in another.

use crate::{Error, Partition, UNASSIGNED};

/// How a partition differs from an earlier one of the same nodes, in which a node that did not exist
/// or no longer does is unassigned.
///
/// An old and a new community are *linked* if they share more than half of the nodes of either. The
/// numbers of the communities play no part.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Changes {
    /// An old and a new community that are linked to each other alone.
    pub kept: Vec<(u32, u32)>,
    /// An old community that is linked to several new ones.
    pub split: Vec<(u32, Vec<u32>)>,
    /// Several old communities that are linked to one new one.
    pub merged: Vec<(Vec<u32>, u32)>,
    /// The new communities without a link.
    pub born: Vec<u32>,
    /// The old communities without a link.
    pub lost: Vec<u32>,
    /// The nodes whose old and new community are not linked.
    pub moved: Vec<u32>,
}

impl Changes {
    /// Compares the two in time about linear in the nodes.
    ///
    /// # Errors
    ///
    /// If they differ in length.
    pub fn new(old: &Partition, new: &Partition) -> Result<Self, Error> {
        Error::check_length("labels", old.node_count(), new.node_count())?;
        let majority = |one: &Partition, other: &Partition| {
            let homes = one.homes(other).into_iter().zip(one.sizes());
            homes
                .map(
                    |((home, nodes), size)| {
                        if 2 * nodes as usize > size { home } else { UNASSIGNED }
                    },
                )
                .collect()
        };
        let (forward, back): (Vec<u32>, Vec<u32>) = (majority(old, new), majority(new, old));
        let mut links: Vec<(u32, u32)> =
            (0..).zip(forward.iter().copied()).chain(back.iter().copied().zip(0..)).collect();
        links.retain(|link| link.0 != UNASSIGNED && link.1 != UNASSIGNED);
        links.sort_unstable();
        links.dedup();
        let (mut heirs, mut sources) =
            (vec![Vec::new(); forward.len()], vec![Vec::new(); back.len()]);
        for (from, to) in links {
            heirs[from as usize].push(to);
            sources[to as usize].push(from);
        }
        let mut changes = Self::default();
        for ((from, heirs), _) in (0..).zip(heirs).zip(old.sizes()).filter(|own| own.1 > 0) {
            match heirs[..] {
                [] => changes.lost.push(from),
                [to] => {
                    changes.kept.extend((sources[to as usize].len() == 1).then_some((from, to)))
                }
                _ => changes.split.push((from, heirs)),
            }
        }
        for ((to, sources), _) in (0..).zip(sources).zip(new.sizes()).filter(|own| own.1 > 0) {
            match sources.len() {
                0 => changes.born.push(to),
                1 => {}
                _ => changes.merged.push((sources, to)),
            }
        }
        let has_moved = |&(node, from): &(usize, u32)| {
            new.get(node)
                .is_some_and(|to| forward[from as usize] != to && back[to as usize] != from)
        };
        changes.moved = old.assigned().filter(has_moved).map(|node| node.0 as u32).collect();
        Ok(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_change_is_told_apart() {
        let of = |text: &str| {
            Partition::new(
                text.chars().map(|label| label.to_digit(10).unwrap_or(UNASSIGNED)).collect(),
            )
        };
        let changes =
            Changes::new(&of("00000 1111 22 333 44 ..."), &of("77772 0011 22 222 .. 555")).unwrap();
        let expected = Changes {
            kept: vec![(0, 7)],
            split: vec![(1, vec![0, 1])],
            merged: vec![(vec![2, 3], 2)],
            born: vec![5],
            lost: vec![4],
            moved: vec![4],
        };
        assert_eq!(changes, expected);
    }
}
