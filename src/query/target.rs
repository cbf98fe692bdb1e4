//! What a ray is traced through.

use std::mem::MaybeUninit;

use crate::geometry::{InstanceTree, Site, TriangleTree};
use crate::ray::{Record, Space, TrueRay};
use crate::search::{Candidate, Search, Store, report};

/// A caller's test of a hit, and of its ray's place in a batch.
pub(crate) type Filter<'a, H> = Option<&'a mut dyn FnMut(&H, usize) -> bool>;

#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Mesh(&'a TriangleTree),
    Scene(&'a InstanceTree),
}

/// A [`Target`] whose kind the compiler knows.
pub(crate) trait Geometry: Store + Sized {
    fn target(&self) -> Target<'_>;
}

impl Geometry for TriangleTree {
    fn target(&self) -> Target<'_> {
        Target::Mesh(self)
    }
}

impl Geometry for InstanceTree {
    fn target(&self) -> Target<'_> {
        Target::Scene(self)
    }
}

impl<'a> Target<'a> {
    pub(super) fn space(self) -> &'a Space {
        match self {
            Self::Mesh(mesh) => &mesh.space,
            Self::Scene(scene) => &scene.space,
        }
    }

    pub(super) fn store(self) -> &'a dyn Store {
        match self {
            Self::Mesh(mesh) => mesh,
            Self::Scene(scene) => scene,
        }
    }

    pub(super) fn sites(self) -> &'a [Site] {
        match self {
            Self::Mesh(mesh) => &mesh.sites,
            Self::Scene(_) => &[],
        }
    }

    /// Writes a candidate's hit.
    #[inline(always)]
    pub(super) fn report<'h, H: Record>(
        self,
        ray: &TrueRay,
        candidate: &Candidate,
        slot: &'h mut MaybeUninit<H>,
    ) -> &'h H {
        match self {
            Self::Mesh(mesh) => report(ray, mesh, candidate, slot),
            Self::Scene(scene) => report(ray, scene, candidate, slot),
        }
    }

    /// Shows a filter a candidate's hit, unless its instance is opaque.
    #[inline(always)]
    pub(super) fn accepts<H: Record>(
        self,
        search: &Search,
        candidate: &Candidate,
        filter: impl FnOnce(&H) -> bool,
    ) -> bool {
        let instance = candidate.address().instance as usize;
        matches!(self, Self::Scene(scene) if scene.bvh().leaves()[instance].is_opaque)
            || filter(self.report(&search.ray, candidate, &mut MaybeUninit::uninit()))
    }
}
