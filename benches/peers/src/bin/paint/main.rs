//! Painting order beside a mean-depth sort and the plane-split crate.
//!
//! `paint [TABLE [NAME]]` prints all tables or one: `scenes`, `meshes`, `growth` or `limit`. `NAME`
//! keeps the rows that contain it.

mod rivals;

use std::time::Instant;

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

const VIEWS: [(f64, f64); 2] = [(-53.7, 28.3), (163.1, 47.7)];
const CAMERA: Camera = Camera {
    azimuth: -53.7,
    elevation: 28.3,
    distance: Some(2.5),
};
/// plane-split recurses once for each level of its tree.
const STACK_BYTES: usize = 1 << 30;

fn paint(drawing: &Drawing, matrix: Option<&Matrix>) -> kousa::Result<usize> {
    let figure = Figure::new(&drawing.positions, &drawing.indices, &drawing.sizes);
    Ok(Painting::new(&figure, matrix)?.pieces().len())
}

fn scenes(wanted: &str) {
    println!(
        "| Scene | View | Items | ms | Pieces an item | Time in sorts | Speed-up on plane-split | Its pieces an item |"
    );
    for (azimuth, elevation) in VIEWS {
        for (name, drawing) in figures::scripted(azimuth, elevation, None) {
            let perspective = Camera::deepened(&drawing, 2.5);
            for (kind, matrix) in [("flat", None), ("perspective", Some(&perspective))] {
                let label = format!("{name} | {azimuth}, {elevation}, {kind}");
                if label.contains(wanted) {
                    compare(&label, &drawing, matrix);
                }
            }
        }
    }
}

fn compare(label: &str, drawing: &Drawing, matrix: Option<&Matrix>) {
    let mut ours = || paint(drawing, matrix).unwrap();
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

const COST_COLUMNS: &str =
    "| Figure | Items | ms | ns an item | Time in sorts | Peak bytes an item | Pieces an item |";

fn cost(name: &str, drawing: &Drawing) {
    let matrix = CAMERA.matrix(drawing);
    let mut ours = || paint(drawing, Some(&matrix)).unwrap();
    let (_, peak) = Heap::peak_during(ours);
    let times = race(
        5,
        &mut [&mut ours, &mut || mean_depth_sort(drawing, Some(&matrix))],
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
    println!("{COST_COLUMNS}");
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

fn meshes(wanted: &str) {
    println!("{COST_COLUMNS}");
    let names = ["fandisk", "cheese", "elephant", "house", "engine"];
    for name in names.into_iter().filter(|name| name.contains(wanted)) {
        if let Some(path) = kousa_kit::data(&format!("meshes/{name}.obj")) {
            cost(
                name,
                &Drawing::load(&path).unwrap().moved(|[x, y, z]| [x, -z, y]),
            );
        }
    }
}

/// Figures whose work grows faster than their size, on both sides of the limit.
fn limit(wanted: &str) {
    println!("| Figure | Items | Seconds | Peak MB | Result |");
    let kinds: [(&str, Maker, &[usize]); 7] = [
        (
            "planes that all cross",
            figures::crossing_planes,
            &[30, 100, 300, 5000],
        ),
        ("parallel slices", figures::slices, &[1000, 10_000]),
        ("slices along three axes", figures::slices_three_ways, &[30]),
        (
            "lines across a cube",
            figures::random_lines,
            &[1000, 3000, 10_000],
        ),
        ("turns of an orbit", figures::orbit, &[100_000, 1_000_000]),
        ("waterfall", figures::waterfall, &[300]),
        ("rough surface", figures::rough_surface, &[300]),
    ];
    for (name, make, counts) in kinds.into_iter().filter(|(name, ..)| name.contains(wanted)) {
        for drawing in counts.iter().map(|&count| make(count)) {
            let (matrix, start) = (CAMERA.matrix(&drawing), Instant::now());
            let (result, peak) = Heap::peak_during(|| paint(&drawing, Some(&matrix)));
            let seconds = start.elapsed().as_secs_f64();
            let result = result.map_or_else(
                |error| format!("{:?}", error.kind()),
                |count| format!("{count} pieces"),
            );
            let items = drawing.sizes.len();
            println!(
                "| {name} | {items} | {seconds:.2} | {} | {result} |",
                peak / 1_000_000
            );
        }
    }
}

fn main() {
    let tables: [(&str, Table); 4] = [
        ("scenes", scenes),
        ("meshes", meshes),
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
