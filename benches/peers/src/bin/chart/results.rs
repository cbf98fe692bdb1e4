//! Ratios read back from the Markdown tables that the benchmarks print.

use std::fs;
use std::path::Path;

/// Which cells of one benchmark's output make a bar.
pub struct Cells {
    /// The benchmark's file in the folder of results.
    pub file: &'static str,
    /// A part of the line above the table, or of a column's title.
    pub table: &'static str,
    /// A row counts if it holds any of these, or always if there are none. Summaries never do.
    pub rows: &'static [&'static str],
    /// The column's whole title.
    pub column: &'static str,
}

impl Cells {
    /// The number at the start of each cell, or `None` if that benchmark hasn't been run.
    pub fn read(&self, folder: &Path) -> Option<Vec<f64>> {
        let text = fs::read_to_string(folder.join(self.file)).ok()?;
        let (mut heading, mut titles, mut ratios) = ("", Vec::new(), Vec::new());
        for line in text.lines() {
            let cells = Vec::from_iter(line.split('|').map(str::trim));
            if !line.starts_with('|') {
                heading = if line.is_empty() { heading } else { line };
                titles.clear();
            } else if titles.is_empty() {
                titles = cells;
            } else if self.names(heading, &titles) && self.counts(line) {
                let column = titles.iter().position(|&title| title == self.column);
                ratios.extend(column.and_then(|column| leading_number(cells[column])));
            }
        }
        assert!(
            !ratios.is_empty(),
            "{} has no figures under {:?}",
            self.file,
            self.column
        );
        assert!(
            !ratios.contains(&0.0),
            "{} has a ratio of 0 under {:?}, which a logarithmic axis can't show",
            self.file,
            self.column
        );
        Some(ratios)
    }

    fn names(&self, heading: &str, titles: &[&str]) -> bool {
        heading.contains(self.table) || titles.iter().any(|title| title.contains(self.table))
    }

    fn counts(&self, row: &str) -> bool {
        let is_named = self.rows.is_empty() || self.rows.iter().any(|word| row.contains(word));
        is_named && !row.contains("Geometric mean") && !row.contains("Worst case")
    }
}

fn leading_number(cell: &str) -> Option<f64> {
    cell.split([' ', 'x']).next()?.replace(',', "").parse().ok()
}
