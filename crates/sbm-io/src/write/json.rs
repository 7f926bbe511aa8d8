//! A table as a JSON array with an object for each row.

use std::io::{self, Write};

use super::cells::write_rows;
use super::columns::Cell;
use super::{Output, Table};

pub(super) fn write(table: &Table, out: &mut Output) -> io::Result<()> {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let key = |(place, (name, _)): (usize, &(String, _))| {
        format!("{}{}:", if place == 0 { "\n{" } else { "," }, quoted(name))
    };
    let keys: Vec<_> = table.columns.iter().enumerate().map(key).collect();
    let push = |cell: Cell, text: &mut Vec<u8>| match cell {
        Cell::Empty => text.extend(b"null"),
        Cell::Name(names, at) if names.are_plain() => {
            text.extend(names.spell(at, &mut itoa::Buffer::new()))
        }
        Cell::Name(names, at) => text.extend(quoted(&names.text(at)).bytes()),
        Cell::Text(cell) => text.extend(quoted(cell).bytes()),
        number => number.push_number(text),
    };
    out.write_all(b"[")?;
    write_rows(out, table.rows(), 64, |row, text| {
        text.extend((row > 0).then_some(b','));
        for (key, (_, values)) in keys.iter().zip(&table.columns) {
            text.extend(key.as_bytes());
            push(values.cell(table.place(row)), text);
        }
        text.push(b'}');
    })?;
    out.write_all(b"\n]\n")
}
