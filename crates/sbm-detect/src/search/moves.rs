//! What multilevel moves propose.

use refine::{BlockMoves, Multilevel};
use sbm_core::{Annotated, EdgeSource, Partition};
use sbm_model::Pattern;

use super::Search;
use super::candidate::{Candidate, Origin, best};
use crate::policy::{COARSE_RESOLUTION, MODULAR};
use crate::{Error, Method, Refinement};

pub(super) const MOVES: Origin = (Method::Multilevel, Pattern::Communities);

impl Search<'_> {
    pub(super) fn multilevel(&self) -> Multilevel {
        Multilevel::default().seed(self.options.seed)
    }

    /// The partition with the most evidence, brought to the number of groups if one is asked for.
    pub(super) fn by_moves(&mut self) -> Result<Candidate, Error> {
        let mut moved = self.free_moves()?;
        if let Some(groups) = self.groups.filter(|&groups| groups != moved.communities()) {
            let starts = self.timed("multilevel", |search| {
                search.with_weights(|edges| {
                    let multilevel = search.multilevel().resolution(COARSE_RESOLUTION);
                    Ok(multilevel.with_count(edges, &moved.refined.partition, groups)?)
                })
            })?;
            let refined = starts.iter().map(|start| self.refined(Refinement::Moves, MOVES, start));
            moved = best(refined.collect::<Result<_, _>>()?).unwrap_or(moved);
        } else if self.groups.is_none() && !moved.is_convincing() {
            return Ok(moved);
        }
        self.polish_moved(moved)
    }

    pub(super) fn free_moves(&mut self) -> Result<Candidate, Error> {
        let refined = self.timed("multilevel", |search| {
            let (partition, fit) = search.multilevel().search(search.observed)?;
            BlockMoves::default().pattern(MOVES.1).assess(search.observed, partition, fit)
        })?;
        let moved = self.logged(refined, MOVES, Refinement::None);
        self.shown = self.shown.max(moved.communities() * usize::from(moved.is_convincing()));
        Ok(moved)
    }

    /// The greatest modularity at the resolution that was asked for, with the weights as given.
    pub(super) fn by_modularity(&mut self, resolution: f64) -> Result<Candidate, Error> {
        let partition = self.timed("multilevel", |search| -> Result<_, Error> {
            let (edges, multilevel) =
                (search.observed.given(), search.multilevel().resolution(resolution));
            let free = multilevel.partition(edges)?;
            let counted = search.groups.map(|groups| multilevel.with_count(edges, &free, groups));
            let scored = counted.transpose()?.into_iter().flatten();
            let scored = scored.map(|found| Ok((modularity(edges, &found, resolution)?, found)));
            let scored = scored.collect::<Result<Vec<_>, Error>>()?;
            Ok(scored.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(free, |best| best.1))
        })?;
        self.modular(&partition, resolution)
    }

    /// Moves under the model would undo a partition that modularity chose, so it is refined only on
    /// request.
    pub(super) fn modular(
        &mut self,
        partition: &Partition,
        resolution: f64,
    ) -> Result<Candidate, Error> {
        let asked = Some(self.options.refinement).filter(|&asked| asked != Refinement::Auto);
        let found = self.refined(asked.unwrap_or(Refinement::None), MOVES, partition)?;
        Ok(Candidate { resolution: Some(resolution), ..found })
    }

    /// Where weights tell, the edges alone may favour groups that differ only in density, as long and
    /// short texts do in a table of similarities. Those are dropped if others are far more modular.
    pub(super) fn keep_modular(&self, found: &mut Vec<Candidate>) -> Result<(), Error> {
        if self.weights_tell == Some(true) && found.len() > 1 {
            let scores: Vec<f64> = self.with_weights(|edges| {
                found.iter().map(|found| modularity(edges, &found.refined.partition, 1.0)).collect()
            })?;
            let convincing = scores.iter().zip(&*found).filter(|found| found.1.is_convincing());
            let least = convincing.map(|found| MODULAR * found.0).fold(0.0, f64::max);
            let mut scores = scores.into_iter();
            found.retain(|found| scores.next() >= Some(least) || found.pattern == Pattern::Roles);
        }
        Ok(())
    }

    /// Runs `work` on the edges that modularity is to see: with weights only if the marks say something.
    /// Where cycles are too few to show that, enmity is taken on trust.
    pub(super) fn with_weights<T>(
        &self,
        work: impl FnOnce(&dyn EdgeSource) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let is_trusted = self.observed.law().is_signed() && self.has_few_cycles();
        match (self.options.resolution, self.layers_tell) {
            (Some(_), _) => work(self.observed.given()),
            (_, Some(tilt)) => {
                let weights = tilt.odds.map(|odds| (odds / 2.0).exp() as f32);
                work(&Annotated::weights(self.edges(), |rows, _, arc| weights[rows.mark(arc)])?)
            }
            _ if self.weights_tell == Some(true) || is_trusted => {
                work(&self.observed.typical_weights()?)
            }
            _ => work(self.edges()),
        }
    }
}

pub(super) fn modularity(
    edges: &dyn EdgeSource,
    found: &Partition,
    resolution: f64,
) -> Result<f64, Error> {
    Ok(sbm_model::Pooled::of(edges, found)?.modularity(resolution))
}
