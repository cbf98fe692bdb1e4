//! How to build, and on whose threads.

use std::fmt;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use crate::Result;
use crate::memory::{collected, reserved};

/// How much time a build spends on making queries fast. It never changes a verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// For most uses.
    #[default]
    Balanced,
    /// For a mesh that is built anew each frame, or is queried little.
    Quick,
    /// For a mesh that meets very many rays.
    Thorough,
}

/// The fewest items for a task in a pass over them.
const MIN_CHUNK: usize = 4096;

type ParallelFor<'a> = dyn Fn(usize, &(dyn Fn(usize) + Sync)) + 'a;

/// Options for a build or a refit. The default is a balanced build on the calling thread, which
/// refuses a bad triangle.
#[derive(Clone, Copy, Default)]
pub struct Build<'a> {
    pub(crate) quality: Quality,
    pub(crate) drops_bad_triangles: bool,
    hook: Option<&'a ParallelFor<'a>>,
}

impl<'a> Build<'a> {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the quality, which a refit ignores.
    #[must_use]
    pub fn quality(mut self, quality: Quality) -> Self {
        self.quality = quality;
        self
    }

    /// Leaves out each triangle with a coordinate that would be refused, as depth cameras and scans
    /// produce. The others keep their ids. A bad index or id is still an error.
    #[must_use]
    pub fn dropping_bad_triangles(mut self) -> Self {
        self.drops_bad_triangles = true;
        self
    }

    /// Lends threads, as Kousa starts none. `hook(count, task)` must call `task` once for each
    /// index below `count`, on any threads and in any order, and return when all are done. A task
    /// never waits for another, and never calls the hook. The tree is the same with or without it.
    ///
    /// ```
    /// use kousa::{Build, Mesh, Triangles};
    /// use rayon::prelude::*;
    ///
    /// let on_rayon = |count: usize, task: &(dyn Fn(usize) + Sync)| {
    ///     (0..count).into_par_iter().for_each(task);
    /// };
    /// let layer = |z: u16| [[0, 0, z], [1, 0, z], [0, 1, z]].map(|at| at.map(f32::from));
    /// let layers: Vec<_> = (0..20_000).map(layer).collect();
    /// let mesh = Mesh::new_with(Triangles::new(&layers), &Build::new().parallel_for(&on_rayon))?;
    /// assert_eq!(mesh.bounds(), Some([[0.0; 3], [1.0, 1.0, 19_999.0]]));
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[must_use]
    pub fn parallel_for(mut self, hook: &'a impl Fn(usize, &(dyn Fn(usize) + Sync))) -> Self {
        self.hook = Some(hook);
        self
    }

    /// For a job on `count` primitives. Waking threads would take longer than a small one does.
    pub(crate) fn sized(mut self, count: usize) -> Self {
        self.hook = self.hook.filter(|_| count > MIN_CHUNK);
        self
    }

    /// Runs a task on each job, once. If it fails, it has run none.
    pub(crate) fn run<J: Send>(&self, jobs: &mut [J], task: impl Fn(&mut J) + Sync) -> Result<()> {
        let Some(hook) = self.hook.filter(|_| jobs.len() > 1) else {
            jobs.iter_mut().for_each(task);
            return Ok(());
        };
        let claims = collected(jobs.iter_mut().map(|job| AtomicPtr::new(job)))?;
        let finished = AtomicUsize::new(0);
        // A hook is safe code, so it may repeat an index, skip one or make one up.
        let run = |index: usize| {
            if let Some(claim) = claims.get(index)
                // SAFETY: `jobs` is borrowed whole and may be sent, and only one swap finds each pointer.
                && let Some(job) = unsafe { claim.swap(null_mut(), Ordering::Relaxed).as_mut() }
            {
                task(job);
                finished.fetch_add(1, Ordering::Release);
            }
        };
        hook(claims.len(), &run);
        (0..claims.len()).for_each(run);
        let finished = finished.load(Ordering::Acquire);
        assert!(finished == claims.len(), "parallel_for hid a task's panic");
        Ok(())
    }

    /// The task's result for each job, or the error of the first job that has one.
    pub(crate) fn map<J: Send, R: Send>(
        &self,
        jobs: impl IntoIterator<Item = J>,
        task: impl Fn(J) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut slots = collected(jobs.into_iter().map(|job| (Some(job), None)))?;
        self.run(&mut slots, |(job, result)| *result = job.take().map(&task))?;
        let mut results = reserved(slots.len())?;
        for result in slots.into_iter().filter_map(|(_, result)| result) {
            results.push(result?);
        }
        Ok(results)
    }
}

/// Items for each task in a pass over `count`. It doesn't depend on the threads, so nor does a tree.
pub(crate) fn chunk_size(count: usize) -> usize {
    (count / 256).max(MIN_CHUNK)
}

/// The tasks of a pass over `count` items.
pub(crate) fn chunks(count: usize) -> impl Iterator<Item = Range<usize>> {
    let size = chunk_size(count);
    (0..count.div_ceil(size)).map(move |task| task * size..count.min((task + 1) * size))
}

impl fmt::Debug for Build<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build")
            .field("quality", &self.quality)
            .field("drops_bad_triangles", &self.drops_bad_triangles)
            .field("lends_threads", &self.hook.is_some())
            .finish()
    }
}
