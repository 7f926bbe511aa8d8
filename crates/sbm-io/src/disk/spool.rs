//! The edges in the order of the input, before their nodes are numbered.

use std::path::Path;

use bytemuck::Pod;
use rayon::prelude::*;
use sbm_core::{Error, progress};

use super::Scratch;
use crate::Numbering;
use crate::graph::{Batch, Tag};

const EDGES_PER_WRITE: usize = 1 << 15;

pub(super) struct Spool {
    keys: Scratch,
    weights: Sparse,
    tags: Sparse,
    len: usize,
    /// Zero where no weight has come.
    largest_weight: f64,
}

/// A value for some of the edges. Those past its end, or that it has a hole for, have zero.
struct Sparse {
    file: Scratch,
    len: usize,
}

impl Sparse {
    fn write<T: Pod>(&mut self, first: usize, values: &[T]) -> Result<(), Error> {
        if values.is_empty() {
            return Ok(());
        }
        self.len = first + values.len();
        self.file.write((size_of::<T>() * first) as u64, values)
    }

    /// Reads nothing if no edge has a value.
    fn read<T: Pod>(&self, first: usize, count: usize, values: &mut Vec<T>) -> Result<(), Error> {
        values.clear();
        values.resize(if self.len > 0 { count } else { 0 }, T::zeroed());
        let stored = self.len.saturating_sub(first).min(count);
        self.file.read((size_of::<T>() * first) as u64, &mut values[..stored])
    }
}

impl Spool {
    pub fn new(folder: &Path) -> Result<Self, Error> {
        let sparse = || Scratch::new(folder).map(|file| Sparse { file, len: 0 });
        let (keys, weights, tags) = (Scratch::new(folder)?, sparse()?, sparse()?);
        Ok(Self { keys, weights, tags, len: 0, largest_weight: 0.0 })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_weighted(&self) -> bool {
        self.weights.len > 0
    }

    /// The largest weight, as [`Spool::replay`] shows it.
    pub fn largest_weight(&self) -> f64 {
        if self.is_weighted() { self.largest_weight / self.unit() } else { 1.0 }
    }

    /// A power of two, so that weights which cancel or tie still do when they are divided by it.
    fn unit(&self) -> f64 {
        f64::from_bits(self.largest_weight.to_bits() & f64::INFINITY.to_bits())
            .max(f64::MIN_POSITIVE)
    }

    /// No weight may be zero.
    pub fn push(&mut self, Batch { edges, weights, tags }: Batch) -> Result<(), Error> {
        self.weights.write(self.len, weights)?;
        self.tags.write(self.len, tags)?;
        self.largest_weight =
            weights.iter().map(|weight| weight.abs()).fold(self.largest_weight, f64::max);
        for edges in edges.chunks(EDGES_PER_WRITE) {
            let keys: Vec<[u32; 2]> = edges.iter().map(|&edge| edge.into()).collect();
            self.keys.write(8 * self.len as u64, &keys)?;
            self.len += keys.len();
        }
        Ok(())
    }

    /// Shows `visit` the edges as pairs of nodes, `batch` at a time, with their weights and tags if
    /// there are any. The weights are scaled so that no sum of them overflows.
    pub fn replay(
        &self,
        phase: &'static str,
        numbering: &Numbering,
        batch: usize,
        mut visit: impl FnMut(&[[u32; 2]], &[f64], &[Tag]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut edges, mut weights, mut tags) =
            (Vec::<[u32; 2]>::new(), Vec::<f64>::new(), Vec::new());
        let unit = self.unit();
        for first in (0..self.len).step_by(batch) {
            edges.resize(batch.min(self.len - first), [0; 2]);
            self.keys.read(8 * first as u64, &mut edges)?;
            let keys = edges.par_iter_mut().with_min_len(1 << 13);
            keys.for_each(|keys| *keys = numbering.edge((*keys).into()).into());
            self.weights.read(first, edges.len(), &mut weights)?;
            self.tags.read(first, edges.len(), &mut tags)?;
            for weight in &mut weights {
                *weight = (if *weight == 0.0 { 1.0 } else { *weight } / unit).min(1e20);
            }
            visit(&edges, &weights, &tags)?;
            progress::step(phase, first + edges.len(), Some(self.len));
        }
        Ok(())
    }
}
