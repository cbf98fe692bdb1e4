//! From instances to a scene.

use std::array::from_fn;

use super::{Instance, Scene};
use crate::array::Each;
use crate::bvh::{Aabb, Bvh, Contents, MAX_PRIMITIVES, Place, Primitives, WIDTH};
use crate::error::error;
use crate::exact::{Affine, Placement};
use crate::geometry::{InstanceTree, Leaf, PlacedMesh};
use crate::memory::{Pages, reserved};
use crate::real::{Float, min, power_of_two};
use crate::simd::prefetch_all;
use crate::vector::{Vector, abs, dot, max_norm, minus, plus, scaled};
use crate::{Build, Result};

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
        if count > MAX_PRIMITIVES {
            return Err(error!(
                TooLarge,
                "{count} instances; a scene's limit is {MAX_PRIMITIVES}"
            ));
        }
        let mut all = Pages::with_capacity(count)?;
        let chunks = all.spare_capacity_mut().chunks_mut(CHUNK).enumerate();
        build.map(chunks, |(chunk, slots)| {
            for (slot, index) in slots.iter_mut().zip(chunk * CHUNK..) {
                slot.write(Checked::new(index, instance(index))?);
            }
            Ok(())
        })?;
        // SAFETY: each task has filled its chunk.
        unsafe { all.set_len(count) };
        let (mut meshes, mut shown) = (reserved(count)?, 0);
        for index in 0..count {
            meshes.push(all[index].instance.mesh.clone());
            if !all[index].bounds.is_empty() {
                if shown < index {
                    all[shown] = all[index];
                }
                shown += 1;
            }
        }
        let bvh = Bvh::build(&Shown(&all[..shown]), build)?;
        // SAFETY: the scene keeps a share of each mesh, which pins it and makes a refit copy it.
        let instances = unsafe { InstanceTree::new(bvh) };
        Ok(Self { instances, meshes })
    }
}

/// An instance that has passed its checks.
#[derive(Clone, Copy)]
struct Checked<'a> {
    instance: Instance<'a>,
    bvh: &'a Bvh<Leaf>,
    index: u32,
    /// Empty if it has nothing to hit.
    bounds: Aabb,
    determinant: f64,
}

impl<'a> Checked<'a> {
    #[inline]
    fn new(index: usize, instance: Instance<'a>) -> Result<Self> {
        let Some(bvh) = instance.mesh.data.triangles.bvh.floats() else {
            return Err(error!(
                InvalidArgument,
                "instance {index}: its mesh is in doubles, but a scene takes floats"
            ));
        };
        let transform = Affine::from_matrix(instance.transform.each(f32::widen), f32::LARGEST)
            .map_err(|fault| fault.error(format_args!("instance {index}: transform")))?;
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
        let [x, y, z, _] = transform.columns;
        let magnitudes = Affine {
            columns: [abs(x), abs(y), abs(z), [0.0; 3]],
        };
        let (centre, half) = (scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5));
        let mut reach = max_norm(plus(abs(transform.apply(centre)), magnitudes.apply(half)));
        // Terms this large may have cancelled, and left the sum far from the truth.
        if max_norm(magnitudes.apply(abs(centre))) > f32::LIMIT * power_of_two(20) {
            reach = transform.exact_reach([low, high]);
        }
        if reach > f32::LIMIT {
            return Err(error!(
                BadCoordinate,
                "instance {index}: its box reaches to {reach:.3e}, but must stay within {:e}",
                f32::LIMIT
            ));
        }
        // The padding of a mesh's boxes covers the roundings. What cancels past 2^61 is cut off there.
        let corners = placed_bounds(bvh, &transform);
        let clamped = |x: f64| x.clamp(-2.0 * f32::LIMIT, 2.0 * f32::LIMIT);
        Ok(checked(Aabb::around(
            corners.each(|corner| corner.each(clamped)),
        )))
    }

    #[inline(always)]
    fn leaf(&self) -> (PlacedMesh<'a>, Placement) {
        let transform = Affine::of_matrix(self.instance.transform.each(f32::widen));
        let (mut placed, placement) = PlacedMesh::new(
            self.bvh,
            transform,
            self.determinant,
            self.bounds,
            self.index,
        );
        (placed.hidden_from, placed.is_opaque) =
            (self.instance.hidden_from, self.instance.is_opaque);
        (placed, placement)
    }
}

/// The bounds of the boxes in a tree's root, once they are moved. A turned mesh fills those far
/// better than its one box, so fewer rays enter it in vain.
#[inline]
fn placed_bounds(bvh: &Bvh<Leaf>, transform: &Affine) -> [Vector; 2] {
    let planes = bvh.top_boxes().each(|row| row.each(f64::from));
    let lowest = inlined!(|factors: Vector| {
        let [x, y, z] = [0, 1, 2].each(|k| &planes[2 * k + usize::from(factors[k] < 0.0)]);
        let sums: [f64; WIDTH] = from_fn(|slot| dot(factors, [x[slot], y[slot], z[slot]]));
        // An empty slot gives infinity or a NaN, which `min` passes over.
        let lowest = |k: usize| {
            (k..WIDTH)
                .step_by(4)
                .fold(f64::INFINITY, |all, slot| min(sums[slot], all))
        };
        min(min(lowest(0), lowest(2)), min(lowest(1), lowest(3)))
    });
    let [x, y, z, shift] = transform.columns;
    let mut bounds = [shift; 2];
    for axis in 0..3 {
        let row = [x[axis], y[axis], z[axis]];
        bounds[0][axis] += lowest(row);
        bounds[1][axis] -= lowest(scaled(row, -1.0));
    }
    bounds
}

/// The instances that have something to hit.
struct Shown<'s, 'a>(&'s [Checked<'a>]);

impl<'a> Primitives for Shown<'_, 'a> {
    type Leaf = PlacedMesh<'a>;
    type Extra = Placement;
    const LEAF_SIZE: usize = 1;

    fn count(&self) -> usize {
        self.0.len()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        for (place, &Checked { bounds, .. }) in places.iter_mut().zip(&self.0[first..]) {
            *place = Place {
                bounds,
                idle: false,
            };
        }
    }

    fn prefetch(&self, numbers: &[u32]) {
        for &number in numbers {
            prefetch_all(&self.0[number as usize]);
        }
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(PlacedMesh<'a>, Placement, Contents)) {
        for checked in leaves.iter().map(|numbers| &self.0[numbers[0] as usize]) {
            let (leaf, placement) = checked.leaf();
            let contents = Contents {
                flat: leaf.flat(checked.bvh.flat()),
                ..Contents::solid(checked.bounds)
            };
            put(leaf, placement, contents);
        }
    }
}
