//! Where the parts of a shape start, with an index over their first points.

use crate::Result;
use crate::memory::{Arc, held, shared, shared_bytes};
use crate::planar::geometry::{Bounds, Point, WIDTH};
use crate::planar::tree::BoxTree;
use crate::simd::Isa;

/// `None` for one part, which starts at slot 0.
#[derive(Default)]
pub(crate) struct Starts(Option<Arc<Several>>);

struct Several {
    slots: Vec<usize>,
    /// Its items are eight first points each.
    tree: BoxTree,
}

impl Starts {
    /// `slots` holds the first slot of each of `parts`.
    pub(crate) fn new(parts: &[&[Point]], slots: Vec<usize>) -> Result<Self> {
        if parts.len() == 1 {
            return Ok(Self(None));
        }
        let firsts = |group: &[&[Point]]| Bounds::of(group.iter().map(|part| part[0]));
        let tree = BoxTree::new(parts.chunks(WIDTH).map(firsts))?;
        Ok(Self(Some(shared(Several { slots, tree })?)))
    }

    pub(crate) fn is_one_part(&self) -> bool {
        self.0.is_none()
    }

    /// Whether `test` holds for the first slot of any part, among those in `query` at least.
    #[inline(always)]
    pub(crate) fn any<I: Isa>(&self, query: &Bounds, mut test: impl FnMut(usize) -> bool) -> bool {
        // Both cases share one call of `test`, which is large.
        let mut search = self.0.as_deref().map(|all| (all, all.tree.search(query)));
        let mut slots: &[usize] = if search.is_none() { &[0] } else { &[] };
        loop {
            for &slot in slots.iter().take(WIDTH) {
                if test(slot) {
                    return true;
                }
            }
            let Some((all, walk)) = &mut search else {
                return false;
            };
            match all.tree.next_meeting::<I>(walk, query) {
                Some(group) => slots = &all.slots[group * WIDTH..],
                None => return false,
            }
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.0.as_deref().map_or(0, |Several { slots, tree }| {
            shared_bytes::<Several>() + held(slots) + tree.heap_bytes()
        })
    }
}
