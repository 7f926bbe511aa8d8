//! The paper's method: the triplet loss on the neighbour graph, and k-means on its embedding.
//!
//! A neighbour graph is long and thin. From a random start its embedding winds each cluster around
//! the sphere, a local minimum that training does not leave. So training starts on a coarse graph
//! of a few regions per cluster, and then goes on with the points. Of a few attempts the one with
//! the least cut is kept.

use ndarray::{Array2, Axis};
use sbm_core::random::mix;
use sbm_core::{Embedding, Graph, KnownLabels, Partition};
use triplet_embed::Triplet;

use super::affinity::Affinity;
use super::{Error, density};

const REGIONS_PER_CLUSTER: usize = 8;
/// The first attempt has just the k − 1 dimensions of a simplex, where clusters have no room to
/// unfold. Further attempts have this many more, which leave fewer local minima.
const SPARE_DIMENSIONS: [usize; 3] = [0, 1, 1];
const LARGEST_DIMENSION: usize = 256;

/// The clusters, and whether training came to rest. `classes` is empty if none is known.
/// Otherwise `guess` is those classes spread over the graph: a few pinned points would be too weak
/// to turn whole clusters towards their corners.
pub(super) fn cluster(
    affinity: &Affinity,
    guess: &Partition,
    clusters: usize,
    classes: &[u32],
    seed: u64,
) -> Result<(Partition, bool), Error> {
    let points = affinity.cloud.len();
    let arcs = |point| affinity.targets(point).iter().map(move |&target| (point as u32, target));
    // Components that no class reaches would only push the others apart.
    let edges: Vec<(u32, u32)> = guess.assigned().flat_map(|(point, _)| arcs(point)).collect();
    let graph = Graph::from_edges(points, &edges)?;

    let regions = density::regions(affinity, clusters * REGIONS_PER_CLUSTER, classes);
    let ends = |&(a, b): &(u32, u32)| (regions[a as usize], regions[b as usize]);
    let (links, counts): (Vec<_>, Vec<_>) = edges.iter().map(|edge| (ends(edge), 1.0)).unzip();
    let coarse = Graph::from_weighted_edges(regions.community_count(), &links, &counts)?;

    let known = KnownLabels::from(Partition::new(classes.to_vec()));
    let mut coarse_classes = vec![None; coarse.node_count()];
    for (point, class) in guess.assigned() {
        coarse_classes[regions[point] as usize] = Some(class);
    }
    let coarse_known = KnownLabels::new(coarse_classes);
    let region_of: Vec<usize> = regions.labels().iter().map(|&region| region as usize).collect();

    let attempt = |number: u64, dimension: usize| -> Result<_, Error> {
        let triplet =
            Triplet::default().groups(clusters).dimension(dimension).seed(mix(seed, number));
        let with = |known| if classes.is_empty() { triplet } else { triplet.known(known) };
        let start =
            with(&coarse_known).embed(&coarse)?.embedding.view().select(Axis(0), &region_of);
        let trained = with(&known).start(&Embedding::new(start)?).embed(&graph)?;
        let found = match classes {
            [] => trained.embedding.k_means(clusters, seed)?,
            _ => trained.embedding.nearest(means(&trained.embedding, guess).view())?,
        };
        Ok((normalised_cut(affinity, &found, clusters), found, trained.converged))
    };
    let dimension = |spare: usize| (clusters - 1 + spare).clamp(2, LARGEST_DIMENSION);
    let mut best = attempt(0, dimension(0))?;
    for (number, spare) in (1..).zip(SPARE_DIMENSIONS) {
        if best.0 > 0.0 {
            best = std::cmp::min_by(best, attempt(number, dimension(spare))?, |a, b| {
                a.0.total_cmp(&b.0)
            });
        }
    }
    Ok((best.1, best.2))
}

/// The sum over clusters of the share of their weight that leaves them. An empty one counts 1.
fn normalised_cut(affinity: &Affinity, found: &Partition, clusters: usize) -> f32 {
    let mut sums = vec![(f32::MIN_POSITIVE, f32::MIN_POSITIVE); clusters];
    found.assigned().for_each(|(_, cluster)| sums[cluster as usize].0 = 0.0);
    for (point, cluster) in found.assigned() {
        let (leaving, all) = &mut sums[cluster as usize];
        for (&target, weight) in
            affinity.targets(point).iter().zip(affinity.weights(point).iter().copied())
        {
            *leaving += if found[target as usize] == cluster { 0.0 } else { weight };
            *all += weight;
        }
    }
    sums.iter().map(|(leaving, all)| leaving / all).sum()
}

fn means(embedding: &Embedding, groups: &Partition) -> Array2<f32> {
    let sizes = groups.sizes();
    let mut means = Array2::zeros((sizes.len(), embedding.dimension()));
    for (point, group) in groups.assigned() {
        let share = 1.0 / sizes[group as usize] as f32;
        means.row_mut(group as usize).scaled_add(share, &embedding.view().row(point));
    }
    means
}
