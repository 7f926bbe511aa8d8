//! A place for every community and node: each community is a disc that holds its parts.

mod pack;
mod scatter;

use std::cmp::Reverse;

use rayon::prelude::*;
use refine::CommunityGraph;
use sbm_core::{Graph, Partition, UNASSIGNED};
use sbm_detect::Detection;
use sbm_io::Mark;
use sbm_plot::Color;

use crate::Error;
pub(crate) use pack::Disc;
use pack::{Item, pack};
pub(crate) use scatter::around;

/// The pairs of discs that the forces may weigh in one tier, and the least and most discs in a core.
const EFFORT: (usize, usize, usize) = (1 << 23, 12, 250);
/// The share of its disc's radius at which a node is drawn, which leaves room for edges and names.
pub(crate) const NODE_SHARE: f32 = 0.45;

/// The tiers of a map: one for each level, and a last one for the nodes.
#[derive(Debug)]
pub(crate) struct Map {
    pub tiers: Vec<Tier>,
    /// The nodes have places of their own. Discs may then overlap, and none is relative to its parent.
    pub is_scatter: bool,
}

/// Within each parent, the nodes without a community form one group.
#[derive(Debug)]
pub(crate) struct Tier {
    /// Each node's group.
    pub groups: Partition,
    /// The groups in each of the tier before, the most important first.
    pub families: Vec<Vec<u32>>,
    /// Each group's disc, where its parent is the unit disc.
    pub relative: Vec<Disc>,
    /// The same, where the whole map is.
    pub discs: Vec<Disc>,
}

impl Map {
    pub fn new(graph: &Graph, levels: &[Partition]) -> Result<Self, Error> {
        let nodes = graph.node_count();
        let whole = Tier {
            groups: Partition::new(vec![0; nodes]),
            families: Vec::new(),
            relative: Vec::new(),
            discs: vec![Disc::UNIT],
        };
        let mut tiers = Vec::new();
        for level in levels {
            sbm_core::Error::check_length("labels", nodes, level.node_count())?;
            let above = tiers.last().unwrap_or(&whole);
            let groups = above.groups.cut_by(level);
            let links = CommunityGraph::new(graph, &groups)?;
            let areas: Vec<f32> = groups.sizes().into_iter().map(|size| size as f32).collect();
            tiers.push(above.divided(groups, &areas, |group| links.links(group)));
        }
        let above = tiers.last().unwrap_or(&whole);
        let mean = (graph.targets().len() as f32 / nodes as f32).max(1.0);
        let areas: Vec<f32> =
            (0..nodes).map(|node| 1.0 + (graph.degree(node) as f32 / mean).sqrt()).collect();
        let links = |node| {
            let friends = graph.weighted_neighbors(node).filter(|link| link.1 > 0.0);
            friends.map(|(other, weight)| (other as u32, weight))
        };
        tiers.push(above.divided(Partition::new((0..nodes as u32).collect()), &areas, links));
        Ok(Self { tiers, is_scatter: false })
    }

    pub fn nodes(&self) -> &Tier {
        &self.tiers[self.tiers.len() - 1]
    }
}

impl Tier {
    /// The tier below this one, whose `groups` have these `areas` and `links`.
    fn divided<L: Iterator<Item = (u32, f32)>>(
        &self,
        groups: Partition,
        areas: &[f32],
        links: impl Fn(usize) -> L + Sync,
    ) -> Self {
        let mut parents = vec![0; areas.len()];
        groups.assigned().for_each(|(node, group)| parents[group as usize] = self.groups[node]);
        let mut families = Partition::new(parents.clone()).members();
        families.par_iter_mut().for_each(|family| {
            family.sort_by_key(|&group| Reverse(areas[group as usize].to_bits()))
        });
        let mut places = vec![0; areas.len()];
        families
            .iter()
            .flat_map(|family| family.iter().zip(0..))
            .for_each(|(&group, place)| places[group as usize] = place);
        let item = |&group: &u32| {
            let mut item = Item { area: areas[group as usize], ..Item::default() };
            let home = self.discs[parents[group as usize] as usize];
            for (other, weight) in links(group as usize) {
                if parents[other as usize] == parents[group as usize] {
                    item.links.push((places[other as usize], weight));
                    continue;
                }
                let away = self.discs[parents[other as usize] as usize];
                let (dx, dy) = (away.x - home.x, away.y - home.y);
                let scale = weight / (dx * dx + dy * dy).sqrt().max(1e-15);
                let [x, y, sum] = item.outward;
                item.outward = [x + scale * dx, y + scale * dy, sum + weight];
            }
            item
        };
        let core = (EFFORT.0 / areas.len().max(1)).clamp(EFFORT.1, EFFORT.2);
        let packed = families
            .par_iter()
            .map(|family| pack(&family.iter().map(item).collect::<Vec<_>>(), core));
        let packed: Vec<Vec<Disc>> = packed.collect();
        let relative: Vec<Disc> = parents
            .iter()
            .zip(&places)
            .map(|(&parent, &place)| packed[parent as usize][place as usize])
            .collect();
        let discs = relative
            .iter()
            .zip(&parents)
            .map(|(disc, &parent)| disc.within(self.discs[parent as usize]));
        Self { groups, families, discs: discs.collect(), relative }
    }

    /// For each group, its number in the `level` that this tier stands for.
    pub fn numbers(&self, level: &Partition) -> Vec<u32> {
        let mut numbers = vec![UNASSIGNED; self.discs.len()];
        self.groups.assigned().for_each(|(node, group)| numbers[group as usize] = level[node]);
        numbers
    }
}

/// A place, a size and a colour for each node of `graph`, by its community in `found`. It takes time
/// about linear in the edges.
///
/// # Errors
///
/// If `found` does not fit the graph.
pub fn marks(graph: &Graph, found: &Detection) -> Result<Vec<Mark>, Error> {
    let map = Map::new(graph, found.levels())?;
    // Gephi draws nodes of about 10 units.
    let scale = 80.0 * (graph.node_count() as f32).sqrt();
    let mark = |(disc, &community): (&Disc, &u32)| {
        let Color(red, green, blue) = Color::group(community);
        Mark {
            place: [scale * disc.x, -scale * disc.y],
            size: scale * NODE_SHARE * disc.radius,
            color: [red, green, blue],
        }
    };
    Ok(map.nodes().discs.iter().zip(found.partition().labels()).map(mark).collect())
}
