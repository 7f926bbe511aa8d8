use std::io::{Cursor, Write};
use std::sync::Arc;

use parquet::data_type::{ByteArrayType, DoubleType, Int32Type};
use parquet::file::writer::SerializedFileWriter;
use sbm_io::{Column, Direction, ErrorKind, GraphReader, NodeNames, limits};

use crate::{edges, npy, read, read_with, refusal, texts};

/// The path 1 - 2 - 3 with weights 2 and 5, and the isolated node 4.
pub const NUMBERED: [(&str, &str); 14] = [
    ("g", "%%MatrixMarket matrix coordinate real symmetric\n% x\n4 4 2\n2 1 2\n3 2 5e0\n"),
    (
        "g",
        "%%MatrixMarket matrix coordinate integer general\n4 4 5\n1 2 2\n2 1 2\n3 2 5\n2 3 5\n4 1 0\n",
    ),
    ("g", "%%MatrixMarket matrix array real symmetric\n4 4\n0\n2\n0\n0\n0\n5\n0\n0\n0\n0\n"),
    ("g.graph", "% x\n4 2 1\n2 2\n1 2 3 5\n% y\n2 5\n\n"),
    ("g.metis", "4 2 111 2\n1 7 7 2 2\n1 7 7 1 2 3 5\n1 7 7 2 5\n1 7 7\n"),
    (
        "g",
        "*Network x\n*Vertices 4\n*Arcs :1 \"a\"\n1 2 2 c Red\n*edges\n2: 2 3 5\n*Partition p\n*Vertices 4\n1\n",
    ),
    ("g", "*Vertices 4\n*Matrix\n0 2 0 0\n2 0 5 0\n0 5 0 0\n0 0 0 0\n"),
    (
        "g",
        "Creator \"x [\"\ngraph [ node [ id 1 graphics [ id 9 ] ] node [ id 2 ]\n# x\nnode [id 3] node [id 4]\nedge [ source 1 target 2 value 2 ] edge [ weight 5 value 1 target 3 source 2 ] ]",
    ),
    (
        "g",
        r#"<graphml><key id="w" for="edge" attr.name="Weight" attr.type="double"><default>2</default></key><graph edgedefault="undirected"><edge source="1" target="2"/><node id="1"/><node id="2"><graph><node id="3"/><node id="4"><data key="x"><node id="5"/></data></node></graph></node><edge source="2" target="3"><data key="w"> 5 </data></edge></graph></graphml>"#,
    ),
    (
        "g",
        r#"<?xml version="1.0"?><gexf><graph><attributes class="edge"><attribute id="0" title="weight"/></attributes><nodes><node id="1" label="x"/><node id="2"/><node id="3"><nodes><node id="4"/></nodes></node></nodes><edges><edge source="1" target="2" weight="2"/><edge source="2" target="3"><attvalues><attvalue for="0" value="5"/></attvalues></edge></edges></graph></gexf>"#,
    ),
    ("g.csv", ",1,2,3,4\n1,0,2,0,0\n2,2,0,5,0\n3,0,5,0,0\n4,0,0,0,0\n"),
    ("g.csv", "id;4;3;2;1\n1;;;2,0\n2;NA;5;;2\n3;;;5\n4\n"),
    ("g.csv", "1,2,3,4\n0,2,0,0\n0,0,5,0\n0,0,0,0\n0,0,0,0\n"),
    ("g.txt", "X1 X2 X3 X4\n1 0 2 0 0\n2 2 0 5 0\n3 0 5 0 0\n4 0 0 0 0\n"),
];

#[test]
fn every_text_format_gives_the_same_graph() {
    for (name, content) in &NUMBERED[..13] {
        for ending in ["\n", "\r\n", "\r"] {
            let read = read_with(GraphReader::default(), name, content.replace('\n', ending))
                .expect(content);
            assert_eq!(edges(&read), "1-2:2 2-3:5", "{content}");
            assert_eq!((read.names.len(), read.reading.repeats), (4, Some(0)), "{content}");
        }
        let plain = read_with(GraphReader::default().unweighted(true), name, content).unwrap();
        assert_eq!((&*edges(&plain), plain.reading.weights), ("1-2 2-3", None), "{content}");
    }
    assert_eq!(edges(&read(NUMBERED[13].0, NUMBERED[13].1)), "X1-X2:2 X2-X3:5");
}

