//! Whether two groups are one. Their members can each be sure of their own, so no item's doubt shows it.

use rustc_hash::FxHashMap;
use sbm_core::Partition;

use super::answers::{Answers, key};
use super::beliefs::{Beliefs, Rates, probability};
use super::proposals::cliques;

/// An answer counts between two groups if the others make both of its items this sure.
const SURE: f32 = 0.8;
/// A larger group shows its parts in its spectrum.
const MOST_PARTED: usize = 300;
/// Every two of so many of the largest groups are considered, linked or not.
const COMPARED: usize = 300;
/// Less likely kin are left out.
const NEGLIGIBLE: f32 = -7.0;

/// Two groups, and the log-odds that they are one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Kin {
    /// The smaller first.
    pub groups: [u32; 2],
    pub log_odds: f32,
    /// The items that are expected to be misplaced for it.
    pub misplaced: f32,
    /// The answers between them: no, and yes.
    pub counts: [f32; 2],
}

/// The likeliest first; those beyond doubt only if `all` are wanted.
pub(super) fn kin(beliefs: &Beliefs, answers: &Answers, all: bool) -> Vec<Kin> {
    let (homes, mut heard) = (beliefs.homes(), FxHashMap::<u64, (f32, f32, [f32; 2])>::default());
    let are_apart =
        |&(&([a, b], _), _): &(&([u32; 2], bool), _)| homes[a as usize] != homes[b as usize];
    for (&(ends, is_yes), messages) in
        answers.seen().iter().zip(beliefs.messages.as_chunks::<2>().0).filter(are_apart)
    {
        let sure = |side: usize| {
            let group = homes.get(ends[side] as usize)?;
            Some((group, probability(messages[side][0]))).filter(|own| own.1 > SURE)
        };
        if let Some(((one, p), (other, q))) = sure(0).zip(sure(1)) {
            // As they stand, the two are together only if one is misplaced, and belongs in the other's group.
            let share = |group: u32| (beliefs.groups[group as usize].mass / beliefs.total) as f32;
            let same = ((1.0 - p) * share(other) / (1.0 - share(one)).max(1e-6)
                + (1.0 - q) * share(one) / (1.0 - share(other)).max(1e-6))
            .min(1.0);
            let odds = beliefs.rates.odds(is_yes);
            let heard = heard.entry(key(one, other)).or_default();
            heard.0 += (odds / (1.0 + (odds - 1.0) * same)).ln();
            heard.2[usize::from(is_yes)] += 1.0;
        }
    }
    for (item, home) in homes.assigned() {
        let others = answers.hinted(item).iter().filter_map(|&other| homes.get(other as usize));
        others
            .filter(|&other| other < home)
            .for_each(|other| heard.entry(key(home, other)).or_default().1 += 1.0);
    }
    let sizes = homes.sizes();
    let size = |group: u32| sizes.get(group as usize).map_or(0.0, |&size| size as f32);
    let mut largest: Vec<u32> =
        (0..sizes.len() as u32).filter(|&group| size(group) > 0.0).collect();
    largest.sort_by_key(|&group| !sizes[group as usize]);
    largest.truncate(COMPARED);
    for (at, &one) in largest.iter().enumerate() {
        largest[..at].iter().for_each(|&other| _ = heard.entry(key(one, other)).or_default());
    }
    let weighed = heard.into_iter().map(|(key, (log_odds, hinted, counts))| {
        let mut groups = [(key >> 32) as u32, key as u32];
        groups.sort_by(|&a, &b| size(a).total_cmp(&size(b)));
        let log_odds = log_odds + prior(beliefs.rates, beliefs.total, groups.map(size), hinted);
        Kin { groups, log_odds, counts, misplaced: size(groups[0]) / (1.0 + (-log_odds).exp()) }
    });
    let mut kin: Vec<Kin> = weighed
        .filter(|kin| {
            size(kin.groups[0]) > 0.0
                && (all || kin.log_odds + size(kin.groups[0]).ln() > NEGLIGIBLE)
        })
        .collect();
    kin.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds).then(a.groups.cmp(&b.groups)));
    kin
}

