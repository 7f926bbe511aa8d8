//! Tables with an edge in each row.

mod columns;
mod first_row;
mod footer;
mod guess;
mod kinds;
mod layout;

use std::ops::Range;

use super::batch::{Tag, UNDIRECTED};
use super::blocks::{self, Parsed, RowParser};
use super::sink::Item;
use super::weight::signed;
use super::{Direction, GraphReader, Nodes, Sink};
use crate::annotations::Key;
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::names::{Ids, Seen};
use crate::text::{Decimal, Dialect, Field, Sample, Text, cell, is_integer, is_no_name};
use crate::{Names, Numbering};
pub(super) use columns::{in_a_list, named_weight, names_an_edge};
use first_row::Guess;
use guess::Suspect;
use layout::{Layout, is_directed};

/// Fewer ids than this can all be numbers by chance.
pub(super) const FEWEST_TELLING_IDS: usize = 10;

pub(super) fn read(
    options: &GraphReader,
    sample: &Sample,
    mut text: Text,
    sink: &mut Sink,
) -> Result<Nodes> {
    let first_line = text.line_at(sample.rows.first().map_or(0, |row| row.start));
    let (mut layout, mut suspect) = Layout::choose(options, sample, &mut text, sink)?;
    let (mut ids, mut seen) = (Ids::default(), Seen::default());
    let mut weighted = false;
    let mut parse = |text: &mut Text, ids: &mut Ids, sink: &mut Sink| {
        blocks::parse(text, &layout, ids, |parsed| {
            seen.insert_ends(&parsed.pairs.keys);
            suspect.iter_mut().for_each(|suspect| suspect.watch(&parsed.pairs.keys));
            weighted |= !parsed.weights.is_empty();
            layout.deliver(parsed, sink)
        })
    };
    // Footers come from spreadsheets, whose tables have a header.
    text.holds_footer = !layout.header.is_empty();
    let mut doubtful_comment = parse(&mut text, &mut ids, sink)?;
    if std::mem::take(&mut text.holds_footer) {
        if sink.reading.entries > 0 {
            footer::check(&text, &layout, &ids)?;
        }
        doubtful_comment = parse(&mut text, &mut ids, sink)?.or(doubtful_comment);
    }
    suspect.map_or(Ok(()), Suspect::verdict)?;
    if layout.open_ended && weighted {
        (layout.columns.weight, layout.width) = (Some(2), 3);
    }

    if let Some(first) = layout.doubtful_row.take() {
        let [first_recurs, second_recurs] =
            first.ends.each_ref().map(|id| ids.get(id).is_some_and(|key| seen.contains(key)));
        let recurs = first_recurs || second_recurs;
        let alone = sink.reading.entries == 0;
        match first.guess {
            Guess::Header if !recurs => {}
            Guess::Sizes(edges) if edges == sink.reading.entries && !second_recurs => {
                sink.note("the first row gives the counts of nodes and edges");
            }
            Guess::Unknown if !recurs && !alone => {
                let row = first.ends.each_ref().map(|id| quoted(id)).join(", ");
                return Err(ErrorKind::AmbiguousHeader(row).at(first.line));
            }
            _ => {
                (layout.header, layout.kept) = Default::default();
                let fields: Vec<_> =
                    first.fields.iter().map(|cell| Field::from(&cell[..])).collect();
                let mut parsed = Parsed::default();
                layout.row(&fields, &ids, &mut parsed).map_err(|kind| kind.at(first.line))?;
                ids.insert(&mut parsed.pairs)?;
                seen.insert_ends(&parsed.pairs.keys);
                layout.deliver(&parsed, sink)?;
            }
        }
    }
    let (names, numbering) = Numbering::new(ids, seen);
    layout.describe(&text, sink);
    check_nodes(options, &layout, &names, sink)?;
    if let Some((line, mark)) = doubtful_comment.filter(|_| options.table.comments.is_none()) {
        // Between blanks any remark would pass as a row.
        let among_rows = line > first_line && layout.dialect.separator != b' ';
        if among_rows || names.find_text(|name| name.starts_with(&[mark])).is_some() {
            return Err(ErrorKind::AmbiguousComment(mark.into()).at(line));
        }
    }
    Ok((names, numbering))
}

/// Refuses nodes that show the table to be something else, and notes those that may be.
fn check_nodes(
    options: &GraphReader,
    layout: &Layout,
    names: &Names,
    sink: &mut Sink,
) -> Result<(), ErrorKind> {
    // A matrix with a column of remarks is no longer square, and its entries pass for ids.
    let unchosen = options.source.is_none() && options.target.is_none();
    let is_wide = layout.width as u64 >= sink.reading.entries.max(4);
    if unchosen
        && is_wide
        && names.len() < layout.width
        && 2 * sink.reading.loops > sink.reading.entries
    {
        let cause = "most rows join a node to itself, as if this were an adjacency matrix with a column too many";
        return Err(ErrorKind::Columns(cause.into()));
    }
    if let Some(gap) = names.find_text(is_no_name).map(quoted) {
        let word = names.find_text(|name| !is_no_name(name) && !Decimal::is_number(name));
        if word.is_none() && names.len() > FEWEST_TELLING_IDS {
            return Err(malformed(format!("the ids are numbers, but one end of an edge is {gap}")));
        }
        sink.note(format!("{gap} is a node's name, not a missing value"));
    }
    let is_marked = |name: &[u8]| matches!(name, [b'#' | b'%', b' ', ..]);
    if let Some(name) = names.find_text(is_marked).filter(|_| layout.splits_text) {
        sink.note(format!("{} and the like are names, not comments", quoted(name)));
    }
    Ok(())
}

