//! What a caller can ask of the search, and the one place where that is checked.

use sbm_convex::Convex;
use sbm_core::random::DEFAULT_SEED;
use serde::{Deserialize, Serialize};
use spectral_bh::regular::{Degrees, Search};
use triplet_embed::Trainer;

use crate::policy::TIGHT_LIMIT;
use crate::{Method, Refinement};

/// The options of a [`Detector`](crate::Detector), as a plain value that can be stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Exactly this many communities.
    pub communities: Option<usize>,
    /// Seeks roles in place of communities: groups whose members link to the same kinds of node.
    pub roles: bool,
    /// Lets a node be in several communities: see [`Detection::memberships`](crate::Detection::memberships).
    pub overlapping: bool,
    /// Where the first partition comes from.
    pub method: Method,
    /// What improves it.
    pub refinement: Refinement,
    /// The trainer of the triplet embedding.
    #[serde(with = "TrainerName")]
    pub trainer: Trainer,
    /// Maximises modularity at this resolution, as Leiden does, with the weights as they are given.
    /// The communities are then returned even where the graph has no structure.
    pub resolution: Option<f64>,
    /// Gives this level, counted from 1 at the coarsest, in place of the default one.
    pub level: Option<usize>,
    /// Seeks every level below the result, which can take as long again. Otherwise only the one that
    /// was found on the way is kept. A level implies this, and a greatest size decides it.
    pub all_levels: bool,
    /// Smaller communities join their likeliest neighbour, or are dissolved if they have none.
    pub min_size: Option<usize>,
    /// Larger communities are split along the hierarchy, and further where they must be.
    pub max_size: Option<usize>,
    /// The seed of every random choice.
    pub seed: u64,
    /// For [`Method::Convex`].
    pub convex: ConvexOptions,
    /// For [`Method::Regular`].
    pub regular: RegularOptions,
}

/// The parameters of [`Method::Convex`], as [`Convex`] explains them.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConvexOptions {
    /// The price of a pair within a cluster.
    pub lambda: Option<f64>,
    /// The clusters' sizes.
    pub sizes: Option<Vec<usize>>,
    /// The price of a node in a cluster.
    pub outlier_penalty: Option<f64>,
    /// The most iterations.
    pub max_iterations: Option<usize>,
}

/// The parameters of [`Method::Regular`].
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RegularOptions {
    /// Each node's neighbours on its own side, and on the other.
    pub degrees: Option<(usize, usize)>,
    /// Whether to search below the spectral bound however long it takes.
    pub no_limit: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Trainer", rename_all = "lowercase")]
enum TrainerName {
    Pooled,
    Sgd,
}

/// Why options were refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionsError {
    /// No communities were asked for.
    #[error("the number of communities must be at least 1")]
    NoCommunities,
    /// The resolution is not a positive number.
    #[error("the resolution must be positive and finite")]
    Resolution,
    /// A resolution came with another method than multilevel moves, or with known labels.
    #[error("only the multilevel method takes a resolution, and without known labels")]
    ResolutionUnused,
    /// Roles came with a resolution, or with a method or refinement that knows only communities.
    #[error(
        "roles cannot be found by modularity, the majority rule, the triplet embedding or an exact method"
    )]
    RolesUnused,
    /// Overlap came with something that knows only partitions.
    #[error(
        "overlapping communities cannot go with roles, a resolution, levels, a limit on size or an exact method"
    )]
    OverlapUnused,
    /// Overlap came with a streamed graph.
    #[error("overlapping communities need the graph in memory")]
    OverlapNeedsMemory,
    /// A known node has several classes, and overlap was not asked for.
    #[error("a known node can have several classes only where communities overlap")]
    SeveralClasses,
    /// The level or a limit on size is 0, or the least size exceeds the greatest.
    #[error("a level and a size must be at least 1, and the least size at most the greatest")]
    SizeRange,
    /// A level or a limit on size came with something else that fixes the groups.
    #[error(
        "a level or a limit on size cannot go with a number of communities, known labels, roles or an exact method"
    )]
    SizeUnused,
    /// A level came with a greatest size, which picks the level itself.
    #[error("a greatest size picks its own level")]
    LevelUnused,
    /// The parameters of this method came without it.
    #[error("the parameters of the {0} method need that method")]
    ParametersUnused(Method),
    /// An exact method came with known or earlier labels.
    #[error("the {0} method takes no known labels and no start")]
    LabelsUnused(Method),
    /// An exact method came with a refinement.
    #[error("the {0} method refines its own result")]
    RefinementUnused(Method),
    /// [`Method::Spread`] came without labels.
    #[error("the spread method needs known labels or a start")]
    NothingToSpread,
    /// [`Method::Regular`] came with another number of communities than two.
    #[error("the regular method finds exactly 2 communities")]
    NotTwoSides,
    /// This method cannot read a streamed graph.
    #[error("the {0} method needs the graph in memory")]
    NeedsMemory(Method),
}

