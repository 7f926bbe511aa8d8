//! linfa's traits, so that a [`Clusterer`] can stand where k-means or DBSCAN does.

use linfa::traits::{Fit, PredictInplace, Transformer};
use linfa::{DatasetBase, Float};
use ndarray::{Array1, Array2, ArrayBase, Axis, Data, Ix2};

use super::space::Space;
use super::{CheckedClusterer, Clusterer, Clustering, Error};

/// A fitted clustering. It puts a new point in the cluster of the nearest point that it was fitted
/// on, and predicts `usize::MAX` for a point with a NaN or the wrong number of coordinates.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    space: Space,
    /// The fitted points that have a cluster, and those clusters.
    members: Array2<f32>,
    labels: Vec<u32>,
    clustering: Clustering,
}

impl Model {
    /// The clusters of the points that the model was fitted on.
    pub fn clustering(&self) -> &Clustering {
        &self.clustering
    }
}

fn placed_rows(points: &Array2<f32>) -> impl Iterator<Item = usize> {
    (0..points.nrows()).filter(|&row| !points.row(row).iter().any(|value| value.is_nan()))
}

impl<F: Float, D: Data<Elem = F>, T> Fit<ArrayBase<D, Ix2>, T, Error> for CheckedClusterer {
    type Object = Model;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Model, Error> {
        let (space, clustering) = self.run(&dataset.records.view())?;
        let space =
            space.ok_or(Error::Settings("precomputed distances cannot place a new point"))?;
        let points = space.place(&dataset.records.view());
        let members =
            placed_rows(&points).filter_map(|row| Some((row, clustering.partition().get(row)?)));
        let (rows, labels): (Vec<_>, _) = members.unzip();
        Ok(Model { space, members: points.select(Axis(0), &rows), labels, clustering })
    }
}

impl<F: Float, D: Data<Elem = F>> PredictInplace<ArrayBase<D, Ix2>, Array1<usize>> for Model {
    fn predict_inplace(&self, points: &ArrayBase<D, Ix2>, clusters: &mut Array1<usize>) {
        *clusters = Array1::from_elem(points.nrows(), usize::MAX);
        if points.ncols() != self.space.columns() {
            return;
        }
        let points = self.space.place(&points.view());
        let rows: Vec<usize> = placed_rows(&points).collect();
        let nearest =
            sbm_neighbors::nearest(self.members.view(), points.select(Axis(0), &rows).view());
        for (row, member) in rows.into_iter().zip(nearest.unwrap_or_default()) {
            clusters[row] = self.labels[member as usize] as usize;
        }
    }

    fn default_target(&self, points: &ArrayBase<D, Ix2>) -> Array1<usize> {
        Array1::zeros(points.nrows())
    }
}

impl<F: Float, D: Data<Elem = F>>
    Transformer<&ArrayBase<D, Ix2>, Result<Array1<Option<usize>>, Error>> for Clusterer
{
    fn transform(&self, points: &ArrayBase<D, Ix2>) -> Result<Array1<Option<usize>>, Error> {
        let found = self.cluster(points)?;
        Ok((0..points.nrows()).map(|row| Some(found.partition().get(row)? as usize)).collect())
    }
}
