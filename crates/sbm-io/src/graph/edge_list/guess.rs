//! Tests ends that only their place in the table has chosen against what the columns hold.

use std::collections::BTreeSet;

use super::columns::{Columns, named_weight};
use crate::error::{ErrorKind, malformed};
use crate::graph::weight::{read_sign, sign_word};
use crate::names::KeySet;
use crate::text::{
    Decimal, Row, Sample, Schema, column_name, counts_up, is_distinct, is_integer, is_missing,
    is_time, listed,
};

/// Fewer rows than this can be all alike, or all different, by chance.
const FEWEST_TELLING_ROWS: usize = 10;
/// A column with no more values than this, as of months or kinds of relation, may only sort the rows.
const FEW_VALUES: usize = 12;
/// The fewest rows that each of those has on average.
const ROWS_PER_VALUE: usize = 5;
/// Columns further right are not weighed as ends.
const MOST_RIVALS: usize = 100;

/// A table's first rows.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub header: &'a [Vec<u8>],
    pub rows: &'a [Row],
    pub schema: &'a Schema,
}

/// An end that is none if all rows go on as the first ones do. In a large graph, those may well
/// belong to one hub, or name no node twice.
pub(super) struct Suspect {
    end: usize,
    pattern: Pattern,
    holds: bool,
    cause: String,
}

enum Pattern {
    Few {
        values: BTreeSet<u32>,
        most: usize,
    },
    /// Each id is in one row only. Unless the ids count the rows, none is at the other end either,
    /// as those of a tree are.
    Distinct {
        own: KeySet,
        others: KeySet,
        counts: bool,
    },
}

