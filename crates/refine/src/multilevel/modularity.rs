//! Modularity at a resolution that is fixed, or fitted as the communities form.

use sbm_core::Tally;
use sbm_model::Pooled;

use crate::level::Level;
use crate::sweep::{Move, Rule};

/// A gain below this share of a node's degree is rounding noise.
const LEAST_GAIN: f32 = 1e-5;

/// The running totals that price a move.
pub(super) struct Modularity<'l> {
    level: &'l Level<'l>,
    sizes: Vec<u32>,
    strengths: Vec<f64>,
    /// `strengths` again, compact enough to stay in the cache.
    rough_strengths: Vec<f32>,
    /// Each community's flow; empty without direction.
    flows: Vec<f64>,
    /// The resolution over 2m.
    crowding: f32,
    /// The weight of the edges inside communities, where the resolution is fitted to it.
    inside: Option<f64>,
    /// Whether no community may begin or end.
    pub keeps_count: bool,
    /// The size past which no community may grow.
    pub max_size: u32,
    /// What a link to a node's own community is worth, where any other is worth 1.
    pub inertia: f32,
}

impl<'l> Modularity<'l> {
    pub fn new(level: &'l Level, labels: &[u32], resolution: f64) -> Self {
        let mut rule = Self {
            level,
            sizes: vec![0; level.len()],
            strengths: vec![0.0; level.len()],
            rough_strengths: vec![0.0; level.len()],
            flows: vec![0.0; level.flows.len()],
            crowding: (resolution / level.volume) as f32,
            inside: None,
            keeps_count: false,
            max_size: u32::MAX,
            inertia: 1.0,
        };
        labels.iter().enumerate().for_each(|(node, &label)| rule.shift(node, label, 1));
        rule
    }

    /// Fits the resolution after each sweep. The first fragments give a high one, which falls as
    /// they grow, so that no community swallows the others early on.
    pub fn adaptive(level: &'l Level, singletons: &[u32]) -> Self {
        Self { inside: Some(0.0), ..Self::new(level, singletons, 1.0) }
    }

    #[inline]
    fn shift(&mut self, node: usize, label: u32, sign: i32) {
        let label = label as usize;
        self.strengths[label] += f64::from(sign) * f64::from(self.level.strengths[node]);
        self.rough_strengths[label] = self.strengths[label] as f32;
        self.flows
            .get_mut(label)
            .into_iter()
            .for_each(|flow| *flow += f64::from(sign) * f64::from(self.level.flows[node]));
        self.sizes[label] =
            self.sizes[label].wrapping_add_signed(sign * self.level.sizes[node] as i32);
    }

    #[inline(always)]
    fn has_room(&self, label: u32, node: usize) -> bool {
        self.max_size == u32::MAX
            || self.sizes[label as usize] + self.level.sizes[node] <= self.max_size
    }

    /// What `node` pays per unit of a community's strength, and its gain from staying in `label`.
    #[inline(always)]
    fn at_home(&self, node: usize, label: u32, links: f32) -> (f32, f32) {
        let own = self.level.strengths[node];
        let price = self.crowding * own;
        let paid = price * (self.rough_strengths[label as usize] - own);
        (price, self.inertia * links - paid + self.refund(node, label, 1.0) + LEAST_GAIN * own)
    }

    /// What `node` need not pay for `label`, since two senders or two receivers are seldom joined.
    /// `member` is 1 if it is there already.
    #[inline(always)]
    fn refund(&self, node: usize, label: u32, member: f32) -> f32 {
        self.flows.get(label as usize).map_or(0.0, |&flow| {
            let own = self.level.flows[node];
            self.crowding * own * (flow as f32 - member * own)
        })
    }
}

impl Rule for Modularity<'_> {
    type Links = f32;

    fn labels(&self) -> usize {
        self.sizes.len()
    }

    #[inline(always)]
    fn choose(&self, node: usize, current: u32, links: &Tally<f32>) -> u32 {
        let (price, home) = self.at_home(node, current, links.get(current));
        // A node that is better off alone takes the label of its own number, if that is free.
        let alone = home < 0.0 && self.sizes[node] == 0 && !self.keeps_count;
        let mut best = if alone { (node as u32, 0.0) } else { (current, home) };
        for (label, weight) in links.iter() {
            if weight > home && label != current {
                let gain = weight - price * self.rough_strengths[label as usize]
                    + self.refund(node, label, 0.0);
                best =
                    if gain > best.1 && self.has_room(label, node) { (label, gain) } else { best };
            }
        }
        best.0
    }

    #[inline]
    fn accept(&mut self, wish: &Move<f32>) -> bool {
        let (price, home) = self.at_home(wish.node, wish.from, wish.links_from);
        // Following a neighbour that has just left would make two nodes swap for ever.
        let deserted = self.sizes[wish.to as usize] == 0 && wish.to as usize != wish.node;
        let is_last =
            self.keeps_count && self.sizes[wish.from as usize] == self.level.sizes[wish.node];
        let gains = !(deserted || is_last)
            && self.has_room(wish.to, wish.node)
            && wish.links_to - price * self.rough_strengths[wish.to as usize]
                + self.refund(wish.node, wish.to, 0.0)
                > home;
        if gains {
            self.shift(wish.node, wish.from, -1);
            self.shift(wish.node, wish.to, 1);
            self.inside = self.inside.map(|sum| sum + f64::from(wish.links_to - wish.links_from));
        }
        gains
    }

    fn refit(&mut self) {
        if let Some(inside) = self.inside {
            let flows = self.flows.iter().copied().chain(std::iter::repeat(0.0));
            let fit = Pooled::new(self.strengths.iter().copied().zip(flows), inside);
            self.crowding = (fit.resolution() / self.level.volume) as f32;
        }
    }
}
