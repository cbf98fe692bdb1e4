//! A scene's leaf: a mesh at a place, and how a ray gets into its space. The ray is transformed in
//! doubles, and then rounded. docs/exactness.md derives the slack.

use std::array::from_fn;

use super::triangles::{Leaf, quad};
use crate::Each;
use crate::bvh::{Aabb, Bvh, Tree};
use crate::error_bounds::{SHIFT_BOUND, SPLIT_BOUND, TRANSFORM_BOUND};
use crate::exact::{Affine, Placement, Quad};
use crate::ray::{RoundedRay, Space, SpaceRay, inverse_direction};
use crate::real::{Float, max, power_of_two};
use crate::search::{Address, Store};
use crate::simd::{
    self, Isa, Lanes, LanesOf, Wide, bits_of, largest, max_of_three, splat, to_doubles, to_floats,
};
use crate::vector::{Vector, abs, cross, dot, max_norm, scaled};

/// Above what a float loses where a subnormal is read as zero.
const FLUSHED: f32 = power_of_two(-120) as f32;

/// Their transforms, which only a hit needs, are kept apart from the leaves.
type Instances<'a> = Bvh<PlacedMesh<'a>, Placement>;

/// Instances in a BVH.
pub(crate) struct InstanceTree {
    /// The meshes outlive it, but not by as much as this says.
    bvh: Instances<'static>,
    pub(crate) space: Space,
}

impl InstanceTree {
    /// # Safety
    /// The meshes' trees are neither freed nor refitted while the result is in use.
    pub(crate) unsafe fn new(bvh: Instances<'_>) -> Self {
        let space = Space::new(None, bvh.bounds().radius());
        // SAFETY: only the lifetime changes, and `Self::bvh` shortens it again.
        let bvh = unsafe { std::mem::transmute::<Instances<'_>, Instances<'static>>(bvh) };
        Self { bvh, space }
    }

    pub(crate) fn bvh(&self) -> &Instances<'_> {
        &self.bvh
    }

    /// An instance's place in the caller's array, and its transform if that moves anything.
    #[inline(always)]
    pub(crate) fn instance(&self, leaf: u32) -> (u32, Option<&Placement>) {
        let placed = &self.bvh().leaves()[leaf as usize];
        let placement = placed.is_moved.then(|| &self.bvh.extras()[leaf as usize]);
        (placed.index, placement)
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
pub(crate) struct WorldLanes<I: Wide<N>, const N: usize> {
    /// The origins and the directions.
    line: [[I::F64; 3]; 2],
    error: I::F32,
}

impl<I: Wide<N>, const N: usize> WorldLanes<I, N> {
    /// The arguments are those of a [`SpaceRay`].
    #[inline(always)]
    pub(crate) fn new(line: [[I::F64; 3]; 2], error: I::F32) -> Self {
        let error = world_error(to_floats(largest(line[0])), error);
        Self { line, error }
    }
}

#[inline(always)]
fn world_error<V: Lanes<Real = f32>>(farthest: V, error: V) -> V {
    let own = error.mul_add(V::splat(1.01), V::splat(FLUSHED));
    farthest.mul_add(V::splat(2.0 * TRANSFORM_BOUND as f32), own)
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
        let gain = norm(rows);
        let condition = gain * norm(transform.rows());
        let moved_by = rows.each(|row| bits_of(3, |k| row[k] != 0.0));
        let zero_axes =
            |in_world: usize| bits_of(3, |k| moved_by[k] & !(in_world as u32) == 0) as u8;
        let reach = max_norm(translation) + bounds.radius().widen();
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

    pub(crate) fn leaves(&self) -> &'a [Leaf] {
        self.mesh.leaves()
    }

    /// [`Contents::flat`](crate::bvh::Contents::flat) in the world, given that of its mesh.
    #[inline]
    pub(crate) fn flat(&self, in_mesh: u8) -> u8 {
        bits_of(8, |axes| in_mesh >> self.zero_axes[axes] & 1 != 0) as u8
    }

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

    /// The shift for rays of an octant that run along an axis, given their origins and inverses on it.
    #[inline(always)]
    pub(crate) fn shift<V: Lanes<Real = f32>>(&self, axis: usize, octant: u32, rays: [V; 2]) -> V {
        let plane = self.bounds.first_corner(octant >> axis & 1 != 0)[axis];
        ((V::splat(plane) - rays[0]) * rays[1]).max(V::splat(0.0))
    }

    /// As [`Self::enter`], with a ray in each lane: the origins, their low parts and the directions,
    /// and then the slacks, which are infinite where `enter` gives `None`.
    #[inline(always)]
    pub(crate) fn enter_lanes<I: Wide<N>, const N: usize>(
        &self,
        world: &WorldLanes<I, N>,
        shift: I::F32,
    ) -> ([[I::F32; 3]; 3], I::F32) {
        let shift = to_doubles(shift);
        let [x, y, z] = each!(|row| {
            let column = inlined!(|k: usize| I::F64::splat(self.inverse[3 * k + row]));
            transformed::<I::F32, _, N>(column, world.line, shift)
        });
        let vectors @ [origin, _, direction] = each!(|k| [x[k], y[k], z[k]]);
        let slack = self.slack(largest(origin), largest(direction), world.error);
        (vectors, slack)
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
        let slack = farthest.mul_add(V::splat(SPLIT_BOUND), slack);
        is_usable.select(slack, V::splat(f32::INFINITY))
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
    let ([a, b, c], [x, y, z]) = ([column(0), column(1), column(2)], origin);
    let direction = simd::dot([a, b, c], direction);
    let origin = c.mul_add(z, b.mul_add(y, a.mul_add(x, column(3))));
    let origin = direction.mul_add(shift, origin);
    let high: V = to_floats(origin);
    let low = to_floats(origin - to_doubles(high));
    [high, low, to_floats(direction)]
}
