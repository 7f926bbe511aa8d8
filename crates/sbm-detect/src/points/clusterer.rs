use linfa::{Float, ParamGuard};
use ndarray::{ArrayBase, ArrayView2, Data, Ix2};
use sbm_core::{Coordinates, KnownLabels, Partition};
use sprs::CsMatView;

use super::affinity::Affinity;
use super::goal::Goal;
use super::judge::{Example, Judge};
use super::{Clustering, Error, Metric, density};

/// How points are clustered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// Cuts the neighbour graph at valleys of density, at necks and between lumps. Suits any shape,
    /// size and dimension.
    #[default]
    Density,
    /// k-means on the triplet-loss embedding of the neighbour graph. Suits a few clusters of
    /// similar size. Their number, unless given, is the one that [`Method::Density`] finds.
    Triplet,
    /// Uses only the distances of random pairs, this many for each point: see
    /// [`PairSampler`](super::PairSampler).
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
    pub(super) method: Method,
    pub(super) metric: Metric,
    pub(super) standardize: bool,
    pub(super) goal: Goal,
    pub(super) neighbors: Option<usize>,
    pub(super) all_levels: bool,
    pub(super) level: Option<usize>,
    pub(super) min_size: Option<usize>,
    pub(super) max_size: Option<usize>,
    pub(super) outliers: bool,
    pub(super) map: bool,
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

    /// The neighbours of each point, 15 by default and at least 5. More give smoother borders.
    #[must_use]
    pub fn neighbors(mut self, neighbors: impl Into<Option<usize>>) -> Self {
        self.0.neighbors = neighbors.into();
        self
    }

    /// Whether to find every level, and not only the default one.
    #[must_use]
    pub fn all_levels(mut self, all_levels: bool) -> Self {
        self.0.all_levels = all_levels;
        self
    }

    /// Gives this level, where 1 is the coarsest.
    #[must_use]
    pub fn level(mut self, level: impl Into<Option<usize>>) -> Self {
        self.0.level = level.into();
        self
    }

    /// Merges smaller clusters into their likeliest neighbour. Those with none are left without a cluster.
    #[must_use]
    pub fn min_size(mut self, min_size: impl Into<Option<usize>>) -> Self {
        self.0.min_size = min_size.into();
        self
    }

    /// Splits larger clusters, along the levels and further where it must.
    #[must_use]
    pub fn max_size(mut self, max_size: impl Into<Option<usize>>) -> Self {
        self.0.max_size = max_size.into();
        self
    }

    /// Whether [outliers](Clustering::outlier_scores) are left without a cluster.
    #[must_use]
    pub fn outliers(mut self, outliers: bool) -> Self {
        self.0.outliers = outliers;
        self
    }

    /// Whether to make a [map](Clustering::map) in two dimensions too.
    #[must_use]
    pub fn map(mut self, map: bool) -> Self {
        self.0.map = map;
        self
    }

    /// The seed of what draws random numbers. [`Method::Density`] draws none.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.goal.seed = seed;
        self
    }

    /// Fails if the settings do not fit each other: before the points are read, not after.
    pub fn check_settings(&self) -> Result<(), Error> {
        self.check_ref().map(drop)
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
        Ok(self.check_ref()?.run(&points.view())?.1)
    }

    /// The same for a sparse matrix, in time linear in its entries.
    pub fn cluster_sparse<F: Float>(&self, points: CsMatView<F>) -> Result<Clustering, Error> {
        let by_rows = points.is_csc().then(|| points.to_csr());
        Ok(self.check_ref()?.run(&by_rows.as_ref().map_or(points, |rows| rows.view()))?.1)
    }

    /// The same for points of any kind, as `sbm-io` reads them.
    pub fn cluster_any(&self, points: &Coordinates) -> Result<Clustering, Error> {
        match points {
            Coordinates::Single(rows) => self.cluster(rows),
            Coordinates::Double(rows) => self.cluster(rows),
            Coordinates::Sparse(rows) => self.cluster_sparse(rows.view()),
        }
    }

    /// What `cargo xtask judge` learns from. The `judge` decides which borders are merged, or else the `truth`.
    #[doc(hidden)]
    pub fn borders(
        &self,
        points: ArrayView2<f32>,
        truth: &Partition,
        judge: Option<&Judge>,
    ) -> Result<Vec<Example>, Error> {
        let cloud = self.0.cloud(&points)?.1;
        let truth = Partition::new(cloud.per_point(truth));
        Ok(density::examples(&Affinity::new(cloud), &truth, judge))
    }
}

impl ParamGuard for Clusterer {
    type Checked = CheckedClusterer;
    type Error = Error;

    fn check_ref(&self) -> Result<&CheckedClusterer, Error> {
        let own = &self.0;
        let shapes = [own.level, own.min_size, own.max_size];
        let is_sampled = matches!(own.method, Method::SampledPairs(_));
        let is_fixed = own.goal.clusters.is_some()
            || own.goal.known.is_some()
            || own.method != Method::Density;
        let is_precomputed = own.metric == Metric::Precomputed;
        let faults = [
            (own.neighbors.is_some_and(|count| count < 5), "a point needs at least 5 neighbours"),
            (shapes.contains(&Some(0)), "levels and sizes start at 1"),
            (
                own.min_size > own.max_size.or(Some(usize::MAX)),
                "the least size must not exceed the greatest",
            ),
            (
                own.level.is_some() && own.max_size.is_some(),
                "a level cannot be chosen together with a greatest size",
            ),
            (
                is_fixed && shapes != [None; 3],
                "a level or a limit on size needs the density method, without a number of clusters or known labels",
            ),
            (
                is_sampled && (own.outliers || own.neighbors.is_some() || is_precomputed),
                "sampled pairs take no neighbours, outliers or precomputed distances",
            ),
            (is_precomputed && own.standardize, "precomputed distances cannot be standardized"),
        ];
        let fault = faults.into_iter().find(|fault| fault.0);
        fault.map_or_else(|| own.goal.check().map(|()| own), |fault| Err(Error::Settings(fault.1)))
    }

    fn check(self) -> Result<CheckedClusterer, Error> {
        self.check_ref()?;
        Ok(self.0)
    }
}
