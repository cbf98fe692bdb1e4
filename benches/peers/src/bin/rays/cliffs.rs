//! Ordinary work on which a float filter can't decide, beside Embree's robust mode.

use kousa_kit::grids::{cells, height_field, sheet, voxels};
use kousa_kit::meshes::{Line, Obj, camera, direction, in_tiles, sphere};
use kousa_kit::vector::{along, minus, unit};
use kousa_peers::embree::{Mode, Scene};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::entrants::{batched, single};
use crate::table::{Table, hits, rate, text, time};
use crate::work::Work;
use crate::{Bench, mesh};

/// Makes a mesh and about as many rays as a picture of this side has.
type Cliff = fn(usize, &mut StdRng) -> (Obj, Vec<Line>);

pub fn cliffs(bench: &Bench) {
    let columns = [
        "Rays",
        "Count",
        "Hits",
        "Mrays/s",
        "Time, one a call",
        "Time, in batches",
    ];
    let other = bench.versus.map(|_| "Time of other build");
    let mut table = Table::new(
        "Time over Embree's robust mode",
        columns.into_iter().chain(other),
    );
    let all: Vec<(&str, Cliff)> = vec![
        ("from the vertices of elephant", |side, rng| {
            from_vertices(mesh("elephant"), side, rng)
        }),
        ("from the vertices of fandisk", |side, rng| {
            from_vertices(mesh("fandisk"), side, rng)
        }),
        ("down on a height field's nodes, 1 apart", |side, _| {
            on_nodes(side, 1.0)
        }),
        ("down on a height field's nodes, 0.1 apart", |side, _| {
            on_nodes(side, 0.1)
        }),
        ("diagonally through voxels", through_voxels),
        ("from far: 500 sizes", |side, _| from_far(side, 500.0)),
        ("from far: 5,000 sizes", |side, _| from_far(side, 5000.0)),
        ("in the plane of a level floor", |side, rng| {
            along_a_floor(side, 0.0, rng)
        }),
        ("in the plane of a ramp", |side, rng| {
            along_a_floor(side / 4, 0.5, rng)
        }),
    ];
    for (name, cliff) in bench.picked(all, |cliff| cliff.0) {
        let (obj, lines) = cliff(bench.options.side / 4, &mut StdRng::seed_from_u64(1));
        let mesh = bench.library.mesh(&obj.positions, &obj.triangles);
        let other = (bench.versus).map(|other| other.mesh(&obj.positions, &obj.triangles));
        let (peer, work) = (Scene::new(&obj, Mode::Robust), Work::new(name, &lines));
        let (rays, theirs) = (&work.rays[..], work.for_embree());
        let mut all = vec![
            bench.embree(&peer, &theirs, false),
            single(&mesh, rays, false),
            batched(&mesh, rays, false, bench.options.batch),
        ];
        all.extend(other.iter().map(|other| single(other, rays, false)));
        let times = bench.race(all);
        let (peer, ours) = (&times[0], &times[1]);
        let cells = [
            text(name),
            text(rays.len()),
            hits([ours, &times[2], peer]),
            rate(rays.len(), ours),
        ];
        table.row(
            cells
                .into_iter()
                .chain(times[1..].iter().map(|ours| time(ours, peer))),
        );
    }
}

/// Baking: 16 rays from each vertex, with `t_min` 0.
fn from_vertices(obj: Obj, side: usize, rng: &mut StdRng) -> (Obj, Vec<Line>) {
    let origins = obj
        .positions
        .iter()
        .flat_map(|&vertex| [vertex; 16])
        .cycle();
    let lines = origins
        .take(side * side)
        .map(|origin| [origin, direction(rng)])
        .collect();
    (obj, lines)
}

fn on_nodes(side: usize, spacing: f32) -> (Obj, Vec<Line>) {
    let obj = height_field(side as u32, spacing);
    let down = |&[x, _, z]: &[f32; 3]| [[x, 20.0 * spacing, z], [0.0, -1.0, 0.0]];
    let lines = obj.positions.iter().map(down).collect();
    (obj, lines)
}

/// From the centres of the empty cells of a cave, toward their corners.
fn through_voxels(side: usize, rng: &mut StdRng) -> (Obj, Vec<Line>) {
    const CELLS: i32 = 64;
    let solid = |cell: [i32; 3]| {
        let [x, y, z] = cell.map(|n| 0.3 * n as f32);
        x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos() > 0.4
    };
    let empty = Vec::from_iter(cells(CELLS).filter(|&cell| !solid(cell)));
    let line = |n: usize| {
        let centre = empty[n * empty.len() / (side * side)].map(|n| n as f32 + 0.5);
        [
            centre,
            [0; 3].map(|_| if rng.random() { 1.0 } else { -1.0 }),
        ]
    };
    (voxels(CELLS, solid), (0..side * side).map(line).collect())
}

/// The usual picture, from this many diameters away.
fn from_far(side: usize, sizes: f32) -> (Obj, Vec<Line>) {
    let obj = mesh("elephant");
    let (centre, radius) = sphere(&obj.positions);
    let moved_back = |[eye, forward]: Line| {
        let far = along(centre, minus(eye, centre), sizes);
        [far, unit(minus(along(eye, forward, 2.0 * radius), far))]
    };
    let lines = in_tiles(&camera(&obj.positions, side))
        .into_iter()
        .map(moved_back)
        .collect();
    (obj, lines)
}

/// Rays that lie exactly in a walled floor of 128 by 128 squares, which rises by `slope` along x.
fn along_a_floor(side: usize, slope: f32, rng: &mut StdRng) -> (Obj, Vec<Line>) {
    const CELLS: u32 = 128;
    let on_floor = |x: f32, z: f32| [x, 0.25 + slope * x, z];
    let obj = sheet(CELLS + 2, |i, j| {
        let [x, z] = [j, i].map(|n| n.clamp(1, CELLS + 1));
        let wall = if [x, z] == [j, i] { 0.0 } else { 8.0 };
        along(on_floor(x as f32, z as f32), [0.0, 1.0, 0.0], wall)
    });
    let line = |_| {
        // Multiples of 1/1024, so that the height is not rounded.
        let [x, z] = [0; 2].map(|_| rng.random_range(2048..CELLS * 1024) as f32 / 1024.0);
        let [across, _, ahead] = direction(rng);
        [on_floor(x, z), [across, slope * across, ahead]]
    };
    (obj, (0..side * side / 4).map(line).collect())
}
