//! A commit: from a scene's geometries to a snapshot of them, which never changes.
//!
//! ```text
//! surfaces    all triangles and quads, in one mesh
//! boxes       user primitives, and the triangles that have no area, which only points can find
//! instances   a Kousa scene of other snapshots' meshes, and of this one's own
//! ```

mod boxes;
mod inputs;
mod instances;
mod parts;
mod surfaces;

use kousa::unstable::Target;
use kousa::{Build, Mesh};

use crate::device::Charge;
use crate::error::Result;
use crate::faces::is_valid;
use crate::memory::Arc;
use crate::scene::Scene;
use crate::transform::{Corners, union};
pub use boxes::Boxes;
pub use inputs::{Attached, Inputs, Visibility};
pub use instances::{Instances, Placed};
pub use parts::Primitive;
pub use surfaces::Surfaces;

/// The largest coordinate that Kousa takes.
const LIMIT: f32 = 1e18;

pub struct Snapshot {
    /// Every triangle that a ray can hit, those of instances included.
    pub target: Target,
    pub visibility: Visibility,
    pub surfaces: Surfaces,
    pub boxes: Option<Boxes>,
    pub instances: Instances,
    /// Whether it, or a scene that it instances, has these.
    pub has_triangles: bool,
    pub has_user_geometry: bool,
    pub bounds: Corners,
    pub inputs: Inputs,
    /// The unsupported feature for which some valid geometry is not in it.
    pub omission: Option<&'static str>,
    _charge: Charge,
}

impl Snapshot {
    /// It takes over the mesh of the `old` snapshot, if that can serve.
    pub fn new(
        scene: &Scene,
        inputs: Inputs,
        old: Option<Arc<Self>>,
        build: &Build<'_>,
    ) -> Result<Self> {
        let mut omission = inputs.unsupported;
        let surfaces = Surfaces::new(&inputs, old, build)?;
        let boxes = Boxes::new(&inputs, &surfaces, build, &mut omission)?;
        let instances = Instances::new(scene, &inputs, build, &mut omission)?;
        let (mut target, mut bounds) = (
            Target::Mesh(surfaces.mesh.clone()),
            bounds_of(&surfaces.mesh),
        );
        if !instances.placed.is_empty() {
            let (built, moved) = instances.build(scene, &surfaces.mesh, build, &mut omission)?;
            (target, bounds) = (Target::Scene(built), union(bounds, moved));
        }
        let mut bytes = surfaces.bytes() + instances.bytes() + size_of_val(&inputs.attached[..]);
        if let Some(boxes) = &boxes {
            (bounds, bytes) = (union(bounds, boxes.bounds), bytes + boxes.bytes());
        }
        if let Target::Scene(scene) = &target {
            bytes += scene.bytes();
        }
        let children = || instances.children.iter();
        let has_triangles = surfaces.parts.count > 0 || children().any(|child| child.has_triangles);
        let has_user_geometry = boxes.as_ref().is_some_and(Boxes::has_user_geometry)
            || children().any(|child| child.has_user_geometry);
        Ok(Self {
            target,
            visibility: Visibility::new(&inputs, &instances),
            has_triangles,
            has_user_geometry,
            surfaces,
            boxes,
            instances,
            bounds,
            inputs,
            omission,
            _charge: Charge::after(&scene.device, bytes)?,
        })
    }
}

fn bounds_of(mesh: &Mesh) -> Corners {
    let narrowed = |corners: [[f64; 3]; 2]| corners.map(|corner| corner.map(|x| x as f32));
    mesh.bounds().map_or(crate::transform::EMPTY, narrowed)
}

/// Whether a box goes into a tree. One that only Kousa would refuse is noted as an omission.
#[inline(always)]
fn admits(corners: &Corners, limit: f32, omission: &mut Option<&'static str>) -> bool {
    let ([low, high], coordinates) = (corners, corners.as_flattened());
    let is_box = (0..3).all(|axis| low[axis] <= high[axis]);
    let is_within_limit = coordinates.iter().all(|x| x.abs() <= limit);
    if is_box && !is_within_limit && is_valid(coordinates) {
        *omission = Some("coordinates past 1e18");
    }
    is_box && is_within_limit
}
