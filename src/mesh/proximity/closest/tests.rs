//! The estimates in floats, beside the true distances.

use kousa_kit::cases;
use kousa_kit::proximity::distance;
use kousa_kit::vector::mix;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::Triangles;
use crate::simd::Portable;
use crate::vector::widen;

/// Two needles from corner to corner of a box, and a point near them, have the largest errors.
#[test]
fn an_estimate_is_within_its_error() {
    let rng = &mut StdRng::seed_from_u64(1);
    for _ in 0..cases(2000).max(2000) {
        let mut near = |at: f64| [(); 3].map(|()| at + rng.random_range(-0.02..0.02));
        let triangle = [near(-0.97), near(0.97), near(0.97)];
        let point = mix(triangle[0], triangle[1], rng.random_range(0.5..1.0));
        let triangle = triangle.map(|corner| corner.map(|x| x as f32));
        let mesh = &*Mesh::new(Triangles::new(&[triangle])).unwrap().data;

        let mut search = PointSearch::default();
        let query = search.start(mesh, point, f64::INFINITY).unwrap();
        let visit = |leaf| search.visit(Portable, &mesh.triangles, leaf);
        let tree = mesh.triangles.tree().unwrap();
        tree.leaves_near::<Portable>(&query, visit);

        let truth = distance(point, triangle.map(widen)) / search.unit;
        let range = f64::from(search.candidates[0].at_least)..=f64::from(search.at_most);
        assert!(range.contains(&truth), "{point:?} from {triangle:?}");
    }
}
