//! Direction, signs, two modes and layers, from `generate` to `score`.

use sbm_gen::{Marks, Planted};
use sbm_io::{Column, GraphReader};

use super::Folder;

#[test]
fn a_generated_file_reads_back_as_the_sample() {
    let folder = Folder::new();
    let run = folder.run(
        "generate planted -k 3 --degree 20 --snr 0 --signs 0.8 --layers 0.7 --cycle 0.9 -o g.csv",
    );
    assert!(run.stderr.contains("read it with --directed --layer layer"), "{}", run.stderr);
    let reader = GraphReader::default().directed(true).layer(Column::from("layer"));
    let sample = Planted::default().communities(3).degree(20.0).snr(0.0).sample().unwrap();
    let marks = Marks { signs: Some(0.8), layers: Some(0.7), cycle: Some(0.9), seed: 0 };
    assert!(reader.read(folder.path("g.csv")).unwrap().graph == sample.marked(&marks).unwrap());

    let facts = folder.run("info g.csv --directed --layer layer --json").json();
    assert_eq!((&facts["directed"], &facts["signed"]), (&true.into(), &true.into()));
    assert_eq!(facts["layers"], serde_json::json!(["0", "1"]));
    folder.run("info g.csv --directed --undirected").fails(2);
    folder.run("generate planted --degree 4 --snr 1 --signs 1 -o g.mtx").fails(2);
}

#[test]
fn each_kind_is_found_in_memory_and_streamed() {
    for (model, flags) in [
        ("--snr 0 --signs 0.9", ""),
        ("--snr 0 --layers 0.9", "--layer layer"),
        ("--snr 0 -k 3 --cycle 0.95", "--directed"),
        ("--snr 8 --two-mode", ""),
    ] {
        let folder = Folder::new();
        folder
            .run(&format!("generate planted -n 2000 --degree 14 {model} -o g.tsv --truth t.tsv"))
            .ok();
        for stream in ["", "--stream"] {
            folder.run(&format!("detect g.tsv {flags} {stream} -o r.tsv")).ok();
            let scores = folder.run("score r.tsv t.tsv --json").json();
            assert!(scores["overlap"].as_f64().unwrap() > 0.9, "{model} {stream}: {scores}");
        }
    }
}

#[test]
fn a_result_whose_sides_share_ids_is_read_back() {
    let folder = Folder::new();
    let rows = (0..40).flat_map(|u| (0..40).map(move |v| (u, v))).filter(|(u, v)| u % 2 == v / 20);
    folder
        .write("g", rows.fold(String::from("% bip\n"), |text, (u, v)| format!("{text}{u} {v}\n")));
    folder.run("detect g -o r.tsv").ok();
    let result = folder.read("r.tsv");
    assert!(result.starts_with("node\tcommunity\tconfidence\tside\n"), "{result}");
    assert_eq!(folder.run("score r.tsv r.tsv --json").json()["ami"], 1.0);
    for guide in ["--init", "--known"] {
        folder.run(&format!("detect g {guide} r.tsv -o again.tsv")).ok();
        assert_eq!(folder.run("score again.tsv r.tsv --json").json()["ami"], 1.0);
    }
    folder.write("plain.tsv", "1\tx\n2\ty\n");
    for line in ["detect g --known plain.tsv", "score r.tsv plain.tsv", "score plain.tsv r.tsv"] {
        assert!(folder.run(line).fails(1).contains("plain.tsv: both sides have a node \"1\""));
    }
    for vectors in ["v.npy", "v.tsv"] {
        folder.run(&format!("embed g -o {vectors}")).ok();
        let run = folder.run(&format!("embed g --init {vectors}"));
        assert!(run.stderr.contains("continuing from 80 vectors"), "{}", run.stderr);
    }
}

#[test]
fn the_report_says_what_each_layer_sign_and_direction_gives() {
    let folder = Folder::new();
    let model = "planted -n 1500 -k 3 --degree 20 --snr 0 --signs 0.9 --layers 0.5 --cycle 0.9";
    folder.run(&format!("generate {model} -o g.tsv")).ok();
    folder.run("detect g.tsv --directed --layer layer --report r.json --plot p.svg -o r.tsv").ok();
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path("r.json")).unwrap()).unwrap();
    let number = |pointer: &str| report.pointer(pointer).unwrap().as_f64().unwrap();
    assert_eq!(
        (&report["layers"][1]["name"], &report["signs"][1]["name"]),
        (&"1".into(), &"negative".into())
    );
    assert_eq!(number("/layers/0/edges") + number("/layers/1/edges"), number("/input/edges"));
    assert!(number("/signs/0/inside") > 0.75 && number("/signs/1/inside") < 0.1);
    assert!((number("/layers/0/inside") - number("/layers/0/chance")).abs() < 0.03);
    let [there, back] = ["0/1", "1/0"].map(|cell| number(&format!("/model/block_edges/{cell}")));
    assert!(there.max(back) > 6.0 * there.min(back) && number("/model/direction_evidence") > 1e3);
    let picture = std::fs::read_to_string(folder.path("p.svg")).unwrap();
    assert!(picture.contains("senders") && picture.contains("enmity"));
}

#[test]
fn the_summary_names_the_flag_that_reads_shared_ids_the_other_way() {
    let folder = Folder::new();
    for (header, flag) in [("userId,movieId", "--one-mode"), ("ship,port", "--two-mode")] {
        folder.write("g.csv", format!("{header}\n1,1\n1,2\n2,3\n3,1\n"));
        for command in ["info g.csv", "detect g.csv", "detect g.csv --stream"] {
            assert!(folder.run(command).stderr.contains(flag), "{header} {command}");
            let settled = folder.run(&format!("{command} {flag}"));
            assert!(!settled.stderr.contains("kind"), "{}", settled.stderr);
            settled.ok();
        }
    }
    folder.run("info g.csv --one-mode --two-mode").fails(2);
}

#[test]
fn a_graph_that_looks_random_points_to_its_unused_columns() {
    let folder = Folder::new();
    folder.run("generate planted -n 1000 --degree 10 --snr 0 --layers 0.9 -o g.csv").ok();
    let advice = folder.run("detect g.csv").stderr;
    assert!(advice.contains("in \"layer\": pass --weight COLUMN"), "{advice}");
    assert!(!folder.run("detect g.csv --layer layer").stderr.contains("--weight"));
}
