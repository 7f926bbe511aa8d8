//! What was found, in a few sentences for a person.

use std::cmp::Reverse;

use sbm_core::Memberships;
use sbm_detect::{Detection, Method, Note, Pattern, Refinement, Verdict};
use sbm_model::Pooled;

use crate::named::shortened;
use crate::profile::Ties;
use crate::{Error, Found, Named};

const SIZES_SHOWN: usize = 8;
const COMMUNITIES_SHOWN: usize = 5;
/// Odds of 20 to 1, and of 20,000 to 1, in nats.
const MODERATE: f64 = 3.0;
const STRONG: f64 = 10.0;

impl Named<'_> {
    /// The groups, the verdict, the levels and the notes, a sentence each, and then the largest
    /// communities as lines of a table. `guided` says whether the search had known labels.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    pub fn summary(&self, guided: bool) -> Result<Vec<String>, Error> {
        let modularity = Pooled::of(self.edges, self.found.partition())?.modularity(1.0);
        Ok([findings(self.found, guided, modularity), self.largest()?].concat())
    }

    fn largest(&self) -> Result<Vec<String>, Error> {
        let partition = self.found.partition();
        let mut groups: Vec<_> = (0..)
            .zip(self.found.members(self.found.level()))
            .filter(|group| !group.1.is_empty())
            .collect();
        if groups.len() < 2 || self.found.verdict() == Verdict::Random {
            return Ok(Vec::new());
        }
        groups.sort_by_key(|group| Reverse(group.1.len()));
        groups.truncate(COMMUNITIES_SHOWN);
        let ties = Ties::new(self.edges, (partition, self.found.memberships()), |own| {
            groups.iter().any(|group| group.0 == own)
        })?;
        let row = |(number, members): &(u32, Vec<u32>)| {
            let central = ties
                .central(*number, members)
                .into_iter()
                .take(3)
                .map(|node| shortened(&self.node(node), 24));
            let inside = format!("{:.0}%", 100.0 * ties.share_inside(*number, members).max(0.0));
            let name = shortened(&self.community(self.found.level(), *number), 24);
            [name, members.len().to_string(), inside, central.collect::<Vec<_>>().join(", ")]
        };
        let header = ["community", "nodes", "edges inside", "central members"].map(String::from);
        let rows: Vec<_> = [header].into_iter().chain(groups.iter().map(row)).collect();
        let width = rows.iter().map(|row| row[0].chars().count()).max().unwrap_or(0);
        let line = |[name, nodes, inside, central]: &[String; 4]| {
            format!("  {name:<width$} {nodes:>8} {inside:>13}  {central}")
        };
        Ok(rows.iter().map(line).collect())
    }
}

