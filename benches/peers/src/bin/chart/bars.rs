//! What each bar of the chart shows.

use crate::results::Cells;

pub struct Bar {
    pub work: &'static str,
    pub peer: &'static str,
    pub speeds: Cells,
}

const TILES: &[&str] = &["| camera |", "| bounce |", "| shadow |"];
const ROWS: &[&str] = &["| camera-rows |", "| bounce |", "| shadow-rows |"];
const BEST: &str = "Speed over Embree's best";

/// The texts are the work, the peer, and then the file, table and column of [`Cells`].
const fn bar(
    [work, peer, file, table, column]: [&'static str; 5],
    rows: &'static [&'static str],
) -> Bar {
    let speeds = Cells {
        file,
        table,
        rows,
        column,
    };
    Bar { work, peer, speeds }
}

#[rustfmt::skip]
pub const ALL: &[Bar] = &[
    bar(["One ray a call", "Embree", "rays.md", "One ray a call", "Speed over Embree"], &[]),
    bar(["One ray a call", "Embree, robust", "rays.md", "One ray a call", "Speed over its robust mode"], &[]),
    bar(["Batches in tiles", "Embree at its best", "rays.md", "Batches on", BEST], TILES),
    bar(["Batches in rows", "Embree at its best", "rays.md", "Batches on", BEST], ROWS),
    bar(["Batches in tiles, portable", "The same, on SSE2", "rays-portable.md", "Batches on", BEST], TILES),
    bar(["Instances, one ray a call", "Embree", "rays.md", "Scenes", "One a call: speed over Embree"], &[]),
    bar(["Instances, batches", "Embree at its best", "rays.md", "Scenes", "Batches: speed over Embree's best"], &[]),
    bar(["Alpha test, one ray a call", "Embree", "rays.md", "An alpha test", "One a call: speed over Embree"], &[]),
    bar(["Packets, 32 triangles", "inexact, 8 wide", "packets.md", "`edges`, both", "intersect8"], &["| 32 ", "| 32,"]),
    bar(["Packets, 4,096 triangles", "inexact, 8 wide", "packets.md", "`edges`, both", "intersect8"], &["| 4096 ", "| 4096,"]),
    bar(["Inside or outside", "CGAL", "proximity.md", "Inside", "vs CGAL"], &[]),
    bar(["Inside or outside, open", "libigl", "proximity.md", "Open edges", "vs libigl"], &[]),
    bar(["Closest point", "CGAL", "proximity.md", "Worst difference", "vs CGAL"], &[]),
    bar(["Self-intersections", "CGAL", "proximity.md", "With the build", "vs CGAL"], &[]),
    bar(["Mesh against mesh", "FCL", "proximity.md", "Wrong: ours, FCL's", "vs FCL"], &[]),
    bar(["Clearance", "FCL", "proximity.md", "Worst difference", "vs FCL"], &[]),
    bar(["Small polygons", "tg", "planar.md", "kousa_polygons_intersect", "vs tg"], &[]),
    bar(["Joining layers", "GEOS", "planar.md", "kousa_layer_query", "vs GEOS"], &[]),
    bar(["Painting order", "plane-split", "paint.md", "Scene", "Speed-up on plane-split"], &[]),
];
