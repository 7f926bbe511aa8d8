//! Pajek, Matrix Market, METIS, SIF and adjacency lists. Each gets every input.

#![no_main]

use sbm_fuzz::{check_graph, is_slow, saved};
use sbm_io::Format::{AdjacencyList, MatrixMarket, Metis, Pajek, Sif};
use sbm_io::GraphReader;

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    if !is_slow(content) {
        let path = saved(content);
        let reader =
            GraphReader::default().annotated(true).unweighted(content.len().is_multiple_of(4));
        for format in [Pajek, MatrixMarket, Metis, Sif, AdjacencyList] {
            check_graph(reader.clone().format(format), &path);
        }
    }
});
