//! The map of nodes that have places of their own.

use std::cmp::Reverse;

use sbm_core::random::mix;
use sbm_core::{Embedding, Partition};

use super::{Disc, Map, Tier};

impl Map {
    /// Each group's disc is around its most central member, and holds nine in ten of the others.
    pub fn at(places: &Embedding, levels: &[Partition]) -> Self {
        let (view, nodes) = (places.view(), places.node_count());
        let all: Vec<u32> = (0..nodes as u32).collect();
        let place =
            |node: u32| (f64::from(view[(node as usize, 0)]), f64::from(view[(node as usize, 1)]));
        let ((x, y), reach) = around(&all, place, 1.0);
        let unit = reach.max(f64::MIN_POSITIVE);
        let dot = (0.25 / (nodes as f32).sqrt()).min(0.02);
        let disc = |members: &Vec<u32>| {
            let (centre, radius) = around(members, place, 0.9);
            Disc {
                x: ((centre.0 - x) / unit) as f32,
                y: ((y - centre.1) / unit) as f32,
                radius: ((radius / unit) as f32).max(dot),
            }
        };
        let mut above = Partition::new(vec![0; nodes]);
        let tier = |level: Option<&Partition>| {
            // In the last tier each node is the group of its own number.
            let groups = level.map_or_else(|| Partition::new(all.clone()), |own| above.cut_by(own));
            let members = groups.members();
            let parents = members.iter().map(|members| above[members[0] as usize]);
            let mut families = Partition::new(parents.collect()).members();
            // Nodes come in random order, so that the first few stand for all.
            let rank =
                |&group: &u32| (Reverse(members[group as usize].len()), mix(0, group.into()));
            families.iter_mut().for_each(|family| family.sort_by_cached_key(rank));
            let discs: Vec<Disc> = members.iter().map(disc).collect();
            above = groups.clone();
            Tier { groups, families, relative: discs.clone(), discs }
        };
        Self { tiers: levels.iter().map(Some).chain([None]).map(tier).collect(), is_scatter: true }
    }
}

/// The place of the member that is nearest to the median of all, and the distance from there that holds this
/// `share` of them. There must be a member.
pub(crate) fn around(
    members: &[u32],
    place: impl Fn(u32) -> (f64, f64),
    share: f64,
) -> ((f64, f64), f64) {
    let quantile = |share: f64, of: &dyn Fn((f64, f64)) -> f64| {
        let mut values: Vec<f64> = members.iter().map(|&member| of(place(member))).collect();
        *values
            .select_nth_unstable_by(
                (share * (members.len() - 1) as f64).round() as usize,
                f64::total_cmp,
            )
            .1
    };
    let apart = |a: (f64, f64), b: (f64, f64)| (a.0 - b.0).hypot(a.1 - b.1);
    let median = (quantile(0.5, &|at| at.0), quantile(0.5, &|at| at.1));
    let places = members.iter().map(|&member| place(member));
    let centre =
        places.min_by(|&a, &b| apart(a, median).total_cmp(&apart(b, median))).unwrap_or(median);
    (centre, quantile(share, &|at| apart(at, centre)))
}
