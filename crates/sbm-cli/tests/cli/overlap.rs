//! `--overlapping`, and covers in `score` and `generate`.

use crate::Folder;

/// Two cliques of twelve that share `n10` and `n11`.
fn two_cliques() -> Folder {
    let pairs = (0..22).flat_map(|u| (0..u).map(move |v| (u, v))).filter(|&(u, v)| u < 12 || v > 9);
    let folder = Folder::new();
    folder.write("g.csv", pairs.map(|(u, v)| format!("n{u},n{v}\n")).collect::<String>());
    folder
}

fn scores(folder: &Folder, files: &str) -> serde_json::Value {
    serde_json::from_str(&folder.run(&format!("score {files} --json")).stdout).unwrap()
}

#[test]
fn every_output_shows_the_overlap() {
    let folder = two_cliques();
    let run = folder.run("detect g.csv --overlapping --describe d.csv --report r.json");
    assert!(
        run.stderr.contains("found 2 communities of 12 nodes each")
            && run.stderr.contains("2 nodes overlap"),
        "{}",
        run.stderr
    );
    assert!(run.stdout.starts_with("node\tcommunity\tconfidence\n"));
    assert_eq!((run.stdout.lines().count(), run.stdout.matches("n10\t").count()), (25, 2));
    let described = folder.read("d.csv");
    assert!(
        described.contains(",shared,overlaps\n0,1,12,") && described.ends_with(",2,0\n"),
        "{described}"
    );
    let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    assert_eq!(
        (report["overlapping"].as_u64(), report["sizes"].to_string()),
        (Some(2), "[12,12]".into())
    );

    folder.write("first.tsv", &run.stdout);
    for format in ["csv", "json", "parquet"] {
        folder.run(&format!("detect g.csv --overlapping -o out.{format}"));
        assert_eq!(scores(&folder, &format!("out.{format} first.tsv"))["f1"], 1.0);
    }
    for format in ["graphml", "gexf"] {
        folder.run(&format!("detect g.csv --overlapping -o out.{format}"));
        let text = folder.read(&format!("out.{format}"));
        assert!(
            text.contains("communities")
                && text.matches("0; 1").count() + text.matches("1; 0").count() >= 2,
            "{text}"
        );
    }
    assert_eq!(folder.run("detect g.csv --overlapping --init first.tsv").stdout, run.stdout);
}

#[test]
fn known_nodes_may_have_several_labels() {
    let folder = two_cliques();
    folder.write("known.csv", "node,label\nn0,red\nn21,blue\nn10,blue\nn10,red\n");
    let result = folder.run("detect g.csv --overlapping --known known.csv").stdout;
    assert!(
        ["n1\tred", "n11\tred", "n11\tblue", "n20\tblue"].iter().all(|row| result.contains(row)),
        "{result}"
    );
    assert!(folder.run("detect g.csv --known known.csv").fails(1).contains("--overlapping"));
    for flags in ["--roles", "--levels", "--stream", "--max-size 5", "--method convex"] {
        folder.run(&format!("detect g.csv --overlapping {flags}")).fails(2);
    }
}

#[test]
fn covers_are_scored_in_any_layout() {
    let folder = Folder::new();
    folder.write("rows.tsv", "1\t7\n2\t7\n3\t7\n3\t8\n4\t8\n5\t8\n");
    folder.write("lists.dat", "1\t1 \n2\t1 \n3\t1 2 \n4\t2 \n5\t2 \n");
    folder.write("cells.csv", "node,community\n1,4\n2,4\n3,4; 9\n4,9\n5,9\n");
    folder.write("top.cmty.txt", "# two\n1\t2\t3\n3\t4\t5\n");
    folder
        .write("python.csv", "node,groups\n1,['a']\n2,['a']\n3,\"['a', 'b']\"\n4,['b']\n5,['b']\n");
    folder.write("bars.csv", "node,label\n1,x y\n2,x y\n3,x y|z\n4,z\n5,z\n");
    folder.write("wide.csv", "node,community1,community2\n1,0,\n2,0,\n3,0,1.0\n4,1,\n5,1,\n");
    folder.write("shares.csv", "node,community,probability\n1,a,1\n1,b,0\n2,a,0.9\n3,a,0.8\n3,b,0.7\n4,b,1\n5,b,1\n5,a,0.1\n");
    folder.write("sets.gmt", "one\tthe first\t1\t2\t3\ntwo\t\t3\t4\t5\n");
    folder.write("ragged.txt", "1 2 3\n3 4 5 6\n");
    folder.write("hot.csv", "node,a,b\n1,1,0\n2,1,0\n3,1,1\n4,0,1\n");
    assert!(folder.run("score ragged.txt rows.tsv").fails(1).contains(".cmty"));
    assert!(folder.run("score hot.csv rows.tsv").fails(1).contains("a column for each community"));
    for other in [
        "lists.dat",
        "cells.csv",
        "top.cmty.txt",
        "python.csv",
        "bars.csv",
        "wide.csv",
        "shares.csv",
        "sets.gmt",
    ] {
        let scores = scores(&folder, &format!("{other} rows.tsv"));
        assert!(scores["onmi"] == 1.0 && scores["ari"].is_null(), "{other}: {scores}");
    }
    folder.write("split.tsv", "1\ta\n2\ta\n3\ta\n4\tb\n5\tb\n");
    assert_eq!(scores(&folder, "split.tsv rows.tsv")["f1"], 0.9);
    assert_eq!(scores(&folder, "rows.tsv split.tsv")["f1"], 0.9);
    assert_eq!(scores(&folder, "split.tsv split.tsv")["onmi"], 1.0);
}

#[test]
fn generated_covers_are_found() {
    let folder = Folder::new();
    for model in ["lfr -n 2000 --overlap 0.3", "affiliation -k 20"] {
        folder.run(&format!("generate {model} -o g.tsv --truth t.tsv"));
        folder.run("detect g.tsv --overlapping -o found.tsv");
        assert!(scores(&folder, "found.tsv t.tsv")["onmi"].as_f64().unwrap() > 0.97);
    }
    folder.run("generate affiliation --signs 0.8").fails(2);
}
