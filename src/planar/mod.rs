//! Shapes in the plane.
