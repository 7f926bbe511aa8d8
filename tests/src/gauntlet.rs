//! Every family of graphs under every law of weight, at rising sizes and with each flag.

use std::panic::{AssertUnwindSafe, catch_unwind};

use sbm_core::{EdgeSource, Graph, KnownLabels, Partition, Scores};
use sbm_detect::{Attempt, Detection, Detector, Method, Pattern, Refinement};

use crate::families::{Family, Truth};
use crate::{Law, Streamed};

/// Smaller graphs are only checked for what holds at any size.
const TELLING: u32 = 2_000;
/// Every graph of up to this many edges is also searched for roles.
const ROLES_EDGES: usize = 2_500;
/// A loss of AMI that is more than one draw differs from the next.
const SLACK: f64 = 0.1;
/// Clearly more evidence: by this share, and by this many nats.
const CLEARLY: (f64, f64) = (0.05, 20.0);

/// What a run of the gauntlet has found.
#[derive(Debug, Default)]
pub struct Findings {
    /// The calls of the detector.
    pub runs: usize,
    /// The graphs without structure.
    pub noise: usize,
    /// Those of them that were said to have some.
    pub false_alarms: Vec<String>,
    /// Every broken promise.
    pub faults: Vec<String>,
}

impl Findings {
    /// Both together.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        (self.runs, self.noise) = (self.runs + other.runs, self.noise + other.noise);
        self.false_alarms.extend(other.false_alarms);
        self.faults.extend(other.faults);
        self
    }

    /// Whether there is no fault, and at most 2% of the noise raised an alarm.
    pub fn pass(&self) -> bool {
        self.faults.is_empty() && 50 * self.false_alarms.len() <= self.noise
    }
}

/// Runs one family under one law at each of the rising `sizes`, in edges.
pub fn run(family: &Family, law: Law, sizes: &[u32], seed: u64) -> Findings {
    let (mut findings, mut best) = (Findings::default(), 0.0_f64);
    for &size in sizes {
        let seed = sbm_core::random::mix(seed, (law as u64) << 32 | u64::from(size));
        let (graph, truth) = family.sample(size, law, seed);
        let name = format!("{}, {law:?}, {size} edges, seed {seed}", family.name);
        let usual = Detector::default().roles(family.roles);
        let mut trial = Trial { graph: &graph, usual: &usual, name, findings: &mut findings };
        let Some(found) = trial.detect("no flags", usual.clone()) else { continue };
        match &truth {
            Truth::Noise => {
                trial.findings.noise += 1;
                trial
                    .findings
                    .false_alarms
                    .extend(found.has_structure().then(|| trial.name.clone()));
            }
            Truth::Planted(truth) if size >= TELLING => {
                let quality = ami(found.partition(), truth);
                trial.expect(found.has_structure() && quality > 0.7, format!("AMI {quality:.3}"));
                trial.expect(
                    quality > best - SLACK,
                    format!("AMI fell from {best:.3} to {quality:.3}"),
                );
                best = best.max(quality);
                let unweighted = usual
                    .detect(&family.sample(size, Law::None, seed).0)
                    .map_or(0.0, |found| ami(found.partition(), truth));
                trial.expect(
                    quality > unweighted - SLACK,
                    format!("weights cost {:.3}", unweighted - quality),
                );
            }
            _ => {}
        }
        trial.compare_methods(&found);
        trial.compare_streamed(&found, &truth, size >= TELLING);
        trial.try_flags(&found);
    }
    findings
}

/// Whether every community is in one piece. It is counted here by flooding, apart from the product.
pub fn is_connected(graph: &Graph, partition: &Partition) -> bool {
    let (mut seen, mut pieces) = (vec![false; graph.node_count()], 0);
    for (first, label) in partition.assigned() {
        let mut open = Vec::from_iter((!seen[first]).then_some(first));
        (seen[first], pieces) = (true, pieces + open.len());
        while let Some(node) = open.pop() {
            let alike = graph
                .neighbors(node)
                .iter()
                .map(|&v| v as usize)
                .filter(|&v| partition[v] == label);
            open.extend(alike.filter(|&other| !std::mem::replace(&mut seen[other], true)));
        }
    }
    pieces == partition.occupied()
}

/// The adjusted mutual information of two partitions of the same nodes.
pub fn ami(found: &Partition, truth: &Partition) -> f64 {
    Scores::new(found, truth).map_or(0.0, |scores| scores.ami)
}

struct Trial<'a> {
    graph: &'a Graph,
    /// The detector without flags, but for those that the family needs.
    usual: &'a Detector,
    name: String,
    findings: &'a mut Findings,
}

