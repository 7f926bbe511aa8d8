//! Whether the names of the two ends mean one kind of thing or two.

use super::columns::{LOOSE_ENDS, PLAIN_ENDS, USUAL_ENDS, named_ends};
use crate::text::plain_name;

/// Nouns of two lists are surely different things. Two of one list may or may not be.
const KINDS: [&str; 11] = [
    "user customer client person actor author member voter student patient reviewer buyer player \
     employee legislator investor visitor",
    "item product movie film book isbn song track album artist game video anime recipe paper \
     article publication document doc post bill business restaurant repo",
    "event group club course project team board committee",
    "order basket transaction invoice",
    "word term tag keyword topic genre skill ingredient",
    "gene protein",
    "disease phenotype diagnosis",
    "drug compound",
    "pathway",
    "plant",
    "pollinator",
];
/// The parts that two things of one kind play, beside the names that mean the ends.
const ROLES: [[&str; 2]; 17] = [
    ["user", "friend"],
    ["person", "friend"],
    ["user", "follower"],
    ["follower", "followee"],
    ["follower", "followed"],
    ["follower", "following"],
    ["caller", "callee"],
    ["citing", "cited"],
    ["parent", "child"],
    ["employee", "manager"],
    ["winner", "loser"],
    ["home", "away"],
    ["predator", "prey"],
    ["pre", "post"],
    ["node", "neighbor"],
    ["node", "neighbour"],
    ["a", "b"],
];
const KEY_SUFFIXES: [&str; 9] =
    ["id", "ids", "idx", "index", "key", "no", "number", "code", "name"];

/// What the names of the two ends say they hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kinds {
    One,
    Two,
    Unknown,
}

impl Kinds {
    pub fn of(first: &[u8], second: &[u8]) -> Self {
        let [a, b] = [first, second].map(noun);
        let are_twins = |a: &[u8], b: &[u8]| named_ends(&[a.into(), b.into()]).is_some();
        // As in `citing_paper` and `cited_paper`.
        let play = |[x, y]: [&str; 2]| {
            let same = |a: Option<&str>, b| a.is_some() && a == b;
            same(a.strip_prefix(x), b.strip_prefix(y)) || same(a.strip_suffix(x), b.strip_suffix(y))
        };
        let mut pairs = ROLES.iter().chain(&PLAIN_ENDS).chain(&USUAL_ENDS).chain(&LOOSE_ENDS);
        match (kind(&a), kind(&b)) {
            (Some(a), Some(b)) if a != b => Self::Two,
            _ if a == b || are_twins(first, second) || are_twins(second, first) => Self::One,
            _ if pairs.any(|&[x, y]| play([x, y]) || play([y, x])) => Self::One,
            _ => Self::Unknown,
        }
    }
}

/// `movie` of `movieId`.
fn noun(name: &[u8]) -> String {
    let name = plain_name(name);
    KEY_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name).into()
}

fn kind(noun: &str) -> Option<usize> {
    let is = |known: &str| matches!(noun.strip_prefix(known), Some("" | "s"));
    KINDS.iter().position(|nouns| nouns.split(' ').any(is))
}
