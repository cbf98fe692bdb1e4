//! Shapes in the plane.

fn main() {}
