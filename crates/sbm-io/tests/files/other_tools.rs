//! Text as data frames, NetworkX, Infomap, Cytoscape and Gephi write it.

use sbm_core::UNASSIGNED;
use sbm_io::{Column, Direction, ErrorKind, Format, GraphReader, Labels, NodeNames, PointReader};

use crate::formats::npz_of_shape;
use crate::{edges, npy, read, read_with, refusal, save, texts};

#[test]
fn the_ends_and_the_weight_are_found_under_any_usual_header() {
    for content in [
        "column_0,column_1,column_2\n0,1,4\n1,2,5\n",
        "V1,V2,V3\n0,1,4\n1,2,5\n",
        "node1,node2,start,end,weight\n0,1,2000,2010,4\n1,2,2001,2011,5\n",
        "user1,user2,from,to,weight\n0,1,2000,2010,4\n1,2,2001,2011,5\n",
        "year,player1,player2,weight\n2000,0,1,4\n2001,1,2,5\n",
        "\"\",\"Var1\",\"Var2\",\"Freq\"\n\"1\",\"0\",\"1\",4\n\"2\",\"0\",\"2\",0\n\"3\",\"1\",\"2\",5\n",
        "source,target,0\n0,1,4\n1,2,5\n",
        "who,whom,count_star()\n0,1,4\n1,2,5\n",
        ":TYPE,:START_ID(P),:END_ID(P),weight:float\nKNOWS,0,1,4\nKNOWS,1,2,5\n",
        "0,1,{'kind': 'x', 'weight': 4}\n1,2,{'weight': 5, 'kind': 'y'}\n",
        "source,target,weight\n0,1.0,4\n1,2.0,5\n",
    ] {
        let read = read_with(GraphReader::default(), "g", content).expect(content);
        assert_eq!((&*edges(&read), read.names.len()), ("0-1:4 1-2:5", 3), "{content}");
    }
    assert_eq!(texts(&read("g", "who,whom,0\nann,bob,3\nbob,cy,1\n").names), ["ann", "bob", "cy"]);
    let dated = read("g", "source,target,year\n0,1,2000\n");
    assert_eq!((&*edges(&dated), &*dated.reading.notes[0]), ("0-1", "not used: \"year\""));
}

#[test]
fn columns_that_may_not_be_the_ends_are_refused_until_they_are_chosen() {
    for (content, cause) in [
        ("who,whom,start,end\nann,bob,2000,2010\n", "cannot tell whether \"who\" and \"whom\""),
        ("ann bob knows\nann cy likes\n", "names that hold blanks"),
        ("ann bob E1 {}\nann bob E2 {}\n", "names that hold blanks"),
    ] {
        let error = refusal("g", content);
        assert!(
            matches!(error.kind(), ErrorKind::Columns(_)) && error.to_string().contains(cause),
            "{error}"
        );
        let chosen = GraphReader::default().source(Column::from("1")).target(Column::from("2"));
        assert!(edges(&read_with(chosen, "g", content).unwrap()).starts_with("ann-bob"));
    }
}

#[test]
fn a_row_that_starts_like_a_comment_is_never_lost_without_a_word() {
    let table = "source,target,weight\ngdp,jobs,1\n% change,gdp,2\n# seen once, in May\n# of cases,jobs,3\njobs,debt,1\n";
    let read = read("g", table);
    assert_eq!(edges(&read), "# of cases-jobs:3 % change-gdp:2 debt-jobs gdp-jobs");
    assert_eq!(read.reading.notes[0], "comment lines skipped: 1");
    let headless = refusal("g", "gdp,jobs,1\n% change,gdp,2\n");
    assert!(
        matches!(headless.kind(), ErrorKind::AmbiguousComment('%')) && headless.line() == Some(2)
    );
}

#[test]
fn what_is_skipped_is_counted() {
    let read = read("g", "# a\nTitle\nfrom,to\n1,2\n# b\nfrom,to\n2,3\n");
    let expected =
        ["title rows skipped: 1", "comment lines skipped: 2", "repeated headers skipped: 1"];
    assert_eq!(read.reading.notes, expected);
    let gml = crate::read("g", "graph [ edge [ source 1 target 2 weight 2 cost 3 ] ]");
    assert_eq!(gml.reading.notes.last().unwrap(), "not used: \"cost\"");
}

