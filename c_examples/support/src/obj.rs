//! The triangles of a Wavefront OBJ file.

use std::path::Path;

use tobj::{LoadError, LoadOptions, Mesh};

use crate::file::{Outcome, load};
use crate::model::{Obj, check_finite};
use crate::polygons::triangulate;

/// Reads a file's faces, and cuts its polygons into triangles. Materials, normals, texture
/// coordinates, lines and points are ignored.
///
/// # Errors
/// One line that names the file and the cause.
pub fn load_obj(path: &Path) -> Result<Obj, String> {
    let exact = load(path, parse)?;
    let rounded = exact.positions.iter().map(|p| p.map(|x| x as f32));
    Ok(Obj {
        positions: rounded.collect(),
        triangles: exact.triangles,
    })
}

/// The records that start with `keyword`, read as faces. Those of under three corners are kept
/// only if `keep_short`.
pub(crate) fn records(bytes: &[u8], keyword: &str, keep_short: bool) -> Outcome<Mesh> {
    read_faces(&geometry_lines(bytes, keyword), keep_short)
}

/// Every vertex, in the file's order, as a face of one corner.
pub(crate) fn vertices(bytes: &[u8]) -> Outcome<Mesh> {
    // tobj keeps only the vertices that faces use.
    let lines = geometry_lines(bytes, "");
    let count = lines.lines().filter(|line| !line.is_empty()).count();
    let faces = String::from_iter((1..=count).map(|vertex| format!("f {vertex}\n")));
    read_faces(&(lines + &faces), true)
}

fn read_faces(geometry: &str, keep_short: bool) -> Outcome<Mesh> {
    let options = LoadOptions {
        ignore_points: !keep_short,
        ignore_lines: !keep_short,
        ..LoadOptions::default()
    };
    let mut unread = geometry.as_bytes();
    let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default()));
    let (models, _) = loaded.map_err(|error| match error {
        // Indices are checked after the last line.
        LoadError::FaceVertexOutOfBounds => error.to_string(),
        _ => {
            let line = geometry[..geometry.len() - unread.len()].lines().count();
            format!("line {line}: {error}")
        }
    })?;

    let mesh = models.into_iter().next().map(|model| model.mesh);
    Ok(mesh.unwrap_or_default())
}

/// In doubles, so that a survey far from the origin can be moved before it is rounded.
pub(crate) fn parse(bytes: &[u8]) -> Outcome<Obj<f64>> {
    let mesh = records(bytes, "f", false)?;
    let positions = mesh.positions.as_chunks().0.to_vec();
    check_finite(&positions)?;
    let triangles = triangulate(&positions, &mesh.indices, &mesh.face_arities);
    if triangles.is_empty() {
        return Err("no faces; is it a Wavefront OBJ file?".into());
    }
    Ok(Obj {
        positions,
        triangles,
    })
}

