//! Classes from a few known nodes, without a model of the graph.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use sbm_core::memory::filled;
use sbm_core::{EdgeSource, KnownLabels, Partition, Rows, UNASSIGNED, progress};

use crate::Error;
use crate::error::checked_start;

/// The chance that a walk goes on. Its mean length of 20 reaches across most communities.
const PERSISTENCE: f32 = 0.95;
/// Three mean lengths.
const STEPS: usize = (3.0 / (1.0 - PERSISTENCE)).round() as usize;
/// Scores are raised to this power to make them about as sharp as probabilities.
const SHARPNESS: i32 = 4;
const LANES: usize = 8;

type Lanes = [f32; LANES];

/// Gives each node the class whose known nodes reach it most by random walks (personalised
/// PageRank), and a rough probability for it. This suits classes that are not blocks of the graph:
/// unlike a block model, it does not drift towards the groups that the edges prefer.
///
/// Takes O(m·k) time and 8k bytes a node for k classes. Components without a known node stay
/// unassigned. Fails if `known` does not fit the graph.
pub fn diffuse(
    graph: &dyn EdgeSource,
    known: &KnownLabels,
) -> Result<(Partition, Vec<f32>), Error> {
    let classes = checked_start(graph, known.partition(), None)?.community_count();
    let width = classes.div_ceil(LANES).max(1);
    let table = || filled([0.0; LANES], graph.node_count() * width);
    let (mut scores, mut next) = (table(), table());
    let strengths = graph.per_node(|rows, node| rows.strength(node))?;
    for step in 0..STEPS {
        average(graph, width, &scores, &mut next, PERSISTENCE)?;
        for (node, class) in known.partition().assigned() {
            next.as_flattened_mut()[node * width * LANES + class as usize] +=
                strengths[node].max(1e-6).recip();
        }
        std::mem::swap(&mut scores, &mut next);
        progress::step("diffusion", step + 1, Some(STEPS));
    }

    // Halfway, on a log scale, between trusting the classes' sample sizes and ignoring them.
    let sizes = known.partition().sizes();
    let balance: Vec<f32> = sizes.iter().map(|&size| (size.max(1) as f32).sqrt().recip()).collect();
    scores
        .as_flattened_mut()
        .par_chunks_mut(width * LANES)
        .enumerate()
        .with_min_len(1024)
        .for_each(|(node, row)| {
            row.iter_mut().zip(&balance).for_each(|(score, balance)| *score *= balance);
            if let Some(class) = known.get(node) {
                row.fill(0.0);
                row[class as usize] = 1.0;
            }
            normalise(row);
            row.iter_mut().for_each(|score| *score = score.powi(SHARPNESS));
            normalise(row);
        });
    // One vote among neighbours evens out what single known nodes have skewed.
    average(graph, width, &scores, &mut next, 2.0 / 3.0)?;
    let rows =
        next.as_flattened().chunks(width * LANES).zip(scores.as_flattened().chunks(width * LANES));
    let (labels, confidence): (Vec<u32>, Vec<f32>) = rows
        .enumerate()
        .map(|(node, (votes, own))| {
            let shares = (0..).zip(votes.iter().zip(own).map(|(votes, own)| votes + own / 3.0));
            let best = shares
                .fold((UNASSIGNED, 0.0), |best, next| if next.1 > best.1 { next } else { best });
            known.get(node).map_or(best, |class| (class, 1.0))
        })
        .unzip();
    // Nodes further away than the walks went follow the nearest that they reached.
    let partition = crate::spread(graph, &Partition::new(labels))?;
    let floor = |(node, share): (usize, f32)| {
        partition.get(node).map_or(f32::NAN, |_| share.clamp(1.0 / classes as f32, 1.0))
    };
    let confidence = confidence.into_iter().enumerate().map(floor).collect();
    Ok((partition, confidence))
}

/// `next` ← `factor` times the weighted mean of the neighbours' rows.
fn average(
    graph: &dyn EdgeSource,
    width: usize,
    table: &[Lanes],
    next: &mut [Lanes],
    factor: f32,
) -> Result<(), sbm_core::Error> {
    graph.scan(&mut |rows| {
        let chunks = rows.pieces(1 << 14);
        Rows::share(&chunks, next, width).into_par_iter().zip(&chunks).for_each(|(piece, rows)| {
            dispatch!(Level::new(), _ => for (row, node) in piece.chunks_exact_mut(width).zip(rows.nodes()) {
                let scale = factor / rows.strength(node).max(f32::MIN_POSITIVE);
                for (part, slot) in row.iter_mut().enumerate() {
                    let mut sum = [0.0; LANES];
                    for arc in rows.arcs(node) {
                        let other = table[rows.targets[arc] as usize * width + part];
                        sum.iter_mut().zip(other).for_each(|(sum, x)| *sum += rows.pull(arc) * x);
                    }
                    *slot = sum.map(|sum| sum * scale);
                }
            });
        });
    })
}

fn normalise(row: &mut [f32]) {
    let total = row.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    row.iter_mut().for_each(|share| *share /= total);
}
