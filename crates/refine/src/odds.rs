//! The odds of each group for a node, given its neighbours' groups.

use std::borrow::Cow;

use sbm_core::{KnownLabels, Rows, Tallies, Tally, UNASSIGNED};
use sbm_model::{Blocks, DegreeLaws, MOST_DENSE_GROUPS, MarkLaw, Observed, Pattern, Rates};

use crate::Error;
use crate::level::{Level, Link};
use crate::refined::{Likeliest, NO_RUNNER_UP};
use crate::sweep::{LEAST_NATS, Move, Rule};

/// The log-probability of group r for a node of degree d and flow x, with links k_s, is
/// `priors[r] − (d, x)·fields[r] + Σ k_s · ln(ω_rs / ω_out)`, and what the marks of its links add.
pub(crate) struct Odds<'a> {
    level: &'a Level<'a>,
    known: Option<&'a KnownLabels>,
    sizes: Vec<u32>,
    priors: Vec<f32>,
    /// Present for roles.
    by_degree: Option<DegreeLaws<'a>>,
    /// What the missing edges cost. It follows every move, or whole groups would swing to and fro.
    fields: Vec<[f64; 2]>,
    /// (ω_rs − ω_out) / 2m for both directions together: the whole matrix, or its diagonal where the
    /// rates between are pooled.
    excess: Vec<f32>,
    /// Half of what the rate from the first group to the second has over the reverse, laid out likewise.
    skew: Vec<f32>,
    /// ln(ω_rs / ω_out) by turn, mark, the neighbour's group and the own; or again the diagonal.
    bonuses: Vec<f32>,
    /// Whether the last member of a group must stay.
    pub keeps_count: bool,
}

/// For communities one rate between serves as well, and lets no hub drift from its region.
fn is_pooled(blocks: &Blocks, rates: &Rates) -> bool {
    rates.pattern == Pattern::Communities || !blocks.is_dense() || blocks.groups() < 2
}

impl<'a> Odds<'a> {
    /// The first `level`, with its arcs tallied as these odds need them.
    pub fn level<'l, 'g>(
        level: &'l Level<'g>,
        law: &MarkLaw,
        blocks: &Blocks,
        rates: &Rates,
    ) -> Cow<'l, Level<'g>> {
        match is_pooled(blocks, rates) {
            _ if law.marks() == 1 && level.flows.is_empty() => Cow::Borrowed(level),
            true => Cow::Owned(level.rescored(&rates.tilt.odds)),
            false => Cow::Owned(level.by_table(law.marks(), blocks.groups())),
        }
    }

    pub fn new(
        level: &'a Level,
        observed: &'a Observed,
        (labels, blocks): (&[u32], &Blocks),
        rates: &Rates,
        known: Option<&'a KnownLabels>,
    ) -> Self {
        let (groups, volume) = (blocks.groups(), blocks.volume());
        let factors = (!is_pooled(blocks, rates)).then(|| rates.factors(blocks, observed.law()).0);
        let (links, both, pointing) = match &factors {
            Some(factors) => (factors.transposed(), factors.either_way(), factors.pointing()),
            None => (rates.own.clone(), &rates.own[..], &rates.own[..]),
        };
        let mut odds = Self {
            level,
            known,
            keeps_count: true,
            by_degree: factors.is_some().then(|| DegreeLaws::fit(observed.null(), labels, groups)),
            sizes: blocks.sizes.iter().map(|&size| size as u32).collect(),
            priors: blocks.sizes.iter().map(|&size| (size as f32).max(1e-30).ln()).collect(),
            fields: vec![[0.0; 2]; groups],
            excess: both.iter().map(|rate| ((rate - rates.between) / volume) as f32).collect(),
            skew: pointing
                .iter()
                .zip(both)
                .map(|(one, both)| ((one - both) / volume) as f32)
                .collect(),
            bonuses: links.iter().map(|rate| (rate / rates.between).ln() as f32).collect(),
        };
        for (r, (&strength, &flow)) in (0..).zip(blocks.strengths.iter().zip(&blocks.flows)) {
            odds.add_to_field(r, strength as f32, flow as f32);
        }
        odds
    }

    /// The rates that each group has: one where those between are pooled.
    fn width(&self) -> usize {
        (self.excess.len() / self.sizes.len().max(1)).max(1)
    }

    fn add_to_field(&mut self, group: u32, strength: f32, flow: f32) {
        let (s, width) = (group as usize, self.width());
        let fields = match group {
            UNASSIGNED => return,
            _ if width == 1 => &mut self.fields[s..=s],
            _ => &mut self.fields[..],
        };
        let rates = self.excess[s * width..].iter().zip(&self.skew[s * width..]);
        for (field, (excess, skew)) in fields.iter_mut().zip(rates) {
            field[0] += f64::from(excess * strength + skew * flow);
            field[1] -= f64::from(skew * strength + excess * flow);
        }
    }

