//! From the outcome of a search to the result: on the whole graph, at the level and within the sizes
//! that were asked for, and numbered.

use std::cmp::Ordering;
use std::time::Instant;

use sbm_core::{Annotated, EdgeSource, Hierarchy, Partition, UNASSIGNED};
use sbm_model::{Blocks, Pattern};

use crate::body::Body;
use crate::detection::assessed;
use crate::numbering::{likest, numbered};
use crate::search::{Levels, Outcome};
use crate::sizes::{merge_small, split_large};
use crate::{Detection, Detector, Error, Model, Note};

impl Detector {
    /// The largest `own` fragments are communities too.
    pub(crate) fn assemble(
        &self,
        whole: &dyn EdgeSource,
        body: &Body,
        outcome: Outcome,
        own: usize,
    ) -> Result<Detection, Error> {
        let Outcome { mut chosen, mut levels, verdict, is_signed, mut log, .. } = outcome;
        let began = Instant::now();
        let mut confidence = body.expand(&chosen.refined.confidence, f32::NAN);
        let mut runner_up = body.expand(&chosen.refined.runner_up, (UNASSIGNED, 0.0));
        let sure = body.fragments.assigned().filter(|node| (node.1 as usize) < own);
        sure.for_each(|(node, _)| (confidence[node], runner_up[node]) = (1.0, (UNASSIGNED, 0.0)));
        levels.all.iter_mut().for_each(|level| *level = body.complete(level, own));
        let found = levels.all[levels.answer].clone();

        let limit = self.options.max_size.unwrap_or(usize::MAX);
        let divided = found.sizes().into_iter().filter(|&size| size > limit).count();
        log.notes.extend((divided > 0).then_some(Note::Divided { communities: divided }));
        let Levels { all, answer } = self.as_asked(whole, levels, &mut chosen.pattern)?;
        if all[answer] != found {
            (confidence, runner_up) = assessed(whole, &all[answer], (chosen.pattern, verdict))?;
        }
        let levels = self.named(&all, answer)?;
        let (partition, numbers) = (&levels[answer], all[answer].homes(&levels[answer]));
        for (node, (confidence, next)) in confidence.iter_mut().zip(&mut runner_up).enumerate() {
            let is_known = self.known.as_ref().is_some_and(|known| known.get(node).is_some());
            *confidence =
                partition.get(node).map_or(f32::NAN, |_| if is_known { 1.0 } else { *confidence });
            let number = numbers.get(next.0 as usize).map(|number| number.0);
            let number = number.filter(|&number| number != partition[node] && !confidence.is_nan());
            *next = (number.unwrap_or(UNASSIGNED), next.1.min(1.0 - *confidence));
        }

        let left = (body.fragments.community_count() - own) * usize::from(body.apart);
        log.notes.extend((left > 0).then_some(Note::FragmentsLeftOut { fragments: left }));
        let unreached = self.known.as_ref().map_or(0, |_| body.left_out);
        log.notes.extend((unreached > 0).then_some(Note::Unreached { nodes: unreached }));
        let dropped = found.assigned().count().saturating_sub(partition.assigned().count());
        log.notes.extend((dropped > 0).then_some(Note::TooFewToMerge { nodes: dropped }));
        let (labels, groups) = (partition.labels(), partition.community_count());
        let blocks = Blocks::count(&Annotated::unmarked(whole), 0, labels, groups)?;
        let pieces = body.fragments.homes(partition).into_iter().zip(body.fragments.sizes());
        let fragments = pieces.take(own).filter(|(home, size)| home.1 as usize == *size);
        let fit = &chosen.refined.fit;
        log.add_time("assemble", began.elapsed());
        Ok(Detection {
            winner: chosen.attempt(),
            model: Model { blocks, tilt: fit.tilt(), is_signed, by_direction: fit.by_direction() },
            proof: chosen.proof,
            fragments: fragments.map(|(home, size)| (home.0, size)).collect(),
            hierarchy: Hierarchy::new(levels)?,
            level: answer,
            confidence,
            runner_up,
            memberships: None,
            verdict,
            log,
        })
    }

    /// Applies the limits on size, and picks the level.
    fn as_asked(
        &self,
        whole: &dyn EdgeSource,
        mut levels: Levels,
        pattern: &mut Pattern,
    ) -> Result<Levels, Error> {
        let options = &self.options;
        let largest = levels.all[levels.answer].sizes().into_iter().max();
        // A role's members need not touch, so there is nothing to divide it along.
        if *pattern == Pattern::Roles && options.max_size.is_some_and(|most| largest > Some(most)) {
            let components =
                levels.all[0].cut_by(&whole.components()?).following(&whole.components()?);
            (levels, *pattern) = (components.into(), Pattern::Communities);
        }
        merge_small(whole, options, split_large(whole, options, levels, self.start.as_ref())?)?
            .at(options.level)
    }

    /// Numbers the levels as the known classes or the earlier levels are, or else by falling size.
    fn named(&self, levels: &[Partition], answer: usize) -> Result<Vec<Partition>, Error> {
        if let Some(known) = &self.known {
            let mut labels = levels[answer].labels().to_vec();
            known.partition().assigned().for_each(|(node, class)| labels[node] = class);
            let own = Partition::new(labels);
            // A known node that the search has not seen goes with its class.
            let level = |(place, level): (usize, &Partition)| match place.cmp(&answer) {
                Ordering::Less => Partition::from_keys(
                    own.following(level).labels().iter().zip(own.labels()).map(
                        |(&home, &class)| {
                            (class != UNASSIGNED)
                                .then_some((home, class * u32::from(home == UNASSIGNED)))
                        },
                    ),
                )
                .canonical(),
                Ordering::Equal => own.clone(),
                Ordering::Greater => own.cut_by(level).canonical(),
            };
            return Ok(levels.iter().enumerate().map(level).collect());
        }
        let name = |(place, level)| {
            let start = self.start.as_ref().filter(|_| place == answer);
            let is_as_deep = levels.len() == self.start_levels.len();
            let like = if is_as_deep { Some(place) } else { likest(&self.start_levels, level) };
            let like = like.map(|place| &self.start_levels[place]);
            numbered(
                level,
                if self.options.level.is_some() { like.or(start) } else { start.or(like) },
            )
        };
        levels.iter().enumerate().map(name).collect()
    }
}
