//! How fast rays are in the trees: at each quality, and after a refit. Each call takes one ray.

use kousa::{Build, Intersect, Mesh, Quality, Ray};
use kousa_kit::meshes::{self, Line, Obj, Point};
use kousa_kit::race::{Timing, geometric_mean, race};
use kousa_peers::embree::{self, Mode, Scene};

use crate::{QUALITIES, built, heading, mesh, triangles};

const SIDE: usize = 256;
const ROUNDS: usize = 7;

/// Rays of one kind. Shadow rays end at `t = 1`, and ask for any hit.
struct Rays {
    ours: Vec<Ray>,
    theirs: Vec<embree::Ray>,
    any: bool,
}

impl Rays {
    /// Camera, bounce and shadow rays.
    fn of_frame(obj: &Obj, mesh: &Mesh) -> [Self; 3] {
        let nearest = |[o, d]: Line| {
            mesh.intersect(&Ray::new(o, d))
                .map(|hit| (hit.t, hit.normal))
        };
        let frame = meshes::frame(obj, SIDE, nearest);
        [
            (frame.camera, false),
            (frame.bounce, false),
            (frame.shadow, true),
        ]
        .map(|(lines, any)| {
            let far = if any { 1.0 } else { f32::INFINITY };
            Self {
                ours: lines
                    .iter()
                    .map(|&[o, d]| Ray::new(o, d).within(0.0..=far))
                    .collect(),
                theirs: lines
                    .iter()
                    .map(|&line| embree::Ray::new(line, 0.0, far))
                    .collect(),
                any,
            }
        })
    }

    fn in_mesh(&self, mesh: &Mesh) -> usize {
        let hits = |ray: &&Ray| {
            if self.any {
                mesh.occluded(ray)
            } else {
                mesh.intersect(ray).is_some()
            }
        };
        self.ours.iter().filter(hits).count()
    }

    fn in_scene(&self, scene: &Scene) -> usize {
        let hits = |ray: &&embree::Ray| {
            if self.any {
                scene.occluded(ray)
            } else {
                scene.intersect(ray)
            }
        };
        self.theirs.iter().filter(hits).count()
    }
}

/// The geometric mean, over the kinds of rays, of one entrant's speed over another's.
fn ratio(kinds: &[Vec<Timing>], entrant: usize, baseline: usize) -> f64 {
    geometric_mean(&Vec::from_iter(
        kinds
            .iter()
            .map(|timings| timings[entrant].speed_up(&timings[baseline])),
    ))
}

fn hits(kinds: &[Vec<Timing>], entrant: usize) -> usize {
    kinds.iter().map(|timings| timings[entrant].hits).sum()
}

pub fn rays() {
    heading(
        "Rays at each quality",
        &[
            "Mesh",
            "Quick over balanced",
            "Thorough over balanced",
            "Thorough over Embree's high",
            "Hits: ours, Embree's",
        ],
    );
    for name in meshes::NAMES.into_iter().chain(["crowd"]) {
        let obj = mesh(name);
        let [quick, balanced, thorough] = QUALITIES.map(|(quality, _)| built(&obj, quality));
        let high = Scene::new(&obj, Mode::HighQuality);
        let kinds = Rays::of_frame(&obj, &balanced).map(|rays| {
            race(
                ROUNDS,
                &mut [
                    &mut || rays.in_mesh(&quick),
                    &mut || rays.in_mesh(&balanced),
                    &mut || rays.in_mesh(&thorough),
                    &mut || rays.in_scene(&high),
                ],
            )
        });
        assert!(hits(&kinds, 0) == hits(&kinds, 1) && hits(&kinds, 1) == hits(&kinds, 2));
        println!(
            "| {name} | {:.2} | {:.2} | {:.2} | {}, {} |",
            ratio(&kinds, 0, 1),
            ratio(&kinds, 2, 1),
            ratio(&kinds, 2, 3),
            hits(&kinds, 2),
            hits(&kinds, 3)
        );
    }
}

pub fn decay() {
    heading(
        "Rays after a refit",
        &["Mesh", "Motion", "Speed over a new mesh's", "Hits"],
    );
    let motions = [
        ("turned by 30°", 30.0, 0.0),
        ("twisted by 30°", 0.0, 30.0),
        ("twisted by 180°", 0.0, 180.0),
        ("twisted by 720°", 0.0, 720.0),
    ];
    for name in ["elephant", "house"] {
        let rest = mesh(name);
        for (motion, turn, twist) in motions {
            let moved = Obj {
                positions: twisted(&rest.positions, turn, twist),
                triangles: rest.triangles.clone(),
            };
            let (mut refitted, new) = (
                built(&rest, Quality::Balanced),
                built(&moved, Quality::Balanced),
            );
            refitted.refit(triangles(&moved), &Build::new()).unwrap();
            let kinds = Rays::of_frame(&moved, &new).map(|rays| {
                race(
                    3,
                    &mut [&mut || rays.in_mesh(&refitted), &mut || rays.in_mesh(&new)],
                )
            });
            assert_eq!(hits(&kinds, 0), hits(&kinds, 1));
            println!(
                "| {name} | {motion} | {:.2} | {} |",
                ratio(&kinds, 0, 1),
                hits(&kinds, 0)
            );
        }
    }
}

/// About the upright axis: by `turn` degrees, and by `twist` more over the bounding sphere's height.
fn twisted(positions: &[Point], turn: f32, twist: f32) -> Vec<Point> {
    let (centre, radius) = meshes::sphere(positions);
    let moved = |position: &Point| {
        let [x, y, z] = [0, 1, 2].map(|axis| position[axis] - centre[axis]);
        let (sin, cos) = (turn + twist * y / (2.0 * radius)).to_radians().sin_cos();
        [cos * x + sin * z, y, cos * z - sin * x]
    };
    positions.iter().map(moved).collect()
}
