//! Stretches that run over each other on the screen, which a pen would draw twice.
//!
//! Each stretch yields the shared part to a nearer one, or to a later item if they tie. This runs
//! once all are placed, since lines that coincide only within the tolerances have no constraint.

use crate::Result;
use crate::bvh::Aabb;
use crate::memory::{self, TryGrow};
use crate::paint::budget::{CLIP, NODE};
use crate::paint::bvh::{Bvh, rounded_box};
use crate::paint::geometry::*;
use crate::paint::scene::{Placed, Plane, Scene, Span};
use crate::simd::Portable;
use crate::sort::{compare_points, sorted_by_key};

/// A segment is seen end-on if it is this short on the screen for its length in depth.
const END_ON: f64 = 1e-3;

/// A visible stretch of a segment.
struct Stretch {
    item: u32,
    /// Both are the nearer one, if it is seen end-on.
    ends: [Vector; 2],
    /// Its share of the tolerance across the screen, and of that in depth.
    width: f64,
    thickness: f64,
}

impl Stretch {
    fn of(scene: &Scene, Placed { part, span }: Placed) -> Self {
        let (cells, part) = (&scene.cells, &scene.parts[part as usize]);
        let (cell, tolerance) = (&cells[part.cells.start], &cells.tolerance);
        let [a, b, ..] = cell.corners();
        let width = cells.crack(cell) + tolerance.screen_play(a);
        let (mut ends, mut plane) = (span.map(|t| between(a, b, t)), Plane::of(cell, cells));
        if screen_distance(a, b) <= min(width, END_ON * (b[2] - a[2]).abs()) {
            ends = [ends[usize::from(b[2] < a[2])]; 2];
            (plane.normal, plane.doubt) = ([0.0, 0.0, 1.0], 0.0);
        }
        Self {
            item: part.item,
            ends,
            width,
            thickness: 0.5 * plane.thickness(a, tolerance) + tolerance.play(plane.normal, a),
        }
    }

    /// Its box on the screen. In place of depth it has its line's distance from an arbitrary point,
    /// which parts it from nearly all that merely cross it.
    fn aabb(&self) -> Aabb {
        let [a, b] = self.ends;
        let size = max(screen_distance(a, b), f64::MIN_POSITIVE);
        let distance = turn(a, b, [0.37, 0.21, 0.0]).abs() / size;
        let Extent { low, high } = Extent::of(self.ends.map(|[x, y, _]| [x, y, distance]));
        let margin = [self.width, self.width, min(32.0 * self.width / size, 8.0)];
        rounded_box(minus(low, margin), plus(high, margin))
    }

    /// The share of the way along it at which a point appears. Zero if it is seen end-on.
    fn share(&self, point: Vector) -> f64 {
        let [x, y, _] = minus(self.ends[1], self.ends[0]);
        dot([x, y, 0.0], minus(point, self.ends[0])) / max(x * x + y * y, f64::MIN_POSITIVE)
    }

    /// The shares between which another is drawn in its place.
    fn yields_to(&self, other: &Self) -> Option<Span> {
        let at = |line: &Self, t: f64| between(line.ends[0], line.ends[1], t.clamp(0.0, 1.0));
        let [size, other_size] = [self.ends, other.ends].map(|[a, b]| screen_distance(a, b));
        let (width, tie) = (self.width + other.width, self.thickness + other.thickness);
        let [s, t] = other.ends.map(|end| self.share(end));
        let [from, to] = match size > 0.0 {
            true => [max(min(s, t), 0.0), min(max(s, t), 1.0)],
            false => [0.0, 1.0],
        };
        let pairs = [from, to].map(|t| [at(self, t), at(other, other.share(at(self, t)))]);
        let only_touch = (to - from) * size <= min(width, 0.5 * min(size, other_size));
        if size > 0.0 && only_touch || pairs.iter().any(|&[a, b]| screen_distance(a, b) > width) {
            return None;
        }
        let [first, last] = pairs.map(|[own, theirs]| own[2] - theirs[2]);
        let crossing = from + (to - from) * first / (first - last);
        match (max(first, last) > tie, min(first, last) < -tie) {
            (true, true) if first > 0.0 => Some([from, crossing]),
            (true, true) => Some([crossing, to]),
            (false, false) => {
                ((size > 0.0, self.item) < (other_size > 0.0, other.item)).then_some([from, to])
            }
            (is_farther, _) => is_farther.then_some([from, to]),
        }
    }
}

