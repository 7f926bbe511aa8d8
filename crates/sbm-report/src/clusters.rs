//! The report and the picture of clustered points.

use sbm_core::UNASSIGNED;
use sbm_detect::points::{self, Clustering, Method, Metric};
use sbm_io::{NamedPoints, Names};
use sbm_plot::{Axis, Color, Figure, Panel, Series};
use serde_json::{Value, json};

use crate::Error;

/// Points with their clusters.
#[derive(Debug, Clone, Copy)]
pub struct Clusters<'a> {
    /// The points.
    pub read: &'a NamedPoints,
    /// Their clusters.
    pub found: &'a Clustering,
    /// The method that found them.
    pub method: Method,
    /// Its distance.
    pub metric: Metric,
    /// Whether the columns were standardized first.
    pub standardize: bool,
    /// Its seed.
    pub seed: u64,
}

impl Clusters<'_> {
    /// A summary or a legend names no more clusters than this.
    pub const MOST_LISTED: usize = 10;

    /// The number of points without a cluster.
    pub fn unassigned(&self) -> usize {
        self.found.partition().node_count() - self.found.partition().assigned().count()
    }

    /// The result and its settings as JSON.
    pub fn report(&self) -> Value {
        let Self { read, found, .. } = self;
        json!({
            "points": read.points.nrows(),
            "dimensions": read.points.ncols(),
            "communities": found.partition().community_count(),
            "supported_communities": found.supported_clusters(),
            "structure": found.supported_clusters() > 1,
            "sizes": found.partition().sizes(),
            "unassigned": self.unassigned(),
            "method": self.method.name(),
            "metric": self.metric.name(),
            "standardized": self.standardize,
            "converged": found.converged(),
            "seed": self.seed,
        })
    }

    /// The points by cluster, with the known `classes` in the legend. Beyond two dimensions it shows
    /// the first two principal components.
    ///
    /// # Errors
    ///
    /// If the points cannot be projected.
    pub fn picture(&self, classes: Option<&Names>) -> Result<Figure, Error> {
        let (Self { read, metric, standardize, .. }, found) = (*self, self.found.partition());
        let rows = read.points.outer_iter();
        let axis = |column: usize| Axis::new(read.columns[column].trim_matches('"'));
        let (places, panel): (Vec<_>, _) = match read.points.ncols() {
            1 => (
                rows.zip(0..).map(|(row, number)| (row[0], f64::from(number))).collect(),
                Panel::new(axis(0), Axis::new("row")),
            ),
            2 => {
                let panel = Panel::new(axis(0), axis(1));
                let same_unit = !standardize && points::uneven_scales(read.points.view()).is_none();
                (
                    rows.map(|row| (row[0], row[1])).collect(),
                    if same_unit { panel.equal_scales() } else { panel },
                )
            }
            _ => {
                let [x, y] = ["first", "second"]
                    .map(|nth| Axis::new(format!("{nth} principal component")).bare());
                (
                    points::project(read.points.view(), metric, standardize)?,
                    Panel::new(x, y).equal_scales(),
                )
            }
        };
        let mut panel = panel.series(Series::dots(places).groups(found.labels().iter().copied()));
        let mut sizes: Vec<(u32, usize)> = (0..).zip(found.sizes()).collect();
        if sizes.len() <= Self::MOST_LISTED {
            sizes.push((UNASSIGNED, self.unassigned()));
            for (cluster, size) in sizes.into_iter().filter(|&(_, size)| size > 0) {
                let name = match (cluster as usize, classes) {
                    _ if cluster == UNASSIGNED => "none".into(),
                    (class, Some(classes)) if class < classes.len() => classes.text(class),
                    (_, Some(_)) => "new".into(),
                    (number, None) => number.to_string(),
                };
                let entry = Series::dots([]).color(Color::group(cluster));
                panel = panel.series(entry.label(format!("{name} ({size})")));
            }
        }
        let (points, clusters) = (found.node_count(), found.community_count());
        let title = format!(
            "{points} points in {clusters} cluster{}",
            if clusters == 1 { "" } else { "s" }
        );
        Ok(Figure::new([panel]).panel_size(720, 540).title(title))
    }
}
