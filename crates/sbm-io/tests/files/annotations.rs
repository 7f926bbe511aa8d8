//! What GraphML and GEXF output keeps of the input.

use sbm_core::Partition;
use sbm_io::{Direction, GraphReader, Output, ResultTable};

use crate::{edges, read, read_with, save};

/// The file that a result for this input becomes, which must hold the same graph.
fn copied(content: &str, name: &str) -> String {
    let given = read_with(GraphReader::default().annotated(true), "g", content).unwrap();
    let (groups, file) = (Partition::new(vec![0; given.names.len()]), save(name, ""));
    let table = ResultTable::new(&given.names, &groups).graph(&given.graph);
    table
        .annotations(given.reading.annotations.as_deref())
        .write(Output::create(&file.path).unwrap())
        .unwrap();
    let copy = std::fs::read_to_string(&file.path).unwrap();
    let again = read(name, &copy);
    assert_eq!(edges(&again), edges(&given), "{copy}");
    let is_directed = |direction| direction == Direction::Directed;
    assert_eq!(is_directed(again.reading.direction), is_directed(given.reading.direction));
    copy
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part} is not in {text}"));
}

const GEXF: &str = r#"<gexf><graph defaultedgetype="directed">
    <attributes class="node"><attribute id="a" title="age" type="long"><default>9</default></attribute>
    <attribute id="c" title="community" type="string"/></attributes>
    <attributes class="edge"><attribute id="a" title="kind" type="string"/></attributes><nodes>
    <node id="1" label="Zoë &amp; co"><viz:position x="1.5" y="-2" z="3"/><viz:color r="1" g="2" b="3"/><viz:size value="4"/>
    <attvalues><attvalue for="a" value="41"/><attvalue for="c" value="007"/></attvalues></node>
    <node id="0" label="Bob"/></nodes><edges>
    <edge source="1" target="0" weight="2" label="met"><attvalues><attvalue for="a" value="old"/></attvalues></edge>
    <edge source="0" target="1" weight="3"/></edges></graph></gexf>"#;

#[test]
fn gexf_comes_back_with_all_that_it_had() {
    let node =
        r#"<node id="1" label="Zoë &amp; co"><attvalues><attvalue for="community" value="0"/>"#;
    let place = r#"<viz:position x="1.5" y="-2" z="3"/>"#;
    let edge = r#"<edge source="1" target="0" id="0" weight="2.0" label="met">"#;
    let direct = copied(GEXF, "r.gexf");
    for copy in [&direct, &copied(&copied(GEXF, "r.graphml"), "r.gexf")] {
        assert_holds(
            copy,
            &[node, place, edge, r#"<edge source="0" target="1" id="1" weight="3.0"/>"#],
        );
        assert_holds(
            copy,
            &[r#"defaultedgetype="directed""#, r#"title="age" type="long"><default>9<"#],
        );
        assert_holds(copy, &[r#"title="input_community" type="string""#, r#"title="kind""#]);
        assert_holds(copy, &[r#"value="41""#, r#"value="007""#, r#"value="old""#]);
    }
    assert_holds(&direct, &[r#"<viz:color r="1" g="2" b="3"/>"#, r#"<viz:size value="4"/>"#]);
}

#[test]
fn other_formats_hand_on_their_places_and_attributes() {
    for content in [
        "*Vertices 2\n1 \"a\" 0.5 2\n2 \"b\"\n*Arcs\n2 1\n",
        "graph [ directed 1 node [ graphics [ x 0.5 y 2 ] id 1 label \"a\" ] node [ id 2 label \"b\" ] edge [ source 2 target 1 ] ]",
        r#"{"directed": true, "nodes": [{"id": "a", "x": 0.5, "y": 2}, {"id": "b"}], "links": [{"source": "b", "target": "a"}]}"#,
        r#"<graphml><key id="d" for="node" yfiles.type="nodegraphics"/><graph edgedefault="directed"><node id="a"><data key="d"><y:Geometry x="0.5" y="2"/></data></node><node id="b"/><edge source="b" target="a"/></graph></graphml>"#,
    ] {
        assert_holds(
            &copied(content, "r.gexf"),
            &[r#"<viz:position x="0.5" y="2""#, r#"<edge source="b" target="a""#],
        );
        assert_holds(
            &copied(content, "r.graphml"),
            &[r#"attr.name="x" attr.type="double""#, r#"edgedefault="directed""#],
        );
    }
}

#[test]
fn the_further_columns_of_an_edge_list_become_attributes() {
    let copy =
        copied("Source;Target;Type;Weight;zip;year\nb;a;Directed;0,5;007;1999\n", "r.graphml");
    assert_holds(
        &copy,
        &[r#"attr.name="zip" attr.type="string""#, r#"attr.name="year" attr.type="long""#],
    );
    assert_holds(
        &copy,
        &[r#"<edge source="b" target="a"><data key="weight">0.5<"#, ">007<", ">1999<"],
    );
}

#[test]
fn direction_is_kept_edge_by_edge() {
    let mixed = copied("*Vertices 3\n*Arcs\n2 1\n*Edges\n2 3\n", "r.graphml");
    assert_holds(
        &mixed,
        &[r#"<edge source="2" target="1" directed="true"/>"#, r#"<edge source="2" target="3"/>"#],
    );
    assert_holds(
        &copied("0 1 0\n0 0 0\n1 0 0\n", "r.graphml"),
        &[r#"<edge source="2" target="0"/>"#],
    );
}
