//! What it gains to create, split, merge or dissolve groups.

use std::collections::BTreeMap;

use libm::lgamma;
use sbm_core::Tally;

use super::pair::Pair;
use super::{Cover, Groups, Mass, Seat, claims};
use crate::sizes_cost;

const FITTING_STEPS: usize = 3;
/// No group is first taken to join more of its pairs than this.
const DENSEST: f64 = 0.9;

/// Groups that go, and up to two that come.
#[derive(Debug, Clone, Default)]
pub struct Change {
    /// Each with all its members.
    pub gone: Vec<(u32, Vec<u32>)>,
    /// The members of each, in rising order; none where there is no such group.
    pub born: [Vec<u32>; 2],
    /// The nats that it adds to the [posterior](Cover::log_posterior), once it is [weighed](Cover::weigh).
    pub gain: f64,
    rates: [f32; 2],
    claims: [f32; 2],
}

/// An edge at a node that changes.
struct Touched {
    pair: Pair,
    /// The rate of the groups that stay, and the product of the stakes in each new one.
    kept: f32,
    stakes: [f32; 2],
}

impl Change {
    /// One that is not yet weighed.
    pub fn new(gone: Vec<(u32, Vec<u32>)>, born: [Vec<u32>; 2]) -> Self {
        Self { gone, born, ..Self::default() }
    }

    /// The nodes that it concerns, in rising order.
    pub fn nodes(&self) -> Vec<u32> {
        let mut nodes: Vec<u32> =
            self.gone.iter().map(|gone| &gone.1).chain(&self.born).flatten().copied().collect();
        nodes.sort();
        nodes.dedup();
        nodes
    }

    /// By how much it raises the number of groups.
    pub fn growth(&self) -> isize {
        self.born.iter().filter(|members| !members.is_empty()).count() as isize
            - self.gone.len() as isize
    }

    fn kept(&self, groups: &[u32]) -> Groups {
        groups
            .iter()
            .copied()
            .filter(|&group| self.gone.iter().all(|gone| gone.0 != group))
            .collect()
    }
}