impl Layout {
    fn deliver(&self, parsed: &Parsed, sink: &mut Sink) -> Result<(), ErrorKind> {
        if parsed.directed {
            sink.reading.direction = Direction::Directed;
        }
        let mut cells = parsed.cells.iter();
        sink.edges(parsed, &parsed.weights, |sink| {
            for (&column, cell) in self.kept.iter().zip(&mut cells) {
                sink.keep(Item::NextEdge, Key::new(&self.header[column], None), cell);
            }
        })
    }

    /// Takes what a row says beside its ends. Nothing is added unless all of it is sound.
    #[inline(always)]
    fn marks<'a>(
        &self,
        cell: impl Fn(usize) -> &'a [u8],
        parsed: &mut Parsed,
    ) -> Result<(), ErrorKind> {
        let mut weight = self.columns.weight.map(|column| self.weight(cell(column))).transpose()?;
        if let Some(column) = self.columns.sign {
            weight = Some(signed(weight.unwrap_or(1.0), self.sign(cell(column))?));
        }
        if self.columns.layer.or(self.direction).is_some() {
            let layer = self.columns.layer.map(|column| parsed.layers.number(cell(column)));
            let directed = self.direction.and_then(|column| is_directed(cell(column)));
            parsed.directed |= directed == Some(true);
            parsed
                .tags
                .push(layer.unwrap_or(Ok(0))? | (UNDIRECTED * Tag::from(directed == Some(false))));
        }
        parsed.weights.extend(weight);
        parsed.drops_signs |= self.ignored.iter().any(|&column| self.is_negative(cell(column)));
        Ok(())
    }

    fn has_marks(&self) -> bool {
        let columns = self.columns;
        columns.weight.or(columns.sign).or(columns.layer).or(self.direction).is_some()
    }

    fn describe(&self, text: &Text, sink: &mut Sink) {
        sink.reading.separator = self.splits_text.then_some(self.dialect.separator_name());
        sink.reading.header = Some(!self.header.is_empty());
        self.columns.describe(&self.header, self.width, &mut sink.reading);
        sink.reading.notes.extend(text.skipped.notes());
        if let Some(called) = self.columns.words_for_ends(&self.header) {
            sink.modes.called = called.map(Vec::from);
        }
        if self.float_end.is_some() {
            sink.note("one end is written as floats, so 7.0 is read as 7");
        }
    }
}

impl RowParser for Layout {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn bare_pairs(&self) -> Option<Range<u32>> {
        let bare = !self.has_marks() && self.kept.is_empty() && !self.dialect.ruled;
        (self.columns.ends == [0, 1] && bare).then_some(0..u32::MAX)
    }

    fn has_bare_triples(&self) -> bool {
        (self.columns.ends, self.width) == ([0, 1], 3)
            && self.kept.is_empty()
            && !self.dictionaries
            && !self.dialect.ruled
    }

    #[inline(always)]
    fn third(&self, cell: &[u8], parsed: &mut Parsed) -> Result<(), ErrorKind> {
        self.marks(|_| cell, parsed)
    }

    #[inline(always)]
    fn row(&self, fields: &[Field], ids: &Ids, parsed: &mut Parsed) -> Result<(), ErrorKind> {
        let cell = |column| cell(fields, column);
        let mut ends = self.columns.ends.map(cell);
        if fields.len() > self.width {
            if !self.open_ended || fields.len() > 3 {
                return Err(self.dialect.wrong_width(self.width, fields.len()));
            }
            if self.unweighted {
                parsed.drops_signs |= self.is_negative(cell(2));
            } else {
                parsed.weights.resize(parsed.pairs.keys.len(), 1.0);
                parsed.weights.push(self.weight(cell(2))?);
            }
        }
        if ends[0].is_empty() || ends[1].is_empty() {
            return Err(match fields.len() {
                1 if self.splits_text => self.dialect.wrong_width(self.width, 1),
                _ if self.in_workbook => malformed(
                    "one end of the edge is empty; if it is in a merged cell, unmerge and fill \
                     the cells, or have pandas write with merge_cells=False",
                ),
                _ => malformed("one end of the edge is empty"),
            });
        }
        // Files that were joined repeat their header.
        let same =
            |(name, field): (&Vec<u8>, &Field)| name.len() == field.len() && *name == **field;
        if (self.splits_text || self.in_workbook)
            && self.header.len() == fields.len()
            && self.header.iter().zip(fields).all(same)
            && !is_integer(ends[0])
        {
            parsed.repeated_headers += 1;
            return Ok(());
        }
        if let Some(end) = self.float_end {
            ends[end] = ends[end].strip_suffix(b".0").unwrap_or(ends[end]);
        }
        self.kept.iter().for_each(|&column| parsed.cells.push(cell(column)));
        self.marks(cell, parsed)?;
        parsed.pairs.push(ids, ends[0], ends[1]);
        Ok(())
    }
}
