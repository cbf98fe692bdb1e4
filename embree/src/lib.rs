//! The binary interface of Embree 4.3 and 4.4, in their default configuration, on Kousa.
//! docs/embree.md is its manual.
//!
//! ```text
//! api        the exported functions
//! query      rays and points through a snapshot
//! scene      which geometries are attached, and when to commit
//! commit     from geometries to a snapshot: Kousa's trees, and the tables that name their hits
//! geometry   what the host has set; buffer, device, memory and error lie below it
//! ```
//!
//! Its soundness rests on the *host's contract*, which Embree's manual states: handles are live, other
//! pointers are valid for their types, and no thread changes an object while another uses it.

mod abi;
mod api;
mod buffer;
mod commit;
mod crew;
mod device;
mod error;
mod faces;
mod geometry;
mod interpolate;
mod memory;
mod query;
mod scene;
mod transform;
mod unlocked;
