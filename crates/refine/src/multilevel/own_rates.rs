//! Moves of whole communities, priced by the model's evidence.

use sbm_core::Tally;
use sbm_model::{Community, MergePrices};

use crate::level::{Level, Link};
use crate::sweep::{LEAST_NATS, Move, Rule};

/// Prices the moves of a merged level, starting with every node alone.
pub(super) struct OwnRates<'l> {
    nodes: &'l [Community],
    /// Each community's totals, and their value.
    communities: Vec<(Community, f64)>,
    prices: MergePrices,
}

impl<'l> OwnRates<'l> {
    pub fn new(level: &'l Level, prices: MergePrices) -> Self {
        let communities = level.members.iter().map(|&node| (node, prices.value(node))).collect();
        Self { nodes: &level.members, communities, prices }
    }

    /// A community once `node` has joined it (sign 1) or left it (sign −1), and the gain in value.
    fn changed(&self, label: u32, sign: f64, node: usize, link: Link) -> ((Community, f64), f64) {
        let (old, old_value) = self.communities[label as usize];
        let new = old.with(sign, self.nodes[node], (link.edges, link.score));
        let value = self.prices.value(new);
        ((new, value), value - old_value)
    }

    fn is_empty(&self, label: usize) -> bool {
        self.communities[label].0.size == 0.0
    }
}

impl Rule for OwnRates<'_> {
    type Links = Link;

    fn labels(&self) -> usize {
        self.nodes.len()
    }

    fn choose(&self, node: usize, from: u32, links: &Tally<Link>) -> u32 {
        // Exact prices are slow, so only two partners get one: the community with the most links
        // above the background, and the one for which they are most significant.
        let per_strength = self.prices.background * self.nodes[node].strength;
        let mut partners = [(from, f64::NEG_INFINITY); 2];
        for (label, link) in links.iter().filter(|&(label, _)| label != from) {
            let strength = self.communities[label as usize].0.strength.max(f64::MIN_POSITIVE);
            let marks = self.prices.tilt.log_odds(link.edges, link.score);
            let excess = link.edges - per_strength * strength + marks;
            let scores = [excess, excess * excess.abs() / strength];
            for (partner, score) in partners.iter_mut().zip(scores) {
                *partner = if score > partner.1 { (label, score) } else { *partner };
            }
        }
        let alone = self.is_empty(node).then_some(node as u32);
        let options = partners.map(|(to, _)| to).into_iter().chain(alone).filter(|&to| to != from);
        let gains = options.map(|to| (to, self.changed(to, 1.0, node, links.get(to)).1));
        let stay =
            (from, f64::from(LEAST_NATS) - self.changed(from, -1.0, node, links.get(from)).1);
        gains.fold(stay, |best, next| if next.1 > best.1 { next } else { best }).0
    }

    fn accept(&mut self, wish: &Move<Link>) -> bool {
        let (from, to) = (wish.from as usize, wish.to as usize);
        let (left, loss) = self.changed(wish.from, -1.0, wish.node, wish.links_from);
        let (joined, gain) = self.changed(wish.to, 1.0, wish.node, wish.links_to);
        // Following a neighbour that has just left would make two nodes swap for ever.
        let gains = gain + loss > 0.0 && (to == wish.node || !self.is_empty(to));
        if gains {
            (self.communities[from], self.communities[to]) = (left, joined);
        }
        gains
    }
}
