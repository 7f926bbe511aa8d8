//! Finds groups of items with few questions of the form "are these two in the same group?", some of whose
//! answers are wrong.
//!
//! The answer is yes with probability p inside a group, and q across. Neither they nor the groups' number need
//! be known. A [`Survey`] samples a few items densely until groups show, and then asks about those that are least sure
//! (Yun and Proutiere, 2014).
//!
//! ```
//! use sbm_detect::ask::{Answer, Settings, Survey};
//!
//! let mut survey = Survey::new(300, Settings::default())?;
//! loop {
//!     let questions = survey.questions()?;
//!     if questions.is_empty() {
//!         break;
//!     }
//!     for (a, b) in questions {
//!         survey.tell(a, b, Answer::from(a % 3 == b % 3))?;
//!     }
//! }
//! assert_eq!(survey.findings()?.partition.occupied(), 3);
//! assert!(survey.asked() < 1_200);
//! # Ok::<(), sbm_detect::ask::Error>(())
//! ```

mod answers;
mod beliefs;
mod fit;
mod kin;
mod options;
mod policy;
mod proposals;
mod review;
mod sampling;
mod settings;
mod survey;

pub use answers::Answer;
pub use settings::{Error, Settings};
pub use survey::{Findings, Status, Survey};
