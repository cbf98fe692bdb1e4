//! Where nodes, instances and joints are.

use std::collections::HashMap;

use super::json::{Object, whole};
use super::source::Source;
use crate::file::Outcome;
use crate::matrix::{IDENTITY, Matrix, compose, product, translation};

const NO_SHIFT: [f64; 3] = [0.0; 3];
const NO_TURN: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const NO_SCALE: [f64; 3] = [1.0; 3];

/// `None` if its last row is not 0, 0, 0, 1, within rounding.
fn affine(entries: [f64; 16]) -> Option<Matrix> {
    let mut matrix = IDENTITY;
    for (column, given) in matrix.iter_mut().zip(entries.as_chunks::<4>().0) {
        column[..3].copy_from_slice(&given[..3]);
        ((given[3] - column[3]).abs() < 1e-3).then_some(())?;
    }
    Some(matrix)
}

/// From a node's space to its parent's.
pub(super) fn local(node: &Object<'_>) -> Outcome<Matrix> {
    if let Some(entries) = node.vector("matrix")? {
        let projective = || format!("{}.matrix: its last row is not 0, 0, 0, 1", node.path).into();
        return affine(entries).ok_or_else(projective);
    }
    Ok(compose(
        node.vector("translation")?.unwrap_or(NO_SHIFT),
        node.vector("rotation")?.unwrap_or(NO_TURN),
        node.vector("scale")?.unwrap_or(NO_SCALE),
    ))
}

/// Where the scene's origin is. A map tile gives that with z as up, though its vertices have y.
pub(super) fn origin(root: &Object<'_>) -> Outcome<Matrix> {
    let Some(tile) = root.extension("CESIUM_RTC")? else {
        return Ok(IDENTITY);
    };
    let [x, y, z] = tile.vector("center")?.unwrap_or(NO_SHIFT);
    Ok(translation([x, z, -y]))
}

/// From the space of each copy of a node's mesh to the node's.
pub(super) fn instances(source: &mut Source<'_>, node: &Object<'_>) -> Outcome<Vec<Matrix>> {
    let Some(instancing) = node.extension("EXT_mesh_gpu_instancing")? else {
        return Ok(vec![IDENTITY]);
    };
    let attributes = instancing.object("attributes")?;
    let shifts = source.accessor(&attributes, "TRANSLATION", 3)?;
    let turns = source.accessor(&attributes, "ROTATION", 4)?;
    let scales = source.accessor(&attributes, "SCALE", 3)?;
    let mut counts = [&shifts, &turns, &scales]
        .into_iter()
        .flatten()
        .map(|a| a.count());
    // With only custom attributes, all copies are in one place.
    let count = counts.next().unwrap_or(1);
    if counts.any(|other| other != count) {
        return Err(format!("{}: the counts differ", attributes.path).into());
    }
    let instance = |k| {
        compose(
            shifts.as_ref().map_or(NO_SHIFT, |shifts| shifts.get(k)),
            turns.as_ref().map_or(NO_TURN, |turns| turns.get(k)),
            scales.as_ref().map_or(NO_SCALE, |scales| scales.get(k)),
        )
    };
    Ok((0..count).map(instance).collect())
}

/// Each node's parent, as far as the file makes sense: a fault in another scene stops nothing.
pub(super) fn parents(root: &Object<'_>) -> HashMap<usize, usize> {
    let nodes = root.json.at("nodes").as_array().unwrap_or_default();
    let mut parents = HashMap::new();
    for (parent, node) in nodes.iter().enumerate() {
        let children = node.at("children").as_array().unwrap_or_default().iter();
        parents.extend(children.filter_map(|child| Some((whole(child)?, parent))));
    }
    parents
}

/// From a skinned mesh's space to the scene's, for each joint.
pub(super) fn joints(
    source: &mut Source<'_>,
    skin: usize,
    parents: &HashMap<usize, usize>,
) -> Outcome<Vec<Matrix>> {
    let skin = source.entry("skins", skin)?;
    let nodes = skin.indices("joints")?;
    let inverses = source.accessor(&skin, "inverseBindMatrices", 16)?;
    if inverses
        .as_ref()
        .is_some_and(|list| list.count() < nodes.len())
    {
        return Err(format!("{} has fewer inverseBindMatrices than joints", skin.path).into());
    }
    let joint = |(k, &node): (usize, &usize)| -> Outcome<Matrix> {
        let mut matrix = (inverses
            .as_ref()
            .map_or(Some(IDENTITY), |list| affine(list.get(k))))
        .ok_or_else(|| format!("{}: inverse bind matrix {k} is not affine", skin.path))?;
        let ancestors = std::iter::successors(Some(node), |child| parents.get(child).copied());
        for (depth, ancestor) in ancestors.enumerate() {
            if depth > parents.len() {
                return Err(format!("nodes[{ancestor}] is its own ancestor").into());
            }
            matrix = product(&local(&source.entry("nodes", ancestor)?)?, &matrix);
        }
        Ok(matrix)
    };
    nodes.iter().enumerate().map(joint).collect()
}
