use std::fmt;
use std::time::Duration;

use sbm_core::{EdgeSource, Hierarchy, Memberships, Partition, UNASSIGNED};
use sbm_model::{Blocks, Evidence, Pattern, Tilt};
use spectral_bh::Mode;

use crate::{Caveat, Error, Method, Proof, Refinement};

/// The communities of a graph, how sure they are, and how they were found.
#[derive(Debug, Clone)]
pub struct Detection {
    pub(crate) hierarchy: Hierarchy,
    pub(crate) level: usize,
    pub(crate) confidence: Vec<f32>,
    pub(crate) runner_up: Vec<(u32, f32)>,
    pub(crate) memberships: Option<Memberships>,
    pub(crate) verdict: Verdict,
    pub(crate) fragments: Vec<(u32, usize)>,
    pub(crate) model: Model,
    pub(crate) winner: Attempt,
    pub(crate) log: Log,
    pub(crate) proof: Option<Proof>,
}

/// The block model of a result.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// The edges within and between the communities, numbered as they are. The rates follow from these.
    pub blocks: Blocks,
    /// How the marks inside differ from the others. Its slope is 0 if weights and signs say nothing.
    pub tilt: Tilt,
    /// Whether some edges are between enemies.
    pub is_signed: bool,
    /// The nats of the evidence that the direction of the edges between groups gives.
    pub by_direction: f64,
}

/// Whether a graph has structure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It differs from a random graph with the same degrees by more than chance allows.
    Structure,
    /// It does not. Unless more was asked for, each component is one community, without confidence.
    Random,
    /// It has too few edges for any test. The partition is the best that there is.
    TooSmall,
}

/// One method's result.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Attempt {
    /// Where its first partition came from.
    pub method: Method,
    /// What refined it.
    pub refinement: Refinement,
    /// Whether its groups are communities or roles.
    pub pattern: Pattern,
    /// Its number of groups, fragments aside.
    pub communities: usize,
    /// How much it explains.
    pub evidence: Evidence,
    /// Whether its last iteration came to rest.
    pub converged: bool,
}

/// Something that a reader of the result should know.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// More communities were asked for than the graph shows.
    FewerSupported {
        /// The number that it shows.
        supported: usize,
    },
    /// A number of communities was asked for, and small detached pieces have none.
    FragmentsLeftOut {
        /// How many pieces.
        fragments: usize,
    },
    /// The evidence cannot judge so few cycles, but no rewiring of the graph is as modular.
    BeatsRewiring,
    /// The weights are like correlations between few observations, and the groups are within their noise.
    SamplingNoise,
    /// In such weights, some nodes resemble no group more than noise does, and have no community.
    Unrelated {
        /// How many.
        nodes: usize,
    },
    /// Weights, signs or layers differ from node to node and not from group to group, and were left out.
    OnlyTendencies,
    /// Nodes with edges have no community, because no known node is in their component.
    Unreached {
        /// How many.
        nodes: usize,
    },
    /// Communities were above the greatest size, and have been split.
    Divided {
        /// How many.
        communities: usize,
    },
    /// Nodes have no community, because theirs was below the least size and could join no neighbour.
    TooFewToMerge {
        /// How many.
        nodes: usize,
    },
    /// The graph may have more communities than were looked for.
    CountLimited {
        /// The most that were looked for.
        limit: usize,
    },
    /// The earlier result was refined and kept.
    StartKept,
    /// A fresh search did clearly better than the earlier result.
    StartReplaced,
    /// What the convex or the regular method could not do.
    Exact(Caveat),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::FewerSupported { supported } => {
                write!(
                    f,
                    "the graph shows only {supported} of the communities asked for; the other borders may be arbitrary"
                )
            }
            Self::FragmentsLeftOut { fragments } => {
                write!(f, "small detached pieces, left without a community: {fragments}")
            }
            Self::BeatsRewiring => write!(
                f,
                "these communities are clearer than in any random rewiring of the graph that was tried"
            ),
            Self::SamplingNoise => write!(
                f,
                "these weights behave like correlations, and unrelated series with as few observations would show groups as clear"
            ),
            Self::Unrelated { nodes } => {
                write!(f, "nodes that resemble no group more than unrelated series would: {nodes}")
            }
            Self::OnlyTendencies => write!(
                f,
                "weights, signs or layers were left out, as they only show each node's own tendency, such as being liked by all"
            ),
            Self::Unreached { nodes } => write!(f, "nodes that no known label reaches: {nodes}"),
            Self::Divided { communities } => write!(
                f,
                "communities that were split to meet the limit on size, whose new borders may be arbitrary: {communities}"
            ),
            Self::TooFewToMerge { nodes } => {
                write!(
                    f,
                    "nodes whose community was too small, and had no neighbour with room: {nodes}"
                )
            }
            Self::Exact(caveat) => caveat.fmt(f),
            Self::CountLimited { limit } => {
                write!(f, "there may be more communities than the {limit} that were looked for")
            }
            Self::StartKept => write!(f, "the earlier result still fits, and was refined"),
            Self::StartReplaced => write!(
                f,
                "a fresh search fits clearly better than the earlier result, and takes its numbers where it can"
            ),
        }
    }
}

