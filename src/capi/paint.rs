//! Painting order, for C.

use std::mem::MaybeUninit;
use std::ptr;

use super::boundary::*;
use super::ray::{Twin, twins};
use super::status::KousaStatus;
use crate::memory;
use crate::paint::{Corner, Figure, Painting};

/// A figure's flag: polygons are opaque, and what they hide is left out. Segments come back as just
/// their visible stretches, and markers only if visible; both count as having no width. A piece of a
/// polygon comes back, uncropped, if any of it shows. So painting the result gives the same picture,
/// and stroking only its segments gives a hidden-line drawing.
///
/// Each stroke comes back once. Where visible stretches overlap on the screen, within the tolerance
/// for ties, the nearest segment has the shared stretch, or the last in input order if they tie. The
/// rest of each still comes back.
pub const KOUSA_VISIBLE_ONLY: u32 = 1;

/// Markers, segments and polygons over shared vertices.
#[repr(C)]
pub struct KousaFigure {
    /// x, y, z for each vertex. Those that no item uses may hold anything, NaN included.
    pub positions: *const f64,
    /// At most 2^28.
    pub vertex_count: usize,
    /// The items' corners, one item after another.
    pub indices: *const u32,
    /// The sum of `sizes`. At most 2^28.
    pub index_count: usize,
    /// Each item's number of corners: 1 = marker, 2 = segment, 3 or more = polygon.
    pub sizes: *const u32,
    /// The length of `sizes`.
    pub item_count: usize,
    /// Lines and markers count as this much nearer, in screen depth: for contours on a surface.
    pub line_bias: f64,
    /// 0 or KOUSA_VISIBLE_ONLY.
    pub flags: u32,
}

/// A corner of a piece.
#[repr(C)]
pub struct KousaCorner {
    /// x, y and depth after the divide by w. Larger depth is farther.
    pub screen: [f64; 3],
    /// This point as a mix of three of the item's vertices, correct in perspective, for colours and
    /// dashes. None is negative, they add up to 1, and an original corner has weight[0] = 1.
    pub weight: [f64; 3],
    /// The vertices that `weight` mixes. All three belong to the item, even where the weight is 0.
    pub vertex: [u32; 3],
    /// The item's edge that the outline follows from here, where edge k starts at the item's
    /// corner k. KOUSA_NO_ID along a cut, at the end of a segment, and for a marker.
    pub edge: u32,
}

// The painting's own corners are handed out, not copies.
twins! { KousaCorner = Corner: screen weight vertex edge; }

/// An item, or a part of one.
#[repr(C)]
pub struct KousaPiece {
    /// The item's number in the figure.
    pub item: u32,
    /// 1 for a marker, 2 for a segment, 3 or more for a polygon.
    pub corner_count: u32,
    /// In the item's own winding or direction. The next piece's corners follow in the same array.
    pub corners: *const KousaCorner,
}

/// The pieces of a figure, from back to front.
pub struct KousaPainting {
    pieces: Vec<KousaPiece>,
    /// Owns what `pieces` point to.
    _corners: Painting,
}

/// Orders a figure for painting from back to front. Free the result with kousa_painting_free().
///
/// `view_projection` is 16 numbers, column-major, as in OpenGL; what lies before the near plane is
/// clipped away. If it is NULL, the positions are screen coordinates already.
///
/// Painting the pieces in order shows the nearest item at every point. Depths within about 1e-9 of
/// the figure's size in depth count as equal: such items keep their input order, but lines and
/// markers come after the faces that they lie on. Each item's pieces cover it once, hidden parts
/// included, unless KOUSA_VISIBLE_ONLY is set. An item is cut only where it crosses another or lies
/// on a cycle. A non-planar polygon is the fan of triangles from its first corner, and comes back
/// whole unless it is cut or folds over on screen. If it is concave, and that fan would cover a
/// notch, it comes back as triangles within its outline.
///
/// Says KOUSA_TOO_LARGE for a figure that needs far more work than any real plot, such as hundreds
/// of planes that all cross.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_painting_new(
    figure: Option<&KousaFigure>,
    view_projection: *const f64,
    painting: Option<&mut MaybeUninit<Box<KousaPainting>>>,
) -> KousaStatus {
    // SAFETY: the pointers are passed on unchanged, under the same requirements.
    unsafe { kousa_painting_new_with(figure, view_projection, 0.0, painting) }
}

