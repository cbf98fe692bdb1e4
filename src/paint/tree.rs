//! An index of the cells that are not painted yet.
//!
//! It knows depth as well as place, so a query skips all that is wholly nearer. And cells leave it
//! as they are painted, so it skips nearly all that is farther. What is left is a cell's neighbours
//! in space, however many layers the picture has.

use std::ops::Range;

use super::vector::{least, most};
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::simd::{Isa, Lanes, set_lanes};

const WIDTH: usize = 8;
const NO_SLOT: u32 = u32::MAX;

/// A box in screen space. Rounding to floats keeps order, so boxes that met still do.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) low: [f32; 3],
    pub(super) high: [f32; 3],
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Node {
    /// How far each child reaches: right, up, away, left and down.
    reach: [[f32; WIDTH]; 5],
    /// Numbers of nodes where `inner` is set, and of cells elsewhere.
    children: [u32; WIDTH],
    /// This node's place in its parent: `WIDTH * node + lane`.
    slot: u32,
    inner: u8,
    /// The children that hold a cell which is present.
    present: u8,
}

impl Node {
    fn in_slot(slot: u32) -> Self {
        Self {
            reach: [[f32::NEG_INFINITY; WIDTH]; 5],
            children: [0; WIDTH],
            slot,
            inner: 0,
            present: 0,
        }
    }

    #[inline]
    fn set(&mut self, lane: usize, reach: [f32; 5]) {
        for (row, value) in self.reach.iter_mut().zip(reach) {
            row[lane] = value;
        }
        self.present |= 1 << lane;
    }
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// For each cell of the scene, its place in a node.
    slots: Vec<u32>,
    queue: Vec<u32>,
    found: Vec<u32>,
}

impl Tree {
    /// Indexes these cells and no others. `cell_count` is the number in the scene.
    pub(super) fn rebuild(&mut self, cells: &[(u32, Block)], cell_count: usize) -> Result<()> {
        self.slots
            .try_extend((self.slots.len()..cell_count).map(|_| NO_SLOT))?;
        self.nodes.clear();
        self.nodes.try_reserve(cells.len() / 4 + 1)?;
        let mut curve = Curve {
            cells,
            keys: memory::collected(0..cells.len() as u64)?,
        };
        let mut pending = memory::collected([(0..cells.len(), NO_SLOT)])?;
        while let Some((run, slot)) = pending.pop() {
            let number = self.nodes.len();
            if slot != NO_SLOT {
                self.nodes[slot as usize / WIDTH].children[slot as usize % WIDTH] = number as u32;
            }
            let mut node = Node::in_slot(slot);
            for (lane, run) in curve.divide(run).into_iter().enumerate() {
                let slot = (WIDTH * number + lane) as u32;
                if run.len() == 1 {
                    let (cell, Block { low, high }) = curve.cell(run.start);
                    node.set(lane, [high[0], high[1], high[2], -low[0], -low[1]]);
                    node.children[lane] = cell;
                    self.slots[cell as usize] = slot;
                } else if !run.is_empty() {
                    node.inner |= 1 << lane;
                    pending.try_push((run, slot))?;
                }
            }
            self.nodes.try_push(node)?;
        }
        // Children come after their parents.
        for number in (1..self.nodes.len()).rev() {
            let Node { reach, slot, .. } = &self.nodes[number];
            let slot = *slot as usize;
            let reach = reach.map(|row| row.into_iter().fold(f32::NEG_INFINITY, most));
            self.nodes[slot / WIDTH].set(slot % WIDTH, reach);
        }
        self.queue
            .try_extend((self.queue.len()..self.nodes.len()).map(|_| 0))?;
        self.found
            .try_extend((self.found.len()..cells.len()).map(|_| 0))
    }

    #[inline]
    pub(super) fn remove(&mut self, cell: u32) {
        let mut slot = self.slots[cell as usize] as usize;
        while let Some(node) = self
            .nodes
            .get_mut(slot / WIDTH)
            .filter(|_| slot != NO_SLOT as usize)
        {
            node.present &= !(1 << (slot % WIDTH));
            if node.present != 0 {
                break;
            }
            slot = node.slot as usize;
        }
    }

    pub(super) fn restore(&mut self, cell: u32) {
        let mut slot = self.slots[cell as usize];
        while slot != NO_SLOT {
            let node = &mut self.nodes[slot as usize / WIDTH];
            node.present |= 1 << (slot as usize % WIDTH);
            slot = node.slot;
        }
    }

