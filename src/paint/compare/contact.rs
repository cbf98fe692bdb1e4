//! Where two cells overlap on the screen, and which is farther there.

use wide::f64x4;

use super::edges::EdgeLanes;
use crate::Each;
use crate::paint::geometry::*;
use crate::paint::scene::{Cell, Cells, Plane, Shape, edges, snapped};
use crate::simd::{Lanes, Portable, least, reduce};

/// The play of a contact is at most this many times that of its flatter side.
pub(super) const MAX_PLAY: f64 = 8.0;

/// A stroke runs alongside an outline if it stays within a crack of it for this many times as far.
pub(super) const ALONGSIDE: f64 = 32.0;

/// How one cell lies against another, where they overlap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contact {
    /// The least and the most that the first is farther by.
    pub(crate) gap: [f64; 2],
    /// Gaps up to this count as zero.
    pub(crate) tolerance: f64,
    /// How much more of a gap the caller's tolerance could close.
    pub(crate) play: f64,
    /// False if only the width of a stroke could show their order.
    pub(crate) firm: bool,
    /// False if they merely touch, so that equal depths call for no order.
    pub(crate) shared: bool,
    /// True for a stroke that only runs within a crack of an area.
    pub(crate) is_beside: bool,
}

/// Finds the contact between two cells, and the `corners` of their overlap if those are wanted.
/// Swapping the cells negates the gaps exactly.
pub(crate) fn contact(
    cells: &Cells,
    [first, second]: [u32; 2],
    corners: Option<&mut Convex>,
) -> Option<Contact> {
    let (a, b) = (&cells[first], &cells[second]);
    let swapped = (a.shape, first) > (b.shape, second);
    let (wider, other) = if swapped { (b, a) } else { (a, b) };
    let mut overlap = ContactBuilder {
        cells,
        slack: cells.tolerance.screen,
        corners,
        nearest: [f64::INFINITY; 3],
        contact: Contact::default(),
    };
    overlap.contact.gap = [f64::INFINITY, f64::NEG_INFINITY];
    match (wider.shape, other.shape) {
        (Shape::Area, Shape::Area) => overlap.areas(wider, other),
        (Shape::Area, _) => overlap.area_and_thin(if swapped { second } else { first }, other),
        _ => overlap.thin_cells(wider, other),
    }
    let [low, high] = overlap.contact.gap;
    let gap = if swapped { [low, high] } else { [-high, -low] };
    (low <= high).then(|| Contact {
        gap,
        tolerance: overlap.contact.tolerance + cells.tolerance.depth_at(overlap.nearest),
        ..overlap.contact
    })
}

/// Gathers a contact. Its gaps are how much farther the second cell is.
struct ContactBuilder<'a> {
    cells: &'a Cells,
    slack: f64,
    corners: Option<&'a mut Convex>,
    /// The nearest corner of the overlap, where errors are largest.
    nearest: Vector,
    /// Its tolerance leaves out that on depth itself.
    contact: Contact,
}

