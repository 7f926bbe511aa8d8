//! Generated point sets whose clusters are known, from lines in the plane to clouds in hundreds of dimensions.

use std::f32::consts::TAU;

use ndarray::{Array1, Array2, Axis, concatenate};
use rand::prelude::*;
use rand_distr::StandardNormal;
use sbm_core::random::{self, Stream};
use sbm_core::{Partition, UNASSIGNED};

/// The points of each class.
type Classes = Vec<Array2<f32>>;

/// Draws about so many classes, with about so many points in all.
type Family = fn(&mut Stream, usize, usize) -> Classes;

const FAMILIES: [(&str, Family); 12] = [
    ("blobs", blobs),
    ("blobs", blobs),
    ("shapes", shapes),
    ("shapes", shapes),
    ("bands", bands),
    ("tubes", tubes),
    ("rows", rows),
    ("touching", touching),
    ("crowd", crowd),
    ("blobs", blobs),
    ("clouds", clouds),
    ("clouds", clouds),
];

pub struct Set {
    pub points: Array2<f32>,
    /// Background noise has no class.
    pub truth: Partition,
}

pub fn draw(seed: u64, number: usize) -> Set {
    let rng = &mut random::stream(seed, "judge", number as u64);
    let (family, make) = FAMILIES[number % FAMILIES.len()];
    let count =
        if rng.gen_bool(0.35) { 1 } else { between(rng, 1.3, 6.5).powi(2).max(2.0) as usize };
    let (least, most) = if rng.gen_bool(0.03) {
        (6_000.0, if family == "blobs" { 300_000.0 } else { 60_000.0 })
    } else {
        ((5 * count + 15) as f32, 6_000.0)
    };
    let points = between(rng, least, most) as usize;
    let mut classes = make(rng, count, points);
    let labels = (0..).zip(&classes).flat_map(|(class, points)| vec![class; points.nrows()]);
    let mut labels: Vec<u32> = labels.collect();
    if rng.gen_bool(0.25) {
        let (all, count) =
            (stacked(&classes), (labels.len() as f32 * between(rng, 0.003, 0.12)) as usize);
        let (mean, deviation) =
            (all.sum_axis(Axis(0)) / all.nrows() as f32, all.std_axis(Axis(0), 0.0));
        classes.push(uniform(rng, count, all.ncols()) * deviation * 1.2 + mean);
        labels.extend(vec![UNASSIGNED; count]);
    }
    let mut points = stacked(&classes);
    if rng.gen_bool(0.1) && points.ncols() < 5 {
        // Measurements are often rounded.
        let step = points.std_axis(Axis(0), 0.0).sum() / 2.0 / (count as f32).sqrt()
            * between(rng, 0.01, 0.1);
        points.mapv_inplace(|value| (value / step).round());
    }
    Set { points, truth: Partition::new(labels) }
}

/// Evenly spread on a logarithmic scale.
fn between(rng: &mut Stream, least: f32, most: f32) -> f32 {
    least * (most / least).powf(rng.r#gen())
}

fn normal(rng: &mut Stream, rows: usize, columns: usize) -> Array2<f32> {
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(StandardNormal))
}

/// With variance 1.
fn uniform(rng: &mut Stream, rows: usize, columns: usize) -> Array2<f32> {
    Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-1.732..1.732))
}

fn stacked(classes: &Classes) -> Array2<f32> {
    let views: Vec<_> = classes.iter().map(Array2::view).collect();
    concatenate(Axis(0), &views).expect("the classes have the same columns")
}

fn sizes(rng: &mut Stream, count: usize, points: usize) -> Vec<usize> {
    let spread = between(rng, 1.0, 4.0).powi(2);
    let shares: Vec<f32> = (0..count).map(|_| between(rng, 1.0, spread)).collect();
    let unit = points as f32 / shares.iter().sum::<f32>();
    shares.iter().map(|share| ((share * unit) as usize).max(5)).collect()
}

