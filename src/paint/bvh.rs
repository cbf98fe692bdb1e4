//! A BVH of the cells that have no place in the order yet.
//!
//! It knows depth as well as place, so a query skips all that lies wholly ahead in the sweep. And
//! cells leave it as they are placed, so it skips nearly all that the sweep has passed. What is left
//! is a cell's neighbours in space, however many layers the picture has.

use std::ops::Range;

use wide::bytemuck::cast;

use crate::bvh::Aabb;
use crate::memory::{self, TryGrow};
use crate::paint::geometry::{Vector, length, max};
use crate::simd::{Isa, Lanes, PlaneOps, places_of, prefetch, prefetch_all, set_lanes};
use crate::sort::morton_code;
use crate::{Each, Result};

const WIDTH: usize = 8;
const SHORT_SEARCH: usize = 16;
const NO_SLOT: u32 = u32::MAX;

/// A box in screen space, with depth falling along the sweep. Boxes that met still do in floats.
pub(crate) fn rounded_box(low: Vector, high: Vector) -> Aabb {
    Aabb::new(low.each(|x| x as f32), high.each(|x| x as f32))
}

/// The points where `normal . point` is at least some offset, and a few more for rounding.
#[derive(Clone, Copy)]
pub(crate) struct HalfSpace {
    /// Whether the normal's x and y are negative, which picks the rows of a node to read.
    rows: [bool; 2],
    /// The magnitudes of the normal's components. Its third isn't negative.
    weights: [f32; 3],
    offset: f32,
}

impl HalfSpace {
    #[inline(always)]
    pub(crate) fn new(normal: Vector, offset: f64) -> Self {
        let scale = 1.0 / length(normal);
        Self {
            rows: [normal[0] < 0.0, normal[1] < 0.0],
            weights: normal.map(|x| (x.abs() * scale) as f32),
            // A coordinate is at most 26, with a bias and a lean, and is rounded five times.
            offset: (offset * scale) as f32 - 65.0 * f32::EPSILON,
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Node {
    /// How far each child reaches: right, up, back along the sweep, left and down.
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
            slot,
            ..Self::default()
        }
    }

    fn set(&mut self, lane: usize, reach: [f32; 5]) {
        for (row, value) in self.reach.iter_mut().zip(reach) {
            row[lane] = value;
        }
        self.present |= 1 << lane;
    }

    fn set_cell(&mut self, lane: usize, cell: u32, Aabb { low, high }: &Aabb) {
        self.set(lane, [high[0], high[1], high[2], -low[0], -low[1]]);
        self.children[lane] = cell;
        self.inner &= !(1 << lane);
    }

    /// How far the children that are present reach together.
    fn union(&self) -> [f32; 5] {
        let mut union = [f32::NEG_INFINITY; 5];
        for lane in set_lanes(self.present.into()) {
            union = std::array::from_fn(|row| max(union[row], self.reach[row][lane % WIDTH]));
        }
        union
    }
}

#[derive(Default)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
    /// For each cell of the scene, its place in a node.
    slots: Vec<u32>,
    queue: Vec<u32>,
    found: Vec<u32>,
}

impl Bvh {
    /// Indexes the scene's first cells.
    pub(crate) fn new(boxes: &[Aabb]) -> Result<Self> {
        let mut bvh = Self {
            nodes: memory::reserved(boxes.len() / 4 + 1)?,
            slots: memory::filled(NO_SLOT, boxes.len())?,
            ..Self::default()
        };
        bvh.build(boxes, 0, NO_SLOT)?;
        bvh.make_room()?;
        Ok(bvh)
    }

    /// Indexes the scene's next cells, in the place of one that was just removed.
    pub(crate) fn graft(&mut self, removed: u32, boxes: &[Aabb]) -> Result<()> {
        let (slot, first) = (self.slots[removed as usize], self.slots.len() as u32);
        self.slots.try_extend(boxes.iter().map(|_| NO_SLOT))?;
        let number = slot as usize / WIDTH;
        let node = &mut self.nodes[number];
        if boxes.len() <= node.present.count_zeros() as usize {
            let free_lanes = set_lanes((!node.present).into());
            for ((cell, aabb), lane) in (first..).zip(boxes).zip(free_lanes) {
                node.set_cell(lane, cell, aabb);
                self.slots[cell as usize] = (WIDTH * number + lane) as u32;
            }
        } else {
            node.inner |= 1 << (slot as usize % WIDTH);
            self.build(boxes, first, slot)?;
        }
        self.refit(removed);
        self.make_room()
    }

