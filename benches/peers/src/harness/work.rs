//! Sets of rays, as a renderer hands them over, and Embree's ways to trace them.

use std::rc::Rc;

use super::Entrant;
use super::ours::Ray;
use crate::embree;

/// The rays of a renderer that works in tiles. Its bounces are shuffled.
pub const TILES: [&str; 3] = ["camera", "bounce", "shadow"];
/// Those of one that works in rows.
pub const ROWS: [&str; 3] = ["camera-rows", "bounce", "shadow-rows"];
pub const KINDS: [&str; 6] = [
    TILES[0],
    TILES[1],
    TILES[2],
    ROWS[0],
    "bounce-tiles",
    ROWS[2],
];

/// Embree's ways to trace, in the order of [`Work::in_every_way`].
pub const WAYS: [&str; 3] = ["single", "coherent", "incoherent"];

/// Rays of one kind, in one order.
pub struct Work<T = f32> {
    pub name: &'static str,
    pub rays: Vec<Ray<T>>,
    /// Whether any hit will do, in place of the nearest.
    pub any: bool,
}

impl<T: Copy + From<f32>> Work<T> {
    /// Shadow rays end at `t = 1`, and the others have no end.
    pub fn new(name: &'static str, lines: &[[[T; 3]; 2]]) -> Self {
        let any = name.starts_with("shadow");
        let t_max = if any { 1.0 } else { f32::INFINITY };
        let rays = lines.iter().map(|&line| Ray::new(line, t_max)).collect();
        Self { name, rays, any }
    }

    /// The same work with each ray changed.
    pub fn map<U>(&self, change: impl Fn(Ray<T>) -> Ray<U>) -> Work<U> {
        let rays = self.rays.iter().copied().map(change).collect();
        Work {
            name: self.name,
            rays,
            any: self.any,
        }
    }

    /// One run of 16 rays in every `step`.
    pub fn thinned(&self, step: usize) -> Self {
        let rays = self
            .rays
            .chunks(16)
            .step_by(step)
            .flatten()
            .copied()
            .collect();
        Self { rays, ..*self }
    }
}

impl Work {
    /// Embree, one ray a call. There is no entrant without a scene.
    pub fn singly<'a>(&self, scene: Option<&'a embree::Scene>) -> Vec<Entrant<'a>> {
        let Some(scene) = scene else {
            return Vec::new();
        };
        let (rays, any) = (self.for_embree(), self.any);
        vec![Box::new(move || match any {
            true => count(&rays, |ray| scene.occluded(ray)),
            false => count(&rays, |ray| scene.intersect(ray)),
        })]
    }

    /// Embree's single rays, and its widest packets with and without the hint that they are coherent.
    pub fn in_every_way<'a>(&self, scene: Option<&'a embree::Scene>) -> Vec<Entrant<'a>> {
        let mut entrants = self.singly(scene);
        if let Some(scene) = scene {
            let (packets, any) = (Rc::new(scene.packets(&self.for_embree())), self.any);
            for coherent in [true, false] {
                let packets = packets.clone();
                entrants.push(Box::new(move || {
                    scene.trace_packets(&packets, any, coherent)
                }));
            }
        }
        entrants
    }

    fn for_embree(&self) -> Vec<embree::Ray> {
        let convert =
            |ray: &Ray| embree::Ray::new([ray.origin, ray.direction], ray.t_min, ray.t_max);
        self.rays.iter().map(convert).collect()
    }
}

pub(super) fn count<R>(rays: &[R], mut hits: impl FnMut(&R) -> bool) -> usize {
    rays.iter().map(|ray| usize::from(hits(ray))).sum()
}
