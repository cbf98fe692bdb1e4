//! The builder on bare boxes, one in each leaf or eight.

use kousa_kit::cases;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::binary::{Binary, Link};
use super::{Settings, binary_trees};
use crate::bvh::topology::{MAX_DEPTH, MAX_PUT_OFF};
use crate::bvh::{Aabb, Bvh, Contents, Place, Primitives, WIDTH};
use crate::{Build, Quality};

const QUALITIES: [Quality; 3] = [Quality::Balanced, Quality::Quick, Quality::Thorough];

struct Boxes<const N: usize>(Vec<Aabb>);

impl<const N: usize> Boxes<N> {
    fn contents(&self, numbers: &[u32]) -> Contents {
        let boxes = numbers.iter().map(|&number| self.0[number as usize]);
        Contents::solid(boxes.fold(Aabb::EMPTY, Aabb::union))
    }

    /// With the most children that a traversal of it can put off.
    fn valid_tree(&self, build: &Build<'_>) -> (Bvh<[u32; 8]>, usize) {
        let bvh = Bvh::build(self, None, build).unwrap();
        let put_off = bvh.validate(&|leaf, numbers| {
            assert!(bvh.leaves()[leaf][0] == numbers[0] && numbers.len() <= N);
            self.contents(numbers)
        });
        (bvh, put_off)
    }

    /// The most forks on a path of the binary tree. No wide tree is deeper.
    fn binary_depth(&self, quality: Quality) -> usize {
        fn depth(tree: &Binary, link: Link, subtrees: &[Binary]) -> usize {
            match link {
                Link::Leaf(..) => 0,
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
        let (count, build) = (self.count(), &Build::new());
        let place = &|first, places: &mut _| self.place(first, places);
        let settings = Settings::new(quality, count, N);
        let (top, subtrees) = binary_trees(count, place, settings, build).unwrap();
        depth(&top, top.tree.root, &subtrees)
    }
}

impl<const N: usize> Primitives for Boxes<N> {
    type Leaf = [u32; 8];
    type Extra = ();
    const LEAF_SIZE: usize = N;

    fn count(&self) -> usize {
        self.0.len()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        for (place, &bounds) in places.iter_mut().zip(&self.0[first..]) {
            *place = Place::of(bounds, false);
        }
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut([u32; 8], (), Contents)) {
        for numbers in leaves {
            put([numbers[0]; 8], (), self.contents(numbers));
        }
    }
}

fn cube(low: [f32; 3], side: f32) -> Aabb {
    Aabb::new(low, low.map(|x| x + side))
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
            Boxes::<8>(scattered(count, 0.1)).valid_tree(&build);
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
        let boxes = Boxes::<8>([&chain[..], &vec![chain[0]; copies]].concat());
        for quality in QUALITIES {
            let depth = boxes.binary_depth(quality);
            // Halving counts leaves of one, so leaves of eight end up to four forks short.
            let allowed = MAX_DEPTH - 4..=MAX_DEPTH;
            assert!(allowed.contains(&depth), "{quality:?} is {depth} deep");
            boxes.valid_tree(&Build::new().quality(quality));
        }
    }
}

#[test]
fn boxes_that_all_overlap_make_a_shallow_tree() {
    let grown = |at: &Aabb| cube(at.low, 1000.0);
    let large = Vec::from_iter(scattered(10_000, 0.0).iter().map(grown));
    for boxes in [large, vec![cube([1.0; 3], 1.0); 10_000]] {
        let boxes = Boxes::<8>(boxes);
        assert!(boxes.binary_depth(Quality::Balanced) <= 24);
        assert!(boxes.binary_depth(Quality::Quick) <= 24);
        boxes.valid_tree(&Build::new().quality(Quality::Thorough));
    }
}

#[test]
fn the_order_of_the_tasks_changes_nothing() {
    let boxes = Boxes::<8>(scattered(70_000, 0.01));
    let backward = |count: usize, task: &(dyn Fn(usize) + Sync)| (0..count).rev().for_each(task);
    for build in QUALITIES.map(|quality| Build::new().quality(quality)) {
        let alone = boxes.valid_tree(&build).0.fingerprint();
        let lent = Bvh::build(&boxes, None, &build.parallel_for(&backward));
        assert_eq!(lent.unwrap().fingerprint(), alone);
    }
}

/// Each node has fifteen boxes and one node, which is far smaller than they are.
#[test]
fn a_deep_tree_of_full_nodes_fits_the_stacks() {
    let shrinking = |k: i32| {
        let size = 32_f32.powi(11 - k / 15);
        cube([size, (1 + k % 15) as f32 * size, size], size)
    };
    let boxes = Boxes::<1>(Vec::from_iter((0..15 * 22).map(shrinking)));
    let (_, put_off) = boxes.valid_tree(&Build::new());
    assert!(put_off > MAX_PUT_OFF - MAX_DEPTH - WIDTH, "only {put_off}");
}
