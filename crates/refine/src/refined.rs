use sbm_core::Partition;
use sbm_model::{BlockFit, Evidence};

/// A partition under a fitted block model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Refined {
    /// Each node's most probable group, numbered as in the start. A group can end up empty.
    pub partition: Partition,
    /// The probability of that group under the model; NaN for an unassigned node.
    pub confidence: Vec<f32>,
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
