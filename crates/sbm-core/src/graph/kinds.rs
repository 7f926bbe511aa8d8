//! The direction and the layers of a graph's edges.

use bytemuck::cast;
use rayon::prelude::*;

use super::Graph;
use super::build::{Arc, rows};
use crate::Error;
use crate::memory::{split_by, zeroed};

/// Layers are numbered from 0 to this, exclusive.
pub const MOST_LAYERS: usize = u64::BITS as usize;

/// Which way an edge points, seen from the end that sends `outward` along it and receives `inward`:
/// 1 if it sends more than three times as much, −1 if it receives that, and else 0.
#[inline]
pub fn heading(outward: f64, inward: f64) -> i8 {
    i8::from(outward > 3.0 * inward) - i8::from(inward > 3.0 * outward)
}

impl Graph {
    /// A graph whose edges point from their first node to their second. A pair that is listed both
    /// ways is one mutual edge, and rows count as by [`Graph::from_repeated_edges`].
    ///
    /// ```
    /// use sbm_core::Graph;
    ///
    /// let graph = Graph::from_directed_edges(3, &[(0, 1), (1, 2), (2, 1)])?;
    /// assert_eq!(graph.targets(), [1, 0, 2, 1]);
    /// assert_eq!(graph.headings(), Some(&[1, -1, 0, 0][..]));
    /// # Ok::<(), sbm_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a node is out of range.
    pub fn from_directed_edges(nodes: usize, edges: &[(u32, u32)]) -> Result<Self, Error> {
        Self::from_repeated_edges(nodes, edges)?.directed(edges, None)
    }

    /// Points each edge by its [`heading`], given the rows `edges` that run along it and the sizes of
    /// their `weights`. An edge that is not listed has no direction, and a row that is no edge is
    /// passed over.
    ///
    /// # Errors
    ///
    /// If a node is out of range, or the weights do not fit the rows.
    pub fn directed(self, edges: &[(u32, u32)], weights: Option<&[f64]>) -> Result<Self, Error> {
        weights.map_or(Ok(()), |weights| Error::check_weights(edges.len(), weights))?;
        let arc = |edge: usize, target: u32| {
            let weight = weights.map_or(1.0, |weights| weights[edge].abs());
            let sent = if target == edges[edge].1 { weight } else { -weight };
            Sent { target, weight: cast(sent) }
        };
        let headings = self.column(edges, arc, Sent::heading)?;
        // Where every edge is mutual, direction says nothing.
        let headings = headings.iter().any(|&heading| heading != 0).then_some(headings);
        Ok(Self { headings, ..self })
    }

    /// Puts each of the rows `edges` in one of `layers`, such as a kind of tie or a period of time.
    /// An edge of the graph is in every layer that lists it.
    ///
    /// # Errors
    ///
    /// If a node is out of range, or there is not one layer below [`MOST_LAYERS`] for each row.
    pub fn layered(self, edges: &[(u32, u32)], layers: &[u8]) -> Result<Self, Error> {
        Error::check_length("layers", edges.len(), layers.len())?;
        let count = layers.iter().max().map_or(0, |&last| usize::from(last) + 1);
        if count > MOST_LAYERS {
            return Err(Error::TooLarge { what: "layers", count, limit: MOST_LAYERS });
        }
        let arc = |edge: usize, target| Layers { target, set: cast(1_u64 << layers[edge]) };
        let layers = self.column(edges, arc, |arc| cast(arc.set))?;
        Ok(Self { layers: Some(layers), ..self })
    }

    /// The same edges, without their direction.
    #[must_use]
    pub fn undirected(self) -> Self {
        Self { headings: None, ..self }
    }

    /// The [`heading`] of every arc, or `None` where no edge points one way.
    #[inline]
    pub fn headings(&self) -> Option<&[i8]> {
        self.headings.as_deref()
    }

    /// The layers of every arc, with a bit for each, or `None` where there are none.
    #[inline]
    pub fn layers(&self) -> Option<&[u64]> {
        self.layers.as_deref()
    }

