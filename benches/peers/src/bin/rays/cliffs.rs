//! Ordinary work on which floats can't decide, beside Embree's robust mode or a clean mesh.

use std::time::Instant;

use kousa_kit::cliffs::{POSES, meshes, scenes, terrain};
use kousa_kit::meshes::{Line, Obj};
use kousa_peers::embree::Mode;
use kousa_peers::harness::stage::{Model, Stage};
use kousa_peers::harness::table::{Row, Table};
use kousa_peers::harness::work::Work;
use kousa_peers::harness::{Bench, Entrant};

/// A ray may take a millisecond, so the rays are thinned until a run takes about this many seconds.
const BUDGET: f64 = 0.02;

type MeshCliff<'a> = &'a dyn Fn() -> (Obj, Vec<Line>);

pub fn in_meshes(bench: &Bench) {
    let mut table = Table::new("Cliffs in meshes, beside Embree's robust mode");
    let (side, mesh) = (bench.side() / 2, |name| bench.stage(name).obj().clone());
    let all: [(&str, MeshCliff); 9] = [
        ("from the elephant's vertices", &|| {
            meshes::from_vertices(mesh("elephant"), side)
        }),
        ("from fandisk's vertices", &|| {
            meshes::from_vertices(mesh("fandisk"), side)
        }),
        ("down on a height field's nodes, 1 apart", &|| {
            meshes::on_nodes(side, 1.0)
        }),
        ("down on a height field's nodes, 0.1 apart", &|| {
            meshes::on_nodes(side, 0.1)
        }),
        ("diagonally through voxels", &|| {
            meshes::through_voxels(side)
        }),
        ("from far: 500 sizes", &|| {
            meshes::from_far(mesh("elephant"), side, 500.0)
        }),
        ("from far: 5,000 sizes", &|| {
            meshes::from_far(mesh("elephant"), side, 5000.0)
        }),
        ("in the plane of a level floor", &|| {
            meshes::along_a_floor(side, 0.0)
        }),
        ("in the plane of a ramp", &|| {
            meshes::along_a_floor(side, 0.5)
        }),
    ];
    for (name, cliff) in bench.picked(all, |cliff| cliff.0) {
        let (obj, rays) = cliff();
        let stage = Stage::new(name, Model::Mesh(obj), None);
        table.add(beside_embree(
            bench,
            &stage,
            &Work::new(POSES[0].name, &rays),
        ));
    }
    table.finish();
}

pub fn in_scenes(bench: &Bench) {
    let mut table = Table::new("Cliffs in scenes, beside Embree's robust mode");
    for pose in bench.picked(POSES, |pose| pose.name) {
        for cliff in bench.picked(scenes::all(bench.side() / 4, pose), |cliff| cliff.name) {
            let stage = Stage::new(cliff.name, Model::Scene(cliff.layout), None);
            table.add(beside_embree(
                bench,
                &stage,
                &Work::new(pose.name, &cliff.rays),
            ));
        }
    }
    table.finish();
}

fn beside_embree(bench: &Bench, stage: &Stage, work: &Work) -> Row {
    let (work, builds) = affordable(work, |sample| seconds(stage.ours(bench, sample, 1)));
    let ours =
        |per_call| Vec::from_iter(stage.ours(bench, &work, per_call).into_iter().take(builds));
    let [one, many, embree, drop_in] = bench.race([
        ours(1),
        ours(bench.batch()),
        work.singly(stage.embree(bench, Mode::Robust)),
        work.singly(stage.drop_in(bench)),
    ]);
    Row::new([("Cliff", &stage.name), ("Pose", work.name)])
        .text("Rays", work.rays.len())
        .hits(&[&one, &many], &embree)
        .cost(
            "Time, ns a ray",
            Some(1e9 * one[0].seconds() / work.rays.len() as f64),
        )
        .time("One a call: time", &one, &embree)
        .time("Batches: time", &many, &embree)
        .builds(bench, "One a call: speed", &one)
        .drop_in("Speed", &drop_in, &embree)
}

pub fn in_doubles(bench: &Bench) {
    let mut table = Table::new("Cliffs in doubles, beside the clean height field");
    let (build, sizes) = (bench.builds[0], [1, bench.batch()]);
    for pose in bench.picked(POSES, |pose| pose.name) {
        let clean = build.double_mesh(&terrain::clean(pose));
        let work = Work::new(pose.name, &terrain::rays(bench.side() / 4, pose));
        for (name, obj) in bench.picked(terrain::all(pose), |cliff| cliff.0) {
            let mesh = build.double_mesh(&obj);
            let (work, _) =
                affordable(&work, |sample| seconds(vec![mesh.trace_doubles(sample, 1)]));
            let trace = [&mesh, &clean]
                .map(|mesh| sizes.map(|size| mesh.trace_doubles(&work, size)).into());
            let [ours, clean] = bench.race(trace);
            let row = Row::new([("Cliff", name), ("Pose", pose.name)])
                .text("Rays", work.rays.len())
                .hits(&[&ours], &clean)
                .cost(
                    "Time, ns a ray",
                    Some(1e9 * ours[0].seconds() / work.rays.len() as f64),
                )
                .time("One a call: time", &ours[..1], &clean[..1])
                .time("Batches: time", &ours[1..], &clean[1..]);
            table.add(row);
        }
    }
    table.finish();
}

/// As many of the rays as the first build traces within the budget, and how many builds can keep up.
fn affordable<T: Copy + From<f32>>(
    work: &Work<T>,
    time: impl Fn(&Work<T>) -> Vec<f64>,
) -> (Work<T>, usize) {
    let sample = work.thinned(work.rays.len().div_ceil(64) | 1);
    let budgets = work.rays.len() as f64 / sample.rays.len() as f64 / BUDGET;
    let times = time(&sample);
    // An odd step doesn't pick the same corner of every tile.
    let step = (times[0] * budgets) as usize | 1;
    let keeps_up = |&&time: &&f64| time * budgets < 4.0 * step as f64;
    (
        work.thinned(step),
        times.iter().take_while(keeps_up).count(),
    )
}

fn seconds(entrants: Vec<Entrant>) -> Vec<f64> {
    let time = |mut entrant: Entrant| {
        let start = Instant::now();
        entrant();
        start.elapsed().as_secs_f64()
    };
    entrants.into_iter().map(time).collect()
}
