//! The rays of a frame, as a renderer hands them over.

use kousa_kit::meshes::{Frame, Line, Point, camera, frame_of, in_tiles, shuffled};
use kousa_peers::embree;

use crate::Bench;
use crate::ours::{Hit, Ray, Target};

/// The rays of a renderer that works in tiles, and of one that works in rows.
pub const TILES: [&str; 3] = ["camera tiles", "bounce shuffled", "shadow tiles"];
pub const ROWS: [&str; 3] = ["camera rows", "bounce shuffled", "shadow rows"];
pub const ALL: [&str; 6] = [
    TILES[0],
    ROWS[0],
    TILES[1],
    "bounce tiles",
    TILES[2],
    ROWS[2],
];

/// Rays of one kind, in one order.
pub struct Work {
    pub name: &'static str,
    pub rays: Vec<Ray>,
    /// Whether any hit will do, in place of the nearest.
    pub any: bool,
}

impl Work {
    /// Shadow rays end at `t = 1`, and the others have no end.
    pub fn new(name: &'static str, lines: &[Line]) -> Self {
        let any = name.starts_with("shadow");
        let t_max = if any { 1.0 } else { f32::INFINITY };
        let rays = lines.iter().map(|&line| Ray::new(line, t_max)).collect();
        Self { name, rays, any }
    }

    pub fn converted<R>(&self, convert: impl Fn(Ray) -> R) -> Vec<R> {
        self.rays.iter().copied().map(convert).collect()
    }

    pub fn for_embree(&self) -> Vec<embree::Ray> {
        self.converted(|ray| embree::Ray::new([ray.origin, ray.direction], ray.t_min, ray.t_max))
    }
}

/// The named rays of a picture of `target`, which the points outline.
pub fn frame<R: From<Ray>, T: Target<R, Hit: Into<Hit>>>(
    bench: &Bench,
    names: &[&'static str],
    points: &[Point],
    target: &T,
) -> Vec<Work> {
    let nearest = |line: Line| {
        let mut hit = T::Hit::default();
        let found = target.intersect(&Ray::new(line, f32::INFINITY).into(), &mut hit);
        let Hit { t, normal, .. } = hit.into();
        found.then_some((t, normal))
    };
    let pixels = camera(points, bench.options.side);
    let mut frames: [Option<Frame>; 2] = [None, None];
    let work = |name: &'static str| {
        let rows = name.ends_with("rows");
        let frame = frames[usize::from(rows)].get_or_insert_with(|| {
            let camera = if rows {
                pixels.clone()
            } else {
                in_tiles(&pixels)
            };
            frame_of(camera, points, nearest)
        });
        match name.split_once(' ') {
            Some(("camera", _)) => Work::new(name, &frame.camera),
            Some(("bounce", "shuffled")) => Work::new(name, &shuffled(frame.bounce.clone())),
            Some(("bounce", _)) => Work::new(name, &frame.bounce),
            _ => Work::new(name, &frame.shadow),
        }
    };
    bench
        .picked(names.to_vec(), |name| name)
        .into_iter()
        .map(work)
        .collect()
}
