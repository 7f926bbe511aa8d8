//! The inner loops: distances between two tiles, and the best candidates so far of each lane.

// Iterator adapters that are not inlined would lose the CPU's features.
#![allow(clippy::needless_range_loop)]

use fearless_simd::{f32x16, prelude::*, u32x16};

use crate::tiles::{LANES, Lanes, Tile};

/// Candidates measured at once: enough to hide latency, few enough to stay in registers.
const BATCH: usize = 8;

/// For each candidate, its squared distance to each query.
#[inline(always)]
pub(crate) fn distances<S: Simd>(simd: S, queries: Tile, candidates: Tile) -> [f32x16<S>; LANES] {
    let mut all = [f32x16::splat(simd, 0.0); LANES];
    for batch in 0..LANES / BATCH {
        let mut sums = [f32x16::splat(simd, 0.0); BATCH];
        for (query, candidate) in queries.coordinates.iter().zip(candidates.coordinates) {
            let query = f32x16::load_array_ref(simd, &query.0);
            for i in 0..BATCH {
                let gap = query - candidate.0[batch * BATCH + i];
                sums[i] = gap.mul_add(gap, sums[i]);
            }
        }
        all[batch * BATCH..][..BATCH].copy_from_slice(&sums);
    }
    all
}

/// The nearest candidates of each query of a tile, by rank.
pub(crate) struct Shortlist {
    pub ranks: Vec<Rank>,
    /// Each query's own position, which is no candidate for it.
    own: [u32; LANES],
}

#[derive(Clone, Copy)]
pub(crate) struct Rank {
    pub squares: Lanes,
    pub targets: [u32; LANES],
}

impl Shortlist {
    /// For queries that are not among the candidates.
    pub fn new(length: usize) -> Self {
        let empty = Rank { squares: Lanes([f32::INFINITY; LANES]), targets: [0; LANES] };
        Self { ranks: vec![empty; length], own: [u32::MAX; LANES] }
    }

    /// For a tile of the candidates themselves.
    pub fn among(queries: Tile, length: usize) -> Self {
        let own = std::array::from_fn(|lane| queries.first + lane as u32);
        Self {
            ranks: vec![Rank { squares: Lanes([f32::INFINITY; LANES]), targets: own }; length],
            own,
        }
    }

    /// The squared distance that a candidate has to beat.
    #[inline(always)]
    pub fn bound<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.ranks[self.ranks.len() - 1].squares.0)
    }

    #[inline(always)]
    pub fn scan<S: Simd>(&mut self, simd: S, queries: Tile, candidates: Tile) {
        let (squares, bound) = (distances(simd, queries, candidates), self.bound(simd));
        let mut useful = 0_u32;
        for lane in 0..LANES {
            useful |= u32::from(squares[lane].simd_lt(bound).any_true()) << lane;
        }
        while useful != 0 {
            let lane = useful.trailing_zeros();
            useful &= useful - 1;
            self.insert(simd, squares[lane as usize], candidates.first + lane);
        }
    }

    /// One step of insertion sort in every lane, without a branch.
    #[inline(always)]
    fn insert<S: Simd>(&mut self, simd: S, square: f32x16<S>, target: u32) {
        let target = u32x16::splat(simd, target);
        let is_own = target.simd_eq(u32x16::load_array_ref(simd, &self.own));
        let square = is_own.select(f32x16::splat(simd, f32::INFINITY), square);
        let (mut next_square, mut next_target) = (square, target);
        for rank in &mut self.ranks {
            let old_square = f32x16::load_array_ref(simd, &rank.squares.0);
            let old_target = u32x16::load_array_ref(simd, &rank.targets);
            let displaced = square.simd_lt(old_square);
            rank.squares.0 = displaced.select(next_square, old_square).to_array();
            rank.targets = displaced.select(next_target, old_target).to_array();
            next_square = displaced.select(old_square, square);
            next_target = displaced.select(old_target, target);
        }
    }
}
