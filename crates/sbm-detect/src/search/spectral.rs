//! What the Bethe Hessian and the triplet embedding propose.

use sbm_core::{Annotated, EdgeSource, Partition, Rows, UNASSIGNED};
use sbm_model::Pattern;
use spectral_bh::{BetheHessian, Side, Spectrum};
use triplet_embed::Triplet;

use super::Search;
use super::candidate::{Candidate, best};
use crate::policy::{
    DOUBTFUL_MARGINS, EXPLAINED, HIDDEN_STAGES, MOST_MODES, MOST_STREAMED_MODES, NARROW, TOO_SMALL,
    WEIGHT_MARGIN,
};
use crate::{Error, Method, Note};

/// What couples the ends of an edge in a spectrum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum View {
    Edges,
    /// The rank of its weight about the median.
    Weights,
    /// Its being in this one of the layers or not.
    Layer(usize),
    Direction,
}

/// Which modes are sought.
#[derive(Clone, Copy, PartialEq)]
enum Sought {
    /// Those that stand out clearly.
    Clear,
    /// All that are structure.
    All,
    /// Enough for this many groups, whether they are structure or not.
    For(usize),
}

/// The modes of a spectrum that stand for groups.
struct Shown {
    spectrum: Spectrum,
    modes: Vec<usize>,
    pattern: Pattern,
    /// Whether there are modes that only roles explain.
    has_roles: bool,
    /// The number of groups that they prove.
    groups: usize,
    /// How many more they may stand for: a cycle of any length can show as one pair of modes.
    hidden: usize,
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

    /// Whether a spectrum has shown enough groups on a graph that is locally a tree, where its count holds.
    pub(super) fn is_counted(&self) -> bool {
        !self.loopy && self.shown >= self.groups.unwrap_or(2).max(2)
    }

    fn views(&self) -> Vec<View> {
        let law = self.observed.law();
        // Where each edge is in one of two layers, either says as much as both.
        let layers = (0..law.layers().count().min(law.marks() - 1)).map(View::Layer);
        let weights = law.is_weighted().then_some(View::Weights);
        let direction = self.observed.null().is_directed().then_some(View::Direction);
        [View::Edges].into_iter().chain(weights).chain(layers).chain(direction).collect()
    }

    /// The candidates from the spectra of the edges and of their marks, and whether the spectra
    /// account for the groups. Those with more than `most` modes give none if there is `another` way.
    pub(super) fn by_spectrum(
        &mut self,
        most: usize,
        another: bool,
    ) -> Result<(Vec<Candidate>, bool), Error> {
        // To show that a view holds nothing takes longest, so each gets a short trial first.
        let (mut found, mut complete) = (Vec::new(), false);
        if self.views().len() > 1 && !self.loopy {
            (found, complete) = self.by_views(most, another, Sought::Clear)?;
        }
        if found.is_empty() || self.groups.is_some() && !complete {
            let thorough =
                self.by_views(most, another, self.groups.map_or(Sought::All, Sought::For))?;
            found.extend(thorough.0);
            complete = thorough.1;
        }
        Ok((found, complete))
    }

    fn by_views(
        &mut self,
        most: usize,
        another: bool,
        sought: Sought,
    ) -> Result<(Vec<Candidate>, bool), Error> {
        let (mut found, mut complete) = (Vec::new(), true);
        for view in self.views() {
            // Once groups are shown, refinement learns what layers and direction say about them.
            let is_settled = self.is_counted() && !self.options.roles;
            if is_settled && matches!(view, View::Layer(_) | View::Direction) {
                break;
            }
            let sought =
                if view == View::Edges || sought == Sought::Clear { sought } else { Sought::All };
            let shown = self.modes(view, most, sought)?;
            let is_narrow =
                |&mode: &usize| shown.spectrum.spread(mode) * (shown.groups as f64) < NARROW;
            complete &= !(shown.overflows || shown.doubtful)
                && (shown.groups < 2 || !shown.modes.iter().any(is_narrow));
            let postponed =
                shown.overflows && self.groups.is_none() && (another || most < self.last_modes());
            if (shown.groups > 1 || matches!(sought, Sought::For(_))) && !postponed {
                found.extend(self.rounded(shown)?);
            }
        }
        Ok((found, complete && self.shown >= self.groups.unwrap_or(0)))
    }

