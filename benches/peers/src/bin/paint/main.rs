//! Painting order beside a mean-depth sort and the plane-split crate.
//!
//! `paint [TABLE [NAME]]` prints all tables or one: `scenes`, `dense`, `growth` or `limit`. `NAME`
//! keeps the rows that contain it.

mod rivals;

use kousa::paint::{Figure, Painting};
use kousa_kit::figures::{self, Camera, Drawing, Facets, Heap};
use kousa_kit::race::race;
use kousa_kit::sections::{arguments, named};
use rivals::{Bsp, mean_depth_sort};

/// Prints the rows whose names contain a text.
type Table = fn(&str);
type Matrix = [f64; 16];
/// Makes a figure of a given size.
type Maker = fn(usize) -> Drawing;

#[global_allocator]
static HEAP: Heap = Heap;

const CAMERA: Camera = Camera {
    azimuth: -53.7,
    elevation: 28.3,
    distance: Some(2.5),
};
/// plane-split recurses once for each level of its tree.
const STACK_BYTES: usize = 1 << 30;

fn paint(drawing: &Drawing, matrix: &Matrix, visible_only: bool) -> kousa::Result<usize> {
    let figure = Figure::new(&drawing.positions, &drawing.indices, &drawing.sizes);
    let painting = Painting::new(&figure.with_visible_only(visible_only), Some(matrix))?;
    Ok(painting.pieces().len())
}

fn heading(columns: &[&str]) {
    println!(
        "\n| {} |\n|---|{}",
        columns.join(" | "),
        "--:|".repeat(columns.len() - 1)
    );
}

fn scenes(wanted: &str) {
    heading(&[
        "Scene",
        "Items",
        "ms",
        "Pieces an item",
        "Time in sorts",
        "Speed-up on plane-split",
        "Its pieces an item",
    ]);
    for (name, drawing) in figures::plain_plots() {
        if name.contains(wanted) {
            compare(name, &drawing, &CAMERA.matrix(&drawing));
        }
    }
}

fn compare(label: &str, drawing: &Drawing, matrix: &Matrix) {
    let mut ours = || paint(drawing, matrix, false).unwrap();
    let with_sort = race(
        15,
        &mut [&mut ours, &mut || mean_depth_sort(drawing, matrix)],
    );
    // The order of insertion matters much to a BSP tree, so the faster of two is the rival.
    let [mut given, mut shuffled] = [false, true].map(|shuffle| Bsp::new(drawing, matrix, shuffle));
    let with_bsp = race(
        3,
        &mut [&mut ours, &mut || given.solve(), &mut || shuffled.solve()],
    );
    let bsp = with_bsp[1..]
        .iter()
        .min_by(|a, b| a.seconds().total_cmp(&b.seconds()))
        .unwrap();
    let items = drawing.sizes.len();
    println!(
        "| {label} | {items} | {:.2} | {:.3} | {:.1} | {:.1} | {:.1} |",
        1e3 * with_sort[0].seconds(),
        with_sort[0].hits as f64 / items as f64,
        with_sort[1].speed_up(&with_sort[0]),
        with_bsp[0].speed_up(bsp),
        bsp.hits as f64 / items as f64,
    );
}

fn cost(name: &str, drawing: &Drawing) {
    let matrix = CAMERA.matrix(drawing);
    let mut ours = || paint(drawing, &matrix, false).unwrap();
    let (_, peak) = Heap::peak_during(ours);
    let times = race(
        5,
        &mut [&mut ours, &mut || mean_depth_sort(drawing, &matrix)],
    );
    let (items, seconds) = (drawing.sizes.len() as f64, times[0].seconds());
    println!(
        "| {name} | {items} | {:.1} | {:.0} | {:.1} | {:.0} | {:.3} |",
        1e3 * seconds,
        1e9 * seconds / items,
        times[1].speed_up(&times[0]),
        peak as f64 / items,
        times[0].hits as f64 / items,
    );
}

fn growth(wanted: &str) {
    heading(&[
        "Figure",
        "Items",
        "ms",
        "ns an item",
        "Time in sorts",
        "Peak bytes an item",
        "Pieces an item",
    ]);
    let kinds: [(&str, Maker); 4] = [
        ("surface", |cells| {
            figures::surface(cells, Facets::Triangles)
        }),
        ("crossing surfaces", |cells| {
            figures::crossing_surfaces(cells, Facets::Quads)
        }),
        ("bars", |cells| figures::bars(cells as u32 * 4 / 7, 0.8)),
        ("markers", |cells| figures::scatter(2 * cells * cells)),
    ];
    for (name, make) in kinds.into_iter().filter(|(name, _)| name.contains(wanted)) {
        for cells in [71, 224, 708] {
            cost(name, &make(cells));
        }
    }
}

