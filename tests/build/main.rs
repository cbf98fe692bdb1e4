//! Building and refitting meshes: qualities, threads, failures and limits. And a BVH over boxes.

mod boxes;
mod limits;
mod refit;
mod scenery;
mod threads;

use kousa_kit::figures::Heap;

kousa_kit::also_on_every_path!();

#[global_allocator]
static HEAP: Heap = Heap;
