//! Crosstabs: their margins, and ids that are numbers.

use sbm_io::{ErrorKind, Format, GraphReader};

use crate::typed::workbook;
use crate::{edges, read, read_with, refusal};

fn as_matrix(content: &str) -> String {
    edges(&read_with(GraphReader::default().format(Format::AdjacencyMatrix), "g", content).unwrap())
}

#[test]
fn a_last_row_or_column_that_sums_the_others_is_no_node() {
    for (content, expected, margins) in [
        (",a,b,c,All\na,0,1,2,3\nb,1,0,0,1\nc,2,0,0,2\nAll,3,1,2,6\n", "a-b a-c:2", 2),
        ("who,x,y,Total\np,1,,1\nq,2,3,5\n", "p-x q-x:2 q-y:3", 1),
        ("who,x,y,z\np,1,,\nq,2,3,\nGrand Total,3,3,\n", "p-x q-x:2 q-y:3", 1),
        ("u,5,6,7,8,9,All\n1,2,0,0,0,0,2\n2,0,0,0,0,3,3\nAll,2,0,0,0,3,5\n", "1-5:2 2-9:3", 2),
        (",a,b,all\na,0,1,2\nb,1,0,0\nall,2,0,0\n", "a-all:2 a-b", 0),
        ("who,x,y,z\np,1,,\nq,,1,\nsum,1,1,\nr,,,1\n", "p-x q-y r-z sum-x sum-y", 0),
    ] {
        let read = read("g", content);
        assert_eq!((&*edges(&read), read.reading.notes.len()), (expected, margins), "{content}");
    }
    let means = refusal("g", "who,x,y,All\np,1,,1\nq,2,4,3\n");
    assert!(means.to_string().contains("seems to average"), "{means}");
}

#[test]
fn numbers_may_name_the_columns() {
    for corner in ["user", ""] {
        let content = format!("{corner},50,52,53,57,59\n10,2,0,0,0,1\n12,0,3,0,0,0\n");
        assert_eq!(edges(&read("g", content)), "10-50:2 10-59 12-52:3");
    }
    let years = "country,2019,2020,2021\nfr,1,2,0\nde,0,0,6\n";
    assert!(matches!(refusal("g", years).kind(), ErrorKind::AmbiguousMatrix(2, 3)));
    assert_eq!(as_matrix(years), "2019-fr 2020-fr:2 2021-de:6");
    assert_eq!(edges(&read("g", "ann,3,5\nbob,4,1\n")), "3-ann:5 4-bob");
}

#[test]
fn sides_that_share_some_ids_may_be_the_same_nodes() {
    let content = "source,1,2,4,7\n0,1,1,0,0\n1,0,0,1,0\n4,0,0,0,1\n";
    assert!(matches!(refusal("g", content).kind(), ErrorKind::AmbiguousSides(_)));
    assert_eq!(as_matrix(content), "row_0-column_1 row_0-column_2 row_1-column_4 row_4-column_7");
}

#[test]
fn events_between_numbered_nodes_are_not_taken_for_a_matrix() {
    for key in ["T", "2020-01-"] {
        let rows = (10..30).map(|row| format!("{key}{row},{row},{},5\n", row + 1));
        let error = refusal("g", format!("key,payer,payee,amount\n{}", rows.collect::<String>()));
        assert!(matches!(error.kind(), ErrorKind::AmbiguousMatrix(20, 3)), "{error}");
    }
}

#[test]
fn a_header_of_several_rows_names_each_column_by_its_lowest_cell() {
    let (body, expected) = ("p,1,,2\nq,,3,\n", "p-x p-z:2 q-y:3");
    for header in [
        ",w,w,w\nevent,x,y,z\nwho,,,\n",
        ",w,,\nevent,x,y,z\nwho,,,\n",
        ",sum,sum,sum\n,w,w,w\nevent,x,y,z\nwho,,,\n",
        "year,2020,2020,2021\nevent,x,y,z\nwho,,,\n",
        ",w,w,w\nevent,x,y,z\n",
    ] {
        let table = format!("{header}{body}");
        for read in [read("g", &table), read("g", workbook(&[&table]))] {
            assert_eq!((&*edges(&read), read.names.len()), (expected, 5), "{header}");
        }
    }
    let numbered = read("g", ",w,w,w\nto,1,2,3\nfrom,,,\n1,,4,\n2,4,,5\n3,,5,\n");
    assert_eq!(edges(&numbered), "1-2:4 2-3:5");
    assert_eq!(edges(&read("g", ",,w\n,,count\nwho,whom,\na,b,2\na,c,3\n")), "a-b:2 a-c:3");
}

#[test]
fn a_row_without_entries_is_a_node() {
    for content in [
        "who,x,y,z\nr,,,\np,1,1,2\nq,1,2,3\n",
        "who,x,y,z\np,1,1,2\nr,,,\nq,1,2,3\n",
        "who,x,y,z\np,1,1,2\nq,1,2,3\nr,,,\n",
    ] {
        assert_eq!(read("g", content).names.len(), 6, "{content}");
    }
}
