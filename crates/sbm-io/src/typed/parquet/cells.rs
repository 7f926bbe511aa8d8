//! Decodes one column of a row group, and spells its cells.

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType, Decimal};
use parquet::errors::Result;
use parquet::record::Field;
use parquet::schema::types::ColumnDescriptor;

use crate::graph::SIGN;
use crate::text::plain_name;
use crate::typed::{push_bytes, push_float, push_integer};

pub(super) trait Cells: Send {
    /// Decodes the next rows, and returns how many there were.
    fn load(&mut self, rows: usize) -> Result<usize>;

    /// The most items in a list among the loaded rows.
    fn longest_list(&self) -> usize;

    /// Spells the next loaded row as `width` cells. The last takes all the items that are left, so
    /// that a list that is too long is a fault only where it is used.
    fn push_row(&mut self, width: usize, text: &mut Vec<u8>);
}

struct Decoder<T: DataType, F> {
    reader: ColumnReaderImpl<T>,
    spell: F,
    /// The definition level of a value that is not null.
    present: i16,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    values: Vec<T::T>,
    /// Whether the loaded rows hold neither lists nor nulls.
    is_full: bool,
    next_level: usize,
    next_value: usize,
}

impl<T: DataType, F: Fn(&T::T, &mut Vec<u8>) + Send> Cells for Decoder<T, F> {
    fn load(&mut self, rows: usize) -> Result<usize> {
        let Self { reader, definitions, repetitions, values, .. } = self;
        definitions.clear();
        repetitions.clear();
        values.clear();
        (self.next_level, self.next_value) = (0, 0);
        let rows = reader.read_records(rows, Some(definitions), Some(repetitions), values)?.0;
        self.is_full = repetitions.is_empty() && values.len() == rows;
        Ok(rows)
    }

    fn longest_list(&self) -> usize {
        self.repetitions.chunk_by(|_, &next| next > 0).map(<[i16]>::len).max().unwrap_or(1)
    }

    fn push_row(&mut self, width: usize, text: &mut Vec<u8>) {
        // Most columns have one value in every row.
        if self.is_full && width == 1 {
            (self.spell)(&self.values[self.next_value], text);
            self.next_value += 1;
            return;
        }
        let mut items = 0;
        loop {
            if self.definitions.get(self.next_level).is_none_or(|&level| level == self.present) {
                self.values.get(self.next_value).inspect(|value| (self.spell)(value, text));
                self.next_value += 1;
            }
            (self.next_level, items) = (self.next_level + 1, items + 1);
            if self.repetitions.get(self.next_level).is_none_or(|&level| level == 0) {
                break;
            }
            text.push(if items < width { b'\t' } else { b'|' });
        }
        (items..width).for_each(|_| text.push(b'\t'));
    }
}

/// Whether a column can be spelled. A list must hold numbers.
pub(super) fn is_readable(column: &ColumnDescriptor) -> bool {
    column.max_rep_level() == 0
        || column.physical_type() != Physical::BYTE_ARRAY
            && (column.physical_type() != Physical::FIXED_LEN_BYTE_ARRAY
                || column.converted_type() == ConvertedType::DECIMAL
                || column.logical_type_ref() == Some(&LogicalType::Float16))
}

