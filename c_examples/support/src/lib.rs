//! OBJ and glTF in, PNG out and a progress bar, for Kousa's examples. No part of the library.

mod capi;
mod gltf;
mod model;
mod obj;
mod outlines;

pub use obj::{Obj, load_obj};
pub use outlines::{Outlines, load_outlines};
