//! From the points to the result.

use std::sync::Arc;

use sbm_core::{Hierarchy, Partition, UNASSIGNED};
use sbm_neighbors::NEIGHBORS;

use super::affinity::Affinity;
use super::cloud::{Cloud, Places, squared_distance};
use super::clustering::{assessed, graph_of_rows};
use super::density::{self, Wanted};
use super::matrix::Matrix;
use super::space::Space;
use super::{
    CheckedClusterer, Clustering, Error, Method, Metric, PairSampler, distances, map, outliers,
    smoothing, triplet,
};
use crate::Options;
use crate::search::Levels;
use crate::sizes::{merge_small, split_large};

impl CheckedClusterer {
    /// There is no space for precomputed distances.
    pub(super) fn run(&self, points: &impl Matrix) -> Result<(Option<Space>, Clustering), Error> {
        let Method::SampledPairs(comparisons) = self.method else {
            let (space, cloud, places) = self.cloud(points)?;
            return Ok((space, self.on_graph(Affinity::new(cloud), &places)?));
        };
        points.check()?;
        let space = Space::fit(points, self.metric, self.standardize)?;
        let placed = space.place(points);
        let closeness =
            |a, b| Ok(Some(-squared_distance(placed.view(), a, b)).filter(|c| !c.is_nan()));
        let mut found = PairSampler { comparisons, goal: self.goal.clone() }
            .measure(placed.nrows(), closeness)?;
        if self.map {
            let (cloud, places) = Cloud::new(placed, NEIGHBORS)?;
            let clusters = Partition::new(cloud.per_point(found.partition()));
            found.map = Some(map::draw(&Affinity::new(cloud), &places, &clusters, self.goal.seed)?);
        }
        Ok((Some(space), found))
    }

    pub(super) fn cloud(
        &self,
        points: &impl Matrix,
    ) -> Result<(Option<Space>, Cloud, Places), Error> {
        points.check()?;
        let neighbors = self.neighbors.unwrap_or(NEIGHBORS).min(points.dim().0);
        let (space, (cloud, places)) = match self.metric {
            Metric::Precomputed => (None, distances::cloud(points, neighbors)?),
            metric => {
                let space = Space::fit(points, metric, self.standardize)?;
                let placed = space.place(points);
                (Some(space), Cloud::new(placed, neighbors)?)
            }
        };
        Ok((space, cloud, places))
    }

    fn on_graph(&self, affinity: Affinity, places: &Places) -> Result<Clustering, Error> {
        let (cloud, known) = (&affinity.cloud, self.goal.known.as_ref());
        let is_deep = self.all_levels || self.level.is_some() || self.max_size.is_some();
        let wanted = match self.goal.count(cloud.point_of_row.len(), cloud.len())? {
            Some(count) => Wanted::Count(count),
            None if is_deep && self.method == Method::Density => Wanted::AllLevels,
            None => Wanted::Default,
        };
        let (mut levels, mut supported) = density::cluster(&affinity, places, wanted)?;
        let classes = known.map_or(Vec::new(), |known| cloud.per_point(known.partition()));
        let (found, mut converged) = (&mut levels.all[levels.answer], true);
        let clusters = found.community_count();
        if known.is_some() {
            *found = density::spread(&affinity, &with_new_classes(&classes, found)?);
        }
        if self.method == Method::Triplet && clusters > 1 {
            (*found, converged) =
                triplet::cluster(&affinity, found, clusters, &classes, self.goal.seed)?;
        }
        *found = smoothing::smooth(&affinity, found, &classes);
        if !matches!(wanted, Wanted::Count(_)) && known.is_none() {
            *found = density::without_remnants(&affinity, found);
            supported = supported.min(found.occupied());
        }
        let map =
            self.map.then(|| map::draw(&affinity, places, found, self.goal.seed)).transpose()?;
        let outlier_scores = cloud.per_row(&outliers::scores(&affinity, found), f32::NAN);

        let Levels { all, answer } = self.as_asked(&affinity, levels, &outlier_scores)?;
        let confidence = assessed(&affinity, &all[answer], &outlier_scores);
        let flat =
            Clustering::flat((all[answer].clone(), confidence), known, (supported, converged));
        let hierarchy = match all.len() {
            1 => flat.hierarchy,
            _ => Hierarchy::new(all.iter().map(Partition::canonical).collect())?,
        };
        Ok(Clustering {
            hierarchy,
            level: answer,
            outlier_scores,
            map,
            affinity: Some(Arc::new(affinity)),
            ..flat
        })
    }

    /// The levels for the rows, nested around the answer, without outliers, within the limits on size, and
    /// with the answer that was picked.
    fn as_asked(
        &self,
        affinity: &Affinity,
        Levels { mut all, answer }: Levels,
        scores: &[f32],
    ) -> Result<Levels, Error> {
        for level in (0..answer).rev() {
            all[level] = all[level + 1].following(&all[level]);
        }
        for level in answer + 1..all.len() {
            all[level] = smoothing::within(
                affinity,
                &smoothing::smooth(affinity, &all[level], &[]),
                &all[level - 1],
            );
        }
        for level in &mut all {
            let labels = affinity.cloud.per_row(level.labels(), UNASSIGNED).into_iter().zip(scores);
            let labels = labels.map(|(label, &score)| {
                if self.outliers && score > outliers::OUTLIER { UNASSIGNED } else { label }
            });
            *level = Partition::new(labels.collect());
        }
        let mut levels = Levels { all, answer }.distinct();
        if self.min_size.or(self.max_size).is_some() {
            let options = Options {
                min_size: self.min_size,
                max_size: self.max_size,
                seed: self.goal.seed,
                ..Options::default()
            };
            let graph = graph_of_rows(affinity)?;
            levels = merge_small(&graph, &options, split_large(&graph, &options, levels, None)?)?;
        }
        Ok(levels.at(self.level)?)
    }
}

/// Adds as classes those clusters of `found` that it has beyond the known `classes`.
fn with_new_classes(classes: &[u32], found: &Partition) -> Result<Vec<u32>, Error> {
    let known = Partition::new(classes.to_vec());
    let found = found.canonical().aligned_with(&known)?;
    let seeds = classes.iter().zip(found.labels()).map(|(&class, &cluster)| {
        let is_new = class == UNASSIGNED && cluster as usize >= known.community_count();
        if is_new { cluster } else { class }
    });
    Ok(seeds.collect())
}
