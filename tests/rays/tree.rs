//! A mesh gives the answers of testing every triangle, to the last bit.

use kousa::{Hit, Intersect, Mesh, Packet4, Ray, Triangles};
use kousa_kit::meshes::{self, Point};
use kousa_kit::{cases, flush};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::hard::Hard;
use crate::kinds::{Kind, narrow};

struct Both {
    mesh: Mesh,
    packets: Vec<Packet4>,
}

impl Both {
    fn new(corners: &[[Point; 3]]) -> Self {
        Self {
            mesh: Mesh::new(Triangles::new(corners)).unwrap(),
            packets: Packet4::packets(corners),
        }
    }

    /// Returns how many rays hit.
    fn compare(&self, rays: &[Ray]) -> usize {
        let mut many = vec![None; rays.len()];
        let hit_count = self.mesh.intersect_many(rays, &mut many);
        assert_eq!(hit_count, many.iter().flatten().count());
        for (ray, from_many) in rays.iter().zip(many) {
            let hits = all_hits(&self.packets[..], ray);
            assert_eq!(all_hits(&self.mesh, ray), hits, "{ray:?}");
            assert_eq!(self.mesh.intersect(ray).as_ref(), hits.first(), "{ray:?}");
            assert_eq!(from_many.as_ref(), hits.first(), "{ray:?}");
            assert_eq!(self.mesh.occluded(ray), !hits.is_empty(), "{ray:?}");

            let mut seen = Vec::new();
            let accepted = self.mesh.intersect_if(ray, |hit| {
                assert!(hits.contains(hit) && !seen.contains(&hit.id));
                seen.push(hit.id);
                hit.id % 3 == 0
            });
            assert_eq!(accepted.as_ref(), hits.iter().find(|hit| hit.id % 3 == 0));
        }
        hit_count
    }
}

pub fn all_hits(scene: &(impl Intersect<f32> + ?Sized), ray: &Ray) -> Vec<Hit> {
    let mut hits = vec![Hit::default(); scene.intersect_all(ray, &mut [])];
    assert_eq!(scene.intersect_all(ray, &mut hits), hits.len());
    hits
}

#[test]
fn hard_scenes() {
    let mut hard = Hard::<f32>::new(11);
    let (rounds, mut hit_count) = (cases(1500), 0);
    for round in 0..rounds {
        // Small trees have tight boxes round single triangles, which is where padding shows.
        let count = 1 + hard.below([2, 12, 100][round % 3]);
        let mut places = vec![hard.place(); count];
        if round % 4 == 0 {
            places.fill_with(|| hard.place());
        }
        let scene: Vec<_> = places.iter().map(|&place| hard.triangle(place)).collect();
        let aims = scene.iter().zip(places).cycle().take(64);
        let rays: Vec<Ray> = aims
            .map(|(&at, place)| hard.ray_at(at, place).ray())
            .collect();
        let corners = narrow(&scene);
        hit_count += Both::new(&corners).compare(&rays);
        flush::to_zero(|| Both::new(&corners).compare(&rays));
    }
    assert!(hit_count > 8 * rounds);
}

/// Groups of rays that are alike enough to be traced together, round one that is hard.
#[test]
fn bundles_of_hard_rays() {
    let mut hard = Hard::<f32>::new(12);
    let mut rng = StdRng::seed_from_u64(12);
    for round in 0..cases(1500) {
        let (place, count) = (hard.place(), 1 + hard.below([2, 60][round % 2]));
        let scene: Vec<_> = (0..count).map(|_| hard.triangle(place)).collect();
        let middle: Ray = hard.ray_at(scene[0], place).ray();
        let spread = [0.0, 2e-7, 1e-4, 1e-2][hard.below(4)];
        let mut shake = |p: Point| p.map(|x| x * (1.0 + spread * rng.random_range(-1.0..1.0)));
        let mut rays = vec![middle; 16 + hard.below(50)];
        for ray in &mut rays[1..] {
            ray.direction = shake(ray.direction);
            if round % 3 == 0 {
                ray.origin = shake(ray.origin);
            }
            match hard.below(200) {
                0..10 => *ray = ray.skipping([0]),
                10..20 => ray.t_max = 1.0,
                20..30 => ray.t_min = 1.0,
                30 => ray.direction[hard.below(3)] = f32::NAN,
                31 => ray.origin[hard.below(3)] = f32::NAN,
                32 => ray.t_min = -1.0,
                _ => {}
            }
        }
        let both = Both::new(&narrow(&scene));
        both.compare(&rays);
        flush::to_zero(|| both.compare(&rays));
    }
}

#[test]
fn pictures_of_real_meshes() {
    let real = meshes::NAMES.into_iter().filter_map(meshes::load);
    for mesh in real.chain([meshes::ring(30)]) {
        let both = Both::new(&meshes::corners(&mesh));
        let picture = meshes::camera(&mesh.positions, 256);
        let rays: Vec<Ray> = picture.iter().map(|&[o, d]| Ray::new(o, d)).collect();
        assert!(both.compare(&rays[128 * 256 + 96..][..cases(500).clamp(64, 20_000)]) > 0);

        let rays = &rays[120 * 256..][..cases(20_000).min(20_000)];
        let mut many = vec![None; rays.len()];
        both.mesh.intersect_many(rays, &mut many);
        assert!(rays.iter().map(|ray| both.mesh.intersect(ray)).eq(many));
    }
}

#[test]
fn meshes_of_a_few_triangles() {
    for count in 0..=9 {
        let layer = |z: f32| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
        let corners: Vec<_> = (0..count).map(|z| layer(z as f32)).collect();
        let both = Both::new(&corners);
        let rays = [0.25, 2.0].map(|x| Ray::new([x, 0.25, -1.0], [0.0, 0.0, 1.0]));
        assert_eq!(both.compare(&rays), count.min(1));
        assert_eq!(both.compare(&[rays[0]; 64]), 64 * count.min(1));
        assert_eq!(both.mesh.intersect_all(&rays[0], &mut []), count);
    }
}

#[test]
fn many_copies_of_one_triangle() {
    let copies = vec![[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]; 100_000];
    let mesh = Mesh::new(Triangles::new(&copies)).unwrap();
    let ray = Ray::new([0.25, 0.25, 1.0], [0.0, 0.0, -1.0]);
    assert!(
        all_hits(&mesh, &ray)
            .iter()
            .map(|hit| hit.id)
            .eq(0..100_000)
    );
    assert_eq!(mesh.intersect(&ray).unwrap().id, 0);
}

#[test]
fn triangles_that_grow_over_the_whole_range() {
    let sizes = std::iter::successors(Some(4e17_f32), |size| Some(size / 1.1));
    let sizes: Vec<f32> = sizes.take_while(|&size| size > 1e-43).collect();
    let triangle = |&s: &f32| [[s, s, s], [s, 2.0 * s, s], [s, s, 2.0 * s]];
    let both = Both::new(&sizes.iter().map(triangle).collect::<Vec<_>>());
    let through_all = Ray::new([0.0; 3], [1.0, 1.25, 1.25]);
    assert_eq!(both.mesh.intersect_all(&through_all, &mut []), sizes.len());
    both.compare(&[through_all; 32]);

    let at_corner = |&s: &f32| Ray::new([0.0, 2.0 * s, s], [1.0, 0.0, 0.0]).within(s..=s);
    let rays: Vec<Ray> = sizes.iter().map(at_corner).take(cases(2000)).collect();
    assert_eq!(both.compare(&rays), rays.len());
}
