//! Moves under the fitted rates.

use sbm_core::{EdgeSource, KnownLabels, Partition, Rows, Tallies, Tally, UNASSIGNED, progress};
use sbm_model::{BlockFit, Blocks, MOST_DENSE_GROUPS, Observed, Pattern, Rates, Tilt};

use crate::error::checked_start;
use crate::level::{Level, Link};
use crate::sweep::{FEW_SWEEPS, LEAST_NATS, Move, Rule, Sweeper};
use crate::{Error, Refined};

/// The rounds end once fewer than one node in this many moves.
const SETTLED: usize = 50;

/// Moves each node to its most probable group given its neighbours' groups, and fits the rates
/// again, until little changes. No group is emptied.
///
/// A round takes O(n + m) time and O(n) space, whatever the number of groups. The probabilities take
/// the neighbours' groups as certain, and so run high on sparse graphs: prefer
/// [`BeliefPropagation`](crate::BeliefPropagation) there.
#[derive(Debug, Clone)]
pub struct BlockMoves<'k> {
    known: Option<&'k KnownLabels>,
    pattern: Pattern,
    rounds: usize,
}

impl Default for BlockMoves<'_> {
    fn default() -> Self {
        Self { known: None, pattern: Pattern::Roles, rounds: 8 }
    }
}

impl<'k> BlockMoves<'k> {
    /// Keeps these nodes in their classes.
    #[must_use]
    pub fn known(self, known: Option<&'k KnownLabels>) -> Self {
        Self { known, ..self }
    }

    /// What the groups may be; any roles by default.
    #[must_use]
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    /// The most rounds of fitting and moving; 8 by default. With none, a partition is only assessed.
    #[must_use]
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Refines `start`. Unassigned nodes join a group once a neighbour has one.
    ///
    /// # Errors
    ///
    /// If `start` or the known labels do not fit the graph, or the edges cannot be read.
    pub fn refine(&self, graph: &dyn EdgeSource, start: &Partition) -> Result<Refined, Error> {
        self.refine_observed(&Observed::new(graph)?, start)
    }

    /// As [`BlockMoves::refine`], on a graph that has been prepared already.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn refine_observed(
        &self,
        observed: &Observed,
        start: &Partition,
    ) -> Result<Refined, Error> {
        let start = checked_start(observed.edges(), start, self.known)?;
        let (level, groups) = (Level::counted(observed)?, start.community_count());
        let mut labels = start.into_labels();
        let (blocks, sweeps, converged) = self.settle(observed, &level, &mut labels, groups)?;
        let partition = Partition::new(labels);
        let fit = BlockFit::of(observed, &partition, blocks, self.pattern);
        Ok(Refined { sweeps, converged, ..self.assess(observed, partition, fit)? })
    }

    /// The probabilities of a `partition` as it stands, given its `fit`.
    ///
    /// # Errors
    ///
    /// If `partition` does not fit the graph, or the edges cannot be read.
    pub fn assess(
        &self,
        observed: &Observed,
        partition: Partition,
        fit: BlockFit,
    ) -> Result<Refined, Error> {
        let (level, groups) = (Level::counted(observed)?, fit.blocks().groups());
        sbm_core::Error::check_length("labels", level.len(), partition.node_count())?;
        sbm_core::Error::check_length("groups", groups, groups.max(partition.community_count()))?;
        let confidence =
            self.odds(observed, &level, fit.blocks()).confidence(partition.labels())?;
        Ok(Refined { partition, confidence, fit, estimate: None, sweeps: 0, converged: true })
    }

    /// Returns the counts of the last labels, the rounds, and whether they came to rest.
    pub(crate) fn settle(
        &self,
        observed: &Observed,
        level: &Level,
        labels: &mut [u32],
        groups: usize,
    ) -> Result<(Blocks, usize, bool), Error> {
        let mut blocks = observed.count(labels, groups)?;
        let (mut rounds, mut converged) = (0, self.rounds == 0 || blocks.occupied() < 2);
        while !converged && rounds < self.rounds {
            let sweeper = Sweeper::new(level, self.odds(observed, level, &blocks), rounds as u64);
            let moved = sweeper.settle(labels, FEW_SWEEPS)?;
            if moved > 0 {
                blocks = observed.count(labels, groups)?;
            }
            (rounds, converged) = (rounds + 1, moved * SETTLED < labels.len().max(1));
            progress::step("block moves", rounds, None);
        }
        Ok((blocks, rounds, converged))
    }

    fn odds<'a>(&'a self, observed: &Observed, level: &'a Level, blocks: &Blocks) -> Odds<'a> {
        let rates = Rates::fit(blocks, observed.law(), self.pattern);
        // For communities one rate between serves as well, and lets no hub drift from its region.
        let matrix =
            (self.pattern == Pattern::Roles && blocks.is_dense()).then(|| rates.matrix(blocks).0);
        let Rates { own, between, tilt, .. } = rates;
        let (rates, volume) = (matrix.unwrap_or(own), blocks.volume());
        let mut odds = Odds {
            level,
            known: self.known,
            tilt,
            sizes: blocks.sizes.iter().map(|&size| size as u32).collect(),
            priors: blocks.sizes.iter().map(|&size| (size as f32).max(1e-30).ln()).collect(),
            fields: vec![0.0; blocks.groups()],
            excess: rates.iter().map(|rate| ((rate - between) / volume) as f32).collect(),
            bonuses: rates.iter().map(|rate| (rate / between).ln() as f32).collect(),
        };
        (0..).zip(&blocks.strengths).for_each(|(r, &sum)| odds.add_to_field(r, sum as f32));
        odds
    }
}

