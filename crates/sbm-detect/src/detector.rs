use std::time::Instant;

use sbm_core::{EdgeSource, Graph, KnownLabels, Memberships, Partition};
use sbm_model::Observed;
use triplet_embed::Trainer;

use crate::body::Body;
use crate::options::Inputs;
use crate::overlap::can_guide;
use crate::search::Search;
use crate::{Detection, Error, Method, Options, OptionsError, Refinement};

/// Finds the communities of a graph. With no settings it also finds their number, and says when
/// there are none.
#[derive(Debug, Clone, Default)]
pub struct Detector {
    pub(crate) options: Options,
    pub(crate) known: Option<KnownLabels>,
    /// All classes of the known nodes, where those may be several.
    pub(crate) known_memberships: Option<Memberships>,
    pub(crate) start: Option<Partition>,
    pub(crate) start_levels: Vec<Partition>,
}

impl Detector {
    /// A detector with these options, for a graph in memory or a `streamed` one. This finds their
    /// faults before any graph is read.
    ///
    /// # Errors
    ///
    /// If the options do not go together.
    pub fn new(options: Options, streamed: bool) -> Result<Self, OptionsError> {
        options.check(Inputs {
            known: false,
            start: options.method == Method::Spread,
            streamed,
        })?;
        Ok(Self { options, ..Self::default() })
    }

    /// Its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Asks for exactly this many communities.
    #[must_use]
    pub fn communities(mut self, communities: impl Into<Option<usize>>) -> Self {
        self.options.communities = communities.into();
        self
    }

    /// Sets [`Options::roles`].
    #[must_use]
    pub fn roles(mut self, roles: bool) -> Self {
        self.options.roles = roles;
        self
    }

    /// Sets [`Options::overlapping`].
    #[must_use]
    pub fn overlapping(mut self, overlapping: bool) -> Self {
        self.options.overlapping = overlapping;
        self
    }

    /// Chooses where the first partition comes from.
    #[must_use]
    pub fn method(mut self, method: Method) -> Self {
        self.options.method = method;
        self
    }

    /// Chooses what improves it.
    #[must_use]
    pub fn refinement(mut self, refinement: Refinement) -> Self {
        self.options.refinement = refinement;
        self
    }

    /// Chooses the trainer of the triplet embedding.
    #[must_use]
    pub fn trainer(mut self, trainer: Trainer) -> Self {
        self.options.trainer = trainer;
        self
    }

    /// Sets [`Options::resolution`].
    #[must_use]
    pub fn resolution(mut self, resolution: impl Into<Option<f64>>) -> Self {
        self.options.resolution = resolution.into();
        self
    }

    /// Sets [`Options::all_levels`].
    #[must_use]
    pub fn all_levels(mut self, all_levels: bool) -> Self {
        self.options.all_levels = all_levels;
        self
    }

    /// Sets [`Options::level`].
    #[must_use]
    pub fn level(mut self, level: impl Into<Option<usize>>) -> Self {
        self.options.level = level.into();
        self
    }

    /// Sets [`Options::min_size`].
    #[must_use]
    pub fn min_size(mut self, size: impl Into<Option<usize>>) -> Self {
        self.options.min_size = size.into();
        self
    }

    /// Sets [`Options::max_size`].
    #[must_use]
    pub fn max_size(mut self, size: impl Into<Option<usize>>) -> Self {
        self.options.max_size = size.into();
        self
    }

