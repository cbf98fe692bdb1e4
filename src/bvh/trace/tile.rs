//! The traversal of a *tile*: up to 64 rays that are alike.
//!
//! One test in interval arithmetic picks a node's children for the whole tile, after Wald, Boulos
//! and Shirley, "Ray tracing deformable scenes using dynamic bounding volume hierarchies" (2007).
//! Each ray then tests those boxes in its own lane, and a mask of the rays follows them down.
//! docs/exactness.md derives the interval test.

use super::slab::ROUNDING_PAD;
use super::stack::{Room, Stack};
use super::{Nodes, Slabs};
use crate::array::Each;
use crate::bvh::{Child, MAX_DEPTH, Node, Row, WIDE};
use crate::simd::{Lanes, QuadOps, Wide};
use crate::work::{self, Step};

pub(crate) const TILE: usize = u64::BITS as usize;

/// With more children than this put off, a tile takes a node's children one by one and comes back
/// to it for the rest. That keeps its stack short in the deepest tree.
const SHORT: usize = 24;

/// A number for each ray of a tile. A *group* is the `N` rays that share a vector, and goes by the
/// place of its first.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Column(pub(crate) [f32; TILE]);

impl Column {
    #[inline(always)]
    pub(crate) fn get<V: Lanes<f32, N>, const N: usize>(&self, group: usize) -> V {
        V::load(&self.0.as_chunks().0[group % TILE / N])
    }

    #[inline(always)]
    pub(crate) fn set<V: Lanes<f32, N>, const N: usize>(&mut self, group: usize, lanes: V) {
        self.0.as_chunks_mut().0[group % TILE / N] = lanes.to_array();
    }

    /// Sets only the lanes of a mask.
    #[inline(always)]
    pub(crate) fn update<V: QuadOps<N>, const N: usize>(
        &mut self,
        group: usize,
        mask: V,
        lanes: V,
    ) {
        self.set(group, mask.merge(lanes, self.get(group)));
    }
}

/// The groups that hold any of these rays.
#[inline(always)]
pub(crate) fn groups<const N: usize>(mut rays: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let group = (rays != 0).then(|| rays.trailing_zeros() as usize / N * N)?;
        rays &= !(((1 << N) - 1) << group);
        Some(group)
    })
}

/// A group's share of a tile's mask.
#[inline(always)]
pub(crate) fn lanes_of<const N: usize>(rays: u64, group: usize) -> u32 {
    (rays >> (group % TILE)) as u32 & ((1 << N) - 1)
}

/// The work at a tile's leaves.
pub(crate) trait TileLeaves {
    /// Each ray's current `t_max`.
    fn t_max(&self) -> &Column;
    /// Called between steps, to ask for a little memory at a time.
    fn fetch_ahead(&mut self);
    /// Returns all the rays that have found a hit so far.
    fn visit(&mut self, leaf: Child, rays: u64) -> u64;
}

/// What a tile's traversal did, to weigh against what its rays would have done apart.
#[derive(Clone, Copy, Default)]
pub(crate) struct TileCost {
    /// Tests of a box against a group.
    pub(crate) group_tests: u32,
    /// Visits of a ray to a node or a leaf.
    pub(crate) ray_visits: u32,
}

/// A tile's rays, precomputed for the slab test.
pub(crate) struct TileSlabs {
    inverse: [Column; 3],
    near_offset: [Column; 3],
    far_offset: [Column; 3],
    start: Column,
    /// Each origin, less and plus its padding.
    origin_bounds: [[Column; 2]; 3],
    shift: Column,
    /// For each axis, the rays that run from high to low.
    backward: [u64; 3],
}

/// Bounds on the rays of one octant, in every lane. They leave out the rays' shifts.
struct Intervals<V> {
    /// For each axis, the origins that lie foremost and rearmost.
    origins: [[V; 2]; 3],
    inverses: [[V; 2]; 3],
    range: [V; 2],
}

/// A child that has been put off, and the rays that met its box.
#[derive(Clone, Copy)]
struct Waiting {
    rays: u64,
    parent: Child,
    /// Or [`WIDE`] more than a count: the parent itself, with that many children left.
    slot: u8,
}

