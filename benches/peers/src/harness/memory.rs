//! The process's resident set, as Linux reports it.

/// A field of `/proc/self/status`, in bytes.
pub fn resident(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field))
        .unwrap();
    1024.0 * line.trim_end_matches("kB").trim().parse::<f64>().unwrap()
}

/// Without the pages of files, and those that the allocator holds free.
pub fn resident_in_use() -> f64 {
    // SAFETY: it only returns free pages to the system.
    unsafe { libc::malloc_trim(0) };
    resident("RssAnon:")
}
