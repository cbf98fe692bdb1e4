//! `locate_many` and `closest_many`.

use kousa::planar::Location;
use kousa::{Build, Closest, Mesh};
use kousa_kit::meshes::{corners, sphere};
use kousa_kit::race::race;
use kousa_peers::embree::{Mode, Scene};

use crate::python::PythonPeer;
use crate::shim::Cgal;
use crate::{Options, heading};

pub fn locate(options: &Options) {
    heading(
        "Mesh | Points | Inside | ns a point | In doubles | One a call | vs CGAL | Answers that differ",
    );
    for model in options.models() {
        let (cgal, meshes) = (
            Cgal::new(&model),
            [model.mesh(&Build::new()), model.double_mesh()],
        );
        for (kind, points) in model.points(options.points) {
            let locate = |mesh: &Mesh| {
                let mut locations = vec![Location::Outside; points.len()];
                mesh.locate_many(&points, &mut locations).unwrap();
                locations.into_iter().map(|at| at as u8).collect::<Vec<_>>()
            };
            let inside = |all: Vec<u8>| {
                all.iter()
                    .filter(|&&at| at == Location::Inside as u8)
                    .count()
            };
            let times = race(
                options.rounds,
                &mut [
                    &mut || inside(locate(&meshes[0])),
                    &mut || inside(locate(&meshes[1])),
                    &mut || inside(points.iter().map(|&p| meshes[0].locate(p) as u8).collect()),
                    &mut || inside(cgal.locate(&points)),
                ],
            );
            let theirs = cgal.locate(&points);
            let answers = meshes
                .iter()
                .flat_map(|mesh| locate(mesh).into_iter().zip(&theirs));
            let [floats, doubles, single] =
                [0, 1, 2].map(|k| 1e9 * times[k].seconds() / points.len() as f64);
            println!(
                "| {} | {kind} | {} | {floats:.0} | {doubles:.0} | {single:.0} | {:.1} | {} |",
                model.name,
                times[0].hits,
                times[0].speed_up(&times[3]),
                answers.filter(|(ours, theirs)| ours != *theirs).count(),
            );
        }
    }
}

pub fn closest(options: &Options) {
    heading(
        "Mesh | Points | ns a point | In doubles | One a call | vs CGAL | vs Embree | vs scalar FCPW \
         | Worst difference: CGAL | Embree | FCPW",
    );
    for model in options.models() {
        let (cgal, meshes) = (
            Cgal::new(&model),
            [model.mesh(&Build::new()), model.double_mesh()],
        );
        let (scene, triangles) = (Scene::new(&model.obj, Mode::Default), corners(&model.obj));
        for (kind, points) in model.points(options.points) {
            let mut fcpw = PythonPeer::new(&options.python, "fcpw", &model, &points);
            let embree = || {
                points
                    .iter()
                    .map(|&point| f64::from(scene.distance(&triangles, point.map(|x| x as f32))))
            };
            let [mut found, mut in_doubles] = [0; 2].map(|_| vec![None; points.len()]);
            let times = race(
                options.rounds,
                &mut [
                    &mut || meshes[0].closest_many(&points, f64::INFINITY, &mut found),
                    &mut || meshes[1].closest_many(&points, f64::INFINITY, &mut in_doubles),
                    &mut || {
                        points
                            .iter()
                            .filter_map(|&p| meshes[0].closest(p, f64::INFINITY))
                            .count()
                    },
                    &mut || cgal.distances(&points).len(),
                    &mut || embree().filter(|distance| distance.is_finite()).count(),
                    &mut || fcpw.run(),
                ],
            );
            let radius = f64::from(sphere(&model.obj.positions).1);
            let worst = |theirs: Vec<f64>| {
                let gap = |(ours, theirs): (&Option<Closest>, f64)| ours.unwrap().distance - theirs;
                found
                    .iter()
                    .zip(theirs)
                    .map(gap)
                    .fold(0.0, |all, gap| gap.abs().max(all))
                    / radius
            };
            let [floats, doubles, single] =
                [0, 1, 2].map(|k| 1e9 * times[k].seconds() / points.len() as f64);
            let ratios = [3, 4, 5].map(|k| format!("{:.2}", times[0].speed_up(&times[k])));
            let distances = [cgal.distances(&points), embree().collect(), fcpw.values()];
            println!(
                "| {} | {kind} | {floats:.0} | {doubles:.0} | {single:.0} | {} | {} |",
                model.name,
                ratios.join(" | "),
                distances
                    .map(|theirs| format!("{:.0e}", worst(theirs)))
                    .join(" | "),
            );
        }
    }
}
