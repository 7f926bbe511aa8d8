//! Signs, layers and direction for the edges of any sample.

use rand::Rng;
use sbm_core::random::{self, DEFAULT_SEED, mix};
use sbm_core::{Graph, Partition};

use crate::error::require_probability;
use crate::{Error, Sample};

/// What edges carry beside their ends. Each mark follows the communities with a probability, of
/// which ½ makes it random, and is drawn independently of the others.
///
/// ```
/// use sbm_gen::{Marks, Planted};
///
/// // A random graph, whose communities show in its signs alone.
/// let sample = Planted::default().degree(10.0).snr(0.0).sample()?;
/// let graph = sample.marked(&Marks { signs: Some(0.75), ..Marks::default() })?;
/// assert!(graph.edges().any(|(_, _, weight)| weight == -1.0));
/// # Ok::<(), sbm_gen::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Marks {
    /// The probability that an edge is positive within a community, and negative between two.
    pub signs: Option<f64>,
    /// The probability that an edge is in layer 0 within a community, and in layer 1 between two.
    pub layers: Option<f64>,
    /// The probability that an edge between communities points the shorter way round the cycle
    /// 0 → 1 → … → 0. Between opposite ones that is from the lower number. Other edges point either way.
    pub cycle: Option<f64>,
    /// The seed of the marks.
    pub seed: u64,
}

/// An edge with its [`Marks`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MarkedEdge {
    /// The source and the target.
    pub ends: (u32, u32),
    /// 1 or −1.
    pub sign: Option<i8>,
    /// 0 or 1.
    pub layer: Option<u8>,
}

impl Default for Marks {
    fn default() -> Self {
        Self { signs: None, layers: None, cycle: None, seed: DEFAULT_SEED }
    }
}

impl Marks {
    /// Whether edges carry nothing.
    pub fn is_empty(&self) -> bool {
        self.signs.or(self.layers).or(self.cycle).is_none()
    }

    /// The function that marks an edge between nodes of `truth`. An edge gets the same marks in any
    /// order of the edges, so they may be streamed.
    ///
    /// # Errors
    ///
    /// If a probability is not between 0 and 1.
    pub fn marker(&self, truth: &Partition) -> Result<impl Fn((u32, u32)) -> MarkedEdge, Error> {
        let Self { signs, layers, cycle, seed } = *self;
        let named = [
            ("the agreement of the signs", signs),
            ("the agreement of the layers", layers),
            ("the share of edges that follow the cycle", cycle),
        ];
        named.into_iter().try_for_each(|(name, p)| require_probability(name, p.unwrap_or(0.5)))?;
        let [sign_key, layer_key, cycle_key]: [u64; 3] = random::stream(seed, "marks", 0).r#gen();
        let groups = truth.community_count() as u32;
        Ok(move |(u, v): (u32, u32)| {
            let (low, high) = (u.min(v), u.max(v));
            let happens = |key, p: f64| {
                let bits = mix(key, u64::from(low) << 32 | u64::from(high)) >> 11;
                (bits as f64) < p * (1_u64 << 53) as f64
            };
            let communities = truth.get(low as usize).zip(truth.get(high as usize));
            let inside = communities.is_some_and(|(r, s)| r == s);
            let rises = |p| match communities.filter(|_| !inside) {
                Some((r, s)) => happens(cycle_key, p) == ((r < s) == (r.abs_diff(s) <= groups / 2)),
                None => happens(cycle_key, 0.5),
            };
            MarkedEdge {
                ends: cycle.map_or((u, v), |p| if rises(p) { (low, high) } else { (high, low) }),
                sign: signs.map(|p| if happens(sign_key, p) == inside { 1 } else { -1 }),
                layer: layers.map(|p| u8::from(happens(layer_key, p) != inside)),
            }
        })
    }
}

impl Sample {
    /// The graph with `marks` on its edges.
    ///
    /// # Errors
    ///
    /// If a probability is not between 0 and 1.
    pub fn marked(&self, marks: &Marks) -> Result<Graph, Error> {
        let mark = marks.marker(&self.truth)?;
        let (mut edges, mut signs, mut layers) = (Vec::new(), Vec::new(), Vec::new());
        for MarkedEdge { ends, sign, layer } in self.graph.edges().map(|(u, v, _)| mark((u, v))) {
            edges.push(ends);
            signs.extend(sign.map(f64::from));
            layers.extend(layer);
        }
        let mut graph = match marks.signs {
            Some(_) => Graph::from_weighted_edges(self.graph.node_count(), &edges, &signs)?,
            None => self.graph.clone(),
        };
        if marks.layers.is_some() {
            graph = graph.layered(&edges, &layers)?;
        }
        Ok(if marks.cycle.is_some() { graph.directed(&edges, None)? } else { graph })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Planted;

    #[test]
    fn marks_follow_the_communities_as_often_as_asked() {
        let sample = Planted::default().nodes(20_000).communities(3).degree(10.0).snr(0.0).sample();
        let Sample { truth, .. } = sample.as_ref().unwrap();
        let marks = Marks { signs: Some(0.75), layers: Some(0.5), cycle: Some(0.9), seed: 1 };
        let graph = sample.as_ref().unwrap().marked(&marks).unwrap();
        let (mut signs, mut layers, mut onward, mut across) = (0.0, 0.0, 0.0, 0.0);
        for (node, arc) in (0..20_000).flat_map(|node| graph.arcs(node).map(move |arc| (node, arc)))
        {
            let (r, s) = (truth[node], truth[graph.targets()[arc] as usize]);
            signs += f64::from((graph.weights().unwrap()[arc] > 0.0) == (r == s));
            layers += f64::from((graph.layers().unwrap()[arc] == 1) == (r == s));
            across += f64::from(s == (r + 1) % 3);
            onward += f64::from(s == (r + 1) % 3 && graph.headings().unwrap()[arc] == 1);
        }
        let arcs = graph.targets().len() as f64;
        for (share, asked) in [(signs / arcs, 0.75), (layers / arcs, 0.5), (onward / across, 0.9)] {
            assert!((share - asked).abs() < 0.01, "{share} for {asked}");
        }
        assert!(sample.unwrap().marked(&Marks { signs: Some(1.5), ..marks }).is_err());
    }
}
