//! The nats that it takes to name a partition.

use libm::lgamma;

/// The cost of groups of these sizes: first the sizes, and then the members.
pub fn partition_cost(sizes: &[f64]) -> f64 {
    let sizes = sizes.iter().filter(|&&size| size > 0.0);
    let (nodes, groups) = (sizes.clone().sum::<f64>(), sizes.clone().count() as f64);
    let arrangements: f64 = sizes.map(|size| lgamma(size + 1.0)).sum();
    sizes_cost(nodes, groups) + lgamma(nodes + 1.0) - arrangements
}

/// The cost of `groups` sizes that add up to `nodes`, less the ways to number the same groups.
pub fn sizes_cost(nodes: f64, groups: f64) -> f64 {
    let groups = groups.max(1.0);
    let nodes = nodes.max(groups);
    lgamma(nodes) - lgamma(groups) - lgamma(nodes - groups + 1.0) - lgamma(groups + 1.0)
}
