//! The shear test: a ray and a triangle in each lane, judged with error bounds. Space is sheared so
//! that the ray runs along the `z` axis, after Woop, Benthin and Wald, "Watertight ray/triangle
//! intersection" (2013). docs/exactness.md derives the bounds.
//!
//! ```text
//! for each corner    P = corner - origin,   x = P.x - slope.x * P.z,   y = P.y - slope.y * P.z
//! for each edge      w = x1 * y2 - y1 * x2
//! miss               if two weights have opposite signs, by more than the bound
//! t                  (the corners' P.z, averaged by their weights) / direction.z + shift
//! hit                if all have one sign, and t is in range, by more than the bounds
//! ```
//!
//! The rest are undecided. Each comparison is written so that an overflow or a NaN leaves it so.

use super::triangles::{Axis, Leaf};
use crate::Each;
use crate::error_bounds::{
    SHEAR_DEPTH_BOUND, SHEAR_GRADIENT_BOUND, SHEAR_MIN_SLACK, SHEAR_SLOPE_BOUND,
    SHEAR_THICKNESS_BOUND, SHEAR_WEIGHT_BOUND, U,
};
use crate::ray::RoundedRay;
use crate::real::power_of_two;
use crate::simd::{Isa, Lanes, cross, ends, max_of_three, minus, opaque, read_alone, splat};

/// A slope counts as at least this, which dwarfs what underflow can take from it.
pub(super) const MIN_SLOPE: f32 = power_of_two(-40) as f32;

/// A hit whose depth is less sure than this part of it gets a second look.
const MAX_ROUGHNESS: f32 = power_of_two(-12) as f32;

/// The axes that serve as `x`, `y` and `z`, for a ray that runs along this one.
pub(crate) fn axes_along(z: usize) -> [Axis; 3] {
    use Axis::{X, Y, Z};
    const AXES: &[[Axis; 3]; 4] = &[[Y, Z, X], [Z, X, Y], [X, Y, Z], [X, Y, Z]];
    AXES[z % 4]
}

/// A [`RoundedRay`] in each lane, on the axes of the shear.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shear<V> {
    pub(super) origin: [V; 3],
    low: Option<[V; 3]>,
    pub(super) slope: [V; 2],
    /// Of the direction's `z`.
    inverse: V,
    /// A sheared coordinate is off by `u / 4` of `growth * depth + slack`, and by a part of itself.
    growth: V,
    slack: V,
    shift: V,
    t_slack: V,
}

/// What the test of the line finds.
pub(crate) struct Weights<V> {
    /// A bit for each lane where the line may meet the triangle.
    pub(crate) met: u32,
    weights: [V; 3],
    /// By axis and corner.
    corners: [[V; 3]; 3],
    /// The smaller of the greatest weight and minus the least. It is negative inside.
    mixed: V,
    bound: V,
    /// The largest sheared coordinate, with its error.
    width: V,
    /// In quarters of a rounding, the error in such a coordinate that doesn't grow with it.
    drift: V,
    thickness: V,
    depth: V,
}

/// What the test knows of each lane.
pub(crate) struct Crossings<V> {
    /// A bit for each lane that may be a hit that matters.
    pub(crate) open: u32,
    /// A bit for each lane that is a hit. The rest of this holds only for those.
    pub(crate) sure: u32,
    pub(crate) earliest: V,
    pub(crate) latest: V,
    /// Its sign bit is set at the front.
    pub(crate) facing: V,
}

impl Shear<f32> {
    /// Along the ray's longest axis, and the axes that this gives.
    #[inline(always)]
    pub(crate) fn of<I: Isa>(ray: &RoundedRay) -> (Self, [Axis; 3]) {
        let direction = I::F32x4::load(&ray.direction);
        let is_longest = direction.abs().eq(max_of_three(direction)).bits();
        let axes = axes_along(is_longest.trailing_zeros() as usize);
        // Indexing a copy lets the rest of the ray stay in registers.
        let on_axes = inlined!(|vector: [f32; 4]| splat(axes.each(|axis| vector[axis as usize])));
        let ([x, y, _], [_, _, inverse]) = (on_axes(ray.direction), on_axes(ray.inverse));
        let low = ray.low.map(on_axes);
        // A plain ray can do with the steepest slope that there is, and not wait for its own.
        let lanes = Shear::new(
            (on_axes(ray.origin), low),
            [x, y, inverse],
            low.is_none().then_some(I::F32x4::splat(1.0)),
            [ray.slack, ray.shift, ray.t_slack].each(I::F32x4::splat),
        );
        let first = inlined!(|lanes: &I::F32x4, _| lanes.to_array()[0]);
        (lanes.map(first), axes)
    }

