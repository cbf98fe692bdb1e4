//! The faces and strips of a PLY file, text or binary.

use std::io;

use serde::Deserialize;
use serde_ply::{DeserializeError, PlyReader};

use crate::file::Outcome;
use crate::model::{Obj, check_finite, renumber};
use crate::polygons::{strip, triangulate};

#[derive(Deserialize)]
struct Vertex {
    x: f64,
    y: f64,
    z: f64,
}

#[derive(Deserialize)]
struct Face {
    #[serde(alias = "vertex_index")]
    vertex_indices: Vec<u32>,
}

/// An index of -1 ends each.
#[derive(Deserialize)]
struct Strips {
    vertex_indices: Vec<i32>,
}

#[derive(Deserialize)]
struct Unused {}

#[derive(Default)]
struct Elements {
    vertices: Vec<Vertex>,
    /// The corners of every face, and how many each face has.
    indices: Vec<u32>,
    sizes: Vec<u32>,
}

impl Elements {
    fn add_face(&mut self, corners: &[u32]) {
        if corners.len() >= 3 {
            self.indices.extend(corners);
            self.sizes.push(corners.len() as u32);
        }
    }

    fn add_strips(&mut self, strips: &[i32]) {
        for run in strips.split(|&index| index == -1) {
            let run = Vec::from_iter(run.iter().map(|&index| index as u32));
            // A repeated index only joins two strips.
            let faces = strip(&run).filter(|[a, b, c]| a != b && b != c && c != a);
            faces.for_each(|corners| self.add_face(&corners));
        }
    }

    fn read_next(
        &mut self,
        name: &str,
        reader: &mut PlyReader<&mut &[u8]>,
    ) -> Result<(), DeserializeError> {
        match name {
            "vertex" => self.vertices = reader.next_element()?,
            "face" => {
                for face in reader.next_element::<Vec<Face>>()? {
                    self.add_face(&face.vertex_indices);
                }
            }
            "tristrips" => {
                for strips in reader.next_element::<Vec<Strips>>()? {
                    self.add_strips(&strips.vertex_indices);
                }
            }
            _ => _ = reader.next_element::<Vec<Unused>>()?,
        }
        Ok(())
    }
}

pub(crate) fn parse(bytes: &[u8]) -> Outcome<Obj<f64>> {
    let mut elements = read_elements(bytes)?;
    let used = renumber(&mut elements.indices, elements.vertices.len())?;
    let vertices = used.into_iter().map(|index| &elements.vertices[index]);
    let positions = Vec::from_iter(vertices.map(|&Vertex { x, y, z }| [x, y, z]));
    check_finite(&positions)?;
    let triangles = triangulate(&positions, &elements.indices, &elements.sizes);
    if triangles.is_empty() {
        return Err("no face has three corners".into());
    }
    Ok(Obj {
        positions,
        triangles,
    })
}

/// The file's text, as the UTF-8 with line feeds that serde-ply needs, and then any binary data.
fn split(bytes: &[u8]) -> (String, Option<&[u8]>) {
    let (mut read, mut is_binary, mut end) = (0, false, None);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        read += line.len();
        let line = line.trim_ascii();
        if let Some(format) = line.strip_prefix(b"format") {
            is_binary = format.trim_ascii().starts_with(b"binary");
        } else if line == b"end_header" {
            end = is_binary.then_some(read);
            break;
        }
    }
    let text = encoding_rs::UTF_8
        .decode(&bytes[..end.unwrap_or(bytes.len())])
        .0;
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let text = lines.flat_map(|line| [line, "\n"]).collect();
    (text, end.map(|end| &bytes[end..]))
}

