//! The usual order, for comparison: whole items, by the mean depth of their corners.

use kousa::NO_ID;
use kousa::paint::Corner;
use kousa_kit::figures::{Drawing, project};

/// Each item's number and corners, farthest first. Those that reach the near plane are left out.
pub fn sort(drawing: &Drawing, matrix: &[f64; 16]) -> Vec<(u32, Vec<Corner>)> {
    let corners = |item: &[u32]| -> Option<Vec<Corner>> {
        let edges = if item.len() > 2 {
            item.len()
        } else {
            item.len() - 1
        };
        let corner = |(k, &vertex): (usize, &u32)| {
            let [x, y, z, w] = project(Some(matrix), drawing.positions[vertex as usize]);
            (z + w >= 0.0).then(|| Corner {
                screen: [x / w, y / w, z / w],
                weight: [1.0, 0.0, 0.0],
                vertex: [vertex; 3],
                edge: if k < edges { k as u32 } else { NO_ID },
            })
        };
        item.iter().enumerate().map(corner).collect()
    };
    let mean = |corners: &[Corner]| {
        corners.iter().map(|corner| corner.screen[2]).sum::<f64>() / corners.len() as f64
    };
    let numbered = (0..).zip(drawing.items());
    let mut items: Vec<_> = numbered
        .filter_map(|(number, item)| Some((number, corners(item)?)))
        .collect();
    items.sort_by(|a, b| mean(&b.1).total_cmp(&mean(&a.1)));
    items
}
