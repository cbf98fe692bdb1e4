//! A BVH whose leaves are the caller's own boxes.

mod ball;
mod build;
mod trace;

use std::ops::ControlFlow;

use crate::ray::Space;
use crate::vector::Vector;
use crate::{Extent, NO_ID, Ray, bvh};
pub(crate) use ball::{generous_square, leaves_in_ball};

/// A BVH over boxes, for spheres, curves and whatever else the caller intersects by itself.
///
/// A query visits each closed box that it meets, once, and nearer boxes tend to come first. A box that
/// is only just missed may be visited too. Any number of threads may query it at once, and a visitor
/// may make queries of its own.
///
/// ```
/// use std::ops::ControlFlow;
/// use kousa::{Bvh, Ray};
///
/// let cube = |x: f32| [[x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]];
/// let cubes = [cube(8.0), cube(2.0), cube(5.0)];
/// let mut nearest = None;
/// Bvh::new(&cubes)?.trace(&Ray::new([0.0, 0.5, 0.5], [1.0, 0.0, 0.0]), |index, t_max| {
///     let t = cubes[index as usize][0][0];
///     if t <= *t_max {
///         (*t_max, nearest) = (t, Some(index));
///     }
///     ControlFlow::Continue(())
/// });
/// assert_eq!(nearest, Some(1));
/// # Ok::<(), kousa::Error>(())
/// ```
pub struct Bvh {
    boxes: bvh::Bvh<BoxLeaf>,
    space: Space,
    /// The union of the boxes that can be visited.
    bounds: Extent,
}

/// Takes a box's index, and the limit of the search.
type Visit<'a, T> = &'a mut dyn FnMut(u32, &mut T) -> ControlFlow<()>;

/// The box itself lies in the parent node.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct BoxLeaf {
    /// [`NO_ID`] if the box is never visited.
    index: u32,
}

impl Bvh {
    /// Visits the boxes that the ray meets within its range, and says whether `visit` stopped it.
    ///
    /// `visit` gets a box's index and the end of the range, which it may lower but not raise. The ids
    /// that the ray skips are indices. Culling, open ends and crossing once have no effect.
    pub fn trace(
        &self,
        ray: &Ray,
        mut visit: impl FnMut(u32, &mut f32) -> ControlFlow<()>,
    ) -> bool {
        trace::trace(self, ray, &mut visit)
    }

    /// Visits the boxes within `radius` of a point, and says whether `visit` stopped it.
    ///
    /// `visit` gets a box's index and the radius, which it may lower but not raise. The radius may be
    /// infinite. One that is negative or NaN finds nothing, and nor does a coordinate that is NaN or
    /// past 1e70.
    pub fn near(
        &self,
        point: [f64; 3],
        radius: f64,
        mut visit: impl FnMut(u32, &mut f64) -> ControlFlow<()>,
    ) -> bool {
        self.near_erased((point, radius), &mut visit)
    }

    fn near_erased(&self, ball: (Vector, f64), visit: Visit<'_, f64>) -> bool {
        let visit = inlined!(|leaf: &BoxLeaf, radius: &mut f64| match leaf.index {
            NO_ID => ControlFlow::Continue(()),
            index => visit(index, radius),
        });
        dispatch!(|isa| leaves_in_ball(isa, &self.boxes, self.bounds, ball, visit))
    }

    /// The memory that it keeps.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.boxes.bytes()
    }
}

summary!(Bvh, |bvh| boxes: bvh.boxes.count(), bytes: bvh.bytes());
