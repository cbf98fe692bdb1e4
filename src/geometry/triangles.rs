//! A mesh's leaf: the bare corners of eight triangles, with nothing precomputed.

use crate::bvh::{Bvh, Tree};
use crate::error_bounds::SITE_BOUND;
use crate::exact::Quad;
use crate::ray::{Frame, Space, TrueRay};
use crate::real::{Float, Precision, max, min, power_of_two};
use crate::search::{Address, Store};
use crate::simd::{Isa, Mask};
use crate::{Each, Extent, NO_ID};

/// Triangles in a leaf.
pub(crate) const LEAF: usize = 8;

/// The corners of a leaf's triangles, by axis, corner and lane.
pub(crate) type Rows<T> = [[[T; LEAF]; 3]; 3];

/// An index that the compiler knows to be below 3.
#[derive(Clone, Copy, Default)]
#[repr(usize)]
pub(crate) enum Axis {
    #[default]
    X,
    Y,
    Z,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Leaf {
    /// In a mesh of doubles they are in its frame, and rounded. A spare lane repeats a triangle.
    pub(crate) corners: Rows<f32>,
    /// [`NO_ID`] in a spare lane, and for a triangle that has no area or was dropped.
    pub(crate) ids: [u32; LEAF],
}

impl Leaf {
    /// Its corners on these axes.
    #[inline(always)]
    pub(crate) fn rows(&self, axes: [Axis; 3]) -> [&[[f32; LEAF]; 3]; 3] {
        axes.each(|axis| &self.corners[axis as usize])
    }

    /// A bit for each lane whose triangle can be hit, and has neither of these ids.
    #[inline(always)]
    pub(crate) fn used<I: Isa>(&self, [a, b]: [u32; 2]) -> u32 {
        let is_spare = |id: u32| (id == NO_ID) | (id == a) | (id == b);
        Mask::<I::F32x8>::from_fn(|lane| is_spare(self.ids[lane])).clear_bits()
    }
}

/// One of doubles keeps the true corners apart from its leaves.
type TriangleBvh = Precision<Bvh<Leaf>, Bvh<Leaf, Rows<f64>>>;

/// A mesh's triangles in a BVH.
pub(crate) struct TriangleTree {
    pub(crate) bvh: TriangleBvh,
    /// Its radius is that of the BVH's padded box, and so never subnormal.
    pub(crate) space: Space,
    /// If there are any, they hold each triangle again, and rays go through them instead.
    pub(crate) sites: Vec<Site>,
    /// Its own place among sites, or 0.
    pub(crate) site: u32,
}

/// `on_either!(tree, |bvh| ...)` takes a [`TriangleTree`]'s BVH, in whichever precision it is.
macro_rules! on_either {
    ($tree:expr, |$bvh:ident| $body:expr) => {
        match &$tree.bvh {
            $crate::real::Precision::Floats($bvh) => $body,
            $crate::real::Precision::Doubles($bvh) => $body,
        }
    };
}
pub(crate) use on_either;

impl TriangleTree {
    pub(crate) fn new(bvh: TriangleBvh, frame: Frame, sites: Vec<Site>) -> Self {
        let mut tree = Self {
            bvh,
            space: Space::new(None, 0.0),
            sites,
            site: 0,
        };
        tree.set_frame(frame);
        tree
    }

    /// To be called after a refit.
    pub(crate) fn set_frame(&mut self, frame: Frame) {
        let radius = on_either!(self, |bvh| bvh.bounds()).radius();
        self.space = Space::new(self.is_double().then_some(frame), radius);
    }

    pub(crate) fn is_double(&self) -> bool {
        matches!(self.bvh, Precision::Doubles(_))
    }

    pub(crate) fn tree(&self) -> Option<Tree<'_, Leaf>> {
        on_either!(self, |bvh| bvh.tree())
    }

    pub(crate) fn leaves(&self) -> &[Leaf] {
        on_either!(self, |bvh| bvh.leaves())
    }

    /// The input's numbers for the triangles of each leaf.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = &[u32]> {
        on_either!(self, |bvh| bvh.topology()).numbers()
    }

    pub(crate) fn count(&self) -> usize {
        on_either!(self, |bvh| bvh.count())
    }

    pub(crate) fn bytes(&self) -> usize {
        let sites = self.sites.iter().map(|site| site.triangles.bytes());
        on_either!(self, |bvh| bvh.bytes())
            + self.sites.capacity() * size_of::<Site>()
            + sites.sum::<usize>()
    }

    /// The corners of a leaf, as they were given.
    #[inline(always)]
    pub(crate) fn true_corners(&self, leaf: usize) -> Precision<&Rows<f32>, &Rows<f64>> {
        match &self.bvh {
            Precision::Floats(bvh) => Precision::Floats(&bvh.leaves()[leaf].corners),
            Precision::Doubles(bvh) => Precision::Doubles(&bvh.extras()[leaf]),
        }
    }
}

/// A part of a mesh in doubles that lies too far from the rest to share its frame.
pub(crate) struct Site {
    pub(crate) triangles: TriangleTree,
    /// Their tight box, in true coordinates.
    pub(crate) bounds: Extent,
}

impl Site {
    /// The slab test in doubles, which may pass a box that is only just missed.
    #[inline(always)]
    pub(crate) fn may_meet(&self, ray: &TrueRay, t_max: f64) -> bool {
        let (mut entry, mut exit, direction) = (ray.t_min, min(t_max, ray.t_max), ray.direction());
        for (axis, part) in direction.into_iter().enumerate() {
            if !(power_of_two(-800)..power_of_two(800)).contains(&part.abs())
                && ray.zero_axes() >> axis & 1 == 0
            {
                continue;
            }
            let inverse = 1.0 / part;
            let planes = [self.bounds.low[axis], self.bounds.high[axis]];
            let [a, b] = planes.map(|plane| (plane - ray.origin[axis]) * inverse);
            let (first, last) = if inverse < 0.0 { (b, a) } else { (a, b) };
            // A ray in a face gives a NaN, which `max` and `min` pass over.
            (entry, exit) = (max(first, entry), min(last, exit));
        }
        let size = min(entry.abs() + exit.abs(), f64::MAX);
        // Both may have overflowed.
        min(entry, f64::MAX) - max(exit, -f64::MAX) <= SITE_BOUND * size + f64::UNDERFLOW
    }
}

impl Store for TriangleTree {
    #[inline(always)]
    fn quad(&self, address: Address) -> Quad<'_> {
        let site = self.sites.get(address.instance as usize);
        let tree = site.map_or(self, |site| &site.triangles);
        let leaf = &tree.leaves()[address.leaf];
        match tree.true_corners(address.leaf) {
            Precision::Floats(rows) => quad(rows, leaf, address),
            Precision::Doubles(rows) => quad(rows, leaf, address),
        }
    }
}

/// [`Store::quad`], given a leaf and its true corners.
#[inline(always)]
pub(super) fn quad<'a, T: Float>(rows: &'a Rows<T>, leaf: &Leaf, address: Address) -> Quad<'a> {
    let half = usize::from(address.lane) % LEAF / 4;
    let corner = |k: usize| rows.each_ref().each(|rows| &rows[k].as_chunks().0[half]);
    Quad::new([0, 1, 2].each(corner), leaf.ids.as_chunks().0[half])
}
