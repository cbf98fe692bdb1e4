//! A hit whose numbers are still rough, and the exact order of two such.

use std::cmp::Ordering;

use super::{AnyRay, Clock};
use crate::array::Each;
use crate::exact::{Estimates, Quad, order_of_crossings};
use crate::simd::set_lanes;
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
}

/// The vertex, edge or whole triangle in which a ray meets a candidate.
///
/// A line that isn't parallel to a triangle meets its plane only once. So any triangle with all
/// these corners is hit at the same `t`, or not at all.
pub(super) struct Contact<'a>(pub(super) &'a Candidate, pub(super) &'a Quad<'a>);

impl Contact<'_> {
    /// A bit for each triangle that it is part of, in a quad of this instance.
    #[inline(always)]
    pub(super) fn shared_by(&self, other: &Quad<'_>, instance: u32) -> u32 {
        let Self(candidate, quad) = self;
        let mut lanes = if candidate.location.instance == instance {
            0b1111
        } else {
            0
        };
        for corner in set_lanes(candidate.contact.into()) {
            lanes &= other
                .corners
                .holding(quad.corners.point(corner, candidate.location.lane.into()));
        }
        lanes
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
        let lanes = [a.location.lane, b.location.lane].each(usize::from);
        let [first, second] = [0, 1].each(|k| quads[k].corners.bits(lanes[k]));
        let is_level = |axis: usize| {
            first
                .iter()
                .chain(&second)
                .all(|p| p[axis] == first[0][axis])
        };
        let share_plane = a.location.instance == b.location.instance && (0..3).any(is_level);
        if share_plane
            || Contact(a, &quads[0]).shared_by(&quads[1], b.location.instance) >> (lanes[1] % 4) & 1
                != 0
        {
            return Ordering::Equal;
        }
        let Some(ray) = self.ray.exact() else {
            return Ordering::Equal;
        };
        let [p, q] = [0, 1].each(|k| Estimates::new(&ray.line, &quads[k]).t.lane(lanes[k]));
        let gap = p.value - q.value;
        if gap.abs() > 2.0 * (p.error + q.error) {
            return if gap < 0.0 {
                Ordering::Less
            } else {
                Ordering::Greater
            };
        }
        order_of_crossings(
            &ray.line,
            &quads[0].triangle(lanes[0]),
            &quads[1].triangle(lanes[1]),
        )
    }
}
