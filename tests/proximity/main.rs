//! Points and meshes against meshes, beside the rational oracle.

mod clearance;
mod closest;
mod locate;
mod pairs;
mod refusals;
mod solids;
mod winding;

kousa_kit::also_on_every_path!();
