//! Whether groups form families: the same model, one level up.
//!
//! The nodes are groups, and the weight e of a link counts the edges between two. It is Poisson with
//! the mean θᵣθₛ, times a rate of the family if both are in one. Real counts scatter more than that, so
//! the likelihood is divided by their dispersion (Wedderburn, 1974). Rates that merely differ from pair
//! to pair then make no level.

use sbm_core::Rows;

use crate::{NEWTON_STEPS, partition_cost};

/// The links between groups, and what they would be without families.
#[derive(Debug)]
pub struct Kinship<'a> {
    links: Rows<'a>,
    strengths: Vec<f64>,
    flat: Fit,
}

#[derive(Debug, Default)]
struct Fit {
    log_likelihood: f64,
    /// Σ (e − E)² over all pairs.
    scatter: f64,
    /// Σ E².
    squares: f64,
    /// The edges inside each family that has some, and its rate.
    families: Vec<(f64, f64)>,
}

impl<'a> Kinship<'a> {
    /// Takes the rows of every group. Each group must have a link.
    pub fn new(links: Rows<'a>) -> Self {
        let strengths = links.nodes().map(|group| links.strength(group).into()).collect();
        let mut kinship = Self { links, strengths, flat: Fit::default() };
        kinship.flat = kinship.fit(&(0..links.nodes().len() as u32).collect::<Vec<_>>());
        kinship
    }

    /// Whether the links are two deviations more uneven than chance makes them. If not, no families
    /// could be found.
    pub fn is_uneven(&self) -> bool {
        self.flat.scatter - self.edges() > 2.0 * (2.0 * self.flat.squares).sqrt()
    }

    /// The nats that these `families`, one below the number of groups for each group, save on the links,
    /// net of naming them and their rates. It takes time linear in the links, and is −∞ where the links
    /// could not show such families.
    pub fn evidence(&self, families: &[u32]) -> f64 {
        let (fit, groups) = (self.fit(families), families.len() as f64);
        let mut sizes = vec![0.0; families.len()];
        families.iter().for_each(|&family| sizes[family as usize] += 1.0);
        sizes.retain(|&size| size > 0.0);
        // With two families, only the product of their rates can be told.
        let rates = fit.families.len().min(if sizes.len() == 2 { 1 } else { usize::MAX });
        let pairs = groups * (groups - 1.0) / 2.0;
        let freedom = pairs - groups - rates as f64;
        if freedom < 1.0 || sizes.len() < 2 || fit.families.iter().all(|family| family.1 <= 1.0) {
            return f64::NEG_INFINITY;
        }
        let dispersion = (fit.scatter / self.edges() * pairs / freedom).max(1.0);
        let naming = fit.families.iter().map(|family| 0.5 * (family.0 / dispersion).ln_1p());
        (fit.log_likelihood - self.flat.log_likelihood) / dispersion
            - naming.take(rates).sum::<f64>()
            - partition_cost(&sizes)
    }

    fn edges(&self) -> f64 {
        self.strengths.iter().sum::<f64>() / 2.0
    }

    /// Each link from both ends.
    fn arcs(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let links = &self.links;
        links.nodes().flat_map(move |r| {
            links.arcs(r).map(move |arc| (r, links.targets[arc] as usize, links.pull(arc).into()))
        })
    }

    /// Iterative proportional fitting, in which each group keeps its edges and each family its own.
    fn fit(&self, families: &[u32]) -> Fit {
        let family = |group: usize| families[group] as usize;
        let count = families.iter().max().map_or(0, |&last| last as usize + 1);
        let mut inside = vec![0.0; count];
        for (r, _, edges) in self.arcs().filter(|&(r, s, _)| family(r) == family(s)) {
            inside[family(r)] += edges / 2.0;
        }
        let scale = (2.0 * self.edges()).sqrt();
        let mut theta: Vec<f64> = self.strengths.iter().map(|strength| strength / scale).collect();
        // For each family and then for all together: Σθᵖ, and the sum of θᵣᵖθₛᵖ over the pairs.
        let sums = |theta: &[f64], power: i32| {
            let mut sums = vec![(0.0, 0.0); count + 1];
            for (group, value) in theta.iter().map(|theta| theta.powi(power)).enumerate() {
                for at in [family(group), count] {
                    sums[at] = (sums[at].0 + value, sums[at].1 + sums[at].0 * value);
                }
            }
            sums
        };
        let mut rates = vec![1.0; count];
        for _ in 0..2 * NEWTON_STEPS {
            let sums = sums(&theta, 1);
            for (f, rate) in rates.iter_mut().enumerate().filter(|(f, _)| inside[*f] > 0.0) {
                *rate = (inside[f] / sums[f].1).max(1.0);
            }
            for (group, theta) in theta.iter_mut().enumerate() {
                let (kin, rate) = (sums[family(group)].0, rates[family(group)]);
                let reach = sums[count].0 - kin + rate * (kin - *theta);
                *theta = (*theta * self.strengths[group] / reach.max(f64::MIN_POSITIVE)).sqrt();
            }
        }
        let moment = |power: i32| {
            let sums = sums(&theta, power);
            let within =
                rates.iter().zip(&sums).map(|(rate, sum)| (rate.powi(power) - 1.0) * sum.1);
            sums[count].1 + within.sum::<f64>()
        };
        let rate = |r, s| if family(r) == family(s) { rates[family(r)] } else { 1.0 };
        let seen =
            self.arcs().map(|(r, s, e)| e * (e - 2.0 * rate(r, s) * theta[r] * theta[s]) / 2.0);
        let (squares, seen) = (moment(2), seen.sum::<f64>());
        let logs = self.strengths.iter().zip(&theta).chain(inside.iter().zip(&rates));
        Fit {
            log_likelihood: logs.map(|(edges, value)| edges * value.ln()).sum::<f64>() - moment(1),
            scatter: seen + squares,
            squares,
            families: inside.into_iter().zip(rates).filter(|family| family.0 > 0.0).collect(),
        }
    }
}
