use std::fmt::Write;

use super::*;
use crate::matrix::moved;

const TRIANGLE: [f32; 9] = [0., 0., 0., 1., 0., 0., 0., 1., 0.];
const PLAIN: &str = r#"{"primitives": [{"attributes": {"POSITION": 0}}]}"#;

type Corners = Vec<[f64; 3]>;

/// A file whose accessor 0 is `TRIANGLE`. Each accessor has its own view and buffer.
#[derive(Clone)]
struct File {
    accessors: Vec<String>,
    views: Vec<String>,
    buffers: Vec<String>,
}

impl File {
    fn new() -> Self {
        let (accessors, views, buffers) = Default::default();
        let empty = Self {
            accessors,
            views,
            buffers,
        };
        empty.floats("VEC3", 3, &TRIANGLE)
    }

    fn view(mut self, bytes: &[u8]) -> Self {
        let (buffer, length, mut uri) = (self.buffers.len(), bytes.len(), String::from("data:,"));
        bytes.iter().for_each(|b| write!(uri, "%{b:02x}").unwrap());
        (self.buffers).push(format!(r#"{{"byteLength": {length}, "uri": "{uri}"}}"#));
        (self.views).push(format!(r#"{{"buffer": {buffer}, "byteLength": {length}}}"#));
        self
    }

    fn accessor(mut self, kind: &str, count: usize, rest: &str) -> Self {
        (self.accessors).push(format!(r#"{{"type": "{kind}", "count": {count}, {rest}}}"#));
        self
    }

    /// `component` may go on with more fields.
    fn data(self, kind: &str, count: usize, component: &str, bytes: &[u8]) -> Self {
        let view = self.views.len();
        let rest = format!(r#""bufferView": {view}, "componentType": {component}"#);
        self.view(bytes).accessor(kind, count, &rest)
    }

    fn floats(self, kind: &str, count: usize, values: &[f32]) -> Self {
        let bytes = Vec::from_iter(values.iter().flat_map(|x| x.to_le_bytes()));
        self.data(kind, count, "5126", &bytes)
    }

    /// The scene is node 0. `rest` is more fields, each with a comma after it.
    fn text(&self, nodes: &str, meshes: &str, rest: &str) -> String {
        let [accessors, views, buffers] =
            [&self.accessors, &self.views, &self.buffers].map(|list| list.join(", "));
        format!(
            r#"{{{rest} "asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}],
            "nodes": [{nodes}], "meshes": [{meshes}], "accessors": [{accessors}],
            "bufferViews": [{views}], "buffers": [{buffers}]}}"#
        )
    }

    fn corners(&self, nodes: &str, meshes: &str, rest: &str) -> Corners {
        corners(self.text(nodes, meshes, rest).as_bytes()).unwrap()
    }
}

/// Of every triangle, in the scene's space.
fn corners(bytes: &[u8]) -> Outcome<Corners> {
    let model = parse(bytes, Path::new(""))?;
    let placed = model.instances.iter().flat_map(|instance| {
        let mesh = &model.meshes[instance.mesh].geometry;
        let indices = mesh.triangles.as_flattened().iter();
        indices.map(|&k| moved(&instance.transform, mesh.positions[k as usize]))
    });
    Ok(placed.collect())
}

/// `TRIANGLE`, with legs of `side`, at each of `xs`.
fn triangles(side: f64, xs: &[f64]) -> Corners {
    let at = |&x: &f64| [[x, 0., 0.], [x + side, 0., 0.], [x, side, 0.]];
    xs.iter().flat_map(at).collect()
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let [a, b, c, d] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]];
    let square = File::new().floats("VEC3", 4, &[&TRIANGLE[..], &[1., 1., 0.]].concat());
    let read = |mode: u32| {
        let mesh = PLAIN.replace(": 0}", &format!(r#": 1}}, "mode": {mode}"#));
        corners(square.text(r#"{"mesh": 0}"#, &mesh, "").as_bytes()).map_err(|e| e.to_string())
    };
    assert_eq!(read(5).unwrap(), [a, b, c, b, d, c]);
    assert_eq!(read(6).unwrap(), [b, c, a, c, d, a]);
    assert!(read(4).unwrap_err().contains("4 corners"));
    assert!(read(1).unwrap_err().contains("no triangles"));
}

#[test]
fn nodes_share_a_mesh_and_compose_their_transforms_in_doubles() {
    let nodes = r#"{"mesh": 0, "scale": [2, 2, 2], "children": [1, 2]},
        {"mesh": 0, "translation": [4500000.1, 0, 0]},
        {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0.1,0,0,1]}"#;
    let text = File::new().text(nodes, PLAIN, "");
    let wanted = triangles(2., &[0., 9000000.2, 0.2]);
    assert_eq!(corners(text.as_bytes()).unwrap(), wanted);
    let model = parse(text.as_bytes(), Path::new("")).unwrap();
    assert_eq!(model.meshes.len(), 1);

    let turned = r#"{"mesh": 0, "rotation": [0, 0, 0.707, 0.707], "scale": [3, 1, 1]}"#;
    let tile = r#""extensions": {"CESIUM_RTC": {"center": [10, 20, 30]}},"#;
    let wanted = [[10., 30., -20.], [10., 33., -20.], [9., 30., -20.]];
    assert_eq!(File::new().corners(turned, PLAIN, tile), wanted);
}

#[test]
fn hidden_parts_are_left_out_and_a_flattened_one_stays() {
    let nodes = r#"{"children": [1, 3, 4]},
        {"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": true}}},
        {"mesh": 0, "scale": [0, 0, 0]},
        {"mesh": 0, "scale": [2, 2, 0], "translation": [5, 0, 0]}"#;
    let text = File::new().text(nodes, PLAIN, "");
    assert_eq!(corners(text.as_bytes()).unwrap(), triangles(2., &[5.]));
    let model = parse(text.as_bytes(), Path::new("")).unwrap();
    assert_eq!(model.instances[0].transform[2][2], 1.0);
}

#[test]
fn gpu_instances_are_placed_within_their_node() {
    let file = (File::new().floats("VEC3", 2, &[0., 0., 0., 5., 0., 0.]))
        .data(
            "VEC4",
            2,
            r#"5120, "normalized": true"#,
            &[0, 0, 0, 127, 0, 0, 128, 0],
        )
        .floats("VEC3", 2, &[1., 1., 1., -1., -1., 1.]);
    let node = r#"{"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing":
        {"attributes": {"TRANSLATION": 1, "ROTATION": 2, "SCALE": 3, "_ID": 99}}}}"#;
    assert_eq!(file.corners(node, PLAIN, ""), triangles(2., &[0., 10.]));
}

#[test]
fn a_nodes_morph_weights_replace_its_meshs() {
    let sparse = r#""componentType": 5126, "sparse": {"count": 2, "values": {"bufferView": 0,
        "byteOffset": 12}, "indices": {"bufferView": 1, "componentType": 5121}}"#;
    let file = (File::new().view(&[1, 2]).accessor("VEC3", 3, sparse)).accessor(
        "VEC3",
        3,
        r#""componentType": 5126"#,
    );
    let mesh = r#"{"weights": [2, 1, 0, 1], "primitives": [{"attributes": {"POSITION": 0},
        "targets": [{"POSITION": 1}, {"POSITION": 2}, {"POSITION": 99}, {"NORMAL": 99}]}]}"#;
    let nodes = r#"{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [0.5, 0, 0, 0]}"#;
    let wanted = [triangles(3., &[0.]), triangles(1.5, &[0.])].concat();
    assert_eq!(file.corners(nodes, mesh, ""), wanted);
}

