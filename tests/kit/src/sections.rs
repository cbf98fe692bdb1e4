//! The parts of a benchmark that its command line asks for.

/// The sections with these names, or all if there is none. An unknown name ends the program.
pub fn named<T: Copy>(sections: &[(&str, T)], names: &[String]) -> Vec<T> {
    if names.is_empty() {
        return sections.iter().map(|section| section.1).collect();
    }
    let find = |name: &String| match sections.iter().find(|section| section.0 == name) {
        Some(section) => section.1,
        None => {
            let known = Vec::from_iter(sections.iter().map(|section| section.0)).join(", ");
            eprintln!("no section is called {name}: choose from {known}");
            std::process::exit(2)
        }
    };
    names.iter().map(find).collect()
}

/// The program's arguments, without the flag that `cargo bench` adds.
pub fn arguments() -> Vec<String> {
    let words = std::env::args().skip(1);
    words.filter(|word| word != "--bench").collect()
}
