//! What a figure comes down to. Units are SVG pixels, and y grows downwards.

use crate::text::Text;
use crate::{Color, Error};

pub(crate) type Point = (f32, f32);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub fn right(self) -> f32 {
        self.left + self.width
    }

    pub fn bottom(self) -> f32 {
        self.top + self.height
    }

    pub fn centre(self) -> Point {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    pub fn grown(self, margin: f32) -> Self {
        let (width, height) = (self.width + 2.0 * margin, self.height + 2.0 * margin);
        Self { left: self.left - margin, top: self.top - margin, width, height }
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.left..=self.right()).contains(&x) && (self.top..=self.bottom()).contains(&y)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right()
            && other.left < self.right()
            && self.top < other.bottom()
            && other.top < self.bottom()
    }

    pub fn outline(self, color: Color) -> Shape {
        let (left, top, right, bottom) = (self.left, self.top, self.right(), self.bottom());
        Shape::rule(
            [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)],
            color,
        )
    }
}

pub(crate) enum Shape {
    Line { points: Vec<Point>, color: Color, width: f32, dashed: bool },
    Dots { centres: Vec<Point>, color: Color, radius: f32 },
    Block { area: Area, color: Color },
    Text(Text),
    Raster { area: Area, raster: Raster },
    Clipped { area: Area, shapes: Vec<Shape> },
}

/// The lengths of a dash and of the gap after it.
pub(crate) const DASHES: [f32; 2] = [5.0, 5.0];

impl Shape {
    pub fn rule(points: impl Into<Vec<Point>>, color: Color) -> Self {
        Self::Line { points: points.into(), color, width: 1.0, dashed: false }
    }
}

/// Rows of pixels from the top, each opaque or wholly transparent.
pub(crate) struct Raster {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

impl Raster {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width: width as u32, height: height as u32, rgba: vec![0; 4 * width * height] }
    }

    pub fn set(&mut self, column: usize, row: usize, Color(red, green, blue): Color) {
        if column < self.width as usize && row < self.height as usize {
            let pixels = self.rgba.as_chunks_mut().0;
            pixels[row * self.width as usize + column] = [red, green, blue, u8::MAX];
        }
    }

    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(&self.rgba)?;
            writer.finish()
        });
        written.map_err(|cause| Error::Encoding(cause.to_string()))?;
        Ok(bytes)
    }
}
