//! Sets of points, and what is known of the arcs within and between them.

use std::ops::AddAssign;

use sbm_core::UNASSIGNED;

/// Sums over a set of arcs.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Bundle {
    pub arcs: f32,
    pub weight: f32,
    pub log_length: f32,
    /// That at the points which the arcs leave.
    pub log_spacing: f32,
}

impl Bundle {
    pub fn mean_log_length(self) -> f32 {
        self.log_length / self.arcs
    }

    pub fn times(self, share: f32) -> Self {
        let [arcs, weight, log_length, log_spacing] =
            [self.arcs, self.weight, self.log_length, self.log_spacing].map(|sum| share * sum);
        Self { arcs, weight, log_length, log_spacing }
    }

    pub fn mean_log_spacing(self) -> f32 {
        self.log_spacing / self.arcs
    }
}

/// A tally asks only whether a sum is still empty.
impl PartialEq for Bundle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.arcs == other.arcs
    }
}

impl AddAssign for Bundle {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.arcs += other.arcs;
        self.weight += other.weight;
        self.log_length += other.log_length;
        self.log_spacing += other.log_spacing;
    }
}

/// A region that arcs lead to, and those arcs.
pub(super) type Link = (u32, Bundle);

#[derive(Debug, Clone, Copy)]
pub(super) struct Region {
    pub size: u32,
    /// Those of its points that are tied to enough others for the smallest cluster.
    pub tied: u32,
    /// The class of its known points, or [`UNASSIGNED`].
    pub class: u32,
    pub inside: Bundle,
    /// The weight of the arcs that leave it or arrive.
    pub outside: f32,
}

impl Region {
    pub fn new(size: u32, class: u32) -> Self {
        Self { size, tied: 0, class, inside: Bundle::default(), outside: 0.0 }
    }

    /// The sum of its points' degrees.
    #[inline]
    pub fn volume(&self) -> f32 {
        2.0 * self.inside.weight + self.outside
    }
}

/// Whether regions of these classes may merge.
#[inline]
pub(super) fn may_join(class: u32, other: u32) -> bool {
    class == other || class.max(other) == UNASSIGNED
}

/// What a region remembers of how it was built.
#[derive(Debug, Clone, Copy)]
pub(super) struct Past {
    /// The heaviest of the cuts that were closed: its cross-section.
    pub width: f32,
    /// The most arcs in such a cut.
    pub girth: f32,
    /// The log spacing in its densest part. Small parts count for less.
    pub peak: f32,
}

impl Past {
    pub const NONE: Self = Self { width: 0.0, girth: 0.0, peak: f32::INFINITY };

    pub fn joined(self, other: Self, cut: Bundle) -> Self {
        Self {
            width: self.width.max(other.width).max(cut.weight),
            girth: self.girth.max(other.girth).max(cut.arcs),
            peak: self.peak.min(other.peak),
        }
    }

    /// Takes note of `region` as it now is, in a cloud of this `dimension`.
    pub fn with(self, region: &Region, dimension: f32) -> Self {
        let doubt = 3.0 / (dimension * (region.size as f32).sqrt());
        Self { peak: self.peak.min(region.inside.mean_log_spacing() + doubt), ..self }
    }
}

/// How strongly two regions attract. Dividing by both sizes in full would leave small pieces to
/// gather among themselves, and by the smaller alone would let one region swallow all others.
#[inline]
pub(super) fn attraction(weight: f32, a: u32, b: u32) -> f32 {
    weight / (a.min(b) as f32 * (a.max(b) as f32).sqrt())
}
