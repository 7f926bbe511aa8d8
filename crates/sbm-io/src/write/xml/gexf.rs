//! GEXF, which has its own marks for labels, weights, places, sizes and colours.

use std::io::{self, Write};

use super::{
    DECLARATION, Declared, Document, declare, kind_name, push_attribute, push_name_attribute,
};
use crate::annotations::{Attribute, Attributes};
use crate::write::cells::write_rows;
use crate::write::{Mark, Output};

const NAMESPACE: &str = "http://www.gexf.net/1.2draft";

/// Where the input's attributes of nodes, or those of edges, go.
struct Placed<'a> {
    attributes: &'a Attributes,
    /// The id of each, unless one of GEXF's own marks holds it.
    ids: Vec<Option<String>>,
    label: Option<usize>,
    weight: Option<usize>,
    place: [Option<usize>; 3],
    size: Option<usize>,
    color: [Option<usize>; 3],
}

pub(in crate::write) fn write(document: &Document, out: &mut Output) -> io::Result<()> {
    let table = document.table;
    let (results, directed) = (document.results(), document.is_directed());
    writeln!(
        out,
        "{DECLARATION}\n<gexf xmlns=\"{NAMESPACE}\" xmlns:viz=\"{NAMESPACE}/viz\" version=\"1.2\">"
    )?;
    writeln!(
        out,
        r#"<graph defaultedgetype="{}directed" mode="static">"#,
        if directed { "" } else { "un" }
    )?;
    writeln!(out, r#"<attributes class="node">"#)?;
    results.iter().try_for_each(|result| write_declaration(out, &result.name, result))?;
    let nodes = Placed::declare(out, &document.kept.of_nodes, &results, false)?;
    writeln!(out, "</attributes>\n<attributes class=\"edge\">")?;
    let edges = Placed::declare(out, &document.kept.of_edges, &[], true)?;
    writeln!(out, "</attributes>\n<nodes>")?;
    write_rows(out, table.names.len(), 128, |node, text| {
        text.extend(b"<node");
        push_name_attribute("id", table.names, node, text);
        push_attribute(
            "label",
            nodes.value(node, nodes.label).unwrap_or(&table.names.bytes(node)),
            text,
        );
        text.extend(b"><attvalues>");
        document.for_each_result(node, |at, value| push_value(&results[at].name, value, text));
        nodes.push_values(node, text);
        text.extend(b"</attvalues>");
        nodes.push_drawing(node, table.marks.map(|marks| marks[node]), text);
        text.extend(b"</node>\n");
    })?;
    writeln!(out, "</nodes>\n<edges>")?;
    document.write_edges(out, |number, edge, weight, text| {
        let weight = weight.or(edges.value(number, edges.weight));
        let kind = (edge.directed != directed).then_some(&b"directed"[..]);
        push_attribute("id", itoa::Buffer::new().format(number).as_bytes(), text);
        for (key, value) in
            [("weight", weight), ("type", kind), ("label", edges.value(number, edges.label))]
        {
            value.inspect(|value| push_attribute(key, value, text));
        }
        if edges.attributes.of(number).next().is_none() {
            return text.extend(b"/>\n");
        }
        text.extend(b"><attvalues>");
        edges.push_values(number, text);
        text.extend(b"</attvalues>");
        edges.push_drawing(number, None, text);
        text.extend(b"</edge>\n");
    })?;
    writeln!(out, "</edges>\n</graph>\n</gexf>")
}

impl<'a> Placed<'a> {
    fn declare(
        out: &mut Output,
        attributes: &'a Attributes,
        taken: &[Declared],
        of_edges: bool,
    ) -> io::Result<Self> {
        let find = |name: &str| {
            let fits = |(_, found): &(usize, &Attribute)| {
                found.name.eq_ignore_ascii_case(name.as_bytes())
                    && (name == "label" || found.kind.is_numeric())
            };
            let fitting = attributes.declared.iter().enumerate().filter(fits);
            fitting.min_by_key(|(_, found)| !found.drawn).map(|(at, _)| at)
        };
        // Elsewhere `size` and `b` may mean anything.
        let drawn = |name| find(name).filter(|&at| attributes.declared[at].drawn);
        let (label, weight) = (find("label"), find("weight").filter(|_| of_edges));
        let place = ["x", "y", "z"].map(|axis| find(axis).filter(|_| !of_edges));
        let mut ids = Vec::new();
        for (at, declared) in declare(attributes, taken).iter().enumerate() {
            let has_mark = attributes.declared[at].drawn || [label, weight].contains(&Some(at));
            ids.push((!has_mark).then(|| at.to_string()));
            ids[at].iter().try_for_each(|id| write_declaration(out, id, declared))?;
        }
        Ok(Self {
            attributes,
            ids,
            label,
            weight,
            place,
            size: drawn("size"),
            color: ["r", "g", "b"].map(drawn),
        })
    }

    fn value(&self, item: usize, attribute: Option<usize>) -> Option<&'a [u8]> {
        let attribute = attribute?;
        let own = self.attributes.of(item).find(|value| value.0 == attribute).map(|value| value.1);
        own.or(self.attributes.declared[attribute].default.as_deref())
    }

    fn push_values(&self, item: usize, text: &mut Vec<u8>) {
        for (attribute, value) in self.attributes.of(item) {
            self.ids[attribute].iter().for_each(|id| push_value(id, value, text));
        }
    }

    /// The colour is that of the `mark`, which shows the community. The input's place and size stay.
    fn push_drawing(&self, item: usize, mark: Option<Mark>, text: &mut Vec<u8>) {
        let mut push = |element: &str, fields: &[(&str, &[u8])]| {
            text.extend(format!("<viz:{element}").bytes());
            fields.iter().for_each(|(key, value)| push_attribute(key, value, text));
            text.extend(b"/>");
        };
        let color = mark.map(|mark| mark.color.map(|part| part.to_string()));
        let color = color.as_ref().map(|parts| parts.each_ref().map(|part| Some(part.as_bytes())));
        if let [Some(r), Some(g), Some(b)] =
            color.unwrap_or(self.color.map(|part| self.value(item, part)))
        {
            push("color", &[("r", r), ("g", g), ("b", b)]);
        }
        let drawn = mark.filter(|_| self.place[0].is_none() || self.place[1].is_none());
        let drawn = drawn.map(|Mark { place: [x, y], size, .. }| {
            [x, y, size].map(|value| format!("{value:.2}"))
        });
        let drawn = drawn.as_ref().map(|values| values.each_ref().map(String::as_bytes));
        let place = drawn.map_or(self.place.map(|axis| self.value(item, axis)), |[x, y, _]| {
            [Some(x), Some(y), None]
        });
        if let [Some(x), Some(y), z] = place {
            push("position", &[("x", x), ("y", y), ("z", z.unwrap_or(b"0"))]);
        }
        let size = self.value(item, self.size).or(drawn.map(|drawn| drawn[2]));
        size.inspect(|size| push("size", &[("value", size)]));
    }
}

fn write_declaration(out: &mut Output, id: &str, declared: &Declared) -> io::Result<()> {
    let Declared { name, kind, default } = declared;
    let end = default
        .as_ref()
        .map_or("/>".into(), |value| format!("><default>{value}</default></attribute>"));
    writeln!(out, r#"<attribute id="{id}" title="{name}" type="{}"{end}"#, kind_name(*kind))
}

/// `id` has been escaped.
fn push_value(id: &str, value: &[u8], text: &mut Vec<u8>) {
    ["<attvalue for=\"", id, "\""].iter().for_each(|part| text.extend(part.as_bytes()));
    push_attribute("value", value, text);
    text.extend(b"/>");
}
