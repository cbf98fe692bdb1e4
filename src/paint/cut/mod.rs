//! Stage 5: what to cut, and where, when parts can't be ordered as they are.

pub(crate) mod crossing;
pub(crate) mod cycle;
