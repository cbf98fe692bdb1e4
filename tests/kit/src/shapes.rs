//! Shapes read from WKT.
