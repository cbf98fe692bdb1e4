//! What Kousa's other ways of asking cost, beside its plain calls on a mesh of floats.

use kousa_kit::meshes::Obj;
use kousa_kit::vector::{along, minus};
use kousa_peers::harness::ours::{OPEN_ENDS, Ray, TO_POINT};
use kousa_peers::harness::table::{Row, Table};
use kousa_peers::harness::work::{TILES, Work};
use kousa_peers::harness::{Bench, Entrant};

/// A variant's time over the plain calls'. Each pair is one ray a call, and batches.
pub fn time_row(
    bench: &Bench,
    [model, rays]: [&str; 2],
    variant: [Entrant; 2],
    plain: [Entrant; 2],
) -> Row {
    let [variant, plain] = bench.race([variant.into(), plain.into()]);
    Row::new([("Model", model), ("Rays", rays)])
        .hits(&[&variant], &plain)
        .time("One a call: time", &variant[..1], &plain[..1])
        .time("Batches: time", &variant[1..], &plain[1..])
}

pub fn one_instance(bench: &Bench) {
    let mut table = Table::new("A scene of one unmoved instance, beside its mesh");
    let sizes = [1, bench.batch()];
    for stage in bench.meshes() {
        let mesh = &stage.meshes(bench)[0];
        let scene = bench.builds[0].scene(&[mesh.unmoved()]);
        for work in stage.frame(bench) {
            let instanced = sizes.map(|size| scene.trace(&work, size, None));
            let plain = sizes.map(|size| mesh.trace(&work, size));
            table.add(time_row(bench, [&stage.name, work.name], instanced, plain));
        }
    }
    table.finish();
}

/// A mesh and rays of doubles in map coordinates, beside floats at the origin.
pub fn doubles(bench: &Bench) {
    let on_the_map =
        |point: [f32; 3]| along(point.map(f64::from), [456789.25, 5432109.5, 312.0], 1.0);
    let mut table = Table::new("Doubles in map coordinates, beside floats");
    for stage in bench.meshes() {
        let moved = Obj {
            positions: stage
                .obj()
                .positions
                .iter()
                .copied()
                .map(on_the_map)
                .collect(),
            triangles: stage.obj().triangles.clone(),
        };
        let meshes = Vec::from_iter(bench.builds.iter().map(|build| build.double_mesh(&moved)));
        let bytes = meshes[0].bytes() as f64 / moved.triangles.len() as f64;
        for work in stage.frame(bench) {
            let moved = work.map(|ray| {
                Ray::new(
                    [on_the_map(ray.origin), ray.direction.map(f64::from)],
                    ray.t_max,
                )
            });
            let doubles =
                |size| Vec::from_iter(meshes.iter().map(|mesh| mesh.trace_doubles(&moved, size)));
            let floats = [1, bench.batch()].map(|size| stage.meshes(bench)[0].trace(&work, size));
            let [one, many, floats] =
                bench.race([doubles(1), doubles(bench.batch()), floats.into()]);
            let row = Row::new([("Mesh", &stage.name), ("Rays", work.name)])
                .hits(&[&one, &many], &floats)
                .cost("Bytes a triangle", Some(bytes))
                .speed("One a call: speed over floats", &one, &floats[..1])
                .speed("Batches: speed over floats", &many, &floats[1..])
                .builds(bench, "One a call: speed", &one)
                .builds(bench, "Batches: speed", &many);
            table.add(row);
        }
    }
    table.finish();
}

pub fn flags(bench: &Bench) {
    const BETWEEN: &str = "shadow between vertices";
    let mut table = Table::new("To a point with open ends, beside plain rays");
    for stage in bench.meshes() {
        let (mesh, positions) = (&stage.meshes(bench)[0], &stage.obj().positions);
        let mut add = |flagged: &Work, plain: &Work| {
            let [ours, theirs] =
                [flagged, plain].map(|work| [1, bench.batch()].map(|size| mesh.trace(work, size)));
            table.add(time_row(bench, [&stage.name, plain.name], ours, theirs));
        };
        let to_point = |ray: Ray, point| {
            let mut ray = Ray::new([ray.origin, point], ray.t_max);
            ray.flags = TO_POINT | OPEN_ENDS;
            ray
        };
        for work in stage.frame(bench) {
            add(
                &work.map(|ray| to_point(ray, along(ray.origin, ray.direction, 1.0))),
                &work,
            );
        }
        let vertex = |n: usize| positions[n % positions.len()];
        let ends = (0..bench.side().pow(2) / 8).map(|n| [vertex(n / 16), vertex(7919 * n + 1)]);
        let ends = Work::new(BETWEEN, &Vec::from_iter(ends));
        // Without the flags, a host keeps off both ends by an epsilon.
        let plain = ends.map(|ends| {
            let mut ray = Ray::new([ends.origin, minus(ends.direction, ends.origin)], 0.9999);
            ray.t_min = 0.0001;
            ray
        });
        add(&ends.map(|ends| to_point(ends, ends.direction)), &plain);
    }
    table.summary_of("a frame", &TILES);
    table.summary_of(BETWEEN, &[BETWEEN]);
}
