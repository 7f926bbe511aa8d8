//! The adjacency matrix in community order, beside the spectrum.

use std::cmp::Reverse;

use sbm_core::random::mix;
use sbm_core::{Annotated, Graph};
use sbm_detect::{Detection, Mode, Pattern, Side, Verdict};
use sbm_plot::{Axis, Color, Figure, HeatMap, Panel, Series};
use spectral_bh::BetheHessian;

use crate::Error;

/// Larger graphs share cells, so that the picture shows densities and not a dust of edges.
const MOST_CELLS: usize = 240;
const LEAST_ARCS_PER_CELL: usize = 24;
const MOST_MODES: usize = 30;
const BULK_MODES: usize = 5;

/// Draws `found`, which is a result on `graph`.
///
/// # Errors
///
/// If `found` does not fit the graph, or the spectrum cannot be found.
pub fn picture(graph: &Graph, found: &Detection, seed: u64) -> Result<Figure, Error> {
    let (nodes, edges) = (graph.node_count(), graph.edge_count());
    sbm_core::Error::check_length("labels", nodes, found.partition().node_count())?;
    let groups = found.communities() - found.fragments();
    let verdict = match (found.verdict(), found.pattern()) {
        (Verdict::Structure, _) if groups == 0 => format!("{} fragments", found.fragments()),
        (Verdict::Structure, Pattern::Communities) => format!("{groups} communities"),
        (Verdict::Structure, Pattern::Roles) => format!("{groups} roles"),
        (Verdict::TooSmall, _) => "Too little to tell".into(),
        (Verdict::Random, _) => "No structure".into(),
    };
    let figure = Figure::new([adjacency(graph, found), spectrum(graph, found, seed)?]);
    Ok(figure
        .panel_size(440, 440)
        .title(format!("{verdict} among {nodes} nodes and {edges} edges")))
}

fn adjacency(graph: &Graph, found: &Detection) -> Panel {
    let (coarsest, partition) = (&found.levels()[0], found.partition());
    // Within a community the order is random, so that only the model shows.
    let mut order: Vec<usize> = partition.assigned().map(|(node, _)| node).collect();
    let sizes = partition.sizes();
    order.sort_by_cached_key(|&node| {
        (
            coarsest[node],
            Reverse(sizes[partition[node] as usize]),
            partition[node],
            mix(0, node as u64),
        )
    });
    let dense_enough = (graph.targets().len() * found.communities() / LEAST_ARCS_PER_CELL).isqrt();
    let cells =
        if order.len() <= MOST_CELLS { order.len() } else { dense_enough.clamp(24, MOST_CELLS) };
    let (mut cell_of, mut members) = (vec![None; graph.node_count()], vec![0.0; cells]);
    for (position, &node) in order.iter().enumerate() {
        let cell = position * cells / order.len();
        (cell_of[node], members[cell]) = (Some(cell), members[cell] + 1.0);
    }
    let mut density = vec![0.0; cells * cells];
    for (node, row) in (0..graph.node_count()).filter_map(|node| Some((node, cell_of[node]?))) {
        for (arc, (other, weight)) in graph.arcs(node).zip(graph.weighted_neighbors(node)) {
            // An edge that points one way is drawn only in the row of its sender.
            let share = 1 + graph.headings().map_or(0, |headings| headings[arc]);
            if let Some(column) = cell_of[other] {
                density[row * cells + column] +=
                    f64::from(weight) * f64::from(share) / (members[row] * members[column]);
            }
        }
    }
    let mean = density.iter().map(|density| density.abs()).sum::<f64>() / density.len() as f64;
    density.iter_mut().for_each(|density| *density /= mean);
    // A few very dense cells would leave all the others white.
    let mut filled: Vec<f64> =
        density.iter().map(|density| density.abs()).filter(|&density| density > 0.0).collect();
    filled.sort_by(f64::total_cmp);
    let top = filled.get(filled.len() * 97 / 100).map_or(2.0, |&high| high.max(2.0));

    let side = order.len() as f64;
    let map = HeatMap::new(cells, density.into_iter().map(|density| density.clamp(-top, top)))
        .extent((0.0, side), (0.0, side));
    let map = match found.model().is_signed {
        true => map.colors(Axis::new("from enmity to friendship").range(-top, top)).around_white(),
        false => map.colors(Axis::new("density over the mean").range(0.0, top)).on_white(),
    };
    let order = if found.pattern() == Pattern::Roles { "role" } else { "community" };
    let [columns, rows] = graph
        .headings()
        .map_or(["nodes"; 2], |_| ["receivers", "senders"])
        .map(|what| Axis::new(format!("{what} in {order} order")));
    Panel::new(columns.range(0.0, side), rows.range(side, 0.0))
        .title("Adjacency matrix")
        .heat_map(map)
}

fn spectrum(graph: &Graph, found: &Detection, seed: u64) -> Result<Panel, Error> {
    let shown = (found.communities() - found.fragments() + BULK_MODES)
        .min(MOST_MODES)
        .min(graph.node_count());
    let edges = Annotated::unmarked(graph);
    let lowest = BetheHessian::new(&edges).seed(seed).lowest(shown, 0.01)?;
    let on = |side: Side| found.spectrum().iter().filter(move |mode| mode.side == side);
    // Both lists bound the eigenvalues from above, so the lower of each pair is the better one.
    let mut assortative = lowest.modes().to_vec();
    for (mode, earlier) in assortative.iter_mut().zip(on(Side::Assortative)) {
        *mode = if earlier.eigenvalue < mode.eigenvalue { *earlier } else { *mode };
    }
    let dots = |modes: &[Mode], label: &str, color| {
        let points = (1..).zip(modes).map(|(rank, mode)| (f64::from(rank), mode.eigenvalue));
        Series::dots(points).radius(4.0).color(Color::group(color)).label(label)
    };
    let ranks = (1..=shown).filter(|rank| shown <= 12 || rank % 5 == 0);
    let ranks = Axis::new("rank").ticks(ranks.map(|rank| (rank as f64, rank.to_string())));
    let note = match (graph.weights(), graph.headings(), graph.layers()) {
        (None, None, None) => "One below zero reflects the degrees. Each further one is structure.",
        _ => "Of the bare edges. Weights, signs, direction and layers may show more.",
    };
    let mut panel = Panel::new(ranks, Axis::new("eigenvalue"))
        .title("Lowest eigenvalues of the Bethe Hessian")
        .note(note)
        .series(Series::horizontal(0.0).label("edge of a random graph's bulk"))
        .series(dots(&assortative, "assortative", 0));
    let disassortative: Vec<Mode> = on(Side::Disassortative).take(shown).copied().collect();
    if !disassortative.is_empty() {
        panel = panel.series(dots(&disassortative, "disassortative", 1));
    }
    Ok(panel)
}
