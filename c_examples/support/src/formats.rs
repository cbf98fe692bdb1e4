//! Picks a model's reader by the ending of its name.

use std::path::Path;

use crate::file::load;
use crate::model::Model;
use crate::{gltf, obj, ply, stl};

pub(crate) fn load_model(path: &Path) -> Result<Model, String> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    load(path, |bytes| match ending.to_str() {
        Some("gltf" | "glb") => gltf::parse(bytes, path.parent().unwrap_or(path)),
        Some("obj") => obj::parse(bytes).map(Model::from),
        Some("ply") => ply::parse(bytes).map(Model::from),
        Some("stl") => stl::parse(bytes).map(Model::from),
        _ => Err("only OBJ, STL, PLY and glTF files are read, \
                  and the name must end in .obj, .stl, .ply, .gltf or .glb"
            .into()),
    })
}
