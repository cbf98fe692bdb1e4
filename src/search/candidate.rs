//! A hit whose numbers are still to be worked out, and where its triangle is kept.

use crate::exact::Quad;

/// Where a triangle is kept.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Address {
    /// An index among packets, or among the leaves of a mesh.
    pub(crate) leaf: usize,
    /// In a scene, an index among the leaves of its top level. In a mesh, one among its sites.
    pub(crate) instance: u32,
    pub(crate) lane: u8,
}

impl Address {
    pub(crate) fn of_leaf(leaf: usize, instance: u32) -> Self {
        Self {
            leaf,
            instance,
            lane: 0,
        }
    }

    pub(crate) fn at(mut self, lane: usize) -> Self {
        self.lane = lane as u8;
        self
    }
}

/// Packets, a mesh or a scene. It panics on an address that isn't one of its own.
pub(crate) trait Store {
    /// The four triangles among which this one is, in the lane `lane % 4`.
    fn quad(&self, address: Address) -> Quad<'_>;
}

/// A triangle that the ray hits. It is flat, so that it has no padding and is the size of a hit.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Candidate {
    /// The true `t` lies between these.
    pub(crate) earliest: f64,
    pub(crate) latest: f64,
    leaf: u64,
    instance: u32,
    lane: u8,
    /// A bit for each corner whose weight isn't zero: one at a vertex, and two on an edge.
    pub(crate) contact: u8,
    pub(crate) front: bool,
    /// A test in floats was sure of it, so doubles are ample for its numbers.
    pub(crate) is_clear: bool,
}

impl Candidate {
    pub(crate) const INTERIOR: u8 = 0b111;

    /// It stands for no hit, and alone has no contact.
    pub(crate) const NONE: Self = Self {
        earliest: f64::INFINITY,
        latest: f64::INFINITY,
        leaf: 0,
        instance: 0,
        lane: 0,
        contact: 0,
        front: false,
        is_clear: false,
    };

    /// One that a test in floats was sure of.
    #[inline(always)]
    pub(crate) fn clear(address: Address, [earliest, latest]: [f64; 2], front: bool) -> Self {
        Self {
            earliest,
            latest,
            leaf: address.leaf as u64,
            instance: address.instance,
            lane: address.lane,
            contact: Self::INTERIOR,
            front,
            is_clear: true,
        }
    }

    /// One that the exact stages have found.
    pub(crate) fn touching(mut self, contact: u8) -> Self {
        (self.contact, self.is_clear) = (contact, false);
        self
    }

    pub(crate) fn address(&self) -> Address {
        Address::of_leaf(self.leaf as usize, self.instance).at(self.lane.into())
    }

    /// Its lane in a [`Quad`].
    pub(super) fn lane(&self) -> usize {
        usize::from(self.lane) % 4
    }

    /// Whether the intervals alone put it first.
    pub(crate) fn is_surely_before(&self, other: &Self) -> bool {
        self.latest < other.earliest
    }
}
