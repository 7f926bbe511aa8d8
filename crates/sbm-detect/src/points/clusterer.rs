use linfa::{Float, ParamGuard};
use ndarray::{ArrayBase, ArrayView2, Data, Ix2};
use sbm_core::{KnownLabels, Partition, UNASSIGNED};

use super::affinity::Affinity;
use super::cloud::{Cloud, squared_distance};
use super::goal::Goal;
use super::space::Space;
use super::{Clustering, Error, Metric, PairSampler, density, smoothing, triplet};

/// How points are clustered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// Cuts the neighbour graph at valleys of density and at necks. Suits any shape and size.
    #[default]
    Density,
    /// k-means on the triplet-loss embedding of the neighbour graph. Suits a few clusters of
    /// similar size. Their number, unless given, is the one that [`Method::Density`] finds.
    Triplet,
    /// Uses only the distances of random pairs, this many for each point: see [`PairSampler`].
    /// Suits a few compact clusters.
    SampledPairs(usize),
}

impl Method {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Density => "density",
            Self::Triplet => "triplet",
            Self::SampledPairs(_) => "sampled-pairs",
        }
    }
}

/// The settings for clustering points.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Clusterer(CheckedClusterer);

/// A [`Clusterer`] whose settings fit each other, as linfa's [`ParamGuard`] hands it out.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct CheckedClusterer {
    method: Method,
    metric: Metric,
    standardize: bool,
    goal: Goal,
}

impl Clusterer {
    /// Makes this many clusters. By default their number is found from the data.
    #[must_use]
    pub fn clusters(mut self, clusters: usize) -> Self {
        self.0.goal.clusters = Some(clusters);
        self
    }

    /// The method. The default is [`Method::Density`].
    #[must_use]
    pub fn method(mut self, method: Method) -> Self {
        self.0.method = method;
        self
    }

    /// The distance. The default is [`Metric::Euclidean`].
    #[must_use]
    pub fn metric(mut self, metric: Metric) -> Self {
        self.0.metric = metric;
        self
    }

    /// Whether to bring each column to mean 0 and standard deviation 1 first.
    #[must_use]
    pub fn standardize(mut self, standardize: bool) -> Self {
        self.0.standardize = standardize;
        self
    }

    /// Keeps the known points in their classes and spreads those to the others. Points that no
    /// class reaches stay unassigned, unless more clusters are asked for than there are classes.
    #[must_use]
    pub fn known(mut self, known: KnownLabels) -> Self {
        self.0.goal.known = Some(known);
        self
    }

    /// The seed of the methods that draw random numbers. [`Method::Density`] draws none.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.goal.seed = seed;
        self
    }

    /// Clusters the rows of `points`. Results repeat at any thread count.
    ///
    /// The default method takes O(n log n) time in few dimensions and O(nd) space. It gives copies
    /// of a point one cluster, and the same clusters for any order of the rows. Fails on an empty
    /// array, a value that is not finite, or settings that do not fit the points.
    pub fn cluster<F: Float>(
        &self,
        points: &ArrayBase<impl Data<Elem = F>, Ix2>,
    ) -> Result<Clustering, Error> {
        Ok(self.check_ref()?.run(points.view())?.1)
    }
}

impl ParamGuard for Clusterer {
    type Checked = CheckedClusterer;
    type Error = Error;

    fn check_ref(&self) -> Result<&CheckedClusterer, Error> {
        self.0.goal.check().map(|()| &self.0)
    }

    fn check(self) -> Result<CheckedClusterer, Error> {
        self.0.goal.check().map(|()| self.0)
    }
}

impl CheckedClusterer {
    pub(super) fn run<F: Float>(
        &self,
        points: ArrayView2<F>,
    ) -> Result<(Space, Clustering), Error> {
        let space = Space::fit(points, self.metric, self.standardize)?;
        let placed = space.place(points);
        let found = match self.method {
            Method::SampledPairs(comparisons) => {
                let sampler = PairSampler { comparisons, goal: self.goal.clone() };
                let closeness = |a, b| -squared_distance(placed.view(), a, b);
                sampler.measure(placed.nrows(), |a, b| {
                    Ok(Some(closeness(a, b)).filter(|c| !c.is_nan()))
                })?
            }
            _ => self.on_graph(&Cloud::new(placed)?, points.nrows())?,
        };
        Ok((space, found))
    }

    fn on_graph(&self, cloud: &Cloud, rows: usize) -> Result<Clustering, Error> {
        let wanted = self.goal.count(rows, cloud.len())?;
        let known = self.goal.known.as_ref();
        let classes = known.map_or(Vec::new(), |known| cloud.classes(known));
        let affinity = Affinity::new(cloud);
        let (mut found, supported) = density::cluster(&affinity, wanted);
        let clusters = found.community_count();
        if known.is_some() {
            found = density::spread(&affinity, &with_new_classes(&classes, &found)?);
        }
        let mut converged = true;
        if self.method == Method::Triplet && clusters > 1 {
            (found, converged) =
                triplet::cluster(&affinity, &found, clusters, &classes, self.goal.seed)?;
        }
        let (labels, confidence) = smoothing::smooth(&affinity, &found, &classes);
        let partition = Partition::new(cloud.per_row(&labels, UNASSIGNED));
        let confidence = cloud.per_row(&confidence, 0.0);
        Ok(Clustering { partition, confidence, supported, converged }.numbered(known))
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
