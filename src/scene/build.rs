//! From instances to a scene.

use std::mem::MaybeUninit;

use super::{Instance, Scene};
use crate::bvh::{Aabb, Bvh, Contents, MAX_PRIMITIVES, Place, Primitives, WIDTH};
use crate::error::check_count;
use crate::exact::{Affine, Placement};
use crate::geometry::{InstanceTree, Leaf, PlacedMesh};
use crate::memory::{Pages, TryGrow, collected, reserved};
use crate::real::{Float, max, widened};
use crate::simd::{self, Isa, Lanes, prefetch_all};
use crate::vector::{Vector, max_norm, minus, plus, scaled};
use crate::{Build, Each, Mesh, Result};

/// Instances that one task checks.
const CHUNK: usize = 1024;

impl Scene {
    /// Builds the scene's BVH, on this thread. There may be no instances, and at most 200 million.
    ///
    /// # Errors
    /// With the instance's place: a mesh in doubles, a matrix that isn't finite or affine, or an
    /// instance that reaches past 1e18. Or no memory.
    pub fn new(instances: &[Instance<'_>]) -> Result<Self> {
        Self::new_with(instances, &Build::new())
    }

    /// As [`Self::new`], on the threads that `build` lends and at its quality.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn new_with(instances: &[Instance<'_>], build: &Build<'_>) -> Result<Self> {
        Self::from_fn(instances.len(), &|index| instances[index], build)
    }

    pub(crate) fn from_fn<'a>(
        count: usize,
        instance: &(dyn Fn(usize) -> Instance<'a> + Sync),
        build: &Build<'_>,
    ) -> Result<Self> {
        check_count(count, MAX_PRIMITIVES, "instances")?;
        let mut all = Pages::with_capacity(count)?;
        let room = all.spare_capacity_mut();
        let chunks = build.map(room.chunks_mut(CHUNK).enumerate(), |(chunk, slots)| {
            dispatch!(|isa| check(isa, slots, chunk * CHUNK, instance))
        })?;
        let (mut meshes, mut shown) = (Vec::new(), 0);
        for (chunk, (length, own)) in chunks.into_iter().enumerate() {
            room.copy_within(chunk * CHUNK..chunk * CHUNK + length, shown);
            shown += length;
            meshes.try_extend(own.into_iter().cloned())?;
        }
        // SAFETY: what the tasks wrote has been moved to that many first places.
        unsafe { all.set_len(shown) };
        let bvh = Bvh::build(&&all[..], None, build)?;
        // SAFETY: the scene keeps a share of each mesh, which pins it and makes a refit copy it.
        let instances = unsafe { InstanceTree::new(bvh) };
        Ok(Self { instances, meshes })
    }
}

/// Checks an instance for each slot, from `first` on, and writes those that have something to hit to
/// the first slots. Returns their number, and the distinct meshes.
#[inline(always)]
fn check<'a, I: Isa>(
    _: I,
    slots: &mut [MaybeUninit<Checked<'a>>],
    first: usize,
    instance: &dyn Fn(usize) -> Instance<'a>,
) -> Result<(usize, Vec<&'a Mesh>)> {
    let (mut meshes, mut shown) = (reserved(slots.len())?, 0);
    for index in first..first + slots.len() {
        let checked = slots[shown].write(Checked::new::<I>(index, instance(index))?);
        shown += usize::from(!checked.bounds.is_empty());
        meshes.push(checked.instance.mesh);
    }
    Ok((shown, distinct(meshes)?))
}

fn distinct(mut meshes: Vec<&Mesh>) -> Result<Vec<&Mesh>> {
    let address = |mesh: &Mesh| std::ptr::from_ref(&*mesh.data);
    meshes.sort_unstable_by_key(|mesh| address(mesh));
    meshes.dedup_by_key(|mesh| address(mesh));
    collected(meshes)
}

/// An instance that has passed its checks.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Checked<'a> {
    instance: Instance<'a>,
    bvh: &'a Bvh<Leaf>,
    index: u32,
    /// Empty if it has nothing to hit.
    bounds: Aabb,
    determinant: f64,
}

