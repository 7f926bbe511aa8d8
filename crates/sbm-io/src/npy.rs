//! NumPy's array files. `ndarray-npy` allocates whatever shape a header claims, and must be told
//! the element type beforehand.

use std::io::Read;

use rayon::prelude::*;

use crate::error::{ErrorKind, malformed};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
const MOST_HEADER_BYTES: u64 = 1 << 16;

pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub fortran_order: bool,
    /// NumPy's letter for the kind of element.
    kind: u8,
    item_bytes: usize,
    /// Little-endian.
    data: Vec<u8>,
}

impl Array {
    pub fn read(mut input: impl Read) -> Result<Self, ErrorKind> {
        let mut take = |len: u64| {
            let mut bytes = Vec::new();
            if input.by_ref().take(len).read_to_end(&mut bytes)? as u64 == len {
                return Ok(bytes);
            }
            Err(malformed("the array is shorter than its header says"))
        };
        let start = take(8)?;
        let length = take(if start[6] == 1 { 2 } else { 4 })?;
        let length = length.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        let invalid = || malformed("this is not a NumPy array of plain numbers");
        if !start.starts_with(MAGIC) || length > MOST_HEADER_BYTES {
            return Err(invalid());
        }
        let header = String::from_utf8_lossy(&take(length)?).replace(' ', "");
        let (mut array, big_endian) = Self::described(&header).ok_or_else(invalid)?;
        let bytes =
            array.shape.iter().try_fold(array.item_bytes, |bytes, &len| bytes.checked_mul(len));
        array.data = take(bytes.ok_or_else(invalid)? as u64)?;
        if big_endian {
            array.data.chunks_exact_mut(array.item_bytes).for_each(<[u8]>::reverse);
        }
        Ok(array)
    }

    /// Reads `{'descr':'<f8','fortran_order':False,'shape':(3,2)}`.
    fn described(header: &str) -> Option<(Self, bool)> {
        let between = |start: &str, end: char| Some(header.split_once(start)?.1.split_once(end)?.0);
        let (&[order, kind], size) = between("'descr':'", '\'')?.as_bytes().split_first_chunk()?;
        let item_bytes = match (kind, crate::text::parse(size)?) {
            (b'b' | b'i' | b'u', size @ (1 | 2 | 4 | 8)) | (b'f', size @ (2 | 4 | 8)) => size,
            (b'S', size @ 1..100) => size,
            (b'U', letters @ 1..100) => 4 * letters,
            _ => return None,
        };
        let lengths = between("'shape':(", ')')?.split_terminator(',');
        let shape =
            lengths.map(|len| len.trim_end_matches('L').parse().ok()).collect::<Option<_>>()?;
        let fortran_order = header.contains("'fortran_order':True");
        Some((Self { shape, fortran_order, kind, item_bytes, data: Vec::new() }, order == b'>'))
    }

    pub fn len(&self) -> usize {
        self.data.len() / self.item_bytes
    }

    /// The rows and columns.
    pub fn axes(&self) -> Result<[usize; 2], ErrorKind> {
        self.shape[..].try_into().map_err(|_| malformed("the array must have two axes"))
    }

    /// Where a cell of an array with one or two axes is stored.
    #[inline]
    pub fn place(&self, row: usize, column: usize) -> usize {
        match self.shape[..] {
            [rows, _] if self.fortran_order => row + column * rows,
            [_, columns] => row * columns + column,
            _ => row,
        }
    }

    /// An element of 64-bit integers, which a float cannot hold exactly.
    #[inline]
    pub fn integer(&self, index: usize) -> Option<i128> {
        let item = || self.data.as_chunks().0[index];
        match (self.kind, self.item_bytes) {
            (b'i', 8) => Some(i64::from_le_bytes(item()).into()),
            (b'u', 8) => Some(u64::from_le_bytes(item()).into()),
            _ => None,
        }
    }

    /// Whether single precision holds every element exactly.
    pub fn fits_single(&self) -> bool {
        self.item_bytes <= if self.kind == b'f' { 4 } else { 2 }
    }

    /// The elements in storage order. The bytes are let go piece by piece, so the two are never held at once.
    pub fn into_values<T: Clone + Default + Send>(
        mut self,
        convert: impl Fn(f64) -> T + Sync,
    ) -> Vec<T> {
        const PIECE: usize = 1 << 22;
        let mut values = vec![T::default(); self.len()];
        for (piece, values) in values.chunks_mut(PIECE).enumerate().rev() {
            let slots = values.par_iter_mut().with_min_len(1 << 16).enumerate();
            slots.for_each(|(at, value)| *value = convert(self.number(piece * PIECE + at)));
            self.data.truncate(piece * PIECE * self.item_bytes);
            self.data.shrink_to_fit();
        }
        values
    }

    /// The letters of a short ASCII string.
    pub fn text(&self) -> String {
        self.data.iter().filter(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
    }

    /// An element, counted in storage order. Text gives NaN.
    #[inline]
    pub fn number(&self, index: usize) -> f64 {
        fn item<const N: usize>(data: &[u8], index: usize) -> [u8; N] {
            data.as_chunks().0[index]
        }
        let data = &self.data;
        match (self.kind, self.item_bytes) {
            (b'f', 8) => f64::from_le_bytes(item(data, index)),
            (b'f', 4) => f32::from_le_bytes(item(data, index)).into(),
            (b'f', _) => half::f16::from_le_bytes(item(data, index)).into(),
            (b'i', 1) => i8::from_le_bytes(item(data, index)).into(),
            (b'i', 2) => i16::from_le_bytes(item(data, index)).into(),
            (b'i', 4) => i32::from_le_bytes(item(data, index)).into(),
            (b'i', _) => i64::from_le_bytes(item(data, index)) as f64,
            (b'u' | b'b', 1) => data[index].into(),
            (b'u', 2) => u16::from_le_bytes(item(data, index)).into(),
            (b'u', 4) => u32::from_le_bytes(item(data, index)).into(),
            (b'u', _) => u64::from_le_bytes(item(data, index)) as f64,
            _ => f64::NAN,
        }
    }
}
