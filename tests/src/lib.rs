//! Graphs of many kinds with known answers, and the gauntlet that runs the detector through them.

pub mod families;
pub mod gauntlet;
mod kinds;
mod nested;
mod streamed;
pub mod surveys;
mod weights;

pub use kinds::Kind;
pub use nested::nested;
pub use streamed::Streamed;
pub use weights::{Law, weighted};
