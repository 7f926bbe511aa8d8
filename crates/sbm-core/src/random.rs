//! Seeded random streams. Work is given a stream by its position, never by its thread, so results
//! repeat at any thread count.

use rand::SeedableRng;

/// The generator behind every stream. It is named because `StdRng` may change between versions.
pub type Stream = rand_xoshiro::Xoshiro256PlusPlus;

/// The seed used where none is given.
pub const DEFAULT_SEED: u64 = 0;

/// Stream number `index` of `seed`. `purpose` keeps the streams of different algorithms apart, so
/// that a graph and the method run on it can share a seed.
pub fn stream(seed: u64, purpose: &str, index: u64) -> Stream {
    let key = purpose.bytes().fold(seed, |key, byte| mix(key, byte.into()));
    Stream::seed_from_u64(mix(key, index))
}

/// A number from 0 up to but not including 1, from the same two words as [`mix`].
#[inline]
pub fn fraction(key: u64, index: u64) -> f32 {
    (mix(key, index) >> 40) as f32 / (1 << 24) as f32
}

/// 64 well-mixed bits from two words, for loops too hot to carry a generator.
#[inline]
pub fn mix(key: u64, index: u64) -> u64 {
    let scramble = |x: u64| {
        let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    };
    scramble(scramble(key).wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
}
