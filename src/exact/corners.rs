//! Exact orientations among the corners of two triangles, of which the second may be placed by a
//! transform. docs/proximity.md derives the bounds.

use std::cell::OnceCell;
use std::cmp::Ordering;

use super::line::MIN_MODERATE;
use super::scaled::{is_exact_product, sign};
use super::wide::{self, Arena, Big};
use super::{Affine, plane};
use crate::error_bounds::{CORNERS_AREA_BOUND, CORNERS_SLACK_BOUND, PLACING_BOUND};
use crate::real::power_of_two;
use crate::vector::{Vector, dot, max_norm, minus, normal};
use crate::{Each, Extent};

/// An error bound made of three lengths of at least this dwarfs every loss to underflow.
pub(crate) const MIN_LENGTH: f64 = power_of_two(-300);

/// A transform, and how far rounding can move a coordinate of a mesh that it places.
pub(crate) struct RoundedAffine {
    pub(crate) affine: Affine,
    /// Infinite if an estimate could overflow, so that none is trusted.
    pub(crate) slack: f64,
}

impl RoundedAffine {
    /// `farthest` is the largest magnitude of the mesh's coordinates on each axis.
    pub(crate) fn new(affine: Affine, farthest: Vector) -> Self {
        let reach = affine.terms(farthest);
        // No term of a placed coordinate passes through more than four roundings.
        let slack = match max_norm(reach) < 1.0 / MIN_LENGTH {
            true => PLACING_BOUND * max_norm(reach) + MIN_LENGTH,
            false => f64::INFINITY,
        };
        Self { affine, slack }
    }

    /// Whether [`Affine::rounded`] loses nothing on an axis, and gives a moderate number.
    fn is_exact(&self, point: Vector, axis: usize) -> bool {
        let mut sum = self.affine.columns[3][axis];
        for (column, x) in self.affine.columns.iter().zip(point) {
            let (before, term) = (sum, column[axis] * x);
            sum += term;
            // Taking the larger operand from a rounded sum is exact, so it shows any loss.
            if !is_exact_product(column[axis], x) || sum - term != before || sum - before != term {
                return false;
            }
        }
        sum == 0.0 || (MIN_MODERATE..=1.0 / MIN_MODERATE).contains(&sum.abs())
    }
}

/// Corners 0 to 2 are the first triangle's, and 3 to 5 the second's.
pub(crate) struct Corners<'a> {
    /// The corners, rounded if they are placed.
    near: [Vector; 6],
    /// The second triangle as it was given.
    unplaced: [Vector; 3],
    placement: Option<&'a RoundedAffine>,
    /// Bounds on the errors of estimates from `near`.
    area_error: f64,
    volume_error: f64,
    /// The axes on which `near` is exact.
    exact_axes: OnceCell<[bool; 3]>,
}

impl<'a> Corners<'a> {
    #[inline]
    pub(crate) fn new(
        [a, b, c]: [Vector; 3],
        unplaced: [Vector; 3],
        placement: Option<&'a RoundedAffine>,
    ) -> Self {
        let [mut d, mut e, mut f] = unplaced;
        if let Some(by) = placement {
            [d, e, f] = [d, e, f].each(|corner| by.affine.rounded(corner));
        }
        let size = Extent::of([a, b, c, d, e, f]).size();
        let slack = placement.map_or(MIN_LENGTH, |by| by.slack);
        let length = max_norm(size) + 2.0 * slack;
        let area_error = length * (CORNERS_AREA_BOUND * length + CORNERS_SLACK_BOUND * slack);
        Self {
            near: [a, b, c, d, e, f],
            unplaced,
            placement,
            area_error,
            volume_error: 6.0 * length * area_error,
            exact_axes: OnceCell::new(),
        }
    }

    /// For each corner: greater if it is on the side that the normal of three others points to.
    #[inline(always)]
    pub(crate) fn sides<const N: usize>(&self, plane: [usize; 3], of: [usize; N]) -> [Ordering; N] {
        let (normal, [a, b, c]) = (self.normal(plane), plane);
        each!(of, |other| {
            let estimate = dot(normal, minus(self.near[other], self.near[a]));
            match estimate.abs() > self.volume_error {
                true => sign(estimate),
                false => self.exact_side([a, b, c, other]),
            }
        })
    }

    /// Greater if three corners turn left, seen from the high end of an axis.
    #[inline]
    pub(crate) fn turn(&self, axis: usize, corners: [usize; 3]) -> Ordering {
        let estimate = self.normal(corners)[axis];
        if estimate.abs() > self.area_error {
            return sign(estimate);
        }
        let (exact, [a, b, c]) = (self.exact_axes(), corners);
        match exact[(axis + 1) % 3] && exact[(axis + 2) % 3] {
            true => turn(axis, [self.near[a], self.near[b], self.near[c]]),
            false => self.wide_turn(axis, corners),
        }
    }

    #[inline(always)]
    fn normal(&self, corners: [usize; 3]) -> Vector {
        normal(corners.each(|corner| self.near[corner]))
    }

    fn exact_axes(&self) -> [bool; 3] {
        let Some(by) = self.placement else {
            return [true; 3];
        };
        let is_exact = |axis| self.unplaced.iter().all(|&point| by.is_exact(point, axis));
        *self.exact_axes.get_or_init(|| [0, 1, 2].map(is_exact))
    }

    #[inline(never)]
    fn exact_side(&self, corners: [usize; 4]) -> Ordering {
        let (points, exact) = (corners.map(|corner| self.near[corner]), self.exact_axes());
        // Parts often rest on each other in a plane across an axis.
        let is_level = |axis: usize| points.iter().all(|point| point[axis] == points[0][axis]);
        if (0..3).any(|axis| exact[axis] && is_level(axis)) {
            Ordering::Equal
        } else if exact == [true; 3] {
            side(points)
        } else {
            self.wide_side(corners)
        }
    }

    /// A placed coordinate takes up to 43 limbs, and this then holds under 1,900.
    #[inline(never)]
    fn wide_side(&self, corners: [usize; 4]) -> Ordering {
        wide::with_arena(|arena| {
            let [a, b, c, d] = corners.map(|corner| self.wide(arena, corner));
            wide::dot(wide::normal([a, b, c]), minus(d, a)).sign()
        })
    }

    #[inline(never)]
    fn wide_turn(&self, axis: usize, corners: [usize; 3]) -> Ordering {
        wide::with_arena(|arena| wide::normal(corners.map(|k| self.wide(arena, k)))[axis].sign())
    }

    fn wide<'b>(&self, arena: &'b Arena, corner: usize) -> [Big<'b>; 3] {
        match self.placement {
            Some(by) if corner >= 3 => by.affine.place(arena, self.unplaced[corner - 3]),
            _ => arena.vector(self.near[corner]),
        }
    }
}

/// [`Corners::sides`] of four points.
#[inline]
pub(super) fn side(points: [Vector; 4]) -> Ordering {
    let [a, b, c, d] = points.map(|[x, y, z]| robust::Coord3D { x, y, z });
    sign(-robust::orient3d(a, b, c, d))
}

/// [`Corners::turn`] of three points.
#[inline]
pub(super) fn turn(axis: usize, points: [Vector; 3]) -> Ordering {
    let [a, b, c] = points.map(|point| [point[(axis + 1) % 3], point[(axis + 2) % 3]]);
    sign(plane::orient(a, b, c))
}
