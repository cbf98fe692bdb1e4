//! A mesh placed in a scene, and how a ray gets into its space: in doubles, and then rounded.
//! docs/exactness.md derives the slack.

use std::ptr::NonNull;

use crate::NO_ID;
use crate::array::Each;
use crate::bvh::trace::Nodes;
use crate::bvh::{Aabb, Bvh};
use crate::exact::{Affine, Placement};
use crate::ray::{AnyRay, Options, PreciseRay, RoundedRay, slack_for};
use crate::real::{Float, binade, inverse_binade, max, power_of_two};
use crate::vector::{Vector, abs, cross, dot, max_norm, minus, plus, scaled};

/// The error of a transformed vector, in roundings of the inverse's norm times the vector's terms.
const TRANSFORM_BOUND: f64 = 20.0 * f64::ROUNDOFF;
/// Above what a float loses where a subnormal is read as zero.
const FLUSHED: f64 = power_of_two(-120);
/// Up to this condition number, a stored normal is still accurate once it is transformed.
const MAX_NORMAL_CONDITION: f64 = 8.0;

/// A leaf of a scene's BVH.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct PlacedMesh {
    /// The rows of the linear part's inverse. Each entry is good to eleven roundings.
    inverse: [Vector; 3],
    /// The largest sum of magnitudes in a row of it.
    inverse_norm: f64,
    /// The centre and the radius of a sphere round the instance, roughly.
    sphere: [f32; 4],
    nodes: Nodes<'static>,
    /// The mesh's largest coordinate.
    radius: f32,
    pub(crate) hidden_from: u32,
    /// For each set of axes on which a ray doesn't move, those on which it doesn't in the mesh.
    still: [u8; 8],
    /// Its place in the caller's array.
    pub(crate) index: u32,
    /// The factor that keeps a transformed normal's length near 1, or 0 if that would lose digits.
    normal_scale: f64,
    bvh: NonNull<Bvh>,
    pub(crate) placement: Placement,
}

// SAFETY: `bvh` is a shared reference.
unsafe impl Send for PlacedMesh {}
// SAFETY: as above.
unsafe impl Sync for PlacedMesh {}

/// A ray in world space, with what taking it into instances needs.
#[derive(Clone, Copy, Default)]
pub(super) struct WorldRay {
    pub(super) ray: PreciseRay,
    pub(super) length: f64,
    pub(super) inverse_square: f64,
}

impl WorldRay {
    #[inline(always)]
    pub(super) fn new(ray: PreciseRay) -> Self {
        let square = dot(ray.direction, ray.direction);
        Self {
            ray,
            length: square.sqrt(),
            inverse_square: 1.0 / square,
        }
    }
}

/// The part of a [`RoundedRay`] that differs from one instance to the next.
pub(super) struct LocalRay {
    pub(super) origin: [f32; 3],
    pub(super) direction: [f32; 3],
    /// Infinite if the rest says nothing, and every triangle must be judged exactly.
    pub(super) slack: f32,
    pub(super) shift: f32,
}

/// What adding a shift costs `t`, as a part of the shift.
pub(super) const SHIFT_ERROR: f32 = 4.0 * f32::ROUNDOFF as f32;

impl PlacedMesh {
    /// `determinant` is the transform's, and not zero. `bounds` holds the instance in world space.
    ///
    /// # Safety
    /// `bvh` is that of a mesh, and stays in place and unchanged while this is in use.
    #[inline]
    pub(crate) unsafe fn new(
        bvh: &Bvh,
        (transform, determinant): (Affine, f64),
        bounds: Aabb,
        [index, hidden_from]: [u32; 2],
    ) -> Self {
        let [x, y, z, _] = transform.columns;
        let cofactors = [cross(y, z), cross(z, x), cross(x, y)];
        let (bounds, radius) = (
            [bounds.low, bounds.high].each(|corner| corner.each(f64::from)),
            bvh.bounds().radius(),
        );
        let inverse = cofactors.each(|row| scaled(row, 1.0 / determinant));
        let norm = |rows: [Vector; 3]| max_norm(rows.each(|row| dot(abs(row), [1.0; 3])));
        let inverse_norm = norm(inverse);
        let moved_by =
            inverse.each(|row| (0..3).fold(0, |axes, k| axes | u8::from(row[k] != 0.0) << k));
        let still = |axes: usize| {
            (0..3).fold(0, |all, k| {
                all | u8::from(moved_by[k] & !(axes as u8) == 0) << k
            })
        };
        let [cx, cy, cz] = scaled(plus(bounds[0], bounds[1]), 0.5);
        let diagonal = minus(bounds[1], bounds[0]);
        let is_round = inverse_norm * norm([x, y, z]) <= 3.0 * MAX_NORMAL_CONDITION;
        let bvh = NonNull::from(bvh);
        Self {
            inverse,
            inverse_norm,
            sphere: [cx, cy, cz, 0.5 * dot(diagonal, diagonal).sqrt()].each(|x| x as f32),
            // SAFETY: it stays in place, by the caller's word.
            nodes: unsafe { bvh.as_ref() }.nodes(),
            radius,
            hidden_from,
            still: std::array::from_fn(still),
            index,
            normal_scale: if is_round {
                2.0 / binade(inverse_norm)
            } else {
                0.0
            },
            bvh,
            placement: Placement {
                transform,
                mirrors: determinant < 0.0,
            },
        }
    }

