//! Painting order for vector plots.
//!
//! An SVG or PDF has no depth buffer, so a 3D figure must be painted from far to near. A
//! [`Painting`] is such an order. Items come back whole, unless they cross or hide each other in a
//! cycle.
//!
//! ```
//! use kousa::paint::{Figure, Painting};
//!
//! // A triangle at depth 0, and a segment that passes through it from far to near.
//! let positions = [
//!     [0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0],
//!     [0.5, 1.0, 1.0], [2.5, 1.0, -3.0],
//! ];
//! let figure = Figure::new(&positions, &[0, 1, 2, 3, 4], &[3, 2]);
//! let painting = Painting::new(&figure, None)?;
//!
//! let items: Vec<u32> = painting.pieces().map(|piece| piece.item).collect();
//! assert_eq!(items, [1, 0, 1]);
//! let cut = painting.corners()[1];
//! assert_eq!(cut.screen, [1.0, 1.0, 0.0]);
//! assert_eq!((cut.vertex[0], cut.weight[0]), (3, 0.75));
//! # Ok::<(), kousa::Error>(())
//! ```

// The stages, each of which uses only those above it:
//
//     model     what a polygon stands for; weights; cutting an outline
//     project   to the screen, in a frame with its tolerances
//     scene     parts and their cells
//     compare   whether one cell must be painted before another
//     cut       what to cut, and where, at a crossing or on a cycle
//     hide      what is still uncovered, and strokes that are there twice, if only what is visible is wanted
//     order     the search that drives the last three
//
// The terms:
//
//     part        an item, or a piece of one: what gets a place in the order
//     stroke      a segment or a marker
//     cell        a convex bit of a part, of at most four corners: what pairs are tested with
//     area, wall  a polygon's cell that has area on the screen, and one that is seen edge-on
//     constraint  one cell must be painted before another: an edge of the graph that is searched
//     blocker     the part that a constraint makes another wait for
//     sweep       the direction in depth in which parts are placed
//     waive       to give up a constraint that contradicts others only within the tolerances
//     crack       a gap between faces that is too thin to count
//     slack       the error that our own rounding may cause
//     play        the error that the caller's tolerance allows

mod budget;
mod bvh;
mod compare;
mod corner;
mod cut;
mod figure;
mod geometry;
mod hide;
mod model;
mod order;
mod project;
mod scene;

pub use corner::Corner;
pub use figure::Figure;

use crate::Result;
use crate::memory::{self, TryGrow};
use model::View;
use scene::Scene;

/// An item, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece<'a> {
    /// The item's number in the figure.
    pub item: u32,
    /// One corner for a marker, two for a segment, and three or more for a polygon, in the item's
    /// own winding or direction.
    pub corners: &'a [Corner],
}

/// The pieces of a figure, from back to front.
///
/// Painting them in order shows the nearest item at every point. Depths within about 1e-9 of the
/// figure's size in depth count as equal: such items keep their input order, but lines and markers
/// come after the faces that they lie on. Each item's pieces cover it once, hidden parts included,
/// unless the figure asks for [only what is visible](Figure::with_visible_only).
///
/// A polygon that isn't planar is the fan of triangles from its first corner. It comes back whole
/// unless it is cut, or folds over on the screen. If it is concave, and that fan would cover a
/// notch, it comes back as triangles within its outline.
#[derive(Clone, Debug, PartialEq)]
pub struct Painting {
    /// Each piece's item, and where its corners end.
    pieces: Vec<(u32, usize)>,
    corners: Vec<Corner>,
}

impl Painting {
    /// Orders a figure. The result is the same on every run and every CPU.
    ///
    /// `view_projection` is column-major, as in OpenGL, and what lies before its near plane is
    /// clipped away. With `None`, the positions are screen coordinates already.
    ///
    /// ```
    /// use kousa::paint::{Figure, Painting};
    ///
    /// // Looks down -z from the origin, with the near plane at 1 and the far plane at 3.
    /// let matrix = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., -2., -1., 0., 0., -3., 0.];
    /// // Three markers, of which the last is behind the eye.
    /// let positions = [[0.0, 0.0, -2.0], [0.0, 0.0, -3.0], [0.0, 0.0, 1.0]];
    /// let figure = Figure::new(&positions, &[0, 1, 2], &[1, 1, 1]);
    /// let painting = Painting::new(&figure, Some(&matrix))?;
    /// assert!(painting.pieces().map(|piece| piece.item).eq([1, 0]));
    /// # Ok::<(), kousa::Error>(())
    /// ```
    ///
    /// # Errors
    /// A bad index, size, coordinate, bias, tolerance or matrix, with its place.
    /// [`TooLarge`](crate::ErrorKind::TooLarge) for more than 2^28 vertices or indices, or for a
    /// figure that needs far more work than any real plot, such as hundreds of planes that all
    /// cross. [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the allocator refuses.
    pub fn new(figure: &Figure, view_projection: Option<&[f64; 16]>) -> Result<Self> {
        let view = view_projection.map(View::new).transpose()?;
        let vertices = figure.check()?;
        let mut scene = Scene::new(figure, &vertices, view)?;
        let order = order::back_to_front(&mut scene, figure.visible_only)?;
        let corner_count = order.iter().map(|p| scene.corner_count(p.part)).sum();
        let mut pieces = memory::reserved(order.len())?;
        let mut corners = memory::reserved(corner_count)?;
        for placed in order {
            scene.write_corners(placed, &mut corners)?;
            pieces.try_push((scene.parts[placed.part as usize].item, corners.len()))?;
        }
        Ok(Self { pieces, corners })
    }

    /// The pieces, from back to front.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = Piece<'_>> + DoubleEndedIterator + Clone {
        let numbered = self.pieces.iter().enumerate();
        numbered.map(|(number, &(item, end))| {
            let start = number.checked_sub(1).map_or(0, |last| self.pieces[last].1);
            let corners = &self.corners[start..end];
            Piece { item, corners }
        })
    }

    /// The corners of all the pieces, one piece after another.
    pub fn corners(&self) -> &[Corner] {
        &self.corners
    }
}
