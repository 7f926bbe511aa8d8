//! The map as a still picture: a small graph with its names, and a large one by its communities.

use std::cmp::Reverse;

use sbm_core::{Graph, UNASSIGNED};
use sbm_plot::{Color, Sketch};

use crate::map::{Disc, Map, NODE_SHARE};
use crate::named::shortened;
use crate::{Error, Named};

/// More nodes would leave no room for their names.
const MOST_NAMED: usize = 300;
/// Only the heaviest edges, or the links of the largest communities, are drawn.
const MOST_LINES: usize = 1500;
/// A smaller share of the map's radius is less than a pixel.
const LEAST_RADIUS: f32 = 1e-3;
const LONGEST_NAME: usize = 24;
const ENMITY: Color = Color(0xb0, 0x6a, 0x2c);

impl Named<'_> {
    pub(crate) fn sketch(&self, graph: &Graph) -> Result<Sketch, Error> {
        let (level, is_small) = (self.found.level(), graph.node_count() <= MOST_NAMED);
        let map = Map::new(graph, &self.found.levels()[..=level])?;
        let mut sketch = Sketch::default();
        for (depth, tier) in map.tiers[..level].iter().enumerate() {
            let shade = Color::GREY.towards(Color::WHITE, if depth % 2 == 0 { 0.88 } else { 0.72 });
            for disc in tier.discs.iter().filter(|disc| disc.radius > LEAST_RADIUS) {
                sketch.disc(place(disc), disc.radius, shade);
            }
        }
        let tier = &map.tiers[level];
        let numbers = tier.numbers(self.found.partition());
        let mut discs = vec![None; self.found.partition().community_count()];
        for (disc, &number) in
            tier.discs.iter().zip(&numbers).filter(|own| own.0.radius > LEAST_RADIUS)
        {
            let color =
                Color::group(number).towards(Color::WHITE, if is_small { 0.85 } else { 0.45 });
            sketch.disc(place(disc), disc.radius, color);
            if number != UNASSIGNED {
                discs[number as usize] = Some(disc);
            }
        }
        match is_small {
            true => {
                for (number, disc) in (0..).zip(discs).filter_map(|own| Some((own.0, own.1?))) {
                    let name = shortened(&self.tag(number), LONGEST_NAME);
                    sketch.label_beside((disc.x, disc.y - disc.radius), 0.0, &name);
                }
                self.add_nodes(graph, &map.nodes().discs, &mut sketch);
            }
            false => self.add_profiles(&discs, &mut sketch)?,
        }
        Ok(sketch)
    }

    /// A community's name, or its number after a sign that no node would be taken for.
    fn tag(&self, number: u32) -> String {
        let sign = if self.classes.is_some() { "" } else { "#" };
        format!("{sign}{}", self.community(self.found.level(), number))
    }

    fn add_nodes(&self, graph: &Graph, discs: &[Disc], sketch: &mut Sketch) {
        let partition = self.found.partition();
        let mut edges: Vec<_> =
            graph.edges().map(|(u, v, weight)| (u as usize, v as usize, weight)).collect();
        edges.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
        for &(u, v, weight) in edges.iter().take(MOST_LINES).rev() {
            let color = match partition[u] == partition[v] {
                _ if weight < 0.0 => ENMITY,
                true => Color::group(partition[u]),
                false => Color::GREY,
            };
            sketch.line(
                [place(&discs[u]), place(&discs[v])],
                0.7,
                color.towards(Color::WHITE, 0.45),
            );
        }
        let mut nodes: Vec<usize> = (0..discs.len()).collect();
        nodes.sort_by_key(|&node| Reverse(graph.degree(node)));
        for node in nodes {
            let (at, radius) = (place(&discs[node]), (NODE_SHARE * discs[node].radius).min(0.025));
            sketch.disc(at, radius, Color::group(partition[node]));
            sketch.label_beside(at, radius, &shortened(&self.node(node as u32), LONGEST_NAME));
        }
    }

    fn add_profiles(&self, discs: &[Option<&Disc>], sketch: &mut Sketch) -> Result<(), Error> {
        let mut profiles = self.profiles(self.found.level())?;
        profiles.sort_by_key(|profile| Reverse(profile.size));
        for profile in profiles.iter().take(MOST_LINES / 30) {
            let Some(own) = discs[profile.number as usize] else { continue };
            for other in profile.closest.iter().take(2).filter_map(|&other| discs[other as usize]) {
                sketch.line([rim(own, other), rim(other, own)], 1.2, Color::GREY);
            }
        }
        for profile in &profiles {
            let Some(disc) = discs[profile.number as usize] else { continue };
            let name = shortened(&self.tag(profile.number), LONGEST_NAME);
            let central = profile
                .central
                .iter()
                .take(2)
                .map(|&node| shortened(&self.node(node), LONGEST_NAME));
            let lines = [name, format!("{} nodes", profile.size)].into_iter().chain(central);
            sketch.label_inside(place(disc), disc.radius, lines.collect());
        }
        Ok(())
    }
}

fn place(disc: &Disc) -> (f32, f32) {
    (disc.x, disc.y)
}

/// The point of `disc` that is nearest to `other`.
fn rim(disc: &Disc, other: &Disc) -> (f32, f32) {
    let (dx, dy) = (other.x - disc.x, other.y - disc.y);
    let share = disc.radius / dx.hypot(dy);
    (disc.x + share * dx, disc.y + share * dy)
}
