//! What a query keeps of the hits that its tests find, in exact order.
//!
//! A test in floats hands its [`Verdicts`] on a leaf or a packet to a [`Search`]. That has the undecided
//! triangles judged exactly, and keeps the nearest [`Candidate`]. Only that one is measured.

mod candidate;
mod judge;
#[allow(unsafe_code)]
mod list;
mod measure;
mod nearest;
mod order;

pub(crate) use candidate::{Address, Candidate, Store};
pub(crate) use list::{HitList, as_slots};
pub(crate) use measure::{Measures, report, report_in_line};
pub(crate) use nearest::{Accept, Query, Search, Verdicts};