    /// The cells whose boxes meet this one on the screen and aren't wholly nearer, and the number
    /// of nodes that were read.
    #[inline(always)]
    pub(super) fn not_nearer<I: Isa>(&mut self, Block { low, high }: Block) -> (&[u32], usize) {
        let needed = [low[0], low[1], low[2], -high[0], -high[1]];
        let (mut read, mut queued, mut found) = (0, 1, 0);
        self.queue[0] = 0;
        while read < queued {
            let node = &self.nodes[self.queue[read] as usize];
            read += 1;
            let mut meets = I::F32x8::splat(needed[0]).le(I::F32x8::load(&node.reach[0]));
            for (&value, row) in needed.iter().zip(&node.reach).skip(1) {
                meets = meets & I::F32x8::splat(value).le(I::F32x8::load(row));
            }
            let meets = meets.bits() & u32::from(node.present);
            for lane in set_lanes(meets & u32::from(node.inner)) {
                self.queue[queued] = node.children[lane % WIDTH];
                queued += 1;
            }
            for lane in set_lanes(meets & !u32::from(node.inner)) {
                self.found[found] = node.children[lane % WIDTH];
                found += 1;
            }
        }
        (&self.found[..found], read)
    }
}

/// Cells along a Morton curve.
struct Curve<'a> {
    cells: &'a [(u32, Block)],
    /// A place on the curve in the high half, and an index into `cells` in the low.
    keys: Vec<u64>,
}

impl Curve<'_> {
    #[inline]
    fn cell(&self, position: usize) -> (u32, Block) {
        self.cells[self.keys[position] as u32 as usize]
    }

    /// The runs of a node's children. Spare ones are empty.
    fn divide(&mut self, run: Range<usize>) -> [Range<usize>; WIDTH] {
        if run.len() <= WIDTH {
            return std::array::from_fn(|lane| run.start + lane..run.end.min(run.start + lane + 1));
        }
        let mut runs = [const { 0..0 }; WIDTH];
        runs[0] = run;
        for spare in 1..WIDTH {
            let longest = (0..spare)
                .max_by_key(|&lane| runs[lane].len())
                .unwrap_or_default();
            let Range { start, end } = runs[longest];
            if end - start <= WIDTH {
                break;
            }
            let middle = self.middle(start..end);
            (runs[longest], runs[spare]) = (start..middle, middle..end);
        }
        runs
    }

    /// Where the highest bit that differs within a run changes.
    fn middle(&mut self, run: Range<usize>) -> usize {
        let differing = |keys: &[u64]| (keys[run.start] ^ keys[run.end - 1]) >> 32;
        // The grid is laid anew for cells that share one step of it, so outliers do no harm.
        if differing(&self.keys) == 0 {
            self.sort(run.clone());
        }
        match differing(&self.keys).checked_ilog2() {
            Some(bit) => {
                run.start + self.keys[run].partition_point(|key| key >> 32 >> bit & 1 == 0)
            }
            None => run.start + run.len() / 2,
        }
    }

    fn sort(&mut self, run: Range<usize>) {
        let (cells, keys) = (self.cells, &mut self.keys[run]);
        let block = |key: u64| cells[key as u32 as usize].1;
        let centre = |block: Block| [0, 1, 2].map(|axis| block.low[axis] + block.high[axis]);
        let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
        let mut sizes = [0.0; 3];
        for block in keys.iter().map(|&key| block(key)) {
            for (axis, centre) in centre(block).into_iter().enumerate() {
                (low[axis], high[axis]) = (least(low[axis], centre), most(high[axis], centre));
                sizes[axis] += block.high[axis] - block.low[axis];
            }
        }
        // The grid's steps have the shape of the average box: a stack is parted by depth first.
        let spread = [0, 1, 2].map(|axis| most(high[axis] - low[axis], 1e-30));
        let boxes = [0, 1, 2].map(|axis| spread[axis] / (sizes[axis] + spread[axis]));
        let finest = boxes.into_iter().fold(0.0, most);
        let scale = [0, 1, 2].map(|axis| 1023.0 * boxes[axis] / finest / spread[axis]);
        for key in keys.iter_mut() {
            let centre = centre(block(*key));
            let [x, y, z] = [0, 1, 2].map(|k| spaced(((centre[k] - low[k]) * scale[k]) as u32));
            *key = u64::from(z << 2 | y << 1 | x) << 32 | u64::from(*key as u32);
        }
        keys.sort_unstable();
    }
}

/// The low ten bits, with two zeros after each.
#[inline]
fn spaced(bits: u32) -> u32 {
    let bits = (bits | bits << 16) & 0x0300_00ff;
    let bits = (bits | bits << 8) & 0x0300_f00f;
    let bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}
