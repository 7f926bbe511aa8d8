use std::path::Path;

use crate::shape::{Area, Shape};
use crate::text::{self, Anchor, LINE_HEIGHT, SMALL, Text};
use crate::{Color, Panel, Sketch, bitmap, svg};

const BORDER: f32 = 12.0;
const TITLE_SIZE: f32 = 17.0;
const LONGEST_SIDE: f32 = 8_000.0;

/// Why a figure could not be rendered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file name does not tell the format.
    #[error("a picture's name must end in .svg or .png")]
    UnknownFormat,
    /// The figure is empty or too large.
    #[error("a figure needs a panel, and may measure at most {LONGEST_SIDE} pixels a side")]
    Size,
    /// The PNG encoder failed.
    #[error("cannot encode the picture: {0}")]
    Encoding(String),
}

/// A picture format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Vector graphics, with text as text.
    Svg,
    /// A bitmap at twice the nominal size.
    Png,
}

impl Format {
    /// The format that the extension of `path` names, in either case.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        match path.as_ref().extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::UnknownFormat),
        }
    }
}

/// A grid of panels between a title and a caption.
#[derive(Debug, Clone)]
pub struct Figure {
    panels: Vec<Panel>,
    sketch: Option<Sketch>,
    columns: usize,
    plot: Area,
    title: String,
    caption: String,
}

impl Figure {
    /// The panels side by side, each 480 by 360 pixels between its axes.
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        let panels = Vec::from_iter(panels);
        let plot = Area { left: 0.0, top: 0.0, width: 480.0, height: 360.0 };
        Self {
            columns: panels.len(),
            panels,
            sketch: None,
            plot,
            title: String::new(),
            caption: String::new(),
        }
    }

    /// Starts a new row after every `columns` panels.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: columns.min(self.panels.len()), ..self }
    }

    /// Sets the size of each panel between its axes, in pixels. Labels take room beyond it.
    pub fn panel_size(self, width: u32, height: u32) -> Self {
        Self { plot: Area { width: width as f32, height: height as f32, ..self.plot }, ..self }
    }

    /// Draws `sketch` to the left of the panels, in a square as high as they are together.
    pub fn sketch(self, sketch: Sketch) -> Self {
        Self { sketch: Some(sketch), ..self }
    }

    /// Writes `title` at the top.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Writes `caption` at the bottom, wrapped to the figure's width.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// The bytes of the picture's file. Fails where the figure has no panel or is too large.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        let fits = |side: f32| (1.0..=LONGEST_SIDE).contains(&side);
        if self.columns == 0 || !fits(self.plot.width) || !fits(self.plot.height) {
            return Err(Error::Size);
        }
        let (mut shapes, area) = self.lay_out();
        shapes.insert(0, Shape::Block { area, color: Color::WHITE });
        match format {
            _ if !fits(area.width) || !fits(area.height) => Err(Error::Size),
            Format::Svg => svg::render(&shapes, area.width, area.height),
            Format::Png => bitmap::render(&shapes, area.width, area.height),
        }
    }

    fn lay_out(&self) -> (Vec<Shape>, Area) {
        // Panels line up: a column shares its side margins, and a row the other two.
        let mut sides = vec![[0.0_f32; 2]; self.columns];
        let mut ends = vec![[0.0_f32; 2]; self.panels.len().div_ceil(self.columns)];
        for (index, panel) in self.panels.iter().enumerate() {
            let [left, top, right, bottom] = panel.margins(self.plot);
            let (side, end) = (&mut sides[index % self.columns], &mut ends[index / self.columns]);
            *side = [side[0].max(left), side[1].max(right)];
            *end = [end[0].max(top), end[1].max(bottom)];
        }
        let side = self.sketch.as_ref().map_or(0.0, |_| stack(0.0, &ends, self.plot.height).1);
        let (lefts, right) = stack(BORDER + side, &sides, self.plot.width);

        let mut shapes = Vec::new();
        let write = |shapes: &mut Vec<Shape>, content, size: f32, top: f32| {
            let pitch = (LINE_HEIGHT * size / SMALL).round();
            text::wrap(content, size, right - BORDER - 12.0).iter().fold(top, |top, line| {
                let at = (BORDER + 6.0, top + pitch / 2.0);
                shapes.push(Text::new(line, at, size, Anchor::Start).into());
                top + pitch
            })
        };
        let top = write(&mut shapes, &self.title, TITLE_SIZE, BORDER);
        if let Some(sketch) = &self.sketch {
            sketch.draw(Area { left: BORDER, top, width: side, height: side }, &mut shapes);
        }
        let (tops, bottom) = stack(top, &ends, self.plot.height);
        for (index, panel) in self.panels.iter().enumerate() {
            let (left, top) = (lefts[index % self.columns], tops[index / self.columns]);
            panel.draw(Area { left, top, ..self.plot }, &mut shapes);
        }
        let bottom = write(&mut shapes, &self.caption, SMALL, bottom + 4.0);
        (shapes, Area { width: right + BORDER, height: bottom + BORDER, ..self.plot })
    }
}

