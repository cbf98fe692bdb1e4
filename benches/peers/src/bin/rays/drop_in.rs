//! The library that `--drop-in` names beside Embree's default, both through Embree's own calls.

use std::slice::from_ref;

use kousa_kit::forest::forest;
use kousa_kit::instances::Matrix;
use kousa_kit::layout::Layout;
use kousa_kit::meshes::{Obj, corners, shuffled, sphere};
use kousa_kit::vector::along;
use kousa_peers::embree::{Device, Mode, Scene};
use kousa_peers::harness::memory::resident_in_use;
use kousa_peers::harness::stage::Stage;
use kousa_peers::harness::table::{Row, Table};
use kousa_peers::harness::work::WAYS;
use kousa_peers::harness::{Bench, Entrant};

/// A mesh's geometries. The bathroom has one for each node of its file, and the others are whole.
fn geometries(bench: &Bench, stage: &Stage) -> Vec<Obj> {
    if stage.name != "bathroom" {
        return vec![stage.obj().clone()];
    }
    let interior = bench.stage("interior");
    let Layout { parts, instances } = interior.layout();
    let placed = |&(part, to): &(usize, _)| Layout::copies(parts[part].clone(), [to]).merged();
    instances.iter().map(placed).collect()
}

pub fn rays(bench: &Bench) {
    let Some(drop_in) = &bench.drop_in else {
        return;
    };
    let mut table = Table::new("Rays through the drop-in");
    let mut add = |stage: &Stage, scenes: [Option<&Scene>; 2]| {
        for work in stage.frame(bench) {
            let [ours, embree] = bench.race(scenes.map(|scene| work.in_every_way(scene)));
            let mut row =
                Row::new([("Scene", &stage.name), ("Rays", work.name)]).hits(&[&ours], &embree);
            for (way, (ours, embree)) in WAYS.iter().zip(ours.iter().zip(&embree)) {
                row = row.speed(
                    &format!("Speed over Embree, {way}"),
                    from_ref(ours),
                    from_ref(embree),
                );
            }
            table.add(row);
        }
    };
    for stage in bench.meshes() {
        let geometries = geometries(bench, &stage);
        let scenes =
            [drop_in, &bench.embree].map(|device| Scene::of_geometries(device, &geometries));
        add(&stage, scenes.each_ref().map(Some));
    }
    for stage in bench.scenes() {
        add(
            &stage,
            [stage.drop_in(bench), stage.embree(bench, Mode::Default)],
        );
    }
    table.finish();
}

/// A sphere at each vertex, and the distances of points that lie off the vertices by a tenth of the radius.
pub fn callbacks(bench: &Bench) {
    let Some(drop_in) = &bench.drop_in else {
        return;
    };
    let mut table = Table::new("Callbacks of the drop-in");
    for stage in bench.meshes() {
        let mut add = |work: &str, entrants: [Vec<Entrant>; 2]| {
            let [ours, embree] = bench.race(entrants);
            let row = Row::new([("Mesh", &stage.name), ("Work", work)]).hits(&[&ours], &embree);
            table.add(row.speed("Speed over Embree", &ours, &embree));
        };
        let (positions, radius) = (&stage.obj().positions, sphere(&stage.obj().positions).1);
        let size = radius / (positions.len() as f32).sqrt();
        let spheres = &*Vec::from_iter(positions.iter().map(|&centre| (centre, size))).leak();
        let scenes = [drop_in, &bench.embree].map(|device| Scene::of_spheres(device, spheres));
        for work in stage.frame(bench) {
            add(
                &format!("spheres, {}", work.name),
                scenes.each_ref().map(|scene| work.singly(Some(scene))),
            );
        }
        let (triangles, random) = (
            &corners(stage.obj()),
            &mut rand::SeedableRng::seed_from_u64(1),
        );
        let vertices = shuffled(positions.clone())
            .into_iter()
            .cycle()
            .take(bench.side().pow(2) / 8);
        let points = &Vec::from_iter(
            vertices.map(|at| along(at, kousa_kit::meshes::direction(random), 0.1 * radius)),
        );
        let entrant = |scene| -> Vec<Entrant> {
            let is_near =
                move |point: &&_| Scene::distance(scene, triangles, **point) < 0.05 * radius;
            vec![Box::new(move || points.iter().filter(is_near).count())]
        };
        if let (Some(ours), Some(embree)) =
            (stage.drop_in(bench), stage.embree(bench, Mode::Default))
        {
            add("points", [ours, embree].map(entrant));
        }
    }
    table.finish();
}

/// Each commit builds the whole mesh, or the whole top level, anew.
pub fn commits(bench: &Bench) {
    let Some(path) = &bench.options.drop_in else {
        return;
    };
    let mut table = Table::new("Commits of the drop-in");
    for threads in [1, 2] {
        // Embree's threads are as many as its largest live device asks for.
        let devices = [Device::of_library(path, threads), Device::new(threads)];
        let mut add = |name: &str, build: &dyn Fn(&Device) -> Scene| {
            let mut scenes = devices.each_ref().map(build);
            let bytes = scenes[1].bytes as f64 / scenes[0].bytes as f64;
            let [ours, embree] = bench.race(scenes.each_mut().map(|scene| -> Vec<Entrant> {
                vec![Box::new(move || {
                    scene.rebuild();
                    0
                })]
            }));
            let row = Row::new([("Scene", name), ("Threads", &threads.to_string())]);
            table.add(
                row.speed("Speed over Embree", &ours, &embree)
                    .gain("Embree's memory over ours", bytes),
            );
        };
        for stage in bench.meshes() {
            let geometries = geometries(bench, &stage);
            add(&stage.name, &|device| {
                Scene::of_geometries(device, &geometries)
            });
        }
        for stage in bench.scenes() {
            for (form, make) in FORMS {
                add(&format!("{}, {form}", stage.name), &|device| {
                    let layout = stage.layout();
                    make(
                        device,
                        &parts_on(device, layout),
                        &layout.instances,
                        Mode::Default,
                    )
                });
            }
        }
    }
    table.finish();
}

/// All that the calls from `rtcNewScene` to its commit add to the process's resident set. The memory
/// monitor hears of only a part of that.
pub fn memory(bench: &Bench) {
    let Some(path) = &bench.options.drop_in else {
        return;
    };
    let mut table = Table::new("Memory of the drop-in's instances");
    let devices = [Device::of_library(path, 1), Device::new(1)];
    for count in [10_000, 1_000_000] {
        let layout = forest(count);
        for (form, make) in FORMS {
            let [ours, embree] = devices.each_ref().map(|device| {
                let (parts, before) = (parts_on(device, &layout), resident_in_use());
                let _scene = make(device, &parts, &layout.instances, Mode::Default);
                (resident_in_use() - before) / count as f64
            });
            let row = Row::new([("Instances", &count.to_string()), ("Form", form)]);
            table.add(
                row.cost("Our bytes for each", Some(ours))
                    .cost("Embree's", Some(embree)),
            );
        }
    }
    table.finish();
}

type OfInstances = fn(&Device, &[Scene], &[(usize, Matrix)], Mode) -> Scene;

const FORMS: [(&str, OfInstances); 2] = [
    ("geometries", Scene::of_instances),
    ("array", Scene::of_array),
];

fn parts_on(device: &Device, layout: &Layout) -> Vec<Scene> {
    Vec::from_iter(
        layout
            .parts
            .iter()
            .map(|part| Scene::on(device, part, Mode::Default)),
    )
}
