//! Layers of shapes, for C.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::boundary::*;
use super::planar::{KousaShape, shape_array};
use super::status::*;
use crate::NO_ID;
use crate::error::check_count;
use crate::memory::boxed;
use crate::planar::{Layer, Relation};

/// What a layer's shape must do to a given one.
pub type KousaRelation = u32;
/// They are at least KOUSA_TOUCHING.
pub const KOUSA_MEETS: KousaRelation = 1;
/// They are KOUSA_OVERLAPPING.
pub const KOUSA_INTERIORS_MEET: KousaRelation = 2;
/// The layer's shape covers the given one, as in kousa_shape_covers.
pub const KOUSA_COVERS: KousaRelation = 3;
/// The given shape covers the layer's.
pub const KOUSA_COVERED_BY: KousaRelation = 4;

/// An index over shapes, for spatial joins and for finding the shape that holds a point.
pub struct KousaLayer(Layer);

/// Indexes `count` shapes, of any kinds. None may be NULL, and there may be at most UINT32_MAX.
/// The layer shares them, so they may be freed after this call. Free it with kousa_layer_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_layer_new(
    shapes: *const *const KousaShape,
    count: usize,
    layer: Option<&mut MaybeUninit<Box<KousaLayer>>>,
) -> KousaStatus {
    status(|| {
        check_count(count, u32::MAX as usize, "shapes")?;
        // SAFETY: `shapes` is null or holds `count` handles, each null or not yet freed.
        let shapes = unsafe { shape_array(shapes, count) }?;
        needed(layer, "layer")?.write(boxed(KousaLayer(Layer::new(shapes)?))?);
        Ok(())
    })
}

/// Frees a layer. NULL does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_layer_free(layer: Option<Box<KousaLayer>>) {
    drop(layer);
}

/// Calls `visit` once for each pair where "the layer's shape `relation` the given one" holds, until
/// it returns false. `in_shapes` never falls, and the whole order is the same on every run. None of
/// the `count` shapes may be NULL; `user` may. It allocates as kousa_shapes_intersect does. A call
/// that fails has not called `visit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_layer_query(
    layer: Option<&KousaLayer>,
    relation: KousaRelation,
    shapes: *const *const KousaShape,
    count: usize,
    visit: Option<
        unsafe extern "C" fn(in_layer: usize, in_shapes: usize, user: *mut c_void) -> bool,
    >,
    user: *mut c_void,
) -> KousaStatus {
    status(|| {
        let layer = needed(layer, "layer")?;
        // SAFETY: `shapes` is null or holds `count` handles, each null or not yet freed.
        let shapes = unsafe { shape_array(shapes, count) }?;
        let visit = needed(visit, "visit")?;
        let allowed = "KOUSA_MEETS, KOUSA_INTERIORS_MEET, KOUSA_COVERS or KOUSA_COVERED_BY";
        let relation = match relation {
            KOUSA_MEETS => Relation::Meets,
            KOUSA_INTERIORS_MEET => Relation::InteriorsMeet,
            KOUSA_COVERS => Relation::Covers,
            KOUSA_COVERED_BY => Relation::CoveredBy,
            _ => outside_enum("relation", relation, allowed)?,
        };
        // SAFETY: `visit` has this signature, and accepts the `user` that came with it.
        let visit = |in_layer, in_shapes| go_on(unsafe { visit(in_layer, in_shapes, user) });
        layer.0.query(relation, shapes, visit);
        Ok(())
    })
}

/// Writes to `first`, for each of `count` pairs `x, y`, the lowest index of a shape that the point
/// isn't outside of, or KOUSA_NO_ID. It never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_layer_locate_many(
    layer: Option<&KousaLayer>,
    points: *const f64,
    count: usize,
    first: *mut u32,
) -> KousaStatus {
    status(|| {
        let layer = needed(layer, "layer")?;
        // SAFETY: `points` is null, or holds `count` points until the call returns.
        let points = unsafe { array(points.cast(), count, "points") }?;
        // SAFETY: `first` is null, or has room for `count` answers and overlaps no input.
        let first = unsafe { room(first, count, "first") }?;
        for (slot, place) in first.iter_mut().zip(layer.0.locate_many(points)?) {
            slot.write(place.map_or(NO_ID, |place| place as u32));
        }
        Ok(())
    })
}
