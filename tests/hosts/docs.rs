//! The C and C++ programs in the README and in `docs`. Where the text after one ends in "prints:",
//! the next block is what it must print. The text may also say "prints `this`".

use std::fs;
use std::path::Path;

use kousa_kit::hosts::{compile, root, run_on_each_path, scratch};

use crate::headers::has_header;

/// A program that names one of these macros is also built with that thread pool.
const POOLS: [(&str, &str, &[&str]); 2] = [
    ("_OPENMP", "omp.h", &["-fopenmp"]),
    ("WITH_TBB", "oneapi/tbb/version.h", &["-DWITH_TBB", "-ltbb"]),
];

/// What a program must print, going by the prose and blocks that follow it.
fn promised<'a>(after: &[&'a str]) -> Option<&'a str> {
    if after[0].trim_end().ends_with("prints:") {
        return Some(after[1].split_once('\n')?.1);
    }
    after[0].split_once("prints `")?.1.split('`').next()
}

/// Compiles and runs a page's whole programs. Returns, for each, whether its output was checked,
/// and how many blocks were only fragments.
fn run_programs(page: &Path) -> (Vec<bool>, usize) {
    let text = fs::read_to_string(page).unwrap();
    // Prose and blocks take turns.
    let parts: Vec<&str> = text.split("\n```").collect();
    let (mut checked, mut fragments) = (Vec::new(), 0);
    for place in (1..parts.len()).step_by(2) {
        let (language, code) = parts[place].split_once('\n').unwrap_or_default();
        let standard = match language {
            "c" => "c99",
            "cpp" => "c++17",
            _ => continue,
        };
        if !code.contains("int main(") {
            fragments += 1;
            continue;
        }
        let name = format!("{}_{}", page.file_stem().unwrap().display(), place / 2);
        let source = scratch(&format!("{name}.{language}"));
        fs::write(&source, format!("{code}\n")).unwrap();
        let run = |flags: &[&str]| {
            let flags = [&["-O0", "-pthread"], flags].concat();
            let host = compile(&name, standard, &[source.to_str().unwrap()], &flags);
            run_on_each_path(&host, &[])
        };
        let mut outputs = run(&[]);
        for (name, header, flags) in POOLS {
            if code.contains(name) && has_header(header) {
                outputs.extend(run(flags));
            }
        }
        let promised = promised(&parts[place + 1..]);
        checked.push(promised.is_some());
        if let Some(promised) = promised {
            for printed in outputs {
                assert_eq!(printed.trim_end(), promised, "{name}");
            }
        }
    }
    (checked, fragments)
}

#[test]
fn the_readmes_programs_are_whole_and_run() {
    let (checked, fragments) = run_programs(&root().join("README.md"));
    assert!(checked[0], "say what the first program prints");
    assert_eq!(fragments, 0);
}

#[test]
fn the_recipes_are_whole_and_run() {
    assert_eq!(run_programs(&root().join("docs/recipes.md")).1, 0);
}

#[test]
fn the_other_pages_programs_run() {
    for entry in fs::read_dir(root().join("docs")).unwrap() {
        let page = entry.unwrap().path();
        if page.extension().is_some_and(|x| x == "md") && !page.ends_with("recipes.md") {
            run_programs(&page);
        }
    }
}
