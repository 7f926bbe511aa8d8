//! Ways to divide a set of items into groups, by the answers among them.

use rustc_hash::FxHashMap;
use sbm_core::{Graph, Partition};
use spectral_bh::{BetheHessian, Side};

use super::Error;
use super::answers::Answers;

/// Of more items, those with the most answers stand for all.
const MOST_ITEMS: usize = 4_000;
const MOST_MODES: usize = 31;
const FEWEST_ITEMS: usize = 8;

/// Groups, each with the member that has the most answers first.
pub(super) type Division = Vec<Vec<u32>>;

/// By the Bethe Hessian with the centred answers as couplings: into the `wanted` number of groups, or as many as it
/// shows. There are none if it shows nothing.
pub(super) fn spectral(
    answers: &Answers,
    items: &[u32],
    wanted: Option<usize>,
    seed: u64,
) -> Result<Division, Error> {
    let items = by_answers(answers, items, MOST_ITEMS);
    let (edges, signs): (Vec<_>, Vec<f64>) = unhinted(answers, &items)
        .map(|(ends, is_yes)| (ends, if is_yes { 1.0 } else { -1.0 }))
        .unzip();
    let mean = signs.iter().sum::<f64>() / signs.len() as f64;
    if items.len() < FEWEST_ITEMS || edges.len() < items.len() || mean.abs() == 1.0 {
        return Ok(Vec::new());
    }
    let graph = Graph::from_weighted_edges(items.len(), &edges, &signs)?;
    let marks = (0..items.len()).flat_map(|item| graph.weighted_neighbors(item));
    let couplings: Vec<f32> = marks.map(|(_, sign)| sign.signum() - mean as f32).collect();
    let spectrum = BetheHessian::signed(&graph, &couplings)?.seed(seed).count(MOST_MODES)?;
    let modes = (0..spectrum.modes().len())
        .filter(|&mode| spectrum.modes()[mode].side == Side::Assortative);
    let modes: Vec<usize> = modes.collect();
    if modes.is_empty() {
        return Ok(Vec::new());
    }
    let groups = (modes.len() + 1).min(wanted.unwrap_or(usize::MAX)).min(items.len() / 2);
    Ok(division(&items, &spectrum.embedding(&modes)?.k_means(groups, seed)?))
}

/// Many small groups, where most answers are right. Pairs that said yes are joined, those in the most triangles first,
/// if their two sets have at least one more yes than no between them for each member of the smaller, and
/// two where they have more than three members.
pub(super) fn cliques(answers: &Answers, items: &[u32]) -> Division {
    let items = by_answers(answers, items, usize::MAX);
    let all = among(answers, &items);
    let (mut votes, mut friends) = (vec![Vec::new(); items.len()], vec![Vec::new(); items.len()]);
    for (one, other, is_yes) in
        all.iter().flat_map(|&((a, b), is_yes)| [(a, b, is_yes), (b, a, is_yes)])
    {
        votes[one as usize].push((other, if is_yes { 1 } else { -1 }));
        friends[one as usize].extend(is_yes.then_some(other));
    }
    friends.iter_mut().for_each(|friends| friends.sort_unstable());
    let mut pairs: Vec<(u32, u32)> =
        all.into_iter().filter(|answer| answer.1).map(|answer| answer.0).collect();
    pairs.sort_by_cached_key(|&(a, b)| {
        let mut ends = [a, b].map(|end| &friends[end as usize]);
        ends.sort_by_key(|friends| friends.len());
        (
            !ends[0].iter().take(32).filter(|third| ends[1].binary_search(third).is_ok()).count(),
            ends[0].len() + ends[1].len(),
        )
    });
    let mut labels: Vec<u32> = (0..items.len() as u32).collect();
    let mut sets: Vec<Vec<u32>> = labels.iter().map(|&item| vec![item]).collect();
    let mut refused = FxHashMap::default();
    for (a, b) in pairs {
        let mut ends = [a, b].map(|end| labels[end as usize] as usize);
        ends.sort_by_key(|&set| (sets[set].len(), set));
        let ([small, large], size) = (ends, sets[ends[0]].len() + sets[ends[1]].len());
        if small == large || refused.insert(ends, size) == Some(size) {
            continue;
        }
        let between = sets[small]
            .iter()
            .flat_map(|&item| &votes[item as usize])
            .filter(|vote| labels[vote.0 as usize] as usize == large);
        if between.map(|vote| vote.1).sum::<i32>()
            >= sets[small].len().max(1 + usize::from(size > 3)) as i32
        {
            let moved = std::mem::take(&mut sets[small]);
            moved.iter().for_each(|&item| labels[item as usize] = large as u32);
            sets[large].extend(moved);
        }
    }
    division(&items, &Partition::new(labels))
}

/// All in one group, if the answers among them, by their `log_odds`, speak for that.
pub(super) fn whole(answers: &Answers, items: &[u32], log_odds: impl Fn(bool) -> f32) -> Division {
    let items = by_answers(answers, items, usize::MAX);
    let is_likely = unhinted(answers, &items).map(|answer| log_odds(answer.1)).sum::<f32>() > 0.0;
    Vec::from_iter((is_likely && items.len() > 1).then_some(items))
}

/// A large group must show in pairs that were not picked for being alike.
fn unhinted(answers: &Answers, items: &[u32]) -> impl Iterator<Item = ((u32, u32), bool)> {
    among(answers, items)
        .into_iter()
        .filter(|&((a, b), _)| !answers.is_hinted(items[a as usize], items[b as usize]))
}

fn by_answers(answers: &Answers, items: &[u32], most: usize) -> Vec<u32> {
    let mut items: Vec<u32> =
        items.iter().copied().filter(|&item| !answers.of(item as usize).is_empty()).collect();
    items.sort_by_key(|&item| !answers.of(item as usize).len());
    items.truncate(most);
    items
}

/// The answers among `items`, between their places there.
fn among(answers: &Answers, items: &[u32]) -> Vec<((u32, u32), bool)> {
    let places: FxHashMap<u32, u32> = items.iter().copied().zip(0..).collect();
    let links = (0..)
        .zip(items)
        .flat_map(|(place, &item)| answers.of(item as usize).iter().map(move |link| (place, link)));
    let links = links.filter(|own| own.1.arc % 2 == 0);
    links
        .filter_map(|(place, link)| Some(((place, *places.get(&link.other)?), link.is_yes)))
        .collect()
}

fn division(items: &[u32], parts: &Partition) -> Division {
    let groups = parts.members().into_iter().filter(|members| members.len() > 1);
    groups.map(|members| members.into_iter().map(|place| items[place as usize]).collect()).collect()
}
