//! How well a found partition agrees with a true one.

mod covers;
mod information;
mod matching;
mod table;

use crate::{Error, Partition};
pub use covers::CoverScores;
use table::Table;

/// Five measures of agreement. Each is 1 for equal partitions, whatever their numbering.
///
/// Nodes that the truth leaves unassigned are left out. Nodes that only the found partition
/// leaves unassigned count at chance: each is right one time in k and carries no information, and
/// a pair with one of them agrees as often as a random pair does.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// (accuracy − 1/k) / (1 − 1/k) for k true classes. It can be negative where more than k
    /// communities were found.
    pub overlap: f64,
    /// The share of nodes that are right under the best one-to-one matching of labels.
    pub accuracy: f64,
    /// Mutual information adjusted for chance, over the arithmetic mean of the entropies.
    pub ami: f64,
    /// Mutual information over the arithmetic mean of the entropies.
    pub nmi: f64,
    /// The Rand index adjusted for chance.
    pub ari: f64,
}

impl Scores {
    /// Scores `found` against `truth`. Fails if their lengths differ or `truth` assigns no node.
    ///
    /// Space is linear in the nodes however many communities there are, and time nearly so.
    ///
    /// ```
    /// use sbm_core::{Partition, Scores};
    ///
    /// let found = Partition::new(vec![1, 1, 0, 1]);
    /// let scores = Scores::new(&found, &Partition::new(vec![0, 0, 1, 1]))?;
    /// assert_eq!((scores.accuracy, scores.overlap), (0.75, 0.5));
    /// # Ok::<(), sbm_core::Error>(())
    /// ```
    pub fn new(found: &Partition, truth: &Partition) -> Result<Self, Error> {
        let table = Table::new(found, truth)?;
        let mut classes = truth.sizes();
        classes.retain(|&size| size > 0);
        let nodes: usize = classes.iter().sum();
        if nodes == 0 {
            return Err(Error::NoTruth);
        }
        if table.total == nodes && table.is_one_to_one() {
            return Ok(Self { overlap: 1.0, accuracy: 1.0, ami: 1.0, nmi: 1.0, ari: 1.0 });
        }

        let matched = matching::heaviest(&table);
        let right: usize = matched.iter().flatten().map(|cell| cell.count as usize).sum();
        let chance = 1.0 / classes.len() as f64;
        let accuracy = (right as f64 + chance * (nodes - table.total) as f64) / nodes as f64;

        let placed = table.total as f64 / nodes as f64;
        let shared = placed * information::mutual(&table);
        let expected = placed * information::expected_mutual(&table);
        let most = (information::entropy(&table.row_sums) + information::entropy(&classes)) / 2.0;
        Ok(Self {
            overlap: ratio(accuracy - chance, 1.0 - chance),
            accuracy,
            ami: ratio(shared - expected, most - expected),
            nmi: ratio(shared, most),
            ari: adjusted_rand(&table, &classes),
        })
    }
}

impl Partition {
    /// For each community, the community of `other` that it stands for in the one-to-one matching
    /// under which most nodes agree. Matched communities share at least one node; the rest get
    /// `None`. Fails if the lengths differ.
    pub fn matching(&self, other: &Partition) -> Result<Vec<Option<u32>>, Error> {
        let matched = matching::heaviest(&Table::new(self, other)?);
        Ok(matched.into_iter().map(|cell| Some(cell?.column)).collect())
    }

    /// The same groups, numbered as their [matches](Partition::matching) in `other` are. Groups
    /// without a match take the lowest free numbers.
    pub fn aligned_with(&self, other: &Partition) -> Result<Partition, Error> {
        let matching = self.matching(other)?;
        let mut taken = vec![false; self.community_count().max(other.community_count())];
        matching.iter().flatten().for_each(|&number| taken[number as usize] = true);
        let mut free = (0..).zip(taken).filter(|&(_, taken)| !taken).map(|(number, _)| number);
        let numbers = matching.into_iter().filter_map(|number| number.or_else(|| free.next()));
        Ok(self.relabelled(&numbers.collect::<Vec<_>>()))
    }
}

fn adjusted_rand(table: &Table, classes: &[usize]) -> f64 {
    let pairs = |size: usize| size as f64 * (size as f64 - 1.0) / 2.0;
    let pairs_within = |sizes: &[usize]| sizes.iter().map(|&size| pairs(size)).sum::<f64>();
    let both: f64 = table.cells.iter().map(|cell| pairs(cell.count as usize)).sum();
    let found_rate = ratio(pairs_within(&table.row_sums), pairs(table.total));
    let (found, truth) = (found_rate * pairs(classes.iter().sum()), pairs_within(classes));
    let surplus = both - found_rate * pairs_within(&table.column_sums);
    ratio(surplus, (found + truth) / 2.0 - found_rate * truth)
}