#[test]
fn among_numbered_nodes_a_missing_value_or_a_unit_is_no_node() {
    let chain: String = (0..12).map(|node| format!("{node},{}\n", node + 1)).collect();
    assert!(refusal("g", format!("from,to\n{chain}3,NA\n")).to_string().ends_with("is \"NA\""));
    assert_eq!(read("g", format!("from,to\n-,-\n{chain}")).names.len(), 13);
}

#[test]
fn a_weight_may_first_appear_far_down_a_list_of_pairs() {
    for rows in [3, 100_000] {
        let chain: String = (0..rows).map(|node| format!("{node} {}\n", node + 1)).collect();
        let read = read("g.net", format!("# links\n{chain}0 2 3.5\n0 3\n"));
        assert_eq!(read.graph.edges().map(|edge| edge.2).sum::<f64>(), f64::from(rows) + 4.5);
        assert_eq!(read.reading.weights.unwrap(), "column 3");
    }
}

#[test]
fn infomap_numbers_and_heads_its_sections_in_its_own_way() {
    for (content, two_mode) in [
        (
            "# made\n*Vertices 3\n# id name\n1 \"a\" 0.5\n2 \"b\"\n3 \"c\"\n# links\n*Links\n1 3 2\n2 3\n",
            None,
        ),
        (
            "*Vertices 3\n1 \"a\"\n2 \"b\"\n3 \"c\"\n*Bipartite 3\n# u v w\n1 3 2\n2 3\n",
            Some([2, 1]),
        ),
        ("*Vertices 3\n0 \"a\"\n1 \"b\"\n40 \"c\"\n*Edges\n0 40 2\n1 40\n", None),
        ("*Vertices\n0 \"a\"\n1 \"b\"\n40 \"c\"\n*Bipartite 40\n0 40 2\n1 40\n", Some([2, 1])),
    ] {
        let read = read("g", content);
        assert_eq!((&*edges(&read), read.reading.two_mode), ("a-c:2 b-c", two_mode), "{content}");
    }
    assert_eq!(edges(&read("g", "*Bipartite 4\n1 4 2\n")), "1-4:2");
    assert!(
        refusal("g", "*Vertices 2\n0 a\n1 b\n*Edges\n0 5\n")
            .to_string()
            .contains("promises 2 nodes")
    );
    assert!(refusal("g", "*Vertices 2\n*States\n1 1\n").to_string().contains("states and layers"));
}

#[test]
fn lists_of_neighbours_and_links_give_the_same_graph() {
    let nodes = r#""nodes": [{"id": "a"}, {"id": "b"}, {"id": "c"}, {"id": "d"}]"#;
    let named = nodes.replace("id", "name");
    for (name, content) in [
        ("g.sif", "a pp b c\nd\n"),
        ("g.sif", "a\tbinds to\tb\na\tpd\tc\r\nd\n"),
        ("g.adjlist", "a b c\nb a\nc a\nd\n"),
        ("g.adjlist", "a: b, c\nd:\n"),
        ("g.txt", "#script.py\n# GMT Mon Jan  1 2024\n# \na b c\nb\nc\nd\n"),
        (
            "g",
            &format!(
                r#"{{"directed": false, {nodes}, "edges": [{{"source": "a", "target": "b"}}, {{"source": "a", "target": "c"}}]}}"#
            ),
        ),
        (
            "g",
            &format!(
                "{{\n\"links\": [{{\"source\": 0, \"target\": 1}}, {{\"source\": 0, \"target\": 2}}], {named}}}"
            ),
        ),
        (
            "g",
            &format!(
                r#"{{{named}, "links": [{{"source": "a", "target": "b"}}, {{"source": "a", "target": {{"name": "c"}}}}]}}"#
            ),
        ),
    ] {
        let read = read_with(GraphReader::default(), name, content).expect(content);
        assert_eq!((&*edges(&read), read.names.len()), ("a-b a-c", 4), "{content}");
    }
    assert_eq!(edges(&read("g.sif", "a b\tpp\tc d\n")), "a b-c d");
    let long = r#"{"directed": true, "links": [{"source": 100000000000000000001, "target": 100000000000000000002, "value": 2.5}]}"#;
    let long = read("g", long);
    assert_eq!(edges(&long), "100000000000000000001-100000000000000000002:2.5");
    assert_eq!(long.reading.direction, Direction::Directed);
    assert!(refusal("g", "#x\n# GMT now\n#\nann lee bob\nbob\n").to_string().contains("blanks"));
}

