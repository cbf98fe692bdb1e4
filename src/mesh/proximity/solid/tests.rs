//! The cap's shares and series, beside their promised errors. A verdict has too much room to show those.

use kousa_kit::vector::{along, mix};
use kousa_kit::winding::winding_number;
use kousa_kit::{cases, rational};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::angle::{Facets, WIDTH};
use super::cluster::{Cluster, Clusters};
use super::tree::Triangle;
use crate::simd::{Isa, Lanes};
use crate::vector::Vector;

fn random_point(rng: &mut StdRng) -> Vector {
    [(); 3].map(|()| rng.random_range(-1.0..1.0))
}

fn true_share(triangle: Triangle, point: Vector) -> f64 {
    let crossing = rational::cross(point, [0.0, 0.0, 1.0], triangle)
        .filter(|found| found.inside_when_moved && found.t_against(0.0).is_gt());
    let count = crossing.map_or(0.0, |found| if found.front { -1.0 } else { 1.0 });
    winding_number(point, &[triangle]) - count
}

fn check_share(triangle: Triangle, point: Vector) {
    #[inline(always)]
    fn share<I: Isa>(_: I, facets: &Facets, point: Vector) -> f64 {
        facets.shares::<I::F64x8>(1, point).to_array().iter().sum()
    }
    let facets = &Facets::new(&[triangle; WIDTH]);
    let error = dispatch!(|isa| share(isa, facets, point)) - true_share(triangle, point);
    // That is the oracle's own accuracy.
    assert!(error.abs() < 1e-9, "{error:e} at {point:?} by {triangle:?}");
}

#[test]
fn a_share_is_right_beside_an_edge() {
    let rng = &mut StdRng::seed_from_u64(1);
    for _ in 0..cases(300).max(30) {
        let triangle = [(); 3].map(|()| random_point(rng));
        let on_edge = mix(triangle[0], triangle[1], rng.random());
        let away = 10_f64.powi(-rng.random_range(0..15));
        check_share(triangle, along(on_edge, random_point(rng), away));
    }
}

/// The triangle is upright but for rounding, and the point is in its plane likewise. The turns are
/// sure, but the rise has the wrong sign.
#[test]
fn a_share_is_right_where_rounding_hides_the_side() {
    let x = [-0.7642283560463617, 0.4802982046361989, -0.2656730318838404];
    let y = [
        -0.6003214899039284,
        0.37728688228351104,
        -0.2086931596635569,
    ];
    let z = [-0.6345081420150507, 0.8998126857190414, 0.15123365257883847];
    let triangle = [0, 1, 2].map(|k| [x[k], y[k], z[k]]);
    let point = [0.3331987977599431, 0.26173642619106396, 0.734487089148025];
    check_share(triangle, point);
}

#[test]
fn a_series_is_within_its_error() {
    #[inline(always)]
    fn estimate<I: Isa>(_: I, clusters: &Clusters, point: Vector) -> Option<[f32; 2]> {
        let found = clusters.estimate::<I::F64x8, I::F32x8>(point, f32::INFINITY);
        (found.near & 1 == 0).then(|| [found.shares, found.errors].map(|x| x.to_array()[0]))
    }
    let (rng, mut far) = (&mut StdRng::seed_from_u64(2), 0);
    for _ in 0..cases(300).max(100) {
        let triangles = [(); 4].map(|()| [(); 3].map(|()| random_point(rng)));
        let halves = [&triangles[..2], &triangles[2..]].map(Cluster::of_triangles);
        let clusters = &Clusters::new(&[Cluster::of_clusters(&halves)]);
        // From far enough, the rounding is more than the rest of the series.
        let (direction, reach) = (random_point(rng), 2_f64.powi(rng.random_range(0..17)));
        let point = along([0.0; 3], direction, reach);
        if let Some([share, error]) = dispatch!(|isa| estimate(isa, clusters, point)) {
            let truth: f64 = triangles.map(|one| true_share(one, point)).iter().sum();
            let is_within = (f64::from(share) - truth).abs() <= error.into();
            assert!(is_within, "{share:e} is not within {error:e} of {truth:e}");
            far += 1;
        }
    }
    assert!(far > 50);
}
