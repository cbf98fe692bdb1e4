//! Shapes in the plane, beside tg, GEOS and geo. The peers' geometry is parsed and indexed
//! beforehand.
//!
//! `benches/peers/compare planar` fetches GEOS and runs it. Its arguments choose among `polygons`,
//! `maps`, `points`, `pairs`, `covers` and `joins`.

#[path = "../../../../../tests/planar/c.rs"]
mod c;
mod covers;
mod geos;
mod tg;
#[path = "../../../../planar/work.rs"]
mod work;

use geo::indexed::IntervalTreeMultiPolygon;
use geo::{Contains, Intersects, MultiPolygon, PreparedGeometry, Relate};
use kousa_kit::race::race;
use kousa_kit::sections::{arguments, named};
use kousa_kit::shapes::*;
use wkt::TryFromWkt;

use self::c::Shape;

fn main() {
    println!("Kousa on {}, GEOS {}", kousa::isa(), geos::version());
    let sections: [(&str, fn()); 6] = [
        ("polygons", polygons),
        ("maps", maps),
        ("points", points),
        ("pairs", pairs),
        ("covers", covers::covers),
        ("joins", covers::joins),
    ];
    for section in named(&sections, &arguments()) {
        section();
    }
}

fn heading(title: &str, peers: &[&str]) {
    let columns = String::from_iter(peers.iter().map(|peer| format!(" vs {peer} |")));
    println!("\n### {title}\n\n| Work | ns a query | Hits |{columns}");
    println!("{}|", "|---".repeat(3 + peers.len()));
}

/// Kousa is the first entrant.
fn compare(label: &str, queries: usize, rounds: usize, entrants: &mut [&mut dyn FnMut() -> usize]) {
    let timings = race(rounds, entrants);
    let mut hits = Vec::from_iter(timings.iter().map(|timing| timing.hits.to_string()));
    hits.dedup();
    let each = timings[0].seconds() * 1e9 / queries as f64;
    let speeds = timings[1..]
        .iter()
        .map(|peer| format!(" {:.2} |", timings[0].speed_up(peer)));
    println!(
        "| {label} | {each:.1} | {} |{}",
        hits.join(", "),
        String::from_iter(speeds)
    );
}

fn ring_text(ring: &[Point]) -> String {
    let points = ring
        .iter()
        .chain(&ring[..1])
        .map(|[x, y]| format!("{x:e} {y:e}"));
    format!("POLYGON(({}))", Vec::from_iter(points).join(","))
}

fn geo_area(text: &str) -> MultiPolygon {
    match geo::Geometry::try_from_wkt_str(text).unwrap() {
        geo::Geometry::Polygon(one) => one.into(),
        several => several.try_into().unwrap(),
    }
}

fn parsed<T>(texts: &[String], parse: impl Fn(&str) -> T) -> Vec<T> {
    texts.iter().map(|text| parse(text)).collect()
}

/// An entrant that counts the pairs for which `test` holds.
fn counting<T>(
    shapes: &[T],
    pairs: &[(usize, usize)],
    test: impl Fn(&T, &T) -> bool,
) -> impl FnMut() -> usize {
    move || {
        pairs
            .iter()
            .filter(|&&(a, b)| test(&shapes[a], &shapes[b]))
            .count()
    }
}

fn polygons() {
    heading("kousa_polygons_intersect", &["tg", "GEOS", "geo"]);
    for (corners, convex) in work::SMALL_POLYGONS {
        let rings = work::small_pairs(corners, convex).concat();
        let pairs = Vec::from_iter((0..rings.len()).step_by(2).map(|a| (a, a + 1)));
        let texts = Vec::from_iter(rings.iter().map(|ring| ring_text(ring)));
        let tg = parsed(&texts, |text| tg::Geometry::parse(text, false));
        let geos = parsed(&texts, geos::Geometry::parse);
        let geo = parsed(&texts, |text| geo_area(text).0.remove(0));
        compare(
            &work::name(corners, convex),
            pairs.len(),
            11,
            &mut [
                &mut counting(&rings, &pairs, |a, b| c::polygons_intersect(a, b)),
                &mut counting(&tg, &pairs, tg::Geometry::intersects),
                &mut counting(&geos, &pairs, geos::Geometry::intersects),
                &mut counting(&geo, &pairs, |a, b| a.intersects(b)),
            ],
        );
    }
}

