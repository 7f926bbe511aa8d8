//! Times our splitter beside `csv-core`: `cargo bench -p sbm-io`.
//!
//! Both split the same text in memory, and the lengths of the fields are added up.

use std::hint::black_box;
use std::time::Instant;

use csv_core::ReadRecordResult;
use sbm_core::random::mix;

const ROWS: u64 = 2_000_000;
const RUNS: usize = 15;

fn ours(text: &[u8]) -> usize {
    let mut bytes = 0;
    assert!(sbm_io::split_rows(text, |fields| {
        bytes += fields.iter().map(|field| field.len()).sum::<usize>()
    }));
    bytes
}

fn csv_core(mut text: &[u8]) -> usize {
    let (mut reader, mut row, mut ends, mut bytes) =
        (csv_core::Reader::new(), [0; 1024], [0; 16], 0);
    loop {
        let (state, read, written, _) = reader.read_record(text, &mut row, &mut ends);
        (text, bytes) = (&text[read..], bytes + written);
        black_box((&row, &ends));
        if state == ReadRecordResult::End {
            return bytes;
        }
    }
}

fn main() {
    for (name, prefix, rest) in [
        ("two numbers", "", ""),
        ("two numbers and a weight", "", ",0.125"),
        ("two names", "customer_", ""),
        (
            "two names and three texts",
            "customer_",
            ",colleague,2024-05-17,\"met at the fair, in May\"",
        ),
    ] {
        let id = |end, row| mix(end, row) % 1_000_000;
        let row = |row| format!("{prefix}{},{prefix}{}{rest}\n", id(0, row), id(1, row));
        let text = (0..ROWS).map(row).collect::<String>().into_bytes();
        assert_eq!(ours(&text), csv_core(&text));
        let mut best = [f64::MAX; 2];
        for _ in 0..RUNS {
            for (best, split) in best.iter_mut().zip([ours, csv_core]) {
                let start = Instant::now();
                black_box(split(black_box(&text)));
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        let [ours, theirs] = best.map(|seconds| 1e9 * seconds / ROWS as f64);
        println!(
            "{name:<26} ours {ours:5.1} ns a row, csv-core {theirs:5.1}: {:.1} times",
            theirs / ours
        );
    }
}
