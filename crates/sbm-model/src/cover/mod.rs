//! The model for groups that overlap.

mod background;
mod change;
mod choices;
mod pair;
mod prior;
#[cfg(test)]
mod tests;

use sbm_core::{EdgeSource, Error, Graph, Memberships, Rows, Tallies};
use smallvec::SmallVec;

use crate::{MOST_MARKS, Observed, partition_cost};
use background::Background;
pub use change::Change;
pub use choices::{Choices, Neighborhood};
use pair::Pair;
use prior::SetPrior;

/// Each group is charged for this many times its pairs, so that even a clique has a finite rate.
const PAIRS: f64 = 1.05;
/// A group's rate is pulled towards that at which it keeps the usual share of its members' edges, as by so many edges.
const PULL: f64 = 2.0;

const FIRST_FITS: usize = 3;

/// The groups of one node, in no order.
pub type Groups = SmallVec<[u32; 4]>;

#[derive(Debug, Clone)]
#[repr(align(32))]
struct Seat {
    groups: Groups,
    degree: f32,
    /// The degree over the sum of its groups' claims.
    stake: f32,
}

/// Sums over the members of a group.
#[derive(Debug, Clone, Copy, Default)]
struct Mass {
    size: f64,
    /// The stakes on each side of the graph.
    stakes: [f64; 2],
    squares: f64,
    /// The mean number of edges that a member has from it.
    claim: f32,
}

/// A set of groups for each node, with the rates that fit them.
///
/// A node's edges fall to its groups in proportion to their claims, the edges that each gives a member on average.
/// So its stake θ is its degree d over the sum of those claims. Nodes i and j are joined with probability
/// 1 − e^−λ, where λ = ε dᵢdⱼ + θᵢθⱼ Σ ω_r over their shared groups r. An edge from a group has the marks of
/// an edge inside a community. The background rate ε is higher between communities that are close in the start. With one group for each node, this is the model of communities. Direction is
/// not used.
///
/// It keeps 32 bytes a node, more for one in over four groups, and a byte an arc of a marked graph.
#[derive(Debug, Clone)]
pub struct Cover<'g> {
    observed: &'g Observed<'g>,
    graph: &'g Graph,
    marks: std::sync::Arc<[u8]>,
    is_two_sided: bool,
    seats: Vec<Seat>,
    masses: Vec<Mass>,
    rates: Vec<f32>,
    /// Each group's share of all memberships when the rates were fitted, as a logarithm.
    log_shares: Vec<f32>,
    background: Background,
    /// The share of the edges that the groups account for.
    inside: f64,
    ratios: [[f32; 2]; MOST_MARKS],
    prior: SetPrior,
}

impl Mass {
    fn claiming(claim: f32) -> Self {
        Self { claim, ..Self::default() }
    }

    /// That of a group with these edges and members.
    fn claim(edges: f64, size: f64) -> f32 {
        ((2.0 * edges + 1.0) / (size + 1.0)) as f32
    }

    fn add(&mut self, side: usize, stake: f32, sign: f64) {
        self.size += sign;
        self.stakes[side] += sign * f64::from(stake);
        self.squares += sign * f64::from(stake).powi(2);
    }

    fn total(self) -> f64 {
        self.stakes[0] + self.stakes[1]
    }
}

impl<'g> Cover<'g> {
    /// Fits the rates to `start`, in O(n + m) time. A node without a group there stays out of all.
    ///
    /// # Errors
    ///
    /// If `start` does not fit the graph, or that is not in memory.
    pub fn new(observed: &'g Observed<'g>, start: &Memberships) -> Result<Self, Error> {
        let graph = observed.given().in_memory().ok_or(Error::NotInMemory)?;
        Error::check_length("labels", graph.node_count(), start.node_count())?;
        let mut marks = Vec::new();
        observed
            .edges()
            .scan(&mut |rows| marks.extend_from_slice(rows.marks.unwrap_or_default()))?;
        let mut seats = sbm_core::memory::reserved(graph.node_count());
        seats.extend((0..graph.node_count()).map(|node| Seat {
            groups: Groups::new(),
            degree: graph.degree(node) as f32,
            stake: 0.0,
        }));
        let is_two_sided = observed.null().is_bipartite();
        let side = |node| usize::from(is_two_sided && observed.null().side(node));
        let pairs = |[one, other]: [f64; 2]| {
            PAIRS * if is_two_sided { one * other } else { one * one / 2.0 }
        };
        let mut cover = Self {
            observed,
            graph,
            marks: marks.into(),
            is_two_sided,
            seats,
            masses: Vec::new(),
            rates: Vec::new(),
            log_shares: Vec::new(),
            background: Background::new(graph, &start.likeliest(), side, pairs),
            inside: 0.5,
            ratios: [[1.0; 2]; MOST_MARKS],
            prior: SetPrior::default(),
        };
        cover.restart(start)?;
        Ok(cover)
    }

