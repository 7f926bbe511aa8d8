//! A result together with what it is a result of.

use sbm_core::{EdgeSource, Partition};
use sbm_detect::Detection;
use sbm_io::{Names, name_new_classes};

use crate::{Error, Found};

/// The communities of a graph or the clusters of points, with the names of its nodes.
#[derive(Debug, Clone)]
pub struct Named<'a, F = Detection> {
    pub(crate) found: &'a F,
    pub(crate) edges: &'a dyn EdgeSource,
    pub(crate) names: &'a Names,
    /// The name of each community of the result, unless they are numbers.
    pub(crate) classes: Option<Vec<String>>,
}

impl<'a, F: Found> Named<'a, F> {
    /// `classes` name the first communities, as [`Guides`](crate::Guides) has them.
    ///
    /// # Errors
    ///
    /// If the result, the edges and the names are not of the same nodes.
    pub fn new(
        found: &'a F,
        edges: &'a dyn EdgeSource,
        names: &'a Names,
        classes: Option<&Names>,
    ) -> Result<Self, Error> {
        sbm_core::Error::check_length(
            "labels",
            edges.node_count(),
            found.partition().node_count(),
        )?;
        sbm_core::Error::check_length("names", edges.node_count(), names.len())?;
        let classes = classes.map(|classes| {
            let each = Partition::new((0..found.partition().community_count() as u32).collect());
            let (names, places) = name_new_classes(classes, &each);
            places.labels().iter().map(|&place| names.text(place as usize)).collect()
        });
        Ok(Self { found, edges, names, classes })
    }

    /// The name of a community in one of the levels.
    pub(crate) fn community(&self, level: usize, number: u32) -> String {
        let classes = self.classes.as_ref().filter(|_| level == self.found.level());
        classes
            .and_then(|names| names.get(number as usize).cloned())
            .unwrap_or_else(|| number.to_string())
    }

    /// A name that no other node has.
    pub(crate) fn node(&self, node: u32) -> String {
        String::from_utf8_lossy(&self.names.id(node as usize)).into_owned()
    }
}

/// `text` on one line of at most this many characters, with nothing that a terminal would act on.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let is_cut = text.chars().nth(most).is_some();
    let letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    letters.take(most - usize::from(is_cut)).chain(is_cut.then_some('…')).collect()
}
