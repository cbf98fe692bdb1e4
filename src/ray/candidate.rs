//! A hit whose numbers are still rough, and the exact order of two such.

use std::cmp::Ordering;

use super::{AnyRay, Clock};
use crate::exact::{Estimates, Placed, Quad, order_of_crossings};
use crate::vector::Vector;

/// Where a triangle is kept.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    /// An index in an array of packets, or a leaf of a BVH.
    pub(crate) packet: usize,
    /// In a scene, a leaf of its top level.
    pub(crate) instance: u32,
    pub(crate) lane: u8,
}

impl Location {
    #[inline(always)]
    pub(crate) fn new(instance: u32, packet: usize) -> Self {
        Self {
            packet,
            instance,
            lane: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn at(self, lane: usize) -> Self {
        Self {
            lane: lane as u8,
            ..self
        }
    }
}

/// Packets, a mesh or a scene. Each method takes only the locations that its own kernels gave.
pub(crate) trait Store {
    /// The four triangles among which this one is, in the lane `lane % 4`.
    fn quad(&self, location: Location) -> Quad<'_>;
    fn face(&self, location: Location) -> Face;
}

/// What a store has at hand about a triangle.
pub(crate) struct Face {
    pub(crate) instance: u32,
    pub(crate) id: u32,
    /// Toward the front, and of any length up to a few. `None` if the stored one won't do.
    pub(crate) normal: Option<Vector>,
}

/// How good a candidate's `t`, `u` and `v` are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grade {
    /// It stands for no hit.
    Absent,
    /// From the filter.
    Rough,
    /// From estimates in double, and good to a float's rounding.
    Fine,
    /// Only the interval around `t` holds.
    Coarse,
}

/// A triangle that the ray hits.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// On the ray's [`Clock`]. The true one is within `error`, with room for their sum's rounding.
    pub(crate) t: f64,
    pub(crate) error: f64,
    pub(crate) u: f64,
    pub(crate) v: f64,
    pub(crate) location: Location,
    /// A bit for each corner whose weight isn't zero: one at a vertex, and two on an edge.
    pub(crate) contact: u8,
    pub(crate) front: bool,
    pub(crate) grade: Grade,
}

impl Candidate {
    pub(crate) const INTERIOR: u8 = 0b111;

    pub(crate) const ABSENT: Self = Self {
        t: f64::INFINITY,
        error: 0.0,
        u: 0.0,
        v: 0.0,
        location: Location {
            packet: 0,
            instance: 0,
            lane: 0,
        },
        contact: 0,
        front: false,
        grade: Grade::Absent,
    };

    /// Whether the intervals alone put it first.
    #[inline(always)]
    pub(crate) fn is_surely_before(&self, other: &Self) -> bool {
        self.t + self.error < other.t - other.error
    }

    #[inline(always)]
    fn corners_met(&self, triangle: &Placed<'_>) -> impl Iterator<Item = Vector> + Clone {
        let (corners, contact) = (triangle.corners, self.contact);
        (0..3)
            .filter(move |k| contact >> k & 1 != 0)
            .map(move |k| corners[k])
    }
}

/// One ray, and what it is traced through.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) ray: AnyRay<'a>,
    /// Its place in a batch.
    pub(crate) index: usize,
    pub(crate) store: &'a dyn Store,
    pub(crate) clock: Clock,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub(crate) fn new(ray: AnyRay<'a>, index: usize, store: &'a dyn Store) -> Self {
        Self {
            ray,
            index,
            store,
            clock: Clock::SAME,
        }
    }

    /// Whether `a` comes before `b`: by true `t`, then by instance, and then by id.
    #[inline(always)]
    pub(crate) fn precedes(&self, a: &Candidate, b: &Candidate) -> bool {
        a.is_surely_before(b) || (!b.is_surely_before(a) && self.precedes_closely(a, b))
    }

    #[inline(never)]
    fn precedes_closely(&self, a: &Candidate, b: &Candidate) -> bool {
        if b.grade == Grade::Absent {
            return true;
        }
        let label = |candidate: &Candidate| {
            let Face { instance, id, .. } = self.store.face(candidate.location);
            (instance, id)
        };
        self.order_in_t(a, b)
            .then_with(|| label(a).cmp(&label(b)))
            .is_lt()
    }

    #[inline(always)]
    fn order_in_t(&self, a: &Candidate, b: &Candidate) -> Ordering {
        if a.error == 0.0 && b.error == 0.0 {
            return Ordering::Equal;
        }
        let quads = [self.store.quad(a.location), self.store.quad(b.location)];
        let lanes = [a.location.lane, b.location.lane].map(usize::from);
        let (first, second) = (quads[0].triangle(lanes[0]), quads[1].triangle(lanes[1]));
        if a.location.instance == b.location.instance {
            // A line that isn't parallel to a triangle meets its edge, or its plane, only once.
            let same = |p: Vector, q: Vector| p.map(f64::to_bits) == q.map(f64::to_bits);
            let met = b.corners_met(&second);
            let share_contact = a
                .corners_met(&first)
                .all(|p| met.clone().any(|q| same(p, q)));
            let is_level = |axis: usize| {
                let level = first.corners[0][axis].to_bits();
                first
                    .corners
                    .iter()
                    .chain(&second.corners)
                    .all(|p| p[axis].to_bits() == level)
            };
            if share_contact || (0..3).any(is_level) {
                return Ordering::Equal;
            }
        }
        let Some(ray) = self.ray.exact() else {
            return Ordering::Equal;
        };
        let [p, q] = [0, 1].map(|k| Estimates::new(&ray.line, &quads[k]).t.lane(lanes[k]));
        let gap = p.value - q.value;
        if gap.abs() > 2.0 * (p.error + q.error) {
            return if gap < 0.0 {
                Ordering::Less
            } else {
                Ordering::Greater
            };
        }
        order_of_crossings(&ray.line, &first, &second)
    }
}
