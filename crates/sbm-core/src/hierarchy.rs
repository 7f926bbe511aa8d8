//! Partitions that lie one inside another.

use crate::{Error, Partition, UNASSIGNED};

/// Levels of communities, coarsest first. Each community lies within one of the level before, and a
/// node without a community has none further down.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hierarchy {
    levels: Vec<Partition>,
}

impl Hierarchy {
    /// Takes the levels with their numbers.
    ///
    /// # Errors
    ///
    /// If there are none, they differ in length, or one does not lie within the one before.
    pub fn new(levels: Vec<Partition>) -> Result<Self, Error> {
        Error::check_length("levels", levels.len().max(1), levels.len())?;
        for (level, [coarse, fine]) in (1..).zip(levels.array_windows()) {
            Error::check_length("labels", coarse.node_count(), fine.node_count())?;
            let parents = parents(fine, coarse);
            if fine.assigned().any(|(node, own)| coarse.get(node) != Some(parents[own as usize])) {
                return Err(Error::NotNested { level });
            }
        }
        Ok(Self { levels })
    }

    /// The levels, coarsest first. There is at least one.
    pub fn levels(&self) -> &[Partition] {
        &self.levels
    }

    /// For each community of `level`, the one that holds it in the level before: [`UNASSIGNED`] for
    /// an empty one, and in level 0. Panics if there is no such level, as slices do.
    pub fn parents(&self, level: usize) -> Vec<u32> {
        let fine = &self.levels[level];
        match level.checked_sub(1) {
            Some(above) => parents(fine, &self.levels[above]),
            None => vec![UNASSIGNED; fine.community_count()],
        }
    }
}

impl From<Partition> for Hierarchy {
    fn from(only: Partition) -> Self {
        Self { levels: vec![only] }
    }
}

fn parents(fine: &Partition, coarse: &Partition) -> Vec<u32> {
    let mut parents = vec![UNASSIGNED; fine.community_count()];
    fine.assigned().for_each(|(node, own)| parents[own as usize] = coarse[node]);
    parents
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_must_lie_within_one_another() {
        let of = |levels: [[u32; 4]; 2]| {
            Hierarchy::new(levels.map(|labels| Partition::new(labels.into())).into())
        };
        assert_eq!(
            of([[1, 1, 0, 0], [0, 3, 1, UNASSIGNED]]).unwrap().parents(1),
            [1, 0, UNASSIGNED, 1]
        );
        assert!(of([[1, 1, 0, 0], [0, 1, 1, 2]]).is_err());
        assert!(of([[1, 1, 0, UNASSIGNED], [0, 0, 1, 2]]).is_err());
        assert!(Hierarchy::new(Vec::new()).is_err());
    }
}
