//! The list of edges that the sweep line crosses, from the bottom up.
//!
//! It is a linked list under a splay tree (Sleator and Tarjan, 1985), which takes logarithmic time
//! on any input, and less when one event is near the last.

use crate::Result;
use crate::memory::{self, TryGrow};

/// A place in the list. It stays the same until it is removed.
pub(super) type Handle = u32;

/// A handle below all others, which is always there.
pub(super) const FLOOR: Handle = 0;
const NONE: Handle = Handle::MAX;

struct Entry<T> {
    item: T,
    parent: Handle,
    /// In the tree: the lower child and the upper.
    children: [Handle; 2],
    below: Handle,
    above: Handle,
}

impl<T> Entry<T> {
    fn new(item: T) -> Self {
        Self {
            item,
            parent: NONE,
            children: [NONE; 2],
            below: NONE,
            above: NONE,
        }
    }
}

pub(super) struct Status<T> {
    entries: Vec<Entry<T>>,
    root: Handle,
    /// The first removed handle. They are chained through `parent`.
    free: Handle,
}

impl<T> std::ops::Index<Handle> for Status<T> {
    type Output = T;

    fn index(&self, handle: Handle) -> &T {
        &self.entry(handle).item
    }
}

impl<T> std::ops::IndexMut<Handle> for Status<T> {
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        &mut self.entry_mut(handle).item
    }
}

impl<T> Status<T> {
    pub(super) fn new(floor: T) -> Result<Self> {
        Ok(Self {
            entries: memory::collected([Entry::new(floor)])?,
            root: FLOOR,
            free: NONE,
        })
    }

    fn entry(&self, handle: Handle) -> &Entry<T> {
        &self.entries[handle as usize]
    }

    fn entry_mut(&mut self, handle: Handle) -> &mut Entry<T> {
        &mut self.entries[handle as usize]
    }

    /// `None` for the top handle, and for a removed one.
    pub(super) fn above(&self, handle: Handle) -> Option<Handle> {
        Some(self.entry(handle).above).filter(|&above| above != NONE)
    }

    /// `handle` is in the list, and is not the floor.
    pub(super) fn below(&self, handle: Handle) -> Handle {
        self.entry(handle).below
    }

    /// The last handle of those, from the floor up, for which `is_low` holds.
    pub(super) fn last_where(&mut self, is_low: impl Fn(&T) -> bool) -> Handle {
        let (mut found, mut handle) = (FLOOR, self.root);
        loop {
            let low = handle == FLOOR || is_low(&self[handle]);
            if low {
                found = handle;
            }
            match self.entry(handle).children[usize::from(low)] {
                NONE => break,
                child => handle = child,
            }
        }
        self.splay(handle);
        found
    }

    pub(super) fn insert_above(&mut self, below: Handle, item: T) -> Result<Handle> {
        self.splay(below);
        let (above, upper) = (self.entry(below).above, self.entry(below).children[1]);
        let mut handle = self.free;
        if handle == NONE {
            handle = self.entries.len() as Handle;
            self.entries.try_push(Entry::new(item))?;
        } else {
            self.free = std::mem::replace(self.entry_mut(handle), Entry::new(item)).parent;
        }
        self.entry_mut(below).children[1] = NONE;
        self.adopt(handle, 0, below);
        self.adopt(handle, 1, upper);
        self.root = handle;
        self.link(below, handle);
        self.link(handle, above);
        Ok(handle)
    }

    pub(super) fn remove(&mut self, handle: Handle) {
        self.splay(handle);
        let Entry { below, above, .. } = *self.entry(handle);
        let [lower, upper] = self.entry(handle).children;
        self.entry_mut(lower).parent = NONE;
        self.splay(below);
        self.adopt(below, 1, upper);
        self.link(below, above);
        self.entry_mut(handle).above = NONE;
        self.entry_mut(handle).parent = self.free;
        self.free = handle;
    }

    fn link(&mut self, below: Handle, above: Handle) {
        self.entry_mut(below).above = above;
        if above != NONE {
            self.entry_mut(above).below = below;
        }
    }

    fn adopt(&mut self, parent: Handle, side: usize, child: Handle) {
        self.entry_mut(parent).children[side] = child;
        if child != NONE {
            self.entry_mut(child).parent = parent;
        }
    }

    /// Which child of its parent a handle is, or `None` for the root.
    fn side(&self, handle: Handle) -> Option<usize> {
        let parent = self.entry(handle).parent;
        (parent != NONE).then(|| usize::from(self.entry(parent).children[1] == handle))
    }

    /// Lifts a handle, which is the child `side`, above its parent.
    fn rotate(&mut self, handle: Handle, side: usize) {
        let parent = self.entry(handle).parent;
        match self.side(parent) {
            Some(outer) => self.adopt(self.entry(parent).parent, outer, handle),
            None => self.entry_mut(handle).parent = NONE,
        }
        self.adopt(parent, side, self.entry(handle).children[1 - side]);
        self.adopt(handle, 1 - side, parent);
    }

    fn splay(&mut self, handle: Handle) {
        while let Some(side) = self.side(handle) {
            let parent = self.entry(handle).parent;
            let outer = self.side(parent);
            self.rotate(if outer == Some(side) { parent } else { handle }, side);
            if let Some(outer) = outer {
                self.rotate(handle, outer);
            }
        }
        self.root = handle;
    }
}
