//! How much work the queries do, counted and not timed. The counts exist only with debug assertions.

#![cfg(debug_assertions)]

mod cliffs;
mod proximity;
mod rays;

kousa_kit::also_on_every_path!();
