//! The graph of a partition's communities.

use sbm_core::{EdgeSource, Partition, Tally, UNASSIGNED};

use crate::Error;
use crate::level::Level;

/// The weight inside each community of a partition, and between each two. Enmity counts against it.
/// Above a streamed graph, a community keeps only its heaviest links.
#[derive(Debug, Clone)]
pub struct CommunityGraph {
    /// Its last node stands for the nodes without a community.
    pub(crate) level: Level<'static>,
}

impl CommunityGraph {
    /// Sums up `graph` in one pass.
    ///
    /// # Errors
    ///
    /// If `partition` does not fit the graph, or the edges cannot be read.
    pub fn new(graph: &dyn EdgeSource, partition: &Partition) -> Result<Self, Error> {
        sbm_core::Error::check_length("labels", graph.node_count(), partition.node_count())?;
        let count = partition.community_count();
        let labels: Vec<u32> =
            partition.labels().iter().map(|&own| own.min(count as u32)).collect();
        Ok(Self { level: Level::new(graph)?.aggregate(&labels, count + 1)? })
    }

    /// The number of communities, empty ones included. Methods that take a community panic if it is
    /// not below this, as slices do.
    pub fn count(&self) -> usize {
        self.level.len() - 1
    }

    /// The other communities to which `community` has a positive weight, with that weight.
    pub fn links(&self, community: usize) -> impl Iterator<Item = (u32, f32)> {
        self.level.links(community).filter(|link| link.1 > 0.0 && (link.0 as usize) < self.count())
    }

    /// Merges each community with less than the `least` mass into its likeliest neighbour: the one
    /// with the most weight beyond chance, of those with the same parent that leave the two within the
    /// `most` mass. The lightest go first. Returns the community that each ends up in, which is
    /// [`UNASSIGNED`] where that is still too light.
    ///
    /// Panics unless each community has a mass and a parent.
    pub fn merge_light(
        &self,
        masses: &[usize],
        parents: &[u32],
        (least, most): (usize, usize),
    ) -> Vec<u32> {
        let mut homes: Vec<u32> = (0..self.count() as u32).collect();
        let mut members: Vec<Vec<u32>> = homes.iter().map(|&own| vec![own]).collect();
        let (mut masses, mut strengths) = (masses.to_vec(), self.level.strengths.clone());
        let light = (0..self.count()).filter(|&own| masses[own] < least);
        let mut waiting: std::collections::BTreeSet<_> =
            light.map(|own| (masses[own], own)).collect();
        let mut links = Tally::new(self.count());
        while let Some((mass, own)) = waiting.pop_first() {
            for (other, weight) in members[own].iter().flat_map(|&part| self.links(part as usize)) {
                links.add_all(1, std::iter::once((homes[other as usize], weight)));
            }
            let open = links.drain().map(|(other, weight)| (other as usize, weight)).filter(
                |&(other, _)| {
                    other != own && parents[other] == parents[own] && masses[other] + mass <= most
                },
            );
            let price = strengths[own] / self.level.volume as f32;
            let gains = open.map(|(other, weight)| (other, weight - price * strengths[other]));
            let Some((other, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
            // The one with fewer parts moves, so that no part moves often.
            let (from, to) = if members[own].len() > members[other].len() && masses[other] < least {
                (other, own)
            } else {
                (own, other)
            };
            waiting.remove(&(masses[other], other));
            let moved = std::mem::take(&mut members[from]);
            moved.iter().for_each(|&part| homes[part as usize] = to as u32);
            members[to].extend(moved);
            (masses[to], strengths[to]) =
                (masses[to] + masses[from], strengths[to] + strengths[from]);
            waiting.extend((masses[to] < least).then_some((masses[to], to)));
        }
        homes
            .iter()
            .map(|&home| if masses[home as usize] < least { UNASSIGNED } else { home })
            .collect()
    }
}
