//! A Parquet table, in one file or in a folder of parts.

mod cells;
mod columns;
mod file;

use std::path::{Path, PathBuf};
use std::vec;

use parquet::errors::ParquetError;
use rayon::prelude::*;

use super::{guarded, push_bytes, push_integer, stream};
use crate::error::{ErrorKind, Result, malformed};
use crate::input::Input;
use crate::text::{Origin, Text, Wanted};
use cells::{Cells, decoder};
use columns::{Column, Source};
use file::{Keys, Part, parts_in};

const BATCH_CELLS: usize = 1 << 13;
/// Batches are small while every column must still be decoded.
const FIRST_BATCH_ROWS: usize = 256;

/// An edge list may start with the gene PAR1, but not with the first byte of Parquet's metadata.
pub(crate) fn is_parquet(magic: &[u8]) -> bool {
    magic.starts_with(b"PAR1\x15")
}

pub(crate) fn open(input: Input, stored_order: bool) -> Result<Text> {
    Table::spell(Part::of_input(input, Keys::new())?, Vec::new().into_iter(), stored_order)
}

pub(crate) fn open_folder(folder: &Path, stored_order: bool) -> Result<Text> {
    let mut parts = parts_in(folder, &Keys::new())?.into_iter();
    let (path, keys) = parts.next().ok_or(ErrorKind::Empty("Parquet files in the folder"))?;
    let mut first = Part::at(&path, keys)?;
    // Spark often leads with a part without rows, which cannot show how long the lists are.
    while first.file.metadata().file_metadata().num_rows() == 0
        && let Some((path, keys)) = parts.next()
    {
        first = Part::at(&path, keys)?;
    }
    Table::spell(first, parts, stored_order)
}

/// For each column that is stored and wanted, its place in the current row group.
type Decoders = Vec<Option<Box<dyn Cells>>>;

struct Table {
    part: Part,
    later_parts: vec::IntoIter<(PathBuf, Keys)>,
    columns: Vec<Column>,
    wanted: Wanted,
    next_group: usize,
    decoders: Decoders,
    left_in_group: usize,
    rows: i64,
}

impl Table {
    fn spell(
        part: Part,
        later_parts: vec::IntoIter<(PathBuf, Keys)>,
        stored_order: bool,
    ) -> Result<Text> {
        let (columns, mut header) = (columns::of(&part, stored_order)?, Vec::new());
        columns::push_header(&columns, &mut header);
        let schema = columns::schema(&columns);
        let (next_group, decoders, left_in_group, rows) = Default::default();
        let mut table = Self {
            part,
            later_parts,
            columns,
            wanted: schema.wanted.clone(),
            next_group,
            decoders,
            left_in_group,
            rows,
        };
        let more = move |text: &mut Vec<u8>| {
            text.append(&mut header);
            table.push_batch(text)
        };
        Text::new(stream(more), None, Origin::Parquet(schema))
    }

    /// Which columns must be spelled, up to the last such one.
    fn needed(&self) -> Vec<bool> {
        let mut start = 0;
        let is_needed = |column: &Column| {
            start += column.width;
            let cells = start - column.width..start;
            self.wanted.get().is_none_or(|wanted| wanted.range(cells).next().is_some())
        };
        let mut needed: Vec<_> = self.columns.iter().map(is_needed).collect();
        while needed.pop_if(|needed| !*needed).is_some() {}
        needed
    }

    /// Moves on to a row group that has rows left, if there is one.
    fn find_rows(&mut self) -> Result<bool, ErrorKind> {
        while self.left_in_group == 0 {
            if self.next_group < self.part.file.num_row_groups() {
                (self.decoders, self.left_in_group) = guarded(|| self.open_group())?;
                self.next_group += 1;
            } else if let Some((path, keys)) = self.later_parts.next() {
                let part = Part::at(&path, keys)?;
                if part.column_names() != self.part.column_names() {
                    let cause = format!("the part {} has other columns", path.display());
                    return Err(malformed(cause));
                }
                (self.part, self.next_group) = (part, 0);
            } else {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn open_group(&self) -> Result<(Decoders, usize), ParquetError> {
        let group = self.part.file.get_row_group(self.next_group)?;
        let open = |(column, needed): (&Column, bool)| match column.source {
            Source::Leaf(leaf) if needed => {
                let described = group.metadata().column(leaf).column_descr();
                Ok(Some(decoder(group.get_column_reader(leaf)?, described)))
            }
            _ => Ok(None),
        };
        let decoders = self.columns.iter().zip(self.needed()).map(open);
        let decoders = decoders.collect::<Result<_, ParquetError>>()?;
        Ok((decoders, group.metadata().num_rows().try_into()?))
    }

    fn push_batch(&mut self, text: &mut Vec<u8>) -> Result<(), ErrorKind> {
        if !self.find_rows()? {
            return Ok(());
        }
        let needed = self.needed();
        self.decoders.truncate(needed.len());
        for (cells, needed) in self.decoders.iter_mut().zip(&needed) {
            cells.take_if(|_| !needed);
        }
        let width: usize = self.columns.iter().take(needed.len()).map(|column| column.width).sum();
        let most = if self.wanted.get().is_some() { BATCH_CELLS } else { FIRST_BATCH_ROWS };
        let rows = (BATCH_CELLS / width.max(1)).clamp(16, most).min(self.left_in_group);
        self.decoders.par_iter_mut().flatten().try_for_each(|cells| {
            let loaded = guarded(|| cells.load(rows))?;
            if loaded == rows { Ok(()) } else { Err(malformed("the columns differ in length")) }
        })?;
        self.left_in_group -= rows;
        guarded(|| (0..rows).try_for_each(|_| self.push_row(text)))
    }

    #[inline]
    fn push_row(&mut self, text: &mut Vec<u8>) -> Result<(), ErrorKind> {
        let start = text.len();
        for (column, cells) in self.columns.iter().zip(&mut self.decoders) {
            match (cells, column.source) {
                (Some(cells), _) => cells.push_row(column.width, text),
                (_, Source::Key(key)) => push_bytes(&self.part.keys[key].1, text),
                (_, Source::Count(first, step)) => {
                    push_integer(first.wrapping_add(step.wrapping_mul(self.rows)), text)
                }
                _ => (1..column.width).for_each(|_| text.push(b'\t')),
            }
            text.push(b'\t');
        }
        self.rows += 1;
        // In text an empty row is skipped, which would renumber the points below it.
        if text[start..].iter().all(|&byte| byte == b'\t') {
            return Err(malformed(format!("row {} is empty", self.rows)));
        }
        text.pop();
        text.push(b'\n');
        Ok(())
    }
}