    /// Seeds every random choice.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    /// Keeps these nodes in their classes, which number the communities. Their count is the
    /// default number of communities.
    #[must_use]
    pub fn known<'a>(self, known: impl Into<Option<&'a KnownLabels>>) -> Self {
        Self { known: known.into().cloned(), known_memberships: None, ..self }
    }

    /// As [`Detector::known`], where communities overlap and a node may have several classes. With either,
    /// a known node can then join further communities.
    #[must_use]
    pub fn known_memberships<'a>(self, known: impl Into<Option<&'a Memberships>>) -> Self {
        let known_memberships = known.into().cloned();
        Self {
            known: known_memberships.as_ref().map(|known| known.homes(|_, _| 0).into()),
            known_memberships,
            ..self
        }
    }

    /// Starts from an earlier result, in which new nodes are unassigned. It is refined and kept
    /// unless it clearly no longer fits, and its numbers are kept where they can be.
    #[must_use]
    pub fn start<'a>(self, start: impl Into<Option<&'a Partition>>) -> Self {
        Self { start: start.into().cloned(), ..self }
    }

    /// The [levels](Detection::levels) of the start, coarsest first. They are kept with it, and so
    /// are their numbers.
    #[must_use]
    pub fn start_levels(self, levels: &[Partition]) -> Self {
        Self { start_levels: levels.into(), ..self }
    }

    /// Finds the communities, in time and space about linear in the edges. The result is the same
    /// at any thread count.
    ///
    /// # Errors
    ///
    /// If the graph has no edges, the settings do not fit it or one another, or more communities
    /// are asked for than it has nodes with edges.
    pub fn detect(&self, graph: &Graph) -> Result<Detection, Error> {
        self.detect_streamed(graph)
    }

    /// The same search on any source of edges. If they are not in memory, it takes under 450 bytes
    /// a node and nothing per edge.
    ///
    /// # Errors
    ///
    /// As [`Detector::detect`], and if the edges cannot be read or the method needs them in memory.
    pub fn detect_streamed(&self, edges: &dyn EdgeSource) -> Result<Detection, Error> {
        self.check(edges)?;
        if let Some(known) = self.known_memberships.as_ref().filter(|known| !can_guide(known)) {
            return self.with_known_overlap(edges, known);
        }
        // Inside the pool, a parallel loop over one item costs no hand-over.
        rayon::scope(|_| {
            let began = Instant::now();
            let body = Body::new(edges, &self.options, self.known.as_ref())?;
            let observed = Observed::new(body.edges())?.with_tiers(self.options.roles);
            let known = self.known.as_ref().map(|known| body.restrict(known.partition()).into());
            let start = self.start.as_ref().map(|start| body.restrict(start));
            // A single level says no more than the start.
            let earlier: Vec<_> = self
                .start_levels
                .iter()
                .filter(|_| self.start_levels.len() > 1)
                .map(|level| body.restrict(level))
                .collect();
            let prepared = began.elapsed();
            let classes = self.class_count();
            let search = |groups| {
                let mut search =
                    Search::new(&self.options, &observed, edges, groups, known.as_ref());
                search.log.add_time("prepare", prepared);
                search.run(start.as_ref().map(|start| (start, &earlier[..])), classes)
            };
            let (asked, fragments) = (self.options.communities, body.fragments.community_count());
            let outcome = search(asked.or(classes))?;
            // A count that the body cannot fill is made up with fragments.
            let shown = outcome.shown.filter(|_| body.apart && fragments > 0);
            let found = match asked
                .zip(shown)
                .map(|(asked, shown)| (asked, fragments.min(asked - shown)))
            {
                Some((asked, own)) => self.assemble(edges, &body, search(Some(asked - own))?, own),
                None => self.assemble(edges, &body, outcome, asked.map_or(fragments, |_| 0)),
            }?;
            if self.options.overlapping { self.with_overlap(edges, found) } else { Ok(found) }
        })
    }

    /// About the bytes that the work takes on this many nodes, and on the edges that are in memory,
    /// beside the graph and one copy of it.
    pub fn memory(&self, nodes: usize, edges: usize) -> usize {
        let Options { communities, method, resolution, .. } = self.options;
        let embeds = edges == 0 || method == Method::Triplet || self.known.is_some();
        let messages = 2 * communities.unwrap_or(8).clamp(4, 64).next_power_of_two();
        // At a fixed resolution several levels are held at once.
        let stacked = usize::from(resolution.is_some() || method == Method::Multilevel) * 56;
        let per_node =
            100 + usize::from(embeds) * 110 + usize::from(self.options.overlapping) * 150;
        nodes * per_node + edges * messages.max(stacked)
    }

    pub(crate) fn class_count(&self) -> Option<usize> {
        let several = self.known_memberships.as_ref().map(Memberships::community_count);
        several.or(self.known.as_ref().map(KnownLabels::class_count))
    }

    fn check(&self, graph: &dyn EdgeSource) -> Result<(), Error> {
        let (known, start) = (self.known.is_some(), self.start.is_some());
        self.options.check(Inputs { known, start, streamed: graph.in_memory().is_none() })?;
        if graph.edge_count() == 0 {
            return Err(Error::NoEdges);
        }
        for labels in self
            .known
            .iter()
            .map(KnownLabels::partition)
            .chain(&self.start)
            .chain(&self.start_levels)
        {
            sbm_core::Error::check_length("labels", graph.node_count(), labels.node_count())?;
        }
        let Some(known) = &self.known else { return Ok(()) };
        if !self.options.overlapping
            && self.known_memberships.as_ref().is_some_and(|known| known.overlapping() > 0)
        {
            return Err(OptionsError::SeveralClasses.into());
        }
        let classes = self.class_count().unwrap_or(0);
        if let Some(communities) = self.options.communities.filter(|&asked| asked < classes) {
            return Err(Error::TooFewCommunities { communities, classes });
        }
        let linked = known.partition().assigned().any(|(node, _)| graph.degree(node) > 0);
        linked.then_some(()).ok_or(Error::NothingKnown)
    }
}
