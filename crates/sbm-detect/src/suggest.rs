//! The nodes whose labels would help most.

use sbm_core::{EdgeSource, KnownLabels};

use crate::{Detection, Error};

/// A neighbour's doubt counts for this much beside the node's own, since a label settles it only in part.
const PASSED_ON: f32 = 2.0;

impl Detection {
    /// Up to `count` nodes that are not `known`, those whose labels would mend the most errors first. `edges` are those
    /// that were searched. It takes a pass over them, and O(n log n) time.
    ///
    /// A node ranks by its doubt, times that of its neighbours. One in five of the first places goes to the surest member
    /// of a community without a known node, which gives it its name.
    ///
    /// # Errors
    ///
    /// If the edges do not fit the result, or cannot be read.
    pub fn suggestions(
        &self,
        edges: &dyn EdgeSource,
        known: Option<&KnownLabels>,
        count: usize,
    ) -> Result<Vec<u32>, Error> {
        sbm_core::Error::check_length("labels", edges.node_count(), self.confidence.len())?;
        let is_known = |node: usize| known.is_some_and(|known| known.get(node).is_some());
        let doubt = |node: usize| {
            if self.confidence[node].is_nan() { 0.5 } else { 1.0 - self.confidence[node] }
        };
        let worth = edges.per_node(|rows, node| {
            let around: f32 = rows.neighbors(node).iter().map(|&other| doubt(other as usize)).sum();
            doubt(node) * (1.0 + PASSED_ON * around)
        })?;
        let is_open = |&node: &u32| !is_known(node as usize) && edges.degree(node as usize) > 0;
        let mut doubted: Vec<u32> = (0..worth.len() as u32).filter(is_open).collect();
        let rank = |node: u32| (worth[node as usize].to_bits(), edges.degree(node as usize));
        doubted.sort_by_key(|&node| std::cmp::Reverse(rank(node)));

        let mut unnamed = self.partition().members();
        unnamed.retain(|members| {
            members.len() > 1 && !members.iter().any(|&node| is_known(node as usize))
        });
        unnamed.sort_by_key(|members| !members.len());
        let surest = |members: &Vec<u32>| {
            members
                .iter()
                .copied()
                .min_by_key(|&node| (doubt(node as usize).to_bits(), !edges.degree(node as usize)))
        };
        let mut namers = unnamed.iter().filter_map(surest);
        let (mut is_taken, mut doubted) = (vec![false; worth.len()], doubted.into_iter());
        let turns = (0..).map_while(|turn| {
            (turn % 5 == 0).then(|| namers.next()).flatten().or_else(|| doubted.next())
        });
        Ok(turns
            .filter(|&node| !std::mem::replace(&mut is_taken[node as usize], true))
            .take(count)
            .collect())
    }
}
