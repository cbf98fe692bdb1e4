//! From instances to a scene.

use std::array::from_fn;

use super::{Instance, Scene};
use crate::array::Each;
use crate::bvh::{Aabb, Bvh, Child, Contents, MAX_PRIMITIVES, Place, Primitives, WIDE};
use crate::error::error;
use crate::exact::Affine;
use crate::memory::{collected, reserved};
use crate::ray::Space;
use crate::real::{Float, min};
use crate::trace::PlacedMesh;
use crate::vector::{Vector, abs, dot, max_norm, minus, plus, scaled};
use crate::{Build, Result};

/// Instances that one task checks.
const CHUNK: usize = 1024;

type Source<'s, 'a> = &'s (dyn Fn(usize) -> Instance<'a> + Sync);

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

    /// `instance` gives the same for an index each time.
    pub(crate) fn from_fn(
        count: usize,
        instance: Source<'_, '_>,
        build: &Build<'_>,
    ) -> Result<Self> {
        if count > MAX_PRIMITIVES {
            return Err(error!(
                TooLarge,
                "{count} instances; a scene's limit is {MAX_PRIMITIVES}"
            ));
        }
        let chunks = build.map((0..count).step_by(CHUNK), |first| {
            let mut shown = reserved(CHUNK.min(count - first))?;
            for index in first..count.min(first + CHUNK) {
                shown.extend(Shown::new(index, &instance(index))?);
            }
            Ok(shown)
        })?;
        let mut shown = reserved(chunks.iter().map(Vec::len).sum())?;
        chunks.into_iter().for_each(|chunk| shown.extend(chunk));
        let meshes = collected((0..count).map(|index| instance(index).mesh.clone()))?;
        let bvh = Bvh::build(&Input { shown, instance }, build)?;
        let space = Space::new(None, bvh.bounds().radius());
        Ok(Self { bvh, meshes, space })
    }
}

/// An instance that has passed its checks, and has something to hit.
struct Shown {
    index: u32,
    bounds: Aabb,
    determinant: f64,
}

impl Shown {
    #[inline]
    fn new(index: usize, instance: &Instance<'_>) -> Result<Option<Self>> {
        if instance.mesh.data.frame.is_some() {
            return Err(error!(
                InvalidArgument,
                "instance {index}: its mesh is in doubles, but a scene takes floats"
            ));
        }
        let transform = Affine::from_matrix(instance.transform.map(f32::widen), f32::LARGEST)
            .map_err(|fault| fault.error(format_args!("instance {index}: transform")))?;
        let determinant = transform.determinant_of_floats();
        let Some([low, high]) = instance.mesh.bounds().filter(|_| determinant != 0.0) else {
            return Ok(None);
        };
        let [x, y, z, shift] = transform.columns;
        let magnitudes = Affine {
            columns: [abs(x), abs(y), abs(z), [0.0; 3]],
        };
        let (centre, half) = (scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5));
        let reach = max_norm(plus(abs(transform.apply(centre)), magnitudes.apply(half)));
        if reach > f32::LIMIT {
            return Err(error!(
                BadCoordinate,
                "instance {index}: its box reaches to {reach:.3e}, but must stay within {:e}",
                f32::LIMIT
            ));
        }
        // The padding of a mesh's boxes covers the roundings, but for those of the translation.
        // What cancels past 2^61 is cut off there.
        let [low, high] = placed_bounds(&instance.mesh.data.bvh, &transform);
        let pad = scaled(abs(shift), 4.0 * f64::ROUNDOFF);
        let corners = [minus(low, pad), plus(high, pad)];
        let bounds = Aabb::around(
            corners.map(|corner| corner.map(|x| x.clamp(-2.0 * f32::LIMIT, 2.0 * f32::LIMIT))),
        );
        Ok(Some(Self {
            index: index as u32,
            bounds,
            determinant,
        }))
    }
}

/// The bounds of the boxes in a tree's root, once they are moved. A turned mesh fills those far
/// better than its one box, so fewer rays enter it in vain.
#[inline]
fn placed_bounds(bvh: &Bvh, transform: &Affine) -> [Vector; 2] {
    // SAFETY: it is the root.
    let planes = unsafe { bvh.nodes().node(Child::ROOT) }
        .planes
        .each(|row| row.each(f64::from));
    let lowest = |factors: Vector| {
        let [x, y, z] = [0, 1, 2].each(|k| &planes[2 * k + usize::from(factors[k] < 0.0)]);
        let sums: [f64; WIDE] = from_fn(|slot| dot(factors, [x[slot], y[slot], z[slot]]));
        // An empty slot gives infinity or a NaN, which `min` passes over.
        let halves = [0, 1, 2, 3].each(|k| min(sums[k], min(sums[k + 4], f64::INFINITY)));
        min(min(halves[0], halves[2]), min(halves[1], halves[3]))
    };
    let [x, y, z, shift] = transform.columns;
    [1.0, -1.0].each(|sign| {
        [0, 1, 2]
            .each(|axis| shift[axis] + sign * lowest(scaled([x[axis], y[axis], z[axis]], sign)))
    })
}

struct Input<'s, 'a> {
    shown: Vec<Shown>,
    instance: Source<'s, 'a>,
}

impl Primitives for Input<'_, '_> {
    type Leaf = PlacedMesh;
    const LEAF_SIZE: usize = 1;

    fn count(&self) -> usize {
        self.shown.len()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        for (place, &Shown { bounds, .. }) in places.iter_mut().zip(&self.shown[first..]) {
            *place = Place {
                bounds,
                idle: false,
            };
        }
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(PlacedMesh, Contents)) {
        for numbers in leaves {
            let (leaf, contents) = self.leaf(numbers[0]);
            put(leaf, contents);
        }
    }
}

impl Input<'_, '_> {
    #[inline(always)]
    fn leaf(&self, number: u32) -> (PlacedMesh, Contents) {
        let Shown {
            index,
            bounds,
            determinant,
        } = self.shown[number as usize];
        let Instance {
            mesh,
            transform,
            hidden_from,
        } = (self.instance)(index as usize);
        let transform = Affine::of_matrix(transform.map(f32::widen));
        // SAFETY: the scene keeps a share of the mesh, which pins it and makes a refit copy it.
        let placed = unsafe {
            PlacedMesh::new(
                &mesh.data.bvh,
                (transform, determinant),
                bounds,
                [index, hidden_from],
            )
        };
        (
            placed,
            Contents {
                bounds,
                flat: 0,
                cover: bounds.area(),
            },
        )
    }
}