impl Cells<'_> {
    fn values(&self, column: usize) -> BTreeSet<&[u8]> {
        self.rows.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell)).collect()
    }

    fn shared(&self, first: usize, second: usize) -> usize {
        self.values(first).intersection(&self.values(second)).count()
    }

    /// Whether two columns name much the same things.
    fn are_alike(&self, first: usize, second: usize) -> bool {
        3 * self.shared(first, second) > self.values(first).len().max(self.values(second).len())
    }

    fn holds_times(&self, column: usize) -> bool {
        let values = self.values(column);
        !values.is_empty() && values.into_iter().all(is_time)
    }

    /// One bad cell among such words is a fault to report, and so is a dash among numbers.
    pub fn holds_sign_words(&self, column: usize) -> bool {
        let values = self.values(column);
        let is_size =
            |cell: &&[u8]| Decimal::is_number(cell) && !matches!(read_sign(cell), Ok(0.0));
        values.iter().any(|cell| sign_word(cell).is_some()) && !values.iter().any(is_size)
    }

    /// Zeros and ones alone may as well be ids.
    pub fn holds_correlations(&self, column: usize) -> bool {
        let size = |cell| Some(Decimal::Either.read(cell).ok()??.abs());
        let sizes: Vec<_> = self.values(column).into_iter().filter_map(size).collect();
        // Rounding can take a correlation just past 1.
        sizes.iter().all(|&size| size < 1.001) && sizes.iter().any(|size| size.fract() > 0.0)
    }

    pub fn holds_numbers(&self, column: usize) -> bool {
        let values = self.values(column);
        !values.is_empty() && values.into_iter().all(Decimal::is_number)
    }

    fn may_be_end(&self, column: usize) -> bool {
        let values = self.values(column);
        let is_id = |cell: &&[u8]| is_integer(cell) || !Decimal::is_number(cell);
        values.len() > 1 && values.iter().all(is_id) && !self.holds_times(column)
    }

    /// Whether pandas' index only names the rows, so that the next two columns are the ends.
    pub fn index_names_rows(&self, first: usize, second: usize) -> Result<bool, ErrorKind> {
        let is_key = is_distinct(self.rows, 0) && self.shared(0, first) == 0;
        match (self.are_alike(0, first), self.are_alike(first, second)) {
            _ if !self.may_be_end(second) && self.may_be_end(0) && !is_key => Ok(false),
            _ if is_key || self.holds_times(0) => Ok(true),
            (with_index, without) if with_index != without => Ok(without),
            _ => {
                let [index, first, second] =
                    [0, first, second].map(|column| column_name(self.header, column));
                Err(ErrorKind::Columns(format!(
                    "cannot tell whether the index {index} and {first} are the ends, or {first} \
                     and {second}"
                )))
            }
        }
    }

    /// Refuses ends that make a graph which no one means, if other columns could be the ends.
    pub fn check(&self, columns: Columns, width: usize) -> Result<Option<Suspect>, ErrorKind> {
        let names_columns = |&column: &usize| {
            let names = self.values(column);
            names.len() > 2
                && names
                    .iter()
                    .all(|name| self.header.iter().any(|own| own == name && !is_integer(own)))
        };
        if let Some(column) = (0..width.min(MOST_RIVALS)).find(names_columns) {
            return Err(malformed(format!(
                "{} repeats the header, as in a matrix, but a matrix has its names first and then \
                 nothing but numbers",
                column_name(self.header, column)
            )));
        }
        // Weights are no ends, even where they are ignored.
        let third = columns.unnamed_third(self.header, width);
        let third = third.filter(|&third| Sample::is_numeric(self.rows, third));
        let weight = named_weight(self.header).or(third);
        let others = columns.others(self.header, width).take(MOST_RIVALS);
        let others = others.filter(|&column| Some(column) != weight);
        let rivals: Vec<_> = others.filter(|&column| self.may_be_end(column)).collect();
        if rivals.is_empty() {
            return Ok(None);
        }
        let (ends, name) = (columns.ends, |column| column_name(self.header, column));
        let cause = |column, fault: &str| {
            let rivals = listed(&rivals.iter().copied().map(name).collect::<Vec<_>>());
            let ([source, target], column) = (ends.map(name), name(column));
            format!(
                "{source} and {target} may not be the ends, as {column} {fault} (the table also \
                 has {rivals})"
            )
        };
        let refuse = |column, fault: &str| Err(ErrorKind::Columns(cause(column, fault)));
        if let Some(end) = ends.into_iter().find(|&end| self.holds_times(end)) {
            return refuse(end, "holds dates");
        }
        if self.rows.len() < FEWEST_TELLING_ROWS {
            return Ok(None);
        }
        if self.shared(ends[0], ends[1]) == 0 {
            for &rival in &rivals {
                // Numbers are alike by chance.
                let has_words = !self.values(rival).into_iter().all(is_integer);
                if let Some(end) =
                    ends.into_iter().find(|&end| has_words && self.are_alike(end, rival))
                {
                    return refuse(end, &format!("shares its names with {} instead", name(rival)));
                }
            }
        }
        // A folder's name does not say where its column stood.
        let is_key = |column: &&usize| self.schema.keys.contains(column);
        if let Some(&key) =
            rivals.iter().find(is_key).filter(|_| self.shared(ends[0], ends[1]) == 0)
        {
            return refuse(key, "names the folders and may have stood before them");
        }
        let suspect = |end: usize, pattern, fault| Suspect {
            end,
            pattern,
            holds: true,
            cause: cause(ends[end], fault),
        };
        let rival_values = rivals.iter().map(|&rival| self.values(rival).len()).max().unwrap_or(1);
        let most = FEW_VALUES.min(self.rows.len() / ROWS_PER_VALUE).min(rival_values - 1);
        let few = (0..2).find(|&end| self.values(ends[end]).len() <= most);
        let few = few.filter(|_| !self.are_alike(ends[0], ends[1])).map(|end| {
            suspect(end, Pattern::Few { values: BTreeSet::new(), most }, "has only a few values")
        });
        let distinct = (0..2).find(|&end| is_distinct(self.rows, ends[end])).map(|end| {
            let (own, others) = Default::default();
            let counts = counts_up(self.rows, ends[end]) && !counts_up(self.rows, ends[1 - end]);
            suspect(end, Pattern::Distinct { own, others, counts }, "differs in every row")
        });
        Ok(few.or(distinct))
    }
}

impl Suspect {
    pub fn watch(&mut self, edges: &[(u32, u32)]) {
        let mut ends = edges.iter().map(|&(a, b)| if self.end == 0 { (a, b) } else { (b, a) });
        self.holds = self.holds
            && ends.all(|(id, other)| match &mut self.pattern {
                Pattern::Few { values, most } => {
                    values.insert(id);
                    values.len() <= *most
                }
                Pattern::Distinct { own, others, counts } => {
                    let is_new = !own.contains(id);
                    own.insert(id);
                    others.insert(other);
                    is_new && (*counts || !(own.contains(other) || others.contains(id)))
                }
            });
    }

    /// After the last row.
    pub fn verdict(self) -> Result<(), ErrorKind> {
        if self.holds { Err(ErrorKind::Columns(self.cause)) } else { Ok(()) }
    }
}