    #[inline(always)]
    pub(crate) fn nodes(&self) -> Nodes<'_> {
        self.nodes
    }

    pub(super) fn bvh(&self) -> &Bvh {
        // SAFETY: `new` was promised this.
        unsafe { self.bvh.as_ref() }
    }

    /// A normal of the mesh in world space, toward the front. `None` if it would lose digits.
    #[inline(always)]
    pub(crate) fn world_normal(&self, normal: Vector) -> Option<Vector> {
        let ([x, y, z], [a, b, c]) = (scaled(normal, self.normal_scale), self.inverse);
        (self.normal_scale != 0.0).then(|| plus(plus(scaled(a, x), scaled(b, y)), scaled(c, z)))
    }

    #[inline(always)]
    pub(super) fn has_quick_normals(&self) -> bool {
        self.normal_scale != 0.0
    }

    /// A ray's options in this instance, or `None` if it is hidden from the ray.
    #[inline(always)]
    pub(super) fn options(&self, ray: AnyRay<'_>, options: Options) -> Option<Options> {
        let AnyRay::Scene(ray) = ray else {
            return Some(options);
        };
        let skip = |k: usize| {
            if ray.skip_instances[k] == self.index {
                options.skips[k]
            } else {
                NO_ID
            }
        };
        (ray.kinds & self.hidden_from == 0).then(|| Options {
            skips: [skip(0), skip(1)],
            ..options
        })
    }

    #[inline(always)]
    pub(super) fn still(&self, in_world: u32) -> u32 {
        self.still[in_world as usize % 8].into()
    }

    /// `outer` is `world`, rounded. `None` if every triangle must be judged exactly.
    #[inline(always)]
    pub(super) fn enter(&self, world: &WorldRay, outer: &RoundedRay) -> Option<RoundedRay> {
        let LocalRay {
            origin,
            direction,
            slack,
            shift,
        } = self.local(world);
        let (t_slack, still) = (outer.t_slack + shift * SHIFT_ERROR, self.still(outer.still));
        (slack < f32::INFINITY).then_some(RoundedRay {
            origin,
            direction,
            slack,
            shift,
            t_slack,
            still,
            ..*outer
        })
    }

    /// It takes no branch, so that a loop over rays becomes vector code.
    #[inline(always)]
    pub(super) fn local(&self, world: &WorldRay) -> LocalRay {
        let &WorldRay {
            ray,
            length,
            inverse_square,
        } = world;
        // The origin moves up to the sphere, since the filter's bound grows with the distance.
        let [cx, cy, cz, sphere_radius] = self.sphere;
        let to_centre = minus([cx.into(), cy.into(), cz.into()], ray.origin);
        let shift =
            (dot(to_centre, ray.direction) - f64::from(sphere_radius) * length) * inverse_square;
        let shift = max(shift as f32, 0.0);
        let from_origin = minus(ray.origin, self.placement.transform.columns[3]);
        let start = plus(from_origin, scaled(ray.direction, shift.into()));
        let [a, b, c] = self.inverse;
        let origin = [dot(a, start), dot(b, start), dot(c, start)];
        let direction = [
            dot(a, ray.direction),
            dot(b, ray.direction),
            dot(c, ray.direction),
        ];

        let (farthest, longest) = (max_norm(origin), max_norm(direction));
        let sway = self.inverse_norm * (TRANSFORM_BOUND * length + FLUSHED);
        let offset =
            self.inverse_norm * (TRANSFORM_BOUND * max_norm(from_origin) + (ray.error + FLUSHED));
        let offset = offset + sway * f64::from(shift);
        // The ray meets the mesh, if at all, before it has gone this far on its longest axis.
        let extent = farthest + offset + f64::from(self.radius);
        let error =
            f32::ROUNDOFF * farthest + offset + 2.0 * extent * (sway * inverse_binade(longest));
        let is_usable = (16.0 * sway <= longest)
            & (longest <= power_of_two(44))
            & (max(extent * power_of_two(-80), power_of_two(-60)) <= longest)
            & (extent <= power_of_two(61));
        LocalRay {
            origin: [origin[0] as f32, origin[1] as f32, origin[2] as f32],
            direction: [
                direction[0] as f32,
                direction[1] as f32,
                direction[2] as f32,
            ],
            slack: if is_usable {
                slack_for(error)
            } else {
                f32::INFINITY
            },
            shift,
        }
    }
}
