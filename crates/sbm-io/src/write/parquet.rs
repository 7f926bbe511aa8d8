//! A table as Parquet.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::columns::{Cell, Values};
use super::{Output, Table};
use crate::Names;
use crate::text::parse;

const GROUP_ROWS: usize = 1 << 20;

pub(super) fn write(table: &Table, out: &mut Output) -> Result<()> {
    let kinds = table.columns.iter().map(|(name, values)| match values {
        Values::Shares(..) => {
            Type::primitive_type_builder(name, Physical::DOUBLE).build().map(Arc::new)
        }
        Values::Texts(_) => Type::primitive_type_builder(name, Physical::BYTE_ARRAY)
            .with_logical_type(Some(LogicalType::String))
            .build()
            .map(Arc::new),
        _ => field(name, values.names()),
    });
    let fields: Vec<_> = kinds.collect::<Result<_>>()?;
    let schema = Type::group_type_builder("result").with_fields(fields.clone()).build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_column_dictionary_enabled("node".into(), false);
    let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?;
    for start in (0..table.rows()).step_by(GROUP_ROWS) {
        let mut group = file.next_row_group()?;
        for (at, field) in fields.iter().enumerate() {
            let column = group
                .next_column()?
                .ok_or_else(|| ParquetError::General("a column is missing".into()))?;
            let rows = start..table.rows().min(start + GROUP_ROWS);
            let cell = |row| table.columns[at].1.cell(table.place(row));
            match field.get_physical_type() {
                Physical::BYTE_ARRAY => {
                    fill::<ByteArrayType>(column, rows, |row| match cell(row) {
                        Cell::Name(names, at) => Some(names.bytes(at).into_owned().into()),
                        Cell::Text(cell) => Some(cell.into()),
                        _ => None,
                    })
                }
                Physical::INT64 => fill::<Int64Type>(column, rows, |row| match cell(row) {
                    Cell::Name(names, at) => parse(names.spell(at, &mut itoa::Buffer::new())),
                    Cell::Number(number) => Some(number.into()),
                    _ => None,
                }),
                _ => fill::<DoubleType>(column, rows, |row| match cell(row) {
                    Cell::Share(share) => Some(f64::from(share) / 1e4),
                    _ => None,
                }),
            }?;
        }
        group.close()?;
    }
    file.close().map(drop)
}

/// Integers where those give every name back, else strings, or bytes where they are not UTF-8.
fn field(name: &str, names: Option<&Names>) -> Result<Arc<Type>> {
    let exact = |name: &[u8]| {
        parse::<i64>(name).is_some_and(|value| itoa::Buffer::new().format(value).as_bytes() == name)
    };
    let builder = match names.filter(|names| names.find_text(|name| !exact(name)).is_some()) {
        None => Type::primitive_type_builder(name, Physical::INT64),
        Some(names) => {
            let utf8 = names.find_text(|name| std::str::from_utf8(name).is_err()).is_none();
            Type::primitive_type_builder(name, Physical::BYTE_ARRAY)
                .with_logical_type(utf8.then_some(LogicalType::String))
        }
    };
    builder.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
}

fn fill<T: DataType>(
    mut column: SerializedColumnWriter,
    rows: Range<usize>,
    value: impl Fn(usize) -> Option<T::T>,
) -> Result<()> {
    let mut levels = Vec::new();
    let values: Vec<_> = rows
        .map(value)
        .inspect(|value| levels.push(i16::from(value.is_some())))
        .flatten()
        .collect();
    column.typed::<T>().write_batch(&values, Some(&levels), None)?;
    column.close()
}
