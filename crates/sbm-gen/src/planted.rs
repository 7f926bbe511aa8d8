use sbm_core::random::DEFAULT_SEED;

use crate::error::{require, require_nodes};
use crate::{BlockModel, Degrees, Error, Sample};

/// The symmetric block model, by mean degree and signal-to-noise ratio.
///
/// `k` blocks of equal size (to within one node) have probability `a/n` inside and `b/n` across,
/// where the degree is `(a + (k−1)b)/k` and the SNR is `(a−b)²/(k(a + (k−1)b))`. An SNR of 0, or
/// one block, gives a random graph. The default is 1,000 nodes, two blocks, degree 4 and SNR 1.6.
#[derive(Debug, Clone, PartialEq)]
pub struct Planted {
    pub(crate) nodes: usize,
    pub(crate) communities: usize,
    pub(crate) degree: f64,
    pub(crate) snr: f64,
    assortative: bool,
    two_mode: bool,
    pub(crate) degrees: Degrees,
    seed: u64,
}

impl Default for Planted {
    fn default() -> Self {
        Self {
            nodes: 1_000,
            communities: 2,
            degree: 4.0,
            snr: 1.6,
            assortative: true,
            two_mode: false,
            degrees: Degrees::Even,
            seed: DEFAULT_SEED,
        }
    }
}

impl Planted {
    /// The number of nodes.
    pub fn nodes(self, nodes: usize) -> Self {
        Self { nodes, ..self }
    }

    /// The number of blocks.
    pub fn communities(self, communities: usize) -> Self {
        Self { communities, ..self }
    }

    /// The mean degree.
    pub fn degree(self, degree: f64) -> Self {
        Self { degree, ..self }
    }

    /// The signal-to-noise ratio before any degree correction. The Kesten–Stigum threshold is 1.
    pub fn snr(self, snr: f64) -> Self {
        Self { snr, ..self }
    }

    /// Whether edges prefer the inside of blocks (the default) or avoid it.
    pub fn assortative(self, assortative: bool) -> Self {
        Self { assortative, ..self }
    }

    /// Whether half of each block is on either of two sides, and all edges join the sides. The
    /// degree and the SNR stay as they are.
    pub fn two_mode(self, two_mode: bool) -> Self {
        Self { two_mode, ..self }
    }

    /// The degree correction. The default is none.
    pub fn degrees(self, degrees: Degrees) -> Self {
        Self { degrees, ..self }
    }

    /// The seed of the sample.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// `(a, b)`: the probabilities inside and across blocks, times the number of nodes.
    ///
    /// It fails where the SNR is more than the degree can carry, since `a` or `b` would be negative.
    pub fn rates(&self) -> Result<(f64, f64), Error> {
        let Self { communities, degree, snr, .. } = *self;
        require(communities >= 1, "the number of communities", 0.0, "at least 1")?;
        require(degree >= 0.0 && degree.is_finite(), "the degree", degree, "a number from 0 up")?;
        require(snr >= 0.0, "the SNR", snr, "a number from 0 up")?;
        if communities == 1 {
            return Ok((degree, degree));
        }
        let others = (communities - 1) as f64;
        let (sign, most) =
            if self.assortative { (1.0, degree) } else { (-1.0, degree / others.powi(2)) };
        require(snr <= most, "the SNR", snr, format_args!("at most {most} at degree {degree}"))?;
        let signal = sign * (snr * degree).sqrt();
        Ok(((degree + others * signal).max(0.0), (degree - signal).max(0.0)))
    }

    /// The same model in general form. It fails where a probability would not be between 0 and 1.
    pub fn model(&self) -> Result<BlockModel, Error> {
        let Self { nodes, communities, .. } = *self;
        require_nodes(nodes)?;
        sbm_core::Error::check_groups(communities, nodes)?;
        let (a, b) = self.rates()?;
        let blocks = communities << u8::from(self.two_mode);
        let size = |block| nodes / blocks + usize::from(block < nodes % blocks);
        let sizes: Vec<usize> = (0..blocks).map(size).collect();
        let (inside, across) = (a / nodes as f64, b / nodes as f64);
        let model = if self.two_mode {
            BlockModel::two_mode(&sizes, 2.0 * inside, 2.0 * across)?
        } else {
            BlockModel::diagonal(&sizes, &vec![inside; communities], across)?
        };
        Ok(model.degrees(self.degrees.clone()).seed(self.seed))
    }

    /// Draws a graph, as [`BlockModel::sample`] does.
    pub fn sample(&self) -> Result<Sample, Error> {
        self.model()?.sample()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_give_back_the_degree_and_the_snr() {
        for (k, assortative) in [(2, true), (2, false), (5, true), (3, false)] {
            let model = Planted::default().communities(k).degree(9.0).assortative(assortative);
            let ((a, b), k) = (model.rates().unwrap(), k as f64);
            assert!((a + (k - 1.0) * b - 9.0 * k).abs() < 1e-12);
            assert!(((a - b).powi(2) / (9.0 * k * k) - 1.6).abs() < 1e-12);
            assert_eq!(a > b, assortative);
        }
    }

    #[test]
    fn two_modes_keep_the_degree_and_the_mixing() {
        let model =
            Planted::default().nodes(30_000).communities(3).degree(9.0).snr(4.0).two_mode(true);
        let stream = model.degrees(Degrees::PowerLaw(3.0)).model().unwrap().stream().unwrap();
        let (edges, truth) = (stream.batches().flatten().collect::<Vec<_>>(), stream.truth());
        assert_eq!(truth.sizes(), [10_000; 3]);
        let sources: std::collections::HashSet<_> = edges.iter().map(|edge| edge.0).collect();
        assert!(edges.iter().all(|edge| !sources.contains(&edge.1)));
        let inside = edges.iter().filter(|edge| truth[edge.0 as usize] == truth[edge.1 as usize]);
        assert!(edges.len().abs_diff(135_000) < 2_000 && inside.count().abs_diff(105_000) < 2_000);
    }

    #[test]
    fn many_blocks_take_linear_time() {
        let sample =
            Planted::default().nodes(500_001).communities(50_000).snr(0.0).sample().unwrap();
        assert_eq!(sample.truth.sizes()[..2], [11, 10]);
        assert!(sample.graph.edge_count().abs_diff(1_000_000) < 5_000);
    }

    #[test]
    fn impossible_parameters_are_quoted() {
        let message = |model: Planted| model.sample().unwrap_err().to_string();
        assert_eq!(
            message(Planted::default().snr(5.0)),
            "the SNR is 5, but must be at most 4 at degree 4"
        );
        assert!(message(Planted::default().nodes(4).snr(1.0)).contains("inside a block is 1.5"));
        assert!(message(Planted::default().degree(f64::NAN)).contains("degree is NaN"));
    }
}
