//! The definitions, applied naively in rational arithmetic.
//!
//! Every edge is cut wherever any other meets it. Each cut, the middle of each piece, and points
//! just beside each middle are then located in both shapes. That visits every vertex, edge and
//! face of the arrangement. Boxes, which compare exactly in doubles, spare most of the arithmetic.

use std::cmp::Ordering::{Equal, Greater};

use num_bigint::BigInt;
use num_traits::Signed;
use num_traits::float::FloatCore;

use super::*;

/// The true verdict on two shapes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    /// [`DISJOINT`], [`TOUCHING`] or [`OVERLAPPING`].
    pub exact: u32,
    /// They touch at a place that lies strictly within two edges of one area.
    pub touches_a_tangle: bool,
}

impl Verdict {
    /// Whether `answer` is the exact one, or is covered by the library's one allowance.
    pub fn accepts(self, answer: u32) -> bool {
        answer == self.exact || (self.touches_a_tangle && answer == OVERLAPPING)
    }
}

/// Calls a function in the narrowest integers that hold its products, which are of at most five
/// coordinates and small factors.
macro_rules! in_integers {
    ($points:expr, $function:ident($($argument:expr),*)) => {
        match unit_and_bits($points) {
            (unit, ..=9) => $function::<i64>(unit, $($argument),*),
            (unit, ..=22) => $function::<i128>(unit, $($argument),*),
            (unit, _) => $function::<BigInt>(unit, $($argument),*),
        }
    };
}

/// How two shapes meet.
pub fn overlap(a: &Geometry, b: &Geometry) -> Verdict {
    in_integers!(a.points().chain(b.points()), relate([a, b]))
}

/// Whether `b` has a point, and every point of it is a point of `a`.
pub fn covers(a: &Geometry, b: &Geometry) -> bool {
    in_integers!(a.points().chain(b.points()), cover([a, b]))
}

/// Where each of `points` lies. An area fills where the winding number isn't 0 if `non_zero`.
pub fn locate(shape: &Geometry, points: &[Point], non_zero: bool) -> Vec<u32> {
    let all = shape.points().chain(points.iter().copied());
    in_integers!(all, locate_all(shape, points, non_zero))
}

trait Integer: Signed + Clone + Ord + From<i64> {
    fn shifted(self, up: i32) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            fn shifted(self, up: i32) -> Self {
                self << up
            }

            fn minus(&self, other: &Self) -> Self {
                self - other
            }

            fn times(&self, other: &Self) -> Self {
                self * other
            }
        }
    )*};
}
integers!(i64, i128, BigInt);

/// An odd number and an exponent of two, for a value that isn't zero.
fn decoded(value: f64) -> (i64, i32) {
    let (digits, exponent, sign) = value.integer_decode();
    let zeros = digits.trailing_zeros();
    let odd = (digits >> zeros) as i64 * i64::from(sign);
    (odd, i32::from(exponent) + zeros as i32)
}

/// The exponent of a power of two that all coordinates are multiples of, and the bits they need.
fn unit_and_bits(points: impl Iterator<Item = Point>) -> (i32, i32) {
    let (mut unit, mut top) = (1024, -1075);
    for (odd, exponent) in points.flatten().filter(|&x| x != 0.0).map(decoded) {
        unit = unit.min(exponent);
        top = top.max(exponent + odd.abs().ilog2() as i32 + 1);
    }
    (unit, top - unit)
}

fn in_units<T: Integer>(point: Point, unit: i32) -> Vector<T> {
    point.map(|value| match (value != 0.0).then(|| decoded(value)) {
        Some((odd, exponent)) => T::from(odd).shifted(exponent - unit),
        None => T::zero(),
    })
}

type Vector<T> = [T; 2];
/// Numerators, and a positive denominator.
type Rational<T> = (Vector<T>, T);
/// The lowest corner and the highest.
type Bounds = [Point; 2];

fn minus<T: Integer>(a: &Vector<T>, b: &Vector<T>) -> Vector<T> {
    [a[0].minus(&b[0]), a[1].minus(&b[1])]
}

fn times<T: Integer>(a: &Vector<T>, factor: &T) -> Vector<T> {
    [a[0].times(factor), a[1].times(factor)]
}

fn cross<T: Integer>(a: &Vector<T>, b: &Vector<T>) -> T {
    a[0].times(&b[1]) - a[1].times(&b[0])
}

fn dot<T: Integer>(a: &Vector<T>, b: &Vector<T>) -> T {
    a[0].times(&b[0]) + a[1].times(&b[1])
}

struct Edge<T> {
    from: Vector<T>,
    to: Vector<T>,
    along: Vector<T>,
    bounds: Bounds,
}

