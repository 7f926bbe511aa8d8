//! Communities that may overlap.

use sprs::{CsMatI, CsMatViewI};

use crate::{Error, Partition, UNASSIGNED};

/// A cover: a sparse matrix with a row for each node and a column for each community. An entry is a
/// membership, and holds its probability, or NaN where none is known.
///
/// Methods that take a node panic if there is no such node, as slices do.
///
/// ```
/// use sbm_core::Memberships;
///
/// let cover = Memberships::new(3, [(0, 0, 1.0), (1, 0, 0.7), (1, 1, 0.9), (2, 1, 1.0)])?;
/// assert_eq!((cover.of(1), cover.overlapping()), (&[0, 1][..], 1));
/// assert_eq!(cover.likeliest().labels(), [0, 1, 1]);
/// # Ok::<(), sbm_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Memberships(CsMatI<f32, u32, usize>);

impl Memberships {
    /// From `(node, community, probability)` in any order. Of a repeated membership the first counts.
    ///
    /// # Errors
    ///
    /// If a node is not below `nodes`, or they are too many.
    pub fn new(
        nodes: usize,
        entries: impl IntoIterator<Item = (u32, u32, f32)>,
    ) -> Result<Self, Error> {
        let (limit, entries) = (UNASSIGNED as usize - 1, entries.into_iter());
        let mut entries: Vec<_> = entries.filter(|entry| entry.1 != UNASSIGNED).collect();
        if nodes > limit {
            return Err(Error::TooLarge { what: "nodes", count: nodes, limit });
        } else if let Some(&(node, ..)) = entries.iter().find(|entry| entry.0 as usize >= nodes) {
            return Err(Error::NodeOutOfRange { node, nodes });
        }
        entries.sort_by_key(|entry| (entry.0, entry.1));
        entries.dedup_by_key(|entry| (entry.0, entry.1));
        Ok(Self::from_sorted(nodes, entries.into_iter()))
    }

    fn from_sorted(nodes: usize, entries: impl Iterator<Item = (u32, u32, f32)>) -> Self {
        let mut starts = vec![0; nodes + 1];
        let counted = entries.inspect(|entry| starts[entry.0 as usize + 1] += 1);
        let (communities, probabilities): (Vec<u32>, Vec<f32>) =
            counted.map(|entry| (entry.1, entry.2)).unzip();
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let count = communities.iter().max().map_or(0, |&last| last as usize + 1);
        Self(CsMatI::new((nodes, count), starts, communities, probabilities))
    }

    /// One membership for each assigned node, with its `confidence` if it has one.
    pub fn of_partition(partition: &Partition, confidence: &[f32]) -> Self {
        let entry =
            |(node, label)| (node as u32, label, confidence.get(node).copied().unwrap_or(f32::NAN));
        Self::from_sorted(partition.node_count(), partition.assigned().map(entry))
    }

