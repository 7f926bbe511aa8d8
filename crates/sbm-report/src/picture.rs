//! The map, beside the adjacency matrix in community order and the spectrum.

use sbm_core::{Annotated, Graph};
use sbm_detect::{Detection, Mode, Pattern, Side, Verdict};
use sbm_plot::{Axis, Color, Figure, HeatMap, Panel, Series};
use spectral_bh::BetheHessian;

use crate::matrix::Matrix;
use crate::{Error, Named};

const MOST_MODES: usize = 30;
const BULK_MODES: usize = 5;

impl Named<'_> {
    /// Draws a small graph with its names, or a large one as a map of its communities.
    ///
    /// # Errors
    ///
    /// If the graph is streamed, or its spectrum cannot be found.
    pub fn picture(&self, seed: u64) -> Result<Figure, Error> {
        let (found, graph) = (self.found, self.edges.in_memory().ok_or(Error::Streamed)?);
        let (nodes, edges) = (graph.node_count(), graph.edge_count());
        let groups = found.communities() - found.fragments();
        let verdict = match (found.verdict(), found.pattern()) {
            _ if found.communities() == 0 => "No communities".into(),
            _ if groups == 0 => format!("{} fragments", found.fragments()),
            (Verdict::Structure, Pattern::Communities) => format!("{groups} communities"),
            (Verdict::Structure, Pattern::Roles) => format!("{groups} roles"),
            (Verdict::TooSmall, _) => "Too little to tell".into(),
            (Verdict::Random, _) => "No structure".into(),
        };
        let figure = Figure::new([adjacency(graph, found), spectrum(graph, found, seed)?]);
        let shared =
            found.memberships().map(|cover| cover.overlapping()).filter(|&nodes| nodes > 0);
        let caption = shared.map(|nodes| format!("Nodes in several communities: {nodes}. Each is drawn in its first; the page (.html) shows all."));
        Ok(caption
            .into_iter()
            .fold(figure, Figure::caption)
            .columns(1)
            .sketch(self.sketch(graph)?)
            .panel_size(380, 380)
            .title(format!("{verdict} among {nodes} nodes and {edges} edges")))
    }
}

fn adjacency(graph: &Graph, found: &Detection) -> Panel {
    let Matrix { nodes, firsts, density, top } = Matrix::new(graph, found);
    let side = nodes as f64;
    let map = HeatMap::new(firsts.len(), density).extent((0.0, side), (0.0, side));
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
