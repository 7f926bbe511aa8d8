use sbm_core::random::DEFAULT_SEED;
use sbm_core::{EdgeSource, Graph, Partition, UNASSIGNED};

use crate::operator::Operator;
use crate::solver::{self, BULK_TOLERANCE, Goal};
use crate::{Error, Spectrum};

/// The edge of a random graph's bulk wavers on the scale n^-⅔. This many such units keep false
/// alarms rare.
const EDGE_MARGIN: f64 = 0.55;
/// In small graphs the edge lies further in, and below this many nodes no margin is needed.
const SMALL_GRAPH: f64 = 50.0;
const ROUNDING: f64 = 1e-5;
/// A mode that covers less than this share of a fair group is a speck, such as a stray clique.
const SPECK: f64 = 0.02;

/// The Bethe Hessian of a graph. The matrix is never formed.
///
/// Each step of its solver takes O((n + m)·k) time for k modes, in 8·k bytes a node, and about
/// ln n / ln SNR steps are needed. Results repeat at any thread count.
#[derive(Debug, Clone)]
pub struct BetheHessian<'g> {
    operator: Operator<'g>,
    seed: u64,
}

impl<'g> BetheHessian<'g> {
    /// The Hessian at r² = Σd²/Σd − 1, or its weighted form if the graph has weights, which may be
    /// negative. Nothing is kept per edge of a streamed graph. If its edges cannot be read, the
    /// solvers fail.
    pub fn new(graph: &'g dyn EdgeSource) -> Self {
        Self { operator: Operator::new(graph, None), seed: DEFAULT_SEED }
    }

    /// The Hessian of measurements that may be negative: one for each arc of `graph`, the same in
    /// both directions. Every negative eigenvalue is then structure, the first included.
    pub fn signed(graph: &'g Graph, measurements: &[f32]) -> Result<Self, Error> {
        sbm_core::Error::check_length("measurements", graph.targets().len(), measurements.len())?;
        if let Some(row) = measurements.iter().position(|value| !value.is_finite()) {
            return Err(sbm_core::Error::NotFinite { row }.into());
        }
        Ok(Self { operator: Operator::new(graph, Some(measurements)), seed: DEFAULT_SEED })
    }

    /// The Hermitian Hessian of weights that are opposite in the two directions of an edge, such as its
    /// [heading](sbm_core::heading). Its modes come in pairs, and show groups that edges pass through in
    /// turn. They all count as [disassortative](crate::Side::Disassortative).
    pub fn skew(graph: &'g dyn EdgeSource) -> Self {
        let mut hessian = Self::new(graph);
        hessian.operator.skew = true;
        hessian
    }

    /// Seeds the starting vectors and the rounding.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How far below zero an eigenvalue must lie to count as structure.
    pub fn margin(&self) -> f64 {
        let nodes = self.operator.diagonal.len().max(1) as f64;
        EDGE_MARGIN * nodes.powf(-2.0 / 3.0) * (1.0 - SMALL_GRAPH / nodes).max(0.0) + ROUNDING
    }

    /// Every eigenvalue of H(r) and H(−r) below −[`margin`](Self::margin). Structure with an SNR
    /// under about 1.1 can be missed. If there are more than `most`, the solver stops as soon as
    /// it has proved that, and returns `most + 1` rough ones.
    pub fn count(&self, most: usize) -> Result<Spectrum, Error> {
        self.outliers(Goal::All { most: most.min(self.operator.diagonal.len()) })
    }

    /// As [`count`](Self::count), in a quarter of the time where there is nothing to find. Structure
    /// with an SNR under about 1.8 can be missed.
    pub fn count_clear(&self, most: usize) -> Result<Spectrum, Error> {
        self.outliers(Goal::Clear { most: most.min(self.operator.diagonal.len()) })
    }

    /// The `count` lowest eigenvalues of H(r), negative or not, each to a residual of `tolerance`
    /// (relative, for those far from 0).
    /// Single precision allows a tolerance down to about 0.002, which fixes an isolated
    /// eigenvalue to five digits.
    pub fn lowest(&self, count: usize, tolerance: f64) -> Result<Spectrum, Error> {
        sbm_core::Error::check_groups(count, self.operator.diagonal.len())?;
        let pairs = solver::largest(&self.operator, count, tolerance, self.seed);
        self.operator.check()?;
        Ok(Spectrum::new(&self.operator.linked, pairs?, false))
    }

    /// The modes that best tell `groups` groups apart, as a spectrum and positions in it: the
    /// lowest of H(r) and H(−r) together, specks aside, or those of H(r) where too few are negative.
    pub fn modes_for(&self, groups: usize) -> Result<(Spectrum, Vec<usize>), Error> {
        let placed = self.operator.linked.iter().filter(|&&linked| linked).count();
        sbm_core::Error::check_groups(groups, placed)?;
        let leading: Vec<usize> = (0..groups).collect();
        let mut asked = groups;
        loop {
            let spectrum = self.outliers(Goal::Leading(asked))?;
            let found = spectrum.modes().len();
            if found < groups {
                return Ok((self.lowest(groups, BULK_TOLERANCE)?, leading));
            }
            let broad = (0..found).filter(|&mode| spectrum.spread(mode) * groups as f64 > SPECK);
            let broad: Vec<usize> = broad.take(groups).collect();
            if broad.len() == groups {
                return Ok((spectrum, broad));
            } else if found < asked || asked > groups + 16 {
                return Ok((spectrum, leading));
            }
            asked = 2 * asked + 2;
        }
    }

    /// Up to `groups` groups from the eigenvectors. Isolated nodes stay unassigned.
    /// Fails if `groups` is 0 or exceeds the other nodes.
    pub fn partition(&self, groups: usize) -> Result<Partition, Error> {
        let (spectrum, modes) = self.modes_for(groups)?;
        // A component that no chosen mode touches has zero rows, but is not isolated.
        let labels = spectrum.partition(&modes, groups, self.seed)?.into_labels();
        let labels = labels.into_iter().enumerate().map(|(node, label)| {
            if label == UNASSIGNED && self.operator.linked[node] { 0 } else { label }
        });
        Ok(Partition::new(labels.collect()))
    }

    fn outliers(&self, goal: Goal) -> Result<Spectrum, Error> {
        let pairs = solver::outliers(&self.operator, goal, 1.0 + self.margin(), self.seed);
        self.operator.check()?;
        Ok(Spectrum::new(&self.operator.linked, pairs?, true))
    }
}