impl TileSlabs {
    /// Sets a group from its rounded rays.
    #[inline(always)]
    pub(crate) fn set<V: Lanes<f32, N>, const N: usize>(
        &mut self,
        group: usize,
        [origin, direction]: [[V; 3]; 2],
        [t_min, slack, shift]: [V; 3],
    ) {
        let farthest = origin[0].abs().max(origin[1].abs()).max(origin[2].abs());
        let longest = direction[0]
            .abs()
            .max(direction[1].abs())
            .max(direction[2].abs());
        for axis in 0..3 {
            let slabs = Slabs::new(
                [origin[axis], farthest],
                [direction[axis], longest],
                [slack, shift],
            );
            self.inverse[axis].set(group, slabs.inverse);
            self.near_offset[axis].set(group, slabs.near_offset);
            self.far_offset[axis].set(group, slabs.far_offset);
            self.origin_bounds[axis][0].set(group, origin[axis] - slabs.pad);
            self.origin_bounds[axis][1].set(group, origin[axis] + slabs.pad);
            let others = self.backward[axis] & !(((1 << N) - 1) << group);
            self.backward[axis] = others | u64::from(direction[axis].bits()) << group;
        }
        self.start.set(group, t_min.max(V::splat(0.0)));
        self.shift.set(group, shift);
    }

    /// Visits each leaf with those of `rays` that meet its box; with `ANY`, only until they
    /// have a hit. None of them moves on the axes `still`.
    #[inline(always)]
    pub(crate) fn traverse<I: Wide<N>, const N: usize, const ANY: bool>(
        &self,
        isa: I,
        nodes: Nodes<'_>,
        (mut rays, still): (u64, u32),
        leaves: &mut impl TileLeaves,
        cost: &mut TileCost,
    ) {
        while rays != 0 {
            let (first, mut members, mut octant) = (rays.trailing_zeros(), rays, 0);
            for (axis, &backward) in self.backward.iter().enumerate() {
                let sign = backward >> first & 1;
                members &= !(backward ^ sign.wrapping_neg());
                octant |= (sign as u32) << axis;
            }
            rays &= !members;
            self.traverse_octant::<I, N, ANY>(isa, nodes, (members, octant, still), leaves, cost);
        }
    }

    #[inline(always)]
    fn traverse_octant<I: Wide<N>, const N: usize, const ANY: bool>(
        &self,
        isa: I,
        nodes: Nodes<'_>,
        (members, octant, still): (u64, u32, u32),
        leaves: &mut impl TileLeaves,
        cost: &mut TileCost,
    ) {
        let (rows, intervals) = (
            Row::in_order(octant),
            self.intervals::<I, N>(members, octant, leaves.t_max()),
        );
        let numbers = I::F32x8::load(&[0, 1, 2, 3, 4, 5, 6, 7].each(f32::from_bits));
        let mut room = Room::<_, { SHORT + WIDE + MAX_DEPTH + 1 }>::new();
        let mut stack = Stack::<Waiting>::new(&mut room);
        let (mut child, mut rays, mut found) = (Child::ROOT, members, 0);
        // How many of a node's children, from the last to visit, are still to do.
        let mut left = WIDE;
        loop {
            cost.ray_visits += rays.count_ones();
            leaves.fetch_ahead();
            // The rays whose `t_max` may have fallen since the top of the stack was tested.
            let mut stale = found;
            if child.is_leaf() {
                found = leaves.visit(child, rays) & members;
                if ANY && found == members {
                    return;
                }
                stale = found;
            } else {
                work::count(Step::TileNode);
                // SAFETY: `child` is the root, or was read from a node of this tree.
                let node = unsafe { nodes.node(child) };
                let ([slots, _], count) =
                    node.sift(isa, [octant, still], intervals.spans(node, rows), numbers);
                let (slots, mut places) = (slots.to_array(), 0..left.min(count as usize));
                let waiting = |rays, slot: usize| Waiting {
                    rays,
                    parent: child,
                    slot: slot as u8,
                };
                if stack.len() > SHORT && places.end > 1 {
                    work::count(Step::TileReturn);
                    places.start = places.end - 1;
                    // SAFETY: past `SHORT + WIDE`, each node on the path puts off only itself.
                    unsafe { stack.push(waiting(rays, WIDE + places.start)) };
                }
                // The children are tested at once, so that no test waits for another's branch.
                for place in places {
                    let slot = slots[place % WIDE].to_bits() as usize % WIDE;
                    nodes.prefetch(node.children[slot]);
                    let rays = self.meet::<I::F32, N>(node, slot, rows, rays, leaves.t_max(), cost);
                    // SAFETY: as above, and the last child is taken off again at once.
                    unsafe { stack.push_if(rays != 0, waiting(rays, slot)) };
                    stale = if rays != 0 { 0 } else { stale };
                }
            }
            loop {
                let Some(waiting) = stack.pop() else { return };
                let slot = usize::from(waiting.slot);
                rays = if ANY {
                    waiting.rays & !found
                } else {
                    waiting.rays
                };
                if slot >= WIDE {
                    (child, left) = (waiting.parent, slot - WIDE);
                    break;
                }
                // SAFETY: it has been visited as a node.
                let node = unsafe { nodes.node(waiting.parent) };
                (child, left) = (node.children[slot], WIDE);
                if !ANY && rays & stale != 0 {
                    let again = self.meet::<I::F32, N>(
                        node,
                        slot,
                        rows,
                        rays & stale,
                        leaves.t_max(),
                        cost,
                    );
                    rays = rays & !stale | again;
                }
                if rays != 0 {
                    break;
                }
            }
        }
    }

