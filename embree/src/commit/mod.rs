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

use std::sync::Arc;

use kousa::unstable::Target;
use kousa::{Build, Mesh};

use crate::device::{Charge, Device};
use crate::error::{Error, Result};
use crate::geometry::is_valid;
use crate::transform::{Corners, union};
pub use boxes::Boxes;
pub use inputs::{Attached, Inputs, Visibility};
pub use instances::{Instances, Placed};
pub use parts::Primitive;
pub use surfaces::Surfaces;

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
    /// Why some valid geometry is not in it.
    pub omission: Option<Error>,
    _charge: Charge,
}

impl Snapshot {
    /// It takes over the mesh of the `old` snapshot, if that can serve.
    pub fn new(
        device: &Arc<Device>,
        inputs: Inputs,
        old: Option<Arc<Self>>,
        build: &Build<'_>,
    ) -> Result<Self> {
        let mut omission = inputs.unsupported();
        let surfaces = Surfaces::new(&inputs, old, build)?;
        let boxes = Boxes::new(&inputs, &surfaces, build, &mut omission)?;
        let instances = Instances::new(&inputs, build, &mut omission)?;
        let target = match instances.placed.is_empty() {
            true => Target::Mesh(surfaces.mesh.clone()),
            false => Target::Scene(instances.scene(&inputs, &surfaces.mesh, build)?),
        };
        let mut bounds = union(bounds_of(&surfaces.mesh), instances.bounds);
        let mut bytes = surfaces.bytes() + instances.bytes() + size_of_val(&inputs.attached[..]);
        if let Some(boxes) = &boxes {
            (bounds, bytes) = (union(bounds, boxes.bounds), bytes + boxes.bytes());
        }
        if let Target::Scene(scene) = &target {
            bytes += scene.bytes();
        }
        Ok(Self {
            target,
            visibility: inputs.visibility(),
            has_triangles: surfaces.parts.count > 0
                || inputs.children.iter().any(|child| child.has_triangles),
            has_user_geometry: boxes.as_ref().is_some_and(Boxes::has_user_geometry)
                || inputs.children.iter().any(|child| child.has_user_geometry),
            surfaces,
            boxes,
            instances,
            bounds,
            inputs,
            omission,
            _charge: Charge::after(device, bytes)?,
        })
    }
}

fn bounds_of(mesh: &Mesh) -> Corners {
    let narrowed = |corners: [[f64; 3]; 2]| corners.map(|corner| corner.map(|x| x as f32));
    mesh.bounds().map_or(crate::transform::EMPTY, narrowed)
}

/// Whether a box goes into a tree. One that only Kousa would refuse is noted as an omission.
fn admits(corners: &Corners, omission: &mut Option<Error>) -> bool {
    let ([low, high], coordinates) = (corners, corners.as_flattened());
    if !is_valid(coordinates) || (0..3).any(|axis| low[axis] > high[axis]) {
        return false;
    }
    let is_within_limit = coordinates.iter().all(|x| x.abs() <= 1e18);
    if !is_within_limit {
        *omission = Some(Error::Unsupported("coordinates past 1e18"));
    }
    is_within_limit
}