impl Trial<'_> {
    fn expect(&mut self, holds: bool, fault: String) {
        self.findings.faults.extend((!holds).then(|| format!("{}: {fault}", self.name)));
    }

    fn detect(&mut self, flags: &str, detector: Detector) -> Option<Detection> {
        self.detect_in(self.graph, flags, &detector)
    }

    /// One run, and the checks that hold for any.
    fn detect_in(
        &mut self,
        edges: &dyn EdgeSource,
        flags: &str,
        detector: &Detector,
    ) -> Option<Detection> {
        self.findings.runs += 1;
        let found = match catch_unwind(AssertUnwindSafe(|| detector.detect_streamed(edges))) {
            Ok(Ok(found)) => found,
            Ok(Err(error)) => return self.fail(format!("{flags}: {error}")),
            Err(_) => return self.fail(format!("{flags}: a panic")),
        };
        let (asked, known) = (detector.options().communities, flags.contains("known"));
        let count = found.communities();
        self.expect(
            asked.is_none_or(|asked| asked == count),
            format!("{flags}: {count} communities"),
        );
        // A given count may have to join components.
        let may_join = known || asked.is_some() && self.graph.components().community_count() > 1;
        let is_whole = may_join
            || found.pattern() == Pattern::Roles
            || is_connected(self.graph, found.partition());
        self.expect(is_whole, format!("{flags}: a community is in pieces"));
        let sure = |(node, _): (usize, u32)| found.confidence()[node];
        let is_sound = |p: f32| (0.0..=1.0001).contains(&p) || p.is_nan() && !found.has_structure();
        let sound = found.partition().assigned().map(sure).all(is_sound)
            && found.winner().evidence.nats().is_finite();
        self.expect(sound, format!("{flags}: a number is out of range"));
        Some(found)
    }

    fn fail(&mut self, fault: String) -> Option<Detection> {
        self.expect(false, fault);
        None
    }

    fn compare_methods(&mut self, found: &Detection) {
        let most = |found: &Detection| {
            // Roles that a search has passed over for communities are no answer of its own.
            let is_open = |attempt: &&Attempt| {
                attempt.pattern != Pattern::Roles || found.pattern() == Pattern::Roles
            };
            let bounds =
                found.attempts().iter().filter(is_open).map(|attempt| attempt.evidence.bound);
            bounds.fold(0.0, f64::max)
        };
        for method in [Method::Bethe, Method::Triplet, Method::Multilevel] {
            let Some(named) = self.detect(&format!("{method}"), Detector::default().method(method))
            else {
                continue;
            };
            let (own, other) = (most(found), most(&named));
            let fault = format!("{method} has {other:.0} nats, and the default {own:.0}");
            self.expect(other <= own * (1.0 + CLEARLY.0) + CLEARLY.1, fault);
        }
    }

    fn compare_streamed(&mut self, found: &Detection, truth: &Truth, is_telling: bool) {
        let Some(streamed) = self.detect_in(&Streamed(self.graph), "streamed", self.usual) else {
            return;
        };
        if let (Truth::Noise, true) = (truth, streamed.has_structure() && !found.has_structure()) {
            self.findings.false_alarms.push(format!("{}, streamed", self.name));
        } else if let (Truth::Planted(truth), true) = (truth, is_telling) {
            let gap = ami(found.partition(), truth) - ami(streamed.partition(), truth);
            self.expect(gap.abs() < SLACK, format!("streaming costs {gap:.3}"));
        } else if matches!(truth, Truth::Open) && is_telling {
            self.expect(
                streamed.verdict() == found.verdict(),
                "streaming changes the verdict".into(),
            );
        }
    }

    fn try_flags(&mut self, found: &Detection) {
        let linked: Vec<usize> =
            (0..self.graph.node_count()).filter(|&node| self.graph.degree(node) > 0).collect();
        for groups in [2, 7].into_iter().filter(|&groups| groups <= linked.len()) {
            let detector = Detector::default().communities(groups);
            self.detect_in(&Streamed(self.graph), &format!("streamed, -k {groups}"), &detector);
            self.detect(&format!("-k {groups}"), detector);
        }
        // The search for roles takes longest, and size is tried by the families that need it.
        for groups in [None, Some(linked.len().min(3))]
            .into_iter()
            .filter(|_| self.graph.edge_count() <= ROLES_EDGES)
        {
            self.detect(
                &format!("roles, {groups:?}"),
                Detector::default().roles(true).communities(groups),
            );
        }
        self.detect("resolution 1", Detector::default().resolution(1.0));
        for refinement in [Refinement::None, Refinement::Majority, Refinement::Moves] {
            self.detect(
                &format!("refined by {refinement}"),
                Detector::default().refinement(refinement),
            );
        }
        if let Some(deep) = self.detect("all levels", self.usual.clone().all_levels(true)) {
            self.expect(deep.partition() == found.partition(), "all levels: another answer".into());
            let is_whole =
                |level| deep.pattern() == Pattern::Roles || is_connected(self.graph, level);
            self.expect(deep.levels().iter().all(is_whole), "all levels: one is in pieces".into());
        }
        let limited = Detector::default().min_size(3).max_size(20);
        if let Some(limited) = self.detect("sizes", limited) {
            let sizes = limited.partition().sizes();
            self.expect(sizes.iter().all(|size| (3..=20).contains(size)), "sizes: not kept".into());
        }
        if let Some(again) = self.detect("from itself", self.usual.clone().start(found.partition()))
        {
            let agreement = ami(again.partition(), found.partition());
            self.expect(agreement > 1.0 - 2.0 * SLACK, format!("from itself: AMI {agreement:.3}"));
        }
        let mut classes = vec![None; self.graph.node_count()];
        (0..).zip(linked.iter().step_by(5)).for_each(|(i, &node)| classes[node] = Some(i % 2));
        let known = KnownLabels::new(classes);
        if let Some(guided) = self.detect("known", self.usual.clone().known(&known)) {
            let kept =
                known.partition().assigned().all(|(node, class)| guided.partition()[node] == class);
            self.expect(kept, "known: a known node has moved".into());
        }
    }
}
