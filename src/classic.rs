//! The classic scalar routines.
