//! What each community of a level is.

use rayon::prelude::*;
use refine::CommunityGraph;
use sbm_core::{EdgeSource, Partition, UNASSIGNED};

use crate::{Error, Found, Named};

const CENTRAL: usize = 5;
const CLOSEST: usize = 3;

/// One community.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// Its number in its level.
    pub number: u32,
    /// Its members.
    pub size: usize,
    /// The community that holds it in the level before.
    pub parent: Option<u32>,
    /// Up to five members: those with the most weight on their edges inside it.
    pub central: Vec<u32>,
    /// The share of its members' edges that lead to a member, by their positive weight. NaN without any.
    pub inside: f32,
    /// The mean confidence of its members; NaN if they have none.
    pub confidence: f32,
    /// Up to three communities of its level: those to which it has the most weight.
    pub closest: Vec<u32>,
}

impl<F: Found> Named<'_, F> {
    /// The communities of a level that have a member, by number. It takes a few passes over the edges.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read. Panics if there is no such level, as slices do.
    pub fn profiles(&self, level: usize) -> Result<Vec<Profile>, Error> {
        let (partition, parents) =
            (&self.found.levels()[level], self.found.hierarchy().parents(level));
        let (links, confidence) = (
            CommunityGraph::new(self.edges, partition)?,
            self.found.confidence_at(self.edges, level)?,
        );
        let (ties, members) = (Ties::new(self.edges, partition, |_| true)?, partition.members());
        let profile = |(number, members): (usize, &Vec<u32>)| {
            let mut closest: Vec<_> = links.links(number).collect();
            closest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            let sum: f64 = members.iter().map(|&node| f64::from(confidence[node as usize])).sum();
            Profile {
                number: number as u32,
                size: members.len(),
                parent: Some(parents[number]).filter(|&parent| parent != UNASSIGNED),
                central: ties.central(members),
                inside: ties.share_inside(members),
                confidence: (sum / members.len() as f64) as f32,
                closest: closest.iter().take(CLOSEST).map(|link| link.0).collect(),
            }
        };
        Ok(members
            .par_iter()
            .enumerate()
            .filter(|group| !group.1.is_empty())
            .map(profile)
            .collect())
    }
}

/// For each node, the positive weight of its edges inside its community, and that of all.
pub(crate) struct Ties(Vec<[f32; 2]>);

impl Ties {
    /// Only the nodes of the communities that are `wanted` are counted.
    pub fn new(
        edges: &dyn EdgeSource,
        partition: &Partition,
        wanted: impl Fn(u32) -> bool + Sync,
    ) -> Result<Self, Error> {
        Ok(Self(edges.per_node(|rows, node| {
            let add = |[inside, all]: [f32; 2], arc| {
                let is_inside = partition[rows.targets[arc] as usize] == partition[node];
                [inside + f32::from(is_inside) * rows.pull(arc), all + rows.pull(arc)]
            };
            if wanted(partition[node]) { rows.arcs(node).fold([0.0; 2], add) } else { [0.0; 2] }
        })?))
    }

    pub fn central(&self, members: &[u32]) -> Vec<u32> {
        let mut best: Vec<u32> = Vec::with_capacity(CENTRAL + 1);
        for &node in members {
            let place =
                best.partition_point(|&other| self.0[other as usize] >= self.0[node as usize]);
            if place < CENTRAL {
                best.insert(place, node);
                best.truncate(CENTRAL);
            }
        }
        best
    }

    pub fn share_inside(&self, members: &[u32]) -> f32 {
        let sum = |part: usize| {
            members.iter().map(|&node| f64::from(self.0[node as usize][part])).sum::<f64>()
        };
        (sum(0) / sum(1)) as f32
    }
}
