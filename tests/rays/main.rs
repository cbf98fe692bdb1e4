//! Rays against packets and meshes.

mod calls;
mod case;
mod closed;
mod hard;
mod kinds;
mod reported;
mod tree;
mod verdicts;

kousa_kit::also_on_the_portable_path!();
