//! Levels, the table of communities, pictures and `sbm compare`.

use serde_json::{Value, json};

use crate::Folder;

/// Nine cliques of twelve, in three families of three. The first node has the most edges in its clique.
fn nested() -> String {
    let name = |node: u32| if node == 0 { "=HUB()".into() } else { format!("n{node}") };
    let joined = |&(u, v): &(u32, u32)| match (u / 12 == v / 12, u / 36 == v / 36) {
        (true, _) => v == 0 || u >= 12 || u - v > 1,
        (_, true) => (u + v) % 6 == 0,
        _ => u - v == 36 && u % 6 == 0,
    };
    let pairs = (0..108).flat_map(|u| (0..u).map(move |v| (u, v))).filter(joined);
    pairs.map(|(u, v)| format!("{}\t{}\n", name(u), name(v))).collect()
}

fn rows(text: &str) -> Vec<Value> {
    serde_json::from_str(text).unwrap()
}

#[test]
fn communities_are_described_at_every_level() {
    let folder = Folder::new();
    folder.write("g.tsv", nested());
    let run = folder.run("detect g.tsv --levels --runner-up -o r.json --describe d.json");
    assert!(
        run.stderr.contains("levels of 3 and 9 communities; this is level 2"),
        "{}",
        run.stderr
    );
    assert!(
        run.stderr.contains("=HUB(), ")
            && run.stderr.contains("modularity 0.")
            && !run.stderr.contains("nats")
    );
    let (nodes, described) = (rows(&folder.read("r.json")), rows(&folder.read("d.json")));
    let hub = &nodes[0];
    assert_eq!(
        (&hub["node"], &hub["community"], described.len()),
        (&json!("=HUB()"), &hub["level_2"], 12)
    );
    let own = described
        .iter()
        .find(|row| row["level"] == 2 && row["community"] == hub["community"])
        .unwrap();
    assert_eq!((&own["size"], &own["parent"]), (&json!(12), &hub["level_1"]));
    assert!(own["central"].as_str().unwrap().starts_with("=HUB(); "));
    // 56 edges inside, 48 to its family and 2 beyond.
    assert!((own["inside"].as_f64().unwrap() - 112.0 / 162.0).abs() < 1e-4);
    let parent = |community: &Value| {
        &described.iter().find(|row| row["level"] == 2 && row["community"] == *community).unwrap()["parent"]
    };
    let closest =
        own["closest"].as_str().unwrap().split("; ").next().unwrap().parse::<u32>().unwrap();
    assert_eq!(
        (parent(&json!(closest)), parent(&hub["runner_up"])),
        (&own["parent"], &own["parent"])
    );

    folder.run("detect g.tsv --describe d.csv --stream").ok();
    assert_eq!(folder.read("d.csv").lines().count(), 10);
    assert!(folder.read("d.csv").contains("\"'=HUB(); "));
    folder.run("detect g.tsv --describe d.parquet").ok();
    assert!(folder.run("detect g.tsv --describe d.gexf").fails(1).contains(".parquet"));
    assert!(folder.run("detect g.tsv --level 3").fails(1).contains("the finest is level 2"));
    folder.run("detect g.tsv --max-size 5 -k 3").fails(2);
    folder.run("detect g.tsv --max-size 5 --min-size 6").fails(2);
}

#[test]
fn the_levels_of_an_earlier_result_keep_their_numbers_in_every_format() {
    let folder = Folder::new();
    folder.write("g.tsv", nested());
    let fresh = rows(&{
        folder.run("detect g.tsv --levels -o r.json").ok();
        folder.read("r.json")
    });
    let row = |row: &Value| {
        let [coarse, fine] = ["level_1", "level_2"].map(|key| 20 - row[key].as_u64().unwrap());
        format!("{},{fine},{coarse}.0,{fine}\n", row["node"].as_str().unwrap())
    };
    folder.write(
        "old.csv",
        "node,community,level_1,level_2\n".to_owned() + &fresh.iter().map(row).collect::<String>(),
    );
    let expected = folder.run("detect g.tsv --levels --init old.csv").ok();
    assert!(
        expected.lines().skip(1).all(|line| line
            .split('\t')
            .nth(3)
            .unwrap()
            .parse::<u32>()
            .unwrap()
            >= 18)
    );
    for old in ["old.json", "old.parquet", "old.tsv"] {
        folder.run(&format!("detect g.tsv --levels --init old.csv -o {old}")).ok();
        assert_eq!(folder.run(&format!("detect g.tsv --levels --init {old}")).ok(), expected);
    }
}

#[test]
fn pictures_have_names_and_gexf_has_colours_and_places() {
    let folder = Folder::new();
    folder.write("g.tsv", nested());
    folder.run("detect g.tsv --plot p.svg -o g.gexf").ok();
    assert!(folder.read("p.svg").contains(">n50<"));
    let gexf = folder.read("g.gexf");
    let distinct = |element: &str| {
        let all = gexf.split(element).skip(1).map(|rest| rest.split('/').next().unwrap());
        all.collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!((distinct("<viz:color"), distinct("<viz:position")), (9, 108));
    folder.run("detect g.tsv --plot p.html").ok();
    assert!(
        folder.read("p.html").starts_with("<!doctype html>")
            && !folder.read("p.html").contains("HUB()")
    );
    assert!(folder.run("detect g.tsv --plot p.pdf").fails(2).contains(".html"));
}

#[test]
fn compare_names_each_change() {
    let folder = Folder::new();
    let table = |labels: &str| -> String {
        let rows = labels.chars().enumerate().filter(|row| row.1.is_alphabetic());
        "node,community\n".to_owned()
            + &rows.map(|(node, label)| format!("v{node},{label}\n")).collect::<String>()
    };
    folder.write("old.csv", table("aaaaa bbbb cc ddd ee ..."));
    folder.write("new.csv", table("ppppr qqxx rr rrr .. sss"));
    let text = folder.run("compare old.csv new.csv --moved m.csv").ok();
    for line in [
        "a (5) -> p (4)",
        "b (4) -> q (2), x (2)",
        "d (3), c (2) -> r (6)",
        "born: 1\n  s (3)",
        "lost: 1\n  e (2)",
        "14 in both, 3 added, 2 removed",
    ] {
        assert!(text.contains(line), "{line} in {text}");
    }
    assert_eq!(folder.read("m.csv"), "node,old,new\nv4,a,r\n");
    let report = folder.run("compare old.csv new.csv --json").json();
    assert_eq!(report["moved"], json!([{"node": "v4", "old": "a", "new": "r"}]));
    assert_eq!(report["split"][0]["old"], json!({"community": "b", "size": 4}));
    folder.write("other.csv", "node,community\nw,1\n");
    assert!(folder.run("compare old.csv other.csv").fails(1).contains("share no"));
}
