//! Markdown tables, with geometric means of their ratios.

use kousa_kit::race::{Timing, geometric_mean};

pub enum Cell {
    Text(String),
    Ratio(f64),
}

pub fn text(value: impl ToString) -> Cell {
    Cell::Text(value.to_string())
}

/// How many times as fast the first is as the second.
pub fn speed(ours: &Timing, theirs: &Timing) -> Cell {
    Cell::Ratio(ours.speed_up(theirs))
}

/// How many times as long the first takes as the second.
pub fn time(ours: &Timing, theirs: &Timing) -> Cell {
    speed(theirs, ours)
}

/// Millions of rays a second.
pub fn rate(rays: usize, timing: &Timing) -> Cell {
    text(format!("{:.1}", rays as f64 / timing.seconds() / 1e6))
}

/// The count of hits, or each entrant's where they differ.
pub fn hits<'a>(times: impl IntoIterator<Item = &'a Timing>) -> Cell {
    let mut counts = Vec::from_iter(times.into_iter().map(|timing| timing.hits.to_string()));
    counts.dedup();
    text(counts.join(", "))
}

/// Prints each row as it comes.
pub struct Table {
    rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new<'a>(title: &str, columns: impl IntoIterator<Item = &'a str>) -> Self {
        let columns = Vec::from_iter(columns);
        println!("\n### {title}\n\n| {} |", columns.join(" | "));
        println!("{}|", "|---".repeat(columns.len()));
        Self { rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(Vec::from_iter(cells));
        print(&self.rows[self.rows.len() - 1]);
    }

    /// Prints the means of the rows whose second cell is one of `kinds`.
    pub fn mean(&self, label: &str, kinds: &[&str]) {
        let counts = |row: &&Vec<Cell>| matches!(&row[1], Cell::Text(kind) if kinds.contains(&kind.as_str()));
        let rows = Vec::from_iter(self.rows.iter().filter(counts));
        let Some(first) = rows.first() else { return };
        let cell = |column: usize| {
            let ratios = Vec::from_iter(rows.iter().filter_map(|row| match row[column] {
                Cell::Ratio(ratio) => Some(ratio),
                Cell::Text(_) => None,
            }));
            match ratios.is_empty() {
                true => text(["Geometric mean", label].get(column).unwrap_or(&"")),
                false => Cell::Ratio(geometric_mean(&ratios)),
            }
        };
        print(&Vec::from_iter((0..first.len()).map(cell)));
    }

    /// The means of each kind of ray.
    pub fn mean_of_each(&self, kinds: &[&str]) {
        kinds.iter().for_each(|kind| self.mean(kind, &[kind]));
    }
}

fn print(cells: &[Cell]) {
    for cell in cells {
        match cell {
            Cell::Text(text) => print!("| {text} "),
            Cell::Ratio(ratio) => print!("| {ratio:.2} "),
        }
    }
    println!("|");
}
