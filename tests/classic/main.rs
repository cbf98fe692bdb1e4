//! The classic routines against their own rule, worked out in rational arithmetic.

use kousa::ErrorKind;
use kousa::classic::{self, EPSILON, Intersection, Ray, Record};
use num_rational::BigRational;
use num_traits::ToPrimitive;
use rand::{RngExt, SeedableRng, rngs::StdRng};

kousa_kit::also_on_every_path!();

type Corners = [[f64; 3]; 3];
type Exact = [BigRational; 3];

const FAR: f64 = f64::INFINITY;
const UNIT: Corners = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];

fn exact(x: f64) -> BigRational {
    BigRational::from_float(x).unwrap()
}

fn minus(a: [f64; 3], b: [f64; 3]) -> Exact {
    [0, 1, 2].map(|i| exact(a[i]) - exact(b[i]))
}

fn determinant(a: &Exact, b: &Exact, c: &Exact) -> BigRational {
    let term = |i: usize, j: usize, k: usize| &a[i] * (&b[j] * &c[k] - &b[k] * &c[j]);
    term(0, 1, 2) + term(1, 2, 0) + term(2, 0, 1)
}

/// `t`, `u` and `v` by Cramer's rule, which shares no step with the binormals.
fn oracle(corners: &Corners, ray: &Ray, dist: f64) -> Option<[f64; 3]> {
    let [e1, e2, origin] = [corners[1], corners[2], ray.origin].map(|p| minus(p, corners[0]));
    let back = minus([0.0; 3], ray.direction);
    let approach = Some(determinant(&back, &e1, &e2)).filter(|x| *x >= exact(EPSILON))?;
    let [t, u, v] = [
        determinant(&origin, &e1, &e2),
        determinant(&back, &origin, &e2),
        determinant(&back, &e1, &origin),
    ]
    .map(|x| (x / &approach).to_f64().unwrap());
    let inside = u >= EPSILON && v >= EPSILON && u + v <= 1.0 - EPSILON;
    (inside && (0.0..=dist).contains(&t)).then_some([t, u, v])
}

fn down_from(x: f64, y: f64) -> Ray {
    Ray {
        origin: [x, y, 3.0],
        direction: [0.0, 0.0, -1.0],
    }
}

/// The answer that the corners and their record agree on.
fn trace(corners: &Corners, ray: &Ray, dist: f64) -> Option<Intersection> {
    let hit = classic::intersect(corners, ray, dist);
    assert_eq!(hit, Record::new(corners).unwrap().intersect(ray, dist));
    hit
}

#[test]
fn all_three_forms_follow_the_rule() {
    let mut random = StdRng::seed_from_u64(1);
    let (cases, mut hits) = (kousa_kit::cases(1500), 0);
    for _ in 0..cases {
        let mut point = || [(); 3].map(|()| f64::from(random.random_range(-1.0f32..1.0)));
        let (corners, origin, aside) = ([point(), point(), point()], point(), point());
        let centre = |i: usize| corners.iter().map(|p| p[i]).sum::<f64>() / 3.0;
        let direction = [0, 1, 2].map(|i| centre(i) + 0.2 * aside[i] - origin[i]);
        let (ray, dist) = (Ray { origin, direction }, random.random_range(0.8..2.0));
        let expected = oracle(&corners, &ray, dist);
        hits += usize::from(expected.is_some());
        let second = Record::from_origin(&corners).unwrap();
        for hit in [trace(&corners, &ray, dist), second.intersect(&ray, dist)] {
            assert_eq!(hit.is_some(), expected.is_some(), "{corners:?} {ray:?}");
            if let (Some(hit), Some([t, u, v])) = (hit, expected) {
                let errors = [hit.t - t, hit.u - u, hit.v - v];
                assert!(errors.iter().all(|x| x.abs() < 1e-9), "{hit:?}");
            }
        }
    }
    assert!(hits >= cases / 10);
}

#[test]
fn the_range_is_closed_and_the_back_is_missed() {
    let ray = down_from(0.25, 0.5);
    let hit = trace(&UNIT, &ray, 2.0).unwrap();
    assert_eq!((hit.t, hit.u, hit.v), (2.0, 0.25, 0.5));
    assert_eq!(hit.normal, [0.0, 0.0, 1.0]);
    assert_eq!(trace(&UNIT, &ray, 2.0f64.next_down()), None);
    assert_eq!(trace(&[UNIT[0], UNIT[2], UNIT[1]], &ray, FAR), None);
}

#[test]
fn the_documented_faults_are_kept() {
    assert!(trace(&UNIT, &down_from(2e-10, 0.5), FAR).is_some());
    assert_eq!(trace(&UNIT, &down_from(0.5e-10, 0.5), FAR), None);
    assert_eq!(trace(&UNIT, &down_from(0.5, 0.5), FAR), None);
    let tiny = UNIT.map(|p| p.map(|x| x * 1e-6));
    assert_eq!(trace(&tiny, &down_from(2e-7, 2e-7), FAR), None);
}

#[test]
fn zero_area_succeeds_and_is_never_hit() {
    // These lie on one line, though the cross product of their rounded edges is not zero.
    let on_a_line = [1e-3f32, 3e9, 7e10].map(|x| [1.0, 3.0, 5.0].map(|k| k * f64::from(x)));
    for corners in [[[1.0; 3]; 3], [UNIT[0], UNIT[1], UNIT[1]], on_a_line] {
        for record in [Record::new(&corners), Record::from_origin(&corners)] {
            assert_eq!(record.unwrap().normal, [0.0; 3]);
        }
    }
}

#[test]
fn a_ray_that_is_not_finite_misses() {
    for bad in [f64::NAN, FAR, -FAR] {
        for place in 0..6 {
            let mut ray = down_from(0.25, 0.25);
            [&mut ray.origin, &mut ray.direction][place / 3][place % 3] = bad;
            assert_eq!(trace(&UNIT, &ray, FAR), None, "{ray:?}");
        }
    }
    assert_eq!(trace(&UNIT, &down_from(0.25, 0.25), f64::NAN), None);
}

#[test]
fn a_bad_coordinate_is_named() {
    for bad in [f64::NAN, FAR, 2e70] {
        let corners = [UNIT[0], UNIT[1], [0.0, bad, 1.0]];
        let error = Record::new(&corners).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadCoordinate);
        assert!(error.to_string().starts_with("vertex 2: y is"), "{error}");
        let ray = down_from(0.25, 1e65);
        assert_eq!(classic::intersect(&corners, &ray, FAR), None);
    }
}

#[test]
fn a_plane_near_the_origin_is_refused_by_the_second_precomputation() {
    for height in [0.0, 1e-9] {
        let error = Record::from_origin(&UNIT.map(|[x, y, _]| [x, y, height])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains("origin"));
    }
}
