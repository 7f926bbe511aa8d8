//! Which columns of a table hold the coordinates and the ids, and how its rows become points.

use ndarray::Axis;
use sbm_core::Coordinates;

use super::{NamedPoints, PointReader, selected};
use crate::Names;
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::names::Texts;
use crate::text::{
    Block, Decimal, Dialect, Row, Rows, Sample, cell, column_name, counts_up, find_named,
    is_distinct, is_missing, plain_name, unused_note,
};
use crate::write::unguarded;

const ID_COLUMNS: [&str; 9] =
    ["id", "node", "point", "pointid", "sampleid", "name", "index", "unnamed0", "row"];
/// Answers, which must not be mistaken for a coordinate.
const LABEL_COLUMNS: [&str; 6] = ["label", "class", "cluster", "community", "target", "group"];

pub(super) struct Layout {
    pub dialect: Dialect,
    pub header: Vec<Vec<u8>>,
    pub width: usize,
    pub id: Option<usize>,
    pub columns: Vec<usize>,
    /// Ids that are formulas have our guard before them.
    pub guarded: bool,
}

impl PointReader {
    /// The first `index` columns are pandas' index.
    pub(super) fn layout(
        &self,
        dialect: Dialect,
        header: Vec<Vec<u8>>,
        index: usize,
        rows: &[Row],
    ) -> Result<Layout, ErrorKind> {
        let first = rows.first().ok_or(ErrorKind::Empty("points"))?;
        let width = if header.is_empty() { Sample::width(rows) } else { header.len() };
        let mut columns = self.asked_columns(&header, width)?;
        let has_numbers = |column| {
            let cells = rows.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell));
            2 * cells
                .clone()
                .filter(|cell| Decimal::is_number(cell) || truth(cell).is_some())
                .count()
                >= cells.count().max(1)
        };
        let id = match &self.id {
            Some(column) => Some(column.find(&header, width)?),
            None if width == 1 => None,
            None => {
                let distinct = |&column: &usize| is_distinct(rows, column);
                let counts = (header.is_empty() || width > 2)
                    && counts_up(rows, 0)
                    && matches!(first.cell(0), b"0" | b"1");
                if counts && width == 2 && columns.is_empty() {
                    let cause = "the first column counts the rows, so it may not be a coordinate";
                    return Err(ErrorKind::Columns(cause.into()));
                }
                let is_id = |name: &Vec<u8>| {
                    name.is_empty()
                        || name.ends_with(b"ID")
                        || name.ends_with(b"Id")
                        || name.ends_with(b"_id")
                };
                let leads =
                    counts || index > 0 || header.first().is_some_and(is_id) || !has_numbers(0);
                let named = find_named(&header, &ID_COLUMNS)
                    .filter(|&at| plain_name(&header[at]) != "row" || distinct(&at));
                named.or(leads.then_some(0).filter(distinct)).filter(|id| !columns.contains(id))
            }
        };
        if columns.is_empty() {
            let is_called = |column: usize, names: &[&str]| {
                header.get(column).is_some_and(|name| names.contains(&&*plain_name(name)))
            };
            let is_row_number = |column| column == 0 && is_called(0, &["", "unnamed0", "index"]);
            columns.extend((0..width).filter(|&column| {
                Some(column) != id
                    && column >= index
                    && has_numbers(column)
                    && !is_called(column, &LABEL_COLUMNS)
                    && !is_row_number(column)
            }));
        }
        if columns.is_empty() {
            return Err(ErrorKind::Columns("no column holds coordinates".into()));
        }
        Ok(Layout { dialect, header, width, id, columns, guarded: false })
    }
}

impl Layout {
    /// That of an array or a matrix.
    pub fn plain(width: usize, id: Option<usize>, columns: Vec<usize>) -> Self {
        Self { dialect: Dialect::BLANKS, header: Vec::new(), width, id, columns, guarded: false }
    }

    /// The coordinates, the ids and the count of comments.
    pub fn parse(&self, block: &Block) -> Result<(Vec<f64>, Texts, usize)> {
        let (mut values, mut ids) = (Vec::new(), Texts::default());
        let mut rows = Rows::new(&block.bytes, self.dialect);
        let parsed = rows.try_for_each(|fields| {
            if fields.len() > self.width {
                return Err(self.dialect.wrong_width(self.width, fields.len()));
            }
            let fault = |column, cause: &str| {
                let name = self
                    .header
                    .get(column)
                    .map_or(String::new(), |name: &Vec<u8>| format!(" ({})", quoted(name)));
                malformed(format!("column {}{name} {cause}", column + 1))
            };
            for &column in &self.columns {
                let text = cell(fields, column);
                match self.dialect.decimal.read(text)?.or_else(|| truth(text)) {
                    Some(value) if value.is_finite() => values.push(value),
                    _ if is_missing(text) => return Err(fault(column, "has no value")),
                    _ => {
                        return Err(fault(
                            column,
                            &format!("holds {}, not a finite number", quoted(text)),
                        ));
                    }
                }
            }
            match self.id.map(|id| (id, cell(fields, id))) {
                Some((column, b"")) => return Err(fault(column, "has no id")),
                Some((_, id)) if self.guarded => ids.push(unguarded(id)),
                Some((_, id)) => ids.push(id),
                None => {}
            }
            Ok(())
        });
        parsed.map_err(|kind| kind.at(block.line_at(rows.start)))?;
        Ok((values, ids, rows.comments))
    }

    /// Puts the rows in the order of their ids, and the columns too if the points are `square`.
    pub fn finish(
        &self,
        mut points: Coordinates,
        ids: Option<Texts>,
        square: bool,
    ) -> Result<NamedPoints> {
        let (name, (count, width)) = (|column| column_name(&self.header, column), points.dim());
        let (mut names, mut order) = (Names::numbered(count), Vec::from_iter(0..count as u32));
        if let Some(ids) = ids {
            let repeated =
                |id: Vec<u8>| ErrorKind::Columns(format!("two rows have the id {}", quoted(&id)));
            (names, order) = Names::sorted(&ids).map_err(repeated)?;
            let rows = inverse(order.iter().map(|&place| Some(place as usize))).unwrap_or_default();
            points = selected(points, Axis(0), &rows);
            if square && count == width {
                let titled =
                    self.columns.iter().map(|&column| names.position(self.header.get(column)?));
                points = selected(points, Axis(1), &inverse(titled).unwrap_or(rows));
            }
        }
        let mut used = vec![false; self.width];
        self.columns.iter().chain(&self.id).for_each(|&column| used[column] = true);
        let unused = (0..self.width).filter(|&column| !used[column]).map(name);
        let notes = Vec::from_iter(unused_note(unused));
        let columns = self.columns.iter().copied().map(name).collect();
        Ok(NamedPoints { points, names, order, columns, id: self.id.map(name), notes })
    }
}

/// Which item has each place, if each has one of its own.
fn inverse(places: impl ExactSizeIterator<Item = Option<usize>>) -> Option<Vec<usize>> {
    let mut items = vec![None; places.len()];
    for (item, place) in places.enumerate() {
        *items.get_mut(place?)? = Some(item);
    }
    items.into_iter().collect()
}

/// 1 for true and 0 for false, as one-hot columns are saved.
pub(super) fn truth(cell: &[u8]) -> Option<f64> {
    [&b"false"[..], b"true"]
        .iter()
        .position(|word| cell.eq_ignore_ascii_case(word))
        .map(|at| at as f64)
}