    /// Whether the edges or their marks have a mode beyond what the degrees explain.
    pub(super) fn shows_modes(&mut self) -> Result<bool, Error> {
        for view in self.views() {
            if self.shown < 2 && !self.counted.contains(&view) {
                self.modes(view, 3, Sought::All)?;
            }
        }
        Ok(self.shown > 1)
    }

    /// Whether the weights say something. Their own spectrum decides, if nothing has so far.
    pub(super) fn examine_weights(&mut self) -> Result<bool, Error> {
        if self.weights_tell.is_none() {
            self.modes(View::Weights, 3, Sought::All)?;
        }
        Ok(self.weights_tell == Some(true))
    }

    /// The partition by the first spectrum that shows groups, if it shows exactly this many.
    pub(super) fn by_exact_spectrum(
        &mut self,
        groups: usize,
    ) -> Result<Option<(Pattern, Partition)>, Error> {
        for view in self.views() {
            let Shown { spectrum, modes, pattern, groups: shown, hidden, overflows, .. } =
                self.modes(view, groups, Sought::All)?;
            let rounded =
                || self.placed(spectrum.partition(&modes, groups, self.options.seed).ok());
            if shown > 1 {
                return Ok(((shown..=shown + hidden).contains(&groups) && !overflows)
                    .then(|| (pattern, rounded())));
            }
        }
        Ok(None)
    }

