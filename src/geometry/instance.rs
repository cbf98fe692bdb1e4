//! A scene's leaf: a mesh at a place, and how a ray gets into its space. The ray is transformed in
//! doubles, and then rounded. docs/exactness.md derives the slack.

use std::array::from_fn;

use super::triangles::{Leaf, quad};
use crate::array::Each;
use crate::bvh::{Aabb, Bvh, Tree};
use crate::error_bounds::{SHIFT_BOUND, SPLIT_BOUND, TRANSFORM_BOUND};
use crate::exact::{Affine, Placement, Quad};
use crate::ray::{RoundedRay, Space, SpaceRay, inverse_direction};
use crate::real::{max, power_of_two};
use crate::search::{Address, Store};
use crate::simd::vectors::{largest, splat};
use crate::simd::{Isa, Lanes, LanesOf, Wide, max_of_three, to_doubles, to_floats};
use crate::vector::{Vector, abs, cross, dot, max_norm, scaled, widen};

/// Above what a float loses where a subnormal is read as zero.
const FLUSHED: f32 = power_of_two(-120) as f32;

/// Instances in a BVH. Their transforms, which only a hit needs, are kept apart from the leaves.
pub(crate) struct InstanceTree {
    /// The meshes outlive it, but not by as much as this says.
    bvh: Bvh<PlacedMesh<'static>, Placement>,
    pub(crate) space: Space,
}

impl InstanceTree {
    /// # Safety
    /// The meshes' trees are neither freed nor refitted while the result is in use.
    pub(crate) unsafe fn new(bvh: Bvh<PlacedMesh<'_>, Placement>) -> Self {
        let space = Space::new(None, bvh.bounds().radius());
        // SAFETY: only the lifetime changes, and `Self::bvh` shortens it again.
        let bvh = unsafe {
            std::mem::transmute::<Bvh<PlacedMesh<'_>, Placement>, Bvh<PlacedMesh<'static>, Placement>>(
                bvh,
            )
        };
        Self { bvh, space }
    }

    #[inline(always)]
    pub(crate) fn bvh(&self) -> &Bvh<PlacedMesh<'_>, Placement> {
        &self.bvh
    }

    /// An instance's place in the caller's array, and its transform if that moves anything.
    #[inline(always)]
    pub(crate) fn instance(&self, leaf: u32) -> (u32, Option<&Placement>) {
        let placed = &self.bvh().leaves()[leaf as usize];
        (
            placed.index,
            placed.is_moved.then(|| &self.bvh.extras()[leaf as usize]),
        )
    }
}

impl Store for InstanceTree {
    #[inline(always)]
    fn quad(&self, address: Address) -> Quad<'_> {
        let leaf = &self.bvh().leaves()[address.instance as usize].leaves()[address.leaf];
        let (instance, placement) = self.instance(address.instance);
        Quad {
            instance: Some(instance),
            placement,
            ..quad(&leaf.corners, leaf, address)
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct PlacedMesh<'a> {
    /// It has a leaf.
    mesh: &'a Bvh<Leaf>,
    pub(crate) hidden_from: u32,
    /// Its place in the caller's array.
    pub(crate) index: u32,
    /// For each set of zero axes of a direction in the world, those of the direction in the mesh.
    zero_axes: [u8; 8],
    /// Its hits are accepted without asking a filter.
    pub(crate) is_opaque: bool,
    /// The transform isn't the identity.
    pub(crate) is_moved: bool,
    /// A ray's slack is `gain * WorldRay::error + error`, before its origin is rounded.
    gain: f32,
    error: f32,
    /// The mesh's largest coordinate.
    radius: f32,
    /// Its box in the world.
    pub(crate) bounds: Aabb,
    /// The inverse transform's four columns, each entry good to fourteen roundings.
    inverse: [f64; 12],
}

/// A ray in a scene, with what taking it into instances needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct WorldRay {
    pub(crate) ray: SpaceRay,
    /// The direction's longest axis, whether it runs from high to low there, and its inverse.
    axis: u8,
    is_backward: bool,
    inverse: f32,
    /// Its share of the error of a transformed point.
    error: f32,
}