    /// The `value` of each arc, from what the rows `edges` along it merge into.
    fn column<A: Arc, T: Copy + Default + Send>(
        &self,
        edges: &[(u32, u32)],
        arc: impl Fn(usize, u32) -> A + Sync,
        value: impl Fn(A) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let (offsets, listed, _) =
            rows(self.node_count(), edges, |edge, target| Some(arc(edge, target)))?;
        let (mut column, chunks) = (zeroed(self.targets.len()), self.chunks(1 << 15));
        let span =
            |nodes: &std::ops::Range<usize>| self.offsets[nodes.end] - self.offsets[nodes.start];
        let pieces = split_by(&mut column, chunks.iter().map(|nodes| span(nodes) as usize));
        pieces.into_par_iter().zip(chunks).for_each(|(piece, nodes)| {
            let mut slots = piece.iter_mut();
            for node in nodes {
                let mut listed = &listed[offsets[node] as usize..offsets[node + 1] as usize];
                for (&target, slot) in self.neighbors(node).iter().zip(&mut slots) {
                    while let [first, rest @ ..] = listed
                        && first.target() <= target
                    {
                        *slot = if first.target() == target { value(*first) } else { *slot };
                        listed = rest;
                    }
                }
            }
        });
        Ok(column)
    }
}

/// What is sent to `target` along a row, or as a negative number what is received.
#[derive(Clone, Copy, Default)]
struct Sent {
    target: u32,
    weight: [u32; 2],
}

impl Sent {
    fn heading(self) -> i8 {
        let sent: f64 = cast(self.weight);
        heading(sent.max(0.0), (-sent).max(0.0))
    }
}

impl Arc for Sent {
    fn target(self) -> u32 {
        self.target
    }

    fn merged(repeats: &mut [(u16, Self)]) -> Self {
        // Both ends must add the same numbers in the same order, to agree on the heading.
        let sent = |repeat: &(u16, Self)| cast::<_, f64>(repeat.1.weight);
        repeats.sort_unstable_by_key(|repeat| sent(repeat).abs().to_bits());
        let total = |sign: f64| repeats.iter().map(|repeat| (sign * sent(repeat)).max(0.0)).sum();
        Self { weight: cast(f64::from(heading(total(1.0), total(-1.0)))), ..repeats[0].1 }
    }
}

#[derive(Clone, Copy, Default)]
struct Layers {
    target: u32,
    set: [u32; 2],
}

impl Arc for Layers {
    fn target(self) -> u32 {
        self.target
    }

    fn merged(repeats: &mut [(u16, Self)]) -> Self {
        let set = repeats.iter().fold(0, |set, repeat| set | cast::<_, u64>(repeat.1.set));
        Self { set: cast(set), ..repeats[0].1 }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::Rng;

    use crate::{Error, Graph, random};

    #[test]
    fn headings_and_layers_agree_with_a_map_of_the_rows() {
        let mut rng = random::stream(1, "test", 0);
        let edges: Vec<(u32, u32)> =
            (0..60_000).map(|_| (rng.gen_range(0..300), rng.gen_range(0..300))).collect();
        let weights: Vec<f64> = edges.iter().map(|_| rng.gen_range(-4..9).into()).collect();
        let layers: Vec<u8> = edges.iter().map(|_| rng.gen_range(0..64)).collect();
        // The graph has edges that the rows lack, and the rows some that it lacks.
        let graph = Graph::from_edges(300, &edges[..40_000]).unwrap();
        let graph = graph.directed(&edges[20_000..], Some(&weights[20_000..])).unwrap();
        let graph = graph.layered(&edges[20_000..], &layers[20_000..]).unwrap();
        let mut rows = BTreeMap::<_, (f64, u64)>::new();
        for row in 20_000..60_000 {
            let (sent, set) = rows.entry(edges[row]).or_default();
            (*sent, *set) = (*sent + weights[row].abs(), *set | 1 << layers[row]);
        }
        let order: Vec<u32> = (0..300).rev().collect();
        for (graph, name) in [(graph.subgraph(&order).unwrap(), order), (graph, (0..300).collect())]
        {
            for (node, arc) in (0..300).flat_map(|u| graph.arcs(u).map(move |arc| (u, arc))) {
                let (u, v) = (name[node], name[graph.targets()[arc] as usize]);
                let [out, back] =
                    [(u, v), (v, u)].map(|ends| rows.get(&ends).copied().unwrap_or_default());
                let share = out.0 / (out.0 + back.0);
                let heading = if share > 0.75 { 1 } else { -i8::from(share < 0.25) };
                assert_eq!(graph.headings().unwrap()[arc], heading);
                assert_eq!(graph.layers().unwrap()[arc], out.1 | back.1);
            }
        }
    }

    #[test]
    fn mutual_edges_have_no_direction() {
        let both_ways = Graph::from_directed_edges(3, &[(0, 1), (1, 0), (2, 1), (1, 2)]);
        assert_eq!(both_ways, Graph::from_edges(3, &[(0, 1), (1, 2)]));
        let too_many = both_ways.unwrap().layered(&[(0, 1)], &[64]);
        assert!(matches!(too_many, Err(Error::TooLarge { .. })));
    }
}