    /// The edges as `view` couples them; none for the edges as they are.
    fn coupled(&self, view: View) -> Result<Option<Annotated<'_, f32>>, Error> {
        let law = self.observed.law();
        let by_mark: Vec<f64> = match view {
            View::Edges => return Ok(None),
            View::Weights => law.ranks().iter().map(|rank| rank - 0.5).collect(),
            View::Layer(layer) => law.layers().nth(layer).unwrap_or_default().to_vec(),
            View::Direction => Vec::new(),
        };
        let coupling = move |rows: &Rows, _, arc| {
            by_mark.get(rows.mark(arc)).map_or(rows.heading(arc).into(), |&value| value as f32)
        };
        Ok(Some(Annotated::weights(self.edges(), coupling)?))
    }

    fn modes(&mut self, view: View, most: usize, sought: Sought) -> Result<Shown, Error> {
        let shown = self.timed("bethe", |search| -> Result<_, Error> {
            let coupled = search.coupled(view)?;
            let edges = coupled.as_ref().map_or(search.edges(), |coupled| coupled);
            let hessian = if view == View::Direction {
                BetheHessian::skew(edges)
            } else {
                BetheHessian::new(edges)
            };
            let hessian = hessian.seed(search.options.seed);
            let groups = match sought {
                Sought::Clear => {
                    return Ok(search.select(&hessian, hessian.count_clear(most)?, most, view));
                }
                Sought::All => {
                    return Ok(search.select(&hessian, hessian.count(most)?, most, view));
                }
                Sought::For(groups) => groups,
            };
            let (spectrum, modes) = hessian.modes_for(groups)?;
            if modes.iter().all(|&mode| spectrum.modes()[mode].side == Side::Assortative) {
                return Ok(Shown { modes, ..search.select(&hessian, spectrum, usize::MAX, view) });
            }
            // Half of a bipartite graph's modes only mirror the others.
            let most = (2 * groups + 1).min(most.max(groups));
            Ok(search.select(&hessian, hessian.count(most)?, usize::MAX, view))
        })?;
        // The margins do not hold for a handful of edges.
        self.shown =
            self.shown.max(shown.groups * usize::from(self.edges().edge_count() > TOO_SMALL));
        self.counted.extend((sought != Sought::Clear).then_some(view));
        self.shows_roles |= shown.has_roles;
        match view {
            View::Weights => self.weights_tell = self.weights_tell.max(Some(shown.groups > 1)),
            View::Edges => self.log.spectrum = shown.spectrum.modes().to_vec(),
            _ => {}
        }
        Ok(shown)
    }

    /// The modes of communities if there are enough, and else those of roles. Among the modes of the
    /// edges one reflects the degrees; the other views have none such.
    fn select(&self, hessian: &BetheHessian, spectrum: Spectrum, most: usize, view: View) -> Shown {
        let (null, all, unseen) =
            (self.observed.null(), spectrum.modes(), usize::from(view != View::Edges));
        // Each layer is tried on both sides, and the more trials the further chance reaches.
        let trials = if let View::Layer(_) = view {
            2 * self.observed.law().layers().count()
        } else {
            unseen
        };
        let wider =
            (trials as f64).powf(0.25) * WEIGHT_MARGIN * (null.nodes() as f64).powf(-2.0 / 3.0);
        let margin = hessian.margin().max(wider);
        let negative = (0..all.len()).filter(|&mode| all[mode].eigenvalue < -margin);
        // A layer may as well be the one between communities.
        let is_assortative =
            |mode: &usize| all[*mode].side == Side::Assortative || matches!(view, View::Layer(_));
        let of_degrees = negative.clone().find(is_assortative).filter(|_| view == View::Edges);
        let says_more = |mode: &usize| {
            // Communities may well differ in their degrees.
            let is_plain = is_assortative(mode) && view == View::Edges;
            is_plain && !null.is_directed() || of_degrees == Some(*mode) || {
                let (by_degree, by_flow) =
                    null.explained(&spectrum.vector(*mode).collect::<Vec<_>>());
                (is_plain || by_degree < EXPLAINED.0) && by_flow < EXPLAINED.1
            }
        };
        let roles: Vec<usize> = negative.filter(says_more).collect();
        let communities: Vec<usize> = roles.iter().copied().filter(is_assortative).collect();
        let suffices = |wanted: usize| {
            (communities.len() + unseen + 1..=roles.len() + unseen).contains(&wanted)
        };
        // Each mode of a bipartite graph has a mirror image, and light edges inside are no structure by default.
        let has_roles =
            roles.len() > communities.len() && view != View::Weights && !null.is_bipartite();
        let only_roles = has_roles && (suffices(2) || self.groups.is_some_and(suffices));
        let (modes, pattern) = match only_roles || self.pattern() == Pattern::Roles {
            true => (roles, Pattern::Roles),
            false => (communities, Pattern::Communities),
        };
        let groups = modes.len() + unseen;
        let weakest = modes.last().map_or(0.0, |&mode| -all[mode].eigenvalue);
        let doubtful = groups > 2 && weakest < DOUBTFUL_MARGINS * margin;
        Shown {
            overflows: all.len() > most,
            spectrum,
            modes,
            pattern,
            has_roles,
            groups,
            hidden: HIDDEN_STAGES * usize::from(view == View::Direction),
            doubtful,
        }
    }

    fn rounded(&mut self, shown: Shown) -> Result<Vec<Candidate>, Error> {
        let Shown { spectrum, modes, pattern, groups, hidden, doubtful, overflows, .. } = shown;
        let limited = overflows && self.groups.is_none();
        self.log.notes.extend(limited.then_some(Note::CountLimited { limit: groups }));
        if self.options.method == Method::Triplet {
            return Ok(vec![self.by_embedding(self.groups.unwrap_or(groups))?]);
        }
        let fewest = groups - usize::from(doubtful);
        let counts = self.groups.map_or(fewest..=groups + hidden, |groups| groups..=groups);
        let starts = self.timed("bethe", |search| {
            let modes = |count: usize| &modes[..count.min(modes.len())];
            let round = |count| spectrum.partition(modes(count), count, search.options.seed);
            counts.map(|count| search.placed(round(count).ok())).collect::<Vec<_>>()
        });
        let converged = spectrum.converged();
        drop(spectrum);
        // Naming costs so much that a start with more groups wins only if they are plain to see.
        let bound = |start: &Partition| Ok(self.observed.fit(start, pattern)?.evidence());
        let bounds =
            starts.iter().filter(|_| hidden > 0).map(bound).collect::<Result<Vec<_>, Error>>()?;
        let first = (0..bounds.len()).max_by(|&a, &b| bounds[a].total_cmp(&bounds[b])).unwrap_or(0);
        let mut found: Vec<Candidate> = Vec::new();
        for start in &starts[first..] {
            let mut next = self.polish((Method::Bethe, pattern), start)?;
            next.refined.converged &= converged;
            let is_worse = |last: &Candidate| {
                let (old, new) = last.refined.evidence().beside(&next.refined.evidence());
                new < old
            };
            let is_last =
                hidden > 0 && (next.is_convincing() || found.last().is_some_and(is_worse));
            found.push(next);
            if is_last {
                break;
            }
        }
        Ok(found)
    }

    pub(super) fn by_embedding(&mut self, groups: usize) -> Result<Candidate, Error> {
        let mut found = Vec::new();
        for weighted in
            [false, true].into_iter().take(1 + usize::from(self.observed.law().is_weighted()))
        {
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
