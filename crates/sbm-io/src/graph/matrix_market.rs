//! Matrix Market: a banner, a size line, then coordinates or a column-major array.

use std::ops::Range;

use super::blocks::{self, Parsed, RowParser};
use super::matrix::{Balance, Size, VALUES, count, entry_weight, node};
use super::{Direction, Nodes, Sink};
use crate::TableOptions;
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::names::Ids;
use crate::text::{Dialect, Field, Preamble, Sample, Text, lines, parse, words};

struct Matrix {
    size: Size,
    coordinates: bool,
    /// The numbers in a value: 0 for a pattern, 2 for a complex number.
    parts: usize,
    /// Only one triangle is stored.
    triangle: bool,
    skew: bool,
    unweighted: bool,
}

pub(super) fn read(mut text: Text, sink: &mut Sink) -> Result<Nodes> {
    let banner =
        lines(text.head()).map(|(_, line)| line).find(|line| !line.trim_ascii().is_empty());
    let mut matrix = Matrix::announced(banner.unwrap_or_default(), sink.options.unweighted)
        .map_err(|kind| kind.at(1))?;
    let stated = matrix.read_size(&mut text, sink)?;
    let mut balance = Balance::default();
    let found = if matrix.coordinates {
        blocks::parse(&mut text, &matrix, &mut Ids::default(), |parsed| {
            let (edges, weights) = (&parsed.pairs.keys, &parsed.weights);
            for (at, edge) in edges.iter().enumerate().filter(|_| !matrix.triangle) {
                balance.add(edge.0, edge.1, weights.get(at).copied().unwrap_or(1.0));
            }
            let weighted = weights.iter().any(|&weight| weight != 1.0);
            if weighted {
                sink.reading.weights.get_or_insert_with(|| VALUES.into());
            }
            sink.edges(parsed, if weighted { weights } else { &[] }, |_| {})
        })?;
        sink.reading.entries as usize
    } else {
        matrix.read_array(text, &mut balance, sink)?
    };
    if found != stated {
        return Err(malformed(format!(
            "the size line promises {stated} entries, but there are {found}"
        ))
        .into());
    }
    sink.reading.direction =
        if matrix.triangle { Direction::Undirected } else { balance.direction() };
    Ok(matrix.size.nodes(1, sink)?)
}

impl Matrix {
    fn announced(banner: &[u8], unweighted: bool) -> Result<Self, ErrorKind> {
        let banner = banner.to_ascii_lowercase();
        let invalid =
            || malformed("expected a banner such as %%MatrixMarket matrix coordinate real general");
        let [_, b"matrix", storage, field, symmetry] =
            words(&banner).take(5).collect::<Vec<_>>()[..]
        else {
            return Err(invalid());
        };
        let (coordinates, parts) = match (storage, field) {
            (b"coordinate", b"pattern") => (true, 0),
            (b"coordinate" | b"array", b"real" | b"double" | b"integer" | b"unsigned-integer") => {
                (storage != b"array", 1)
            }
            (b"coordinate" | b"array", b"complex") => (storage != b"array", 2),
            _ => return Err(invalid()),
        };
        let (triangle, skew) = match symmetry {
            b"general" => (false, false),
            b"symmetric" | b"hermitian" => (true, false),
            b"skew-symmetric" => (true, true),
            _ => return Err(invalid()),
        };
        if (skew || parts == 2) && !unweighted {
            return Err(ErrorKind::BadWeight(
                if skew { "skew-symmetric" } else { "complex" }.into(),
            ));
        }
        Ok(Self { size: Size::default(), coordinates, parts, triangle, skew, unweighted })
    }

