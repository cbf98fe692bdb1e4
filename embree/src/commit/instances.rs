//! A scene's instances, with each element of an array as one.

use std::collections::HashMap;
use std::sync::OnceLock;

use kousa::unstable::scene_from_fn;
use kousa::{Build, Bvh, Instance, Mesh};

use super::{Inputs, Snapshot, admits};
use crate::abi::RayContext;
use crate::error::Result;
use crate::memory::{Arc, try_push};
use crate::scene::Scene;
use crate::transform::{Corners, SharedBounds, Transform};

/// Kousa's own box of an instance may differ by a rounding.
const LIMIT: f32 = super::LIMIT / 1.000_001;

pub struct Placed {
    /// Its `instID` and `instPrimID`.
    pub names: RayContext,
    /// Its place in [`Instances::children`].
    child: u32,
    pub mask: u32,
}

impl Placed {
    /// Only callbacks need it, so it is read from the geometry, as Embree does, and takes no room here.
    #[inline(always)]
    pub fn transform(&self, scene: &Scene) -> Transform {
        let geometry = scene.geometry(self.names.instance);
        let transform = geometry.and_then(|geometry| {
            geometry
                .state
                .transform_of(self.names.element as usize)
                .ok()
        });
        transform.unwrap_or(Transform::IDENTITY)
    }
}

pub struct Instances {
    pub placed: Vec<Placed>,
    /// The distinct snapshots that are instanced.
    pub children: Vec<Arc<Snapshot>>,
    /// A BVH over those whose scenes have boxes, and their places.
    pub with_boxes: Option<(Bvh, Vec<u32>)>,
}

impl Instances {
    pub fn new(
        scene: &Scene,
        inputs: &Inputs,
        build: &Build<'_>,
        omission: &mut Option<&'static str>,
    ) -> Result<Self> {
        let (mut placed, mut children) = (Vec::new(), Children::new());
        let (mut boxes, mut places) = (Vec::new(), Vec::new());
        placed.try_reserve_exact(inputs.instance_count)?;
        for (instance, geometry) in scene
            .geometries()
            .filter(|(_, geometry)| geometry.state.is_enabled)
        {
            let state = &*geometry.state;
            for element in 0..state.instance_count() {
                let shown = state.scenes().get(state.scene_index_of(element));
                let Some(snapshot) = shown.and_then(|scene| scene.as_ref()?.snapshot()) else {
                    continue;
                };
                if let Some(inner) = &snapshot.boxes {
                    let transform = state.transform_of(element)?.widened();
                    if admits(&transform.bounds_of(snapshot.bounds), LIMIT, omission) {
                        let [low, high] = transform.bounds_of(inner.bounds);
                        try_push(
                            &mut boxes,
                            [low.map(f32::next_down), high.map(f32::next_up)],
                        )?;
                        try_push(&mut places, placed.len() as u32)?;
                    }
                }
                let child = children.place_of(snapshot)?;
                let names = RayContext {
                    instance,
                    element: element as u32,
                };
                try_push(
                    &mut placed,
                    Placed {
                        names,
                        child,
                        mask: state.mask,
                    },
                )?;
            }
        }
        if children
            .all
            .iter()
            .any(|child| !child.instances.placed.is_empty())
        {
            omission.get_or_insert("instances of instances");
        }
        let with_boxes = match boxes.is_empty() {
            true => None,
            false => Some((Bvh::new_with(&boxes, build)?, places)),
        };
        Ok(Self {
            placed,
            children: children.all,
            with_boxes,
        })
    }

    #[inline(always)]
    pub fn child(&self, placed: &Placed) -> &Snapshot {
        &self.children[placed.child as usize]
    }

    /// A scene of their meshes in order, and last the scene's `own`; and their bounds, as Embree has them.
    pub fn build(
        &self,
        scene: &Scene,
        own: &Mesh,
        build: &Build<'_>,
        omission: &mut Option<&'static str>,
    ) -> Result<(kousa::Scene, Corners)> {
        let (bounds, omitted) = (SharedBounds::new(), OnceLock::new());
        let instance = |index: usize| {
            let Some(placed) = self.placed.get(index) else {
                return Instance::new(own, Transform::IDENTITY.matrix());
            };
            let (child, mut transform) = (self.child(placed), placed.transform(scene));
            let (moved, mut omission) = (transform.widened().bounds_of(child.bounds), None);
            if admits(&moved, LIMIT, &mut omission) {
                bounds.grow(moved);
            } else {
                transform = Transform::SINGULAR;
                omission.inspect(|&feature| _ = omitted.set(feature));
            }
            Instance::new(&child.surfaces.mesh, transform.matrix()).hidden_from(!placed.mask)
        };
        let built = scene_from_fn(self.placed.len() + 1, &instance, build)?;
        *omission = omitted.into_inner().or(*omission);
        Ok((built, bounds.corners()))
    }

    pub fn bytes(&self) -> usize {
        let of_boxes = |(bvh, places): &(Bvh, Vec<u32>)| bvh.bytes() + size_of_val(&places[..]);
        size_of_val(&self.placed[..])
            + size_of_val(&self.children[..])
            + self.with_boxes.as_ref().map_or(0, of_boxes)
    }
}

/// A prime, so that addresses which are evenly spaced spread out.
const GUESSES: usize = 251;

/// Numbers the distinct snapshots.
struct Children {
    all: Vec<Arc<Snapshot>>,
    places: HashMap<*const Snapshot, u32>,
    /// The last place that was found for each remainder of an address. It spares most instances the hashing.
    guesses: [u32; GUESSES],
}

impl Children {
    fn new() -> Self {
        Self {
            all: Vec::new(),
            places: HashMap::new(),
            guesses: [0; GUESSES],
        }
    }

    #[inline]
    fn place_of(&mut self, snapshot: &Arc<Snapshot>) -> Result<u32> {
        let address = Arc::as_ptr(snapshot);
        let guess = &mut self.guesses[address.addr() / 16 % GUESSES];
        if self
            .all
            .get(*guess as usize)
            .is_none_or(|known| !Arc::ptr_eq(known, snapshot))
        {
            self.places.try_reserve(1)?;
            *guess = *self.places.entry(address).or_insert(self.all.len() as u32);
            if *guess as usize == self.all.len() {
                try_push(&mut self.all, snapshot.clone())?;
            }
        }
        Ok(*guess)
    }
}