impl ContactBuilder<'_> {
    #[inline]
    fn add(&mut self, point: Vector, gap: f64) {
        let [low, high] = self.contact.gap;
        self.contact.gap = [min(low, gap), max(high, gap)];
        if point[2] < self.nearest[2] {
            self.nearest = point;
        }
        if let Some(corners) = &mut self.corners {
            corners.push(point);
        }
    }

    fn play(&self, plane: &Plane) -> f64 {
        self.cells.tolerance.play(plane.normal, self.nearest)
    }

    fn is_empty(&self) -> bool {
        self.contact.gap[0] > self.contact.gap[1]
    }

    /// Clips the steeper to the flatter, whose plane is the better known.
    fn areas(&mut self, a: &Cell, b: &Cell) {
        let planes = [a, b].each(|cell| Plane::of(cell, self.cells));
        let (flatter, steeper, plane, sign) = match planes[0].doubt <= planes[1].doubt {
            true => (a, b, &planes[0], 1.0),
            false => (b, a, &planes[1], -1.0),
        };
        let [mut polygon, mut spare] = [&mut Convex::default(), &mut Convex::default()];
        let corners @ [.., c, d] = steeper.corners();
        corners.into_iter().for_each(|corner| polygon.push(corner));
        polygon.count -= usize::from(c == d);
        for (from, to) in edges(flatter.corners()) {
            keep_left_of(polygon, [from, to], self.slack, spare);
            std::mem::swap(&mut polygon, &mut spare);
        }
        for &point in polygon.iter() {
            self.add(point, sign * plane.height(point));
        }
        if self.is_empty() {
            return;
        }
        let [low, high] = self.contact.gap;
        let (tolerance, doubt) = (&self.cells.tolerance, plane.doubt + f64::from(steeper.blur));
        // Rounding can stand a sliver on edge, so its slope says little.
        let [first, second] = planes.each_ref().map(|plane| self.play(plane));
        let play = min(first + second, MAX_PLAY * min(first, second));
        // Neighbours are level in the sliver that rounding lets them share.
        let is_level = max(-low, high) <= doubt + play + tolerance.depth_at(self.nearest);
        let sliver = || 1024.0 * self.slack + 2.0 * tolerance.screen_play(self.nearest);
        self.contact.firm = !is_level || is_wider_than(polygon, sliver());
        self.contact.shared = true;
        (self.contact.tolerance, self.contact.play) = (doubt, play);
    }

    fn area_and_thin(&mut self, number: u32, thin: &Cell) {
        let area = &self.cells[number];
        let ends = thin.corners();
        let mut plane = None;
        let mut add_part = |this: &mut Self, from: Vector, to: Vector, inset: f64| {
            if let Some(span) = span_within(area, [from, to], inset, this.slack) {
                let plane = plane.get_or_insert_with(|| Plane::of(area, this.cells));
                this.contact.tolerance = plane.doubt + f64::from(thin.blur);
                for point in span.each(|t| between(from, to, t)) {
                    this.add(point, plane.height(point));
                }
                this.contact.play = 2.0 * this.play(plane);
            }
        };
        (self.contact.firm, self.contact.shared) = (true, true);
        if thin.shape != Shape::Wall {
            add_part(self, ends[0], ends[1], 0.0);
            let size = screen_distance(ends[0], ends[1]);
            let within = |inset: f64, slack: f64| {
                span_within(area, [ends[0], ends[1]], inset, slack).map(|[a, b]| (b - a) * size)
            };
            if self.is_empty() && self.cells.tolerance.crack > 0.0 {
                let crack = min(self.cells.crack(area), self.cells.crack(thin));
                let enough = min(ALONGSIDE * crack, 0.5 * size);
                if within(-2.0 * crack, self.slack).is_some_and(|length| length >= enough) {
                    add_part(self, ends[0], ends[1], -2.0 * crack);
                    self.contact.tolerance +=
                        4.0 * crack * (area.slope[0].abs() + area.slope[1].abs());
                    self.contact.is_beside = true;
                }
                return;
            }
            // Rounding may have moved the tip of a line just over the face that it ends on.
            let ([low, high], play) = (self.contact.gap, self.contact.play);
            if thin.shape == Shape::Line && play > 0.0 && max(-low, high) <= play {
                let tip = 4.0 * self.cells.tolerance.screen_play(self.nearest);
                self.contact.firm = within(0.0, self.slack) > Some(min(tip, 0.5 * size));
            }
            return;
        }
        // A wall has nothing to hide, or be hidden by, an area that it only runs beside. But the
        // edge of one cell among several may be a seam, in the middle of their face.
        let may_be_seam = self.cells.has_siblings(number);
        for (inset, firm) in [(2.0 * self.slack, true), (0.0, may_be_seam)] {
            if self.is_empty() {
                edges(ends).for_each(|(from, to)| add_part(self, from, to, inset));
                self.contact.firm = firm;
            }
        }
    }

    fn thin_cells(&mut self, a: &Cell, b: &Cell) {
        let (these, those) = (a.corners(), b.corners());
        match a.shape {
            Shape::Dot if screen_distance(these[0], those[0]) <= self.slack => {
                self.add(these[0], those[0][2] - these[0][2]);
                self.contact.shared = true;
            }
            Shape::Dot => {}
            Shape::Line => self.lines([these[0], these[1]], [those[0], those[1]]),
            _ => self.wall_and_thin(these, those, b.shape),
        }
        self.contact.firm = self.contact.shared && a.shape != Shape::Wall;
        if self.cells.tolerance.has_play() && !self.is_empty() {
            // Either may lie on a face that slopes across it.
            let shared = cross(minus(these[1], these[0]), minus(those[1], those[0]));
            let own = self.cells.tolerance.play([0.0, 0.0, 1.0], self.nearest);
            let across = self.cells.tolerance.play(shared, self.nearest) / shared[2].abs();
            self.contact.play = 2.0 * across.min(MAX_PLAY * own);
            // They may have met only at their ends.
            self.contact.firm &= max(-self.contact.gap[0], self.contact.gap[1]) > self.contact.play;
        }
    }

    fn wall_and_thin(&mut self, wall: [Vector; 4], other: [Vector; 4], shape: Shape) {
        let slack = self.slack;
        let is_long = |&(from, to): &(Vector, Vector)| screen_distance(from, to) > slack;
        let long_edges = |corners| edges(corners).filter(is_long);
        for (from, to) in long_edges(wall) {
            match shape {
                Shape::Wall => long_edges(other).for_each(|(p, q)| self.lines([from, to], [p, q])),
                _ => self.lines([from, to], [other[0], other[1]]),
            }
        }
    }

    /// The second may be a point.
    fn lines(&mut self, a: [Vector; 2], b: [Vector; 2]) {
        let slack = self.slack;
        let sides = |[from, to]: [Vector; 2], ends: [Vector; 2]| {
            ends.each(|end| snapped(turn(from, to, end), slack * screen_distance(from, to)))
        };
        let of_b = sides(a, b);
        if of_b == [0.0; 2] {
            return self.collinear(a, b, 1.0);
        }
        if of_b[0] * of_b[1] > 0.0 {
            return;
        }
        let of_a = sides(b, a);
        if of_a == [0.0; 2] {
            return self.collinear(b, a, -1.0);
        }
        if of_a[0] * of_a[1] > 0.0 {
            return;
        }
        let crossing = |[from, to]: [Vector; 2], [s0, s1]: [f64; 2], [p, q]: [Vector; 2]| {
            // At a shallow angle the place along the line is in doubt, and so is its depth.
            let doubt = slack * screen_distance(p, q) / (s0 - s1).abs();
            let point = between(from, to, s0 / (s0 - s1));
            (point, doubt * (to[2] - from[2]).abs())
        };
        let ((on_a, doubt_a), (on_b, doubt_b)) = (crossing(a, of_a, b), crossing(b, of_b, a));
        self.add(on_a, on_b[2] - on_a[2]);
        self.allow(doubt_a + doubt_b);
        self.contact.shared |= !of_a.contains(&0.0) && !of_b.contains(&0.0);
    }

    /// `other` lies along the line through `base`.
    fn collinear(&mut self, base: [Vector; 2], other: [Vector; 2], sign: f64) {
        let run = minus(base[1], base[0]);
        let axis = usize::from(run[1].abs() > run[0].abs());
        let range = |[a, b]: [Vector; 2]| [min(a[axis], b[axis]), max(a[axis], b[axis])];
        let ([a0, a1], [b0, b1]) = (range(base), range(other));
        let (from, to) = (max(a0, b0), min(a1, b1));
        if from > to + self.slack {
            return;
        }
        let at = |[a, b]: [Vector; 2], x: f64| match b[axis] - a[axis] {
            0.0 => a,
            run => between(a, b, ((x - a[axis]) / run).clamp(0.0, 1.0)),
        };
        for x in [from, to] {
            let point = at(other, x);
            self.add(point, sign * (point[2] - at(base, x)[2]));
        }
        let slope =
            |[a, b]: [Vector; 2]| (b[2] - a[2]).abs() / max(screen_distance(a, b), self.slack);
        self.allow(2.0 * self.slack * (slope(base) + slope(other)));
        self.contact.shared |= to - from > 2.0 * self.slack || other[0] == other[1];
    }

    fn allow(&mut self, doubt: f64) {
        self.contact.tolerance = max(self.contact.tolerance, doubt);
    }
}