    /// Fits the boxes above the place where a cell was to the cells that are present.
    pub(crate) fn refit(&mut self, cell: u32) {
        let mut number = self.slots[cell as usize] as usize / WIDTH;
        while self.nodes[number].slot != NO_SLOT {
            let node = &self.nodes[number];
            let (reach, slot, is_empty) = (node.union(), node.slot as usize, node.present == 0);
            let (parent, lane) = (&mut self.nodes[slot / WIDTH], slot % WIDTH);
            if !is_empty {
                let is_same = (0..5).all(|row| parent.reach[row][lane] == reach[row]);
                if is_same && parent.present >> lane & 1 == 1 {
                    break;
                }
                parent.set(lane, reach);
            }
            number = slot / WIDTH;
        }
    }

    /// Builds a subtree of the cells from `first` on, under `root`.
    fn build(&mut self, boxes: &[Aabb], first: u32, root: u32) -> Result<()> {
        let first_node = self.nodes.len();
        let mut curve = Curve {
            boxes,
            keys: memory::collected(0..boxes.len() as u64)?,
        };
        let mut pending = memory::collected([(0..boxes.len(), root)])?;
        while let Some((run, slot)) = pending.pop() {
            let number = self.nodes.len();
            if slot != NO_SLOT {
                self.nodes[slot as usize / WIDTH].children[slot as usize % WIDTH] = number as u32;
            }
            let mut node = Node::in_slot(slot);
            for (lane, run) in curve.divide(run).into_iter().enumerate() {
                let slot = (WIDTH * number + lane) as u32;
                if run.len() == 1 {
                    let index = curve.keys[run.start] as u32;
                    node.set_cell(lane, first + index, &boxes[index as usize]);
                    self.slots[(first + index) as usize] = slot;
                } else if !run.is_empty() {
                    node.inner |= 1 << lane;
                    pending.try_push((run, slot))?;
                }
            }
            self.nodes.try_push(node)?;
        }
        // Children come after their parents.
        for number in (first_node.max(1)..self.nodes.len()).rev() {
            let (reach, slot) = (self.nodes[number].union(), self.nodes[number].slot as usize);
            self.nodes[slot / WIDTH].set(slot % WIDTH, reach);
        }
        Ok(())
    }

    /// Makes room for a query to reach everything, and to write a whole node past the end.
    fn make_room(&mut self) -> Result<()> {
        memory::grow_to(&mut self.queue, self.nodes.len() + WIDTH, 0)?;
        memory::grow_to(&mut self.found, self.slots.len() + WIDTH, 0)
    }

    #[inline]
    pub(crate) fn remove(&mut self, cell: u32) {
        let mut slot = self.slots[cell as usize];
        while slot != NO_SLOT {
            let node = &mut self.nodes[slot as usize / WIDTH];
            node.present &= !(1 << (slot as usize % WIDTH));
            if node.present != 0 {
                break;
            }
            slot = node.slot;
        }
    }

