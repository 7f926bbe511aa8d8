//! The parameters of belief propagation, and the sums from which they are learnt.

use sbm_core::Rows;
use sbm_model::{Factors, MOST_MARKS};

use super::degrees::DegreeOdds;
use super::kernel::width_for;

/// Rates stay within this factor of chance, so that products of them fit in a float.
const GREATEST_RATE: f64 = 1e4;
/// Room for a table of rates for each turn and mark, and two for all, in a number that is cheap to divide by.
pub(super) const TABLES: usize = 4 * MOST_MARKS;

/// Maps the range of the rates, which every factor lies in, onto one byte.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    pub base: f32,
    pub step: f32,
    pub per_step: f32,
}

/// Sums over the nodes of one task.
#[derive(Debug, Clone)]
pub(super) struct Sums {
    pub sizes: Vec<f32>,
    pub strengths: Vec<f32>,
    /// The change in `strengths` since the last sweep, and in the flows.
    pub shift: Vec<f32>,
    pub flow_shift: Vec<f32>,
    /// The arcs of each table between each two groups, divided by their factor.
    pub pairs: Vec<f32>,
    pub change: f32,
    pub log_likelihood: f64,
}

impl Sums {
    pub fn new(width: usize, tables: usize) -> Self {
        let (row, pairs) = (vec![0.0; width], vec![0.0; tables * width * width]);
        let (sizes, strengths) = (row.clone(), row.clone());
        Self {
            sizes,
            strengths,
            shift: row.clone(),
            flow_shift: row,
            pairs,
            change: 0.0,
            log_likelihood: 0.0,
        }
    }
}

/// [`Sums`] over a whole sweep, without the padding.
#[derive(Debug, Clone)]
pub(super) struct Totals {
    pub sizes: Vec<f64>,
    pub strengths: Vec<f64>,
    pub pairs: Vec<f64>,
    pub change: f64,
    pub log_likelihood: f64,
}

impl Totals {
    pub fn new(groups: usize, tables: usize) -> Self {
        let (row, pairs) = (vec![0.0; groups], vec![0.0; tables * groups * groups]);
        Self { sizes: row.clone(), strengths: row, pairs, change: 0.0, log_likelihood: 0.0 }
    }

    /// Takes in `sums` and readies them for the next task.
    pub fn absorb(&mut self, sums: &mut Sums) {
        let (groups, width) = (self.sizes.len(), sums.sizes.len());
        add(&mut self.sizes, &sums.sizes);
        add(&mut self.strengths, &sums.strengths);
        let rows =
            sums.pairs.chunks(width * width).flat_map(|table| table.chunks(width).take(groups));
        self.pairs.chunks_mut(groups).zip(rows).for_each(|(totals, row)| add(totals, row));
        sums.pairs.fill(0.0);
        self.change += f64::from(sums.change);
        self.log_likelihood += sums.log_likelihood;
    }
}

fn add(totals: &mut [f64], parts: &[f32]) {
    totals.iter_mut().zip(parts).for_each(|(total, &part)| *total += f64::from(part));
}

/// Rows are padded to `width` lanes, with groups of share 0.
#[derive(Debug, Clone)]
pub(super) struct Model {
    pub width: usize,
    /// The table of a mark is its least rate plus these.
    pub excess_rates: Vec<f32>,
    pub least_rates: [f32; TABLES],
    /// The diagonal of each table.
    pub own_rates: Vec<f32>,
    /// The table for an edge whatever its mark and direction.
    pub unmarked: usize,
    /// The tables of each turn.
    pub marks: usize,
    /// The logarithm to base 2 of the prior, with a row for each bin of degrees.
    pub log_shares: Vec<f32>,
    /// Σ_s ω_rs κ_s / 2m: what the missing edges cost a node in group r, per unit of degree.
    pub fields: Vec<f32>,
    /// The same per unit of flow.
    pub flow_fields: Vec<f32>,
    pub per_volume: f32,
    pub scale: Scale,
    /// A probability too small to change a factor.
    pub negligible: f32,
    /// The tables without padding.
    pub rates: Factors,
    pub sizes: Vec<f64>,
    strengths: Vec<f64>,
    pub flows: Vec<f64>,
}

