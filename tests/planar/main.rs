//! Shapes in the plane, through the C entry points.

mod allocation;
mod bounds;
mod c;
mod cases;
mod covers;
mod every_call;
mod figure;
mod fuzz;
mod layers;
mod maps;
mod refusals;
mod stack;

kousa_kit::also_on_every_path!();
