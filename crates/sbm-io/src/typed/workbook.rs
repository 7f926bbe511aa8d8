//! One sheet of an Excel workbook.

use std::io::Cursor;

use calamine::{Data, Range, Reader, Sheet, SheetType, SheetVisible, Xlsx};

use super::{guarded, push_bytes, push_float, stream};
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::text::{Column, Origin, Text, listed};

const BATCH: usize = 1 << 10;

/// `sheet` is a name or a position from 1. Without it, only one visible sheet may have cells.
pub(crate) fn open(bytes: Vec<u8>, sheet: Option<&str>) -> Result<Text> {
    let cells = choose_sheet(bytes, sheet)?;
    // Empty rows keep the lines in messages equal to the sheet's rows.
    let (mut above, mut next) = (cells.start().map_or(0, |start| start.0 as usize), 0);
    let more = move |text: &mut Vec<u8>| {
        text.resize(std::mem::take(&mut above), b'\n');
        for row in (next..cells.height()).take(BATCH) {
            for cell in &cells[row] {
                push_cell(cell, text);
                text.push(b'\t');
            }
            text.push(b'\n');
        }
        next += BATCH;
        Ok(())
    };
    Text::new(stream(more), None, Origin::Workbook)
}

fn choose_sheet(bytes: Vec<u8>, asked: Option<&str>) -> Result<Range<Data>, ErrorKind> {
    let mut book = guarded(|| Xlsx::new(Cursor::new(bytes)))?;
    let sheets = book.sheets_metadata().to_vec();
    let asked = asked.map(|asked| find_sheet(&sheets, asked)).transpose()?;
    let (mut names, mut chosen, mut formulas) = (Vec::new(), Range::empty(), Range::empty());
    for (at, sheet) in sheets.iter().enumerate() {
        let shown = sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible;
        if asked.map_or(shown, |asked| asked == at) {
            let cells = guarded(|| book.worksheet_range(&sheet.name))?;
            if !cells.is_empty() {
                names.push(numbered((at, sheet)));
                formulas = guarded(|| book.worksheet_formula(&sheet.name))?;
                chosen = cells;
            }
        }
    }
    match (names.len(), asked) {
        (0, Some(_)) => Err(ErrorKind::Empty("cells in that sheet")),
        (0 | 1, _) => check_calculated(&chosen, &formulas).map(|()| chosen),
        _ => Err(ErrorKind::AmbiguousSheet(listed(&names))),
    }
}

/// A sheet is found as a column is.
fn find_sheet(sheets: &[Sheet], asked: &str) -> Result<usize, ErrorKind> {
    let names: Vec<_> = sheets.iter().map(|sheet| sheet.name.clone().into_bytes()).collect();
    Column::from(asked).find(&names, names.len()).map_err(|_| {
        let known = listed(&sheets.iter().enumerate().map(numbered).collect::<Vec<_>>());
        malformed(format!("there is no sheet {asked:?}; the sheets are {known}"))
    })
}

fn numbered((at, sheet): (usize, &Sheet)) -> String {
    format!("{} {}", at + 1, quoted(sheet.name.as_bytes()))
}

/// Libraries save a formula with 0 or nothing for its value. Where no formula has any other value,
/// no spreadsheet has calculated them.
fn check_calculated(cells: &Range<Data>, formulas: &Range<String>) -> Result<(), ErrorKind> {
    let (top, left) = formulas.start().unwrap_or_default();
    let is_blank = |(row, column, _): (usize, usize, _)| {
        let value = cells.get_value((top + row as u32, left + column as u32));
        matches!(value, None | Some(Data::Empty | Data::Float(0.0)))
    };
    match formulas.used_cells().next() {
        Some((row, _, text)) if formulas.used_cells().all(is_blank) => Err(malformed(format!(
            "the formula {} in row {} has no stored value; open and save the workbook in a \
             spreadsheet or, if this is a name, save the table as CSV",
            quoted(format!("={text}").as_bytes()),
            top as usize + row + 1
        ))),
        _ => Ok(()),
    }
}

fn push_cell(cell: &Data, text: &mut Vec<u8>) {
    match cell {
        Data::Empty => {}
        Data::Float(value) => push_float(*value, text),
        // As in text, since a sheet does not show the blanks around a name.
        Data::String(string) => push_bytes(string.as_bytes().trim_ascii(), text),
        // As a count of days it would pass for a weight or a coordinate.
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            text.extend(format!("{year}-{month:02}-{day:02}").bytes());
            if (hour, minute, second) != (0, 0, 0) {
                text.extend(format!(" {hour:02}:{minute:02}:{second:02}").bytes());
            }
        }
        other => push_bytes(other.to_string().as_bytes(), text),
    }
}
