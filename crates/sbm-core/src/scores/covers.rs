//! How well two covers agree.

use std::collections::BTreeSet;

use crate::{Error, Memberships};

/// Two measures of agreement between covers. Each is 1 for equal covers, whatever their numbering, and is the
/// same from either side. All nodes count, those without a community too.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CoverScores {
    /// The overlapping mutual information over the larger entropy (McDaid, Greene and Hurley, 2011). It is
    /// near 0 for a guess.
    pub onmi: f64,
    /// Each community's F1 with its best match in the other cover, averaged over either cover and then over
    /// the two (Yang and Leskovec, 2013). It flatters: one community of everything can get ½.
    pub f1: f64,
}

impl CoverScores {
    /// Scores `found` against `truth`, in about the time of their [intersections](Memberships::intersections).
    ///
    /// # Errors
    ///
    /// If their lengths differ, or `truth` has no member.
    pub fn new(found: &Memberships, truth: &Memberships) -> Result<Self, Error> {
        Error::check_length("labels", truth.node_count(), found.node_count())?;
        if truth.occupied() == 0 {
            return Err(Error::NoTruth);
        }
        let (one, other) = rayon::join(|| Side::new(found, truth), || Side::new(truth, found));
        let (most, f1) = (one.entropy.max(other.entropy), (one.f1 + other.f1) / 2.0);
        let shared = (one.entropy - one.unexplained + other.entropy - other.unexplained) / 2.0;
        // A community of all nodes has no entropy.
        Ok(Self { onmi: if most > 0.0 { (shared / most).clamp(0.0, 1.0) } else { f1.floor() }, f1 })
    }
}

/// One cover, seen from the other.
struct Side {
    entropy: f64,
    /// What is left of it once each community's best match is known.
    unexplained: f64,
    f1: f64,
}

impl Side {
    fn new(own: &Memberships, other: &Memberships) -> Self {
        let (nodes, sizes) = (own.node_count(), other.sizes());
        let term = |count: usize| count as f64 * (nodes as f64 / count.max(1) as f64).ln();
        let entropy = |size: usize| term(size) + term(nodes - size);
        let distinct: BTreeSet<usize> = sizes.iter().copied().collect();
        let mut by_size: Vec<usize> = (0..sizes.len()).collect();
        by_size.sort_by_key(|&community| sizes[community]);
        let mut side = Self { entropy: 0.0, unexplained: 0.0, f1: 0.0 };
        for (size, met) in
            own.sizes().into_iter().zip(own.intersections(other)).filter(|own| own.0 > 0)
        {
            let given = |(other, both): (usize, usize)| {
                let agreeing = term(both) + term(nodes + both - size - other);
                let differing = term(size - both) + term(other - both);
                // A community says as much about its complement, which is no match.
                (agreeing > differing).then(|| agreeing + differing - entropy(other))
            };
            let matches =
                met.iter().map(|&(community, both)| (sizes[community as usize], both as usize));
            // One that shares no member can be a match only if the two hold half of the nodes.
            let is_apart = |&&other: &&usize| {
                let [first, end] = [other, other + 1]
                    .map(|least| by_size.partition_point(|&at| sizes[at] < least));
                matches.clone().filter(|own| own.0 == other).count() < end - first
            };
            let apart =
                distinct.range((nodes / 2).saturating_sub(size)..=nodes - size).filter(is_apart);
            let all = matches.clone().chain(apart.map(|&other| (other, 0)));
            side.entropy += entropy(size);
            side.unexplained += all.filter_map(given).fold(entropy(size), f64::min);
            side.f1 += matches
                .map(|(other, both)| 2.0 * both as f64 / (size + other) as f64)
                .fold(0.0, f64::max);
        }
        Self { f1: side.f1 / own.occupied().max(1) as f64, ..side }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::mix;

    /// Community `c` holds about `shares[c]` percent of 200 nodes.
    fn cover(key: u64, shares: &[u64]) -> Memberships {
        let all =
            (0..200).flat_map(|node| (0..).zip(shares).map(move |(c, &share)| (node, c, share)));
        let kept = all.filter(|&(node, c, share)| {
            mix(mix(key * u64::from(node % 4 == 0), c.into()), node.into()) % 100 < share
        });
        Memberships::new(200, kept.map(|(node, c, _)| (node, c, 1.0))).unwrap()
    }

    /// The paper's definition, over all pairs of communities.
    fn by_definition(one: &Memberships, other: &Memberships) -> f64 {
        let h = |count: usize| -(count as f64) * (count.max(1) as f64 / 200.0).ln();
        let side = |own: &Memberships, other: &Memberships| {
            let (mut entropy, mut left) = (0.0, 0.0);
            for x in own.members() {
                let given = |y: &Vec<u32>| {
                    let cell = |a, b| {
                        h((0..200)
                            .filter(|node| x.contains(node) == a && y.contains(node) == b)
                            .count())
                    };
                    let (same, differing) = (
                        cell(true, true) + cell(false, false),
                        cell(true, false) + cell(false, true),
                    );
                    if same >= differing {
                        same + differing - h(y.len()) - h(200 - y.len())
                    } else {
                        f64::MAX
                    }
                };
                let own = h(x.len()) + h(200 - x.len());
                (entropy, left) =
                    (entropy + own, left + other.members().iter().map(given).fold(own, f64::min));
            }
            (entropy, entropy - left)
        };
        let (a, b) = (side(one, other), side(other, one));
        (a.1 + b.1) / 2.0 / a.0.max(b.0)
    }

    #[test]
    fn the_overlapping_information_follows_its_definition() {
        let shares: [&[u64]; 5] = [&[10; 12], &[30, 30, 5], &[80, 1, 1, 2], &[1, 1, 1], &[60, 95]];
        for (one, other) in
            shares.iter().flat_map(|one| shares.iter().map(move |other| (one, other)))
        {
            let (one, other) = (cover(1, one), cover(2, other));
            let score = CoverScores::new(&one, &other).unwrap().onmi;
            assert!((score - by_definition(&one, &other)).abs() < 1e-9, "{score}");
            assert_eq!(CoverScores::new(&one, &one).unwrap().f1, 1.0);
        }
    }

    #[test]
    fn best_matches_are_averaged_from_both_sides() {
        let of = |groups: &[&[u32]]| {
            let entries = (0..)
                .zip(groups)
                .flat_map(|(c, nodes)| nodes.iter().map(move |&node| (node, c, 1.0)));
            Memberships::new(6, entries).unwrap()
        };
        let (whole, parts) = (of(&[&[0, 1, 2, 3, 4, 5]]), of(&[&[0, 1, 2, 3], &[3, 4]]));
        let CoverScores { onmi, f1 } = CoverScores::new(&whole, &parts).unwrap();
        assert!(onmi == 0.0 && (f1 - (0.8 + (0.8 + 0.5) / 2.0) / 2.0).abs() < 1e-12);
        assert_eq!(CoverScores::new(&whole, &whole).unwrap().onmi, 1.0);
        assert_eq!(CoverScores::new(&whole, &of(&[])), Err(Error::NoTruth));
    }
}
