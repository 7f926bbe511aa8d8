//! What known labels propose.

use refine::Refined;
use sbm_core::{KnownLabels, Partition};
use sbm_model::Pattern;

use super::Search;
use super::candidate::{Candidate, Origin, best};
use crate::policy::{BARELY_INFORMED, CONVINCING, KEPT, MISTAKES, NEGLIGIBLE};
use crate::{Error, Method, Refinement};

const SPREAD: Origin = (Method::Spread, Pattern::Communities);

impl Search<'_> {
    /// One group for each known class. If the classes are blocks of the graph, the model gives the
    /// answer. Otherwise diffusion does, which does not drift to the groups that the edges prefer.
    pub(super) fn guided(&mut self, known: &KnownLabels) -> Result<Candidate, Error> {
        let (classes, auto) = (self.groups.unwrap_or(1), self.options.method == Method::Auto);
        // Where most nodes are known, their neighbours are as good a start as any method's.
        if classes == 1 || 2 * known.partition().assigned().count() >= self.observed.null().nodes()
        {
            return self.polish((Method::Spread, self.pattern()), known.partition());
        } else if self.pattern() == Pattern::Roles {
            // A role need not spread to the neighbours.
            return self.propose();
        } else if classes > self.most_modes() + 1 {
            // Diffusion costs time and memory for each class, and moves do not.
            let mut found = vec![self.polish(SPREAD, known.partition())?];
            let moved = auto.then(|| self.free_moves()).transpose()?;
            found.extend(
                moved
                    .map(|moved| self.polish(super::moves::MOVES, &moved.refined.partition))
                    .transpose()?,
            );
            return best(found).ok_or(Error::NothingKnown);
        }
        let tree_like = auto && !self.loopy;
        if let Some((pattern, start)) =
            tree_like.then(|| self.by_exact_spectrum(classes)).transpose()?.flatten()
        {
            let (origin, start) =
                ((Method::Bethe, pattern), start.aligned_with(known.partition())?);
            // Most sets of known nodes settle the names even if the start is taken for a poor one.
            let settled =
                rightly_named(known, &start, |_| BARELY_INFORMED).iter().all(|&p| p == 1.0);
            let free = (!settled).then(|| self.unpinned(origin, &start)).transpose()?;
            let Some(mut free) = free else { return self.pinned(origin, &start, known, None) };
            // Known nodes that were picked for being in doubt say little about the names, and a few sure ones much.
            let names = best_names(&support(known, &free.partition, |node| free.confidence[node]));
            free.partition = free.partition.relabelled(&names);
            let mut labels = start.relabelled(&names).into_labels();
            known.partition().assigned().for_each(|(node, class)| labels[node] = class);
            return self.pinned(origin, &Partition::new(labels), known, Some(free));
        }
        // Diffusion is all but blind to what marks and direction say.
        let is_marked = self.observed.law().marks() > 1 || self.observed.null().is_directed();
        if auto
            && is_marked
            && let Some(found) = self.named_after(known)?
        {
            return Ok(found);
        }
        let weights = self.observed.given();
        let (diffused, confidence) = self.timed("spread", |_| refine::diffuse(weights, known))?;
        let is_open =
            self.options.refinement == Refinement::Auto && !(tree_like && self.shown <= classes);
        let free = is_open.then(|| self.unpinned(SPREAD, &diffused)).transpose()?;
        // Diffusion can drown a class of few known nodes, and the model does not bring it back.
        let lost_class = free.as_ref().is_some_and(|free| free.partition.occupied() < classes);
        if auto
            && lost_class
            && !is_marked
            && let Some(found) = self.named_after(known)?
        {
            return Ok(found);
        }
        let is_block_model = free.as_ref().is_none_or(|free| blocks_predict(known, free));
        if is_block_model && self.options.refinement != Refinement::None {
            return self.pinned(SPREAD, &diffused, known, free);
        }
        let mut found = self.refined(Refinement::None, SPREAD, &diffused)?;
        found.refined.confidence = confidence;
        Ok(found)
    }

    /// The groups that are found without the `known` labels, if those bear them out.
    fn named_after(&mut self, known: &KnownLabels) -> Result<Option<Candidate>, Error> {
        let pinned = self.known.take();
        let free = self.propose();
        self.known = pinned;
        let mut free = free?;
        free.refined.partition = free.refined.partition.aligned_with(known.partition())?;
        let all = known.partition().assigned();
        let right = all.clone().filter(|&(node, class)| free.refined.partition[node] == class);
        let agrees = right.count() as f64 >= KEPT * all.count() as f64
            || blocks_predict(known, &free.refined);
        if !(agrees && free.refined.evidence().nats() > CONVINCING) {
            return Ok(None);
        }
        let (origin, start) = ((free.method, free.pattern), free.refined.partition.clone());
        let found = self.pinned(origin, &start, known, Some(free.refined.clone()))?;
        match free.is_convincing() && found.bound() < NEGLIGIBLE * free.bound() {
            true => self.refined(Refinement::Moves, origin, &self.named(&start)?).map(Some),
            false => Ok(Some(found)),
        }
    }

    /// The model let loose without the known labels.
    fn unpinned(&mut self, origin: Origin, start: &Partition) -> Result<Refined, Error> {
        let pinned = self.known.take();
        let free = self.polish(origin, start);
        self.known = pinned;
        Ok(free?.refined)
    }

    /// The model with the known labels. Where the groups stand `free` of them too, the confidences
    /// allow for their names being swapped.
    fn pinned(
        &mut self,
        origin: Origin,
        start: &Partition,
        known: &KnownLabels,
        free: Option<Refined>,
    ) -> Result<Candidate, Error> {
        let mut found = self.polish(origin, start)?;
        let Some(free) = free.filter(|free| free.evidence().nats() > CONVINCING) else {
            return Ok(found);
        };
        let named = rightly_named(known, &free.partition, |node| free.confidence[node]);
        for (node, group) in
            found.refined.partition.assigned().filter(|&(node, _)| !self.is_known(node))
        {
            let (sure, right) =
                (&mut found.refined.confidence[node], *named.get(group as usize).unwrap_or(&1.0));
            *sure = *sure * right + (1.0 - *sure) * (1.0 - right) / (named.len() - 1).max(1) as f32;
        }
        Ok(found)
    }
}