fn maps() {
    heading(
        "kousa_shapes_intersect, or kousa_shapes_overlap",
        &["tg", "tg with y-stripes", "GEOS", "geo"],
    );
    for name in ["counties", "countries"] {
        let Some(texts) = lines(&format!("shapes/{name}.wkt")) else {
            continue;
        };
        let geometries = parsed(&texts, Geometry::parse);
        let pairs = candidates(&geometries);
        let kousa = Vec::from_iter(geometries.iter().map(Shape::new));
        let [tg, striped] =
            [false, true].map(|y| parsed(&texts, |text| tg::Geometry::parse(text, y)));
        let geos = parsed(&texts, geos::Geometry::parse);
        let geo = parsed(&texts, geo_area);
        let prepared = Vec::from_iter(geo.iter().map(PreparedGeometry::from));
        compare(
            &format!("{name} meet"),
            pairs.len(),
            11,
            &mut [
                &mut counting(&kousa, &pairs, Shape::intersects),
                &mut counting(&tg, &pairs, tg::Geometry::intersects),
                &mut counting(&striped, &pairs, tg::Geometry::intersects),
                &mut counting(&geos, &pairs, geos::Geometry::intersects),
                &mut counting(&geo, &pairs, |a, b| a.intersects(b)),
            ],
        );
        compare(
            &format!("{name} touch"),
            pairs.len(),
            5,
            &mut [
                &mut counting(&kousa, &pairs, |a, b| a.overlap(b) == TOUCHING),
                &mut counting(&tg, &pairs, tg::Geometry::touches),
                &mut counting(&striped, &pairs, tg::Geometry::touches),
                &mut counting(&geos, &pairs, geos::Geometry::touches),
                &mut counting(&prepared, &pairs, |a, b| a.relate(b).is_touches()),
            ],
        );
    }
}

fn points() {
    let Some(texts) = lines("shapes/large_polygon.wkt") else {
        return;
    };
    heading("kousa_shape_locate", &["tg with y-stripes", "GEOS", "geo"]);
    let (text, geometry) = (&texts[0], Geometry::parse(&texts[0]));
    let (kousa, tg) = (Shape::new(&geometry), tg::Geometry::parse(text, true));
    let (geos, geo) = (
        geos::Geometry::parse(text),
        IntervalTreeMultiPolygon::new(&geo_area(text)),
    );
    let spread = work::points_over(&geometry, 100_000);
    // Within about an edge's length of the outline, where a grid helps least.
    let (coast, [low, high]) = (&geometry.parts[0], geometry.bounds());
    let near = spread.iter().enumerate().map(|(index, point)| {
        let vertex = coast[index * 7919 % coast.len()];
        [0, 1].map(|axis| vertex[axis] + (point[axis] - (low[axis] + high[axis]) / 2.0) / 1000.0)
    });
    for (label, points) in [
        ("over the box", &spread),
        ("near the outline", &near.collect()),
    ] {
        let all = || points.iter().copied();
        compare(
            label,
            points.len(),
            11,
            &mut [
                &mut || {
                    all()
                        .filter(|&point| kousa.locate(point) != OUTSIDE)
                        .count()
                },
                &mut || all().filter(|&point| tg.holds(point)).count(),
                &mut || all().filter(|&point| geos.holds(point)).count(),
                &mut || {
                    all()
                        .filter(|&[x, y]| geo.contains(&geo::Coord { x, y }))
                        .count()
                },
            ],
        );
    }

    heading(
        "kousa_shape_new, a point; hits are bytes",
        &["tg with y-stripes", "tg"],
    );
    compare(
        "large_polygon",
        coast.len(),
        21,
        &mut [
            &mut || Shape::try_new(0, coast, &[coast.len()]).unwrap().bytes(),
            &mut || tg::Geometry::ring(coast, true).bytes(),
            &mut || tg::Geometry::ring(coast, false).bytes(),
        ],
    );
}

fn pairs() {
    heading(
        "kousa_shapes_pairs, a shape",
        &["GEOS with its STRtree built", "GEOS building it"],
    );
    let rings = work::octagons(100_000);
    let geos = Vec::from_iter(
        rings
            .iter()
            .map(|ring| geos::Geometry::parse(&ring_text(ring))),
    );
    let kousa = Vec::from_iter(
        rings
            .into_iter()
            .map(|ring| Shape::new(&Geometry::ring(ring))),
    );
    let tree = geos::Tree::new(&geos);
    compare(
        "100,000 octagons",
        kousa.len(),
        5,
        &mut [
            &mut || c::count_pairs(&kousa, TOUCHING),
            &mut || tree.count_pairs(),
            &mut || geos::Tree::new(&geos).count_pairs(),
        ],
    );
}
