//! What was found, in a few sentences for a person.

use sbm_detect::{Detection, Method, Pattern, Refinement, Verdict};

const SIZES_SHOWN: usize = 8;
/// Odds of 20 to 1, in nats.
const MODERATE: f64 = 3.0;

/// The groups, the verdict, the levels and the notes, a sentence each. `guided` says whether the
/// search had known labels.
pub fn summary(found: &Detection, guided: bool) -> Vec<String> {
    let mut sizes = found.partition().sizes();
    sizes.retain(|&size| size > 0);
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let (fragments, main) = (found.fragments(), sizes.len() - found.fragments());
    let is_divided =
        found.confidence().iter().filter(|p| !p.is_nan()).count() == sizes.iter().sum::<usize>();
    let mut pieces = found.fragment_sizes().iter().peekable();
    let own: Vec<usize> =
        sizes.iter().copied().filter(|size| pieces.next_if_eq(&size).is_none()).collect();
    let mut lines = Vec::new();
    if main > 1 || main == 1 && found.has_structure() {
        let noun = match (found.pattern(), main) {
            (Pattern::Roles, _) => "roles",
            (_, 1) => "community",
            _ => "communities",
        };
        let route = if is_divided {
            route(found)
        } else {
            "one for each separate piece of the graph".into()
        };
        lines.push(format!("found {main} {noun} {}, {route}", list(&own)));
    }
    if fragments > 0 {
        let (each, pieces) =
            (list(found.fragment_sizes()), if fragments == 1 { "fragment" } else { "fragments" });
        lines.push(format!(
            "found {fragments} {pieces} {each}: small detached pieces, each a community of its own"
        ));
    }
    if found.pattern() == Pattern::Roles && main > 1 {
        lines.push("these are roles and not communities: nodes of one role link to the same kinds of node, and may avoid one another".into());
    }
    lines.extend(match found.verdict() {
        Verdict::Structure => found.proof().is_none().then(|| evidence(found)),
        _ if main == 0 => None,
        Verdict::TooSmall => Some("the graph is too small to tell structure from chance, so this is only its best partition".into()),
        Verdict::Random if guided => Some("by itself the graph looks random, so the result rests on the known labels".into()),
        Verdict::Random if is_divided && main > 1 => Some("the graph looks random, so these communities may be no better than a guess".into()),
        Verdict::Random if main > 1 => Some("no piece shows more structure than chance gives a graph with the same degrees".into()),
        Verdict::Random => Some("the graph looks random: it shows no more structure than chance gives a graph with the same degrees, so its nodes form one community".into()),
    });
    if let [coarse, fine] = found.levels() {
        let given = if coarse == found.partition() { "coarse" } else { "fine" };
        let [coarse, fine] = [coarse, fine].map(|level| level.occupied() - fragments);
        lines.push(format!("there are two levels, of {coarse} and of {fine} communities, and this is the {given} one"));
    }
    let unassigned = found.partition().node_count() - sizes.iter().sum::<usize>();
    lines.extend((unassigned > 0).then(|| format!("nodes without a community: {unassigned}")));
    lines.extend(found.notes().iter().map(|note| format!("note: {note}")));
    if !found.winner().converged && found.proof().is_none() {
        lines.push(
            "note: the search was cut off before it came to rest, so the confidences are rough"
                .into(),
        );
    }
    lines
}

fn list(sizes: &[usize]) -> String {
    let shown: Vec<_> = sizes.iter().take(SIZES_SHOWN).map(usize::to_string).collect();
    match sizes {
        [first, .., last] if first == last => format!("of {first} nodes each"),
        [.., last] if sizes.len() > SIZES_SHOWN => {
            format!("of {}, ... down to {last} nodes", shown.join(", "))
        }
        _ => format!("of {} nodes", shown.join(", ")),
    }
}

fn route(found: &Detection) -> String {
    let method = match found.winner().method {
        Method::Bethe => "the Bethe Hessian".into(),
        Method::Triplet => "the triplet embedding".into(),
        Method::Multilevel => "multilevel moves".into(),
        Method::Spread => "spreading the given labels".into(),
        other => format!("the {other} method"),
    };
    match found.winner().refinement {
        Refinement::BeliefPropagation => format!("by {method} and belief propagation"),
        Refinement::Majority => format!("by {method} and the majority rule"),
        Refinement::Moves => format!("by {method} and block moves"),
        _ => format!("by {method}"),
    }
}

fn evidence(found: &Detection) -> String {
    let nats = found.winner().evidence.nats();
    let strength = match nats {
        100.0.. => format!("overwhelming, {nats:.0} nats against a random graph"),
        10.0.. => format!("strong, {nats:.0} nats against a random graph"),
        MODERATE.. => format!("moderate, {nats:.0} nats against a random graph"),
        _ => "the graph is not random, but other borders would fit it about as well".into(),
    };
    let model = found.model();
    let groups = if found.pattern() == Pattern::Roles { "roles" } else { "communities" };
    let closer = if model.is_signed { "friendlier" } else { "heavier" };
    let findings = [
        (model.tilt.slope > 0.0, format!("; edges inside {groups} are {closer}")),
        (model.tilt.by_layer, format!("; some layers stay inside {groups} more than others")),
        (
            model.by_direction > MODERATE,
            format!("; edges between {groups} run one way more than the other"),
        ),
    ];
    let weights: String =
        findings.into_iter().filter(|found| found.0).map(|found| found.1).collect();
    let sure = mean_confidence(found)
        .map_or_else(String::new, |mean| format!("; mean confidence {mean:.2}"));
    format!("evidence: {strength}{weights}{sure}")
}

/// Over the nodes that have one. Fragments alone do not make one.
pub(crate) fn mean_confidence(found: &Detection) -> Option<f64> {
    let known = found.confidence().iter().filter(|confidence| !confidence.is_nan());
    let (sum, count) = known.fold((0.0, 0), |sums, &p| (sums.0 + f64::from(p), sums.1 + 1));
    (count > 0 && count == found.partition().assigned().count()).then(|| sum / count as f64)
}
