//! The summary as JSON, with the fitted model.

use sbm_convex::Solution;
use sbm_core::{EdgeSource, Rows};
use sbm_detect::{Attempt, Detection, Pattern, Proof, Side, Verdict};
use sbm_io::{Names, name_new_classes};
use sbm_model::{Blocks, KindFit, Pooled};
use serde_json::{Map, Value, json};

use crate::Error;
use crate::summary::mean_confidence;

/// Everything about `found`, which is a result on `edges`. It takes one pass over them, and one for
/// each sign and each of the `layers`, which are named in the order of their numbers.
///
/// # Errors
///
/// If `found` does not fit the edges, or they cannot be read.
pub fn report(
    found: &Detection,
    edges: &dyn EdgeSource,
    class_names: Option<&Names>,
    layers: &[String],
) -> Result<Value, Error> {
    let named = class_names.map(|names| name_new_classes(names, found.partition()));
    let partition = named.as_ref().map_or(found.partition(), |(_, partition)| partition);
    // For each community that has a member, in the order of its name: its number in the model.
    let mut numbers = vec![None; partition.community_count()];
    for (node, community) in partition.assigned() {
        numbers[community as usize] = Some(found.partition()[node] as usize);
    }
    let (used, numbers): (Vec<usize>, Vec<usize>) =
        numbers.into_iter().enumerate().filter_map(|(name, number)| Some((name, number?))).unzip();
    let name = |&community: &usize| match &named {
        Some((names, _)) => json!(names.text(community)),
        None => json!(community),
    };
    let seconds = found
        .phases()
        .iter()
        .map(|(phase, time)| (phase.to_string(), json!(time.as_micros() as f64 / 1e6)));
    let spectrum = found.spectrum().iter().map(|mode| {
        json!({"eigenvalue": mode.eigenvalue, "residual": mode.residual, "assortative": mode.side == Side::Assortative})
    });
    let (winner, sizes) = (found.winner(), partition.sizes());
    let mut report = json!({
        "communities": used.len(),
        "fragments": found.fragments(),
        "structure": found.has_structure(),
        "verdict": match found.verdict() {
            Verdict::Structure => "structure",
            Verdict::Random => "random",
            Verdict::TooSmall => "too small to tell",
        },
        "roles": found.pattern() == Pattern::Roles,
        "method": winner.method,
        "refinement": winner.refinement,
        "converged": winner.converged,
        "evidence": winner.evidence.nats(),
        "mean_confidence": mean_confidence(found),
        "modularity": Pooled::of(edges, found.partition())?.modularity(1.0),
        "names": used.iter().map(name).collect::<Value>(),
        "sizes": used.iter().map(|&community| sizes[community]).collect::<Value>(),
        "unassigned": partition.node_count() - sizes.iter().sum::<usize>(),
        "levels": found.levels().iter().map(|level| level.occupied()).collect::<Value>(),
        "notes": found.notes().iter().map(ToString::to_string).collect::<Value>(),
        "model": model(&found.model().blocks, &numbers),
        "spectrum": spectrum.collect::<Value>(),
        "attempts": found.attempts().iter().map(attempt).collect::<Value>(),
        "seconds": seconds.collect::<Map<_, _>>(),
    });
    if let Some(cover) = found.memberships() {
        let sizes = cover.sizes();
        report["sizes"] = numbers.iter().map(|&community| sizes[community]).collect();
        report["overlapping"] = cover.overlapping().into();
        report["memberships"] = sizes.iter().sum::<usize>().into();
    }
    report["model"]["weight_slope"] = found.model().tilt.slope.into();
    let kind = |name: &str,
                of_kind: &(dyn Fn(&Rows, usize) -> bool + Sync)|
     -> Result<Value, Error> {
        let KindFit { edges, inside, chance, evidence, .. } =
            KindFit::new(edges, found.partition(), of_kind)?;
        Ok(
            json!({"name": name, "edges": edges as u64, "inside": inside, "chance": chance, "evidence": evidence}),
        )
    };
    let layer = |(number, name): (u32, &String)| {
        kind(name, &|rows, arc| {
            rows.layers.is_some_and(|sets| sets[arc].unbounded_shr(number) & 1 == 1)
        })
    };
    report["layers"] = (0..).zip(layers).map(layer).collect::<Result<_, _>>()?;
    let signs =
        [("positive", false), ("negative", true)].into_iter().filter(|_| found.model().is_signed);
    let sign =
        |(name, is_negative)| kind(name, &|rows, arc| (rows.weight(arc) < 0.0) == is_negative);
    report["signs"] = signs.map(sign).collect::<Result<_, _>>()?;
    report["model"]["direction_evidence"] = found.model().by_direction.into();
    found.proof().inspect(|proof| add_proof(proof, &mut report));
    Ok(report)
}

fn attempt(attempt: &Attempt) -> Value {
    json!({
        "method": attempt.method,
        "refinement": attempt.refinement,
        "communities": attempt.communities,
        "evidence": attempt.evidence.nats(),
        "lower_bound": attempt.evidence.bound,
    })
}

fn model(blocks: &Blocks, groups: &[usize]) -> Value {
    let (volume, pooled) = (blocks.volume(), blocks.pooled());
    // A known node without edges makes a group that no count has seen. With direction a row is what a
    // group sends.
    let cell = |r: usize, s: usize| {
        let (edges, expected) = match r.max(s) < blocks.groups() {
            true if blocks.is_directed() && r != s => {
                (blocks.pointing(r, s), blocks.chance(r, s) / volume)
            }
            true => (blocks.cell(r, s, volume).edges, blocks.cell(r, s, volume).expected),
            false => (0.0, 0.0),
        };
        [edges, edges / expected.max(f64::MIN_POSITIVE)]
    };
    let matrix = |part: usize| {
        let row = |&r: &usize| groups.iter().map(|&s| cell(r, s)[part]).collect::<Value>();
        blocks.is_dense().then(|| groups.iter().map(row).collect::<Value>())
    };
    json!({
        "rate_inside": pooled.inside,
        "rate_between": pooled.between,
        "resolution": pooled.resolution(),
        "own_rates": groups.iter().map(|&r| cell(r, r)[1]).collect::<Value>(),
        "block_matrix": matrix(1),
        "block_edges": matrix(0),
    })
}

/// Adds `certified`, and the numbers behind it under the method's name.
fn add_proof(proof: &Proof, report: &mut Value) {
    report["certified"] = proof.is_certified().into();
    match *proof {
        Proof::Convex(Solution { lambda, objective, relaxation, bound, iterations, .. }) => {
            report["convex"] = json!({
                "lambda": lambda,
                "objective": objective,
                "relaxation": relaxation,
                "bound": bound,
                "iterations": iterations,
            });
        }
        Proof::Regular(Some(degrees)) => {
            report["regular"] =
                json!({ "d1": degrees.d1, "d2": degrees.d2, "above_bound": degrees.above_bound() });
        }
        _ => {}
    }
}
