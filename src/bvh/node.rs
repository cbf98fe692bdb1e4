//! A node of the BVH: eight boxes, and what lies in each.

/// Children of a node.
pub(crate) const WIDE: usize = 8;

/// Twice the number of a node's first line, or one more than that for a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Child(pub(crate) u32);

impl Child {
    pub(crate) const ROOT: Self = Self(0);
    /// A tree has fewer lines than this.
    pub(super) const LINES: usize = 1 << 31;

    #[inline(always)]
    pub(super) fn node_at(line: usize) -> Self {
        Self(2 * line as u32)
    }

    #[inline(always)]
    pub(super) fn leaf_at(line: usize) -> Self {
        Self(2 * line as u32 + 1)
    }

    #[inline(always)]
    pub(crate) fn is_leaf(self) -> bool {
        self.0 & 1 != 0
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Node {
    /// The children's padded boxes: low x, high x, low y, and so on. A slot with nothing to meet
    /// runs from infinity to minus infinity. The likeliest blocker of a ray comes first.
    pub(crate) planes: [[f32; WIDE]; 6],
    /// [`Child::ROOT`] in a slot that isn't used.
    pub(crate) children: [Child; WIDE],
    /// Two tables in one.
    ///
    /// Bits 0 to 23 of `orders[octant]` hold the eight slots' numbers, from the last to visit up
    /// to the first. Bit `a` of `octant` is set if the ray runs from high to low on axis `a`.
    ///
    /// Bits 24 to 31 of `orders[axes]` are clear for the slots where each primitive is exactly flat
    /// on some axis in the set `axes`. A ray that doesn't move on those axes is parallel to them all.
    pub(crate) orders: [u32; 8],
}

impl Node {
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn row(&self, row: Row) -> &[f32; WIDE] {
        // SAFETY: a `Row` is the offset of one of the six.
        unsafe { &*self.planes.as_ptr().byte_add(row.0) }
    }
}

/// One of a node's six rows of planes, in bytes, so that reading it takes no arithmetic.
#[derive(Clone, Copy)]
pub(crate) struct Row(usize);

impl Row {
    /// For each axis, the row that a ray meets first and the one that it meets last. A bit of
    /// `backward` is set where it runs from high to low.
    #[inline(always)]
    pub(crate) fn in_order(backward: u32) -> [[Self; 2]; 3] {
        const TABLE: [[[Row; 2]; 3]; 8] = {
            let (mut table, mut entry) = ([[[Row(0); 2]; 3]; 8], 0);
            while entry < 8 * 6 {
                let (signs, axis, last) = (entry / 6, entry % 6 / 2, entry % 2);
                let row = 2 * axis + (signs >> axis & 1 ^ last);
                table[signs][axis][last] = Row(row * size_of::<[f32; WIDE]>());
                entry += 1;
            }
            table
        };
        TABLE[backward as usize % 8]
    }
}
