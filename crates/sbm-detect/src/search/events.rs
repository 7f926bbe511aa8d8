//! Single communities that have been born, split or merged, however little they change the whole.

use sbm_core::{Changes, EdgeSource, Partition, UNASSIGNED};
use sbm_model::Blocks;

use super::Search;
use crate::Error;
use crate::policy::EVENT_GAIN;

impl Search<'_> {
    /// The groups of nodes that `start` lacks and that keep most of their edges among themselves.
    pub(super) fn newborn(&self, start: &Partition) -> Result<Partition, Error> {
        let is_new = |node: usize| start.get(node).is_none() && self.edges().degree(node) > 0;
        let nodes: Vec<usize> = (0..start.node_count()).filter(|&node| is_new(node)).collect();
        let mut labels = vec![UNASSIGNED; start.node_count()];
        if nodes.is_empty() || self.known.is_some() || self.groups.is_some() {
            return Ok(Partition::new(labels));
        }
        let graph = self.edges().load(is_new)?;
        let groups = (&graph as &dyn EdgeSource).pieces(&self.multilevel().partition(&graph)?)?;
        for members in groups.members() {
            let inside = |&node: &u32| {
                let others = graph.neighbors(node as usize).iter();
                others.filter(|&&other| groups[other as usize] == groups[node as usize]).count()
            };
            let all: usize =
                members.iter().map(|&node| self.edges().degree(nodes[node as usize])).sum();
            // A tree, such as a pair that hangs on a hub, is no sign of a community.
            let inside: usize = members.iter().map(inside).sum();
            if 2 * inside > all && (inside == all || inside > 2 * members.len()) {
                members
                    .iter()
                    .for_each(|&node| labels[nodes[node as usize]] = groups[node as usize]);
            }
        }
        Ok(Partition::new(labels))
    }

    /// `kept`, with each split and merger of `fresh` that clearly raises the modularity of the
    /// communities in it, at the resolution that `fresh` was chosen by or implies. None without any.
    pub(super) fn with_events(
        &self,
        kept: &Partition,
        fresh: &Partition,
        resolution: f64,
    ) -> Result<Option<Partition>, Error> {
        let Changes { split, merged, .. } = Changes::new(kept, fresh)?;
        let (mut is_split, mut merger) =
            (vec![false; kept.community_count()], Vec::from_iter(0..kept.community_count() as u32));
        split.iter().for_each(|event| is_split[event.0 as usize] = true);
        let heirs: Vec<bool> = (0..fresh.community_count() as u32)
            .map(|own| split.iter().any(|event| event.1.contains(&own)))
            .collect();
        let part = |node| {
            fresh.get(node).filter(|&own| {
                heirs[own as usize] && kept.get(node).is_some_and(|old| is_split[old as usize])
            })
        };
        let parts = Partition::new(
            (0..kept.node_count()).map(|node| part(node).unwrap_or(UNASSIGNED)).collect(),
        );
        let divided = self.where_gaining(kept, &kept.cut_by(&parts), kept, resolution)?;
        let stayed = |node| kept.get(node).filter(|_| divided.get(node).is_none());
        let stayed = Partition::new(
            (0..kept.node_count()).map(|node| stayed(node).unwrap_or(UNASSIGNED)).collect(),
        );
        for (sources, _) in &merged {
            sources.iter().for_each(|&source| merger[source as usize] = sources[0]);
        }
        let joined = stayed.relabelled(&merger);
        let joined = self.where_gaining(&stayed, &joined, &joined, resolution)?;
        let has_events = divided.community_count() + joined.community_count() > 0;
        let label = |node| joined.get(node).or(kept.get(node)).unwrap_or(UNASSIGNED);
        Ok(has_events
            .then(|| Partition::new((0..kept.node_count()).map(label).collect()).cut_by(&divided)))
    }

    /// `new` within those `regions` where it is clearly more modular than `old`, and unassigned elsewhere.
    fn where_gaining(
        &self,
        old: &Partition,
        new: &Partition,
        regions: &Partition,
        resolution: f64,
    ) -> Result<Partition, Error> {
        let [old_scores, new_scores] = [old, new]
            .map(|parts| self.with_weights(|edges| by_region(edges, parts, regions, resolution)));
        let gains: Vec<bool> = old_scores?
            .into_iter()
            .zip(new_scores?)
            .map(|(old, new)| new - old > EVENT_GAIN * new.abs())
            .collect();
        let label =
            |node| new.get(node).filter(|_| gains[regions[node] as usize]).unwrap_or(UNASSIGNED);
        Ok(Partition::new((0..new.node_count()).map(label).collect()))
    }
}

/// What the `parts` within each of the `regions` add to modularity, in edges.
pub(crate) fn by_region(
    edges: &dyn EdgeSource,
    parts: &Partition,
    regions: &Partition,
    resolution: f64,
) -> Result<Vec<f64>, Error> {
    let count = parts.community_count();
    let labels: Vec<u32> = parts.labels().iter().map(|&part| part.min(count as u32)).collect();
    let blocks = Blocks::count(edges, 0, &labels, count + 1)?;
    let (mut scores, volume) = (vec![0.0; regions.community_count()], blocks.volume());
    for (part, (home, _)) in parts.homes(regions).into_iter().enumerate() {
        let cell = blocks.cell(part, part, volume);
        scores
            .get_mut(home as usize)
            .into_iter()
            .for_each(|score| *score += cell.edges - resolution * cell.expected);
    }
    Ok(scores)
}
