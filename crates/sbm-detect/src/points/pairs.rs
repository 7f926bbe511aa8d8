//! Clustering from the similarities of random pairs (Saade, Lelarge, Krzakala and Zdeborová, 2016).

use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;
use refine::{BeliefPropagation, Pattern};
use sbm_core::random::mix;
use sbm_core::{Annotated, Embedding, Graph, KnownLabels, Partition};
use spectral_bh::BetheHessian;

use super::affinity::Affinity;
use super::density::{self, Wanted};
use super::goal::Goal;
use super::{CheckedClusterer, Clustering, Error, pair_places};

/// Similarities are rounded to this many levels of equal frequency, which mark the pairs.
const LEVELS: usize = sbm_model::MOST_MARKS;
/// Time grows with the square of the clusters, and the comparisons needed faster still.
const MOST_CLUSTERS: usize = BeliefPropagation::MOST_GROUPS;
const MOST_MODES: usize = 15;
/// Quantiles and the number of clusters are taken from this many values.
const SAMPLE: usize = 20_000;

/// Clusters items of any kind from a number of comparisons that is linear in the items.
///
/// The measured pairs form a sparse random graph. Its Bethe Hessian, with the similarities as
/// couplings of either sign, gives each item coordinates and so a first guess at the clusters.
/// Belief propagation then learns what similarity to expect between any two clusters. The unit and
/// the zero of the similarity do not matter, so a negated distance will do.
///
/// ```
/// use sbm_detect::points::PairSampler;
///
/// let height = |item: usize| (item % 2 * 50 + item % 13) as f32;
/// let found = PairSampler::new(5).cluster(2_000, |a, b| -(height(a) - height(b)).abs())?;
/// assert_eq!(found.partition().sizes(), [1_000, 1_000]);
/// # Ok::<(), sbm_detect::points::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct PairSampler {
    pub(super) comparisons: usize,
    pub(super) goal: Goal,
}

impl PairSampler {
    /// Compares each item with this many others, chosen at random.
    pub fn new(comparisons: usize) -> Self {
        Self { comparisons, goal: Goal::default() }
    }

    /// Makes at most this many clusters. By default their number is found from the data.
    #[must_use]
    pub fn clusters(mut self, clusters: usize) -> Self {
        self.goal.clusters = Some(clusters);
        self
    }

    /// Keeps the known items in their classes.
    #[must_use]
    pub fn known(mut self, known: KnownLabels) -> Self {
        self.goal.known = Some(known);
        self
    }

