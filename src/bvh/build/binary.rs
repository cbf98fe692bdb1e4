//! A binary tree, with the choice of which forks become wide nodes.
//!
//! That choice makes the wide nodes' total area least, after Ylitie, Karras and Laine, "Efficient
//! incoherent ray traversal on GPUs through compressed wide BVHs" (2017).

use crate::Result;
use crate::bvh::WIDE;
use crate::memory::reserved;

#[derive(Clone, Copy)]
pub(super) enum Link {
    /// A run of the tree's `numbers`.
    Leaf {
        first: u32,
        count: u8,
    },
    Fork(u32),
    /// From the top tree to the root of another.
    #[allow(dead_code)]
    Subtree(u32),
}

pub(super) struct Fork {
    pub(super) children: [Link; 2],
    area: f64,
    /// With `n + 1` slots in a wide node, how many the first child should get. 0 means that this
    /// fork should take one slot, as a wide node of its own.
    pub(super) shares: [u8; WIDE],
}

impl Fork {
    pub(super) fn new(children: [Link; 2], area: f64) -> Self {
        Self {
            children,
            area,
            shares: [0; WIDE],
        }
    }
}

/// With `n + 1` slots in a wide node, the least total area of the wide nodes below.
type Areas = [f64; WIDE];

pub(super) struct Binary {
    pub(super) root: Link,
    pub(super) forks: Vec<Fork>,
    pub(super) numbers: Vec<u32>,
    areas: Areas,
}

impl Binary {
    /// Each fork comes after its children.
    pub(super) fn new(
        root: Link,
        mut forks: Vec<Fork>,
        numbers: Vec<u32>,
        subtrees: &[Self],
    ) -> Result<Self> {
        let mut all: Vec<Areas> = reserved(forks.len())?;
        let areas_of = |all: &[Areas], link| match link {
            Link::Leaf { .. } => [0.0; WIDE],
            Link::Fork(index) => all[index as usize],
            Link::Subtree(index) => subtrees[index as usize].areas,
        };
        for fork in &mut forks {
            let [left, right] = fork.children.map(|link| areas_of(&all, link));
            let areas;
            (areas, fork.shares) = share_slots(&left, &right, fork.area);
            all.push(areas);
        }
        let areas = areas_of(&all, root);
        Ok(Self {
            root,
            forks,
            numbers,
            areas,
        })
    }
}

fn share_slots(left: &Areas, right: &Areas, area: f64) -> (Areas, [u8; WIDE]) {
    let (mut areas, mut shares) = ([f64::INFINITY; WIDE], [1; WIDE]);
    for slots in 2..=WIDE {
        for share in 1..slots {
            let total = left[share - 1] + right[slots - share - 1];
            if total < areas[slots - 1] {
                (areas[slots - 1], shares[slots - 1]) = (total, share as u8);
            }
        }
    }
    let alone = area + areas[WIDE - 1];
    for slots in 1..WIDE {
        if slots == 1 || alone < areas[slots - 1] {
            (areas[slots - 1], shares[slots - 1]) = (alone, 0);
        }
    }
    (areas, shares)
}
