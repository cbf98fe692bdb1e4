//! The triangles of a glTF 2 file's scene, with each node's primitives as instances.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::fs;
use std::path::Path;

use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::json::validation::Validate;
use gltf::mesh::Mode;
use gltf::{Accessor, Buffer, Document, Gltf, Primitive, Semantic};

use crate::model::{IDENTITY, Instance, Matrix, Mesh, Model};
use crate::obj::Obj;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Extensions that change only how surfaces look.
const HARMLESS: [&str; 5] = [
    "KHR_materials",
    "KHR_texture",
    "EXT_texture",
    "KHR_lights",
    "KHR_technique",
];

/// `folder` is where the file's buffers lie.
pub(crate) fn parse(bytes: &[u8], folder: &Path) -> Result<Model, String> {
    read_scene(bytes, folder).map_err(|error| error.to_string())
}

fn read_scene(bytes: &[u8], folder: &Path) -> Outcome<Model> {
    let (document, mut blob) = read_document(bytes)?;
    let buffers = document
        .buffers()
        .map(|buffer| read_buffer(&buffer, &mut blob, folder));
    let buffers = buffers.collect::<Outcome<Vec<_>>>()?;
    let scene = document.default_scene().or(document.scenes().next());
    let roots = scene.ok_or("the file has no scene")?.nodes();

    let (mut model, mut seen, mut places) = (Model::default(), HashSet::new(), HashMap::new());
    let mut waiting = Vec::from_iter(roots.map(|node| (node, IDENTITY)));
    while let Some((node, parent)) = waiting.pop() {
        if !seen.insert(node.index()) {
            return Err(format!(
                "node {} is its own ancestor, or has two parents",
                node.index()
            )
            .into());
        }
        let transform = product(&parent, &node.transform().matrix());
        if !transform.as_flattened().iter().all(|x| x.is_finite()) {
            return Err(format!("node {}: its transform is not finite", node.index()).into());
        }
        waiting.extend(node.children().map(|child| (child, transform)));
        let Some(mesh) = node.mesh() else { continue };
        for primitive in mesh.primitives() {
            let key = (mesh.index(), primitive.index());
            if let Entry::Vacant(place) = places.entry(key) {
                let read = read_primitive(&primitive, &buffers)
                    .map_err(|cause| format!("mesh {}, primitive {}: {cause}", key.0, key.1))?;
                place.insert(read.is_some().then_some(model.meshes.len()));
                model.meshes.extend(read);
            }
            model
                .instances
                .extend(places[&key].map(|mesh| Instance { transform, mesh }));
        }
    }
    if model.instances.is_empty() {
        return Err("the scene has no triangles".into());
    }
    Ok(model)
}

fn read_document(bytes: &[u8]) -> Outcome<(Document, Option<Vec<u8>>)> {
    let read = match bytes.starts_with(b"glTF") {
        true => Gltf::from_slice_without_validation(bytes),
        false => Gltf::from_slice_without_validation(encoding_rs::UTF_8.decode(bytes).0.as_bytes()),
    };
    let Gltf { document, blob } =
        read.map_err(|error| format!("can't be read as glTF 2: {error}"))?;
    let mut json = document.into_json();
    let mut required = json.extensions_required.drain(..);
    if let Some(name) = required.find(|name| !HARMLESS.iter().any(|kind| name.starts_with(kind))) {
        let hint = if name.contains("draco") {
            "Draco compression"
        } else {
            "it"
        };
        return Err(
            format!("it needs {name}, which is not supported: export without {hint}").into(),
        );
    }
    drop(required);
    // The crate's own check follows these indices before it has checked them.
    let primitives = json.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut used = primitives.flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = used.find(|index| index.value() >= json.accessors.len()) {
        return Err(format!("not valid glTF 2: there is no accessor {index}").into());
    }
    let mut faults = Vec::new();
    json.validate(&json, gltf::json::Path::new, &mut |path, fault| {
        faults.push(format!("not valid glTF 2: {}: {fault}", path()));
    });
    // Exporters often leave out an accessor's bounds, which nothing here reads.
    faults.retain(|fault| !fault.contains("].min:") && !fault.contains("].max:"));
    match faults.into_iter().next() {
        Some(fault) => Err(fault.into()),
        None => Ok((Document::from_json_without_validation(json), blob)),
    }
}