/// A score with no room between chance and perfection is 0.
fn ratio(gain: f64, room: f64) -> f64 {
    if room > 0.0 { (gain / room).min(1.0) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::UNASSIGNED;
    use crate::random::mix;

    fn labelled(nodes: u32, label: impl Fn(u32) -> u32) -> Partition {
        Partition::new((0..nodes).map(label).collect())
    }

    fn values(found: &Partition, truth: &Partition) -> [f64; 5] {
        let Scores { overlap, accuracy, ami, nmi, ari } = Scores::new(found, truth).unwrap();
        [overlap, accuracy, ami, nmi, ari]
    }

    fn assert_close(found: &[f64], expected: &[f64]) {
        let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
        assert!(close, "{found:?} is not {expected:?}");
    }

    #[test]
    fn scores_agree_with_scikit_learn_and_scipy() {
        // Nodes, true classes, found communities, then accuracy, AMI, NMI and ARI.
        let cases = [
            (12, 2, 3, [0.9166666667, 0.5874469617, 0.6254165430, 0.6648199446]),
            (500, 7, 4, [0.4940000000, 0.3335081369, 0.3410055746, 0.3193233234]),
            (3000, 40, 300, [0.6676666667, 0.6312622433, 0.7080178509, 0.5857750581]),
            (20000, 3, 3, [0.7619000000, 0.3770093017, 0.3770678450, 0.4162811284]),
        ];
        for (nodes, classes, communities, expected) in cases {
            let truth = labelled(nodes, |i| (i * i / 7 + i) % classes);
            let noisy = |i: u32| if i.is_multiple_of(3) { i / 5 } else { truth[i as usize] };
            let found = labelled(nodes, |i| noisy(i) % communities);
            assert_close(&values(&found, &truth)[1..], &expected);
        }
    }

    #[test]
    fn equal_partitions_score_exactly_one() {
        for groups in [1, 2, 300_000, 1_000_000] {
            let truth = labelled(1_000_000, |i| i % groups);
            assert_eq!(values(&labelled(1_000_000, |i| (i + 1) % groups), &truth), [1.0; 5]);
        }
    }

    #[test]
    fn a_constant_labelling_scores_at_chance() {
        let (constant, fifths) = (labelled(1000, |_| 0), labelled(1000, |i| i % 5));
        assert_close(&values(&constant, &fifths), &[0.0, 0.2, 0.0, 0.0, 0.0]);
        assert_close(&values(&fifths, &constant), &[0.0, 0.2, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn unrelated_partitions_with_many_communities_score_near_zero() {
        for groups in [1_000, 300_000] {
            let random = |key| labelled(1_000_000, |i| (mix(key, i.into()) % groups) as u32);
            let scores = Scores::new(&random(1), &random(2)).unwrap();
            assert!(scores.ami.abs() < 1e-3 && scores.ari.abs() < 1e-3, "{scores:?}");
        }
    }

    #[test]
    fn unassigned_nodes_are_left_out_of_the_truth_and_at_chance_in_the_result() {
        let whole = labelled(400, |i| i % 2);
        let half = labelled(400, |i| if i < 200 { i % 2 } else { UNASSIGNED });
        let none = labelled(400, |_| UNASSIGNED);
        assert_eq!(values(&whole, &half), [1.0; 5]);
        let [overlap, accuracy, ami, nmi, ari] = values(&half, &whole);
        assert_close(&[overlap, accuracy, nmi], &[0.5, 0.75, 0.5]);
        assert!((ami - 0.5).abs() < 0.01 && (ari - 0.25).abs() < 0.01);
        assert_eq!(values(&none, &whole), [0.0, 0.5, 0.0, 0.0, 0.0]);
        assert_eq!(Scores::new(&whole, &none), Err(Error::NoTruth));
    }

    #[test]
    fn aligned_groups_take_the_numbers_of_their_matches() {
        let found = Partition::new(vec![0, 0, 1, 2, 2, UNASSIGNED]);
        let other = Partition::new(vec![3, 3, 3, 0, 0, 1]);
        assert_eq!(found.matching(&other).unwrap(), [Some(3), None, Some(0)]);
        assert_eq!(found.aligned_with(&other).unwrap().labels(), [3, 3, 1, 0, 0, UNASSIGNED]);
    }
}
