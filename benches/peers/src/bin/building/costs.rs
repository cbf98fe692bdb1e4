//! What a build, a refit or a new scene takes: time, on one thread and on many, and memory.

use std::ffi::c_void;
use std::fs;
use std::time::Instant;

use kousa_kit::meshes::{Obj, crowd};
use kousa_peers::embree::{Device, Mode, Scene};
use kousa_peers::harness::memory::resident;
use kousa_peers::harness::models::cloud;
use kousa_peers::harness::ours::{Build, Library, Mesh, ParallelFor, Quality, Task, instances};
use kousa_peers::harness::table::{Row, Table};
use kousa_peers::harness::{Bench, Entrant};
use rayon::prelude::*;

/// A build or a refit, and Embree's counterpart.
#[derive(Clone, Copy)]
struct Job {
    name: &'static str,
    quality: Quality,
    mode: Mode,
}

#[rustfmt::skip]
const JOBS: [Job; 4] = [
    Job { name: "quick", quality: Quality::Quick, mode: Mode::LowQuality },
    Job { name: "balanced", quality: Quality::Balanced, mode: Mode::Default },
    Job { name: "thorough", quality: Quality::Thorough, mode: Mode::HighQuality },
    Job { name: "refit", quality: Quality::Balanced, mode: Mode::Refit },
];

/// An entrant returns the bytes that it kept. A build's time includes freeing what it built.
impl Job {
    fn ours<'a>(
        self,
        library: &'static Library,
        obj: &'a Obj,
        threads: Option<ParallelFor>,
    ) -> Entrant<'a> {
        let build = Build::new(self.quality, threads);
        if self.mode != Mode::Refit {
            return Box::new(move || library.mesh_with(obj, &build).bytes());
        }
        let mut mesh = library.mesh_with(obj, &build);
        Box::new(move || {
            mesh.refit(obj, &build);
            mesh.bytes()
        })
    }

    fn theirs<'a>(self, device: &'a Device, obj: &'a Obj) -> Entrant<'a> {
        if self.mode != Mode::Refit {
            return Box::new(move || Scene::on(device, obj, self.mode).bytes);
        }
        let mut scene = Scene::on(device, obj, self.mode);
        Box::new(move || {
            scene.move_vertices(&obj.positions);
            scene.bytes
        })
    }
}

pub fn times(bench: &Bench) {
    let mut table = Table::new("Building on one thread");
    let jobs = bench.picked(JOBS, |job| job.name);
    for stage in bench.meshes() {
        let (obj, count) = (stage.obj(), stage.obj().triangles.len());
        for job in &jobs {
            let [ours, embree, drop_in] = bench.race([
                bench
                    .builds
                    .iter()
                    .map(|build| job.ours(build, obj, None))
                    .collect(),
                vec![job.theirs(&bench.embree, obj)],
                bench
                    .drop_in
                    .iter()
                    .map(|device| job.theirs(device, obj))
                    .collect(),
            ]);
            let each = |total: f64| Some(total / count as f64);
            let row = Row::new([("Mesh", &stage.name), ("Job", job.name)])
                .text("Triangles", count)
                .cost("Time, ns a triangle", each(1e9 * ours[0].seconds()))
                .time("Time over Embree", &ours, &embree)
                .cost("Bytes a triangle", each(ours[0].hits as f64))
                .cost("Embree's bytes a triangle", each(embree[0].hits as f64))
                .builds(bench, "Speed", &ours)
                .drop_in("Speed", &drop_in, &embree);
            table.add(row);
        }
    }
    jobs.iter()
        .for_each(|job| table.summary_of(job.name, &[job.name]));
}

