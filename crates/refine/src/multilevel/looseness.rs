//! A quick sign that a community has come apart.

use sbm_core::random::mix;
use sbm_core::{EdgeSource, Error, Partition};

/// After this many steps, a real cut has outgrown the noise.
const STEPS: usize = 6;

/// For each community, how slowly random values even out along its inner edges, over the rate of a
/// random graph of its degree. It is near 1 for one group, and well above for two.
pub(super) fn looseness(edges: &dyn EdgeSource, partition: &Partition) -> Result<Vec<f64>, Error> {
    let (labels, groups) = (partition.labels(), partition.community_count());
    let mut values: Vec<f32> =
        (0..labels.len() as u64).map(|node| mix(0, node) as i32 as f32).collect();
    let mut looseness = Vec::new();
    for _ in 0..STEPS {
        let means = edges.per_node(|rows, node| {
            let add = |(sum, count), &other: &u32| {
                let is_inside = f32::from(labels[other as usize] == labels[node]);
                (sum + is_inside * values[other as usize], count + is_inside)
            };
            let (sum, count) = rows.neighbors(node).iter().fold((0.0, 0.0), add);
            (sum / f32::max(count, 1.0), count)
        })?;
        // The nodes, their arcs inside, and over those arcs the sum of the values and of their squares.
        let mut sums = vec![[f64::MIN_POSITIVE; 4]; groups];
        for (node, group) in partition.assigned() {
            let (mean, arcs) = (f64::from(means[node].0), f64::from(means[node].1));
            let parts = [1.0, arcs, arcs * mean, arcs * mean * mean];
            sums[group as usize].iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
        }
        let moments = |[_, arcs, sum, squares]: &[f64; 4]| {
            (sum / arcs, (squares / arcs - (sum / arcs).powi(2)).max(1e-20).sqrt())
        };
        let moments: Vec<(f64, f64)> = sums.iter().map(moments).collect();
        for (node, group) in partition.assigned() {
            let (mean, deviation) = moments[group as usize];
            values[node] = ((f64::from(means[node].0) - mean) / deviation) as f32;
        }
        looseness = sums
            .iter()
            .zip(moments)
            .map(|(sums, (_, kept))| kept * (sums[1] / sums[0]).sqrt() / 2.0)
            .collect();
    }
    Ok(looseness)
}
