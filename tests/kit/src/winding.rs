//! The generalised winding number, as the plain sum of every triangle's solid angle.

use std::collections::HashMap;
use std::f64::consts::TAU;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{FromPrimitive, ToPrimitive};

use crate::proximity::{Point, Triangle};
use crate::vector::{cross, dot, length, minus};

/// The point must be on no triangle that has an area.
pub fn winding_number(point: Point, triangles: &[Triangle]) -> f64 {
    let half_angle = |&triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| minus(corner, point));
        let (la, lb, lc) = (length(a), length(b), length(c));
        let (size, rise) = (la * lb * lc, dot(a, cross(b, c)));
        let run = size + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb;
        match rise.abs().max(run) > 1e-6 * size {
            true => rise.atan2(run),
            false => half_angle_in_integers(point, triangle),
        }
    };
    triangles.iter().map(half_angle).sum::<f64>() / TAU
}

fn half_angle_in_integers(point: Point, triangle: Triangle) -> f64 {
    let whole = |x: f64| BigInt::from_f64(x * 2_f64.powi(500)).unwrap();
    let [a, b, c] = triangle.map(|corner| [0, 1, 2].map(|k| whole(corner[k]) - whole(point[k])));
    let dot = |p: &[BigInt; 3], q: &[BigInt; 3]| (0..3).map(|k| &p[k] * &q[k]).sum::<BigInt>();
    let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &b[i] * &c[j] - &b[j] * &c[i]);
    let (rise, [la, lb, lc]) = (dot(&a, &normal), [&a, &b, &c].map(|p| dot(p, p).sqrt()));
    if rise == BigInt::ZERO {
        return 0.0;
    }
    let size = &la * &lb * &lc;
    let run = &size + dot(&a, &b) * lc + dot(&b, &c) * la + dot(&c, &a) * lb;
    let [rise, run] = [rise, run].map(|x| BigRational::new_raw(x, size.clone()).to_f64().unwrap());
    rise.atan2(run)
}

/// For each edge, the triangles that have it, and whether each runs along it from its lower end.
pub fn edge_uses(triangles: &[Triangle]) -> Vec<Vec<(usize, bool)>> {
    let mut uses = HashMap::<_, Vec<_>>::new();
    for (number, triangle) in triangles.iter().enumerate() {
        let [a, b, c] = triangle.map(|corner| corner.map(|x| (x + 0.0).to_bits()));
        if a != b && b != c && c != a {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let edge = (from.min(to), from.max(to));
                uses.entry(edge).or_default().push((number, from < to));
            }
        }
    }
    uses.into_values().collect()
}

/// Winds alike the neighbours across each edge that only they share, the way that most of their
/// area is. Returns the triangles' numbers in each group of such neighbours.
pub fn wind_alike(triangles: &mut [Triangle]) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); triangles.len()];
    for uses in edge_uses(triangles) {
        if let [(a, a_rises), (b, b_rises)] = uses[..] {
            neighbours[a].push((b, a_rises == b_rises));
            neighbours[b].push((a, a_rises == b_rises));
        }
    }
    let (mut is_reversed, mut groups) = (vec![None; triangles.len()], Vec::new());
    for first in 0..triangles.len() {
        let (mut waiting, mut group, mut balance) = (vec![(first, false)], Vec::new(), 0.0);
        while let Some((number, reversed)) = waiting.pop() {
            if is_reversed[number].is_none() {
                is_reversed[number] = Some(reversed);
                group.push(number);
                let [a, b, c] = triangles[number];
                let area = length(cross(minus(b, a), minus(c, a)));
                balance += if reversed { -area } else { area };
                let beside = neighbours[number].iter();
                waiting.extend(beside.map(|&(other, differs)| (other, reversed != differs)));
            }
        }
        for &number in &group {
            if is_reversed[number] != Some(balance < 0.0) {
                triangles[number].swap(1, 2);
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}
