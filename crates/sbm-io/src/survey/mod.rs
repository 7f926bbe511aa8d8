//! The files of a survey: its items, its questions, and the log of its answers.

mod answers;
mod items;
mod log;

pub use answers::{Answered, Reply, read_reply};
pub use items::Items;
pub use log::AnswerLog;
