//! Exact signs of determinants, and nothing else.

pub(crate) mod plane;
