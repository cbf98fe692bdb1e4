//! Meshes, and the places where a file puts them.

use std::path::Path;

use crate::obj::{self, Obj};

/// Column-major.
pub(crate) type Matrix = [[f64; 4]; 4];

pub(crate) const IDENTITY: Matrix = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
];

pub(crate) struct Mesh {
    pub(crate) geometry: Obj<f64>,
    /// Linear red, green and blue, if the file has a colour for it.
    pub(crate) colour: Option<[f32; 3]>,
}

/// `SupportInstance`.
#[repr(C)]
pub(crate) struct Instance {
    pub(crate) transform: Matrix,
    pub(crate) mesh: usize,
}

/// There is at least one instance, and each mesh has a triangle.
#[derive(Default)]
pub(crate) struct Model {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) instances: Vec<Instance>,
}

/// Reads glTF or GLB if the name ends so, and OBJ otherwise.
pub(crate) fn load_model(path: &Path) -> Result<Model, String> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ending == "gltf" || ending == "glb" {
        let folder = path.parent().unwrap_or(path);
        return obj::load(path, |bytes| crate::gltf::parse(bytes, folder));
    }
    let (geometry, colour) = (obj::load_exact_obj(path)?, None);
    Ok(Model {
        meshes: vec![Mesh { geometry, colour }],
        instances: vec![Instance {
            transform: IDENTITY,
            mesh: 0,
        }],
    })
}
