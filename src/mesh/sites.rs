//! Where a mesh of doubles puts its frames. Floats are fine only near zero, so a frame's centre must
//! lie among the small triangles, and those that lie far apart need frames of their own.

use std::array::from_fn;

use super::check::check;
use super::pack::Input;
use super::reader::{Given, Reader, run_of};
use crate::bvh::Bvh;
use crate::geometry::{LEAF, Site, TriangleTree};
use crate::memory::{TryGrow, filled, reserved};
use crate::ray::Frame;
use crate::real::{Precision, max, power_of_two};
use crate::vector::{Vector, max_norm, minus};
use crate::{Build, Extent, Result};

/// Triangles that are looked at to choose the centres.
const SAMPLES: usize = 512;
/// A centre must serve one in this many of them, which also bounds the number of sites.
const RARITY: usize = 128;
/// Up to this many of its own sizes from the centre, floats still tell a triangle from its neighbours.
const MAX_DISTANCE: f64 = power_of_two(18);
/// A frame reaches at most this many times as far as its small triangles are wide.
const MAX_RANGE: f64 = power_of_two(40);

/// A triangle's first corner, and how far the others lie from it.
#[derive(Clone, Copy)]
struct Spot {
    point: Vector,
    size: f64,
}

impl Spot {
    fn of(given: &Given<f64>, lane: usize) -> Self {
        let [point, b, c] = from_fn(|corner| from_fn(|axis| given.corners[axis][corner][lane]));
        let size = max(max_norm(minus(b, point)), max_norm(minus(c, point)));
        Self { point, size }
    }

    fn distance(&self, point: Vector) -> f64 {
        max_norm(minus(self.point, point))
    }

    fn is_sharp_from(&self, centre: Vector) -> bool {
        self.distance(centre) <= MAX_DISTANCE * self.size
    }

    fn reaches(&self, other: &Self) -> bool {
        self.distance(other.point) + other.size <= MAX_RANGE * self.size
    }
}

/// The frame of the whole mesh, and its sites if that frame won't do for rays. The triangles have
/// been checked, and have these bounds.
pub(super) fn frame_and_sites(
    reader: &dyn Reader<f64>,
    bounds: Extent,
    build: &Build<'_>,
) -> Result<(Frame, Vec<Site>)> {
    let Some(corners) = bounds.corners() else {
        return Ok((Frame::SAME, Vec::new()));
    };
    let centres = centres(reader, bounds)?;
    let Some(first) = centres.first() else {
        return Ok((Frame::new(bounds, None), Vec::new()));
    };
    let (frame, mut sites) = (Frame::new(bounds, Some(first.point)), Vec::new());
    let is_reached = |point| first.reaches(&Spot { point, size: 0.0 });
    if centres.len() == 1 && corners.into_iter().all(is_reached) {
        return Ok((frame, sites));
    }
    for (index, numbers) in members(reader, &centres)?.iter().enumerate() {
        let reader = &Subset { reader, numbers };
        let bounds = check(reader, build)?;
        if !bounds.is_empty() {
            let frame = Frame::new(bounds, centres.get(index).map(|centre| centre.point));
            let bvh = Precision::Doubles(Bvh::build(&Input { reader, frame }, None, build)?);
            let mut triangles = TriangleTree::new(bvh, frame, Vec::new());
            triangles.site = sites.len() as u32;
            sites.try_push(Site { triangles, bounds })?;
        }
    }
    Ok((frame, sites))
}

/// None, if the middle of the bounds serves nearly all the triangles.
fn centres(reader: &dyn Reader<f64>, bounds: Extent) -> Result<Vec<Spot>> {
    let (count, given) = (reader.count(), &mut Given::default());
    let (samples, mut spots) = (count.min(SAMPLES), reserved(SAMPLES)?);
    for first in (0..samples).step_by(LEAF) {
        let spread = |sample: u32| (u64::from(sample) * count as u64 / samples as u64) as u32;
        reader.read(&run_of(first, samples - 1).map(spread), given);
        let read = (0..LEAF.min(samples - first)).map(|lane| Spot::of(given, lane));
        spots.extend(read.filter(|spot| spot.size > 0.0 && bounds.holds(spot.point)));
    }
    let (middle, few) = (Frame::new(bounds, None).centre, samples / RARITY);
    let mut centres = Vec::new();
    let blurred = spots.iter().filter(|spot| !spot.is_sharp_from(middle));
    if blurred.count() <= few {
        return Ok(centres);
    }
    // The smallest triangles choose first, since they are the hardest to serve.
    while let Some(smallest) = (0..spots.len()).min_by_key(|&k| spots[k].size.to_bits()) {
        let centre = spots.swap_remove(smallest);
        let serves = |spot: &Spot| spot.is_sharp_from(centre.point) && centre.reaches(spot);
        if spots.iter().filter(|spot| serves(spot)).count() >= few.max(LEAF) {
            spots.retain(|spot| !serves(spot));
            centres.try_push(centre)?;
        }
    }
    Ok(centres)
}

/// The triangles that are nearest to each centre, and last those that it doesn't reach.
fn members(reader: &dyn Reader<f64>, centres: &[Spot]) -> Result<Vec<Vec<u32>>> {
    let (count, given) = (reader.count(), &mut Given::default());
    let mut members = filled(Vec::new(), centres.len() + 1)?;
    for number in 0..count {
        if number.is_multiple_of(LEAF) {
            reader.read(&run_of(number, count - 1), given);
        }
        let spot = Spot::of(given, number % LEAF);
        let distance = |&index: &usize| centres[index].distance(spot.point);
        let nearest = (0..centres.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let home = nearest.filter(|&index| centres[index].reaches(&spot));
        members[home.unwrap_or(centres.len())].try_push(number as u32)?;
    }
    Ok(members)
}

/// Some of a reader's triangles, which have been checked, with the ids that it gives them.
struct Subset<'a> {
    reader: &'a dyn Reader<f64>,
    numbers: &'a [u32],
}

impl Reader<f64> for Subset<'_> {
    fn count(&self) -> usize {
        self.numbers.len()
    }

    fn read(&self, numbers: &[u32; LEAF], given: &mut Given<f64>) -> bool {
        let numbers = numbers.map(|k| self.numbers[k as usize]);
        self.reader.read(&numbers, given)
    }
}
