use sbm_core::random::mix;

use crate::Folder;

/// A table of three square blobs in a row. Point `p007` lies in blob 7 % 3.
fn blobs(stretch: f64) -> String {
    let jitter = |point, axis| (mix(axis, point) % 1000) as f64 / 1000.0;
    let row = |point: u64| {
        let (x, y) = (4.0 * (point % 3) as f64 + jitter(point, 0), stretch * jitter(point, 1));
        format!("p{point:03},{x},{y},{}\n", jitter(point, 2))
    };
    "id,x<1>,y,z\n".to_owned() + &(0..600).map(row).collect::<String>()
}

fn communities(table: &str) -> Vec<&str> {
    table.lines().skip(1).map(|line| line.split('\t').nth(1).unwrap()).collect()
}

#[test]
fn every_method_finds_the_blobs() {
    let folder = Folder::new();
    folder.write("points.csv", blobs(1.0));
    for flags in ["", "-k 3", "--method triplet", "--sample-pairs 30 -k 3", "--columns 2,y"] {
        let table = folder.run(&format!("cluster points.csv {flags}")).ok();
        assert!(table.starts_with("node\tcommunity\tconfidence") && table.contains("\np000\t0\t"));
        assert!(communities(&table) == ["0", "1", "2"].repeat(200), "{flags}");
    }
}

#[test]
fn the_report_and_the_picture_describe_the_result() {
    let folder = Folder::new();
    folder.write("points.csv", blobs(1.0));
    let run = folder.run("cluster points.csv -k 2 --columns 2,3 --report r.json --plot p.svg");
    assert!(run.stderr.contains("would be 3"), "{}", run.stderr);
    let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    assert_eq!(report["sizes"], serde_json::json!([400, 200]));
    assert!(report["structure"] == true && report["method"] == "density");
    assert!(folder.read("p.svg").contains(">x&lt;1&gt;<"));

    let report =
        folder.run("cluster points.csv --columns y,z -o out.csv --report - --plot p.png").json();
    assert!(report["structure"] == false && report["communities"] == 1);
    assert!(folder.run("cluster points.csv --plot p.jpg").fails(2).contains(".svg or .png"));
}

#[test]
fn uneven_columns_prompt_standardising() {
    let folder = Folder::new();
    let run = |flags| folder.pipe(&format!("cluster - --columns 2,3 {flags}"), blobs(1e4));
    assert!(run("").stderr.contains("--standardize"));
    assert!(communities(&run("--standardize").ok()) == ["0", "1", "2"].repeat(200));
}

#[test]
fn known_labels_name_the_clusters() {
    let folder = Folder::new();
    folder.write("points.csv", blobs(1.0));
    folder.write("known.csv", "node,label\np000,oak\np001,elm\n");
    let table = folder.run("cluster points.csv --known known.csv").ok();
    assert!(communities(&table) == ["oak", "elm", ""].repeat(200));
    assert!(folder.run("cluster points.csv --known known.csv -k 1").fails(1).contains("name 2"));
}

#[test]
fn a_bad_cell_is_named() {
    let error = Folder::new().pipe("cluster -", "x,y\n1,2\n3,\n5,6\n").fails(1);
    assert!(error.contains("line 3") && error.contains("\"y\""), "{error}");
}

#[test]
fn every_output_keeps_the_order_of_the_rows() {
    let folder = Folder::new();
    folder.write("points.csv", blobs(1.0).replace("\np00", "\nA").replace("\np0", "\nA"));
    let ids = |table: &str| {
        table
            .lines()
            .skip(1)
            .map(|line| line.split([',', '\t']).next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let table = folder.run("cluster points.csv --levels --map m.csv --describe d.tsv").ok();
    assert!(table.starts_with("node\tcommunity\tconfidence\toutlier\tlevel_1\n"));
    let given = ids(&folder.read("points.csv"));
    assert!(!given.is_sorted() && ids(&table) == given && ids(&folder.read("m.csv")) == given);
    assert!(communities(&table).chunks(3).all(|three| three == &communities(&table)[..3]));
    folder.run("cluster points.csv -o out.json").ok();
    let rows: Vec<serde_json::Value> = serde_json::from_str(&folder.read("out.json")).unwrap();
    assert!(rows.iter().map(|row| row["node"].as_str().unwrap()).eq(&given));

    // The typical points of a cluster are its own.
    for line in
        folder.read("d.tsv").lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>())
    {
        assert!(
            line[2] == "200"
                && line[4]
                    .trim_matches('"')
                    .split("; ")
                    .all(|id| table.contains(&format!("\n{id}\t{}\t", line[0])))
        );
    }
}

#[test]
fn a_table_of_distances_is_matched_by_its_titles() {
    let (folder, place) = (Folder::new(), |item: u64| (item % 2 * 900 + mix(0, item) % 100) as i64);
    let columns = || (0..60).map(|at| at * 7 % 60);
    let line = |name: String, cell: &dyn Fn(u64) -> String| {
        name + &columns().map(|item| format!(",{}", cell(item))).collect::<String>() + "\n"
    };
    let row =
        |own: u64| line(format!("n{own}"), &|item| (place(own) - place(item)).abs().to_string());
    folder.write(
        "d.csv",
        line(String::new(), &|item| format!("n{item}")) + &(0..60).map(row).collect::<String>(),
    );
    assert!(
        communities(&folder.run("cluster d.csv --metric precomputed --plot p.svg").ok())
            == ["0", "1"].repeat(30)
    );
    assert!(folder.pipe("cluster - --metric precomputed", blobs(1.0)).fails(1).contains("square"));
}

#[test]
fn a_sparse_matrix_has_a_point_in_each_row() {
    let cell = |at: u64| {
        format!("{} {} {}\n", at / 3 + 1, at / 3 % 2 * 3 + at % 3 + 1, 100 + mix(0, at) % 50)
    };
    let matrix = "%%MatrixMarket matrix coordinate real general\n81 6 240\n".to_owned()
        + &(0..240).map(cell).collect::<String>();
    let table = Folder::new().pipe("cluster - --metric cosine", matrix).ok();
    assert!(communities(&table) == [["0", "1"].repeat(40), vec![""]].concat());
}

#[test]
fn directions_need_no_standardising() {
    let run = Folder::new().pipe("cluster - --metric cosine", blobs(1e-4));
    assert!(!run.stderr.contains("--standardize") && !run.ok().is_empty());
}

#[test]
fn a_row_of_totals_is_no_point() {
    let run = Folder::new().pipe("cluster -", "id,x,y\na,1,2\nb,2,5\nc,4,1\nTotal,7,8\n");
    assert!(run.stderr.contains("sums the others") && run.ok().lines().count() == 4);
}

#[test]
fn years_are_titles_counters_are_ids_and_truths_are_numbers() {
    let rows = |row: fn(u64) -> String| (1..=40).map(row).collect::<String>();
    let years = "land,2019,2020,2021\n".to_owned()
        + &rows(|at| format!("n{at},{},{},3.5\n", at % 7, at % 5));
    assert_eq!(Folder::new().pipe("cluster -", years).ok().lines().count(), 41);
    let answers = "respondent,a,b\n".to_owned()
        + &rows(|at| format!("{at},{},{}\n", ["True", "False"][at as usize % 2], at % 2 == 1));
    let table = Folder::new().pipe("cluster -", answers).ok();
    assert!(communities(&table) == ["0", "1"].repeat(20) && table.contains("\n40\t"));
}