    /// Puts every node in its groups of `start`, and fits the rates afresh.
    ///
    /// # Errors
    ///
    /// If `start` does not fit the graph.
    pub fn restart(&mut self, start: &Memberships) -> Result<(), Error> {
        Error::check_length("labels", self.seats.len(), start.node_count())?;
        self.seats.iter_mut().for_each(|seat| seat.groups.clear());
        self.masses = vec![Mass::claiming(1.0); start.community_count()];
        let graph = self.graph;
        (0..graph.node_count())
            .filter(|&node| graph.degree(node) > 0)
            .for_each(|node| self.assign(node, start.of(node).into()));
        self.rates = self.masses.iter().map(|&mass| self.usual_rate(mass) as f32).collect();
        (0..FIRST_FITS).try_for_each(|_| self.refit(0.0))
    }

    /// The graph.
    pub fn graph(&self) -> &'g Graph {
        self.graph
    }

    /// The groups of `node`.
    #[inline]
    pub fn groups(&self, node: usize) -> &[u32] {
        &self.seats[node].groups
    }

    /// The members of `group`.
    pub fn size(&self, group: u32) -> usize {
        self.masses[group as usize].size as usize
    }

    /// One more than the largest group that there has been.
    pub fn group_count(&self) -> usize {
        self.masses.len()
    }

    /// The number of groups that have a member.
    pub fn occupied(&self) -> usize {
        self.masses.iter().filter(|mass| mass.size > 0.0).count()
    }

    /// The members of each group, in rising order.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> =
            self.masses.iter().map(|mass| Vec::with_capacity(mass.size as usize)).collect();
        for (node, seat) in (0..).zip(&self.seats) {
            seat.groups.iter().for_each(|&group| members[group as usize].push(node));
        }
        members
    }

    /// Puts `node` in these `groups`, and in no other. Panics if there is no such node or group, as slices do.
    pub fn assign(&mut self, node: usize, groups: Groups) {
        let (side, seat) = (self.side(node), &mut self.seats[node]);
        seat.groups
            .iter()
            .for_each(|&group| self.masses[group as usize].add(side, seat.stake, -1.0));
        (seat.stake, seat.groups) = (seat.degree / claims(&self.masses, &groups).max(1e-9), groups);
        seat.groups
            .iter()
            .for_each(|&group| self.masses[group as usize].add(side, seat.stake, 1.0));
    }

    /// One step of expectation–maximisation for the rates, the marks and the number of groups that a node has.
    /// Each further group is taken to be at least `growth` times as likely.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    pub fn refit(&mut self, growth: f64) -> Result<(), Error> {
        // The kinds of background come after the groups.
        let (groups, count) = (self.rates.len(), 2 * self.rates.len() + self.background.kinds());
        let tallies = Tallies::new(count);
        let part = |rows: &Rows| {
            let mut by_mark = [0.0_f32; MOST_MARKS];
            tallies.with(|events| {
                for (node, arc, other) in self.edges(rows) {
                    let ([own, other], pair) =
                        ([node, other].map(|end| &self.seats[end]), self.pair(node, arc));
                    let inside = self.rate(own, other);
                    let blame = pair.blame(inside);
                    events.add_all(
                        1,
                        [(
                            2 * groups as u32 + self.background.kind(arc),
                            pair.background * blame[0],
                        )]
                        .into_iter(),
                    );
                    let share = pair.share_inside(inside);
                    by_mark[self.mark(arc)] += share;
                    for group in shared(&own.groups, &other.groups) {
                        let rate = own.stake * other.stake * self.rates[group as usize];
                        events.add_all(
                            2,
                            [
                                (group, rate * blame[1]),
                                (groups as u32 + group, share * rate / inside),
                            ]
                            .into_iter(),
                        );
                    }
                }
                (by_mark, events.drain().collect::<Vec<(u32, f32)>>())
            })
        };
        let (mut by_mark, mut events) = ([0.0; MOST_MARKS], vec![0.0; count]);
        (self.graph as &dyn EdgeSource).fold(part, |part| {
            by_mark.iter_mut().zip(part.0).for_each(|(sum, edges)| *sum += f64::from(edges));
            part.1
                .into_iter()
                .for_each(|(group, count)| events[group as usize] += f64::from(count));
        })?;
        let tilt = self.observed.law().tilt(&by_mark[..self.observed.law().marks()]);
        self.ratios =
            std::array::from_fn(|mark| tilt.ratios(mark).map(|ratio| (ratio as f32).max(1e-6)));
        self.inside = (1.0 + by_mark.iter().sum::<f64>()) / (2.0 + self.graph.edge_count() as f64);
        self.background.refit(&events[2 * groups..]);
        self.masses
            .iter_mut()
            .zip(&events[groups..])
            .for_each(|(mass, &edges)| *mass = Mass::claiming(Mass::claim(edges, mass.size)));
        for node in 0..self.seats.len() {
            let groups = std::mem::take(&mut self.seats[node].groups);
            self.assign(node, groups);
        }
        self.rates = self
            .masses
            .iter()
            .zip(events)
            .map(|(&mass, events)| self.fitted_rate(mass, events))
            .collect();
        let shares = self.masses.iter().map(|mass| mass.size);
        let total = shares.clone().sum::<f64>().max(1.0);
        self.log_shares = shares.clone().map(|size| (size.max(1.0) / total).ln() as f32).collect();
        self.prior = SetPrior::fit(&self.seats, shares.map(|size| size / total), growth);
        Ok(())
    }

    /// The log-probability of the graph and the groups together, up to a constant of the graph.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    pub fn log_posterior(&self) -> Result<f64, Error> {
        let part = |rows: &Rows| {
            let term = |(node, arc, other): (usize, usize, usize)| {
                let pair = self.pair(node, arc);
                pair.log_odds(self.rate(&self.seats[node], &self.seats[other]))
                    + f64::from(pair.background)
            };
            self.edges(rows).map(term).sum::<f64>()
        };
        let mut sum = -self.background.expected() - self.prior.cost;
        (self.graph as &dyn EdgeSource).fold(part, |part| sum += part)?;
        let seats = self.seats.iter().filter(|seat| !seat.groups.is_empty());
        sum += seats
            .map(|seat| f64::from(self.prior.log(seat.degree, seat.groups.len())))
            .sum::<f64>();
        sum -= self
            .masses
            .iter()
            .zip(&self.rates)
            .map(|(&mass, &rate)| self.cost(mass, rate))
            .sum::<f64>();
        Ok(sum - partition_cost(&self.masses.iter().map(|mass| mass.size).collect::<Vec<_>>()))
    }

    /// The probability that the edge at position `arc`, which leaves `node`, is from no group.
    pub fn unexplained(&self, node: usize, arc: usize) -> f32 {
        let other = &self.seats[self.graph.targets()[arc] as usize];
        1.0 - self.pair(node, arc).share_inside(self.rate(&self.seats[node], other))
    }

    /// How many times as likely the mark of that edge is inside a group as in the background.
    #[inline]
    pub fn mark_odds(&self, arc: usize) -> f32 {
        let [background, inside] = self.ratios[self.mark(arc)];
        inside / background
    }

    /// Each edge once, as a node, the position of its arc, and the other end.
    fn edges(&self, rows: &Rows) -> impl Iterator<Item = (usize, usize, usize)> {
        rows.nodes().flat_map(move |node| {
            let ends = self.graph.arcs(node).zip(self.graph.neighbors(node));
            ends.take_while(move |end| (*end.1 as usize) < node).map(move |(arc, &other)| {
                self.prefetch(arc);
                (node, arc, other as usize)
            })
        })
    }

    #[inline]
    fn prefetch(&self, arc: usize) {
        const AHEAD: usize = 12;
        if let Some(&node) = self.graph.targets().get(arc + AHEAD) {
            sbm_core::memory::prefetch(&self.seats, node as usize);
        }
    }

    #[inline]
    fn mark(&self, arc: usize) -> usize {
        self.marks.get(arc).map_or(0, |&mark| usize::from(mark) % MOST_MARKS)
    }

    #[inline]
    fn pair(&self, node: usize, arc: usize) -> Pair {
        let degrees =
            self.seats[node].degree * self.seats[self.graph.targets()[arc] as usize].degree;
        Pair {
            background: self.background.rate(arc) * degrees,
            ratios: self.ratios[self.mark(arc)],
        }
    }

    /// What the groups of two nodes add to their rate.
    #[inline]
    fn rate(&self, one: &Seat, other: &Seat) -> f32 {
        one.stake
            * other.stake
            * shared(&one.groups, &other.groups)
                .map(|group| self.rates[group as usize])
                .sum::<f32>()
    }

    fn side(&self, node: usize) -> usize {
        usize::from(self.is_two_sided && self.observed.null().side(node))
    }

    /// The sum of θᵢθⱼ over the pairs that could be joined, as it is charged.
    fn pairs(&self, mass: Mass) -> f64 {
        let pairs = if self.is_two_sided {
            mass.stakes[0] * mass.stakes[1]
        } else {
            (mass.total().powi(2) - mass.squares) / 2.0
        };
        PAIRS * pairs.max(0.0)
    }

    /// That at which a group keeps the usual share of its members' edges.
    fn usual_rate(&self, mass: Mass) -> f64 {
        self.inside * (f64::from(mass.claim) * mass.total()).max(1.0)
            / 2.0
            / self.pairs(mass).max(mass.squares / 2.0).max(1e-9)
    }

    fn fitted_rate(&self, mass: Mass, events: f64) -> f32 {
        ((events + PULL) / (self.pairs(mass) + PULL / self.usual_rate(mass))) as f32
    }

    /// The edges that a group expects, and the nats that name its rate.
    fn cost(&self, mass: Mass, rate: f32) -> f64 {
        let expected = f64::from(rate) * self.pairs(mass);
        expected + 0.5 * (expected / PULL).ln_1p()
    }
}

#[inline]
fn claims(masses: &[Mass], groups: &[u32]) -> f32 {
    groups.iter().map(|&group| masses[group as usize].claim).sum()
}

#[inline]
fn shared(one: &[u32], other: &[u32]) -> impl Iterator<Item = u32> {
    one.iter().copied().filter(|group| other.iter().any(|other| other == group))
}
