use crate::axis::{Frame, Scale};
use crate::shape::{Area, Shape};
use crate::text::{self, Anchor, LINE_HEIGHT, NORMAL, SMALL, Text};
use crate::{Axis, Color, HeatMap, Series, legend};

const MARGIN: f32 = 6.0;
const TITLE_ROOM: f32 = 22.0;
const LABEL_ROOM: f32 = 21.0;

/// One chart: two axes and what is drawn between them.
#[derive(Debug, Clone, Default)]
pub struct Panel {
    x: Axis,
    y: Axis,
    title: String,
    note: String,
    equal_scales: bool,
    heat_map: Option<HeatMap>,
    series: Vec<Series>,
    tags: Vec<((f64, f64), f64, String)>,
}

impl Panel {
    /// An empty panel.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, ..Self::default() }
    }

    /// Writes `title` above the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Writes a line of small text under the panel.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Widens one axis until a unit is as long on both, so that shapes are not distorted.
    pub fn equal_scales(self) -> Self {
        Self { equal_scales: true, ..self }
    }

    /// Draws `heat_map` under the series. Axes without a range then fit it exactly.
    pub fn heat_map(self, heat_map: HeatMap) -> Self {
        Self { heat_map: Some(heat_map), ..self }
    }

    /// Draws `series` over those added before.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Writes `text` on a white ground in a circle, or beside one that it would hide. It is left out if earlier
    /// tags leave no room.
    pub fn tag(mut self, (at, radius): ((f64, f64), f64), text: impl Into<String>) -> Self {
        self.tags.push((at, radius, text.into()));
        self
    }

    fn scales(&self) -> (Scale, Scale) {
        let (extent, padding) = match &self.heat_map {
            Some(heat_map) => (heat_map.corners.to_vec(), 0.0),
            None => (self.series.iter().flat_map(Series::extent).collect(), 0.04),
        };
        let x = self.x.fit(extent.iter().map(|point| point.0), padding);
        (x, self.y.fit(extent.iter().map(|point| point.1), padding))
    }

    fn x_marks(&self, scale: Scale, area: Area) -> Vec<(f32, String)> {
        self.x.marks(scale, area.width / 75.0)
    }

    fn y_marks(&self, scale: Scale, area: Area) -> Vec<(f32, String)> {
        self.y.marks(scale, area.height / 55.0)
    }

    /// The room needed to the left of, above, to the right of and below a plot of this size.
    pub(crate) fn margins(&self, area: Area) -> [f32; 4] {
        let frame = self.frame(area);
        let room = |text: &str, room: f32| if text.is_empty() { 0.0 } else { room };
        let (x_marks, y_marks) = (self.x_marks(frame.x, area), self.y_marks(frame.y, area));
        let y_names = text::widest(y_marks.iter().map(|(_, name)| name), SMALL);
        let last_name = x_marks.last().map_or("", |(_, name)| name);
        let bar = self.heat_map.as_ref().map_or(0.0, HeatMap::bar_room);
        let below = room(last_name, LINE_HEIGHT) + room(&self.x.label, LABEL_ROOM);
        [
            room(&self.y.label, LABEL_ROOM) + y_names + if y_names > 0.0 { 8.0 } else { 0.0 },
            room(&self.title, TITLE_ROOM),
            bar.max(text::width(last_name, SMALL) / 2.0),
            below + room(&self.note, LINE_HEIGHT),
        ]
        .map(|margin| (margin + MARGIN).ceil())
    }

    fn frame(&self, area: Area) -> Frame {
        let (mut x, mut y) = self.scales();
        if self.equal_scales {
            let (width, height) = (f64::from(area.width), f64::from(area.height));
            let unit = (x.span() / width).max(y.span() / height);
            (x, y) = (x.widened_to(unit * width), y.widened_to(unit * height));
        }
        Frame { area, x, y }
    }

    pub(crate) fn draw(&self, area: Area, shapes: &mut Vec<Shape>) {
        let frame = self.frame(area);
        self.draw_axes(frame, shapes);
        if let Some(heat_map) = &self.heat_map {
            shapes.push(Shape::Clipped { area, shapes: Vec::from_iter(heat_map.draw(frame)) });
            heat_map.draw_bar(area, shapes);
        }
        shapes.push(area.outline(Color::GREY));

        let mut palette = (0..).map(Color::group);
        let mut color = |series: &Series| series.color.or_else(|| palette.next());
        let series: Vec<_> = self.series.iter().filter_map(|s| Some((s, color(s)?))).collect();
        let mut drawn = Vec::new();
        series.iter().for_each(|(series, color)| series.draw(frame, *color, &mut drawn));
        let legend = legend::draw(&series, area, &drawn);
        // The spare room keeps markers on the border whole.
        shapes.push(Shape::Clipped { area: area.grown(3.0), shapes: drawn });
        self.draw_tags(frame, shapes);
        shapes.extend(legend);
    }

    fn draw_tags(&self, frame: Frame, shapes: &mut Vec<Shape>) {
        let mut taken: Vec<Area> = Vec::new();
        for (at, radius, text) in &self.tags {
            let Some((x, y)) = frame.place(*at) else { continue };
            let (width, height) = (text::width(text, SMALL) + 5.0, SMALL + 3.0);
            let radius = frame.place_x(at.0 + radius).map_or(0.0, |rim| (rim - x).abs()) + 4.0;
            let (dx, dy) = (radius + width / 2.0, radius + height / 2.0);
            let shifts = [(0.0, 0.0), (0.0, -dy), (0.0, dy), (dx, 0.0), (-dx, 0.0)];
            let spot = |&(dx, dy): &(f32, f32)| Area {
                left: x + dx - width / 2.0,
                top: y + dy - height / 2.0,
                width,
                height,
            };
            let mut spots = shifts[usize::from(radius < 1.5 * height)..].iter().map(spot);
            if let Some(area) = spots.find(|spot| !taken.iter().any(|other| other.overlaps(*spot)))
            {
                let (x, y) = area.centre();
                let points = vec![(area.left + 3.0, y), (area.right() - 3.0, y)];
                shapes.push(Shape::Line {
                    points,
                    color: Color::WHITE,
                    width: height,
                    dashed: false,
                });
                shapes.push(
                    Text { color: Color::INK, ..Text::new(text, (x, y), SMALL, Anchor::Middle) }
                        .into(),
                );
                taken.push(area);
            }
        }
    }

    fn draw_axes(&self, Frame { area, x, y }: Frame, shapes: &mut Vec<Shape>) {
        for (share, name) in self.x_marks(x, area) {
            let x = area.left + share * area.width;
            shapes.push(Shape::rule([(x, area.top), (x, area.bottom() + 3.0)], Color::GRID));
            shapes.push(Text::new(&name, (x, area.bottom() + 12.0), SMALL, Anchor::Middle).into());
        }
        for (share, name) in self.y_marks(y, area) {
            let y = area.bottom() - share * area.height;
            shapes.push(Shape::rule([(area.left - 3.0, y), (area.right(), y)], Color::GRID));
            shapes.push(Text::new(&name, (area.left - 6.0, y), SMALL, Anchor::End).into());
        }
        let [left, _, _, below] = self.margins(area).map(|margin| margin - MARGIN);
        let ((middle, level), foot) = (area.centre(), area.bottom() + below - 6.0);
        let label_level = if self.note.is_empty() { foot } else { foot - LINE_HEIGHT };
        let centred = |content, at, size| Text::new(content, at, size, Anchor::Middle);
        let texts = [
            centred(&self.title, (middle, area.top - 13.0), NORMAL + 1.0),
            centred(&self.x.label, (middle, label_level), NORMAL),
            centred(&self.note, (middle, foot), SMALL),
            Text {
                upwards: true,
                ..centred(&self.y.label, (area.left - left + 8.0, level), NORMAL)
            },
        ];
        shapes.extend(texts.into_iter().filter(|text| !text.content.is_empty()).map(Shape::Text));
    }
}
