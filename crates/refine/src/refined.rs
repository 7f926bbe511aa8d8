use sbm_core::{Partition, UNASSIGNED};
use sbm_model::{BlockFit, Evidence};

/// Each node's confidence, and its runner-up.
pub(crate) type Likeliest = (Vec<f32>, Vec<(u32, f32)>);

pub(crate) const NO_RUNNER_UP: (u32, f32) = (UNASSIGNED, 0.0);

/// A partition under a fitted block model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Refined {
    /// Each node's most probable group, numbered as in the start. A group can end up empty.
    pub partition: Partition,
    /// The probability of that group under the model; NaN for an unassigned node.
    pub confidence: Vec<f32>,
    /// Its next most probable group and that probability; `UNASSIGNED` and 0 where there is none.
    pub runner_up: Vec<(u32, f32)>,
    /// The model fitted to the partition.
    pub fit: BlockFit,
    /// The [estimate](Evidence::estimate) of the evidence, if there is one.
    pub estimate: Option<f64>,
    /// Passes over the graph.
    pub sweeps: usize,
    /// Whether the iteration settled before its cap.
    pub converged: bool,
}

impl Refined {
    /// How much the model explains.
    pub fn evidence(&self) -> Evidence {
        Evidence { bound: self.fit.evidence(), estimate: self.estimate }
    }
}
