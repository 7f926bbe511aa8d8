//! Adaptive questions: few are asked, none twice, and the error that is claimed is true.

use std::collections::HashSet;

use rand::prelude::*;
use sbm_core::{Graph, KnownLabels, Partition, Scores, random};
use sbm_detect::Detector;
use sbm_detect::ask::{Answer, Error, Settings, Status, Survey};
use sbm_gen::Planted;
use sbm_tests::surveys::{Oracle, Outcome};

fn survey(oracle: &Oracle, settings: Settings) -> Survey {
    Survey::new(oracle.truth.node_count(), settings).unwrap()
}

fn finished(oracle: &Oracle, survey: Survey) -> Outcome {
    let outcome = oracle.run(survey, |_| Ok(())).unwrap();
    let pairs: HashSet<_> = outcome.log.iter().map(|&(a, b, _)| (a.min(b), a.max(b))).collect();
    assert_eq!(pairs.len(), outcome.log.len());
    outcome
}

fn plain(oracle: &Oracle) -> Outcome {
    finished(oracle, survey(oracle, Settings::default()))
}

#[test]
fn few_questions_reach_the_error_that_was_asked_for() {
    for (groups, error, most) in [(2, 0.01, 11.5), (5, 0.01, 31.0), (2, 0.1, 8.0)] {
        let oracle = Oracle::even(4_000, groups, [0.7, 0.3], 1);
        let Outcome { status, rounds, log, found } =
            finished(&oracle, survey(&oracle, Settings { error, ..Settings::default() }));
        assert!(
            status == Status::Done && rounds <= 100 && log.len() as f64 <= most * 4_000.0,
            "{rounds} rounds, {}",
            log.len()
        );
        assert!(oracle.error(&found) <= 2.0 * error, "{}", oracle.error(&found));
        let [inside, across] = found.rates.unwrap();
        assert!((inside - 0.7).abs() < 0.03 && (across - 0.3).abs() < 0.03);
    }
}

