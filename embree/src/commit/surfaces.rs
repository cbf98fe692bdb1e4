//! A scene's triangles and quads. They trace fastest as one mesh, whose ids a table takes apart.

use kousa::unstable::mesh_from_fn;
use kousa::{Build, Mesh};

use super::parts::{Part, Parts};
use super::{Inputs, Snapshot};
use crate::error::Result;
use crate::faces::Faces;
use crate::memory::{Arc, try_push};

pub struct Surfaces {
    pub mesh: Mesh,
    pub parts: Parts,
}

impl Surfaces {
    pub fn new(inputs: &Inputs, old: Option<Arc<Snapshot>>, build: &Build<'_>) -> Result<Self> {
        let counts = inputs.attached.iter().filter_map(|attached| {
            Some((attached, Faces::of(attached.state()).ok()?.triangle_count()))
        });
        let parts = Parts::new(counts)?;
        // The old snapshot goes here, so that a refit works in place and a build doesn't stand beside it.
        let kept = old
            .filter(|old| old.inputs.quality == inputs.quality)
            .and_then(|old| {
                let (before, now) = (&old.surfaces.parts, &parts);
                let pairs = || before.parts.iter().zip(&now.parts);
                let is_unchanged = |(a, b): (&Part, &Part)| a.attached.is_same_version(&b.attached);
                let can_refit = |(a, b): (&Part, &Part)| {
                    a.first == b.first
                        && a.attached.is_same_geometry(&b.attached)
                        && (b.attached.state().wants_refit || is_unchanged((a, b)))
                };
                let fits = (before.count, before.parts.len()) == (now.count, now.parts.len())
                    && pairs().all(can_refit);
                fits.then(|| (old.surfaces.mesh.clone(), pairs().all(is_unchanged)))
            });
        let mesh = match kept {
            Some((mesh, true)) => mesh,
            _ => mesh_from_fn(
                kept.map(|(mesh, _)| mesh),
                parts.count,
                corners(&parts)?,
                build,
            )?,
        };
        Ok(Self { mesh, parts })
    }

    pub fn bytes(&self) -> usize {
        self.mesh.bytes() + self.parts.bytes()
    }
}

/// Reads a triangle's corners by its number. One that is invalid has a coordinate that Kousa drops.
pub fn corners(parts: &Parts) -> Result<impl Fn(u32) -> [[f32; 3]; 3] + Sync> {
    let mut faces = Vec::new();
    for part in &parts.parts {
        try_push(&mut faces, Faces::of(part.attached.state())?)?;
    }
    Ok(move |number| {
        let (place, within) = parts.locate(number);
        faces[place].valid_corners(within as usize)
    })
}
