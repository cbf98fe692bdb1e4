//! One ray through a snapshot's user geometry.

use std::ops::ControlFlow;

use kousa::{Bvh, Ray};

use super::lane::Lane;
use super::ray::Call;
use crate::abi::*;
use crate::commit::{Placed, Snapshot};

/// What a user function is given, and after that what [`invoke_filter`] needs.
#[repr(C)]
struct Extended {
    arguments: UserArguments,
    filter: Option<FilterFunction>,
}

#[inline(never)]
pub(super) fn trace_users<const N: usize, const ANY: bool>(call: Call<'_>, lane: Lane<N>) {
    let snapshot = call.snapshot;
    trace_own::<N, ANY>(call, lane, snapshot, None);
    if let Some((bvh, places)) = &snapshot.instances.with_boxes {
        each_box(bvh, lane, |index| {
            let placed = &snapshot.instances.placed[places[index as usize] as usize];
            if placed.mask & lane.mask() != 0 {
                trace_own::<N, ANY>(call, lane, snapshot.instances.child(placed), Some(placed));
            }
        });
    }
}

/// The user geometry that is attached to one scene.
#[inline(always)]
fn trace_own<const N: usize, const ANY: bool>(
    call: Call<'_>,
    lane: Lane<N>,
    owner: &Snapshot,
    placed: Option<&Placed>,
) {
    let Some(boxes) = owner
        .boxes
        .as_ref()
        .filter(|boxes| boxes.has_user_geometry())
    else {
        return;
    };
    let given = call.arguments.and_then(|arguments| arguments.user_function);
    call.inside(lane, placed, |context| {
        each_box(&boxes.bvh, lane, |index| {
            let Ok(primitive) = boxes.primitive(index) else {
                return;
            };
            let (attached, state) = (primitive.attached, primitive.attached.state());
            let function = given.or(state.details().user_functions[usize::from(ANY)]);
            let Some(function) = function.filter(|_| attached.mask & lane.mask() != 0) else {
                return;
            };
            let mut valid = lane.alone();
            let extended = Extended {
                arguments: UserArguments {
                    valid: valid.0.as_mut_ptr(),
                    user: state.user,
                    primitive: primitive.id,
                    context,
                    rays: lane.rows,
                    width: N as u32,
                    geometry: attached.id,
                },
                filter: state.details().filters[usize::from(ANY)],
            };
            // SAFETY: the host's own function, with the arguments that Embree's manual describes.
            unsafe { function((&raw const extended).cast()) };
        });
    });
}

/// Visits the boxes that the ray meets, as `visit` shortens it. Once it is occluded, its range is empty.
#[inline(always)]
fn each_box<const N: usize>(bvh: &Bvh, lane: Lane<N>, mut visit: impl FnMut(u32)) {
    let ray = &mut Ray::new([0.0; 3], [0.0; 3]);
    lane.copy_to(ray, true);
    bvh.trace(ray, |index, t_max| {
        visit(index);
        *t_max = lane.tfar();
        ControlFlow::Continue(())
    });
}

/// Calls the filter of the geometry whose user function is running.
///
/// # Safety
/// `given` is what that function was given, and `arguments` is valid for the filter.
pub unsafe fn invoke_filter(given: *const UserArguments, arguments: *const FilterArguments) {
    // SAFETY: each user function is given the start of an `Extended`.
    unsafe {
        if let Some(filter) = (*given.cast::<Extended>()).filter {
            filter(arguments);
        }
    }
}
