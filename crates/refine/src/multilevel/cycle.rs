//! One pass up and down the levels at a fixed resolution: move nodes, merge them into larger
//! nodes, repeat, and move again on the way back.

use sbm_core::Error;

use super::modularity::Modularity;
use crate::aggregate::compact;
use crate::level::Level;
use crate::sweep::{MOST_SWEEPS, Sweeper};

const PIECE_SWEEPS: usize = 2;
/// With a fixed count a thin border may have far to go, a node a sweep. It gets this much more work.
const BORDER_WORK: usize = 1 << 21;

#[derive(Debug, Clone, Copy)]
pub(super) struct Cycle {
    pub resolution: f64,
    /// Whether the next level's nodes are pieces of communities, as in Leiden, so that a
    /// community can also come apart. Otherwise they are whole communities, as in Louvain.
    pub by_pieces: bool,
    /// Whether no community may begin or end.
    pub keeps_count: bool,
    pub max_size: u32,
    pub inertia: f32,
    pub seed: u64,
}

impl Cycle {
    /// Improves `labels`, which are all below `level.len()`.
    pub fn run(self, level: &Level, labels: &mut [u32]) -> Result<(), Error> {
        self.settle(level, labels)?;
        if self.regroup(level, labels)? { self.settle(level, labels) } else { Ok(()) }
    }

    /// Moves groups of the nodes of this level. Returns whether there were any.
    pub fn regroup(self, level: &Level, labels: &mut [u32]) -> Result<bool, Error> {
        let communities = compact(labels);
        if communities == level.len() {
            return Ok(false);
        }
        let (pieces, count) =
            self.pieces(level, labels)?.unwrap_or_else(|| (labels.to_vec(), communities));
        // A community takes the number of one of its pieces, so the others' are free to leave under.
        let (mut leaders, mut upper) = (vec![0; communities], vec![0; count]);
        pieces.iter().zip(&*labels).for_each(|(&piece, &label)| leaders[label as usize] = piece);
        pieces
            .iter()
            .zip(&*labels)
            .for_each(|(&piece, &label)| upper[piece as usize] = leaders[label as usize]);
        self.run(&level.aggregate(&pieces, count)?, &mut upper)?;
        labels.iter_mut().zip(pieces).for_each(|(label, piece)| *label = upper[piece as usize]);
        Ok(true)
    }

    /// Moves the nodes of this level alone.
    pub fn settle(self, level: &Level, labels: &mut [u32]) -> Result<(), Error> {
        for _ in 0..=usize::from(self.keeps_count) * BORDER_WORK / level.work() {
            let mut rule = Modularity::new(level, labels, self.resolution);
            (rule.keeps_count, rule.max_size, rule.inertia) =
                (self.keeps_count, self.max_size, self.inertia);
            if Sweeper::new(level, rule, self.seed).settle(labels, MOST_SWEEPS)? == 0 {
                break;
            }
        }
        Ok(())
    }

    fn pieces(self, level: &Level, labels: &[u32]) -> Result<Option<(Vec<u32>, usize)>, Error> {
        if !self.by_pieces {
            return Ok(None);
        }
        let mut pieces = level.singletons();
        let rule = Modularity::new(level, &pieces, self.resolution);
        Sweeper::new(level, rule, self.seed).within(labels).settle(&mut pieces, PIECE_SWEEPS)?;
        let count = compact(&mut pieces);
        Ok((count * 10 < level.len() * 9).then_some((pieces, count)))
    }
}
