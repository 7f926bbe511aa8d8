//! What each community of a level is.

use std::collections::HashMap;

use rayon::prelude::*;
use refine::CommunityGraph;
use sbm_core::{EdgeSource, Memberships, Partition, Rows, UNASSIGNED};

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
    /// Its members that are in another community too.
    pub shared: usize,
    /// Up to three communities: those with which it shares the most members.
    pub overlaps: Vec<u32>,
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
        let (cover, members) = (self.found.memberships(), self.found.members(level));
        let ties = Ties::new(self.edges, (partition, cover), |_| true)?;
        let intersections = cover.map(|cover| cover.intersections(cover)).unwrap_or_default();
        let profile = |(number, members): (usize, &Vec<u32>)| {
            let mut closest: Vec<_> = (number < links.count())
                .then(|| links.links(number))
                .into_iter()
                .flatten()
                .collect();
            closest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            let nodes = || members.iter().map(|&node| node as usize);
            let sure = |node| {
                cover.and_then(|cover| cover.get(node, number as u32)).unwrap_or(confidence[node])
            };
            let sum: f64 = nodes().map(|node| f64::from(sure(node))).sum();
            let others = intersections
                .get(number)
                .into_iter()
                .flatten()
                .filter(|other| other.0 as usize != number);
            Profile {
                number: number as u32,
                size: members.len(),
                parent: parents.get(number).copied().filter(|&parent| parent != UNASSIGNED),
                central: ties.central(number as u32, members),
                inside: ties.share_inside(number as u32, members),
                confidence: (sum / members.len() as f64) as f32,
                closest: closest.iter().take(CLOSEST).map(|link| link.0).collect(),
                shared: cover
                    .map_or(0, |cover| nodes().filter(|&node| cover.of(node).len() > 1).count()),
                overlaps: others.take(CLOSEST).map(|other| other.0).collect(),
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

/// For each membership, the positive weight of the node's edges inside that community, and that of all.
pub(crate) struct Ties {
    at_home: Vec<[f32; 2]>,
    /// By node and community.
    elsewhere: HashMap<(u32, u32), [f32; 2]>,
}

impl Ties {
    /// Only the communities that are `wanted` are counted.
    pub fn new(
        edges: &dyn EdgeSource,
        (homes, cover): (&Partition, Option<&Memberships>),
        wanted: impl Fn(u32) -> bool + Sync,
    ) -> Result<Self, Error> {
        let tie = |rows: &Rows, node: usize, community: u32| {
            let add = |[inside, all]: [f32; 2], arc| {
                let other = rows.targets[arc] as usize;
                let is_inside = cover.map_or(homes[other] == community, |cover| {
                    cover.of(other).contains(&community)
                });
                [inside + f32::from(is_inside) * rows.pull(arc), all + rows.pull(arc)]
            };
            if wanted(community) { rows.arcs(node).fold([0.0; 2], add) } else { [0.0; 2] }
        };
        let mut elsewhere = HashMap::new();
        if let Some(cover) = cover {
            let part = |rows: &Rows| {
                let all = rows.nodes().flat_map(|node| {
                    cover.of(node).iter().map(move |&community| (node, community))
                });
                let away =
                    all.filter(|&(node, community)| community != homes[node] && wanted(community));
                away.map(|(node, community)| ((node as u32, community), tie(rows, node, community)))
                    .collect::<Vec<_>>()
            };
            edges.fold(part, |part| elsewhere.extend(part))?;
        }
        Ok(Self { at_home: edges.per_node(|rows, node| tie(rows, node, homes[node]))?, elsewhere })
    }

    fn of(&self, node: u32, community: u32) -> [f32; 2] {
        *self.elsewhere.get(&(node, community)).unwrap_or(&self.at_home[node as usize])
    }

    pub fn central(&self, community: u32, members: &[u32]) -> Vec<u32> {
        let mut best: Vec<([f32; 2], u32)> = Vec::with_capacity(CENTRAL + 1);
        for &node in members {
            let [inside, all] = self.of(node, community);
            // Among equals, a member that other communities share is the less typical.
            let tie = [inside, if self.elsewhere.is_empty() { all } else { -all }];
            let place = best.partition_point(|other| other.0 >= tie);
            if place < CENTRAL {
                best.insert(place, (tie, node));
                best.truncate(CENTRAL);
            }
        }
        best.into_iter().map(|best| best.1).collect()
    }

    pub fn share_inside(&self, community: u32, members: &[u32]) -> f32 {
        let sum = |part: usize| {
            members.iter().map(|&node| f64::from(self.of(node, community)[part])).sum::<f64>()
        };
        (sum(0) / sum(1)) as f32
    }
}
