//! A vertex buffer's values at a point of a triangle or a quad.

use crate::abi::*;
use crate::error::{Error, Result, require};
use crate::faces::Faces;
use crate::geometry::{Kind, State};

/// Writes each wanted value and derivative, `step` floats after the last.
///
/// # Safety
/// Each output is null or has room for them, and an item of the buffer has that many values.
pub unsafe fn interpolate(state: &State, asked: &InterpolateArguments, step: usize) -> Result {
    if let Kind::Unsupported(feature) = state.kind {
        return Err(Error::Unsupported(feature.name()));
    }
    let (faces, mut triangle) = (Faces::of(state)?, asked.primitive as usize);
    let has_vertices = matches!(
        asked.buffer_type,
        BUFFER_TYPE_VERTEX | BUFFER_TYPE_VERTEX_ATTRIBUTE
    );
    require(
        has_vertices,
        Error::InvalidArgument("only vertices and their attributes can be interpolated"),
    )?;
    let (mut u, mut v, mut sign) = (asked.u, asked.v, 1.0);
    if state.kind == Kind::Quads {
        triangle *= 2;
        if u + v > 1.0 {
            (triangle, u, v, sign) = (triangle + 1, 1.0 - u, 1.0 - v, -1.0);
        }
    }
    let values = state.reader(asked.buffer_type, asked.slot);
    let indices = faces
        .vertex_indices(triangle)
        .ok_or(Error::InvalidArgument("the geometry has no such primitive"))?;
    for place in 0..asked.value_count as usize {
        // SAFETY: an item has that many values.
        let [Some([a]), Some([b]), Some([c])] =
            indices.map(|index| unsafe { values.get::<f32, 1>(index as usize, place) })
        else {
            return Err(Error::InvalidArgument(
                "the buffer lacks a vertex of that primitive",
            ));
        };
        let results = [
            (asked.value, (1.0 - u - v) * a + (u * b + v * c)),
            (asked.du, sign * (b - a)),
            (asked.dv, sign * (c - a)),
            (asked.dudu, 0.0),
            (asked.dvdv, 0.0),
            (asked.dudv, 0.0),
        ];
        for (output, result) in results.into_iter().filter(|(output, _)| !output.is_null()) {
            // SAFETY: it isn't null, so it has room.
            unsafe { output.add(place * step).write(result) };
        }
    }
    Ok(())
}

/// # Safety
/// As for [`interpolate`], with arrays of `count` points. Only `valid` may be null.
pub unsafe fn interpolate_many(state: &State, asked: &InterpolateManyArguments) -> Result {
    let count = asked.count as usize;
    for point in 0..count {
        let at = |output: *mut f32| {
            if output.is_null() {
                output
            } else {
                output.wrapping_add(point)
            }
        };
        // SAFETY: the same contract.
        unsafe {
            if !asked.valid.is_null() && *asked.valid.add(point) == 0 {
                continue;
            }
            let one = InterpolateArguments {
                geometry: asked.geometry,
                primitive: *asked.primitives.add(point),
                u: *asked.u.add(point),
                v: *asked.v.add(point),
                buffer_type: asked.buffer_type,
                slot: asked.slot,
                value: at(asked.value),
                du: at(asked.du),
                dv: at(asked.dv),
                dudu: at(asked.dudu),
                dvdv: at(asked.dvdv),
                dudv: at(asked.dudv),
                value_count: asked.value_count,
            };
            interpolate(state, &one, count)?;
        }
    }
    Ok(())
}
