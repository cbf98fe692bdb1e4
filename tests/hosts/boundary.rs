//! The C boundary under misuse, want of memory, threads and other CPUs. Each host checks itself.

use kousa_kit::hosts::{compile, run_everywhere};

#[test]
fn careless_calls_get_the_stated_answer_and_change_nothing() {
    let host = compile("careless", "c99", &["tests/hosts/careless.c"], &[]);
    run_everywhere(&host, &[]);
}

#[test]
fn one_library_file_gives_exact_verdicts_on_every_cpu() {
    let host = compile("verdicts", "c99", &["tests/hosts/verdicts.c"], &[]);
    let isas = run_everywhere(&host, &[]);
    let paths = Vec::from_iter(isas.iter().map(|isa| kousa_kit::path_of(isa.trim())));
    let native = kousa_kit::paths();
    assert_eq!(paths[..native.len()], native);
}

#[test]
fn long_batches_give_the_answers_of_single_calls() {
    let host = compile("batches", "c99", &["tests/hosts/batches.c"], &[]);
    kousa_kit::hosts::run_on_each_path(&host, &[]);
}

#[test]
fn a_rounded_product_is_never_taken_for_exact() {
    let host = compile("products", "c99", &["tests/hosts/products.c"], &[]);
    run_everywhere(&host, &[]);
}

#[test]
fn threads_share_objects_and_keep_their_own_errors() {
    let host = compile("threads", "c99", &["tests/hosts/threads.c"], &["-pthread"]);
    run_everywhere(&host, &[]);
    kousa_kit::hosts::run_on_each_path(&host, &["100000"]);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn every_call_fits_a_stack_of_64_kb() {
    let host = compile("stack", "c99", &["tests/hosts/stack.c"], &[]);
    for used in kousa_kit::hosts::run_on_each_path(&host, &[]) {
        println!("bytes used: {used}");
        assert!((4 << 10..64 << 10).contains(&used.trim().parse::<u32>().unwrap()));
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_refused_allocation_is_reported_and_leaks_nothing() {
    let host = compile("memory", "c99", &["tests/hosts/memory.c"], &[]);
    kousa_kit::hosts::run_on_each_path(&host, &[]);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_library_loaded_late_reports_that_memory_has_run_out() {
    let flags = ["-pthread", "-ldl", "-Wl,--as-needed"];
    let host = compile("loaded", "c99", &["tests/hosts/loaded.c"], &flags);
    let library = kousa_kit::hosts::library_folder().join("libkousa.so");
    kousa_kit::hosts::run_on_each_path(&host, &[library.to_str().unwrap()]);
}