fn read_buffer(buffer: &Buffer<'_>, blob: &mut Option<Vec<u8>>, folder: &Path) -> Outcome<Vec<u8>> {
    let uri = match buffer.source() {
        Source::Bin => return Ok(blob.take().ok_or("the binary chunk is missing")?),
        Source::Uri(uri) => uri,
    };
    if let Ok(inline) = data_url::DataUrl::process(uri) {
        return Ok(inline.decode_to_vec()?.0);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    Ok(fs::read(folder.join(&*name)).map_err(|error| format!("its buffer {name}: {error}"))?)
}

/// The crate's readers trust all of this.
fn check(accessor: &Accessor<'_>, shape: Dimensions, types: &[DataType]) -> Outcome<()> {
    let stride = accessor.view().and_then(|view| view.stride());
    let fits = (1..=u32::MAX as usize).contains(&accessor.count())
        && stride.is_none_or(|stride| stride >= accessor.size());
    match fits && accessor.dimensions() == shape && types.contains(&accessor.data_type()) {
        true => Ok(()),
        false => Err(format!(
            "accessor {} has the wrong type, count or stride",
            accessor.index()
        )
        .into()),
    }
}

/// `None` if it has no triangle, as points and lines haven't.
fn read_primitive(primitive: &Primitive<'_>, buffers: &[Vec<u8>]) -> Outcome<Option<Mesh>> {
    const CUT_SHORT: &str = "its data runs past the end of a buffer";
    let mode = primitive.mode();
    let (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan, Some(accessor)) =
        (mode, primitive.get(&Semantic::Positions))
    else {
        return Ok(None);
    };
    check(&accessor, Dimensions::Vec3, &[DataType::F32])?;
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let positions = Vec::from_iter(
        reader
            .read_positions()
            .ok_or(CUT_SHORT)?
            .map(|p| p.map(f64::from)),
    );
    if let Some(value) = positions.as_flattened().iter().find(|x| !x.is_finite()) {
        return Err(format!("the coordinate {value} is not finite").into());
    }
    let count = positions.len() as u32;
    let indices = match primitive.indices() {
        Some(accessor) => {
            check(
                &accessor,
                Dimensions::Scalar,
                &[DataType::U8, DataType::U16, DataType::U32],
            )?;
            Vec::from_iter(reader.read_indices().ok_or(CUT_SHORT)?.into_u32())
        }
        None => Vec::from_iter(0..count),
    };
    if let Some(index) = indices.iter().find(|&&index| index >= count) {
        return Err(format!("index {index}, but there are {count} vertices").into());
    }

    let threes = indices.windows(3);
    let triangles: Vec<[u32; 3]> = match mode {
        Mode::TriangleStrip => threes
            .enumerate()
            .map(|(k, w)| [w[0], w[1 + k % 2], w[2 - k % 2]])
            .collect(),
        Mode::TriangleFan => threes.map(|w| [w[1], w[2], indices[0]]).collect(),
        _ if indices.len() % 3 == 0 => indices.as_chunks().0.to_vec(),
        _ => return Err(format!("{} corners are not a multiple of 3", indices.len()).into()),
    };
    // A textured surface is usually white underneath, and the examples read no textures.
    let (material, surface) = (
        primitive.material(),
        primitive.material().pbr_metallic_roughness(),
    );
    let [red, green, blue, _] = surface.base_color_factor();
    let is_plain = material.index().is_some() && surface.base_color_texture().is_none();
    let colour = is_plain.then_some([red, green, blue]);
    let geometry = Obj {
        positions,
        triangles,
    };
    Ok((!geometry.triangles.is_empty()).then_some(Mesh { geometry, colour }))
}

fn product(parent: &Matrix, child: &[[f32; 4]; 4]) -> Matrix {
    let entry =
        |column: [f32; 4], row: usize| (0..4).map(|k| parent[k][row] * f64::from(column[k])).sum();
    child.map(|column| [0, 1, 2, 3].map(|row| entry(column, row)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The corners (0, 0), (1, 0), (0, 1) and (1, 1), with no indices.
    fn square(nodes: &str, mode: u32) -> Result<Model, String> {
        let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.].map(f32::to_le_bytes);
        let data = String::from_iter(
            corners
                .as_flattened()
                .iter()
                .map(|byte| format!("%{byte:02x}")),
        );
        let text = format!(
            r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{nodes}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "mode": {mode}}}]}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3",
                            "min": [0, 0, 0], "max": [1, 1, 0]}}],
            "bufferViews": [{{"buffer": 0, "byteLength": 48}}],
            "buffers": [{{"byteLength": 48, "uri": "data:,{data}"}}]}}"#
        );
        parse(text.as_bytes(), Path::new(""))
    }

    #[test]
    fn strips_and_fans_keep_their_winding() {
        let triangles = |mode| {
            square(r#"{"mesh": 0}"#, mode)
                .map(|mut model| model.meshes.remove(0).geometry.triangles)
        };
        assert_eq!(triangles(5).unwrap(), [[0, 1, 2], [1, 3, 2]]);
        assert_eq!(triangles(6).unwrap(), [[1, 2, 0], [2, 3, 0]]);
        assert!(triangles(4).unwrap_err().contains("4 corners"));
        assert!(triangles(1).unwrap_err().contains("no triangles"));
    }

    #[test]
    fn nested_nodes_share_a_mesh_and_compose_their_transforms() {
        let nodes = r#"{"mesh": 0, "scale": [2, 2, 2], "children": [1]}, {"mesh": 0, "translation": [3, 0, 0]}"#;
        let model = square(nodes, 5).unwrap();
        assert_eq!((model.meshes.len(), model.instances.len()), (1, 2));
        assert_eq!(model.instances[1].transform[3], [6.0, 0.0, 0.0, 1.0]);
    }
}
