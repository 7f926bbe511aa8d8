//! The summary, the report and the picture of clustered points.

use std::cmp::Reverse;

use ndarray::Array2;
use sbm_core::{EdgeSource, Embedding, Hierarchy, UNASSIGNED};
use sbm_detect::points::{self, Clustering, Method, Metric};
use sbm_io::{NamedPoints, Names};
use sbm_plot::{Axis, Color, Figure, Panel, Series};
use serde_json::{Value, json};

use crate::map::around;
use crate::named::shortened;
use crate::{Error, Found, summary};

/// A legend names no more clusters than this, and a picture tags no more than that.
const MOST_LISTED: (usize, usize) = (10, 300);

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
    /// Whether the picture of these points needs a [map](Clustering::map): it does unless they have one or two coordinates.
    pub fn needs_map(read: &NamedPoints, metric: Metric) -> bool {
        read.points.dim().1 > 2 || metric == Metric::Precomputed
    }

    /// What was found, a sentence each.
    pub fn summary(&self) -> Vec<String> {
        let mut sizes = self.found.partition().sizes();
        sizes.retain(|&size| size > 0);
        sizes.sort_unstable_by_key(|&size| Reverse(size));
        let each = summary::list(&sizes, "points");
        let mut lines = vec![match sizes[..] {
            [] => "no point has a cluster".into(),
            [_] if self.found.supported_clusters() == 1 => {
                "no structure: the points form one cluster".into()
            }
            [size] => format!("found 1 cluster of {size} points"),
            _ => format!("found {} clusters {each}", sizes.len()),
        }];
        lines.extend(summary::levels(self, "clusters"));
        lines.extend((self.outliers() > 0).then(|| {
            format!(
                "outliers, which lie much farther from others than is usual in their cluster: {}",
                self.outliers()
            )
        }));
        lines.extend(
            (self.unassigned() > 0)
                .then(|| format!("points without a cluster: {}", self.unassigned())),
        );
        lines
    }

    /// The number of points whose outlier score is above ½.
    pub fn outliers(&self) -> usize {
        self.found.outlier_scores().iter().filter(|&&score| score > points::OUTLIER).count()
    }

    /// The number of points without a cluster.
    pub fn unassigned(&self) -> usize {
        self.found.partition().node_count() - self.found.partition().assigned().count()
    }

    /// The result and its settings as JSON.
    pub fn report(&self) -> Value {
        let Self { read, found, .. } = self;
        json!({
            "points": read.points.dim().0,
            "dimensions": read.points.dim().1,
            "communities": found.partition().community_count(),
            "supported_communities": found.supported_clusters(),
            "structure": found.supported_clusters() > 1,
            "sizes": found.partition().sizes(),
            "unassigned": self.unassigned(),
            "outliers": self.outliers(),
            "level": found.level() + 1,
            "levels": found.levels().iter().map(|level| level.occupied()).collect::<Value>(),
            "method": self.method.name(),
            "metric": self.metric.name(),
            "standardized": self.standardize,
            "converged": found.converged(),
            "seed": self.seed,
        })
    }

    /// The points by cluster, named by the known `classes`: at their own coordinates, or on the map.
    ///
    /// # Errors
    ///
    /// If it [needs a map](Clusters::needs_map), and none was made.
    pub fn picture(&self, classes: Option<&Names>) -> Result<Figure, Error> {
        let (read, found) = (self.read, self.found.partition());
        let places = self.coordinates().ok_or(Error::NoMap)?;
        let axis = |column: usize| Axis::new(read.columns[column].trim_matches('"'));
        let mut panel = match read.points.dim().1 {
            _ if Self::needs_map(read, self.metric) => {
                Panel::new(Axis::new("").bare(), Axis::new("").bare())
                    .note("A map: near points are alike, but areas and long distances mean little.")
            }
            1 => Panel::new(axis(0), Axis::new("row")),
            _ => Panel::new(axis(0), axis(1)),
        };
        panel = if self.has_one_unit() { panel.equal_scales() } else { panel };
        panel = panel
            .series(Series::dots(places.iter().copied()).groups(found.labels().iter().copied()));
        let name = |cluster: u32| match (cluster as usize, classes) {
            _ if cluster == UNASSIGNED => "none".into(),
            (class, Some(classes)) if class < classes.len() => shortened(&classes.text(class), 24),
            (_, Some(_)) => "new".into(),
            (number, None) => number.to_string(),
        };
        let mut groups: Vec<_> =
            (0..).zip(found.members()).filter(|group| !group.1.is_empty()).collect();
        groups.sort_by_key(|group| Reverse(group.1.len()));
        for (cluster, members) in groups.iter().take(MOST_LISTED.1).filter(|_| groups.len() > 1) {
            panel = panel.tag(around(members, |point| places[point as usize], 0.9), name(*cluster));
        }
        let sizes = groups
            .iter()
            .map(|group| (group.0, group.1.len()))
            .filter(|_| groups.len() <= MOST_LISTED.0);
        for (cluster, size) in
            sizes.chain([(UNASSIGNED, self.unassigned())]).filter(|own| own.1 > 0)
        {
            panel = panel.series(
                Series::dots([])
                    .color(Color::group(cluster))
                    .label(format!("{} ({size})", name(cluster))),
            );
        }
        let (points, clusters) = (found.node_count(), groups.len());
        let title = format!(
            "{points} points in {clusters} cluster{}",
            if clusters == 1 { "" } else { "s" }
        );
        Ok(Figure::new([panel]).panel_size(760, 620).title(title))
    }

    fn has_one_unit(&self) -> bool {
        let is_plain = || {
            self.read.points.dim().1 == 2
                && !self.standardize
                && points::uneven_scales(&self.read.points).is_none()
        };
        Self::needs_map(self.read, self.metric) || is_plain()
    }

    /// Where each point is drawn. A single coordinate is set against the row.
    fn coordinates(&self) -> Option<Vec<(f64, f64)>> {
        let rows = match Self::needs_map(self.read, self.metric) {
            true => self.found.map()?.view().mapv(f64::from),
            false => self.read.points.to_dense(),
        };
        let mut places = vec![(0.0, 0.0); rows.nrows()];
        for (row, point) in self.read.order.iter().map(|&point| point as usize).enumerate() {
            places[point] = (rows[(point, 0)], rows.get((point, 1)).copied().unwrap_or(row as f64));
        }
        Some(places)
    }
}

impl Found for Clusters<'_> {
    fn hierarchy(&self) -> &Hierarchy {
        self.found.hierarchy()
    }

    fn level(&self) -> usize {
        self.found.level()
    }

    fn confidence_at(&self, _: &dyn EdgeSource, level: usize) -> Result<Vec<f32>, Error> {
        Ok(self.found.confidence_at(level))
    }

    fn sentences(&self, _: &dyn EdgeSource) -> Result<Vec<String>, Error> {
        Ok(self.summary())
    }

    fn nouns(&self) -> [&'static str; 3] {
        ["Cluster", "clusters", "point"]
    }

    fn places(&self) -> Option<Embedding> {
        let places = self.coordinates()?.into_iter().map(<[f64; 2]>::from);
        let mut places = Array2::from(places.collect::<Vec<_>>());
        places -= &places.row(0).to_owned();
        let reaches = places
            .fold_axis(ndarray::Axis(0), f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
        places /= &if self.has_one_unit() {
            reaches.mapv(|_| reaches[0].max(reaches[1]))
        } else {
            reaches
        };
        Embedding::new(places.mapv(|value| value as f32)).ok()
    }
}
