use crate::{Graph, Partition, UNASSIGNED};

/// The classes of the nodes whose answer is known. Methods keep these nodes where they are, and
/// number their communities as the classes are numbered.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KnownLabels(Partition);

impl KnownLabels {
    /// A class, counted from 0, or `None` for every node.
    pub fn new(classes: impl IntoIterator<Item = Option<u32>>) -> Self {
        Self(Partition::new(classes.into_iter().map(|class| class.unwrap_or(UNASSIGNED)).collect()))
    }

    /// One more than the largest class.
    pub fn class_count(&self) -> usize {
        self.0.community_count()
    }

    /// The class of `node`, if it is known.
    pub fn get(&self, node: usize) -> Option<u32> {
        self.0.get(node)
    }

    /// The classes as a partition in which the other nodes are unassigned.
    pub fn partition(&self) -> &Partition {
        &self.0
    }

    /// For each node of `graph`, whether its connected component holds a known node.
    pub fn reach(&self, graph: &Graph) -> Vec<bool> {
        self.reach_among(&graph.components())
    }

    /// As [`KnownLabels::reach`], given the nodes' components. A node in none is not reached.
    pub fn reach_among(&self, components: &Partition) -> Vec<bool> {
        let mut reached = vec![false; components.community_count()];
        for component in self.0.assigned().filter_map(|(node, _)| components.get(node)) {
            reached[component as usize] = true;
        }
        let reaches = |&component: &u32| reached.get(component as usize) == Some(&true);
        components.labels().iter().map(reaches).collect()
    }
}

impl From<Partition> for KnownLabels {
    fn from(partition: Partition) -> Self {
        Self(partition)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_without_a_component_is_not_reached() {
        let known = KnownLabels::new([Some(0), None, Some(1), None, Some(0)]);
        let components = Partition::new(vec![0, 0, UNASSIGNED, 1]);
        assert_eq!(known.reach_among(&components), [true, true, false, false]);
    }
}
