//! The error bounds, each under the page, or the section of docs/exactness.md, that derives it.
//! `tests/zero_bounds.sh` sets each to zero in turn, and some test must then fail.

use crate::real::{Float, power_of_two};

/// The relative error of one rounding, in floats and in doubles.
pub(crate) const U: f32 = f32::ROUNDOFF as f32;
const W: f64 = f64::ROUNDOFF;

// "The rounded ray"

/// The error of an origin that is held as two floats, as a part of its largest coordinate.
pub(crate) const SPLIT_BOUND: f32 = 4.0 * U * U;
/// The same for the corners of a mesh in doubles, which are rounded to floats.
pub(crate) const CORNER_BOUND: f32 = 1.01 * U;
/// The error of moving an origin along its ray, as a part of the numbers that are added.
pub(crate) const MOVE_BOUND: f64 = 8.0 * W;

// "The slab test"

/// Padding as a part of a box's coordinate.
pub(crate) const BOX_PAD: f32 = 8.0 * U;
/// Padding as a part of an origin's coordinate.
pub(crate) const ORIGIN_PAD: f32 = 10.0 * U;
/// Padding as a part of a shift.
pub(crate) const SHIFT_PAD: f32 = 8.0 * U;
/// No component of a direction counts as less than this part of the largest, so that none is zero.
pub(crate) const MIN_COMPONENT: f32 = power_of_two(-42) as f32;
/// Padding as a part of the largest coordinate, for the drift that this gives a ray.
pub(crate) const DRIFT_PAD: f32 = power_of_two(-40) as f32;
/// Padding of an origin, for underflow.
pub(crate) const RAY_UNDERFLOW_PAD: f32 = power_of_two(-75) as f32;
/// Padding for what flush-to-zero can take from a box: a coordinate, two other pads, and the result.
pub(crate) const BOX_UNDERFLOW_PAD: f32 = 4.0 * f32::MIN_POSITIVE;

/// The error of two crossings of a site's box, as a part of their magnitudes.
pub(crate) const SITE_BOUND: f64 = 8.0 * W;

// "The shear test"

/// The error of a weight, in roundings of the square of the largest sheared coordinate.
pub(crate) const SHEAR_WEIGHT_BOUND: f32 = 22.0;
/// The error of a sheared coordinate, in roundings of the slope times the depth.
pub(crate) const SHEAR_SLOPE_BOUND: f32 = 11.25;
/// The error of a hit's depth, in units of the weights' error times the thickness over their sum.
pub(crate) const SHEAR_THICKNESS_BOUND: f32 = 4.0;
/// The rest of that error, as a part of the depth.
pub(crate) const SHEAR_DEPTH_BOUND: f32 = 17.0 * U;
/// The error of a triangle's gradient, in units of its terms' errors over the weights' sum.
pub(crate) const SHEAR_GRADIENT_BOUND: f32 = 2.0;
/// A coordinate counts as uncertain by at least this, which dwarfs any underflow.
pub(crate) const SHEAR_MIN_SLACK: f32 = power_of_two(-59) as f32;
/// The error in `t` of adding a shift, as a part of the shift.
pub(crate) const SHIFT_BOUND: f32 = 4.0 * U;

// "The silhouette test"

/// The error of a ray's place in a leaf, as a part of the lengths that make it.
pub(crate) const SILHOUETTE_BOUND: f32 = 32.0 * U;

// "Instances"

/// The error of a transformed point, as a part of the inverse's norm times the point's terms.
pub(crate) const TRANSFORM_BOUND: f64 = 24.0 * W;

// "The packets' filter"

/// The error of a weight, in roundings of `(|s| + size) * |direction|`.
pub(crate) const PACKET_WEIGHT_BOUND: f64 = 20.0;
/// The error of a dot product with the normal, in roundings of its terms' magnitudes.
pub(crate) const PACKET_DOT_BOUND: f64 = 10.0;
/// The error of a coordinate in culling, in roundings of the origin's coordinates and the depth.
pub(crate) const PACKET_CULL_BOUND: f64 = 64.0;
/// The error of a normal's component in doubles, as a part of its two products.
pub(crate) const NORMAL_BOUND: f64 = 5.0 * W;

