//! Points and meshes against meshes, beside CGAL, libigl, FCPW, Embree and FCL, on one thread. It prints
//! Markdown tables.
//!
//! `KOUSA_DATA` names the data set, and `EMBREE_LIBRARY` Embree.

mod baseline;
mod clearance;
mod pairs;
mod points;
mod python;
mod shim;
mod solids;
mod work;

use std::path::PathBuf;

use clap::Parser;
use kousa_kit::sections::named;
use work::Model;

/// Points and meshes against meshes, beside CGAL, libigl, FCPW, Embree and FCL.
#[derive(Parser)]
struct Options {
    /// Any of locate, open, survey, baseline, closest, within, between, clearance and growth [default: all]
    sections: Vec<String>,
    /// Closed meshes of the data set
    #[arg(
        short,
        long,
        value_delimiter = ',',
        default_value = "fandisk,cheese,elephant"
    )]
    meshes: Vec<String>,
    /// Points in a batch
    #[arg(short, long, default_value_t = 20_000)]
    points: usize,
    /// Timed rounds, after one to warm up
    #[arg(short, long, default_value_t = 5)]
    rounds: usize,
    /// A Python that has the modules fcpw and igl
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// Another build of libkousa, for the section baseline
    #[arg(long)]
    baseline: Option<PathBuf>,
}

impl Options {
    fn models(&self) -> impl Iterator<Item = Model> {
        self.meshes.iter().map(|name| Model::load(name))
    }
}

fn heading(columns: &str) {
    let rule = "---|".repeat(columns.split('|').count());
    println!("\n| {columns} |\n|{rule}");
}

fn main() {
    let options = Options::parse();
    let sections = [
        ("locate", points::locate as fn(&Options)),
        ("open", solids::open),
        ("survey", solids::survey),
        ("baseline", baseline::baseline),
        ("closest", points::closest),
        ("within", pairs::within),
        ("between", pairs::between),
        ("clearance", clearance::clearance),
        ("growth", pairs::growth),
    ];
    if options.sections.is_empty() || options.sections.iter().any(|name| name == "closest") {
        // Embree may bring a newer C++ runtime than the shim's, so it must be loaded first.
        drop(kousa_peers::embree::Device::new(1));
    }
    println!("Kousa on {}", kousa::isa());
    for section in named(&sections, &options.sections) {
        section(&options);
    }
}
