//! Direction, signs, two modes and layers.

use sbm_io::{
    Column, Direction, ErrorKind, GraphReader, Labels, NamedGraph, Output, ResultTable, SharedIds,
};

use super::{edges, read, read_with, refusal, save, texts};

fn reader() -> GraphReader {
    GraphReader::default()
}

/// The edges that point one way, as `a>b`.
fn arrows(read: &NamedGraph) -> String {
    let (graph, name) = (&read.graph, |node| read.names.text(node));
    let arcs =
        (0..graph.node_count()).flat_map(|node| graph.arcs(node).map(move |arc| (node, arc)));
    let arcs = arcs.filter(|&(_, arc)| graph.headings().is_some_and(|all| all[arc] > 0));
    let arrows =
        arcs.map(|(node, arc)| format!("{}>{}", name(node), name(graph.targets()[arc] as usize)));
    arrows.collect::<Vec<_>>().join(" ")
}

fn graphml(keys: &str, body: &str) -> String {
    format!("<graphml>{keys}<graph edgedefault='undirected'>{body}</graph></graphml>")
}

#[test]
fn direction_is_used_where_the_file_declares_it() {
    let mixed =
        graphml("", "<edge source='2' target='1' directed='true'/><edge source='3' target='2'/>");
    for content in [
        "% asym unweighted\n2 1\n2 3\n3 2\n",
        "Source,Target,Type\n3,2,Undirected\n2,1,Directed\n",
        "*Vertices 3\n*Arcs\n2 1\n*Edges\n3 2\n",
        "graph [ directed 1 edge [ source 2 target 1 ] edge [ source 2 target 3 ] edge [ source 3 target 2 ] ]",
        r#"{"directed":true,"links":[{"source":2,"target":1},{"source":2,"target":3},{"source":3,"target":2}]}"#,
        "<gexf><graph><edges><edge source='2' target='1' type='directed'/><edge source='3' target='2'/></edges></graph></gexf>",
        "%%MatrixMarket matrix coordinate pattern general\n3 3 3\n2 1\n2 3\n3 2\n",
        ",1,2,3\n1,0,0,0\n2,1,0,1\n3,0,1,0\n",
        &mixed,
    ] {
        let found = read("g", content);
        assert_eq!((&*arrows(&found), found.reading.directed), ("2>1", true), "{content}");
        let ignored = read_with(reader().directed(false), "g", content).unwrap();
        assert!(ignored.graph.headings().is_none() && !ignored.reading.directed);
    }
}

#[test]
fn order_and_triangles_are_no_evidence_of_direction() {
    for content in ["source,target\na,b\nb,c\n", ",a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0\n"] {
        assert_eq!(arrows(&read("g", content)), "");
        assert_eq!(arrows(&read_with(reader().directed(true), "g", content).unwrap()), "a>b b>c");
    }
    for content in [
        "% sym unweighted\n1 2\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n2 1\n",
        "graph [ edge [ source 1 target 2 ] ]",
    ] {
        let error = read_with(reader().directed(true), "g", content).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::NoDirection(_)), "{error}");
    }
}

