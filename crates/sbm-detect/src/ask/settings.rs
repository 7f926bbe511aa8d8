use sbm_core::random::DEFAULT_SEED;

/// What a [`Survey`](super::Survey) aims at.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// It stops once it expects no more than this share of the items to be misplaced; 0.01 by default.
    pub error: f64,
    /// It never asks more questions than this in all.
    pub budget: Option<usize>,
    /// A round has no more questions than this.
    pub round: Option<usize>,
    /// There are no more groups than this.
    pub groups: Option<usize>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// Why a survey could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no pair to ask about.
    #[error("questions need at least 2 items")]
    TooFewItems,
    /// The error to stop at is no share.
    #[error("the error must be above 0 and below 1, not {0}")]
    Target(f64),
    /// A round is to have no questions, or there are to be no groups.
    #[error("the number of groups and the size of a round must be at least 1")]
    Zero,
    /// An answer is not about two different items.
    #[error("items {0} and {1} are no pair")]
    NoPair(u32, u32),
    /// The hint does not fit the items, or they are too many.
    #[error(transparent)]
    Input(#[from] sbm_core::Error),
    /// The spectral method failed.
    #[error(transparent)]
    Spectral(#[from] spectral_bh::Error),
}

impl Default for Settings {
    fn default() -> Self {
        Self { error: 0.01, budget: None, round: None, groups: None, seed: DEFAULT_SEED }
    }
}

impl Settings {
    /// Finds their faults.
    ///
    /// # Errors
    ///
    /// If one is outside its range.
    pub fn check(&self) -> Result<(), Error> {
        if !(self.error > 0.0 && self.error < 1.0) {
            return Err(Error::Target(self.error));
        }
        if [self.round, self.groups].contains(&Some(0)) { Err(Error::Zero) } else { Ok(()) }
    }
}
