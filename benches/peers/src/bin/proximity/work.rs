//! The meshes, points and poses that the entrants are given.

use std::array::from_fn;

use kousa::{Build, Mesh, Triangles};
use kousa_kit::meshes::{Obj, corners, direction, load, sphere};
pub use kousa_kit::proximity::Point;
use kousa_kit::proximity::Triangle;
use kousa_kit::vector::{along, length, minus, mix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub type Pair = [u32; 2];

pub struct Model {
    pub name: String,
    pub obj: Obj,
}

impl Model {
    pub fn load(name: &str) -> Self {
        let obj = load(name).expect("set KOUSA_DATA to the data set");
        let name = name.into();
        Self { name, obj }
    }

    /// Each vertex moved by half the mean length of an edge.
    pub fn shaken(&self) -> Self {
        let edges = corners(&self.obj)
            .into_iter()
            .map(|[a, b, _]| length(minus(a, b)));
        let step = 0.5 * edges.sum::<f32>() / self.obj.triangles.len() as f32;
        let rng = &mut StdRng::seed_from_u64(1);
        let shake = |&position| along(position, direction(rng), step);
        let obj = Obj {
            positions: self.obj.positions.iter().map(shake).collect(),
            triangles: self.obj.triangles.clone(),
        };
        let name = format!("{}, shaken", self.name);
        Self { name, obj }
    }

    /// One triangle in `one_in` left out, at random.
    pub fn holed(&self, one_in: u32) -> Self {
        let (rng, mut triangles) = (&mut StdRng::seed_from_u64(4), self.obj.triangles.clone());
        triangles.retain(|_| !rng.random_ratio(1, one_in));
        let positions = self.obj.positions.clone();
        let name = format!("{}, less 1 in {one_in}", self.name);
        Self {
            name,
            obj: Obj {
                positions,
                triangles,
            },
        }
    }

    /// Each triangle shrunk by a twentieth, so that every edge is open.
    pub fn soup(&self) -> Self {
        let shrunk = |[a, b, c]: [[f32; 3]; 3]| {
            [a, b, c].map(|p| mix(p, mix(a, mix(b, c, 0.5), 2.0 / 3.0), 0.05))
        };
        let firsts = (0..).step_by(3).take(self.obj.triangles.len());
        let obj = Obj {
            positions: corners(&self.obj).into_iter().flat_map(shrunk).collect(),
            triangles: firsts.map(|first| [first, first + 1, first + 2]).collect(),
        };
        let name = format!("{}, soup", self.name);
        Self { name, obj }
    }

    pub fn doubles(&self) -> Vec<Point> {
        self.obj
            .positions
            .iter()
            .map(|p| p.map(f64::from))
            .collect()
    }

    pub fn triangle(&self, id: u32) -> Triangle {
        self.obj.triangles[id as usize].map(|i| self.obj.positions[i as usize].map(f64::from))
    }

    pub fn mesh(&self, build: &Build<'_>) -> Mesh {
        Mesh::new_with(
            Triangles::indexed(&self.obj.positions, &self.obj.triangles),
            build,
        )
        .unwrap()
    }

    pub fn double_mesh(&self) -> Mesh {
        Mesh::new_with(
            Triangles::indexed(&self.doubles(), &self.obj.triangles),
            &Build::new(),
        )
        .unwrap()
    }

    /// Points in no order, which floats can hold: within 1% of the model's radius from its
    /// surface, and all over its box.
    pub fn points(&self, count: usize) -> [(&'static str, Vec<Point>); 2] {
        let (rng, triangles) = (&mut StdRng::seed_from_u64(2), corners(&self.obj));
        let (_, radius) = sphere(&self.obj.positions);
        let near = Vec::from_iter((0..count).map(|_| {
            let [a, b, c] = triangles[rng.random_range(0..triangles.len())];
            let on = mix(a, mix(b, c, rng.random()), rng.random::<f32>().sqrt());
            along(on, direction(rng), 0.01 * radius * rng.random::<f32>()).map(f64::from)
        }));
        let [low, high] = self.mesh(&Build::new()).bounds().unwrap();
        let mut anywhere = |axis: usize| f64::from(rng.random_range(low[axis]..high[axis]) as f32);
        let all_over = (0..count).map(|_| from_fn(&mut anywhere)).collect();
        [("near", near), ("box", all_over)]
    }

    /// Turns about the model's centre by up to `angle`, with shifts of `shift` times its radius.
    pub fn poses(&self, count: usize, angle: f64, shift: f64) -> Vec<[f64; 16]> {
        let (rng, (centre, radius)) = (&mut StdRng::seed_from_u64(3), sphere(&self.obj.positions));
        let mut pose = |_| {
            let turns: [f64; 3] = from_fn(|_| angle * rng.random_range(-1.0..=1.0));
            let turned = |point: Point| {
                (0..3).fold(point, |[x, y, z], axis| {
                    let (sin, cos) = turns[axis].sin_cos();
                    [sin * x + cos * y, z, cos * x - sin * y]
                })
            };
            let centre = centre.map(f64::from);
            let target = along(
                centre,
                direction(rng).map(f64::from),
                shift * f64::from(radius),
            );
            let [x, y, z] = from_fn(|axis| turned(from_fn(|k| f64::from(k == axis))));
            let columns = [x, y, z, minus(target, turned(centre))];
            from_fn(|at| *columns[at / 4].get(at % 4).unwrap_or(&f64::from(at == 15)))
        };
        (0..count).map(&mut pose).collect()
    }
}
