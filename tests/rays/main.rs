//! Rays against packets and meshes.

mod batches;
mod bounds;
mod calls;
mod closed;
mod kinds;
mod meshes;
mod number;
mod order;
mod packets;
mod reported;
mod segments;
mod sites;
mod stack;

kousa_kit::also_on_every_path!();
