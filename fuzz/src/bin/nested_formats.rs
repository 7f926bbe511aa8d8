//! GML and node-link JSON. Each gets every input.

#![no_main]

use sbm_fuzz::{check_graph_and_copy, is_slow, saved};
use sbm_io::{Format, GraphReader};

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    if !is_slow(content) {
        let (path, copy) = (saved(content), ["graphml", "gexf"][content.len() % 2]);
        for format in [Format::Gml, Format::NodeLink] {
            check_graph_and_copy(GraphReader::default().format(format), &path, copy);
        }
    }
});
