//! Commands under a cap on their memory.

use std::process::Command;

use crate::Folder;

/// Whether `line` is refused under a cap of so many kilobytes. Any other failure is a fault.
#[track_caller]
fn is_refused(folder: &Folder, kilobytes: u32, line: &str) -> bool {
    let script = format!("ulimit -v {kilobytes}; exec \"$0\" -q {line} -o /dev/null");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_sbm")]).current_dir(folder.path(""));
    let run = shell.output().unwrap();
    let message = String::from_utf8_lossy(&run.stderr).into_owned();
    let refused = run.status.code() == Some(1) && message.contains("memory");
    assert!(run.status.success() || refused, "{script}: {}, {message}", run.status);
    refused
}

#[test]
fn under_any_cap_a_command_ends_in_a_result_or_a_refusal() {
    let folder = Folder::new();
    folder.run("generate planted --nodes 60000 --degree 12 --snr 4 -o g.tsv").ok();
    let point = |at: f64| format!("{},{}\n", at.sin() + at % 2.0 * 9.0, (at * at).cos());
    folder.write("p.csv", (0..20_000).map(f64::from).map(point).collect::<String>());
    for command in ["detect g.tsv -k 2", "cluster p.csv", "generate lfr --nodes 200000"] {
        for threads in [1, 8] {
            let line = format!("{command} --threads {threads}");
            let refused = [70_000, 110_000, 1_000_000].map(|cap| is_refused(&folder, cap, &line));
            assert!(!refused[2], "{line}");
        }
    }
}

#[test]
fn an_allocation_that_no_estimate_foresaw_is_a_refusal() {
    let folder = Folder::new();
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (40000, 1000), }\n";
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()];
    folder.write("p.npy", [start.concat(), vec![1; 40_000_000]].concat());
    assert!(is_refused(&folder, 150_000, "cluster p.npy"));
}

#[test]
fn a_graph_too_large_to_draw_is_refused() {
    let (folder, planted) = (Folder::new(), "generate planted --degree 3 --snr 2 --nodes");
    assert!(is_refused(&folder, 1_000_000, &format!("{planted} 900000000")));
    assert!(folder.run(&format!("{planted} 2000000000")).fails(1).contains("limit of 1000000000"));
}