    /// The matrix, stored by rows.
    pub fn matrix(&self) -> CsMatViewI<'_, f32, u32, usize> {
        self.0.view()
    }

    /// The number of nodes, with a community or without.
    pub fn node_count(&self) -> usize {
        self.0.rows()
    }

    /// One more than the largest community.
    pub fn community_count(&self) -> usize {
        self.0.cols()
    }

    /// The communities of `node`, in rising order.
    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        &self.0.indices()[self.0.indptr().outer_inds_sz(node)]
    }

    /// Their probabilities.
    #[inline]
    pub fn probabilities(&self, node: usize) -> &[f32] {
        &self.0.data()[self.0.indptr().outer_inds_sz(node)]
    }

    /// The same communities with their probabilities, the likeliest first.
    pub fn ranked(&self, node: usize) -> Vec<(u32, f32)> {
        let mut ranked: Vec<_> = self.entries(node).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    fn entries(&self, node: usize) -> impl Iterator<Item = (u32, f32)> {
        self.of(node).iter().copied().zip(self.probabilities(node).iter().copied())
    }

    /// Every `(node, community, probability)`, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, f32)> {
        let row =
            |node: usize| self.entries(node).map(move |entry| (node as u32, entry.0, entry.1));
        (0..self.node_count()).flat_map(row)
    }

    /// The number of nodes that are in several communities.
    pub fn overlapping(&self) -> usize {
        (0..self.node_count()).filter(|&node| self.of(node).len() > 1).count()
    }

    /// The number of members of each community.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.community_count()];
        self.0.indices().iter().for_each(|&community| sizes[community as usize] += 1);
        sizes
    }

    /// The number of communities that have a member.
    pub fn occupied(&self) -> usize {
        self.sizes().iter().filter(|&&size| size > 0).count()
    }

    /// The members of each community, in rising order.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> = self.sizes().into_iter().map(Vec::with_capacity).collect();
        self.iter().for_each(|(node, community, _)| members[community as usize].push(node));
        members
    }

    /// Each node in the first of its [ranked](Memberships::ranked) communities.
    pub fn likeliest(&self) -> Partition {
        let label = |node| {
            self.entries(node).min_by(|a, b| b.1.total_cmp(&a.1)).map_or(UNASSIGNED, |best| best.0)
        };
        Partition::new((0..self.node_count()).map(label).collect())
    }

    /// Each node in one of its likeliest communities: of those within 0.01 of the best, the one that is greatest
    /// by `merit(node, community)`. A community that would be left empty takes a member from one that can spare it.
    pub fn homes(&self, merit: impl Fn(usize, u32) -> usize) -> Partition {
        let home = |node: usize| {
            let least = self.probabilities(node).iter().copied().fold(0.0, f32::max) - 0.01;
            let best =
                self.entries(node).filter(|own| own.1 >= least || own.1.is_nan()).map(|own| own.0);
            let has_choice = self.of(node).len() > 1;
            best.min_by_key(|&community| !if has_choice { merit(node, community) } else { 0 })
                .unwrap_or(UNASSIGNED)
        };
        let mut labels: Vec<u32> = (0..self.node_count()).map(home).collect();
        let mut sizes = Partition::new(labels.clone()).sizes();
        sizes.resize(self.community_count(), 0);
        for (community, members) in (0..).zip(self.members()) {
            let is_empty = sizes[community as usize] == 0;
            let spare = members
                .into_iter()
                .map(|node| node as usize)
                .filter(|&node| is_empty && sizes[labels[node] as usize] > 1);
            if let Some(node) = spare.max_by_key(|&node| merit(node, community)) {
                sizes[labels[node] as usize] -= 1;
                (labels[node], sizes[community as usize]) = (community, 1);
            }
        }
        Partition::new(labels)
    }

    /// The probability that `node` is in `community`, if that is one of its own.
    pub fn get(&self, node: usize, community: u32) -> Option<f32> {
        Some(self.probabilities(node)[self.of(node).binary_search(&community).ok()?])
    }

    /// Gives community `c` the number `numbers[c]`, and drops it where that is missing or [`UNASSIGNED`].
    pub fn relabelled(&self, numbers: &[u32]) -> Self {
        let entries =
            self.iter().filter_map(|(node, old, p)| Some((node, *numbers.get(old as usize)?, p)));
        Self::new(self.node_count(), entries)
            .unwrap_or_else(|_| unreachable!("the nodes are the same"))
    }

    /// The rows of these `nodes`, in their order. One that is [`UNASSIGNED`] gives an empty row.
    pub fn select(&self, nodes: &[u32]) -> Self {
        let rows = (0..).zip(nodes).filter(|row| *row.1 != UNASSIGNED);
        let entries = rows.flat_map(|(row, &node)| {
            self.entries(node as usize).map(move |own| (row, own.0, own.1))
        });
        Self::from_sorted(nodes.len(), entries)
    }

    /// For each community, those of `other` that share members with it and how many, the most first. It takes
    /// time linear in the pairs of memberships at the same node. Nodes that `other` lacks share nothing.
    pub fn intersections(&self, other: &Self) -> Vec<Vec<(u32, u32)>> {
        let mut shared = crate::Tally::new(other.community_count());
        let row = |members: Vec<u32>| {
            for node in members
                .into_iter()
                .map(|node| node as usize)
                .filter(|&node| node < other.node_count())
            {
                shared.add_all(
                    other.of(node).len(),
                    other.of(node).iter().map(|&community| (community, 1)),
                );
            }
            let mut row: Vec<(u32, u32)> = shared.drain().collect();
            row.sort_unstable_by_key(|&(community, nodes)| (!nodes, community));
            row
        };
        self.members().into_iter().map(row).collect()
    }
}

impl From<&Partition> for Memberships {
    fn from(partition: &Partition) -> Self {
        Self::of_partition(partition, &[])
    }
}