/// Blanks all but positions and one kind of record, so that a fault in a part we don't draw stops
/// nothing, and tobj doesn't take a polyline for a face. Lines keep their numbers.
fn geometry_lines(bytes: &[u8], keyword: &str) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut kept = String::with_capacity(text.len());
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let mut lines = lines.map(|line| line.split('#').next().unwrap_or_default().trim_end());
    while let Some(first) = lines.next() {
        let (start, wanted) = match first.split_whitespace().next() {
            Some("v") => ("v", 3),
            Some(word) if word == keyword => ("f", usize::MAX),
            _ => ("", 0),
        };
        // A backslash carries a record on to the next line, which tobj doesn't know.
        let mut parts = vec![first];
        while wanted > 0 && parts[parts.len() - 1].ends_with('\\') {
            parts.push(lines.next().unwrap_or_default());
        }
        let words = parts
            .iter()
            .flat_map(|part| part.trim_end_matches('\\').split_whitespace());
        kept.push_str(start);
        kept.extend(words.skip(1).take(wanted).flat_map(|word| [" ", word]));
        kept.extend(parts.iter().map(|_| '\n'));
    }
    kept
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

    /// Twice each triangle's area, seen from +z.
    fn areas(obj: &Obj<f64>) -> Vec<f64> {
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|i| obj.positions[i as usize]);
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        obj.triangles.iter().map(area).collect()
    }

    #[test]
    fn files_as_users_save_them_read_like_a_clean_one() {
        let utf16 = format!("\u{feff}{TRIANGLE}");
        let variants: [Vec<u8>; 9] = [
            format!("\u{feff}{TRIANGLE}").into(),
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            TRIANGLE.replace('\n', "\r\n").into(),
            TRIANGLE.replace('\n', "\r").into(),
            TRIANGLE.replace(" 2", " \\\r\n2\\\n").into(),
            TRIANGLE.replace('\n', " # note\n").into(),
            [b"# caf\xe9\n", TRIANGLE.as_bytes()].concat(),
            format!("mtllib gone.mtl\nusemtl\n{TRIANGLE}l 3 2 1\n").into(),
            "v 0 0 0 1 1 1 1\nv 1 0 0\nv 0 1 0\nvt 0\nf -3/1 -2/1 -1//1".into(),
        ];
        let clean = parse(TRIANGLE.as_bytes()).unwrap();
        assert_eq!(areas(&clean), [1.0]);
        for variant in variants {
            assert_eq!(parse(&variant).unwrap(), clean);
        }
    }

    #[test]
    fn a_concave_quad_keeps_its_notch_and_its_winding() {
        let dart = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\n";
        for (face, area) in [("f 1 2 3 4", 4.0), ("f 3 2 1 4", -4.0)] {
            let obj = parse(format!("{dart}{face}").as_bytes()).unwrap();
            assert_eq!(areas(&obj), [area, area]);
        }
        let tiny = "v 0 0 0\nv 1e-20 0 0\nv 1e-20 1e-20 0\nv 0 1e-20 0\nf 1 2 3 4";
        assert_eq!(parse(tiny.as_bytes()).unwrap().triangles.len(), 2);
    }

    #[test]
    fn a_face_of_n_corners_gives_n_minus_2_triangles_with_its_outline() {
        for corners in [
            "0 0 0,2 0 0,0 1 0,1 0 1",
            "0 0 0,1 0 0,2 0 0,2 1 0,2 2 0,1 1 0",
            "0 0 0,1 0 0,2 0 0,3 0 0",
            "0 0 0,1 1 0,1 0 0,0 1 0",
            "0 0 0,1 0 0,1 0 0,1 1 0,0 0 0",
        ] {
            let size = corners.split(',').count() as u32;
            let face = String::from_iter((1..=size).map(|corner| format!(" {corner}")));
            let text = format!("v {}\nf{face}", corners.replace(',', "\nv "));
            let triangles = parse(text.as_bytes()).unwrap().triangles;
            assert_eq!(triangles.len() as u32, size - 2, "{corners}");
            let sides = triangles
                .iter()
                .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
            let sides = BTreeSet::from_iter(sides);
            let open = sides
                .iter()
                .copied()
                .filter(|&(a, b)| !sides.contains(&(b, a)));
            assert!(open.eq((0..size).map(|a| (a, (a + 1) % size))), "{corners}");
        }
    }

    #[test]
    fn a_broken_file_is_refused_with_its_cause() {
        for (text, cause) in [
            ("solid cube\n", "no faces"),
            ("# a\nv 0 0 0\nv 1,5 0 0\nv 0 1 0\n", "line 3: position"),
            ("v 0 \\\n0 0\nv 1 0\n", "line 3: position"),
            ("v 0 0 0\nf 1 2 3\n", "out of bounds"),
            ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 0 1 2\n", "face"),
            ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf -9 1 2\n", "face"),
            ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf \\", "face"),
            ("v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n", "NaN"),
        ] {
            let message = parse(text.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