#[test]
fn graphml_may_have_a_key_for_each_type_and_its_labels_in_a_drawing() {
    let typed = r#"<graphml><key id="f" for="edge" attr.name="weight" attr.type="double"/>
        <key id="i" for="edge" attr.name="weight" attr.type="long"/><graph>
        <edge source="a" target="b"><data key="i">4</data></edge>
        <edge source="b" target="c"><data key="f">0.5</data></edge></graph></graphml>"#;
    assert_eq!(edges(&read("g", typed)), "a-b:4 b-c:0.5");
    let drawn = r#"<graphml><key id="d" for="node" yfiles.type="nodegraphics"/><graph>
        <node id="n0"><data key="d"><y:ShapeNode><y:NodeLabel>ann<y:LabelModel/> </y:NodeLabel></y:ShapeNode></data></node>
        <node id="n1"><data key="d"><y:NodeLabel/><y:NodeLabel>bob</y:NodeLabel><y:NodeLabel>x</y:NodeLabel></data></node>
        <edge source="n0" target="n1"/></graph></graphml>"#;
    let labelled = read_with(GraphReader::default().node_names(NodeNames::Labels), "g", drawn);
    assert_eq!([edges(&read("g", drawn)), edges(&labelled.unwrap())], ["n0-n1", "ann-bob"]);
}

#[test]
fn a_matrix_may_hold_truth_values() {
    let matrix = ",a,b,c\na,False,True,False\nb,True,False,TRUE\nc,false,true,False\n";
    assert_eq!(edges(&read("g", matrix)), "a-b b-c");
}

#[test]
fn a_table_whose_rows_are_not_its_columns_has_two_kinds_of_node() {
    for (content, expected, sides) in [
        ("port,x,y,z\np,1,0,2\nq,0,3,\n", "p-x p-z:2 q-y:3", [2, 3]),
        ("who,x,y,z\np,True,False,False\nq,False,False,True\n", "p-x q-z", [2, 3]),
        ("port,2001,2002,2003,2004\np,1,0,0,0\nq,0,0,0,3\n", "2001-p 2004-q:3", [2, 4]),
        (",x,y\np,1,0\nq,0,3\n", "p-x q-y:3", [2, 2]),
        (
            "user,E1,E2,E3,E4\n7,1,0,0,0\n8,0,1,0,0\n9,0,0,0,0\n12,0,0,0,1\n30,0,0,0,0\n6,0,0,0,0\n",
            "12-E4 7-E1 8-E2",
            [6, 4],
        ),
        ("1 0 0 0 0\n0 0 0 1 0\n", "row_0-column_0 row_1-column_3", [2, 5]),
        (
            "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 1 2\n2 3 1\n",
            "row_1-column_1:2 row_2-column_3",
            [2, 3],
        ),
        ("%%MatrixMarket matrix array real general\n1 2\n0\n4\n", "row_1-column_2:4", [1, 2]),
    ] {
        let read = read("g", content);
        assert_eq!((&*edges(&read), read.reading.two_mode), (expected, Some(sides)), "{content}");
    }
    let by_column = [
        ("indptr", "5,", &[0, 1, 1, 1, 2][..]),
        ("indices", "2,", &[0, 2]),
        ("data", "2,", &[1, 7]),
    ];
    for binary in [
        npy("|u1", "3, 4", [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7]),
        npz_of_shape([3, 4], "csc", &by_column),
    ] {
        assert_eq!(edges(&read("g", binary)), "row_0-column_0 row_2-column_3:7");
    }
    // The first rows of this one are those of a square matrix.
    let row = |row: usize| {
        (0..300).map(|column| if column == row % 300 { "1," } else { "0," }).collect::<String>()
            + "\n"
    };
    let tall = read("g", (0..400).map(row).collect::<String>());
    assert_eq!((tall.graph.edge_count(), tall.reading.two_mode), (400, Some([400, 300])));
}

#[test]
fn a_table_that_may_not_have_two_kinds_of_node_is_refused() {
    assert!(
        refusal("g", ",a,b,c\na,0,1,0\nb,1,0,1\n").to_string().contains("2 rows and 3 columns")
    );
    assert!(
        refusal("g", ",a,b,c\na,0,1,0\nb,1,0,1\nd,0,1,0\n")
            .to_string()
            .contains("\"d\" has no column")
    );
    let wide = ",who,whom,weight,a,b,c,d,e,f\n0,7,8,2,0,0,0,0,0,0\n1,8,9,3,0,0,0,0,0,0\n";
    assert_eq!(edges(&read("g", wide)), "7-8:2 8-9:3");
    let numbers = "9 2 3 4 5 6 7 8 1\n2 3 4 5 6 7 8 9 1\n";
    assert!(matches!(refusal("g", numbers).kind(), ErrorKind::AmbiguousMatrix(2, 9)));
    let count = |format| {
        read_with(GraphReader::default().format(format), "g", numbers).unwrap().graph.edge_count()
    };
    assert_eq!([Format::EdgeList, Format::AdjacencyMatrix].map(count), [2, 18]);
}

