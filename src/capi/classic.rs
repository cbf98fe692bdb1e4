//! The classic scalar routines, for C.
