//! Trapezoids that cover any ring once: concave, with bridges to holes, or crossing itself.
//!
//! This is the subdivision of Preparata's trapezoid method, which needs no sorted sweep line and so
//! has no degenerate cases:
//!
//! ```text
//! decompose(region, the edges inside it):
//!     no edges:                    the region is a trapezoid, if the ring winds round it
//!     one runs clear across it:    decompose what is below that, and what is above
//!     otherwise:                   decompose what is left of the median end, and what is right
//! ```
//!
//! The fill is by the non-zero rule. That holds the even-odd fill, so the order suits both.

use crate::Result;
use crate::memory::{self, TryGrow};
use crate::paint::budget::Spend;
use crate::paint::geometry::{Vector, between, length, max, min, minus, quad_turn};

/// An edge, with its left end first. The third coordinate is only carried along.
#[derive(Clone, Copy)]
struct Edge {
    left: Vector,
    right: Vector,
    /// 1 if the ring runs to the right here, and -1 if to the left.
    winding: i32,
    /// The corner of the ring that it starts at.
    number: u32,
}

impl Edge {
    /// The ends of the part between two limits.
    fn within(&self, limits: [f64; 2]) -> [Vector; 2] {
        let end = |end: Vector, x: f64| if x == end[0] { end } else { self.at(x) };
        let (left, right) = (max(self.left[0], limits[0]), min(self.right[0], limits[1]));
        [end(self.left, left), end(self.right, right)]
    }

    fn at(&self, x: f64) -> Vector {
        // Exact at both ends, so that a divider's height above itself is zero.
        if x == self.right[0] {
            return self.right;
        }
        let t = (x - self.left[0]) / (self.right[0] - self.left[0]);
        let [_, y, z] = between(self.left, self.right, t);
        [x, y, z]
    }
}

struct Region {
    limits: [f64; 2],
    floor: Option<Edge>,
    roof: Option<Edge>,
    /// How often the ring winds round the points just above the floor.
    winding: i32,
    edges: Vec<Edge>,
}

/// A part of a ring's fill.
pub(crate) struct Trapezoid {
    /// From the lower left, turning left.
    pub(crate) corners: [Vector; 4],
    /// The ring's edges that it lies between.
    pub(crate) edges: [u32; 2],
    /// How often the ring winds round it.
    pub(crate) winding: i32,
}

/// The least and the most that some rings wind round a point.
#[derive(Default)]
pub(crate) struct Windings([i32; 2]);

impl Windings {
    pub(crate) fn add(&mut self, winding: i32) {
        self.0 = [self.0[0].min(winding), self.0[1].max(winding)];
    }

    /// Counts a ring's trapezoids, but not those that rounding alone may have made.
    pub(crate) fn add_ring(&mut self, ring: &[Vector], slack: f64, spend: Spend) -> Result<()> {
        decompose(ring, slack, spend, &mut |tile| {
            if quad_turn(tile.corners) > slack * length(minus(tile.corners[1], tile.corners[0])) {
                self.add(tile.winding);
            }
            Ok(())
        })
    }

    /// Whether each winds once round all of its fill, and always the same way.
    pub(crate) fn are_simple(&self) -> bool {
        self.0[1] - self.0[0] <= 1
    }
}

/// A point with this axis last, so that a plane which faces along it is seen face-on.
pub(crate) fn facing_z(axis: usize, point: Vector) -> Vector {
    [1, 2, 3].map(|k| point[(axis + k) % 3])
}

/// Undoes [`facing_z`].
pub(crate) fn facing_axis(axis: usize, point: Vector) -> Vector {
    facing_z((4 - axis) % 3, point)
}