pub(crate) fn findings(found: &Detection, guided: bool, modularity: f64) -> Vec<String> {
    let (mut sizes, assigned) = (
        found.memberships().map_or_else(|| found.partition().sizes(), Memberships::sizes),
        found.partition().assigned().count(),
    );
    sizes.retain(|&size| size > 0);
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let (fragments, main) = (found.fragments(), sizes.len() - found.fragments());
    let is_divided = found.confidence().iter().filter(|p| !p.is_nan()).count() == assigned;
    let mut pieces = found.fragment_sizes().into_iter().peekable();
    let own: Vec<usize> =
        sizes.iter().copied().filter(|size| pieces.next_if_eq(size).is_none()).collect();
    let is_cut = |note: &Note| matches!(note, Note::Divided { .. });
    let mut lines = Vec::new();
    if main > 1 || main == 1 && found.has_structure() {
        let noun = match (found.pattern(), main) {
            (Pattern::Roles, _) => "roles",
            (_, 1) => "community",
            _ => "communities",
        };
        let route = if found.notes().iter().any(is_cut) {
            "within the limit on size".into()
        } else if is_divided {
            route(found)
        } else {
            "one for each separate piece of the graph".into()
        };
        lines.push(format!("found {main} {noun} {}, {route}", list(&own, "nodes")));
    }
    if fragments > 0 {
        let (each, pieces) = (
            list(&found.fragment_sizes(), "nodes"),
            if fragments == 1 { "fragment" } else { "fragments" },
        );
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
        Verdict::Random if found.notes().iter().any(is_cut) => Some("the graph looks random, so only the limit on size divides it".into()),
        Verdict::Random if main > 1 => Some("no piece shows more structure than chance gives a graph with the same degrees".into()),
        Verdict::Random => Some("the graph looks random: it shows no more structure than chance gives a graph with the same degrees, so its nodes form one community".into()),
    });
    lines.extend(
        found
            .memberships()
            .filter(|_| main > 1)
            .map(|cover| overlap(cover, found.pattern(), assigned)),
    );
    if main > 1 {
        let homes = if found.memberships().is_some_and(|cover| cover.overlapping() > 0) {
            " with each node in its first community"
        } else {
            ""
        };
        let sure = mean_confidence(found)
            .map_or_else(String::new, |mean| format!("; mean confidence {mean:.2}"));
        lines.push(format!("modularity {modularity:.3}{homes}{sure}"));
    }
    let included = if fragments > 0 { ", fragments included" } else { "" };
    lines.extend(levels(found, &format!("communities{included}")));
    let unassigned = found.partition().node_count() - assigned;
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

fn overlap(cover: &Memberships, pattern: Pattern, assigned: usize) -> String {
    let most = (0..cover.node_count()).map(|node| cover.of(node).len()).max().unwrap_or(0);
    match cover.overlapping() {
        0 if pattern == Pattern::Roles => {
            "no overlap was sought, since each node has one role".into()
        }
        0 => "no node overlaps: one community for each describes the graph as well".into(),
        nodes => {
            let (subject, share) = (
                if nodes == 1 { "node overlaps" } else { "nodes overlap" },
                100.0 * nodes as f64 / assigned as f64,
            );
            format!(
                "{nodes} {subject} ({share:.1}%), with {}{most} communities",
                if most > 2 && nodes > 1 { "up to " } else { "" }
            )
        }
    }
}

/// How many `groups` each level has, if there are several.
pub(crate) fn levels(found: &impl Found, groups: &str) -> Option<String> {
    let (last, coarser) = found.levels().split_last().filter(|split| !split.1.is_empty())?;
    let counts: Vec<_> = coarser.iter().map(|level| level.occupied().to_string()).collect();
    let (counts, last, own) = (counts.join(", "), last.occupied(), found.level() + 1);
    Some(format!("found levels of {counts} and {last} {groups}; this is level {own}"))
}

pub(crate) fn list(sizes: &[usize], members: &str) -> String {
    let shown: Vec<_> = sizes.iter().take(SIZES_SHOWN).map(usize::to_string).collect();
    match sizes {
        [first, .., last] if first == last => format!("of {first} {members} each"),
        [.., last] if sizes.len() > SIZES_SHOWN => {
            format!("of {}, ... down to {last} {members}", shown.join(", "))
        }
        _ => format!("of {} {members}", shown.join(", ")),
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
        STRONG.. => "the structure is clear: chance would almost never give a graph like this",
        MODERATE.. => {
            "the structure is likely: chance would give a graph like this less than one time in 20"
        }
        _ => "the graph is not random, but other borders would fit it about as well",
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
    format!("{strength}{weights}")
}

/// Over the nodes that have one. Fragments alone do not make one.
pub(crate) fn mean_confidence(found: &Detection) -> Option<f64> {
    let known = found.confidence().iter().filter(|confidence| !confidence.is_nan());
    let (sum, count) = known.fold((0.0, 0), |sums, &p| (sums.0 + f64::from(p), sums.1 + 1));
    (count > 0 && count == found.partition().assigned().count()).then(|| sum / count as f64)
}
