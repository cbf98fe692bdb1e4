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
use crate::bvh::traverse::TILE;
use crate::simd::Wide;
use state::Tile;

/// A tile pays while each of its rays' visits to a node or a leaf takes at most this many lanes of
/// box tests: about what a step in a stream costs.
const MAX_LANES_A_VISIT: u64 = 16;

/// A ray that is in doubt at a leaf is tested again, which costs about as much as this many lanes.
const RETEST_COST: u64 = 96;

/// Traces runs of rays from the batch's next, for as long as they should be tried as tiles.
#[inline(never)]
pub(super) fn trace<const ANY: bool>(batch: &mut Batch<'_, '_>) {
    dispatch!(|isa| trace_runs::<_, _, ANY>(isa, batch));
}

#[inline(always)]
fn trace_runs<I: Wide<N>, const N: usize, const ANY: bool>(isa: I, batch: &mut Batch<'_, '_>) {
    let (mut rays, mut states) = (I::room_for_64(), I::room_for_64());
    loop {
        let (first, count) = (batch.next, (batch.rays.len() - batch.next).min(TILE));
        let (tile, members) = &mut {
            let (batch, rays, states) = (&mut *batch, rays.as_mut(), states.as_mut());
            outlined!(isa, load::load::<I, N>(isa, batch, count, rays, states))
        };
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
        let done = &mut *tile;
        outlined!(isa, done.answer::<ANY>(count));
        let Tile {
            batch,
            cost,
            retests,
            ..
        } = tile;
        batch.next = first + count;
        let paid = cost.group_tests * N.max(8) as u64 + *retests * RETEST_COST
            <= MAX_LANES_A_VISIT * cost.ray_visits;
        batch.note_tile(paid);
        if batch.next == batch.rays.len() || !(paid || batch.wants_tile()) {
            return;
        }
    }
}
