//! Scenes of instances beside Embree's.

use std::array::from_fn;
use std::cell::RefCell;
use std::path::Path;

use kousa_kit::instances::{
    Matrix, TILTED, UPRIGHT, cloud, combine, matrix, on_a_seam, place, tile, tiled_box,
};
use kousa_kit::meshes::{NAMES, Obj, Point, sphere};
use kousa_kit::vector::{along, minus};
use kousa_peers::embree::{self, Mode};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::entrants::{Entrant, batched, best_mode, count, single};
use crate::ours::{Library, Mesh, Scene, SceneRay, Target};
use crate::table::{Table, hits, rate, speed, text, time};
use crate::variants::{beside, with_both_flags};
use crate::work::{TILES, Work, frame};
use crate::{Bench, mesh};

/// Meshes, and the instances of them.
#[derive(Default)]
struct Layout {
    parts: Vec<Obj>,
    instances: Vec<(usize, Matrix)>,
}

impl Layout {
    /// The three closed meshes in turn, turned and scaled, in a cubic grid.
    fn cloud(count: usize) -> Self {
        let parts = Vec::from_iter(NAMES[..3].iter().map(|name| mesh(name)));
        let spheres = Vec::from_iter(parts.iter().map(|part| sphere(&part.positions)));
        let spheres = Vec::from_iter(spheres.into_iter().cycle().take(count));
        let matrices = cloud(&spheres, &mut StdRng::seed_from_u64(1));
        let instances = (0..parts.len()).cycle().zip(matrices).collect();
        Self { parts, instances }
    }

    /// The nodes of a GLB file of indexed triangles.
    fn read(path: &Path) -> Self {
        let file = gltf::Gltf::open(path).expect("--glb names a GLB file");
        let mut layout = Self::default();
        for mesh in file.meshes() {
            let mut part = Obj::default();
            for primitive in mesh.primitives() {
                let (reader, first) = (
                    primitive.reader(|_| file.blob.as_deref()),
                    part.positions.len() as u32,
                );
                let indices = reader.read_indices().unwrap().into_u32();
                let indices = Vec::from_iter(indices.map(|index| first + index));
                part.triangles.extend(indices.as_chunks::<3>().0);
                part.positions.extend(reader.read_positions().unwrap());
            }
            layout.parts.push(part);
        }
        for node in file.scenes().take(1).flat_map(|scene| scene.nodes()) {
            layout.add(&node, &matrix(UPRIGHT, [0.0; 3]));
        }
        layout
    }

    fn add(&mut self, node: &gltf::Node, parent: &Matrix) {
        let own = node.transform().matrix();
        let world = from_fn(|n| (0..4).map(|k| parent[4 * k + n % 4] * own[n / 4][k]).sum());
        self.instances
            .extend(node.mesh().map(|mesh| (mesh.index(), world)));
        node.children().for_each(|child| self.add(&child, &world));
    }

    /// Some of every instance's vertices.
    fn outline(&self) -> Vec<Point> {
        let some = self.instances.iter().flat_map(|(part, transform)| {
            let all = &self.parts[*part].positions;
            all.iter()
                .step_by(all.len().div_ceil(64))
                .map(|&point| place(transform, point))
        });
        some.collect()
    }

    fn meshes(&self, library: &'static Library) -> Vec<Mesh> {
        let mesh = |part: &Obj| library.mesh(&part.positions, &part.triangles);
        self.parts.iter().map(mesh).collect()
    }

    fn ours(&self, library: &'static Library) -> Scene {
        let meshes = self.meshes(library);
        let instances = self
            .instances
            .iter()
            .map(|&(part, to)| meshes[part].instance(to));
        library.scene(&Vec::from_iter(instances))
    }

    fn embree(&self, mode: Mode) -> embree::Scene {
        let parts = Vec::from_iter(self.parts.iter().map(|part| embree::Scene::new(part, mode)));
        let instances = self.instances.iter().map(|(part, to)| (&parts[*part], to));
        embree::Scene::of_instances(instances, mode)
    }
}