    /// Moves past the size line, and returns how many entries follow.
    fn read_size(&mut self, text: &mut Text, sink: &mut Sink) -> Result<usize> {
        let options =
            TableOptions { separator: Some(b' '), comments: Some(true), ..Default::default() };
        let sample = Sample::take(text, options)?;
        let first = sample.rows.first().ok_or(ErrorKind::Empty("edges"))?;
        let line = text.line_at(first.start);
        let mut size: Vec<_> = first.fields.iter().map(Vec::as_slice).collect();
        if self.coordinates && size.len() == 2 {
            size = words(sample.comments.last().map_or(&[], Vec::as_slice)).collect();
            sink.note("the size line is commented out, and was read all the same");
        } else {
            sample.skip_preamble(&Preamble { header: Vec::new(), first_row: 1, titles: 0 }, text);
        }
        let mut entries = || {
            if size.len() != 2 + usize::from(self.coordinates) {
                return Err(malformed("expected the size line: rows, columns and entries"));
            }
            self.size = Size::new(count(size[0])?, count(size[1])?, sink)?;
            if self.triangle && self.size.rows != self.size.columns {
                return Err(malformed("a symmetric matrix must be square"));
            }
            if self.triangle && self.size.two_mode {
                return Err(ErrorKind::OneMode(
                    "the file stores one triangle of a symmetric matrix",
                ));
            }
            size.get(2).map_or_else(|| Ok(self.stored_in_array()), |entries| count(entries))
        };
        entries().map_err(|kind| kind.at(line))
    }

    fn stored_in_array(&self) -> usize {
        let Size { rows, columns, .. } = self.size;
        let cells = rows.saturating_mul(columns);
        match (self.triangle, self.skew) {
            (false, _) => cells,
            (true, false) => cells.saturating_add(rows) / 2,
            (true, true) => (cells - rows) / 2,
        }
    }

    /// For a complex number, its size.
    #[inline]
    fn value(&self, parts: &[Field]) -> Result<f64, ErrorKind> {
        if parts.len() != self.parts {
            return Err(malformed("the entry does not have the fields that the banner announces"));
        }
        let number = |text: &[u8]| {
            parse::<f64>(text)
                .ok_or_else(|| malformed(format!("expected a number, found {}", quoted(text))))
        };
        match parts {
            [] => Ok(1.0),
            [real] => number(real),
            [real, imaginary, ..] => Ok(number(real)?.hypot(number(imaginary)?)),
        }
    }

    fn read_array(&self, mut text: Text, balance: &mut Balance, sink: &mut Sink) -> Result<usize> {
        let top = |column: u32| if self.triangle { column + u32::from(self.skew) } else { 1 };
        let (mut row, mut column, mut found) = (top(1), 1, 0);
        text.for_each_row(Dialect::BLANKS, |fields| {
            if row as usize > self.size.rows || column as usize > self.size.columns {
                return Err(malformed("there are more entries than the size line promises"));
            }
            balance.entry(row + self.size.row_offset(), column, self.value(fields)?, sink)?;
            (row, column) = if row as usize == self.size.rows {
                (top(column + 1), column + 1)
            } else {
                (row + 1, column)
            };
            found += 1;
            Ok(())
        })?;
        Ok(found)
    }
}

impl RowParser for Matrix {
    fn dialect(&self) -> Dialect {
        Dialect::BLANKS
    }

    fn bare_pairs(&self) -> Option<Range<u32>> {
        (self.parts == 0 && !self.size.two_mode).then_some(1..self.size.rows as u32 + 1)
    }

    #[inline]
    fn row(&self, fields: &[Field], _: &Ids, parsed: &mut Parsed) -> Result<(), ErrorKind> {
        let [row, column, parts @ ..] = fields else {
            return Err(malformed("an entry needs a row and a column"));
        };
        let row = node(row, self.size.rows)? + self.size.row_offset();
        let (edge, value) = ((row, node(column, self.size.columns)?), self.value(parts)?);
        if self.parts > 0 {
            parsed.drops_signs |= self.unweighted && value < 0.0 && edge.0 != edge.1;
            parsed.weights.push(entry_weight(value, self.unweighted || edge.0 == edge.1)?);
        }
        parsed.pairs.keys.push(edge);
        Ok(())
    }
}
