//! A seeded slice of `cargo xtask gauntlet`.

use rayon::prelude::*;
use sbm_tests::Law;
use sbm_tests::families::FAMILIES;
use sbm_tests::gauntlet::{self, Findings};

#[test]
fn every_family_passes_under_two_laws_of_weight() {
    let cells = FAMILIES.par_iter().enumerate().flat_map(|(index, family)| {
        [0, 1 + index % (Law::ALL.len() - 1)].map(|law| (family, Law::ALL[law]))
    });
    let run = |(family, law)| gauntlet::run(family, law, &[20, 200, 2_000, 6_000], 0);
    // A rate of 2% can only be told on hundreds of random graphs, and the smallest are the hardest.
    let noise = FAMILIES.par_iter().filter(|family| family.name.contains("noise"));
    let more = noise.flat_map_iter(|family| {
        (1..=8).flat_map(move |seed| Law::ALL.map(|law| gauntlet::run(family, law, &[20], seed)))
    });
    let findings = cells.map(run).chain(more).reduce(Findings::default, Findings::and);
    assert!(findings.pass() && findings.runs > 1_500, "{findings:#?}");
}