/// The shares of the way along a segment between which it lies in an area, or on its outline. A
/// segment that only touches has none, but a point may.
#[inline(always)]
fn span_within(area: &Cell, [p, q]: [Vector; 2], inset: f64, slack: f64) -> Option<[f64; 2]> {
    let (edges, splat) = (EdgeLanes::<Portable>::of(area), f64x4::splat);
    let [a, b] = [p, q].each(|[x, y, _]| edges.turns_to([x, y]) - splat(inset) * edges.lengths);
    // The rounding of a short edge's ends turns it, which shows at the ends of a long segment.
    let on = splat(slack) * edges.lengths;
    let runs_along = (a.abs().max(b.abs())).le(on + splat(slack / 16.0 * screen_distance(p, q)));
    let [a, b] = [a, b].each(|inside| inside.and_not(runs_along | inside.abs().le(on)));
    let (zero, one) = (splat(0.0), splat(1.0));
    let (enters, leaves) = (a.lt(zero), b.lt(zero));
    if (enters & b.le(zero) | leaves & a.le(zero)).bits() != 0 {
        return None;
    }
    let shares = a / (a - b);
    let enter = reduce(enters.keep(shares).to_array(), max);
    let leave = least(leaves.select(shares, one));
    let whole = (enter, leave) == (0.0, 1.0);
    (whole || (leave - enter) * screen_distance(p, q) > 2.0 * slack).then_some([enter, leave])
}

/// Writes to `kept` the part of a polygon that lies more than `inset` to the left of a line.
#[inline(always)]
fn keep_left_of(polygon: &[Vector], [from, to]: [Vector; 2], inset: f64, kept: &mut Convex) {
    let margin = inset * screen_distance(from, to);
    let side = |point: Vector| turn(from, to, point) - margin;
    kept.count = 0;
    let Some(&(mut last)) = polygon.last() else {
        return;
    };
    let mut before = side(last);
    for &point in polygon {
        let now = side(point);
        if (before > 0.0) != (now > 0.0) {
            kept.push(between(last, point, before / (before - now)));
        }
        if now > 0.0 {
            kept.push(point);
        }
        (last, before) = (point, now);
    }
}

fn is_wider_than(polygon: &[Vector], width: f64) -> bool {
    let fan = |rim: &[Vector]| turn(polygon[0], rim[0], rim[1]);
    let [x, y, _] = Extent::of(polygon.iter().copied()).size();
    polygon.windows(2).map(fan).sum::<f64>() > width * (x + y)
}
