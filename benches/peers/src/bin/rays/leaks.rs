//! Rays from inside closed surfaces, at their vertices and seams, of which none may miss.

use std::array::from_fn;

use kousa_kit::instances::{TILTED, UPRIGHT, combine, on_a_seam, tile, tiled_box};
use kousa_kit::layout::Layout;
use kousa_kit::meshes::{Line, NAMES, inner_point};
use kousa_kit::vector::{along, minus};
use kousa_peers::embree::Mode;
use kousa_peers::harness::stage::{Model, Stage};
use kousa_peers::harness::table::{Row, Table};
use kousa_peers::harness::work::Work;
use kousa_peers::harness::{Bench, Entrant};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub fn leaks(bench: &Bench) {
    const SIDE: usize = 8;
    let mut table = Table::new("Leaks");
    for name in &NAMES[..3] {
        let stage = bench.stage(name);
        let inside = inner_point(stage.obj(), |line| stage.meshes(bench)[0].first_two(line));
        let lines = stage
            .obj()
            .positions
            .iter()
            .map(|&vertex| [inside, minus(vertex, inside)]);
        table.add(losses(bench, &stage, "vertices", lines.collect()));
    }
    for (name, axes, corner) in [
        ("a box of 384 tiles", UPRIGHT, [-4.0; 3]),
        ("the same, tilted", TILTED, [-12.0; 3]),
        (
            "the same, 1,000 from the origin",
            TILTED,
            [600.0, 0.0, 800.0],
        ),
    ] {
        let rng = &mut StdRng::seed_from_u64(1);
        let tiles = tiled_box(SIDE, axes, corner, rng);
        let lines = tiles.iter().cycle().take(100_000).map(|tile| {
            let within = from_fn(|_| rng.random_range(1.0..SIDE as f32 - 1.0));
            let inside = along(corner, combine(axes, within), 1.0);
            [inside, minus(on_a_seam(tile, rng), inside)]
        });
        let lines = lines.collect();
        let stage = Stage::new(name, Model::Scene(Layout::copies(tile(), tiles)), None);
        table.add(losses(bench, &stage, "seams", lines));
    }
}

fn losses(bench: &Bench, stage: &Stage, aim: &'static str, lines: Vec<Line>) -> Row {
    let work = Work::new(aim, &lines);
    let lost = |entrants: Vec<Entrant>| {
        let lost = entrants
            .into_iter()
            .map(|mut trace| (lines.len() - trace()).to_string());
        Vec::from_iter(lost).join(", ")
    };
    let embree = |mode| lost(work.singly(stage.embree(bench, mode)));
    let row = Row::new([("Surface", &stage.name), ("Aimed at", aim)])
        .text("Rays", lines.len())
        .text("Kousa loses", lost(stage.ours(bench, &work, 1)))
        .text("Embree loses", embree(Mode::Default))
        .text("Its robust mode loses", embree(Mode::Robust));
    match stage.drop_in(bench) {
        None => row,
        drop_in => row.text("The drop-in loses", lost(work.singly(drop_in))),
    }
}
