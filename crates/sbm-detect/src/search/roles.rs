//! What the general block model proposes.

use refine::{BlockMoves, Roles};
use sbm_core::{Annotated, Partition};
use sbm_model::{Observed, Pattern};

use super::Search;
use super::candidate::{Candidate, best};
use crate::policy::{CONVINCING, DECISIVE, NEGLIGIBLE, SPARE_WORK};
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

    /// The best of what has been `found`, or roles if they are asked for or, where that `is_open`, explain
    /// far more.
    pub(super) fn communities_or_roles(
        &mut self,
        mut found: Vec<Candidate>,
        is_open: bool,
    ) -> Result<Option<Candidate>, Error> {
        let is_asked = self.pattern() == Pattern::Roles;
        let communities =
            found.iter().filter(|found| found.pattern != Pattern::Roles && found.is_convincing());
        let most = communities.map(Candidate::bound).reduce(f64::max).filter(|_| !is_asked);
        found.retain(|found| {
            found.pattern != Pattern::Roles || most < Some(NEGLIGIBLE * found.bound())
        });
        let found = best(found);
        // Faint communities among many short cycles may be a side effect of roles or of direction.
        let mut tried = self.log.attempts.iter().filter(|tried| tried.pattern != Pattern::Roles);
        let is_faint =
            tried.all(|tried| tried.evidence.bound < DECISIVE * self.edges().edge_count() as f64);
        let is_doubtful =
            self.loopy && is_faint && (self.shows_roles || self.observed.null().is_directed());
        // Where the graph is locally a tree, the spectrum counts the roles, and moves would overfit.
        let is_counted = self.is_counted() && found.is_some();
        let is_sought = is_asked && !is_counted || is_open && is_doubtful;
        if is_sought && self.options.method != Method::Bethe {
            self.or_roles(found)
        } else {
            Ok(found)
        }
    }

    /// The roles that are found from the best that has been `found`. Unless they were asked for, they
    /// replace communities only if those explain next to nothing beside them.
    fn or_roles(&mut self, found: Option<Candidate>) -> Result<Option<Candidate>, Error> {
        let null = self.observed.null();
        let start = found.as_ref().filter(|found| 2 * found.communities() <= Roles::MOST);
        let group =
            |node| Some((start.map(|found| found.refined.partition[node]), null.side(node)));
        let start = Partition::from_keys((0..self.edges().node_count()).map(group));
        // Hubs have heavy edges, so marks count only once something else has shown that there are roles.
        let (is_asked, unmarked) =
            (self.pattern() == Pattern::Roles, Annotated::unmarked(self.edges()));
        let is_bare =
            self.observed.law().marks() > 1 && !(self.shows_roles || is_asked && self.shown > 1);
        let bare = is_bare.then(|| Observed::new(&unmarked)).transpose()?;
        let bare = bare.map(|bare| bare.with_tiers(self.options.roles));
        let judged = bare.as_ref().unwrap_or(self.observed);
        let tries = 2 * (32 * SPARE_WORK / self.edges().edge_count()).max(2).ilog2() as usize;
        let roles = Roles::default().groups(self.groups).seed(self.options.seed);
        let roles = roles.tries(tries + usize::from(null.is_directed()));
        let (partition, fit) = self.timed("roles", |_| roles.search(judged, &start))?;
        // No null model is exact for hubs and leaves, and groups by degree cost nothing to name. So
        // roles must lose most of their evidence when nodes of the same degrees trade places.
        let (rival, traded) =
            (fit.evidence(), judged.fit(&null.traded(&partition), Pattern::Roles)?);
        let (has_tiers, is_explained) =
            (fit.by_tiers() > CONVINCING, traded.evidence() > NEGLIGIBLE * rival);
        let says_more = has_tiers || !is_explained;
        let is_needed = self.groups.is_some()
            && (found.is_none() || is_asked && (rival > CONVINCING || self.shown < 2));
        if !(rival > CONVINCING && says_more || is_needed) {
            return Ok(found);
        }
        let (partition, fit) = match is_bare && !is_explained {
            true => {
                self.timed("roles", |search| roles.tries(2).search(search.observed, &partition))?
            }
            false => self.observed.fit(&partition, Pattern::Roles).map(|fit| (partition, fit))?,
        };
        let refined = BlockMoves::default().assess(self.observed, partition, fit)?;
        let roles = self.logged(refined, ROLES, Refinement::None);
        self.shown = self.shown.max(roles.communities() * usize::from(self.groups.is_none()));
        let stands = |found: &Candidate| {
            !is_asked && found.pattern == Pattern::Communities && found.bound() > NEGLIGIBLE * rival
        };
        found.filter(stands).map_or_else(|| self.polish_moved(roles), Ok).map(Some)
    }
}
