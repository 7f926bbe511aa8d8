//! Tables that are laid out for people: with rules, frames and footers.

use crate::typed::workbook;
use crate::{edges, read, refusal};

#[test]
fn rules_and_frames_are_no_cells() {
    for content in [
        "| who | whom |\n|:----|:-----|\n| a | b |\n| b | c |\n",
        "Friends\n\n|who|whom|\n|-|:-:|\n|a|b|\n|b|c|",
        " who | whom\n-----+------\n a   | b\n b   | c\n",
        "who  whom\n---  ----\na    b\nb    c\n",
        "who,whom\n---,----\na,b\nb,c\n",
        "=== ===\na   b\nb c\n=== ===\n",
        "+------+----+\n| from | to |\n+======+====+\n| a | b |\n+---+---+\n| b | c |\n+---+---+\n",
    ] {
        assert_eq!(edges(&read("g", content)), "a-b b-c", "{content}");
    }
    let matrix = "|   | a | b |\n|:--|--:|--:|\n| a | 0 | 2 |\n| b | 2 | 0 |\n";
    assert_eq!(edges(&read("g", matrix)), "a-b:2");
    assert_eq!(read("g", matrix).reading.notes, ["comment lines skipped: 1"]);
    assert_eq!(read("g", "a b c\n- - -\n- - 1\n- 1 -\n").names.len(), 3);
}

#[test]
fn last_rows_that_stand_apart_may_be_a_footer() {
    let table = "source,target\na,b\nb,c\n";
    for footer in ["\nSource:,survey", ",\nYear,2020\nBy,me\n,\n\n", "\n\nSee the notes\n"] {
        let content = format!("{table}{footer}");
        for error in [refusal("g", &content), refusal("g", workbook(&[&content]))] {
            assert!(error.to_string().contains("starts a footer"), "{error}");
        }
    }
    for (rest, count) in
        [("\nc,d\n", 3), ("\nx,y\ny,z\n", 4), ("x,y\n\n", 3), ("\n7,8\n", 3), ("x,\"y\n\nz\"\n", 3)]
    {
        assert_eq!(read("g", format!("{table}{rest}")).graph.edge_count(), count, "{rest}");
    }
    assert_eq!(edges(&read("g", "source,target\n,\n\na,b\n")), "a-b");
}

#[test]
fn a_footer_is_found_wherever_a_block_ends() {
    for rows in (1 << 16) - 12..1 << 16 {
        let table = format!("source,target\n{}\n", "a,b\n".repeat(rows));
        let error = refusal("g", format!("{table}Source:,survey\nBy,me\n"));
        assert_eq!(error.line(), Some(rows as u64 + 3), "{error}");
        assert_eq!(read("g", format!("{table}a,c\nb,c\n")).reading.entries, rows as u64 + 2);
    }
}
