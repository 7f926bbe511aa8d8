use std::fs;
use std::io::Write;

use ndarray::array;
use sbm_core::{Embedding, Partition, UNASSIGNED};
use sbm_io::{
    GraphReader, Labels, Names, Output, ResultTable, read_embedding, write_edges, write_embedding,
};

use crate::{edges, read, save, texts};

fn written(name: &str, table: &ResultTable) -> String {
    let file = save(name, "");
    table.write(Output::create(&file.path).unwrap()).unwrap();
    fs::read_to_string(&file.path).unwrap()
}

#[test]
fn a_result_has_a_row_for_every_node() {
    let (names, classes) = (Names::numbered(3), read("g", "red red\nred red\nred tan\n").names);
    let (partition, level) =
        (Partition::new(vec![2, UNASSIGNED, 0]), Partition::new(vec![0, 1, 12]));
    let table = ResultTable::new(&names, &partition)
        .confidence(&[0.99996, 0.5, 0.125])
        .column("level_1", &level);
    let rows =
        "node\tcommunity\tconfidence\tlevel_1\n0\t2\t1.0000\t0\n1\t\t\t1\n2\t0\t0.1250\t12\n";
    assert_eq!(written("r", &table), rows);
    let named = table.class_names(&classes);
    assert!(written("r.csv", &named).ends_with("0,new_0,1.0000,0\n1,,,1\n2,red,0.1250,12\n"));
    let json: serde_json::Value = serde_json::from_str(&written("r.json", &named)).unwrap();
    assert_eq!(
        json[2],
        serde_json::json!({"node": 2, "community": "red", "confidence": 0.125, "level_1": 12})
    );
    assert!(json[1]["community"].is_null());
}

#[test]
fn formulas_are_neutralised_wherever_a_spreadsheet_could_run_them() {
    let read = read("g", "from\tto\n=1+1\t@alice\n-5\t+cmd|x\n@SUM(A1)\t-2+3\n");
    let groups = Partition::new(vec![0; 6]);
    let table = ResultTable::new(&read.names, &groups);
    let names = |text: String| {
        text.lines().skip(1).map(|line| line[..line.len() - 3].to_owned()).collect::<Vec<_>>()
    };
    for name in ["r.csv", "r.tsv", "r"] {
        let text = written(name, &table);
        assert_eq!(Labels::read(&save(name, &text).path).unwrap().names(), &read.names);
        assert_eq!(names(text), ["'+cmd|x", "'-2+3", "-5", "'=1+1", "'@SUM(A1)", "@alice"]);
    }
}

#[test]
fn a_name_that_the_format_cannot_hold_is_refused_and_the_old_file_kept() {
    let groups = Partition::new(vec![0, 0]);
    for (name, content) in [("r.json", &b"caf\xe9 1\n"[..]), ("r.graphml", b"a\x1b 1\n")] {
        let (file, names) = (save(name, "old"), read("g", content).names);
        assert!(
            ResultTable::new(&names, &groups).write(Output::create(&file.path).unwrap()).is_err()
        );
        assert_eq!(fs::read_to_string(&file.path).unwrap(), "old");
        let parquet = file.path.with_extension("parquet");
        ResultTable::new(&names, &groups).write(Output::create(&parquet).unwrap()).unwrap();
        assert_eq!(Labels::read(&parquet).unwrap().names(), &names);
    }
}

#[test]
fn an_output_appears_whole_or_not_at_all() {
    let file = save("r", "old");
    let state =
        || (fs::read_to_string(&file.path).unwrap(), fs::read_dir(&file.folder).unwrap().count());
    let mut abandoned = Output::create(&file.path).unwrap();
    assert_eq!(state(), ("old".into(), 1));
    abandoned.write_all(&[b'x'; 1 << 17]).unwrap();
    assert_eq!(state().0, "old");
    drop(abandoned);
    assert_eq!(state(), ("old".into(), 1));
    Output::create(&file.path).unwrap().save(b"new").unwrap();
    assert_eq!(state(), ("new".into(), 1));
    for unwritable in ["", "absent/r", "r/r", "absent/"] {
        assert!(Output::create(file.folder.path().join(unwritable)).is_err(), "{unwritable}");
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let file = save("r", "old");
    fs::set_permissions(&file.path, fs::Permissions::from_mode(0o640)).unwrap();
    let link = file.path.with_file_name("link");
    symlink(&file.path, &link).unwrap();
    Output::create(&link).unwrap().save(b"new").unwrap();
    assert!(link.is_symlink() && fs::read(&file.path).unwrap() == b"new");
    assert_eq!(file.path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn written_edges_read_back() {
    for (name, expected) in
        [("g.txt", "0-1 1-3"), ("g.csv.gz", "0-1 1-3"), ("g.mtx.zst", "1-2 2-4")]
    {
        let file = save(name, "");
        assert_eq!(
            write_edges(Output::create(&file.path).unwrap(), 5, [(0, 1), (3, 1)]).unwrap(),
            2
        );
        assert_eq!(edges(&GraphReader::default().read(&file.path).unwrap()), expected);
    }
}

#[test]
fn an_embedding_reads_back_to_the_last_bit() {
    let names = read("g", "from\tto\n=a\tb, c\n").names;
    let embedding =
        Embedding::new(array![[0.1, -1e-30, 1.234], [f32::MAX, 0.0, 1.0 / 3.0]]).unwrap();
    for (name, expected) in [("e.tsv", &names), ("e.csv", &names), ("e.npy", &Names::numbered(2))] {
        let file = save(name, "");
        write_embedding(Output::create(&file.path).unwrap(), &names, &embedding).unwrap();
        assert_eq!(read_embedding(&file.path).unwrap(), (expected.clone(), embedding.clone()));
    }
}

#[test]
fn an_extension_that_names_another_format_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let check =
        |name| ResultTable::check_format(&Output::create(folder.path().join(name)).unwrap());
    for name in ["r.html", "r.jsonl", "r.feather", "r.xlsx", "r.csv.bz2", "r.h5.gz"] {
        assert!(check(name).unwrap_err().to_string().contains("can be written as .tsv"), "{name}");
    }
    for name in ["r", "r.TXT", "r.tsv.gz", "run-0.5", "tmp.Ab3dEf9hQk"] {
        check(name).unwrap();
    }
}

/// The files in `released` were written by version 0.1.0.
#[test]
fn results_and_vectors_of_the_first_release_open_whole() {
    let path = |name: &str| format!("{}/tests/released/{name}", env!("CARGO_MANIFEST_DIR"));
    let names = GraphReader::default().read(path("edges.csv")).unwrap().names;
    assert_eq!(texts(&names), ["#go", "'-a;b", "'=1+1", "007", "=1+1", "NA", "Roe, J"]);
    for name in ["result.tsv", "result.csv", "result.json", "result.parquet"] {
        let matched = Labels::read(path(name)).unwrap().matched(&names);
        assert_eq!(
            (matched.partition.labels(), matched.unknown),
            (&[1, 0, 0, 1, 0, 1, 1][..], 0),
            "{name}"
        );
        assert_eq!(texts(&matched.classes), ["=sum", "NA"], "{name}");
    }
    let [array, tabs, commas] =
        ["npy", "tsv", "csv"].map(|kind| read_embedding(path(&format!("vectors.{kind}"))).unwrap());
    assert_eq!((&array.0, array.1.dimension()), (&names, 2));
    assert!(array == tabs && array == commas);
}
