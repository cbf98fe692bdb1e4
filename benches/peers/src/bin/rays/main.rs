//! Kousa's meshes and scenes beside Embree's, on one thread. It prints Markdown tables.
//!
//! `KOUSA_DATA` names the data set and `EMBREE_LIBRARY` the peer. `KOUSA_ISA` holds both
//! libraries to one instruction set.

mod cliffs;
mod entrants;
mod meshes;
mod ours;
mod scenes;
mod table;
mod variants;
mod work;

use std::path::PathBuf;

use clap::Parser;
use kousa_kit::meshes::{NAMES, Obj, crowd, load};
use kousa_kit::sections::named;
use ours::Library;

/// Kousa's meshes and scenes beside Embree's.
#[derive(Parser)]
struct Options {
    /// Any of single, batches, small, cliffs, doubles, flags, leaks, scenes, making and seams [default: all]
    sections: Vec<String>,
    /// The library to measure
    #[arg(short, long, default_value = "target/release/libkousa.so")]
    library: PathBuf,
    /// Another build of it, to race with in single, batches, cliffs and scenes
    #[arg(short, long)]
    versus: Option<PathBuf>,
    /// The meshes; crowd is twelve elephants
    #[arg(
        short,
        long,
        value_delimiter = ',',
        default_value = "fandisk,cheese,elephant,house,engine,crowd"
    )]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(NAMES.into_iter().chain(["crowd"])))]
    meshes: Vec<String>,
    /// Only the rows whose rays, cliff or scene are named with one of these words
    #[arg(short, long, value_delimiter = ',')]
    only: Vec<String>,
    /// The picture's side, in pixels
    #[arg(short, long, default_value_t = 1024)]
    side: usize,
    /// Timed rounds, after one to warm up
    #[arg(short, long, default_value_t = 5)]
    rounds: usize,
    /// Rays in one call of a batch
    #[arg(short, long, default_value_t = 1024)]
    batch: usize,
    /// A GLB file, whose nodes make a scene
    #[arg(
        long,
        default_value = "/usr/share/assimp/models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb"
    )]
    glb: PathBuf,
    /// Run only Kousa's entrants, for a profiler. The ratios are then meaningless
    #[arg(long)]
    alone: bool,
}

type Section = fn(&Bench);

/// What every section is given.
struct Bench {
    options: Options,
    library: &'static Library,
    versus: Option<&'static Library>,
}

impl Bench {
    /// The chosen meshes, each loaded when it is reached.
    fn meshes(&self) -> impl Iterator<Item = (&str, Obj)> {
        self.options
            .meshes
            .iter()
            .map(|name| (name.as_str(), mesh(name)))
    }

    /// Those of some named things that `--only` picks, or all if it names none of them.
    fn picked<T>(&self, all: Vec<T>, name: impl Fn(&T) -> &str) -> Vec<T> {
        let picks = |item: &T| {
            self.options
                .only
                .iter()
                .any(|word| name(item).contains(word))
        };
        let names_none = !all.iter().any(picks);
        all.into_iter()
            .filter(|item| names_none || picks(item))
            .collect()
    }
}

fn mesh(name: &str) -> Obj {
    match name {
        "crowd" => crowd(&mesh("elephant"), 1_000_000),
        _ => load(name).expect("set KOUSA_DATA"),
    }
}

fn main() {
    let options = Options::parse();
    let bench = Bench {
        library: Library::open(&options.library),
        versus: options.versus.as_deref().map(Library::open),
        options,
    };
    let sections: [(&str, Section); 10] = [
        ("single", meshes::single),
        ("batches", meshes::batches),
        ("small", variants::small_batches),
        ("cliffs", cliffs::cliffs),
        ("doubles", variants::doubles),
        ("flags", variants::flags),
        ("leaks", meshes::leaks),
        ("scenes", scenes::trace),
        ("making", scenes::making),
        ("seams", scenes::seams),
    ];
    println!("Kousa runs on {}.", bench.library.isa());
    for section in named(&sections, &bench.options.sections) {
        section(&bench);
    }
}
