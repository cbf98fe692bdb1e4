//! Draws the chart of docs/performance.md from the benchmarks' output: `chart FOLDER PICTURE.svg`.

mod bars;
mod results;

use std::error::Error;
use std::path::PathBuf;

use clap::Parser;
use kousa_kit::race::geometric_mean;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Draws Kousa's speed over each peer's.
#[derive(Parser)]
struct Options {
    /// The folder of the benchmarks' output. One that is missing has no bars
    results: PathBuf,
    /// The SVG file to write
    picture: PathBuf,
}

const WIDTH: u32 = 940;
const ROW: u32 = 24;
const LABELS: u32 = 470;
const AHEAD: RGBColor = RGBColor(70, 140, 210);
const BEHIND: RGBColor = RGBColor(230, 159, 0);

/// The worst case, the geometric mean and the best case.
fn spread(ratios: &[f64]) -> [f64; 3] {
    let extreme = |pick: fn(f64, f64) -> f64| ratios.iter().copied().reduce(pick).unwrap();
    [extreme(f64::min), geometric_mean(ratios), extreme(f64::max)]
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let measured =
        |bar: &'static bars::Bar| Some((bar, spread(&bar.speeds.read(&options.results)?)));
    let bars = Vec::from_iter(bars::ALL.iter().filter_map(measured));
    if bars.is_empty() {
        return Err(format!("{} holds no results", options.results.display()).into());
    }
    let [low, _, high] = spread(&Vec::from_iter(bars.iter().flat_map(|bar| bar.1)));

    let height = ROW * bars.len() as u32 + 64;
    let page = SVGBackend::new(&options.picture, (WIDTH, height)).into_drawing_area();
    page.fill(&WHITE)?;
    let doublings = (low.log2() - 0.2).min(-1.0)..high.log2().max(1.0) + 0.2;
    let mut chart = ChartBuilder::on(&page)
        .margin(10)
        .margin_left(LABELS)
        .margin_right(20)
        .x_label_area_size(44)
        .build_cartesian_2d(doublings, bars.len() as f64 - 0.5..-0.5)?;
    (chart.configure_mesh())
        .disable_y_mesh()
        .max_light_lines(0)
        .x_labels((high / low).log2() as usize + 3)
        .x_label_formatter(&|doublings| {
            format!("{:.3}", doublings.exp2())
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned()
                + "x"
        })
        .label_style(("sans-serif", 16))
        .x_desc("Kousa's speed over the peer's: geometric mean, worst and best case")
        .draw()?;
    for (row, (bar, speeds)) in bars.iter().enumerate() {
        let (y, [worst, mean, best]) = (row as f64, speeds.map(f64::log2));
        let colour = if mean < 0.0 { BEHIND } else { AHEAD };
        chart.draw_series([Rectangle::new(
            [(0.0, y - 0.35), (mean, y + 0.35)],
            colour.filled(),
        )])?;
        chart.draw_series([ErrorBar::new_horizontal(
            y,
            worst,
            mean,
            best,
            BLACK.filled(),
            6,
        )])?;
        let digits = if speeds[1] < 10.0 { 2 } else { 0 };
        let figure = format!("{:.digits$}x", speeds[1]);
        let level = chart.backend_coord(&(0.0, y)).1;
        for (text, x, anchor) in [
            (bar.work, 10, HPos::Left),
            (bar.peer, 245, HPos::Left),
            (&figure, LABELS as i32 - 8, HPos::Right),
        ] {
            let style = TextStyle::from(("sans-serif", 16)).pos(Pos::new(anchor, VPos::Center));
            page.draw_text(text, &style, (x, level))?;
        }
    }
    Ok(page.present()?)
}