    /// Those of the rays that meet a slot's box.
    #[inline(always)]
    fn meet<V: Lanes<f32, N>, const N: usize>(
        &self,
        node: &Node,
        slot: usize,
        rows: [[Row; 2]; 3],
        rays: u64,
        t_max: &Column,
        cost: &mut TileCost,
    ) -> u64 {
        let plane = inlined!(|axis: usize, side: usize| V::splat(node.row(rows[axis][side])[slot]));
        let (first, last) = (
            [plane(0, 0), plane(1, 0), plane(2, 0)],
            [plane(0, 1), plane(1, 1), plane(2, 1)],
        );
        let mut met = 0;
        for group in groups::<N>(rays) {
            cost.group_tests += 1;
            let (mut entry, mut exit) = (self.start.get::<V, N>(group), t_max.get::<V, N>(group));
            for axis in 0..3 {
                let inverse = self.inverse[axis].get(group);
                entry = entry.max(first[axis].mul_add(inverse, self.near_offset[axis].get(group)));
                exit = exit.min(last[axis].mul_add(inverse, self.far_offset[axis].get(group)));
            }
            met |= u64::from(entry.le(exit).bits()) << group;
        }
        met & rays
    }

    #[inline(always)]
    fn intervals<I: Wide<N>, const N: usize>(
        &self,
        members: u64,
        octant: u32,
        t_max: &Column,
    ) -> Intervals<I::F32x8> {
        // Maxima are kept negated, so that all are minima.
        let (sign, infinity) = (I::F32::splat(-0.0), I::F32::splat(f32::INFINITY));
        let mut minima = [[infinity; 4]; 4];
        for group in groups::<N>(members) {
            let chosen = I::F32::mask(lanes_of::<N>(members, group));
            let lower = inlined!(|minimum: &mut I::F32, lanes: I::F32| {
                *minimum = chosen.select(lanes.min(*minimum), *minimum)
            });
            for (axis, minima) in minima[..3].iter_mut().enumerate() {
                let ([low, high], inverse) =
                    (&self.origin_bounds[axis], self.inverse[axis].get(group));
                lower(&mut minima[0], low.get(group));
                lower(&mut minima[1], high.get::<I::F32, N>(group) ^ sign);
                lower(&mut minima[2], inverse);
                lower(&mut minima[3], inverse ^ sign);
            }
            lower(&mut minima[3][0], self.shift.get::<I::F32, N>(group) ^ sign);
            lower(&mut minima[3][1], t_max.get::<I::F32, N>(group) ^ sign);
        }
        let splat = I::F32x8::splat;
        let [before, after, ..] = I::F32::minima(minima[3]);
        let mut intervals = Intervals {
            origins: [[splat(0.0); 2]; 3],
            inverses: [[splat(0.0); 2]; 3],
            range: [
                splat(before * (1.0 + ROUNDING_PAD)),
                splat(-after * (1.0 + ROUNDING_PAD)),
            ],
        };
        for (axis, &minima) in minima[..3].iter().enumerate() {
            let [low, high, slowest, fastest] = I::F32::minima(minima);
            let (foremost, rearmost) = if octant >> axis & 1 == 0 {
                (-high, low)
            } else {
                (low, -high)
            };
            intervals.origins[axis] = [splat(foremost), splat(rearmost)];
            intervals.inverses[axis] = [splat(slowest), splat(-fastest)];
        }
        intervals
    }
}

impl<V: Lanes<f32, 8>> Intervals<V> {
    /// For each box, a `t` before any of the rays enters it, and one after all have left.
    #[inline(always)]
    fn spans(&self, node: &Node, rows: [[Row; 2]; 3]) -> [V; 2] {
        let [mut entry, mut exit] = self.range;
        for (axis, [first, last]) in rows.into_iter().enumerate() {
            let ([foremost, rearmost], [p, q]) = (self.origins[axis], self.inverses[axis]);
            let (first, last) = (
                V::load(node.row(first)) - foremost,
                V::load(node.row(last)) - rearmost,
            );
            entry = entry.max((first * p).min(first * q));
            exit = exit.min((last * p).max(last * q));
        }
        [entry, exit]
    }
}