    /// Calls `visit` with the score of each group worth considering, `current` among them.
    #[inline]
    fn scores(
        &self,
        node: usize,
        current: u32,
        links: &Tally<Link>,
        mut visit: impl FnMut(u32, f32),
    ) {
        let (groups, degree, flow) =
            (self.sizes.len(), self.level.strengths[node], self.level.flow(node));
        let itself = degree * degree - flow * flow;
        // The node's own share of the field is taken out, and put back as if it were in r.
        let base = |r: usize, with_current: f32, with_itself: f32| {
            let [by_degree, by_flow] = self.fields[r].map(|field| field as f32);
            self.priors[r]
                - degree * by_degree
                - flow * by_flow
                - itself * (0.5 * with_itself - with_current)
        };
        if self.excess.len() == groups {
            let stranded = current != UNASSIGNED && links.get(current).edges == 0.0;
            let home = stranded.then_some((current, Link::default()));
            return links.iter().chain(home).for_each(|(group, link)| {
                let (r, excess) = (group as usize, self.excess[group as usize]);
                let base = base(r, f32::from(group == current) * excess, excess);
                visit(group, base + link.edges as f32 * self.bonuses[r] + link.score as f32);
            });
        }
        let scores = &mut [0.0; MOST_DENSE_GROUPS][..groups];
        let with_current = self.excess.get((current as usize).saturating_mul(groups)..);
        let with_current = with_current.unwrap_or(&[0.0; MOST_DENSE_GROUPS]);
        for (r, (score, &with_current)) in scores.iter_mut().zip(with_current).enumerate() {
            *score = base(r, with_current, self.excess[r * groups + r]);
        }
        let by_degree = self.by_degree.iter().flat_map(|laws| laws.log_odds(node));
        scores.iter_mut().zip(by_degree).for_each(|(score, odds)| *score += odds);
        for (row, link) in links.iter() {
            let (bonuses, edges) = (&self.bonuses[row as usize * groups..], link.edges as f32);
            scores.iter_mut().zip(bonuses).for_each(|(score, bonus)| *score += edges * bonus);
        }
        (0..).zip(scores).for_each(|(r, score)| visit(r, *score));
    }

    fn is_known(&self, node: usize) -> bool {
        self.known.is_some_and(|known| known.get(node).is_some())
    }

    /// The probability of each node's group, and its runner-up.
    pub fn confidence(&self, labels: &[u32]) -> Result<Likeliest, Error> {
        let tallies = Tallies::new(self.labels());
        let of_rows = |rows: &Rows| {
            let mut all = Vec::new();
            tallies.with(|links| {
                let probability = |node: usize| {
                    self.level.tally(rows, node, |other| labels[other], links);
                    let (mut own, mut next) = (f32::NAN, (UNASSIGNED, f32::NEG_INFINITY));
                    self.scores(node, labels[node], links, |r, score| {
                        own = if r == labels[node] { score } else { own };
                        next = if r != labels[node] && score > next.1 { (r, score) } else { next };
                        all.push(score);
                    });
                    links.clear();
                    let top = own.max(next.1);
                    let share =
                        |score: f32| if score > top - 12.0 { (score - top).exp() } else { 0.0 };
                    let sum = all.drain(..).map(share).sum::<f32>();
                    match self.is_known(node) {
                        true => (1.0, NO_RUNNER_UP),
                        false if own.is_nan() => (own, NO_RUNNER_UP),
                        false => (share(own) / sum, (next.0, share(next.1) / sum)),
                    }
                };
                rows.nodes().map(probability).collect::<Vec<_>>()
            })
        };
        let mut likeliest = (Vec::with_capacity(labels.len()), Vec::with_capacity(labels.len()));
        self.level.edges().fold(of_rows, |part| likeliest.extend(part))?;
        Ok(likeliest)
    }
}

impl Rule for Odds<'_> {
    type Links = Link;

    fn labels(&self) -> usize {
        self.bonuses.len() / self.width()
    }

    #[inline]
    fn choose(&self, node: usize, current: u32, links: &Tally<Link>) -> u32 {
        let mut best = (current, f32::NEG_INFINITY);
        if !self.is_known(node) && links.iter().next().is_some() {
            self.scores(node, current, links, |r, score| {
                let score = score + f32::from(r == current) * LEAST_NATS;
                best = if score > best.1 { (r, score) } else { best };
            });
        }
        best.0
    }

    fn accept(&mut self, wish: &Move<Link>) -> bool {
        match self.sizes.get_mut(wish.from as usize) {
            Some(1) if self.keeps_count => return false,
            Some(size) => *size -= 1,
            None => {}
        }
        self.sizes[wish.to as usize] += 1;
        self.add_to_field(wish.from, -self.level.strengths[wish.node], -self.level.flow(wish.node));
        self.add_to_field(wish.to, self.level.strengths[wish.node], self.level.flow(wish.node));
        true
    }
}
