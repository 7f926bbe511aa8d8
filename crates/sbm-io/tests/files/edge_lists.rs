use std::io::Write;

use sbm_io::{Column, Error, ErrorKind, GraphReader, TableOptions};

use crate::{edges, read, read_with, refusal, save, texts};

#[test]
fn files_as_people_save_them_give_the_clean_graph() {
    let clean = "source,target,weight\nann,bob,0.5\nbob,zoë,2\n";
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(clean.as_bytes()).unwrap();
    let binary =
        [utf16.collect(), gzip.finish().unwrap(), zstd::encode_all(clean.as_bytes(), 1).unwrap()];
    let text = [
        clean,
        &clean.replace('\n', "\r\n"),
        &clean.replace('\n', "\r"),
        &clean.replace('\n', ",,\n,,,,\n\n"),
        &clean.replace(',', " , "),
        &clean.replace(',', "\t"),
        &clean.replace(',', "|"),
        &clean.replace(',', ";").replace('.', ","),
        &format!("\u{feff}{clean}"),
        &format!("Friends, spring 2024\nmade by,hand\n\n{clean}"),
        &format!("sep=,\n{clean}"),
        "source,target,weight\nann,bob,0.5\nsource,target,weight\nbob,zoë,2",
        "Weight,id,TO,From\n0.5,7,bob,ann\n2,8,zoë,bob\n",
        ",person,friend,weight\n0,ann,bob,0.5\n1,bob,zoë,2\n",
        "\"from\" \"to\" \"weight\"\n\"1\" \"ann\" \"bob\" 0.5\n\"2\" \"bob\" \"zoë\" 2\n",
        "source,target,weight,note\nann,bob,0.5,\"two\nlines\"\nbob,zoë,2,a;b\n",
        "# a comment\n% another\n  ann \t bob  0.5 # met\n\n# more\nbob zoë 2",
        "#src dst weight\nann bob 0.5\nbob zoë 2\n",
        "ann bob 0,5\nbob zoë 2,0\n",
        "ann bob {'weight': 0.5, 'kind': 'x'}\nbob zoë {'weight': np.float64(2.0)}\n",
    ];
    for content in text.iter().map(|text| text.as_bytes().to_vec()).chain(binary) {
        let shown = String::from_utf8_lossy(&content);
        let read = read_with(GraphReader::default(), "g", &content).expect(&shown);
        assert_eq!(edges(&read), "ann-bob:0.5 bob-zoë:2", "{shown}");
    }
}

#[test]
fn ids_stay_distinct_and_unchanged() {
    let long = "123456789012345678901";
    let numbers = read("g", format!("7 007\n{long} -3\n123456789012345678902 10\n"));
    assert_eq!(texts(&numbers.names), ["-3", "007", "7", "10", long, "123456789012345678902"]);
    let words = read("g", b"from,to\n\"Roe, J\",\"a \"\"b\"\"\"\n10,caf\xe9\n9,\"Duke\" E\n");
    let names = (0..6).map(|node| words.names.bytes(node));
    assert!(names.eq([&b"\"Duke\" E"[..], b"10", b"9", b"Roe, J", b"a \"b\"", b"caf\xe9"]));
    assert_eq!(words.names.position("Roe, J"), Some(3));
    assert_eq!(
        edges(&read("g", "1000000000000 999999999999\n999999999999 5\n5 1000000000000\n"))
            .matches('-')
            .count(),
        3
    );
}

