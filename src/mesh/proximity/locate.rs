//! Inside or outside, by the parity of the triangles above a point.

use std::ops::ControlFlow;

use super::leaf::{Leaf, splat};
use super::{frame_of, is_valid};
use crate::error::error;
use crate::exact::plane::Turns;
use crate::exact::triangles::{Overhead, overhead};
use crate::mesh::MeshData;
use crate::planar::Location;
use crate::real::Float;
use crate::simd::{Isa, Lanes, set_lanes};
use crate::vector::Vector;
use crate::{Mesh, Result};

impl Mesh {
    /// Where a point lies, exactly: on a triangle, or else inside if the ray from it along +z
    /// crosses the mesh an odd number of times. So windings don't matter, and a cavity is outside.
    ///
    /// A point with a coordinate that is NaN or past 1e70 is outside.
    ///
    /// ```
    /// use kousa::{Mesh, Triangles, planar::Location};
    ///
    /// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    /// let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    /// let solid = Mesh::new(Triangles::indexed(&corners, &faces))?;
    /// assert_eq!(solid.locate([0.25, 0.25, 0.25]), Location::Inside);
    /// assert_eq!(solid.locate([0.25, 0.25, 0.5]), Location::OnBoundary);
    /// assert_eq!(solid.locate([0.25, 0.25, 0.5_f64.next_up()]), Location::Outside);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    pub fn locate(&self, point: [f64; 3]) -> Location {
        if !is_valid(point) {
            return Location::Outside;
        }
        dispatch!(|isa| locate(isa, &self.data, point))
    }

    /// Writes where each point lies, as [`Self::locate`] says.
    ///
    /// # Errors
    /// A coordinate is NaN or past 1e70. Nothing has been written then.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn locate_many(&self, points: &[[f64; 3]], locations: &mut [Location]) -> Result<()> {
        assert_eq!(points.len(), locations.len(), "one location for each point");
        self.locate_each(points, |index, location| locations[index] = location)
    }

    pub(crate) fn locate_each(
        &self,
        points: &[Vector],
        mut write: impl FnMut(usize, Location),
    ) -> Result<()> {
        if let Some(index) = points.iter().position(|&point| !is_valid(point)) {
            let ([x, y, z], limit) = (points[index], f64::LIMIT);
            return Err(error!(
                BadCoordinate,
                "point {index} is ({x:e}, {y:e}, {z:e}), but each coordinate must be finite and at most {limit:e} in magnitude"
            ));
        }
        for (index, &point) in points.iter().enumerate() {
            write(index, self.locate(point));
        }
        Ok(())
    }
}

#[inline(always)]
fn locate<I: Isa>(_: I, mesh: &MeshData, point: Vector) -> Location {
    // Its bits flip with each crossing in their lane.
    let mut crossings = 0;
    let search = mesh.bvh.leaves_above::<I>(
        frame_of(mesh).local(point),
        #[inline(always)]
        |leaf| {
            // SAFETY: the traversal visits this mesh's leaves.
            let leaf = unsafe { Leaf::of(mesh, leaf) };
            let [crossed, undecided] = filter::<I>(&leaf, point);
            crossings ^= crossed;
            for lane in set_lanes(undecided) {
                match overhead(leaf.triangle(lane), point) {
                    Overhead::Clear => {}
                    Overhead::Crossed => crossings ^= 1,
                    Overhead::Touched => return ControlFlow::Break(()),
                }
            }
            ControlFlow::Continue(())
        },
    );
    match search {
        ControlFlow::Break(()) => Location::OnBoundary,
        _ => [Location::Outside, Location::Inside][crossings.count_ones() as usize % 2],
    }
}

/// The lanes that the ray surely crosses, and those in doubt.
#[inline(always)]
fn filter<I: Isa>(leaf: &Leaf<'_>, point: Vector) -> [u32; 2] {
    let ([a, b, c], [x, y, z]) = (leaf.lanes::<I::F64x4>(), splat(point));
    let weights = [
        Turns::new([b[0], b[1]], [c[0], c[1]], [x, y]),
        Turns::new([c[0], c[1]], [a[0], a[1]], [x, y]),
        Turns::new([a[0], a[1]], [b[0], b[1]], [x, y]),
    ];
    let left = [weights[0].left(), weights[1].left(), weights[2].left()];
    let right = [weights[0].right(), weights[1].right(), weights[2].right()];
    let beside = (left[0] | left[1] | left[2]) & (right[0] | right[1] | right[2]);
    let within = (left[0] & left[1] & left[2]) | (right[0] & right[1] & right[2]);

    let (mut height, mut error) = (I::F64x4::splat(0.0), I::F64x4::splat(0.0));
    for (weight, rise) in weights.into_iter().zip([a[2] - z, b[2] - z, c[2] - z]) {
        height = weight.value.abs().mul_add(rise, height);
        error = weight.error.mul_add(rise.abs(), error);
    }
    // A term of the height takes eight roundings, and a turn's error allows for three.
    let sure = within & (error * Lanes::splat(3.0)).lt(height.abs());
    let used = leaf.used::<I>();
    [
        sure.and_not(height).bits() & used,
        !(sure | beside).bits() & used,
    ]
}
