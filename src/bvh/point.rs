//! Traversals for a point: the leaves above it, and the leaves in order of distance.

use std::mem::MaybeUninit;
use std::ops::ControlFlow;

use super::path::Path;
use super::{Bvh, Child, MAX_DEPTH, Node};
use crate::real::{Float, min, power_of_two};
use crate::simd::{Isa, Lanes, set_lanes};
use crate::vector::{Vector, max_norm};

/// More than flush-to-zero can have moved a box's plane and a query's coordinate together.
pub(super) const FLUSH_SLACK: f32 = power_of_two(-120) as f32;

/// The corners of a tiny box round a point, in every lane.
#[inline(always)]
fn speck<F: Lanes<f32, 8>>(point: Vector) -> [[F; 3]; 2] {
    let [x, y, z] = [point[0] as f32, point[1] as f32, point[2] as f32];
    let (point, slack) = (
        [F::splat(x), F::splat(y), F::splat(z)],
        F::splat(FLUSH_SLACK),
    );
    [
        [point[0] - slack, point[1] - slack, point[2] - slack],
        [point[0] + slack, point[1] + slack, point[2] + slack],
    ]
}

/// A point, as a search by distance sees it. docs/proximity.md explains the keys.
///
/// The *anchor* is the nearest point to it in the box of the whole BVH. A box's *excess* is its
/// squared distance from the point, less the anchor's. Floats can tell excesses apart however far
/// off the point is.
pub(crate) struct Seeker {
    anchor: Vector,
    /// A key is an excess times this, which keeps it within the range of floats.
    shrink: f64,
    /// A box whose gap from the anchor is `g` on an axis adds `g * (g * curve + slope)` to its key.
    curve: f32,
    slopes: [f32; 3],
}

impl Seeker {
    /// `anchor` is in the BVH's coordinates, whose magnitudes are at most `radius`. `beyond` is the
    /// point's distance from it on each axis. That and all excesses are in units `scale` long.
    #[inline(always)]
    pub(crate) fn new(anchor: Vector, radius: f32, beyond: Vector, scale: f64) -> Self {
        let unit = 1.0 / scale;
        let size = (f64::from(radius) + power_of_two(-100)) * unit;
        let per_reach = 1.0 / (size + max_norm(beyond));
        Self {
            anchor,
            shrink: per_reach * scale,
            curve: (per_reach * unit) as f32,
            slopes: beyond.map(|length| (2.0 * length * per_reach) as f32),
        }
    }

    /// The bits that no key of a box within this excess is above. Negative if there can be none.
    #[inline(always)]
    fn limit(&self, excess: f64) -> i64 {
        // A key takes under 16 roundings, and this one more.
        let key = excess * (self.shrink * (1.0 + 32.0 * f32::ROUNDOFF));
        let key = min(key + f64::from(FLUSH_SLACK), f32::LARGEST) as f32;
        i64::from(key.to_bits() as i32 | 7)
    }
}

/// A node whose children are being visited in order of their keys.
#[derive(Clone, Copy)]
struct Level<'a> {
    /// The bits of each key, with its slot in place of the last three.
    keys: [u32; 8],
    node: &'a Node,
    /// The keys below this have been visited.
    floor: u32,
}

impl Level<'_> {
    /// The least key that is left, or more than any key.
    #[inline(always)]
    fn next(&self) -> i64 {
        let mut least = u32::MAX;
        for key in self.keys {
            least = least.min(key.wrapping_sub(self.floor));
        }
        i64::from(least) + i64::from(self.floor)
    }
}

impl Bvh {
    /// Visits each leaf whose box meets the ray that rises from a point along +z.
    #[inline(always)]
    pub(crate) fn leaves_above<I: Isa>(
        &self,
        point: Vector,
        mut visit: impl FnMut(Child) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // Rounding keeps the point's order with each plane.
        let [low, high] = speck::<I::F32x8>(point);
        let mut room = [MaybeUninit::uninit(); 7 * MAX_DEPTH + 1];
        let mut waiting = Path::new(&mut room);
        let mut child = Child::ROOT;
        loop {
            if child.is_leaf() {
                visit(child)?;
            } else {
                // SAFETY: it is the root or in a used slot, and is no leaf.
                let node = unsafe { self.node(child) };
                let planes = &node.planes;
                let over = I::F32x8::load(&planes[0]).le(high[0])
                    & low[0].le(Lanes::load(&planes[1]))
                    & I::F32x8::load(&planes[2]).le(high[1])
                    & low[1].le(Lanes::load(&planes[3]))
                    & low[2].le(Lanes::load(&planes[5]));
                let mut slots = set_lanes(over.bits());
                if let Some(first) = slots.next() {
                    slots.for_each(|slot| waiting.push_if(true, node.children[slot % 8]));
                    child = node.children[first % 8];
                    continue;
                }
            }
            match waiting.pop() {
                Some(next) => child = next,
                None => return ControlFlow::Continue(()),
            }
        }
    }

    /// Visits each leaf whose box is within an excess, nearer children first. `visit` returns the
    /// excess to go on with, if it has shrunk.
    #[inline(always)]
    pub(crate) fn leaves_near<I: Isa>(
        &self,
        seeker: &Seeker,
        excess: f64,
        mut visit: impl FnMut(Child) -> Option<f64>,
    ) {
        let [low, high] = speck::<I::F32x8>(seeker.anchor);
        let (zero, curve) = (I::F32x8::splat(0.0), Lanes::splat(seeker.curve));
        let [x, y, z] = seeker.slopes;
        let slopes = [Lanes::splat(x), Lanes::splat(y), Lanes::splat(z)];
        let mut limit = seeker.limit(excess);
        let mut room = [MaybeUninit::uninit(); MAX_DEPTH];
        let mut path = Path::new(&mut room);
        let mut child = Child::ROOT;
        loop {
            // SAFETY: it is the root or in a used slot, and is no leaf. An empty slot's key is
            // infinite or NaN, and so above every limit.
            let node = unsafe { self.node(child) };
            let mut sum = zero;
            for axis in 0..3 {
                let before = I::F32x8::load(&node.planes[2 * axis]) - high[axis];
                let after = low[axis] - Lanes::load(&node.planes[2 * axis + 1]);
                let gap = before.max(after).max(zero);
                sum = gap.mul_add(gap.mul_add(curve, slopes[axis]), sum);
            }
            let mut level = Level {
                keys: [0; 8],
                node,
                floor: 0,
            };
            for (slot, key) in sum.to_array().into_iter().enumerate() {
                level.keys[slot] = key.to_bits() & 0x7fff_fff8 | slot as u32;
            }
            loop {
                let key = level.next();
                if key > limit {
                    let Some(parent) = path.pop() else { return };
                    level = parent;
                    continue;
                }
                level.floor = key as u32 + 1;
                child = level.node.children[key as usize % 8];
                if !child.is_leaf() {
                    path.push_if(true, level);
                    break;
                }
                if let Some(excess) = visit(child) {
                    limit = seeker.limit(excess);
                }
            }
        }
    }
}