#[test]
fn joints_alone_place_a_skinned_mesh() {
    let inverse = [
        4., 0., 0., 0., 0., 4., 0., 0., 0., 0., 4., 0., 0., 0., 0., 1.,
    ];
    let file = (File::new().data("VEC4", 3, "5121", &[0, 9, 9, 9].repeat(3)))
        .data("VEC4", 3, "5121", &[1, 9, 9, 9].repeat(3))
        .floats("VEC4", 3, &[0.25, 0., 0., 0.].repeat(3))
        .floats("MAT4", 2, &inverse.repeat(2));
    let nodes = r#"{"scale": [0.25, 0.25, 0.25], "children": [1, 2, 3]},
        {"mesh": 0, "skin": 0, "translation": [0, 7, 0]}, {}, {"translation": [80, 0, 0]}"#;
    let mesh = r#"{"primitives": [{"attributes":
        {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 3, "JOINTS_1": 2, "WEIGHTS_1": 3}}]}"#;
    let skins = r#""skins": [{"joints": [2, 3], "inverseBindMatrices": 4}],"#;
    assert_eq!(file.corners(nodes, mesh, skins), triangles(1., &[10.]));
}

#[test]
fn quantised_and_compressed_data_is_decoded() {
    let quantised = [0, 0, 0, 255, 0, 0, 0, 255, 0];
    let mut file = (File::new().data("VEC3", 3, r#"5121, "normalized": true"#, &quantised))
        // meshopt's sequence of indices 1, 2, 0: a header, three zigzag steps and a tail.
        .view(&[0xd1, 4, 4, 6, 0, 0, 0, 0])
        .accessor("SCALAR", 3, r#""componentType": 5123, "bufferView": 3"#);
    file.views.push(
        r#"{"buffer": 3, "byteLength": 6, "extensions": {"EXT_meshopt_compression":
        {"buffer": 2, "byteLength": 8, "byteStride": 2, "count": 3, "mode": "INDICES"}}}"#
            .into(),
    );
    file.buffers.push(r#"{"byteLength": 8}"#.into());
    let mesh = PLAIN.replace(": 0}", r#": 1}, "indices": 2"#);
    let required = r#""extensionsRequired": ["KHR_mesh_quantization", "EXT_meshopt_compression"],"#;
    let wanted = [[1., 0., 0.], [0., 1., 0.], [0., 0., 0.]];
    assert_eq!(file.corners(r#"{"mesh": 0}"#, &mesh, required), wanted);
}

#[test]
fn integers_may_have_a_point_or_an_exponent() {
    let padded = [&[9.], &TRIANGLE[..]].concat();
    let file = File::new().floats("VEC3", 3, &padded);
    let text = file.text(r#"{"mesh": 0.0}"#, &PLAIN.replace('0', "1e0"), "");
    let text = text.replace(
        r#"1, "componentType": 5126"#,
        r#"1.0, "componentType": 5126.0, "byteOffset": 4.0"#,
    );
    assert_eq!(corners(text.as_bytes()).unwrap(), triangles(1., &[0.]));
}

#[test]
fn nothing_that_is_not_used_causes_a_refusal() {
    let mut file = File::new().accessor("VEC9", 0, r#""bufferView": 99"#);
    file.buffers.push(r#"{"uri": "gone.bin"}"#.into());
    let nodes = r#"{"mesh": 0, "camera": 99, "extensions": {"A_optional": {}}},
        {"mesh": 99, "children": [1], "extensions": {"A_other_scene": {}}}"#;
    let meshes = r#"{"primitives": [{"mode": 0, "attributes": {"POSITION": 99}},
        {"attributes": {"POSITION": 0, "_BATCHID": 1, "NORMAL": 99, "JOINTS_0": 1}, "material": 0}]},
        {"primitives": 7}"#;
    let rest = r#""extensionsRequired": ["KHR_texture_basisu", "A_paint", "A_other_scene"],
        "textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}], "skins": 7,
        "materials": [{"pbrMetallicRoughness": 7, "extensions": {"A_paint": {}}}],
        "animations": [{"channels": [{"target": {"path": "pointer"}}]}],"#;
    assert_eq!(file.corners(nodes, meshes, rest), triangles(1., &[0.]));
}

#[test]
fn what_cannot_be_applied_is_refused_by_name() {
    let required = r#""extensionsRequired": [],"#;
    let text = File::new().text(r#"{"mesh": 0}"#, PLAIN, required);
    let bent = text.replace("[],", r#"["A_bend"],"#);
    let node = |fields: &str| format!(r#""mesh": 0, {fields}"#);
    let mesh = r#""mesh": 0"#;
    for (text, cause) in [
        (text.replace("2.0", "1.0"), "a glTF 1 file"),
        (r#"{"meshes": {}}"#.into(), "a glTF 1 file"),
        ("glTF\x01\0\0\0".into(), "a glTF 1 file"),
        ("{}".into(), "is it a glTF file?"),
        ("solid".into(), "which is JSON"),
        (bent.clone(), "the file needs A_bend"),
        (
            bent.replace(mesh, &node(r#""extensions": {"A_bend": {}}"#)),
            "nodes[0] needs A_bend",
        ),
        (
            text.replace(mesh, &node(r#""scale": [1, 1]"#)),
            "nodes[0].scale is not",
        ),
        (
            text.replace(mesh, &node(r#""scale": [1e999, 1, 1]"#)),
            "not finite",
        ),
        (
            text.replace(mesh, &node(r#""children": [0]"#)),
            "its own ancestor",
        ),
        (
            text.replace(mesh, &node(r#""externalAsset": 0"#)),
            "externalAsset",
        ),
        (text.replace(mesh, r#""mesh": 1"#), "no object meshes[1]"),
        (
            text.replace("5126", r#"5126, "byteOffset": "4""#),
            "byteOffset is not",
        ),
        (text.replace("5126", "5131"), "componentType is not"),
        (text.replace("VEC3", "SCALAR"), "wrong type for POSITION"),
        (
            text.replace(r#""count": 3"#, r#""count": 6"#),
            "accessors[0]: accessor range",
        ),
        (
            text.replace(r#""buffer": 0"#, r#""buffer": 5"#),
            "no object buffers[5]",
        ),
        (
            text.replace("data:,%00", "data:,"),
            "past the end of its buffer",
        ),
    ] {
        let message = corners(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
