//! Painting order, for C.
