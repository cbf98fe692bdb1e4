//! The threads that share one scene's commit: the host's own that join it, and those that it starts.

use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{from_ref, null, null_mut};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::device::Device;
use crate::error::Result;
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
        let shift = Shift {
            crew: self,
            device,
            round,
        };
        let helpers = Helpers {
            shift: &shift,
            threads: RefCell::default(),
        };
        commit(&|count, task| {
            helpers.grow_to(count.saturating_sub(1));
            self.share(count, task);
        })
    }

    fn share(&self, count: usize, task: Task<'_>) {
        let mut board = lock(&self.board);
        // SAFETY: this returns only when each index has been taken and no call is running.
        board.task = Some(unsafe { std::mem::transmute::<Task<'_>, Task<'static>>(task) });
        (board.next, board.count) = (0, count);
        self.changed.notify_all();
        self.work(board, |board| board.running == 0).task = None;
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
                // The build sees that a task hasn't finished, and panics on the thread that leads.
                _ = catch_unwind(AssertUnwindSafe(|| task(index)));
                board = lock(&self.board);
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

/// What a helper is started for.
struct Shift<'a> {
    crew: &'a Crew,
    device: &'a Device,
    round: u64,
}

/// The threads that one commit has started. They are the system's own, since the standard library's abort
/// the host if they find no memory.
struct Helpers<'a> {
    shift: &'a Shift<'a>,
    threads: RefCell<Vec<libc::pthread_t>>,
}

impl Helpers<'_> {
    /// Starts as many as the device and the system allow.
    fn grow_to(&self, count: usize) {
        extern "C" fn help(shift: *mut c_void) -> *mut c_void {
            // SAFETY: it is the shift of the `Helpers` that join this thread before they end.
            let Shift {
                crew,
                device,
                round,
            } = unsafe { &*shift.cast::<Shift<'_>>() };
            drop(crew.work(lock(&crew.board), |board| board.round != *round));
            device.return_thread();
            null_mut()
        }
        let (mut threads, device) = (self.threads.borrow_mut(), self.shift.device);
        for _ in 0..device.take_threads(count.saturating_sub(threads.len())) {
            let (mut thread, shift) = (
                MaybeUninit::uninit(),
                from_ref(self.shift).cast_mut().cast(),
            );
            // SAFETY: `help` takes a shift, and a thread that has been made is written.
            unsafe {
                if threads.try_reserve(1).is_ok()
                    && libc::pthread_create(thread.as_mut_ptr(), null(), help, shift) == 0
                {
                    threads.push(thread.assume_init());
                } else {
                    device.return_thread();
                }
            }
        }
    }
}

/// Sends all helpers home, however the commit ends.
impl Drop for Helpers<'_> {
    fn drop(&mut self) {
        let crew = self.shift.crew;
        let mut board = lock(&crew.board);
        (board.is_committing, board.round) = (false, board.round + 1);
        crew.changed.notify_all();
        drop(board);
        for &mut thread in self.threads.get_mut() {
            // SAFETY: each was made joinable, and is joined only here.
            unsafe { libc::pthread_join(thread, null_mut()) };
        }
    }
}