#[test]
fn a_header_is_never_an_edge_and_an_edge_never_a_header() {
    for (content, expected) in [
        ("left right\n1 2\n2 3\n", "1-2 2-3"),
        ("user1,user2\nann,bob\n", "ann-bob"),
        ("My own network\n1 2\n2 3\n3 4\n", "1-2 2-3 3-4"),
        ("4 4 2\n1 2\n2 3\n", "1-2 2-3"),
        ("node1 node2\nnode2 node3\n", "node1-node2 node2-node3"),
        ("node1 node2 3\nnode3 node4 5\n", "node1-node2:3 node3-node4:5"),
        ("from to\nto be\n", "be-to from-to"),
        ("a b\n1 2\n1 a\n", "1-2 1-a a-b"),
        ("u7 u9\nu1 u2\n", "u1-u2 u7-u9"),
        ("ann bob\n", "ann-bob"),
        ("1 30\n1 2\n", "1-2 1-30"),
        ("0,1\nann,bob\n", "ann-bob"),
        ("0,1,2\nann,bob,3\nbob,cy,1\n", "ann-bob:3 bob-cy"),
        (",0,1\n0,1,2\n1,2,3\n2,0,3\n", "0-3 1-2 2-3"),
    ] {
        assert_eq!(edges(&read("g", content)), expected, "{content}");
    }
    let chain: String = (0..500).map(|node| format!("x{node} x{}\n", node + 1)).collect();
    assert_eq!(read("g", format!("ann bob\n{chain}bob x0\n")).graph.edge_count(), 502);
    let pairs: String = (0..25).map(|edge| format!("{} {}\n", edge / 5, 5 + edge % 5)).collect();
    assert_eq!(read("g", format!("10 25\n{pairs}")).names.len(), 10);
}

#[test]
fn what_is_ambiguous_is_refused_until_an_option_settles_it() {
    assert!(matches!(
        refusal("g", "node1 node2\nnode3 node4\n").kind(),
        ErrorKind::AmbiguousHeader(_)
    ));
    let content = "person,friend\nann,bob\nbob,cy\n";
    assert!(matches!(refusal("g", content).kind(), ErrorKind::AmbiguousHeader(_)));
    for (header, count) in [(true, 2), (false, 3)] {
        let reader = GraphReader::default()
            .table(TableOptions { header: Some(header), ..Default::default() });
        assert_eq!(read_with(reader, "g", content).unwrap().graph.edge_count(), count);
    }
    let rows = |row: fn(u32) -> String| (0..12).map(row).collect::<String>();
    let numbered = rows(|at| format!("{at},{},{}\n", at % 5, 5 + at % 3));
    let with_ids = rows(|at| format!("{},{},{at}\n", at % 5, 5 + at % 3));
    for content in [&numbered, &with_ids, "1 2 1700000000\n"] {
        assert!(matches!(refusal("g", content).kind(), ErrorKind::Columns(_)), "{content}");
    }
    assert!(matches!(refusal("g", "1 2 3 4 5\n2 3\n3 4 5\n").kind(), ErrorKind::Ragged));
    let reader = GraphReader::default().source(Column::from("2")).target(Column::from("3"));
    let chosen = read_with(reader, "g", numbered).unwrap();
    assert_eq!((chosen.names.len(), chosen.graph.is_weighted()), (8, false));
    assert!(refusal("g", "a\tb\t1.5\nb\tc\t1,234\n").to_string().contains("thousands"));
}

#[test]
fn separators_inside_quotes_do_not_count() {
    assert_eq!(edges(&read("g", "from,to\n\"a;\nb;\nc;\",d\n")), "a;\nb;\nc;-d");
}

#[test]
fn thousands_marks_are_read_where_a_decimal_mark_explains_them() {
    for weight in ["1,250.5", "1.250,5", "1\u{a0}250,5"] {
        assert_eq!(edges(&read("g", format!("from;to;weight\na;b;{weight}\n"))), "a-b:1250.5");
    }
    assert!(matches!(
        refusal("g", "from;to;weight\na;b;1.250.500\n").kind(),
        ErrorKind::BadWeight(_)
    ));
}

#[test]
fn hashtags_are_names() {
    assert_eq!(edges(&read("g", "# tags\n#go #rust\n#rust #zig\n")), "#go-#rust #rust-#zig");
    assert_eq!(edges(&read("g", "source,target\n#go,ann\nbob,ann\n")), "#go-ann ann-bob");
    assert_eq!(edges(&read("g", "1 2\n#2 3\n3 4\n")), "1-2 3-4");
    let chain: String = (0..500).map(|node| format!("{node} {}\n", node + 1)).collect();
    let late = refusal("g", format!("{chain}#go 1\n2 #go\n"));
    assert!(matches!(late.kind(), ErrorKind::AmbiguousComment('#')) && late.line() == Some(501));
}

