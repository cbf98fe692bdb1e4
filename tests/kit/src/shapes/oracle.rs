//! The definitions, applied naively in rational arithmetic.
//!
//! Every edge is cut wherever any other meets it. Each cut, the middle of each piece, and points
//! just beside each middle are then located in both shapes. That visits every vertex, edge and
//! face of the arrangement.

use num_bigint::BigInt;
use num_traits::float::FloatCore;
use num_traits::{Signed, ToPrimitive};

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

/// How two shapes meet.
pub fn overlap(a: &Geometry, b: &Geometry) -> Verdict {
    let scale = Scale::of(a.points().chain(b.points()));
    match scale.fits_i128 {
        true => relate(&[a, b].map(|shape| Exact::new(shape, |x| scale.small(x)))),
        false => relate(&[a, b].map(|shape| Exact::new(shape, |x| scale.large(x)))),
    }
}

/// Whether `b` has a point, and every point of it is a point of `a`.
pub fn covers(a: &Geometry, b: &Geometry) -> bool {
    let scale = Scale::of(a.points().chain(b.points()));
    match scale.fits_i128 {
        true => cover(&[a, b].map(|shape| Exact::new(shape, |x| scale.small(x)))),
        false => cover(&[a, b].map(|shape| Exact::new(shape, |x| scale.large(x)))),
    }
}

/// Where each of `points` lies. An area fills where the winding number isn't 0 if `non_zero`.
pub fn locate(shape: &Geometry, points: &[Point], non_zero: bool) -> Vec<u32> {
    fn all<T: Integer>(
        shape: &Geometry,
        points: &[Point],
        non_zero: bool,
        convert: impl Fn(f64) -> T,
    ) -> Vec<u32> {
        let exact = Exact::new(shape, &convert);
        let locate = |point: &Point| exact.locate(&(point.map(&convert), T::one()), non_zero);
        points.iter().map(locate).collect()
    }
    let scale = Scale::of(shape.points().chain(points.iter().copied()));
    match scale.fits_i128 {
        true => all(shape, points, non_zero, |x| scale.small(x)),
        false => all(shape, points, non_zero, |x| scale.large(x)),
    }
}

trait Integer: Signed + Clone + Ord {}
impl<T: Signed + Clone + Ord> Integer for T {}

/// A power of two of which all coordinates are whole multiples.
struct Scale {
    unit: i32,
    fits_i128: bool,
}

impl Scale {
    fn of(points: impl Iterator<Item = Point>) -> Self {
        let (mut unit, mut top) = (1024, -1075);
        for value in points.flatten().filter(|&value| value != 0.0) {
            let (digits, exponent, _) = value.integer_decode();
            unit = unit.min(i32::from(exponent) + digits.trailing_zeros() as i32);
            top = top.max(i32::from(exponent) + digits.ilog2() as i32 + 1);
        }
        // The largest product is of five coordinates, and small factors.
        let fits_i128 = top - unit <= 22;
        Self { unit, fits_i128 }
    }

    fn large(&self, value: f64) -> BigInt {
        let (digits, exponent, sign) = value.integer_decode();
        match i32::from(exponent) - self.unit {
            up @ 0.. => (BigInt::from(digits) << up) * sign,
            down => (BigInt::from(digits) >> -down) * sign,
        }
    }

    fn small(&self, value: f64) -> i128 {
        self.large(value).to_i128().unwrap()
    }
}

type Vector<T> = [T; 2];
/// Numerators, and a positive denominator.
type Rational<T> = (Vector<T>, T);

fn minus<T: Integer>(a: &Vector<T>, b: &Vector<T>) -> Vector<T> {
    [a[0].clone() - b[0].clone(), a[1].clone() - b[1].clone()]
}

fn times<T: Integer>(a: &Vector<T>, factor: &T) -> Vector<T> {
    a.clone().map(|each| each * factor.clone())
}

fn cross<T: Integer>(a: &Vector<T>, b: &Vector<T>) -> T {
    a[0].clone() * b[1].clone() - a[1].clone() * b[0].clone()
}

fn dot<T: Integer>(a: &Vector<T>, b: &Vector<T>) -> T {
    a[0].clone() * b[0].clone() + a[1].clone() * b[1].clone()
}

/// The way from `point` to `corner`, times the point's denominator.
fn seen_from<T: Integer>(point: &Rational<T>, corner: &Vector<T>) -> Vector<T> {
    minus(&times(corner, &point.1), &point.0)
}

struct Exact<T> {
    kind: Kind,
    edges: Vec<[Vector<T>; 2]>,
    /// Both ends of each line.
    ends: Vec<Vector<T>>,
}

impl<T: Integer> Exact<T> {
    fn new(shape: &Geometry, convert: impl Fn(f64) -> T) -> Self {
        let (kind, mut edges, mut ends) = (shape.kind, Vec::new(), Vec::new());
        for part in shape.parts.iter().filter(|part| !part.is_empty()) {
            let last = part.len() - 1;
            for (index, point) in part.iter().enumerate() {
                let next = match kind {
                    Kind::Area => (index + 1) % part.len(),
                    Kind::Lines => last.min(index + 1),
                    Kind::Points => index,
                };
                edges.push([point.map(&convert), part[next].map(&convert)]);
            }
            if kind == Kind::Lines {
                ends.extend([part[0].map(&convert), part[last].map(&convert)]);
            }
        }
        Self { kind, edges, ends }
    }

