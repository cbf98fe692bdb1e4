//! The triangles of an STL file, text or binary, with all its solids.

use crate::file::Outcome;
use crate::model::{Obj, check_finite};

const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
const FACET_BYTES: usize = 50;

pub(crate) fn parse(bytes: &[u8]) -> Outcome<Obj<f64>> {
    // A binary file may start with "solid" too, but its count of triangles has a zero byte.
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let text = text.trim_end_matches('\0');
    let word = text.split_whitespace().next().unwrap_or_default();
    let positions = match word.eq_ignore_ascii_case("solid") && !text.contains('\0') {
        true => text_corners(text)?,
        false => binary_corners(bytes)?,
    };
    if positions.is_empty() {
        return Err("the file has no triangles".into());
    }
    check_finite(&positions)?;
    let corners = Vec::from_iter(0..u32::try_from(positions.len())?);
    let triangles = corners.as_chunks().0.to_vec();
    Ok(Obj {
        positions,
        triangles,
    })
}

/// mesh-loader ignores the header's count, so it would take part of a file for the whole.
fn binary_corners(bytes: &[u8]) -> Outcome<Vec<[f64; 3]>> {
    const NOT_TEXT: &str = "it is not text that starts with \"solid\"";
    let Some((header, facets)) = bytes.split_at_checked(HEADER_BYTES) else {
        return Err(format!("{NOT_TEXT}, and is too short for binary STL").into());
    };
    let counted = u32::from_le_bytes(header[TITLE_BYTES..].try_into()?) as usize;
    let held = facets.len() / FACET_BYTES;
    // A writer that can't seek back leaves the count at 0.
    if counted != held && (counted != 0 || facets.len() % FACET_BYTES != 0) {
        let cause = format!("as binary STL it counts {counted} triangles but holds {held}");
        return Err(format!("{NOT_TEXT}, and {cause}").into());
    }
    let untitled = [&[0; HEADER_BYTES], &facets[..held * FACET_BYTES]].concat();
    let solids = mesh_loader::stl::from_slice(&untitled)?.meshes;
    let corners = solids.iter().flat_map(|solid| &solid.vertices);
    Ok(corners.map(|corner| corner.map(f64::from)).collect())
}

/// mesh-loader checks the text, but its floats could make or hide a crossing in a file that was
/// written from doubles.
fn text_corners(text: &str) -> Outcome<Vec<[f64; 3]>> {
    let text = without_names_or_normals(text);
    mesh_loader::stl::from_slice(text.as_bytes()).map_err(|error| {
        // Its message ends in "(line:column)".
        let message = error.to_string();
        let (cause, place) = message.rsplit_once(" (").unwrap_or((&message, "?"));
        format!("line {}: {cause}", place.split(':').next().unwrap_or(place))
    })?;
    let vertices = text.lines().filter_map(|line| line.strip_prefix("vertex"));
    let values = vertices.flat_map(str::split_ascii_whitespace);
    let values: Vec<f64> = values.map(str::parse).collect::<Result<_, _>>()?;
    Ok(values.as_chunks().0.to_vec())
}

/// Exporters write anything in those, which we don't use. Lines keep their numbers.
fn without_names_or_normals(text: &str) -> String {
    let text = text.to_ascii_lowercase();
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let plain = lines.map(|line| match line.split_whitespace().next() {
        Some("solid") => "solid s",
        Some("facet") => "facet normal 0 0 0",
        Some("endsolid") => "endsolid",
        _ => line.trim(),
    });
    plain.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "solid part\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n   \
        vertex 1.0 0 0\n   vertex 0 2e0 0\n  endloop\n endfacet\nendsolid part\n";

    fn binary(title: &str, counted: u32, held: usize) -> Vec<u8> {
        let facet = [f32::NAN, 0., 1., 0., 0., 0., 1., 0., 0., 0., 2., 0.].map(f32::to_le_bytes);
        let facets = [facet.as_flattened(), &[0, 0]].concat().repeat(held);
        let title = format!("{title:80}");
        [title.as_bytes(), &counted.to_le_bytes(), &facets].concat()
    }

    #[test]
    fn files_as_users_save_them_read_like_a_clean_one() {
        let marked = format!("\u{feff}{TEXT}");
        let variants: [Vec<u8>; 15] = [
            TEXT.into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into(),
            TEXT.replace('\n', "\r\n").into(),
            TEXT.replace('\n', "\r").into(),
            TEXT.replace(" part", "").trim_end().into(),
            TEXT.replace("part", "pièce no 1").into(),
            TEXT.replace("0 0 1", "-1.#IND nan nan").into(),
            TEXT.to_uppercase().into(),
            format!("\n solid empty\nendsolid\n{TEXT}\0").into(),
            binary("", 1, 1),
            binary("solid part", 1, 1),
            binary("solid part\nfacet normal", 1, 1),
            binary("", 0, 1),
            [&binary("", 1, 1)[..], b"\r\n\x1a"].concat(),
        ];
        for variant in variants {
            let obj = parse(&variant).unwrap();
            assert_eq!(obj.positions, [[0., 0., 0.], [1., 0., 0.], [0., 2., 0.]]);
            assert_eq!(obj.triangles, [[0, 1, 2]]);
        }
    }

    #[test]
    fn every_solid_is_read_and_text_keeps_its_digits() {
        let both = TEXT.to_owned() + &TEXT.replace("1.0", "4500000.1");
        let obj = parse(both.as_bytes()).unwrap();
        assert_eq!(obj.triangles, [[0, 1, 2], [3, 4, 5]]);
        assert_eq!(obj.positions[4][0], 4500000.1);
    }

    #[test]
    fn a_broken_file_is_refused_with_its_cause() {
        let cases: [(Vec<u8>, &str); 9] = [
            (binary("solid", 3, 2), "counts 3 triangles but holds 2"),
            (binary("", 1, 2), "counts 1 triangles but holds 2"),
            (binary("", 0, 0), "no triangles"),
            ("solid\nendsolid\n".into(), "no triangles"),
            ("v 0 0 0\n".into(), "starts with \"solid\""),
            (TEXT.replace("1.0", "1,5").into(), "line 5"),
            (TEXT.replace("1.0", "1e39").into(), "not a finite float"),
            (TEXT.replace("endloop", "vertex 1 1 1").into(), "line 7"),
            (TEXT.replace("endsolid part", "").into(), "endsolid"),
        ];
        for (bytes, cause) in cases {
            let message = parse(&bytes).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
