//! From a candidate to the hit that is reported. Its numbers are worked out in doubles, from the true
//! ray and the true corners, and rounded once.

use std::mem::MaybeUninit;

use super::candidate::{Candidate, Store};
use crate::exact::space::quick_normal;
use crate::exact::{Determinant, Estimates, Line, Placed, Placement, Quad, Scaled};
use crate::ray::{HIT_FRONT, Hit, Record, TO_POINT, TrueRay};
use crate::real::{Float, inverse_binade, power_of_two};
use crate::simd::{Isa, Lanes};
use crate::vector::{Vector, dot, max_norm, minus, plus, scaled};
use crate::{Each, Real, vector};

/// A hit's numbers, before they are rounded and clamped.
pub(crate) struct Measures<V = f64> {
    pub(crate) t: V,
    pub(crate) u: V,
    pub(crate) v: V,
    /// `(v1 - v0) x (v2 - v0)`, of any length whose square is a normal number.
    normal: [V; 3],
}

/// Writes a candidate's hit, and returns it.
#[inline(never)]
pub(crate) fn report<'h, H: Record>(
    ray: &TrueRay,
    store: &(impl Store + ?Sized),
    candidate: &Candidate,
    slot: &'h mut MaybeUninit<H>,
) -> &'h mut H {
    dispatch_narrow!(|isa| slot.write(report_in_line(isa, ray, store, candidate)))
}

#[inline(always)]
pub(crate) fn report_in_line<I: Isa, H: Record>(
    _: I,
    ray: &TrueRay,
    store: &(impl Store + ?Sized),
    candidate: &Candidate,
) -> H {
    let (address, lane) = (candidate.address(), candidate.lane());
    let triangle = store.quad(address).triangle_by(lane, f64::from);
    let one = I::F64x1::splat;
    let in_lane = inlined!(|vector: Vector| vector.each(one));
    let alone = inlined!(|lane: I::F64x1| lane.to_array()[0]);
    // A normal in doubles needs more than the plain cross product.
    let mut normal = None;
    if size_of::<H::Real>() == 8 {
        let found = quick_normal::<I>(&triangle.corners);
        normal = Some(in_lane(found.unwrap_or_default()));
    }
    let line = [ray.origin, ray.direction()].each(in_lane);
    let (corners, by) = (triangle.corners.each(in_lane), triangle.placement);
    let (mut measures, sound) = Measures::quick(line, corners, by, normal, candidate.is_clear);
    if sound == 0 {
        let careful = Measures::careful::<H::Real>(ray, &store.quad(address), lane);
        [measures.t, measures.u, measures.v] = in_lane([careful.t, careful.u, careful.v]);
        measures.normal = in_lane(careful.normal);
    }
    let normal = match H::IS_LOCAL {
        true => vector::normal(triangle.corners),
        false => measures.unit_normal(by).each(alone),
    };
    let (u, v) = clamp_weights(alone(measures.u), alone(measures.v), candidate.contact);
    let hit = Hit {
        t: clamp_to_range(alone(measures.t), ray),
        u,
        v,
        id: triangle.id,
        normal: normal.each(H::Real::of),
        flags: if candidate.front { HIT_FRONT } else { 0 },
    };
    H::new(hit, triangle.instance.unwrap_or(0))
}

/// A hit's `t` to the last place, and an error in it that the promised bound has room for.
#[inline(never)]
pub(super) fn exact_t<T: Real>(ray: &TrueRay, store: &dyn Store, hit: &Candidate) -> (T, f64) {
    let Some(line) = ray.line() else {
        return (T::of(0.0), 0.0);
    };
    let triangle = store.quad(hit.address()).triangle(hit.lane());
    let Measures { t, normal, .. } = Measures::exact(&line, &triangle);
    let to_corner = |corner| minus(triangle.transform().rounded(corner), line.origin);
    let reach = max_norm(triangle.corners.map(to_corner).map(max_norm));
    // Cancellation must not make the cosine seem smaller than it is.
    let slope = dot(line.direction, normal).abs() + 16.0 * f64::ROUNDOFF * max_norm(line.direction);
    let room = 64.0 * T::ROUNDOFF * reach * max_norm(normal) / slope;
    (clamp_to_range(t, ray), room)
}

