//! The triangles and rays that the methods are timed on.

use kousa::{Intersect, Packet8, Ray, Triangles};
use kousa_kit::meshes::{self, Line, Obj, Point, direction, sphere};
use kousa_kit::vector::{along, cross, dot, length, minus, unit};
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// Tests of a ray against a triangle in one run: too many branches for a predictor to learn.
const TESTS: usize = 1 << 20;
/// Neighbouring rays come in runs of this many.
const RUN: usize = 16;
/// So that a method with a tree is timed on more than a few paths through it.
const LEAST_RAYS: usize = 512;
const PICTURE_SIDE: usize = 512;

/// One ray, and the run of triangles that it meets.
#[repr(C)]
pub struct Job {
    line: Line,
    first: u32,
    count: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rays {
    Neighbouring,
    Scattered,
}

impl Rays {
    pub const BOTH: [Self; 2] = [Self::Neighbouring, Self::Scattered];

    pub fn name(self) -> &'static str {
        match self {
            Self::Neighbouring => "neighbouring",
            Self::Scattered => "scattered",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    /// Each ray against this many triangles.
    Sweep(usize),
    /// The same, with the triangles in random order, so that no packet is compact.
    Shuffled(usize),
    /// Each ray against eight triangles out of 4,096. Half the rays hit.
    Leaf,
}

impl Case {
    pub const ALL: [Self; 4] = [
        Self::Sweep(256),
        Self::Sweep(4096),
        Self::Sweep(262_144),
        Self::Leaf,
    ];

    pub fn name(self) -> String {
        match self {
            Self::Sweep(count) => count.to_string(),
            Self::Shuffled(count) => format!("{count}, shuffled"),
            Self::Leaf => "leaf".into(),
        }
    }
}

pub struct Work {
    pub triangles: Vec<[Point; 3]>,
    pub jobs: Vec<Job>,
}

impl Work {
    pub fn new(mesh: &Obj, case: Case, rays: Rays) -> Self {
        let rng = &mut StdRng::seed_from_u64(2);
        match case {
            Case::Sweep(count) => sweep(patch(mesh, count), rays, 2 * RUN, rng),
            Case::Shuffled(count) => {
                let mut work = sweep(patch(mesh, count), rays, LEAST_RAYS, rng);
                work.triangles.shuffle(rng);
                work
            }
            Case::Leaf => leaves(patch(mesh, 4096), rays, rng),
        }
    }

    /// The triangles that all the jobs meet.
    pub fn tests(&self) -> usize {
        self.jobs.iter().map(|job| job.count as usize).sum()
    }
}

/// The real meshes if `KOUSA_DATA` is set, and a built-in one if not.
pub fn meshes() -> Vec<(&'static str, Obj)> {
    let load = |name| Some((name, meshes::load(name)?));
    let real: Option<Vec<_>> = meshes::NAMES.into_iter().map(load).collect();
    real.unwrap_or_else(|| vec![("ring", meshes::ring(64))])
}

/// The `count` triangles nearest to one in the middle of the file, in the file's order. A mesh
/// that has too few is copied.
fn patch(mesh: &Obj, count: usize) -> Vec<[Point; 3]> {
    let all = match count <= mesh.triangles.len() {
        true => meshes::corners(mesh),
        false => meshes::corners(&meshes::crowd(mesh, count)),
    };
    let distance = |index: usize| length(minus(all[index][0], all[all.len() / 2][0])).to_bits();
    let mut order = Vec::from_iter(0..all.len());
    order.sort_by_cached_key(|&index| distance(index));
    order[..count].sort_unstable();
    order[..count].iter().map(|&index| all[index]).collect()
}

fn sweep(triangles: Vec<[Point; 3]>, rays: Rays, least: usize, rng: &mut StdRng) -> Work {
    let points = triangles.as_flattened();
    let (centre, radius) = sphere(points);
    let wanted = (TESTS / triangles.len()).max(least);
    let picture = meshes::camera(points, PICTURE_SIDE);
    let mut lines = Vec::new();
    while lines.len() < wanted {
        if rays == Rays::Neighbouring {
            // From the middle of the picture, where the triangles are.
            let mut middle = || rng.random_range(PICTURE_SIDE / 4..3 * PICTURE_SIDE / 4);
            lines.extend(&picture[middle() * PICTURE_SIDE + middle()..][..RUN]);
        } else {
            let origin = along(centre, direction(rng), 2.0 * radius);
            let target = along(centre, direction(rng), 0.4 * radius);
            lines.push([origin, unit(minus(target, origin))]);
        }
    }
    let (first, count) = (0, triangles.len() as u32);
    let jobs = lines.into_iter().map(|line| Job { line, first, count });
    Work {
        jobs: jobs.collect(),
        triangles,
    }
}

fn leaves(mut triangles: Vec<[Point; 3]>, rays: Rays, rng: &mut StdRng) -> Work {
    group(&mut triangles);
    let packets = Packet8::pack(Triangles::new(&triangles)).unwrap();
    let run = if rays == Rays::Neighbouring { RUN } else { 1 };
    let (mut jobs, mut hits) = (Vec::new(), 0);
    while jobs.len() < TESTS / 16 {
        let leaf = rng.random_range(0..packets.len());
        let corners = &triangles[8 * leaf..][..8];
        let (centre, radius) = sphere(corners.as_flattened());
        // From the front, so that methods that cull meet about the same hits as the others.
        let [a, b, c] = corners[0];
        let (normal, away) = (cross(minus(b, a), minus(c, a)), direction(rng));
        let origin = along(centre, away, dot(away, normal).signum() * 20.0 * radius);
        let (start, across) = (along(centre, direction(rng), 0.5 * radius), direction(rng));
        let lines = (0..run).map(|step| {
            let target = along(start, across, radius * step as f32 / RUN as f32);
            [origin, unit(minus(target, origin))]
        });
        let hit = |line: &Line| packets[leaf].occluded(&Ray::new(line[0], line[1]));
        let found = lines.clone().filter(hit).count();
        let evens_out = (2 * hits > jobs.len()) == (2 * found < run);
        if evens_out || (2 * hits).abs_diff(jobs.len()) < 256 {
            let (first, count) = (8 * leaf as u32, 8);
            jobs.extend(lines.map(|line| Job { line, first, count }));
            hits += found;
        }
    }
    Work { triangles, jobs }
}

/// Reorders triangles so that each eight lie together, as in a tree's leaves.
fn group(triangles: &mut [[Point; 3]]) {
    if triangles.len() > 8 {
        let extent = |axis: usize| {
            let all = triangles.iter().map(|corners| corners[0][axis]);
            all.clone().fold(f32::MIN, f32::max) - all.fold(f32::MAX, f32::min)
        };
        let axis = (0..3).max_by_key(|&axis| extent(axis).to_bits()).unwrap();
        triangles.sort_by(|a, b| a[0][axis].total_cmp(&b[0][axis]));
        let (low, high) = triangles.split_at_mut(triangles.len() / 2);
        group(low);
        group(high);
    }
}