impl Cover<'_> {
    /// Fits the rates of the new groups, and sets the gain, in time linear in the edges of the nodes concerned.
    /// The other rates stay as they are. `places` is scratch space with room for every node, and `totals` has the
    /// number of memberships and of groups.
    pub fn weigh(&self, change: &mut Change, totals: [usize; 2], places: &mut Tally<u32>) {
        let nodes = change.nodes();
        places.add_all(nodes.len(), nodes.iter().copied().zip(1..));
        let mut is_in = vec![[0.0_f32; 2]; nodes.len()];
        for (new, members) in change.born.iter().enumerate() {
            members.iter().for_each(|&node| is_in[places.get(node) as usize - 1][new] = 1.0);
        }
        change.claims = [0, 1].map(|new| {
            let arcs =
                change.born[new].iter().flat_map(|&node| self.graph.neighbors(node as usize));
            let inside =
                arcs.filter_map(|&other| is_in.get((places.get(other) as usize).wrapping_sub(1)));
            Mass::claim(
                inside.map(|is_in| f64::from(is_in[new])).sum::<f64>() / 2.0,
                change.born[new].len() as f64,
            )
        });
        let (mut masses, mut born, mut gain) =
            (BTreeMap::new(), change.claims.map(Mass::claiming), 0.0);
        let seat = |(&node, is_in): (&u32, &[f32; 2])| {
            let (old, side) = (&self.seats[node as usize], self.side(node as usize));
            let groups = change.kept(&old.groups);
            let count = groups.len() + (is_in[0] + is_in[1]) as usize;
            let claims = claims(&self.masses, &groups)
                + is_in[0] * change.claims[0]
                + is_in[1] * change.claims[1];
            let seat = Seat { groups, stake: old.degree / claims.max(1e-9), ..*old };
            for (seat, sign) in [(old, -1.0), (&seat, 1.0)] {
                for &group in &seat.groups {
                    masses
                        .entry(group)
                        .or_insert(self.masses[group as usize])
                        .add(side, seat.stake, sign);
                }
            }
            born.iter_mut()
                .zip(is_in)
                .for_each(|(mass, &is_in)| mass.add(side, seat.stake, is_in.into()));
            gain += f64::from(
                self.prior.log(old.degree, count) - self.prior.log(old.degree, old.groups.len()),
            );
            seat
        };
        let seats: Vec<Seat> = nodes.iter().zip(&is_in).map(seat).collect();

        let mut touched = Vec::new();
        for (place, &node) in nodes.iter().enumerate() {
            let (node, own) = (node as usize, &seats[place]);
            for (arc, &other) in self.graph.arcs(node).zip(self.graph.neighbors(node)) {
                self.prefetch(arc);
                let (at, old) =
                    ((places.get(other) as usize).wrapping_sub(1), &self.seats[other as usize]);
                // An edge between two of the nodes is met from both ends.
                if at < place {
                    continue;
                }
                let new = seats.get(at).unwrap_or(old);
                let stakes = [0, 1].map(|group| {
                    is_in.get(at).map_or(0.0, |other| other[group] * is_in[place][group])
                        * own.stake
                        * new.stake
                });
                let (before, kept) = (self.rate(&self.seats[node], old), self.rate(own, new));
                if before != kept || stakes != [0.0; 2] {
                    let pair = self.pair(node, arc);
                    gain -= pair.log_odds(before);
                    touched.push(Touched { pair, kept, stakes });
                }
            }
        }
        places.clear();

        change.rates = self.new_rates(&touched, born);
        gain += touched.iter().map(|edge| edge.pair.log_odds(edge.rate(change.rates))).sum::<f64>();
        let worth = |mass: Mass, rate: f32| lgamma(mass.size + 1.0) - self.cost(mass, rate);
        let mut memberships = totals[0] as f64;
        for (group, mass) in masses {
            let (old, rate) = (self.masses[group as usize], self.rates[group as usize]);
            (gain, memberships) =
                (gain + worth(mass, rate) - worth(old, rate), memberships + mass.size - old.size);
        }
        for (mass, rate) in born.into_iter().zip(change.rates) {
            (gain, memberships) = (gain + worth(mass, rate), memberships + mass.size);
        }
        let naming = |memberships: f64, groups: f64| {
            sizes_cost(memberships, groups) + lgamma(memberships + 1.0)
        };
        let [before, groups] = totals.map(|total| total as f64);
        change.gain =
            gain + naming(before, groups) - naming(memberships, groups + change.growth() as f64);
    }

    fn new_rates(&self, touched: &[Touched], born: [Mass; 2]) -> [f32; 2] {
        let mut rates = [0, 1].map(|new| {
            // The iteration is slow among dense groups, so it starts from the rate that their density needs.
            let inside = touched.iter().filter(|edge| edge.stakes[new] > 0.0);
            let (edges, stakes) = inside.fold((0.0, 0.0), |sums, edge| {
                (sums.0 + 1.0, sums.1 + f64::from(edge.stakes[new]))
            });
            let density = (stakes / self.pairs(born[new])).clamp(1e-9, DENSEST).max(1e-9);
            self.fitted_rate(born[new], edges * -(-density).ln_1p() / density)
        });
        for _ in 0..FITTING_STEPS {
            let mut events = [0.0; 2];
            for edge in touched.iter().filter(|edge| edge.stakes != [0.0; 2]) {
                let blame = edge.pair.blame(edge.rate(rates))[1];
                (0..2).for_each(|new| {
                    events[new] += f64::from(blame * edge.stakes[new] * rates[new])
                });
            }
            rates = [0, 1].map(|new| self.fitted_rate(born[new], events[new]));
        }
        rates
    }

    /// Makes a change that has been weighed, unless that would leave a node without a group, and says whether it did.
    /// The new groups take the next numbers. [Refit](Cover::refit) before nodes move again.
    pub fn apply(&mut self, change: &Change) -> bool {
        let (nodes, first) = (change.nodes(), self.masses.len() as u32);
        let set = |&node: &u32| {
            let born =
                (first..).zip(&change.born).filter(|born| born.1.binary_search(&node).is_ok());
            change
                .kept(self.groups(node as usize))
                .into_iter()
                .chain(born.map(|born| born.0))
                .collect()
        };
        let sets: Vec<Groups> = nodes.iter().map(set).collect();
        if sets.iter().any(Groups::is_empty) {
            return false;
        }
        self.masses.extend(change.claims.map(Mass::claiming));
        self.rates.extend(change.rates);
        self.log_shares.extend([0.0; 2]);
        nodes.into_iter().zip(sets).for_each(|(node, groups)| self.assign(node as usize, groups));
        true
    }
}

impl Touched {
    fn rate(&self, rates: [f32; 2]) -> f32 {
        self.kept + self.stakes[0] * rates[0] + self.stakes[1] * rates[1]
    }
}
