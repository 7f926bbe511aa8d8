//! What the tables and the page need of a result, whether of a graph or of points.

use sbm_core::{EdgeSource, Embedding, Hierarchy, Memberships, Partition};
use sbm_detect::{Detection, Pattern};
use sbm_model::Pooled;

use crate::{Error, summary};

/// Nested groups of nodes: a [`Detection`], or [`Clusters`](crate::Clusters).
pub trait Found: Sync {
    /// Its levels.
    fn hierarchy(&self) -> &Hierarchy;

    /// The place of the result among them.
    fn level(&self) -> usize;

    /// Each node's confidence in one of the levels.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    fn confidence_at(&self, edges: &dyn EdgeSource, level: usize) -> Result<Vec<f32>, Error>;

    /// What was found, a sentence each.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    fn sentences(&self, edges: &dyn EdgeSource) -> Result<Vec<String>, Error>;

    /// What a group is called at the start of a title, what several are, and what a member is.
    fn nouns(&self) -> [&'static str; 3];

    /// Two coordinates for each node, if it has a place of its own.
    fn places(&self) -> Option<Embedding> {
        None
    }

    /// Every group of each node, where they may overlap. There is then one level, which has the nodes' homes.
    fn memberships(&self) -> Option<&Memberships> {
        None
    }

    /// The members of each group of a level, whether it is their home or not.
    fn members(&self, level: usize) -> Vec<Vec<u32>> {
        self.memberships().map_or_else(|| self.levels()[level].members(), Memberships::members)
    }

    /// The levels, coarsest first.
    fn levels(&self) -> &[Partition] {
        self.hierarchy().levels()
    }

    /// The result.
    fn partition(&self) -> &Partition {
        &self.levels()[self.level()]
    }
}

impl Found for Detection {
    fn hierarchy(&self) -> &Hierarchy {
        self.hierarchy()
    }

    fn level(&self) -> usize {
        self.level()
    }

    fn confidence_at(&self, edges: &dyn EdgeSource, level: usize) -> Result<Vec<f32>, Error> {
        Ok(self.confidence_at(edges, level)?)
    }

    fn sentences(&self, edges: &dyn EdgeSource) -> Result<Vec<String>, Error> {
        Ok(summary::findings(self, false, Pooled::of(edges, self.partition())?.modularity(1.0)))
    }

    fn memberships(&self) -> Option<&Memberships> {
        self.memberships()
    }

    fn nouns(&self) -> [&'static str; 3] {
        if self.pattern() == Pattern::Roles {
            ["Role", "roles", "node"]
        } else {
            ["Community", "communities", "node"]
        }
    }
}
