//! Inside or outside on imperfect meshes, and what the survey for it costs.

use std::f32::consts::TAU;

use kousa::planar::Location;
use kousa::{Build, Mesh, Triangles};
use kousa_kit::meshes::{Obj, ring};
use kousa_kit::race::race;
use kousa_kit::vector::{along, mix};

use crate::python::PythonPeer;
use crate::work::Model;
use crate::{Options, heading};

fn open_models(options: &Options) -> Vec<Model> {
    let damaged = |model: Model| [model.holed(100), model.holed(5), model.soup()];
    let real = ["house", "engine"].map(Model::load);
    let soup = real[0].soup();
    (real.into_iter().chain([soup]))
        .chain(options.models().flat_map(damaged))
        .collect()
}

fn count_inside(locations: &[Location]) -> usize {
    locations
        .iter()
        .filter(|&&at| at == Location::Inside)
        .count()
}

pub fn open(options: &Options) {
    heading(
        "Mesh | Open edges | Points | Inside | ns a point | vs libigl | Clear answers that differ",
    );
    for model in open_models(options) {
        let mesh = model.mesh(&Build::new());
        for (kind, points) in model.points(options.points) {
            let mut igl = PythonPeer::new(&options.python, "igl", &model, &points);
            let mut locations = vec![Location::Outside; points.len()];
            let mut ours = || {
                mesh.locate_many(&points, &mut locations).unwrap();
                count_inside(&locations)
            };
            let times = race(options.rounds, &mut [&mut ours, &mut || igl.run()]);
            let differs = |&(&ours, theirs): &(&Location, f64)| match ours {
                Location::Inside => theirs.abs() < 0.4,
                Location::Outside => theirs.abs() > 0.6,
                Location::OnBoundary => false,
            };
            println!(
                "| {} | {} | {kind} | {} | {:.0} | {:.2} | {} |",
                model.name,
                mesh.open_edges().unwrap(),
                times[0].hits,
                1e9 * times[0].seconds() / points.len() as f64,
                times[0].speed_up(&times[1]),
                locations.iter().zip(igl.values()).filter(differs).count(),
            );
        }
    }
}

/// Two cones on one rim.
fn fan(steps: u32) -> Obj {
    let on_rim = |step: u32| {
        let (sin, cos) = (TAU * step as f32 / steps as f32).sin_cos();
        [cos, sin, 0.0]
    };
    let halves = |step: u32| {
        let next = (step + 1) % steps;
        [[step, next, steps], [next, step, steps + 1]]
    };
    Obj {
        positions: (0..steps)
            .map(on_rim)
            .chain([[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]])
            .collect(),
        triangles: (0..steps).flat_map(halves).collect(),
    }
}

/// A lattice of small fans that don't touch, each a shell of its own.
fn swarm(side: u32) -> Obj {
    let (one, mut positions, mut triangles) = (fan(6), Vec::new(), Vec::new());
    for index in 0..side.pow(3) {
        let shift = [index % side, index / side % side, index / side / side].map(|x| x as f32);
        let first = positions.len() as u32;
        positions.extend(one.positions.iter().map(|&p| along(p, shift, 3.0)));
        triangles.extend(one.triangles.iter().map(|t| t.map(|i| first + i)));
    }
    Obj {
        positions,
        triangles,
    }
}

pub fn survey(options: &Options) {
    heading(
        "Mesh | Survey, ns a triangle | In builds | Bytes a triangle | A refit and one `locate`, in refits",
    );
    let made = [
        ("fan", fan(50_000)),
        ("ring", ring(500)),
        ("swarm", swarm(20)),
    ]
    .map(|(name, obj)| Model {
        name: name.into(),
        obj,
    });
    for model in options.models().chain(made).chain(open_models(options)) {
        let (build, count) = (Build::new(), model.obj.triangles.len() as f64);
        let mut fresh = Vec::from_iter((0..=options.rounds).map(|_| model.mesh(&build)));
        let [mut bare, mut surveyed] = [0; 2].map(|_| model.mesh(&build));
        let [low, high] = bare.bounds().unwrap();
        let point = mix(low, high, 0.4);
        let refit = |mesh: &mut Mesh| {
            let triangles = Triangles::indexed(&model.obj.positions, &model.obj.triangles);
            usize::from(mesh.refit(triangles, &build).is_ok())
        };
        let mut unsurveyed = fresh.iter_mut();
        let times = race(
            options.rounds,
            &mut [
                &mut || model.mesh(&build).bytes(),
                &mut || unsurveyed.next().unwrap().open_edges().unwrap(),
                &mut || refit(&mut bare),
                &mut || refit(&mut surveyed) + surveyed.locate(point) as usize,
            ],
        );
        println!(
            "| {} | {:.0} | {:.2} | {:.0} | {:.2} |",
            model.name,
            1e9 * times[1].seconds() / count,
            times[0].speed_up(&times[1]),
            (surveyed.bytes() - bare.bytes()) as f64 / count,
            times[2].speed_up(&times[3]),
        );
    }
}
