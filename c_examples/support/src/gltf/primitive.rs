//! A primitive's triangles, in the pose that its node gives it.

use std::collections::HashMap;
use std::rc::Rc;

use draco_gltf::{
    ComponentType, DracoPrimitiveContract, DracoPrimitiveExtension, JsonRef, JsonValue,
};

use super::accessor::Accessor;
use super::json::{Object, whole};
use super::source::{Source, in_object};
use crate::file::Outcome;
use crate::matrix::{Matrix, moved};
use crate::model::{Mesh, Obj, check_finite, renumber};
use crate::polygons::strip;

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// What moves a primitive's vertices before its node's transform does.
pub(super) struct Pose<'a> {
    pub(super) morph_weights: &'a [f64],
    /// From the mesh's space to the scene's, for each joint. Empty without a skin.
    pub(super) joints: &'a [Matrix],
}

/// The attributes that give a shape, by name, with "indices" among them.
type Attributes = HashMap<String, Rc<Accessor>>;

fn width_if_used(name: &str, is_skinned: bool) -> Option<usize> {
    match name.split_once('_') {
        None if name == "POSITION" => Some(3),
        Some(("JOINTS" | "WEIGHTS", _)) if is_skinned => Some(4),
        _ => None,
    }
}

/// `None` if it has no triangle, as points and lines haven't.
pub(super) fn read(
    source: &mut Source<'_>,
    primitive: &Object<'_>,
    pose: &Pose<'_>,
) -> Outcome<Option<Mesh>> {
    let mut mode = primitive.whole("mode")?.unwrap_or(TRIANGLES);
    let listed = primitive.object("attributes")?;
    if mode < TRIANGLES || listed.whole("POSITION")?.is_none() {
        return Ok(None);
    }
    source.check_extensions(primitive)?;
    let is_skinned = !pose.joints.is_empty();
    let mut attributes = Attributes::new();
    if let Some(draco) = primitive.extension("KHR_draco_mesh_compression")? {
        attributes = decode_draco(source, &draco, &listed, is_skinned)?;
        mode = TRIANGLES;
    } else if let Some(indices) = source.accessor(primitive, "indices", 1)? {
        attributes.insert("indices".into(), indices);
    }
    for (name, _) in listed.json.as_object().unwrap_or_default() {
        if let Some(width) = width_if_used(name, is_skinned)
            && !attributes.contains_key(name)
            && let Some(accessor) = source.accessor(&listed, name, width)?
        {
            attributes.insert(name.into(), accessor);
        }
    }

    let mut morphs = Vec::new();
    let weights = (0..primitive.count("targets")?).zip(pose.morph_weights);
    for (target, &weight) in weights.filter(|(_, weight)| **weight != 0.0) {
        let offsets = source.accessor(&primitive.item("targets", target)?, "POSITION", 3)?;
        morphs.extend(offsets.map(|offsets| (weight, offsets)));
    }
    let geometry = assemble(mode, &attributes, &morphs, pose.joints)
        .map_err(|cause| format!("{}: {cause}", primitive.path))?;
    let colour = plain_colour(source.root.json, primitive.json);
    Ok((!geometry.triangles.is_empty()).then_some(Mesh { geometry, colour }))
}

fn decode_draco(
    source: &mut Source<'_>,
    draco: &Object<'_>,
    listed: &Object<'_>,
    is_skinned: bool,
) -> Outcome<Attributes> {
    let (view, ids) = (draco.required("bufferView")?, draco.object("attributes")?);
    let ids = ids.json.as_object().unwrap_or_default().iter();
    let used = ids.filter(|(name, _)| width_if_used(name, is_skinned).is_some());
    let used = JsonValue::object(used.map(|(name, id)| (name, id.to_value())));
    let wanted = JsonValue::object([("bufferView", view.into()), ("attributes", used)]);
    let payload = source.view(view)?;
    let decoded = DracoPrimitiveExtension::from_json(&wanted)
        .and_then(|wanted| wanted.decode(payload, &DracoPrimitiveContract::new()))
        .map_err(|error| in_object(draco, &error))?;

    let mut attributes = Attributes::new();
    for attribute in decoded.attributes() {
        let (name, component) = (attribute.semantic(), attribute.component_type());
        if !Accessor::is_read(component) {
            return Err(format!("{}: {name} has the wrong type", draco.path).into());
        }
        let declared = source.entry("accessors", listed.required(name)?)?;
        let accessor = Accessor {
            bytes: attribute.bytes().to_vec(),
            width: attribute.components().into(),
            component,
            normalized: declared.flag("normalized")?.unwrap_or(false),
        };
        attributes.insert(name.into(), Rc::new(accessor));
    }
    if let Some(indices) = decoded.indices() {
        let accessor = Accessor {
            bytes: indices.bytes().to_vec(),
            width: 1,
            component: indices.component_type(),
            normalized: false,
        };
        attributes.insert("indices".into(), Rc::new(accessor));
    }
    Ok(attributes)
}

