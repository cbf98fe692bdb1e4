//! CGAL and FCL, through shim.cpp. It is compiled on the first run, and kept beside the program.

use std::ffi::c_void;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use kousa_kit::hosts::run;
use libloading::Library;

use crate::work::{Model, Pair, Point};

type Handle = *mut c_void;
type Visit = extern "C" fn(u32, u32, &mut Vec<Pair>);

static SHIM: LazyLock<Library> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin/proximity/shim.cpp");
    let library = env::current_exe()
        .unwrap()
        .with_file_name("libproximity_shim.so");
    let changed = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if changed(&library) < changed(&source) {
        eprintln!(
            "compiling {}, which needs libcgal-dev and libfcl-dev",
            source.display()
        );
        // These are CGAL's fastest flags: -O3 and -march=native gain nothing.
        run(Command::new("c++")
            .args([
                "-std=c++17",
                "-O2",
                "-fno-semantic-interposition",
                "-fvisibility-inlines-hidden",
                "-DNDEBUG",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-shared",
                "-fPIC",
            ])
            .arg(source)
            .args(["-isystem", "/usr/include/eigen3", "-lfcl", "-lccd"])
            .args(["-lmpfr", "-lgmp", "-o"])
            .arg(&library));
    }
    // SAFETY: it is the shim, whose initialisers are those of CGAL and FCL.
    unsafe { Library::new(library) }.unwrap()
});

/// Calls a function of the shim. The types must be those of its C signature.
macro_rules! call {
    ($name:ident($($argument:expr => $kind:ty),*) $(-> $result:ty)?) => {{
        let name = stringify!($name).as_bytes();
        // SAFETY: each use below gives the signature, live handles, and arrays with their counts.
        unsafe { SHIM.get::<unsafe extern "C" fn($($kind),*) $(-> $result)?>(name).unwrap()($($argument),*) }
    }};
}

extern "C" fn push(a: u32, b: u32, pairs: &mut Vec<Pair>) {
    pairs.push([a, b]);
}

/// A `Surface_mesh` with its AABB tree, in the kernel of exact predicates. Distances come from a
/// second tree, in `Simple_cartesian<double>`.
pub struct Cgal(Handle);

impl Cgal {
    pub fn new(model: &Model) -> Self {
        let (points, triangles) = (model.doubles(), &model.obj.triangles);
        let handle = call!(cgal_new(
            points.as_ptr() => *const Point, points.len() => usize,
            triangles.as_ptr() => *const [u32; 3], triangles.len() => usize
        ) -> Handle);
        assert!(!handle.is_null(), "CGAL needs a manifold");
        Self(handle)
    }

    /// The values of `Location`.
    pub fn locate(&self, points: &[Point]) -> Vec<u8> {
        let mut locations = vec![0; points.len()];
        call!(cgal_locate(
            self.0 => Handle, points.as_ptr() => *const Point, points.len() => usize,
            locations.as_mut_ptr() => *mut u8
        ));
        locations
    }

    pub fn distances(&self, points: &[Point]) -> Vec<f64> {
        let mut distances = vec![0.0; points.len()];
        call!(cgal_distances(
            self.0 => Handle, points.as_ptr() => *const Point, points.len() => usize,
            distances.as_mut_ptr() => *mut f64
        ));
        distances
    }

    pub fn self_pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        call!(cgal_self_pairs(self.0 => Handle, push => Visit, &mut pairs => &mut Vec<Pair>));
        pairs
    }
}

impl Drop for Cgal {
    fn drop(&mut self) {
        call!(cgal_free(self.0 => Handle));
    }
}

/// FCL's bounding volumes. `Obb` has no distance.
#[derive(Clone, Copy)]
pub enum Volume {
    Obb,
    ObbRss,
    Rss,
    Kios,
}

/// A `BVHModel` in doubles.
pub struct Fcl(Handle);

impl Fcl {
    pub fn new(model: &Model, volume: Volume) -> Self {
        let (points, triangles) = (model.doubles(), &model.obj.triangles);
        Self(call!(fcl_new(
            points.as_ptr() => *const Point, points.len() => usize,
            triangles.as_ptr() => *const [u32; 3], triangles.len() => usize, volume as u8 => u8
        ) -> Handle))
    }

    /// With the nearest points. The matrix must be rigid.
    pub fn distance(&self, other: &Self, matrix: &[f64; 16]) -> f64 {
        call!(fcl_distance(self.0 => Handle, other.0 => Handle, matrix => &[f64; 16]) -> f64)
    }

    /// The matrix must be rigid.
    pub fn pairs(&self, other: &Self, matrix: &[f64; 16], limit: usize) -> Vec<Pair> {
        let mut pairs = Vec::new();
        call!(fcl_pairs(
            self.0 => Handle, other.0 => Handle, matrix => &[f64; 16], limit => usize,
            push => Visit, &mut pairs => &mut Vec<Pair>
        ));
        pairs
    }
}

impl Drop for Fcl {
    fn drop(&mut self) {
        call!(fcl_free(self.0 => Handle));
    }
}
