use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Index;

use crate::Tally;

/// The label of a node that belongs to no community.
pub const UNASSIGNED: u32 = u32::MAX;

/// A community number, or [`UNASSIGNED`], for every node.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Partition {
    labels: Vec<u32>,
    communities: usize,
}

impl Partition {
    /// Takes the labels as they are. Tables per community are as long as the largest label, so
    /// use [`Partition::from_keys`] for arbitrary numbers.
    pub fn new(labels: Vec<u32>) -> Self {
        // UNASSIGNED wraps to 0.
        let communities = labels.iter().map(|label| label.wrapping_add(1)).max().unwrap_or(0);
        Self { labels, communities: communities as usize }
    }

    /// Numbers any labels from 0 in order of first appearance.
    pub fn from_keys<K: Hash + Eq>(keys: impl IntoIterator<Item = Option<K>>) -> Self {
        let mut numbers = HashMap::new();
        let mut number = |key| {
            let next = numbers.len() as u32;
            *numbers.entry(key).or_insert(next)
        };
        Self::new(keys.into_iter().map(|key| key.map_or(UNASSIGNED, &mut number)).collect())
    }

    /// The number of nodes, assigned or not.
    pub fn node_count(&self) -> usize {
        self.labels.len()
    }

    /// One more than the largest label. After [`Partition::canonical`] none of them is empty.
    pub fn community_count(&self) -> usize {
        self.communities
    }

    /// Every node's label.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Every node's label, without a copy.
    pub fn into_labels(self) -> Vec<u32> {
        self.labels
    }

    /// The community of `node`, if it has one.
    pub fn get(&self, node: usize) -> Option<u32> {
        self.labels.get(node).copied().filter(|&label| label != UNASSIGNED)
    }

    /// `(node, community)` for each node that has one.
    pub fn assigned(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        self.labels.iter().copied().enumerate().filter(|&(_, label)| label != UNASSIGNED)
    }

    /// The number of members of each community.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.communities];
        for (_, label) in self.assigned() {
            sizes[label as usize] += 1;
        }
        sizes
    }

    /// The number of communities that have a member.
    pub fn occupied(&self) -> usize {
        self.sizes().iter().filter(|&&size| size > 0).count()
    }

    /// The members of each community, in rising order.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> = self.sizes().into_iter().map(Vec::with_capacity).collect();
        for (node, label) in self.assigned() {
            members[label as usize].push(node as u32);
        }
        members
    }

    /// The same groups, numbered from 0 by falling size and then by smallest member.
    pub fn canonical(&self) -> Self {
        let mut sizes = vec![0; self.communities];
        let mut order = Vec::new();
        for (_, label) in self.assigned() {
            if sizes[label as usize] == 0 {
                order.push(label as usize);
            }
            sizes[label as usize] += 1_u32;
        }
        order.sort_by_key(|&label| Reverse(sizes[label]));
        let mut numbers = vec![UNASSIGNED; self.communities];
        for (number, label) in (0..).zip(order) {
            numbers[label] = number;
        }
        self.relabelled(&numbers)
    }

    /// Gives community `c` the label `numbers[c]`, or none where `numbers` is too short.
    pub fn relabelled(&self, numbers: &[u32]) -> Self {
        let number = |&label: &u32| numbers.get(label as usize).copied().unwrap_or(UNASSIGNED);
        Self::new(self.labels.iter().map(number).collect())
    }

    /// For each community, the one of `other` that has most of its nodes and how many those are;
    /// [`UNASSIGNED`] and 0 where `other` has none of them.
    pub fn homes(&self, other: &Self) -> Vec<(u32, u32)> {
        let mut nodes = Tally::new(other.community_count());
        let home = |members: &Vec<u32>| {
            let labels = members.iter().filter_map(|&node| other.get(node as usize));
            nodes.add_all(members.len(), labels.map(|label| (label, 1)));
            nodes.drain().max_by_key(|home| home.1).unwrap_or((UNASSIGNED, 0))
        };
        self.members().iter().map(home).collect()
    }

    /// Each whole community, put in its [home](Partition::homes) in `other`.
    pub fn following(&self, other: &Self) -> Self {
        self.relabelled(&self.homes(other).iter().map(|home| home.0).collect::<Vec<_>>())
    }

    /// Each community cut along the borders of `other`, in which the unassigned nodes count as one.
    pub fn cut_by(&self, other: &Self) -> Self {
        let mut labels = vec![UNASSIGNED; self.node_count()];
        let (mut numbers, mut count) = (vec![0; other.community_count() + 1], 0);
        for members in self.members() {
            let first = count;
            for node in members.into_iter().map(|node| node as usize) {
                let number = &mut numbers[other.get(node).map_or(0, |label| label as usize + 1)];
                if *number <= first {
                    count += 1;
                    *number = count;
                }
                labels[node] = *number - 1;
            }
        }
        Self::new(labels)
    }
}

impl Index<usize> for Partition {
    type Output = u32;

    fn index(&self, node: usize) -> &u32 {
        &self.labels[node]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn canonical_numbers_fall_by_size_then_smallest_member() {
        let partition = Partition::new(vec![7, 2, UNASSIGNED, 4, 4, 2, 4, 7]).canonical();
        assert_eq!(partition.labels(), [1, 2, UNASSIGNED, 0, 0, 2, 0, 1]);
        assert_eq!(partition.sizes(), [3, 2, 2]);
    }
}