/// Where each plot of this `length` starts, between its two margins, and where the last one ends.
fn stack(mut end: f32, margins: &[[f32; 2]], length: f32) -> (Vec<f32>, f32) {
    let starts = margins.iter().map(|[before, after]| {
        let start = end + before;
        end = start + length + after;
        start
    });
    (starts.collect(), end)
}

#[cfg(test)]
mod tests {
    use quick_xml::events::Event;

    use super::*;
    use crate::{Axis, HeatMap, Series};

    #[test]
    fn users_text_stays_text() {
        let hostile = "<script>a & \"b\"</script>\u{7}";
        let panel = Panel::new(Axis::new(hostile), Axis::new(hostile)).title(hostile);
        let panel = panel.series(Series::dots([(1.0, 2.0)]).label(hostile));
        let svg = Figure::new([panel]).title(hostile).render(Format::Svg).unwrap();
        assert!(!svg.contains(&7));
        let mut reader = quick_xml::Reader::from_reader(&svg[..]);
        let mut entities = 0;
        loop {
            match reader.read_event().unwrap() {
                Event::Start(tag) => assert_ne!(tag.name().as_ref(), b"script"),
                Event::GeneralRef(entity) => entities += usize::from(&*entity == b"amp"),
                Event::Eof => break,
                _ => {}
            }
        }
        assert_eq!(entities, 5);
    }

    #[test]
    fn a_heat_map_puts_its_first_row_at_the_lowest_y() {
        let darkness_of_top_left = |y: Axis| {
            let cells = HeatMap::new(2, [1.0, 0.0, 0.0, 0.0]).on_white();
            let panel = Panel::new(Axis::default().bare(), y.bare()).heat_map(cells);
            let png = Figure::new([panel]).panel_size(100, 100).render(Format::Png).unwrap();
            let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
            let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
            let row = reader.next_frame(&mut rgba).unwrap().line_size;
            u8::MAX - rgba[80 * row + 80 * 4]
        };
        assert_eq!(darkness_of_top_left(Axis::default()), 0);
        assert!(darkness_of_top_left(Axis::default().range(2.0, 0.0)) > 200);
    }

    #[test]
    fn odd_data_is_left_out_and_a_large_cloud_stays_small() {
        let odd = [(f64::NAN, 1.0), (0.0, -1.0), (1e308, f64::INFINITY), (-1e308, 1e-300)];
        let cloud = (0..500_000).map(|i| (f64::from(i % 701), f64::from(i % 997)));
        let figure = Figure::new([
            Panel::new(Axis::default(), Axis::default().log()).series(Series::line(odd).markers()),
            Panel::default().heat_map(HeatMap::new(0, [])).equal_scales(),
            Panel::default().series(Series::dots(cloud).groups((0..500_000).map(|i| i / 100_000))),
        ]);
        let svg = String::from_utf8(figure.render(Format::Svg).unwrap()).unwrap();
        assert!(svg.len() < 1_000_000 && !svg.contains("NaN,") && !svg.contains("\"NaN"));
        assert!(figure.render(Format::Png).unwrap().starts_with(b"\x89PNG"));
        assert_eq!(Figure::new([]).render(Format::Png), Err(Error::Size));
    }
}
