//! Discs, lines and labels without axes, such as a drawing of a network.

use crate::Color;
use crate::shape::{Area, Point, Shape};
use crate::text::{self, Anchor, SMALL, Text};

const LABEL_HEIGHT: f32 = 12.5;

/// A drawing in the square from −1 to 1, with y downwards. Later shapes cover earlier ones, and labels
/// cover all. A label is left out if earlier ones leave it no room.
#[derive(Debug, Clone, Default)]
pub struct Sketch {
    strokes: Vec<Stroke>,
    labels: Vec<Label>,
}

#[derive(Debug, Clone)]
enum Stroke {
    Disc(Point, f32, Color),
    Line([Point; 2], f32, Color),
}

#[derive(Debug, Clone)]
struct Label {
    centre: Point,
    radius: f32,
    lines: Vec<String>,
    is_inside: bool,
}

impl Sketch {
    /// Adds a filled circle.
    pub fn disc(&mut self, centre: (f32, f32), radius: f32, color: Color) {
        self.strokes.push(Stroke::Disc(centre, radius, color));
    }

    /// Adds a line that is `width` pixels wide.
    pub fn line(&mut self, ends: [(f32, f32); 2], width: f32, color: Color) {
        self.strokes.push(Stroke::Line(ends, width, color));
    }

    /// Writes `text` on a free side of a circle.
    pub fn label_beside(&mut self, centre: (f32, f32), radius: f32, text: &str) {
        self.labels.push(Label { centre, radius, lines: vec![text.into()], is_inside: false });
    }

    /// Writes as many of the first `lines` as fit within a circle.
    pub fn label_inside(&mut self, centre: (f32, f32), radius: f32, lines: Vec<String>) {
        self.labels.push(Label { centre, radius, lines, is_inside: true });
    }

    /// `area` is a square.
    pub(crate) fn draw(&self, area: Area, shapes: &mut Vec<Shape>) {
        let (scale, middle) = (area.width / 2.0, area.centre());
        let place = |(x, y): Point| (middle.0 + scale * x, middle.1 + scale * y);
        shapes.extend(self.strokes.iter().map(|stroke| match *stroke {
            Stroke::Disc(centre, radius, color) => {
                Shape::Dots { centres: vec![place(centre)], color, radius: scale * radius }
            }
            Stroke::Line(ends, width, color) => {
                Shape::Line { points: ends.map(place).into(), color, width, dashed: false }
            }
        }));
        let around = |(x, y): Point, width: f32, height: f32| Area {
            left: x - width / 2.0,
            top: y - height / 2.0,
            width,
            height,
        };
        let dots = self.labels.iter().filter(|label| !label.is_inside);
        let dots: Vec<Area> = dots
            .map(|dot| {
                around(place(dot.centre), 1.6 * scale * dot.radius, 1.6 * scale * dot.radius)
            })
            .collect();
        let mut taken: Vec<Area> = Vec::new();
        for Label { centre, radius, lines, is_inside } in &self.labels {
            let ((x, y), radius) = (place(*centre), scale * radius);
            let size =
                |count: usize| (text::widest(&lines[..count], SMALL), LABEL_HEIGHT * count as f32);
            let fits =
                |&count: &usize| !is_inside || size(count).0.hypot(size(count).1) < 2.1 * radius;
            let Some(count) = (1..=lines.len()).rev().find(fits) else { continue };
            let (width, height) = size(count);
            let (dx, dy) = (radius + width / 2.0 + 2.0, radius + height / 2.0);
            let sides = [
                (0.0, dy),
                (0.0, -dy),
                (dx, 0.0),
                (-dx, 0.0),
                (dx, dy),
                (-dx, dy),
                (dx, -dy),
                (-dx, -dy),
            ];
            let shifts = if *is_inside { &[(0.0, 0.0)][..] } else { &sides };
            let is_free =
                |spot: &Area, others: &[Area]| !others.iter().any(|other| other.overlaps(*spot));
            let spots =
                shifts.iter().map(|(dx, dy)| around((x + dx, y + dy), width + 2.0, height - 1.0));
            let spots = spots.filter(|spot| {
                spot.left >= area.left && spot.right() <= area.right() && is_free(spot, &taken)
            });
            let Some(spot) = spots.min_by_key(|spot| !is_free(spot, &dots)) else { continue };
            for (row, line) in lines[..count].iter().enumerate() {
                let at = (spot.centre().0, spot.top + LABEL_HEIGHT * (row as f32 + 0.5));
                shapes.push(
                    Text { color: Color::INK, ..Text::new(line, at, SMALL, Anchor::Middle) }.into(),
                );
            }
            taken.push(spot);
        }
    }
}
