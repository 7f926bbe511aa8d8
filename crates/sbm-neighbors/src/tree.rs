//! Exact search: a k-d tree whose leaves are tiles.
//!
//! The shape is implicit. A node is a range of tiles, cut in the middle, and nodes are numbered
//! in preorder.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::shortlist::Shortlist;
use crate::tiles::{LANES, Points, Tile, Tiles};

/// Fewer rows than this are not worth another thread.
const SERIAL_ROWS: usize = 4096;
/// The rows looked at to choose the widest coordinate.
const PROBES: usize = 16;

pub(crate) struct Tree {
    /// The row at each position.
    pub rows: Vec<u32>,
    pub tiles: Tiles,
    /// For each node and coordinate, the least and the greatest value.
    boxes: Vec<[f32; 2]>,
    /// For each inner node, the coordinate in which its children differ most.
    axes: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    number: usize,
    first: usize,
    tiles: usize,
}

impl Node {
    #[inline(always)]
    fn children(self) -> [Self; 2] {
        let (Self { number, first, tiles }, half) = (self, self.tiles / 2);
        let right = Self { number: number + 2 * half, first: first + half, tiles: tiles - half };
        [Self { number: number + 1, first, tiles: half }, right]
    }
}

/// Orders `rows` as the leaves of a k-d tree, so that each run of sixteen is compact.
pub(crate) fn arrange(points: Points, rows: &mut [u32]) {
    let mut keyed: Vec<(f32, u32)> = rows.iter().map(|&row| (0.0, row)).collect();
    split(points, &mut keyed);
    rows.iter_mut().zip(keyed).for_each(|(row, keyed)| *row = keyed.1);
}

fn split(points: Points, keyed: &mut [(f32, u32)]) {
    if keyed.len() <= LANES {
        return;
    }
    let probes: [&[f32]; PROBES] =
        std::array::from_fn(|probe| points.row(keyed[probe * keyed.len() / PROBES].1));
    let spread = |axis: usize| {
        let values = probes.map(|row| row[axis]);
        let mean = values.iter().sum::<f32>() / PROBES as f32;
        values.iter().map(|value| (value - mean).abs()).sum::<f32>()
    };
    let axis = (0..points.dimension).max_by_key(|&axis| spread(axis).to_bits()).unwrap_or(0);
    keyed.iter_mut().for_each(|(key, row)| *key = points.row(*row)[axis]);
    let middle = keyed.len().div_ceil(LANES) / 2 * LANES;
    keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (left, right) = keyed.split_at_mut(middle);
    if middle < SERIAL_ROWS {
        split(points, left);
        split(points, right);
    } else {
        rayon::join(|| split(points, left), || split(points, right));
    }
}

impl Tree {
    /// There must be a point.
    pub fn new(points: Points) -> Self {
        let mut rows: Vec<u32> = (0..points.len() as u32).collect();
        arrange(points, &mut rows);
        let tiles = Tiles::new(points, [&rows[..]]);
        let nodes = 2 * tiles.len() - 1;
        let (boxes, axes) = (vec![[0.0; 2]; nodes * points.dimension], vec![0; nodes]);
        let mut tree = Self { rows, tiles, boxes, axes };
        tree.enclose(tree.root());
        tree
    }

    fn root(&self) -> Node {
        Node { number: 0, first: 0, tiles: self.tiles.len() }
    }

    fn enclose(&mut self, node: Node) {
        let dimension = self.tiles.dimension;
        if node.tiles == 1 {
            for (axis, lanes) in self.tiles.get(node.first).coordinates.iter().enumerate() {
                let ends =
                    [f32::min, f32::max].map(|pick| lanes.0.into_iter().fold(f32::NAN, pick));
                self.boxes[node.number * dimension + axis] = ends;
            }
            return;
        }
        let [left, right] = node.children();
        self.enclose(left);
        self.enclose(right);
        let mut widest = f32::MIN;
        for axis in 0..dimension {
            let [a, b] = [left, right].map(|child| self.boxes[child.number * dimension + axis]);
            self.boxes[node.number * dimension + axis] = [a[0].min(b[0]), a[1].max(b[1])];
            if b[0] - a[1] > widest {
                (widest, self.axes[node.number]) = (b[0] - a[1], axis as u32);
            }
        }
    }

    pub fn search(&self, queries: Tile, list: &mut Shortlist) {
        dispatch!(Level::new(), simd => self.walk(simd, queries, list));
    }

    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, queries: Tile, list: &mut Shortlist) {
        let mut stack = [Node::default(); u32::BITS as usize];
        stack[0] = self.root();
        let mut depth = 1;
        while depth > 0 {
            depth -= 1;
            let node = stack[depth];
            if !self.distances_to(simd, node, queries).simd_lt(list.bound(simd)).any_true() {
                continue;
            }
            if node.tiles == 1 {
                list.scan(simd, queries, self.tiles.get(node.first));
                continue;
            }
            let (children, axis) = (node.children(), self.axes[node.number] as usize);
            let left_end = self.boxes[children[0].number * self.tiles.dimension + axis][1];
            let near = usize::from(queries.coordinates[axis].0[0] > left_end);
            (stack[depth], stack[depth + 1]) = (children[1 - near], children[near]);
            depth += 2;
        }
    }

    /// The squared distance from each query to the box of `node`.
    #[inline(always)]
    fn distances_to<S: Simd>(&self, simd: S, node: Node, queries: Tile) -> f32x16<S> {
        let ends = &self.boxes[node.number * self.tiles.dimension..];
        let mut sum = f32x16::splat(simd, 0.0);
        for (query, &[least, most]) in queries.coordinates.iter().zip(ends) {
            let query = f32x16::load_array_ref(simd, &query.0);
            let gap = query - query.max(least).min(most);
            sum = gap.mul_add(gap, sum);
        }
        sum
    }
}
