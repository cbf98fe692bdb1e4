//! All that a snapshot is made from. While it stays the same, a commit has nothing to do.

use std::collections::HashMap;
use std::sync::Arc;

use kousa::Quality;

use super::Snapshot;
use crate::error::{Error, Result, try_push};
use crate::geometry::{Geometry, Kind, State};

/// The most distinct masks that a ray is compared with, before it is traced.
const MAX_MASKS: usize = 8;

/// An enabled geometry, as a commit found it.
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
            version: state.version,
            has_filters: state.filters.map(|filter| filter.is_some()),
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

impl PartialEq for Attached {
    fn eq(&self, other: &Self) -> bool {
        self.is_same_version(other) && (self.id, self.has_filters) == (other.id, other.has_filters)
    }
}

pub struct Inputs {
    pub attached: Vec<Attached>,
    /// The distinct snapshots that are instanced.
    pub children: Vec<Arc<Snapshot>>,
    /// For each scene of each geometry in turn, its place among those, if it has been committed.
    pub child_places: Vec<Option<u32>>,
    pub quality: Quality,
    /// A hit exactly at `tnear` counts.
    pub is_robust: bool,
}

impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        (self.quality, self.is_robust) == (other.quality, other.is_robust)
            && self.attached == other.attached
            && self.child_places == other.child_places
            && self
                .children
                .iter()
                .map(Arc::as_ptr)
                .eq(other.children.iter().map(Arc::as_ptr))
    }
}

impl Inputs {
    pub fn new(attached: Vec<Attached>, quality: Quality, is_robust: bool) -> Result<Self> {
        let (mut children, mut child_places, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for scene in attached
            .iter()
            .flat_map(|attached| &attached.state().scenes)
        {
            let mut place = None;
            if let Some(snapshot) = scene.as_ref().and_then(|scene| scene.snapshot()) {
                known.try_reserve(1)?;
                let next = children.len() as u32;
                place = Some(*known.entry(Arc::as_ptr(snapshot)).or_insert(next));
                if place == Some(next) {
                    try_push(&mut children, snapshot.clone())?;
                }
            }
            try_push(&mut child_places, place)?;
        }
        Ok(Self {
            attached,
            children,
            child_places,
            quality,
            is_robust,
        })
    }

    /// Names a feature of the scene that is left out.
    pub fn unsupported(&self) -> Option<Error> {
        let of_geometry = |attached: &Attached| match attached.state().kind {
            Kind::Unsupported(feature) => Some(feature),
            _ => (attached.state().time_steps > 1).then_some("motion blur"),
        };
        let is_nested = self
            .children
            .iter()
            .any(|child| !child.instances.placed.is_empty());
        let feature = self.attached.iter().find_map(of_geometry);
        feature
            .or(is_nested.then_some("instances of instances"))
            .map(Error::Unsupported)
    }

    pub fn visibility(&self) -> Visibility {
        let mut all = Visibility {
            common_bits: u32::MAX,
            has_filters: [false; 2],
            masks: Some(Vec::new()),
        };
        let inner = self
            .children
            .iter()
            .flat_map(|child| &child.inputs.attached);
        for attached in self.attached.iter().chain(inner) {
            all.common_bits &= attached.mask;
            // User geometry calls its own filters.
            if attached.state().kind.is_surface() {
                all.has_filters =
                    [0, 1].map(|any| all.has_filters[any] | attached.has_filters[any]);
            }
            if let Some(masks) = all
                .masks
                .as_mut()
                .filter(|masks| !masks.contains(&attached.mask))
            {
                masks.push(attached.mask);
            }
            all.masks.take_if(|masks| masks.len() > MAX_MASKS);
        }
        all
    }
}

/// What may keep a ray from a triangle that it meets, in a scene or in those that it instances.
pub struct Visibility {
    common_bits: u32,
    /// For `rtcIntersect`, and for `rtcOccluded`.
    pub has_filters: [bool; 2],
    /// The distinct masks, if they are few.
    masks: Option<Vec<u32>>,
}

impl Visibility {
    /// Whether a ray's mask surely shares a bit with every geometry's.
    #[inline(always)]
    pub fn shows_all_to(&self, ray_mask: u32) -> bool {
        let shares_a_bit = |mask: &u32| mask & ray_mask != 0;
        shares_a_bit(&self.common_bits)
            || self
                .masks
                .as_ref()
                .is_some_and(|masks| masks.iter().all(shares_a_bit))
    }
}