impl WorldRay {
    #[inline(always)]
    pub(crate) fn new<I: Isa>(ray: SpaceRay) -> Self {
        let [origin, direction] =
            [&ray.rounded.origin, &ray.rounded.direction].each(I::F32x4::load);
        let axis = (direction.abs().eq(max_of_three(direction)).bits() | 4).trailing_zeros();
        Self {
            ray,
            axis: axis as u8,
            is_backward: direction.signs() >> axis & 1 != 0,
            inverse: { ray.rounded.inverse }[axis as usize % 4],
            error: world_error(max_of_three(origin), Lanes::splat(ray.error as f32)).to_array()[0],
        }
    }
}

/// A [`WorldRay`] in each lane, as far as its rounded ray doesn't tell.
#[derive(Clone, Copy)]
pub(crate) struct WorldLanes<V, D> {
    origin: [D; 3],
    direction: [D; 3],
    error: V,
}

impl<V, D: Copy> WorldLanes<V, D> {
    /// The arguments are those of a [`SpaceRay`].
    #[inline(always)]
    pub(crate) fn new<const N: usize>([origin, direction]: [[D; 3]; 2], error: V) -> Self
    where
        V: LanesOf<f32, N>,
        D: LanesOf<f64, N>,
    {
        let error = world_error(to_floats(largest(origin)), error);
        Self {
            origin,
            direction,
            error,
        }
    }
}

#[inline(always)]
fn world_error<V: Lanes<Real = f32>>(farthest: V, error: V) -> V {
    farthest.mul_add(
        V::splat(2.0 * TRANSFORM_BOUND as f32),
        error.mul_add(V::splat(1.01), V::splat(FLUSHED)),
    )
}

impl<'a> PlacedMesh<'a> {
    /// `mesh` has a leaf. `determinant` is the transform's, and not zero. `bounds` holds the instance
    /// in the world. It is hidden from no ray, and not opaque.
    #[inline(always)]
    pub(crate) fn new(
        mesh: &'a Bvh<Leaf>,
        transform: Affine,
        determinant: f64,
        bounds: Aabb,
        index: u32,
    ) -> (Self, Placement) {
        let [x, y, z, translation] = transform.columns;
        let rows =
            [cross(y, z), cross(z, x), cross(x, y)].each(|row| scaled(row, 1.0 / determinant));
        let norm = |rows: [Vector; 3]| max_norm(rows.each(|row| dot(abs(row), [1.0; 3])));
        let (gain, transposed) = (norm(rows), [0, 1, 2].each(|k| [x[k], y[k], z[k]]));
        let condition = gain * norm(transposed);
        let moved_by =
            rows.each(|row| (0..3).fold(0, |axes, k| axes | u8::from(row[k] != 0.0) << k));
        let zero_axes = |in_world: usize| {
            (0..3).fold(0, |all, k| {
                all | u8::from(moved_by[k] & !(in_world as u8) == 0) << k
            })
        };
        let reach = max_norm(translation) + max_norm(widen([bounds.radius(); 3]));
        let placed = Self {
            mesh,
            hidden_from: 0,
            index,
            zero_axes: from_fn(zero_axes),
            is_opaque: false,
            is_moved: transform != Affine::IDENTITY,
            gain: gain as f32,
            error: match TRANSFORM_BOUND * condition < 0.5 {
                true => (TRANSFORM_BOUND * gain * reach) as f32,
                false => f32::INFINITY,
            },
            radius: mesh.bounds().radius(),
            bounds,
            inverse: from_fn(|entry| match entry {
                ..9 => rows[entry % 3][entry / 3],
                _ => -dot(rows[entry % 3], translation),
            }),
        };
        (placed, Placement::new(transform, determinant))
    }

