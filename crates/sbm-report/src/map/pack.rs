//! Discs side by side in a unit disc, with linked ones close together.

use std::f32::consts::{PI, TAU};

/// The steps that sort the discs, those that press them together, and those that only part them.
const STEPS: [usize; 3] = [50, 40, 20];
/// The share of the area that the discs of the core cover.
const FILL: f32 = 0.6;
/// How much more a disc is drawn to its neighbours than to the centre.
const ATTRACTION: f32 = 1.5;

/// A circle and what it holds.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Disc {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
}

impl Disc {
    pub const UNIT: Self = Self { x: 0.0, y: 0.0, radius: 1.0 };

    /// Where this disc is once the unit disc has become `parent`.
    pub fn within(self, parent: Self) -> Self {
        let Self { x, y, radius } = parent;
        Self { x: x + radius * self.x, y: y + radius * self.y, radius: radius * self.radius }
    }

    /// The distance from the origin to its far side.
    pub fn reach(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt() + self.radius
    }
}

/// A disc that is to be placed.
#[derive(Debug, Default)]
pub(super) struct Item {
    pub area: f32,
    /// The places of the items that it is linked to, with the weights.
    pub links: Vec<(u32, f32)>,
    /// The sum of weight times direction over its links to the outside, and of those weights.
    pub outward: [f32; 3],
}

impl Item {
    /// The mean place of its links among the `placed` discs and on the rim, if it has any there.
    fn centre(&self, placed: &[Disc], rim: f32) -> Option<[f32; 2]> {
        let [mut x, mut y, mut sum] = self.outward;
        (x, y) = (x * rim, y * rim);
        for &(other, weight) in &self.links {
            if let Some(disc) = placed.get(other as usize) {
                (x, y, sum) = (x + weight * disc.x, y + weight * disc.y, sum + weight);
            }
        }
        (sum > 0.0).then(|| [x / sum, y / sum])
    }
}

/// The first `core` of the `items`, which fall in area, are placed by forces, in time quadratic in
/// their number. The others go in rings around them. No two overlap.
pub(super) fn pack(items: &[Item], core: usize) -> Vec<Disc> {
    if items.len() == 1 {
        return vec![Disc::UNIT];
    }
    let (inner, outer) = items.split_at(core.min(items.len()));
    let unit = FILL / inner.iter().map(|item| item.area).sum::<f32>();
    let mut discs = by_forces(inner, unit);
    add_rings(&mut discs, outer, unit);
    let scale = 0.96 / discs.iter().map(|disc| disc.reach()).fold(0.0, f32::max);
    discs.iter().map(|disc| disc.within(Disc { radius: scale, ..Disc::UNIT })).collect()
}

/// Charges that repel by their area fill a disc evenly, and springs sort them within it.
fn by_forces(items: &[Item], unit: f32) -> Vec<Disc> {
    let start = |(place, item): (usize, &Item)| {
        let (sin, cos) = (place as f32 * PI * (3.0 - 5_f32.sqrt())).sin_cos();
        let distance = ((place as f32 + 0.5) / items.len() as f32).sqrt();
        Disc { x: distance * cos, y: distance * sin, radius: (unit * item.area).sqrt() }
    };
    let mut discs: Vec<Disc> = items.iter().enumerate().map(start).collect();
    for step in 0..STEPS.iter().sum() {
        let heat = (1.0 - step as f32 / STEPS[0] as f32).max(0.0);
        let pressure = if heat > 0.0 {
            0.0
        } else {
            0.12 * (1.0 - (step - STEPS[0]) as f32 / STEPS[1] as f32).max(0.0)
        };
        for (place, item) in items.iter().enumerate() {
            let own = discs[place];
            let (mut force, mut push) = ([-own.x, -own.y], [0.0; 2]);
            for other in discs[..place].iter().chain(&discs[place + 1..]) {
                let (dx, dy) = (own.x - other.x, own.y - other.y);
                let (square, area, touch) =
                    (dx * dx + dy * dy + 1e-9, other.radius.powi(2), own.radius + other.radius);
                let repulsion = area / FILL / (square + 0.1 * touch * touch);
                force = [force[0] + repulsion * dx, force[1] + repulsion * dy];
                if square < touch * touch {
                    // The smaller one gives way.
                    let share =
                        (1.02 * touch / square.sqrt() - 1.0) * area / (area + own.radius.powi(2));
                    push = [push[0] + share * dx, push[1] + share * dy];
                }
            }
            if let Some([x, y]) = item.centre(&discs, 1.0) {
                force = [force[0] + ATTRACTION * (x - own.x), force[1] + ATTRACTION * (y - own.y)];
            }
            // While it is hot, discs may pass through one another.
            let firmness = (1.0 - 2.0 * heat).max(0.0);
            discs[place].x += 0.4 * heat * force[0] + firmness * push[0]
                - pressure * own.x * own.reach().min(2.0);
            discs[place].y += 0.4 * heat * force[1] + firmness * push[1]
                - pressure * own.y * own.reach().min(2.0);
        }
    }
    let (x, y) = middle(&discs);
    let fitted = |(place, own): (usize, &Disc)| {
        let others = discs[..place].iter().chain(&discs[place + 1..]);
        let room = others
            .map(|other| (own.x - other.x).hypot(own.y - other.y) / (own.radius + other.radius));
        Disc { x: own.x - x, y: own.y - y, radius: own.radius * room.fold(1.0, f32::min) }
    };
    discs.iter().enumerate().map(fitted).collect()
}

