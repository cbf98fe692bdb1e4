//! Tiles of rays that are alike, with a ray in each lane and one triangle in all.
//!
//! ```text
//! load         round up to 64 rays into lanes, and part them into bundles that run the same way
//! instances    at a scene's leaf, transform the bundle's rays, and go on as a tile in its mesh
//! triangles    at a mesh's leaf, the silhouette test picks pairs of a triangle and a group of rays;
//!              the shear test judges those, and each lane keeps its nearest sure hit
//! state        a ray that is in doubt visits that leaf alone, and its result goes back in its lane
//! report       hits are measured in lanes, for a filter and at the end
//! answer       the hits and misses are written, and what lanes couldn't do is done one by one
//! ```
//!
//! No ray is traced twice, which is why a filter sees each candidate once.

mod answer;
mod instances;
mod lanes;
mod load;
mod report;
mod state;
mod triangles;

use super::batch::Batch;
use super::target::Target;
use crate::bvh::TILE;
use crate::simd::Wide;

/// Traces runs of rays from the batch's next, for as long as they should be tried as tiles.
#[inline(never)]
pub(super) fn trace<const ANY: bool>(batch: &mut Batch<'_>) {
    dispatch!(|isa| trace_runs::<_, _, ANY>(isa, batch));
}

#[inline(always)]
fn trace_runs<I: Wide<N>, const N: usize, const ANY: bool>(isa: I, batch: &mut Batch<'_>) {
    let (mut rays, mut states) = (I::room_for_64(), I::room_for_64());
    loop {
        let (first, count) = (batch.next, (batch.end - batch.next).min(TILE));
        let (tile, members) = &mut load::load(isa, batch, count, rays.as_mut(), states.as_mut());
        let rays = tile.rays;
        match tile.batch.target {
            Target::Mesh(mesh) => {
                if let Some(tree) = mesh.tree() {
                    triangles::trace::<I, N, ANY>(tile, rays, *members, tree, None);
                }
            }
            Target::Scene(scene) => {
                if let Some(tree) = scene.bvh().tree() {
                    instances::trace::<I, N, ANY>(tile, rays, *members, tree);
                }
            }
        }
        tile.answer(count);
        let paid = tile.gain >= 0;
        batch.next = first + count;
        batch.note_tile(paid);
        if batch.next == batch.end || !(paid || batch.wants_tile()) {
            return;
        }
    }
}