impl<'a> Checked<'a> {
    #[inline(always)]
    fn new<I: Isa>(index: usize, instance: Instance<'a>) -> Result<Self> {
        let Some(bvh) = instance.mesh.data.triangles.bvh.floats() else {
            refuse!(InvalidArgument: "instance {index}: its mesh is in doubles, but a scene takes floats");
        };
        let name = format_args!("instance {index}: transform");
        let transform = Affine::from_matrix(widened([&instance.transform])[0], f32::LARGEST, name)?;
        let determinant = transform.determinant_of_floats();
        let checked = |bounds: Aabb| Self {
            instance,
            bvh,
            index: index as u32,
            bounds,
            determinant,
        };
        let Some([low, high]) = instance.mesh.bounds().filter(|_| determinant != 0.0) else {
            return Ok(checked(Aabb::EMPTY));
        };
        // The terms may cancel, and only exact sums tell by how much.
        let farthest = max(max_norm(low), max_norm(high));
        if max_norm(transform.terms([farthest; 3])) > f32::LIMIT
            && let reach = transform.exact_reach([low, high])
            && reach > f32::LIMIT
        {
            refuse!(BadCoordinate: "instance {index}: its box reaches to {reach:.3e}, but must stay within {:e}", f32::LIMIT);
        }
        // The padding of a mesh's boxes covers the roundings. What cancels past 2^61 is cut off there.
        let corners = placed_bounds::<I>(bvh, &transform);
        let clamped = |x: f64| x.clamp(-2.0 * f32::LIMIT, 2.0 * f32::LIMIT);
        let corners = corners.each(|corner| corner.each(clamped));
        Ok(checked(Aabb::around(corners)))
    }
}

/// The bounds of the boxes in a tree's root, once they are moved. A turned mesh fills those far
/// better than its one box, so fewer rays enter it in vain.
#[inline(always)]
fn placed_bounds<I: Isa>(bvh: &Bvh<Leaf>, transform: &Affine) -> [Vector; 2] {
    let planes = bvh.top_boxes();
    let lowest = inlined!(|factors: Vector| {
        let mut least = I::F64x8::splat(f64::INFINITY);
        for part in 0..WIDTH / 8 {
            let [x, y, z] = each!(|k| {
                let row = planes[2 * k + usize::from(factors[k] < 0.0)].as_chunks().0[part];
                I::F64x8::load(&row.each(f64::from)) * I::F64x8::splat(factors[k])
            });
            // An empty slot gives infinity or a NaN, which is passed over.
            let sums = x + y + z;
            least = sums.lt(least).select(sums, least);
        }
        simd::least(least)
    });
    let (rows, shift) = (transform.rows(), transform.columns[3]);
    let below_negated = each!(rows, |row| lowest(scaled(row, -1.0)));
    [plus(shift, rows.each(lowest)), minus(shift, below_negated)]
}

impl<'a> Primitives for &[Checked<'a>] {
    type Leaf = PlacedMesh<'a>;
    type Extra = Placement;
    const LEAF_SIZE: usize = 1;

    fn count(&self) -> usize {
        self.len()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        for (place, &Checked { bounds, .. }) in places.iter_mut().zip(&self[first..]) {
            *place = Place::of(bounds, false);
        }
    }

    fn prefetch(&self, numbers: &[u32]) {
        for &number in numbers {
            prefetch_all(&self[number as usize]);
        }
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(PlacedMesh<'a>, Placement, Contents)) {
        for checked in leaves.iter().map(|numbers| &self[numbers[0] as usize]) {
            let (instance, bvh, bounds) = (&checked.instance, checked.bvh, checked.bounds);
            let transform = Affine::of_matrix(widened([&instance.transform])[0]);
            let (mut leaf, placement) =
                PlacedMesh::new(bvh, transform, checked.determinant, bounds, checked.index);
            (leaf.hidden_from, leaf.is_opaque) = (instance.hidden_from, instance.is_opaque);
            let mut contents = Contents::solid(bounds);
            contents.flat = leaf.flat(bvh.flat());
            put(leaf, placement, contents);
        }
    }
}
