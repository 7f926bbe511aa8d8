//! The odds of each set of groups for one node, given those of its neighbours.

use sbm_core::{UNASSIGNED, rough_ln};

use super::pair::Pair;
use super::{Cover, PAIRS};

/// The sets that a node can have with some groups fixed: a log-probability, up to a constant, for each group
/// that could be added, and under [`UNASSIGNED`] for adding none.
pub type Choices = Vec<(u32, f32)>;

/// The groups around one node. It is scratch space, which one node after another can use.
#[derive(Debug, Default)]
pub struct Neighborhood {
    node: usize,
    /// For each group of the cover, one more than its place in `groups`, or 0.
    places: Vec<u32>,
    /// Each group of a neighbour, with the edges that it expects of the node per unit of stake.
    groups: Vec<(u32, f32)>,
    pairs: Vec<Pair>,
    ties: Vec<Tie>,
    /// For each arc, the rate of the fixed groups per unit of stake.
    fixed: Vec<f32>,
    /// For each group, the node's stake if it joined.
    stakes: Vec<f32>,
    /// For each tie: its pair, and the rate without and then with its group.
    trials: [Vec<f32>; 5],
    is_fixed: Vec<bool>,
}

/// A membership of a neighbour.
#[derive(Debug, Clone, Copy)]
struct Tie {
    arc: u32,
    place: u32,
    /// Per unit of the node's stake.
    rate: f32,
}

impl Neighborhood {
    /// Reads the groups of the neighbours of `node`, in time linear in their number.
    pub fn gather(&mut self, cover: &Cover, node: usize) {
        self.groups.drain(..).for_each(|(group, _)| self.places[group as usize] = 0);
        self.places.resize(self.places.len().max(cover.group_count()), 0);
        self.node = node;
        self.pairs.clear();
        self.ties.clear();
        let (own, across) =
            (&cover.seats[node], cover.side(node) ^ usize::from(cover.is_two_sided));
        for (place, (arc, &other)) in
            (0..).zip(cover.graph.arcs(node).zip(cover.graph.neighbors(node)))
        {
            cover.prefetch(arc);
            let other = &cover.seats[other as usize];
            self.pairs.push(cover.pair(node, arc));
            for &group in &other.groups {
                let (slot, rate) = (&mut self.places[group as usize], cover.rates[group as usize]);
                if *slot == 0 {
                    let stakes = cover.masses[group as usize].stakes[across] * PAIRS;
                    self.groups.push((group, rate * stakes as f32));
                    *slot = self.groups.len() as u32;
                }
                self.ties.push(Tie { arc: place, place: *slot - 1, rate: rate * other.stake });
            }
        }
        for &group in own.groups.iter().filter(|_| !cover.is_two_sided) {
            if let Some(place) = self.places[group as usize].checked_sub(1) {
                self.groups[place as usize].1 -=
                    cover.rates[group as usize] * own.stake * PAIRS as f32;
            }
        }
    }

    /// Fills `choices` for the node that was gathered last, with the groups `fixed`.
    pub fn choices(&mut self, cover: &Cover, fixed: &[u32], choices: &mut Choices) {
        let degree = cover.seats[self.node].degree;
        let claimed = super::claims(&cover.masses, fixed);
        self.is_fixed.clear();
        self.is_fixed.resize(self.groups.len(), false);
        let mut field = 0.0;
        for &group in fixed {
            field += match self.places[group as usize].checked_sub(1) {
                Some(place) => {
                    self.is_fixed[place as usize] = true;
                    self.groups[place as usize].1
                }
                None => cover.rates[group as usize] * cover.masses[group as usize].total() as f32,
            };
        }
        self.fixed.clear();
        self.fixed.resize(self.pairs.len(), 0.0);
        for tie in &self.ties {
            self.fixed[tie.arc as usize] += f32::from(self.is_fixed[tie.place as usize]) * tie.rate;
        }
        let log_odds = |pair: Pair, inside: f32| rough_ln(pair.likelihood(inside)) + inside;
        // What the fixed groups give with a share u of their stake is close to a + b ln u + c u.
        let stake = if fixed.is_empty() { 0.0 } else { degree / claimed };
        let [whole, half, fifth] = [1.0, 0.5, 0.2].map(|share| {
            self.trials[0].clear();
            self.trials[0].extend(
                self.pairs
                    .iter()
                    .zip(&self.fixed)
                    .map(|(&pair, rate)| log_odds(pair, share * stake * rate)),
            );
            self.trials[0].iter().sum::<f32>() - share * stake * field
        });
        let (ln_half, ln_fifth) = (0.5_f32.ln(), 0.2_f32.ln());
        let by_log =
            (0.8 * (half - whole) - 0.5 * (fifth - whole)) / (0.8 * ln_half - 0.5 * ln_fifth);
        let by_share = 2.0 * (by_log * ln_half - (half - whole));

        let more = cover.prior.log(degree, fixed.len() + 1);
        self.stakes.clear();
        choices.clear();
        for (&(group, field), &is_fixed) in self.groups.iter().zip(&self.is_fixed) {
            let claims = claimed + cover.masses[group as usize].claim;
            let diluted = by_log * rough_ln((claimed / claims).max(1e-9))
                + by_share * (claimed / claims - 1.0);
            let odds = more + cover.log_shares[group as usize] + diluted - degree / claims * field;
            self.stakes.push(degree / claims);
            choices.push((group, if is_fixed { f32::NEG_INFINITY } else { odds }));
        }
        // In columns, so that the logarithms vectorise.
        self.trials.iter_mut().for_each(|column| column.resize(self.ties.len(), 0.0));
        let [backgrounds, between, within, without, terms] =
            self.trials.each_mut().map(|column| &mut column[..self.ties.len()]);
        for (at, tie) in self.ties.iter().enumerate() {
            let (Pair { background, ratios }, stake) =
                (self.pairs[tie.arc as usize], self.stakes[tie.place as usize]);
            (backgrounds[at], between[at], within[at]) = (background, ratios[0], ratios[1]);
            (without[at], terms[at]) = (stake * self.fixed[tie.arc as usize], stake * tie.rate);
        }
        for (at, term) in terms.iter_mut().enumerate() {
            let pair = Pair { background: backgrounds[at], ratios: [between[at], within[at]] };
            *term += rough_ln(pair.likelihood(without[at] + *term) / pair.likelihood(without[at]));
        }
        self.ties.iter().zip(terms).for_each(|(tie, term)| choices[tie.place as usize].1 += *term);
        choices.push((
            UNASSIGNED,
            if fixed.is_empty() { f32::NEG_INFINITY } else { cover.prior.log(degree, fixed.len()) },
        ));
    }
}
