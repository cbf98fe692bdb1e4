//! Rays against scenes of instances.

mod calls;
mod hard;
mod layout;
#[path = "../rays/number.rs"]
mod number;
mod seams;
mod sharing;
mod ties;
mod verdicts;

kousa_kit::also_on_every_path!();
