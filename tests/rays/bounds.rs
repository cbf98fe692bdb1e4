//! Cases that only one error bound gets right, and that the seeded ones don't reach.

use kousa_kit::cases;
use kousa_kit::rays::{Hard, Point, Precision, RaySpec, Triangle, World};
use kousa_kit::vector::{along, minus, mix, scaled};
use rand::RngExt;

use crate::kinds::{judge, mesh_of};

fn in_floats(point: Point) -> Point {
    point.map(|x| f64::from(x as f32))
}

fn hits(corners: [Point; 3], rays: Vec<RaySpec>) -> usize {
    let world = World::numbered(&[corners]);
    judge::<f32>(&world.exam(rays), &mesh_of::<f32>(&world)).hits
}

#[test]
fn ranges_end_close_to_the_middle_of_a_sliver() {
    let (mut hard, mut found) = (Hard::new(31, Precision::FLOAT, Precision::FLOAT), 0);
    for _ in 0..cases(1000) {
        let [a, b, aside] = [(); 3].map(|()| in_floats(hard.point(false)));
        let c = in_floats(along(mix(a, b, 0.5), aside, hard.power(1e-6, 1e-5)));
        let ray = |_| {
            // Rays along an axis, in a tile, have the least bound, and so are sure of the thinnest.
            let (middle, direction) = (
                mix(a, b, hard.rng.random_range(0.45..0.55)),
                [0.0, 0.0, 1.0],
            );
            let target = mix(middle, c, 0.35);
            let mut ray = RaySpec::new(in_floats(along(target, direction, -0.25)), direction);
            let t = Triangle::new([a, b, c], 0)
                .crossing(&ray)
                .map_or(0.25, |at| at.t_u_v()[0]);
            let step = hard.power(3e-7, 4e-6) * [-1.0, 1.0][hard.below(2)];
            ray.range[hard.below(2)] = ((t + step) as f32).into();
            ray
        };
        found += hits([a, b, c], (0..16).map(ray).collect());
    }
    assert!(found > cases(1000) * 4, "{found}");
}

#[test]
fn rays_graze_the_edges_of_triangles_whose_weights_are_subnormal() {
    let (mut hard, mut found) = (Hard::new(32, Precision::FLOAT, Precision::FLOAT), 0);
    for _ in 0..cases(1000) {
        let size = hard.power(6e-21, 3e-20);
        let [a, b, c, origin] = [(); 4].map(|()| in_floats(scaled(hard.point(false), size)));
        let ray = |_| {
            let target = mix(a, b, hard.rng.random());
            RaySpec::new(origin, in_floats(scaled(minus(target, origin), 1.0 / size)))
        };
        found += hits([a, b, c], (0..16).map(ray).collect());
    }
    assert!(found > cases(1000) * 4, "{found}");
}

#[test]
fn a_tile_fans_out_over_a_triangle_whose_third_edge_is_subnormal() {
    for (exponent, turn) in (-124..-104).flat_map(|exponent| [0, 1, 2].map(|turn| (exponent, turn)))
    {
        let (depth, height) = (2_f64.powi(24), 2_f64.powi(exponent));
        let ends = [height + 2_f64.powi(-128), height].map(|y| [depth / 2.0, y, depth]);
        let mut corners = [[0.0; 3], in_floats(ends[0]), in_floats(ends[1])];
        corners.rotate_left(turn);
        let ray =
            |slope: f64| RaySpec::new([(0.5 - slope) * depth, height, 0.0], [slope, 0.0, 1.0]);
        let rays = [0.25, 0.75].repeat(8).into_iter().map(ray).collect();
        assert_eq!(hits(corners, rays), 16);
    }
}
