//! GraphML, with labels and places as the attributes `label`, `x` and `y` that Gephi looks for.

use std::io::{self, Write};

use super::{
    DECLARATION, Declared, Document, declare, kind_name, push_attribute, push_escaped,
    push_name_attribute,
};
use crate::write::Output;
use crate::write::cells::write_rows;

pub(in crate::write) fn write(document: &Document, out: &mut Output) -> io::Result<()> {
    let table = document.table;
    let (of_nodes, of_edges) = (&document.kept.of_nodes, &document.kept.of_edges);
    let (results, directed) = (document.results(), document.is_directed());
    let adds_names = of_nodes.declared.iter().all(|attribute| attribute.name != b"name");

    writeln!(out, "{DECLARATION}\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">")?;
    if adds_names {
        writeln!(out, r#"<key id="name" for="node" attr.name="name" attr.type="string"/>"#)?;
    }
    let result_keys = write_keys(out, "node", 'd', &results)?;
    let node_keys = write_keys(out, "node", 'n', &declare(of_nodes, &results))?;
    if document.adds_weights() {
        writeln!(out, r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    }
    let edge_keys = write_keys(out, "edge", 'e', &declare(of_edges, &[]))?;
    writeln!(out, r#"<graph edgedefault="{}directed">"#, if directed { "" } else { "un" })?;
    write_rows(out, table.names.len(), 128, |node, text| {
        text.extend(b"<node");
        push_name_attribute("id", table.names, node, text);
        text.push(b'>');
        if adds_names {
            push_data("name", &table.names.bytes(node), text);
        }
        document.for_each_result(node, |at, value| push_data(&result_keys[at], value, text));
        of_nodes.of(node).for_each(|(at, value)| push_data(&node_keys[at], value, text));
        text.extend(b"</node>\n");
    })?;
    document.write_edges(out, |number, edge, weight, text| {
        if edge.directed != directed {
            push_attribute("directed", b"true", text);
        }
        let values = of_edges.of(number).map(|(at, value)| (&*edge_keys[at], value));
        let mut values =
            weight.map(|weight| ("weight", weight)).into_iter().chain(values).peekable();
        if values.peek().is_none() {
            return text.extend(b"/>\n");
        }
        text.push(b'>');
        values.for_each(|(key, value)| push_data(key, value, text));
        text.extend(b"</edge>\n");
    })?;
    writeln!(out, "</graph>\n</graphml>")
}

/// Returns the ids of the keys.
fn write_keys(
    out: &mut Output,
    domain: &str,
    letter: char,
    keys: &[Declared],
) -> io::Result<Vec<String>> {
    let write = |(at, Declared { name, kind, default }): (usize, &Declared)| {
        let (id, kind) = (format!("{letter}{at}"), kind_name(*kind));
        let end = default
            .as_ref()
            .map_or("/>".into(), |value| format!("><default>{value}</default></key>"));
        writeln!(out, r#"<key id="{id}" for="{domain}" attr.name="{name}" attr.type="{kind}"{end}"#)
            .map(|()| id)
    };
    keys.iter().enumerate().map(write).collect()
}

fn push_data(key: &str, value: &[u8], text: &mut Vec<u8>) {
    ["<data key=\"", key, "\">"].iter().for_each(|part| text.extend(part.as_bytes()));
    push_escaped(value, text);
    text.extend(b"</data>");
}
