//! The table of communities.

use sbm_core::UNASSIGNED;
use sbm_io::{Output, Table, Values};

use crate::{Error, Found, Named, Profile};

/// What stands between the names in a cell.
const AND: &str = "; ";

impl<F: Found> Named<'_, F> {
    /// Writes a row for each community of the result or of `all_levels`, with its
    /// [profile](Profile): `community`, `level`, `size`, `parent`, `central`, `inside`, `confidence`
    /// and `closest`.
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
        Ok(Table::default()
            .column("community", community)
            .column("level", Values::Counts(&counts(|level, _| level as u32 + 1)))
            .column("size", Values::Counts(&counts(|_, own| own.size as u32)))
            .column("parent", parent)
            .column("central", Values::Texts(&central))
            .column("inside", Values::Shares(&shares(|own| own.inside)))
            .column("confidence", Values::Shares(&shares(|own| own.confidence)))
            .column("closest", Values::Texts(&closest))
            .write(output)?)
    }
}

/// Among several names, one that holds the separator is quoted as in CSV.
fn joined(names: Vec<String>) -> String {
    let is_alone = names.len() == 1;
    let quoted = |name: String| match !is_alone && (name.contains(AND) || name.starts_with('"')) {
        true => format!("\"{}\"", name.replace('"', "\"\"")),
        false => name,
    };
    names.into_iter().map(quoted).collect::<Vec<_>>().join(AND)
}
