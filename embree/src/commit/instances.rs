//! A scene's instances, with each element of an array as one.

use kousa::{Build, Bvh, Instance, Mesh, Scene};

use super::{Inputs, admits};
use crate::abi::RayContext;
use crate::error::{Error, Result, try_push};
use crate::transform::{Corners, EMPTY, Transform, union};

pub struct Placed {
    /// Its `instID` and `instPrimID`.
    pub names: RayContext,
    /// Its place in [`Inputs::children`].
    pub child: u32,
    pub mask: u32,
    pub transform: Transform,
}

pub struct Instances {
    pub placed: Vec<Placed>,
    /// A BVH over those whose scenes have boxes, and their places.
    pub with_boxes: Option<(Bvh, Vec<u32>)>,
    pub bounds: Corners,
}

impl Instances {
    pub fn new(inputs: &Inputs, build: &Build<'_>, omission: &mut Option<Error>) -> Result<Self> {
        let (mut placed, mut bounds, mut boxes, mut places) =
            (Vec::new(), EMPTY, Vec::new(), Vec::new());
        placed.try_reserve_exact(
            inputs
                .attached
                .iter()
                .map(|attached| attached.state().instance_count())
                .sum(),
        )?;
        let mut child_places = &inputs.child_places[..];
        for attached in &inputs.attached {
            let (state, own);
            state = attached.state();
            (own, child_places) = child_places.split_at(state.scenes.len());
            for element in 0..state.instance_count() {
                let Some(&Some(child)) = own.get(state.scene_index_of(element)) else {
                    continue;
                };
                let (snapshot, transform) = (
                    &inputs.children[child as usize],
                    state.transform_of(element)?,
                );
                let moved = transform.widened().bounds_of(snapshot.bounds);
                // Kousa's own box of it may differ by a rounding.
                if !admits(&moved.map(|corner| corner.map(|x| x * 1.000_001)), omission) {
                    continue;
                }
                if let Some(inner) = &snapshot.boxes {
                    let [low, high] = transform.widened().bounds_of(inner.bounds);
                    try_push(
                        &mut boxes,
                        [low.map(f32::next_down), high.map(f32::next_up)],
                    )?;
                    try_push(&mut places, placed.len() as u32)?;
                }
                let names = RayContext {
                    instance: attached.id,
                    element: element as u32,
                };
                placed.push(Placed {
                    names,
                    child,
                    mask: attached.mask,
                    transform,
                });
                bounds = union(bounds, moved);
            }
        }
        let with_boxes = match boxes.is_empty() {
            true => None,
            false => Some((Bvh::new_with(&boxes, build)?, places)),
        };
        Ok(Self {
            placed,
            with_boxes,
            bounds,
        })
    }

    /// Their meshes in order, and last the scene's `own`.
    pub fn scene(&self, inputs: &Inputs, own: &Mesh, build: &Build<'_>) -> Result<Scene> {
        let mut instances = Vec::new();
        instances.try_reserve_exact(self.placed.len() + 1)?;
        instances.extend(self.placed.iter().map(|placed| {
            let mesh = &inputs.children[placed.child as usize].surfaces.mesh;
            Instance::new(mesh, placed.transform.matrix()).hidden_from(!placed.mask)
        }));
        instances.push(Instance::new(own, Transform::IDENTITY.matrix()));
        Ok(Scene::new_with(&instances, build)?)
    }

    pub fn bytes(&self) -> usize {
        let of_boxes = |(bvh, places): &(Bvh, Vec<u32>)| bvh.bytes() + size_of_val(&places[..]);
        size_of_val(&self.placed[..]) + self.with_boxes.as_ref().map_or(0, of_boxes)
    }
}