#[test]
fn a_missing_label_is_no_class_and_a_name_is_no_label() {
    let nodes = read("g", "0 1\n1 2\n").names;
    for (content, classes) in [
        ("node,label\n0,0.0\n1,NaN\n2,1.0\n", ["0.0", "1.0"]),
        ("node,label\n0,blue\n1,NA\n2,red\n", ["blue", "red"]),
        ("node,label\n0,EU\n1,#DIV/0!\n2,NA\n", ["EU", "NA"]),
    ] {
        let labels = Labels::read(&save("l", content).path).unwrap();
        let matched = labels.matched(&nodes);
        assert_eq!(
            (matched.partition.labels(), texts(&matched.classes)),
            (&[0, UNASSIGNED, 1][..], classes.map(String::from).into())
        );
        assert_eq!(labels.notes(), ["rows without a label: 1"]);
    }
    let gephi = save("l", "Id,Label,timeset,modularity_class\n0,ann,,4\n1,bob,,4\n2,cy,,7\n");
    let labels = Labels::read(&gephi.path).unwrap();
    assert_eq!(labels.matched(&nodes).partition.labels(), [0, 0, 1]);
    assert_eq!(labels.notes()[0], r#"nodes from "Id", labels from "modularity_class""#);
}

#[test]
fn a_row_of_totals_is_no_point() {
    let read = |last| {
        PointReader::default()
            .read(&save("p", format!("id,x,y\na,1.5,2\nb,3,-4\n{last}\n")).path)
            .unwrap()
    };
    let summed = read("Total,4.5,-2");
    assert_eq!((texts(&summed.names), summed.notes.len()), (vec!["a".into(), "b".into()], 1));
    assert_eq!([read("Total,9,9").names.len(), read("c,4.5,-2").names.len()], [3, 3]);
}

#[test]
fn json_links_find_their_nodes_or_are_refused() {
    let graphology = r#"{"options": {"type": "directed"},
        "nodes": [{"key": "1", "attributes": {"label": "ann"}}, {"key": "0"}, {"key": "c"}],
        "edges": [{"source": "1", "target": "0", "attributes": {"weight": 2.5}}]}"#;
    let found = read("g", graphology);
    assert_eq!((&*edges(&found), found.names.len()), ("0-1:2.5", 3));
    assert_eq!(found.reading.direction, sbm_io::Direction::Directed);
    let links = r#""links": [{"source": "a", "target": "b"}]"#;
    for nodes in
        [r#"{"uid": "a"}, {"uid": "b"}"#, r#"{"id": 1, "uid": "a"}, {"id": 2, "uid": "b"}"#]
    {
        let error = refusal("g", format!(r#"{{"nodes": [{nodes}], {links}}}"#));
        assert!(error.to_string().contains("do not call the nodes"), "{error}");
    }
}

#[test]
fn metis_is_known_by_its_mirrored_edges() {
    for (content, expected) in [
        ("% a path\n4 3\n2\n1 3\n2 4\n3\n", "1-2 2-3 3-4"),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", "1-2 1-4 2-3 3-4"),
        ("3 2 10\n7 2\n8 1 3\n9 2\n", "1-2 2-3"),
        ("3 2 1\n2 5\n1 5 3 6\n2 6\n", "1-2:5 2-3:6"),
        ("4 4\n2 4\n1 3\n2 4\n1 2\n", "1-2 1-3 2-4:2"),
    ] {
        assert_eq!(edges(&read("g.txt", content)), expected, "{content}");
    }
    let n = 50_000;
    let ring = (0..n).map(|at| format!("{} {}\n", (at + n - 1) % n + 1, (at + 1) % n + 1));
    let ring = read("g.txt", format!("{n} {n}\n{}", ring.collect::<String>()));
    assert_eq!((ring.reading.format, ring.graph.edge_count()), (sbm_io::Format::Metis, n));
}
