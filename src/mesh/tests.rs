//! The shape of the tree, and the work that rays do in it.

use std::hint::black_box;

use kousa_kit::meshes::{self, Line};

use super::Mesh;
use super::slabs::Probe;
use crate::simd::{Isa, Portable};
use crate::work::measure;
use crate::{Intersect, Packet8, Ray, Triangles};

#[test]
fn rays_along_an_axis_visit_only_the_leaves_near_them() {
    let point = |x: u8, y: u8| [x, y, x * y % 3].map(f32::from);
    let halves = |(x, y): (u8, u8)| {
        let (a, c) = (point(x, y), point(x + 1, y + 1));
        [[a, point(x + 1, y), c], [a, c, point(x, y + 1)]]
    };
    let cells = (0..64).map(|cell| (cell % 8, cell / 8));
    let field = Mesh::new(Triangles::new(&Vec::from_iter(cells.flat_map(halves)))).unwrap();
    for [x, y, z] in (0..81).map(|index| point(index % 9, index / 9)) {
        let ray = Ray::new([x, y, 5.0], [-0.0, -0.0, -1.0]);
        let [_, leaves, ..] = measure(|| assert_eq!(field.intersect(&ray).unwrap().t, 5.0 - z));
        // The boxes of eight triangles hold a grid point.
        assert!(leaves <= 8, "{leaves} leaves at ({x}, {y})");
    }
}

/// Where the maximum of two zeros may be either, a box can be entered at -0.0.
#[test]
fn an_entry_of_minus_zero_is_within_reach() {
    let ray = Ray::new([0.0; 3], [1.0, 0.0, 0.0]);
    let probe = Probe::<<Portable as Isa>::F32x8, true>::plain::<Portable>(&ray).unwrap();
    assert!(probe.reaches(-0.0, 0.0) && !probe.reaches(2.0, 1.0));
}

#[test]
fn zero_areas_and_spare_lanes_never_reach_the_slow_stages() {
    let flat = [[0.0, 0.0, 0.0], [1.0, 1.0, 0.0], [2.0, 2.0, 0.0]];
    let packets = Packet8::pack(Triangles::new(&[flat; 3])).unwrap();
    let ray = Ray::new([1.0, 1.0, 1.0], [0.0, 0.0, -1.0]);
    assert_eq!(measure(|| assert!(!packets.occluded(&ray))), [0, 1, 0, 0]);
}

#[test]
#[ignore = "prints a table for docs/performance.md"]
fn work_on_real_meshes() {
    println!(
        "| Mesh | Rays | Nodes | Packets | Undecided in 1,000 rays | Wide sums in 1,000 rays |"
    );
    println!("|---|---|---|---|---|---|");
    for name in meshes::NAMES {
        let Some(obj) = meshes::load(name) else {
            return;
        };
        let triangles = Triangles::indexed(&obj.positions, &obj.triangles);
        let (mesh, packets) = (Mesh::new(triangles).unwrap(), Packet8::pack(triangles));
        let nearest = |[o, d]: Line| mesh.intersect(&Ray::new(o, d)).map(|h| (h.t, h.normal));
        let (frame, packets) = (meshes::frame(&obj, 256, nearest), packets.unwrap());
        let print = |kind: &str, lines: &[Line], trace: &dyn Fn(Ray) -> bool| {
            let all = lines.iter().map(|&[o, d]| trace(Ray::new(o, d)));
            let counts = measure(|| _ = black_box(all.filter(|&hit| hit).count()));
            let [nodes, packets, undecided, sums] = counts.map(|n| n as f64 / lines.len() as f64);
            let (undecided, sums) = (1e3 * undecided, 1e3 * sums);
            println!(
                "| {name} | {kind} | {nodes:.1} | {packets:.1} | {undecided:.1} | {sums:.1} |"
            );
        };
        let in_tree = |ray| mesh.intersect(&ray).is_some();
        print("camera", &frame.camera, &in_tree);
        print("bounce", &frame.bounce, &in_tree);
        print("shadow", &frame.shadow, &|ray| {
            mesh.occluded(&ray.within(0.0..=1.0))
        });
        let few = meshes::camera(&obj.positions, 64);
        print("camera, no tree", &few, &|ray| {
            packets.intersect(&ray).is_some()
        });
    }
}
