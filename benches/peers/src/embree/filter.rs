//! The forest's alpha test, as a filter of Embree's.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use kousa_kit::forest::is_solid;

use super::api::Handle;

/// `RTCFilterFunctionNArguments`.
#[repr(C)]
pub struct Candidates {
    valid: *mut i32,
    user_context_and_rays: [Handle; 3],
    /// A row of `count` lanes for each field of `RTCHit`.
    hits: *const u32,
    count: u32,
}

pub extern "C" fn alpha_test(candidates: &Candidates) {
    let count = candidates.count as usize;
    // SAFETY: Embree passes a mask of `count` lanes, and hits whose rows 3 to 5 are u, v and primID.
    let (valid, [u, v, triangle]) = unsafe {
        let row = |row: usize| from_raw_parts(candidates.hits.add(row * count), count);
        (
            from_raw_parts_mut(candidates.valid, count),
            [3, 4, 5].map(row),
        )
    };
    for lane in 0..count {
        let [u, v] = [u[lane], v[lane]].map(f32::from_bits);
        if valid[lane] != 0 && !is_solid(triangle[lane], u, v) {
            valid[lane] = 0;
        }
    }
}