/// Near the centre of the least circle around `discs` (Bădoiu and Clarkson, 2003).
fn middle(discs: &[Disc]) -> (f32, f32) {
    (2..60).fold((0.0, 0.0), |(x, y), step| {
        let seen = discs.iter().map(|disc| Disc { x: disc.x - x, y: disc.y - y, ..*disc });
        let far = seen.max_by(|a, b| a.reach().total_cmp(&b.reach())).unwrap_or_default();
        let share = far.reach() / (far.reach() - far.radius).max(1e-6) / step as f32;
        (x + share * far.x, y + share * far.y)
    })
}

/// Within its ring, each item lies towards its links as nearly as the order allows.
fn add_rings(discs: &mut Vec<Disc>, mut items: &[Item], unit: f32) {
    let mut inside = discs.iter().map(|disc| disc.reach()).fold(0.0, f32::max);
    let radius = |item: &Item| (unit * item.area).sqrt();
    while let Some(first) = items.first() {
        let distance = inside + radius(first);
        let angle = |item: &Item| 2.0 * (radius(item) / distance).asin();
        let mut used = 0.0;
        let fits =
            |item: &&Item| (used + angle(item) <= TAU).then(|| used += angle(item)).is_some();
        let count = items.iter().take_while(fits).count().max(1);
        let (ring, rest) = items.split_at(count);
        let bearing = |item: &Item| item.centre(discs, distance).map_or(0.0, |[x, y]| y.atan2(x));
        let mut order: Vec<(f32, usize)> = ring.iter().map(bearing).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (first_place, gap, mut turned) = (discs.len(), (TAU - used) / count as f32, -PI);
        discs.resize(first_place + count, Disc::default());
        for (_, place) in order {
            let width = angle(&ring[place]) + gap;
            let (sin, cos) = (turned + width / 2.0).sin_cos();
            discs[first_place + place] =
                Disc { x: distance * cos, y: distance * sin, radius: radius(&ring[place]) };
            turned += width;
        }
        (inside, items) = (distance + radius(first), rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distance(a: Disc, b: Disc) -> f32 {
        (a.x - b.x).hypot(a.y - b.y)
    }

    #[test]
    fn discs_stay_apart_and_inside() {
        for (count, core, skew) in
            [(2, 9, 0.0), (3, 9, 8.0), (40, 50, 1.0), (900, 30, 2.0), (500, 1, 0.0)]
        {
            let item = |place: u32| Item {
                area: (place as f32 + 1.0).powf(-skew),
                links: vec![(place / 2, 1.0)],
                ..Item::default()
            };
            let discs = pack(&(0..count).map(item).collect::<Vec<_>>(), core);
            for (place, &a) in discs.iter().enumerate() {
                assert!(a.reach() <= 1.0 && a.radius > 0.0, "{count}: {a:?}");
                assert!(
                    discs[..place].iter().all(|&b| distance(a, b) > 0.999 * (a.radius + b.radius))
                );
            }
        }
    }

    #[test]
    fn linked_discs_lie_together() {
        let item = |place: u32| Item {
            area: 1.0,
            links: (0..60)
                .filter(|other| other % 4 == place % 4)
                .map(|other| (other, 1.0))
                .collect(),
            ..Item::default()
        };
        let discs = pack(&(0..60).map(item).collect::<Vec<_>>(), 60);
        let mean =
            |step: usize| (step..60).map(|at| distance(discs[at], discs[at - step])).sum::<f32>();
        assert!(mean(4) < 0.6 * mean(1), "{} against {}", mean(4), mean(1));
    }
}
