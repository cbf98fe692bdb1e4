//! Counts of the work that queries do. They exist only in the library's own tests.

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// A node of a mesh's tree.
    Node,
    /// A packet in the filter.
    Packet,
    /// A triangle that the filter left undecided.
    Undecided,
    /// A sum in wide integers.
    Exact,
}

#[cfg(test)]
thread_local! {
    static COUNTS: std::cell::RefCell<[usize; 4]> = const { std::cell::RefCell::new([0; 4]) };
}

#[inline(always)]
pub(crate) fn count(_step: Step) {
    #[cfg(test)]
    COUNTS.with_borrow_mut(|counts| counts[_step as usize] += 1);
}

/// How often `job` takes each [`Step`].
#[cfg(test)]
pub(crate) fn measure(job: impl FnOnce()) -> [usize; 4] {
    COUNTS.take();
    job();
    COUNTS.take()
}