impl<T: Integer> Edge<T> {
    /// How its ends compare with a point on one axis.
    fn ends_against(&self, point: &Rational<T>, axis: usize) -> [std::cmp::Ordering; 2] {
        let compare = |end: &Vector<T>| end[axis].times(&point.1).cmp(&point.0[axis]);
        [compare(&self.from), compare(&self.to)]
    }

    /// Positive for a point on its left.
    fn turn(&self, point: &Rational<T>) -> T {
        cross(&minus(&times(&self.from, &point.1), &point.0), &self.along)
    }
}

struct Exact<T> {
    kind: Kind,
    edges: Vec<Edge<T>>,
    /// Both ends of each line.
    ends: Vec<Vector<T>>,
}

impl<T: Integer> Exact<T> {
    fn new(shape: &Geometry, unit: i32) -> Self {
        let (kind, mut edges, mut ends) = (shape.kind, Vec::new(), Vec::new());
        for part in shape.parts.iter().filter(|part| !part.is_empty()) {
            let last = part.len() - 1;
            for (index, &p) in part.iter().enumerate() {
                let q = match kind {
                    Kind::Area => part[(index + 1) % part.len()],
                    Kind::Lines => part[last.min(index + 1)],
                    Kind::Points => p,
                };
                let (from, to) = (in_units(p, unit), in_units(q, unit));
                edges.push(Edge {
                    along: minus(&to, &from),
                    from,
                    to,
                    bounds: [
                        [p[0].min(q[0]), p[1].min(q[1])],
                        [p[0].max(q[0]), p[1].max(q[1])],
                    ],
                });
            }
            if kind == Kind::Lines {
                ends.extend([in_units(part[0], unit), in_units(part[last], unit)]);
            }
        }
        Self { kind, edges, ends }
    }

    /// The shape as it is seen by rays due east from in a box, or from less than a unit outside it.
    fn near(&self, [low, high]: Bounds) -> Near<'_, T> {
        let reach = [low, [f64::INFINITY, high[1]]];
        let is_near = |edge: &&Edge<T>| boxes_meet(&edge.bounds, &reach);
        let mut edges = Vec::with_capacity(self.edges.len().min(32));
        edges.extend(self.edges.iter().filter(is_near));
        Near { shape: self, edges }
    }
}

struct Near<'a, T> {
    shape: &'a Exact<T>,
    edges: Vec<&'a Edge<T>>,
}

impl<T: Integer> Near<'_, T> {
    fn locate(&self, point: &Rational<T>, non_zero: bool) -> u32 {
        let (mut on_an_edge, mut winding) = (false, 0);
        let is_between = |[from, to]: [_; 2]| from != to || from == Equal;
        for edge in &self.edges {
            let heights = edge.ends_against(point, 1);
            if !is_between(heights) {
                continue;
            }
            let turn = edge.turn(point);
            if turn.is_zero() && is_between(edge.ends_against(point, 0)) {
                on_an_edge = true;
                break;
            }
            match (heights[0] == Greater, heights[1] == Greater) {
                (false, true) if turn.is_positive() => winding += 1,
                (true, false) if turn.is_negative() => winding -= 1,
                _ => {}
            }
        }
        let is_here = |end: &&Vector<T>| times(end, &point.1) == point.0;
        match self.shape.kind {
            Kind::Area if on_an_edge => ON_BOUNDARY,
            Kind::Area if winding % 2 != 0 || (non_zero && winding != 0) => INSIDE,
            _ if !on_an_edge => OUTSIDE,
            _ if self.shape.ends.iter().filter(is_here).count() % 2 == 1 => ON_BOUNDARY,
            _ => INSIDE,
        }
    }

    fn is_tangled_at(&self, point: &Rational<T>) -> bool {
        let passes = |edge: &&&Edge<T>| {
            let is_between = |axis| {
                let [from, to] = edge.ends_against(point, axis);
                from != Equal && from == to.reverse()
            };
            (0..2).any(is_between) && edge.turn(point).is_zero()
        };
        self.shape.kind == Kind::Area && self.edges.iter().filter(passes).count() > 1
    }
}

fn locate_all<T: Integer>(
    unit: i32,
    shape: &Geometry,
    points: &[Point],
    non_zero: bool,
) -> Vec<u32> {
    let exact = Exact::<T>::new(shape, unit);
    let locate =
        |&at: &Point| (exact.near([at; 2])).locate(&(in_units(at, unit), T::one()), non_zero);
    points.iter().map(locate).collect()
}

