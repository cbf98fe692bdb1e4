//! The polygons, lines and points of a Wavefront OBJ file, as they were written.

use std::path::Path;

use crate::file::{Outcome, load};
use crate::obj::{records, vertices};

/// Items over shared vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outlines {
    /// The vertices that items use. All are finite.
    pub positions: Vec<[f64; 3]>,
    /// Each polygon's indices into `positions`, then each segment's, then each point's.
    pub items: Vec<Vec<u32>>,
}

/// Reads a file's faces whole, its polylines as segments, and its points. If it has none of
/// these, each vertex is a point.
///
/// # Errors
/// One line that names the file and the cause.
pub fn load_outlines(path: &Path) -> Result<Outlines, String> {
    load(path, parse)
}

fn parse(bytes: &[u8]) -> Outcome<Outlines> {
    let mut outlines = Outlines::default();
    for (keyword, most) in [("f", usize::MAX), ("l", 2), ("p", 1), ("v", 1)] {
        let mesh = match keyword {
            "v" if outlines.items.is_empty() => vertices(bytes)?,
            "v" => break,
            _ => records(bytes, keyword, true)?,
        };
        if let Some(value) = mesh.positions.iter().find(|x| !x.is_finite()) {
            return Err(format!("the coordinate {value} is not finite").into());
        }
        let first = outlines.positions.len() as u32;
        outlines.positions.extend(mesh.positions.as_chunks().0);
        // tobj leaves the sizes out when they are all 3.
        let mut sizes = mesh.face_arities.iter().map(|&size| size as usize);
        let mut unread = &mesh.indices[..];
        while let Some(record) = unread.split_off(..sizes.next().unwrap_or(3)) {
            let items = record.windows(most.min(record.len()).max(1));
            let shifted = |item: &[u32]| item.iter().map(|index| first + index).collect();
            outlines.items.extend(items.map(shifted));
        }
    }
    if outlines.items.is_empty() {
        return Err("no faces, lines, points or vertices; is it a Wavefront OBJ file?".into());
    }
    Ok(outlines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faces_stay_whole_and_polylines_become_segments() {
        let text = "v 0 0 0\nv 1 0 0\nv 2 1 0\nv 3 5 0.1\nl 4 2 1\nf 1 2 3 4\np 3 -1\n";
        let Outlines { positions, items } = parse(text.as_bytes()).unwrap();
        let xs = |item: &Vec<u32>| {
            item.iter()
                .map(|&k| positions[k as usize][0] as u8)
                .collect()
        };
        let xs: Vec<Vec<u8>> = items.iter().map(xs).collect();
        assert_eq!(xs, [&[0, 1, 2, 3][..], &[3, 1], &[1, 0], &[2], &[3]]);
        assert_eq!(positions[3][2], 0.1);
        assert!(
            parse(b"solid\n")
                .unwrap_err()
                .to_string()
                .contains("no faces")
        );
    }

    #[test]
    fn a_cloud_of_vertices_alone_becomes_points() {
        let cloud = parse(b"v 0 1 2 0.5 0.5 0.5\nvn 0 0 1\nv 3 4 5\nv 3 4 5").unwrap();
        assert_eq!(cloud.items, [[0], [1], [2]]);
        assert_eq!(cloud.positions[..2], [[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    }
}