#[test]
fn signs_are_read_in_every_spelling() {
    let key = "<key id='s' for='edge' attr.name='sign'><default>+</default></key>";
    let xml = graphml(
        key,
        "<edge source='1' target='2'><data key='s'>-</data></edge><edge source='2' target='3'/>",
    );
    for content in [
        "1 2 -1\n2 3 1\n",
        "1,2,-\n2,3,+\n",
        "1 2 {'sign': '-'}\n2 3 {'sign': 1}\n",
        "# Directed graph\n# FromNodeId\tToNodeId\tSign\n1\t2\t-1\n2\t3\t1\n",
        "from,to,Sign\n1,2,Negative\n2,3,positive\n",
        "source,target,sign\n1,2,False\n2,3,True\n",
        "source,target,sign\n1,2,no\n2,3,YES\n",
        r#"{"links":[{"source":1,"target":2,"sign":false},{"source":2,"target":3,"sign":true}]}"#,
        "sign,a,b\n-5,1,2\n+1,2,3\n",
        "source,target,weight,sign\n1,2,1,-1\n2,3,1,1\n",
        "source,target,weight,sign\n1,2,-1,-1\n2,3,1,1\n",
        "source,target,rating,time\n1,2,-1,1289241911\n2,3,1,1289241941\n",
        "1,2,-1,1289241911.7\n2,3,1,1289241941.5\n",
        "% sym signed\n1 2 -1\n2 3 +1\n",
        "*Vertices 3\n*Edges\n1 2 -1\n2 3 1\n",
        "%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 -1\n3 2 1\n",
        "graph [ edge [ source 1 target 2 sign -1 ] edge [ source 2 target 3 ] ]",
        r#"{"links":[{"source":1,"target":2,"sign":"-"},{"source":2,"target":3,"sign":"+"}]}"#,
        &xml,
    ] {
        let found = read("g", content);
        assert_eq!((&*edges(&found), found.reading.negative), ("1-2:-1 2-3", 1), "{content}");
        let pattern = read_with(reader().unweighted(true), "g", content).unwrap();
        assert_eq!(edges(&pattern), "1-2 2-3");
        assert!(pattern.reading.notes.iter().any(|note| note.contains("signs")), "{content}");
    }
    let zodiac = refusal("g", "source,target,sign\na,b,Leo\nb,c,Libra\n");
    assert!(matches!(zodiac.kind(), ErrorKind::BadSign(_)), "{zodiac}");
    assert_eq!(edges(&read("g", "1,2,True\n2,3,False\n")), "1-2 2-3");
    assert!(read("g", "source,target,sign\n1,2,0\n2,3,1\n").reading.notes[0].contains("no edge"));
    assert_eq!(refusal("g", "source,target,sign\na,b,+\nb,c,?\n").line(), Some(3));
}

#[test]
fn a_weight_that_is_asked_for_may_be_words_for_signs() {
    let weighed = |content: &str| read_with(reader().weight(Column::from("type")), "g", content);
    for content in [
        "source,target,type\n1,2,inhibition\n2,3,Activation\n",
        "source,target,type\n1,2,-\n2,3,+\n1,3,0\n",
        r#"graph [ edge [ source 1 target 2 type "foe" ] edge [ source 2 target 3 type "ally" ] ]"#,
        r#"{"links":[{"source":1,"target":2,"type":"neg"},{"source":2,"target":3,"type":"pos"}]}"#,
    ] {
        assert_eq!(edges(&weighed(content).unwrap()), "1-2:-1 2-3", "{content}");
    }
    for [first, second] in [["activation", "binding"], ["2.5", "-"], ["1", "false"]] {
        let error = weighed(&format!("source,target,type\n1,2,{first}\n2,3,{second}\n"));
        assert_eq!(error.unwrap_err().line(), Some(3), "{second}");
    }
}

#[test]
fn short_names_of_correlations_weigh_only_above_correlations() {
    for name in ["rho", "r", "Pearson", "spearman", "PCC"] {
        let table = |value| read("g", format!("source,target,{name}\n1,2,{value}\n2,3,1\n"));
        assert_eq!(edges(&table("-0.5")), "1-2:-0.5 2-3");
        for other in ["7.5", "0"].map(table) {
            assert_eq!((&*edges(&other), other.reading.unused.len()), ("1-2 2-3", 1));
        }
    }
}

