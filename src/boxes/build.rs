//! From the caller's boxes to a BVH.

use super::{BoxLeaf, Bvh};
use crate::bvh::{self, Aabb, Contents, MAX_PRIMITIVES, Place, Primitives};
use crate::error::{XYZ, check_count, check_number};
use crate::options::chunks;
use crate::ray::Space;
use crate::real::Float;
use crate::simd::prefetch_all;
use crate::{Build, NO_ID, Result};

/// A box's low corner and its high one.
type Corners = [[f32; 3]; 2];

impl Bvh {
    /// Builds it on this thread, from each box's low and high corner. A box with a low above its high
    /// is never visited.
    ///
    /// # Errors
    /// A coordinate of any other box that is NaN or past 1e18, with its place; more than 200 million
    /// boxes; or no memory.
    pub fn new(boxes: &[[[f32; 3]; 2]]) -> Result<Self> {
        Self::new_with(boxes, &Build::new())
    }

    /// As [`Self::new`], with options. [`Build::dropping_bad_triangles`] drops bad boxes.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn new_with(boxes: &[[[f32; 3]; 2]], build: &Build<'_>) -> Result<Self> {
        let count = boxes.len();
        check_count(count, MAX_PRIMITIVES, "boxes")?;
        let drops = build.drops_bad_triangles;
        let unions = build.sized(count).map(chunks(count), |mut indices| {
            indices.try_fold(Aabb::EMPTY, |all, index| match usable(&boxes[index]) {
                Some(bounds) => Ok(all.union(bounds)),
                None if drops || is_inside_out(&boxes[index]) => Ok(all),
                None => check(index, &boxes[index]).map(|()| all),
            })
        })?;
        let all = unions.into_iter().fold(Aabb::EMPTY, Aabb::union);
        let boxes = bvh::Bvh::build(&boxes, None, build)?;
        Ok(Self {
            space: Space::new(None, boxes.bounds().radius()),
            bounds: all.widened(),
            boxes,
        })
    }
}

/// It compares doubles, since flush-to-zero would make subnormal floats equal.
#[inline]
fn is_inside_out([low, high]: &Corners) -> bool {
    (0..3).any(|axis| low[axis].widen() > high[axis].widen())
}

/// The box, if a query can visit it.
#[inline]
fn usable(corners @ &[low, high]: &Corners) -> Option<Aabb> {
    let is_allowed = |x: &f32| x.abs() <= f32::LIMIT as f32;
    (corners.as_flattened().iter().all(is_allowed) && !is_inside_out(corners))
        .then_some(Aabb { low, high })
}

#[cold]
fn check(index: usize, corners: &Corners) -> Result<()> {
    for (place, &value) in corners.as_flattened().iter().enumerate() {
        let (end, axis) = (["low", "high"][place / 3], XYZ[place % 3]);
        let name = format_args!("box {index}: its {end} {axis}");
        check_number(value, f32::LIMIT, name)?;
    }
    Ok(())
}

impl Primitives for &[Corners] {
    type Leaf = BoxLeaf;
    type Extra = ();
    const LEAF_SIZE: usize = 1;

    fn count(&self) -> usize {
        self.len()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        for (index, place) in (first..).zip(places) {
            *place =
                usable(&self[index]).map_or(Place::nowhere(index), |own| Place::of(own, false));
        }
    }

    fn prefetch(&self, numbers: &[u32]) {
        for &number in numbers {
            prefetch_all(&self[number as usize]);
        }
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(BoxLeaf, (), Contents)) {
        for index in leaves.iter().map(|numbers| numbers[0]) {
            match usable(&self[index as usize]) {
                Some(bounds) => put(BoxLeaf { index }, (), Contents::solid(bounds)),
                None => put(BoxLeaf { index: NO_ID }, (), Contents::NOTHING),
            }
        }
    }
}