    /// For [`Shear::weigh`], or else for [`Shear::look`]. What that needs is read here and now. Otherwise
    /// the compiler would fill a dozen vectors ahead of a traversal, only to spill them.
    #[inline(always)]
    pub(crate) fn broadcast<V: Lanes<Real = f32>>(&self, to_weigh: bool) -> Shear<V> {
        self.map(inlined!(|x: &f32, is_weighed| {
            let is_needed = is_weighed == to_weigh;
            V::splat(if is_needed { read_alone(x) } else { *x })
        }))
    }
}

impl<V: Copy> Shear<V> {
    /// `f` is told whether [`Self::weigh`] uses the number.
    #[inline(always)]
    fn map<W: Copy>(&self, f: impl Fn(&V, bool) -> W) -> Shear<W> {
        let (weighed, mut low) = (inlined!(|number: &V| f(number, true)), None);
        if let Some(given) = &self.low {
            low = Some(given.each_ref().each(weighed));
        }
        Shear {
            origin: self.origin.each_ref().each(weighed),
            low,
            slope: self.slope.each_ref().each(weighed),
            growth: weighed(&self.growth),
            slack: weighed(&self.slack),
            inverse: f(&self.inverse, false),
            shift: f(&self.shift, false),
            t_slack: f(&self.t_slack, false),
        }
    }
}

impl<V: Lanes<Real = f32>> Shear<V> {
    /// All vectors are on the axes of the shear. The direction has the inverse of its `z`. A slope that
    /// is known to be the `steepest` spares the wait for its own.
    #[inline(always)]
    pub(crate) fn new(
        (origin, low): ([V; 3], Option<[V; 3]>),
        [x, y, inverse]: [V; 3],
        steepest: Option<V>,
        [slack, shift, t_slack]: [V; 3],
    ) -> Self {
        let slope = [x * inverse, y * inverse];
        let slack = slack + V::splat(SHEAR_MIN_SLACK);
        let steepest = steepest.unwrap_or(slope[0].abs().max(slope[1].abs()) + V::splat(MIN_SLOPE));
        Self {
            origin,
            low,
            slope,
            inverse,
            growth: steepest * V::splat(4.0 * SHEAR_SLOPE_BOUND),
            slack: steepest.mul_add(V::splat(4.1 / U), V::splat(4.1 / U)) * slack,
            shift,
            t_slack: (slack * V::splat(1.01)).mul_add(inverse.abs(), t_slack),
        }
    }

    /// The `x`, `y` and `P.z` of some points.
    #[inline(always)]
    pub(crate) fn apply<const COUNT: usize>(&self, points: [[V; 3]; COUNT]) -> [[V; 3]; COUNT] {
        let mut points = each!(points, |point| minus(point, self.origin));
        if let Some(low) = self.low {
            points = each!(points, |point| minus(point, low));
        }
        let [a, b] = self.slope;
        let sheared = inlined!(|[x, y, z]: [V; 3]| [z.neg_mul_add(a, x), z.neg_mul_add(b, y), z]);
        points.each(sheared)
    }

    /// `row` puts a row of the leaf in lanes: all of it, or one triangle's number in each.
    #[inline(always)]
    pub(crate) fn weigh(
        &self,
        leaf: &Leaf,
        axes: [Axis; 3],
        row: impl Fn(&[f32; 8]) -> V,
    ) -> Weights<V> {
        let [x, y, z] = leaf.rows(axes);
        let corner = inlined!(|k: usize| [row(&x[k]), row(&y[k]), row(&z[k])]);
        let [[x0, y0, z0], [x1, y1, z1], [x2, y2, z2]] = self.apply([0, 1, 2].each(corner));
        let weights @ [a, b, c] = cross([x0, x1, x2], [y0, y1, y2]);
        let mixed = a.min(b).min(c).negated().min(a.max(b).max(c));

        let larger = inlined!(|x: V, y: V| x.abs().max(y.abs()));
        let width = larger(x0, y0).max(larger(x1, y1)).max(larger(x2, y2));
        let [lowest, highest] = ends([z0, z1, z2]);
        let depth = highest.max(lowest.negated());
        let drift = depth.mul_add(self.growth, self.slack);
        // In roundings, so that it overflows before a weight or their sum does.
        let share = width.mul_add(V::splat(SHEAR_WEIGHT_BOUND), drift);
        let bound = width.mul_add(share, drift * V::splat(U / 4.0) * drift);
        Weights {
            met: opaque(bound.lt(mixed * V::splat(1.0 / U)).bits()) ^ ((1 << V::COUNT) - 1),
            weights,
            corners: [[x0, x1, x2], [y0, y1, y2], [z0, z1, z2]],
            mixed,
            bound: bound * V::splat(U),
            width: drift.mul_add(V::splat(U / 4.0), width),
            drift,
            thickness: highest - lowest,
            depth,
        }
    }