/// What happened on the way.
#[derive(Debug, Clone, Default)]
pub(crate) struct Log {
    pub attempts: Vec<Attempt>,
    pub spectrum: Vec<Mode>,
    pub notes: Vec<Note>,
    pub phases: Vec<(&'static str, Duration)>,
}

impl Log {
    pub fn add_time(&mut self, phase: &'static str, elapsed: Duration) {
        tracing::debug!("{phase} took {:.3} s", elapsed.as_secs_f64());
        match self.phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += elapsed,
            None => self.phases.push((phase, elapsed)),
        }
    }
}

impl Detection {
    /// Each node's community. They are numbered from 0 by falling size, or as the known classes
    /// or the start are. A node about which the data says nothing is unassigned.
    pub fn partition(&self) -> &Partition {
        &self.levels()[self.level]
    }

    /// Where [overlap](crate::Options::overlapping) was asked for, every node's communities with their
    /// probabilities. If the graph shows no overlap, they are those of the search without it.
    ///
    /// [`Detection::partition`] then has each node's [home](Memberships::homes): of its likeliest communities, the
    /// one with most of its neighbours.
    pub fn memberships(&self) -> Option<&Memberships> {
        self.memberships.as_ref()
    }

    /// The probability of each node's community under the fitted model; NaN if it has none, or
    /// the graph was not divided because it looks random.
    pub fn confidence(&self) -> &[f32] {
        &self.confidence
    }

    /// The same for one of the [levels](Detection::levels), given the `edges` that were searched. For
    /// another level than the result's it takes a few passes, and the neighbours' communities as certain.
    ///
    /// # Errors
    ///
    /// If there is no such level, or the edges do not fit or cannot be read.
    pub fn confidence_at(&self, edges: &dyn EdgeSource, level: usize) -> Result<Vec<f32>, Error> {
        match self.levels().get(level) {
            _ if level == self.level => Ok(self.confidence.clone()),
            Some(other) => Ok(assessed(edges, other, (self.pattern(), self.verdict))?.0),
            None => Err(Error::NoSuchLevel { level: level + 1, levels: self.levels().len() }),
        }
    }

    /// Each node's likeliest other community, and its probability. A node has none if it is known, or
    /// nothing speaks for another, as where all its neighbours are sure to be in its own.
    pub fn runner_up(&self) -> (Partition, Vec<f32>) {
        let share =
            |&(next, share): &(u32, f32)| (next, if next == UNASSIGNED { f32::NAN } else { share });
        let (labels, shares) = self.runner_up.iter().map(share).unzip();
        (Partition::new(labels), shares)
    }

    /// The number of communities that have a member, fragments included.
    pub fn communities(&self) -> usize {
        self.memberships.as_ref().map_or_else(|| self.partition().occupied(), Memberships::occupied)
    }

    /// How many of the communities are small pieces, detached from the rest of the graph.
    pub fn fragments(&self) -> usize {
        self.fragments.len()
    }

    /// The nodes of each fragment, most first.
    pub fn fragment_sizes(&self) -> Vec<usize> {
        self.fragments.iter().map(|fragment| fragment.1).collect()
    }

    /// Their numbers as communities, in the same order.
    pub fn fragment_numbers(&self) -> Vec<u32> {
        self.fragments.iter().map(|fragment| fragment.0).collect()
    }

    /// Whether the graph has structure, looks random, or is too small to tell.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the verdict is [`Verdict::Structure`].
    pub fn has_structure(&self) -> bool {
        self.verdict == Verdict::Structure
    }

    /// Whether the groups are communities, or roles, which may avoid themselves.
    pub fn pattern(&self) -> Pattern {
        self.winner.pattern
    }

    /// The model fitted to [`Detection::partition`].
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Every level of structure, coarsest first. [`Detection::partition`] is one of them.
    pub fn levels(&self) -> &[Partition] {
        self.hierarchy.levels()
    }

    /// The same levels, each nested in the one before.
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    /// The place of [`Detection::partition`] among the levels, from 0.
    pub fn level(&self) -> usize {
        self.level
    }

    /// The attempt that gave this result.
    pub fn winner(&self) -> &Attempt {
        &self.winner
    }

    /// What is proved, where the convex or the regular method has tried to prove something.
    pub fn proof(&self) -> Option<&Proof> {
        self.proof.as_ref()
    }

    /// Every attempt, in the order in which they ran.
    pub fn attempts(&self) -> &[Attempt] {
        &self.log.attempts
    }

    /// The lowest eigenvalues of the Bethe Hessian; empty if they were not needed.
    pub fn spectrum(&self) -> &[Mode] {
        &self.log.spectrum
    }

    /// What else a reader should know.
    pub fn notes(&self) -> &[Note] {
        &self.log.notes
    }

    /// The time of each phase.
    pub fn phases(&self) -> &[(&'static str, Duration)] {
        &self.log.phases
    }
}

/// Each node's confidence, and its runner-up.
type Likeliest = (Vec<f32>, Vec<(u32, f32)>);

/// Those of `partition` as it stands. Where the graph looks random there are none.
pub(crate) fn assessed(
    edges: &dyn EdgeSource,
    partition: &Partition,
    (pattern, verdict): (Pattern, Verdict),
) -> Result<Likeliest, Error> {
    if verdict == Verdict::Random || partition.community_count() == 0 {
        return Ok(vec![(f32::NAN, (UNASSIGNED, 0.0)); partition.node_count()].into_iter().unzip());
    }
    let refined =
        refine::BlockMoves::default().rounds(0).pattern(pattern).refine(edges, partition)?;
    Ok((refined.confidence, refined.runner_up))
}
