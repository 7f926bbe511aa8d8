//! The search for other groups than the beliefs have: propose, refine, and keep what has the most evidence.

use rayon::prelude::*;

use super::answers::Answers;
use super::beliefs::Beliefs;
use super::kin::{Kin, kin, part_islands, part_strangers};
use super::proposals::{self, Division};
use super::{Error, Settings};

/// A Bayes factor of 20, in nats.
const CONVINCING: f64 = 3.0;
/// Two groups are tried as one if their rate of yes is this share of the way from that across to that inside.
const CLOSE: f32 = 0.2;
const SWEEPS: usize = 30;
/// Up to so many answers, a start from nothing costs little, and can leave a mistake behind.
const FEW_ANSWERS: usize = 30_000;

/// The best of `current` and its variations, if it is convincing.
pub(super) fn review(
    mut current: Option<Beliefs>,
    answers: &Answers,
    settings: &Settings,
) -> Result<Option<Beliefs>, Error> {
    current.iter_mut().for_each(|current| current.settle(answers, 1));
    // Pairs that a hint has picked would not refute groups that are far too large.
    let is_few = answers.hint.is_none() && answers.seen().len() <= FEW_ANSWERS;
    let blank = (current.is_none() || is_few).then(|| Beliefs::new(answers));
    let mut trials = Vec::new();
    for start in current.iter().chain(&blank) {
        let divisions = divisions(start, answers, settings)?
            .into_par_iter()
            .filter(|division| !division.is_empty());
        trials.par_extend(
            divisions.map(|division| refined(start.clone(), &division, answers, settings)),
        );
    }
    let current = current.map(|current| refined(current, &[], answers, settings));
    if trials.is_empty() && !is_few {
        return Ok(current);
    }
    let weighed = current.into_iter().chain(trials).map(|trial| (trial.evidence(answers), trial));
    // What is there stays, unless another is clearly better.
    let best =
        weighed.reduce(|best, other| if other.0 > best.0 + CONVINCING { other } else { best });
    Ok(best.filter(|best| best.0 > CONVINCING && best.1.group_count() > 0).map(|best| best.1))
}

/// Of the groups, of two together, and of the items outside all.
fn divisions(
    beliefs: &Beliefs,
    answers: &Answers,
    settings: &Settings,
) -> Result<Vec<Division>, Error> {
    let (homes, room) =
        (beliefs.homes(), settings.groups.map(|most| most.saturating_sub(beliefs.group_count())));
    let members = homes.members();
    let split = |members: &Vec<u32>| proposals::spectral(answers, members, None, settings.seed);
    let mut divisions =
        vec![members.par_iter().map(split).collect::<Result<Vec<_>, _>>()?.concat()];

    // Where one group has been cut in two, the rate across is fitted too high to show it.
    let [inside, across] = beliefs.rates.yes.map(|rate| rate as f32);
    let surprise = |kin: &Kin| {
        (kin.counts[1] - across * (kin.counts[0] + kin.counts[1]))
            / (inside - across).max(1e-6)
            / (kin.counts[0] + kin.counts[1] + 20.0)
    };
    let closest =
        kin(beliefs, answers, true).into_iter().max_by(|a, b| surprise(a).total_cmp(&surprise(b)));
    let merged = closest.filter(|kin| surprise(kin) > CLOSE && beliefs.group_count() > 2);
    divisions.extend(
        merged.map(|kin| vec![kin.groups.map(|group| &members[group as usize][..]).concat()]),
    );

    let is_outside =
        |&item: &u32| homes.get(item as usize).is_none() && !answers.of(item as usize).is_empty();
    let outside: Vec<u32> = (0..homes.node_count() as u32).filter(is_outside).collect();
    if room != Some(0) && outside.len() as f64 > settings.error * beliefs.total / 4.0 {
        divisions.push(proposals::spectral(answers, &outside, room, settings.seed)?);
        divisions.push(proposals::cliques(answers, &outside));
        divisions.extend((!beliefs.groups.is_empty()).then(|| {
            proposals::whole(answers, &outside, |is_yes| beliefs.rates.odds(is_yes).ln())
        }));
    }
    Ok(divisions)
}

fn refined(
    mut beliefs: Beliefs,
    division: &[Vec<u32>],
    answers: &Answers,
    settings: &Settings,
) -> Beliefs {
    let is_blank = beliefs.groups.is_empty();
    division.iter().for_each(|members| beliefs.found(answers, members));
    if is_blank {
        beliefs.refit(answers);
    }
    let mut moved = [
        division.concat(),
        part_strangers(&mut beliefs, answers),
        part_islands(&mut beliefs, answers),
    ]
    .concat();
    for _ in 0..SWEEPS {
        if 20 * moved.len() > beliefs.total as usize || answers.seen().len() < FEW_ANSWERS / 10 {
            beliefs.settle(answers, if is_blank { SWEEPS } else { SWEEPS / 3 });
        } else {
            moved.extend(beliefs.tidy(answers));
            beliefs.propagate(answers, moved, SWEEPS / 3);
        }
        moved = merge_kin(&mut beliefs, answers, settings).0;
        if moved.is_empty() {
            break;
        }
    }
    beliefs
}

/// Merges groups that are clearly one, the more clearly the more items are at stake, and the likeliest while there are too many. Returns the items that have moved,
/// and the kin that are left in doubt.
pub(super) fn merge_kin(
    beliefs: &mut Beliefs,
    answers: &Answers,
    settings: &Settings,
) -> (Vec<u32>, Vec<Kin>) {
    let mut excess = beliefs.group_count().saturating_sub(settings.groups.unwrap_or(usize::MAX));
    let (mut kin, members) = (kin(beliefs, answers, excess > 0), beliefs.homes().members());
    let (mut is_merged, mut moved) = (vec![false; members.len()], Vec::new());
    kin.retain(|&Kin { groups: [small, large], log_odds, .. }| {
        let is_free = !is_merged[small as usize] && !is_merged[large as usize];
        if is_free
            && (f64::from(log_odds) > CONVINCING + (members[small as usize].len() as f64).ln()
                || excess > 0)
        {
            beliefs.put(answers, &members[small as usize], large);
            beliefs.set_anchor(small, sbm_core::UNASSIGNED);
            (is_merged[small as usize], is_merged[large as usize], excess) =
                (true, true, excess.saturating_sub(1));
            moved.extend(&members[small as usize]);
            return false;
        }
        is_free
    });
    beliefs.is_open = settings.groups.is_none_or(|most| beliefs.group_count() < most);
    (moved, kin)
}
