//! What a tree is built over.

use super::aabb::Aabb;

/// The most primitives in a tree.
pub(crate) const MAX_PRIMITIVES: usize = 200_000_000;

/// Primitives are numbered from 0.
pub(crate) trait Primitives: Sync {
    /// What a traversal reads at a leaf. Its size is a multiple of 32 bytes.
    type Leaf: Copy + Send;
    /// What else is kept for each leaf, apart from the tree.
    type Extra: Copy + Send;
    /// The most primitives in a leaf: 1, 2, 4 or 8.
    const LEAF_SIZE: usize;

    fn count(&self) -> usize;

    /// Where the primitives from `first` on lie. This only steers the build.
    fn place(&self, first: usize, places: &mut [Place]);

    /// Hints that these will soon be packed.
    fn prefetch(&self, _numbers: &[u32]) {}

    /// Takes the primitives of up to [`WIDTH`](super::WIDTH) leaves, and puts each leaf in turn, with
    /// a true account of it.
    fn pack(&self, leaves: &[&[u32]], put: impl FnMut(Self::Leaf, Self::Extra, Contents));
}

/// A primitive's place in a build.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// Finite, and within 2^62.
    pub(crate) bounds: Aabb,
    /// No query can meet it until a refit. Such primitives get a subtree of their own.
    pub(crate) idle: bool,
}

impl Place {
    pub(crate) fn of(bounds: Aabb, idle: bool) -> Self {
        Self { bounds, idle }
    }

    /// Of a primitive that has no box. Its number is the only hint of where a refit may put it.
    pub(crate) fn nowhere(number: usize) -> Self {
        let x = number as f32;
        Self::of(Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]), true)
    }
}

/// What lies in a leaf or below a node.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    /// Holds all of it, without padding. [`Aabb::EMPTY`] if there is nothing to meet.
    pub(crate) bounds: Aabb,
    /// Bit `axes` is set if every direction that is zero on that set of axes is parallel to all of it.
    /// 0 is safe.
    pub(crate) flat: u8,
    /// Twice the area of its surfaces, roughly. It puts the likeliest blockers first.
    pub(crate) surface_area: f64,
}

impl Contents {
    pub(crate) const NOTHING: Self = Self {
        bounds: Aabb::EMPTY,
        flat: !1,
        surface_area: 0.0,
    };

    /// Of something that may fill its box.
    #[inline(always)]
    pub(crate) fn solid(bounds: Aabb) -> Self {
        Self {
            bounds,
            flat: 0,
            surface_area: bounds.area(),
        }
    }

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            flat: self.flat & other.flat,
            surface_area: self.surface_area + other.surface_area,
        }
    }
}
