//! The quick local formulas, against the posterior of the whole graph.

use sbm_core::{Tally, UNASSIGNED};
use sbm_gen::{Affiliation, CoverSample};

use super::*;

fn sample() -> CoverSample {
    Affiliation::default().nodes(300).communities(6).sample().unwrap()
}

#[test]
fn the_choices_of_a_node_are_differences_of_the_posterior() {
    let CoverSample { graph, truth } = sample();
    let observed = Observed::new(&graph).unwrap();
    let cover = Cover::new(&observed, &truth).unwrap();
    let (mut around, mut choices, before) =
        (Neighborhood::default(), Vec::new(), cover.log_posterior().unwrap());
    for node in 0..40 {
        around.gather(&cover, node);
        around.choices(&cover, truth.of(node), &mut choices);
        for &(group, odds) in
            choices.iter().filter(|choice| choice.0 != UNASSIGNED && choice.1.is_finite())
        {
            let mut moved = cover.clone();
            moved.assign(node, truth.of(node).iter().copied().chain([group]).collect());
            let (quick, exact) = (
                f64::from(odds - choices[choices.len() - 1].1),
                moved.log_posterior().unwrap() - before,
            );
            assert!((quick - exact).abs() < 0.3, "{node} into {group}: {quick} and {exact}");
        }
    }
}

#[test]
fn the_gain_of_a_change_is_a_difference_of_the_posterior() {
    let CoverSample { graph, truth } = sample();
    let (observed, members) = (Observed::new(&graph).unwrap(), truth.members());
    let cover = Cover::new(&observed, &truth).unwrap();
    let gone = |groups: &[u32]| {
        groups.iter().map(|&group| (group, members[group as usize].clone())).collect::<Vec<_>>()
    };
    let changes = [
        Change::new(
            gone(&[0, 1]),
            [Change::new(gone(&[0, 1]), Default::default()).nodes(), Vec::new()],
        ),
        Change::new(gone(&[2]), [members[2][..40].into(), members[2][30..].into()]),
        Change::new(Vec::new(), [(0..25).collect(), Vec::new()]),
    ];
    for mut change in changes {
        cover.weigh(&mut change, [390, 6], &mut Tally::new(300));
        let mut changed = cover.clone();
        assert!(changed.apply(&change));
        let exact = changed.log_posterior().unwrap() - cover.log_posterior().unwrap();
        assert!(exact < -10.0 && (change.gain - exact).abs() < 0.05, "{} and {exact}", change.gain);
    }
    assert!(!cover.clone().apply(&Change::new(gone(&[0]), Default::default())));
}
