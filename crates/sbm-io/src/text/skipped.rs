//! The count of what a table held beside its data.

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Skipped {
    pub titles: usize,
    pub comments: usize,
    pub repeated_headers: usize,
}

impl Skipped {
    pub fn notes(self) -> impl Iterator<Item = String> {
        let counts = [
            ("title rows", self.titles),
            ("comment lines", self.comments),
            ("repeated headers", self.repeated_headers),
        ];
        let found = counts.into_iter().filter(|&(_, count)| count > 0);
        found.map(|(what, count)| format!("{what} skipped: {count}"))
    }
}
