//! Rays against packets, beside the methods that hosts use today.
//!
//! `cargo bench` prints one short table of speed-ups. For the full ones, run
//! `cargo bench --bench packets -- table [scalar] [wide] [leaf] [slivers] [drop-in] [batch]`.
//! Any other argument goes to criterion, which compares each method with its last run: `.` names
//! them all.

mod host;
mod tables;
mod work;

use std::time::Duration;

use criterion::{Criterion, Throughput};
use kousa_kit::meshes::Obj;
use kousa_kit::sections::{arguments, named};

use self::host::{Faces, Host};
use self::work::{Case, Rays, Work};

type Table = fn(&Host, &[(&str, Obj)]);

fn main() {
    let (host, meshes) = (Host::load(), work::meshes());
    let words = arguments();
    match words.split_first() {
        Some((first, wanted)) if first == "table" => print_tables(&host, &meshes, wanted),
        None => print_tables(&host, &meshes, &["summary".into()]),
        _ => time_each(&host, &meshes[0]),
    }
}

fn print_tables(host: &Host, meshes: &[(&str, Obj)], wanted: &[String]) {
    let names = Vec::from_iter(meshes.iter().map(|mesh| mesh.0)).join(", ");
    let [isa, portable] = &host.isas;
    println!("Kousa on {isa}, `portable` on {portable}. Meshes: {names}.");
    let tables: [(&str, Table); 7] = [
        ("scalar", tables::scalar),
        ("wide", tables::wide),
        ("leaf", tables::leaf),
        ("slivers", tables::slivers),
        ("drop-in", tables::drop_in),
        ("batch", tables::batch),
        ("summary", tables::summary),
    ];
    for print in named(&tables, wanted) {
        print(host, meshes);
    }
}

fn time_each(host: &Host, (name, mesh): &(&str, Obj)) {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for case in Case::ALL {
        for rays in Rays::BOTH {
            let work = Work::new(mesh, case, rays);
            let title = format!("{name}/{}/{}", case.name(), rays.name());
            let mut group = criterion.benchmark_group(title);
            group.throughput(Throughput::Elements(work.tests() as u64));
            group.sampling_mode(criterion::SamplingMode::Flat);
            for method in tables::SCALAR {
                let entrant = host.enter(method, &work, Faces::Front).unwrap();
                group.bench_function(method, |bencher| bencher.iter(|| entrant.run()));
            }
        }
    }
    criterion.final_summary();
}
