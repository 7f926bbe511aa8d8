//! What the page's script is given, in columns. `page/data.ts` declares the same.

use rayon::prelude::*;
use sbm_core::{Graph, UNASSIGNED};
use sbm_plot::Color;
use serde::Serialize;
use serde_json::{Value, json};

use crate::map::{Disc, Map, NODE_SHARE};
use crate::matrix::Matrix;
use crate::named::shortened;
use crate::{Error, Found, Named, Profile};

const LONGEST_NAME: usize = 300;
/// An edge is listed at its end of lower degree, which lists at most this many.
const MOST_EDGES: usize = 200;
/// A community is drawn for this many times longer than its best connected member.
const PRECEDENCE: usize = 4;

pub(super) struct Source<'a, F> {
    pub named: &'a Named<'a, F>,
    pub confidence: Vec<f32>,
    pub graph: &'a Graph,
    pub map: Map,
    /// By level.
    pub profiles: Vec<Vec<Profile>>,
}

/// What the page draws of each tier. A parent's children stand together, in the order of the parents.
pub(super) struct Drawn {
    /// Each group with the place of its parent in the tier before, and its disc within that parent.
    tiers: Vec<Vec<(u32, u32, Disc)>>,
    /// For each group of each tier, its place there, or [`UNASSIGNED`].
    places: Vec<Vec<u32>>,
}

/// Each child's parent, and its disc in whole units, of which a parent's radius has `unit`.
#[derive(Serialize)]
struct Discs {
    parent: Vec<u32>,
    x: Vec<i16>,
    y: Vec<i16>,
    radius: Vec<i16>,
    unit: f32,
}

#[derive(Serialize)]
pub(super) struct Groups {
    discs: Discs,
    /// −1 for the nodes without a community.
    number: Vec<i32>,
    size: Vec<usize>,
    /// Its further members, whose home is elsewhere, and those of all its members that have several communities.
    guests: Vec<usize>,
    shared: Vec<usize>,
    /// How many parts it has, drawn or not.
    parts: Vec<usize>,
    /// In hundredths, or −1.
    inside: Vec<i8>,
    confidence: Vec<i8>,
    central: Vec<Vec<String>>,
    /// Their places in this level.
    closest: Vec<Vec<u32>>,
}

#[derive(Serialize)]
pub(super) struct Nodes {
    discs: Discs,
    name: Vec<String>,
    degree: Vec<usize>,
    confidence: Vec<i8>,
    /// For each node: how many edges it lists, and for each the step from the last end (at first from the
    /// node itself) times 6, plus 3 for enmity, plus 1 if it points out or 2 if it points in.
    edges: Vec<i64>,
    /// Each membership away from home: the node's place, the community's number, and its probability in hundredths.
    away: Vec<[u32; 3]>,
}

impl Drawn {
    pub fn node_count(&self) -> usize {
        self.nodes().len()
    }

    pub fn edge_count(&self, graph: &Graph) -> usize {
        let arcs = |own: &(u32, u32, Disc)| {
            let drawn = graph
                .neighbors(own.0 as usize)
                .iter()
                .filter(|&&other| self.node_places()[other as usize] != UNASSIGNED);
            drawn.take(2 * MOST_EDGES).count()
        };
        self.nodes().par_iter().map(arcs).sum::<usize>() / 2
    }

    pub fn other_nodes(&self) -> Vec<u32> {
        (0..)
            .zip(self.node_places())
            .filter(|node| *node.1 == UNASSIGNED)
            .map(|node| node.0)
            .collect()
    }

    fn nodes(&self) -> &[(u32, u32, Disc)] {
        &self.tiers[self.tiers.len() - 1]
    }

    fn node_places(&self) -> &[u32] {
        &self.places[self.places.len() - 1]
    }
}

