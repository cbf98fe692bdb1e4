//! What Kousa's other ways of asking cost, beside its plain float calls.

use kousa_kit::vector::{along, minus};

use crate::Bench;
use crate::entrants::{batched, single};
use crate::ours::{OPEN_ENDS, Ray, TO_POINT, Target};
use crate::table::{Cell, Table, hits, speed, text};
use crate::work::{TILES, Work, frame};

pub fn small_batches(bench: &Bench) {
    const SIZES: [usize; 8] = [1, 2, 4, 8, 15, 16, 32, 64];
    let sizes = SIZES.map(|size| size.to_string());
    let columns = ["Mesh", "Rays", "Hits"]
        .into_iter()
        .chain(sizes.iter().map(String::as_str));
    let mut table = Table::new("Small batches, over single calls", columns);
    for (name, obj) in bench.meshes() {
        let mesh = bench.library.mesh(&obj.positions, &obj.triangles);
        for Work {
            name: kind,
            rays,
            any,
        } in frame::<Ray, _>(bench, &TILES, &obj.positions, &mesh)
        {
            let batches = SIZES.map(|size| batched(&mesh, &rays, any, size));
            let times = bench.race([single(&mesh, &rays, any)].into_iter().chain(batches));
            let ratios = times[1..].iter().map(|batch| speed(batch, &times[0]));
            table.row(
                [text(name), text(kind), hits(&times)]
                    .into_iter()
                    .chain(ratios),
            );
        }
    }
    table.mean_of_each(&TILES);
}

/// The hits, and the second pair's speed over the first's: one ray a call, and in batches.
pub fn beside<R, S>(
    bench: &Bench,
    any: bool,
    plain: (&impl Target<R>, &[R]),
    variant: (&impl Target<S>, &[S]),
) -> [Cell; 3] {
    let size = bench.options.batch;
    let times = bench.race([
        single(plain.0, plain.1, any),
        batched(plain.0, plain.1, any, size),
        single(variant.0, variant.1, any),
        batched(variant.0, variant.1, any, size),
    ]);
    [
        hits(&times),
        speed(&times[2], &times[0]),
        speed(&times[3], &times[1]),
    ]
}

/// A double mesh in map coordinates with double rays, beside the float mesh at the origin.
pub fn doubles(bench: &Bench) {
    let on_the_map =
        |point: [f32; 3]| along(point.map(f64::from), [456789.25, 5432109.5, 312.0], 1.0);
    let columns = [
        "Mesh",
        "Rays",
        "Bytes a triangle",
        "Hits",
        "One a call",
        "In batches",
    ];
    let mut table = Table::new("Doubles in map coordinates, over floats", columns);
    for (name, obj) in bench.meshes() {
        let floats = bench.library.mesh(&obj.positions, &obj.triangles);
        let moved = Vec::from_iter(obj.positions.iter().copied().map(on_the_map));
        let doubles = bench.library.double_mesh(&moved, &obj.triangles);
        let bytes = doubles.bytes() / obj.triangles.len();
        for work in frame::<Ray, _>(bench, &TILES, &obj.positions, &floats) {
            let moved = work.converted(|ray| {
                Ray::new(
                    [on_the_map(ray.origin), ray.direction.map(f64::from)],
                    ray.t_max,
                )
            });
            let cells = beside(bench, work.any, (&floats, &work.rays), (&doubles, &moved));
            table.row(
                [text(name), text(work.name), text(bytes)]
                    .into_iter()
                    .chain(cells),
            );
        }
    }
    table.mean_of_each(&TILES);
    table.mean("all", &TILES);
}

/// The same ray by two points, with open ends.
pub fn with_both_flags(mut ray: Ray) -> Ray {
    ray.direction = along(ray.origin, ray.direction, 1.0);
    ray.flags = TO_POINT | OPEN_ENDS;
    ray
}

pub fn flags(bench: &Bench) {
    const BETWEEN: &str = "shadow between vertices";
    let columns = ["Mesh", "Rays", "Hits", "One a call", "In batches"];
    let mut table = Table::new("To a point with open ends, over plain rays", columns);
    for (name, obj) in bench.meshes() {
        let mesh = bench.library.mesh(&obj.positions, &obj.triangles);
        let mut row = |kind: &str, any: bool, plain: &[Ray], flagged: &[Ray]| {
            let cells = beside(bench, any, (&mesh, plain), (&mesh, flagged));
            table.row([text(name), text(kind)].into_iter().chain(cells));
        };
        for work in frame::<Ray, _>(bench, &TILES, &obj.positions, &mesh) {
            row(
                work.name,
                work.any,
                &work.rays,
                &work.converted(with_both_flags),
            );
        }
        // Without the flags, a host keeps off both ends by an epsilon.
        let vertex = |n: usize| obj.positions[n % obj.positions.len()];
        let segments = (0..bench.options.side.pow(2) / 8).map(|n| {
            let (from, to) = (vertex(n / 16), vertex(7919 * n + 1));
            let (mut plain, mut flagged) = (
                Ray::new([from, minus(to, from)], 0.9999),
                Ray::new([from, to], 1.0),
            );
            (plain.t_min, flagged.flags) = (0.0001, TO_POINT | OPEN_ENDS);
            (plain, flagged)
        });
        let (plain, flagged): (Vec<Ray>, Vec<Ray>) = segments.unzip();
        row(BETWEEN, true, &plain, &flagged);
    }
    table.mean_of_each(&TILES);
    table.mean("a frame", &TILES);
    table.mean(BETWEEN, &[BETWEEN]);
}
