//! One self-contained web page: a map that opens level by level, a search box, the table of
//! communities and the adjacency matrix. Its script is built from the folder `page` of this crate.

mod content;

use std::cmp::Reverse;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};

use crate::map::Map;
use crate::{Error, Found, Named};
use content::Source;

/// What the compressed data may take, which keeps the page under 10 MB.
const MOST_BYTES: usize = 7_000_000;
/// Where not every node can be drawn, the map leaves the rest to the names that search needs.
const PARTIAL_MAP_BYTES: usize = 2_200_000;
/// About what a drawn node takes, and an edge. A map that is far too large is not even tried.
const ROUGH_BYTES: (usize, usize) = (8, 2);

impl<F: Found> Named<'_, F> {
    /// The page as HTML, under this `title`. It loads nothing, and stays under 10 MB: of a large graph
    /// it draws the best connected members of each community, and lists as many others as fit for search.
    ///
    /// # Errors
    ///
    /// If the graph is streamed.
    pub fn page(&self, title: &str) -> Result<String, Error> {
        let graph = self.edges.in_memory().ok_or(Error::Streamed)?;
        let levels = self.found.levels();
        let profiles =
            (0..levels.len()).map(|level| self.profiles(level)).collect::<Result<_, _>>()?;
        let map = self
            .found
            .places()
            .map_or_else(|| Map::new(graph, levels), |places| Ok(Map::at(&places, levels)))?;
        let source = Source {
            named: self,
            graph,
            map,
            profiles,
            confidence: self.found.confidence_at(graph, self.found.level())?,
        };
        let overview = source.overview(title)?;
        let mut thinning = 1;
        let (map, mut others) = loop {
            let (drawn, room) = (
                source.drawn(thinning),
                if thinning == 1 { MOST_BYTES } else { PARTIAL_MAP_BYTES },
            );
            let bytes =
                ROUGH_BYTES.0 * drawn.node_count() + ROUGH_BYTES.1 * drawn.edge_count(graph);
            if bytes <= room {
                let map = packed(&(&overview, source.groups(&drawn), source.nodes(&drawn)))?;
                if map.len() <= room || drawn.node_count() == 0 {
                    break (map, drawn.other_nodes());
                }
            }
            thinning += thinning.div_ceil(2);
        };
        let index = loop {
            let names: Vec<String> = others.iter().map(|&node| source.name(node)).collect();
            let communities =
                others.iter().map(|&node| self.found.partition()[node as usize] as i32);
            let index = packed(&(names, communities.collect::<Vec<_>>()))?;
            let room = MOST_BYTES.saturating_sub(map.len());
            if index.len() <= room || others.is_empty() {
                break index;
            }
            others.sort_by_key(|&node| Reverse(graph.degree(node as usize)));
            others.truncate(others.len() * room / index.len() * 9 / 10);
            others.sort_unstable();
        };
        // The users' text is only in the data, whose base 64 holds no markup.
        let [map, index] = [map, index].map(|bytes| BASE64_STANDARD.encode(bytes));
        let (style, script) =
            (include_str!("../../page/style.css"), include_str!("../../page/bundle.js"));
        Ok(format!(
            include_str!("../../page/page.html"),
            style = style,
            script = script,
            map = map,
            index = index
        ))
    }
}

fn packed(data: &impl serde::Serialize) -> Result<Vec<u8>, Error> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(4));
    let text = serde_json::to_vec(data).map_err(std::io::Error::from)?;
    encoder.write_all(&text)?;
    Ok(encoder.finish()?)
}
