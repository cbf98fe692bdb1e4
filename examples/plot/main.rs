//! Writes 3D plots as SVG files: `cargo run --release --example plot -- --help`.

mod colour;
mod gallery;
mod mean_depth;
mod page;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use kousa::ErrorKind;
use kousa::paint::{Figure, Painting, Piece};
use kousa_kit::figures::Camera;

use gallery::Plot;
use page::Style;

/// Writes 3D plots as SVG files, painted from far to near.
#[derive(Parser)]
#[command(name = "plot", allow_negative_numbers = true)]
struct Options {
    /// A Wavefront OBJ file to draw, in place of the built-in plots
    file: Option<PathBuf>,
    /// The folder to write into
    #[arg(long, default_value = "out")]
    out: PathBuf,
    /// Degrees from the x axis towards the y axis
    #[arg(long, default_value_t = -53.0, value_parser = finite)]
    azimuth: f64,
    /// Degrees above the horizon
    #[arg(long, default_value_t = 30.0, value_parser = finite)]
    elevation: f64,
    /// See it in perspective, from this many times the figure's radius
    #[arg(long, value_parser = distance)]
    distance: Option<f64>,
    /// How faces are filled
    #[arg(long, value_enum, default_value_t = Style::Shaded)]
    style: Style,
    /// The OBJ file's z axis points up, and not its y axis
    #[arg(long)]
    z_up: bool,
    /// How far a coordinate may be from its true value: 0.0005 for a file with three decimals
    #[arg(long, default_value_t = 0.0, value_parser = tolerance)]
    tolerance: f64,
    /// The order of painting
    #[arg(long, value_enum, default_value_t = Order::Kousa)]
    order: Order,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// Right at every point
    Kousa,
    /// What most plotting tools do, for comparison
    MeanDepth,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x: &f64| x.is_finite());
    number.ok_or("not a finite number")
}

fn distance(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x| (0.0..=1000.0).contains(x));
    number.ok_or("not a number from 0 to 1000")
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x| (0.0..=1e70).contains(x));
    number.ok_or("not a number from 0 to 1e70")
}

/// The library's message, with the options that follow its advice.
fn explain(error: &kousa::Error, options: &Options) -> String {
    let remedies = [
        ("--tolerance", options.tolerance == 0.0),
        ("--style hidden-line", options.style != Style::HiddenLine),
    ];
    let untried: Vec<&str> = remedies
        .iter()
        .filter_map(|&(name, is_untried)| is_untried.then_some(name))
        .collect();
    match error.kind() == ErrorKind::TooLarge && !untried.is_empty() {
        true => format!("{error} (see {})", untried.join(" and ")),
        false => error.to_string(),
    }
}

