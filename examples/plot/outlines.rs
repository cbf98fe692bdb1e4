//! The edges of a mesh that a line drawing shows: borders, creases and silhouettes.

use std::collections::BTreeMap;

use kousa_kit::figures::{Drawing, Point, project};
use kousa_kit::vector::{along, cross, dot, length, minus, unit};

/// A face that leaves an edge at less than this angle to the line of sight is seen edge-on.
const EDGE_ON: f64 = 1e-9;

/// Vertices are the same if they round alike to this share of the drawing's size.
const GRAIN: f64 = 1e-9;

/// The faces that meet at an edge.
#[derive(Default)]
struct Hinge {
    /// The direction in which each leaves it. Unlike a normal, that doesn't depend on winding.
    wings: Vec<Point>,
    /// False for a diagonal of a bent polygon, which may be a silhouette but is no crease.
    is_edge: bool,
}

/// By their ends, lowest first.
type Hinges = BTreeMap<[u32; 2], Hinge>;

/// Adds a segment for each edge where the surface ends, bends by `crease_angle` degrees or more, or
/// turns away from the eye.
pub fn add(drawing: &mut Drawing, matrix: &[f64; 16], crease_angle: f64, tolerance: f64) {
    let [low, high] = drawing.bounds();
    let grain = (GRAIN * length(minus(high, low))).max(f64::MIN_POSITIVE);
    let mut hinges = hinges(drawing, grain);
    close_t_junctions(drawing, &mut hinges, grain + 4.0 * tolerance);
    for (ends, Hinge { wings, is_edge }) in hinges {
        let [from, to] = ends.map(|vertex| drawing.positions[vertex as usize]);
        let seen = |point: Point| {
            let [x, y, _, w] = project(Some(matrix), point);
            [x, y, w]
        };
        let (sight, size) = (cross(seen(from), seen(to)), length(minus(to, from)));
        let goes_to = |side: f64| {
            wings.iter().any(|&wing| {
                let step = minus(seen(along(from, wing, size)), seen(from));
                side * dot(sight, step) > EDGE_ON * length(sight) * length(step)
            })
        };
        let bend = |&wing: &Point| {
            length(cross(wing, wings[0]))
                .atan2(-dot(wing, wings[0]))
                .to_degrees()
        };
        // A face that is there twice bends by half a turn from itself.
        let is_crease = |bend: f64| crease_angle <= bend && bend < 180.0 - 1e-6;
        if is_edge && wings.iter().map(bend).any(is_crease) || !goes_to(1.0) || !goes_to(-1.0) {
            drawing.join(&ends);
        }
    }
}

/// Edges are matched by their coordinates, since files repeat a vertex where its normal or part changes.
fn hinges(drawing: &Drawing, grain: f64) -> Hinges {
    let mut firsts = BTreeMap::new();
    let first_of = |(vertex, point): (u32, &Point)| {
        *firsts
            .entry(point.map(|x| ((x / grain).round() + 0.0).to_bits()))
            .or_insert(vertex)
    };
    let welded: Vec<u32> = (0..).zip(&drawing.positions).map(first_of).collect();
    let position = |vertex: u32| drawing.positions[vertex as usize];
    let normal_of = |ring: &[u32]| {
        let arm = |vertex: u32| minus(position(vertex), position(ring[0]));
        let fan = ring.windows(2).map(|rim| cross(arm(rim[1]), arm(rim[0])));
        fan.fold([0.0; 3], minus)
    };
    let mut hinges = Hinges::new();
    for polygon in drawing.items().filter(|item| item.len() > 2) {
        let fan = polygon[1..]
            .windows(2)
            .map(|rim| vec![polygon[0], rim[0], rim[1]]);
        let mut faces: Vec<Vec<u32>> = fan.collect();
        let normal = normal_of(polygon);
        if faces.iter().any(|face| dot(normal_of(face), normal) <= 0.0) {
            faces = vec![polygon.to_vec()];
        }
        for (number, face) in faces.iter().enumerate() {
            let normal = normal_of(face);
            for (k, (&from, &to)) in face.iter().zip(face.iter().cycle().skip(1)).enumerate() {
                let wing = unit(cross(normal, minus(position(to), position(from))));
                let [from, to] = [from, to].map(|vertex| welded[vertex as usize]);
                // A face of no area, or an edge of no length, has no direction.
                if wing[0].is_finite() {
                    let hinge = hinges.entry([from.min(to), from.max(to)]).or_default();
                    hinge.wings.push(wing);
                    hinge.is_edge |= !(k == 0 && number > 0 || k == 2 && number + 1 < faces.len());
                }
            }
        }
    }
    hinges
}

/// Divides each open edge at the ends of the others that lie within `reach` of it. A long edge that
/// meets several short ones would otherwise pass for a border, in the middle of a flat wall.
fn close_t_junctions(drawing: &Drawing, hinges: &mut Hinges, reach: f64) {
    let position = |vertex: u32| drawing.positions[vertex as usize];
    // Along a slanting axis, no wall has all its vertices at one place.
    let key = |vertex: u32| dot(position(vertex), [0.48, 0.6, 0.64]);
    let open;
    (open, *hinges) = std::mem::take(hinges)
        .into_iter()
        .partition::<Hinges, _>(|(_, hinge)| hinge.wings.len() % 2 == 1);
    let mut ends: Vec<u32> = open.keys().flatten().copied().collect();
    ends.sort_by(|&a, &b| key(a).total_cmp(&key(b)).then(a.cmp(&b)));
    ends.dedup();
    for ([from, to], hinge) in open {
        let run = minus(position(to), position(from));
        let (size, ahead) = (length(run), unit(run));
        let limits = [
            key(from).min(key(to)) - reach,
            key(from).max(key(to)) + reach,
        ];
        let [first, last] = limits.map(|limit| ends.partition_point(|&end| key(end) < limit));
        let mut stops = vec![(0.0, from), (size, to)];
        for &end in &ends[first..last] {
            let arm = minus(position(end), position(from));
            let (distance, off) = (dot(arm, ahead), cross(arm, ahead));
            if reach < distance && distance < size - reach && dot(off, off) <= reach * reach {
                stops.push((distance, end));
            }
        }
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        for pair in stops.windows(2) {
            let [a, b] = [pair[0].1, pair[1].1];
            let part = hinges.entry([a.min(b), a.max(b)]).or_default();
            part.wings.extend(&hinge.wings);
            part.is_edge |= hinge.is_edge;
        }
    }
}
