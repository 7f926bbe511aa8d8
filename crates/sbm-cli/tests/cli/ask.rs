//! `sbm ask`, and `sbm detect --suggest`.

use std::collections::HashSet;

use crate::Folder;

/// An item's group is the last letter of its id.
const JUDGE: &str = r#"awk -F'\t' '{ print (substr($1, length($1)) == substr($2, length($2)) ? "yes" : "no"); fflush() }'"#;

fn items(ids: impl Iterator<Item = String>) -> Folder {
    let folder = Folder::new();
    let ids =
        ids.enumerate().map(|(at, id)| format!("\"{id}{}\",note {at}\n", ["x", "y", "z"][at % 3]));
    folder.write("items.csv", format!("id,text\n{}", ids.collect::<String>()));
    script(&folder, "judge", JUDGE);
    folder
}

fn script(folder: &Folder, name: &str, text: &str) {
    use std::os::unix::fs::PermissionsExt;
    folder.write(name, format!("{text}\n"));
    std::fs::set_permissions(folder.path(name), std::fs::Permissions::from_mode(0o755)).unwrap();
}

fn numbered(count: usize) -> Folder {
    items((0..count).map(|at| at.to_string()))
}

/// The number of answers in a log without quoted ids, none of which may be about the same pair.
fn distinct(log: &str) -> usize {
    let pairs: Vec<_> = log
        .lines()
        .skip(1)
        .map(|line| line.split(['\t', ',', ';']).collect::<Vec<_>>())
        .map(|cells| (cells[0].min(cells[1]), cells[0].max(cells[1])))
        .collect();
    assert_eq!(pairs.iter().collect::<HashSet<_>>().len(), pairs.len());
    pairs.len()
}

#[test]
fn an_oracle_is_asked_until_the_groups_are_known_and_ids_stay_text() {
    let awkward = [
        "$(touch hit)",
        "`touch hit`",
        "=1+1",
        "#tag",
        "a, b",
        "Éponine",
        "007",
        "'; touch hit; '",
    ];
    let folder = items((0..90).map(|at| format!("{}{at}", awkward[at % awkward.len()])));
    let line = "ask items.csv --answers log.csv --oracle ./judge --report r.json";
    let run = folder.run(line);
    assert!(
        run.stderr.contains("found 3 groups of 30 items each") && run.stderr.contains("done"),
        "{}",
        run.stderr
    );
    assert!(!folder.path("hit").exists() && run.stdout.lines().count() == 91);
    let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    assert!(
        report["status"] == "done"
            && report["questions"] == folder.read("log.csv").lines().count() - 1
    );
    let again = folder.run("ask items.csv --answers log.csv");
    assert!(
        again.stderr.contains("found 3 groups of 30 items each")
            && !again.stderr.contains("warning"),
        "{}",
        again.stderr
    );
}

#[test]
fn no_answer_is_lost_or_asked_again_when_the_oracle_or_the_run_fails() {
    let folder = numbered(200);
    script(&folder, "quits", &format!("head -n 25 | {JUDGE}; exit 3"));
    script(&folder, "chats", &format!("head -n 10 | {JUDGE}; echo sorry; echo yes"));
    script(
        &folder,
        "kills",
        &format!(
            "head -n 7 | {JUDGE}; until [ $(wc -l < log.tsv) -gt 42 ]; do sleep 0.05; done; kill -9 $(cat pid)"
        ),
    );
    assert!(
        folder
            .run("ask items.csv --answers log.tsv --oracle ./quits")
            .fails(1)
            .contains("after 25 of")
    );
    assert!(
        folder
            .run("ask items.csv --answers log.tsv --oracle ./chats")
            .fails(1)
            .contains("\"sorry\"")
    );
    let mut child =
        folder.command("ask items.csv --answers log.tsv --oracle ./kills").spawn().unwrap();
    folder.write("pid", child.id().to_string());
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!(distinct(&folder.read("log.tsv")), 42);
    let run = folder.run("ask items.csv --answers log.tsv --oracle ./judge --budget 150");
    assert!(run.stderr.contains("the budget is spent") && distinct(&folder.read("log.tsv")) == 150);
    folder.run("ask items.csv --answers log.tsv --oracle ./judge").ok();
    assert!(distinct(&folder.read("log.tsv")) < 800);
}

