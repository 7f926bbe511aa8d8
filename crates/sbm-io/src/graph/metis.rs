//! METIS: a header `nodes edges [format [weights per node]]`, then each node's neighbours on a line.

use std::collections::BTreeSet;

use super::matrix::{self, Balance, count, node};
use super::weight::read_weight;
use super::{Direction, Nodes, Sink};
use crate::error::{ErrorKind, Result, malformed};
use crate::text::{Decimal, Text, lines, words};

struct Header {
    nodes: usize,
    edges: usize,
    /// The node's size and weights, which come before its neighbours.
    leading: usize,
    weighted: bool,
}

pub(super) fn read(mut text: Text, sink: &mut Sink) -> Result<Nodes> {
    let (mut header, mut source, mut listed, mut balance) =
        (None::<Header>, 0, 0, Balance::default());
    text.for_each_line(|line| {
        let line = line.trim_ascii();
        let Some(header) = &header else {
            if !matches!(line.first(), None | Some(b'%' | b'#')) {
                header = Some(Header::read(line)?);
            }
            return Ok(());
        };
        if line.starts_with(b"%") || (line.is_empty() && source as usize == header.nodes) {
            return Ok(());
        }
        source += 1;
        if source as usize > header.nodes {
            return Err(malformed(format!(
                "the METIS header promises {} nodes, but there are more",
                header.nodes
            )));
        }
        let mut words = words(line).skip(header.leading);
        while let Some(word) = words.next() {
            let target = node(word, header.nodes)?;
            let weight = header.weighted.then(|| words.next().unwrap_or_default());
            let weight = weight
                .filter(|_| !sink.options.unweighted)
                .map(|text| read_weight(text, Decimal::Point))
                .transpose()?;
            balance.add(source, target, weight.unwrap_or(1.0));
            if source <= target {
                sink.edge(source, target, weight)?;
            }
            listed += usize::from(source < target);
        }
        Ok(())
    })?;
    let header = header.ok_or(ErrorKind::Empty("edges"))?;
    if balance.direction() != Direction::Symmetric {
        return Err(malformed(
            "METIS lists each edge from both ends with one weight, but this file does not",
        )
        .into());
    }
    if !(listed..=sink.reading.entries as usize).contains(&header.edges) {
        let cause =
            format!("the METIS header promises {} edges, but there are {listed}", header.edges);
        return Err(malformed(cause).into());
    }
    sink.reading.direction = Direction::Undirected;
    sink.reading.weights = header.weighted.then(|| "the edge weights".into());
    Ok(matrix::declared_nodes(1, header.nodes, sink)?)
}

/// Whether a text without an extension to say so starts as METIS must: each edge between the nodes
/// seen so far is listed from both ends. No list of edges does that by chance.
pub(super) fn is_metis(text: &Text) -> bool {
    let lines = lines(text.head()).map(|(_, line)| line.trim_ascii());
    let mut lines = lines.filter(|line| !line.starts_with(b"%"));
    let first = lines.find(|line| !matches!(line, [] | [b'#', ..]));
    let Some(Ok(header)) = first.map(Header::read) else { return false };
    let (mut awaited, mut mirrored) = (BTreeSet::new(), 0);
    for (source, line) in (1..).zip(lines) {
        for word in words(line).skip(header.leading).step_by(1 + usize::from(header.weighted)) {
            match node(word, header.nodes) {
                Ok(target) if target > source => drop(awaited.insert((target, source))),
                Ok(target) if awaited.remove(&(source, target)) => mirrored += 1,
                _ => return false,
            }
        }
        if awaited.first().is_some_and(|edge| edge.0 <= source) {
            return false;
        }
    }
    mirrored > 0 && (!text.is_whole() || (awaited.is_empty() && mirrored == header.edges))
}

impl Header {
    fn read(line: &[u8]) -> Result<Self, ErrorKind> {
        let counts: Vec<_> = words(line).take(5).map(count).collect::<Result<_, _>>()?;
        let format = counts.get(2).copied().unwrap_or(0);
        if !(2..=4).contains(&counts.len())
            || !matches!(format, 0 | 1 | 10 | 11 | 100 | 101 | 110 | 111)
        {
            return Err(malformed(
                "expected a METIS header: nodes, edges and perhaps a format code",
            ));
        }
        let node_weights = format / 10 % 10 * counts.get(3).map_or(1, |&count| count.max(1));
        let nodes = matrix::node_count(counts[0])?;
        Ok(Self {
            nodes,
            edges: counts[1],
            leading: node_weights.saturating_add(format / 100),
            weighted: format % 10 == 1,
        })
    }
}