    #[inline(always)]
    pub(crate) fn tree(&self) -> Tree<'a, Leaf> {
        self.mesh.tree().expect("a placed mesh has a leaf")
    }

    #[inline(always)]
    pub(crate) fn leaves(&self) -> &'a [Leaf] {
        self.mesh.leaves()
    }

    /// [`Contents::flat`](crate::bvh::Contents::flat) in the world, given that of its mesh.
    #[inline]
    pub(crate) fn flat(&self, in_mesh: u8) -> u8 {
        let is_parallel = |axes: usize| in_mesh >> self.zero_axes[axes] & 1;
        (0..8).fold(0, |flat, axes| flat | is_parallel(axes) << axes)
    }

    #[inline(always)]
    pub(crate) fn zero_axes(&self, in_world: u32) -> u32 {
        self.zero_axes[in_world as usize % 8].into()
    }

    /// The ray in the mesh's space. `None` if every triangle must be judged exactly.
    #[inline(always)]
    pub(crate) fn enter<I: Isa>(&self, world: &WorldRay) -> Option<RoundedRay> {
        let (ray, outer) = (&world.ray, &world.ray.rounded);
        let axis = usize::from(world.axis).min(2);
        let plane = self.bounds.first_corner(world.is_backward)[axis];
        let shift = max((plane - outer.origin[axis]) * world.inverse, 0.0);
        // Each axis has a lane, and the fourth comes to nothing that is used.
        let entry = |place: usize| self.inverse.get(place).copied().unwrap_or_default();
        let column = inlined!(|k: usize| I::F64x4::load(&from_fn(|lane| entry(3 * k + lane))));
        let given = [splat::<I::F64x4>(ray.origin), splat(ray.direction)];
        let [origin, low, direction] =
            transformed::<I::F32x4, _, 4>(column, given, Lanes::splat(shift.into()));
        let longest = max_of_three(direction);
        let slack = self.slack(max_of_three(origin), longest, Lanes::splat(world.error));
        let slack = slack.to_array()[0];
        (slack < f32::INFINITY).then_some(RoundedRay {
            origin: origin.to_array(),
            low: Some(low.to_array()),
            direction: direction.to_array(),
            inverse: inverse_direction(direction, longest).to_array(),
            slack,
            shift,
            t_slack: outer.t_slack + shift * SHIFT_BOUND,
            zero_axes: self.zero_axes(outer.zero_axes),
            ..*outer
        })
    }

    /// The shift for rays that run along an axis, given their origins and inverses on it.
    #[inline(always)]
    pub(crate) fn shift<V: Lanes<Real = f32>>(
        &self,
        axis: usize,
        is_backward: bool,
        [origin, inverse]: [V; 2],
    ) -> V {
        ((V::splat(self.bounds.first_corner(is_backward)[axis]) - origin) * inverse)
            .max(V::splat(0.0))
    }

    /// As [`Self::enter`], with a ray in each lane: the origins, their low parts and the directions,
    /// and then the slacks, which are infinite where `enter` gives `None`.
    #[inline(always)]
    pub(crate) fn enter_lanes<I: Wide<N>, const N: usize>(
        &self,
        world: &WorldLanes<I::F32, I::F64>,
        shift: I::F32,
    ) -> ([[I::F32; 3]; 3], I::F32) {
        let shift = to_doubles(shift);
        let [x, y, z] = [0, 1, 2].each(inlined!(|row: usize| {
            let column = inlined!(|k: usize| I::F64::splat(self.inverse[3 * k + row]));
            transformed::<I::F32, _, N>(column, [world.origin, world.direction], shift)
        }));
        let vectors @ [origin, _, direction] =
            [0, 1, 2].each(inlined!(|k: usize| [x[k], y[k], z[k]]));
        (
            vectors,
            self.slack(largest(origin), largest(direction), world.error),
        )
    }

    /// From the largest components of a transformed origin and direction. Infinite if a crossing of a
    /// plane could overflow.
    #[inline(always)]
    fn slack<V: Lanes<Real = f32>>(&self, farthest: V, longest: V, world_error: V) -> V {
        let power = inlined!(|exponent: i32| V::splat(power_of_two(exponent) as f32));
        let slack = world_error.mul_add(V::splat(self.gain), V::splat(self.error));
        let extent = farthest + (slack + V::splat(self.radius));
        let is_usable = extent.le(power(61))
            & longest.le(power(44))
            & extent.mul_add(power(-80), power(-60)).le(longest);
        is_usable.select(
            farthest.mul_add(V::splat(SPLIT_BOUND), slack),
            V::splat(f32::INFINITY),
        )
    }
}

/// Components of an origin, its low part and a direction, once they are transformed. The origin moves up
/// by `shift`, since the bounds of a leaf's test grow with the distance.
#[inline(always)]
fn transformed<V: LanesOf<f32, N>, D: LanesOf<f64, N>, const N: usize>(
    column: impl Fn(usize) -> D,
    [origin, direction]: [[D; 3]; 2],
    shift: D,
) -> [V; 3] {
    let [a, b, c] = [column(0), column(1), column(2)];
    let direction = c.mul_add(direction[2], b.mul_add(direction[1], a * direction[0]));
    let origin = c.mul_add(
        origin[2],
        b.mul_add(origin[1], a.mul_add(origin[0], column(3))),
    );
    let origin = direction.mul_add(shift, origin);
    let high: V = to_floats(origin);
    [
        high,
        to_floats(origin - to_doubles(high)),
        to_floats(direction),
    ]
}
