//! Tables in which only their place says which columns are the ends.

use sbm_io::{Column, ErrorKind, GraphReader};

use crate::{edges, read, read_with, refusal};

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |table, at| table + &row(at) + "\n")
}

#[test]
fn ends_that_no_one_means_are_refused_until_they_are_chosen() {
    let with = |cell: fn(usize) -> String| {
        table("x,a,b,weight", 30, |at| format!("{},{},{},2", cell(at), at % 7, at % 5))
    };
    let related = |at| format!("{},n{},n{},2", ["knows", "likes"][at % 2], at % 7, at % 5);
    for (content, cause) in [
        (with(|_| "pp".into()), "\"x\" has only a few values"),
        (with(|at| ["pp", "pd", "dd"][at % 3].into()), "\"x\" has only a few values"),
        (with(|at| format!("T{at}")), "\"x\" differs in every row"),
        (with(|at| at.to_string()), "\"x\" differs in every row"),
        (with(|at| format!("2020-01-0{} 10:00", 1 + at % 3)), "\"x\" holds dates"),
        (table("x,a,b,weight", 30, related), "\"a\" shares its names with \"b\""),
    ] {
        let error = refusal("g", &content);
        assert!(matches!(error.kind(), ErrorKind::Columns(_)), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
        let chosen = GraphReader::default().source(Column::from("a")).target(Column::from("b"));
        assert_eq!(read_with(chosen, "g", content).unwrap().names.len(), 7);
    }
}

#[test]
fn a_hub_a_tree_and_a_sparse_start_are_graphs() {
    let ends: [fn(usize) -> (usize, usize); 3] = [
        |at| (at.saturating_sub(900), at + 200),
        |at| (at + 1, at / 3),
        |at| (at % 900, 5000 + at % 901),
    ];
    for ends in ends {
        let row = |at| format!("n{},n{},{}", ends(at).0, ends(at).1, 2000 + at % 9);
        assert_eq!(read("g", table("who,whom,year", 1000, row)).graph.edge_count(), 1000);
    }
    let star = table("", 20, |at| format!("hub n{at} {}", 1 + at % 3));
    assert!(read_with(GraphReader::default().unweighted(true), "g", star).is_ok());
}

#[test]
fn a_stacked_matrix_has_two_ends_without_names() {
    assert_eq!(edges(&read("g", ",,0\n0,1,4.0\n1,2,5.0\n")), "0-1:4 1-2:5");
    assert_eq!(edges(&read("g", ",,0\na,b,4.0\nb,c,5.0\n")), "a-b:4 b-c:5");
}

#[test]
fn few_values_are_nodes_if_both_ends_have_them_or_no_column_has_more() {
    let team = table("who,whom,minutes", 60, |at| format!("n{},n{},{}", at % 5, at % 6, at % 29));
    assert_eq!(read("g", team).names.len(), 6);
    let tastes = table("user,genre,stars", 60, |at| format!("u{},g{},{}", at / 2, at % 8, at % 5));
    assert_eq!(read("g", tastes).graph.edge_count(), 60);
}

#[test]
fn a_header_that_lacks_a_name_is_shifted_only_beside_row_names() {
    assert_eq!(edges(&read("g", "source,target\n1,a,b\n2,a,c\n")), "a-b a-c");
    assert_eq!(edges(&read("g", "source,target,\na,b,x\na,c,y\n")), "a-b a-c");
}