    /// Asks for the record of a cell's place.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: u32) {
        prefetch(self.slots.as_ptr().wrapping_add(cell as usize).cast());
    }

    /// Brings back a cell that was just removed.
    pub(crate) fn restore(&mut self, cell: u32) {
        let mut slot = self.slots[cell as usize];
        while slot != NO_SLOT {
            let node = &mut self.nodes[slot as usize / WIDTH];
            let bit = 1 << (slot as usize % WIDTH);
            if node.present & bit != 0 {
                break;
            }
            node.present |= bit;
            slot = node.slot;
        }
    }

    /// The cells whose boxes meet this one on the screen, aren't wholly ahead of it, and reach into
    /// the half-spaces. Also the number of nodes that were read.
    #[inline(always)]
    pub(crate) fn not_ahead<I: Isa, const N: usize>(
        &mut self,
        isa: I,
        Aabb { low, high }: Aabb,
        half_spaces: [HalfSpace; N],
    ) -> (&[u32], usize) {
        let needed = [low[0], low[1], low[2], -high[0], -high[1]];
        let (nodes, queue, cells) = (&self.nodes[..], &mut self.queue[..], &mut self.found[..]);
        let (mut read, mut queued, mut found) = (0, 1, 0);
        queue[0] = 0;
        while read < queued {
            let node = &nodes[queue[read] as usize];
            read += 1;
            let row = inlined!(|row: usize| I::F32x8::load(&node.reach[row]));
            let reaches = inlined!(|k: usize| I::F32x8::splat(needed[k]).le(row(k)));
            let mut meets = (reaches(0) & reaches(1)) & (reaches(2) & reaches(3)) & reaches(4);
            for half in &half_spaces {
                let [x, y, z] = half.weights;
                let reach = row(3 * usize::from(half.rows[0])) * I::F32x8::splat(x)
                    + row(3 * usize::from(half.rows[1]) + 1) * I::F32x8::splat(y)
                    + row(2) * I::F32x8::splat(z);
                meets = meets & I::F32x8::splat(half.offset).le(reach);
            }
            let (meets, children) = (meets.bits() as u8 & node.present, &node.children);
            queued += append(isa, children, meets & node.inner, &mut queue[queued..]);
            found += append(isa, children, meets & !node.inner, &mut cells[found..]);
            // A short search reads what the last one did, which is still in the cache.
            if read > SHORT_SEARCH {
                prefetch_all(nodes.as_ptr().wrapping_add(queue[read + 2] as usize));
            }
        }
        (&cells[..found], read)
    }
}

/// Writes the chosen children at the start of a list with no branch, and returns how many.
#[inline(always)]
fn append<I: Isa>(_: I, children: &[u32; WIDTH], chosen: u8, list: &mut [u32]) -> usize {
    let kept = I::F64x4::permute(cast(*children), places_of(chosen.into()));
    list[..WIDTH].copy_from_slice(&cast::<_, [u32; WIDTH]>(kept));
    chosen.count_ones() as usize
}

/// Cells along a Morton curve.
struct Curve<'a> {
    boxes: &'a [Aabb],
    /// A place on the curve in the high half, and an index into `boxes` in the low.
    keys: Vec<u64>,
}

impl Curve<'_> {
    /// The runs of a node's children. Spare ones are empty.
    fn divide(&mut self, run: Range<usize>) -> [Range<usize>; WIDTH] {
        if run.len() <= WIDTH {
            return std::array::from_fn(|lane| run.start + lane..run.end.min(run.start + lane + 1));
        }
        let mut runs = [const { 0..0 }; WIDTH];
        runs[0] = run;
        for spare in 1..WIDTH {
            let longest = (0..spare).max_by_key(|&k| runs[k].len()).unwrap_or(0);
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
            Some(bit) => run.start + self.keys[run].partition_point(|k| k >> (32 + bit) & 1 == 0),
            None => run.start + run.len() / 2,
        }
    }

    fn sort(&mut self, run: Range<usize>) {
        let (all, keys) = (self.boxes, &mut self.keys[run]);
        let aabb = |key: u64| all[key as u32 as usize];
        let centre = |aabb: Aabb| [0, 1, 2].map(|axis| aabb.low[axis] + aabb.high[axis]);
        let (mut centres, mut sizes) = (Aabb::EMPTY, [0.0; 3]);
        for aabb in keys.iter().map(|&key| aabb(key)) {
            centres = centres.with(centre(aabb));
            sizes = each!(|axis| sizes[axis] + aabb.size()[axis]);
        }
        let Aabb { low, high } = centres;
        // The grid's steps have the shape of the average box: a stack is parted by depth first.
        let spread = [0, 1, 2].map(|axis| max(high[axis] - low[axis], 1e-30));
        let boxes = [0, 1, 2].map(|axis| spread[axis] / (sizes[axis] + spread[axis]));
        let finest = boxes.into_iter().fold(0.0, max);
        let scale = [0, 1, 2].map(|axis| 1023.0 * boxes[axis] / finest / spread[axis]);
        for key in keys.iter_mut() {
            let centre = centre(aabb(*key));
            let code = morton_code(each!(|k| ((centre[k] - low[k]) * scale[k]) as u32));
            *key = u64::from(code) << 32 | u64::from(*key as u32);
        }
        keys.sort_unstable();
    }
}