    fn locate(&self, point: &Rational<T>, non_zero: bool) -> u32 {
        let (mut on_an_edge, mut winding) = (false, 0);
        for [from, to] in &self.edges {
            let (a, b) = (seen_from(point, from), seen_from(point, to));
            if (a[1].signum() * b[1].signum()).is_positive() {
                continue;
            }
            let turn = cross(&a, &minus(to, from));
            on_an_edge |= turn.is_zero() && !(a[0].signum() * b[0].signum()).is_positive();
            match (a[1].is_positive(), b[1].is_positive()) {
                (false, true) if turn.is_positive() => winding += 1,
                (true, false) if turn.is_negative() => winding -= 1,
                _ => {}
            }
        }
        let is_here = |end: &&Vector<T>| times(end, &point.1) == point.0;
        match self.kind {
            Kind::Area if on_an_edge => ON_BOUNDARY,
            Kind::Area if winding % 2 != 0 || (non_zero && winding != 0) => INSIDE,
            _ if !on_an_edge => OUTSIDE,
            _ if self.ends.iter().filter(is_here).count() % 2 == 1 => ON_BOUNDARY,
            _ => INSIDE,
        }
    }

    fn is_tangled_at(&self, point: &Rational<T>) -> bool {
        let passes = |[from, to]: &&[Vector<T>; 2]| {
            let (a, b) = (seen_from(point, from), seen_from(point, to));
            let between = (0..2).any(|axis| (a[axis].signum() * b[axis].signum()).is_negative());
            between && cross(&a, &minus(to, from)).is_zero()
        };
        self.kind == Kind::Area && self.edges.iter().filter(passes).count() > 1
    }
}

/// The fractions of the way along an edge at which `others` meet it, in order, with 0 and 1.
fn cuts<T: Integer>([from, to]: &[Vector<T>; 2], others: &[&[Vector<T>; 2]]) -> Vec<(T, T)> {
    let along = minus(to, from);
    let within =
        |(top, bottom): &(T, T)| bottom.is_positive() && !top.is_negative() && top <= bottom;
    let mut cuts = vec![(T::zero(), T::one()), (T::one(), T::one())];
    for [start, end] in others {
        let (offset, across) = (minus(start, from), minus(end, start));
        let turn = cross(&along, &across);
        let fraction = |way| (cross(&offset, way) * turn.signum(), turn.abs());
        if within(&fraction(&along)) {
            cuts.push(fraction(&across));
        } else if turn.is_zero() && cross(&offset, &along).is_zero() {
            let project = |corner| (dot(&minus(corner, from), &along), dot(&along, &along));
            cuts.extend([project(start), project(end)]);
        }
    }
    cuts.retain(within);
    let order =
        |a: &(T, T), b: &(T, T)| (a.0.clone() * b.1.clone()).cmp(&(b.0.clone() * a.1.clone()));
    cuts.sort_by(order);
    cuts.dedup_by(|a, b| order(a, b).is_eq());
    cuts
}

/// A point of each vertex and edge of the arrangement, and of each face too if `with_faces`.
fn samples<T: Integer>(
    shapes: &[Exact<T>; 2],
    with_faces: bool,
) -> impl Iterator<Item = Rational<T>> {
    let edges = Vec::from_iter(shapes.iter().flat_map(|shape| &shape.edges));
    // A step this many times finer than a point's denominator reaches no edge that the point is off.
    let spans = edges.iter().flat_map(|[from, to]| minus(to, from));
    let finer = spans.fold(T::zero(), |most, span| most.max(span.abs())) + T::one();

    edges.clone().into_iter().flat_map(move |edge| {
        let at = |(top, bottom): (T, T)| {
            let back = times(&minus(&edge[0], &edge[1]), &top);
            (minus(&times(&edge[0], &bottom), &back), bottom)
        };
        let cuts = cuts(edge, &edges);
        let mut samples = Vec::from_iter(cuts.iter().cloned().map(at));
        for pair in cuts.windows(2) {
            let (a, b) = (pair[0].clone(), pair[1].clone());
            let middle = at((a.0 + b.0, a.1 + b.1));
            for step in [T::one(), -T::one()].into_iter().filter(|_| with_faces) {
                let mut beside = times(&middle.0, &finer);
                let axis = usize::from(edge[0][1] == edge[1][1]);
                beside[axis] = beside[axis].clone() + step;
                samples.push((beside, middle.1.clone() * finer.clone()));
            }
            samples.push(middle);
        }
        samples
    })
}

fn relate<T: Integer>(shapes: &[Exact<T>; 2]) -> Verdict {
    let both_areas = shapes.iter().all(|shape| shape.kind == Kind::Area);
    let mut verdict = Verdict::default();
    for sample in samples(shapes, both_areas) {
        match shapes.each_ref().map(|shape| shape.locate(&sample, false)) {
            [OUTSIDE, _] | [_, OUTSIDE] => continue,
            [INSIDE, INSIDE] => verdict.exact = OVERLAPPING,
            [INSIDE, _] | [_, INSIDE] if both_areas => verdict.exact = OVERLAPPING,
            _ => verdict.exact = TOUCHING,
        }
        verdict.touches_a_tangle |= shapes.iter().any(|shape| shape.is_tangled_at(&sample));
        if verdict.exact == OVERLAPPING {
            break;
        }
    }
    verdict
}

fn cover<T: Integer>(shapes: &[Exact<T>; 2]) -> bool {
    let [a, b] = shapes;
    let holds = |shape: &Exact<T>, point: &Rational<T>| shape.locate(point, false) != OUTSIDE;
    !b.edges.is_empty()
        && samples(shapes, b.kind == Kind::Area).all(|point| !holds(b, &point) || holds(a, &point))
}
