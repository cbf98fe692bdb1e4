//! Painting order for vector plots.