pub fn trace(bench: &Bench) {
    let columns = [
        "Scene",
        "Rays",
        "Hits",
        "Mrays/s, one a call",
        "Mrays/s, in batches",
        "Embree's best mode",
        "One a call vs single",
        "Batches vs best mode",
        "Batches vs coherent or single",
        "Flags, one a call",
        "Flags, in batches",
    ];
    let other = bench
        .versus
        .iter()
        .flat_map(|_| ["One a call vs other build", "Batches vs other build"]);
    let mut table = Table::new("Scenes", columns.into_iter().chain(other));
    for name in bench.picked(vec!["4,096 instances", "glTF"], |name| name) {
        let layout = match name {
            "glTF" => Layout::read(&bench.options.glb),
            _ => Layout::cloud(4096),
        };
        let (scene, peer) = (layout.ours(bench.library), layout.embree(Mode::Default));
        let other = bench.versus.map(|other| layout.ours(other));
        for work in frame(bench, &TILES, &layout.outline(), &scene) {
            let (rays, any, theirs) = (work.converted(SceneRay::from), work.any, work.for_embree());
            let both = |scene| {
                [
                    single::<_, Scene>(scene, &rays, any),
                    batched(scene, &rays, any, bench.options.batch),
                ]
            };
            let all = both(&scene)
                .into_iter()
                .chain(bench.embree_modes(&peer, &theirs, any));
            let times = bench.race(all.chain(other.iter().flat_map(both)));
            let (one, many, (best, mode)) = (&times[0], &times[1], best_mode(&times[2..5]));
            let flagged = work.converted(|ray| SceneRay::from(with_both_flags(ray)));
            let [_, flags @ ..] = beside(bench, any, (&scene, &rays), (&scene, &flagged));
            let cells = [
                text(name),
                text(work.name),
                hits(&times[..3]),
                rate(rays.len(), one),
                rate(rays.len(), many),
                text(mode),
                speed(one, &times[2]),
                speed(many, best),
                speed(many, best_mode(&times[2..4]).0),
            ];
            let others = times
                .iter()
                .zip(&times[5..])
                .map(|(ours, other)| speed(ours, other));
            table.row(cells.into_iter().chain(flags).chain(others));
        }
    }
    table.mean("all", &TILES);
}

/// A new scene beside Embree's commit, and beside its setting of every matrix and its commit.
pub fn making(bench: &Bench) {
    let columns = [
        "Instances",
        "ns an instance",
        "Time vs commit",
        "Time vs moving all",
        "Bytes an instance",
    ];
    let mut table = Table::new("Making a scene", columns);
    for name in bench.picked(vec!["400", "4096", "65536", "1000000"], |name| name) {
        let count: usize = name.parse().unwrap();
        let layout = Layout::cloud(count);
        let (meshes, peer) = (
            layout.meshes(bench.library),
            RefCell::new(layout.embree(Mode::Default)),
        );
        let instances = layout
            .instances
            .iter()
            .map(|&(part, to)| meshes[part].instance(to));
        let (instances, repeats) = (Vec::from_iter(instances), 50_000_usize.div_ceil(count));
        let moving = |moved: usize| -> Entrant {
            let (peer, matrices) = (&peer, layout.instances[..moved].iter().map(|pair| &pair.1));
            Box::new(move || {
                (0..repeats).for_each(|_| peer.borrow_mut().move_instances(matrices.clone()));
                moved
            })
        };
        let ours = || (0..repeats).fold(0, |_, _| bench.library.scene(&instances).bytes());
        let times = bench.race([Box::new(ours), moving(1), moving(count)]);
        let each = times[0].seconds() * 1e9 / (repeats * count) as f64;
        let [commit, all] = [1, 2].map(|peer| time(&times[0], &times[peer]));
        table.row([
            text(count),
            text(each.round()),
            commit,
            all,
            text(times[0].hits / count),
        ]);
    }
}

/// Rays from inside a box of tiles at its seams, of which none may miss.
pub fn seams(bench: &Bench) {
    const SIDE: usize = 8;
    let columns = [
        "Box of 384 tiles",
        "Rays",
        "Kousa lost",
        "Embree lost",
        "robust",
    ];
    let mut table = Table::new("Leaks at seams", columns);
    for (name, axes, corner) in [
        ("upright", UPRIGHT, [-4.0; 3]),
        ("tilted", TILTED, [-12.0; 3]),
        ("tilted, 1,000 from the origin", TILTED, [600.0, 0.0, 800.0]),
    ] {
        let rng = &mut StdRng::seed_from_u64(1);
        let tiles = tiled_box(SIDE, axes, corner, rng);
        let lines = tiles.iter().cycle().take(100_000).map(|tile| {
            let within = from_fn(|_| rng.random_range(1.0..SIDE as f32 - 1.0));
            let inside = along(corner, combine(axes, within), 1.0);
            [inside, minus(on_a_seam(tile, rng), inside)]
        });
        let work = Work::new("outward", &Vec::from_iter(lines));
        let layout = Layout {
            parts: vec![tile()],
            instances: tiles.iter().map(|&to| (0, to)).collect(),
        };
        let scene = layout.ours(bench.library);
        let ours = count(&work.rays, |&ray| {
            !scene.intersect(&ray.into(), &mut Default::default())
        });
        let theirs = [Mode::Default, Mode::Robust].map(|mode| {
            let peer = layout.embree(mode);
            count(&work.for_embree(), |ray| !peer.intersect(ray))
        });
        let counts = [work.rays.len(), ours].into_iter().chain(theirs);
        table.row([text(name)].into_iter().chain(counts.map(text)));
    }
}
