//! The cheap trial that decides which method goes first.

use rustc_hash::FxHashMap;
use sbm_core::random::mix;

use super::Search;
use crate::Error;
use crate::policy::LOOPY;

const SAMPLES: u64 = 2_000;
/// Only this many neighbours of a hub are compared.
const LONGEST_ROW: usize = 512;

impl Search<'_> {
    /// Whether two neighbours of a node often are joined, or share another neighbour.
    pub(super) fn is_loopy(&self) -> Result<bool, Error> {
        let (edges, seed) = (self.edges(), self.options.seed);
        let pick = |draw: u64, count: usize| (mix(seed, draw) % count as u64) as usize;
        let (mut wedges, mut paths) = (Vec::new(), 0.0);
        edges.scan(&mut |rows| {
            paths += rows.nodes().map(|node| (rows.arcs(node).len() as f64).powi(2)).sum::<f64>();
            let centres = (0..SAMPLES).map(|draw| (3 * draw, pick(3 * draw, edges.node_count())));
            let here = centres
                .filter(|(_, node)| rows.nodes().contains(node) && rows.arcs(*node).len() > 1);
            wedges.extend(here.map(|(draw, node)| {
                let row = rows.neighbors(node);
                let first = pick(draw + 1, row.len());
                [row[first], row[(first + 1 + pick(draw + 2, row.len() - 1)) % row.len()]]
            }));
        })?;
        let mut neighbors = FxHashMap::default();
        edges.scan(&mut |rows| {
            for &end in
                wedges.as_flattened().iter().filter(|&&end| rows.nodes().contains(&(end as usize)))
            {
                let row = rows.neighbors(end as usize);
                neighbors.entry(end).or_insert_with(|| row[..row.len().min(LONGEST_ROW)].to_vec());
            }
        })?;
        let is_closed = |&&[one, other]: &&[u32; 2]| {
            let joined = |node: &&u32| neighbors[&other].binary_search(node).is_ok();
            joined(&&one) || neighbors[&one].iter().filter(joined).nth(1).is_some()
        };
        // In a random graph with these degrees, hubs and dense parts close some by chance.
        let rate = paths / (2.0 * edges.edge_count() as f64).powi(2);
        let pairs = wedges.iter().map(|ends| neighbors[&ends[0]].len() * neighbors[&ends[1]].len());
        let by_chance: f64 = pairs.map(|pairs| 1.0 - (-rate * pairs as f64).exp()).sum();
        let sampled = wedges.len() as f64;
        let needed = (LOOPY.0 * sampled + by_chance).min(LOOPY.1 * sampled);
        Ok(wedges.iter().filter(is_closed).count() as f64 > needed)
    }
}
