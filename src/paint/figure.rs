//! The caller's figure, and the checks on it.

use std::borrow::Cow;

use super::geometry::{Vector, max};
use crate::error::{XYZ, check_count, check_number};
use crate::real::{Float, MAX_DOUBLE, Precision};
use crate::{Result, memory};

const MAX_CORNERS: usize = 1 << 28;

/// Markers, segments and polygons over shared vertices.
#[derive(Clone, Copy, Debug)]
pub struct Figure<'a> {
    positions: Precision<&'a [[f32; 3]], &'a [[f64; 3]]>,
    pub(super) indices: &'a [u32],
    pub(super) sizes: &'a [u32],
    pub(super) line_bias: f64,
    tolerances: Vector,
    pub(super) visible_only: bool,
}

/// The vertices of a figure that has passed its checks.
pub(super) struct Vertices<'a> {
    pub(super) positions: Cow<'a, [Vector]>,
    /// Whether an item has each of them.
    used: Vec<bool>,
    /// How far a coordinate on each axis may be from its true value.
    pub(super) tolerances: Vector,
}

impl Vertices<'_> {
    /// The number and position of each one that an item has.
    pub(super) fn used(&self) -> impl Iterator<Item = (usize, Vector)> {
        let all = self.positions.iter().zip(&self.used).enumerate();
        all.filter_map(|(vertex, (&position, &used))| used.then_some((vertex, position)))
    }
}

impl<'a> Figure<'a> {
    /// `indices` holds the items' corners, one item after another, and `sizes` says how many each
    /// has: 1 for a marker, 2 for a segment, 3 or more for a polygon. Vertices that no item uses
    /// may hold anything, NaN included.
    pub fn new(positions: &'a [[f64; 3]], indices: &'a [u32], sizes: &'a [u32]) -> Self {
        Self {
            positions: Precision::Doubles(positions),
            indices,
            sizes,
            line_bias: 0.0,
            tolerances: [0.0; 3],
            visible_only: false,
        }
    }

