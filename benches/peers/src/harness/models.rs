//! The meshes and scenes that are traced, by name.

use std::array::from_fn;
use std::path::Path;

use gltf::camera::Projection;
use kousa_kit::forest;
use kousa_kit::instances::{self, Matrix, UPRIGHT, matrix};
use kousa_kit::layout::{Layout, View, append};
use kousa_kit::meshes::{self, NAMES, Obj, crowd, sphere};
use kousa_kit::vector::{along, scaled};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::Bench;
use super::stage::{Model, Stage};

pub const MESHES: [&str; 7] = [
    "fandisk", "cheese", "elephant", "house", "engine", "crowd", "bathroom",
];
pub const SCENES: [&str; 4] = ["cloud", "assembly", "interior", "forest"];

pub(super) fn load(bench: &Bench, name: &str) -> Stage {
    let (model, view) = match name {
        "crowd" => (
            Model::Mesh(crowd(bench.stage("elephant").obj(), 1_000_000)),
            None,
        ),
        "bathroom" => {
            let interior = bench.stage("interior");
            (Model::Mesh(interior.layout().merged()), interior.view)
        }
        "cloud" => (Model::Scene(cloud(bench, 4096)), None),
        "assembly" => (Model::Scene(read_glb(&bench.options.glb).0), None),
        "interior" => {
            let path = kousa_kit::data("meshes/bathroom.glb").expect("set KOUSA_DATA");
            let (layout, view) = read_glb(&path);
            (Model::Scene(layout), view)
        }
        "forest" => (Model::Scene(forest::forest(10_000)), Some(forest::VIEW)),
        _ => (
            Model::Mesh(meshes::load(name).expect("set KOUSA_DATA")),
            None,
        ),
    };
    Stage::new(name, model, view)
}

/// The three closed meshes in turn, turned and scaled, in a cubic grid.
pub fn cloud(bench: &Bench, count: usize) -> Layout {
    let parts = Vec::from_iter(
        NAMES[..3]
            .iter()
            .map(|name| bench.stage(name).obj().clone()),
    );
    let spheres = Vec::from_iter(parts.iter().map(|part| sphere(&part.positions)));
    let spheres = Vec::from_iter(spheres.into_iter().cycle().take(count));
    let matrices = instances::cloud(&spheres, &mut StdRng::seed_from_u64(1));
    let instances = (0..parts.len()).cycle().zip(matrices).collect();
    Layout { parts, instances }
}

/// The nodes of a GLB file of indexed triangles, and its camera with a lamp under the ceiling.
fn read_glb(path: &Path) -> (Layout, Option<View>) {
    let file = gltf::Gltf::open(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
    let (mut layout, mut camera) = (Layout::default(), None);
    for mesh in file.meshes() {
        let mut part = Obj::default();
        for primitive in mesh.primitives() {
            let reader = primitive.reader(|_| file.blob.as_deref());
            let indices = Vec::from_iter(reader.read_indices().unwrap().into_u32());
            append(
                &mut part,
                reader.read_positions().unwrap(),
                indices.as_chunks().0,
            );
        }
        layout.parts.push(part);
    }
    for node in file.scenes().take(1).flat_map(|scene| scene.nodes()) {
        walk(&node, &matrix(UPRIGHT, [0.0; 3]), &mut |node, world| {
            layout
                .instances
                .extend(node.mesh().map(|mesh| (mesh.index(), *world)));
            if let Some(Projection::Perspective(lens)) =
                node.camera().as_ref().map(|camera| camera.projection())
            {
                camera = Some((
                    *world,
                    (lens.yfov() / 2.0).tan(),
                    lens.aspect_ratio().unwrap_or(1.0),
                ));
            }
        });
    }
    let view = camera.map(|(to, height, aspect)| {
        let [right, up, back, eye] = [0, 4, 8, 12].map(|n| [to[n], to[n + 1], to[n + 2]]);
        let (centre, radius) = sphere(&layout.outline());
        View {
            eye,
            forward: scaled(back, -1.0),
            right: scaled(right, height * aspect),
            up: scaled(up, height),
            light: along(centre, UPRIGHT[1], 0.3 * radius),
        }
    });
    (layout, view)
}

/// Visits a node and all below it, each with its transform to the world.
fn walk(node: &gltf::Node, parent: &Matrix, visit: &mut dyn FnMut(&gltf::Node, &Matrix)) {
    let own = node.transform().matrix();
    let world = from_fn(|n| (0..4).map(|k| parent[4 * k + n % 4] * own[n / 4][k]).sum());
    visit(node, &world);
    node.children()
        .for_each(|child| walk(&child, &world, visit));
}
