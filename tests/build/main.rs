//! Building and refitting meshes: qualities, threads, failures and limits.

mod limits;
mod refit;
mod scenery;
mod threads;

use kousa_kit::figures::Heap;

#[global_allocator]
static HEAP: Heap = Heap;
