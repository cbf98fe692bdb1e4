//! OBJ in, PNG out and a progress bar, for Kousa's examples. No part of the library.

mod capi;
mod obj;

pub use obj::{Obj, load_obj};