#[test]
fn rare_yeses_unequal_groups_and_many_groups_are_found() {
    let mut rng = random::stream(1, "sizes", 0);
    let skewed =
        Partition::new((0..1_500).map(|_| (10.0 * rng.r#gen::<f64>().powi(3)) as u32).collect());
    let oracles = [
        Oracle::even(800, 2, [0.15, 0.05], 2),
        Oracle { truth: skewed, rates: [0.9, 0.1], seed: 3 },
        Oracle::even(600, 30, [0.95, 0.05], 4),
        Oracle::even(300, 3, [1.0, 0.0], 5),
    ];
    for oracle in oracles {
        let Outcome { status, found, .. } = plain(&oracle);
        assert!(
            status == Status::Done && oracle.error(&found) <= 0.02,
            "{:?}: {}",
            oracle.rates,
            oracle.error(&found)
        );
    }
}

#[test]
fn noise_is_reported_as_such() {
    for (rate, seed) in [(0.5, 1), (0.07, 2), (0.5, 3), (0.9, 4)] {
        let Outcome { status, found, .. } = plain(&Oracle::even(200, 2, [rate; 2], seed));
        assert!(
            status == Status::Exhausted && found.rates.is_none() && found.expected_error.is_none(),
            "{rate}"
        );
        assert!(found.confidence.iter().all(|confidence| confidence.is_nan()));
    }
}

#[test]
fn a_hint_finds_duplicates_and_a_false_one_does_no_harm() {
    let (oracle, hint) = Oracle::duplicates(2_000, 1);
    let Outcome { log, found, .. } =
        finished(&oracle, survey(&oracle, Settings::default()).hint(&hint).unwrap());
    assert!(log.len() <= 8_000 && oracle.scores(&found).ari >= 0.98, "{}", log.len());

    let sample =
        Planted::default().nodes(2_000).communities(5).degree(8.0).snr(6.0).sample().unwrap();
    let oracle = Oracle { truth: sample.truth, rates: [0.9, 0.1], seed: 2 };
    let with =
        |hint: &Graph| finished(&oracle, survey(&oracle, Settings::default()).hint(hint).unwrap());
    let (helped, misled) = (with(&sample.graph), with(&hint));
    assert!(helped.log.len() < plain(&oracle).log.len());
    assert!([helped, misled].iter().all(|outcome| oracle.error(&outcome.found) <= 0.02));
}

#[test]
fn a_hint_of_near_neighbours_neither_floods_nor_shatters_the_groups() {
    for (groups, seed) in [(3, 1), (8, 2), (20, 3), (20, 4)] {
        let oracle = Oracle::even(1_000, groups, [0.9, 0.1], seed);
        let near = |members: Vec<u32>| {
            [1, 7, 8].map(|step| {
                members.windows(step + 1).map(|run| (run[0], run[step])).collect::<Vec<_>>()
            })
        };
        let hint = Graph::from_edges(
            1_000,
            &oracle.truth.members().into_iter().flat_map(near).flatten().collect::<Vec<_>>(),
        )
        .unwrap();
        let Outcome { log, found, .. } =
            finished(&oracle, survey(&oracle, Settings::default()).hint(&hint).unwrap());
        assert!(
            oracle.error(&found) < 0.05 && log.len() < plain(&oracle).log.len(),
            "{groups}: {}",
            oracle.error(&found)
        );
    }
}

#[test]
fn the_log_is_all_that_a_survey_needs_in_any_order() {
    let oracle = Oracle::even(2_000, 3, [0.8, 0.2], 6);
    let mut log = plain(&oracle).log;
    for _ in 0..2 {
        let mut resumed = survey(&oracle, Settings::default());
        log.iter().for_each(|&(a, b, answer)| resumed.tell(a, b, answer).unwrap());
        assert!(
            oracle.error(&resumed.findings().unwrap()) <= 0.02,
            "{}",
            oracle.error(&resumed.findings().unwrap())
        );
        log.sort_by_key(|row| (row.0, row.1));
    }
}

#[test]
fn budgets_rounds_and_the_most_groups_are_kept() {
    let oracle = Oracle::even(500, 4, [0.9, 0.1], 7);
    for budget in [0, 1, 61, 900] {
        let Outcome { status, log, rounds, .. } = finished(
            &oracle,
            survey(
                &oracle,
                Settings { budget: Some(budget), round: Some(50), ..Settings::default() },
            ),
        );
        assert!(status == Status::OutOfBudget && log.len() == budget && rounds >= budget / 50);
    }
    for groups in [2, 4] {
        let found = finished(
            &oracle,
            survey(&oracle, Settings { groups: Some(groups), ..Settings::default() }),
        )
        .found;
        assert_eq!(found.partition.occupied(), groups);
    }
}

#[test]
fn an_item_that_is_always_skipped_is_given_up() {
    let (oracle, mut skipped) = (Oracle::even(300, 3, [0.95, 0.05], 8), 0);
    let mut survey = survey(&oracle, Settings { error: 0.002, ..Settings::default() });
    while let (Status::Asking, pairs) = survey.next_round().unwrap() {
        for (a, b) in pairs {
            skipped += usize::from(a.min(b) == 0);
            survey
                .tell(a, b, if a.min(b) == 0 { Answer::Skip } else { oracle.answer(a, b) })
                .unwrap();
        }
    }
    assert!(skipped < 40 && survey.findings().unwrap().partition.get(0).is_none(), "{skipped}");
}

#[test]
fn tiny_surveys_end_and_bad_input_is_an_error() {
    for (items, groups) in (2..25).flat_map(|items| [1, 2, 5, items].map(|groups| (items, groups)))
    {
        let oracle = Oracle::even(items, groups, [1.0, 0.0], 9);
        let found = plain(&oracle).found;
        assert!(oracle.error(&found) <= 0.1, "{items} in {groups}: {:?}", found.partition.sizes());
    }
    assert!(matches!(Survey::new(1, Settings::default()), Err(Error::TooFewItems)));
    assert!(matches!(
        Survey::new(5, Settings { error: f64::NAN, ..Settings::default() }),
        Err(Error::Target(_))
    ));
    let mut survey = Survey::new(5, Settings::default()).unwrap();
    assert!(survey.tell(2, 2, Answer::Yes).is_err() && survey.tell(0, 5, Answer::No).is_err());
}

#[test]
fn the_questions_are_the_same_at_any_thread_count() {
    let oracle = Oracle::even(1_500, 3, [0.8, 0.2], 10);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| plain(&oracle).log)
    };
    assert!(on(1) == on(4));
}

#[test]
fn suggested_labels_leave_fewer_errors_than_random_ones() {
    let mut errors = [0.0; 2];
    for seed in 0..5 {
        let sample =
            Planted::default().nodes(4_000).degree(5.0).snr(2.2).seed(seed).sample().unwrap();
        let suggested = Detector::default()
            .detect(&sample.graph)
            .unwrap()
            .suggestions(&sample.graph, None, 200)
            .unwrap();
        for (errors, nodes) in errors.iter_mut().zip([suggested, (0..200).collect()]) {
            let known = KnownLabels::new(
                (0..4_000).map(|node| nodes.contains(&node).then(|| sample.truth[node as usize])),
            );
            let found = Detector::default().known(&known).detect(&sample.graph).unwrap();
            *errors += 1.0 - Scores::new(found.partition(), &sample.truth).unwrap().accuracy;
        }
    }
    assert!(errors[0] < 0.85 * errors[1], "{errors:?}");
}