#[test]
fn the_names_of_the_ends_say_whether_an_id_at_both_is_one_node() {
    let table = |header: &str| format!("{header}\n1,1\n1,2\n2,3\n3,1\n");
    let check = |headers: &str, nodes, shared| {
        for header in headers.split(' ') {
            let found = read("g", table(header));
            assert_eq!((found.names.len(), found.reading.shared_ids), (nodes, shared), "{header}");
            for (asked, nodes) in [(false, 3), (true, 6)] {
                let forced = read_with(reader().two_mode(asked), "g", table(header)).unwrap();
                assert_eq!((forced.names.len(), forced.reading.shared_ids), (nodes, None));
            }
        }
    };
    check(
        "user,item userId,movieId customer_id,product_id paper,author gene,disease User-ID,ISBN",
        6,
        Some(SharedIds::Separated),
    );
    check("ship,port customer,employee paper,cited", 3, Some(SharedIds::Merged));
    check(
        "source,target to,from node1,node2 protein_a,protein_b user_id,friend_id follower,followee \
         caller,callee citing_paper_id,cited_paper_id parent,child manager,employee \
         origin,destination from_user,to_user",
        3,
        None,
    );
    let words = read("g", "user,tag\nann,jazz\njazz,pop\nann,pop\n");
    assert_eq!((words.names.len(), words.reading.shared_ids), (3, Some(SharedIds::Merged)));
    assert_eq!(read("g", "doc,word\n1,word\n1,2\n2,word\n").reading.two_mode, Some([2, 2]));
    for header in ["user,item", "ship,port"] {
        let apart = format!("{header}\n1,3\n1,4\n2,3\n2,4\n");
        let found = read("g", &apart).reading;
        assert_eq!((found.two_mode, found.shared_ids), (Some([2, 2]), None));
        assert_eq!(read_with(reader().two_mode(false), "g", apart).unwrap().reading.two_mode, None);
    }
    let error = read_with(reader().two_mode(false), "g", ",x,y,z\na,1,0,1\nb,0,1,1\n").unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::TwoModes));
}

#[test]
fn a_correlation_matrix_is_symmetric_in_spite_of_its_last_digits() {
    let matrix = "\"\",\"a\",\"b\",\"c\"\n\"a\",1,-0.5,0.25\n\"b\",-0.5000000000000001,1,-0.125\n\"c\",0.25,-0.125,1\n";
    let found = read("g.csv", matrix);
    assert_eq!(edges(&found), "a-b:-0.5 a-c:0.25 b-c:-0.125");
    assert_eq!((found.reading.direction, found.reading.negative), (Direction::Symmetric, 2));
    let bare = read(
        "g",
        "1.0e+00 -5.0e-01 2.5e-01\n-5.0e-01 1.0e+00 -1.25e-01\n2.5e-01 -1.25e-01 1.0e+00\n",
    );
    assert_eq!(bare.graph, found.graph);
    assert!(
        refusal("g.csv", matrix.replace("0.25", "(0.25)")).to_string().contains("as in a matrix")
    );
}

#[test]
fn two_modes_are_recognised_but_not_in_forests() {
    let sides = |read: &NamedGraph| {
        let sides = read.names.sides()?;
        let side = |node| sides.names.text(sides.partition[node] as usize);
        Some((0..read.names.len()).map(side).collect::<Vec<_>>().join(" "))
    };
    let bought = read("g", "user,item\na,x\na,y\nb,x\nb,y\nb,z\n");
    assert_eq!(bought.reading.two_mode, Some([2, 3]));
    assert_eq!(sides(&bought).unwrap(), "user user item item item");
    let declared = read("g", "% asym\n1 3\n1 4\n2 3\n2 4\n");
    assert!(declared.graph.headings().is_none() && declared.reading.two_mode.is_some());
    for forest in ["1 2\n3 4\n", "1 2\n1 3\n1 4\n", "1 2\n1 2\n1 2\n3 4\n3 4\n3 5\n"] {
        assert_eq!((sides(&read("g", forest)), read("g", forest).reading.two_mode), (None, None));
    }
    let gml = |last| {
        format!(
            "graph [ node [ id 1 bipartite 0 ] node [ id 2 bipartite 1 ] node [ id 3 bipartite {last} ] \
             edge [ source 1 target 2 ] edge [ source 2 target 3 ] ]"
        )
    };
    assert_eq!(sides(&read("g", gml(0))).unwrap(), "first second first");
    assert_eq!(sides(&read("g", gml(1))), None);
    let error = read_with(reader().two_mode(true), "g", gml(1)).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::OneMode(_)));
}

