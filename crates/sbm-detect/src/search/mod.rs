//! The one search: propose partitions, refine and score them, give the verdict, and choose a level.
//!
//! It reads the edges only in passes, so it is the same for a graph in memory and a streamed one.

mod candidate;
mod earlier;
mod events;
mod exact;
mod guided;
mod hierarchy;
mod levels;
mod loops;
mod moves;
mod rewiring;
mod roles;
mod sampling;
mod shape;
mod spectral;
mod tendency;
mod update;

use std::time::Instant;

use sbm_core::{Annotated, EdgeSource, KnownLabels, Partition, UNASSIGNED};
use sbm_model::{Observed, Pattern, Tilt};

use crate::detection::Log;
use crate::numbering::likest;
use crate::policy::{CONVINCING, TOO_SMALL};
use crate::sizes::is_at_limit;
use crate::{Error, Method, Note, Options, Verdict};
use candidate::Candidate;
pub(crate) use events::by_region;
pub(crate) use hierarchy::Levels;
use spectral::View;

/// An earlier result, and its levels if they are known.
type Start<'s> = (&'s Partition, &'s [Partition]);

pub(crate) struct Outcome {
    pub chosen: Candidate,
    pub levels: Levels,
    pub verdict: Verdict,
    pub is_signed: bool,
    /// The communities that the graph clearly shows, if they are fewer than were asked for.
    pub shown: Option<usize>,
    pub log: Log,
}

pub(crate) struct Search<'a> {
    options: &'a Options,
    observed: &'a Observed<'a>,
    /// The graph that the observed one is a part of.
    whole: &'a dyn EdgeSource,
    /// The number of groups to make.
    groups: Option<usize>,
    known: Option<&'a KnownLabels>,
    /// The most groups that the graph has been shown to have.
    shown: usize,
    /// The spectra that have been asked.
    counted: Vec<View>,
    /// Whether one of them has a mode that only roles explain.
    shows_roles: bool,
    /// Whether the graph has many short cycles.
    loopy: bool,
    /// Whether the weights say something about the groups, once that is known.
    weights_tell: Option<bool>,
    /// What the layers say about them, if anything.
    layers_tell: Option<Tilt>,
    pub log: Log,
}

impl<'a> Search<'a> {
    pub fn new(
        options: &'a Options,
        observed: &'a Observed,
        whole: &'a dyn EdgeSource,
        groups: Option<usize>,
        known: Option<&'a KnownLabels>,
    ) -> Self {
        Self {
            options,
            observed,
            whole,
            groups,
            known,
            shown: 1,
            counted: Vec::new(),
            shows_roles: false,

            loopy: false,
            // Where nothing can be told, weights are taken on trust.
            weights_tell: match (observed.law().is_weighted(), observed.edges().edge_count()) {
                (false, _) => Some(false),
                (_, ..=TOO_SMALL) => Some(true),
                _ => None,
            },
            layers_tell: None,
            log: Log::default(),
        }
    }