#[test]
fn a_square_edge_list_is_no_matrix() {
    assert_eq!(edges(&read("g", "1 2 4\n2 3 5\n1 3 6\n")), "1-2:4 1-3:6 2-3:5");
    let matrix = read("g", "0 1 1\n1 0 0\n0 0 0\n");
    assert_eq!((&*edges(&matrix), matrix.reading.direction), ("0-1 0-2", Direction::Directed));
}

#[test]
fn a_matrix_with_remarks_is_no_edge_list() {
    let rows = "a,b,c,d,remarks\n0,0,1,1,seen\n0,0,1,0,seen\n1,1,0,0,seen\n1,0,0,0,seen\n";
    assert!(refusal("g.csv", rows).to_string().contains("adjacency matrix"));
}

#[test]
fn labels_name_the_nodes_where_they_differ() {
    let pajek = "*Vertices 3\n1 \"Roe, J\" 0.1 0.2\n2 \"open\n3 A&#38;B\n*Edgeslist\n1 2 -3\n";
    assert_eq!(edges(&read("g", pajek)), "A&B-Roe, J Roe, J-open");
    let ids = GraphReader::default().node_names(NodeNames::Ids);
    assert_eq!(edges(&read_with(ids, "g", pajek).unwrap()), "1-2 1-3");
    let gml = |label| {
        format!(
            "graph [ node [ id 5 label \"Zo&#235;\" ] node [ id 6 label \"{label}\" ] edge [ source 5 target 6 ] ]"
        )
    };
    assert_eq!(texts(&read("g", gml("A & B")).names), ["A & B", "Zoë"]);
    assert_eq!(texts(&read("g", gml("Zoë")).names), ["5", "6"]);
    assert!(
        read_with(GraphReader::default().node_names(NodeNames::Labels), "g", gml("Zoë")).is_err()
    );
    assert_eq!(edges(&read("g", "*Vertices 3 1\n*Matrix\n1 4\n")), "1-2 1-3:4");
}

#[test]
fn a_weight_that_was_asked_for_must_exist() {
    let asking = |name| GraphReader::default().weight(Column::from(name));
    assert_eq!(edges(&read_with(asking("value"), "g", NUMBERED[7].1).unwrap()), "1-2:2 2-3");
    for (name, content) in [NUMBERED[7], NUMBERED[8], NUMBERED[9], ("g", "from,to,weight\n1,2,3\n")]
    {
        assert!(matches!(
            read_with(asking("cost"), name, content).unwrap_err().kind(),
            ErrorKind::Columns(_)
        ));
    }
}

#[test]
fn damaged_files_are_refused_with_the_cause() {
    let banner = "%%MatrixMarket matrix coordinate real general\n";
    for (name, content, line, cause) in [
        ("g", banner, None, "no edges"),
        ("g", &format!("{banner}3 3 2\n1 2 1\n"), None, "promises 2 entries"),
        ("g", &format!("{banner}3 3 1\n0 2 1\n"), Some(3), "from 1 to 3"),
        (
            "g",
            &format!("{}3 4 1\n1 2 1\n", banner.replace("general", "symmetric")),
            Some(2),
            "square",
        ),
        ("g", &format!("{banner}3 3 1\n1 2 inf\n"), Some(3), "finite"),
        ("g.graph", "3 2\n2\n1 3\n", None, "both ends"),
        ("g.graph", "2 5\n2\n1\n", None, "promises 5 edges"),
        ("g", "*Vertices 2\n*Edges\n1 3\n", Some(3), "from 1 to 2"),
        ("g", "graph [\nnode [ id 1 ]\nnode [ id 1 ]\n]", Some(3), "two nodes"),
        ("g", "graph [ edge [ source 1 target 2 ]", None, "ends inside"),
        ("g", "<graphml>\r\n<graph>\r\n<edge source='1'/>", Some(3), "no target"),
        ("g", "<gexf><graph><edges><edge source='1' target='2'/>", Some(1), "ends inside"),
        ("g", "<graphml><graph><node id='&big;'/></graph></graphml>", Some(1), "entity"),
        ("g", "digraph G {\na -> b\n}", None, "DOT"),
        ("g", "a\0 \0b\0", None, "not text"),
    ] {
        let error = refusal(name, content);
        assert!(error.line() == line && error.to_string().contains(cause), "{content}: {error}");
    }
}

