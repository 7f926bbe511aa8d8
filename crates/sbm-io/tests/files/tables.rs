//! Labels and points.

use ndarray::array;
use sbm_core::UNASSIGNED;
use sbm_io::{Column, Error, Labels, NamedPoints, PointReader};

use crate::{npy, read, save, texts};

fn labels(content: &str) -> Labels {
    Labels::read(&save("labels", content).path).expect(content)
}

fn points(content: impl AsRef<[u8]>) -> Result<NamedPoints, Error> {
    PointReader::default().read(&save("points", content).path)
}

#[test]
fn label_files_of_every_shape_match_alike() {
    let graph = read("g", "ann bob\nbob cy\ncy di\n");
    for content in [
        "ann red\nbob blue\ncy red\n",
        "person,team\r\ncy,red\r\nbob,blue\r\nann,red\r\ndi,\r\n",
        "Teams\n\nLabel;Name;\nred;ann;\nblue;bob;\nred;cy;\n",
        "node\tcommunity\tconfidence\tlevel_1\nann\tred\t0.9\t0\nbob\tblue\t1\t0\ncy\tred\t\t1\ndi\t\t\t\n",
        ",who,team\n0,ann,red\n1,bob,blue\n2,cy,red\n",
        r#"[{"node":"ann","community":"red"},{"node":"bob","community":"blue"},{"node":"cy","community":"red"}]"#,
    ] {
        let matched = labels(content).matched(&graph.names);
        assert_eq!(matched.partition.labels(), [1, 0, 1, UNASSIGNED], "{content}");
        assert_eq!(
            (texts(&matched.classes), matched.unknown),
            (vec!["blue".into(), "red".into()], 0)
        );
    }
}

#[test]
fn a_name_that_looks_like_an_edge_does_not_change_the_separator() {
    let read = labels("node,community,confidence\n1.05 group 0 l,0,\n");
    assert_eq!(texts(read.names()), ["1.05 group 0 l"]);
}

#[test]
fn mismatches_are_counted() {
    let matched = labels("1 5\n2 NA\n9 4\n10 5\n").matched(&read("g", "1 2\n2 3\n").names);
    assert_eq!(matched.partition.labels(), [0, UNASSIGNED, UNASSIGNED]);
    assert_eq!(
        (matched.missing, matched.unknown, matched.first_unknown.as_deref()),
        (1, 2, Some("9"))
    );
    let (found, truth) =
        labels("who team\na x\nb x\nc y\nd y\n").paired(&labels("a 1\nb 1\nc 0\ne 0\n"));
    assert_eq!((found.labels(), truth.labels()), (&[0, 0, 1, UNASSIGNED][..], &[0, 0, 1, 1][..]));
    for (content, cause) in
        [("1 a\n1 b\n", "two labels"), ("", "no labels"), ("1\n2\n", "two columns")]
    {
        assert!(
            Labels::read(&save("labels", content).path).unwrap_err().to_string().contains(cause)
        );
    }
}

#[test]
fn point_files_of_every_shape_give_the_same_points() {
    let values = [1.5_f32, -2.0, 3.0, 4.25, 0.5, 6.0];
    let arrays = [
        npy("<f4", "3, 2", values.iter().flat_map(|value| value.to_le_bytes())),
        npy(">f8", "3, 2", values.iter().flat_map(|&value| f64::from(value).to_be_bytes())),
    ];
    let tables = [
        "1.5,-2\n3,4.25\n0.5,6\n",
        "  1.5   -2\n  3  4.25\n.5 6e0",
        "Survey\n\nx;y;\r\n1,5;-2;\r\n3;4,25;\r\n0,5;6;\r\n",
        "0,1\n1.5,-2.0\n3.0,4.25\n0.5,6.0\n",
        ",0,1\n0,1.5,-2\n1,3,4.25\n2,0.5,6\n",
        "x\tid\ty\tlabel\tkind\n0.5\t10\t6\t1\tb\n1.5\t2\t-2\t0\ta\n3\t9\t4.25\t0\ta\n",
        "c,0.5,6\na,1.5,-2\nb,3,4.25\n",
    ];
    for content in tables.map(|text| text.as_bytes().to_vec()).into_iter().chain(arrays) {
        let shown = String::from_utf8_lossy(&content);
        assert_eq!(
            points(&content).expect(&shown).points.to_dense(),
            array![[1.5, -2.], [3., 4.25], [0.5, 6.]],
            "{shown}"
        );
    }
    assert_eq!(texts(&points(tables[5]).unwrap().names), ["2", "9", "10"]);
    let chosen = PointReader::default().columns(["LABEL", "1"].map(Column::from));
    assert_eq!(
        chosen.read(&save("p", tables[5]).path).unwrap().points.to_dense(),
        array![[0., 1.5], [0., 3.], [1., 0.5]]
    );
}

#[test]
fn a_bad_cell_is_named_by_line_and_column() {
    for (content, cause) in [
        ("x,y\n1,2\n3,\n4,5\n", "line 3: column 2 (\"y\") has no value"),
        ("1,2\n3,4\nabc,5\n6,7\n", "line 3: column 1 holds \"abc\""),
        ("1,NA\n3,4\n", "line 1: column 2 has no value"),
        ("1,2\n3,inf\n", "line 2: column 2 holds \"inf\""),
        ("id,x\na,1\na,2\n", "two rows have the id \"a\""),
        ("x;y\n1.500,5;2,5\n1.500;3\n", "line 3: cannot tell"),
        ("x,y\n", "no"),
    ] {
        let message = points(content).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let array = npy("<f4", "1, 2", [0.0, f32::NAN].iter().flat_map(|value| value.to_le_bytes()));
    assert!(points(array).unwrap_err().to_string().contains("row 1, column 2"));
}

#[test]
fn a_key_is_no_label() {
    let table = |header: &str| {
        let rows = (0..12).map(|at| format!("{},{},n{at},false\n", 70 + at, at % 2));
        save("l", format!("{header}\n{}", rows.collect::<String>()))
    };
    let read = Labels::read(&table("SUID,__mclCluster,name,selected").path).unwrap();
    assert_eq!(texts(&read.matched(read.names()).classes), ["0", "1"]);
    for header in ["SUID,club,name,selected", "Label,club,Id,selected"] {
        let error = Labels::read(&table(header).path).unwrap_err();
        assert!(error.to_string().contains("differs in every row (the table also has \"club\""));
    }
}