    /// `classes` counts the known classes, some of which may have no node in this graph.
    pub fn run(mut self, start: Option<Start>, classes: Option<usize>) -> Result<Outcome, Error> {
        let new_groups = self.groups.map(|groups| groups - classes.unwrap_or(0));
        self.check_count(new_groups.unwrap_or(0))?;
        self.loopy = self.timed("prepare", Self::is_loopy)?;
        if let Some(outcome) = start.map(|start| self.update(start)).transpose()?.flatten() {
            return Ok(outcome);
        }
        let found = match (self.options.method, self.known, start.map(|start| start.0)) {
            (Method::Convex, ..) => self.by_convex()?,
            (Method::Regular, ..) => self.by_regular()?,
            (Method::Spread, _, Some(start)) | (_, Some(_), Some(start)) => {
                self.by_spreading(start)?
            }
            (Method::Auto | Method::Spread, Some(known), _) if new_groups == Some(0) => {
                self.guided(known)?
            }
            _ => self.propose()?,
        };
        let is_free =
            self.groups.is_none() && self.options.resolution.is_none() && !self.options.is_exact();
        if is_free && self.timed("tendencies", |search| search.rests_on_tendencies(&found))? {
            return self.without_marks(start);
        }
        let (mut chosen, mut fine) = match is_free {
            true => self.choose_level(found)?,
            false => (found, None),
        };
        let mut verdict = self.verdict(is_free, &chosen)?;
        let kept =
            self.timed("sampling", |search| search.beyond_sampling(&chosen.refined.partition))?;
        let is_noise = kept.as_ref().is_some_and(|kept| kept.occupied() == 0);
        if is_noise {
            verdict = Verdict::Random;
            self.log.notes.push(Note::SamplingNoise);
        }
        if is_noise && is_free {
            (chosen, fine) = (self.undivided(&self.edges().components()?)?, None);
        }
        let (mut earlier, mut place) = (start.map_or(&[][..], |start| start.1), None);
        // The parts that a limit on size has made are resumed when it is applied.
        if start.is_some_and(|start| is_at_limit(self.options, start.0)) {
            earlier = earlier.split_last().map_or(earlier, |split| split.1);
        }
        if let Some((start, _)) = start.filter(|_| self.known.is_none()) {
            // The earlier answer need not be of the level that is the default.
            let like = likest(earlier, &chosen.refined.partition);
            let start = like.map_or(start, |like| &earlier[like]);
            if !is_at_limit(self.options, start) {
                chosen =
                    self.prefer_earlier(start, chosen, !is_free || verdict != Verdict::Random)?;
            }
            place = like.filter(|_| self.log.notes.contains(&Note::StartKept));
        }
        let few = |groups: usize| (2..groups).contains(&self.shown) && classes.is_none();
        let shown = self.groups.is_some_and(few).then_some(self.shown);
        self.log.notes.extend(shown.map(|supported| Note::FewerSupported { supported }));
        let shown = shown.filter(|_| chosen.is_convincing());
        let mut chosen =
            self.timed("shape", |search| search.shape(chosen, classes.unwrap_or(0)))?;
        if let Some(kept) = kept.filter(|_| is_free && !is_noise) {
            let labels = chosen.refined.partition.labels().iter().enumerate();
            let labels = labels.map(|(node, &label)| kept.get(node).map_or(UNASSIGNED, |_| label));
            (chosen.refined.partition, fine) = (Partition::new(labels.collect()), None);
            self.log.notes.push(Note::Unrelated {
                nodes: self.observed.null().nodes() - kept.assigned().count(),
            });
        }
        if is_free && verdict == Verdict::Random {
            chosen.refined.confidence.fill(f32::NAN);
        }
        let levels =
            self.levels(&chosen, verdict, fine.as_ref(), place.map(|place| (earlier, place)))?;
        let is_signed = self.observed.law().is_signed();
        Ok(Outcome { chosen, levels, verdict, is_signed, shown, log: self.log })
    }

    /// The free search once more, on the bare edges.
    fn without_marks(self, start: Option<Start>) -> Result<Outcome, Error> {
        let unmarked = Annotated::unmarked(self.edges());
        let observed = Observed::new(&unmarked)?.with_tiers(self.options.roles);
        let mut search = Search::new(self.options, &observed, self.whole, None, None);
        search.log =
            Log { notes: vec![Note::OnlyTendencies], phases: self.log.phases, ..Log::default() };
        Ok(Outcome { is_signed: self.observed.law().is_signed(), ..search.run(start, None)? })
    }

