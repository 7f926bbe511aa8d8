//! The labels that guide a search, joined to the nodes by name.

use sbm_core::{KnownLabels, Memberships, Partition};
use sbm_io::limits::LARGEST_KEPT_NUMBER;
use sbm_io::{Labels, Matched, Names};

use crate::Error;

/// Known and earlier labels, in the numbering of the input.
#[derive(Debug, Default)]
pub struct Guides {
    /// The classes of the known nodes.
    pub known: Option<KnownLabels>,
    /// All their classes, if some have several.
    pub known_memberships: Option<Memberships>,
    /// An earlier result.
    pub start: Option<Partition>,
    /// Its levels, if it has them.
    pub start_levels: Vec<Partition>,
    /// The user's name for each community, unless they are plain numbers.
    pub class_names: Option<Names>,
}

/// How well a table of labels fits the input.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Join {
    /// The nodes that got a label.
    pub labelled: usize,
    /// Their classes.
    pub classes: usize,
    /// The nodes that the table lacks.
    pub missing: usize,
    /// The table's nodes that the input lacks.
    pub unknown: usize,
    /// The first of those.
    pub first_unknown: Option<String>,
}

impl Guides {
    /// Takes an earlier result, whose numbers or names the communities keep unless some are known.
    ///
    /// # Errors
    ///
    /// If it labels none of the `nodes`.
    pub fn start_from(&mut self, labels: &Labels, nodes: &Names) -> Result<Join, Error> {
        let (Matched { partition, classes, mut levels, .. }, join) = joined(labels, nodes)?;
        let numbers = as_numbers(&classes);
        if self.known.is_none() {
            self.class_names = numbers.is_none().then_some(classes);
        }
        self.start =
            Some(numbers.iter().fold(partition, |start, numbers| start.relabelled(numbers)));
        // The level that was the result may have names, which do not read as numbers.
        for level in levels.iter_mut().filter(|level| level.assigned().count() < join.labelled) {
            self.start.iter().for_each(|start| level.clone_from(start));
        }
        self.start_levels = levels;
        Ok(join)
    }

    /// Takes the known labels, whose classes name the communities.
    ///
    /// # Errors
    ///
    /// If they label none of the `nodes`.
    pub fn know(&mut self, labels: &Labels, nodes: &Names) -> Result<Join, Error> {
        let (Matched { partition, classes, memberships, .. }, join) = joined(labels, nodes)?;
        self.known_memberships = memberships;
        (self.known, self.class_names) = (Some(partition.into()), Some(classes));
        Ok(join)
    }
}

fn joined(labels: &Labels, nodes: &Names) -> Result<(Matched, Join), Error> {
    let matched = labels.matched(nodes);
    let Matched { missing, unknown, ref partition, ref classes, .. } = matched;
    let (labelled, first_unknown) = (partition.assigned().count(), matched.first_unknown.clone());
    if labelled == 0 {
        return Err(Error::NothingJoined { example: first_unknown });
    }
    let join = Join { labelled, classes: classes.len(), missing, unknown, first_unknown };
    Ok((matched, join))
}

fn as_numbers(classes: &Names) -> Option<Vec<u32>> {
    let number = |text: String| {
        let number = text.parse::<u32>().ok()?;
        (number <= LARGEST_KEPT_NUMBER && number.to_string() == text).then_some(number)
    };
    (0..classes.len()).map(|class| number(classes.text(class))).collect()
}