impl<V: Lanes<Real = f64>> Measures<V> {
    /// Also a bit for each lane where no cancellation, underflow or overflow can have left them too
    /// rough. `normal` is a better one than floats need, for a triangle that has no placement.
    #[inline(always)]
    pub(crate) fn quick(
        [origin, direction]: [[V; 3]; 2],
        [a, b, c]: [[V; 3]; 3],
        placement: Option<&Placement>,
        normal: Option<[V; 3]>,
        is_clear: bool,
    ) -> (Self, u32) {
        use crate::simd::{cross, dot, minus, splat};
        let power = inlined!(|exponent: i32| V::splat(power_of_two(exponent)));
        let (mut to_corner, mut edges) = (minus(a, origin), [minus(b, a), minus(c, a)]);
        // The edges' squared lengths, and the square of the most that a transform stretches them by.
        let mut size = dot(edges[0], edges[0]) + dot(edges[1], edges[1]);
        // The constant terms allow for subnormal floats that have been read as zero.
        let mut doubt = match normal {
            None => size.mul_add(power(-54), power(-190)),
            Some(_) => power(-140),
        };
        if let Some(by) = placement {
            let [x, y, z, shift] = by.transform().columns.each(splat::<V>);
            let turned = inlined!(|vector: [V; 3]| each!(|k| dot([x[k], y[k], z[k]], vector)));
            (to_corner, edges) = (minus(turned(a), minus(origin, shift)), edges.each(turned));
            let stretch = V::splat(by.squared_norm);
            (size, doubt) = (size * stretch, doubt * stretch);
        }
        let normal = normal.unwrap_or(cross(edges[0], edges[1]));
        let (facing, moment) = (dot(direction, normal), cross(direction, to_corner));
        let inverse = V::splat(1.0) / facing;
        let t = dot(to_corner, normal) * inverse;
        let u = (dot(edges[1], moment) * inverse) * V::splat(-1.0);
        let v = dot(edges[0], moment) * inverse;
        let has_area = size.mul_add(doubt, power(-900)).lt(dot(normal, normal));
        let mut sound = has_area.bits()
            & power(-700).lt(facing.abs()).bits()
            & ((t + u) + (v + facing)).abs().lt(power(1000)).bits();
        if !is_clear {
            let mut reach = dot(to_corner, to_corner) + size;
            if let Some(by) = placement {
                reach = dot(a, a).mul_add(V::splat(by.squared_norm), reach);
            }
            let doubt = (reach * size * dot(direction, direction)).mul_add(power(-90), power(-900));
            sound &= doubt.lt(facing * facing).bits();
        }
        (Self { t, u, v, normal }, sound)
    }

    /// Toward the front, which a mirror doesn't change.
    #[inline(always)]
    pub(crate) fn unit_normal(&self, placement: Option<&Placement>) -> [V; 3] {
        let mirrors = placement.is_some_and(|by| by.mirrors);
        let sign = if mirrors { -1.0 } else { 1.0 };
        let scale = V::splat(sign) / crate::simd::dot(self.normal, self.normal).sqrt();
        each!(self.normal, |part| part * scale)
    }
}

impl Measures {
    #[cold]
    #[inline(never)]
    fn careful<T: Real>(ray: &TrueRay, quad: &Quad<'_>, lane: usize) -> Self {
        let line = Line::new(ray.origin, ray.second, ray.flags & TO_POINT != 0);
        let estimates = Estimates::new(&line, quad);
        if size_of::<T>() == 8 || estimates.fine >> lane & 1 == 0 {
            return Self::exact(&line, &quad.triangle(lane));
        }
        let facing = estimates.facing.value[lane];
        let normal = estimates.normal.each(|part| part[lane]);
        Self {
            t: estimates.t.value[lane],
            u: estimates.weights[1].value[lane] / facing,
            v: estimates.weights[2].value[lane] / facing,
            normal: scaled(normal, inverse_binade(max_norm(normal))),
        }
    }

    fn exact(line: &Line, triangle: &Placed<'_>) -> Self {
        let exact = |which: Determinant| which.of(line, triangle);
        let facing = exact(Determinant::Facing);
        let normal = [0, 1, 2].map(|axis| exact(Determinant::Normal(axis)));
        let [x, y, z] = normal.map(Scaled::magnitude);
        let shift = -x.max(y).max(z);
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
fn clamp_to_range<T: Real>(t: f64, ray: &TrueRay) -> T {
    #[inline(never)]
    fn near_an_end<T: Real>(t: f64, ray: &TrueRay) -> T {
        let rounded = T::of(t.clamp(-T::LARGEST, T::LARGEST));
        if rounded.widen() <= ray.t_min {
            T::narrow(ray.t_min)
        } else if rounded.widen() >= ray.t_max {
            T::narrow(ray.t_max)
        } else {
            rounded
        }
    }
    // A subnormal may be read as zero.
    let rounded = T::of(t).into_f64();
    match (ray.t_min < rounded) & (rounded < ray.t_max) & (rounded != 0.0) {
        true => T::of(t),
        false => near_an_end(t, ray),
    }
}

/// Zeroes the weights that are truly zero, and keeps `u + v <= 1` before any rounding: one minus
/// the larger is exact whenever it matters.
#[inline(always)]
fn clamp_weights<T: Real>(u: f64, v: f64, contact: u8) -> (T, T) {
    let (zero, one) = (T::of(0.0), T::of(1.0));
    if (contact == Candidate::INTERIOR) & (u > 0.0) & (v > 0.0) & (T::of(u) + T::of(v) < one) {
        return (T::of(u), T::of(v));
    }
    let unit = |x: f64, corner: u8| match contact & corner {
        0 => zero,
        _ if contact == corner => one,
        _ => T::of(if x > 0.0 { x.min(1.0) } else { 0.0 }),
    };
    let rest = |x: T, larger: T| if x > one - larger { one - larger } else { x };
    match (unit(u, 0b010), unit(v, 0b100)) {
        (u, v) if u < v => (rest(u, v), v),
        (u, v) => (u, rest(v, u)),
    }
}
