//! The caller's figure, and the checks on it.

use super::vector::Vector;
use crate::error::error;
use crate::{Result, memory};

const MOST_CORNERS: usize = 1 << 28;
const LARGEST_COORDINATE: f64 = 1e70;

/// Markers, segments and polygons over shared vertices.
#[derive(Clone, Copy, Debug)]
pub struct Figure<'a> {
    pub(super) positions: &'a [[f64; 3]],
    pub(super) indices: &'a [u32],
    pub(super) sizes: &'a [u32],
    pub(super) line_bias: f64,
    pub(super) tolerance: f64,
    pub(super) visible_only: bool,
}

impl<'a> Figure<'a> {
    /// `indices` holds the items' corners, one item after another, and `sizes` says how many each
    /// has: 1 for a marker, 2 for a segment, 3 or more for a polygon. Vertices that no item uses
    /// may hold anything, NaN included.
    pub fn new(positions: &'a [[f64; 3]], indices: &'a [u32], sizes: &'a [u32]) -> Self {
        Self {
            positions,
            indices,
            sizes,
            line_bias: 0.0,
            tolerance: 0.0,
            visible_only: false,
        }
    }

    /// Counts segments and markers as this much nearer, in screen depth. That keeps a contour
    /// visible where it dips just under the facets of its surface.
    ///
    /// ```
    /// use kousa::paint::{Figure, Painting};
    ///
    /// // A triangle at depth 0, and a marker just behind it.
    /// let positions = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [1.0, 1.0, 0.001]];
    /// let figure = Figure::new(&positions, &[0, 1, 2, 3], &[3, 1]).with_line_bias(0.01);
    /// let painting = Painting::new(&figure, None)?;
    /// assert!(painting.pieces().map(|piece| piece.item).eq([0, 1]));
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[must_use]
    pub fn with_line_bias(self, line_bias: f64) -> Self {
        Self { line_bias, ..self }
    }

    /// Says how far a coordinate may be from its true value.
    #[must_use]
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Treats polygons as opaque, and leaves out what they hide.
    #[must_use]
    pub fn with_visible_only(self, visible_only: bool) -> Self {
        Self {
            visible_only,
            ..self
        }
    }

    /// Checks everything, and returns whether each vertex is used.
    pub(super) fn check(&self) -> Result<Vec<bool>> {
        self.check_counts()?;
        if !self.line_bias.is_finite() {
            let bias = self.line_bias;
            return Err(error!(InvalidArgument, "line_bias is {bias}"));
        }
        if !(0.0..=LARGEST_COORDINATE).contains(&self.tolerance) {
            let tolerance = self.tolerance;
            return Err(error!(
                InvalidArgument,
                "tolerance is {tolerance:e}, but must be from 0 to 1e70"
            ));
        }
        let mut used = memory::filled(false, self.positions.len())?;
        let mut unread = self.indices;
        for (item, &size) in self.sizes.iter().enumerate() {
            if size == 0 {
                return Err(error!(InvalidArgument, "item {item}: size 0"));
            }
            let left = unread.len();
            let corners = unread.split_off(..size as usize).ok_or_else(|| {
                error!(
                    InvalidArgument,
                    "item {item}: size {size}, but {left} indices are left"
                )
            })?;
            for &index in corners {
                let count = used.len();
                *used.get_mut(index as usize).ok_or_else(|| {
                    error!(
                        BadIndex,
                        "item {item}: index {index}, but there are {count} vertices"
                    )
                })? = true;
            }
        }
        if !unread.is_empty() {
            let count = self.indices.len();
            let sum = count - unread.len();
            return Err(error!(
                InvalidArgument,
                "the sizes add up to {sum}, but there are {count} indices"
            ));
        }
        for (vertex, position) in used_among(self.positions, &used) {
            let allowed = |x: &f64| x.abs() <= LARGEST_COORDINATE;
            if let Some(axis) = position.iter().position(|x| !allowed(x)) {
                let (name, value) = (["x", "y", "z"][axis], position[axis]);
                return Err(error!(
                    BadCoordinate,
                    "vertex {vertex}: {name} is {value:e}, but must be finite and at most 1e70 in magnitude"
                ));
            }
        }
        Ok(used)
    }

    fn check_counts(&self) -> Result<()> {
        for (name, count) in [
            ("vertices", self.positions.len()),
            ("indices", self.indices.len()),
            ("items", self.sizes.len()),
        ] {
            if count > MOST_CORNERS {
                return Err(error!(
                    TooLarge,
                    "{count} {name}, but a figure may have {MOST_CORNERS}"
                ));
            }
        }
        Ok(())
    }
}

/// The used ones of some values that go with the vertices, with their numbers.
pub(super) fn used_among<'a>(
    values: &'a [Vector],
    used: &'a [bool],
) -> impl Iterator<Item = (usize, Vector)> + Clone + 'a {
    let all = values.iter().zip(used).enumerate();
    all.filter_map(|(vertex, (&value, &used))| used.then_some((vertex, value)))
}