/// The log-probability of group r for a node of degree d with links k_s is
/// `priors[r] − d·field(r) + Σ k_s · ln(ω_rs / ω_out)`, and what the marks of its links to r add.
struct Odds<'a> {
    level: &'a Level<'a>,
    known: Option<&'a KnownLabels>,
    tilt: Tilt,
    sizes: Vec<u32>,
    priors: Vec<f32>,
    /// Σ_s excess(r, s) κ_s. It follows every move, or whole groups would swing to and fro.
    fields: Vec<f64>,
    /// (ω_rs − ω_out) / 2m: the whole matrix, or its diagonal where the rates between are pooled.
    excess: Vec<f32>,
    /// ln(ω_rs / ω_out), laid out likewise.
    bonuses: Vec<f32>,
}

impl Odds<'_> {
    fn add_to_field(&mut self, group: u32, strength: f32) {
        let (r, groups) = (group as usize, self.sizes.len());
        let (fields, excess) = match group {
            UNASSIGNED => return,
            _ if self.excess.len() == groups => (&mut self.fields[r..=r], &self.excess[r..]),
            _ => (&mut self.fields[..], &self.excess[r * groups..]),
        };
        fields.iter_mut().zip(excess).for_each(|(field, x)| *field += f64::from(x * strength));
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
        let (groups, degree) = (self.sizes.len(), self.level.strengths[node]);
        // The node's own share of the field is taken out, and put back as if it were in r.
        let base = |r: usize, with_current: f32, with_itself: f32| {
            self.priors[r]
                - degree * (self.fields[r] as f32 + degree * (0.5 * with_itself - with_current))
        };
        let marks = |link: Link| self.tilt.log_odds(link.edges, link.score) as f32;
        if self.excess.len() == groups {
            let stranded = current != UNASSIGNED && links.get(current).edges == 0.0;
            let home = stranded.then_some((current, Link::default()));
            return links.iter().chain(home).for_each(|(group, link)| {
                let (r, excess) = (group as usize, self.excess[group as usize]);
                let base = base(r, f32::from(group == current) * excess, excess);
                visit(group, base + link.edges as f32 * self.bonuses[r] + marks(link));
            });
        }
        let scores = &mut [0.0; MOST_DENSE_GROUPS][..groups];
        let with_current = self.excess.get((current as usize).saturating_mul(groups)..);
        let with_current = with_current.unwrap_or(&[0.0; MOST_DENSE_GROUPS]);
        for (r, (score, &with_current)) in scores.iter_mut().zip(with_current).enumerate() {
            *score = base(r, with_current, self.excess[r * groups + r]);
        }
        for (s, link) in links.iter() {
            let (bonuses, edges) = (&self.bonuses[s as usize * groups..], link.edges as f32);
            scores.iter_mut().zip(bonuses).for_each(|(score, bonus)| *score += edges * bonus);
            scores[s as usize] += marks(link);
        }
        (0..).zip(scores).for_each(|(r, score)| visit(r, *score));
    }

    fn is_known(&self, node: usize) -> bool {
        self.known.is_some_and(|known| known.get(node).is_some())
    }

    fn confidence(&self, labels: &[u32]) -> Result<Vec<f32>, Error> {
        let tallies = Tallies::new(self.sizes.len());
        let of_rows = |rows: &Rows| {
            let mut all = Vec::new();
            tallies.with(|links| {
                let probability = |node: usize| {
                    self.level.tally(rows, node, |other| labels[other], links);
                    let mut own = f32::NAN;
                    self.scores(node, labels[node], links, |r, score| {
                        own = if r == labels[node] { score } else { own };
                        all.push(score);
                    });
                    links.clear();
                    let rivals = all.drain(..).filter(|score| *score > own - 12.0);
                    let odds = rivals.map(|score| (score - own).exp()).sum::<f32>();
                    match self.is_known(node) {
                        true => 1.0,
                        false if own.is_nan() => own,
                        false => odds.recip(),
                    }
                };
                rows.nodes().map(probability).collect::<Vec<f32>>()
            })
        };
        let mut confidence = Vec::with_capacity(labels.len());
        self.level.edges().fold(of_rows, |part| confidence.extend(part))?;
        Ok(confidence)
    }
}

impl Rule for Odds<'_> {
    type Links = Link;

    fn labels(&self) -> usize {
        self.sizes.len()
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
            Some(1) => return false,
            Some(size) => *size -= 1,
            None => {}
        }
        self.sizes[wish.to as usize] += 1;
        self.add_to_field(wish.from, -self.level.strengths[wish.node]);
        self.add_to_field(wish.to, self.level.strengths[wish.node]);
        true
    }
}
