//! Edge lists and matrices as text, with the splitter and the choice of format.

#![no_main]

use sbm_fuzz::{check_graph, is_slow, saved};
use sbm_io::GraphReader;

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    if !is_slow(content) {
        let reader = GraphReader::default().annotated(content.len().is_multiple_of(4));
        check_graph(reader, &saved(content));
    }
});
