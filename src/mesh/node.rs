//! A node of the tree: eight boxes, and what lies in each.

/// Children of a node.
pub(super) const WIDE: usize = 8;

/// Twice the number of a node's first line, or one more than that for a leaf.
#[derive(Clone, Copy)]
pub(super) struct Child(pub(super) u32);

impl Child {
    pub(super) const ROOT: Self = Self(0);

    #[inline(always)]
    pub(super) fn is_leaf(self) -> bool {
        self.0 & 1 != 0
    }
}

#[repr(C, align(64))]
pub(super) struct Node {
    /// The children's boxes: low x, high x, low y, and so on. An empty slot's is inside out.
    pub(super) planes: [[f32; WIDE]; 6],
    pub(super) children: [Child; WIDE],
}

impl Node {
    pub(super) const EMPTY: Self = {
        let (low, high) = ([f32::INFINITY; WIDE], [f32::NEG_INFINITY; WIDE]);
        Self {
            planes: [low, high, low, high, low, high],
            children: [Child::ROOT; WIDE],
        }
    };

    pub(super) fn set(&mut self, slot: usize, [low, high]: [[f32; 3]; 2], child: Child) {
        for axis in 0..3 {
            self.planes[2 * axis][slot] = low[axis];
            self.planes[2 * axis + 1][slot] = high[axis];
        }
        self.children[slot] = child;
    }

    #[inline(always)]
    pub(super) fn row(&self, row: Row) -> &[f32; WIDE] {
        // SAFETY: a `Row` is the offset of one of the six.
        unsafe { &*self.planes.as_ptr().byte_add(row.0) }
    }
}

/// One of a node's six rows of planes, in bytes, so that reading it takes no arithmetic.
#[derive(Clone, Copy)]
pub(super) struct Row(usize);

impl Row {
    /// For each axis, the row that a ray meets first and the one that it meets last. A bit of
    /// `backward` is set where it runs from high to low.
    #[inline(always)]
    pub(super) fn in_order(backward: u32) -> [[Self; 2]; 3] {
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
