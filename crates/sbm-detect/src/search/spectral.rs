//! What the Bethe Hessian and the triplet embedding propose.

use sbm_core::{Annotated, EdgeSource, Partition, UNASSIGNED};
use sbm_model::Pattern;
use spectral_bh::{BetheHessian, Side, Spectrum};
use triplet_embed::Triplet;

use super::Search;
use super::candidate::{Candidate, best};
use crate::policy::{
    DOUBTFUL_MARGINS, EXPLAINED, MOST_MODES, MOST_STREAMED_MODES, NARROW, TOO_SMALL, WEIGHT_MARGIN,
};
use crate::{Error, Method, Note};

/// The modes of a spectrum that stand for groups.
struct Shown {
    spectrum: Spectrum,
    modes: Vec<usize>,
    pattern: Pattern,
    /// The number of groups that they prove.
    groups: usize,
    /// Whether the last of them is close to the bulk.
    doubtful: bool,
    /// Whether the solver stopped at its limit, with more to be found.
    overflows: bool,
}

impl Search<'_> {
    pub(super) fn most_modes(&self) -> usize {
        self.edges().in_memory().map_or(MOST_STREAMED_MODES, |_| MOST_MODES[0])
    }

    pub(super) fn last_modes(&self) -> usize {
        self.edges().in_memory().map_or(MOST_STREAMED_MODES, |_| MOST_MODES[1])
    }

    /// The candidates from the spectra of the edges and of their weights, and whether the spectra
    /// account for the groups. Those with more than `most` modes give none if there is `another` way.
    pub(super) fn by_spectrum(
        &mut self,
        most: usize,
        another: bool,
    ) -> Result<(Vec<Candidate>, bool), Error> {
        let (mut found, mut complete) = (Vec::new(), true);
        for by_weight in [false, true].into_iter().take(self.observed.law().marks()) {
            let shown = self.modes(by_weight, most, self.groups.filter(|_| !by_weight))?;
            let is_narrow =
                |&mode: &usize| shown.spectrum.spread(mode) * (shown.groups as f64) < NARROW;
            complete &= !(shown.overflows || shown.doubtful)
                && (shown.groups < 2 || !shown.modes.iter().any(is_narrow));
            let wanted = shown.groups > 1 || self.groups.is_some() && !by_weight;
            let postponed =
                shown.overflows && self.groups.is_none() && (another || most < self.last_modes());
            if wanted && !postponed {
                found.extend(self.rounded(shown)?);
            }
        }
        Ok((found, complete && self.shown >= self.groups.unwrap_or(0)))
    }

    /// Whether the edges or their weights have a mode beyond what the degrees explain.
    pub(super) fn shows_modes(&mut self) -> Result<bool, Error> {
        if !self.counted {
            self.modes(false, 3, None)?;
        }
        if self.shown < 2 {
            self.examine_weights()?;
        }
        Ok(self.shown > 1)
    }

    /// Whether the weights say something. Their own spectrum decides, if nothing has so far.
    pub(super) fn examine_weights(&mut self) -> Result<bool, Error> {
        if self.weights_tell.is_none() {
            self.modes(true, 3, None)?;
        }
        Ok(self.weights_tell == Some(true))
    }

    /// The partition by the modes of the edges, if they show exactly this many `groups`.
    pub(super) fn by_exact_spectrum(
        &mut self,
        groups: usize,
    ) -> Result<Option<(Pattern, Partition)>, Error> {
        let Shown { spectrum, modes, pattern, groups: shown, overflows, .. } =
            self.modes(false, groups, None)?;
        let rounded = || self.placed(spectrum.partition(&modes, groups, self.options.seed).ok());
        Ok((shown == groups && !overflows).then(|| (pattern, rounded())))
    }

    /// The spectrum of the edges, or of their weights' ranks about the median. With a number of
    /// `groups` it has enough modes for that many, whether they are structure or not.
    fn modes(
        &mut self,
        by_weight: bool,
        most: usize,
        groups: Option<usize>,
    ) -> Result<Shown, Error> {
        let shown = self.timed("bethe", |search| -> Result<_, Error> {
            let ranks = search.observed.law().ranks();
            let centred = |rows: &sbm_core::Rows, _, arc| ranks[rows.mark(arc)] as f32 - 0.5;
            let centred =
                by_weight.then(|| Annotated::weights(search.edges(), centred)).transpose()?;
            let edges = centred.as_ref().map_or(search.edges(), |centred| centred);
            let hessian = BetheHessian::new(edges).seed(search.options.seed);
            let Some(groups) = groups else {
                return Ok(search.select(&hessian, hessian.count(most)?, most, by_weight));
            };
            let (spectrum, modes) = hessian.modes_for(groups)?;
            if modes.iter().all(|&mode| spectrum.modes()[mode].side == Side::Assortative) {
                return Ok(Shown { modes, ..search.select(&hessian, spectrum, usize::MAX, false) });
            }
            // Half of a bipartite graph's modes only mirror the others.
            let most = (2 * groups + 1).min(most.max(groups));
            Ok(search.select(&hessian, hessian.count(most)?, usize::MAX, false))
        })?;
        // The margins do not hold for a handful of edges.
        self.shown =
            self.shown.max(shown.groups * usize::from(self.edges().edge_count() > TOO_SMALL));
        if by_weight {
            self.weights_tell = self.weights_tell.max(Some(shown.groups > 1));
        } else {
            (self.log.spectrum, self.counted) = (shown.spectrum.modes().to_vec(), true);
        }
        Ok(shown)
    }

    /// The modes of communities if there are enough, and else those of roles. Among the modes of the
    /// edges one reflects the degrees; those of the weights have none such.
    fn select(
        &self,
        hessian: &BetheHessian,
        spectrum: Spectrum,
        most: usize,
        by_weight: bool,
    ) -> Shown {
        let (null, all) = (self.observed.null(), spectrum.modes());
        let wider = f64::from(by_weight) * WEIGHT_MARGIN * (null.nodes() as f64).powf(-2.0 / 3.0);
        let margin = hessian.margin().max(wider);
        let negative = (0..all.len()).filter(|&mode| all[mode].eigenvalue < -margin);
        let is_assortative = |mode: &usize| all[*mode].side == Side::Assortative;
        let says_more = |mode: &usize| {
            is_assortative(mode) && !by_weight || null.explained(spectrum.vector(*mode)) < EXPLAINED
        };
        let roles: Vec<usize> = negative.filter(says_more).collect();
        let communities: Vec<usize> = roles.iter().copied().filter(is_assortative).collect();
        let suffices = |wanted: usize| communities.len() < wanted && wanted <= roles.len();
        let only_roles = suffices(2) || self.groups.is_some_and(suffices);
        let (modes, pattern) = match only_roles && !by_weight && !null.is_bipartite() {
            true => (roles, Pattern::Roles),
            false => (communities, Pattern::Communities),
        };
        let groups = modes.len() + usize::from(by_weight);
        let weakest = modes.last().map_or(0.0, |&mode| -all[mode].eigenvalue);
        let doubtful = groups > 2 && weakest < DOUBTFUL_MARGINS * margin;
        Shown { overflows: all.len() > most, spectrum, modes, pattern, groups, doubtful }
    }

    fn rounded(&mut self, shown: Shown) -> Result<Vec<Candidate>, Error> {
        let Shown { spectrum, modes, pattern, groups, doubtful, overflows } = shown;
        let limited = overflows && self.groups.is_none();
        self.log.notes.extend(limited.then_some(Note::CountLimited { limit: groups }));
        if self.options.method == Method::Triplet {
            return Ok(vec![self.by_embedding(self.groups.unwrap_or(groups))?]);
        }
        let fewest = groups - usize::from(doubtful);
        let counts = self.groups.map_or(fewest..=groups, |groups| groups..=groups);
        let starts = self.timed("bethe", |search| {
            let modes = |count: usize| &modes[..count.min(modes.len())];
            let round = |count| spectrum.partition(modes(count), count, search.options.seed);
            counts.map(|count| search.placed(round(count).ok())).collect::<Vec<_>>()
        });
        let converged = spectrum.converged();
        drop(spectrum);
        let polished = starts.iter().map(|start| {
            let mut found = self.polish((Method::Bethe, pattern), start)?;
            found.refined.converged &= converged;
            Ok(found)
        });
        polished.collect()
    }

    pub(super) fn by_embedding(&mut self, groups: usize) -> Result<Candidate, Error> {
        let mut found = Vec::new();
        for weighted in [false, true].into_iter().take(self.observed.law().marks()) {
            let (start, converged) = self.timed("triplet", |search| -> Result<_, Error> {
                let crate::Options { trainer, seed, .. } = *search.options;
                let mut triplet = Triplet::default().trainer(trainer).seed(seed).groups(groups);
                triplet = search.known.into_iter().fold(triplet, Triplet::known);
                // Longer vectors would break a streamed graph's bound on memory.
                let dimension = groups.next_power_of_two().clamp(32, 2 * (search.most_modes() + 1));
                let weights = weighted.then(|| search.observed.typical_weights()).transpose()?;
                let edges: &dyn EdgeSource = weights.as_ref().map_or(search.edges(), |edges| edges);
                let trained = triplet.dimension(dimension).embed(edges)?;
                Ok((triplet.round(&trained.embedding, groups)?, trained.converged))
            })?;
            let mut polished = self.polish((Method::Triplet, Pattern::Communities), &start)?;
            polished.refined.converged &=
                converged || polished.refinement != crate::Refinement::None;
            found.push(polished);
        }
        best(found).ok_or(Error::NoEdges)
    }

    /// A node that no mode touches has no direction, but needs a group. So do all where the modes
    /// are too few to round.
    fn placed(&self, rounded: Option<Partition>) -> Partition {
        let (rounded, edges) = (rounded.unwrap_or_default(), self.edges());
        let label = |node| rounded.get(node).or_else(|| (edges.degree(node) > 0).then_some(0));
        Partition::new(
            (0..edges.node_count()).map(|node| label(node).unwrap_or(UNASSIGNED)).collect(),
        )
    }
}