impl Model {
    /// `sizes`, `strengths` and `flows` are the beliefs' sums over nodes, arcs and headings.
    pub fn new(
        (mut factors, marks): (Factors, usize),
        [sizes, strengths, flows]: [Vec<f64>; 3],
        odds: &DegreeOdds,
    ) -> Self {
        let groups = sizes.len();
        let width = width_for(groups);
        let rates = &mut factors.values;
        rates.iter_mut().for_each(|rate| *rate = rate.clamp(GREATEST_RATE.recip(), GREATEST_RATE));
        let least = rates.iter().copied().fold(GREATEST_RATE, f64::min) as f32;
        let greatest = rates.iter().copied().fold(GREATEST_RATE.recip(), f64::max) as f32 * 1.01;
        let tables = rates.len() / (groups * groups);
        let (mut excess_rates, mut own_rates) =
            (vec![0.0; tables * width * width], vec![0.0; tables * width]);
        let (mut least_rates, mut log_shares) =
            ([0.0; TABLES], vec![-1e9; width * odds.rows.len()]);
        for (log_shares, odds) in log_shares.chunks_mut(width).zip(&odds.rows) {
            let shares = sizes.iter().zip(odds).map(|(size, odds)| (size + 1.0) * odds);
            let total: f64 = shares.clone().sum();
            log_shares
                .iter_mut()
                .zip(shares)
                .for_each(|(log, share)| *log = ((share / total) as f32).log2());
        }
        for (mark, table) in rates.chunks(groups * groups).enumerate() {
            least_rates[mark] = table.iter().copied().fold(GREATEST_RATE, f64::min) as f32;
            for (r, row) in table.chunks(groups).enumerate() {
                let excess = excess_rates[(mark * width + r) * width..].iter_mut().zip(row);
                excess.for_each(|(excess, &rate)| *excess = rate as f32 - least_rates[mark]);
                own_rates[mark * width + r] = row[r] as f32;
            }
        }
        let (base, step) =
            (least.to_bits() as f32, (greatest.to_bits() - least.to_bits()) as f32 / 255.0);
        let mut model = Self {
            width,
            excess_rates,
            least_rates,
            own_rates,
            unmarked: factors.unmarked(),
            marks,
            flows,
            flow_fields: vec![0.0; width],
            log_shares,
            fields: vec![0.0; width],
            per_volume: strengths.iter().sum::<f64>().recip() as f32,
            scale: Scale { base, step, per_step: step.recip() },
            negligible: (0.01 * least / greatest).clamp(1e-5, 1e-3),
            rates: factors,
            sizes,
            strengths,
        };
        model.shift_field(&[]);
        model
    }

    /// Follows the beliefs. A field that lagged by a whole sweep would make them all swing.
    pub fn shift_field(&mut self, tasks: &[Sums]) {
        for sums in tasks {
            add(&mut self.strengths, &sums.shift);
            add(&mut self.flows, &sums.flow_shift);
        }
        let groups = self.strengths.len();
        let rows = self.rates.either_way().chunks(groups).zip(self.rates.pointing().chunks(groups));
        for (r, (both, one)) in rows.enumerate() {
            let (mut by_degree, mut by_flow) = (0.0, 0.0);
            for ((both, one), (strength, flow)) in
                both.iter().zip(one).zip(self.strengths.iter().zip(&self.flows))
            {
                by_degree += both * strength - (one - both) * flow;
                by_flow += (one - both) * strength - both * flow;
            }
            self.fields[r] = by_degree as f32 * self.per_volume;
            self.flow_fields[r] = by_flow as f32 * self.per_volume;
        }
    }

    /// The table by which the node sends along `arc`, and the one by which it receives.
    #[inline(always)]
    pub fn tables(&self, rows: &Rows, arc: usize) -> (usize, usize) {
        let (mark, turn) = (rows.mark(arc), rows.turn(arc));
        (turn * self.marks + mark, (turn >> 1 | (turn & 1) << 1) * self.marks + mark)
    }
}
