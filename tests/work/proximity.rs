//! How much work the queries do, counted and not timed.

use std::ops::ControlFlow;

use kousa_kit::meshes::{Obj, ring};

use kousa::unstable::{Step, measure};
use kousa::{Mesh, Triangles};

fn mesh_of(obj: &Obj) -> Mesh {
    Mesh::new(Triangles::indexed(&obj.positions, &obj.triangles)).unwrap()
}

#[test]
fn neighbours_need_no_exact_stage() {
    let position = |k: u32| [(k % 21) as f32, (k / 21) as f32, 0.0];
    let halves = |k: u32| [[k, k + 1, k + 22], [k, k + 22, k + 21]];
    let flat_grid = Obj {
        positions: (0..21 * 21).map(position).collect(),
        triangles: (0..21 * 20)
            .filter(|k| k % 21 != 20)
            .flat_map(halves)
            .collect(),
    };
    for obj in [flat_grid, ring(30)] {
        let mesh = mesh_of(&obj);
        let counts = measure(|| mesh.self_pairs(|_, _| ControlFlow::Continue(())));
        let undecided = counts[Step::Undecided as usize];
        assert!(undecided * 100 < obj.triangles.len(), "{undecided} pairs");
    }
}

#[test]
fn far_parts_visit_few_pairs_of_leaves() {
    let mesh = mesh_of(&ring(50));
    for far in [1e2, 1e8, 1e14, 1e16, 1e20, 1e69] {
        let mut matrix = std::array::from_fn(|at| f64::from(at % 5 == 0));
        matrix[12..15].copy_from_slice(&[0.3 * far, -0.8 * far, 0.5 * far]);
        let gap = || mesh.clearance(&mesh, Some(&matrix), f64::INFINITY).unwrap();
        let pairs = measure(|| assert!(gap().is_some()))[Step::Leaf as usize];
        assert!(pairs < 5000, "{pairs} pairs from {far:e}");
    }
}

#[test]
fn a_far_point_visits_few_leaves() {
    let mesh = mesh_of(&ring(50));
    for far in [1e2, 1e8, 1e14, 1e20, 1e69] {
        let point = [0.3 * far, -0.8 * far, 0.5 * far];
        let counts = measure(|| assert!(mesh.closest(point, f64::INFINITY).is_some()));
        let leaves = counts[Step::Leaf as usize];
        assert!(leaves < 100, "{leaves} leaves from {far:e}");
    }
}
