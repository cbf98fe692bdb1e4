//! The threads that share one scene's commit: the host's own that join it, and those that it starts.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::device::Device;
use crate::error::{Error, Result};
use crate::unlocked::lock;

/// A build's passes follow each other sooner than a sleeping thread wakes, so an idle one polls this long.
const PATIENCE: Duration = Duration::from_micros(500);

pub type Task<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
pub struct Crew {
    board: Mutex<Board>,
    changed: Condvar,
}

#[derive(Default)]
struct Board {
    is_committing: bool,
    /// How many commits have ended.
    round: u64,
    /// It is called only for an index that was taken below `count`, and counted in `running`.
    task: Option<Task<'static>>,
    next: usize,
    count: usize,
    running: usize,
    has_panicked: bool,
}

impl Crew {
    /// Runs `commit` with a `parallel_for`. If another thread is at it already, helps that one instead.
    pub fn commit(
        &self,
        device: &Device,
        commit: impl FnOnce(&dyn Fn(usize, Task<'_>)) -> Result,
    ) -> Result {
        let mut board = lock(&self.board);
        let round = board.round;
        if std::mem::replace(&mut board.is_committing, true) {
            drop(self.work(board, |board| board.round != round));
            return Ok(());
        }
        drop(board);
        thread::scope(|scope| {
            let _ending = Ending(self);
            let started = Cell::new(0);
            commit(&|count, task| {
                for _ in 0..device.take_threads(count.saturating_sub(1 + started.get())) {
                    let helper = move || {
                        drop(self.work(lock(&self.board), |board| board.round != round));
                        device.return_thread();
                    };
                    match thread::Builder::new().spawn_scoped(scope, helper) {
                        Ok(_) => started.set(started.get() + 1),
                        Err(_) => device.return_thread(),
                    }
                }
                self.share(count, task);
            })
        })
    }

    fn share(&self, count: usize, task: Task<'_>) {
        let mut board = lock(&self.board);
        // SAFETY: this returns only when each index has been taken and no call is running.
        board.task = Some(unsafe { std::mem::transmute::<Task<'_>, Task<'static>>(task) });
        (board.next, board.count) = (0, count);
        self.changed.notify_all();
        let mut board = self.work(board, |board| board.running == 0);
        board.task = None;
        if std::mem::take(&mut board.has_panicked) {
            abandon(Error::Unknown("a fault in kousa-embree"));
        }
    }

    /// Runs tasks, until there is none to take and `is_done`.
    fn work<'a>(
        &'a self,
        mut board: MutexGuard<'a, Board>,
        is_done: impl Fn(&Board) -> bool,
    ) -> MutexGuard<'a, Board> {
        let mut idle_since = None;
        loop {
            if let Some(task) = board.task.filter(|_| board.next < board.count) {
                let index = board.next;
                idle_since = None;
                (board.next, board.running) = (index + 1, board.running + 1);
                drop(board);
                let has_panicked = catch_unwind(AssertUnwindSafe(|| task(index))).is_err();
                board = lock(&self.board);
                board.has_panicked |= has_panicked;
                board.running -= 1;
                if board.running == 0 && board.next == board.count {
                    self.changed.notify_all();
                }
            } else if is_done(&board) {
                return board;
            } else if idle_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
                drop(board);
                thread::yield_now();
                board = lock(&self.board);
            } else {
                board = self
                    .changed
                    .wait(board)
                    .unwrap_or_else(PoisonError::into_inner);
            }
        }
    }
}

/// Leaves a build from its `parallel_for`, which can return no error. The boundary raises this one.
pub fn abandon(error: Error) -> ! {
    std::panic::resume_unwind(Box::new(error))
}

/// Sends the helpers home, however the commit ends.
struct Ending<'a>(&'a Crew);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        let mut board = lock(&self.0.board);
        (board.is_committing, board.round) = (false, board.round + 1);
        self.0.changed.notify_all();
    }
}
