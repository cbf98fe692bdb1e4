//! `self_pairs` and `pairs`.

use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::ops::ControlFlow;

use kousa::{Build, Mesh, Quality};
use kousa_kit::meshes::ring;
use kousa_kit::proximity::{meet, meet_beyond_common};
use kousa_kit::race::race;

use crate::shim::{Cgal, Fcl, Volume};
use crate::work::{Model, Pair};
use crate::{Options, heading};

/// A visitor that keeps up to `limit` pairs.
fn keep(pairs: &mut Vec<Pair>, limit: usize) -> impl FnMut(u32, u32) -> ControlFlow<()> {
    move |a, b| {
        pairs.push([a, b]);
        match pairs.len() < limit {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}

pub fn pairs_within(mesh: &Mesh) -> Vec<Pair> {
    let mut pairs = Vec::new();
    mesh.self_pairs(keep(&mut pairs, usize::MAX));
    pairs
}

pub fn pairs_between(mesh: &Mesh, pose: &[f64; 16], limit: usize) -> Vec<Pair> {
    let mut pairs = Vec::new();
    mesh.pairs(mesh, Some(pose), keep(&mut pairs, limit))
        .unwrap();
    pairs
}

/// How many of the disputed pairs the oracle decides against Kousa, and against the peer.
fn wrong(ours: Vec<Pair>, theirs: Vec<Pair>, truth: impl Fn(Pair) -> bool) -> [usize; 2] {
    let (ours, theirs) = (BTreeSet::from_iter(ours), BTreeSet::from_iter(theirs));
    let mut wrong = [0; 2];
    for pair in ours.symmetric_difference(&theirs) {
        wrong[usize::from(ours.contains(pair) == truth(*pair))] += 1;
    }
    wrong
}

pub fn within(options: &Options) {
    heading(
        "Mesh | Pairs | ns a triangle | With the build | vs CGAL | With a quick build, vs CGAL \
         | Wrong: ours, CGAL's",
    );
    for model in options
        .models()
        .flat_map(|model| [model.shaken(), model].into_iter().rev())
    {
        let (cgal, mesh) = (Cgal::new(&model), model.mesh(&Build::new()));
        let built = |quality| pairs_within(&model.mesh(&Build::new().quality(quality))).len();
        let times = race(
            options.rounds,
            &mut [
                &mut || pairs_within(&mesh).len(),
                &mut || built(Quality::Balanced),
                &mut || built(Quality::Quick),
                &mut || cgal.self_pairs().len(),
            ],
        );
        let truth = |[a, b]: Pair| meet_beyond_common(model.triangle(a), model.triangle(b));
        let [ours, theirs] = wrong(pairs_within(&mesh), cgal.self_pairs(), truth);
        let [alone, whole] =
            [0, 1].map(|k| 1e9 * times[k].seconds() / model.obj.triangles.len() as f64);
        println!(
            "| {} | {} | {alone:.0} | {whole:.0} | {:.1} | {:.1} | {ours}, {theirs} |",
            model.name,
            times[0].hits,
            times[1].speed_up(&times[3]),
            times[2].speed_up(&times[3]),
        );
    }
}

/// Kinds of pose, each with the most pairs that are wanted.
pub fn posed(model: &Model, mesh: &Mesh) -> [(&'static str, Vec<[f64; 16]>, usize); 5] {
    [
        ("deep", model.poses(4, PI, 0.3), usize::MAX),
        ("grazing", model.poses(32, PI, 1.2), usize::MAX),
        ("first pair only", model.poses(256, PI, 1.2), 1),
        ("almost in place", model.poses(1, 0.003, 0.003), usize::MAX),
        ("slid along x", vec![slide(mesh)], usize::MAX),
    ]
}

pub fn between(options: &Options) {
    heading("Mesh | Poses | Pairs | µs a pose | vs FCL | Wrong: ours, FCL's");
    for model in options.models() {
        let (mesh, peers) = (
            model.mesh(&Build::new()),
            [Volume::ObbRss, Volume::Obb].map(|volume| Fcl::new(&model, volume)),
        );
        for (kind, poses, limit) in posed(&model, &mesh) {
            let total = |pairs: &dyn Fn(&[f64; 16]) -> Vec<Pair>| {
                poses.iter().map(|pose| pairs(pose).len()).sum()
            };
            let times = race(
                options.rounds,
                &mut [
                    &mut || total(&|pose| pairs_between(&mesh, pose, limit)),
                    &mut || total(&|pose| peers[0].pairs(&peers[0], pose, limit)),
                    &mut || total(&|pose| peers[1].pairs(&peers[1], pose, limit)),
                ],
            );
            let mut faults = [0; 2];
            for pose in &poses {
                let both = [
                    pairs_between(&mesh, pose, limit),
                    peers[0].pairs(&peers[0], pose, limit),
                ];
                // Any first pair will do, so those are judged only if one side found none.
                if limit > 1 || both[0].len() != both[1].len() {
                    let truth =
                        |[a, b]: Pair| meet(model.triangle(a), model.triangle(b), Some(pose));
                    let [ours, theirs] = both;
                    let [ours, theirs] = wrong(ours, theirs, truth);
                    faults = [faults[0] + ours, faults[1] + theirs];
                }
            }
            println!(
                "| {} | {kind} | {} | {:.1} | {:.1} | {}, {} |",
                model.name,
                times[0].hits,
                1e6 * times[0].seconds() / poses.len() as f64,
                times[0]
                    .speed_up(&times[1])
                    .min(times[0].speed_up(&times[2])),
                faults[0],
                faults[1],
            );
        }
    }
}

/// A third of the mesh's width along x, which keeps the faces that lie along x in their planes.
fn slide(mesh: &Mesh) -> [f64; 16] {
    let [low, high] = mesh.bounds().unwrap();
    let mut matrix = std::array::from_fn(|at| f64::from(at % 5 == 0));
    matrix[12] = (high[0] - low[0]) / 3.0;
    matrix
}

pub fn growth(options: &Options) {
    heading(
        "Triangles | `self_pairs`, ms | `pairs`, almost in place, ms | Pairs | Deep, ms | Pairs",
    );
    for steps in [50, 158, 500] {
        let (name, obj) = ("ring".into(), ring(steps));
        let model = Model { name, obj };
        let mesh = model.mesh(&Build::new());
        // It moves by a share of an edge, so that every triangle has work.
        let step = 0.5 / f64::from(steps);
        let poses = [model.poses(1, step, step)[0], model.poses(1, PI, 0.3)[0]];
        let times = race(
            options.rounds,
            &mut [
                &mut || pairs_within(&mesh).len(),
                &mut || pairs_between(&mesh, &poses[0], usize::MAX).len(),
                &mut || pairs_between(&mesh, &poses[1], usize::MAX).len(),
            ],
        );
        let [within, almost, deep] = [0, 1, 2].map(|k| 1e3 * times[k].seconds());
        println!(
            "| {} | {within:.1} | {almost:.1} | {} | {deep:.2} | {} |",
            model.obj.triangles.len(),
            times[1].hits,
            times[2].hits,
        );
    }
}
