//! An earlier result brought up to date, without a fresh search of the whole graph.

use refine::BlockMoves;
use sbm_core::random::mix;
use sbm_core::{Partition, Scores};
use sbm_model::{BlockFit, Pattern};

use super::candidate::Candidate;
use super::earlier::{falls_short, together};
use super::moves::modularity;
use super::{Levels, Outcome, Search, Start};
use crate::numbering::likest;
use crate::policy::{
    CLEARLY_REPRODUCED, COARSE_RESOLUTION, CONVINCING, SAMPLED, SPARE_WORK, STAYING,
};
use crate::sizes::{capped_moves, is_at_limit};
use crate::{Error, Method, Note, Refinement};

impl Search<'_> {
    /// The outcome, unless the start no longer fits or lacks levels that are needed.
    pub(super) fn update(&mut self, (start, earlier): Start) -> Result<Option<Outcome>, Error> {
        if 2 * self.edges().edge_count() < SAMPLED * SPARE_WORK / 2 {
            return Ok(None);
        }
        let is_at_limit = is_at_limit(self.options, start);
        let needs_levels = if is_at_limit {
            self.options.all_levels
        } else {
            self.options.max_size.is_some() && self.options.seeks_all_levels()
        };
        let lacks_levels = needs_levels && earlier.is_empty();
        let found = if lacks_levels { None } else { self.updated(start)? };
        let Some(mut chosen) = found else { return Ok(None) };
        if !is_at_limit {
            chosen = self.timed("shape", |search| search.shape(chosen, 0))?;
        }
        // An earlier result says nothing about whether this graph has structure.
        let verdict = self.verdict(false, &chosen)?;
        let place = likest(earlier, start).map(|place| (earlier, place));
        // Communities at the limit are so many that the levels above them would take long to find.
        let levels = if is_at_limit {
            let answer = &chosen.refined.partition;
            let coarser =
                self.each_completed(&earlier[..earlier.len().saturating_sub(1)], answer)?;
            Levels {
                answer: coarser.len(),
                all: Levels::above(self.edges(), answer.clone(), &coarser)?,
            }
            .distinct()
        } else {
            self.levels(&chosen, verdict, None, place)?
        };
        self.log.notes.push(Note::StartKept);
        let (is_signed, log) = (self.observed.law().is_signed(), std::mem::take(&mut self.log));
        Ok(Some(Outcome { chosen, levels, verdict, is_signed, shown: None, log }))
    }

    /// `start`, refined by the criterion that it was chosen by, if it still fits.
    fn updated(&mut self, start: &Partition) -> Result<Option<Candidate>, Error> {
        let options = self.options;
        let is_usual = matches!(options.method, Method::Auto | Method::Multilevel)
            && options.refinement == Refinement::Auto
            && self.pattern() == Pattern::Communities
            && (self.groups, options.level) == (None, None);
        if !is_usual {
            return Ok(None);
        }
        let start = self.without_isolated(start);
        let found = if is_at_limit(options, &start) {
            let given = self.observed.given();
            let moved = self.timed("update", |_| capped_moves(options).adjust(given, &start))?;
            Some(self.modular(&moved, options.resolution.unwrap_or(1.0))?)
        } else if let Some(resolution) = options.resolution {
            self.still_modular(&self.completed(&start, &start)?, resolution)?
        } else {
            match self.timed("update", |search| search.sampled_kind(&start))? {
                Some(Kind::Fine) => Some(self.still_fine(&start)?),
                Some(Kind::Coarse) => {
                    self.still_modular(&self.completed(&start, &start)?, COARSE_RESOLUTION)?
                }
                None => None,
            }
        };
        let stays = |found: &Candidate| together(&start, &found.refined.partition) >= STAYING;
        Ok(found.filter(|found| {
            (found.is_convincing() || is_at_limit(options, &start)) && stays(found)
        }))
    }

    /// Which kind of answer the start is, by a fresh search of some of its communities. None if that does
    /// clearly better. Communities too large for such a part are no patches, and only need evidence.
    fn sampled_kind(&self, whole: &Partition) -> Result<Option<Kind>, Error> {
        let mut groups = whole.members();
        groups.sort_by_key(|members| members.first().map(|&node| mix(0, node.into())));
        let (graph, start) = self.part(whole, groups, 2 * self.edges().edge_count() / SAMPLED)?;
        if start.occupied() < 2 {
            let fit = self.observed.fit(whole, Pattern::Communities)?;
            return Ok((fit.evidence() > CONVINCING).then_some(Kind::Fine));
        }
        let fine = self.multilevel().partition(&graph)?;
        let [old, new] = [&start, &fine].map(|found| BlockFit::new(&graph, found));
        if !falls_short(old?.evidence(), new?.evidence()) {
            return Ok(Some(Kind::Fine));
        }
        let again = self.multilevel().seed(!self.options.seed).partition(&graph)?;
        let are_patches =
            Scores::new(&fine, &again).is_ok_and(|scores| scores.ari < CLEARLY_REPRODUCED);
        Ok(are_patches.then_some(Kind::Coarse))
    }

    fn still_fine(&mut self, start: &Partition) -> Result<Candidate, Error> {
        let refined = self.timed("update", |search| {
            let (partition, fit) = search.multilevel().resume(search.observed, start)?;
            BlockMoves::default().pattern(Pattern::Communities).assess(
                search.observed,
                partition,
                fit,
            )
        })?;
        let moved = self.logged(refined, (Method::Spread, Pattern::Communities), Refinement::Moves);
        self.polish_moved(moved)
    }

    /// Only single nodes move, unless moving groups of them too would gain clearly more.
    fn still_modular(
        &mut self,
        start: &Partition,
        resolution: f64,
    ) -> Result<Option<Candidate>, Error> {
        let moved = self.timed("update", |search| {
            search.with_weights(|edges| {
                let moves = search.multilevel().resolution(resolution);
                let adjusted = moves.adjust(edges, start)?;
                let best = modularity(edges, &moves.regroup(edges, &adjusted)?, resolution)?;
                let fits = !falls_short(modularity(edges, &adjusted, resolution)?, best);
                Ok(fits.then_some(adjusted))
            })
        })?;
        moved.map(|moved| self.modular(&moved, resolution)).transpose()
    }
}

/// The two kinds of answer, as [`Search::choose_level`] gives them.
enum Kind {
    Fine,
    Coarse,
}
