//! What a build or a refit takes: time, on one thread and on many, and memory.

use std::cell::Cell;
use std::fs;
use std::time::Instant;

use kousa::{Build, Mesh, Quality, Triangles};
use kousa_kit::meshes::crowd;
use kousa_kit::race::race;
use kousa_peers::embree::{Mode, Scene};
use rayon::prelude::*;

use crate::{QUALITIES, built, heading, mesh, triangles};

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// Both sides' times include freeing what they built.
pub fn times() {
    heading(
        "Building on one thread",
        &[
            "Mesh",
            "Triangles",
            "Job",
            "ns a triangle",
            "Time over Embree's",
            "Bytes a triangle: ours, Embree's",
        ],
    );
    for (name, rounds) in [("house", 9), ("engine", 5), ("crowd", 5)] {
        let obj = mesh(name);
        let count = obj.triangles.len();
        let print = |job: &str,
                     rounds,
                     ours: &mut dyn FnMut() -> usize,
                     theirs: &mut dyn FnMut() -> usize| {
            let timings = race(rounds, &mut [ours, theirs]);
            let (ours, theirs) = (&timings[0], &timings[1]);
            println!(
                "| {name} | {count} | {job} | {:.0} | {:.2} | {}, {} |",
                1e9 * ours.seconds() / count as f64,
                theirs.speed_up(ours),
                ours.hits / count,
                theirs.hits / count
            );
        };
        for (quality, mode) in QUALITIES {
            let (ours, theirs) = (&mut || built(&obj, quality).bytes(), &mut || {
                Scene::new(&obj, mode).bytes
            });
            print(&format!("{quality:?}"), rounds, ours, theirs);
        }
        let (mut ours, mut theirs) = (
            built(&obj, Quality::Balanced),
            Scene::new(&obj, Mode::Refit),
        );
        let ours = &mut || {
            ours.refit(triangles(&obj), &Build::new()).unwrap();
            ours.bytes()
        };
        print("Refit", 3 * rounds, ours, &mut || {
            theirs.move_vertices(&obj.positions);
            theirs.bytes
        });
    }
}

pub fn threads() {
    heading(
        "Building the crowd on many threads",
        &["Job", "Speed-up on 2 threads", "On 16, simulated"],
    );
    let obj = mesh("crowd");
    for (quality, _) in QUALITIES {
        speed_ups(&format!("{quality:?}"), &|build| {
            Mesh::new_with(triangles(&obj), &build.quality(quality)).unwrap();
        });
    }
    let kept = std::cell::RefCell::new(built(&obj, Quality::Balanced));
    speed_ups("Refit", &|build| {
        kept.borrow_mut().refit(triangles(&obj), &build).unwrap()
    });
}

fn speed_ups(name: &str, job: &dyn Fn(Build<'_>)) {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    let on_two =
        |count: usize, task: Task<'_>| pool.install(|| (0..count).into_par_iter().for_each(task));
    let run = |build| {
        job(build);
        0
    };
    let timings = race(
        3,
        &mut [&mut || run(Build::new()), &mut || {
            run(Build::new().parallel_for(&on_two))
        }],
    );
    let mut simulated = [(); 3].map(|()| simulated_speed_up(job));
    simulated.sort_by(f64::total_cmp);
    println!(
        "| {name} | {:.2} | {:.1} |",
        timings[1].speed_up(&timings[0]),
        simulated[1]
    );
}

/// Times each task on this thread, and deals them in order to the first free one of 16 cores. All
/// that lies outside the tasks counts as serial. It knows nothing of memory bandwidth.
fn simulated_speed_up(job: &dyn Fn(Build<'_>)) -> f64 {
    let saved = Cell::new(0.0);
    let timed = |count: usize, task: Task<'_>| {
        let mut cores = [0.0_f64; 16];
        for index in 0..count {
            let start = Instant::now();
            task(index);
            *cores.iter_mut().min_by(|a, b| a.total_cmp(b)).unwrap() +=
                start.elapsed().as_secs_f64();
        }
        saved.set(saved.get() + cores.iter().sum::<f64>() - cores.into_iter().fold(0.0, f64::max));
    };
    let start = Instant::now();
    job(Build::new().parallel_for(&timed));
    let total = start.elapsed().as_secs_f64();
    total / (total - saved.get())
}

/// By the growth of the process's resident set, as Linux reports it.
pub fn memory() {
    heading(
        "Memory at ten million triangles",
        &["Job", "Seconds", "Bytes a triangle", "Peak over kept"],
    );
    let obj = crowd(&mesh("elephant"), 10_000_000);
    let measure = |name: &str, job: &dyn Fn() -> Mesh| {
        // Free memory that is still resident would hide the build's own.
        // SAFETY: it only returns free pages to the system.
        unsafe { libc::malloc_trim(0) };
        fs::write("/proc/self/clear_refs", "5").unwrap();
        let (before, start) = (resident("VmRSS:"), Instant::now());
        let mesh = job();
        let (seconds, peak, kept) = (
            start.elapsed().as_secs_f64(),
            resident("VmHWM:") - before,
            mesh.bytes() as f64,
        );
        println!(
            "| {name} | {seconds:.1} | {:.0} | {:.2} |",
            kept / obj.triangles.len() as f64,
            peak / kept
        );
    };
    for (quality, _) in QUALITIES {
        measure(&format!("{quality:?}"), &|| built(&obj, quality));
    }
    let doubles = Vec::from_iter(obj.positions.iter().map(|position| position.map(f64::from)));
    measure("Balanced, in doubles", &|| {
        Mesh::new_with(Triangles::indexed(&doubles, &obj.triangles), &Build::new()).unwrap()
    });
}

fn resident(field: &str) -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field))
        .unwrap();
    1024.0 * line.trim_end_matches("kB").trim().parse::<f64>().unwrap()
}
