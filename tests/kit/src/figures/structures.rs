//! Technical drawings: boxes along the axes, which share planes and edges.

use std::array::from_fn;

use super::{Drawing, Point};

impl Drawing {
    /// Boxes with vertices of their own, from their lowest and highest corners.
    pub fn of_blocks(blocks: impl IntoIterator<Item = [Point; 2]>) -> Self {
        let mut drawing = Self::default();
        for [low, high] in blocks {
            drawing.add_box(|signs| from_fn(|k| if signs[k] < 0.0 { low[k] } else { high[k] }));
        }
        drawing
    }

    /// The same items, with each polygon as the fan of triangles from its first corner.
    pub fn triangulated(self) -> Self {
        let mut fans = Self::default();
        for item in self.items() {
            match item {
                [hub, rim @ ..] if rim.len() > 2 => {
                    (rim.windows(2)).for_each(|ends| fans.join(&[*hub, ends[0], ends[1]]))
                }
                _ => fans.join(item),
            }
        }
        fans.positions = self.positions;
        fans
    }

    /// The same items, with their coordinates rounded to floats.
    pub fn in_floats(self) -> Self {
        self.moved(|point| point.map(|x| f64::from(x as f32)))
    }
}

/// `count` by `count` beams of length 1 along each axis. `section` gives the ends of a beam's
/// section along the two other axes, from its axis and its place on them.
fn grid_of_beams(count: usize, section: impl Fn(usize, f64) -> [f64; 2]) -> Drawing {
    Drawing::of_blocks((0..3 * count * count).map(|beam| {
        let (axis, row, column) = (beam / (count * count), beam / count % count, beam % count);
        let [u, v] = [row, column].map(|k| section(axis, k as f64 / count as f64));
        [0, 1].map(|end| from_fn(|k| [end as f64, u[end], v[end]][(k + 3 - axis) % 3] - 0.5))
    }))
}

/// Beams of one width, three of which pass through each other at every joint.
pub fn space_frame(count: usize, width: f64) -> Drawing {
    grid_of_beams(count, |_, place| [place, place + width])
}

/// Beams that lie on each other where they meet, as in a woodpile.
pub fn lattice(count: usize, width: f64) -> Drawing {
    grid_of_beams(count, |axis, place| {
        [axis, axis + 1].map(|layer| place + layer as f64 * width)
    })
}

/// Steps that stand side by side on the ground, between two walls that they touch.
pub fn stairs(steps: usize) -> Drawing {
    let at = |step: usize| step as f64 / steps as f64;
    let flight = (0..steps).map(|k| [[at(k), 0.0, 0.0], [at(k + 1), 0.6, 0.7 * at(k + 1)]]);
    let walls = [[-0.1, 0.0], [0.6, 0.7]].map(|[from, to]| [[0.0, from, 0.0], [1.0, to, 0.3]]);
    Drawing::of_blocks(flight.chain(walls))
}

/// Cubes that are stacked face to face into a corner, `count` along each edge.
pub fn stacked_boxes(count: usize) -> Drawing {
    let places = (0..count.pow(3)).map(|k| [k / (count * count), k / count % count, k % count]);
    let heap = places.filter(|place| place.iter().sum::<usize>() < count);
    Drawing::of_blocks(heap.map(|place| [0, 1].map(|end| place.map(|k| (k + end) as f64 / 7.0))))
}