    /// As [`Self::new`], for positions in floats. Each axis's [tolerance](Self::with_tolerances) is
    /// then at least the rounding of its largest coordinate.
    ///
    /// ```
    /// use kousa::paint::{Figure, Painting};
    ///
    /// // A marker on a sloping triangle. As a float, 0.6 lies just behind it.
    /// let positions = [[0.0, 0.0, 0.0], [10.0, 0.0, 1.0], [0.0, 10.0, 0.0], [6.0, 1.0, 0.6]];
    /// let painting = Painting::new(&Figure::from_f32(&positions, &[0, 1, 2, 3], &[3, 1]), None)?;
    /// assert!(painting.pieces().map(|piece| piece.item).eq([0, 1]));
    /// # Ok::<(), kousa::Error>(())
    /// ```
    pub fn from_f32(positions: &'a [[f32; 3]], indices: &'a [u32], sizes: &'a [u32]) -> Self {
        Self {
            positions: Precision::Floats(positions),
            ..Self::new(&[], indices, sizes)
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

    /// Says how far a coordinate may be from its true value, in the units of the positions: 0.0005
    /// for a file with three decimals.
    ///
    /// Corners that near one plane make a planar polygon. An item ties with a polygon, as coplanar
    /// items do, when moving their corners that far could put it in the polygon's plane.
    #[must_use]
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        self.with_tolerances([tolerance; 3])
    }

    /// As [`Self::with_tolerance`], for x, y and z apart: pixels and depth differ in their rounding.
    #[must_use]
    pub fn with_tolerances(self, tolerances: [f64; 3]) -> Self {
        Self { tolerances, ..self }
    }

    /// Treats polygons as opaque, and leaves out what they hide.
    ///
    /// Segments come back as just their visible stretches, and markers only if visible. Both count
    /// as having no width. A piece of a polygon comes back, uncropped, if any of it shows. So
    /// painting the result gives the same picture, and stroking only its segments gives a
    /// hidden-line drawing. It has each stroke once: where stretches overlap on the screen, the
    /// nearest segment has the shared stretch, or the last in input order if they tie.
    ///
    /// ```
    /// use kousa::paint::{Figure, Painting};
    ///
    /// // A triangle, and a segment that runs out from behind it.
    /// let positions = [[0., 0., 0.], [4., 0., 0.], [0., 4., 0.], [1., 1., 1.], [5., 1., 1.]];
    /// let figure = Figure::new(&positions, &[0, 1, 2, 3, 4], &[3, 2]).with_visible_only(true);
    /// let painting = Painting::new(&figure, None)?;
    /// let stretch = painting.pieces().find(|piece| piece.item == 1).unwrap();
    /// assert!((stretch.corners[0].screen[0] - 3.0).abs() < 1e-9);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[must_use]
    pub fn with_visible_only(mut self, visible_only: bool) -> Self {
        self.visible_only = visible_only;
        self
    }

    /// Checks everything.
    pub(super) fn check(&self) -> Result<Vertices<'a>> {
        self.check_options()?;
        let used = self.check_items()?;
        let (positions, roundoff) = match self.positions {
            Precision::Doubles(doubles) => (Cow::Borrowed(doubles), 0.0),
            Precision::Floats(floats) => {
                let doubles = floats.iter().map(|position| position.map(Float::widen));
                (Cow::Owned(memory::collected(doubles)?), f32::ROUNDOFF)
            }
        };
        let mut vertices = Vertices {
            positions,
            used,
            tolerances: self.tolerances,
        };
        let mut tolerances = self.tolerances;
        for (vertex, position) in vertices.used() {
            for (axis, value) in position.into_iter().enumerate() {
                let name = XYZ[axis];
                check_number(value, MAX_DOUBLE, format_args!("vertex {vertex}: {name}"))?;
                tolerances[axis] = max(tolerances[axis], roundoff * value.abs());
            }
        }
        vertices.tolerances = tolerances;
        Ok(vertices)
    }

    fn check_options(&self) -> Result<()> {
        if !self.line_bias.is_finite() {
            refuse!(InvalidArgument: "line_bias is {}", self.line_bias);
        }
        let is_bad = |x: &&f64| !(0.0..=MAX_DOUBLE).contains(*x);
        if let Some(tolerance) = self.tolerances.iter().find(is_bad) {
            refuse!(InvalidArgument: "tolerance is {tolerance:e}, but must be from 0 to 1e70");
        }
        Ok(())
    }

    /// Returns whether each vertex is used.
    fn check_items(&self) -> Result<Vec<bool>> {
        let vertex_count = match self.positions {
            Precision::Doubles(doubles) => doubles.len(),
            Precision::Floats(floats) => floats.len(),
        };
        check_count(vertex_count, MAX_CORNERS, "vertices")?;
        check_count(self.indices.len(), MAX_CORNERS, "indices")?;
        check_count(self.sizes.len(), MAX_CORNERS, "items")?;
        let mut used = memory::filled(false, vertex_count)?;
        let mut unread = self.indices;
        for (item, &size) in self.sizes.iter().enumerate() {
            if size == 0 {
                refuse!(InvalidArgument: "item {item}: size 0");
            }
            let left = unread.len();
            let Some(corners) = unread.split_off(..size as usize) else {
                refuse!(InvalidArgument: "item {item}: size {size}, but {left} indices are left");
            };
            for &index in corners {
                if index as usize >= vertex_count {
                    refuse!(BadIndex: "item {item}: index {index}, but there are {vertex_count} vertices");
                }
                used[index as usize] = true;
            }
        }
        if !unread.is_empty() {
            let count = self.indices.len();
            let sum = count - unread.len();
            refuse!(InvalidArgument: "the sizes add up to {sum}, but there are {count} indices");
        }
        Ok(used)
    }
}
