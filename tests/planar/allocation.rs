//! What allocates, and what happens when the allocator refuses.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kousa_kit::shapes::*;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::c::{self, Layer, Shape};

const OUT_OF_MEMORY: u32 = 6;

thread_local! {
    /// How many more requests this thread is granted. Below 0, some were refused.
    static GRANTS: Cell<isize> = const { Cell::new(isize::MAX) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Rationed;

// SAFETY: it only passes requests on to the system's allocator, or refuses them.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if GRANTS.replace(GRANTS.get() - 1) <= 0 {
            return std::ptr::null_mut();
        }
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

/// Runs `job`, which must leak nothing, with its first request refused, then its second, and so
/// on. Returns the results: the last is from a run that had all it asked for.
fn starved<R>(job: impl Fn() -> R) -> Vec<R> {
    // The first call reads the environment, which allocates.
    kousa::isa();
    let mut results = Vec::new();
    loop {
        let before = LIVE_BYTES.get();
        GRANTS.set(results.len() as isize);
        let result = job();
        let was_refused = GRANTS.replace(isize::MAX) < 0;
        assert_eq!(LIVE_BYTES.get(), before);
        results.push(result);
        if !was_refused {
            return results;
        }
    }
}

#[test]
fn usual_queries_ask_for_no_memory() {
    let mut random = StdRng::seed_from_u64(1);
    let sizes = (2..62).chain([200; 20]);
    let mut pairs = Vec::from_iter(sizes.map(|size| random::shores(&mut random, size)));
    pairs.push(hard::combs(60, 0.0).map(Geometry::ring));
    for [a, b] in &pairs {
        let (p, q) = (Shape::new(a), Shape::new(b));
        let (a, b) = (&a.parts[0], &b.parts[0]);
        let runs = starved(|| {
            let one_shot =
                a.len() <= 64 && c::polygons_overlap(a, b) > 0 && c::polygons_intersect(a, b);
            let located = [
                p.locate(b[0]),
                c::polygon_locate(a, b[0], true),
                p.locate_many(&b[..2], &mut [0; 2]),
            ];
            let covers = p.covers(&q);
            (one_shot, located, p.overlap(&q), p.intersects(&q), covers)
        });
        assert_eq!(runs.len(), 1);
    }
}

#[test]
fn neighbours_on_a_map_ask_for_no_memory() {
    for shapes in ["counties", "countries"].into_iter().filter_map(load) {
        let indexed = Vec::from_iter(shapes.iter().map(Shape::new));
        for (a, b) in candidates(&shapes) {
            assert_eq!(starved(|| indexed[a].overlap(&indexed[b])).len(), 1);
        }
    }
}

#[test]
fn hard_pairs_get_the_right_answer_without_memory() {
    for (gap, expected) in [(1.0, DISJOINT), (0.0, TOUCHING)] {
        let [a, b] = hard::combs(1200, gap);
        let [p, q] = [&a, &b].map(|ring| Shape::new(&Geometry::ring(ring.clone())));
        for runs in [
            starved(|| p.overlap(&q)),
            starved(|| c::polygons_overlap(&a, &b)),
        ] {
            assert!(runs.len() > 3, "these combs should need the sweep");
            assert_eq!(runs, vec![expected; runs.len()]);
        }
    }
}

#[test]
fn hard_covers_get_the_right_answer_without_memory() {
    for [a, b] in hard::covers(2400).into_iter().chain([hard::strips(300)]) {
        let (a, b) = (Shape::new(&a), Shape::new(&b));
        let runs = starved(|| a.covers(&b));
        assert!(runs.len() > 3, "these shapes should need the sweep");
        assert_eq!(runs, vec![true; runs.len()]);
    }
}

#[test]
fn an_area_of_nested_parts_reports_a_refusal_and_its_bytes() {
    let points = hard::stacked(&mut StdRng::seed_from_u64(1), 1000, true)
        .parts
        .concat();
    let build = |kind| Shape::try_new(kind, &points, &[6; 1000]);
    let mut runs = starved(|| build(0).err());
    assert_eq!(runs.pop(), Some(None));
    assert!(runs.iter().all(|&run| run == Some(OUT_OF_MEMORY)));

    let before = LIVE_BYTES.get();
    let area = build(0).unwrap();
    assert_eq!(area.bytes() as isize, LIVE_BYTES.get() - before);
    assert!(
        area.bytes() > 3 * build(1).unwrap().bytes() / 2,
        "it should have slabs"
    );
    assert_eq!(starved(|| area.locate(points[99])), [ON_BOUNDARY]);
}

#[test]
fn a_layer_reports_a_refusal_and_answers_without_memory() {
    let triangle = [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]];
    let shapes = [(); 20].map(|_| Shape::try_new(0, &triangle, &[3]).unwrap());
    let mut runs = starved(|| Layer::try_new(&shapes).err());
    assert_eq!(runs.pop(), Some(None));
    assert!(!runs.is_empty() && runs.iter().all(|&run| run == Some(OUT_OF_MEMORY)));

    let layer = Layer::new(&shapes);
    let runs = starved(|| {
        let statuses = [1, 2, 3, 4].map(|relation| layer.visit(relation, &shapes, |_, _| true));
        (statuses, layer.locate_many(&triangle, &mut [0; 3]))
    });
    assert_eq!(runs, [([0; 4], 0)]);

    // The last owner of a shape frees it, and here that is the layer.
    starved(|| {
        let shape = Shape::try_new(0, &triangle, &[3]).ok()?;
        let layer = Layer::try_new(&[shape]).ok()?;
        Some(layer.locate_many(&triangle, &mut [0; 3]))
    });
}

#[test]
fn building_and_pairing_report_a_refusal() {
    let [points, _] = hard::combs(400, 1.0);
    let sizes = [20, 0, 20, 20, 20, 20, 20, 20, 20, 20, points.len() - 180];
    for kind in 0..3 {
        let mut runs = starved(|| Shape::try_new(kind, &points, &sizes).err());
        assert_eq!(runs.pop(), Some(None));
        assert!(!runs.is_empty() && runs.iter().all(|&run| run == Some(OUT_OF_MEMORY)));
    }

    let shapes = [(); 20].map(|_| Shape::try_new(0, &points[..3], &[3]).unwrap());
    let mut runs = starved(|| {
        let mut visits = 0;
        let status = c::visit_pairs(&shapes, TOUCHING, |_, _| {
            visits += 1;
            true
        });
        (status, visits)
    });
    assert_eq!(runs.pop(), Some((0, 190)));
    assert!(!runs.is_empty() && runs.iter().all(|&run| run == (OUT_OF_MEMORY, 0)));
}

#[test]
fn a_shape_reports_the_bytes_that_it_holds() {
    let [points, _] = hard::combs(4000, 1.0);
    for kind in 0..3 {
        let before = LIVE_BYTES.get();
        let shape = Shape::try_new(kind, &points, &[points.len()]).unwrap();
        assert_eq!(shape.bytes() as isize, LIVE_BYTES.get() - before);
    }
}
