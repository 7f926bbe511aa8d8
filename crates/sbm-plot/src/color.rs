/// Red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Color(pub u8, pub u8, pub u8);

/// Okabe and Ito's colours, then four more, chosen to stay apart for colour-blind readers.
const PALETTE: [u32; 10] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x332288, 0x999933, 0x882255,
    0x88ccaa,
];

impl Color {
    /// The colour of text, for limits and other curves that are no competitor.
    pub const INK: Self = Self::hex(0x22262b);
    /// For what stays in the background, such as points of no group.
    pub const GREY: Self = Self::hex(0x9aa0a6);
    pub(crate) const GRID: Self = Self::hex(0xe8eaed);
    pub(crate) const MUTED: Self = Self::hex(0x555b62);
    /// The background.
    pub const WHITE: Self = Self::hex(0xffffff);
    /// After this many groups the colours repeat.
    pub const DISTINCT: u32 = 3 * PALETTE.len() as u32;

    /// Colour number `index` of a colour-blind-safe palette of ten, which then returns in lighter
    /// and darker shades. `u32::MAX`, the label of no group, is grey.
    pub fn group(index: u32) -> Self {
        let base = Self::hex(PALETTE[index as usize % PALETTE.len()]);
        match index as usize / PALETTE.len() % 3 {
            _ if index == u32::MAX => Self::GREY,
            0 => base,
            1 => base.towards(Self::WHITE, 0.5),
            _ => base.towards(Self::INK, 0.5),
        }
    }

    pub(crate) const fn hex(rgb: u32) -> Self {
        Self((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
    }

    /// This colour, mixed with a `share` of `other`.
    #[must_use]
    pub fn towards(self, other: Self, share: f64) -> Self {
        let mix =
            |a: u8, b: u8| (f64::from(a) * (1.0 - share) + f64::from(b) * share).round() as u8;
        Self(mix(self.0, other.0), mix(self.1, other.1), mix(self.2, other.2))
    }
}
