//! A node of the BVH: sixteen boxes, and what lies in each.

/// Children of a node.
pub(crate) const WIDTH: usize = 16;

/// Where a node or a leaf lies, in [`Child::UNIT`]s from the tree's first leaf. The nodes lie before
/// that leaf, so the sign tells the kind, and an address takes no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Child(pub(super) u32);

impl Child {
    pub(super) const UNIT: usize = 32;
    /// Neither a tree's nodes nor its leaves take more bytes than this.
    pub(super) const MAX_BYTES: u64 = (Self::UNIT as u64) << 31;
    /// The root is the last node.
    pub(super) const ROOT: Self = Self::node(1);

    /// The node that lies this many before the leaves.
    pub(super) const fn node(from_end: usize) -> Self {
        Self(((from_end * (size_of::<Node>() / Self::UNIT)) as u32).wrapping_neg())
    }

    pub(super) fn leaf<L>(index: usize) -> Self {
        const { assert!(size_of::<L>().is_multiple_of(Self::UNIT) && align_of::<L>() <= 64) };
        Self((index * (size_of::<L>() / Self::UNIT)) as u32)
    }

    pub(super) fn is_leaf(self) -> bool {
        self.0.cast_signed() >= 0
    }
}

/// Sixteen boxes: low x, high x, low y, and so on.
pub(crate) type Planes = [[f32; WIDTH]; 6];

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// The children's padded boxes. A slot with nothing to meet runs from infinity to minus
    /// infinity. The likeliest blocker of a ray comes last.
    pub(super) planes: Planes,
    /// Each is the bits of a [`Child`]. A slot that isn't used holds the tree's first leaf, so that
    /// even a ray of NaNs stays within the tree.
    pub(super) children: [u32; WIDTH],
    /// For each set of axes, the slots in which a ray can hit something if its direction is zero on
    /// those axes. The first is all the slots that are used.
    pub(super) crossable: [u16; 8],
}

impl Node {
    pub(super) fn child(&self, slot: usize) -> Child {
        Child(self.children[slot % WIDTH])
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn row(&self, row: Row) -> &[f32; WIDTH] {
        // SAFETY: a `Row` is the offset of one of the six.
        unsafe { &*self.planes.as_ptr().byte_add(8 * usize::from(row.0)) }
    }

    /// A bit for each slot that has a child.
    pub(super) fn used(&self) -> u32 {
        self.crossable[0].into()
    }

    /// The slots in `met`, without those that a ray with these zero axes is parallel to.
    pub(super) fn crossable(&self, met: u32, zero_axes: u32) -> u32 {
        match zero_axes {
            0 => met,
            _ => met & u32::from(self.crossable[zero_axes as usize % 8]),
        }
    }
}

/// One of a node's six rows of planes, in units of eight bytes, so that reading it takes no arithmetic.
#[derive(Clone, Copy, Default)]
pub(super) struct Row(u8);

impl Row {
    /// For each axis, the row that a ray meets first and the one that it meets last. A bit of
    /// `octant` is set where it runs from high to low.
    #[inline(always)]
    pub(super) fn in_order(octant: u32) -> [[Self; 2]; 3] {
        const TABLE: &[[[Row; 2]; 3]; 8] = &{
            let (mut table, mut entry) = ([[[Row(0); 2]; 3]; 8], 0);
            while entry < 8 * 6 {
                let (signs, axis, last) = (entry / 6, entry % 6 / 2, entry % 2);
                let row = 2 * axis + (signs >> axis & 1 ^ last);
                table[signs][axis][last] = Row((row * size_of::<[f32; WIDTH]>() / 8) as u8);
                entry += 1;
            }
            table
        };
        TABLE[octant as usize % 8]
    }
}
