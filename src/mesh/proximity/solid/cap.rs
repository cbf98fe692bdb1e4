//! Triangles that span a mesh's rim, in a tree of clusters.
//!
//! The mesh less its cap is closed, so its winding number is its signed count of crossings. The
//! mesh's own number is therefore its count, plus the cap's solid angle over 4π, less the cap's count.

use std::array::from_fn;
use std::mem::replace;

use super::angle::{Facets, WIDTH};
use super::cluster::{Cluster, Clusters};
use super::tree::Triangle;
use crate::error_bounds::SHARES_BOUND;
use crate::memory::{TryGrow, collected, filled, held, reserved};
use crate::real::max;
use crate::simd::{Isa, Lanes, places_of, prefetch_all, to_doubles};
use crate::vector::{Vector, max_norm, minus, plus};
use crate::{Each, Extent, Result};

/// A number within this of 1/2 may count as either side of it.
const PROMISED_ERROR: f64 = 0.05;
/// The error that one cluster may have in the first pass, and what each later pass divides it by.
const FIRST_TOLERANCE: f32 = 0.012;
const TOLERANCE_STEP: f32 = 4.0;
/// Enough for three triangles of the cap to each of the mesh.
const MAX_LEVELS: usize = 9;
/// Nodes that are opened together, so that none waits for another's arithmetic or memory.
const WAVE: usize = 8;

const NONE: u32 = u32::MAX;

pub(in super::super) struct Cap {
    count: usize,
    leaves: Vec<Facets>,
    /// From the leaves' parents up to the root. Node `i` holds the [`WIDTH`] items from
    /// `WIDTH * i` on of the level below.
    levels: Vec<Vec<Clusters>>,
}

