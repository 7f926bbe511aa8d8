//! What the methods for exact recovery prove, and where they stop.

use std::fmt;

use sbm_convex::Solution;
use spectral_bh::regular::Degrees;

/// What is proved about a [`Detection`](crate::Detection).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Proof {
    /// The convex program's solution, on the nodes that have edges.
    Convex(Solution),
    /// The degrees that every node has on the two sides, if the partition has such degrees.
    Regular(Option<Degrees>),
}

impl Proof {
    /// Whether the partition is proved to be optimal, or to fit the regular model.
    pub fn is_certified(&self) -> bool {
        match self {
            Self::Convex(solution) => solution.certified,
            Self::Regular(degrees) => degrees.is_some(),
        }
    }
}

/// A limit that the convex or the regular method has met.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// The graph has structure, but not of the heterogeneous model's kind or strength.
    NotForConvex,
    /// At the given λ and outlier penalty, every node is best left alone.
    NoClusters,
    /// The graph has no regular sides, or none with the degrees asked for.
    NoSides,
    /// It has more than one pair.
    ManySides,
    /// The search ended without an answer.
    Undecided,
    /// The graph is past the limit of the search below the spectral bound.
    OutOfReach,
    /// The auto method left that search out, and the regular method would not.
    NotSought,
}

impl fmt::Display for Caveat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotForConvex => "the convex method wants dense clusters of even degrees, so the auto method suits this graph better",
            Self::NoClusters => "no cluster is worth its price; a lower λ or outlier penalty would keep some",
            Self::NoSides => "no partition gives every node the same d1 and d2, or those asked for",
            Self::ManySides => "at this degree many other partitions fit as well",
            Self::Undecided => "the search neither found regular sides nor ruled them out",
            Self::OutOfReach => "two exact sides may still hide below the spectral bound; the graph is past the limit of that search",
            Self::NotSought => "the graph is regular, so it may still hide two exact sides; the regular method looks for them",
        })
    }
}
