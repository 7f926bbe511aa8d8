//! Reading, writing, and what every command shares.

use crate::Folder;

#[test]
fn info_says_how_the_file_was_read() {
    let edges = "id,Weight,TARGET,source\n0,2,b,a\n1,3,a,b\n2,1,c,c\n";
    let facts = Folder::new().pipe("info - --json", edges).json();
    let counts = ["nodes", "edges", "loops", "repeats", "isolated"].map(|key| facts[key].clone());
    assert_eq!(counts, [3, 1, 1, 1, 1]);
    assert_eq!([&facts["source"], &facts["weights"]], ["\"source\"", "\"Weight\""]);
}

#[test]
fn a_bad_weight_names_the_line_and_the_flag() {
    let folder = Folder::new();
    for weight in ["-inf", "NaN", "inf"] {
        folder.write("g.txt", format!("1 2 1\n2 3 {weight}\n"));
        let message = folder.run("info g.txt").fails(1);
        assert!(message.starts_with("error: g.txt, line 2: ") && message.contains("--unweighted"));
        assert_eq!(message.lines().count(), 1);
        assert_eq!(folder.run("info g.txt --unweighted --json").json()["edges"], 2);
    }
}

const TRIANGLES: &str = "a b\nb c\nc a\nx y\ny z\nz x\n";

