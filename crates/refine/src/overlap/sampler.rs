//! Gibbs sampling of each node's set of groups.
//!
//! A step leaves out one of the node's t groups, or none, each in turn, and then draws among
//! the sets that could have led there. Each is weighted by its own 1 / (t + 1), or sets would swell.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use sbm_core::random::{fraction, mix};
use sbm_core::{Memberships, UNASSIGNED};
use sbm_model::{Choices, Cover, Groups, Neighborhood};
use smallvec::SmallVec;

/// The nodes of a batch draw at once, on all threads.
const BATCHES: usize = 16;
const NODES_PER_TASK: usize = 64;
const STEPS: usize = 6;
/// A node that would leave its set with less than this probability rests for some sweeps.
const SURE: f32 = 0.002;
const REST: u8 = 4;
/// A choice this many nats below the best is never made.
const HOPELESS: f32 = 10.0;

/// How often a node was in each group, and under [`UNASSIGNED`] in more than one.
#[derive(Debug, Clone, Default)]
struct Record {
    counts: SmallVec<[(u32, f32); 2]>,
    steps: f32,
}

pub(super) struct Sampler<'k> {
    known: Option<&'k Memberships>,
    /// Whether the last member of a group must stay.
    keeps_count: bool,
    key: u64,
    /// For each node, the sweeps that it still sits out.
    rests: Vec<u8>,
    /// Empty until recording starts.
    records: Vec<Record>,
    /// One for each thread.
    scratch: Vec<Mutex<Scratch>>,
}

#[derive(Default)]
struct Scratch {
    around: Neighborhood,
    /// For each group that a step can leave out, and then for none: the choices with their probabilities, once they
    /// are needed.
    choices: Vec<Choices>,
}

struct Draw {
    node: usize,
    groups: Groups,
    is_sure: bool,
    record: Record,
}

impl Record {
    fn add(&mut self, group: u32, weight: f32) {
        match self.counts.iter_mut().find(|count| count.0 == group) {
            Some(count) => count.1 += weight,
            None => self.counts.push((group, weight)),
        }
    }
}

impl<'k> Sampler<'k> {
    pub fn new(nodes: usize, known: Option<&'k Memberships>, keeps_count: bool, key: u64) -> Self {
        let scratch = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Self { known, keeps_count, key, rests: vec![0; nodes], records: Vec::new(), scratch }
    }

    pub fn wake(&mut self, nodes: &[u32]) {
        nodes.iter().for_each(|&node| self.rests[node as usize] = 0);
    }

    pub fn start_recording(&mut self) {
        self.rests.fill(0);
        self.records = vec![Record::default(); self.rests.len()];
    }

    /// Returns the number of memberships that it has added.
    pub fn sweep(&mut self, cover: &mut Cover) -> isize {
        let mut added = 0;
        self.key = mix(self.key, 0);
        for batch in 0..BATCHES {
            let nodes = (batch..self.rests.len()).step_by(BATCHES);
            let is_due = |&node: &usize| {
                self.rests[node] = self.rests[node].saturating_sub(1);
                self.rests[node] == 0 && !cover.groups(node).is_empty()
            };
            let due: Vec<usize> = nodes.filter(is_due).collect();
            let task = |nodes: &[usize]| {
                let slot =
                    &self.scratch[rayon::current_thread_index().unwrap_or(0) % self.scratch.len()];
                let scratch = &mut *slot.lock().unwrap_or_else(PoisonError::into_inner);
                nodes.iter().map(|&node| self.draw(cover, node, scratch)).collect::<Vec<_>>()
            };
            let draws: Vec<_> = due.par_chunks(NODES_PER_TASK).map(task).collect();
            for Draw { node, groups, is_sure, record } in draws.into_iter().flatten() {
                self.rests[node] = u8::from(is_sure) * REST;
                if let Some(all) = self.records.get_mut(node) {
                    all.steps += record.steps;
                    record.counts.into_iter().for_each(|(group, weight)| all.add(group, weight));
                }
                let empties = |old: &u32| cover.size(*old) == 1 && !groups.contains(old);
                if groups[..] != *cover.groups(node)
                    && !(self.keeps_count && cover.groups(node).iter().any(empties))
                {
                    added += groups.len() as isize - cover.groups(node).len() as isize;
                    cover.assign(node, groups);
                }
            }
        }
        added
    }

