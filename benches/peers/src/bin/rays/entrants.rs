//! The ways to trace a set of rays, and races between them.

use kousa_kit::race::{Timing, race};
use kousa_peers::embree;

use crate::Bench;
use crate::ours::Target;

/// Does its work once, and returns a count to check it by.
pub type Entrant<'a> = Box<dyn FnMut() -> usize + 'a>;

/// Kousa, one ray a call.
pub fn single<'a, R, T: Target<R>>(target: &'a T, rays: &'a [R], any: bool) -> Entrant<'a> {
    let mut hit = T::Hit::default();
    Box::new(move || match any {
        true => count(rays, |ray| target.occluded(ray)),
        false => count(rays, |ray| target.intersect(ray, &mut hit)),
    })
}

/// Kousa, `size` rays a call.
pub fn batched<'a, R, T: Target<R>>(
    target: &'a T,
    rays: &'a [R],
    any: bool,
    size: usize,
) -> Entrant<'a> {
    let (mut hits, mut occluded) = (vec![T::Hit::default(); size], vec![false; size]);
    Box::new(move || {
        let batch = |rays| match any {
            true => target.occluded_many(rays, &mut occluded),
            false => target.intersect_many(rays, &mut hits),
        };
        rays.chunks(size).map(batch).sum()
    })
}

pub fn count<R>(rays: &[R], mut hits: impl FnMut(&R) -> bool) -> usize {
    rays.iter().map(|ray| usize::from(hits(ray))).sum()
}

/// Embree's modes, in the order of [`Bench::embree_modes`].
const MODE_NAMES: [&str; 3] = ["single", "coherent", "incoherent"];

/// The fastest of the times of [`Bench::embree_modes`], and its name.
pub fn best_mode(times: &[Timing]) -> (&Timing, &'static str) {
    let modes = times.iter().zip(MODE_NAMES);
    modes
        .min_by(|a, b| a.0.seconds().total_cmp(&b.0.seconds()))
        .unwrap()
}

impl Bench {
    /// Embree, one ray a call.
    pub fn embree<'a>(
        &self,
        scene: &'a embree::Scene,
        rays: &'a [embree::Ray],
        any: bool,
    ) -> Entrant<'a> {
        let rays = if self.options.alone { &[] } else { rays };
        Box::new(move || match any {
            true => count(rays, |ray| scene.occluded(ray)),
            false => count(rays, |ray| scene.intersect(ray)),
        })
    }

    /// Embree's single rays, and its widest packets with and without the hint that they are coherent.
    pub fn embree_modes<'a>(
        &self,
        scene: &'a embree::Scene,
        rays: &'a [embree::Ray],
        any: bool,
    ) -> [Entrant<'a>; 3] {
        let packets = std::rc::Rc::new(scene.packets(if self.options.alone { &[] } else { rays }));
        let [coherent, incoherent] = [true, false].map(|coherent| -> Entrant<'a> {
            let packets = packets.clone();
            Box::new(move || scene.trace_packets(&packets, any, coherent))
        });
        [self.embree(scene, rays, any), coherent, incoherent]
    }

    pub fn race<'a>(&self, entrants: impl IntoIterator<Item = Entrant<'a>>) -> Vec<Timing> {
        let mut entrants = Vec::from_iter(entrants);
        let borrowed = entrants
            .iter_mut()
            .map(|entrant| entrant as &mut dyn FnMut() -> usize);
        race(self.options.rounds, &mut Vec::from_iter(borrowed))
    }
}