// "The undecided triangle"

/// The error of a determinant, as a part of its terms' magnitudes.
pub(crate) const ESTIMATE_BOUND: f64 = 10.0 * W;
/// The same where a transform is applied first.
pub(crate) const PLACED_ESTIMATE_BOUND: f64 = 20.0 * W;

// docs/planar.md

/// Bounds the error of a rounded orientation, as a share of its two products: 3 u + 16 u^2, from
/// Shewchuk, "Adaptive precision floating-point arithmetic" (1997).
pub(crate) const TURN_BOUND: f64 = 3.34e-16;
/// Bounds the error of a gap, as a share of the area of the box around both rings. In units of
/// 2^-24, a coordinate is off by 1, a step by 3, a difference of sums by 10, a cross product of two
/// steps by 15, one of a step and that difference by 38, and a gap by 55.
pub(crate) const GAP_BOUND: f64 = 4e-6;
/// Added to each side of that box, it covers coordinates that underflow; added to the error, it
/// covers products that do.
pub(crate) const GAP_UNDERFLOW: f64 = 1e-30;

// docs/proximity.md

/// The relative error of a box's key for a point, with its limit and its slot.
pub(crate) const POINT_KEY_BOUND: f64 = 64.0 * f32::ROUNDOFF;
/// More than the relative error of a squared length, and of a difference of two.
pub(crate) const SQUARE_BOUND: f64 = 16.0 * W;
/// The error of a distance in floats, as a part of the point's farthest offset within the mesh's box.
pub(crate) const CLOSEST_REACH_BOUND: f64 = 128.0 * f32::ROUNDOFF;
/// The rest of that error, as a part of the largest coordinate.
pub(crate) const CLOSEST_RADIUS_BOUND: f64 = 6.0 * f32::ROUNDOFF;
/// The error of a weight from above in floats, as a part of the largest offset times the BVH's radius.
pub(crate) const LOCATE_FLOAT_BOUND: f32 = 32.0 * U;
/// The error of a term of a height in doubles, in units of its weight's error.
pub(crate) const LOCATE_HEIGHT_BOUND: f64 = 3.0;
/// The error of either side of a solid angle's tangent, as a part of the product of the corners' distances.
pub(crate) const TANGENT_BOUND: f64 = 64.0 * W;
/// Where both sides together are below this part of that product, the point is too near an edge.
pub(crate) const MIN_TANGENT_SIZE: f64 = power_of_two(-12);
/// The rounding of all the shares of a cap's triangles together.
pub(crate) const SHARES_BOUND: f64 = 0.01;
/// The error of a cluster's series in floats, as a part of the area over the squared distance.
pub(crate) const SERIES_BOUND: f32 = power_of_two(-16) as f32;
/// The error of a placed coordinate, as a part of its terms.
pub(crate) const PLACING_BOUND: f64 = 5.0 * W;
/// The same for a plane of a placed box.
pub(crate) const BOX_MAP_BOUND: f64 = 8.0 * W;
/// The error of an area in the pairs' filter, as a part of the squared length.
pub(crate) const PAIR_AREA_BOUND: f64 = 40.0 * W;
/// The rest of that error, in units of the length times a placed coordinate's error.
pub(crate) const PAIR_SLACK_BOUND: f64 = 32.0;
/// As [`PAIR_AREA_BOUND`], for an estimate in the exact stage.
pub(crate) const CORNERS_AREA_BOUND: f64 = 10.0 * W;
/// As [`PAIR_SLACK_BOUND`], likewise.
pub(crate) const CORNERS_SLACK_BOUND: f64 = 10.0;
/// The error of a clearance, as a part of the reach.
pub(crate) const CLEARANCE_BOUND: f64 = 256.0 * W;
