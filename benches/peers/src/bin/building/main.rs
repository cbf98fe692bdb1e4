//! Building and refitting meshes and making scenes, beside Embree. It prints Markdown tables.
//!
//! `KOUSA_DATA` names the data set and `EMBREE_LIBRARY` the peer.

mod costs;
mod trees;

use clap::Parser;
use kousa_kit::sections::named;
use kousa_peers::harness::{Bench, Options};

/// Building meshes and scenes, beside Embree.
#[derive(Parser)]
struct Arguments {
    /// Any of times, making, threads, memory, qualities and decay [default: all]
    tables: Vec<String>,
    #[command(flatten)]
    options: Options,
}

type Section = fn(&Bench);

fn main() {
    let Arguments { tables, options } = Arguments::parse();
    let sections: [(&str, Section); 6] = [
        ("times", costs::times),
        ("making", costs::making),
        ("threads", costs::threads),
        ("memory", costs::memory),
        ("qualities", trees::qualities),
        ("decay", trees::decay),
    ];
    let (sections, bench) = (named(&sections, &tables), Bench::new(options));
    sections.iter().for_each(|section| section(&bench));
}
