//! The default scene at rest, with each node's primitives as instances.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::json::Object;
use super::primitive::{self, Pose};
use super::source::Source;
use super::transforms;
use crate::file::Outcome;
use crate::matrix::{Matrix, collapses, product};
use crate::model::Model;

/// Nodes that agree in all of this share their triangles.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    mesh: usize,
    primitive: usize,
    morph_weight_bits: Vec<u64>,
    skin: Option<usize>,
}

struct Reader<'a> {
    source: Source<'a>,
    origin: Matrix,
    parents: HashMap<usize, usize>,
    skins: HashMap<usize, Vec<Matrix>>,
    /// Each shape's index in `model.meshes`, if it has a triangle.
    shapes: HashMap<Shape, Option<usize>>,
    model: Model,
}

pub(super) fn read(source: Source<'_>) -> Outcome<Model> {
    if source.root.count("scenes")? == 0 {
        return Err("the file has no scene".into());
    }
    let scene = source.entry("scenes", source.root.whole("scene")?.unwrap_or(0))?;
    let mut reader = Reader {
        origin: transforms::origin(&source.root)?,
        parents: transforms::parents(&source.root),
        source,
        skins: HashMap::new(),
        shapes: HashMap::new(),
        model: Model::default(),
    };
    let roots = scene.indices("nodes")?.into_iter().rev();
    let mut waiting = Vec::from_iter(roots.map(|root| (root, reader.origin)));
    let mut seen = HashSet::new();
    while let Some((index, parent)) = waiting.pop() {
        let node = reader.source.entry("nodes", index)?;
        if !seen.insert(index) {
            return Err(format!("{} is its own ancestor, or has two parents", node.path).into());
        }
        if let Some(visibility) = node.extension("KHR_node_visibility")?
            && visibility.flag("visible")? == Some(false)
        {
            continue;
        }
        if node.json.get("externalAsset").is_some() {
            return Err(format!("{}.externalAsset is not supported", node.path).into());
        }
        let transform = product(&parent, &transforms::local(&node)?);
        let children = node.indices("children")?.into_iter().rev();
        waiting.extend(children.map(|child| (child, transform)));
        if let Some(mesh) = node.whole("mesh")? {
            reader.add_mesh(mesh, &node, &transform)?;
        }
    }
    match reader.model.instances.is_empty() {
        true => Err("the scene has no triangles".into()),
        false => Ok(reader.model),
    }
}

impl Reader<'_> {
    fn add_mesh(&mut self, index: usize, node: &Object<'_>, transform: &Matrix) -> Outcome<()> {
        let mesh = self.source.entry("meshes", index)?;
        let weights = node.numbers("weights")?.or(mesh.numbers("weights")?);
        let (weights, skin) = (weights.unwrap_or_default(), node.whole("skin")?);
        let instances = transforms::instances(&mut self.source, node)?;
        for number in 0..mesh.count("primitives")? {
            let primitive = mesh.item("primitives", number)?;
            // Its joints alone place a skinned primitive.
            let skin = skin.filter(|_| primitive.json.at("attributes").get("JOINTS_0").is_some());
            let parent = skin.map_or(*transform, |_| self.origin);
            let shape = Shape {
                mesh: index,
                primitive: number,
                morph_weight_bits: weights.iter().map(|weight| weight.to_bits()).collect(),
                skin,
            };
            // A scale of zero is the usual way to hide a part.
            let places = instances.iter().map(|instance| product(&parent, instance));
            let mut places = places.filter(|place| !collapses(place)).peekable();
            if places.peek().is_none() {
                continue;
            }
            let Some(mesh) = self.mesh_for(shape, &primitive, &weights)? else {
                continue;
            };
            for place in places {
                if !place.as_flattened().iter().all(|&x| (x as f32).is_finite()) {
                    return Err(format!("{}: its transform is not finite", node.path).into());
                }
                self.model.place(mesh, place);
            }
        }
        Ok(())
    }

    fn mesh_for(
        &mut self,
        shape: Shape,
        primitive: &Object<'_>,
        morph_weights: &[f64],
    ) -> Outcome<Option<usize>> {
        if let Some(&known) = self.shapes.get(&shape) {
            return Ok(known);
        }
        let joints: &[Matrix] = match shape.skin.map(|skin| self.skins.entry(skin)) {
            Some(Entry::Occupied(known)) => known.into_mut(),
            Some(Entry::Vacant(new)) => {
                let joints = transforms::joints(&mut self.source, *new.key(), &self.parents)?;
                new.insert(joints)
            }
            None => &[],
        };
        let pose = Pose {
            morph_weights,
            joints,
        };
        let read = primitive::read(&mut self.source, primitive, &pose)?;
        let index = read.is_some().then_some(self.model.meshes.len());
        self.model.meshes.extend(read);
        self.shapes.insert(shape, index);
        Ok(index)
    }
}