#[test]
fn rounds_can_be_filled_in_by_hand() {
    let folder = numbered(40);
    // As a spreadsheet saves it: with semicolons, a mark of byte order, and no last line break.
    folder.write("log.csv", "\u{feff}a;b;same;who\r\n0x;3x;Y;me");
    let line = "ask items.csv --answers log.csv --questions round.csv";
    let result = (0..60).find_map(|_| {
        let result = folder.run(line).ok();
        let round = folder.read("round.csv");
        assert!(round.starts_with("a,b,same,a_text,b_text\n"));
        let fill = |row: &str| {
            let cells: Vec<_> = row.split(',').collect();
            format!(
                "{},{},{}\n",
                cells[0],
                cells[1],
                if cells[0].chars().last() == cells[1].chars().last() { "TRUE" } else { "n" }
            )
        };
        folder.write(
            "round.csv",
            format!("a,b,same\n{}", round.lines().skip(1).map(fill).collect::<String>()),
        );
        Some(result).filter(|result| !result.is_empty())
    });
    assert!(
        result
            .unwrap()
            .lines()
            .skip(1)
            .enumerate()
            .all(|(at, row)| row.split('\t').nth(1) == Some(&(at % 3).to_string()))
    );
    assert!(distinct(&folder.read("log.csv")) < 200);

    folder.write("round.csv", "a,b,same\n1y,7,yes\n");
    assert!(
        folder.run(line).fails(1).contains("spreadsheet")
            && folder.read("round.csv").contains("1y,7")
    );
    folder.run("ask items.csv --answers log.csv --questions log.csv").fails(2);
    folder.run("ask items.csv --answers new.csv --oracle ./judge -o new.csv").fails(2);
    folder.write("bad.csv", "a,b,same\n0x,1y,perhaps\n");
    assert!(folder.run("ask items.csv --answers bad.csv").fails(1).contains("line 2"));
}

#[test]
fn a_list_has_an_id_on_each_line_and_hints_save_questions() {
    let folder = numbered(600);
    let id = |at: usize| format!("Item no. {at}{}", ["x", "y", "z"][at % 3]);
    folder.write("list.txt", (0..600).map(|at| id(at) + "\n").collect::<String>());
    let noise =
        |at: usize, axis: usize| ((at * at + 7 * axis * at) % 101) as f32 / 50.0 + at as f32 / 1e3;
    folder.write(
        "v.csv",
        (0..600)
            .map(|at| format!("{},{}\n", (at % 3 * 9) as f32 + noise(at, 0), noise(at, 1)))
            .collect::<String>(),
    );
    folder.write(
        "g.csv",
        format!(
            "source,target\n{}",
            (0..600)
                .flat_map(|at| [3, 27, 99].map(|step| format!(
                    "{},{}\n",
                    id(at),
                    id((at + step) % 600)
                )))
                .collect::<String>()
        ),
    );
    let asked = |(log, flags): (&str, &str)| {
        let run = folder.run(&format!("ask list.txt --answers {log} --oracle ./judge {flags}"));
        assert!(run.stderr.contains("found 3 groups"), "{}", run.stderr);
        distinct(&folder.read(log))
    };
    let [plain, by_vectors, by_graph] =
        [("1.tsv", ""), ("2.tsv", "--vectors v.csv"), ("3.tsv", "--hint g.csv")].map(asked);
    assert!(by_vectors < plain && by_graph < plain, "{plain}, {by_vectors}, {by_graph}");
}

#[test]
fn suggested_nodes_can_be_labelled_and_passed_back() {
    let folder = Folder::new();
    folder.run("generate planted --nodes 2000 --degree 5 --snr 2 -o g.tsv").ok();
    folder.run("detect g.tsv --suggest s.csv").ok();
    let table = folder.read("s.csv");
    assert!(table.starts_with("node,label,guess,confidence\n") && table.lines().count() == 1_001);
    folder.write("s.csv", table.replacen(",,0,", ",left,0,", 4).replacen(",,1,", ",right,1,", 4));
    assert!(
        folder.run("detect g.tsv --known s.csv").stderr.contains("8 nodes are known, in 2 classes")
    );
}

#[test]
fn answers_typed_into_an_added_column_are_not_overwritten() {
    let (folder, line) = (numbered(12), "ask items.csv --answers log.csv --questions q.csv");
    let table = "a,b,same,a_text,b_text,answer\n0x,3x,,note 0,note 3,yes\n";
    folder.write("q.csv", table);
    let run = folder.run(line);
    assert!(run.stderr.contains("has an added column"), "{}", run.stderr);
    assert_eq!(std::fs::read_to_string(folder.path("q.csv")).unwrap(), table);
}

#[test]
fn a_class_with_one_known_node_is_not_drowned_by_the_others() {
    for seed in 1..=6 {
        let folder = Folder::new();
        let graph = "planted --nodes 120 -k 3 --degree 8 --snr 3.5 -o g.tsv --truth t.tsv";
        folder.run(&format!("generate {graph} --seed {seed}")).ok();
        let truth = folder.read("t.tsv");
        let rows = || truth.lines().skip(1);
        let known = [("\t0", 1), ("\t1", 8), ("\t2", 6)]
            .into_iter()
            .flat_map(|(class, count)| rows().filter(move |row| row.ends_with(class)).take(count));
        folder.write("k.tsv", format!("node\tlabel\n{}\n", Vec::from_iter(known).join("\n")));
        let found = folder.run("detect g.tsv --known k.tsv").ok();
        let right = rows().filter(|row| found.contains(&format!("\n{row}\t"))).count();
        assert!(right >= 110, "{right} of 120 with seed {seed}");
    }
}