impl<F: Found> Source<'_, F> {
    pub fn name(&self, node: u32) -> String {
        shortened(&self.named.node(node), LONGEST_NAME)
    }

    pub fn overview(&self, title: &str) -> Result<Value, Error> {
        let (found, hex) = (self.named.found, |Color(r, g, b)| format!("#{r:02x}{g:02x}{b:02x}"));
        let Matrix { firsts, density, top, .. } = Matrix::new(self.graph, found);
        Ok(json!({
            "title": title,
            "summary": found.sentences(self.graph)?,
            "nodes": self.graph.node_count(),
            "edges": self.graph.edge_count(),
            "noun": found.nouns(),
            "isScatter": self.map.is_scatter,
            "level": found.level(),
            "topLevelGroups": self.map.tiers[0].discs.len(),
            "classes": self.named.classes,
            "palette": (0..Color::DISTINCT).map(Color::group).map(hex).collect::<Value>(),
            "nodeShare": NODE_SHARE,
            "matrix": {
                "community": firsts.iter().map(|&node| found.partition()[node as usize]).collect::<Value>(),
                "density": density.iter().map(|density| (100.0 * density / top).abs().ceil().copysign(*density) as i8).collect::<Value>(),
            },
        }))
    }

    /// One member in this many of each community of the last level, and the communities that are not
    /// far too small to have one.
    pub fn drawn(&self, thinning: usize) -> Drawn {
        let mut drawn = Drawn { tiers: Vec::new(), places: Vec::new() };
        let whole = vec![(0, 0, Disc::UNIT)];
        for (depth, tier) in self.map.tiers.iter().enumerate() {
            let (sizes, mut shown) = (tier.groups.sizes(), Vec::new());
            for (place, parent) in (0..).zip(drawn.tiers.last().unwrap_or(&whole)) {
                let family = &tier.families[parent.0 as usize];
                let count = match depth + 1 == self.map.tiers.len() {
                    true => family.len() / thinning,
                    false => family
                        .partition_point(|&group| PRECEDENCE * sizes[group as usize] >= thinning),
                };
                // The first lie in the middle, and can take the room of the others.
                let discs = family[..count].iter().map(|&group| tier.relative[group as usize]);
                let reach = discs.clone().map(Disc::reach).fold(0.0, f32::max);
                let radius = if self.map.is_scatter { 1.0 } else { (0.96 / reach).max(1.0) };
                let room = Disc { radius, ..Disc::UNIT };
                shown.extend(
                    family
                        .iter()
                        .zip(discs)
                        .map(|(&group, disc)| (group, place, disc.within(room))),
                );
            }
            let mut places = vec![UNASSIGNED; sizes.len()];
            (0..).zip(&shown).for_each(|(place, own)| places[own.0 as usize] = place);
            drawn.tiers.push(shown);
            drawn.places.push(places);
        }
        drawn
    }

    pub fn groups(&self, drawn: &Drawn) -> Vec<Groups> {
        let level = |(depth, profiles): (usize, &Vec<Profile>)| {
            let (tier, shown) = (&self.map.tiers[depth], &drawn.tiers[depth]);
            let (numbers, sizes) =
                (tier.numbers(&self.named.found.levels()[depth]), tier.groups.sizes());
            let find =
                |number: u32| profiles.binary_search_by_key(&number, |profile| profile.number).ok();
            let mut places = vec![UNASSIGNED; profiles.len()];
            for (&number, &place) in numbers.iter().zip(&drawn.places[depth]) {
                find(number).inspect(|&at| places[at] = place);
            }
            let groups = || shown.iter().map(|own| own.0 as usize);
            let each = || groups().map(|group| find(numbers[group]).map(|at| &profiles[at]));
            let share = |of: fn(&Profile) -> f32| {
                each().map(|own| hundredths(own.map_or(f32::NAN, of))).collect()
            };
            let central =
                |own: &Profile| own.central.iter().take(3).map(|&node| self.name(node)).collect();
            let closest = |own: &Profile| {
                let others = own.closest.iter().filter_map(|&other| find(other));
                others.map(|at| places[at]).filter(|&place| place != UNASSIGNED).collect()
            };
            Groups {
                discs: Discs::new(shown),
                number: groups().map(|group| numbers[group] as i32).collect(),
                size: groups().map(|group| sizes[group]).collect(),
                guests: groups()
                    .zip(each())
                    .map(|(group, own)| own.map_or(0, |own| own.size.saturating_sub(sizes[group])))
                    .collect(),
                shared: each().map(|own| own.map_or(0, |own| own.shared)).collect(),
                parts: groups()
                    .map(|group| self.map.tiers[depth + 1].families[group].len())
                    .collect(),
                inside: share(|own| own.inside),
                confidence: share(|own| own.confidence),
                central: each().map(|own| own.map(central).unwrap_or_default()).collect(),
                closest: each().map(|own| own.map(closest).unwrap_or_default()).collect(),
            }
        };
        self.profiles.iter().enumerate().map(level).collect()
    }

    pub fn nodes(&self, drawn: &Drawn) -> Nodes {
        let (graph, places) = (self.graph, drawn.node_places());
        let nodes = || drawn.nodes().par_iter().map(|own| own.0 as usize);
        let edges = |node: usize| {
            let is_listed = |other: usize| {
                places[other] != UNASSIGNED
                    && (graph.degree(node), node) < (graph.degree(other), other)
            };
            let arcs = graph.arcs(node).zip(graph.weighted_neighbors(node));
            let mut arcs: Vec<_> = arcs.filter(|arc| is_listed(arc.1.0)).collect();
            arcs.sort_by(|a, b| b.1.1.abs().total_cmp(&a.1.1.abs()));
            arcs.truncate(MOST_EDGES);
            arcs.sort_by_key(|arc| places[arc.1.0]);
            let (mut last, mut codes) = (i64::from(places[node]), vec![arcs.len() as i64]);
            for (arc, (other, weight)) in arcs {
                let turn =
                    i64::from(graph.headings().map_or(0, |headings| headings[arc])).rem_euclid(3);
                codes.push(
                    6 * (i64::from(places[other]) - last) + 3 * i64::from(weight < 0.0) + turn,
                );
                last = places[other].into();
            }
            codes
        };
        let found = self.named.found;
        let away = |node: usize| {
            let all = found.memberships().map(|cover| cover.ranked(node)).unwrap_or_default();
            let others = all.into_iter().filter(move |own| own.0 != found.partition()[node]);
            others.map(move |(community, share)| {
                [places[node], community, hundredths(share).max(0) as u32]
            })
        };
        Nodes {
            away: nodes().flat_map_iter(away).collect(),
            discs: Discs::new(drawn.nodes()),
            name: nodes().map(|node| self.name(node as u32)).collect(),
            degree: nodes().map(|node| graph.degree(node)).collect(),
            confidence: nodes().map(|node| hundredths(self.confidence[node])).collect(),
            edges: nodes().flat_map_iter(edges).collect(),
        }
    }
}

impl Discs {
    fn new(shown: &[(u32, u32, Disc)]) -> Self {
        // Fewer digits compress better. The smallest disc still has a radius of about four units.
        let least = shown.iter().map(|own| own.2.radius).fold(1.0, f32::min);
        let reach = shown.iter().map(|own| own.2.reach()).fold(1.0, f32::max);
        let unit = (4.0 / least).clamp(100.0, 30_000.0 / reach.min(100.0)).round();
        let column = |part: fn(Disc) -> f32| {
            shown.iter().map(|own| (unit * part(own.2)).round() as i16).collect()
        };
        Self {
            parent: shown.iter().map(|own| own.1).collect(),
            x: column(|disc| disc.x),
            y: column(|disc| disc.y),
            radius: column(|disc| disc.radius),
            unit,
        }
    }
}

fn hundredths(share: f32) -> i8 {
    if share.is_nan() { -1 } else { (100.0 * share).round() as i8 }
}
