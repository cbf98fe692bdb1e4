//! Shapes in the plane, through the C entry points.

mod allocation;
mod c;
mod cases;
mod every_call;
mod figure;
mod fuzz;
mod maps;
mod refusals;

kousa_kit::also_on_the_portable_path!();
