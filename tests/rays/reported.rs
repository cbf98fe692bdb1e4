//! Inputs of kinds that users of other libraries have reported.

use kousa::{Intersect, Mesh, Ray, Triangles};

use crate::kinds::{Kind, for_each_kind};
use crate::number::{Number, narrow};

for_each_kind!(
    a_ray_at_an_apex_hits,
    a_nearly_coplanar_segment_misses,
    a_shared_edge_counts_twice_or_once,
    tiny_cubes_are_hit,
);

/// The cube from 0 to `side`, facing outward.
pub fn cube(side: f64) -> Vec<[[f64; 3]; 3]> {
    let faces = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    let corner = |n: u8| [n & 1, n >> 1 & 1, n >> 2].map(|bit| f64::from(bit) * side);
    let halves = faces
        .into_iter()
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    halves.map(|triangle| triangle.map(corner)).collect()
}

fn ray<T: Number>(origin: [f64; 3], direction: [f64; 3]) -> Ray<T> {
    Ray::new(origin.map(T::of), direction.map(T::of))
}

fn a_ray_at_an_apex_hits<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let ring = [
        [6.0, 4.0, 4.8],
        [5.6, 5.4, 4.2],
        [3.8, 6.3, 4.9],
        [4.7, 4.4, 6.2],
    ];
    let (apex, opposite) = ([5.4, 5.6, 5.6], [-5.0; 3]);
    let faces = (0..4).map(|i| (ring[i], ring[(i + 1) % 4]));
    let faces: Vec<_> = faces
        .flat_map(|(p, q)| [[p, q, apex], [q, p, opposite]])
        .collect();
    let (packets, ray) = (P::packets(&narrow(&faces)), ray([0.0; 3], apex));
    let hit = packets.intersect(&ray).unwrap();
    let [t, u, v]: [f64; 3] = [hit.t, hit.u, hit.v].map(Into::into);
    assert!(
        (t - 1.0).abs().max(u).max(1.0 - v) <= 16.0 * P::Real::PRECISION.epsilon,
        "{hit:?}"
    );
    assert_eq!(packets.intersect_all(&ray, &mut []), 4);
    assert_eq!(packets.intersect_all(&ray.crossing_once(), &mut []), 1);
}

fn a_nearly_coplanar_segment_misses<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let packets = P::packets(&narrow(&[[
        [0.1, 0.2, 0.7],
        [0.6, 0.1, 0.3],
        [0.2, 0.7, 0.1],
    ]]));
    let [from, to] =
        [[0.5, 0.9, -0.4], [1.0, 0.1, -0.1]].map(|p| p.map(|x| P::Real::PRECISION.rounded(x)));
    let mut segment = ray(from, std::array::from_fn(|axis| to[axis] - from[axis]));
    segment.t_max = P::Real::of(1.0);
    assert_eq!(packets.intersect(&segment), None);
}

fn a_shared_edge_counts_twice_or_once<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let square = P::packets(&narrow(&cube(1.0)[..2]));
    let ray = ray([0.5, 0.5, 1.0], [0.0, 0.0, -1.0]);
    assert_eq!(square.intersect_all(&ray, &mut []), 2);
    assert_eq!(square.intersect_all(&ray.crossing_once(), &mut []), 1);
}

fn tiny_cubes_are_hit<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    for side in [1e-6, 1e-12] {
        let ray = ray([side / 2.0, side / 2.0, 3.0 * side], [0.0, 0.0, -1.0]);
        let hit = P::packets(&narrow(&cube(side))).intersect(&ray).unwrap();
        assert!((hit.t.into() / side - 2.0).abs() <= 16.0 * P::Real::PRECISION.epsilon);
        assert_eq!(hit.normal.map(Into::into), [0.0, 0.0, 1.0]);
    }
}

#[test]
fn rays_in_the_planes_of_a_cubes_sides_hit_its_top() {
    for shift in [0.0, 200_000.0] {
        let moved = |p: [f32; 3]| p.map(|x| x + shift);
        let cube: Vec<_> = narrow(&cube(2.0)).iter().map(|t| t.map(moved)).collect();
        let mesh = Mesh::new(Triangles::new(&cube)).unwrap();
        for origin in [[0.0, 1.0, 5.0], [2.0, 1.0, 5.0]] {
            let hit = mesh.intersect(&Ray::new(moved(origin), [0.0, 0.0, -1.0]));
            assert_eq!(hit.map(|hit| hit.t), Some(3.0));
        }
    }
}
