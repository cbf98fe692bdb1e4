//! Models in, PNG out and a progress bar, for Kousa's examples. No part of the library.

mod capi;
mod file;
mod formats;
mod gltf;
mod matrix;
mod model;
mod obj;
mod outlines;
mod ply;
mod polygons;
mod stl;

pub use model::Obj;
pub use obj::load_obj;
pub use outlines::{Outlines, load_outlines};