fn read_elements(bytes: &[u8]) -> Outcome<Elements> {
    let (text, binary) = split(bytes);
    let whole = [text.trim_start().as_bytes(), binary.unwrap_or_default()].concat();
    let mut unread = &whole[..];
    let mut reader = PlyReader::from_reader(&mut unread)
        .map_err(|error| format!("can't be read as PLY, in its header: {}", error.0))?;
    let declared = reader.header().elem_defs.clone();
    let mut surfaces = declared.iter().filter(|element| element.count > 0);
    if !surfaces.any(|element| matches!(&*element.name, "face" | "tristrips")) {
        return Err("the file has no faces; a cloud of points can't be used".into());
    }

    let mut elements = Elements::default();
    for element in declared {
        // Rows with no properties take no bytes, so nothing else would stop an absurd count.
        let read = match element.count > whole.len() {
            true => Err(io::ErrorKind::UnexpectedEof.into()),
            false => (elements.read_next(&element.name, &mut reader)).map_err(|error| error.0),
        };
        let Err(error) = read else { continue };
        let (name, count) = (element.name, element.count);
        if error.kind() == io::ErrorKind::UnexpectedEof {
            return Err(format!("the file ends within \"element {name} {count}\"").into());
        }
        if binary.is_some() {
            return Err(format!("element {name}: {error}").into());
        }
        let line = text[..text.len() - unread.len()].lines().count();
        return Err(format!("line {line}, element {name}: {error}").into());
    }
    if unread.iter().any(|&byte| byte > b' ') {
        return Err("the file holds more data than its header declares".into());
    }
    Ok(elements)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A dart, whose notch a fan would cover.
    const TEXT: &str = "ply\nformat ascii 1.0\ncomment a dart\nelement vertex 4\n\
        property float x\nproperty float y\nproperty float z\nelement face 1\n\
        property list uchar int vertex_indices\nend_header\n\
        0 0 0\n2 1 0\n4.0 0 0\n2 3 0\n4 0 1 2 3\n";
    const CORNERS: [[f64; 3]; 4] = [[0., 0., 0.], [2., 1., 0.], [4., 0., 0.], [2., 3., 0.]];

    fn binary(order: &str, to_bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
        let header = TEXT.split_inclusive("end_header\n").next().unwrap();
        let mut bytes = Vec::from(header.replace("ascii", &format!("binary_{order}_endian")));
        let values = CORNERS.as_flattened().iter().map(|&x| (x as f32).to_bits());
        bytes.extend(values.flat_map(to_bytes).chain([4]));
        bytes.extend((0..4).flat_map(to_bytes));
        bytes
    }

    #[test]
    fn files_as_users_save_them_read_like_a_clean_one() {
        let marked = format!("\u{feff}{TEXT}");
        let mut latin = binary("little", u32::to_le_bytes);
        latin[TEXT.find("dart").unwrap() + "binary_little_endian".len() - 5] = 0xe9;
        let extras = "ply\nformat ascii 1.0\nMade by a scanner\nelement camera 1\nproperty int w\n\
            element face 2\nproperty uchar red\nproperty list int ushort vertex_index\n\
            property list uchar float texcoord\nelement vertex 5\nproperty double z\n\
            property float nx\nproperty short x\nproperty float y\nend_header\n640\n\
            9 4 1 2 3 4 2 .5 1.\n9 2 1 2 0\nnan 0 0 0\n0 nan 0 0\n0 0 2 1\n0 0 4 0\n0 0 2 3\n";
        let variants: [Vec<u8>; 10] = [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into(),
            TEXT.replace('\n', " \r\n").into(),
            TEXT.replace('\n', "\r").into(),
            TEXT.replace("a dart", "format binary_x").into(),
            TEXT.trim_end().into(),
            extras.into(),
            latin,
            binary("little", u32::to_le_bytes),
            binary("big", u32::to_be_bytes),
        ];
        let clean = parse(TEXT.as_bytes()).unwrap();
        assert_eq!(clean.positions, CORNERS);
        assert_eq!(clean.triangles, [[0, 1, 3], [1, 2, 3]]);
        for variant in variants {
            assert_eq!(parse(&variant).unwrap(), clean);
        }
    }

    #[test]
    fn strips_keep_their_winding_and_doubles_their_digits() {
        let text = (TEXT.replace("face", "tristrips").replace("float", "double"))
            .replace("4 0 1 2 3", "9 0 1 2 3 -1 3 3 0 -1")
            .replace("4.0", "4500000.1");
        let obj = parse(text.as_bytes()).unwrap();
        assert_eq!(obj.triangles, [[0, 1, 2], [1, 3, 2]]);
        assert_eq!(obj.positions[2][0], 4500000.1);
    }

    #[test]
    fn a_broken_file_is_refused_with_its_cause() {
        for (from, to, cause) in [
            ("ply", "OFF", "start with 'ply'"),
            ("face 1", "face 0", "no faces"),
            ("face 1", "face 2", "ends within \"element face 2\""),
            ("comment a dart", "element x 99999999999", "ends within"),
            ("2 3\n", "2 3\n3 0 1 2\n", "more data than its header"),
            ("4.0", "4,5", "line 13, element vertex"),
            ("4.0", "inf", "not a finite float"),
            ("float z", "float w", "missing field `z`"),
            ("1 2 3\n", "1 2 4\n", "index 4, but there are 4"),
            ("1 2 3\n", "1 2 -1\n", "line 15, element face"),
        ] {
            let message = parse(TEXT.replace(from, to).as_bytes()).unwrap_err();
            assert!(message.to_string().contains(cause), "{message}");
        }
    }
}