    fn draw(&self, cover: &Cover, node: usize, Scratch { around, choices }: &mut Scratch) -> Draw {
        around.gather(cover, node);
        let mut draw = Draw {
            node,
            groups: cover.groups(node).into(),
            is_sure: true,
            record: Record::default(),
        };
        let (known, key) =
            (self.known.map_or(&[][..], |known| known.of(node)), mix(self.key, node as u64));
        choices.iter_mut().for_each(Vec::clear);
        for step in 0..STEPS {
            let count = draw.groups.len();
            // In turn from a random start, so that a few steps try them all.
            let slot = ((key >> 32) as usize + step) % (count + 1);
            let left = draw.groups.get(slot).copied().unwrap_or(UNASSIGNED);
            let fixed: Groups =
                draw.groups.iter().copied().filter(|&group| group != left).collect();
            choices.resize_with(choices.len().max(count + 1), Vec::new);
            if choices[slot].is_empty() && !known.contains(&left) {
                around.choices(cover, &fixed, &mut choices[slot]);
                normalise(&mut choices[slot], fixed.len());
            }
            if choices[slot].is_empty() {
                choices[slot].push((left, 1.0));
            }
            let mut rest = fraction(key, step as u64);
            let is_drawn = |choice: &&(u32, f32)| {
                rest -= choice.1;
                rest < 0.0
            };
            let drawn = choices[slot].iter().find(is_drawn).unwrap_or(&choices[slot][0]).0;
            draw.is_sure &= choices[slot].iter().any(|&(group, p)| group == left && p > 1.0 - SURE);
            if !self.records.is_empty() {
                draw.record.steps += 1.0;
                fixed.iter().for_each(|&group| draw.record.add(group, 1.0));
                for &(group, p) in choices[slot].iter().filter(|choice| choice.1 > SURE) {
                    let is_added = group != UNASSIGNED;
                    let marks = [
                        is_added.then_some(group),
                        (fixed.len() + usize::from(is_added) > 1).then_some(UNASSIGNED),
                    ];
                    marks.into_iter().flatten().for_each(|group| draw.record.add(group, p));
                }
            }
            if drawn != left {
                draw.groups =
                    fixed.into_iter().chain((drawn != UNASSIGNED).then_some(drawn)).collect();
                choices.iter_mut().for_each(Vec::clear);
            }
        }
        draw
    }

    /// For each group that has a member, the node that was in it most often.
    pub fn likeliest_members(&self, cover: &Cover) -> Vec<(u32, u32, f32)> {
        let first =
            |(group, members): (u32, Vec<u32>)| members.first().map(|&node| (node, group, 0.0));
        let mut best: Vec<_> = (0..).zip(cover.members()).map(first).collect();
        for (node, record) in (0..).zip(&self.records) {
            for &(group, count) in &record.counts {
                let p = (count / record.steps).min(1.0);
                if let Some(Some(best)) = best.get_mut(group as usize)
                    && p > best.2
                {
                    *best = (node, group, p);
                }
            }
        }
        best.into_iter().flatten().collect()
    }

    /// Each node's likeliest group and, if it probably has several, those that it is probably in.
    pub fn memberships(&self) -> impl Iterator<Item = (u32, u32, f32)> {
        (0..).zip(&self.records).flat_map(|(node, record)| {
            let counts = record.counts.iter().map(|&(group, count)| (group, count / record.steps));
            let has_several = counts.clone().any(|(group, p)| group == UNASSIGNED && p > 0.5);
            let groups = counts.filter(|own| own.0 != UNASSIGNED);
            let best = groups.clone().max_by(|a, b| a.1.total_cmp(&b.1));
            let listed = groups.filter(move |&own| Some(own) == best || has_several && own.1 > 0.5);
            listed.map(move |(group, p)| (node, group, p.min(1.0)))
        })
    }
}

/// Turns log-odds into the probabilities of a step that has `fixed` groups, and drops the hopeless.
fn normalise(choices: &mut Choices, fixed: usize) {
    let smaller = sbm_core::rough_ln((fixed + 2) as f32 / (fixed + 1) as f32);
    choices.last_mut().into_iter().for_each(|none| none.1 += smaller);
    let top = choices.iter().fold(f32::MIN, |top, choice| top.max(choice.1));
    choices.retain(|choice| choice.1 > top - HOPELESS);
    choices.iter_mut().for_each(|choice| choice.1 = (choice.1 - top).exp());
    let sum: f32 = choices.iter().map(|choice| choice.1).sum();
    choices.iter_mut().for_each(|choice| choice.1 /= sum);
}
