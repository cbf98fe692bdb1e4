//! What the `rays` and `building` programs share: their options, models, entrants and tables.

pub mod memory;
pub mod models;
pub mod ours;
pub mod stage;
pub mod table;
pub mod work;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use clap::builder::PossibleValuesParser;
use kousa_kit::race::{Timing, race};

use crate::embree::{Device, Mode};
use models::{MESHES, SCENES};
use ours::Library;
use stage::Stage;

/// Does its work once, and returns a count to check it by.
pub type Entrant<'a> = Box<dyn FnMut() -> usize + 'a>;

#[derive(clap::Args)]
pub struct Options {
    /// The build of Kousa to measure. Repeat it to race that one with other builds
    #[arg(short, long, default_value = "target/release/libkousa.so")]
    library: Vec<PathBuf>,
    /// A second library with Embree's interface, to race with Embree
    #[arg(long)]
    pub drop_in: Option<PathBuf>,
    /// Embree's kinds of tree that take part in tracing. Fewer save time, and none suits a profiler
    #[arg(
        short,
        long,
        value_delimiter = ',',
        default_value = "default,high,robust"
    )]
    #[arg(value_parser = ["default", "high", "robust", "none"])]
    embree: Vec<String>,
    /// The meshes; crowd is twelve elephants
    #[arg(short, long, value_delimiter = ',', default_values = MESHES)]
    #[arg(value_parser = PossibleValuesParser::new(MESHES))]
    pub meshes: Vec<String>,
    /// The scenes; assembly is the engine's glTF file, and interior is the bathroom's
    #[arg(long, value_delimiter = ',', default_values = SCENES)]
    #[arg(value_parser = PossibleValuesParser::new(SCENES))]
    pub scenes: Vec<String>,
    /// The kinds of rays
    #[arg(short, long, value_delimiter = ',', default_values = work::TILES)]
    #[arg(value_parser = PossibleValuesParser::new(work::KINDS))]
    kinds: Vec<String>,
    /// Only the cliffs, poses, jobs or counts of instances whose names hold one of these words
    #[arg(short, long, value_delimiter = ',')]
    only: Vec<String>,
    /// The picture's side, in pixels
    #[arg(short, long, default_value_t = 512, value_parser = clap::value_parser!(u16).range(16..))]
    side: u16,
    /// Timed rounds, after one to warm up
    #[arg(short, long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Rays in one call of a batch
    #[arg(short, long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(2..))]
    batch: u32,
    /// The engine's GLB file
    #[arg(long)]
    #[arg(
        default_value = "/usr/share/assimp/models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb"
    )]
    glb: PathBuf,
}

/// What every table is given.
pub struct Bench {
    pub options: Options,
    /// The first is the one that is measured.
    pub builds: Vec<&'static Library>,
    /// Before the devices, since Embree crashes if a scene outlives its device.
    stages: RefCell<HashMap<String, Rc<Stage>>>,
    pub embree: Device,
    pub drop_in: Option<Device>,
}

impl Bench {
    /// Loads the libraries, and says which they are.
    pub fn new(options: Options) -> Self {
        let builds = Vec::from_iter(options.library.iter().map(|path| Library::open(path)));
        for (number, (build, path)) in (1..).zip(builds.iter().zip(&options.library)) {
            println!("Build {number} is {}, on {}.", path.display(), build.isa());
        }
        Self {
            builds,
            embree: Device::new(1),
            drop_in: options
                .drop_in
                .as_deref()
                .map(|path| Device::of_library(path, 1)),
            stages: RefCell::default(),
            options,
        }
    }

    pub fn side(&self) -> usize {
        self.options.side.into()
    }

    pub fn batch(&self) -> usize {
        self.options.batch as usize
    }

    /// A mesh or a scene by name. It is read once, and each of its trees is built once.
    pub fn stage(&self, name: &str) -> Rc<Stage> {
        if let Some(stage) = self.stages.borrow().get(name) {
            return stage.clone();
        }
        let stage = Rc::new(models::load(self, name));
        self.stages.borrow_mut().insert(name.into(), stage.clone());
        stage
    }

    pub fn meshes(&self) -> impl Iterator<Item = Rc<Stage>> {
        self.options.meshes.iter().map(|name| self.stage(name))
    }

    pub fn scenes(&self) -> impl Iterator<Item = Rc<Stage>> {
        self.options.scenes.iter().map(|name| self.stage(name))
    }

    /// Whether `--embree` lets this kind of tree take part.
    pub fn races(&self, mode: Mode) -> bool {
        let name = match mode {
            Mode::HighQuality => "high",
            Mode::Robust => "robust",
            _ => "default",
        };
        self.options.embree.iter().any(|chosen| chosen == name)
    }

    /// Those of some named things that `--only` picks, or all if it names none of them.
    pub fn picked<T>(&self, all: impl Into<Vec<T>>, name: impl Fn(&T) -> &str) -> Vec<T> {
        let mut all = all.into();
        let picks = |item: &T| (self.options.only.iter()).any(|word| name(item).contains(word));
        if all.iter().any(picks) {
            all.retain(picks);
        }
        all
    }

    /// Races all entrants in turn, and returns their times in the same groups.
    pub fn race<const N: usize>(&self, mut groups: [Vec<Entrant>; N]) -> [Vec<Timing>; N] {
        let all = groups.iter_mut().flatten();
        let mut all = Vec::from_iter(all.map(|entrant| entrant as &mut dyn FnMut() -> usize));
        let mut times = race(self.options.rounds.into(), &mut all).into_iter();
        groups.map(|group| times.by_ref().take(group.len()).collect())
    }
}
