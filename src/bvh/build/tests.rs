//! The builder on bare boxes, one in each leaf or four.

use kousa_kit::cases;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::binary::{Binary, Link};
use super::{Settings, binary_trees};
use crate::bvh::{Aabb, Build, Bvh, Child, Contents, MAX_DEPTH, Place, Primitives, Quality, WIDE};

const QUALITIES: [Quality; 3] = [Quality::Balanced, Quality::Quick, Quality::Thorough];

struct Boxes<const N: usize>(Vec<Aabb>);

impl<const N: usize> Boxes<N> {
    fn contents(&self, numbers: &[u32]) -> Contents {
        let boxes = numbers.iter().map(|&number| self.0[number as usize]);
        let bounds = boxes.fold(Aabb::EMPTY, Aabb::union);
        Contents {
            bounds,
            flat: 0,
            cover: bounds.area(),
        }
    }

    fn valid_tree(&self, build: &Build<'_>) -> Bvh {
        let bvh = Bvh::build(self, build).unwrap();
        bvh.validate(&|leaf, numbers| {
            // SAFETY: the validator passes this tree's leaves.
            #[allow(unsafe_code)]
            let first = unsafe { bvh.nodes().leaf::<u32>(leaf) };
            assert!(*first == numbers[0] && numbers.len() <= N);
            self.contents(numbers)
        });
        bvh
    }

    /// The most forks on a path of the binary tree. No wide tree is deeper.
    fn binary_depth(&self, quality: Quality) -> usize {
        fn depth(tree: &Binary, link: Link, subtrees: &[Binary]) -> usize {
            match link {
                Link::Leaf { .. } => 0,
                Link::Subtree(index) => {
                    let tree = &subtrees[index as usize];
                    depth(tree, tree.tree.root, subtrees)
                }
                Link::Fork(index) => {
                    let [left, right] =
                        tree.tree.forks[index as usize].map(|link| depth(tree, link, subtrees));
                    1 + left.max(right)
                }
            }
        }
        let (count, place) = (self.count(), |first, places: &mut _| {
            self.place(first, places)
        });
        let (top, subtrees) = binary_trees(
            count,
            &place,
            Settings::new(quality, count, N),
            &Build::new(),
        )
        .unwrap();
        depth(&top, top.tree.root, &subtrees)
    }
}

impl<const N: usize> Primitives for Boxes<N> {
    type Leaf = u32;
    const LEAF_SIZE: usize = N;

    fn count(&self) -> usize {
        self.0.len()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        for (place, &bounds) in places.iter_mut().zip(&self.0[first..]) {
            *place = Place {
                bounds,
                idle: false,
            };
        }
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(u32, Contents)) {
        leaves
            .iter()
            .for_each(|numbers| put(numbers[0], self.contents(numbers)));
    }
}

fn cube(low: [f32; 3], side: f32) -> Aabb {
    Aabb {
        low,
        high: low.map(|x| x + side),
    }
}

fn scattered(count: usize, side: f32) -> Vec<Aabb> {
    let mut rng = StdRng::seed_from_u64(count as u64);
    Vec::from_iter((0..count).map(|_| cube(rng.random(), side * rng.random::<f32>())))
}

#[test]
fn trees_of_any_size_are_valid() {
    for count in (0..cases(70).max(10)).chain([255, 256, 4096, 8193]) {
        for build in QUALITIES.map(|quality| Build::new().quality(quality)) {
            Boxes::<1>(scattered(count, 0.1)).valid_tree(&build);
            Boxes::<4>(scattered(count, 0.1)).valid_tree(&build);
        }
    }
}

/// Each split peels off the farthest boxes, so only the limit stops the tree from growing deeper.
/// With many copies, the top stage meets that limit.
#[test]
fn geometric_growth_leaves_the_depth_bounded() {
    // Six chains, each of which takes splits of its own.
    let growing = |step: i32| {
        let size = (step as f32 / 24.0).exp2();
        let mut low = [0.0; 3];
        low[step.rem_euclid(3) as usize] = if step % 2 == 0 { size } else { -size };
        cube(low, size / 2.0)
    };
    let chain = Vec::from_iter((-90 * 24..60 * 24).map(growing));
    for copies in [0, 20_000] {
        let boxes = Boxes::<4>([&chain[..], &vec![chain[0]; copies]].concat());
        for quality in QUALITIES {
            let depth = boxes.binary_depth(quality);
            assert!(depth <= MAX_DEPTH, "{quality:?} is {depth} deep");
            // Halving counts leaves of one, so leaves of four end up to three forks short.
            assert!(
                depth >= MAX_DEPTH - 3,
                "{quality:?} stops at {depth}, short of the limit"
            );
            boxes.valid_tree(&Build::new().quality(quality));
        }
    }
}

#[test]
fn boxes_that_all_overlap_make_a_shallow_tree() {
    let large = scattered(10_000, 0.0)
        .into_iter()
        .map(|at| cube(at.low, 1000.0));
    for boxes in [Vec::from_iter(large), vec![cube([1.0; 3], 1.0); 10_000]] {
        let boxes = Boxes::<4>(boxes);
        assert!(
            boxes.binary_depth(Quality::Balanced) <= 24 && boxes.binary_depth(Quality::Quick) <= 24
        );
        boxes.valid_tree(&Build::new().quality(Quality::Thorough));
    }
}

#[test]
fn the_order_of_the_tasks_changes_nothing() {
    let boxes = Boxes::<4>(scattered(70_000, 0.01));
    let backward = |count: usize, task: &(dyn Fn(usize) + Sync)| (0..count).rev().for_each(task);
    for build in QUALITIES.map(|quality| Build::new().quality(quality)) {
        let alone = boxes.valid_tree(&build).fingerprint();
        assert_eq!(
            Bvh::build(&boxes, &build.parallel_for(&backward))
                .unwrap()
                .fingerprint(),
            alone
        );
    }
}

#[test]
fn each_octant_takes_the_nearest_child_first() {
    let corner = |octant: usize| cube([0, 1, 2].map(|axis| (octant >> axis & 1) as f32 * 2.0), 1.0);
    let bvh = Boxes::<1>(Vec::from_iter((0..8).map(corner))).valid_tree(&Build::new());
    // SAFETY: the root, and its eight leaves.
    #[allow(unsafe_code)]
    let (orders, numbers) = unsafe {
        let root = bvh.nodes().node(Child::ROOT);
        (
            root.orders,
            root.children.map(|leaf| *bvh.nodes().leaf::<u32>(leaf)),
        )
    };
    for (octant, order) in (0..).zip(orders) {
        // A ray meets the corner with its own octant's number first.
        let steps =
            (0..WIDE).map(|rank| (numbers[order as usize >> (3 * rank) & 7] ^ octant).count_ones());
        assert!(steps.eq([3, 2, 2, 2, 1, 1, 1, 0]));
    }
}
