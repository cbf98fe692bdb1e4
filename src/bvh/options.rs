//! How to build, and on whose threads.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::Result;
use crate::memory::collected;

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
    #[must_use]
    pub fn parallel_for(mut self, hook: &'a impl Fn(usize, &(dyn Fn(usize) + Sync))) -> Self {
        self.hook = Some(hook);
        self
    }

    /// Runs a task on each job, once. If it fails, it has run none.
    pub(crate) fn for_each<J: Send>(
        &self,
        jobs: &mut [J],
        task: impl Fn(&mut J) + Sync,
    ) -> Result<()> {
        let Some(hook) = self.hook.filter(|_| jobs.len() > 1) else {
            jobs.iter_mut().for_each(task);
            return Ok(());
        };
        let claims = collected(
            jobs.iter_mut()
                .map(|job| Claim(AtomicBool::new(false), job)),
        )?;
        let finished = AtomicUsize::new(0);
        // A hook is safe code, so it may repeat an index, skip one or make one up.
        let run = |index: usize| {
            if let Some(Claim(taken, job)) = claims.get(index)
                && !taken.swap(true, Ordering::Relaxed)
            {
                // SAFETY: `jobs` is borrowed whole, and only one caller finds a job not yet taken.
                task(unsafe { &mut **job });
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
        self.for_each(&mut slots, |(job, result)| *result = job.take().map(&task))?;
        let mut results = crate::memory::reserved(slots.len())?;
        for result in slots.into_iter().filter_map(|(_, result)| result) {
            results.push(result?);
        }
        Ok(results)
    }
}

/// A job, and whether a thread has taken it.
struct Claim<J>(AtomicBool, *mut J);

// SAFETY: the flag gives the job to one thread.
unsafe impl<J: Send> Sync for Claim<J> {}

impl fmt::Debug for Build<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build")
            .field("quality", &self.quality)
            .field("drops_bad_triangles", &self.drops_bad_triangles)
            .field("lends_threads", &self.hook.is_some())
            .finish()
    }
}
