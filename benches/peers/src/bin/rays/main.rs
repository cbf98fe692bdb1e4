//! Kousa's meshes and scenes beside Embree's, on one thread. It prints Markdown tables.
//!
//! `KOUSA_DATA` names the data set and `EMBREE_LIBRARY` the peer. `KOUSA_ISA` holds all libraries
//! to one instruction set.

mod cliffs;
mod drop_in;
mod filters;
mod leaks;
mod tracing;
mod variants;

use clap::Parser;
use kousa_kit::sections::named;
use kousa_peers::harness::{Bench, Options};

/// Kousa's meshes and scenes beside Embree's.
#[derive(Parser)]
struct Arguments {
    /// Any of single, batches, scenes, filters, foliage, instance, doubles, flags, mesh-cliffs,
    /// scene-cliffs, double-cliffs and leaks; with --drop-in, also drop-in-rays, drop-in-callbacks,
    /// drop-in-commits and drop-in-memory [default: all]
    tables: Vec<String>,
    #[command(flatten)]
    options: Options,
}

type Section = fn(&Bench);

fn main() {
    let Arguments { tables, options } = Arguments::parse();
    let sections: [(&str, Section); 16] = [
        ("single", tracing::single),
        ("batches", tracing::batches),
        ("scenes", tracing::scenes),
        ("filters", filters::accepting_all),
        ("foliage", filters::foliage),
        ("instance", variants::one_instance),
        ("doubles", variants::doubles),
        ("flags", variants::flags),
        ("mesh-cliffs", cliffs::in_meshes),
        ("scene-cliffs", cliffs::in_scenes),
        ("double-cliffs", cliffs::in_doubles),
        ("leaks", leaks::leaks),
        ("drop-in-rays", drop_in::rays),
        ("drop-in-callbacks", drop_in::callbacks),
        ("drop-in-commits", drop_in::commits),
        ("drop-in-memory", drop_in::memory),
    ];
    let (sections, bench) = (named(&sections, &tables), Bench::new(options));
    sections.iter().for_each(|section| section(&bench));
}