    /// The seed that chooses the pairs.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.goal.seed = seed;
        self
    }

    /// Clusters the items `0..items`. `similarity(a, b)` is called with `a < b`, at most once for a
    /// pair and at most `items` × `comparisons` times, from several threads.
    ///
    /// With c comparisons and k clusters a step takes O(nck²) time, in O(nck) space. Fails if a
    /// similarity is not finite, or the settings do not fit the items.
    pub fn cluster(
        &self,
        items: usize,
        similarity: impl Fn(usize, usize) -> f32 + Sync,
    ) -> Result<Clustering, Error> {
        self.measure(items, |a, b| match similarity(a, b) {
            value if value.is_finite() => Ok(Some(value)),
            _ => Err(Error::BadSimilarity(a, b)),
        })
    }

    /// `similarity` gives `None` for a pair that cannot be compared.
    pub(super) fn measure(
        &self,
        items: usize,
        similarity: impl Fn(usize, usize) -> Result<Option<f32>, Error> + Sync,
    ) -> Result<Clustering, Error> {
        self.goal.check()?;
        let wanted = self.goal.count(items, items)?;
        if let Some(count) = wanted.filter(|&count| count > MOST_CLUSTERS) {
            let (what, limit) = ("clusters from sampled pairs", MOST_CLUSTERS);
            return Err(sbm_core::Error::TooLarge { what, count, limit }.into());
        }
        let pairs = self.sample(items)?;
        let values = pairs.par_iter().map(|&(a, b)| similarity(a as usize, b as usize));
        let values: Vec<_> = values.collect();
        let (mut measured, mut kept) = (Vec::new(), Vec::new());
        for (pair, value) in pairs.into_iter().zip(values) {
            if let Some(value) = value? {
                measured.push(pair);
                kept.push(value);
            }
        }
        let graph = Graph::from_edges(items, &measured)?;
        let (levels, centred) = quantise(&kept);
        let levels = by_arc(&graph, &levels);
        let couplings: Vec<f32> = levels.iter().map(|&level| centred[usize::from(level)]).collect();

        let known = self.goal.known.as_ref();
        let (start, supported) = self.first_guess(&graph, &couplings, wanted)?;
        let start = match known {
            Some(known) => start.aligned_with(known.partition())?,
            None => start,
        };
        if graph.edge_count() == 0 {
            return Ok(Clustering::flat((start, vec![1.0; items]), known, (supported, true)));
        }
        let marked = Annotated::marks(&graph, |_, _, arc| levels[arc])?;
        let beliefs = BeliefPropagation::default().pattern(Pattern::Roles).known(known);
        let refine::Refined { partition, confidence, converged, .. } =
            beliefs.refine(&marked, &start)?;
        let confidence = confidence.into_iter().map(|sure| sure.max(0.0)).collect();
        Ok(Clustering::flat((partition, confidence), known, (supported, converged)))
    }

    /// Distinct pairs, each with its lesser item first, in rising order.
    fn sample(&self, items: usize) -> Result<Vec<(u32, u32)>, Error> {
        if self.comparisons == 0 {
            return Err(Error::NoComparisons);
        } else if items == 0 {
            return Err(sbm_core::Error::NoPoints.into());
        }
        let each = self.comparisons.min(items - 1);
        let (count, limit) = (items.saturating_mul(each), i32::MAX as usize);
        if count > limit {
            return Err(sbm_core::Error::TooLarge { what: "comparisons", count, limit }.into());
        }
        let key = mix(self.goal.seed, u64::from_le_bytes(*b"partners"));
        let pair = |draw: usize| {
            let step = if each == items - 1 { draw } else { mix(key, draw as u64) as usize };
            ((draw / each) as u32, ((draw / each + 1 + step % (items - 1)) % items) as u32)
        };
        let drawn: Vec<_> = (0..count).into_par_iter().map(pair).collect();
        Ok(Graph::from_edges(items, &drawn)?.edges().map(|(a, b, _)| (a, b)).collect())
    }

    /// k-means on the Bethe Hessian's modes, and the number of clusters among them.
    fn first_guess(
        &self,
        graph: &Graph,
        couplings: &[f32],
        wanted: Option<usize>,
    ) -> Result<(Partition, usize), Error> {
        let items = graph.node_count();
        let compared = (0..items).map(|item| (graph.degree(item) > 0 || items == 1).then_some(()));
        let single = Partition::from_keys(compared);
        if couplings.iter().all(|&coupling| coupling == couplings[0]) {
            return Ok((single, 1));
        }
        let hessian = BetheHessian::signed(graph, couplings)?.seed(self.goal.seed);
        let mut places = pair_places::fit(graph, couplings, &hessian.count(MOST_MODES)?);
        // The shape of a single cluster has modes too, so their number says little.
        let mut supported = 1;
        if !places.is_empty() {
            let sample = places.slice(s![..;items.div_ceil(SAMPLE), ..]);
            let cloud = CheckedClusterer::default().cloud(&thickened(sample).view())?.1;
            // The modes are a bent image of the items, so their lumps mean nothing.
            let counted = density::cluster(&Affinity::new(cloud), &None, Wanted::Default)?.1;
            supported = counted.min(MOST_CLUSTERS);
        }
        let clusters = wanted.unwrap_or(supported);
        if clusters == 1 {
            return Ok((single, supported));
        } else if places.is_empty() {
            places = pair_places::fit(graph, couplings, &hessian.lowest(clusters - 1, 0.02)?);
        }
        Ok((Embedding::new(places)?.k_means(clusters, self.goal.seed)?, supported))
    }
}

/// Gives both arcs of each of [`Graph::edges`] its level.
fn by_arc(graph: &Graph, edge_levels: &[u8]) -> Vec<u8> {
    let mut levels = vec![0; graph.targets().len()];
    // Edges come in rising order, so they fill each item's sorted arcs from the front.
    let mut next = graph.offsets().to_vec();
    for ((a, b, _), &level) in graph.edges().zip(edge_levels) {
        for end in [a as usize, b as usize] {
            levels[next[end] as usize] = level;
            next[end] += 1;
        }
    }
    levels
}

/// Spreads points on a line into a narrow band. Across a line a cut holds only a few arcs, too few
/// to show a valley.
fn thickened(places: ArrayView2<f32>) -> Array2<f32> {
    if places.ncols() > 1 {
        return places.to_owned();
    }
    let width = places.std(0.0);
    Array2::from_shape_fn((places.nrows(), 2), |(item, axis)| match axis {
        0 => places[(item, 0)],
        _ => width * mix(0, item as u64) as f32 / u64::MAX as f32,
    })
}

/// The level of each value, and the middle value of each level less the mean of all.
fn quantise(values: &[f32]) -> (Vec<u8>, [f32; LEVELS]) {
    let stride = values.len().div_ceil(SAMPLE).max(1);
    let mut sample: Vec<f32> = values.iter().copied().step_by(stride).collect();
    sample.sort_unstable_by(f32::total_cmp);
    let quantile = |half_levels| sample.get(half_levels * sample.len() / (2 * LEVELS)).copied();
    let edges: Vec<f32> = (1..LEVELS).filter_map(|level| quantile(2 * level)).collect();
    // Equal values take the middle of the levels that they span.
    let level = |value: &f32| {
        edges.iter().map(|edge| u8::from(edge < value) + u8::from(edge <= value)).sum::<u8>() / 2
    };
    let levels: Vec<u8> = values.par_iter().map(level).collect();

    let middles: [f64; LEVELS] =
        std::array::from_fn(|level| quantile(2 * level + 1).unwrap_or(0.0).into());
    let total: f64 = levels.iter().map(|&level| middles[usize::from(level)]).sum();
    let (mean, span) = (total / levels.len().max(1) as f64, middles[LEVELS - 1] - middles[0]);
    (levels, middles.map(|middle| ((middle - mean) / span.max(f64::MIN_POSITIVE)) as f32))
}
