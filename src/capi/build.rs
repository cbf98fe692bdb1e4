//! The options of a build, and the host's threads.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use super::boundary::{Checked, outside_enum};
use crate::{Build, Quality};

/// How long a build works on its BVH. It changes speed only, never a verdict.
pub type KousaQuality = u32;
/// The default.
pub const KOUSA_BALANCED: KousaQuality = 0;
/// A faster build and slower queries, for what is built anew each frame.
pub const KOUSA_QUICK: KousaQuality = 1;
/// A slower build and faster queries, for long renders.
pub const KOUSA_THOROUGH: KousaQuality = 2;

/// Build flag: leave out each triangle with a coordinate that would be refused, as depth cameras
/// and scans produce. The others keep their ids. A bad index is still an error.
pub const KOUSA_DROP_BAD_TRIANGLES: u32 = 1;

/// The options of a build or a refit. NULL, or all zeros, gives the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KousaBuild {
    pub(super) quality: KousaQuality,
    /// 0 or KOUSA_DROP_BAD_TRIANGLES.
    flags: u32,
    /// Lends your threads, since Kousa starts none. NULL keeps to the calling thread.
    ///
    /// It must call task(index, work) once for each index below count, on any threads and in any
    /// order, and return when all are done. A task never waits for another, and never calls
    /// parallel_for. The BVH is the same with or without it.
    parallel_for: Option<
        unsafe extern "C" fn(
            count: usize,
            task: unsafe extern "C" fn(index: usize, work: *mut c_void),
            work: *mut c_void,
            user: *mut c_void,
        ),
    >,
    /// Passed on to parallel_for.
    user: *mut c_void,
}

struct Work<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    panicked: AtomicBool,
}

/// # Safety
/// `work` points to a live [`Work`].
unsafe extern "C" fn run_task(index: usize, work: *mut c_void) {
    // SAFETY: the same contract.
    let work = unsafe { &*work.cast::<Work<'_>>() };
    if catch_unwind(AssertUnwindSafe(|| (work.task)(index))).is_err() {
        work.panicked.store(true, Ordering::Relaxed);
    }
}

/// Runs `body` with the Rust form of `build`.
pub(super) fn with_build<T>(
    build: Option<&KousaBuild>,
    body: impl FnOnce(&Build<'_>) -> crate::Result<T>,
) -> Checked<T> {
    let Some(build) = build else {
        return Ok(body(&Build::new())?);
    };
    let known = "KOUSA_BALANCED, KOUSA_QUICK or KOUSA_THOROUGH";
    let mut options = Build::new().quality(match build.quality {
        KOUSA_BALANCED => Quality::Balanced,
        KOUSA_QUICK => Quality::Quick,
        KOUSA_THOROUGH => Quality::Thorough,
        quality => outside_enum("build: quality", quality, known)?,
    });
    match build.flags {
        0 => {}
        KOUSA_DROP_BAD_TRIANGLES => options = options.dropping_bad_triangles(),
        flags => outside_enum("build: flags", flags, "0 or KOUSA_DROP_BAD_TRIANGLES")?,
    }
    let (Some(parallel_for), user) = (build.parallel_for, build.user) else {
        return Ok(body(&options)?);
    };
    let hook = |count: usize, task: &(dyn Fn(usize) + Sync)| {
        let panicked = AtomicBool::new(false);
        let work = Work { task, panicked };
        // SAFETY: only the host makes a `KousaBuild`. Its function returns when no task uses `work`.
        unsafe { parallel_for(count, run_task, (&raw const work).cast_mut().cast(), user) };
        // A panic can't cross the host's frames, so it starts again on this side of them.
        assert!(!work.panicked.into_inner(), "a task panicked");
    };
    Ok(body(&options.parallel_for(&hook))?)
}
