//! How fast rays are in the trees: at each quality, and after a refit. Each call takes one ray.

use kousa_kit::meshes::{self, Obj, Point};
use kousa_peers::embree::Mode;
use kousa_peers::harness::Bench;
use kousa_peers::harness::ours::{Build, Quality};
use kousa_peers::harness::stage::{Model, Stage};
use kousa_peers::harness::table::{Row, Table};

pub fn qualities(bench: &Bench) {
    let mut table = Table::new("Rays at each quality");
    for stage in bench.meshes() {
        let [quick, thorough] = [Quality::Quick, Quality::Thorough]
            .map(|quality| bench.builds[0].mesh(stage.obj(), quality));
        for work in stage.frame(bench) {
            let [quick, balanced, thorough, high] = bench.race([
                vec![quick.trace(&work, 1)],
                vec![stage.meshes(bench)[0].trace(&work, 1)],
                vec![thorough.trace(&work, 1)],
                work.singly(stage.embree(bench, Mode::HighQuality)),
            ]);
            let row = Row::new([("Mesh", &stage.name), ("Rays", work.name)])
                .hits(&[&quick, &balanced, &thorough], &high)
                .speed("Quick: speed over balanced", &quick, &balanced)
                .speed("Thorough: speed over balanced", &thorough, &balanced)
                .speed(
                    "Thorough: speed over Embree's high quality",
                    &thorough,
                    &high,
                );
            table.add(row);
        }
    }
    table.finish();
}

pub fn decay(bench: &Bench) {
    let mut table = Table::new("Rays in the elephant after a refit");
    let rest = bench.stage("elephant");
    for twist in [30.0, 180.0, 720.0] {
        let moved = Obj {
            positions: twisted(&rest.obj().positions, twist),
            triangles: rest.obj().triangles.clone(),
        };
        let mut refitted = bench.builds[0].mesh(rest.obj(), Quality::Balanced);
        refitted.refit(&moved, &Build::new(Quality::Balanced, None));
        let stage = Stage::new(&format!("twisted by {twist}°"), Model::Mesh(moved), None);
        for work in stage.frame(bench) {
            let meshes = [&refitted, &stage.meshes(bench)[0]];
            let [old, new] = bench.race(meshes.map(|mesh| vec![mesh.trace(&work, 1)]));
            let row = Row::new([("Rays", work.name), ("Motion", &stage.name)]);
            table.add(
                row.hits(&[&old, &new], &[])
                    .speed("Speed over a new mesh", &old, &new),
            );
        }
    }
    table.finish();
}

/// About the upright axis: by `twist` degrees over the bounding sphere's height.
fn twisted(positions: &[Point], twist: f32) -> Vec<Point> {
    let (centre, radius) = meshes::sphere(positions);
    let moved = |position: &Point| {
        let [x, y, z] = [0, 1, 2].map(|axis| position[axis] - centre[axis]);
        let (sin, cos) = (twist * y / (2.0 * radius)).to_radians().sin_cos();
        [cos * x + sin * z, y, cos * z - sin * x]
    };
    positions.iter().map(moved).collect()
}