/// Calls `visit` with each trapezoid, and `spend` with the steps taken. Those no wider than
/// `slack` are left out.
pub(crate) fn decompose(
    ring: &[Vector],
    slack: f64,
    spend: Spend,
    visit: &mut dyn FnMut(Trapezoid) -> Result<()>,
) -> Result<()> {
    let edges = (0..ring.len()).map(|k| {
        let (a, b) = (ring[k], ring[(k + 1) % ring.len()]);
        let (left, right, winding) = if a[0] < b[0] { (a, b, 1) } else { (b, a, -1) };
        Edge {
            left,
            right,
            winding,
            number: k as u32,
        }
    });
    let plane = Region {
        limits: [f64::NEG_INFINITY, f64::INFINITY],
        floor: None,
        roof: None,
        winding: 0,
        edges: memory::collected(edges)?,
    };
    let mut regions = memory::collected([plane])?;
    let mut ends = Vec::new();
    while let Some(region) = regions.pop() {
        spend(4 * region.edges.len())?;
        let [left, right] = region.limits;
        if right - left <= slack {
            continue;
        }
        if !region.edges.is_empty() {
            regions.try_extend(region.divide(slack, &mut ends)?)?;
        } else if let (Some(floor), Some(roof), true) =
            (region.floor, region.roof, region.winding != 0)
        {
            let ([a, b], [d, c]) = (floor.within(region.limits), roof.within(region.limits));
            visit(Trapezoid {
                corners: [a, b, c, d],
                edges: [floor.number, roof.number],
                winding: region.winding,
            })?;
        }
    }
    Ok(())
}

impl Region {
    fn divide(&self, slack: f64, ends: &mut Vec<f64>) -> Result<[Self; 2]> {
        let [left, right] = self.limits;
        let spans = |edge: &&Edge| edge.left[0] <= left && edge.right[0] >= right;
        let spanning = self.edges.iter().filter(spans);
        // The middle one in the ring's order is usually near the middle in height.
        if let Some(divider) = spanning.clone().nth(spanning.count() / 2) {
            let junction = |edge| self.junction(divider, edge, slack);
            return match self.edges.iter().find_map(junction) {
                Some(x) => self.divide_at(x),
                None => self.divide_along(divider),
            };
        }
        ends.clear();
        let all = self.edges.iter().flat_map(|e| [e.left[0], e.right[0]]);
        ends.try_extend(all.filter(|&x| left < x && x < right))?;
        let middle = ends.len() / 2;
        self.divide_at(*ends.select_nth_unstable_by(middle, f64::total_cmp).1)
    }

    /// The ends of an edge in this region: each one's x, and its height above the divider.
    fn heights(&self, divider: &Edge, edge: &Edge) -> [(f64, f64); 2] {
        let ends = edge.within(self.limits);
        ends.map(|[x, y, _]| (x, y - divider.at(x)[1]))
    }

    /// Where an edge crosses the divider or ends on it, if that is between the limits.
    fn junction(&self, divider: &Edge, edge: &Edge, slack: f64) -> Option<f64> {
        let [(x0, h0), (x1, h1)] = self.heights(divider, edge);
        let inside = |x: &f64| self.limits[0] < *x && *x < self.limits[1];
        let touches = [(x0, h0), (x1, h1)].map(|(x, h)| (h.abs() <= slack).then_some(x));
        let crosses = min(h0, h1) < -slack && max(h0, h1) > slack;
        let crossing = crosses.then(|| x0 + (x1 - x0) * (h0 / (h0 - h1)));
        touches.into_iter().chain([crossing]).flatten().find(inside)
    }

    fn divide_at(&self, x: f64) -> Result<[Self; 2]> {
        let left = self.edges.iter().filter(|edge| edge.left[0] < x);
        let right = self.edges.iter().filter(|edge| edge.right[0] > x);
        let left = self.with([self.limits[0], x], memory::collected(left.copied())?);
        let right = self.with([x, self.limits[1]], memory::collected(right.copied())?);
        Ok([left, right])
    }

    fn divide_along(&self, divider: &Edge) -> Result<[Self; 2]> {
        let (mut below, mut above) = (Vec::new(), Vec::new());
        let mut winding = self.winding;
        for edge in &self.edges {
            let [(x, h0), (_, h1)] = self.heights(divider, edge);
            if h0 + h1 > 0.0 {
                above.try_push(*edge)?;
                continue;
            }
            // The ring leaves this side only through the limits, so any upright line will do.
            if x == self.limits[0] {
                winding += edge.winding;
            }
            // The divider, and any edge that runs along it from limit to limit, is used up.
            if (h0, h1) != (0.0, 0.0) {
                below.try_push(*edge)?;
            }
        }
        let (mut below, mut above) = (self.with(self.limits, below), self.with(self.limits, above));
        (below.roof, above.floor, above.winding) = (Some(*divider), Some(*divider), winding);
        Ok([below, above])
    }

    /// A part of it, with the same floor and roof.
    fn with(&self, limits: [f64; 2], edges: Vec<Edge>) -> Self {
        Self {
            limits,
            edges,
            ..*self
        }
    }
}