/// The fractions of the way along an edge at which others meet it, in order, with 0 and 1.
fn cuts<T: Integer>(edge: &Edge<T>, near: &[Near<T>; 2]) -> Vec<(T, T)> {
    let Edge { from, along, .. } = edge;
    let is_inner = |(top, bottom): &(T, T)| top.is_positive() && top < bottom;
    let mut cuts = Vec::with_capacity(8);
    let others = near[0].edges.iter().chain(&near[1].edges);
    for other in others.filter(|other| boxes_meet(&other.bounds, &edge.bounds)) {
        let (offset, turn) = (minus(&other.from, from), cross(along, &other.along));
        let oriented = |x: T| if turn.is_negative() { -x } else { x };
        let (on_other, whole) = (oriented(cross(&offset, along)), turn.abs());
        if turn.is_zero() && on_other.is_zero() {
            let project = |corner| (dot(&minus(corner, from), along), dot(along, along));
            cuts.extend([project(&other.from), project(&other.to)]);
        } else if !on_other.is_negative() && on_other <= whole {
            cuts.push((oriented(cross(&offset, &other.along)), whole));
        }
    }
    cuts.retain(is_inner);
    cuts.extend([(T::zero(), T::one()), (T::one(), T::one())]);
    let order = |a: &(T, T), b: &(T, T)| a.0.times(&b.1).cmp(&b.0.times(&a.1));
    cuts.sort_unstable_by(order);
    cuts.dedup_by(|a, b| order(a, b).is_eq());
    cuts
}

type Test<'a, T> = dyn FnMut(&[Near<T>; 2], &Rational<T>) -> bool + 'a;

/// Whether `test` holds for a point of any vertex or edge of the arrangement, or of any face if
/// `with_faces`. Those that lie outside one of `boxes` may be left out.
fn any_sample<T: Integer>(
    shapes: [&Geometry; 2],
    unit: i32,
    with_faces: bool,
    boxes: &[Bounds],
    test: &mut Test<T>,
) -> bool {
    let [a, b] = shapes.map(|shape| Exact::<T>::new(shape, unit));
    let edges = || b.edges.iter().chain(&a.edges);
    // A step this many times finer than a point's denominator reaches no edge that the point is off.
    let spans = edges().flat_map(|edge| &edge.along);
    let finer = spans.fold(T::zero(), |most, span| most.max(span.abs())) + T::one();

    let matters = |edge: &&Edge<T>| boxes.iter().all(|all| boxes_meet(&edge.bounds, all));
    edges().filter(matters).any(|edge| {
        let near = [a.near(edge.bounds), b.near(edge.bounds)];
        let at = |(top, bottom): (T, T)| {
            let coordinate = |k: usize| edge.from[k].times(&bottom) + edge.along[k].times(&top);
            ([coordinate(0), coordinate(1)], bottom)
        };
        let cuts = cuts(edge, &near);
        let is_found_between = |pair: &[(T, T)]| {
            let (p, q) = (pair[0].clone(), pair[1].clone());
            let middle = at((p.0 + q.0, p.1 + q.1));
            let beside = |step: i64| {
                let (mut beside, axis) = (
                    times(&middle.0, &finer),
                    usize::from(edge.along[1].is_zero()),
                );
                beside[axis] = beside[axis].minus(&step.into());
                (beside, middle.1.times(&finer))
            };
            test(&near, &middle)
                || with_faces && [1, -1].into_iter().any(|step| test(&near, &beside(step)))
        };
        cuts.windows(2).any(is_found_between) || cuts.into_iter().any(|cut| test(&near, &at(cut)))
    })
}

fn relate<T: Integer>(unit: i32, shapes: [&Geometry; 2]) -> Verdict {
    let both_areas = shapes.iter().all(|shape| shape.kind == Kind::Area);
    let (mut verdict, boxes) = (Verdict::default(), shapes.map(Geometry::bounds));
    any_sample::<T>(shapes, unit, both_areas, &boxes, &mut |[a, b], point| {
        let in_a = a.locate(point, false);
        if in_a == OUTSIDE {
            return false;
        }
        verdict.exact = match [in_a, b.locate(point, false)] {
            [_, OUTSIDE] => return false,
            [INSIDE, INSIDE] => OVERLAPPING,
            [INSIDE, _] | [_, INSIDE] if both_areas => OVERLAPPING,
            _ => TOUCHING,
        };
        verdict.touches_a_tangle |= a.is_tangled_at(point) || b.is_tangled_at(point);
        verdict.exact == OVERLAPPING
    });
    verdict
}

fn cover<T: Integer>(unit: i32, shapes @ [_, b]: [&Geometry; 2]) -> bool {
    let mut escapes = |[a, b]: &[Near<T>; 2], point: &Rational<T>| {
        a.locate(point, false) == OUTSIDE && b.locate(point, false) != OUTSIDE
    };
    b.points().next().is_some()
        && !any_sample(
            shapes,
            unit,
            b.kind == Kind::Area,
            &[b.bounds()],
            &mut escapes,
        )
}