/// Whether the classes are blocks of the graph: a model that is `free` of the known labels gets
/// about as many of them wrong as it expects to.
fn blocks_predict(known: &KnownLabels, free: &Refined) -> bool {
    let known = known.partition().assigned();
    let wrong = known.clone().filter(|&(node, class)| free.partition[node] != class).count();
    let expected: f32 = known.map(|(node, _)| (1.0 - free.confidence[node]).max(0.0)).sum();
    wrong as f32 <= MISTAKES.0 * expected + MISTAKES.1 * expected.sqrt()
}

/// For each group of `found`, the probability that it should not swap its name with another, given
/// the `confidence` with which the known nodes were placed before their classes were seen.
fn rightly_named(
    known: &KnownLabels,
    found: &Partition,
    confidence: impl Fn(usize) -> f32,
) -> Vec<f32> {
    let support = support(known, found, confidence);
    let groups = 0..support.len();
    let swap = |r: usize, s: usize| swap_gain(&support, [r, s], [r, s]).exp();
    groups.clone().map(|r| groups.clone().map(|s| swap(r, s)).sum::<f32>().recip()).collect()
}

/// The class of each group, from swaps of two for as long as one gains.
fn best_names(support: &[Vec<f32>]) -> Vec<u32> {
    let mut names: Vec<usize> = (0..support.len()).collect();
    let pairs = (0..support.len()).flat_map(|r| (0..r).map(move |s| [r, s]));
    while let Some([r, s]) =
        pairs.clone().find(|&[r, s]| swap_gain(support, [r, s], [names[r], names[s]]) > 0.01)
    {
        names.swap(r, s);
    }
    names.into_iter().map(|name| name as u32).collect()
}

/// The log-odds that two groups should trade their two classes.
fn swap_gain(support: &[Vec<f32>], [r, s]: [usize; 2], [a, b]: [usize; 2]) -> f32 {
    support[a][s] + support[b][r] - support[a][r] - support[b][s]
}

/// The log-odds of each class's nodes for each group, over a group that they were not put in.
fn support(
    known: &KnownLabels,
    found: &Partition,
    confidence: impl Fn(usize) -> f32,
) -> Vec<Vec<f32>> {
    let groups = found.community_count().max(known.class_count());
    let mut support = vec![vec![0.0_f32; groups]; groups];
    for (node, class, group) in known
        .partition()
        .assigned()
        .filter_map(|(node, class)| Some((node, class, found.get(node)?)))
    {
        let sure = confidence(node).min(1.0 - f32::EPSILON);
        support[class as usize][group as usize] += (sure * (groups - 1) as f32 / (1.0 - sure)).ln();
    }
    support
}