/// As kousa_painting_new(), for coordinates that were rounded.
///
/// `tolerance` is how far a coordinate may be from its true value, in the units of `positions`:
/// 0.0005 for a file with three decimals. It must be finite and not negative. Corners that near one
/// plane make a planar polygon. An item ties with a polygon, as coplanar items do, when moving their
/// corners that far could put it in the polygon's plane. 0 is kousa_painting_new().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_painting_new_with(
    figure: Option<&KousaFigure>,
    view_projection: *const f64,
    tolerance: f64,
    painting: Option<&mut MaybeUninit<Box<KousaPainting>>>,
) -> KousaStatus {
    let tolerances = [tolerance; 3];
    // SAFETY: the pointers are passed on unchanged, under the same requirements.
    unsafe { kousa_painting_new_by_axis(figure, view_projection, tolerances.as_ptr(), painting) }
}

/// As kousa_painting_new_with(), with three `tolerances`, for x, y and z of `positions`. NULL is zeros.
///
/// Use it where the axes differ in scale, as pixels and depth do. For positions that were floats,
/// pass each axis's largest magnitude times FLT_EPSILON / 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_painting_new_by_axis(
    figure: Option<&KousaFigure>,
    view_projection: *const f64,
    tolerances: *const f64,
    painting: Option<&mut MaybeUninit<Box<KousaPainting>>>,
) -> KousaStatus {
    status(|| {
        let figure @ &KousaFigure { flags, .. } = needed(figure, "figure")?;
        let result = needed(painting, "painting")?;
        if flags & !KOUSA_VISIBLE_ONLY != 0 {
            outside_enum::<()>("flags", flags, "0 or KOUSA_VISIBLE_ONLY")?;
        }
        // SAFETY: each array has the length that the figure gives for it. A position is
        // three doubles, with a double's alignment.
        let items = unsafe {
            Figure::new(
                array(figure.positions.cast(), figure.vertex_count, "positions")?,
                array(figure.indices, figure.index_count, "indices")?,
                array(figure.sizes, figure.item_count, "sizes")?,
            )
        };
        // SAFETY: `tolerances` is null or points to three doubles.
        let tolerances = unsafe { tolerances.cast::<[f64; 3]>().as_ref() };
        // SAFETY: `view_projection` is null or points to 16 doubles.
        let matrix = unsafe { view_projection.cast::<[f64; 16]>().as_ref() };
        let figure = items
            .with_line_bias(figure.line_bias)
            .with_tolerances(tolerances.copied().unwrap_or_default())
            .with_visible_only(flags == KOUSA_VISIBLE_ONLY);
        let ordered = Painting::new(&figure, matrix)?;
        // Each pointer is made from the whole array, since hosts may read on past their piece.
        let mut next = ordered.corners().as_ptr().cast::<KousaCorner>();
        let pieces = memory::collected(ordered.pieces().map(|piece| {
            let corners = next;
            next = next.wrapping_add(piece.corners.len());
            KousaPiece {
                item: piece.item,
                corner_count: piece.corners.len() as u32,
                corners,
            }
        }))?;
        let _corners = ordered;
        result.write(memory::boxed(KousaPainting { pieces, _corners })?);
        Ok(())
    })
}

/// The pieces, from back to front, which last until the painting is freed. Their number goes to
/// `*count`. If there are none, or either argument is NULL, the result is NULL and the number 0.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_painting_pieces(
    painting: Option<&KousaPainting>,
    count: Option<&mut MaybeUninit<usize>>,
) -> *const KousaPiece {
    let pieces = painting.map_or(&[][..], |painting| &painting.pieces);
    match count.map(|count| *count.write(pieces.len())) {
        Some(1..) => pieces.as_ptr(),
        _ => ptr::null(),
    }
}

/// Frees a painting, with its pieces and corners.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_painting_free(painting: Option<Box<KousaPainting>>) {
    drop(painting);
}