/// The time of a painting in seconds and in plain surfaces, its peak bytes, and its pieces. A figure
/// that is refused has none.
fn beside_a_surface(
    drawing: &Drawing,
    visible_only: bool,
    rounds: usize,
) -> (f64, f64, usize, usize) {
    /// The surface is painted this often in a round, so that one slow run doesn't set the ratio.
    const REPEATS: usize = 10;
    let surface = figures::surface(100, Facets::Triangles);
    let (matrices, mut peak) = ([drawing, &surface].map(|drawing| CAMERA.matrix(drawing)), 0);
    let mut ours = || {
        let pieces;
        (pieces, peak) = Heap::peak_during(|| paint(drawing, &matrices[0], visible_only));
        pieces.unwrap_or(0)
    };
    let mut plain = || {
        (0..REPEATS)
            .map(|_| paint(&surface, &matrices[1], false).unwrap())
            .sum()
    };
    let times = race(rounds, &mut [&mut ours, &mut plain]);
    let surfaces = REPEATS as f64 * times[1].speed_up(&times[0]);
    (times[0].seconds(), surfaces, peak, times[0].hits)
}

/// Real plots with many crossings and cycles, whole and with only what is visible.
fn dense(wanted: &str) {
    heading(&[
        "Figure",
        "Items",
        "Seconds",
        "Time in surfaces",
        "Pieces",
        "Peak bytes a piece",
        "Visible only: time in surfaces",
        "Visible pieces",
    ]);
    let models = [
        ("house with edges", "house"),
        ("engine with edges", "engine"),
    ]
    .into_iter();
    let models = models.filter_map(|(name, file)| Some((name, Drawing::model(file)?.with_edges())));
    let frame = figures::space_frame(12, 0.005).triangulated().with_edges();
    for (name, drawing) in models
        .chain([("frame with edges", frame)])
        .chain(figures::dense_plots(1.0))
        .filter(|(name, _)| name.contains(wanted))
    {
        let (seconds, surfaces, peak, pieces) = beside_a_surface(&drawing, false, 3);
        let (_, visible_surfaces, _, visible) = beside_a_surface(&drawing, true, 3);
        let (items, bytes) = (drawing.sizes.len(), peak / pieces.max(1));
        println!(
            "| {name} | {items} | {seconds:.2} | {surfaces:.0} | {pieces} | {bytes} | {visible_surfaces:.0} | {visible} |"
        );
    }
}

/// Figures whose work grows faster than their size, on both sides of the limit.
fn limit(wanted: &str) {
    heading(&[
        "Figure",
        "Items",
        "Seconds",
        "Time in surfaces",
        "Peak MB",
        "Result",
    ]);
    let kinds: [(&str, Maker, &[usize]); 7] = [
        (
            "planes that all cross",
            figures::crossing_planes,
            &[100, 300, 5000],
        ),
        ("parallel slices", figures::slices, &[10_000]),
        ("slices along three axes", figures::slices_three_ways, &[30]),
        ("lines across a cube", figures::random_lines, &[10_000]),
        ("turns of an orbit", figures::orbit, &[1_000_000]),
        ("waterfall", figures::waterfall, &[300]),
        ("rough surface", figures::rough_surface, &[300]),
    ];
    for (name, make, counts) in kinds.into_iter().filter(|(name, ..)| name.contains(wanted)) {
        for drawing in counts.iter().map(|&count| make(count)) {
            let (seconds, surfaces, peak, pieces) = beside_a_surface(&drawing, false, 1);
            let result = match pieces {
                0 => "Refused".into(),
                _ => format!("{pieces} pieces"),
            };
            let (items, megabytes) = (drawing.sizes.len(), peak / 1_000_000);
            println!(
                "| {name} | {items} | {seconds:.2} | {surfaces:.0} | {megabytes} | {result} |"
            );
        }
    }
}

fn main() {
    let tables: [(&str, Table); 4] = [
        ("scenes", scenes),
        ("dense", dense),
        ("growth", growth),
        ("limit", limit),
    ];
    let mut words = arguments();
    let wanted = words.split_off(words.len().min(1)).join(" ");
    let tables = named(&tables, &words);
    println!("On the {} path", kousa::isa());
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let running = thread.spawn(move || tables.iter().for_each(|table| table(&wanted)));
    running.unwrap().join().unwrap();
}