/// Moves each class away from an earlier one, until it is `apart` from all of them.
fn arranged(
    rng: &mut Stream,
    classes: Classes,
    apart: impl Fn(&Array2<f32>, &Array2<f32>) -> bool,
) -> Classes {
    let mut placed: Classes = Vec::new();
    for mut class in classes {
        if let Some(anchor) = placed.choose(rng) {
            class += &(anchor.sum_axis(Axis(0)) / anchor.nrows() as f32);
            let direction = normal(rng, 1, class.ncols()).remove_axis(Axis(0));
            let mut step = &direction * (0.3 / direction.dot(&direction).sqrt());
            while !placed.iter().rev().all(|other| apart(other, &class)) {
                class += &step;
                step *= 1.05;
            }
        }
        placed.push(class);
    }
    placed
}

/// Whether the means of two classes are this many deviations apart, along the line between them.
fn are_apart(a: &Array2<f32>, b: &Array2<f32>, deviations: f32) -> bool {
    let [a, b] = [a, b].map(|class| class.slice(ndarray::s![..class.nrows().min(100), ..]));
    let axis = a.sum_axis(Axis(0)) / a.nrows() as f32 - b.sum_axis(Axis(0)) / b.nrows() as f32;
    let spread = (a.dot(&axis).std(0.0) + b.dot(&axis).std(0.0)) / 2.0;
    axis.dot(&axis) > deviations * spread
}

/// Round or stretched blobs in a few dimensions, with heavy tails or none.
fn blobs(rng: &mut Stream, count: usize, points: usize) -> Classes {
    let columns = *[1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5, 7].choose(rng).unwrap_or(&2);
    let (variety, stretch) = (between(rng, 1.0, 4.0), between(rng, 0.02, 1.0));
    let is_box = rng.gen_bool(if columns == 1 { 0.5 } else { 0.15 });
    let sizes = sizes(rng, count, points);
    let blob = |size| {
        let mut blob =
            if is_box { uniform(rng, size, columns) } else { normal(rng, size, columns) };
        if rng.gen_bool(0.15) {
            blob *= &(normal(rng, size, 1) * 0.35).mapv(f32::exp);
        }
        blob.dot(&(Array2::eye(columns) + normal(rng, columns, columns) * stretch))
            * between(rng, 1.0, variety)
    };
    let classes = sizes.into_iter().map(blob).collect();
    // More points show a shallower valley.
    let least =
        if is_box { 3.7 } else { 2.6 + 5.0 * (count as f32 / points as f32).sqrt().min(0.1) };
    let deviations = least + between(rng, 0.3, 20.0);
    arranged(rng, classes, |a, b| are_apart(a, b, deviations))
}

/// Many blobs of like size, packed closely around the points of a lattice.
fn crowd(rng: &mut Stream, count: usize, _: usize) -> Classes {
    let (columns, count) =
        (rng.gen_range(2..4), if count == 1 { 1 } else { between(rng, 6.0, 400.0) as usize });
    let size = between(rng, 7.2, 300.0);
    let gap = between(rng, 4.0, 9.0) * if size < 15.0 { between(rng, 1.5, 5.0) } else { 1.0 };
    let (side, room) = ((count as f32).powf(1.0 / columns as f32).ceil() as usize, gap - 3.8);
    let blob = |class: usize| {
        let place = Array1::from_iter(
            (0..columns).map(|axis| (class / side.pow(axis as u32) % side) as f32 * gap),
        );
        let size = (size * between(rng, 0.7, 1.4)).min(20_000.0 / count as f32) as usize;
        normal(rng, size, columns) + place + uniform(rng, 1, columns) * (room / 5.0)
    };
    (0..count).map(blob).collect()
}

