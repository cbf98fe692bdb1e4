//! From a candidate to the hit that is reported, in the ray's precision.

use super::{
    AnyRay, Candidate, Context, ExactRay, Face, Grade, HIT_FRONT, Hit, Record, Store, TO_POINT,
};
use crate::Real;
use crate::array::Each;
use crate::exact::space::quick_normal;
use crate::exact::{Determinant, Estimates, Line, Placed, Scaled};
use crate::real::{Float, inverse_binade, max, power_of_two};
use crate::simd::read_alone;
use crate::vector::{Vector, cross, dot, max_norm, minus, plus, scaled};

/// A stored normal below this may have lost digits.
const MIN_STORED_NORMAL: f64 = power_of_two(-56);
/// Products of three differences that reach this have lost nothing that matters to underflow.
const MIN_FACING: f64 = power_of_two(-900);

/// A hit's numbers, before they are rounded and clamped.
struct Measures {
    t: f64,
    u: f64,
    v: f64,
    /// Toward the front, with its square in the range of floats.
    normal: Vector,
}

impl Context<'_> {
    /// `store` is the context's own. As a known type it can be inlined.
    #[inline(always)]
    pub(crate) fn report<H: Record>(
        &self,
        store: &(impl Store + ?Sized),
        candidate: &Candidate,
    ) -> H {
        let Face {
            instance,
            id,
            normal,
        } = store.face(candidate.location);
        let flags = if candidate.front { HIT_FRONT } else { 0 };
        let of = H::Real::of;
        let hit = match normal {
            Some([x, y, z]) if candidate.grade == Grade::Rough && self.clock.is_same() => Hit {
                t: of(read_alone(&candidate.t)),
                u: of(read_alone(&candidate.u)),
                v: of(read_alone(&candidate.v)),
                id,
                normal: [of(x), of(y), of(z)],
                flags,
            },
            _ => Hit {
                id,
                flags,
                ..match self.measure_in_doubles(store, candidate) {
                    Some(hit) => hit,
                    None => self.measure(candidate, normal),
                }
            },
        };
        H::new(hit.normalised(), instance)
    }

    /// [`Self::measure`] in line, for the usual hit of a ray in doubles.
    #[inline(always)]
    fn measure_in_doubles<T: Real>(
        &self,
        store: &(impl Store + ?Sized),
        candidate: &Candidate,
    ) -> Option<Hit<T>> {
        let (AnyRay::Double(ray), Grade::Rough, 8) = (self.ray, candidate.grade, size_of::<T>())
        else {
            return None;
        };
        let line = Line::new(ray.origin, ray.direction, ray.flags & TO_POINT != 0);
        let triangle = store
            .quad(candidate.location)
            .triangle(candidate.location.lane.into());
        let measures = dispatch_narrow!(|isa| Measures::in_doubles(isa, &line, &triangle.corners))?;
        Some(measures.clamped([ray.t_min, ray.t_max], Candidate::INTERIOR))
    }

    #[inline(never)]
    fn measure<T: Real>(&self, candidate: &Candidate, stored_normal: Option<Vector>) -> Hit<T> {
        let Some(ExactRay { line, range, .. }) = self.ray.exact() else {
            return Hit::default();
        };
        let in_floats = size_of::<T>() == 4;
        let is_good = candidate.grade != Grade::Coarse;
        let &Candidate { t, u, v, .. } = candidate;
        let measures = match stored_normal {
            Some(normal)
                if in_floats
                    && is_good
                    && self.clock.is_faithful
                    && max_norm(normal) > MIN_STORED_NORMAL =>
            {
                Measures {
                    t: self.clock.true_t(t),
                    u,
                    v,
                    normal: scaled(normal, inverse_binade(max_norm(normal))),
                }
            }
            _ => self.measure_anew(&line, candidate, in_floats),
        };
        measures.clamped(range, candidate.contact)
    }

    #[inline(always)]
    fn measure_anew(&self, line: &Line, candidate: &Candidate, in_floats: bool) -> Measures {
        let (quad, lane) = (
            self.store.quad(candidate.location),
            usize::from(candidate.location.lane % 4),
        );
        let triangle = quad.triangle(lane);
        let mut measures = None;
        if candidate.grade != Grade::Coarse && triangle.placement.is_none() {
            let corners = &triangle.corners;
            measures = dispatch_narrow!(|isa| Measures::in_doubles(isa, line, corners));
        } else if in_floats {
            measures = Measures::estimated(&Estimates::new(line, &quad), lane);
        }
        let mut measures = measures.unwrap_or_else(|| Measures::exact(line, &triangle));
        if triangle.is_mirrored() {
            measures.normal = scaled(measures.normal, -1.0);
        }
        measures
    }

    /// A hit's `t` to the last place, and an error in it that the promised bound has room for.
    #[inline(never)]
    pub(super) fn exact_t<T: Real>(&self, candidate: &Candidate) -> (T, f64) {
        let Some(ExactRay { line, range, .. }) = self.ray.exact() else {
            return (T::of(0.0), 0.0);
        };
        let quad = self.store.quad(candidate.location);
        let triangle = quad.triangle(candidate.location.lane.into());
        let Measures { t, normal, .. } = Measures::exact(&line, &triangle);
        let placed = |corner: Vector| match triangle.placement {
            Some(placement) => placement.transform.apply(corner),
            None => corner,
        };
        let distances = triangle
            .corners
            .map(|corner| max_norm(minus(placed(corner), line.origin)));
        let reach = distances.into_iter().fold(0.0, max);
        // Cancellation must not make the cosine seem smaller than it is.
        let slope =
            dot(line.direction, normal).abs() + 16.0 * f64::ROUNDOFF * max_norm(line.direction);
        (
            clamp_to_range(t, range),
            64.0 * T::ROUNDOFF * reach * max_norm(normal) / slope,
        )
    }
}

