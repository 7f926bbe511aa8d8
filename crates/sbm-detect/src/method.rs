//! The choices that a caller can make by name.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where the first partition comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Runs the methods that suit the graph and keeps the result with the most evidence.
    #[default]
    Auto,
    /// The triplet-loss embedding.
    Triplet,
    /// The eigenvectors of the Bethe Hessian.
    Bethe,
    /// Multilevel moves, or for roles splits and mergers.
    Multilevel,
    /// The convex relaxation, for up to 4,000 nodes, with a proof of optimality where it can.
    Convex,
    /// The two sides of a regular block model, checked node by node.
    Regular,
    /// Known or earlier labels, spread to the nodes around them. It needs such labels.
    Spread,
}

/// What improves the first partition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Refinement {
    /// Belief propagation where it can help, else moves.
    #[default]
    Auto,
    /// Nothing.
    None,
    /// The majority rule.
    Majority,
    /// Belief propagation, for up to 64 communities.
    #[serde(rename = "bp")]
    BeliefPropagation,
    /// Moves under the fitted rates.
    Moves,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Triplet => "triplet",
            Self::Bethe => "bethe",
            Self::Multilevel => "multilevel",
            Self::Convex => "convex",
            Self::Regular => "regular",
            Self::Spread => "spread",
        })
    }
}

impl fmt::Display for Refinement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::None => "none",
            Self::Majority => "majority",
            Self::BeliefPropagation => "bp",
            Self::Moves => "moves",
        })
    }
}
