//! Logistic regression with one hidden layer.

use rand::prelude::*;
use rayon::prelude::*;
use sbm_core::random::{self, Stream};
use sbm_detect::points::judge::{Example, Judge, SIGNS, UNITS};

const BATCH: usize = 256;
/// The share of the way to another border by which one is moved, at most, for the panel to judge.
const BLEND: f32 = 0.3;

/// Standardised measurements, and the probability that their border is real.
type Case = ([f32; SIGNS], f32);

/// Fits a `panel` of judges, and then one that says what they say on average.
///
/// A single fit depends on its random start wherever examples are few, as they are for the large borders
/// that decide the result. The panel is therefore also asked about borders that lie between the examples.
pub fn judge(examples: &[Example], panel: usize, epochs: usize, seed: u64) -> Judge {
    let moment = |sign: usize, power| {
        examples.iter().map(|e| f64::from(e.0[sign]).powi(power)).sum::<f64>()
            / examples.len() as f64
    };
    // The first measurement is the constant 1.
    let means: [f32; SIGNS] =
        std::array::from_fn(|sign| if sign == 0 { 0.0 } else { moment(sign, 1) as f32 });
    let scales: [f32; SIGNS] =
        std::array::from_fn(|sign| (moment(sign, 2) as f32 - means[sign].powi(2)).sqrt());
    let standard = |&(signs, is_real): &Example| {
        (std::array::from_fn(|at| (signs[at] - means[at]) / scales[at]), f32::from(is_real))
    };
    let cases: Vec<Case> = examples.iter().map(standard).collect();

    let stream = |member: usize| random::stream(seed, "fit", member as u64);
    let members = (0..panel.max(1)).into_par_iter();
    let members: Vec<Judge> =
        members.map(|member| descend(cases.clone(), epochs, stream(member))).collect();
    let mut judge = match &members[..] {
        [only] => only.clone(),
        _ => descend(verdicts(&cases, &members, stream(panel)), epochs, stream(panel + 1)),
    };
    for (sign, unit) in (1..SIGNS).flat_map(|sign| (0..UNITS).map(move |unit| (sign, unit))) {
        judge.weights[sign][unit] /= scales[sign];
        judge.weights[0][unit] -= judge.weights[sign][unit] * means[sign];
    }
    judge
}

fn verdicts(cases: &[Case], panel: &[Judge], mut rng: Stream) -> Vec<Case> {
    let verdict = |(signs, _): &Case| {
        let (other, share) =
            (cases[rng.gen_range(0..cases.len())].0, rng.gen_range(-BLEND..BLEND).max(0.0));
        let signs = std::array::from_fn(|at| signs[at] + share * (other[at] - signs[at]));
        let odds = panel.iter().map(|judge| judge.log_odds(&signs)).sum::<f32>();
        (signs, probability(odds / panel.len() as f32))
    };
    cases.iter().map(verdict).collect()
}

fn probability(log_odds: f32) -> f32 {
    (1.0 + (-log_odds).exp()).recip()
}

/// Minimises the cross-entropy with Adam.
fn descend(mut cases: Vec<Case>, epochs: usize, mut rng: Stream) -> Judge {
    let mut judge = Judge {
        weights: [[0.0; UNITS]; SIGNS + 1].map(|row| row.map(|_| rng.gen_range(-0.3..0.3))),
    };
    let mut moments = [[[0.0_f32; 2]; UNITS]; SIGNS + 1];
    for epoch in 0..epochs {
        cases.shuffle(&mut rng);
        let rate = 0.01 * (1.0 - epoch as f32 / epochs as f32).powi(2);
        for batch in cases.chunks(BATCH) {
            let slopes = gradient(&judge, batch);
            let all = judge.weights.as_flattened_mut().iter_mut().zip(moments.as_flattened_mut());
            for ((weight, [mean, square]), slope) in all.zip(slopes.as_flattened()) {
                let slope = slope / BATCH as f32 + 1e-5 * *weight;
                (*mean, *square) =
                    (0.9 * *mean + 0.1 * slope, 0.99 * *square + 0.01 * slope * slope);
                *weight -= rate * *mean / (square.sqrt() + 1e-8);
            }
        }
    }
    judge
}

fn gradient(judge: &Judge, batch: &[Case]) -> [[f32; UNITS]; SIGNS + 1] {
    let mut slopes = [[0.0; UNITS]; SIGNS + 1];
    for (signs, truth) in batch {
        let units = judge.sums(signs).map(Judge::bend);
        let odds =
            units.iter().zip(&judge.weights[SIGNS]).map(|(unit, weight)| unit * weight).sum();
        let miss = probability(odds) - truth;
        let by_unit: [f32; UNITS] = std::array::from_fn(|at| {
            let flat = 1.0 - units[at] * units[at];
            miss * judge.weights[SIGNS][at] * flat * flat.abs().sqrt()
        });
        for (slopes, sign) in slopes.iter_mut().zip(signs) {
            slopes.iter_mut().zip(by_unit).for_each(|(slope, unit)| *slope += sign * unit);
        }
        slopes[SIGNS].iter_mut().zip(units).for_each(|(slope, unit)| *slope += miss * unit);
    }
    slopes
}