    /// No hit past `current_t_max` matters any more. Also returns a bit for each lane that could do with
    /// a second look. Only `closely` takes that look.
    #[inline(always)]
    pub(crate) fn look(
        &self,
        weights: &Weights<V>,
        [t_min, t_max, current_t_max]: [V; 3],
        closely: bool,
    ) -> (Crossings<V>, u32) {
        let ([a, b, c], [z0, z1, z2]) = (weights.weights, weights.corners[2]);
        let sum = a + b + c;
        let over_sum = V::splat(1.0) / sum;
        let (u, v) = (b * over_sum, c * over_sum);
        let z = v.mul_add(z2 - z0, u.mul_add(z1 - z0, z0));
        let doubt = (weights.bound * V::splat(SHEAR_THICKNESS_BOUND)) * over_sum.abs();
        let error = doubt * weights.thickness;
        let is_inside = weights.mixed.lt(weights.bound.negated());
        let crossings = inlined!(|z: V, error: V| {
            let t = z.mul_add(self.inverse, self.shift);
            let error = weights.depth.mul_add(V::splat(SHEAR_DEPTH_BOUND), error);
            let error = error.mul_add(self.inverse.abs(), self.t_slack);
            let (earliest, latest) = (t - error, t + error);
            Crossings {
                open: weights.met & !(latest.lt(t_min) | current_t_max.lt(earliest)).bits(),
                sure: (is_inside & t_min.lt(earliest) & latest.lt(t_max)).bits(),
                earliest,
                latest,
                facing: sum ^ self.inverse,
            }
        });
        let first = crossings(z, error);
        let is_rough = (weights.depth * V::splat(MAX_ROUGHNESS)).lt(error).bits();
        let is_rough = first.open & (is_rough | !first.sure) & is_inside.bits();
        if !closely {
            return (first, is_rough);
        }
        let (correction, rest) = weights.newton_step([u, v], over_sum);
        let is_better =
            is_inside & doubt.lt(V::splat(SHEAR_THICKNESS_BOUND / 6.5)) & rest.lt(error);
        let z = is_better.select(z - correction, z);
        let error = is_better.select(rest, error);
        (crossings(z, error), is_rough)
    }
}

impl<V: Lanes<Real = f32>> Weights<V> {
    /// A sliver's weights name a point that lies some way along it from the ray. This returns how much
    /// deeper that point is, and the error that is left, if the weights' sum is over six bounds.
    #[inline(always)]
    fn newton_step(&self, [u, v]: [V; 2], over_sum: V) -> (V, V) {
        let (corners, constant) = (self.corners, V::splat);
        let sides @ [[x1, x2], [y1, y2], [z1, z2]] = each!(corners, |[a, b, c]| [b - a, c - a]);
        let aside = each!(|k| v.mul_add(sides[k][1], u.mul_add(sides[k][0], corners[k][0])));
        let gradient = [z1.mul_sub(y2, z2 * y1), z2.mul_sub(x1, z1 * x2)];
        let gradient = [gradient[0] * over_sum, gradient[1] * over_sum];
        let steepness = gradient[0].abs() + gradient[1].abs();

        let drift =
            self.width.mul_add(constant(SHEAR_WEIGHT_BOUND), self.drift) * constant(0.5 * U);
        let terms =
            (drift * self.thickness).mul_add(constant(6.0), self.bound * steepness * constant(3.5));
        let of_depth = (self.depth).mul_add(constant(48.0 * U), drift * constant(8.0));
        let terms = of_depth.mul_add(self.width, terms);
        let doubt = terms * (over_sum.abs() * constant(SHEAR_GRADIENT_BOUND));
        let farthest = aside[0].abs().max(aside[1].abs()) + drift;
        let error = doubt.mul_add(farthest, steepness * drift);
        (gradient[0].mul_add(aside[0], gradient[1] * aside[1]), error)
    }
}
