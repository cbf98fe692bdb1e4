//! Counts of the work that queries do. They are for the library's own tests, and exist only with debug assertions.

/// What is counted.
#[cfg(debug_assertions)]
#[derive(Clone, Copy)]
pub enum Step {
    /// A node, for one ray alone.
    Node,
    /// A leaf or a packet, for one ray or one point.
    Leaf,
    /// Up to four triangles that the filter left undecided.
    Undecided,
    /// A job in wide integers.
    Exact,
    /// A node, for a ray in a stream.
    StreamNode,
    /// A node, for a tile.
    TileNode,
    /// A leaf, for a vector of a tile's rays.
    TileLeaf,
    /// A step that a ray of a batch has to take alone.
    Alone,
    /// A job that is tried in fixed point.
    Fixed,
}

#[cfg(debug_assertions)]
thread_local! {
    pub(crate) static COUNTS: std::cell::RefCell<[usize; 9]> = const { std::cell::RefCell::new([0; 9]) };
}

/// `count!(Leaf)` counts a [`Step`].
macro_rules! count {
    ($step:ident) => {
        #[cfg(debug_assertions)]
        $crate::work::COUNTS.with_borrow_mut(|all| all[$crate::work::Step::$step as usize] += 1)
    };
}

/// How often `job` takes each [`Step`].
#[cfg(debug_assertions)]
pub fn measure(job: impl FnOnce()) -> [usize; 9] {
    COUNTS.take();
    job();
    COUNTS.take()
}
