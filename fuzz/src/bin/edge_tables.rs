//! Edge lists and matrices as text, with the splitter and the choice of format.

#![no_main]

use sbm_fuzz::{check_graph, is_slow, saved};
use sbm_io::{Column, GraphReader};

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    if !is_slow(content) {
        let reader = GraphReader::default().annotated(content.len().is_multiple_of(4));
        let path = saved(content);
        check_graph(reader.clone(), &path);
        let layer = (content.len() % 2 == 1).then(|| Column::from("3"));
        let is_two_mode = content.len().is_multiple_of(3);
        check_graph(reader.layer(layer).directed(!is_two_mode).two_mode(is_two_mode.then_some(true)), &path);
    }
});
