//! Each node and leaf of a scene, beside its instances in rational arithmetic.

use std::array::from_fn;

use num_rational::BigRational;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::bvh::Contents;
use crate::{Build, Instance, Mesh, Quality, Scene, Triangles};

fn exact(x: f32) -> BigRational {
    BigRational::from_float(x).unwrap()
}

#[test]
fn scenes_are_valid_and_each_box_holds_its_instance() {
    let mut rng = StdRng::seed_from_u64(22);
    let qualities = [Quality::Balanced, Quality::Quick, Quality::Thorough];
    for (count, quality) in [0, 1, 2, 17, 40, 300].into_iter().zip(qualities.repeat(2)) {
        let offset = [0.0, 1e5][count % 2];
        let triangles: [[[f32; 3]; 3]; 2] =
            from_fn(|_| from_fn(|_| from_fn(|_| offset + rng.random::<f32>())));
        let mesh = Mesh::new(Triangles::new(&triangles)).unwrap();
        let matrices = Vec::from_iter((0..count).map(|_| {
            let [size, shift] = [(); 2].map(|()| 2_f32.powi(rng.random_range(-20..20)));
            from_fn(|entry| match entry {
                15 => 1.0,
                _ if entry % 4 == 3 => 0.0,
                ..12 => size * rng.random_range(-1.0..1.0),
                _ => shift * rng.random_range(-1.0..1.0),
            })
        }));
        let instances = Vec::from_iter(matrices.iter().map(|&matrix| Instance::new(&mesh, matrix)));
        let scene = Scene::new_with(&instances, &Build::new().quality(quality)).unwrap();
        let bvh = scene.instances.bvh();
        assert_eq!(bvh.count(), count);
        bvh.validate(&|leaf, numbers| {
            let placed = &bvh.leaves()[leaf];
            assert_eq!(numbers, [placed.index]);
            let (matrix, bounds) = (matrices[placed.index as usize], placed.bounds);
            for (corner, axis) in (0..18).map(|k| (triangles.as_flattened()[k / 3], k % 3)) {
                let terms = (0..3).map(|k| exact(matrix[4 * k + axis]) * exact(corner[k]));
                let x = terms.sum::<BigRational>() + exact(matrix[12 + axis]);
                assert!(exact(bounds.low[axis]) <= x && x <= exact(bounds.high[axis]));
            }
            Contents::solid(bounds)
        });
    }
}
