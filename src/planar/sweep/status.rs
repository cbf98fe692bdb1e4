//! The list of edges that the sweep line crosses, from the bottom up.
//!
//! It is a linked list under a splay tree (Sleator and Tarjan, 1985), which takes logarithmic time
//! on any input, and less when one event is near the last.

use crate::Result;
use crate::memory::{self, TryGrow};

/// A place in the list. It stays the same until it is removed.
pub(super) type Slot = u32;

/// A slot below all others, which is always there.
pub(super) const FLOOR: Slot = 0;
const NONE: Slot = Slot::MAX;

struct Entry<T> {
    item: T,
    parent: Slot,
    /// In the tree: the lower child and the upper.
    children: [Slot; 2],
    below: Slot,
    above: Slot,
}

pub(super) struct Status<T> {
    entries: Vec<Entry<T>>,
    root: Slot,
    /// The first removed slot. They are chained through `parent`.
    free: Slot,
}

impl<T> std::ops::Index<Slot> for Status<T> {
    type Output = T;

    fn index(&self, slot: Slot) -> &T {
        &self.entry(slot).item
    }
}

impl<T> std::ops::IndexMut<Slot> for Status<T> {
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.entry_mut(slot).item
    }
}

impl<T> Status<T> {
    pub(super) fn new(floor: T) -> Result<Self> {
        let floor = Entry {
            item: floor,
            parent: NONE,
            children: [NONE; 2],
            below: NONE,
            above: NONE,
        };
        Ok(Self {
            entries: memory::collected([floor])?,
            root: FLOOR,
            free: NONE,
        })
    }

    fn entry(&self, slot: Slot) -> &Entry<T> {
        &self.entries[slot as usize]
    }

    fn entry_mut(&mut self, slot: Slot) -> &mut Entry<T> {
        &mut self.entries[slot as usize]
    }

    /// `None` for the top slot, and for a removed one.
    pub(super) fn above(&self, slot: Slot) -> Option<Slot> {
        Some(self.entry(slot).above).filter(|&above| above != NONE)
    }

    /// `slot` is in the list, and is not the floor.
    pub(super) fn below(&self, slot: Slot) -> Slot {
        self.entry(slot).below
    }

    /// The last slot of those, from the floor up, for which `is_low` holds.
    pub(super) fn last_where(&mut self, is_low: impl Fn(&T) -> bool) -> Slot {
        let (mut found, mut slot) = (FLOOR, self.root);
        loop {
            let low = slot == FLOOR || is_low(&self[slot]);
            if low {
                found = slot;
            }
            match self.entry(slot).children[usize::from(low)] {
                NONE => break,
                child => slot = child,
            }
        }
        self.splay(slot);
        found
    }

    pub(super) fn insert_above(&mut self, below: Slot, item: T) -> Result<Slot> {
        self.splay(below);
        let (above, upper) = (self.entry(below).above, self.entry(below).children[1]);
        let entry = Entry {
            item,
            parent: NONE,
            children: [NONE; 2],
            below,
            above,
        };
        let mut slot = self.free;
        if slot == NONE {
            slot = self.entries.len() as Slot;
            self.entries.try_push(entry)?;
        } else {
            self.free = std::mem::replace(self.entry_mut(slot), entry).parent;
        }
        self.entry_mut(below).children[1] = NONE;
        self.adopt(slot, 0, below);
        self.adopt(slot, 1, upper);
        self.root = slot;
        self.link(below, slot);
        self.link(slot, above);
        Ok(slot)
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        self.splay(slot);
        let &Entry {
            below,
            above,
            children: [lower, upper],
            ..
        } = self.entry(slot);
        self.entry_mut(lower).parent = NONE;
        self.splay(below);
        self.adopt(below, 1, upper);
        self.link(below, above);
        self.entry_mut(slot).above = NONE;
        self.entry_mut(slot).parent = self.free;
        self.free = slot;
    }

    fn link(&mut self, below: Slot, above: Slot) {
        self.entry_mut(below).above = above;
        if above != NONE {
            self.entry_mut(above).below = below;
        }
    }

    fn adopt(&mut self, parent: Slot, side: usize, child: Slot) {
        self.entry_mut(parent).children[side] = child;
        if child != NONE {
            self.entry_mut(child).parent = parent;
        }
    }

    /// Which child of its parent a slot is, or `None` for the root.
    fn side(&self, slot: Slot) -> Option<usize> {
        let parent = self.entry(slot).parent;
        (parent != NONE).then(|| usize::from(self.entry(parent).children[1] == slot))
    }

    /// Lifts a slot, which is the child `side`, above its parent.
    fn rotate(&mut self, slot: Slot, side: usize) {
        let parent = self.entry(slot).parent;
        match self.side(parent) {
            Some(outer) => self.adopt(self.entry(parent).parent, outer, slot),
            None => self.entry_mut(slot).parent = NONE,
        }
        self.adopt(parent, side, self.entry(slot).children[1 - side]);
        self.adopt(slot, 1 - side, parent);
    }

    fn splay(&mut self, slot: Slot) {
        while let Some(side) = self.side(slot) {
            let parent = self.entry(slot).parent;
            let outer = self.side(parent);
            self.rotate(if outer == Some(side) { parent } else { slot }, side);
            if let Some(outer) = outer {
                self.rotate(slot, outer);
            }
        }
        self.root = slot;
    }
}
