//! The table of communities.

use sbm_core::UNASSIGNED;
use sbm_io::{Output, Table, Values, joined};

use crate::{Error, Found, Named, Profile};

impl<F: Found> Named<'_, F> {
    /// Writes a row for each community of the result or of `all_levels`, with its
    /// [profile](Profile): `community`, `level`, `size`, `parent`, `central`, `inside`, `confidence`
    /// and `closest`, and where they may overlap `shared` and `overlaps`.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read, or the table cannot be written.
    pub fn describe(&self, all_levels: bool, output: Output) -> Result<(), Error> {
        let mut rows = Vec::new();
        for level in (0..self.found.levels().len())
            .filter(|&level| all_levels || level == self.found.level())
        {
            rows.extend(self.profiles(level)?.into_iter().map(|profile| (level, profile)));
        }
        let counts = |count: fn(usize, &Profile) -> u32| {
            rows.iter().map(|row| count(row.0, &row.1)).collect::<Vec<_>>()
        };
        let shares =
            |share: fn(&Profile) -> f32| rows.iter().map(|row| share(&row.1)).collect::<Vec<_>>();
        let texts = |names: &dyn Fn(usize, &Profile) -> Vec<String>| {
            rows.iter().map(|row| joined(names(row.0, &row.1))).collect::<Vec<_>>()
        };
        let (numbers, parents) =
            (counts(|_, own| own.number), counts(|_, own| own.parent.unwrap_or(UNASSIGNED)));
        let named = self.classes.as_ref().map(|_| {
            let parent = |level: usize, own: &Profile| {
                Vec::from_iter(own.parent.map(|parent| self.community(level - 1, parent)))
            };
            [texts(&|level, own| vec![self.community(level, own.number)]), texts(&parent)]
        });
        let [community, parent] = match &named {
            Some(named) => named.each_ref().map(|texts| Values::Texts(texts)),
            None => [Values::Counts(&numbers), Values::Counts(&parents)],
        };
        let central = texts(&|_, own| own.central.iter().map(|&node| self.node(node)).collect());
        let closest = texts(&|level, own| {
            own.closest.iter().map(|&other| self.community(level, other)).collect()
        });
        let overlaps = texts(&|level, own| {
            own.overlaps.iter().map(|&other| self.community(level, other)).collect()
        });
        let (levels, sizes, shared) = (
            counts(|level, _| level as u32 + 1),
            counts(|_, own| own.size as u32),
            counts(|_, own| own.shared as u32),
        );
        let (inside, confidence) = (shares(|own| own.inside), shares(|own| own.confidence));
        let mut table = Table::default()
            .column("community", community)
            .column("level", Values::Counts(&levels))
            .column("size", Values::Counts(&sizes))
            .column("parent", parent)
            .column("central", Values::Texts(&central))
            .column("inside", Values::Shares(&inside))
            .column("confidence", Values::Shares(&confidence))
            .column("closest", Values::Texts(&closest));
        if self.found.memberships().is_some() {
            table = table
                .column("shared", Values::Counts(&shared))
                .column("overlaps", Values::Texts(&overlaps));
        }
        Ok(table.write(output)?)
    }
}
