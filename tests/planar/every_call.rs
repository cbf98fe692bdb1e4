//! Puts one question to every call that can answer it.

use kousa_kit::shapes::*;

use crate::c::{self, Layer, Shape};

/// The verdict on which all calls agree, in both orders.
pub fn overlap(a: &Geometry, b: &Geometry) -> u32 {
    let shapes = [Shape::new(a), Shape::new(b)];
    let verdict = shapes[0].overlap(&shapes[1]);
    let check = |call: &str, agrees: bool| {
        assert!(agrees, "{call} disagrees with {verdict} on\n{a:?}\n{b:?}");
    };
    let meet = verdict != DISJOINT;
    for (first, second) in [(0, 1), (1, 0)] {
        let (ours, theirs) = (&shapes[first], &shapes[second]);
        check("shapes_overlap", ours.overlap(theirs) == verdict);
        check("shapes_intersect", ours.intersects(theirs) == meet);
        if let (Some(p), Some(q)) = ([a, b][first].as_ring(), [a, b][second].as_ring()) {
            check("polygons_overlap", c::polygons_overlap(p, q) == verdict);
            check("polygons_intersect", c::polygons_intersect(p, q) == meet);
        }
        if [a, b][second].kind == Kind::Points {
            let points = [a, b][second].parts.concat();
            let most = locate([a, b][first], &points).into_iter().max();
            check("locate", most.unwrap_or(OUTSIDE) == verdict);
        }
    }
    for at_least in [TOUCHING, OVERLAPPING] {
        let expected = Vec::from_iter((verdict >= at_least).then_some((0, 1)));
        check("shapes_pairs", c::pairs(&shapes, at_least) == expected);
    }
    verdict
}

/// Whether `a` covers `b`, as all calls agree.
pub fn covers(a: &Geometry, b: &Geometry) -> bool {
    let (outer, inner) = ([Shape::new(a)], [Shape::new(b)]);
    let covers = outer[0].covers(&inner[0]);
    let joined = [
        Layer::new(&outer).query(c::COVERS, &inner),
        Layer::new(&inner).query(c::COVERED_BY, &outer),
    ];
    assert_eq!(joined.map(|pairs| pairs.len() == 1), [covers; 2]);
    covers
}

/// The locations on which all calls agree.
pub fn locate(geometry: &Geometry, points: &[Point]) -> Vec<u32> {
    let shape = Shape::new(geometry);
    let mut locations = vec![u32::MAX; points.len()];
    assert_eq!(shape.locate_many(points, &mut locations), 0);
    for (&point, &location) in points.iter().zip(&locations) {
        assert_eq!(shape.locate(point), location, "{point:?} in {geometry:?}");
        if let Some(ring) = geometry.as_ring() {
            let one_shot = c::polygon_locate(ring, point, false);
            assert_eq!(one_shot, location, "{point:?} in {ring:?}");
        }
    }
    locations
}
