//! Which columns of a table with a header hold the edges.

use super::guess::Cells;
use crate::error::{ErrorKind, malformed};
use crate::graph::GraphReader;
use crate::graph::weight::SIGN;
use crate::text::{column_name, find_named, plain_name, unused_note};

/// Plain names that mean the two ends, whatever stands beside them.
pub(super) const PLAIN_ENDS: [[&str; 2]; 8] = [
    ["source", "target"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["src", "trg"],
    ["source", "destination"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
];
/// Names that mean the ends unless another pair stands further left.
pub(super) const USUAL_ENDS: [[&str; 2]; 6] = [
    ["from", "to"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["ego", "alter"],
];
/// Names that may as well be of years or places, as numbered twins such as `lat1` and `lat2` may.
pub(super) const LOOSE_ENDS: [[&str; 2]; 5] =
    [["start", "end"], ["head", "tail"], ["u", "v"], ["i", "j"], ["row", "col"]];
/// What may stand beside the name of an end, as in `FromNodeId` or `source_name`.
const FILLERS: [&str; 8] = ["", "id", "node", "nodeid", "name", "vertex", "user", "userid"];
const WEIGHTS: [&str; 15] = [
    "weight",
    "weights",
    "edgeweight",
    "wt",
    "w",
    "value",
    "strength",
    "count",
    "similarity",
    "combinedscore",
    "score",
    "rating",
    "correlation",
    "corr",
    "cor",
];
/// Names of weights only above numbers from −1 to 1, as RHO is also a gene and `r` a relation.
const CORRELATIONS: [&str; 7] = ["rho", "r", "pearson", "spearman", "pcc", "pearsonr", "spearmanr"];
/// What data frames and databases call the count of a group.
const TALLIES: [&str; 8] = ["freq", "frequency", "n", "counts", "countstar", "cnt", "len", "size"];
const ROW_IDS: [&str; 7] = ["", "id", "index", "edge", "edgeid", "unnamed0", "indexlevel0"];

#[derive(Debug, Clone, Copy)]
pub(in crate::graph) struct Columns {
    pub ends: [usize; 2],
    pub weight: Option<usize>,
    pub sign: Option<usize>,
    pub layer: Option<usize>,
    /// Neither the user nor their names chose the ends.
    pub guessed: bool,
}

/// Two columns whose names say that they are the ends of an edge.
#[derive(Clone, Copy)]
pub(super) struct NamedEnds {
    columns: [usize; 2],
    loose: bool,
}

pub(super) fn named_ends(header: &[Vec<u8>]) -> Option<NamedEnds> {
    let names: Vec<_> = header.iter().take(1000).map(|name| plain_name(name)).collect();
    let find = |end: &str, filler: &str| {
        let rest = |name: &String| {
            name.strip_prefix(end) == Some(filler) || name.strip_suffix(end) == Some(filler)
        };
        names.iter().position(rest)
    };
    let both =
        |[source, target]: [&str; 2], filler| Some([find(source, filler)?, find(target, filler)?]);
    let filled = |ends| FILLERS.into_iter().find_map(|filler| both(ends, filler));
    let twins = |(first, name): (usize, &String)| {
        Some([first, find(&next_in_series(&header[first], name)?, "")?])
    };
    let firm = |columns| NamedEnds { columns, loose: false };
    // Neo4j's `:START_ID` can be no year.
    let with_filler = |&ends| FILLERS[1..].iter().find_map(|filler| both(ends, filler));
    let usual = USUAL_ENDS
        .into_iter()
        .filter_map(filled)
        .chain(LOOSE_ENDS[..2].iter().filter_map(with_filler));
    let loose = LOOSE_ENDS.into_iter().filter_map(|ends| both(ends, ""));
    let loose = loose
        .chain(names.iter().enumerate().filter(|named| !named.1.ends_with('2')).find_map(twins));
    let others = usual.map(firm).chain(loose.map(|columns| NamedEnds { columns, loose: true }));
    let leftmost = || others.min_by_key(|ends| ends.columns[0].min(ends.columns[1]));
    PLAIN_ENDS.into_iter().find_map(filled).map(firm).or_else(leftmost)
}

/// The plain name that follows `f0`, `protein1` or `gene_a`.
fn next_in_series(name: &[u8], plain: &str) -> Option<String> {
    let (stem, last) = plain.split_at_checked(plain.len().checked_sub(1)?)?;
    let next = match (last, name) {
        // The items of a list.
        (_, [.., b']']) => return None,
        ("0" | "1" | "2", _) if !stem.bytes().any(|byte| byte.is_ascii_digit()) => {
            last.as_bytes()[0] + 1
        }
        ("a", [_, .., b'_' | b' ' | b'.', _] | [_, .., b'a'..=b'z', b'A']) => b'b',
        _ => return None,
    };
    (!stem.is_empty()).then(|| format!("{stem}{}", char::from(next)))
}

/// The column that goes on from this one, as `f2` does from `f1`.
fn successor(header: &[Vec<u8>], column: usize) -> Option<usize> {
    let name = header.get(column)?;
    find_named(header, &[&next_in_series(name, &plain_name(name))?])
}

/// Whether a header is that of edges. A matrix may number its columns too, but not just two.
pub(in crate::graph) fn names_an_edge(header: &[Vec<u8>]) -> bool {
    let is_pair = |ends: NamedEnds| !ends.loose || successor(header, ends.columns[1]).is_none();
    named_ends(header).is_some_and(is_pair) || find_named(header, &["weight", SIGN]).is_some()
}

pub(in crate::graph) fn named_weight(header: &[Vec<u8>]) -> Option<usize> {
    find_named(header, &WEIGHTS)
}

fn is_row_id(header: &[Vec<u8>], width: usize, column: usize) -> bool {
    width > 2 && header.get(column).is_some_and(|name| ROW_IDS.contains(&&*plain_name(name)))
}

/// Refuses a column of Parquet that may list a node's neighbours.
pub(in crate::graph) fn in_a_list(header: &[Vec<u8>], column: usize) -> ErrorKind {
    malformed(format!(
        "{} comes from a column of lists; if they hold neighbours, give each a row of its own, as \
         explode and unnest do",
        column_name(header, column)
    ))
}

impl Columns {
    /// The header is empty for a table that has none.
    pub(super) fn choose(
        options: &GraphReader,
        cells: Cells,
        width: usize,
    ) -> Result<Self, ErrorKind> {
        let header = cells.header;
        let [source, target, weight, layer] =
            [&options.source, &options.target, &options.weight, &options.layer]
                .map(|column| column.as_ref().map(|column| column.find(header, width)).transpose());
        let (source, target, asked_weight, layer) = (source?, target?, weight?, layer?);
        let is_free = |&column: &usize| Some(column) != layer;
        let sign = asked_weight.filter(|&column| cells.holds_sign_words(column));
        let sign = sign.or_else(|| find_named(header, &[SIGN]).filter(is_free));
        let mut unlayered = header.to_vec();
        layer.and_then(|layer| unlayered.get_mut(layer)).into_iter().for_each(Vec::clear);
        let weight = asked_weight.or_else(|| named_weight(&unlayered)).or_else(|| {
            find_named(&unlayered, &CORRELATIONS).filter(|&column| cells.holds_correlations(column))
        });
        let is_plain = |&column: &usize| {
            !is_row_id(header, width, column)
                && (width == 2 || ![weight, sign, layer].contains(&Some(column)))
        };
        let mut plain: Vec<_> = (0..width).filter(is_plain).collect();
        let named = named_ends(header);
        let guessed = named.is_none() && source.or(target).is_none();
        match (&plain[..], header) {
            (&[0, first, second, ..], _)
                if cells.schema.index == 1
                    && (!guessed || cells.index_names_rows(first, second)?) =>
            {
                plain.remove(0);
            }
            // pandas' `stack` leaves both levels of the index without a name.
            ([] | [_], [first, second, ..]) if first.is_empty() && second.is_empty() => {
                plain = vec![0, 1];
            }
            _ => {}
        }
        if let Some(NamedEnds { columns, loose: true }) =
            named.filter(|_| source.or(target).is_none())
            && let [first, second, ..] = plain[..]
            && !columns.contains(&first)
            && !columns.contains(&second)
        {
            let [a, b, c, d] =
                [first, second, columns[0], columns[1]].map(|at| column_name(header, at));
            let cause = format!("cannot tell whether {a} and {b} are the ends, or {c} and {d}");
            return Err(ErrorKind::Columns(cause));
        }
        let candidates =
            named.into_iter().flat_map(|ends| ends.columns).chain(plain).chain(0..width);
        let mut free = candidates
            .filter(|&column| ![source, target, asked_weight, layer].contains(&Some(column)));
        let source = source.or_else(|| free.next());
        let target = target.or_else(|| free.find(|&column| Some(column) != source));
        let (Some(source), Some(target)) = (source, target) else {
            return Err(ErrorKind::Columns("an edge needs two columns for its ends".into()));
        };
        let chosen = [Some(source), Some(target), asked_weight, layer];
        if (1..4).any(|at| chosen[at].is_some() && chosen[..at].contains(&chosen[at])) {
            let cause = "source, target, weight and layer must be different columns";
            return Err(ErrorKind::Columns(cause.into()));
        }
        let is_no_end = |&column: &usize| column != source && column != target;
        let sign = sign.filter(is_no_end);
        let weight = weight.filter(|weight| is_no_end(weight) && Some(*weight) != sign);
        let is_asked = options.source.is_some() && options.target.is_some();
        for list in &cells.schema.lists {
            let is_pair = *list == (source..target + 1);
            let end = [source, target].into_iter().find(|end| list.contains(end));
            if let Some(end) = end.filter(|_| list.len() < 2 || !(is_pair || is_asked)) {
                return Err(in_a_list(header, end));
            }
        }
        Ok(Self { ends: [source, target], weight, sign, layer, guessed })
    }

    /// The columns that are neither ends, weight, sign or layer, nor the rows' own numbers.
    pub fn others(self, header: &[Vec<u8>], width: usize) -> impl Iterator<Item = usize> {
        self.unused(width).filter(move |&column| !is_row_id(header, width, column))
    }

    fn unused(self, width: usize) -> impl Iterator<Item = usize> {
        (0..width).filter(move |column| {
            !self.ends.contains(column)
                && ![self.weight, self.sign, self.layer].contains(&Some(*column))
        })
    }

    /// The only other column, unless it has a name of its own that is not that of a count.
    pub fn unnamed_third(self, header: &[Vec<u8>], width: usize) -> Option<usize> {
        let [third] = self.others(header, width).collect::<Vec<_>>()[..] else { return None };
        let unnamed = header.get(third).map_or(self.ends.iter().all(|&end| end < third), |name| {
            name.iter().all(u8::is_ascii_digit)
                || TALLIES.contains(&&*plain_name(name))
                || successor(header, self.ends[1]) == Some(third)
        });
        unnamed.then_some(third)
    }

    /// The names of the ends, if they are two different words.
    pub fn words_for_ends(self, header: &[Vec<u8>]) -> Option<[&[u8]; 2]> {
        let word = |end: usize| {
            let name = std::str::from_utf8(header.get(end)?).ok()?;
            (name.starts_with(char::is_alphabetic) && !name.contains(char::is_control))
                .then_some(name.as_bytes())
        };
        let (source, target) = (word(self.ends[0])?, word(self.ends[1])?);
        (!source.eq_ignore_ascii_case(target)).then_some([source, target])
    }

    /// Records the choice in the reading.
    pub fn describe(self, header: &[Vec<u8>], width: usize, reading: &mut crate::Reading) {
        let name = |column| column_name(header, column);
        reading.columns = Some(self.ends.map(name));
        (reading.weights, reading.signs) = (self.weight.map(name), self.sign.map(name));
        reading.notes.extend(unused_note(self.unused(width).map(name)));
        reading.unused.extend(self.others(header, width).map(name));
    }
}