/// Evenly filled boxes, discs, arcs and letters, parted by narrow gaps.
fn shapes(rng: &mut Stream, count: usize, points: usize) -> Classes {
    let (columns, variety, is_grid) =
        (if rng.gen_bool(0.8) { 2 } else { 3 }, between(rng, 1.0, 3.0), rng.gen_bool(0.3));
    let (sizes, jitter) = (sizes(rng, count.min(12), points), between(rng, 0.001, 0.4));
    let stroke = |rng: &mut Stream, size: usize, aspect: f32| {
        let (length, is_round) =
            ((size as f32 * aspect).sqrt().min(size as f32 / 3.0), rng.gen_bool(0.4));
        let (width, bend) =
            (size as f32 / length, if rng.gen_bool(0.4) { rng.gen_range(0.5..6.0) } else { 0.01 });
        let mut shape = uniform(rng, size, columns) * if is_grid { 0.0 } else { width / 3.5 };
        for (at, mut point) in shape.outer_iter_mut().enumerate() {
            let [mut x, mut y] = [0; 2].map(|_| rng.gen_range(-0.5..0.5_f32));
            if is_grid {
                let side = length as usize;
                (x, y) = (
                    ((at % side) as f32 + jitter * x) / length - 0.5,
                    ((at / side) as f32 + jitter * y) / width - 0.5,
                );
            } else if is_round {
                let (radius, angle) = (0.56 * (x + 0.5).sqrt(), TAU * y);
                (x, y) = (radius * angle.cos(), radius * angle.sin());
            }
            let radius = (length / bend).max(if is_grid { 100.0 } else { 1.0 } * width);
            let angle = x * length / radius;
            (point[0], point[1]) =
                ((radius + y * width) * angle.sin(), (radius + y * width) * angle.cos() - radius);
        }
        let (sin, cos) = (TAU * rng.r#gen::<f32>()).sin_cos();
        let mut turn = Array2::eye(columns);
        (turn[(0, 0)], turn[(0, 1)], turn[(1, 0)], turn[(1, 1)]) = (cos, sin, -sin, cos);
        shape.dot(&turn)
    };
    let shape = |size: usize| {
        let (aspect, spacing) = (between(rng, 1.0, 5.0).powi(2), between(rng, 1.0, variety));
        // A letter has several strokes, each of which starts in the one before.
        let count = if is_grid || !(150..6_000).contains(&size) || rng.gen_bool(0.6) {
            1
        } else {
            rng.gen_range(2..5)
        };
        let mut strokes: Classes = vec![stroke(rng, size / count, aspect)];
        while strokes.len() < count {
            let (next, last) = (stroke(rng, size / count, aspect), &strokes[strokes.len() - 1]);
            let shift = &last.row(0) - &next.row(0);
            let is_free = |&row: &usize| {
                let point = &next.row(row) + &shift;
                last.outer_iter()
                    .all(|other| (other[0] - point[0]).hypot(other[1] - point[1]) > 0.7)
            };
            let free: Vec<usize> = (0..next.nrows()).filter(is_free).collect();
            strokes.push(next.select(Axis(0), &free) + &shift);
        }
        stacked(&strokes) * spacing
    };
    let classes: Classes = sizes.into_iter().map(shape).collect();
    let gap = variety.sqrt() * between(rng, if is_grid { 1.5 } else { 1.8 }, 6.0);
    arranged(rng, classes, |a, b| have_gap(a, b, gap))
}

/// Whether two classes are this far apart in their first two columns.
fn have_gap(a: &Array2<f32>, b: &Array2<f32>, gap: f32) -> bool {
    let [a, b] = [a, b].map(|class| class.slice(ndarray::s![..;class.nrows().div_ceil(600), ..]));
    let is_far = |p: ndarray::ArrayView1<f32>, q: ndarray::ArrayView1<f32>| {
        (p[0] - q[0]).powi(2) + (p[1] - q[1]).powi(2) > gap * gap
    };
    a.outer_iter().all(|p| b.outer_iter().all(|q| is_far(p, q)))
}

/// Filled ovals that touch. Their points may keep a distance, as those do that people draw.
fn touching(rng: &mut Stream, count: usize, points: usize) -> Classes {
    let (sizes, evenness) =
        (sizes(rng, count.min(8), points.min(3_000)), rng.gen_range(0.0..0.75_f32));
    let (thinning, variety) = (rng.gen_range(0.5..0.75), between(rng, 1.0, 1.5));
    let oval = |size: usize| {
        let (size, aspect) = (size.clamp(50, 600), between(rng, 1.0, 1.5));
        let (radius, turn) = ((size as f32 / 3.1).sqrt(), TAU * rng.r#gen::<f32>());
        let mut places: Vec<[f32; 2]> = Vec::new();
        for _ in 0..3 * size {
            let (reach, angle) =
                (radius * rng.r#gen::<f32>().powf(thinning), TAU * rng.r#gen::<f32>());
            let (x, y) = (reach * aspect * angle.cos(), reach / aspect * angle.sin());
            let place = [x * turn.cos() - y * turn.sin(), x * turn.sin() + y * turn.cos()];
            let is_far = |other: &[f32; 2]| {
                (other[0] - place[0]).powi(2) + (other[1] - place[1]).powi(2) > evenness.powi(2)
            };
            if places.len() < size && places.iter().all(is_far) {
                places.push(place);
            }
        }
        Array2::from(places) * between(rng, 1.0, variety)
    };
    let classes = sizes.into_iter().map(oval).collect();
    let deviations = rng.gen_range(3.6..4.6);
    arranged(rng, classes, |a, b| are_apart(a, b, deviations))
}

/// Rings around one centre, the arms of a spiral, or waves side by side: thin, and randomly or evenly spaced.
fn bands(rng: &mut Stream, count: usize, points: usize) -> Classes {
    let (count, kind, is_even) = (count.min(2 + count % 3), rng.gen_range(0..3), rng.gen_bool(0.4));
    let (size, turns, columns) =
        ((points / count).max(40), between(rng, 0.5, 2.0), if rng.gen_bool(0.7) { 2 } else { 3 });
    let (length, inner) = (TAU * (count + 1) as f32 / 2.0, rng.gen_bool(0.3));
    // The gap between bands is 1, and must exceed the gaps along them.
    let least = if is_even { 3.3 } else { 9.0 } * length * turns.max(1.5);
    let size =
        if is_even { (least * between(rng, 1.0, 4.0)) as usize } else { size.max(least as usize) };
    let blur = between(rng, 0.003, 0.22) * if is_even { rng.r#gen() } else { 1.0 };
    let band = |class: usize| {
        let mut band = normal(rng, size, columns) * blur;
        for (at, mut point) in band.outer_iter_mut().enumerate() {
            let along = if is_even { at as f32 / size as f32 } else { rng.r#gen() };
            let polar = |radius: f32, angle: f32| [radius * angle.cos(), radius * angle.sin()];
            let [x, y] = match kind {
                0 => polar(class as f32 + if inner { 0.05 } else { 1.0 }, TAU * along),
                1 => polar(
                    count as f32 * (0.3 + turns * along.powf(0.7)),
                    TAU * (turns * along.powf(0.7) + class as f32 / count as f32),
                ),
                _ => [length * turns * along, class as f32 + 0.6 * (length * along).sin()],
            };
            (point[0], point[1]) = (point[0] + x, point[1] + y);
        }
        band
    };
    (0..count).map(band).collect()
}

/// Far apart, bent tubes of randomly spaced points. Chance leaves many gaps and necks along them.
fn tubes(rng: &mut Stream, count: usize, points: usize) -> Classes {
    let (columns, width) = (rng.gen_range(2..4), between(rng, 0.3, 12.0));
    let sizes = sizes(rng, count.min(3), points.max(200));
    let tube = |(class, size): (usize, usize)| {
        let arc = rng.gen_range(2.0..9.0_f32).min(TAU);
        let (mut tube, radius) =
            (normal(rng, size, columns) * width.min(size as f32 / 50.0), size as f32 / arc);
        for mut point in tube.outer_iter_mut() {
            let (sin, cos) = (arc * rng.r#gen::<f32>()).sin_cos();
            point[0] += radius * cos + (2 * class * points.max(200)) as f32;
            point[1] += radius * sin;
        }
        tube
    };
    sizes.into_iter().enumerate().map(tube).collect()
}

/// Rows of evenly spaced points. Up to about three steps apart they are one grid, and beyond that they are lines.
fn rows(rng: &mut Stream, count: usize, points: usize) -> Classes {
    let is_grid = count == 1 || rng.gen_bool(0.3);
    let (rows, gap) = match is_grid {
        true => (between(rng, 6.0, 60.0) as usize, 3.15 - between(rng, 0.1, 1.4)),
        false => (between(rng, 2.0, 8.0) as usize, 3.0 + between(rng, 0.1, 3.0)),
    };
    let (length, jitter) = ((points / rows).clamp(20, 300), between(rng, 0.001, 0.1));
    let (height, period) = (rng.gen_range(-3.0..3.0_f32).max(0.0), between(rng, 8.0, 30.0));
    let row = |row: usize| {
        let place = |(at, axis): (usize, usize)| {
            [at as f32, row as f32 * gap + height * (at as f32 / period).sin()][axis]
        };
        Array2::from_shape_fn((length, 2), place) + normal(rng, length, 2) * jitter
    };
    let rows = (0..rows).map(row).collect();
    if is_grid { vec![stacked(&rows)] } else { rows }
}

/// Clouds in many dimensions, as learned features are: their variances fall off as a power, each is
/// turned and bent in its own way, and some points lie much farther out than others.
fn clouds(rng: &mut Stream, count: usize, points: usize) -> Classes {
    let columns = between(rng, 8.0, 130.0) as usize;
    let (latent, decay) =
        (between(rng, 4.0, 80.0).min(columns as f32) as usize, rng.gen_range(0.0..1.15_f32));
    let (tails, bend, variety) =
        (between(rng, 0.02, 0.4), between(rng, 0.01, 0.7), between(rng, 1.0, 1.6));
    let (noise, is_box) = (between(rng, 0.02, 0.8), rng.gen_bool(0.15));
    let deviations = Array1::from_iter((1..=latent).map(|rank| (rank as f32).powf(-decay)));
    let unit = deviations.dot(&deviations).sqrt();
    let (sizes, shared) = (sizes(rng, count, points), normal(rng, latent, columns));
    let likeness = rng.gen_range(0.0..1.5_f32).min(1.0);
    let cloud = |size: usize| {
        let places = if is_box { uniform(rng, size, latent) } else { normal(rng, size, latent) }
            * &deviations;
        let curves = places.dot(&normal(rng, latent, latent)).mapv(|x| (x / unit).cos() - 0.6);
        let turn =
            &shared * likeness + normal(rng, latent, columns) * (1.0 - likeness * likeness).sqrt();
        let cloud = places.dot(&turn) / unit
            + curves.dot(&normal(rng, latent, columns)) * (2.0 * bend / (latent as f32).sqrt());
        let cloud = (cloud + normal(rng, size, columns) * noise)
            * (normal(rng, size, 1) * tails).mapv(f32::exp);
        cloud * between(rng, 1.0, variety)
    };
    let mut classes: Classes = sizes.into_iter().map(cloud).collect();
    // The centres lie among the clouds' own directions, or anywhere.
    let centres = if rng.gen_bool(0.5) {
        normal(rng, count, latent).dot(&shared) / (latent as f32).sqrt()
    } else {
        normal(rng, count, columns)
    };
    let (wanted, mut step) = (2.8 + between(rng, 0.3, 12.0), 0.05);
    let is_spread = |classes: &Classes| {
        let alone =
            |a: usize| (0..count).all(|b| a == b || are_apart(&classes[a], &classes[b], wanted));
        2 * (0..count).filter(|&a| alone(a)).count() >= count
    };
    while !is_spread(&classes) {
        classes
            .iter_mut()
            .zip(centres.outer_iter())
            .for_each(|(class, centre)| *class += &(&centre * step));
        step *= 1.1;
    }
    if rng.gen_bool(0.3) {
        let shift = normal(rng, 1, columns) * between(rng, 0.3, 3.0);
        for class in &mut classes {
            *class += &shift;
            class.outer_iter_mut().for_each(|mut point| point /= point.dot(&point).sqrt());
        }
    }
    classes
}
