//! What a ray is traced through.

use crate::geometry::{InstanceTree, Site, TriangleTree};
use crate::ray::Space;
use crate::search::{Address, Store};

#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Mesh(&'a TriangleTree),
    Scene(&'a InstanceTree),
}

/// A [`Target`] whose kind the compiler knows.
pub(crate) trait Geometry: Store {
    fn target(&self) -> Target<'_>;
}

impl Geometry for TriangleTree {
    #[inline(always)]
    fn target(&self) -> Target<'_> {
        Target::Mesh(self)
    }
}

impl Geometry for InstanceTree {
    #[inline(always)]
    fn target(&self) -> Target<'_> {
        Target::Scene(self)
    }
}

impl<'a> Target<'a> {
    #[inline(always)]
    pub(super) fn space(self) -> &'a Space {
        match self {
            Self::Mesh(mesh) => &mesh.space,
            Self::Scene(scene) => &scene.space,
        }
    }

    #[inline(always)]
    pub(super) fn store(self) -> &'a dyn Store {
        match self {
            Self::Mesh(mesh) => mesh,
            Self::Scene(scene) => scene,
        }
    }

    #[inline(always)]
    pub(super) fn sites(self) -> &'a [Site] {
        match self {
            Self::Mesh(mesh) => &mesh.sites,
            Self::Scene(_) => &[],
        }
    }

    /// Whether a triangle's hits are accepted without asking a filter.
    #[inline(always)]
    pub(super) fn is_opaque(self, address: Address) -> bool {
        match self {
            Self::Mesh(_) => false,
            Self::Scene(scene) => scene.bvh().leaves()[address.instance as usize].is_opaque,
        }
    }
}
