//! Builds and loads the C++ host, where the methods are.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CStr, c_char, c_void};

use kousa_kit::hosts;
use kousa_kit::meshes::Point;
use libloading::Library;

use crate::work::{Job, Work};

#[repr(C)]
struct Scene {
    corners: *const [Point; 3],
    count: usize,
    front_only: bool,
    portable: *const c_void,
}

/// Which faces count. The scalar methods know only the front.
#[derive(Clone, Copy, PartialEq)]
pub enum Faces {
    Front,
    Both,
}

pub struct Host {
    new: unsafe extern "C" fn(*const u8, usize, &Scene) -> *mut c_void,
    trace: unsafe extern "C" fn(*const c_void, *const Job, usize) -> usize,
    free: unsafe extern "C" fn(*mut c_void),
    portable: *const c_void,
    /// The instruction sets of the library and of its portable copy.
    pub isas: [String; 2],
    _libraries: [Library; 2],
}

impl Host {
    /// Call it before any thread starts.
    pub fn load() -> Self {
        let mut flags = vec![
            "-O3",
            "-march=native",
            "-fno-math-errno",
            "-shared",
            "-fPIC",
        ];
        if cfg!(target_os = "linux") {
            // Otherwise cargo's search path, which may hold a stale library, beats the rpath.
            flags.push("-Wl,--disable-new-dtags");
        }
        let sources = ["benches/packets/host/host.cpp"];
        let host = hosts::compile("packets_host.so", "c++17", &sources, &flags);
        // A copy of the library chooses its instruction set for itself.
        let library = hosts::library_folder().join(format!("{DLL_PREFIX}kousa{DLL_SUFFIX}"));
        let copy = hosts::scratch("portable.so");
        std::fs::copy(library, &copy).unwrap();

        // SAFETY: the symbols have these types in host.cpp and kousa.h, and the libraries stay
        // loaded beside them. No other thread reads the environment yet.
        unsafe {
            let [host, copy] = [host, copy].map(|path| Library::new(path).unwrap());
            let isa = |library: &Library| {
                let isa = library.get::<extern "C" fn() -> *const c_char>(b"kousa_isa");
                CStr::from_ptr(isa.unwrap()())
                    .to_string_lossy()
                    .into_owned()
            };
            let usual = isa(&host);
            std::env::set_var("KOUSA_ISA", "portable");
            Self {
                new: *host.get(b"entrant_new").unwrap(),
                trace: *host.get(b"entrant_trace").unwrap(),
                free: *host.get(b"entrant_free").unwrap(),
                portable: *copy.get(b"kousa_intersect8").unwrap(),
                isas: [usual, isa(&copy)],
                _libraries: [host, copy],
            }
        }
    }

    /// A method of host.cpp, ready for the work. `None` if this CPU can't run it.
    pub fn enter<'a>(&'a self, method: &str, work: &'a Work, faces: Faces) -> Option<Entrant<'a>> {
        let scene = Scene {
            corners: work.triangles.as_ptr(),
            count: work.triangles.len(),
            front_only: faces == Faces::Front,
            portable: self.portable,
        };
        // SAFETY: the name and the triangles are valid for the call, which copies them.
        let state = unsafe { (self.new)(method.as_ptr(), method.len(), &scene) };
        (!state.is_null()).then(|| Entrant {
            host: self,
            jobs: &work.jobs,
            state,
        })
    }
}

pub struct Entrant<'a> {
    host: &'a Host,
    jobs: &'a [Job],
    state: *mut c_void,
}

impl Entrant<'_> {
    /// Does all the jobs, and counts those that hit.
    pub fn run(&self) -> usize {
        // SAFETY: the state is alive, and the jobs name only triangles of its own work.
        unsafe { (self.host.trace)(self.state, self.jobs.as_ptr(), self.jobs.len()) }
    }
}

impl Drop for Entrant<'_> {
    fn drop(&mut self) {
        // SAFETY: the state came from `new`, and is freed once.
        unsafe { (self.host.free)(self.state) }
    }
}
