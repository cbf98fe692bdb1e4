//! An order of boxes along a Hilbert curve, in which neighbours in the list are near in the plane.

use super::MAX_ITEMS;
use crate::Result;
use crate::error::check_count;
use crate::memory::{self, TryGrow};
use crate::planar::geometry::{Bounds, WIDTH};

/// The curve runs through a grid of `2^BITS` cells a side.
const BITS: u32 = 16;

/// The places of `boxes`, in the order of their centres. Empty boxes are left out.
pub(crate) fn order(boxes: &[Bounds]) -> Result<Vec<u32>> {
    let count = boxes.len();
    check_count(count, MAX_ITEMS, "items")?;
    // An entry is a place on the curve in its high half, and an item in its low half.
    let mut entries: Vec<u64> = memory::reserved(count)?;
    let present = (0..count).filter(|&item| !boxes[item].is_empty());
    entries.try_extend(present.map(|item| item as u64))?;

    // A cluster in one cell gets a grid of its own, so that a far outlier does no harm.
    let mut clusters = Vec::new();
    let mut next = (entries.len() > WIDTH).then_some(0..entries.len());
    while let Some(range) = next {
        let (mut start, cluster) = (range.start, &mut entries[range]);
        sort_on_curve(cluster, boxes);
        for cell in cluster.chunk_by(|a, b| a >> 32 == b >> 32) {
            if WIDTH < cell.len() && cell.len() < cluster.len() {
                clusters.try_push(start..start + cell.len())?;
            }
            start += cell.len();
        }
        next = clusters.pop();
    }
    memory::collected(entries.iter().map(|&entry| entry as u32))
}

fn sort_on_curve(entries: &mut [u64], boxes: &[Bounds]) {
    let (mut centres, mut sizes) = (Bounds::EMPTY, [0.0; 2]);
    for &entry in entries.iter() {
        let bounds = boxes[entry as u32 as usize];
        centres = centres.with(bounds.centre());
        sizes = [0, 1].map(|axis| sizes[axis] + bounds.size()[axis]);
    }
    // Cells take the shape of the mean box, so that long, thin boxes are grouped side by side.
    let spread = centres.size();
    let density = [0, 1].map(|axis| sizes[axis] / spread[axis] + 1.0);
    let lowest = density[0].min(density[1]);
    let cells = f64::from((1u32 << BITS) - 1);
    let scale = [0, 1].map(|axis| cells * (lowest / density[axis]) / spread[axis]);
    for entry in entries.iter_mut() {
        let item = *entry as u32;
        let centre = boxes[item as usize].centre();
        // With no spread this is NaN, which the cast turns into cell 0.
        let [x, y] = [0, 1].map(|axis| ((centre[axis] - centres.low[axis]) * scale[axis]) as u16);
        *entry = u64::from(place_on_curve(x, y)) << 32 | u64::from(item);
    }
    entries.sort_unstable();
}

/// Four levels of the curve at a step. The index is a state, four bits of `x` and four of `y`;
/// the value is the next state and eight bits of the place. A state says whether the axes are
/// swapped (1) and whether both are reversed (2).
static STEPS: [u16; 1024] = {
    let mut steps = [0; 1024];
    let mut index = 0;
    while index < steps.len() {
        let (mut state, mut place, mut bit) = (index >> 8, 0, 4);
        while bit > 0 {
            bit -= 1;
            let x = (index >> (4 + bit) ^ state >> 1) & 1;
            let y = (index >> bit ^ state >> 1) & 1;
            let (x, y) = if state & 1 == 1 { (y, x) } else { (x, y) };
            place = place << 2 | ((3 * x) ^ y);
            if y == 0 {
                state ^= 1 | x << 1;
            }
        }
        steps[index] = (state << 8 | place) as u16;
        index += 1;
    }
    steps
};

fn place_on_curve(x: u16, y: u16) -> u32 {
    let (mut state, mut place) = (0, 0);
    for shift in [12, 8, 4, 0] {
        let step = STEPS[usize::from(state | (x >> shift & 15) << 4 | y >> shift & 15)];
        state = step & 0x300;
        place = place << 8 | u32::from(step & 0xff);
    }
    place
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_curve_steps_from_each_cell_to_a_neighbour() {
        let mut cells: Vec<(u16, u16)> = (0..1 << 12).map(|i| (i >> 6, i & 63)).collect();
        cells.sort_by_key(|&(x, y)| super::place_on_curve(x, y));
        for step in cells.windows(2) {
            let [(x0, y0), (x1, y1)] = [step[0], step[1]];
            assert_eq!(x0.abs_diff(x1) + y0.abs_diff(y1), 1);
        }
    }
}
