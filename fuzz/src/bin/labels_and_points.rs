//! Labels and points as text.

#![no_main]

use sbm_fuzz::{check_labels, check_points, is_slow, saved};

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    if !is_slow(content) {
        let path = saved(content);
        check_points(&path);
        check_labels(&path, ["csv", "tsv"][content.len() % 2]);
    }
});