#[test]
fn sides_that_reuse_ids_stay_apart_in_a_result() {
    let konect = read("g", "% bip unweighted\n1 1\n1 2\n2 2\n10 2\n");
    assert_eq!(texts(&konect.names), ["1", "1", "2", "2", "10"]);
    let asked = read_with(reader().two_mode(true), "g", "10 2\n2 2\n1 2\n1 1\n").unwrap();
    assert_eq!((&asked.graph, &asked.names), (&konect.graph, &konect.names));
    let square = read_with(reader().two_mode(true), "g", ",a,b\na,1,1\nb,0,1\n").unwrap();
    assert_eq!(
        (&*edges(&square), square.reading.loops),
        ("row_a-column_a row_a-column_b row_b-column_b", 0)
    );

    let groups = sbm_core::Partition::new(vec![0, 1, 2, 3, 4]);
    for name in ["r.tsv", "r.csv", "r.json", "r.parquet"] {
        let file = save(name, "");
        ResultTable::new(&konect.names, &groups)
            .write(Output::create(&file.path).unwrap())
            .unwrap();
        let labels = Labels::read(&file.path).unwrap();
        labels.check_sides(&konect.names).unwrap();
        assert_eq!(labels.matched(&konect.names).partition, groups, "{name}");
    }
    for name in ["r.graphml", "r.gexf"] {
        let file = save(name, "");
        let table = ResultTable::new(&konect.names, &groups).graph(&konect.graph);
        table.write(Output::create(&file.path).unwrap()).unwrap();
        let again = reader().read(&file.path).unwrap();
        assert_eq!((again.names.text(0), again.graph.edge_count()), ("source_1".into(), 4));
    }
    let labelled = |content: &str| {
        let labels = Labels::read(&save("l", content).path).unwrap();
        labels.check_sides(&konect.names)?;
        let partition = labels.matched(&konect.names).partition;
        Ok::<Vec<_>, sbm_io::Error>(partition.assigned().map(|(node, _)| node).collect())
    };
    assert_eq!(labelled("10 x\n").unwrap(), [4]);
    assert_eq!(labelled("node,label,side\n1,x,Target\n10,y,Target\n").unwrap(), [1]);
    assert_eq!(labelled("node,label\ntarget_2,x\n").unwrap(), [3]);
    assert!(matches!(labelled("1 x\n").unwrap_err().kind(), ErrorKind::AmbiguousNode { .. }));
}

#[test]
fn layers_are_numbered_by_name_and_are_no_weights() {
    let layered = |column: &str, name, content: &str| {
        read_with(reader().layer(Column::from(column)), name, content)
    };
    let key = "<key id='v' for='edge' attr.name='value' attr.type='int'><default>9</default></key>";
    let xml = graphml(
        key,
        "<edge source='1' target='2'><data key='v'>10</data></edge><edge source='2' target='3'/>",
    );
    for (column, name, content) in [
        ("3", "g", "1 2 10\n2 3 9\n"),
        ("3", "g", "2 3 9\n1 2 10\n"),
        ("1", "g", "10 1 2 1\n9 2 3 1\n"),
        ("value", "g", "value,a,b\n10,1,2\n9,2,3\n"),
        ("interaction", "g.sif", "1 10 2\n2 9 3\n"),
        (
            "value",
            "g",
            "graph [ edge [ source 1 target 2 value 10 ] edge [ source 2 target 3 value 9 ] ]",
        ),
        ("w", "g", r#"{"links":[{"source":1,"target":2,"w":10},{"source":2,"target":3,"w":9}]}"#),
        ("value", "g", &xml),
    ] {
        let found = layered(column, name, content).unwrap();
        assert_eq!(edges(&found), "1-2 2-3", "{content}");
        assert_eq!(found.reading.layers, ["9", "10"]);
        assert_eq!(found.graph.layers(), Some(&[2, 2, 1, 1][..]));
    }
    let words = layered("3", "g", "a b work\nc d home\nd e work\n").unwrap();
    assert_eq!(words.graph.layers(), Some(&[2, 2, 1, 1, 2, 2][..]));
    let many: String = (0..65).map(|layer| format!("1 2 {layer}\n")).collect();
    assert!(matches!(layered("3", "g", &many).unwrap_err().kind(), ErrorKind::TooManyLayers));
    assert!(layered("year", "g", "graph [ edge [ source 1 target 2 ] ]").is_err());
}

#[test]
fn a_comma_after_the_header_does_not_shift_it() {
    assert_eq!(edges(&read("g.csv", "source,target,\na,b,2\nb,c,3\n")), "a-b b-c");
}
