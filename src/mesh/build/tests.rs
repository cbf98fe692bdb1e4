//! Each node and lane of a mesh, beside its triangles in rational arithmetic.

use std::array::from_fn;

use kousa_kit::{cases, flush};
use num_rational::BigRational;
use num_traits::Zero;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::bvh::{Aabb, Contents};
use crate::geometry::{LEAF, on_either};
use crate::ray::Frame;
use crate::real::Precision;
use crate::vector::{Vector, widen};
use crate::{Build, Extent, Mesh, NO_ID, Quality, Real, Triangles};

type Exact = [BigRational; 3];

fn exact(x: f64) -> BigRational {
    BigRational::from_float(x).unwrap()
}

fn between(from: Vector, to: Vector) -> Exact {
    from_fn(|axis| exact(to[axis]) - exact(from[axis]))
}

/// `None` for a triangle that is dropped or has no area.
fn normal<T: Real>(corners: [[T; 3]; 3]) -> Option<Exact> {
    let is_allowed = |x: &T| x.magnitude() <= T::of(T::LIMIT);
    corners.iter().flatten().all(is_allowed).then_some(())?;
    let [a, b, c] = corners.map(widen);
    let (p, q) = (between(a, b), between(a, c));
    Some([(1, 2), (2, 0), (0, 1)].map(|(i, j)| &p[i] * &q[j] - &p[j] * &q[i]))
        .filter(|normal| !normal.iter().all(Zero::is_zero))
}

fn validate<T: Real>(mesh: &Mesh, triangles: &[[[T; 3]; 3]]) {
    let tree = &mesh.data.triangles;
    let contents = |leaf, numbers: &[u32]| leaf_contents(mesh, leaf, numbers, triangles);
    on_either!(tree, |bvh| bvh.validate(&contents));
    let live = triangles.iter().filter(|&&given| normal(given).is_some());
    let bounds = Extent::of(live.flatten().copied().map(widen));
    assert_eq!(mesh.bounds(), bounds.corners());
    assert!(!tree.is_double() || tree.space.radius < 1.001);
}

fn leaf_contents<T: Real>(
    mesh: &Mesh,
    index: usize,
    numbers: &[u32],
    triangles: &[[[T; 3]; 3]],
) -> Contents {
    let tree = &mesh.data.triangles;
    let (leaf, Frame { centre, scale }) = (&tree.leaves()[index], tree.space.frame);
    let mut contents = Contents::NOTHING;
    for lane in 0..LEAF {
        let given = numbers.get(lane).map(|&number| triangles[number as usize]);
        let Some(given) = given.filter(|&given| normal(given).is_some()) else {
            assert_eq!(leaf.ids[lane], NO_ID);
            continue;
        };
        let corners @ [a, b, c] = given.map(widen);
        let stored = from_fn(|corner| {
            from_fn(|axis| match tree.true_corners(index) {
                Precision::Floats(rows) => rows[axis][corner][lane].into(),
                Precision::Doubles(rows) => rows[axis][corner][lane],
            })
        });
        assert!(leaf.ids[lane] == numbers[lane] && stored == corners);
        let is_flat = |axis: usize| a[axis] == b[axis] && a[axis] == c[axis];
        let flat_sets =
            (0..8).filter(|axes| (0..3).any(|axis| axes >> axis & 1 != 0 && is_flat(axis)));
        let flat = flat_sets.map(|axes| 1 << axes).sum();
        for (k, corner) in corners.into_iter().enumerate() {
            // A subnormal may have been flushed, which the padding covers.
            let flushed = |x: f32| if x.is_normal() { x } else { 0.0 };
            let local = from_fn(|axis| ((corner[axis] - centre[axis]) * scale) as f32).map(flushed);
            assert_eq!(local, leaf.corners.map(|rows| flushed(rows[k][lane])));
            let mut own = Contents::solid(Aabb::at(local));
            own.flat = flat;
            contents = contents.union(own);
        }
    }
    contents
}

/// Slivers, upright walls, zero areas, bad coordinates and mixed scales, round one place.
fn hard<T: Real>(rng: &mut StdRng, count: usize, exponents: [i32; 2]) -> Vec<[[T; 3]; 3]> {
    let mut scale = || 2_f64.powi(rng.random_range(exponents[0]..exponents[1]));
    let (size, other) = (scale(), scale());
    let offset = [0.0, size, size * 1e4][rng.random_range(0..3)];
    let triangle = |_| {
        let [a, mut b, mut c]: [Vector; 3] =
            from_fn(|_| from_fn(|_| offset + size * rng.random_range(-1.0..1.0)));
        let axis = rng.random_range(0..3);
        match rng.random_range(0..12) {
            0 => c = b,
            1 => c = from_fn(|k| 0.5 * (a[k] + b[k])),
            2 => c = from_fn(|k| if k == axis { c[k] } else { b[k] }),
            3 | 4 => (b[axis], c[axis]) = (a[axis], a[axis]),
            5 => b[axis] = [f64::NAN, f64::INFINITY, -2.0 * T::LIMIT][rng.random_range(0..3)],
            6 => b[axis] = other,
            7 => [b, c] = [[other, other, 0.0], [2.0 * other, 2.0 * other, -0.0]],
            _ => {}
        }
        [a, b, c].map(|corner| corner.map(T::of))
    };
    (0..count).map(triangle).collect()
}

fn builds_and_refits<T: Real>(exponents: [i32; 2]) {
    let mut rng = StdRng::seed_from_u64(14);
    for round in 0..cases(36).max(3) {
        let quality = [Quality::Balanced, Quality::Quick, Quality::Thorough][round % 3];
        let build = Build::new().quality(quality).dropping_bad_triangles();
        let count = rng.random_range(0..60);
        let [first, second] = [(); 2].map(|()| hard::<T>(&mut rng, count, exponents));
        let mut mesh = Mesh::new_with(Triangles::new(&first), &build).unwrap();
        validate(&mesh, &first);
        flush::to_zero(|| mesh.refit(Triangles::new(&second), &build)).unwrap();
        validate(&mesh, &second);
    }
}

#[test]
fn float_meshes_are_valid() {
    builds_and_refits::<f32>([-20, 20]);
    builds_and_refits::<f32>([-150, 45]);
}

#[test]
fn double_meshes_are_valid() {
    builds_and_refits::<f64>([-20, 20]);
    builds_and_refits::<f64>([-290, 215]);
}