#[test]
fn outputs_are_checked_before_the_work() {
    let folder = Folder::new();
    folder.write("g.txt", TRIANGLES);
    std::fs::hard_link(folder.path("g.txt"), folder.path("same.txt")).unwrap();
    for output in ["g.txt", "./g.txt", "same.txt"] {
        assert!(
            folder.run(&format!("detect g.txt -o {output}")).fails(2).contains("also an input")
        );
    }
    assert!(folder.run("detect . -o g.txt").fails(2).contains("also an input"));
    assert_eq!(folder.read("g.txt"), TRIANGLES);
    assert!(folder.run("detect g.txt -o r.json --report r.json").fails(2).contains("two outputs"));
    assert!(folder.run("detect absent.txt -o no/r.tsv").fails(1).starts_with("error: no/r.tsv"));
    folder.write("r.tsv", "old");
    folder.pipe("detect - -o r.tsv", "1 2 inf\n").fails(1);
    assert_eq!(folder.read("r.tsv"), "old");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let line = "-q generate planted --nodes 100000 --degree 8 --snr 2";
    let folder = Folder::new();
    let mut child = folder.command(line).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn files_named_by_flags_are_written_though_standard_output_closes() {
    let folder = Folder::new();
    folder.write("g.txt", TRIANGLES);
    folder.write("p.csv", "x,y\n0,0.5\n0.1,0.4\n9,9\n9.1,9.2\n");
    for (line, written) in [
        ("detect g.txt --report r.json --plot r.svg", &["r.json", "r.svg"][..]),
        ("cluster p.csv --report p.json", &["p.json"]),
        ("generate planted --degree 4 --snr 2 --truth t.tsv", &["t.tsv"]),
        ("generate planted --degree 4 --snr 2 --truth - -o e.tsv", &["e.tsv"]),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert!(folder.command(line).stdout(writer).output().unwrap().status.success(), "{line}");
        assert!(written.iter().all(|name| !folder.read(name).is_empty()), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_while_writing_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    folder.write("g.tsv", "old");
    for signal in ["INT", "TERM", "KILL"] {
        // Half a billion edges, which no run finishes before the signal.
        let line = "-q generate planted --nodes 1000000 --degree 1000 --snr 2 -o g.tsv";
        let mut child = folder.command(line).spawn().unwrap();
        let has_written = |file: std::io::Result<std::fs::DirEntry>| {
            file.and_then(|file| file.path().metadata())
                .is_ok_and(|file| file.is_file() && file.len() > 100_000)
        };
        let open_files = format!("/proc/{}/fd", child.id());
        while !std::fs::read_dir(&open_files).unwrap().any(has_written) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        // A shell may have started the tests with interrupts ignored, so a kill follows.
        let signals = format!("kill -{signal} {0}; kill -KILL {0}", child.id());
        std::process::Command::new("sh").args(["-c", &signals]).output().unwrap();
        assert_eq!(child.wait().unwrap().code(), None);
        assert_eq!(
            (&*folder.read("g.tsv"), folder.path("").read_dir().unwrap().count()),
            ("old", 1)
        );
    }
}

#[test]
fn a_format_that_cannot_be_written_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.write("g.txt", TRIANGLES);
    let generate = "generate planted --degree 4 --snr 2";
    let (edges, truth) =
        (format!("{generate} --truth t.tsv -o"), format!("{generate} -o e.tsv --truth"));
    for command in ["detect absent -o", "cluster absent -o", "embed absent -o", &edges, &truth] {
        for name in ["x.html", "x.jsonl", "x.feather"] {
            let message = folder.run(&format!("-q {command} {name}")).fails(1);
            assert!(message.contains("can be written as .tsv"), "{message}");
        }
    }
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_graph_comes_back_with_its_labels_and_direction() {
    let folder = Folder::new();
    let nodes = r#"<nodes><node id="0" label="ann"/><node id="1" label="bob"/></nodes>"#;
    let edges = r#"<edges><edge source="1" target="0" type="directed"/></edges>"#;
    folder.pipe("detect - -o r.gexf", format!("<gexf><graph>{nodes}{edges}</graph></gexf>")).ok();
    let copy = folder.read("r.gexf");
    assert!(
        copy.contains(r#"<node id="1" label="bob">"#)
            && copy.contains(r#"<edge source="1" target="0""#)
    );
}

#[test]
fn lists_of_neighbours_under_another_name_point_to_their_format() {
    let folder = Folder::new();
    let weighted =
        "% a star\n% with weights on its nodes\n4 3 10\n5 2 3 4\n% leaves\n7 1\n7 1\n7 1\n";
    folder.write("g.in", weighted);
    assert_eq!(folder.run("info g.in --json").json()["edges"], 3);
    folder.write("g.in", weighted.replace("4 3 10", "4 5 10"));
    assert!(folder.run("info g.in").fails(1).contains("--format metis"));
    let late: String = (0..300).map(|node| format!("{node} {}\n", node + 1)).collect();
    folder.write("g.in", late + "0 5 6 7\n");
    assert!(folder.run("info g.in").fails(1).contains("--format adjlist"));
    assert_eq!(folder.run("info g.in --format adjlist --json").json()["edges"], 303);
}

#[test]
fn sides_that_may_be_the_same_nodes_point_to_their_flag() {
    let folder = Folder::new();
    folder.write("g.csv", "source,1,2,4,7\n0,1,1,0,0\n1,0,0,1,0\n4,0,0,0,1\n");
    assert!(folder.run("info g.csv").fails(1).contains("if not, pass --two-mode"));
}

#[test]
fn control_codes_do_not_reach_the_terminal() {
    let run = Folder::new().run("info \u{1b}[2Jabsent");
    assert!(!run.fails(1).contains('\u{1b}'));
    let shown = Folder::new().pipe("info -", "from,to,\u{1b}[2J\na,b,c\n").ok();
    assert!(shown.contains("not used") && !shown.contains('\u{1b}'));
}

#[test]
fn quiet_drops_the_summary_and_score_takes_any_result() {
    let folder = Folder::new();
    folder.write("g.txt", TRIANGLES);
    folder.write("truth.csv", "name,team\na,1\nb,1\nc,1\nx,2\ny,2\nz,2\n");
    assert!(folder.run("detect g.txt").stderr.starts_with("read 6 nodes and 6 edges (edge list"));
    for name in ["r.tsv", "r.csv.gz", "r.json", "r.parquet"] {
        assert!(!folder.run(&format!("detect g.txt -k 2 -q -o {name}")).stderr.contains("read"));
        assert_eq!(folder.run(&format!("score {name} truth.csv --json")).json()["ari"], 1.0);
    }
    let half = folder.pipe("score - truth.csv --json", "a 7\nb 7\nc 7\n").json();
    assert_eq!(half["accuracy"], 0.75);
    assert!(folder.pipe("score - truth.csv", "1 7\n").fails(1).contains("share no node"));
}

#[test]
fn every_command_has_examples_and_completions() {
    let folder = Folder::new();
    let (help, script) = (folder.run("--help").ok(), folder.run("completions bash").ok());
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands =
        listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let commands: Vec<_> = commands.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"info"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert!(folder.run(&format!("{command} --help")).ok().contains("Examples:"), "{command}");
        assert!(script.contains(command));
    }
    folder.run("info").fails(2);
}
