//! Float meshes beside Embree's: single rays, batches and leaks.

use kousa_kit::meshes::{NAMES, inner_point};
use kousa_kit::vector::minus;
use kousa_peers::embree::{Mode, Scene};

use crate::Bench;
use crate::entrants::{self, batched, best_mode, count};
use crate::ours::{CROSS_ONCE, Ray, Target};
use crate::table::{Table, hits, rate, speed, text};
use crate::work::{ALL, ROWS, TILES, Work, frame};

const MODES: [Mode; 3] = [Mode::Default, Mode::Robust, Mode::HighQuality];

pub fn single(bench: &Bench) {
    let columns = [
        "Mesh",
        "Rays",
        "Hits",
        "Mrays/s",
        "vs default",
        "vs robust",
        "vs high quality",
    ];
    let other = bench.versus.map(|_| "vs other build");
    let mut table = Table::new("One ray a call", columns.into_iter().chain(other));
    for (name, obj) in bench.meshes() {
        let mesh = bench.library.mesh(&obj.positions, &obj.triangles);
        let other = (bench.versus).map(|other| other.mesh(&obj.positions, &obj.triangles));
        let peers = MODES.map(|mode| Scene::new(&obj, mode));
        for work in frame::<Ray, _>(bench, &TILES, &obj.positions, &mesh) {
            let (rays, any, theirs) = (&work.rays[..], work.any, work.for_embree());
            let mut all = vec![entrants::single(&mesh, rays, any)];
            all.extend(peers.iter().map(|peer| bench.embree(peer, &theirs, any)));
            all.extend(other.iter().map(|other| entrants::single(other, rays, any)));
            let times = bench.race(all);
            let cells = [
                text(name),
                text(work.name),
                hits(&times[..2]),
                rate(rays.len(), &times[0]),
            ];
            let ratios = times[1..].iter().map(|peer| speed(&times[0], peer));
            table.row(cells.into_iter().chain(ratios));
        }
    }
    table.mean_of_each(&TILES);
    table.mean("all", &TILES);
}

pub fn batches(bench: &Bench) {
    let columns = [
        "Mesh",
        "Rays",
        "Hits",
        "Mrays/s",
        "Embree's best mode",
        "vs best mode",
        "vs coherent or single",
    ];
    let other = bench.versus.map(|_| "vs other build");
    let title = format!("Batches on {}", bench.library.isa());
    let mut table = Table::new(&title, columns.into_iter().chain(other));
    for (name, obj) in bench.meshes() {
        let mesh = bench.library.mesh(&obj.positions, &obj.triangles);
        let other = (bench.versus).map(|other| other.mesh(&obj.positions, &obj.triangles));
        let (peer, size) = (Scene::new(&obj, Mode::Default), bench.options.batch);
        for work in frame::<Ray, _>(bench, &ALL, &obj.positions, &mesh) {
            let (rays, any, theirs) = (&work.rays[..], work.any, work.for_embree());
            let mut all = vec![batched(&mesh, rays, any, size)];
            all.extend(bench.embree_modes(&peer, &theirs, any));
            all.extend(other.iter().map(|other| batched(other, rays, any, size)));
            let times = bench.race(all);
            let (ours, (best, mode)) = (&times[0], best_mode(&times[1..4]));
            let cells = [
                text(name),
                text(work.name),
                hits([ours, best]),
                rate(rays.len(), ours),
                text(mode),
            ];
            let peers = [best, best_mode(&times[1..3]).0]
                .into_iter()
                .chain(times.get(4));
            table.row(cells.into_iter().chain(peers.map(|peer| speed(ours, peer))));
        }
    }
    table.mean_of_each(&ALL);
    table.mean("in tiles", &TILES);
    table.mean("in rows", &ROWS);
}

/// Rays from inside the closed meshes at their vertices, of which none may miss.
pub fn leaks(bench: &Bench) {
    let columns = [
        "Mesh",
        "Rays",
        "Kousa lost",
        "Embree lost",
        "robust",
        "high quality",
    ];
    let mut table = Table::new("Leaks at vertices", columns);
    for &name in &NAMES[..3] {
        let obj = crate::mesh(name);
        let mesh = bench.library.mesh(&obj.positions, &obj.triangles);
        let inside = inner_point(&obj, |line| {
            let mut ray = Ray::new(line, f32::INFINITY);
            ray.flags = CROSS_ONCE;
            mesh.first_two(&ray)
        });
        let lines = obj
            .positions
            .iter()
            .map(|&vertex| [inside, minus(vertex, inside)]);
        let work = Work::new("outward", &Vec::from_iter(lines));
        let ours = count(&work.rays, |ray| {
            !mesh.intersect(ray, &mut Default::default())
        });
        let theirs = MODES.map(|mode| {
            let peer = Scene::new(&obj, mode);
            count(&work.for_embree(), |ray| !peer.intersect(ray))
        });
        let counts = [work.rays.len(), ours].into_iter().chain(theirs);
        table.row([text(name)].into_iter().chain(counts.map(text)));
    }
}
