//! The tests that the study compares. All work in double, on front faces.

use kousa::classic::{self, Record};
use kousa::{Intersect, Packet4D, Ray, Side, Triangles};
use kousa_kit::vector::{cross, dot, minus, scaled};

use crate::Vector;

/// A ray's origin and direction.
pub type Line = [Vector; 2];
/// Gives `t`, `u` and `v` of a hit.
pub type Test = Box<dyn Fn(Line) -> Option<[f64; 3]>>;

pub struct Method {
    pub name: &'static str,
    pub prepare: fn([Vector; 3]) -> Test,
}

pub const BINORMALS: Method = Method {
    name: "Classic, binormals",
    prepare: |corners| classic_test(Record::new(&corners).unwrap()),
};

pub const FROM_ORIGIN: Method = Method {
    name: "Classic, from the origin",
    prepare: |[v0, v1, v2]| {
        let inverse = 1.0 / dot(cross(v0, v1), v2);
        let binormals = [cross(v2, v0), cross(v0, v1)];
        with_binormals([v0, v1, v2], binormals.map(|b| scaled(b, inverse)))
    },
};

pub const INVERSE: Method = Method {
    name: "Classic, inverse matrix",
    prepare: |[v0, v1, v2]| {
        let (e1, e2) = (minus(v1, v0), minus(v2, v0));
        let [u, v, _] = invert([e1, e2, cross(e1, e2)]);
        with_binormals([v0, v1, v2], [u, v])
    },
};

pub const MOLLER_TRUMBORE: Method = Method {
    name: "Möller-Trumbore",
    prepare: |[v0, v1, v2]| {
        let (e1, e2) = (minus(v1, v0), minus(v2, v0));
        Box::new(move |[origin, direction]| {
            let (p, s) = (cross(direction, e2), minus(origin, v0));
            let (determinant, q) = (dot(e1, p), cross(s, e1));
            let [t, u, v] = [dot(e2, q), dot(s, p), dot(direction, q)].map(|x| x / determinant);
            let hit = determinant > 0.0 && t >= 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0;
            hit.then_some([t, u, v])
        })
    },
};

pub const KOUSA: Method = Method {
    name: "Kousa",
    prepare: |corners| {
        let packet = Packet4D::pack(Triangles::new(&[corners])).unwrap()[0];
        Box::new(move |[origin, direction]| {
            let hit = packet.intersect(&Ray::new(origin, direction).culling(Side::Back))?;
            Some([hit.t, hit.u, hit.v])
        })
    },
};

pub const ALL: [Method; 5] = [BINORMALS, FROM_ORIGIN, INVERSE, MOLLER_TRUMBORE, KOUSA];

fn classic_test(record: Record) -> Test {
    Box::new(move |[origin, direction]| {
        let hit = record.intersect(&classic::Ray { origin, direction }, f64::INFINITY)?;
        Some([hit.t, hit.u, hit.v])
    })
}

fn with_binormals(corners: [Vector; 3], [binormal_u, binormal_v]: [Vector; 2]) -> Test {
    classic_test(Record {
        binormal_u,
        binormal_v,
        ..Record::new(&corners).unwrap()
    })
}

/// The rows of the inverse of the matrix with these columns, by Gauss-Jordan with pivoting.
fn invert(columns: [Vector; 3]) -> [Vector; 3] {
    let mut rows = [0, 1, 2].map(|row| {
        let identity = [0, 1, 2].map(|column| f64::from(column == row));
        [columns.map(|column| column[row]), identity]
    });
    for step in 0..3 {
        let largest = (step..3).max_by_key(|&row| rows[row][0][step].abs().to_bits());
        rows.swap(step, largest.unwrap());
        let pivot = rows[step].map(|half| scaled(half, 1.0 / rows[step][0][step]));
        rows = rows.map(|row| [0, 1].map(|i| minus(row[i], scaled(pivot[i], row[0][step]))));
        rows[step] = pivot;
    }
    rows.map(|row| row[1])
}