/// A new scene, beside Embree's commit of instances that it already has, singly or as an array.
pub fn making(bench: &Bench) {
    let mut table = Table::new("Making a scene");
    for name in bench.picked(["400", "4096", "65536", "1000000"], |name| name) {
        let count: usize = name.parse().unwrap();
        let (layout, repeats) = (cloud(bench, count), 50_000_usize.div_ceil(count));
        let meshes = Vec::from_iter(bench.builds.iter().map(|build| build.meshes_of(&layout)));
        let ours = bench
            .builds
            .iter()
            .zip(&meshes)
            .map(|(build, meshes)| -> Entrant {
                let instances = instances(meshes, &layout);
                Box::new(move || (0..repeats).fold(0, |_, _| build.scene(&instances).bytes()))
            });
        let (device, mode) = (&bench.embree, Mode::Default);
        let parts = Vec::from_iter(
            layout
                .parts
                .iter()
                .map(|part| Scene::on(device, part, mode)),
        );
        let theirs = [Scene::of_instances, Scene::of_array].map(|make| -> Entrant {
            let mut scene = make(device, &parts, &layout.instances, mode);
            Box::new(move || {
                (0..repeats).for_each(|_| scene.rebuild());
                scene.bytes
            })
        });
        let [ours, embree] = bench.race([ours.collect(), theirs.into()]);
        let each = 1e9 * ours[0].seconds() / (repeats * count) as f64;
        let row = Row::new([("Instances", name), ("Scene", "cloud")])
            .cost("Time, ns an instance", Some(each))
            .time("Time over Embree's best", &ours, &embree)
            .time("Time over its single instances", &ours, &embree[..1])
            .time("Time over its instance array", &ours, &embree[1..])
            .cost(
                "Bytes an instance",
                Some(ours[0].hits as f64 / count as f64),
            )
            .builds(bench, "Speed", &ours);
        table.add(row);
    }
    table.finish();
}

pub fn threads(bench: &Bench) {
    extern "C" fn on_the_pool(count: usize, task: Task, work: *const c_void, _: *const c_void) {
        let work = work.expose_provenance();
        let run = |index| task(index, std::ptr::with_exposed_provenance(work));
        (0..count).into_par_iter().for_each(run);
    }
    let mut table = Table::new(&format!(
        "Building on {} threads",
        rayon::current_num_threads()
    ));
    let stage = bench.stage("crowd");
    for job in bench.picked(JOBS, |job| job.name) {
        let on = |threads| vec![job.ours(bench.builds[0], stage.obj(), threads)];
        let [many, one] = bench.race([on(Some(on_the_pool)), on(None)]);
        let row = Row::new([("Job", job.name), ("Mesh", &stage.name)]);
        table.add(row.speed("Speed over one thread", &many, &one));
    }
    table.finish();
}

/// By the growth of the process's resident set, as Linux reports it.
pub fn memory(bench: &Bench) {
    let mut table = Table::new("Memory at ten million triangles");
    let (library, obj) = (
        bench.builds[0],
        crowd(bench.stage("elephant").obj(), 10_000_000),
    );
    let count = obj.triangles.len() as f64;
    let mut measure = |name: &str, job: &dyn Fn() -> Mesh| {
        // Free memory that is still resident would hide the build's own.
        // SAFETY: it only returns free pages to the system.
        unsafe { libc::malloc_trim(0) };
        fs::write("/proc/self/clear_refs", "5").unwrap();
        let (before, start) = (resident("VmRSS:"), Instant::now());
        let mesh = job();
        let (seconds, kept) = (start.elapsed().as_secs_f64(), mesh.bytes() as f64);
        let row = Row::new([("Job", name), ("Mesh", "elephants")])
            .cost("Time, seconds", Some(seconds))
            .cost("Bytes a triangle", Some(kept / count))
            .cost(
                "Peak bytes over kept",
                Some((resident("VmHWM:") - before) / kept),
            );
        table.add(row);
    };
    for job in bench.picked(&JOBS[..3], |job| job.name) {
        measure(job.name, &|| library.mesh(&obj, job.quality));
    }
    let doubles = Obj {
        positions: obj
            .positions
            .iter()
            .map(|position| position.map(f64::from))
            .collect(),
        triangles: obj.triangles,
    };
    measure("balanced, in doubles", &|| library.double_mesh(&doubles));
    table.finish();
}