/// What comes with the options.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Inputs {
    pub known: bool,
    pub start: bool,
    pub streamed: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            communities: None,
            roles: false,
            overlapping: false,
            method: Method::default(),
            refinement: Refinement::default(),
            trainer: Trainer::default(),
            resolution: None,
            level: None,
            all_levels: false,
            min_size: None,
            max_size: None,
            seed: DEFAULT_SEED,
            convex: ConvexOptions::default(),
            regular: RegularOptions::default(),
        }
    }
}

impl Options {
    /// The first fault, if there is one.
    pub(crate) fn check(
        &self,
        Inputs { known, start, streamed }: Inputs,
    ) -> Result<(), OptionsError> {
        use {Method::*, OptionsError::*};
        let (method, exact, labels) = (self.method, self.is_exact(), known || start);
        let is_refined = match self.refinement {
            Refinement::Auto | Refinement::None => false,
            refinement => (method, refinement) != (Regular, Refinement::Majority),
        };
        let moves = matches!(method, Auto | Multilevel) && !known;
        let shapes = [self.level, self.min_size, self.max_size];
        let is_fixed = self.communities.is_some() || known || self.roles || exact;
        let faults = [
            (
                shapes.contains(&Some(0)) || self.min_size > self.max_size.or(Some(usize::MAX)),
                SizeRange,
            ),
            (is_fixed && shapes != [None; 3], SizeUnused),
            (self.level.is_some() && self.max_size.is_some(), LevelUnused),
            (
                self.overlapping
                    && (self.roles
                        || exact
                        || self.resolution.is_some()
                        || self.all_levels
                        || shapes != [None; 3]),
                OverlapUnused,
            ),
            (self.overlapping && streamed, OverlapNeedsMemory),
            (self.communities == Some(0), NoCommunities),
            (self.resolution.is_some_and(|r| !(r.is_finite() && r > 0.0)), Resolution),
            (self.resolution.is_some() && !moves, ResolutionUnused),
            (
                self.roles
                    && (exact
                        || method == Triplet
                        || self.resolution.is_some()
                        || self.refinement == Refinement::Majority),
                RolesUnused,
            ),
            (method != Convex && self.convex != ConvexOptions::default(), ParametersUnused(Convex)),
            (
                method != Regular && self.regular != RegularOptions::default(),
                ParametersUnused(Regular),
            ),
            (exact && labels, LabelsUnused(method)),
            (exact && is_refined, RefinementUnused(method)),
            (exact && streamed, NeedsMemory(method)),
            (method == Spread && !labels, NothingToSpread),
            (method == Regular && self.communities.unwrap_or(2) != 2, NotTwoSides),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1))
    }

    /// Whether the method comes with a proof, and so needs the graph just as it was given.
    pub fn is_exact(&self) -> bool {
        matches!(self.method, Method::Convex | Method::Regular)
    }

    pub(crate) fn seeks_all_levels(&self) -> bool {
        self.max_size.map_or(self.all_levels || self.level.is_some(), |most| most > TIGHT_LIMIT)
    }

    pub(crate) fn convex_solver(&self) -> Convex {
        let ConvexOptions { lambda, sizes, outlier_penalty, max_iterations } = &self.convex;
        let mut solver = Convex::default().seed(self.seed);
        solver = self.communities.into_iter().fold(solver, Convex::communities);
        solver = lambda.iter().copied().fold(solver, Convex::lambda);
        solver = sizes.as_deref().into_iter().fold(solver, Convex::sizes);
        solver = outlier_penalty.iter().copied().fold(solver, Convex::outlier_penalty);
        max_iterations.iter().copied().fold(solver, Convex::max_iterations)
    }

    pub(crate) fn regular_search(&self) -> Search {
        let degrees = self.regular.degrees.map(|(d1, d2)| Degrees { d1, d2 });
        let limit = self.regular.no_limit.then_some(f64::INFINITY);
        limit.into_iter().fold(Search::default().degrees(degrees).seed(self.seed), Search::limit)
    }
}
