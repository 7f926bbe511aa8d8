//! Tells a remark below a table, such as `Source:,survey`, from its last edges.

use std::collections::BTreeSet;

use super::layout::Layout;
use crate::error::{Result, malformed, quoted};
use crate::names::Ids;
use crate::text::{Decimal, Rows, Text, cell};

/// Refuses the rest of `text` if the ends of each row hold a word, and no word is used twice.
pub(super) fn check(text: &Text, layout: &Layout, ids: &Ids) -> Result<()> {
    let mut rows = Rows::new(text.head(), layout.dialect);
    let (mut used, mut first) = (BTreeSet::new(), None);
    while let Ok(true) = rows.advance() {
        let ends = layout.columns.ends.map(|column| cell(&rows.fields, column));
        let words = ends.into_iter().filter(|end| !end.is_empty() && !Decimal::is_number(end));
        let words: Vec<_> = words.collect();
        let is_new = |word: &&[u8]| ids.get(word).is_none() && used.insert(word.to_vec());
        if words.is_empty() || !words.iter().all(is_new) {
            return Ok(());
        }
        first.get_or_insert_with(|| (rows.start, quoted(words[0])));
    }
    first.map_or(Ok(()), |(start, word)| {
        let cause = format!(
            "cannot tell whether {word} starts a footer or an edge, as it stands below an empty \
             row and appears nowhere else; remove the footer or the empty row"
        );
        Err(malformed(cause).at(text.line_at(start)))
    })
}