impl Cap {
    /// The rim isn't empty, and as many of its edges leave each vertex as reach it.
    pub(super) fn new(rim: &[[u32; 2]], positions: &[Vector]) -> Result<Self> {
        let triangles = span(rim, positions.len())?;
        let corners = |number: usize| triangles[number].map(|vertex| positions[vertex as usize]);
        let origin = corners(0)[0];
        let offset = |edge: &[u32; 2]| max_norm(minus(positions[edge[0] as usize], origin));
        let scale = 1.0 / rim.iter().map(offset).fold(f64::MIN_POSITIVE, max);
        let placing = |number| Placing::new(number, corners(number), origin, scale);
        let mut placings = collected((0..triangles.len()).map(placing))?;
        arrange(&mut placings);

        let mut leaves = reserved(placings.len().div_ceil(WIDTH))?;
        let mut clusters = reserved(leaves.capacity())?;
        for placings in placings.chunks(WIDTH) {
            let own: [Triangle; WIDTH] =
                from_fn(|lane| corners(placings[lane % placings.len()].number as usize));
            leaves.push(Facets::new(&own));
            clusters.push(Cluster::of_triangles(&own[..placings.len()]));
        }
        let mut levels = Vec::new();
        while levels.is_empty() || clusters.len() > 1 {
            levels.try_push(collected(clusters.chunks(WIDTH).map(Clusters::new))?)?;
            clusters = collected(clusters.chunks(WIDTH).map(Cluster::of_clusters))?;
        }
        Ok(Self {
            count: triangles.len(),
            leaves,
            levels,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        held(&self.leaves) + held(&self.levels) + self.levels.iter().map(held).sum::<usize>()
    }

    /// The sign of the mesh's winding number if that is above 1/2 in magnitude, or else 0.
    /// `crossings` is the mesh's signed count above the point.
    ///
    /// All the doubt lies above 1/2, so that nothing is inside a flat sheet however near.
    #[inline(never)]
    pub(in super::super) fn winding_sign(&self, point: Vector, crossings: i32) -> i32 {
        let mut tolerance = FIRST_TOLERANCE;
        loop {
            let [shares, error] = dispatch!(|isa| self.sum(isa, point, tolerance));
            let (number, error) = (f64::from(crossings) + shares, error + SHARES_BOUND);
            if number.abs() - error > 0.5 {
                return number.signum() as i32;
            }
            if number.abs() + error < 0.5 + PROMISED_ERROR || number.is_nan() {
                return 0;
            }
            tolerance /= TOLERANCE_STEP;
        }
    }

    /// The sum of the triangles' shares, and a bound on the error of its clusters.
    #[inline(always)]
    fn sum<I: Isa>(&self, _: I, point: Vector, tolerance: f32) -> [f64; 2] {
        let (mut shares, mut errors) = (I::F64x8::splat(0.0), I::F64x8::splat(0.0));
        // For each height above the leaves, the items that wait to be opened, and their number.
        let mut waiting = [[0_u32; WIDTH * WAVE]; MAX_LEVELS + 1];
        let mut counts = [0_usize; MAX_LEVELS + 1];
        let mut height = self.levels.len();
        counts[height] = 1;
        while height <= self.levels.len() {
            if counts[height] == 0 {
                height += 1;
                continue;
            }
            let nodes = &self.levels[height - 1];
            let below = height.checked_sub(2).map(|level| &self.levels[level]);
            let items = below.map_or(self.leaves.len(), Vec::len);
            let (wave, mut found) = (counts[height].saturating_sub(WAVE)..counts[height], 0);
            counts[height] = wave.start;
            for place in wave {
                let index = waiting[height][place] as usize;
                let estimate = nodes[index].estimate::<I::F64x8, I::F32x8>(point, tolerance);
                shares = shares + to_doubles(estimate.shares);
                errors = errors + to_doubles(estimate.errors);
                let near = estimate.near & ((1 << (items - WIDTH * index).min(WIDTH)) - 1);
                let opened = places_of(near).each(|lane| (WIDTH * index) as u32 + u32::from(lane));
                waiting[height - 1][found..][..WIDTH].copy_from_slice(&opened);
                found += near.count_ones() as usize;
            }
            let found = &waiting[height - 1][..found];
            let found = found.iter().map(|&item| item as usize);
            if let Some(below) = below {
                height -= 1;
                counts[height] = found.len();
                found.for_each(|node| prefetch_all(&below[node]));
            } else {
                (found.clone()).for_each(|leaf| prefetch_all(&self.leaves[leaf]));
                for leaf in found {
                    shares = shares + self.leaves[leaf].shares(self.count - WIDTH * leaf, point);
                }
            }
        }
        [shares.to_array(), errors.to_array()].map(|lanes| lanes.iter().sum())
    }
}

/// Walks along the rim, and spans each loop as it closes.
fn span(rim: &[[u32; 2]], vertex_count: usize) -> Result<Vec<[u32; 3]>> {
    // For each vertex, a linked list of the edges that leave it.
    let mut heads = filled(NONE, vertex_count)?;
    let link = |(edge, &[from, _]): (u32, &[u32; 2])| replace(&mut heads[from as usize], edge);
    let links = collected((0..).zip(rim).map(link))?;
    let mut places = filled(NONE, vertex_count)?;
    let (mut path, mut triangles) = (reserved(rim.len())?, reserved(rim.len())?);
    for &[start, _] in rim {
        let mut vertex = start as usize;
        while heads[vertex] != NONE {
            places[vertex] = path.len() as u32;
            path.push(vertex as u32);
            let edge = heads[vertex] as usize;
            heads[vertex] = links[edge];
            vertex = rim[edge][1] as usize;
            if places[vertex] != NONE {
                let first = places[vertex] as usize;
                halve(&path[first..], &mut triangles);
                path.drain(first..)
                    .for_each(|vertex| places[vertex as usize] = NONE);
            }
        }
    }
    Ok(triangles)
}

/// Spans a chain and its chord. Unlike a fan, this leaves few triangles that are large.
fn halve(chain: &[u32], triangles: &mut Vec<[u32; 3]>) {
    if let &[first, _, .., last] = chain {
        let middle = chain.len() / 2;
        triangles.push([first, chain[middle], last]);
        halve(&chain[..=middle], triangles);
        halve(&chain[middle..], triangles);
    }
}

/// Where a triangle lies, to steer the tree's shape.
struct Placing {
    /// Twice its box's centre, and its box's longest side, which keeps large ones apart from small.
    place: [f32; 4],
    number: u32,
}

impl Placing {
    fn new(number: usize, triangle: Triangle, origin: Vector, scale: f64) -> Self {
        let Extent { low, high } = Extent::of(each!(|k| minus(triangle[k], origin)));
        let [x, y, z] = plus(low, high);
        Self {
            place: [x, y, z, max_norm(minus(high, low))].map(|x| (x * scale) as f32),
            number: number as u32,
        }
    }
}

/// Orders them as a k-d tree, so that each aligned run of a power of two is compact.
fn arrange(placings: &mut [Placing]) {
    if placings.len() <= WIDTH {
        return;
    }
    let Extent { low, high } = Extent::of(placings.iter().map(|placing| placing.place));
    let width = |axis: usize| high[axis] - low[axis];
    let axis = (1..4).fold(0, |best, k| if width(k) > width(best) { k } else { best });
    let half = placings.len().next_power_of_two() / 2;
    placings.select_nth_unstable_by_key(half, |own| (own.place[axis] - low[axis]).abs().to_bits());
    let (first, second) = placings.split_at_mut(half);
    arrange(first);
    arrange(second);
}