#[test]
fn loops_and_repeats_follow_one_rule_and_are_counted() {
    let plain = read("g", "1 2\n2 1\n1 2\n3 3\n");
    assert_eq!(edges(&plain), "1-2");
    let counts = (plain.reading.loops, plain.reading.repeats, plain.reading.isolated);
    assert_eq!(counts, (1, Some(2), Some(1)));
    let weighted = read("g", "1 2 0.5\n2 1 2\n2 3 0\n1 4\n");
    assert_eq!((&*edges(&weighted), weighted.reading.zero_weights), ("1-2:2.5 1-4", 1));
}

#[test]
fn a_file_without_edges_says_so() {
    for content in
        ["", "\n\n", "# only a comment\n", "source,target\n", "Source\tTarget\tWeight", "1 1\n"]
    {
        assert!(refusal("g", content).to_string().ends_with("there are no edges"), "{content}");
    }
}

#[test]
fn a_fault_far_into_a_file_names_its_line() {
    for ending in ["\n", "\r\n", "\r"] {
        let rows: String =
            (0..90_000).map(|node| format!("{node},{},1.5{ending}", node / 2)).collect();
        for fault in ["1,2,-", "1,2,nan", "1,2,x", "1,2,", "1", "1,2,3,4", ",2,1", "\"1,2,1"] {
            assert_eq!(
                refusal("g", format!("{rows}{fault}{ending}1,2,1")).line(),
                Some(90_001),
                "{fault}"
            );
        }
    }
}

#[test]
fn large_files_read_alike_in_any_order_and_on_any_threads() {
    let name = |node: u64| match node % 3 {
        0 => node.to_string(),
        1 => format!("a-longer-name-{node}"),
        _ => format!("\"two\n{node}\""),
    };
    let pairs: Vec<_> =
        (0..120_000_u64).map(|at| (name(at % 30_011), name(at * at % 50_021))).collect();
    let forward: String = pairs.iter().map(|(u, v)| format!("{u},{v}\n")).collect();
    let backward: String = pairs.iter().rev().map(|(u, v)| format!("{v},{u}\n")).collect();
    let sorted = |(u, v): &(String, String)| {
        let (u, v) = (u.trim_matches('"').to_owned(), v.trim_matches('"').to_owned());
        (u != v).then(|| if u < v { (u, v) } else { (v, u) })
    };
    let expected: std::collections::BTreeSet<_> = pairs.iter().filter_map(sorted).collect();
    for (threads, rows) in [(1, &forward), (2, &backward), (8, &forward)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let read = pool.install(|| read("g", format!("from,to\n{rows}")));
        let name = |node: u32| read.names.text(node as usize);
        assert!(
            read.graph.edges().map(|(u, v, _)| (name(u), name(v))).eq(expected.iter().cloned())
        );
    }
}

#[test]
fn visiting_gives_the_edges_that_reading_does() {
    let (file, mut keys) = (save("g", "b 7\n7 7\n7 a\n900 b\n"), Vec::new());
    let visited = GraphReader::default().visit(&file.path, |edges, _| {
        keys.extend_from_slice(edges);
        Ok::<_, Error>(())
    });
    let visited = visited.unwrap();
    visited.numbering.apply(&mut keys);
    assert_eq!(texts(&visited.names), ["7", "900", "a", "b"]);
    assert_eq!(keys, [(3, 0), (0, 2), (1, 3)]);
}

#[test]
fn long_lists_of_numbers_and_weights_read_as_their_quoted_form() {
    let weights = ["3", "0.25", "12.", "1e-2", "0", "0.30000000000000004"];
    for (separator, end) in [(",", "\n"), (" ", "\r\n"), ("\t", "\r")] {
        let table = |quote: &str| {
            let row = |at: usize| {
                let cells = [
                    &format!("{quote}{}{quote}", at % 41),
                    &(at * at).to_string(),
                    weights[at % 6],
                ];
                cells.join(separator) + end
            };
            (0..300).map(row).collect::<String>()
        };
        let (plain, quoted) = (read("g", table("")), read("g", table("\"")));
        assert_eq!((edges(&plain), plain.reading.entries), (edges(&quoted), 300));
        let broken = format!("{}1{separator}2{separator}1.2.3{end}{0}", table(""));
        assert_eq!(refusal("g", broken).line(), Some(301));
    }
}