fn assemble(
    mode: usize,
    attributes: &Attributes,
    morphs: &[(f64, Rc<Accessor>)],
    joints: &[Matrix],
) -> Outcome<Obj<f64>> {
    let base = &attributes["POSITION"];
    let named = |kind: &str, set: usize| attributes.get(&format!("{kind}_{set}")).map(Rc::as_ref);
    let influences = (0..).map_while(|set| named("JOINTS", set).zip(named("WEIGHTS", set)));
    let influences = Vec::from_iter(influences);
    let others = influences
        .iter()
        .flat_map(|&(joints, weights)| [joints, weights]);
    let others = others.chain(morphs.iter().map(|(_, offsets)| &**offsets));
    if others
        .map(Accessor::count)
        .any(|count| count < base.count())
    {
        return Err("a morph target or a skin has fewer elements than POSITION".into());
    }
    if !joints.is_empty() && influences.is_empty() {
        return Err("its node has a skin, but it lacks JOINTS_0 or WEIGHTS_0".into());
    }

    let mut triangles = connect(mode, attributes.get("indices"), base.count())?;
    let mut positions = Vec::new();
    for vertex in renumber(triangles.as_flattened_mut(), base.count())? {
        let mut position: [f64; 3] = base.get(vertex);
        for (weight, offsets) in morphs {
            add_scaled(&mut position, *weight, offsets.get(vertex));
        }
        if !joints.is_empty() {
            position = skinned(position, vertex, &influences, joints)?;
        }
        positions.push(position);
    }
    check_finite(&positions)?;
    Ok(Obj {
        positions,
        triangles,
    })
}

fn connect(mode: usize, indices: Option<&Rc<Accessor>>, count: usize) -> Outcome<Vec<[u32; 3]>> {
    let indices = match indices {
        Some(list) if list.component == ComponentType::F32 || list.normalized => {
            return Err("its indices are not integers".into());
        }
        // A negative index stays out of range.
        Some(list) => Vec::from_iter((0..list.count()).map(|k| list.get::<1>(k)[0] as i64 as u32)),
        None => Vec::from_iter(0..u32::try_from(count)?),
    };
    match mode {
        TRIANGLES if indices.len() % 3 == 0 => Ok(indices.as_chunks().0.to_vec()),
        TRIANGLES => Err(format!("{} corners are not a multiple of 3", indices.len()).into()),
        STRIP => Ok(strip(&indices).collect()),
        FAN => Ok((indices.windows(3).map(|w| [w[1], w[2], indices[0]])).collect()),
        _ => Err(format!("there is no mode {mode}").into()),
    }
}

fn add_scaled(sum: &mut [f64; 3], weight: f64, term: [f64; 3]) {
    *sum = [0, 1, 2].map(|axis| sum[axis] + weight * term[axis]);
}

fn skinned(
    position: [f64; 3],
    vertex: usize,
    influences: &[(&Accessor, &Accessor)],
    joints: &[Matrix],
) -> Outcome<[f64; 3]> {
    let (mut sum, mut total) = ([0.0; 3], 0.0);
    for (indices, weights) in influences {
        let pairs = indices
            .get::<4>(vertex)
            .into_iter()
            .zip(weights.get::<4>(vertex));
        for (index, weight) in pairs.filter(|&(_, weight)| weight != 0.0) {
            let Some(joint) = joints.get(index as usize) else {
                return Err(format!("joint {index}, but its skin has {}", joints.len()).into());
            };
            add_scaled(&mut sum, weight, moved(joint, position));
            total += weight;
        }
    }
    // Rounded weights seldom add up to 1, which would tear a model that is far from the origin.
    match total == 0.0 {
        true => Ok(moved(&joints[0], position)),
        false => Ok(sum.map(|x| x / total)),
    }
}

/// A textured surface is usually white underneath, and the examples read no textures. A fault in a
/// material only loses its colour.
fn plain_colour(root: JsonRef<'_>, primitive: JsonRef<'_>) -> Option<[f32; 3]> {
    let index = whole(primitive.at("material"))?;
    let material = root.at("materials").as_array()?.get(index)?;
    let surface = material.at("pbrMetallicRoughness");
    let channel = |k: usize| surface.at("baseColorFactor").at(k).as_f64().unwrap_or(1.0);
    let colour = [0, 1, 2].map(|k| channel(k).clamp(0.0, 1.0) as f32);
    surface.get("baseColorTexture").is_none().then_some(colour)
}
