//! What a commit finds in a scene, and what may hide it from a ray.

use kousa::Quality;

use super::Instances;
use crate::error::{Error, Result, require};
use crate::geometry::{Geometry, Kind, State};
use crate::memory::{Arc, try_push};
use crate::scene::Scene;

/// The most distinct masks that a ray is compared with, before it is traced.
const MAX_MASKS: usize = 8;

/// An enabled geometry that is no instance, as a commit found it.
#[derive(Clone)]
pub struct Attached {
    pub id: u32,
    pub mask: u32,
    version: u64,
    has_filters: [bool; 2],
    geometry: Arc<Geometry>,
}

impl Attached {
    pub fn new(id: u32, geometry: &Arc<Geometry>) -> Self {
        let state = &geometry.state;
        Self {
            id,
            mask: state.mask,
            version: state.details().version,
            has_filters: state.details().filters.map(|filter| filter.is_some()),
            geometry: geometry.clone(),
        }
    }

    /// The geometry as it is now.
    #[inline(always)]
    pub fn state(&self) -> &State {
        &self.geometry.state
    }

    pub fn is_same_geometry(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.geometry, &other.geometry)
    }

    /// Whether the geometry is as it was.
    pub fn is_same_version(&self, other: &Self) -> bool {
        self.is_same_geometry(other) && self.version == other.version
    }
}

/// Sums that only grow while the same geometries are attached. If they stand still, so has the scene.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Edits {
    of_geometries: u64,
    of_instanced_scenes: u64,
}

pub struct Inputs {
    pub attached: Vec<Attached>,
    pub instance_count: usize,
    pub edits: Edits,
    pub quality: Quality,
    /// A hit exactly at `tnear` counts.
    pub is_robust: bool,
    /// A feature of a geometry that is left out.
    pub unsupported: Option<&'static str>,
}

impl Inputs {
    pub fn new(scene: &Scene, quality: Quality, is_robust: bool) -> Result<Self> {
        let (mut attached, mut edits) = (Vec::new(), Edits::default());
        let (mut instance_count, mut unsupported) = (0, None);
        for (id, geometry) in scene.geometries() {
            let state = &*geometry.state;
            edits.of_geometries += u64::from(state.edits);
            if !state.is_enabled {
                continue;
            }
            require(
                state.is_committed,
                Error::InvalidOperation("a geometry of the scene is not committed"),
            )?;
            unsupported = unsupported.or(match state.kind {
                Kind::Unsupported(feature) => Some(feature.name()),
                _ => (state.time_steps > 1).then_some("motion blur"),
            });
            if state.kind.is_instance() {
                instance_count += state.instance_count();
                edits.of_instanced_scenes += state
                    .scenes()
                    .iter()
                    .flatten()
                    .map(|scene| scene.generation())
                    .sum::<u64>();
            } else {
                try_push(&mut attached, Attached::new(id, geometry))?;
            }
        }
        Ok(Self {
            attached,
            instance_count,
            edits,
            quality,
            is_robust,
            unsupported,
        })
    }
}

/// What may keep a ray from a triangle that it meets, in a scene or in those that it instances.
pub struct Visibility {
    /// Those that every mask has.
    pub common_bits: u32,
    /// For `rtcIntersect`, and for `rtcOccluded`.
    pub has_filters: [bool; 2],
    /// The distinct masks, and then all ones. If they are too many, one of them is 0.
    masks: [u32; MAX_MASKS],
}

impl Visibility {
    pub fn new(inputs: &Inputs, instances: &Instances) -> Self {
        let mut all = Self {
            common_bits: u32::MAX,
            has_filters: [false; 2],
            masks: [u32::MAX; MAX_MASKS],
        };
        let inner = instances
            .children
            .iter()
            .flat_map(|child| &child.inputs.attached);
        for attached in inputs.attached.iter().chain(inner) {
            all.add_mask(attached.mask);
            // User geometry calls its own filters.
            if attached.state().kind.is_surface() {
                all.has_filters =
                    [0, 1].map(|any| all.has_filters[any] | attached.has_filters[any]);
            }
        }
        instances
            .placed
            .iter()
            .for_each(|placed| all.add_mask(placed.mask));
        all
    }

    #[inline]
    fn add_mask(&mut self, mask: u32) {
        self.common_bits &= mask;
        match self
            .masks
            .iter_mut()
            .find(|own| **own == mask || **own == u32::MAX)
        {
            Some(own) => *own = mask,
            None => self.masks[0] = 0,
        }
    }

    /// Whether a ray's mask surely shares a bit with every geometry's.
    #[inline(always)]
    pub fn shows_all_to(&self, ray_mask: u32) -> bool {
        let shares_a_bit = |mask: &u32| mask & ray_mask != 0;
        shares_a_bit(&self.common_bits) || self.masks.iter().all(shares_a_bit)
    }
}
