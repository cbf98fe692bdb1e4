//! Rays against packets.

fn main() {}
