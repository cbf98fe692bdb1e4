//! Covers, and joins through a layer.

use kousa_kit::shapes::*;

use crate::c::{self, Layer, Shape};
use crate::{compare, counting, geos, heading, parsed, ring_text, tg, work};

fn indexed(texts: &[String]) -> Vec<Shape> {
    parsed(texts, |text| Shape::new(&Geometry::parse(text)))
}

fn quads_over(shapes: &[String], count: usize) -> Vec<String> {
    let quads = work::quads_over(&parsed(shapes, Geometry::parse), count);
    quads.iter().map(|quad| ring_text(quad)).collect()
}

/// Each pair of an outer shape and an inner one whose box lies in the outer's.
fn nested_boxes(outer: &[String], inner: &[String]) -> Vec<(usize, usize)> {
    let [outer, inner] =
        [outer, inner].map(|all| parsed(all, |text| Geometry::parse(text).bounds()));
    let all = (0..inner.len()).flat_map(|b| (0..outer.len()).map(move |a| (a, b)));
    all.filter(|&(a, b)| work::box_covers(&outer[a], &inner[b]))
        .collect()
}

fn race_covers(label: &str, outer: &[String], inner: &[String], pairs: &[(usize, usize)]) {
    let texts = [outer, inner].concat();
    let pairs = Vec::from_iter(pairs.iter().map(|&(a, b)| (a, outer.len() + b)));
    let [tg, striped] = [false, true].map(|y| parsed(&texts, |text| tg::Geometry::parse(text, y)));
    let (kousa, geos) = (indexed(&texts), parsed(&texts, geos::Geometry::parse));
    compare(
        label,
        pairs.len(),
        7,
        &mut [
            &mut counting(&kousa, &pairs, Shape::covers),
            &mut counting(&tg, &pairs, tg::Geometry::covers),
            &mut counting(&striped, &pairs, tg::Geometry::covers),
            &mut counting(&geos, &pairs, geos::Geometry::covers),
        ],
    );
}

pub fn covers() {
    heading("kousa_shape_covers", &["tg", "tg with y-stripes", "GEOS"]);
    let twins = |count: usize| Vec::from_iter((0..count).map(|at| (at, at)));
    for (corners, convex) in [(4, true), (8, false), (32, true), (32, false)] {
        let pairs = work::nested_pairs(corners, convex);
        let [outer, inner] =
            [0, 1].map(|side| Vec::from_iter(pairs.iter().map(|pair| ring_text(&pair[side]))));
        race_covers(
            &work::name(corners, convex),
            &outer,
            &inner,
            &twins(pairs.len()),
        );
    }
    let names = ["counties", "countries", "rivers"];
    let [Some(counties), Some(countries), Some(rivers)] =
        names.map(|name| lines(&format!("shapes/{name}.wkt")))
    else {
        return;
    };
    for (label, outer, inner) in [
        ("counties, quads", &counties, &quads_over(&counties, 20_000)),
        (
            "countries, quads",
            &countries,
            &quads_over(&countries, 10_000),
        ),
        ("countries, rivers", &countries, &rivers),
    ] {
        race_covers(label, outer, inner, &nested_boxes(outer, inner));
    }
    for (label, shapes) in [("counties, copies", &counties), ("rivers, copies", &rivers)] {
        race_covers(label, shapes, shapes, &twins(shapes.len()));
    }
}

pub fn joins() {
    let Some(counties) = lines("shapes/counties.wkt") else {
        return;
    };
    heading("kousa_layer_query, or kousa_layer_locate_many", &["GEOS"]);
    let quads = quads_over(&counties, 40_000);
    let (layer, given) = (Layer::new(&indexed(&counties)), indexed(&quads));
    let [zones, plots] = [&counties, &quads].map(|texts| parsed(texts, geos::Geometry::parse));
    let tree = geos::Tree::new(&zones);
    let tests = [geos::Geometry::intersects, geos::Geometry::covers];
    for (label, relation, test) in [
        ("quads, meets", c::MEETS, tests[0]),
        ("quads, covers", c::COVERS, tests[1]),
    ] {
        compare(
            label,
            given.len(),
            11,
            &mut [&mut || layer.query(relation, &given).len(), &mut || {
                tree.count(&plots, test)
            }],
        );
    }
    let points = work::points_among(&parsed(&counties, Geometry::parse), 200_000);
    let geos_point = |[x, y]: &Point| geos::Geometry::parse(&format!("POINT({x:e} {y:e})"));
    let geos_points = Vec::from_iter(points.iter().map(geos_point));
    let located = || {
        layer
            .locate(&points)
            .into_iter()
            .filter(|&first| first != c::NO_ID)
    };
    compare(
        "points",
        points.len(),
        7,
        &mut [&mut || located().count(), &mut || {
            tree.count_located(&geos_points)
        }],
    );
}
