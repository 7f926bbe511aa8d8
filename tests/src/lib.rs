//! Graphs of many kinds with known answers, and the gauntlet that runs the detector through them.

pub mod families;
pub mod gauntlet;
mod streamed;
mod weights;

pub use streamed::Streamed;
pub use weights::{Law, weighted};
