//! Building and refitting meshes, beside Embree. It prints Markdown tables.
//!
//! `KOUSA_DATA` names the data set and `EMBREE_LIBRARY` the peer. The arguments are any of times,
//! rays, threads, memory and decay; all run if there is none.

mod costs;
mod trees;

use kousa::{Build, Mesh, Quality, Triangles};
use kousa_kit::meshes::{Obj, crowd, load};
use kousa_kit::sections::{arguments, named};
use kousa_peers::embree::Mode;

/// Each quality, and Embree's counterpart.
const QUALITIES: [(Quality, Mode); 3] = [
    (Quality::Quick, Mode::LowQuality),
    (Quality::Balanced, Mode::Default),
    (Quality::Thorough, Mode::HighQuality),
];

/// A mesh of the data set, or `crowd`, which is twelve elephants.
fn mesh(name: &str) -> Obj {
    match name {
        "crowd" => crowd(&mesh("elephant"), 1_000_000),
        _ => load(name).expect("set KOUSA_DATA"),
    }
}

fn triangles(mesh: &Obj) -> Triangles<'_, [f32; 3]> {
    Triangles::indexed(&mesh.positions, &mesh.triangles)
}

fn built(mesh: &Obj, quality: Quality) -> Mesh {
    Mesh::new_with(triangles(mesh), &Build::new().quality(quality)).unwrap()
}

fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

fn main() {
    let sections: [(&str, fn()); 5] = [
        ("times", costs::times),
        ("rays", trees::rays),
        ("threads", costs::threads),
        ("memory", costs::memory),
        ("decay", trees::decay),
    ];
    println!("Kousa runs on {}.", kousa::isa());
    named(&sections, &arguments())
        .iter()
        .for_each(|section| section());
}
