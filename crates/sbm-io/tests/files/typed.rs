//! Parquet, workbooks and arrays, which go through the rules of text tables.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;

use ndarray::array;
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use sbm_io::{Column, ErrorKind, Format, GraphReader, Labels, PointReader};

use crate::{edges, npy, read, read_with, refusal, save, texts};

/// A table with each column's cells between spaces. `-` is null, `+` joins the items of a list,
/// and bytes of a fixed length are given as one number.
fn parquet_with(properties: WriterPropertiesBuilder, fields: &str, columns: &[&str]) -> Vec<u8> {
    let schema = parquet::schema::parser::parse_message_type(&format!("message m {{ {fields} }}"));
    let mut file = SerializedFileWriter::new(
        Vec::new(),
        Arc::new(schema.unwrap()),
        Arc::new(properties.build()),
    )
    .unwrap();
    let leaves = file.schema_descr().columns().to_vec();
    let mut group = file.next_row_group().unwrap();
    for (cells, leaf) in columns.iter().zip(leaves) {
        let items: Vec<_> =
            cells.split_whitespace().flat_map(|cell| cell.split('+').enumerate()).collect();
        let repetitions: Vec<_> = items.iter().map(|item| i16::from(item.0 > 0)).collect();
        let definitions: Vec<_> =
            items.iter().map(|item| i16::from(item.1 != "-") * leaf.max_def_level()).collect();
        let values = || items.iter().map(|item| item.1).filter(|&item| item != "-");
        let mut column = group.next_column().unwrap().unwrap();
        macro_rules! fill {
            ($writer:expr, $value:expr) => {
                $writer.write_batch(
                    &values().map($value).collect::<Vec<_>>(),
                    Some(&definitions),
                    Some(&repetitions),
                )
            };
        }
        let fixed = |item: &str| {
            let bytes = item.parse::<u128>().unwrap().to_be_bytes();
            ByteArray::from(&bytes[16 - leaf.type_length() as usize..]).into()
        };
        match column.untyped() {
            ColumnWriter::BoolColumnWriter(writer) => fill!(writer, |item| item == "true"),
            ColumnWriter::Int32ColumnWriter(writer) => fill!(writer, |item| item.parse().unwrap()),
            ColumnWriter::Int64ColumnWriter(writer) => fill!(writer, |item| item.parse().unwrap()),
            ColumnWriter::DoubleColumnWriter(writer) => fill!(writer, |item| item.parse().unwrap()),
            ColumnWriter::ByteArrayColumnWriter(writer) => {
                fill!(writer, |item| item.replace('~', "\t\"").as_str().into())
            }
            ColumnWriter::FixedLenByteArrayColumnWriter(writer) => fill!(writer, fixed),
            _ => unimplemented!("no test has such a column"),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

fn parquet(fields: &str, columns: &[&str]) -> Vec<u8> {
    parquet_with(WriterProperties::builder(), fields, columns)
}

/// A table from pandas, with this description of its index.
fn indexed(index: &str, fields: &str, columns: &[&str]) -> Vec<u8> {
    let described = KeyValue::new("pandas".into(), format!(r#"{{"index_columns": [{index}]}}"#));
    parquet_with(
        WriterProperties::builder().set_key_value_metadata(Some(vec![described])),
        fields,
        columns,
    )
}

fn integers(names: [&str; 3]) -> String {
    names.map(|name| format!("optional int64 {name};")).concat()
}

fn list(kind: &str, name: &str) -> String {
    format!("optional group {name} (LIST) {{ repeated group list {{ optional {kind} element; }} }}")
}

const ENDS: [&str; 3] = ["source", "target", "weight"];
const PATH: [&str; 3] = ["0 1", "1 2", "4 5"];
const STORED_INDEX: &str = r#""__index_level_0__""#;

#[test]
fn columns_that_are_only_numbered_are_taken_in_order() {
    for names in [["column0", "column1", "column2"], ["f0", "f1", "f2"], ["_c0", "_c1", "_c2"]] {
        assert_eq!(edges(&read("g", parquet(&integers(names), &PATH))), "0-1:4 1-2:5");
    }
}

#[test]
fn every_usual_codec_is_read() {
    use Compression::*;
    let levelled = [BROTLI(Default::default()), GZIP(Default::default()), ZSTD(Default::default())];
    for codec in [SNAPPY, LZ4, LZ4_RAW].into_iter().chain(levelled) {
        let table = parquet_with(
            WriterProperties::builder().set_compression(codec),
            &integers(ENDS),
            &PATH,
        );
        assert_eq!(edges(&read("g", table)), "0-1:4 1-2:5", "{codec}");
    }
}

#[test]
fn a_cell_of_any_type_is_the_value_that_it_stands_for() {
    let floats = "required int64 source; required double target;";
    assert_eq!(edges(&read("g", parquet(floats, &PATH[..2]))), "0-1 1-2");
    let fixed = "required fixed_len_byte_array(16) source (UUID); required binary target (UTF8); \
                 required fixed_len_byte_array(16) weight (DECIMAL(38, 1));";
    let read = read("g", parquet(fixed, &["255", "#a~b", "25"]));
    assert_eq!(edges(&read), "#a\t\"b-00000000-0000-0000-0000-0000000000ff:2.5");
    let gap = refusal("g", parquet(&integers(ENDS), &["0 1 2", "1 2 3", "4 - 5"]));
    assert!(matches!(gap.kind(), ErrorKind::BadWeight(_)) && gap.line() == Some(2));
}

#[test]
fn unused_columns_of_a_long_table_do_not_disturb_it() {
    let column =
        |cell: fn(usize) -> String| (0..60_000).map(|row| cell(row) + " ").collect::<String>();
    let lists = column(|row| ["1", "2+3", "-", "4+5+6"][row % (3 + row / 50_000)].into());
    let fields = format!("{} {} {}", list("int32", "seen"), list("binary", "tags"), integers(ENDS));
    let ends = [column(|row| row.to_string()), column(|row| (row + 1).to_string())];
    let read =
        read("g", parquet(&fields, &[&lists, &lists, &ends[0], &ends[1], &column(|_| "2".into())]));
    assert!(read.graph.edges().eq((0..60_000).map(|node| (node, node + 1, 2.0))));
    assert_eq!(read.reading.notes, [r#"not used: "seen[1]", "seen[2]", "tags""#]);
}

#[test]
fn false_is_a_negative_sign_but_a_weight_of_zero() {
    for (name, expected) in [("sign", "1-2:-1 2-3"), ("weight", "2-3")] {
        let fields = format!("optional int64 src; optional int64 dst; optional boolean {name};");
        assert_eq!(edges(&read("g", parquet(&fields, &["1 2", "2 3", "false true"]))), expected);
    }
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let put = |name: &str, content: Vec<u8>| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    };
    let read = |name| GraphReader::default().read(folder.path().join(name));
    put("spark/_SUCCESS", Vec::new());
    put("spark/.part-0.parquet.crc", b"crc".into());
    put("spark/part-0.parquet", parquet(&integers(ENDS), &[""; 3]));
    put("spark/part-1.parquet", parquet(&integers(ENDS), &PATH));
    put("spark/part-2.parquet", parquet(&integers(ENDS), &["2", "3", "6"]));
    assert_eq!(edges(&read("spark").unwrap()), "0-1:4 1-2:5 2-3:6");
    put("spark/part-3.parquet", parquet(&integers(["target", "weight", "source"]), &PATH));
    assert!(read("spark").unwrap_err().to_string().contains("part-3.parquet has other columns"));

    let rest = "optional int64 target; optional int64 weight;";
    put("hive/source=a%20b/0.parquet", parquet(rest, &PATH[1..]));
    put("hive/source=c/0.parquet", parquet(rest, &["1", "3"]));
    assert_eq!(edges(&read("hive").unwrap()), "1-a b:4 1-c:3 2-a b:5");

    for user in 100..110 {
        let rated = parquet("optional int64 item; optional int64 stars;", &["50 51", "4 5"]);
        put(&format!("rated/user={user}/0.parquet"), rated);
    }
    assert!(read("rated").unwrap_err().to_string().contains("\"user\" names the folders"));
    put("hive/_delta_log/0.json", Vec::new());
    assert!(read("hive").unwrap_err().to_string().contains("Delta Lake"));
}

#[test]
fn the_index_of_pandas_names_the_rows() {
    let fields = "optional double a; optional double b; optional double c; optional binary __index_level_0__;";
    let matrix = indexed(STORED_INDEX, fields, &["0 2 0", "2 0 5", "0 5 0", "a b c"]);
    assert_eq!(edges(&read("g", matrix)), "a-b:2 b-c:5");
    let directed = indexed(STORED_INDEX, fields, &["0 1 0", "1 0 0", "0 1 0", "a b c"]);
    assert_eq!(edges(&read("g", directed)), "a-b b-c");

    let nodes = read("g", "3 4\n").names;
    let stored = indexed(
        STORED_INDEX,
        "optional double club; optional int64 __index_level_0__;",
        &["1 0", "4 3"],
    );
    let counted = indexed(
        r#"{"kind": "range", "name": null, "start": 3, "step": 1}"#,
        "optional int64 club;",
        &["0 1"],
    );
    for table in [stored, counted] {
        let matched = Labels::read(&save("l", table).path).unwrap().matched(&nodes);
        assert_eq!(
            (matched.partition.labels(), texts(&matched.classes)),
            (&[0, 1][..], vec!["0".into(), "1".into()])
        );
    }

    let filtered = indexed(STORED_INDEX, &integers(["who", "whom", "__index_level_0__"]), &PATH);
    let by_position = GraphReader::default().source(Column::from("1")).target(Column::from("2"));
    for reader in [GraphReader::default(), by_position] {
        assert_eq!(edges(&read_with(reader, "g", &filtered).unwrap()), "0-1 1-2");
    }
}

#[test]
fn points_come_from_columns_or_from_lists() {
    let expected = array![[1.5, -2.0], [0.1, 4.0]];
    let dated = "optional double a; optional double b; optional int32 day (DATE);";
    let flat = save("p", parquet(dated, &["1.5 0.1", "-2 4", "19000 19001"]));
    assert_eq!(PointReader::default().read(&flat.path).unwrap().points.to_dense(), expected);
    let fields = format!("optional int64 id; {}", list("double", "vector"));
    let listed = save("p", parquet(&fields, &["8 7", "0.1+4 1.5+-2"]));
    for reader in [PointReader::default(), PointReader::default().columns(["vector".into()])] {
        let read = reader.read(&listed.path).unwrap();
        assert_eq!(
            (&read.points.to_dense(), texts(&read.names)),
            (&expected, vec!["7".into(), "8".into()])
        );
    }
    for (lists, cause) in [("1+2 3 4+5", "line 2: column 2"), ("1+2 - 4+5", "row 2 is empty")] {
        let file = save("p", parquet(&list("double", "vector"), &[lists]));
        let message = PointReader::default().read(&file.path).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// A workbook with a sheet for each text, whose cells stand between commas.
pub fn workbook(sheets: &[&str]) -> Vec<u8> {
    let cell = |cell: &str| match cell.strip_prefix('=') {
        Some(formula) => format!("<c><f>{formula}</f><v>0</v></c>"),
        None if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        None => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let row = |row: &str| format!("<row>{}</row>", row.split(',').map(cell).collect::<String>());
    let (mut parts, mut listed, mut related) = (Vec::new(), String::new(), String::new());
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    for (at, sheet) in sheets.iter().enumerate() {
        let rows: String = sheet.lines().map(row).collect();
        parts.push((
            format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
        listed += &format!(r#"<sheet name="s{at}" r:id="r{at}"/>"#);
        related += &format!(
            r#"<Relationship Id="r{at}" Type="{kinds}/worksheet" Target="worksheets/{at}.xml"/>"#
        );
    }
    let root =
        format!(r#"<Relationship Id="r" Type="{kinds}/officeDocument" Target="xl/workbook.xml"/>"#);
    parts.extend([
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{kinds}"><sheets>{listed}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{related}</Relationships>")),
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
    ]);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_is_read_as_its_table() {
    let table = "Friends\nsource,target,weight\n1,# b,0.5\n# b,c,2";
    let read = read("g", workbook(&["", table]));
    assert_eq!((&*edges(&read), read.reading.format), ("# b-1:0.5 # b-c:2", Format::Workbook));
    let both = workbook(&["id,label\n1,a", table]);
    assert!(refusal("g", &both).to_string().ends_with(r#"several sheets: 1 "s0", 2 "s1""#));
    let from = |sheet: &str| read_with(GraphReader::default().sheet(sheet.to_owned()), "g", &both);
    for second in ["2", "s1", "S1"] {
        assert_eq!(from(second).unwrap().graph, read.graph);
    }
    for absent in ["0", "3", "edges"] {
        assert!(from(absent).unwrap_err().to_string().ends_with(r#"sheets are 1 "s0", 2 "s1""#));
    }
    let points = save("p", workbook(&["x,y\n1.5,2\n3,4"]));
    assert_eq!(
        PointReader::default().read(&points.path).unwrap().points.to_dense(),
        array![[1.5, 2.0], [3.0, 4.0]]
    );
}

#[test]
fn a_workbook_follows_the_rules_of_text() {
    let table = "source,target\na ,b\nsource,target\n b,c\na,c";
    for read in [read("g", table), read("g", workbook(&[table]))] {
        assert_eq!(edges(&read), "a-b a-c b-c");
    }
    for (table, cause) in [
        ("source,target\na,b\n=A2,c", "\"=A2\" in row 3 has no stored value"),
        ("source,target\na,b\n,c", "merged cell"),
    ] {
        let message = refusal("g", workbook(&[table])).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_named_index_is_an_end_only_if_it_holds_nodes() {
    let table = |columns: [&str; 3]| indexed(r#""key""#, &integers(["a", "b", "key"]), &columns);
    for columns in [
        ["0 1 2", "1 2 3", "70 77 84"],
        ["0 1 2", "1 2 3", "2020 2021 2020"],
        ["1 2 3", "2020 2021 2020", "0 1 2"],
    ] {
        assert_eq!(edges(&read("g", table(columns))), "0-1 1-2 2-3", "{columns:?}");
    }
    let unclear = refusal("g", table(["10 11 10", "4 5 5", "70 70 71"]));
    assert!(unclear.to_string().contains("whether the index \"key\""), "{unclear}");

    let points = save("p", table(["1 2", "3 4", "90 70"]));
    let read = PointReader::default().read(&points.path).unwrap();
    assert_eq!(
        (read.points.to_dense(), read.id.unwrap()),
        (array![[2., 4.], [1., 3.]], "\"key\"".into())
    );
}

#[test]
fn lists_of_neighbours_are_neither_entries_nor_ends() {
    let fields = format!("optional int64 node; {}", list("int64", "near"));
    for lists in ["1+2 2 3 4", "1+2+3+4+5+6+7+8+9 2 3 4", "1 2 3 4"] {
        let error = refusal("g", parquet(&fields, &["0 1 2 3", lists]));
        assert!(error.to_string().contains("column of lists"), "{error}");
    }
    assert_eq!(edges(&read("g", parquet(&list("int64", "pair"), &["0+1 1+2"]))), "0-1 1-2");
}

#[test]
fn a_narrow_array_lists_edges() {
    let whole = |shape, values: &[i64]| {
        npy("<i8", shape, values.iter().flat_map(|value| value.to_le_bytes()))
    };
    let large = (1 << 60) + 1;
    assert_eq!(
        edges(&read("g", whole("3, 2", &[0, 1, 1, 2, 2, large]))),
        format!("0-1 1-2 2-{large}")
    );
    assert_eq!(edges(&read("g", whole("2, 4", &[0, 1, 2, 3, 1, 2, 3, 4]))), "0-1 1-2 2-3 3-4");
    let floats = |shape, values: &[f64]| {
        npy("<f8", shape, values.iter().flat_map(|value| value.to_le_bytes()))
    };
    assert_eq!(edges(&read("g", floats("2, 3", &[0., 1., 0.5, 1., 2., 2.]))), "0-1:0.5 1-2:2");
    assert!(refusal("g", floats("1, 2", &[0.5, 1.])).to_string().contains("whole numbers"));
}

#[test]
fn columns_of_several_levels_have_their_lowest_names() {
    let described = r#"{"index_columns": ["who"], "column_indexes": [{}, {}]}"#.to_owned();
    let pandas = vec![KeyValue::new("pandas".into(), described)];
    let properties = WriterProperties::builder().set_key_value_metadata(Some(pandas));
    let fields = "optional int64 XXXXXXXXXX; optional int64 YYYYYYYYYY; optional binary who;";
    let mut file = parquet_with(properties, fields, &["0 2", "2 0", "a b"]);
    // The language of schemas has no way to quote a name.
    for (stand_in, name) in [(b"XXXXXXXXXX", b"('w', 'a')"), (b"YYYYYYYYYY", b"('w', 'b')")] {
        while let Some(at) = file.windows(10).position(|bytes| bytes == stand_in) {
            file[at..at + 10].copy_from_slice(name);
        }
    }
    assert_eq!(edges(&read("g", file)), "a-b:2");
}
