//! Arcs as they are sorted, in as few words as the graph's kind allows, and as they are merged.

use bytemuck::Pod;
use sbm_core::heading;

use crate::graph::{Tag, UNDIRECTED};

/// A source and a target in one key that sorts by both, and then what else there is.
pub(super) trait Arc: Pod + Ord + Send {
    type Merged: Merged;

    /// `outward` says whether the edge was listed with this arc's source first.
    fn new(key: u64, weight: f64, tag: Tag, outward: bool) -> Self;
    fn alone(self) -> Self::Merged;
}

/// All arcs of one key.
pub(super) trait Merged {
    fn add(&mut self, other: &Self);
    fn key(&self) -> u64;
    fn weight(&self) -> f64;

    fn layers(&self) -> u64 {
        0
    }

    fn heading(&self) -> i8 {
        0
    }
}

impl Arc for u64 {
    type Merged = (u64, f64);

    fn new(key: u64, _: f64, _: Tag, _: bool) -> Self {
        key
    }

    fn alone(self) -> Self::Merged {
        (self, 1.0)
    }
}

impl Arc for [u64; 2] {
    type Merged = (u64, f64);

    fn new(key: u64, weight: f64, _: Tag, _: bool) -> Self {
        [key, weight.to_bits()]
    }

    fn alone(self) -> Self::Merged {
        (self[0], f64::from_bits(self[1]))
    }
}

impl Merged for (u64, f64) {
    fn add(&mut self, other: &Self) {
        self.1 += other.1;
    }

    fn key(&self) -> u64 {
        self.0
    }

    fn weight(&self) -> f64 {
        self.1
    }
}

/// With direction or layers.
pub(super) type Marked = [u64; 3];

pub(super) struct Marks {
    key: u64,
    weight: f64,
    layers: u64,
    /// What the source receives, and what it sends.
    flows: [f64; 2],
}

impl Arc for Marked {
    type Merged = Marks;

    fn new(key: u64, weight: f64, tag: Tag, outward: bool) -> Self {
        [key, weight.to_bits(), u64::from(tag) << 1 | u64::from(outward)]
    }

    fn alone(self) -> Marks {
        let (weight, tag, mut flows) = (f64::from_bits(self[1]), (self[2] >> 1) as Tag, [0.0; 2]);
        flows[self[2] as usize % 2] = if tag < UNDIRECTED { weight.abs() } else { 0.0 };
        Marks { key: self[0], weight, layers: 1 << (tag % UNDIRECTED), flows }
    }
}

impl Merged for Marks {
    fn add(&mut self, other: &Self) {
        self.weight += other.weight;
        self.layers |= other.layers;
        self.flows = [0, 1].map(|way| self.flows[way] + other.flows[way]);
    }

    fn key(&self) -> u64 {
        self.key
    }

    fn weight(&self) -> f64 {
        self.weight
    }

    fn layers(&self) -> u64 {
        self.layers
    }

    fn heading(&self) -> i8 {
        heading(self.flows[1], self.flows[0])
    }
}
