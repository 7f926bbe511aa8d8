//! What the general block model proposes.

use refine::{BlockMoves, Roles};
use sbm_core::{Annotated, Partition};
use sbm_model::{Observed, Pattern};

use super::Search;
use super::candidate::Candidate;
use crate::policy::{CONVINCING, KEPT, NEGLIGIBLE, SPARE_WORK};
use crate::{Error, Method, Refinement};

const ROLES: (Method, Pattern) = (Method::Multilevel, Pattern::Roles);

impl Search<'_> {
    /// What the groups may be, where nothing in the graph has decided it. Enemies alone make no communities.
    pub(super) fn pattern(&self) -> Pattern {
        match self.options.roles || self.observed.law().is_hostile() {
            true => Pattern::Roles,
            false => Pattern::Communities,
        }
    }

    /// The roles that are found from the best that has been `found`. Unless they were asked for, they
    /// replace communities only if those explain next to nothing beside them.
    pub(super) fn or_roles(
        &mut self,
        found: Option<Candidate>,
    ) -> Result<Option<Candidate>, Error> {
        let null = self.observed.null();
        let start = found.as_ref().filter(|found| 2 * found.communities() <= Roles::MOST);
        let group =
            |node| Some((start.map(|found| found.refined.partition[node]), null.side(node)));
        let start = Partition::from_keys((0..self.edges().node_count()).map(group));
        let refined = self.timed("roles", |search| {
            let tries = (32 * SPARE_WORK / search.edges().edge_count()).max(2).ilog2() as usize;
            let roles = Roles::default()
                .groups(search.groups)
                .tries(2 * tries + usize::from(null.is_directed()))
                .seed(search.options.seed);
            let (partition, fit) = roles.search(search.observed, &start)?;
            BlockMoves::default().assess(search.observed, partition, fit)
        })?;
        // Hubs have heavy edges, so marks count only once something else has shown that there are roles.
        let (is_asked, unmarked) =
            (self.pattern() == Pattern::Roles, Annotated::unmarked(self.edges()));
        let is_shown = self.shows_roles || is_asked && self.shown > 1;
        let judged = if is_shown {
            self.observed
        } else {
            &Observed::new(&unmarked)?.with_tiers(self.options.roles)
        };
        // No null model is exact for hubs and leaves, and groups by degree cost nothing to name. So
        // roles must lose most of their evidence when nodes of the same degrees trade places.
        let fit = judged.fit(&refined.partition, Pattern::Roles)?;
        let (rival, traded) =
            (fit.evidence(), judged.fit(&null.traded(&refined.partition), Pattern::Roles)?);
        let says_more = traded.evidence() < NEGLIGIBLE * rival || fit.by_tiers() > CONVINCING;
        let is_needed = self.groups.is_some()
            && (found.is_none() || is_asked && (rival > CONVINCING || self.shown < 2));
        if !(rival > CONVINCING && says_more || is_needed) {
            return Ok(found);
        }
        let roles = self.logged(refined, ROLES, Refinement::None);
        self.shown = self.shown.max(roles.communities() * usize::from(self.groups.is_none()));
        let stands = |found: &Candidate| match found.pattern {
            Pattern::Communities => !is_asked && found.bound() > NEGLIGIBLE * rival,
            // On a graph that is locally a tree, moves cannot improve on belief propagation.
            Pattern::Roles => {
                !self.loopy
                    && found.communities() == roles.communities()
                    && found.bound() > KEPT * rival
                    && self.shown > 1
            }
        };
        found.filter(stands).map_or_else(|| self.polish_moved(roles), Ok).map(Some)
    }
}
