//! Times our splitter beside `csv-core`, on one thread: `cargo bench -p sbm-io`.
//!
//! Both read a file and hand on its first two columns as numbers. Ours also finds the dialect,
//! counts lines for its messages and notes which nodes there are.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::time::Instant;

use csv_core::ReadRecordResult;
use sbm_core::random::mix;
use sbm_io::{Error, GraphReader};

const ROWS: u64 = 2_000_000;
const RUNS: usize = 9;

fn ours(path: &Path) -> u64 {
    let mut sum = 0;
    let visited = GraphReader::default().visit(path, |edges, _| {
        sum += edges.iter().map(|&(source, target)| u64::from(source + target)).sum::<u64>();
        Ok::<_, Error>(())
    });
    visited.unwrap();
    sum
}

fn csv_core(path: &Path) -> u64 {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path).unwrap());
    file.skip_until(b'\n').unwrap();
    let (mut reader, mut sum) = (csv_core::Reader::new(), 0);
    let (mut row, mut ends, mut filled, mut fields) = ([0; 1024], [0; 16], 0, 0);
    let number =
        |digits: &[u8]| digits.iter().fold(0, |sum, digit| 10 * sum + u64::from(digit - b'0'));
    loop {
        let (state, read, bytes, more_fields) =
            reader.read_record(file.fill_buf().unwrap(), &mut row[filled..], &mut ends[fields..]);
        file.consume(read);
        (filled, fields) = (filled + bytes, fields + more_fields);
        match state {
            ReadRecordResult::Record => {
                sum += number(&row[..ends[0]]) + number(&row[ends[0]..ends[1]]);
                (filled, fields) = (0, 0);
            }
            ReadRecordResult::End => return sum,
            _ => {}
        }
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for (name, header, rest) in [
        ("two numbers", "", ""),
        ("and a word", ",kind", ",colleague"),
        (
            "and three texts",
            ",kind,day,note",
            ",colleague,2024-05-17,\"met at the fair, in spring\"",
        ),
    ] {
        let row =
            |row| format!("{},{}{rest}\n", mix(0, row) % 500_000, 500_000 + mix(1, row) % 500_000);
        let rows: String = (0..ROWS).map(row).collect();
        std::fs::write(&file, format!("source,target{header}\n{rows}")).unwrap();
        assert_eq!(ours(file.path()), csv_core(file.path()));
        let mut best = [f64::MAX; 2];
        for _ in 0..RUNS {
            for (best, read) in best.iter_mut().zip([ours, csv_core]) {
                let start = Instant::now();
                black_box(read(file.path()));
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        let [ours, theirs] = best.map(|seconds| 1e9 * seconds / ROWS as f64);
        println!(
            "{name:<16} ours {ours:5.1} ns a row, csv-core {theirs:5.1}: {:.1} times",
            theirs / ours
        );
    }
}
