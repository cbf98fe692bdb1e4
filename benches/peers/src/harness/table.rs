//! Markdown tables, with the means and the worst cases of their figures.
//!
//! A figure comes from groups of times. Ours is the first of its group, which is the build that is
//! measured, and a peer is the fastest of its group. An empty group leaves the cell empty.

use kousa_kit::race::{Timing, geometric_mean};

use super::Bench;

enum Cell {
    Text(String),
    /// Higher is better.
    Speed(f64),
    /// A time or a size: lower is better.
    Cost(f64),
}

pub fn fastest(times: &[Timing]) -> Option<&Timing> {
    times
        .iter()
        .min_by(|a, b| a.seconds().total_cmp(&b.seconds()))
}

/// Cells, each with its column's title.
pub struct Row(Vec<(String, Cell)>);

impl Row {
    /// The first two cells say what was traced or built, and in which way.
    pub fn new(cells: [(&str, &str); 2]) -> Self {
        Self(
            cells
                .map(|(title, text)| (title.into(), Cell::Text(text.into())))
                .into(),
        )
    }

    pub fn text(self, title: &str, text: impl ToString) -> Self {
        self.with(title, Some(Cell::Text(text.to_string())))
    }

    /// A figure of which more is better.
    pub fn gain(self, title: &str, value: f64) -> Self {
        self.with(title, Some(Cell::Speed(value)))
    }

    /// A figure of which less is better.
    pub fn cost(self, title: &str, value: Option<f64>) -> Self {
        self.with(title, value.map(Cell::Cost))
    }

    /// The count of hits, and the peer's if it differs. All of ours must agree.
    pub fn hits(self, ours: &[&[Timing]], peer: &[Timing]) -> Self {
        let mut counts = Vec::from_iter(ours.iter().copied().flatten().map(|timing| timing.hits));
        counts.dedup();
        let peer = peer.first().filter(|peer| peer.hits != counts[0]);
        let peer = peer.map_or(String::new(), |peer| format!("; peer {}", peer.hits));
        match counts[..] {
            [count] => self.text("Hits", format!("{count}{peer}")),
            _ => self.text("Hits", format!("OURS DIFFER: {counts:?}{peer}")),
        }
    }

    pub fn rate(self, title: &str, rays: usize, ours: &[Timing]) -> Self {
        self.gain(title, rays as f64 / ours[0].seconds() / 1e6)
    }

    pub fn speed(self, title: &str, ours: &[Timing], peer: &[Timing]) -> Self {
        self.with(title, speed_up(ours.first(), peer).map(Cell::Speed))
    }

    pub fn time(self, title: &str, ours: &[Timing], peer: &[Timing]) -> Self {
        self.cost(title, speed_up(ours.first(), peer).map(f64::recip))
    }

    /// The first build's speed over each other build's. `what` starts the titles.
    pub fn builds(self, bench: &Bench, what: &str, ours: &[Timing]) -> Self {
        (1..bench.builds.len()).fold(self, |row, other| {
            let title = format!("{what} over build {}", other + 1);
            row.speed(&title, ours, ours.get(other..=other).unwrap_or(&[]))
        })
    }

    /// The drop-in's speed over Embree's, each in its fastest way, if there is a drop-in.
    pub fn drop_in(self, what: &str, drop_in: &[Timing], embree: &[Timing]) -> Self {
        let Some(best) = fastest(drop_in) else {
            return self;
        };
        let speed = speed_up(Some(best), embree).map(Cell::Speed);
        self.with(&format!("{what} of the drop-in over Embree"), speed)
            .text("Its count", best.hits)
    }

    fn with(mut self, title: &str, cell: Option<Cell>) -> Self {
        self.0
            .push((title.into(), cell.unwrap_or(Cell::Text(String::new()))));
        self
    }
}

fn speed_up(ours: Option<&Timing>, peer: &[Timing]) -> Option<f64> {
    Some(ours?.speed_up(fastest(peer)?))
}

/// Prints each row as it comes.
pub struct Table {
    rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(title: &str) -> Self {
        println!("\n### {title}\n");
        Self { rows: Vec::new() }
    }

    pub fn add(&mut self, row: Row) {
        let (titles, cells): (Vec<String>, Vec<Cell>) = row.0.into_iter().unzip();
        if self.rows.is_empty() {
            println!(
                "| {} |\n{}|",
                titles.join(" | "),
                "|---".repeat(titles.len())
            );
        }
        print(&cells);
        self.rows.push(cells);
    }

    /// The means of each kind of row, as the second cell tells them apart.
    pub fn means_by_kind(&self) {
        let mut kinds = Vec::new();
        for kind in self.rows.iter().map(|row| kind_of(row)) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
                self.summarise(Summary::Mean, kind, &|other| other == kind);
            }
        }
    }

    /// The means and the worst cases of the rows of some kinds, if each of them was run.
    pub fn summary_of(&self, label: &str, kinds: &[&str]) {
        let was_run = |&kind: &&str| self.rows.iter().any(|row| kind_of(row) == kind);
        if kinds.iter().all(was_run) {
            for summary in [Summary::Mean, Summary::Worst] {
                self.summarise(summary, label, &|kind| kinds.contains(&kind));
            }
        }
    }

    /// The means of each kind, and the means and the worst cases of all rows.
    pub fn finish(&self) {
        if self
            .rows
            .iter()
            .any(|row| kind_of(row) != kind_of(&self.rows[0]))
        {
            self.means_by_kind();
        }
        for summary in [Summary::Mean, Summary::Worst] {
            self.summarise(summary, "all", &|_| true);
        }
    }

    fn summarise(&self, summary: Summary, label: &str, counts: &dyn Fn(&str) -> bool) {
        let rows = Vec::from_iter(self.rows.iter().filter(|row| counts(kind_of(row))));
        let Some(first) = rows.first() else { return };
        let cell = |column: usize| {
            let (mut figures, mut worse) = (Vec::new(), f64::min as fn(f64, f64) -> f64);
            for row in &rows {
                match row[column] {
                    Cell::Speed(speed) => figures.push(speed),
                    Cell::Cost(cost) => {
                        figures.push(cost);
                        worse = f64::max;
                    }
                    Cell::Text(_) => {}
                }
            }
            match (figures.iter().copied().reduce(worse), summary) {
                (None, _) => Cell::Text(String::new()),
                (Some(_), Summary::Mean) => Cell::Cost(geometric_mean(&figures)),
                (Some(worst), Summary::Worst) => Cell::Cost(worst),
            }
        };
        let name = match summary {
            Summary::Mean => "Geometric mean",
            Summary::Worst => "Worst case",
        };
        let labels = [name, label].map(|text| Cell::Text(text.into()));
        print(&Vec::from_iter(
            labels.into_iter().chain((2..first.len()).map(cell)),
        ));
    }
}

#[derive(Clone, Copy)]
enum Summary {
    Mean,
    Worst,
}

fn kind_of(row: &[Cell]) -> &str {
    match &row[1] {
        Cell::Text(kind) => kind,
        _ => unreachable!("a row starts with two texts"),
    }
}

fn print(cells: &[Cell]) {
    for cell in cells {
        match *cell {
            Cell::Text(ref text) => print!("| {text} "),
            Cell::Speed(figure) | Cell::Cost(figure) => {
                let digits = usize::from(figure < 10.0) + usize::from(figure < 100.0);
                print!("| {figure:.digits$} ");
            }
        }
    }
    println!("|");
}
