//! Rows of a node and its neighbours: adjacency lists, and SIF, which puts a relation between them.

use std::collections::HashSet;

use super::matrix::Balance;
use super::sink::Item;
use super::{Direction, Format, GraphReader, Nodes, Sink};
use crate::Numbering;
use crate::annotations::{Key, Kind};
use crate::error::{Result, malformed};
use crate::names::{Ids, Seen};
use crate::text::{Comments, Dialect, Text, is_dictionary, lines};

/// NetworkX starts its adjacency lists with three comments, of which the second is the time.
pub(super) fn is_from_networkx(start: &[u8]) -> bool {
    let second = lines(start).nth(1).map_or(&[][..], |line| line.1);
    start.starts_with(b"#")
        && second.get(..6).is_some_and(|word| word.eq_ignore_ascii_case(b"# GMT "))
}

pub(super) fn read(options: &GraphReader, mut text: Text, sink: &mut Sink) -> Result<Nodes> {
    let (is_sif, lists_every_node) =
        (sink.reading.format == Format::Sif, is_from_networkx(text.head()));
    sink.modes.separate = options.asks_two_modes();
    let dialect = dialect(options, text.head(), is_sif);
    let (mut ids, mut seen, mut balance) = (Ids::default(), Seen::default(), Balance::default());
    let mut heads = HashSet::new();
    text.for_each_row(dialect, |fields| {
        let mut key = |id: &[u8]| ids.key(id).inspect(|&key| seen.insert(key));
        // As in `ann: bob, cy`.
        let punctuated = fields[0].strip_suffix(b":").filter(|_| !is_sif && !lists_every_node);
        let (head, neighbours) = match (punctuated.unwrap_or(&fields[0]), fields.len()) {
            (b"", _) => return Err(malformed("the row does not start with a node")),
            (_, 2) if is_sif => return Err(malformed("a relation has no node after it")),
            (head, len) => (key(head)?, &fields[len.min(1 + usize::from(is_sif))..]),
        };
        heads.extend(lists_every_node.then_some(head));
        for id in neighbours {
            if is_dictionary(id) {
                return Err(malformed("a multiline adjacency list cannot be read; write GraphML"));
            }
            let id = id.strip_suffix(b",").filter(|_| punctuated.is_some()).unwrap_or(id);
            if !id.is_empty() {
                let neighbour = key(id)?;
                if is_sif {
                    let relation = Key::new(b"interaction", Some(Kind::Text));
                    sink.annotate(Item::NextEdge, relation, &fields[1]);
                }
                balance.add(head, neighbour, 1.0);
                sink.edge(head, neighbour, None)?;
            }
        }
        Ok(())
    })?;
    if !is_sif && !options.asks_two_modes() && balance.direction() == Direction::Symmetric {
        sink.reading.direction = Direction::Symmetric;
    }
    sink.reading.separator = Some(dialect.separator_name());
    sink.reading.notes.extend(text.skipped.notes());
    let nodes = Numbering::new(ids, seen);
    if lists_every_node && heads.len() < nodes.0.len() {
        let cause = "some nodes have no row of their own, as if names held blanks or the file were cut short";
        return Err(malformed(cause).into());
    }
    Ok(nodes)
}

/// In SIF one tab makes tabs the separator, so that names can hold spaces.
fn dialect(options: &GraphReader, head: &[u8], is_sif: bool) -> Dialect {
    let rows = || lines(head).map(|line| line.1).filter(|line| !line.starts_with(b"#"));
    let holds = |byte: &u8| rows().any(|row| row.contains(byte));
    let candidates = if is_sif || holds(&b':') { &b"\t"[..] } else { b"\t;," };
    let separator = options.table.separator.or(candidates.iter().copied().find(holds));
    let comments = match options.table.comments {
        Some(true) => Comments::All,
        Some(false) => Comments::None,
        None if is_sif => Comments::Prose,
        None => Comments::All,
    };
    Dialect { separator: separator.unwrap_or(b' '), comments, ..Dialect::BLANKS }
}
