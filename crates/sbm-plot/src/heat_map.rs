use crate::axis::{Frame, Scale};
use crate::shape::{Area, Raster, Shape};
use crate::text::{self, Anchor, NORMAL, SMALL, Text};
use crate::{Axis, Color};

/// Five points of viridis, whose lightness rises evenly.
const BRIGHTENING: [u32; 5] = [0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725];
const DARKENING: [u32; 3] = [0xffffff, 0x3c86bd, 0x0b2545];
const DIVERGING: [u32; 5] = [0x5c2406, 0xe08a3c, 0xffffff, 0x3c86bd, 0x0b2545];
const BAR_GAP: f32 = 12.0;
const BAR_WIDTH: f32 = 12.0;

/// A grid of equal cells, coloured by value. It is stored as one image, in SVG too.
#[derive(Debug, Clone)]
pub struct HeatMap {
    columns: usize,
    values: Vec<f64>,
    pub(crate) corners: [(f64, f64); 2],
    ramp: &'static [u32],
    colors: Axis,
}

impl HeatMap {
    /// Takes rows of `columns` values, lowest y first. NaN leaves a cell blank. Cells are unit
    /// squares from the origin; for a matrix, run the y axis backwards.
    pub fn new(columns: usize, values: impl IntoIterator<Item = f64>) -> Self {
        let (columns, values) = (columns.max(1), Vec::from_iter(values));
        let corners = [(0.0, 0.0), (columns as f64, values.len().div_ceil(columns) as f64)];
        Self { columns, values, corners, ramp: &BRIGHTENING, colors: Axis::default() }
    }

    /// Stretches the grid so that its outer edges lie at these values of x and of y.
    pub fn extent(self, x: (f64, f64), y: (f64, f64)) -> Self {
        Self { corners: [(x.0, y.0), (x.1, y.1)], ..self }
    }

    /// Maps values to colours as `axis` maps them to places. A labelled axis gets a colour bar.
    pub fn colors(self, axis: Axis) -> Self {
        Self { colors: axis, ..self }
    }

    /// Runs from white to dark blue, which suits sparse matrices, instead of purple to yellow.
    pub fn on_white(self) -> Self {
        Self { ramp: &DARKENING, ..self }
    }

    /// Runs from brown through white to dark blue, for values on both sides of the middle.
    pub fn around_white(self) -> Self {
        Self { ramp: &DIVERGING, ..self }
    }

    fn scale(&self) -> Scale {
        self.colors.fit(self.values.iter().copied(), 0.0)
    }

    fn color(&self, share: f64) -> Color {
        let place = share.clamp(0.0, 1.0) * (self.ramp.len() - 1) as f64;
        let stop = (place as usize).min(self.ramp.len() - 2);
        Color::hex(self.ramp[stop]).towards(Color::hex(self.ramp[stop + 1]), place - stop as f64)
    }

    pub(crate) fn draw(&self, frame: Frame) -> Option<Shape> {
        let (first, last) = (frame.place(self.corners[0])?, frame.place(self.corners[1])?);
        let (rows, scale) = (self.values.len().div_ceil(self.columns), self.scale());
        let mut raster = Raster::new(self.columns, rows);
        for (cell, &value) in self.values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let (column, row) = (cell % self.columns, cell / self.columns);
            let column = if first.0 < last.0 { column } else { self.columns - 1 - column };
            let row = if first.1 < last.1 { row } else { rows - 1 - row };
            raster.set(column, row, self.color(scale.share(value)));
        }
        let (width, height) = ((last.0 - first.0).abs(), (last.1 - first.1).abs());
        let area = Area { left: first.0.min(last.0), top: first.1.min(last.1), width, height };
        (rows > 0).then_some(Shape::Raster { area, raster })
    }

    fn marks(&self) -> Vec<(f32, String)> {
        self.colors.marks(self.scale(), 5.0)
    }

    /// The room that the colour bar takes to the right of the panel.
    pub(crate) fn bar_room(&self) -> f32 {
        let names = text::widest(self.marks().iter().map(|(_, name)| name), SMALL);
        if self.colors.label.is_empty() { 0.0 } else { BAR_GAP + BAR_WIDTH + names + 28.0 }
    }

    pub(crate) fn draw_bar(&self, beside: Area, shapes: &mut Vec<Shape>) {
        if self.colors.label.is_empty() {
            return;
        }
        let area = Area { left: beside.right() + BAR_GAP, width: BAR_WIDTH, ..beside };
        let mut raster = Raster::new(1, 256);
        (0..256).for_each(|row| raster.set(0, row, self.color(1.0 - row as f64 / 255.0)));
        shapes.extend([Shape::Raster { area, raster }, area.outline(Color::GREY)]);
        for (share, name) in self.marks() {
            let at = (area.right() + 5.0, area.bottom() - share * area.height);
            shapes.push(Text::new(&name, at, SMALL, Anchor::Start).into());
        }
        let at = (beside.right() + self.bar_room() - 9.0, area.centre().1);
        let label = Text::new(&self.colors.label, at, NORMAL, Anchor::Middle);
        shapes.push(Text { upwards: true, ..label }.into());
    }
}