impl Measures {
    #[inline(always)]
    fn clamped<T: Real>(self, range: [f64; 2], contact: u8) -> Hit<T> {
        let (u, v) = clamp_weights(self.u, self.v, contact);
        Hit {
            t: clamp_to_range(self.t, range),
            u,
            v,
            normal: self.normal.each(T::of),
            ..Hit::default()
        }
    }

    /// The filter's formulas. Its error bounds then hold, with a double's rounding.
    #[inline(always)]
    fn in_doubles<I: crate::simd::Isa>(_: I, line: &Line, corners: &[Vector; 3]) -> Option<Self> {
        let (&[a, b, c], normal) = (corners, quick_normal::<I>(corners)?);
        let (to_corner, facing) = (minus(a, line.origin), dot(line.direction, normal));
        let (moment, inverse, size) = (
            cross(line.direction, to_corner),
            1.0 / facing,
            max_norm(normal),
        );
        let measures = Self {
            t: dot(to_corner, normal) * inverse,
            u: dot(minus(a, c), moment) * inverse,
            v: dot(minus(b, a), moment) * inverse,
            normal: scaled(normal, inverse_binade(size)),
        };
        let in_range = facing.abs() > MIN_FACING && size * max_norm(to_corner) > MIN_FACING;
        (in_range && (measures.t + measures.u + measures.v + facing).is_finite())
            .then_some(measures)
    }

    fn estimated(estimates: &Estimates, lane: usize) -> Option<Self> {
        let (facing, normal) = (
            estimates.facing.value[lane],
            estimates.normal.each(|part| part[lane]),
        );
        (estimates.fine >> lane & 1 != 0).then(|| Self {
            t: estimates.t.value[lane],
            u: estimates.weights[1].value[lane] / facing,
            v: estimates.weights[2].value[lane] / facing,
            normal: scaled(normal, inverse_binade(max_norm(normal))),
        })
    }

    #[cold]
    fn exact(line: &Line, triangle: &Placed<'_>) -> Self {
        let exact = |which: Determinant| which.of(line, triangle);
        let facing = exact(Determinant::Facing);
        let normal = [0, 1, 2].map(|axis| exact(Determinant::Normal(axis)));
        let shift = -normal
            .map(Scaled::magnitude)
            .into_iter()
            .fold(i32::MIN, i32::max);
        Self {
            t: exact(Determinant::Height(0.0)).over(facing),
            u: exact(Determinant::Weight(1)).over(facing),
            v: exact(Determinant::Weight(2)).over(facing),
            // Adding zero turns -0.0 into 0.0.
            normal: plus(normal.map(|part| part.shifted(shift)), [0.0; 3]),
        }
    }
}

#[inline(always)]
fn clamp_to_range<T: Real>(t: f64, [t_min, t_max]: [f64; 2]) -> T {
    let rounded = T::of(t.clamp(-T::LARGEST, T::LARGEST));
    if rounded.widen() <= t_min {
        T::narrow(t_min)
    } else if rounded.widen() >= t_max {
        T::narrow(t_max)
    } else {
        rounded
    }
}

/// Zeroes the weights that are truly zero, and keeps `u + v <= 1` before any rounding: one minus
/// the larger is exact whenever it matters.
#[inline(always)]
fn clamp_weights<T: Real>(u: f64, v: f64, contact: u8) -> (T, T) {
    let unit = |x: f64, corner: u8| match contact & corner {
        0 => T::of(0.0),
        _ if contact == corner => T::of(1.0),
        _ => T::of(if x > 0.0 { x.min(1.0) } else { 0.0 }),
    };
    let rest = |x: T, larger: T| match T::of(1.0) - larger {
        room if x > room => room,
        _ => x,
    };
    match (unit(u, 0b010), unit(v, 0b100)) {
        // The usual case, which spares a branch that no CPU can predict.
        (u, v) if u + v < T::of(1.0) => (u, v),
        (u, v) if u < v => (rest(u, v), v),
        (u, v) => (u, rest(v, u)),
    }
}
