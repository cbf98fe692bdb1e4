//! A mesh or a scene, with the trees that each library builds for it when they are first needed.

use std::cell::OnceCell;

use kousa_kit::layout::{Layout, View};
use kousa_kit::meshes::{Frame, Line, Obj, Point, camera, frame_of, in_tiles, shuffled};
use kousa_kit::vector::minus;

use super::ours::{Mesh, Quality, Scene};
use super::work::{KINDS, Work};
use super::{Bench, Entrant};
use crate::embree::{self, Device, Mode};

pub enum Model {
    Mesh(Obj),
    Scene(Layout),
}

pub struct Stage {
    pub name: String,
    model: Model,
    /// Without one, the camera and the light stand outside the model.
    pub view: Option<View>,
    meshes: OnceCell<Vec<Mesh>>,
    scenes: OnceCell<Vec<Scene>>,
    /// For each [`Mode`].
    embree: [OnceCell<embree::Scene>; 5],
    drop_in: OnceCell<embree::Scene>,
}

impl Stage {
    pub fn new(name: &str, model: Model, view: Option<View>) -> Self {
        Self {
            name: name.into(),
            model,
            view,
            meshes: OnceCell::new(),
            scenes: OnceCell::new(),
            embree: Default::default(),
            drop_in: OnceCell::new(),
        }
    }

    pub fn obj(&self) -> &Obj {
        match &self.model {
            Model::Mesh(obj) => obj,
            Model::Scene(_) => panic!("{} is a scene", self.name),
        }
    }

    pub fn layout(&self) -> &Layout {
        match &self.model {
            Model::Scene(layout) => layout,
            Model::Mesh(_) => panic!("{} is a mesh", self.name),
        }
    }

    /// The mesh in each build of Kousa.
    pub fn meshes(&self, bench: &Bench) -> &[Mesh] {
        let builds = bench.builds.iter();
        (self.meshes).get_or_init(|| {
            builds
                .map(|build| build.mesh(self.obj(), Quality::Balanced))
                .collect()
        })
    }

    /// The scene in each build of Kousa.
    pub fn scenes(&self, bench: &Bench) -> &[Scene] {
        let builds = bench.builds.iter();
        (self.scenes).get_or_init(|| {
            builds
                .map(|build| build.scene_of(self.layout(), &[]))
                .collect()
        })
    }

    /// An entrant for each build of Kousa.
    pub fn ours<'a>(&'a self, bench: &Bench, work: &'a Work, per_call: usize) -> Vec<Entrant<'a>> {
        match self.model {
            Model::Mesh(_) => self
                .meshes(bench)
                .iter()
                .map(|mesh| mesh.trace(work, per_call))
                .collect(),
            Model::Scene(_) => self
                .scenes(bench)
                .iter()
                .map(|scene| scene.trace(work, per_call, None))
                .collect(),
        }
    }

    /// Embree's tree, if `--embree` allows it.
    pub fn embree(&self, bench: &Bench, mode: Mode) -> Option<&embree::Scene> {
        let tree = &self.embree[mode as usize];
        (bench.races(mode)).then(|| tree.get_or_init(|| self.built_on(&bench.embree, mode)))
    }

    /// The tree of the library that `--drop-in` names.
    pub fn drop_in(&self, bench: &Bench) -> Option<&embree::Scene> {
        let device = bench.drop_in.as_ref()?;
        Some((self.drop_in).get_or_init(|| self.built_on(device, Mode::Default)))
    }

    fn built_on(&self, device: &Device, mode: Mode) -> embree::Scene {
        let mesh = |obj| embree::Scene::on(device, obj, mode);
        match &self.model {
            Model::Mesh(obj) => mesh(obj),
            Model::Scene(Layout { parts, instances }) => {
                let parts = Vec::from_iter(parts.iter().map(mesh));
                embree::Scene::of_instances(device, &parts, instances, mode)
            }
        }
    }

    /// The kinds of rays that `--kinds` names, for one picture.
    pub fn frame(&self, bench: &Bench) -> Vec<Work> {
        let pixels = match self.view {
            Some(view) => view.camera(bench.side()),
            None => camera(&self.outline(), bench.side()),
        };
        let (by_rows, by_tiles) = (OnceCell::new(), OnceCell::new());
        let work = |kind: &'static str| {
            let frame = match kind.ends_with("rows") {
                true => by_rows.get_or_init(|| self.lit(bench, pixels.clone())),
                false => by_tiles.get_or_init(|| self.lit(bench, in_tiles(&pixels))),
            };
            match kind {
                "camera" | "camera-rows" => Work::new(kind, &frame.camera),
                "bounce" => Work::new(kind, &shuffled(frame.bounce.clone())),
                "bounce-tiles" => Work::new(kind, &frame.bounce),
                _ => Work::new(kind, &frame.shadow),
            }
        };
        let is_chosen = |kind: &&str| bench.options.kinds.iter().any(|chosen| chosen == kind);
        KINDS.into_iter().filter(is_chosen).map(work).collect()
    }

    fn lit(&self, bench: &Bench, camera: Vec<Line>) -> Frame {
        let mut frame = frame_of(camera, &self.outline(), |line| match self.model {
            Model::Mesh(_) => self.meshes(bench)[0].nearest(line),
            Model::Scene(_) => self.scenes(bench)[0].nearest(line),
        });
        if let Some(view) = self.view {
            for [start, to_light] in &mut frame.shadow {
                *to_light = minus(view.light, *start);
            }
        }
        frame
    }

    fn outline(&self) -> Vec<Point> {
        match &self.model {
            Model::Mesh(obj) => obj.positions.clone(),
            Model::Scene(layout) => layout.outline(),
        }
    }
}