fn draw(mut plot: Plot, options: &Options) -> Result<(), Box<dyn Error>> {
    let only_lines = options.style == Style::HiddenLine;
    if only_lines {
        plot.drawing = plot.drawing.with_edges();
    }
    let drawing = &plot.drawing;
    let camera = Camera {
        azimuth: options.azimuth,
        elevation: options.elevation,
        distance: options.distance,
    };
    let matrix = camera.matrix(drawing);

    let (painting, sorted);
    let pieces: Vec<Piece> = match options.order {
        Order::Kousa => {
            let figure = Figure::new(&drawing.positions, &drawing.indices, &drawing.sizes)
                .with_tolerance(options.tolerance)
                .with_visible_only(only_lines);
            painting =
                Painting::new(&figure, Some(&matrix)).map_err(|error| explain(&error, options))?;
            let is_drawn = |piece: &Piece| !only_lines || piece.corners.len() < 3;
            painting.pieces().filter(is_drawn).collect()
        }
        Order::MeanDepth => {
            sorted = mean_depth::sort(drawing, &matrix);
            sorted
                .iter()
                .map(|(item, corners)| Piece {
                    item: *item,
                    corners,
                })
                .collect()
        }
    };

    let path = options.out.join(format!("{}.svg", plot.name));
    let page = page::draw(&plot, &pieces, options.style, camera.towards_eye());
    fs::write(&path, page.to_string()).map_err(|error| format!("{}: {error}", path.display()))?;
    println!(
        "{}: {} items, {} pieces",
        path.display(),
        drawing.sizes.len(),
        pieces.len()
    );
    Ok(())
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let plots = match &options.file {
        Some(path) => vec![Plot::load(path, options.z_up)?],
        None => gallery::built_in(),
    };
    fs::create_dir_all(&options.out)
        .map_err(|error| format!("{}: {error}", options.out.display()))?;
    plots.into_iter().try_for_each(|plot| draw(plot, options))
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("plot: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use kousa_kit::hosts::scratch;

    use super::*;

    /// Runs the example, and returns the picture of this name.
    fn picture(name: &str, arguments: &[&str]) -> Result<String, Box<dyn Error>> {
        let folder = scratch(&format!("plot_{name}"));
        let common = ["plot", "--out", folder.to_str().unwrap()];
        run(&Options::try_parse_from(common.iter().chain(arguments))?)?;
        Ok(fs::read_to_string(folder.join(format!("{name}.svg")))?)
    }

    #[test]
    fn planes_are_cut_unless_they_are_only_sorted() {
        let faces = |arguments| {
            picture("planes", arguments)
                .unwrap()
                .matches("<polygon")
                .count()
        };
        assert_eq!(faces(&["--azimuth", "-20", "--distance", "3"]), 7);
        assert_eq!(
            faces(&["--order", "mean-depth", "--style", "hidden-line"]),
            3
        );
    }

    /// Draws an OBJ file of this text.
    fn picture_of(name: &str, text: &str, arguments: &[&str]) -> String {
        let path = scratch(&format!("{name}.obj"));
        fs::write(&path, text).unwrap();
        picture(name, &[&[path.to_str().unwrap()], arguments].concat()).unwrap()
    }

    #[test]
    fn a_point_cloud_is_drawn_as_markers() {
        let cloud = picture_of("cloud", "v 0 0 0\nv 1 0 0\nv 0 1 2\n", &[]);
        assert_eq!(cloud.matches("<circle").count(), 3);
        assert!(cloud.contains(r#"fill-rule="evenodd""#));
    }

    #[test]
    fn the_hidden_line_style_draws_only_visible_lines() {
        // A triangle, and a line that lies just under it, since 1/3 is rounded.
        let text = "v 0 0 0\nv 3 0 1\nv 0 3 0\nv 1 0.5 0.333\nv 1 1 0.333\nf 1 2 3\nl 4 5\n";
        for (tolerance, lines) in [("0", 3), ("0.0005", 4)] {
            let arguments = ["--z-up", "--style", "hidden-line", "--tolerance", tolerance];
            let drawn = picture_of("decal", text, &arguments);
            assert_eq!(drawn.matches("<path").count(), lines);
            assert!(!drawn.contains("<polygon"));
        }
    }

    #[test]
    fn a_refusal_names_the_options_to_try() {
        let plot = Plot {
            drawing: kousa_kit::figures::crossing_planes(5000),
            ..gallery::built_in().remove(0)
        };
        let error = draw(plot, &Options::parse_from(["plot"])).unwrap_err();
        assert!(
            error
                .to_string()
                .ends_with("(see --tolerance and --style hidden-line)"),
            "{error}"
        );
    }

    #[test]
    fn a_file_is_drawn_or_its_fault_is_named() {
        let path = scratch("tent.v2.obj");
        let arguments = [path.to_str().unwrap()];
        fs::write(
            &path,
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nl 1 4\np 4\n",
        )
        .unwrap();
        let tent = picture("tent.v2", &arguments).unwrap();
        assert!(
            ["<polygon", "<path", "<circle"]
                .iter()
                .all(|tag| tent.contains(tag))
        );
        assert!(!tent.contains("NaN"));
        fs::write(&path, "v 0 0 0\nf 1 2 3\n").unwrap();
        assert!(
            picture("tent.v2", &arguments)
                .unwrap_err()
                .to_string()
                .contains("tent.v2.obj")
        );
    }
}
