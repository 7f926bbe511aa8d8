//! One round of creating, splitting, merging and dissolving groups.

use rayon::prelude::*;
use sbm_core::Tallies;
use sbm_model::{Change, Cover};

use super::proposals;
use crate::Error;

/// The nats that a bold round lets a new group lose: in all, and for each node concerned.
const SLACK: (f64, f64) = (5.0, 0.3);
/// New groups are sought, in all edges, after a round that has changed one node in this many.
const WIDE: usize = 20;

pub(super) struct Regrouping {
    /// The groups below this number are known, and stay.
    pub classes: usize,
    pub keeps_count: bool,
    pub is_bold: bool,
    pub seed: u64,
}

impl Regrouping {
    /// Makes the changes that gain most, around the nodes that have `changed`, and returns those that they concern.
    pub fn run(&self, cover: &mut Cover, changed: &[u32]) -> Result<Vec<u32>, Error> {
        if self.keeps_count && cover.occupied() <= self.classes {
            return Ok(Vec::new());
        }
        let mut changes = self.weighed(cover, changed)?;
        changes.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let (mut is_gone, mut changed) = (vec![false; cover.group_count()], Vec::new());
        let mut make = |change: &Change| {
            let is_made =
                change.gone.iter().all(|gone| !is_gone[gone.0 as usize]) && cover.apply(change);
            if is_made {
                change.gone.iter().for_each(|gone| is_gone[gone.0 as usize] = true);
                changed.extend(change.nodes());
            }
            is_made
        };
        if self.keeps_count {
            trade(&changes, make);
        } else {
            changes.iter().for_each(|change| _ = make(change));
        }
        Ok(changed)
    }

    fn weighed(&self, cover: &Cover, changed: &[u32]) -> Result<Vec<Change>, Error> {
        let (members, nodes) = (cover.members(), cover.graph().node_count());
        let (places, links) = (Tallies::new(nodes), Tallies::new(members.len()));
        let totals = [members.iter().map(Vec::len).sum(), cover.occupied()];
        // A trade needs its cheapest half, wherever that is.
        let mut is_due = vec![self.keeps_count; members.len()];
        changed
            .iter()
            .flat_map(|&node| cover.groups(node as usize))
            .for_each(|&group| is_due[group as usize] = true);
        let of_group = |group: usize| {
            let own = &members[group];
            let mut changes = places
                .with(|places| proposals::splits(cover, group as u32, own, places, self.seed));
            changes.extend(
                links.with(|links| proposals::merger(cover, group as u32, &members, links)),
            );
            let is_spare =
                !own.is_empty() && own.iter().all(|&node| cover.groups(node as usize).len() > 1);
            changes.extend(
                is_spare
                    .then(|| Change::new(vec![(group as u32, own.clone())], Default::default())),
            );
            changes
        };
        let weighed = |mut change: Change| {
            let is_free = change.gone.iter().all(|gone| gone.0 as usize >= self.classes);
            is_free.then(|| places.with(|places| cover.weigh(&mut change, totals, places)))?;
            let size = change.born[0].len().max(change.gone.first().map_or(0, |gone| gone.1.len()));
            let slack =
                f64::from(self.is_bold && change.growth() > 0) * (SLACK.0 + SLACK.1 * size as f64);
            (change.gain > if self.keeps_count { f64::MIN } else { -slack }).then_some(change)
        };
        let births = if changed.len() * WIDE >= nodes {
            proposals::births(cover, self.seed)?
        } else {
            Vec::new()
        };
        let due = (0..members.len()).into_par_iter().filter(|&group| is_due[group]);
        Ok(due.flat_map_iter(of_group).chain(births).filter_map(weighed).collect())
    }
}

/// Pairs the `changes`, which come by falling gain, of a group more with those of one fewer, while they gain together.
fn trade(changes: &[Change], mut make: impl FnMut(&Change) -> bool) {
    let (mut taken, mut fewer) = (Vec::new(), changes.iter().filter(|change| change.growth() < 0));
    let is_free =
        |taken: &[u32], change: &Change| change.gone.iter().all(|gone| !taken.contains(&gone.0));
    for more in changes.iter().filter(|change| change.growth() > 0) {
        if !is_free(&taken, more) {
            continue;
        }
        taken.extend(more.gone.iter().map(|gone| gone.0));
        let mut worthwhile = fewer.by_ref().take_while(|fewer| fewer.gain + more.gain > 0.0);
        let Some(made) = worthwhile.find(|fewer| is_free(&taken, fewer) && make(fewer)) else {
            return;
        };
        taken.extend(made.gone.iter().map(|gone| gone.0));
        // It leaves no node without a group, and so is never refused.
        make(more);
    }
}
