//! The classic scalar routines, for C.

use super::boundary::{answer, array, room, status};
use super::status::KousaStatus;
use crate::classic::{self, Intersection, Ray, Record};

type Vectors<const N: usize> = [[f64; 3]; N];

/// # Safety
/// Each pointer is null, or valid for its vectors: 2 to write, `N` to read, and 2 to read.
#[inline(always)]
unsafe fn trace<const N: usize>(
    result: *mut f64,
    triangle: *const f64,
    ray: *const f64,
    test: impl FnOnce(&Vectors<N>, &Ray) -> Option<Intersection>,
) -> bool {
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let triangle = unsafe { triangle.cast::<Vectors<N>>().as_ref() }?;
        // SAFETY: the same.
        let &[origin, direction] = unsafe { ray.cast::<Vectors<2>>().as_ref() }?;
        let hit = test(triangle, &Ray { origin, direction }).filter(|_| !result.is_null())?;
        let vectors = [hit.normal, [hit.t, hit.u, hit.v]];
        // SAFETY: not null, and the header asks that it be valid. The inputs are no longer borrowed.
        unsafe { result.cast::<Vectors<2>>().write(vectors) };
        Some(true)
    })
}

/// # Safety
/// Each pointer is null, or valid for its vectors: 4 to write, and 3 to read.
unsafe fn precompute(
    record: *mut f64,
    vertices: *const f64,
    method: fn(&Vectors<3>) -> crate::Result<Record>,
) -> KousaStatus {
    status(|| {
        // SAFETY: the header asks for pointers that are null or valid. It is copied, as the output may overlap it.
        let corners = unsafe { array(vertices.cast::<Vectors<3>>(), 1, "vertices") }?[0];
        // SAFETY: the header asks for pointers that are null or valid.
        let slots = &mut unsafe { room(record.cast::<Vectors<4>>(), 1, "record") }?[0];
        let made = method(&corners)?;
        slots.write([made.v0, made.normal, made.binormal_u, made.binormal_v]);
        Ok(())
    })
}

/// The classic scalar test of one ray against one triangle: front faces only, with an epsilon of
/// 1e-10. Rays can slip between neighbours, and very small triangles are never hit; packets and
/// meshes have neither fault.
///
/// vertices: 9 doubles, the three corners. ray: 6 doubles, origin then direction.
/// On a hit with t in [0, dist], result gets 6 doubles: (v1-v0) x (v2-v0), not normalised, then
/// t, u, v. The front is the side that this normal points to. A miss leaves result untouched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_classic_intersect(
    result: *mut f64,
    vertices: *const f64,
    ray: *const f64,
    dist: f64,
) -> bool {
    let test = |corners: &Vectors<3>, ray: &Ray| classic::intersect(corners, ray, dist);
    // SAFETY: the sizes are those stated above.
    unsafe { trace(result, vertices, ray, test) }
}

/// As kousa_classic_intersect, on the 12 doubles of a precomputed record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_classic_intersect_ex(
    result: *mut f64,
    record: *const f64,
    ray: *const f64,
    dist: f64,
) -> bool {
    let test = |&[v0, normal, binormal_u, binormal_v]: &Vectors<4>, ray: &Ray| {
        let record = Record {
            v0,
            normal,
            binormal_u,
            binormal_v,
        };
        record.intersect(ray, dist)
    };
    // SAFETY: the sizes are those stated above.
    unsafe { trace(result, record, ray, test) }
}

/// Turns the 9 doubles of three corners into the 12 of a record: v0, normal, binormal u,
/// binormal v. record may equal vertices. Zero area succeeds, with a record that is never hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_classic_precompute(
    record: *mut f64,
    vertices: *const f64,
) -> KousaStatus {
    // SAFETY: the sizes are those stated above.
    unsafe { precompute(record, vertices, Record::new) }
}

/// As kousa_classic_precompute, with the binormals (v2 x v0) / D and (v0 x v1) / D, where
/// D = (v0 x v1) . v2. Says KOUSA_INVALID_ARGUMENT if the triangle's plane passes the world's
/// origin closer than about a millionth of the largest coordinate, where D vanishes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_classic_precompute_from_origin(
    record: *mut f64,
    vertices: *const f64,
) -> KousaStatus {
    // SAFETY: the sizes are those stated above.
    unsafe { precompute(record, vertices, Record::from_origin) }
}