pub(super) fn decoder(reader: ColumnReader, column: &ColumnDescriptor) -> Box<dyn Cells> {
    fn boxed<T: DataType>(
        reader: ColumnReaderImpl<T>,
        present: i16,
        spell: impl Fn(&T::T, &mut Vec<u8>) + Send + 'static,
    ) -> Box<dyn Cells> {
        let (definitions, repetitions, values, is_full, next_level, next_value) =
            Default::default();
        Box::new(Decoder {
            reader,
            spell,
            present,
            definitions,
            repetitions,
            values,
            is_full,
            next_level,
            next_value,
        })
    }
    let (present, meaning) = (column.max_def_level(), Meaning::of(column));
    match reader {
        // A sign of 0 would be no edge.
        ColumnReader::BoolColumnReader(reader) if plain_name(column.name().as_bytes()) == SIGN => {
            boxed(reader, present, |&value, text| text.push(if value { b'+' } else { b'-' }))
        }
        ColumnReader::BoolColumnReader(reader) => {
            boxed(reader, present, |&value, text| text.push(b'0' + u8::from(value)))
        }
        ColumnReader::Int64ColumnReader(reader) if matches!(meaning, Meaning::Plain) => {
            boxed(reader, present, |&value, text| push_integer(value, text))
        }
        ColumnReader::ByteArrayColumnReader(reader) if matches!(meaning, Meaning::Plain) => {
            boxed(reader, present, |value, text| push_bytes(value.data(), text))
        }
        ColumnReader::Int32ColumnReader(reader) => boxed(reader, present, move |&value, text| {
            meaning.push_integer(value.into(), (value as u32).into(), text)
        }),
        ColumnReader::Int64ColumnReader(reader) => boxed(reader, present, move |&value, text| {
            meaning.push_integer(value, value as u64, text)
        }),
        ColumnReader::Int96ColumnReader(reader) => boxed(reader, present, |value, text| {
            Meaning::Time(1_000_000).push_integer(value.to_micros(), 0, text)
        }),
        ColumnReader::FloatColumnReader(reader) => {
            boxed(reader, present, |&value, text| push_float(value.into(), text))
        }
        ColumnReader::DoubleColumnReader(reader) => {
            boxed(reader, present, |&value, text| push_float(value, text))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            boxed(reader, present, move |value, text| meaning.push_bytes(value, text))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            boxed(reader, present, move |value, text| meaning.push_bytes(value, text))
        }
    }
}

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    Decimal {
        precision: i32,
        scale: i32,
    },
    Date,
    /// With the ticks in a second.
    Time(i64),
    Uuid,
    Half,
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Timestamp { unit: TimeUnit::NANOS, .. }), _) => {
                Self::Time(1_000_000_000)
            }
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Time(1_000_000),
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Time(1_000),
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            (_, ConvertedType::DECIMAL) => {
                Self::Decimal { precision: column.type_precision(), scale: column.type_scale() }
            }
            _ => Self::Plain,
        }
    }

    /// Dates are spelled as dates, as numbers would pass for weights or coordinates.
    #[inline]
    fn push_integer(self, signed: i64, bits: u64, text: &mut Vec<u8>) {
        // Databases write the ends of time as extreme values, which no calendar has.
        const LAST_DAY: i64 = 3_000_000;
        match self {
            Self::Unsigned => push_integer(bits, text),
            Self::Decimal { scale: scale @ 1.., .. } => {
                text.extend(format!("{signed}e-{scale}").bytes())
            }
            Self::Date if (-LAST_DAY..LAST_DAY).contains(&signed) => {
                text.extend(Field::Date(signed as i32).to_string().bytes())
            }
            Self::Time(ticks) if (-LAST_DAY..LAST_DAY).contains(&(signed / ticks / 86_400)) => {
                let micros = i128::from(signed) * 1_000_000 / i128::from(ticks);
                text.extend(Field::TimestampMicros(micros as i64).to_string().bytes())
            }
            _ => push_integer(signed, text),
        }
    }

    #[inline]
    fn push_bytes(self, value: &ByteArray, text: &mut Vec<u8>) {
        match (self, value.data()) {
            (Self::Half, &[low, high]) => {
                push_float(half::f16::from_le_bytes([low, high]).into(), text)
            }
            (Self::Uuid, bytes) => {
                for (at, byte) in bytes.iter().enumerate() {
                    text.extend(matches!(at, 4 | 6 | 8 | 10).then_some(b'-'));
                    text.extend([byte >> 4, byte & 15].map(|at| b"0123456789abcdef"[at as usize]));
                }
            }
            (Self::Decimal { precision, scale }, _) => {
                let number = Field::Decimal(Decimal::from_bytes(value.clone(), precision, scale));
                text.extend(number.to_string().trim_end_matches('.').bytes());
            }
            (_, bytes) => push_bytes(bytes, text),
        }
    }
}
