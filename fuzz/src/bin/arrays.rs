//! NumPy's arrays, alone and as the members of a sparse matrix.

#![no_main]

use std::io::{Cursor, Write};

use sbm_fuzz::{check_graph, check_points, saved};
use sbm_io::GraphReader;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    let is_array = content.starts_with(b"\x93NUMPY");
    let path = if is_array { saved(content) } else { saved(&archive(content)) };
    check_graph(GraphReader::default(), &path);
    check_points(&path);
});

/// Makes a member of each `name=bytes` between `@` signs, as no mutation gets past a checksum.
fn archive(content: &[u8]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for member in content.split(|&byte| byte == b'@') {
        if let Some(at) = member.iter().position(|&byte| byte == b'=')
            && archive.start_file(String::from_utf8_lossy(&member[..at]) + ".npy", stored).is_ok()
        {
            archive.write_all(&member[at + 1..]).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}
