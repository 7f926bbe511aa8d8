//! The levels above a partition.

use rayon::prelude::*;
use sbm_core::{EdgeSource, Error, Partition, UNASSIGNED};
use sbm_model::Kinship;

use super::Multilevel;
use super::cycle::Cycle;
use crate::aggregate::compact;
use crate::level::{Built, Level};

/// Earlier families give way only to others with this many times their evidence, and need a little
/// less than none, so that a faint level does not come and go.
const PREFERENCE: f64 = 1.5;

/// Seeks the families of groups, then families of those, and smaller families within them.
#[derive(Clone, Copy)]
pub(super) struct Nesting {
    pub cycle: Cycle,
    /// The nats that a level needs.
    pub least: f64,
}

impl Nesting {
    /// The levels between the groups of `links` and their `parents`, coarsest first. A parent with
    /// fewer levels than the others has its groups alone in the last ones.
    pub fn within(
        self,
        links: &Built,
        parents: &Partition,
        earlier: &[Partition],
    ) -> Result<Vec<Partition>, Error> {
        let pieces = (links as &dyn EdgeSource).pieces(parents)?;
        let mut members = pieces.members();
        members.retain(|members| members.len() >= Multilevel::FEWEST_KIN);
        let trees = members.par_iter().map(|members| {
            let own = |level: &Partition| {
                Partition::from_keys(members.iter().map(|&group| level.get(group as usize)))
            };
            self.levels(&among(links, members), &earlier.iter().map(own).collect::<Vec<_>>())
        });
        let trees = trees.collect::<Result<Vec<_>, _>>()?;
        let level = |depth: usize| {
            let mut labels: Vec<u32> = (0..links.node_count() as u32).collect();
            for (members, tree) in members.iter().zip(&trees) {
                for (place, family) in tree.get(depth).iter().flat_map(|level| level.assigned()) {
                    labels[members[place] as usize] = members[family as usize];
                }
            }
            // A family has the number of some group of its parent, which is then not alone.
            Partition::new(labels)
        };
        Ok((0..trees.iter().map(Vec::len).max().unwrap_or(0)).map(level).collect())
    }

    /// The levels above the groups of a connected graph, short of the whole.
    fn levels(self, links: &Built, earlier: &[Partition]) -> Result<Vec<Partition>, Error> {
        let mut level = Level::new(links)?;
        level.streamed = false;
        let Some(families) = self.families(links, &level, earlier)? else { return Ok(Vec::new()) };
        let count = families.community_count();
        let upper = level.aggregate(families.labels(), count)?;
        let homes =
            |level| Partition::new(families.homes(level).iter().map(|home| home.0).collect());
        let homes: Vec<_> = earlier.iter().map(homes).collect();
        let above = self.within(&upper.merged, &Partition::new(vec![0; count]), &homes)?;
        let below = self.within(links, &families, earlier)?;
        let above: Vec<_> = above.iter().map(|level| families.relabelled(level.labels())).collect();
        Ok(above.into_iter().chain([families]).chain(below).collect())
    }

    /// The best of what modularity gives as its resolution rises, if that has the evidence.
    fn families(
        self,
        links: &Built,
        level: &Level,
        earlier: &[Partition],
    ) -> Result<Option<Partition>, Error> {
        let kinship = Kinship::new(links.rows());
        if !kinship.is_uneven() && earlier.is_empty() {
            return Ok(None);
        }
        // No group has a link to itself, which makes every other link likelier.
        let own: f64 = level.strengths.iter().map(|&d| (f64::from(d) / level.volume).powi(2)).sum();
        let (mut resolution, mut best, mut falls) = (0.5 / (1.0 - own), None, 0);
        let (mut most, mut last) = (self.least, f64::NEG_INFINITY);
        for families in
            earlier.iter().filter(|level| level.assigned().count() == level.node_count())
        {
            // A group that has had no family, or has left its own, may join one.
            let mut moved = families.canonical().into_labels();
            Cycle { resolution, inertia: PREFERENCE as f32, ..self.cycle }
                .settle(level, &mut moved)?;
            for families in [families, &Partition::new(moved)] {
                let families = (links as &dyn EdgeSource).pieces(families)?;
                let evidence =
                    PREFERENCE * (kinship.evidence(families.labels()) + 2.0 * self.least);
                if evidence > most {
                    (most, best) = (evidence, Some(families));
                }
            }
        }
        while falls < 3 {
            let mut labels = level.singletons();
            for by_pieces in [false, true] {
                Cycle { resolution, by_pieces, ..self.cycle }.run(level, &mut labels)?;
            }
            let mut labels =
                (links as &dyn EdgeSource).pieces(&Partition::new(labels))?.into_labels();
            let count = compact(&mut labels);
            if count == level.len() {
                break;
            } else if count > 1 {
                let evidence = kinship.evidence(&labels);
                (falls, last) = (if evidence < last { falls + 1 } else { 0 }, evidence);
                if evidence > most {
                    (most, best) = (evidence, Some(Partition::new(labels)));
                }
            }
            resolution *= std::f64::consts::SQRT_2;
        }
        Ok(best)
    }
}

/// The positive links among the rising `members`, each numbered by its place.
pub(super) fn among(links: &Built, members: &[u32]) -> Built {
    let (rows, mut part) = (links.rows(), Built { offsets: vec![0], ..Built::default() });
    let is_all = members.last().is_some_and(|&last| last as usize + 1 == members.len());
    let place = |other: u32| match is_all {
        true => other,
        false => members.binary_search(&other).map_or(UNASSIGNED, |place| place as u32),
    };
    for &member in members {
        for arc in rows.arcs(member as usize).filter(|&arc| rows.weight(arc) > 0.0) {
            let other = place(rows.targets[arc]);
            if (other as usize) < members.len() {
                part.targets.push(other);
                part.weights.push(rows.weight(arc));
            }
        }
        part.offsets.push(part.targets.len() as u32);
    }
    part
}
