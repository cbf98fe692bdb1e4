//! Orientations in the plane.

/// Positive if `a`, `b`, `c` turn left, negative if right, and zero on a line. The sign is exact.
#[inline]
pub(crate) fn orient(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    let coord = |[x, y]: [f64; 2]| robust::Coord { x, y };
    robust::orient2d(coord(a), coord(b), coord(c))
}