    /// The best of what the methods propose. A cheap trial decides which goes first, and the other
    /// runs unless the first has shown that it cannot win.
    fn propose(&mut self) -> Result<Candidate, Error> {
        let method = self.options.method;
        if let Some(resolution) = self.options.resolution {
            return self.by_modularity(resolution);
        } else if self.groups == Some(1) {
            return self.undivided(&Partition::new(vec![0; self.edges().node_count()]));
        }
        let auto = matches!(method, Method::Auto | Method::Spread);
        let many = self.groups > Some(self.most_modes() + 1);
        let local = method == Method::Multilevel || auto && (many || self.loopy);
        let mut found = Vec::from_iter(local.then(|| self.by_moves()).transpose()?);
        let decisive = self.groups.is_none()
            && self.pattern() == Pattern::Communities
            && found.iter().any(|moved| self.is_decisive(moved) && moved.is_dense_inside());
        if method != Method::Multilevel && !(auto && (decisive || many)) {
            let (spectral, complete) = self.by_spectrum(self.most_modes(), auto)?;
            found.extend(spectral);
            found.extend((auto && !local && !complete).then(|| self.by_moves()).transpose()?);
            if !complete && self.groups.is_none() && !found.iter().any(Candidate::is_convincing) {
                found.extend(self.by_spectrum(self.last_modes(), false)?.0);
            }
            if let Some(groups) =
                self.groups.filter(|_| auto && local && self.pattern() == Pattern::Communities)
            {
                found.push(self.by_embedding(groups)?);
                self.keep_modular(&mut found)?;
            }
        }
        // Without a count, what moves find is only worth something if it is convincing.
        let stands =
            |found: &Candidate| found.method != Method::Multilevel || found.is_convincing();
        found.retain(|found| self.groups.is_some() || stands(found) && found.communities() > 1);
        let found = match self.communities_or_roles(found, auto && !many)? {
            Some(found) => found,
            None => self.undivided(&self.edges().components()?)?,
        };
        if auto { self.or_regular_sides(found) } else { Ok(found) }
    }

    fn verdict(&mut self, is_free: bool, chosen: &Candidate) -> Result<Verdict, Error> {
        let convincing = self.log.attempts.iter().any(|tried| tried.evidence.bound > CONVINCING);
        let proved = self.log.notes.contains(&Note::BeatsRewiring) || chosen.is_proved;
        // A free search has made every test on its way.
        let is_divided = chosen.communities() > 1;
        let structure = proved
            || (convincing || self.shown > 1) && is_divided
            || !is_free && (self.shows_modes()? || self.beats_rewiring(None)?);
        Ok(match structure {
            true => Verdict::Structure,
            false if self.edges().edge_count() <= TOO_SMALL => Verdict::TooSmall,
            false => Verdict::Random,
        })
    }

    /// Fails unless each of `new_groups` can have a node that is not known.
    fn check_count(&self, new_groups: usize) -> Result<(), Error> {
        let is_free = |&node: &usize| self.edges().degree(node) > 0 && !self.is_known(node);
        let free = (0..self.edges().node_count()).filter(is_free).take(new_groups).count();
        let (groups, classes) = (self.groups.unwrap_or(0), self.groups.unwrap_or(0) - new_groups);
        let error = sbm_core::Error::GroupCount { groups, nodes: classes + free };
        (free == new_groups).then_some(()).ok_or(error.into())
    }

    fn edges(&self) -> &'a dyn EdgeSource {
        self.observed.edges()
    }

    fn is_known(&self, node: usize) -> bool {
        self.known.is_some_and(|known| known.get(node).is_some())
    }

    /// A partition that no method has made, as it stands.
    fn undivided(&mut self, partition: &Partition) -> Result<Candidate, Error> {
        let partition = self.without_isolated(partition);
        self.refined(
            crate::Refinement::None,
            (self.options.method, Pattern::Communities),
            &partition,
        )
    }

    fn without_isolated(&self, partition: &Partition) -> Partition {
        let label = |node| partition.get(node).filter(|_| self.edges().degree(node) > 0);
        let labels = (0..partition.node_count()).map(|node| label(node).unwrap_or(UNASSIGNED));
        Partition::new(labels.collect()).canonical()
    }

    fn timed<T>(&mut self, phase: &'static str, work: impl FnOnce(&Self) -> T) -> T {
        let began = Instant::now();
        let result = work(self);
        self.log.add_time(phase, began.elapsed());
        result
    }
}
