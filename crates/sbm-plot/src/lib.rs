//! Charts and rasters as SVG or PNG, with no system fonts.
//!
//! A [`Figure`] is a grid of [`Panel`]s. A panel has two [`Axis`] values and holds any number of
//! [`Series`] over at most one [`HeatMap`]. A [`Sketch`] may stand beside them.
//!
//! ```
//! use sbm_plot::{Axis, Figure, Format, Panel, Series};
//!
//! let measured = Series::line([(1.0, 0.2), (1.6, 0.6), (3.0, 0.9)]).errors([0.05, 0.03, 0.01]);
//! let panel = Panel::new(Axis::new("signal-to-noise ratio"), Axis::new("overlap").range(0.0, 1.0))
//!     .series(measured.markers().label("measured"))
//!     .series(Series::vertical(1.0).label("threshold"));
//! let svg = Figure::new([panel]).title("Two blocks").render(Format::Svg)?;
//! assert!(svg.starts_with(b"<svg"));
//! # Ok::<(), sbm_plot::Error>(())
//! ```

mod axis;
mod bitmap;
mod color;
mod figure;
mod heat_map;
mod legend;
mod panel;
mod series;
mod shape;
mod sketch;
mod svg;
mod text;

pub use axis::Axis;
pub use color::Color;
pub use figure::{Error, Figure, Format};
pub use heat_map::HeatMap;
pub use panel::Panel;
pub use series::Series;
pub use sketch::Sketch;