/// Trims what is placed, from the front, so that no stroke is there twice.
pub(crate) fn remove_doubles(scene: &mut Scene, placed: &[Placed]) -> Result<Vec<Placed>> {
    let mut doubles = find_doubles(scene, placed)?.into_iter().peekable();
    let (mut kept, mut lost) = (memory::reserved(placed.len())?, Vec::new());
    let mut starts = memory::reserved(placed.len())?;
    for (number, &piece) in placed.iter().enumerate() {
        starts.try_push(kept.len())?;
        let is_own = |pair: &[u32; 2]| pair[0] as usize == number;
        if !doubles.peek().is_some_and(is_own) {
            kept.try_push(piece)?;
            continue;
        }
        let own = Stretch::of(scene, piece);
        while let Some(other) = doubles.next_if(is_own).map(|pair| pair[1] as usize) {
            // Only what is left of the other counts, or close hatching would vanish line by line.
            let left = match other < number {
                true => &kept[starts[other]..starts[other + 1]],
                false => &placed[other..=other],
            };
            scene.budget.spend(CLIP * left.len(), own.item)?;
            // Each span is kept end first, to be sorted by that.
            let yielded = |&other: &Placed| own.yields_to(&Stretch::of(scene, other));
            lost.try_extend(left.iter().filter_map(yielded).map(|[from, to]| [to, from]))?;
        }
        lost.sort_unstable_by(compare_points);
        let size = screen_distance(own.ends[0], own.ends[1]);
        let crumb = min(2.0 * own.width / size, 0.5);
        let ([first, last], mut end) = (piece.span, 1.0);
        for [to, from] in lost.drain(..).rev().chain([[0.0; 2]]) {
            if end - to > crumb {
                let span = [to, end].map(|t| (1.0 - t) * first + t * last);
                kept.try_push(Placed { span, ..piece })?;
            }
            end = min(end, from);
        }
    }
    Ok(kept)
}

/// The numbers of each stretch that yields and of the one that it yields to, in order.
fn find_doubles(scene: &mut Scene, placed: &[Placed]) -> Result<Vec<[u32; 2]>> {
    let numbers = (0..placed.len()).filter(|&k| scene.corner_count(placed[k].part) == 2);
    let lines = memory::collected(numbers.map(|k| (k as u32, Stretch::of(scene, placed[k]))))?;
    let boxes = memory::collected(lines.iter().map(|(_, line)| line.aabb()))?;
    let (mut bvh, mut doubles) = (Bvh::new(&boxes)?, Vec::new());
    // The BVH bounds its third axis on one side. Removing boxes in this order bounds the other.
    for (_, line) in sorted_by_key(0..boxes.len() as u32, |k| -f64::from(boxes[k].low[2]))? {
        bvh.remove(line);
        let (own @ (_, Stretch { item, .. }), aabb) = (&lines[line as usize], boxes[line as usize]);
        let (near, nodes_read) = bvh.not_ahead(Portable, aabb, []);
        (scene.budget).spend(NODE * nodes_read + CLIP * near.len(), *item)?;
        for other in near.iter().map(|&other| &lines[other as usize]) {
            for ((loser, a), (winner, b)) in [(own, other), (other, own)] {
                doubles.try_extend(a.yields_to(b).map(|_| [*loser, *winner]))?;
            }
        }
        scene.budget.check_constraints(doubles.len(), *item)?;
    }
    doubles.sort_unstable();
    Ok(doubles)
}
