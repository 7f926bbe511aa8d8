//! One sheet of an Excel workbook.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible, Xlsx};

use super::{guarded, push_bytes, push_float, stream};
use crate::error::{ErrorKind, Result, malformed, quoted};
use crate::text::{Origin, Text, listed};

const BATCH: usize = 1 << 10;

/// `sheet` is a position from 1. Without it, only one visible sheet may have cells.
pub(crate) fn open(bytes: Vec<u8>, sheet: Option<usize>) -> Result<Text> {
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

fn choose_sheet(bytes: Vec<u8>, asked: Option<usize>) -> Result<Range<Data>, ErrorKind> {
    let mut book = guarded(|| Xlsx::new(Cursor::new(bytes)))?;
    let (mut names, mut chosen) = (Vec::new(), Range::empty());
    for (number, sheet) in (1..).zip(book.sheets_metadata().to_vec()) {
        let shown = sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible;
        if asked.map_or(shown, |asked| asked == number) {
            let cells = guarded(|| book.worksheet_range(&sheet.name))?;
            if !cells.is_empty() {
                names.push(format!("{number} {}", quoted(sheet.name.as_bytes())));
                let formulas = guarded(|| book.worksheet_formula(&sheet.name))?;
                chosen = with_uncalculated(cells, &formulas);
            }
        }
    }
    match (names.len(), asked) {
        (0, Some(number)) => Err(malformed(format!("there is no sheet {number} with cells"))),
        (0 | 1, _) => Ok(chosen),
        _ => Err(ErrorKind::AmbiguousSheet(listed(&names))),
    }
}

/// pandas saves the name `=1+1` as a formula, with 0 or nothing for its value. Where no formula has
/// any other value, no spreadsheet has calculated them, and their text is all there is.
fn with_uncalculated(mut cells: Range<Data>, formulas: &Range<String>) -> Range<Data> {
    let (top, left) = formulas.start().unwrap_or_default();
    let placed = || {
        formulas
            .used_cells()
            .map(|(row, column, text)| ((top + row as u32, left + column as u32), text))
    };
    let is_blank = |at| matches!(cells.get_value(at), Some(Data::Empty | Data::Float(0.0)));
    if placed().all(|(at, _)| is_blank(at)) {
        placed().for_each(|(at, text)| cells.set_value(at, Data::String(format!("={text}"))));
    }
    cells
}

fn push_cell(cell: &Data, text: &mut Vec<u8>) {
    match cell {
        Data::Empty => {}
        Data::Float(value) => push_float(*value, text),
        Data::String(string) => push_bytes(string.as_bytes(), text),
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
