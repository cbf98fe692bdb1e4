//! Which of a file's required extensions stand in the way of reading its shape.

use draco_gltf::JsonRef;

use super::json::{Object, any_within};
use crate::file::Outcome;

/// Parts of the names of extensions that are applied, or that have no say in the shape at rest.
const UNDERSTOOD: &str = "_mesh_gpu_instancing _mesh_quantization _meshopt_compression \
    KHR_draco_mesh_compression KHR_node_visibility CESIUM_RTC \
    _material _texture _light _technique _animation _audio _xmp _metadata _features _physics \
    _implicit_shapes _interactivity _selectability _hoverability _primitive_outline \
    _gaussian_splatting EXT_mesh_manifold MSFT_lod";

/// The required extensions that we know nothing about.
pub(super) struct Unknown<'a>(Vec<&'a str>);

impl<'a> Unknown<'a> {
    pub(super) fn new(root: &Object<'a>) -> Outcome<Self> {
        let read = |json: JsonRef<'a>| json.as_array()?.iter().map(JsonRef::as_str).collect();
        let required = root.field("extensionsRequired", "an array of names", read)?;
        let mut names: Vec<&str> = required.unwrap_or_default();
        names.retain(|name| !UNDERSTOOD.split(' ').any(|part| name.contains(part)));
        // One that belongs to no object may change the meaning of any.
        let is_attached = |name: &str| any_within(root.json, |json| json.get(name).is_some());
        if let Some(name) = names.iter().find(|name| !is_attached(name)) {
            return refuse("the file", name);
        }
        let unknown = Self(names);
        unknown.check(root)?;
        Ok(unknown)
    }

    pub(super) fn check(&self, object: &Object<'_>) -> Outcome<()> {
        let extensions = object.json.at("extensions");
        match self.0.iter().find(|name| extensions.get(name).is_some()) {
            Some(name) if object.path.is_empty() => refuse("the file", name),
            Some(name) => refuse(&object.path, name),
            None => Ok(()),
        }
    }
}

fn refuse<T>(user: &str, name: &str) -> Outcome<T> {
    Err(format!("{user} needs {name}, which is not supported: export without it").into())
}