#[test]
fn claims_past_a_limit_are_refused() {
    let deep = limits::NESTING + 1;
    for (name, content) in [
        (
            "g",
            "%%MatrixMarket matrix coordinate pattern general\n900000000 900000000 1\n1 2\n".into(),
        ),
        ("g", "*Vertices 900000000\n1 a\n*Edges\n1 2\n".into()),
        ("g.graph", "99999999999 1\n2\n1\n".into()),
        ("g.gml", "graph [ ".repeat(deep)),
        ("g", format!("<graphml>{}", "<a>".repeat(deep))),
        ("g", format!("1 2\n{}", "1 ".repeat(limits::COLUMNS + 2))),
        ("g", "7".repeat(limits::LINE_BYTES / 4 * 5)),
    ] {
        assert!(matches!(refusal(name, content).kind(), ErrorKind::Limit { .. }));
    }
}

pub fn npz(format: &str, arrays: &[(&str, &str, &[i32])]) -> Vec<u8> {
    npz_of_shape([4, 4], format, arrays)
}

pub fn npz_of_shape(shape: [i32; 2], format: &str, arrays: &[(&str, &str, &[i32])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let numbers = |&(name, shape, values): &(&str, &str, &[i32])| {
        (name.to_owned(), npy("<i4", shape, values.iter().flat_map(|value| value.to_le_bytes())))
    };
    let shape = [("shape", "2,", &shape[..])];
    let all = shape.iter().chain(arrays).map(numbers);
    for (name, bytes) in all.chain([("format".into(), npy("|S3", "", format.bytes()))]) {
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        archive.start_file(format!("{name}.npy"), stored).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn sparse_matrices() -> [Vec<u8>; 4] {
    [
        npz(
            "csr",
            &[
                ("indptr", "5,", &[0, 1, 3, 4, 4]),
                ("indices", "4,", &[1, 0, 2, 1]),
                ("data", "4,", &[2, 2, 5, 5]),
            ],
        ),
        npz("coo", &[("row", "2,", &[0, 2]), ("col", "2,", &[1, 1]), ("data", "2,", &[2, 5])]),
        npz("dia", &[("offsets", "1,", &[1]), ("data", "1, 4", &[9, 2, 5, 0])]),
        npz(
            "bsr",
            &[
                ("indptr", "3,", &[0, 2, 2]),
                ("indices", "2,", &[0, 1]),
                ("data", "2, 2, 2", &[0, 2, 0, 0, 0, 0, 5, 0]),
            ],
        ),
    ]
}

#[test]
fn every_sparse_layout_gives_the_same_graph() {
    for content in sparse_matrices() {
        let read = read("g.npz", content);
        assert_eq!((&*edges(&read), read.names.len()), ("0-1:2 1-2:5", 4));
    }
    assert_eq!(edges(&read("g.npy", npy("|u1", "2, 2", [0, 3, 3, 0]))), "0-1:3");
    let boastful = npz("coo", &[("row", "999999999999,", &[0])]);
    assert!(refusal("g.npz", boastful).to_string().contains("shorter than its header"));
}

pub fn parquet_table() -> Vec<u8> {
    let schema =
        "message m { required double weight; optional binary dst (UTF8); required int32 src; }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    for (source, target, weight) in [(-1, "a", 2.0), (7, "a", 0.5)] {
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<DoubleType>().write_batch(&[weight], None, None).unwrap();
        column.close().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&[target.into()], Some(&[1]), None).unwrap();
        column.close().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int32Type>().write_batch(&[source], None, None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

#[test]
fn parquet_columns_are_found_by_name() {
    assert_eq!(edges(&read("g", parquet_table())), "-1-a:2 7-a:0.5");
    assert_eq!(
        edges(&read("g", zstd::encode_all(&parquet_table()[..], 1).unwrap())),
        "-1-a:2 7-a:0.5"
    );
    assert_eq!(edges(&read("g", "PAR1 PAR2\nPAR2 F2\n")), "F2-PAR2 PAR1-PAR2");
}
