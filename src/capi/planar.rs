//! Shapes in the plane, for C.