/// The log-odds that two sets of these sizes are one group, with so many `hinted` pairs between them.
fn prior(rates: Rates, total: f64, [one, other]: [f32; 2], hinted: f32) -> f32 {
    let by_size = (one.max(other) / total as f32).min(1.0);
    ((1.0 - rates.trust) * by_size + rates.trust * 0.5 * rates.coverage(hinted, one * other)).ln()
}

/// Parts each group whose cliques are likelier to be groups of their own, and returns its members.
pub(super) fn part_strangers(beliefs: &mut Beliefs, answers: &Answers) -> Vec<u32> {
    let odds = [false, true].map(|is_yes| beliefs.rates.odds(is_yes).ln());
    let is_parted =
        |members: &Vec<u32>| beliefs.is_open && (4..=MOST_PARTED).contains(&members.len());
    let parted: Vec<Vec<u32>> = beliefs.homes().members().into_iter().filter(is_parted).collect();
    let mut moved = Vec::new();
    for members in parted {
        let parts = cliques(answers, &members);
        let part_of: FxHashMap<u32, usize> = parts
            .iter()
            .enumerate()
            .flat_map(|(at, part)| part.iter().map(move |&item| (item, at)))
            .collect();
        // Were the group one, the hint would cover it as thinly all over as it does on the whole.
        let hinted = part_of
            .keys()
            .flat_map(|&item| answers.hinted(item as usize))
            .filter(|other| part_of.contains_key(other));
        let rates = Rates {
            recall: beliefs
                .rates
                .recall
                .min(hinted.count() as f32 / part_of.len().pow(2).max(1) as f32),
            ..beliefs.rates
        };
        let across = |(at, part): (usize, &Vec<u32>)| {
            let is_across = |other: &u32| part_of.get(other).is_some_and(|&other| other != at);
            let links = part
                .iter()
                .flat_map(|&item| answers.of(item as usize))
                .filter(|link| is_across(&link.other));
            let hinted = part
                .iter()
                .flat_map(|&item| answers.hinted(item as usize))
                .filter(|other| is_across(other))
                .count();
            let prior = prior(
                rates,
                beliefs.total,
                [part.len(), part_of.len() - part.len()].map(|size| size as f32),
                hinted as f32,
            );
            // The first part needs no joining.
            links.map(|link| odds[usize::from(link.is_yes)] / 2.0).sum::<f32>()
                + prior * (1.0 - 1.0 / parts.len() as f32)
        };
        let together = parts.iter().enumerate().map(across).sum::<f32>();
        if parts.len() > 1 && together < 0.0 {
            parts.iter().for_each(|part| beliefs.found(answers, part));
            moved.extend(members);
        }
    }
    moved
}

/// Makes a group of each set whose members vouch for each other, in a circle or through the hint, while no yes ties them to the rest of their
/// group. Belief propagation would keep it there for ever. Returns their members.
pub(super) fn part_islands(beliefs: &mut Beliefs, answers: &Answers) -> Vec<u32> {
    let homes = beliefs.homes();
    let ties = answers.seen().iter().filter(|&&([a, b], is_yes)| {
        is_yes && homes.get(a as usize).is_some_and(|home| home == homes[b as usize])
    });
    let sets = Partition::joining(homes.node_count(), ties.clone().map(|&([a, b], _)| (a, b)));
    let mut yeses = vec![0; sets.community_count()];
    ties.for_each(|([a, _], _)| yeses[sets[*a as usize] as usize] += 1);
    let cores = homes.homes(&sets);
    let is_island = |&(set, ref members): &(usize, Vec<u32>)| {
        yeses[set] >= if answers.hint.is_some() { 1 } else { members.len() }
            && cores[homes[members[0] as usize] as usize].0 as usize != set
    };
    let islands: Vec<Vec<u32>> =
        sets.members().into_iter().enumerate().filter(is_island).map(|set| set.1).collect();
    islands.iter().for_each(|members| beliefs.found(answers, members));
    islands.concat()
}
