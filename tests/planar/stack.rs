//! Every call fits a fiber's stack.

use kousa_kit::shapes::*;

use crate::c::{self, Layer, Shape};

/// The promise is 64 KB. This leaves the rest to the caller, and to the deeper recursion of shapes
/// too large for a test: each eightfold growth adds a level of under 1 KB to each BVH.
const STACK_BYTES: usize = 48 << 10;

#[test]
fn every_call_fits_a_small_stack() {
    // Spirals descend to the leaves of both trees, and combs go on to the sweep.
    let points = kousa_kit::cases(40_000).max(1000);
    let pairs = [hard::spirals(points, 2000, 0.0), hard::combs(2000, 0.0)];
    let covers = hard::covers(2000);
    let calls = move || {
        for [a, b] in pairs {
            assert_eq!(c::polygons_overlap(&a, &b), TOUCHING);
            assert!(c::polygons_intersect(&a, &b) && c::polygons_intersect(&a[..30], &a[..9]));
            assert_eq!(c::polygon_locate(&a, a[9], true), ON_BOUNDARY);
            let shapes = [&a, &b].map(|ring| Shape::new(&Geometry::ring(ring.clone())));
            assert!(shapes[0].intersects(&shapes[1]) && shapes[0].covers(&shapes[0]));
            assert_eq!(shapes[0].overlap(&shapes[1]), TOUCHING);
            assert_eq!(shapes[0].locate_many(&b, &mut vec![0; b.len()]), 0);
            assert_eq!(c::pairs(&shapes, OVERLAPPING), []);
            let found = Layer::new(&shapes).query(c::INTERIORS_MEET, &shapes[1..]);
            assert_eq!(found, [(1, 0)]);

            // A line through a knot needs wide integers, at the bottom of the recursion.
            let bow = [[-5.0, 0.0], [-3.0, 2.0], [-3.0, 0.0], [-5.0, 2.0]];
            let knotted = Shape::try_new(0, &[&a[..], &bow].concat(), &[a.len(), 4]).unwrap();
            let line = Shape::try_new(1, &[[-5.0, 1.0], [-3.0, 1.0]], &[2]).unwrap();
            assert!(knotted.covers(&line));

            // As many parts as points, for the sorts.
            let dots = b.chunks(1).map(|dot| Shape::try_new(2, dot, &[1]).unwrap());
            let layer = Layer::new(&Vec::from_iter(dots));
            assert_eq!(layer.locate(&b[7..8]), [7]);
            assert_eq!(layer.query(c::COVERED_BY, &shapes[1..]).len(), b.len());
            assert!(Shape::try_new(1, &b, &vec![1; b.len()]).is_ok());
        }
        for [a, b] in covers {
            assert!(Shape::new(&a).covers(&Shape::new(&b)));
        }
        assert!(Shape::try_new(0, &[[f64::NAN; 2]], &[1]).is_err());
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(calls).unwrap().join().unwrap();
}
