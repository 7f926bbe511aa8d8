//! The totals that spreadsheets and data frames put at the end of a table.

use super::plain_name;

/// Whether a row or column is called a total.
pub(crate) fn is_total(name: &[u8]) -> bool {
    ["total", "totals", "grandtotal", "sum", "all"].contains(&&*plain_name(name))
}

/// What a total is compared with.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    sum: f64,
    size: f64,
    greatest: f64,
}

impl Tally {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::default(), Self::with)
    }

    #[inline]
    pub fn with(self, value: f64) -> Self {
        let Self { sum, size, greatest } = self;
        Self { sum: sum + value, size: size + value.abs(), greatest: greatest.max(value) }
    }

    /// The cells may have been rounded after they were added.
    pub fn sums_to(self, total: f64) -> bool {
        (self.sum - total).abs() <= 0.01 * self.size
    }

    /// Whether `total` may be a mean, a median or the like of cells that are not negative.
    pub fn may_average(self, total: f64) -> bool {
        (total > 0.0) == (self.greatest > 0.0) && total <= 1.01 * self.greatest
    }
}
