//! `clearance`.

use std::f32::consts::PI;

use kousa::{Build, Mesh};
use kousa_kit::meshes::{Obj, sphere};
use kousa_kit::race::race;
use kousa_kit::vector::along;

use crate::shim::{Fcl, Volume};
use crate::work::Model;
use crate::{Options, heading};

const POSES: usize = 24;

/// A ball round a model, of about 20,000 triangles, with a hole at each pole.
fn ball(model: &Model, radii: f32) -> Model {
    const ROWS: u32 = 70;
    let (centre, radius) = sphere(&model.obj.positions);
    let cells = |rows: u32| (0..rows).flat_map(|i| (0..2 * ROWS).map(move |j| (i, j)));
    let position = |(i, j): (u32, u32)| {
        let (width, z) = (PI * (i as f32 + 0.5) / (ROWS + 1) as f32).sin_cos();
        let (y, x) = (PI * j as f32 / ROWS as f32).sin_cos();
        along(centre, [width * x, width * y, z], radii * radius)
    };
    let halves = |(i, j): (u32, u32)| {
        let at = |down: u32, on: u32| (i + down) * 2 * ROWS + (j + on) % (2 * ROWS);
        [
            [at(0, 0), at(0, 1), at(1, 1)],
            [at(0, 0), at(1, 1), at(1, 0)],
        ]
    };
    let obj = Obj {
        positions: cells(ROWS + 1).map(position).collect(),
        triangles: cells(ROWS).flat_map(halves).collect(),
    };
    let name = "ball".into();
    Model { name, obj }
}

fn distance([a, b]: [&Mesh; 2], pose: &[f64; 16]) -> f64 {
    a.clearance(b, Some(pose), f64::INFINITY).unwrap().unwrap()[0].distance
}

pub fn clearance(options: &Options) {
    heading("Mesh | Poses | Count | µs a pose | vs FCL | Worst difference");
    let turn = std::f64::consts::PI;
    for (index, model) in options.models().enumerate() {
        let (mesh, radius) = (model.mesh(&Build::new()), sphere(&model.obj.positions).1);
        let is_near = |pose: &[f64; 16]| {
            let gap = distance([&mesh; 2], pose);
            gap > 0.0 && gap < 0.05 * f64::from(radius)
        };
        let near = model.poses(40 * POSES, turn, 1.4).into_iter();
        let near = Vec::from_iter(near.filter(is_near).take(POSES));
        let (housing, within) = (ball(&model, 1.1), model.poses(POSES, turn, 0.05));
        row(options, "far", [&model; 2], &model.poses(POSES, turn, 6.0));
        row(options, "near", [&model; 2], &near);
        row(options, "in a ball", [&housing, &model], &within);
        if index == 0 {
            row(
                options,
                "in a ball",
                [&housing, &ball(&model, 1.0)],
                &within[..4],
            );
        }
    }
}

fn row(options: &Options, kind: &str, models: [&Model; 2], poses: &[[f64; 16]]) {
    let meshes = models.map(|model| model.mesh(&Build::new()));
    let peers = [Volume::ObbRss, Volume::Rss, Volume::Kios];
    let peers = peers.map(|volume| models.map(|model| Fcl::new(model, volume)));
    let ours = |pose: &[f64; 16]| distance(meshes.each_ref(), pose);
    let theirs = |k: usize, pose: &[f64; 16]| peers[k][0].distance(&peers[k][1], pose);
    let apart = |gap: &dyn Fn(&[f64; 16]) -> f64| poses.iter().filter(|by| gap(by) > 0.0).count();
    let times = race(
        options.rounds,
        &mut [
            &mut || apart(&ours),
            &mut || apart(&|pose| theirs(0, pose)),
            &mut || apart(&|pose| theirs(1, pose)),
            &mut || apart(&|pose| theirs(2, pose)),
        ],
    );
    let leads = times[1..].iter().map(|peer| times[0].speed_up(peer));
    let differences = poses.iter().map(|by| (ours(by) - theirs(0, by)).abs());
    println!(
        "| {} | {kind} | {} | {:.1} | {:.1} | {:.0e} |",
        models[1].name,
        times[0].hits,
        1e6 * times[0].seconds() / poses.len() as f64,
        leads.fold(f64::INFINITY, f64::min),
        differences.fold(0.0, f64::max) / f64::from(sphere(&models[1].obj.positions).1),
    );
}
