//! `sbm detect --stream`.

use crate::Folder;

/// A folder with `edges.tsv` and `truth.tsv` from a planted model.
fn planted(model: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("generate planted {model} -o edges.tsv --truth truth.tsv")).ok();
    folder
}

/// The overlap and the report of `sbm detect` with `flags`.
fn detect(folder: &Folder, flags: &str) -> (f64, serde_json::Value) {
    folder.run(&format!("detect edges.tsv {flags} -o found.tsv --report report.json")).ok();
    let overlap = folder.run("score found.tsv truth.tsv --json").json()["overlap"].as_f64();
    (overlap.unwrap(), serde_json::from_str(&folder.read("report.json")).unwrap())
}

fn main_count(report: &serde_json::Value) -> u64 {
    report["communities"].as_u64().unwrap() - report["fragments"].as_u64().unwrap()
}

#[test]
fn streaming_is_as_accurate_as_memory() {
    for (model, groups) in [("--degree 4 --snr 2", 2), ("--degree 40 --snr 3 -k 5", 5)] {
        let folder = planted(&format!("--nodes 5000 {model}"));
        let truth = folder.read("truth.tsv");
        folder.write("known.tsv", truth.lines().take(300).collect::<Vec<_>>().join("\n"));
        let given = format!("-k {groups} --method triplet");
        let unrefined = format!("{given} --refine none");
        for flags in
            ["", &given, &unrefined, "--method bethe --refine majority", "--known known.tsv"]
        {
            let (held, _) = detect(&folder, flags);
            let (streamed, report) = detect(&folder, &format!("--stream {flags}"));
            assert!(streamed > held.max(0.7) - 0.015, "{model} {flags}: {streamed} and {held}");
            assert_eq!((main_count(&report), &report["structure"]), (groups, &true.into()));
        }
    }
}

#[test]
fn a_random_graph_has_no_structure() {
    for degree in [4, 50] {
        let folder = planted(&format!("--nodes 3000 --degree {degree} --snr 0"));
        let (free, asked) = (detect(&folder, "--stream").1, detect(&folder, "--stream -k 2").1);
        assert_eq!((main_count(&free), &free["structure"]), (1, &false.into()));
        assert_eq!((&asked["communities"], &asked["structure"]), (&2.into(), &false.into()));
    }
}

#[test]
fn neither_the_order_of_the_rows_nor_the_threads_matter() {
    let folder = planted("--nodes 40000 --degree 6 --snr 3");
    let edges = folder.read("edges.tsv");
    let mut rows: Vec<_> = edges.lines().collect();
    rows.sort_unstable();
    let sorted = folder.pipe("detect - --stream -k 2 --threads 3", rows.join("\n")).ok();
    assert!(sorted == folder.run("detect edges.tsv --stream -k 2 --threads 1").ok());
}

#[test]
fn weights_count_and_unreached_nodes_have_no_community() {
    let weight = |u: u32, v: u32| if u % 2 == v % 2 { 10.0 } else { 0.1 };
    let pairs = (0..20).flat_map(|u| (0..u).map(move |v| format!("{u},{v},{}\n", weight(u, v))));
    let folder = Folder::new();
    folder.write("edges.csv", format!("from,to,weight\n{}20,21,1\n", pairs.collect::<String>()));
    folder.write("known.tsv", "0\teven\n1\todd\n");
    let found = folder.run("detect edges.csv --stream --known known.tsv").ok();
    let labels: Vec<_> = found.lines().skip(1).map(|row| row.split('\t').nth(1).unwrap()).collect();
    assert_eq!(labels, [["even", "odd"].repeat(10), vec![""; 2]].concat());
}

#[test]
fn flags_that_need_the_edges_are_refused_before_reading() {
    for flags in ["--method convex", "--method regular", "--plot a.png", "-o a.graphml"] {
        Folder::new().run(&format!("detect absent.tsv --stream {flags}")).fails(2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_graph_too_large_for_memory_names_the_flag_that_works() {
    let folder = planted("--nodes 4000 --degree 1500 --snr 9");
    let capped = |flags: &str| {
        let line =
            format!("ulimit -d 64000; exec \"$0\" detect edges.tsv -k 2 --threads 1 {flags}");
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", &line, env!("CARGO_BIN_EXE_sbm")])
            .current_dir(folder.path(""))
            .output()
            .unwrap()
    };
    let refused = capped("");
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("pass --stream"));
    assert!(capped("--stream").status.success());
}
