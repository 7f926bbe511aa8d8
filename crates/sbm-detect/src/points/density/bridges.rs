//! The gaps between the components of the neighbour graph.

use sbm_core::Partition;

use crate::points::affinity::Affinity;

/// The points, besides one of each component, among which bridges are first laid.
const SAMPLE: usize = 512;

/// Pairs of points that link all components into a tree, shortest first.
///
/// Prim's algorithm links a sample of the points. Both ends of each link then walk along the
/// graph for as long as that brings them closer.
pub(super) fn find(
    affinity: &Affinity,
    ruler: &impl Fn(u32, u32) -> f32,
    components: &Partition,
) -> Vec<[u32; 2]> {
    let cloud = &affinity.cloud;
    let (stride, mut seen) = (cloud.len().div_ceil(SAMPLE), Vec::new());
    let mut outside = Vec::new();
    for point in 0..cloud.len() as u32 {
        let component = components[point as usize];
        seen.resize(seen.len().max(component as usize + 1), false);
        let first = !std::mem::replace(&mut seen[component as usize], true);
        if first || (point as usize).is_multiple_of(stride) {
            outside.push(Candidate { point, component, partner: 0, square: f32::INFINITY });
        }
    }

    let mut bridges = Vec::new();
    let mut entering = components[0];
    loop {
        let inside: Vec<_> = outside.extract_if(.., |other| other.component == entering).collect();
        for other in &mut outside {
            for &Candidate { point, .. } in &inside {
                let square = ruler(other.point, point);
                if square < other.square {
                    (other.square, other.partner) = (square, point);
                }
            }
        }
        let Some(next) = outside.iter().min_by(|a, b| a.square.total_cmp(&b.square)) else { break };
        bridges.push(shorten(affinity, ruler, [next.point, next.partner]));
        entering = next.component;
    }
    bridges.sort_by_cached_key(|&[a, b]| ruler(a, b).to_bits());
    bridges
}

struct Candidate {
    point: u32,
    component: u32,
    /// The nearest sampled point among the components linked so far.
    partner: u32,
    square: f32,
}

fn shorten(affinity: &Affinity, ruler: &impl Fn(u32, u32) -> f32, mut ends: [u32; 2]) -> [u32; 2] {
    let square = |&[a, b]: &[u32; 2]| ruler(a, b).to_bits();
    loop {
        let [a, b] = ends;
        let first = affinity.targets(a as usize).iter().map(|&a| [a, b]);
        let second = affinity.targets(b as usize).iter().map(|&b| [a, b]);
        match first.chain(second).min_by_key(square) {
            Some(closer) if square(&closer) < square(&ends) => ends = closer,
            _ => return ends,
        }
    }
}
